// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-linux-cubic.h"

#include "photonic-tcp-rules.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

template <typename Value>
auto
ReadAttribute(const Object& object, const char* name)
{
    Value value;
    object.GetAttribute(name, value);
    return value.Get();
}

} // namespace

LinuxCubic::LinuxCubic(const Object& model)
{
    const auto constants = Create<Constants>();
    const bool hasHystart = ReadAttribute<BooleanValue>(model, "HyStart");
    const auto signs = ReadAttribute<StringValue>(model, "HyStartDetect");
    constants->beta = ReadAttribute<DoubleValue>(model, "Beta");
    constants->c = ReadAttribute<DoubleValue>(model, "C");
    constants->convergesFast = ReadAttribute<BooleanValue>(model, "FastConvergence");
    constants->isFriendly = ReadAttribute<BooleanValue>(model, "TcpFriendliness");
    constants->watchesTrain = hasHystart && signs != "DELAY";
    constants->watchesDelay = hasHystart && signs != "PACKET_TRAIN";
    constants->lowWindow = ReadAttribute<UintegerValue>(model, "HyStartLowWindow");
    constants->samples = ReadAttribute<UintegerValue>(model, "HyStartMinSamples");
    constants->trainGap = ReadAttribute<TimeValue>(model, "HyStartAckDelta").GetTimeStep();
    constants->leastDelayRise = ReadAttribute<TimeValue>(model, "HyStartDelayMin").GetTimeStep();
    constants->mostDelayRise = ReadAttribute<TimeValue>(model, "HyStartDelayMax").GetTimeStep();
    constants->second = Seconds(1).GetTimeStep();
    m_constants = constants;
}

std::string
LinuxCubic::GetName() const
{
    return "TcpCubic";
}

Ptr<TcpCongestionOps>
LinuxCubic::Fork()
{
    return CopyObject<LinuxCubic>(this);
}

uint32_t
LinuxCubic::GetSsThresh(Ptr<const TcpSocketState> state, uint32_t)
{
    const double window = state->GetCwndInSegments();
    const bool yields = m_constants->convergesFast && window < m_plateau;
    m_plateau = yields ? window * (1 + m_constants->beta) / 2 : window;
    m_epochStart = -1;
    return static_cast<uint32_t>(window * m_constants->beta) * state->m_segmentSize;
}

void
LinuxCubic::IncreaseWindow(Ptr<TcpSocketState> state, uint32_t segmentsAcked)
{
    const uint32_t mss = state->m_segmentSize;
    if (state->m_cWnd < state->m_ssThresh)
    {
        const uint32_t room = (state->m_ssThresh - state->m_cWnd - 1) / mss + 1;
        const uint32_t used = std::min(segmentsAcked, room);
        state->m_cWnd += used * mss;
        segmentsAcked -= used;
    }
    if (segmentsAcked == 0)
    {
        return;
    }

    const auto& constants = *m_constants;
    const double window = state->GetCwndInSegments();
    if (m_epochStart < 0)
    {
        m_epochStart = m_lastAck;
        m_renoWindow = window;
        m_origin = static_cast<float>(std::max(m_plateau, window));
        m_timeToOrigin = static_cast<float>(std::cbrt((m_origin - window) / constants.c));
    }
    const Ticks ahead = state->m_minRtt == Time::Max() ? 0 : state->m_minRtt.GetTimeStep();
    const double time = static_cast<double>(m_lastAck - m_epochStart + ahead) /
                            static_cast<double>(constants.second) -
                        m_timeToOrigin;
    double target = m_origin + constants.c * time * time * time;
    if (constants.isFriendly)
    {
        m_renoWindow += 3 * (1 - constants.beta) / (1 + constants.beta) * segmentsAcked / window;
        target = std::max(target, m_renoWindow);
    }
    // Until a loss has shown the path's capacity, Linux grows by at least 5% in a round trip.
    const double least = m_plateau == 0 ? 0.05 : 0.0;
    m_credit += segmentsAcked * std::clamp(target / window - 1, least, 0.5);
    const auto earned = static_cast<uint32_t>(m_credit);
    m_credit -= earned;
    state->m_cWnd += earned * mss;
}

void
LinuxCubic::PktsAcked(Ptr<TcpSocketState> state, uint32_t, const Time& rtt)
{
    m_lastAck = Now().GetTimeStep();
    if (state->m_cWnd < state->m_ssThresh && state->m_minRtt != Time::Max() &&
        (m_constants->watchesTrain || m_constants->watchesDelay) &&
        state->m_congState != TcpSocketState::CA_RECOVERY &&
        IsPathFull(*state, rtt.GetTimeStep(), m_lastAck))
    {
        state->m_ssThresh = state->m_cWnd;
    }
}

bool
LinuxCubic::IsPathFull(const TcpSocketState& state, Ticks roundTrip, Ticks now)
{
    const auto& constants = *m_constants;
    if (m_roundStart < 0 || state.m_lastAckedSeq > m_roundEnd)
    {
        m_roundStart = m_trainEnd = now;
        m_roundEnd = state.m_highTxMark;
        m_roundTrip = roundTrip;
        m_samples = 0;
    }
    if (state.GetCwndInSegments() < constants.lowWindow)
    {
        return false;
    }
    const Ticks least = state.m_minRtt.GetTimeStep();
    if (constants.watchesTrain && now - m_trainEnd <= constants.trainGap)
    {
        // Offloads bunch acknowledgements. Linux allows for four at the rate of slow start.
        m_trainEnd = now;
        const auto bunching = static_cast<Ticks>(
            2.0 * OFFLOAD_BYTES * static_cast<double>(state.m_srtt.Get().GetTimeStep()) /
            state.m_cWnd.Get());
        const Ticks longest = least + std::min(bunching, constants.second / 1000);
        if (now - m_roundStart > (state.m_pacing ? longest : longest / 2))
        {
            return true;
        }
    }
    m_roundTrip = std::min(m_roundTrip, roundTrip);
    const Ticks rise =
        std::min(std::max(least / 8, constants.leastDelayRise), constants.mostDelayRise);
    return constants.watchesDelay && ++m_samples > constants.samples && m_roundTrip > least + rise;
}

void
LinuxCubic::CongestionStateSet(Ptr<TcpSocketState>, TcpSocketState::TcpCongState_t next)
{
    if (next == TcpSocketState::CA_LOSS)
    {
        m_plateau = 0;
        m_epochStart = m_roundStart = -1;
    }
}

void
LinuxCubic::CwndEvent(Ptr<TcpSocketState>, TcpSocketState::TcpCAEvent_t event)
{
    if (event == TcpSocketState::CA_EVENT_TX_START)
    {
        const Ticks now = Now().GetTimeStep();
        m_epochStart += m_epochStart < 0 ? 0 : now - m_lastAck;
        m_lastAck = now;
        m_roundStart = -1;
    }
}

} // namespace ns3::photonic
