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
 * A queue of events that are a time and a word each, at constant cost per event.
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
    void AddStep(Ticks time, uint64_t word)
    {
        m_steps[m_stepsAdded++ & m_stepMask] = {time, word};
    }

    /// Add an event that is no earlier than the present.
    void Add(Ticks time, uint64_t word)
    {
        if (time < m_pageEnd)
        {
            AddToPresentPage({time, word});
        }
        else if (time - m_pageEnd < Ticks{SLOTS} * SLOTS)
        {
            const uint32_t slot = time >> BITS & (SLOTS - 1);
            if (!m_usedPages.Has(slot))
            {
                OpenPage(slot);
            }
            m_pages[slot].push_back({time, word});
        }
        else
        {
            m_distant.emplace(time, word);
        }
    }

    /// @return the word of the step that is so many places from the front; an old one, or 0, if
    /// none is
    uint64_t PeekStep(uint32_t places) const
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
                for (const auto& turned : TurnTo(std::min(limit, GetBound())))
                {
                    prepare(turned.word);
                }
                continue;
            }
            handle(event.time, event.word);
        }
    }

  private:
    static constexpr uint32_t NONE = UINT32_MAX;  ///< No event.
    static constexpr uint32_t BITS = 12;          ///< The logarithm of SLOTS.
    static constexpr uint32_t SLOTS = 1U << BITS; ///< The ticks of a page, and the pages ahead.

    /// An event.
    struct Event
    {
        Ticks time;    ///< When it runs.
        uint64_t word; ///< What it means.
    };

    /// An event of the present page, in the list of its tick.
    struct Entry
    {
        uint64_t word; ///< What it means.
        uint32_t next; ///< The next in the list.
    };

    /// Which slots of a wheel have events.
    struct Bitmap
    {
        std::array<uint64_t, SLOTS / 64> used{}; ///< A bit per slot.
        uint64_t usedWords{0};                   ///< A bit per word of `used`.

        /// @return whether a slot has events
        bool Has(uint32_t slot) const
        {
            return used[slot / 64] >> slot % 64 & 1;
        }

        /// Mark a slot as having events.
        void Set(uint32_t slot)
        {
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

    /// Put an event at the end of its tick's list.
    void AddToPresentPage(Event event)
    {
        const uint32_t slot = event.time & (SLOTS - 1);
        (m_usedTicks.Has(slot) ? m_entries[m_tails[slot]].next : m_heads[slot]) = m_entries.size();
        m_tails[slot] = m_entries.size();
        m_entries.push_back({event.word, NONE});
        m_usedTicks.Set(slot);
        m_first = std::min(m_first, event.time);
    }

    /// Remove the first event of the present page. @return it
    Event TakeFirst()
    {
        const uint32_t slot = m_first & (SLOTS - 1);
        const Entry entry = m_entries[m_heads[slot]];
        const Event event{m_first, entry.word};
        m_heads[slot] = entry.next;
        if (entry.next == NONE)
        {
            m_usedTicks.Clear(slot);
            m_first = m_pageEnd - SLOTS + m_usedTicks.GetLowest();
        }
        return event;
    }

    /// Get an empty slot of the next pages ready for events.
    void OpenPage(uint32_t slot);

    /**
     * Make the page of a time the present one. No event may be on an earlier page.
     * @return the events that had waited in its slot
     */
    const std::vector<Event>& TurnTo(Ticks time);

    std::vector<Event> m_steps; ///< A ring.
    size_t m_stepMask;          ///< Its size less one.
    size_t m_stepsAdded{0};     ///< Ever.
    size_t m_stepsRun{0};       ///< Ever.

    Ticks m_pageEnd{SLOTS};                ///< The first tick after the present page.
    Ticks m_first{SLOTS};                  ///< Its first event, or else m_pageEnd.
    std::vector<Entry> m_entries;          ///< Its events, those that have run included.
    std::array<uint32_t, SLOTS> m_heads{}; ///< The first entry of each tick.
    std::array<uint32_t, SLOTS> m_tails{}; ///< The last.
    Bitmap m_usedTicks;                    ///< The ticks that have entries.

    std::vector<std::vector<Event>> m_pages{SLOTS}; ///< The next pages, by slot.
    Bitmap m_usedPages;                             ///< Those that have events.
    std::vector<Event> m_turned;              ///< The events that the present page began with.
    std::vector<std::vector<Event>> m_spares; ///< Used pages, which are still in the cache.
    std::multimap<Ticks, uint64_t> m_distant; ///< Whatever is beyond the next pages.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_CALENDAR_H
