// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-timeline.h"

namespace ns3::photonic
{

void
Timeline::Begin(Ticks now, uint32_t spans)
{
    m_begin = now;
    m_since = now;
    m_room = spans;
}

void
Timeline::Enter(RankState state, Ticks now)
{
    if (state != m_state)
    {
        Close(now);
        m_state = state;
    }
}

void
Timeline::Close(Ticks now)
{
    const auto length = now - m_since;
    if (length <= 0)
    {
        return;
    }
    const auto state = static_cast<size_t>(m_state);
    m_since = now;
    m_totals[state] += length;
    if (m_room == 0)
    {
        return;
    }
    if ((m_spans.empty() || m_state != m_last) && m_stretches++ % m_stride == 0)
    {
        if (m_spans.size() == m_room)
        {
            for (size_t span = 0; span < m_room / 2; ++span)
            {
                for (size_t each = 0; each < m_totals.size(); ++each)
                {
                    m_spans[span][each] = m_spans[2 * span][each] + m_spans[2 * span + 1][each];
                }
            }
            m_spans.resize(m_room / 2);
            m_stride *= 2;
        }
        m_spans.emplace_back();
    }
    m_spans.back()[state] += length;
    m_last = m_state;
}

Ticks
Timeline::GetTotal(RankState state) const
{
    return m_totals[static_cast<size_t>(state)];
}

void
Timeline::Visit(const std::function<void(RankState, Ticks, Ticks)>& visit) const
{
    auto time = m_begin;
    for (const auto& span : m_spans)
    {
        for (size_t state = 0; state < span.size(); ++state)
        {
            if (span[state] > 0)
            {
                visit(static_cast<RankState>(state), time, time + span[state]);
                time += span[state];
            }
        }
    }
}

} // namespace ns3::photonic
