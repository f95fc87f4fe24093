// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-message-times.h"

#include <algorithm>
#include <bit>

namespace ns3::photonic
{

namespace
{

constexpr int KEPT_BITS = 9;

double
InSeconds(double ticks)
{
    return ticks / static_cast<double>(Seconds(1).GetTimeStep());
}

} // namespace

void
MessageTimes::Add(Ticks time)
{
    const int width = std::bit_width(static_cast<uint64_t>(time));
    const size_t dropped = std::max(width - KEPT_BITS, 0);
    m_octaves.resize(std::max(m_octaves.size(), dropped + 1));
    m_octaves[dropped].resize(1 << KEPT_BITS);
    for (auto* bucket : {&m_all, &m_octaves[dropped][time >> dropped]})
    {
        ++bucket->count;
        bucket->sum += static_cast<double>(time);
    }
    m_max = std::max(m_max, time);
}

double
MessageTimes::GetQuantile(double share) const
{
    double left = share * static_cast<double>(m_all.count);
    for (const auto& octave : m_octaves)
    {
        for (const auto& [count, sum] : octave)
        {
            left -= static_cast<double>(count);
            if (count > 0 && left <= 0)
            {
                return InSeconds(sum / static_cast<double>(count));
            }
        }
    }
    return std::nan("");
}

void
MessageTimes::Report(Json& summary) const
{
    const bool isEmpty = m_all.count == 0;
    summary["message_time_mean_s"] =
        isEmpty ? Json() : InSeconds(m_all.sum / static_cast<double>(m_all.count));
    summary["message_time_p50_s"] = GetQuantile(0.5);
    summary["message_time_p99_s"] = GetQuantile(0.99);
    summary["message_time_max_s"] = isEmpty ? Json() : Json(TimeStep(m_max));
}

} // namespace ns3::photonic
