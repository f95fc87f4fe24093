// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-application-socket.h"

#include "photonic-tcp-stack.h"

#include "ns3/ipv4-interface.h"
#include "ns3/log.h"
#include "ns3/photonic-host-tcp.h"
#include "ns3/tcp-rx-buffer.h"
#include "ns3/tcp-tx-buffer.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicApplicationSocket");

/// Both halves of the protocol, joined to their socket.
struct ApplicationSocket::Connection
{
    struct Sender final : TcpSender
    {
        Sender(ApplicationSocket& owner, const TcpRules& rules, const TcpHost& host, Route route)
            : TcpSender(rules, host, route, owner.m_congestionControl),
              socket(owner)
        {
        }

        void Emit(TcpSegment& segment, bool isRepeat) override
        {
            socket.Emit(segment, isRepeat);
        }

        void NotifyAcked() override
        {
            socket.FreeAcked();
        }

        void NotifySettled() override
        {
            socket.Settle();
        }

        void NotifyAbort() override
        {
            socket.Abort();
        }

        ApplicationSocket& socket;
    };

    struct Receiver final : TcpReceiver
    {
        Receiver(ApplicationSocket& owner, const TcpRules& rules, const TcpHost& host)
            : TcpReceiver(rules, host),
              socket(owner)
        {
        }

        void SendAck() override
        {
            socket.SendEmptyPacket(TcpHeader::ACK);
        }

        ApplicationSocket& socket;
    };

    Connection(ApplicationSocket& socket, TcpRules own, const TcpHost& host, TcpSender::Route route)
        : rules(std::move(own)),
          sender(socket, rules, host, route),
          receiver(socket, rules, host)
    {
    }

    TcpRules rules;
    Sender sender;
    Receiver receiver;
};

ApplicationSocket::ApplicationSocket(const ProfiledTcpSocket& prototype, const Ptr<HostTcp>& host)
    : SegmentSocket(prototype, host)
{
    SetCongestionControlAlgorithm(m_congestionControl ? m_congestionControl
                                                      : m_context->stack->MakeControl());
}

ApplicationSocket::~ApplicationSocket() = default;

int
ApplicationSocket::Bind()
{
    return Hook(TcpSocketBase::Bind());
}

int
ApplicationSocket::Bind(const Address& address)
{
    return Hook(TcpSocketBase::Bind(address));
}

int
ApplicationSocket::Hook(int result)
{
    if (result == 0 && m_endPoint)
    {
        // The end point's other callbacks keep the socket alive.
        m_endPoint->SetRxCallback(
            [this](Ptr<Packet> packet, Ipv4Header ip, uint16_t, Ptr<Ipv4Interface> interface) {
                Take(packet, ip, false, interface);
            });
    }
    return result;
}

void
ApplicationSocket::SetTcpNoDelay(bool noDelay)
{
    TcpSocketBase::SetTcpNoDelay(noDelay);
    if (m_connection)
    {
        m_connection->rules.nagle = !noDelay;
    }
}

void
ApplicationSocket::SetSndBufSize(uint32_t size)
{
    TcpSocketBase::SetSndBufSize(size);
    m_hasOwnSendBuffer = true;
}

void
ApplicationSocket::SetRcvBufSize(uint32_t size)
{
    // A window that has been offered cannot be taken back.
    TcpSocketBase::SetRcvBufSize(m_connection ? std::max(size, GetRcvBufSize()) : size);
    m_hasOwnReceiveBuffer = true;
    if (m_connection)
    {
        m_connection->rules.maxReceiveBuffer = GetRcvBufSize();
    }
}

void
ApplicationSocket::Begin()
{
    TcpRules rules = m_context->stack->GetRules();
    rules.mss = std::min<uint32_t>(GetSegSize(), UINT16_MAX - 1);
    rules.initialWindow = GetInitialCwnd();
    rules.initialThreshold = GetInitialSSThresh();
    rules.minRto = m_minRto.GetTimeStep();
    rules.initialRto = m_cnTimeout.GetTimeStep();
    rules.retries = m_dataRetries;
    rules.delayedAckTimeout = m_delAckTimeout.GetTimeStep();
    rules.delayedAckCount = m_delAckMaxCount;
    rules.dupAckThreshold = m_retxThresh;
    rules.sack = m_sackEnabled;
    rules.timestamps = m_timestampEnabled;
    rules.scalesWindow = m_winScalingEnabled;
    rules.nagle = !m_noDelay;
    rules.pacing = m_tcb->m_pacing || m_congestionControl->HasCongControl();
    rules.ecn = m_tcb->m_useEcn == TcpSocketState::On ||
                (m_tcb->m_useEcn == TcpSocketState::AcceptOnly && m_isAccepted);
    rules.receiveBuffer = GetRcvBufSize();
    rules.maxReceiveBuffer = m_hasOwnReceiveBuffer ? rules.receiveBuffer : rules.maxReceiveBuffer;
    rules.ChooseWindowShift();
    rules.UseState(m_tcb);

    const uint32_t host = m_host->GetSmallQueue().GetHost();
    const TcpSender::Route route{host,
                                 GetHostNumber(m_endPoint->GetPeerAddress()),
                                 static_cast<uint8_t>(GetIpTos() >> 5)};
    m_connection =
        std::make_unique<Connection>(*this, rules, m_context->stack->GetHost(host), route);
    m_txBuffer->SetHeadSequence(SequenceNumber32(1));
    Register();
}

void
ApplicationSocket::SendEmptyPacket(uint8_t flags)
{
    if (flags & TcpHeader::SYN)
    {
        if (!m_connection)
        {
            Begin();
            m_state = SYN_SENT;
            m_connection->sender.Open();
        }
    }
    else if (m_connection)
    {
        TcpSegment segment;
        segment.sequence = static_cast<uint32_t>(m_connection->sender.GetNext());
        segment.flags = flags;
        segment.isEcnCapable = m_connection->rules.ecn && m_connection->rules.isDctcp;
        Emit(segment, false);
        if (flags & TcpHeader::RST)
        {
            Halt();
            m_state = CLOSED;
        }
    }
}

void
ApplicationSocket::Emit(TcpSegment& segment, bool isRepeat)
{
    auto& [rules, sender, receiver] = *m_connection;
    if (m_state == SYN_SENT)
    {
        segment.window = std::min<uint32_t>(rules.receiveBuffer, UINT16_MAX);
    }
    else
    {
        receiver.Acknowledge(segment);
    }
    if (segment.Has(TcpHeader::SYN))
    {
        rules.AddSynOptions(segment);
    }
    segment.hasStamps = rules.timestamps;
    segment.stamp = rules.GetStamp(Now().GetTimeStep());
    Transmit(segment, GetPayload(segment, isRepeat), isRepeat);
    if (segment.Has(TcpHeader::FIN) && !isRepeat)
    {
        m_state = m_state == CLOSE_WAIT ? LAST_ACK : FIN_WAIT_1;
    }
}

Ptr<Packet>
ApplicationSocket::GetPayload(const TcpSegment& segment, bool isRepeat)
{
    if (segment.length == 0)
    {
        return Create<Packet>();
    }
    const uint64_t end = Unwrap(segment.sequence, m_connection->sender.GetNext()) + segment.length;
    if (!isRepeat)
    {
        auto* const item =
            m_txBuffer->CopyFromSequence(segment.length, SequenceNumber32(segment.sequence));
        m_untoldBytes += segment.length;
        return m_sent.emplace_back(end, item->GetPacketCopy()).second->Copy();
    }
    // TcpTxBuffer would walk the whole window to find it.
    const auto& first =
        *std::ranges::partition_point(m_sent, [end](const auto& sent) { return sent.first < end; });
    return first.second->CreateFragment(first.second->GetSize() - segment.length, segment.length);
}

int
ApplicationSocket::Send(Ptr<Packet> packet, uint32_t flags)
{
    NS_ABORT_MSG_IF(flags, "A TCP socket takes no flags");
    const bool isOpen = m_state == ESTABLISHED || m_state == SYN_SENT || m_state == CLOSE_WAIT;
    if (!isOpen || m_shutdownSend || m_connection->sender.IsClosing())
    {
        m_errno = isOpen ? ERROR_SHUTDOWN : ERROR_NOTCONN;
        return -1;
    }
    if (m_txBuffer->Size() == 0)
    {
        m_progressAt = Now().GetTimeStep();
    }
    if (!m_txBuffer->Add(packet))
    {
        m_errno = ERROR_MSGSIZE;
        return -1;
    }
    // A writer that has filled the buffer is taken to have more, until it passes up some room.
    m_connection->sender.Append(packet->GetSize(), GetTxAvailable() < GetSegSize());
    m_connection->sender.SendSoon();
    return static_cast<int>(packet->GetSize());
}

void
ApplicationSocket::FreeAcked()
{
    auto& sender = m_connection->sender;
    sender.Append(0, false);
    const uint64_t acked = sender.GetAcked() - sender.IsFinished();
    while (!m_sent.empty() && m_sent.front().first <= acked)
    {
        m_sent.pop_front();
    }
    m_txBuffer->DiscardUpTo(SequenceNumber32(static_cast<uint32_t>(acked)));
    if (!m_hasOwnSendBuffer)
    {
        m_txBuffer->SetMaxBufferSize(std::max(GetSndBufSize(), sender.GetBuffer()));
    }
    if (m_context->stalls)
    {
        m_context->stalls->NotifyProgress(
            sender.GetRoute().source,
            sender.GetRoute().destination,
            TimeStep(std::exchange(m_progressAt, Now().GetTimeStep())));
    }
    if (GetTxAvailable() > 0)
    {
        NotifySend(GetTxAvailable());
    }
}

Ptr<Packet>
ApplicationSocket::Recv(uint32_t maxSize, uint32_t flags)
{
    const auto packet = TcpSocketBase::Recv(maxSize, flags);
    if (packet && packet->GetSize() > 0 && m_endPoint)
    {
        auto& receiver = m_connection->receiver;
        receiver.NotifyRead(packet->GetSize());
        if (!m_isReceiving)
        {
            receiver.Answer();
        }
    }
    return packet;
}

void
ApplicationSocket::Accept(const Arrival& syn)
{
    const auto peer = syn.ip.GetSource();
    const uint16_t peerPort = syn.header.GetSourcePort();
    if (!NotifyConnectionRequest(InetSocketAddress(peer, peerPort)))
    {
        return;
    }
    const auto socket = MakeCopy<ApplicationSocket>(*this, Ptr(m_host));
    if (m_congestionControl->GetInstanceTypeId() == m_context->settings.congestionControl)
    {
        // Copies of ns-3's BBR would share their random numbers.
        socket->SetCongestionControlAlgorithm(m_context->stack->MakeControl());
    }
    socket->m_isAccepted = true;
    socket->m_hasOwnSendBuffer = m_hasOwnSendBuffer;
    socket->m_hasOwnReceiveBuffer = m_hasOwnReceiveBuffer;
    socket->m_endPoint = m_tcp->Allocate(GetBoundNetDevice(),
                                         syn.ip.GetDestination(),
                                         m_endPoint->GetLocalPort(),
                                         peer,
                                         peerPort);
    m_tcp->AddSocket(socket);
    socket->Hook(socket->SetupCallback());
    socket->Begin();
    socket->m_state = SYN_RCVD;
    socket->Meet(syn.segment);
    socket->m_connection->sender.Open();
}

void
ApplicationSocket::Meet(const TcpSegment& syn)
{
    auto& [rules, sender, receiver] = *m_connection;
    rules.AgreeWith(syn);
    m_windowShift = rules.windowShift;
    m_peerWindowShift = rules.peerWindowShift;
    receiver.Open(syn);
    m_stored = receiver.GetNext();
    m_tcb->m_rxBuffer->SetNextRxSequence(SequenceNumber32(syn.sequence + 1));
}

bool
ApplicationSocket::Shake(const TcpSegment& segment)
{
    auto& sender = m_connection->sender;
    if (m_state == SYN_SENT)
    {
        if (!segment.Has(TcpHeader::SYN))
        {
            return false;
        }
        Meet(segment);
        // Without an acknowledgement, both ends have opened at once.
        m_state = segment.Has(TcpHeader::ACK) ? SYN_SENT : SYN_RCVD;
    }
    if (!segment.Has(TcpHeader::ACK) || segment.ack != 1)
    {
        if (segment.Has(TcpHeader::SYN))
        {
            sender.RepeatSyn();
        }
        return false;
    }
    sender.Establish(segment);
    m_state = ESTABLISHED;
    m_connected = true;
    NS_LOG_INFO("host " << sender.GetRoute().source << " is connected to "
                        << m_endPoint->GetPeerAddress());
    if (m_isAccepted)
    {
        NotifyNewConnectionCreated(
            this,
            InetSocketAddress(m_endPoint->GetPeerAddress(), m_endPoint->GetPeerPort()));
    }
    else
    {
        SendEmptyPacket(TcpHeader::ACK);
        NotifyConnectionSucceeded();
    }
    if (m_endPoint && GetTxAvailable() > 0)
    {
        NotifySend(GetTxAvailable());
    }
    sender.Send();
    Settle();
    return m_endPoint && !segment.Has(TcpHeader::SYN);
}

void
ApplicationSocket::Receive(const Arrival& arrival)
{
    const auto& segment = arrival.segment;
    if (!m_connection)
    {
        if (m_state == LISTEN && segment.Has(TcpHeader::SYN) &&
            !segment.Has(TcpHeader::ACK | TcpHeader::RST))
        {
            Accept(arrival);
        }
        return;
    }
    if (segment.Has(TcpHeader::RST))
    {
        Halt();
        if (m_state == SYN_SENT)
        {
            NotifyConnectionFailed();
        }
        CloseAndNotify();
        return;
    }
    auto& [rules, sender, receiver] = *m_connection;
    if (!sender.IsEstablished() && !Shake(segment))
    {
        return;
    }
    if (segment.Has(TcpHeader::SYN))
    {
        SendEmptyPacket(TcpHeader::ACK);
        return;
    }

    // The payload comes first, so that whatever the rest sets off can acknowledge it.
    m_isReceiving = true;
    const uint64_t begin = Unwrap(segment.sequence, receiver.GetNext());
    if (receiver.Receive(segment, arrival.IsMarked()))
    {
        Store(arrival, begin);
    }
    if (m_endPoint && segment.Has(TcpHeader::ACK))
    {
        sender.Receive(segment);
    }
    m_isReceiving = false;
    if (m_endPoint)
    {
        receiver.Answer();
        FollowFins();
    }
}

void
ApplicationSocket::Store(const Arrival& arrival, uint64_t begin)
{
    // TcpRxBuffer walks all that it holds for each segment, so it gets only what is in order.
    auto& buffer = *m_tcb->m_rxBuffer;
    buffer.SetMaxBufferSize(std::max(buffer.MaxBufferSize(), m_connection->receiver.GetBuffer()));
    m_early.emplace(begin, arrival.payload);
    const uint64_t before = m_stored;
    TcpHeader header;
    for (auto next = m_early.begin(); next != m_early.end() && next->first <= m_stored;
         next = m_early.erase(next))
    {
        header.SetSequenceNumber(SequenceNumber32(static_cast<uint32_t>(next->first)));
        buffer.Add(next->second, header);
        m_stored = std::max(m_stored, next->first + next->second->GetSize());
    }
    if (m_stored > before && !m_shutdownRecv)
    {
        NotifyDataRecv();
    }
}

int
ApplicationSocket::Close()
{
    if (!m_connection)
    {
        return DoClose();
    }
    // Unread data is lost, and the peer has to know (RFC 2525, 2.17).
    const bool isOpening = !m_connection->sender.IsEstablished() && m_txBuffer->Size() == 0;
    if (m_endPoint && (GetRxAvailable() > 0 || isOpening))
    {
        const Ptr<ApplicationSocket> self(this);
        SendRST();
    }
    else
    {
        Finish();
    }
    return 0;
}

int
ApplicationSocket::ShutdownSend()
{
    // A socket that listens passes this on, and its connections close when their peers do.
    m_shutdownSend = true;
    if (m_connection)
    {
        Finish();
    }
    return 0;
}

void
ApplicationSocket::Finish()
{
    if (m_endPoint)
    {
        m_connection->sender.Close();
        m_connection->sender.SendSoon();
    }
}

void
ApplicationSocket::FollowFins()
{
    const bool isAcked = m_connection->sender.IsFinished();
    const bool hasPeerClosed = m_connection->receiver.IsFinished();
    if (m_state == ESTABLISHED && hasPeerClosed)
    {
        m_state = CLOSE_WAIT;
        if (!std::exchange(m_closeNotified, true))
        {
            NotifyNormalClose();
        }
        if (m_shutdownSend)
        {
            Finish();
        }
    }
    else if (m_state == LAST_ACK && isAcked)
    {
        Halt();
        CloseAndNotify();
    }
    else if (m_state == FIN_WAIT_1 || m_state == FIN_WAIT_2 || m_state == CLOSING)
    {
        if (isAcked && hasPeerClosed)
        {
            Halt();
            TimeWait();
        }
        else if (isAcked || hasPeerClosed)
        {
            m_state = isAcked ? FIN_WAIT_2 : CLOSING;
        }
    }
}

void
ApplicationSocket::Settle()
{
    Show(m_connection->sender);
    if (m_untoldBytes > 0)
    {
        const Ptr<ApplicationSocket> self(this);
        NotifyDataSent(std::exchange(m_untoldBytes, 0));
    }
}

void
ApplicationSocket::Abort()
{
    const Ptr<ApplicationSocket> self(this);
    Halt();
    const TcpStates_t state = m_state;
    m_state = CLOSED;
    if (state == SYN_SENT)
    {
        NotifyConnectionFailed();
    }
    else if (state != SYN_RCVD)
    {
        NotifyErrorClose();
    }
    DeallocateEndPoint();
}

void
ApplicationSocket::Halt()
{
    m_connection->sender.Stop();
    m_connection->receiver.Stop();
}

} // namespace ns3::photonic
