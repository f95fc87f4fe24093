// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-socket.h"

#include "detail/photonic-application-socket.h"
#include "detail/photonic-tcp-sequence-log.h"
#include "photonic-host-tcp.h"

#include "ns3/ipv4-interface.h"
#include "ns3/photonic-addressing.h"
#include "ns3/rtt-estimator.h"
#include "ns3/simulator.h"
#include "ns3/tcp-bbr.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-prr-recovery.h"
#include "ns3/tcp-rate-ops.h"
#include "ns3/tcp-rx-buffer.h"
#include "ns3/tcp-tx-buffer.h"
#include "ns3/tcp-westwood-plus.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

namespace
{

/// ns-3 compares its ECN marks modulo 2^32, so one that is 2 GiB old would seem to lie ahead.
void
KeepRecent(TracedValue<SequenceNumber32>& mark, SequenceNumber32 present)
{
    constexpr int32_t OLD = 1 << 30;
    if (present - mark.Get() > OLD)
    {
        mark = present - OLD / 2;
    }
}

class SocketTurn : public FrameSender
{
  public:
    explicit SocketTurn(ProfiledTcpSocket& socket)
        : m_socket(socket)
    {
    }

    void TakeTurn() override
    {
        m_socket.TakeTurn();
    }

  private:
    ProfiledTcpSocket& m_socket;
};

} // namespace

Ptr<TcpCongestionOps>
TcpContext::MakeControl()
{
    const auto control = congestionControl.Create<TcpCongestionOps>();
    if (const auto bbr = DynamicCast<TcpBbr>(control))
    {
        bbr->SetStream(nextStream++);
    }
    if (DynamicCast<TcpWestwoodPlus>(control))
    {
        // It schedules events for itself and never cancels them, so it must outlive its connection.
        Simulator::ScheduleDestroy([control] {});
    }
    return control;
}

Ptr<ProfiledTcpSocket>
ProfiledTcpSocket::CreatePrototype(std::shared_ptr<TcpContext> context)
{
    const auto socket = CreateObject<ProfiledTcpSocket>();
    const auto& settings = context->settings;
    socket->SetRtt(CreateObjectWithAttributes<RttMeanDeviation>("InitialEstimation",
                                                                TimeValue(settings.initialRto)));
    socket->m_rtt->Reset();
    socket->SetRecoveryAlgorithm(CreateObject<TcpPrrRecovery>());
    socket->SetMinRto(settings.minRto);
    socket->SetClockGranularity(settings.clockGranularity);
    socket->SetConnTimeout(settings.initialRto);
    socket->SetDataRetries(settings.retries);
    socket->SetSynRetries(2); // SendSyn does the counting.
    socket->SetDelAckTimeout(settings.delayedAckTimeout);
    socket->SetDelAckMaxCount(settings.delayedAckCount);
    socket->SetPersistTimeout(settings.initialRto);
    socket->SetSegSize(settings.mss);
    socket->SetInitialCwnd(settings.initialWindow);
    socket->SetRcvBufSize(settings.receiveBuffer);
    socket->SetSndBufSize(settings.sendBuffer);
    socket->SetRetxThresh(settings.dupAckThreshold);
    socket->SetUseEcn(settings.ecn ? TcpSocketState::On : TcpSocketState::Off);
    socket->SetPacingStatus(settings.pacing);
    socket->m_sackEnabled = settings.sack;
    socket->m_timestampEnabled = settings.timestamps;
    socket->m_tcb->m_maxPacingRate = settings.maxPacingRate;
    socket->m_context = std::move(context);
    return socket;
}

ProfiledTcpSocket::ProfiledTcpSocket(const ProfiledTcpSocket& other)
    : TcpSocketBase(other),
      m_context(other.m_context),
      m_host(other.m_host)
{
    m_pacingTimer.SetFunction(&ProfiledTcpSocket::SendWhatFits, this);
}

ProfiledTcpSocket::~ProfiledTcpSocket()
{
    if (m_awaitsTurn)
    {
        m_host->GetSmallQueue().Withdraw(this);
    }
    if (m_key != 0)
    {
        m_host->Unregister(m_key, this);
    }
    if (m_ownAddress)
    {
        m_endPoint = nullptr;
    }
}

Ptr<ProfiledTcpSocket>
ProfiledTcpSocket::CopyTo(Ptr<HostTcp> host) const
{
    if (m_context->stack)
    {
        return SegmentSocket::MakeCopy<ApplicationSocket>(*this, host);
    }
    const auto socket = CopyObject<ProfiledTcpSocket>(this);
    socket->JoinHost(host);
    socket->SetCongestionControlAlgorithm(m_context->MakeControl());
    return socket;
}

void
ProfiledTcpSocket::JoinHost(const Ptr<HostTcp>& host)
{
    m_host = PeekPointer(host);
    SetTcp(host);
    SetNode(host->GetNode());
}

FrameSender&
ProfiledTcpSocket::GetTurn()
{
    if (!m_turn)
    {
        m_turn = std::make_shared<SocketTurn>(*this);
    }
    return *m_turn;
}

void
ProfiledTcpSocket::SetMaxPacingRate(DataRate rate)
{
    m_tcb->m_maxPacingRate = rate;
    m_tcb->m_pacingRate = rate;
}

Ptr<TcpSocketBase>
ProfiledTcpSocket::Fork()
{
    return CopyObject<ProfiledTcpSocket>(this);
}

void
ProfiledTcpSocket::Attach(const InetSocketAddress& local, const InetSocketAddress& peer)
{
    m_host->Adopt(this, m_context->listsSockets);
    if (!m_context->listsSockets)
    {
        // A copy of the state has no trace sinks.
        const auto traced = std::exchange(m_tcb, CopyObject(m_tcb));
        m_tcb->m_rxBuffer = traced->m_rxBuffer;
        m_tcb->m_sendEmptyPacketCallback = traced->m_sendEmptyPacketCallback;
    }

    m_ownAddress = std::make_unique<Ipv4EndPoint>(local.GetIpv4(), local.GetPort());
    m_endPoint = m_ownAddress.get();
    m_endPoint->SetPeer(peer.GetIpv4(), peer.GetPort());
    Register();
}

void
ProfiledTcpSocket::AwaitPeer()
{
    m_state = SYN_RCVD;
    m_isReceiveOnly = true;
    m_dataRetrCount = m_dataRetries;
}

void
ProfiledTcpSocket::Register()
{
    m_key = HostTcp::GetKey(m_endPoint->GetPeerAddress(),
                            m_endPoint->GetPeerPort(),
                            m_endPoint->GetLocalPort());
    m_host->Register(m_key, this);
}

void
ProfiledTcpSocket::Abandon()
{
    CancelAllTimers();
    SetConnectCallback({}, {});
    SetCloseCallbacks({}, {});
    SetSendCallback({});
    SetRecvCallback({});
    if (m_ownAddress && m_context->listsSockets)
    {
        m_host->RemoveSocket(this);
    }
}

void
ProfiledTcpSocket::PrefetchParts() const
{
    Prefetch(m_endPoint);
    Prefetch(PeekPointer(m_tcb));
    Prefetch(PeekPointer(m_rtt));
    Prefetch(PeekPointer(m_txBuffer));
    Prefetch(PeekPointer(m_congestionControl), 192);
    if (!m_isReceiveOnly)
    {
        Prefetch(PeekPointer(m_rateOps), sizeof(TcpRateLinux));
    }
    Prefetch(PeekPointer(m_tcb->m_rxBuffer));
}

bool
ProfiledTcpSocket::Take(const Ptr<Packet>& segment,
                        const Ipv4Header& header,
                        bool isSyn,
                        const Ptr<Ipv4Interface>& interface)
{
    if (!m_endPoint)
    {
        return false;
    }
    // The socket may close on this segment, and lose its other owners.
    const Ptr<ProfiledTcpSocket> self(this);
    if (isSyn && m_state >= ESTABLISHED)
    {
        // ns-3 would let a late copy of a SYN reset the windows of an open connection.
        SendEmptyPacket(TcpHeader::ACK);
    }
    else
    {
        ForwardUp(segment, header, m_endPoint->GetPeerPort(), interface);
    }
    return true;
}

void
ProfiledTcpSocket::DoForwardUp(Ptr<Packet> packet, const Address& from, const Address& to)
{
    if (m_key == 0 && m_endPoint && m_endPoint->GetPeerPort() != 0)
    {
        Register();
    }
    if (m_tcb->m_ecnState != TcpSocketState::ECN_DISABLED)
    {
        KeepRecent(m_ecnCESeq, m_tcb->m_rxBuffer->NextRxSequence());
        KeepRecent(m_ecnEchoSeq, m_highRxAckMark);
        KeepRecent(m_ecnCWRSeq, m_highRxAckMark);
    }
    const bool isOpening = m_state == SYN_SENT;
    m_isHoldingBack = isOpening;
    TcpSocketBase::DoForwardUp(packet, from, to);
    m_isHoldingBack = false;
    if (isOpening && m_state == ESTABLISHED)
    {
        SendWhatFits();
    }
}

void
ProfiledTcpSocket::ReceivedAck(Ptr<Packet> packet, const TcpHeader& header)
{
    if (m_isReceiveOnly && packet->GetSize() > 0)
    {
        ReceivedData(packet, header);
        return;
    }
    const auto stateBefore = m_tcb->m_congState.Get();
    const bool hasAdvanced = header.GetAckNumber() > m_txBuffer->HeadSequence();
    if (m_context->sequences)
    {
        m_context->sequences->Acknowledge(this, header.GetAckNumber().GetValue());
    }
    m_isHoldingBack = true;
    TcpSocketBase::ReceivedAck(packet, header);
    m_isHoldingBack = false;
    BoundWindow();
    SendWhatFits();
    const uint32_t wanted = UnAckDataCount() + m_tcb->m_segmentSize;
    m_context->acks += hasAdvanced;
    m_context->acksAtFullBuffer += hasAdvanced && wanted <= m_tcb->m_cWnd &&
                                   wanted > std::min(m_rWnd.Get(), m_txBuffer->MaxBufferSize());
    if (m_tcb->m_pacing && m_pacingTimer.IsRunning() && m_state == ESTABLISHED &&
        UnAckDataCount() == 0)
    {
        // ns-3 leaves the timer running for data that pacing has not let go yet.
        m_retxEvent.Cancel();
    }

    if (m_context->samples && packet->GetSize() == 0 && m_lastSend != 0 &&
        (Now().GetTimeStep() >= m_nextSample || m_tcb->m_congState != stateBefore))
    {
        Sample();
    }
}

void
ProfiledTcpSocket::BoundWindow()
{
    // NewReno and DCTCP raise a window that the buffers keep them from using, until it overflows.
    const uint32_t mss = m_tcb->m_segmentSize;
    const uint32_t most = std::max(2 * std::min(m_rWnd.Get(), m_txBuffer->MaxBufferSize()),
                                   m_tcb->m_initialCWnd * mss);
    // ns-3's DCTCP lacks the floor of two segments. Below one it would never send again.
    const bool isReducing = m_tcb->m_congState == TcpSocketState::CA_CWR;
    const uint32_t least = isReducing ? 2 * mss : (UnAckDataCount() == 0 ? mss : 0);
    if (m_tcb->m_cWnd > most || m_tcb->m_cWnd < least)
    {
        m_tcb->m_cWnd = std::max(std::min(m_tcb->m_cWnd.Get(), most), least);
        m_tcb->m_cWndInfl = m_tcb->m_cWnd;
    }
    if (m_tcb->m_ssThresh < 2 * mss)
    {
        m_tcb->m_ssThresh = 2 * mss;
    }
}

void
ProfiledTcpSocket::ProcessAck(const SequenceNumber32& ack,
                              bool isScoreboardUpdated,
                              uint32_t delivered,
                              const SequenceNumber32& oldHead,
                              bool hasData)
{
    // ns-3 carries a count of duplicates over from an ECN reduction or a timeout, and then aborts
    // the process on finding it there.
    if (m_tcb->m_congState == TcpSocketState::CA_OPEN)
    {
        m_dupAckCount = 0;
    }
    else if (m_tcb->m_congState == TcpSocketState::CA_DISORDER && !m_recoverActive)
    {
        m_dupAckCount = std::min(m_dupAckCount, m_retxThresh - 1);
    }
    // A TcpConnection knows both its ends, and reports arrivals instead.
    if (m_context->stalls && !m_ownAddress && m_endPoint && ack > oldHead)
    {
        ReportProgress();
    }
    TcpSocketBase::ProcessAck(ack, isScoreboardUpdated, delivered, oldHead, hasData);
}

uint32_t
ProfiledTcpSocket::AvailableWindow() const
{
    return m_isHoldingBack ? 0 : TcpSocketBase::AvailableWindow();
}

uint32_t
ProfiledTcpSocket::GetUnsentBytes() const
{
    return m_txBuffer->SizeFromSequence(m_tcb->m_highTxMark);
}

void
ProfiledTcpSocket::SendWhatFits()
{
    if (m_txBuffer->Size() == 0)
    {
        return;
    }
    const bool isPlain = m_state == ESTABLISHED && m_endPoint &&
                         m_tcb->m_congState != TcpSocketState::CA_RECOVERY &&
                         m_txBuffer->GetLost() == 0;
    if (!isPlain)
    {
        SendPendingData(m_connected);
        return;
    }
    const uint32_t mss = m_tcb->m_segmentSize;
    for (uint32_t window = AvailableWindow(); window > 0; window = AvailableWindow())
    {
        const uint32_t unsent = GetUnsentBytes();
        const uint32_t unacknowledged = UnAckDataCount();
        if (unsent == 0 || unacknowledged >= m_rWnd ||
            (IsPacingEnabled() && m_pacingTimer.IsRunning()))
        {
            break;
        }
        if (unsent < window)
        {
            NotifySend(GetTxAvailable());
        }
        const bool isWindowSilly = window < mss && unsent > window;
        if (isWindowSilly || (!m_noDelay && unacknowledged > 0 && unsent < mss) || !AskForRoom())
        {
            break;
        }
        m_tcb->m_nextTxSequence = m_tcb->m_highTxMark.Get();
        if (m_tcb->m_bytesInFlight.Get() == 0)
        {
            m_congestionControl->CwndEvent(m_tcb, TcpSocketState::CA_EVENT_TX_START);
        }
        const uint32_t size = SendDataPacket(m_tcb->m_nextTxSequence,
                                             std::min({window, mss, m_rWnd.Get() - unacknowledged}),
                                             m_connected);
        m_tcb->m_nextTxSequence += size;
        if (IsPacingEnabled() && m_pacingTimer.IsExpired())
        {
            m_pacingTimer.Schedule(m_tcb->m_pacingRate.Get().CalculateBytesTxTime(size));
            break;
        }
    }
}

bool
ProfiledTcpSocket::AskForRoom()
{
    m_awaitsTurn = m_awaitsTurn || !m_host->GetSmallQueue().Admit(this);
    if (m_awaitsTurn)
    {
        // The window grows as if the data were queued at the device, but no timer runs for it.
        m_tcb->m_isCwndLimited = true;
        if (UnAckDataCount() == 0)
        {
            m_retxEvent.Cancel();
        }
    }
    return !m_awaitsTurn;
}

void
ProfiledTcpSocket::TakeTurn()
{
    m_awaitsTurn = false;
    SendWhatFits();
}

uint32_t
ProfiledTcpSocket::GetHeaderBytes() const
{
    return m_timestampEnabled ? 52 : 40;
}

int
ProfiledTcpSocket::Send(Ptr<Packet> packet, uint32_t flags)
{
    if (m_txBuffer->Size() == 0)
    {
        m_waitingSince = Now().GetTimeStep();
        RestartIfIdle();
    }
    const bool wasHoldingBack = std::exchange(m_isHoldingBack, true);
    const int result = TcpSocketBase::Send(packet, flags);
    m_isHoldingBack = wasHoldingBack;
    // As ns-3 does, give the application a moment to write more.
    if (result >= 0 && m_state != SYN_SENT && AvailableWindow() > 0 &&
        !m_sendPendingDataEvent.IsPending())
    {
        m_sendPendingDataEvent =
            Simulator::Schedule(TimeStep(1), &ProfiledTcpSocket::SendWhatFits, this);
    }
    return result;
}

void
ProfiledTcpSocket::RestartIfIdle()
{
    if (!m_context->settings.slowStartAfterIdle || m_state != ESTABLISHED ||
        m_congestionControl->HasCongControl())
    {
        return;
    }
    const auto halvings = (Now().GetTimeStep() - m_lastSend) / m_rto.Get().GetTimeStep();
    const uint32_t window = m_tcb->m_cWnd;
    const uint32_t initial = m_tcb->m_initialCWnd * m_tcb->m_segmentSize;
    if (halvings > 0 && window > initial)
    {
        m_tcb->m_ssThresh = std::max(m_tcb->m_ssThresh.Get(), window / 4 * 3);
        m_tcb->m_cWnd = std::max(initial, window >> std::min<Ticks>(halvings, 31));
        m_tcb->m_cWndInfl = m_tcb->m_cWnd;
    }
}

uint32_t
ProfiledTcpSocket::SendDataPacket(SequenceNumber32 sequence, uint32_t maxSize, bool withAck)
{
    const int32_t sentBefore = m_tcb->m_highTxMark.Get() - sequence;
    if (sentBefore > 0)
    {
        ++m_context->retransmissions;
        // ns-3 makes the same cut, but not where the sequence numbers wrap.
        maxSize = std::min<uint32_t>(maxSize, sentBefore);
    }
    m_lastSend = Now().GetTimeStep();
    const uint32_t size = TcpSocketBase::SendDataPacket(sequence, maxSize, withAck);
    m_host->GetSmallQueue().Add(GetHeaderBytes() + size);
    if (m_context->sequences && m_endPoint)
    {
        const std::pair hosts(GetHostNumber(m_endPoint->GetLocalAddress()),
                              GetHostNumber(m_endPoint->GetPeerAddress()));
        m_context->sequences->Send(this, hosts, sequence.GetValue(), size, sentBefore > 0);
    }
    return size;
}

void
ProfiledTcpSocket::SendEmptyPacket(uint8_t flags)
{
    m_host->GetSmallQueue().Add(GetHeaderBytes());
    if (flags & TcpHeader::SYN)
    {
        SendSyn(flags);
    }
    else if (m_dataRetrCount < m_dataRetries)
    {
        // ns-3 forgets its back-off with every ACK that it sends, so a one-way outage would abort.
        const Time backedOff = m_rto;
        TcpSocketBase::SendEmptyPacket(flags);
        m_rto = backedOff;
    }
    else
    {
        TcpSocketBase::SendEmptyPacket(flags);
    }
}

void
ProfiledTcpSocket::SendSyn(uint8_t flags)
{
    const bool isRepeat = std::exchange(m_hasSentSyn, true);
    if (isRepeat && m_retxEvent.IsExpired())
    {
        ++m_synTimeouts;
        CountTimeout();
    }
    Time timeout = m_context->settings.initialRto;
    if (isRepeat)
    {
        // ns-3 would time the answer from the first SYN, and so take an outage for the round trip.
        // Pacing and BBR need some value until data has been timed.
        m_history.clear();
        m_tcb->m_srtt = timeout;
        m_tcb->m_lastRtt = timeout;
    }
    for (uint32_t i = 0; i < m_synTimeouts && timeout < GetMaxRto(); ++i)
    {
        timeout = Min(timeout + timeout, GetMaxRto());
    }
    timeout += DrawJitter(timeout);

    // ns-3 doubles its timeout for each attempt used, and gives up when none is left.
    const bool givesUp = m_synTimeouts > m_dataRetries;
    m_synCount = givesUp ? 0 : m_synRetries - isRepeat;
    m_cnTimeout = isRepeat ? timeout / 2 : timeout;
    m_context->retransmissions += isRepeat && !givesUp;
    TcpSocketBase::SendEmptyPacket(flags);
}

Time
ProfiledTcpSocket::DrawJitter(const Time& timeout)
{
    const double share = m_context->settings.rtoJitter * m_context->jitter.Uniform();
    return TimeStep(static_cast<Ticks>(share * static_cast<double>(timeout.GetTimeStep())));
}

void
ProfiledTcpSocket::ReTxTimeout()
{
    if (m_context->settings.rtoJitter > 0)
    {
        m_retxEvent = Simulator::Schedule(DrawJitter(m_rto), &ProfiledTcpSocket::Expire, this);
    }
    else
    {
        Expire();
    }
}

void
ProfiledTcpSocket::Expire()
{
    const Ptr<ProfiledTcpSocket> self(this);
    const bool isWaiting = m_txBuffer->Size() > 0 && m_endPoint;
    if (isWaiting)
    {
        CountTimeout();
    }
    TcpSocketBase::ReTxTimeout();
    if (isWaiting && m_endPoint && m_context->samples)
    {
        Sample();
    }
}

void
ProfiledTcpSocket::CountTimeout()
{
    ++m_context->timeouts;
    if (m_context->sequences)
    {
        m_context->sequences->TimeOut(this);
    }
    if (m_context->stalls && m_endPoint)
    {
        const uint32_t local = GetHostNumber(m_endPoint->GetLocalAddress());
        const uint32_t peer = GetHostNumber(m_endPoint->GetPeerAddress());
        const bool isAnswering = m_state == SYN_RCVD;
        m_context->stalls->NotifyTimeout(isAnswering ? peer : local, isAnswering ? local : peer);
    }
}

void
ProfiledTcpSocket::ReportProgress()
{
    m_context->stalls->NotifyProgress(GetHostNumber(m_endPoint->GetLocalAddress()),
                                      GetHostNumber(m_endPoint->GetPeerAddress()),
                                      TimeStep(std::exchange(m_waitingSince, Now().GetTimeStep())));
}

void
ProfiledTcpSocket::Sample()
{
    const Time roundTrip = m_tcb->m_srtt;
    m_context->samples->Add(Now(),
                            GetHostNumber(m_endPoint->GetLocalAddress()),
                            GetHostNumber(m_endPoint->GetPeerAddress()),
                            m_tcb->m_cWnd.Get(),
                            roundTrip);
    m_nextSample = (Now() + roundTrip).GetTimeStep();
}

} // namespace ns3::photonic
