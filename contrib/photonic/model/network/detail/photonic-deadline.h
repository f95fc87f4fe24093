// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DEADLINE_H
#define PHOTONIC_DEADLINE_H

#include "ns3/event-id.h"
#include "ns3/photonic-units.h"
#include "ns3/simulator.h"

#include <limits>

namespace ns3::photonic
{

/**
 * A transport's timer, which is put off with nearly every acknowledgement. That costs no event:
 * the one that is pending finds that it has come early, and schedules itself again.
 */
template <typename Owner, void (Owner::*expire)()>
class Deadline
{
  public:
    /// The time of a deadline that is not set.
    static constexpr Ticks UNSET = std::numeric_limits<Ticks>::max();

    Deadline() = default;
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;

    ~Deadline()
    {
        Cancel();
    }

    /// Call the owner at a time that is not in the past, in place of any time set before.
    void Set(Owner* owner, Ticks time)
    {
        m_time = time;
        if (!m_event.PeekEventImpl() || time < static_cast<Ticks>(m_event.GetTs()))
        {
            Schedule(owner);
        }
    }

    /// Do not call the owner. The event stays, to serve the next Set.
    void Clear()
    {
        m_time = UNSET;
    }

    /// Clear, and cancel the event too, so that it does not prolong the run.
    void Cancel()
    {
        Clear();
        if (m_event.PeekEventImpl())
        {
            m_event.Cancel();
            m_event = {};
        }
    }

    /// @return whether the owner will be called
    bool IsSet() const
    {
        return m_time != UNSET;
    }

    /// @return when, or UNSET
    Ticks Get() const
    {
        return m_time;
    }

  private:
    /// Replace the event by one at the deadline.
    void Schedule(Owner* owner)
    {
        if (m_event.PeekEventImpl())
        {
            m_event.Cancel();
        }
        m_event = Simulator::Schedule(TimeStep(m_time) - Now(), [this, owner] { Fire(owner); });
    }

    /// The event has come.
    void Fire(Owner* owner)
    {
        const bool isDue = m_time == static_cast<Ticks>(m_event.GetTs());
        m_event = {};
        if (isDue)
        {
            Clear();
            (owner->*expire)();
        }
        else if (IsSet())
        {
            Schedule(owner);
        }
    }

    Ticks m_time{UNSET}; ///< When to call.
    EventId m_event;     ///< Pending for that time or an earlier one, or null.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DEADLINE_H
