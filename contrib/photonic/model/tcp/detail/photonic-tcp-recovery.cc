// SPDX-License-Identifier: GPL-2.0-only

// What acknowledgements and timeouts do to a TcpSender.

#include "photonic-tcp-circuits.h"
#include "photonic-tcp-sender.h"
#include "photonic-tcp-sequence-log.h"

#include "ns3/log.h"
#include "ns3/photonic-tcp-socket.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicTcpSender");

namespace
{

constexpr uint32_t MAX_WINDOW = 1 << 30;
constexpr uint32_t USUAL_DUP_ACKS = 3;
constexpr uint8_t REORDER_LIFE = 16;

} // namespace

void
TcpSender::Show(TcpSocketState& state) const
{
    const bool isTimed = m_roundTrip.GetSmoothed() > 0;
    state.m_cWnd = m_window;
    state.m_cWndInfl = m_window;
    state.m_ssThresh = m_threshold;
    state.m_congState = State{m_state};
    state.m_bytesInFlight = GetInFlight();
    state.m_lastAckedSeq = SequenceNumber32(static_cast<uint32_t>(m_acked));
    state.m_highTxMark = SequenceNumber32(static_cast<uint32_t>(m_next));
    state.m_nextTxSequence = SequenceNumber32(static_cast<uint32_t>(m_next));
    state.m_srtt = TimeStep(isTimed ? m_roundTrip.GetSmoothed() : m_rules.initialRto);
    state.m_lastRtt = TimeStep(isTimed ? m_roundTrip.GetLast() : m_rules.initialRto);
    state.m_minRtt = m_roundTrip.GetLeast() > 0 ? TimeStep(m_roundTrip.GetLeast()) : Time::Max();
    // Slow start doubles a window that is half used.
    state.m_isCwndLimited = m_isWindowFull || (m_window < m_threshold && m_window / 2 < m_mostUsed);
    if (m_rules.ecn)
    {
        const auto calm = m_state == TcpSocketState::CA_CWR ? TcpSocketState::ECN_CWR_SENT
                                                            : TcpSocketState::ECN_IDLE;
        state.m_ecnState = m_hearsMark ? TcpSocketState::ECN_ECE_RCVD : calm;
    }
    if (m_rules.pacing)
    {
        const DataRate rate = m_host.GetLinkRate();
        state.m_maxPacingRate = rate.GetBitRate() ? rate : m_rules.context->settings.maxPacingRate;
        const double pace = m_board.GetSampler() ? 0 : GetPace();
        state.m_pacingRate = DataRate(
            pace > 0 ? static_cast<uint64_t>(8e3 * static_cast<double>(m_rules.millisecond) / pace)
                     : m_pacingRate);
    }
}

template <typename Call>
void
TcpSender::Consult(Call call)
{
    auto& state = *m_rules.state;
    Show(state);
    call(m_rules.state);
    m_window = std::clamp(state.m_cWnd.Get(), m_rules.mss, MAX_WINDOW);
    m_threshold = std::max(state.m_ssThresh.Get(), 2 * m_rules.mss);
    m_largestWindow = std::max(m_largestWindow, m_window);
    m_pacingRate = state.m_pacingRate.Get().GetBitRate();
}

void
TcpSender::Tell(TcpSocketState::TcpCAEvent_t event)
{
    Consult([&](const auto& state) { m_control->CwndEvent(state, event); });
}

void
TcpSender::SetState(State next)
{
    Consult([&](const auto& state) { m_control->CongestionStateSet(state, next); });
    m_state = next;
}

void
TcpSender::Receive(const TcpSegment& segment)
{
    const uint64_t ack = Unwrap(segment.ack, m_acked);
    if (ack > m_next || m_isStopped)
    {
        return;
    }
    const Ticks now = Now().GetTimeStep();
    const State stateBefore = m_state;
    const uint32_t flightBefore = GetInFlight();
    const bool hasAdvanced = ack > m_acked;
    const uint64_t windowEnd = ack + (uint32_t{segment.window} << m_rules.peerWindowShift);
    const bool isDuplicate = ack == m_acked && ack < m_next && segment.length == 0 &&
                             !segment.Has(TcpHeader::FIN) && windowEnd <= m_windowEnd;
    m_backOff = m_alarm == Alarm::PERSIST && windowEnd > m_windowEnd ? 0 : m_backOff;
    m_windowEnd = std::max(m_windowEnd, windowEnd);
    m_hearsMark = m_rules.ecn && segment.Has(TcpHeader::ECE);
    m_undoFrom = m_hearsMark ? 0 : m_undoFrom;
    m_prefersNew = false;
    m_rules.state->m_rcvTimestampValue = segment.stamp;
    m_rules.state->m_rcvTimestampEchoReply = segment.echo;

    // An echo from before the first repeat shows that the original had arrived.
    const bool isEchoOld = m_repairStamp != 0 && IsOlder(segment.echo, m_repairStamp);
    const bool hasDuplicate = segment.blockCount > 0 && ReadDuplicate(segment, ack);
    Scoreboard::Delivery delivery{now, m_roundTrip.GetLeast()};
    delivery.mayAnswerOriginal = m_rules.timestamps ? isEchoOld : m_doubtsTimeout && !hasDuplicate;
    if (hasAdvanced)
    {
        if (const auto& log = m_rules.context->sequences)
        {
            log->Acknowledge(this, segment.ack);
        }
        m_board.Acknowledge(ack, delivery);
        m_acked = ack;
        m_timeouts = 0;
    }
    for (uint8_t i = hasDuplicate; i < segment.blockCount; ++i)
    {
        m_board.Sack(Unwrap(segment.blocks[i].begin, ack),
                     Unwrap(segment.blocks[i].end, ack),
                     delivery);
    }
    Measure(segment, delivery);
    m_hasProbed = m_hasProbed && delivery.bytes == 0;

    if (delivery.passesResent && std::exchange(m_repairStamp, 0) != 0 && isEchoOld &&
        m_undoFrom != 0)
    {
        Undo();
    }
    // All that was taken for lost has arrived before any of it was sent again.
    if (m_state == TcpSocketState::CA_RECOVERY && m_undoFrom != 0 && m_unprovenRepeats == 0 &&
        m_board.GetLost() == 0)
    {
        Undo();
    }
    if (m_probeEnd != 0 && m_acked >= m_probeEnd)
    {
        JudgeProbe(!hasAdvanced && segment.length == 0);
    }
    if (m_doubtsTimeout)
    {
        JudgeTimeout(hasAdvanced, delivery);
    }
    // The receiver repeats a mark until data from after the reduction has reached it.
    if (m_state >= TcpSocketState::CA_CWR &&
        m_acked >= m_recoveryEnd + (m_state == TcpSocketState::CA_CWR))
    {
        EndReduction();
    }
    const uint32_t lostBefore = m_board.GetLost();
    if (m_alarm == Alarm::REORDERING || hasAdvanced || m_alarm == Alarm::PERSIST)
    {
        m_alarm = Alarm::NONE;
    }
    if (!m_rules.sack)
    {
        CountDuplicates(isDuplicate, hasAdvanced, delivery);
    }
    if (m_board.IsDisordered() || m_state != TcpSocketState::CA_OPEN || m_duplicates > 0)
    {
        DetectLosses(now);
    }
    m_blamesOutage = m_blamesOutage && m_board.IsDisordered();
    if (m_hearsMark && m_state < TcpSocketState::CA_CWR)
    {
        SetState(TcpSocketState::CA_CWR);
        Reduce(false);
    }
    const uint32_t lost = m_board.GetLost() - lostBefore;
    UpdateWindow(delivery, hasAdvanced || m_board.HasSeenReordering(), flightBefore, lost);
    ReduceInProportion(delivery.bytes, hasAdvanced && lost == 0);

    if (m_rules.context->samples && segment.length == 0 && m_next > 1 &&
        (now >= m_nextSample || m_state != stateBefore))
    {
        Sample(now);
    }
    if (hasAdvanced)
    {
        RestartTimeout(now);
        m_isReceiving = true;
        NotifyAcked();
        m_isReceiving = false;
    }
    if (m_acked == m_end)
    {
        m_board.Release();
        if (m_rules.circuits)
        {
            m_rules.circuits->Remove(this);
            m_isPaused = false;
        }
    }
    m_alarm = m_state != stateBefore && m_alarm != Alarm::REORDERING ? Alarm::NONE : m_alarm;
    Send();
    m_rules.context->acks += hasAdvanced;
    m_rules.context->acksAtFullBuffer += hasAdvanced && m_isBufferFull;
    NotifySettled();
}

bool
TcpSender::ReadDuplicate(const TcpSegment& segment, uint64_t ack)
{
    const uint64_t begin = Unwrap(segment.blocks[0].begin, ack);
    const uint64_t end = Unwrap(segment.blocks[0].end, ack);
    if (end > ack && (segment.blockCount < 2 || begin < Unwrap(segment.blocks[1].begin, ack) ||
                      end > Unwrap(segment.blocks[1].end, ack)))
    {
        return false;
    }
    if (end == m_probeEnd)
    {
        m_probeEnd = 0;
        return true;
    }
    if (m_acked >= m_widenAfter && m_board.HasSeenReordering())
    {
        m_widenAfter = m_next;
        m_reorderSteps += m_reorderSteps < UINT8_MAX;
        m_reorderLife = REORDER_LIFE;
    }
    if (m_undoFrom != 0 && end > m_undoFrom && m_unprovenRepeats > 0)
    {
        if (--m_unprovenRepeats == 0)
        {
            Undo();
        }
    }
    return true;
}

void
TcpSender::Measure(const TcpSegment& segment, const Scoreboard::Delivery& delivery)
{
    Ticks sample = delivery.now - delivery.firstSentAt;
    if (delivery.firstSentAt < 0 || delivery.passesResent)
    {
        // Only a timestamp tells which copy was answered, and only in whole milliseconds.
        const auto age = static_cast<int32_t>(m_rules.GetStamp(delivery.now) - segment.echo);
        if (!m_rules.timestamps || !delivery.passesResent)
        {
            return;
        }
        if (age < 2)
        {
            m_backOff = 0;
            return;
        }
        sample = age * m_rules.millisecond;
    }
    const bool endsRound = m_acked > m_roundEnd;
    m_roundEnd = endsRound ? m_next : m_roundEnd;
    m_roundTrip.Add(sample, endsRound);
    m_backOff = 0;
}

void
TcpSender::CountDuplicates(bool isDuplicate, bool hasAdvanced, Scoreboard::Delivery& delivery)
{
    if (isDuplicate && m_duplicates + 1 < m_board.GetSize())
    {
        ++m_duplicates;
        delivery.bytes += m_rules.mss;
        m_doubtsTimeout = false;
    }
    else if (hasAdvanced)
    {
        // All but the segment that filled the hole were counted as they arrived (RFC 6582).
        const uint32_t counted =
            std::min(m_duplicates, delivery.segments - (delivery.segments > 0));
        m_duplicates = m_state == TcpSocketState::CA_RECOVERY ? m_duplicates - counted : 0;
        delivery.bytes -= std::min(delivery.bytes, counted * m_rules.mss);
    }
    if (m_state == TcpSocketState::CA_RECOVERY ? hasAdvanced
                                               : m_duplicates >= m_rules.dupAckThreshold)
    {
        m_board.LoseOldest();
    }
}

void
TcpSender::JudgeProbe(bool isDuplicate)
{
    // Had the original arrived too, its copy would have been reported by now.
    if (m_acked > m_probeEnd && m_state < TcpSocketState::CA_CWR)
    {
        SetState(TcpSocketState::CA_CWR);
        Reduce(true);
        EndReduction();
    }
    m_probeEnd = m_acked > m_probeEnd || isDuplicate ? 0 : m_probeEnd;
}

void
TcpSender::JudgeTimeout(bool hasAdvanced, const Scoreboard::Delivery& delivery)
{
    if (delivery.firstOriginalEnd <= m_recoveryEnd)
    {
        Undo();
    }
    else if (m_next > m_recoveryEnd)
    {
        m_doubtsTimeout = hasAdvanced;
    }
    else if (hasAdvanced)
    {
        m_doubtsTimeout = m_prefersNew = GetNextLength() > 0;
    }
}

Ticks
TcpSender::GetReorderWindow() const
{
    const bool isRepairing = m_state >= TcpSocketState::CA_RECOVERY;
    const bool isOvertakenOften = m_board.GetSacked() >= m_rules.dupAckThreshold;
    if (m_rules.dupAckThreshold > USUAL_DUP_ACKS && !isOvertakenOften && !isRepairing)
    {
        return GetProbeTimeout();
    }
    if (!m_board.HasSeenReordering() && (isRepairing || isOvertakenOften))
    {
        return 0;
    }
    return std::min(m_roundTrip.GetLeast() / 4 * m_reorderSteps, m_roundTrip.GetSmoothed());
}

void
TcpSender::DetectLosses(Ticks now)
{
    if (const Ticks wait = m_rules.sack ? m_board.DetectLosses(now, GetReorderWindow()) : 0)
    {
        m_alarm = Alarm::REORDERING;
        m_alarmAt = now + wait;
    }
    if (m_state >= TcpSocketState::CA_RECOVERY)
    {
        return;
    }
    if (m_board.GetLost() > 0)
    {
        NS_LOG_INFO("host " << m_route.source << " repairs losses to " << m_route.destination
                            << " from " << m_acked << ", with a window of " << m_window);
        // A mark has lowered the window in this round trip already, though DCTCP's too little.
        const bool reduces = m_state != TcpSocketState::CA_CWR || m_rules.isDctcp;
        PrepareUndo();
        m_undoFrom = m_state == TcpSocketState::CA_CWR || m_hearsMark ? 0 : m_undoFrom;
        SetState(TcpSocketState::CA_RECOVERY);
        if (reduces)
        {
            Reduce(true);
        }
        m_recoveryEnd = m_next;
        m_probeEnd = 0;
        m_reorderLife -= m_reorderLife > 0;
        m_reorderSteps = m_reorderLife > 0 ? m_reorderSteps : 1;
        return;
    }
    const bool isDisordered = m_board.GetSacked() > 0 || m_duplicates > 0;
    if (m_state != TcpSocketState::CA_CWR &&
        isDisordered != (m_state == TcpSocketState::CA_DISORDER))
    {
        SetState(isDisordered ? TcpSocketState::CA_DISORDER : TcpSocketState::CA_OPEN);
    }
}

void
TcpSender::PrepareUndo()
{
    m_undoFrom = m_acked;
    m_unprovenRepeats = m_repairStamp = 0;
    if (m_state != TcpSocketState::CA_CWR)
    {
        m_windowBefore = m_window;
    }
    m_thresholdBefore = std::max(m_threshold, m_window / 4 * 3);
}

void
TcpSender::Undo()
{
    NS_LOG_INFO("host " << m_route.source << " undoes its repair to " << m_route.destination);
    if (m_state != TcpSocketState::CA_LOSS)
    {
        m_board.NotifyReordering();
    }
    m_window = std::max(m_window, m_windowBefore);
    m_threshold = std::max(m_threshold, m_thresholdBefore);
    m_undoFrom = m_repairStamp = 0;
    m_doubtsTimeout = m_prefersNew = false;
    if (m_state >= TcpSocketState::CA_RECOVERY)
    {
        m_board.UnmarkLost();
        if (m_control->HasCongControl())
        {
            Tell(TcpSocketState::CA_EVENT_COMPLETE_CWR);
        }
        SetState(TcpSocketState::CA_OPEN);
    }
}

void
TcpSender::Reduce(bool isLoss)
{
    m_windowBefore = m_window;
    m_deliveredSince = m_sentSince = 0;
    m_recoveryEnd = m_next;
    m_probeEnd = 0;
    m_owesCwr = m_rules.ecn;
    if (isLoss && m_blamesOutage)
    {
        m_blamesOutage = false;
        m_threshold = m_control->HasCongControl() ? m_threshold : m_window;
        return;
    }
    Consult([&](const auto& state) {
        const uint32_t threshold = m_control->GetSsThresh(state, m_next - m_acked);
        // DCTCP answers a loss as Reno does, however few marks it has seen (RFC 8257, 3.5).
        state->m_ssThresh = isLoss && m_rules.isDctcp ? m_window / 2 : threshold;
    });
}

void
TcpSender::EndReduction()
{
    const bool setsOwnWindow = m_control->HasCongControl();
    if (m_state != TcpSocketState::CA_LOSS && !setsOwnWindow)
    {
        m_window = std::min(m_threshold, m_windowBefore);
    }
    if (m_state != TcpSocketState::CA_LOSS || setsOwnWindow)
    {
        Tell(TcpSocketState::CA_EVENT_COMPLETE_CWR);
    }
    m_doubtsTimeout = m_prefersNew = false;
    SetState(TcpSocketState::CA_OPEN);
}

void
TcpSender::ReduceInProportion(uint32_t delivered, bool isSafe)
{
    if ((m_state != TcpSocketState::CA_CWR && m_state != TcpSocketState::CA_RECOVERY) ||
        delivered == 0 || m_control->HasCongControl())
    {
        return;
    }
    m_deliveredSince += delivered;
    const int64_t inFlight = GetInFlight();
    const int64_t mss = m_rules.mss;
    const int64_t sent = m_sentSince;
    int64_t allowed = 0;
    if (inFlight > m_threshold)
    {
        const int64_t share = int64_t{m_deliveredSince} * m_threshold / m_windowBefore;
        allowed = (share + mss - 1) / mss * mss - sent;
    }
    else
    {
        // Losses have taken more than the reduction asks for. Grow back as in slow start.
        allowed = std::max<int64_t>(m_deliveredSince - sent, delivered) + (isSafe ? mss : 0);
        allowed = std::min(allowed, m_threshold - inFlight);
    }
    m_window = std::max(inFlight + std::max(allowed, sent == 0 ? mss : 0), mss);
}

void
TcpSender::UpdateWindow(const Scoreboard::Delivery& delivery,
                        bool mayGrow,
                        uint32_t flightBefore,
                        uint32_t lost)
{
    auto* const sampler = m_board.GetSampler();
    if (delivery.segments == 0 && !sampler)
    {
        return;
    }
    Consult([&](const auto& state) {
        state->m_lastAckedSackedBytes = delivery.bytes;
        if (delivery.segments > 0)
        {
            m_control->PktsAcked(state, delivery.segments, state->m_lastRtt.Get());
        }
        if (sampler)
        {
            auto sample = sampler->TakeSample(delivery.now, m_roundTrip.GetLeast());
            sample.m_ackedSacked = delivery.bytes;
            sample.m_bytesLoss = lost;
            sample.m_priorInFlight = flightBefore;
            m_control->CongControl(state, sampler->GetTotals(), sample);
        }
        else if (mayGrow && state->m_isCwndLimited && m_state != TcpSocketState::CA_CWR &&
                 m_state != TcpSocketState::CA_RECOVERY)
        {
            m_control->IncreaseWindow(state, delivery.segments);
        }
    });
}

bool
TcpSender::TimeOut(Ticks now)
{
    NS_LOG_INFO("host " << m_route.source << " times out to " << m_route.destination << " at "
                        << m_acked << ", after " << m_timeouts << " timeouts in a row");
    auto& context = *m_rules.context;
    ++context.timeouts;
    if (context.sequences)
    {
        context.sequences->TimeOut(this);
    }
    if (context.stalls)
    {
        context.stalls->NotifyTimeout(m_route.source, m_route.destination);
    }
    if (++m_timeouts > m_rules.retries)
    {
        return false;
    }
    const bool backsOff = IsEstablished() || m_timeouts > m_rules.evenSynTimeouts;
    m_backOff += backsOff && GetTimeout() < m_rules.maxRto;
    if (!IsEstablished())
    {
        SendSyn(true);
        return true;
    }

    const bool isRepeat = m_timeouts > 1;
    const bool isFresh = m_state < TcpSocketState::CA_RECOVERY;
    if (isFresh || (m_state == TcpSocketState::CA_LOSS && !isRepeat))
    {
        m_blamesOutage = false;
        PrepareUndo();
        Reduce(true);
        Tell(TcpSocketState::CA_EVENT_LOSS);
    }
    m_doubtsTimeout = isFresh || (isRepeat && m_doubtsTimeout);
    SetState(TcpSocketState::CA_LOSS);
    m_board.LoseOverdue(now, m_roundTrip.GetLeast() / 4);
    m_duplicates = 0;
    m_window = GetInFlight() + m_rules.mss;
    m_recoveryEnd = m_next;
    m_probeEnd = 0;
    m_prefersNew = m_hasProbed = false;
    SendLost(now);
    NoteUse(true);
    if (context.samples)
    {
        Sample(now);
    }
    return true;
}

void
TcpSender::Sample(Ticks now)
{
    m_rules.context->samples->Add(TimeStep(now),
                                  m_route.source,
                                  m_route.destination,
                                  m_window,
                                  TimeStep(m_roundTrip.GetSmoothed()));
    m_nextSample = now + m_roundTrip.GetSmoothed();
}

} // namespace ns3::photonic
