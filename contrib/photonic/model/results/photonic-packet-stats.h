// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_STATS_H
#define PHOTONIC_PACKET_STATS_H

#include "photonic-time-distribution.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The latency and hop count of the packets that reach hosts.
 */
class PacketStats
{
  public:
    /**
     * Note a packet that has arrived. One without payload, such as an acknowledgement, counts
     * only towards the most hops.
     * @param payload its bytes of data
     * @param latency from its first bit leaving the sender to its last bit arriving
     * @param hops the packet switches that it crossed
     */
    void Add(uint32_t payload, Ticks latency, uint32_t hops)
    {
        m_maxHops = std::max(m_maxHops, hops);
        if (payload > 0)
        {
            m_latencies.Add(latency);
            m_bytes += payload;
            m_byteHops += uint64_t{payload} * hops;
        }
    }

    /// Note bytes that have arrived without packets, over paths of so many switches.
    void AddFlow(uint64_t bytes, double meanHops, uint32_t maxHops)
    {
        m_maxHops = std::max(m_maxHops, maxHops);
        m_bytes += bytes;
        m_byteHops += std::llround(static_cast<double>(bytes) * meanHops);
    }

    /// @return the packet switches crossed, averaged over bytes; NaN without any
    double GetMeanHops() const;
    /// @return the most packet switches that any packet crossed
    uint32_t GetMaxHops() const;
    /// @return the latencies
    const TimeDistribution& GetLatencies() const;

    /// Write the figures into a summary.
    void Report(Json& summary) const;

  private:
    TimeDistribution m_latencies; ///< Of packets with payload.
    uint64_t m_bytes{0};          ///< Their payload.
    uint64_t m_byteHops{0};       ///< The sum of payload times hops.
    uint32_t m_maxHops{0};        ///< Of any packet.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_STATS_H
