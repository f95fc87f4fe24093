// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-power-meter.h"

#include <algorithm>

namespace ns3::photonic
{

void
PowerMeter::Add(const std::string& part, PowerUse use)
{
    auto found = std::ranges::find(m_parts, part, &decltype(m_parts)::value_type::first);
    auto& sum = (found == m_parts.end() ? m_parts.emplace_back(part, PowerUse()) : *found).second;
    sum.staticWatts += use.staticWatts;
    sum.dynamicJoules += use.dynamicJoules;
}

PowerUse
PowerMeter::GetTotal() const
{
    PowerUse total;
    for (const auto& [part, use] : m_parts)
    {
        total.staticWatts += use.staticWatts;
        total.dynamicJoules += use.dynamicJoules;
    }
    return total;
}

Json
PowerMeter::GetMeanWatts(Time duration) const
{
    auto watts = Json::Object();
    for (const auto& [part, use] : m_parts)
    {
        watts[part] = use.staticWatts + use.dynamicJoules / ToSeconds(duration);
    }
    return watts;
}

} // namespace ns3::photonic
