// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-stats.h"

#include <cmath>

namespace ns3::photonic
{

double
PacketStats::GetMeanHops() const
{
    return static_cast<double>(m_byteHops) / static_cast<double>(m_bytes);
}

uint32_t
PacketStats::GetMaxHops() const
{
    return m_maxHops;
}

double
PacketStats::GetMeanLatency() const
{
    return (m_origin + m_sum / m_packets) / Seconds(1).GetTimeStep();
}

double
PacketStats::GetLatencyQuantile(double share) const
{
    uint64_t within = 0;
    for (uint32_t bucket = 0; bucket < m_histogram.size() && m_packets > 0; ++bucket)
    {
        within += m_histogram[bucket];
        if (within > 0 && within >= share * m_packets)
        {
            const int shift = std::max(static_cast<int>(bucket >> PRECISION) - 1, 0);
            const Ticks top = ((Ticks{bucket} - (shift << PRECISION) + 1) << shift) - 1;
            return ToSeconds(TimeStep(std::min(top, m_maxLatency)));
        }
    }
    return std::nan("");
}

void
PacketStats::Report(Json& summary) const
{
    const double mean = m_sum / m_packets;
    const double variance = std::max(m_sumOfSquares / m_packets - mean * mean, 0.0);
    summary["mean_switch_hops"] = GetMeanHops();
    summary["max_switch_hops"] = m_maxHops;
    summary["packets_delivered"] = m_packets;
    summary["packet_latency_mean_s"] = GetMeanLatency();
    summary["packet_latency_sd_s"] = std::sqrt(variance) / Seconds(1).GetTimeStep();
    summary["packet_latency_p50_s"] = GetLatencyQuantile(0.5);
    summary["packet_latency_p99_s"] = GetLatencyQuantile(0.99);
    summary["packet_latency_max_s"] = GetLatencyQuantile(1);
}

} // namespace ns3::photonic
