// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-stats.h"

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

const TimeDistribution&
PacketStats::GetLatencies() const
{
    return m_latencies;
}

void
PacketStats::Report(Json& summary) const
{
    summary["mean_switch_hops"] = GetMeanHops();
    summary["max_switch_hops"] = m_maxHops;
    summary["packets_delivered"] = m_latencies.GetCount();
    m_latencies.Report(summary, "packet_latency");
    summary["packet_latency_sd_s"] = m_latencies.GetDeviation();
}

} // namespace ns3::photonic
