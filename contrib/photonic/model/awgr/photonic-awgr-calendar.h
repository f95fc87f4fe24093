// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_CALENDAR_H
#define PHOTONIC_AWGR_CALENDAR_H

#include "ns3/photonic-units.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A queue of events that are a time and a 32-bit word each, at constant cost per event.
 *
 * Steps, which all have the same delay, are sorted as they come and wait in a ring. Other events
 * wait in a timing wheel: a slot per tick of the present page, a slot for each of the next pages,
 * and a map beyond those. At one time, other events run before steps, each in the order added.
 */
class AwgrCalendar
{
  public:
    static constexpr Ticks NEVER = std::numeric_limits<Ticks>::max(); ///< After every event.

    /// @param steps the most steps that ever wait at once
    explicit AwgrCalendar(size_t steps);

    /// Add an event that is no earlier than the present, nor than any step that was added before.
    void AddStep(Ticks time, uint32_t word)
    {
        m_steps[m_stepsAdded++ & m_stepMask] = {time, word, NONE};
    }

    /// Add an event that is no earlier than the present.
    void Add(Ticks time, uint32_t word)
    {
        if (m_unused == NONE)
        {
            m_unused = m_events.size();
            m_events.push_back({0, 0, NONE});
        }
        const uint32_t event = m_unused;
        m_unused = m_events[event].next;
        m_events[event] = {time, word, NONE};
        File(event);
    }

    /// @return the word of the step that is so many places from the front; an old one, or 0, if
    /// none is
    uint32_t PeekStep(uint32_t places) const
    {
        return m_steps[(m_stepsRun + places) & m_stepMask].word;
    }

    /// @return a time that is no later than the first event, or NEVER if there is none
    Ticks GetBound() const;

    /**
     * Run every event up to and at a time, which becomes the present.
     * @param limit the time, no earlier than the present
     * @param handle called with each event's time and word; it may add events
     * @param prepare called with the words of most events but steps, shortly before they run
     */
    template <typename Handler, typename Preparer>
    void RunUntil(Ticks limit, Handler handle, Preparer prepare)
    {
        while (true)
        {
            Event event = m_steps[m_stepsRun & m_stepMask];
            if (m_stepsRun != m_stepsAdded && event.time < m_first && event.time <= limit)
            {
                ++m_stepsRun;
            }
            else if (m_first > limit)
            {
                return;
            }
            else if (m_first < m_pageEnd)
            {
                event = TakeFirst();
            }
            else
            {
                TurnTo(std::min(limit, GetBound()));
                std::ranges::for_each(m_turned, prepare);
                continue;
            }
            handle(event.time, event.word);
        }
    }

  private:
    static constexpr uint32_t NONE = UINT32_MAX;  ///< No event.
    static constexpr uint32_t BITS = 12;          ///< The logarithm of SLOTS.
    static constexpr uint32_t SLOTS = 1U << BITS; ///< The ticks of a page, and the pages ahead.

    /// An event, and its place in a list.
    struct Event
    {
        Ticks time;    ///< When it runs.
        uint32_t word; ///< What it means.
        uint32_t next; ///< The next in its list.
    };

    /// Lists of events, with a bitmap of those that are not empty.
    struct Wheel
    {
        std::array<uint32_t, SLOTS> heads{};     ///< By slot.
        std::array<uint32_t, SLOTS> tails{};     ///< By slot.
        std::array<uint64_t, SLOTS / 64> used{}; ///< A bit per slot.
        uint64_t usedWords{0};                   ///< A bit per word of `used`.

        /// @return whether a slot has events
        bool Has(uint32_t slot) const
        {
            return used[slot / 64] >> slot % 64 & 1;
        }

        /// Put an event at the end of a slot's list.
        void Append(uint32_t slot, uint32_t event, std::vector<Event>& events)
        {
            (Has(slot) ? events[tails[slot]].next : heads[slot]) = event;
            tails[slot] = event;
            used[slot / 64] |= uint64_t{1} << slot % 64;
            usedWords |= uint64_t{1} << slot / 64;
        }

        /// Mark a slot as empty.
        void Clear(uint32_t slot)
        {
            used[slot / 64] &= ~(uint64_t{1} << slot % 64);
            usedWords &= ~(static_cast<uint64_t>(used[slot / 64] == 0) << slot / 64);
        }

        /// @return the lowest slot that has events, or SLOTS
        uint32_t GetLowest() const
        {
            const uint32_t word = std::countr_zero(usedWords);
            return usedWords == 0 ? SLOTS : word * 64 + std::countr_zero(used[word]);
        }

        /// @return the first slot that has events, going round from a slot; there must be one
        uint32_t GetFirstFrom(uint32_t slot) const;
    };

    /// Put an event where its time belongs.
    void File(uint32_t event)
    {
        const Ticks time = m_events[event].time;
        if (time < m_pageEnd)
        {
            m_ticks.Append(time & (SLOTS - 1), event, m_events);
            m_first = std::min(m_first, time);
        }
        else if (time - m_pageEnd < Ticks{SLOTS} * SLOTS)
        {
            m_pages.Append(time >> BITS & (SLOTS - 1), event, m_events);
        }
        else
        {
            m_distant.emplace(time, event);
        }
    }

    /// Remove the first event of the present page. @return it
    Event TakeFirst()
    {
        const uint32_t slot = m_first & (SLOTS - 1);
        const uint32_t index = m_ticks.heads[slot];
        const Event event = m_events[index];
        m_events[index].next = m_unused;
        m_unused = index;
        m_ticks.heads[slot] = event.next;
        if (event.next == NONE)
        {
            m_ticks.Clear(slot);
            m_first = m_pageEnd - SLOTS + m_ticks.GetLowest();
        }
        return event;
    }

    /// Make the page of a time the present one. No event may be on an earlier page.
    void TurnTo(Ticks time);

    std::vector<Event> m_steps;     ///< A ring.
    size_t m_stepMask;              ///< Its size less one.
    size_t m_stepsAdded{0};         ///< Ever.
    size_t m_stepsRun{0};           ///< Ever.
    Ticks m_pageEnd{SLOTS};         ///< The first tick after the present page.
    Ticks m_first{SLOTS};           ///< The first event in m_ticks, or else m_pageEnd.
    std::vector<Event> m_events;    ///< The members of all lists.
    uint32_t m_unused{NONE};        ///< The list of those that are free.
    std::vector<uint32_t> m_turned; ///< The words that the last turn brought onto the page.
    Wheel m_ticks;                  ///< The present page, by tick.
    Wheel m_pages;                  ///< The next pages.
    std::multimap<Ticks, uint32_t> m_distant; ///< Whatever is beyond them.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_CALENDAR_H
