// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TIMELINE_H
#define PHOTONIC_TIMELINE_H

#include "ns3/photonic-units.h"

#include <array>
#include <functional>
#include <vector>

namespace ns3::photonic
{

/// What a rank is doing.
enum class RankState : uint8_t
{
    COMPUTE, ///< Computing.
    WAIT,    ///< Waiting for communication.
    IDLE,    ///< Waiting for the time of its next flow.
};

/// The names of the states.
constexpr std::array<const char*, 3> RANK_STATE_NAMES{"compute", "wait", "idle"};

/**
 * @ingroup photonic
 * One rank's states over time, in bounded memory. It is exact until its spans run out. Then
 * neighbouring spans are merged: each still has the time in each state, but not their order.
 */
class Timeline
{
  public:
    /// Begin at a time, with room for an even number of spans, or 0 to keep only the totals.
    void Begin(Ticks now, uint32_t spans);
    /// Note the state from now on.
    void Enter(RankState state, Ticks now);
    /// Account for the time up to now.
    void Close(Ticks now);

    /// @return the time in a state
    Ticks GetTotal(RankState state) const;
    /// Call a function with each stretch's state, start and end, in order.
    void Visit(const std::function<void(RankState, Ticks, Ticks)>& visit) const;

  private:
    using Span = std::array<Ticks, RANK_STATE_NAMES.size()>; ///< The time in each state.

    std::vector<Span> m_spans;          ///< One after another.
    Span m_totals{};                    ///< Over all time.
    Ticks m_begin{0};                   ///< The start of the first span.
    Ticks m_since{0};                   ///< The time up to which all is accounted for.
    uint64_t m_stride{1};               ///< The stretches that make a span.
    uint64_t m_stretches{0};            ///< So far.
    uint32_t m_room{0};                 ///< The most spans.
    RankState m_state{RankState::WAIT}; ///< The present state.
    RankState m_last{RankState::WAIT};  ///< That of the latest stretch.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TIMELINE_H
