// SPDX-License-Identifier: GPL-2.0-only

// What a TcpSender sends, and its timers.

#include "photonic-tcp-sender.h"

#include "photonic-tcp-circuits.h"
#include "photonic-tcp-sequence-log.h"

#include "ns3/photonic-tcp-socket.h"

#include <algorithm>

namespace ns3::photonic
{

TcpSender::TcpSender(const TcpRules& rules,
                     const TcpHost& host,
                     Route route,
                     Ptr<TcpCongestionOps> control)
    : m_rules(rules),
      m_host(host),
      m_control(control),
      m_route(route)
{
    if (m_control->HasCongControl())
    {
        m_board.SampleRates();
    }
}

TcpSender::~TcpSender()
{
    Stop();
}

void
TcpSender::Stop()
{
    m_isStopped = true;
    m_timer.Cancel();
    if (m_awaitsTurn)
    {
        m_awaitsTurn = false;
        m_host.interface->Withdraw(this);
    }
    if (m_rules.circuits)
    {
        m_rules.circuits->Remove(this);
    }
}

void
TcpSender::Open()
{
    if (m_rules.circuits)
    {
        m_rules.circuits->Add(this);
    }
    if (!Pauses(Now().GetTimeStep()))
    {
        SendSyn(false);
    }
}

void
TcpSender::RepeatSyn()
{
    SendSyn(true);
}

void
TcpSender::SendSyn(bool isRepeat)
{
    const Ticks now = Now().GetTimeStep();
    m_next = 1;
    // The answer to a repeated SYN measures no round trip.
    m_lastSend = isRepeat ? -1 : now;
    m_rules.context->retransmissions += isRepeat;
    TcpSegment syn;
    syn.flags = TcpHeader::SYN;
    syn.isEcnCapable = m_rules.isDctcp;
    Emit(syn, isRepeat);
    RestartTimeout(now);
    ChooseAlarm(now);
    SetTimer();
}

void
TcpSender::Establish(const TcpSegment& segment)
{
    if (m_lastSend >= 0)
    {
        m_roundTrip.Add(Now().GetTimeStep() - m_lastSend, false);
    }
    Start(uint32_t{segment.window} << (segment.Has(TcpHeader::SYN) ? 0 : m_rules.peerWindowShift));
}

void
TcpSender::EstablishAtOnce(Ticks roundTrip)
{
    m_roundTrip.Guess(roundTrip);
    Start(m_rules.receiveBuffer);
}

void
TcpSender::Start(uint32_t peerWindow)
{
    m_acked = m_next = 1;
    m_windowEnd = m_next + peerWindow;
    m_window = m_rules.mss * (m_timeouts > 1 ? 1 : m_rules.initialWindow);
    m_threshold = m_rules.initialThreshold;
    m_timeouts = m_backOff = 0;
    m_lastSend = Now().GetTimeStep();
    m_timeoutAt = m_alarmAt = NEVER;
    m_alarm = Alarm::NONE;
    SetState(TcpSocketState::CA_OPEN);
}

void
TcpSender::Append(uint64_t bytes, bool isMoreComing)
{
    if (m_rules.circuits && m_acked == m_end && bytes > 0)
    {
        m_rules.circuits->Add(this);
    }
    m_end += bytes;
    m_isMoreComing = isMoreComing;
}

void
TcpSender::Close()
{
    if (!m_isClosing)
    {
        Append(1, false);
        m_isClosing = true;
    }
}

uint32_t
TcpSender::GetBuffer() const
{
    // A repair needs the window that is out, and as much again to go on sending.
    return std::clamp<uint64_t>(uint64_t{2} * m_largestWindow,
                                m_rules.sendBuffer,
                                m_rules.maxSendBuffer);
}

uint32_t
TcpSender::GetInFlight() const
{
    return m_board.GetInFlight() - std::min(m_board.GetInFlight(), m_duplicates * m_rules.mss);
}

void
TcpSender::SendSoon()
{
    if (IsEstablished() && !m_isReceiving && !m_awaitsTurn && !m_isStopped && m_sendAt == NEVER &&
        (GetInFlight() < m_window || m_board.GetSize() == 0))
    {
        m_sendAt = Now().GetTimeStep() + 1;
        SetTimer();
    }
}

void
TcpSender::TakeTurn()
{
    m_awaitsTurn = false;
    Send();
    NotifySettled();
}

uint32_t
TcpSender::GetNextLength() const
{
    if (m_next == m_end)
    {
        return 0;
    }
    const uint64_t unsent = m_end - m_next - m_isClosing;
    const uint64_t room = m_windowEnd - std::min(m_windowEnd, m_next);
    const auto length = static_cast<uint32_t>(std::min<uint64_t>(unsent, m_rules.mss));
    const bool isAlone = m_board.GetSize() == 0;
    if (length > room)
    {
        return isAlone ? room : 0;
    }
    if (length < m_rules.mss && !isAlone && (m_isMoreComing || (m_rules.nagle && !m_isClosing)))
    {
        return 0;
    }
    return length + (m_isClosing && length == unsent);
}

uint32_t
TcpSender::ChooseBurst(Ticks now) const
{
    // Linux hands the card about a millisecond of data at once, and more on a short path.
    const auto halvings = std::min<Ticks>(2 * m_roundTrip.GetLeast() / m_rules.millisecond, 31);
    const double wanted = static_cast<double>(m_rules.millisecond) / std::max(GetPace(), 1e-3) +
                          (OFFLOAD_BYTES >> halvings);
    const auto most =
        std::max(static_cast<uint32_t>(std::min<double>(wanted, OFFLOAD_BYTES)), 2 * m_rules.mss);
    const uint64_t room = std::min<uint64_t>(m_window - std::min(m_window, GetInFlight()),
                                             m_windowEnd - std::min(m_windowEnd, m_next));
    // It waits for a third of the window to be free, if an acknowledgement is due soon.
    const bool waits =
        (m_state == TcpSocketState::CA_OPEN || m_state == TcpSocketState::CA_CWR) &&
        m_board.GetSize() > 0 && now - m_lastSend <= m_rules.millisecond &&
        room <
            std::min<uint64_t>({most, m_end - m_next, m_window / 3, (m_windowEnd - m_acked) / 3}) &&
        now - m_board.GetOldestSentAt() >= m_roundTrip.GetSmoothed() / 2;
    return waits ? 0
                 : std::max<uint64_t>(std::min<uint64_t>({room, most, m_window / 2}) / m_rules.mss,
                                      1);
}

double
TcpSender::GetPace() const
{
    const double ticksPerByte = 8e3 * static_cast<double>(m_rules.millisecond);
    if (m_control->HasCongControl())
    {
        return m_pacingRate == 0 ? 0 : ticksPerByte / static_cast<double>(m_pacingRate);
    }
    const double percent = m_window < m_threshold / 2 ? m_rules.state->m_pacingSsRatio
                                                      : m_rules.state->m_pacingCaRatio;
    return 100 * static_cast<double>(m_roundTrip.GetSmoothed()) /
           (percent * std::max(m_window, m_board.GetInFlight()));
}

bool
TcpSender::Pauses(Ticks horizon)
{
    if (m_rules.circuits && !m_isPaused)
    {
        m_isPaused = m_rules.circuits->MustWait(m_route.source, m_route.destination, horizon);
    }
    return m_isPaused;
}

bool
TcpSender::MayLeave(Ticks now)
{
    if (now < m_pacedUntil)
    {
        m_sendAt = m_pacedUntil;
        return false;
    }
    m_awaitsTurn = m_awaitsTurn || !m_host.interface->Admit(this, m_route.priority);
    return !m_awaitsTurn;
}

void
TcpSender::Send()
{
    if (!IsEstablished() || m_isStopped)
    {
        return;
    }
    const Ticks now = Now().GetTimeStep();
    const uint64_t nextBefore = m_next;
    m_sendAt = NEVER;
    bool isWindowFull = false;
    m_isBufferFull = false;
    // What leaves now should be acknowledged before circuits go dark.
    const bool isPaused = m_acked < m_end && Pauses(now + 2 * m_roundTrip.GetSmoothed());
    for (uint32_t burst = 0; !isPaused;)
    {
        const bool resends = m_board.GetLost() > 0 && !m_prefersNew;
        const uint32_t length = resends ? m_board.GetFirstLost().length : GetNextLength();
        const uint32_t inFlight = GetInFlight();
        isWindowFull = inFlight > 0 && inFlight + (length ? length : m_rules.mss) > m_window;
        if (isWindowFull || length == 0)
        {
            m_isBufferFull = !isWindowFull && (m_isMoreComing || m_next + m_rules.mss <= m_end);
            break;
        }
        const bool gathers = m_rules.offload && !m_rules.pacing && !resends;
        burst = gathers && burst == 0 ? ChooseBurst(now) : burst;
        if (gathers && burst == 0)
        {
            isWindowFull = m_window - inFlight < m_windowEnd - m_next;
            m_isBufferFull = !isWindowFull;
            break;
        }
        if (!MayLeave(now))
        {
            break;
        }
        if (resends)
        {
            SendLost(now);
        }
        else
        {
            SendNew(length, gathers && --burst == 0, now);
        }
    }
    if (m_next > nextBefore || isWindowFull)
    {
        NoteUse(isWindowFull);
    }
    if (m_board.GetSampler() && m_next == m_end && !isWindowFull && m_board.GetLost() == 0)
    {
        m_board.GetSampler()->NotifyOutOfData(GetInFlight());
    }
    if (m_next > nextBefore || m_alarm == Alarm::NONE)
    {
        ChooseAlarm(now);
    }
    SetTimer();
}

void
TcpSender::NoteUse(bool isFull)
{
    const auto used = static_cast<uint32_t>(m_next - m_acked);
    if (m_acked >= m_useEnd || isFull || (!m_isWindowFull && used > m_mostUsed))
    {
        m_isWindowFull = isFull;
        m_mostUsed = used;
        m_useEnd = m_next;
    }
}

void
TcpSender::Restart(Ticks now)
{
    const uint32_t initial = m_rules.initialWindow * m_rules.mss;
    const Ticks halvings = m_rules.slowStartAfterIdle ? (now - m_lastSend) / GetTimeout() : 0;
    if (halvings > 0 && m_window > initial && !m_control->HasCongControl())
    {
        Tell(TcpSocketState::CA_EVENT_CWND_RESTART);
        m_threshold = std::max(m_threshold, m_window / 4 * 3);
        m_window = std::max(initial, m_window >> std::min<Ticks>(halvings, 31));
    }
    Tell(TcpSocketState::CA_EVENT_TX_START);
    RestartTimeout(now);
}

void
TcpSender::SendNew(uint32_t length, bool endsBurst, Ticks now)
{
    if (m_board.GetSize() == 0)
    {
        Restart(now);
    }
    m_next += length;
    m_board.Add(m_next, length, now);
    const uint8_t flags = (endsBurst ? TcpHeader::PSH : 0) | (m_owesCwr ? TcpHeader::CWR : 0);
    m_owesCwr = false;
    Transmit(m_next, length, flags, false, now);
}

void
TcpSender::SendLost(Ticks now)
{
    const auto record = m_board.GetFirstLost();
    m_board.ResendFirstLost(now);
    if (m_unprovenRepeats++ == 0 && m_rules.timestamps)
    {
        m_repairStamp = m_rules.GetStamp(now);
    }
    if (record.end - record.length == m_acked)
    {
        RestartTimeout(now);
        ChooseAlarm(now);
    }
    Transmit(record.end, record.length, 0, true, now);
}

void
TcpSender::SendProbe(Ticks now)
{
    ++m_rules.context->probes;
    m_hasProbed = true;
    if (uint32_t length = GetNextLength())
    {
        // One segment goes even beyond the window, and with it those gathered for an offload.
        do
        {
            SendNew(length, true, now);
            length = GetNextLength();
        } while (m_rules.offload && length > 0 && GetInFlight() + length <= m_window);
    }
    else
    {
        const auto record = m_board.ResendNewest(now);
        const bool isRepairing = m_state == TcpSocketState::CA_RECOVERY;
        m_probeEnd = isRepairing ? 0 : m_next;
        m_unprovenRepeats += isRepairing;
        ++m_rules.context->repeatedProbes;
        Transmit(record.end, record.length, TcpHeader::PSH, true, now);
    }
    RestartTimeout(now);
}

void
TcpSender::Transmit(uint64_t end, uint32_t length, uint8_t flags, bool isRepeat, Ticks now)
{
    const bool isLast = end == m_end && length > 0;
    const bool isFin = isLast && m_isClosing;
    TcpSegment segment;
    segment.sequence = static_cast<uint32_t>(end - length);
    segment.length = length - isFin;
    segment.flags = flags | (isLast ? TcpHeader::PSH : 0) | (isFin ? TcpHeader::FIN : 0);
    segment.isEcnCapable = m_rules.ecn && (m_rules.isDctcp || (!isRepeat && segment.length > 0));
    m_rules.context->retransmissions += isRepeat;
    if (const auto& log = m_rules.context->sequences; log && length > 0)
    {
        log->Send(this, {m_route.source, m_route.destination}, segment.sequence, length, isRepeat);
    }
    m_sentSince += length;
    m_lastSend = now;
    if (m_rules.pacing && end > 1 + uint64_t{m_rules.initialWindow} * m_rules.mss)
    {
        m_pacedUntil = now + static_cast<Ticks>(length * GetPace());
    }
    Emit(segment, isRepeat);
}

Ticks
TcpSender::GetTimeout() const
{
    Ticks timeout =
        m_roundTrip.GetSmoothed() > 0 ? m_roundTrip.GetTimeout(m_rules.minRto) : m_rules.initialRto;
    if (m_rules.tick > 0)
    {
        timeout = (timeout + m_rules.tick - 1) / m_rules.tick * m_rules.tick;
    }
    for (uint8_t i = 0; i < m_backOff && timeout < m_rules.maxRto; ++i)
    {
        timeout *= 2;
    }
    return std::min(timeout, m_rules.maxRto);
}

void
TcpSender::RestartTimeout(Ticks now)
{
    Ticks timeout = GetTimeout();
    if (m_rules.rtoJitter > 0)
    {
        const double share = m_rules.rtoJitter * m_rules.context->jitter.Uniform();
        timeout += static_cast<Ticks>(share * static_cast<double>(timeout));
    }
    m_timeoutAt = m_rules.GetExpiry(m_host, now, timeout);
}

Ticks
TcpSender::GetProbeTimeout() const
{
    // Linux adds 2 ms, or for a lone segment the 200 ms that its acknowledgement may be delayed.
    // Both follow a shorter delay of acknowledgements down.
    const Ticks margin = m_board.GetSize() == 1
                             ? std::min(5 * m_rules.delayedAckTimeout, m_rules.minRto)
                             : std::min(m_rules.delayedAckTimeout, 2 * m_rules.millisecond);
    return m_roundTrip.GetSmoothed() > 0 ? 2 * m_roundTrip.GetSmoothed() + margin
                                         : m_rules.initialRto;
}

void
TcpSender::ChooseAlarm(Ticks now)
{
    if (m_alarm == Alarm::REORDERING && m_alarmAt < m_timeoutAt)
    {
        return;
    }
    if (m_acked == m_next)
    {
        const bool isShut = m_next < m_end && GetNextLength() == 0;
        m_alarm = isShut ? Alarm::PERSIST : Alarm::NONE;
        m_alarmAt = isShut ? m_rules.GetExpiry(m_host, now, GetTimeout()) : NEVER;
        return;
    }
    const bool probes = m_rules.sack && IsEstablished() && !m_hasProbed && m_probeEnd == 0 &&
                        (m_state == TcpSocketState::CA_OPEN || m_state == TcpSocketState::CA_CWR ||
                         (m_state == TcpSocketState::CA_RECOVERY && m_rules.probesInRecovery));
    m_alarm = probes ? Alarm::PROBE : Alarm::TIMEOUT;
    m_alarmAt = probes ? std::min(m_timeoutAt, m_rules.GetExpiry(m_host, now, GetProbeTimeout()))
                       : m_timeoutAt;
}

void
TcpSender::SetTimer()
{
    const Ticks time = m_isPaused || m_isStopped ? NEVER : std::min(m_alarmAt, m_sendAt);
    if (time != NEVER)
    {
        // The timeout may have passed during a longer wait for reordering.
        m_timer.Set(this, std::max(time, Now().GetTimeStep()));
    }
    else if (m_awaitsTurn)
    {
        m_timer.Clear();
    }
    else
    {
        m_timer.Cancel();
    }
}

void
TcpSender::Expire()
{
    const Ticks now = Now().GetTimeStep();
    if (m_alarmAt <= now && !Pauses(now))
    {
        const Alarm alarm = std::exchange(m_alarm, Alarm::NONE);
        m_alarmAt = NEVER;
        if (alarm == Alarm::TIMEOUT && !TimeOut(now))
        {
            Stop();
            NotifyAbort();
            return;
        }
        if (alarm == Alarm::PROBE)
        {
            SendProbe(now);
        }
        else if (alarm == Alarm::REORDERING)
        {
            DetectLosses(now);
            ReduceInProportion(m_board.GetLost() > 0 ? m_rules.mss : 0, false);
        }
        else if (alarm == Alarm::PERSIST)
        {
            m_backOff += GetTimeout() < m_rules.maxRto;
            Transmit(m_acked - 1, 0, 0, false, now);
        }
    }
    Send();
    NotifySettled();
}

void
TcpSender::NotifyLinkUp(bool repairs)
{
    const Ticks now = Now().GetTimeStep();
    const bool wasPaused = m_isPaused;
    m_isPaused = false;
    if ((!wasPaused && !repairs) || Pauses(now))
    {
        return;
    }
    m_timeouts = m_backOff = 0;
    m_alarm = Alarm::NONE;
    if (!IsEstablished())
    {
        SendSyn(m_next > 0);
        return;
    }
    m_lastSend = now;
    RestartTimeout(now);
    // What has been out for longer than a round trip was in the outage.
    if (repairs && m_board.GetSize() > 0 &&
        (m_state == TcpSocketState::CA_LOSS ||
         now - m_board.GetOldestSentAt() > m_roundTrip.GetSmoothed()))
    {
        if (m_state == TcpSocketState::CA_LOSS && m_rules.sack)
        {
            Undo();
        }
        m_blamesOutage = m_state < TcpSocketState::CA_RECOVERY;
        if (m_rules.sack)
        {
            SendProbe(now);
            m_probeEnd = 0;
        }
        else
        {
            m_timeoutAt = now;
        }
    }
    Send();
    NotifySettled();
}

void
TcpSender::ScaleWindow(double factor)
{
    if (!IsEstablished())
    {
        return;
    }
    const auto scale = [&](uint32_t bytes) {
        return static_cast<uint32_t>(std::clamp<double>(bytes * factor,
                                                        2 * m_rules.mss,
                                                        std::max(m_rules.maxSendBuffer, bytes)));
    };
    m_window = scale(m_window);
    m_windowBefore = scale(m_windowBefore);
    m_threshold = m_threshold == m_rules.initialThreshold ? m_threshold : scale(m_threshold);
    SendSoon();
}

} // namespace ns3::photonic
