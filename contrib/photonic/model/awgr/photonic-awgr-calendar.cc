// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-calendar.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

AwgrCalendar::AwgrCalendar(size_t steps)
    : m_steps(std::bit_ceil(steps)),
      m_stepMask(m_steps.size() - 1)
{
}

uint32_t
AwgrCalendar::Bitmap::GetFirstFrom(uint32_t slot) const
{
    if (const uint64_t rest = used[slot / 64] >> slot % 64)
    {
        return slot + std::countr_zero(rest);
    }
    const uint64_t laterWords = usedWords & ~uint64_t{1} << slot / 64;
    const uint32_t word = std::countr_zero(laterWords != 0 ? laterWords : usedWords);
    return word * 64 + std::countr_zero(used[word]);
}

Ticks
AwgrCalendar::GetBound() const
{
    const Ticks step = m_stepsRun == m_stepsAdded ? NEVER : m_steps[m_stepsRun & m_stepMask].time;
    if (m_first < m_pageEnd)
    {
        return std::min(step, m_first);
    }
    if (m_usedPages.usedWords != 0)
    {
        const uint32_t next = m_pageEnd >> BITS & (SLOTS - 1);
        const Ticks pagesAhead = (m_usedPages.GetFirstFrom(next) - next) % SLOTS;
        return std::min(step, m_pageEnd + pagesAhead * SLOTS);
    }
    return m_distant.empty() ? step : std::min(step, m_distant.begin()->first);
}

void
AwgrCalendar::OpenPage(uint32_t slot)
{
    m_usedPages.Set(slot);
    if (!m_spares.empty())
    {
        m_pages[slot] = std::move(m_spares.back());
        m_spares.pop_back();
    }
}

const std::vector<AwgrCalendar::Event>&
AwgrCalendar::TurnTo(Ticks time)
{
    m_pageEnd = (time | (SLOTS - 1)) + 1;
    m_first = m_pageEnd;
    m_entries.clear();
    m_turned.clear();
    if (const uint32_t slot = time >> BITS & (SLOTS - 1); m_usedPages.Has(slot))
    {
        m_usedPages.Clear(slot);
        m_spares.push_back(std::exchange(m_turned, std::exchange(m_pages[slot], {})));
        for (const auto& event : m_turned)
        {
            AddToPresentPage(event);
        }
    }
    while (!m_distant.empty() && m_distant.begin()->first - m_pageEnd < Ticks{SLOTS} * SLOTS)
    {
        const auto event = m_distant.extract(m_distant.begin());
        Add(event.key(), event.mapped());
    }
    return m_turned;
}

} // namespace ns3::photonic
