// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_EVENT_LIST_H
#define PHOTONIC_EVENT_LIST_H

#include "ns3/photonic-ring.h"
#include "ns3/photonic-units.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

namespace ns3::photonic
{

/**
 * Small events, most of which are added in order of time. Those cost a place in a ring; only the
 * others go through a heap. An Event has a member `time`.
 */
template <typename Event>
class EventList
{
  public:
    /// The time of the next event when there is none.
    static constexpr Ticks NEVER = INT64_MAX;

    /// Add an event.
    void Push(Event event)
    {
        if (m_inOrder.IsEmpty() || event.time >= m_inOrder[m_inOrder.GetSize() - 1].time)
        {
            m_inOrder.Push(std::move(event));
            __builtin_prefetch(&m_inOrder[m_inOrder.GetSize() + 16], 1);
        }
        else
        {
            m_early.push(event);
        }
    }

    /// @return the time of the next event
    Ticks GetNextTime() const
    {
        return std::min(m_inOrder.IsEmpty() ? NEVER : m_inOrder[0].time,
                        m_early.empty() ? NEVER : m_early.top().time);
    }

    /// @return an event that is roughly so many places ahead, or null
    const Event* Peek(uint32_t places) const
    {
        return places < m_inOrder.GetSize() ? &m_inOrder[places] : nullptr;
    }

    /// @return the next event, which is removed
    Event Pop()
    {
        if (m_early.empty() || (!m_inOrder.IsEmpty() && m_inOrder[0].time <= m_early.top().time))
        {
            return m_inOrder.Pop();
        }
        const Event event = m_early.top();
        m_early.pop();
        return event;
    }

  private:
    /// Orders the heap.
    struct IsLater
    {
        /// @return whether a comes after b
        bool operator()(const Event& a, const Event& b) const
        {
            return a.time > b.time;
        }
    };

    Ring<Event> m_inOrder;                                           ///< Sorted by time.
    std::priority_queue<Event, std::vector<Event>, IsLater> m_early; ///< The others.
};

} // namespace ns3::photonic

#endif // PHOTONIC_EVENT_LIST_H
