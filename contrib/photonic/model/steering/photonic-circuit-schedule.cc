// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-circuit-schedule.h"

#include <algorithm>

namespace ns3::photonic
{

CircuitSchedule::CircuitSchedule(std::vector<Cycle> cycles,
                                 Ticks outage,
                                 Ticks start,
                                 bool isStaggered)
    : m_cycles(std::move(cycles))
{
    for (const auto& cycle : m_cycles)
    {
        auto& begins = m_begins.emplace_back(1, 0);
        for (const auto& slot : cycle)
        {
            begins.push_back(begins.back() + slot.length + outage);
        }
        // The first OCS is the furthest ahead, so that the OCSs go dark in their order.
        const auto later = static_cast<Ticks>(m_cycles.size() - m_begins.size());
        const Ticks step = begins[1] / static_cast<Ticks>(m_cycles.size());
        m_origins.push_back(start - (isStaggered ? later * step : 0));
    }
}

CircuitSchedule::Turn
CircuitSchedule::Locate(uint32_t ocs, Ticks time) const
{
    const auto& begins = m_begins[ocs];
    const Ticks elapsed = std::max<Ticks>(time - m_origins[ocs], 0);
    const Ticks phase = elapsed % begins.back();
    const Ticks cycleAt = m_origins[ocs] + elapsed - phase;
    uint32_t slot = std::ranges::upper_bound(begins, phase) - begins.begin() - 1;
    slot += phase >= begins[slot] + m_cycles[ocs][slot].length ? 1 : 0;
    const Ticks litAt = cycleAt + begins[slot];
    slot %= m_cycles[ocs].size();
    return {slot, litAt, litAt + m_cycles[ocs][slot].length};
}

const std::vector<CircuitSchedule::Cycle>&
CircuitSchedule::GetCycles() const
{
    return m_cycles;
}

Ticks
CircuitSchedule::GetCycleTime() const
{
    Ticks longest = 0;
    for (const auto& begins : m_begins)
    {
        longest = std::max(longest, begins.back());
    }
    return longest;
}

double
CircuitSchedule::GetDutyCycle() const
{
    double sum = 0;
    for (size_t ocs = 0; ocs < m_cycles.size(); ++ocs)
    {
        Ticks lit = 0;
        for (const auto& slot : m_cycles[ocs])
        {
            lit += slot.length;
        }
        sum += static_cast<double>(lit) / static_cast<double>(m_begins[ocs].back());
    }
    return sum / static_cast<double>(m_cycles.size());
}

std::optional<std::pair<uint32_t, uint32_t>>
CircuitSchedule::FindStrangers() const
{
    const uint32_t racks = m_cycles.at(0).at(0).targets.size();
    for (uint32_t rack = 0; rack < racks; ++rack)
    {
        std::vector<bool> isMet(racks);
        isMet[rack] = true;
        for (const auto& cycle : m_cycles)
        {
            for (const auto& slot : cycle)
            {
                isMet[slot.targets[rack]] = true;
            }
        }
        if (const auto stranger = std::find(isMet.begin(), isMet.end(), false);
            stranger != isMet.end())
        {
            return std::pair(rack, static_cast<uint32_t>(stranger - isMet.begin()));
        }
    }
    return std::nullopt;
}

} // namespace ns3::photonic
