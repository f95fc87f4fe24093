// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_STATS_H
#define PHOTONIC_PACKET_STATS_H

#include "ns3/photonic-json.h"
#include "ns3/photonic-units.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The latency and hop count of the packets that reach hosts, in fixed memory.
 */
class PacketStats
{
  public:
    /**
     * Note a packet that has arrived. One without payload, such as an acknowledgement, is left out.
     * @param payload its bytes of data
     * @param latency from its first bit leaving the sender to its last bit arriving
     * @param hops the packet switches that it crossed
     */
    void Add(uint32_t payload, Ticks latency, uint32_t hops)
    {
        m_maxHops = std::max(m_maxHops, hops);
        if (payload == 0)
        {
            return;
        }
        const auto value = static_cast<double>(latency);
        // Sums about the first value keep the variance accurate.
        m_origin = m_packets++ == 0 ? value : m_origin;
        m_sum += value - m_origin;
        m_sumOfSquares += (value - m_origin) * (value - m_origin);
        m_maxLatency = std::max(m_maxLatency, latency);
        ++m_histogram[GetBucket(latency)];
        m_bytes += payload;
        m_byteHops += uint64_t{payload} * hops;
    }

    /// @return the packet switches crossed, averaged over bytes; NaN without any
    double GetMeanHops() const;
    /// @return the most packet switches that any packet crossed
    uint32_t GetMaxHops() const;
    /// @return the mean latency in seconds; NaN without any packet
    double GetMeanLatency() const;
    /// @return the latency in seconds that this share of packets stayed within, to 0.4%
    double GetLatencyQuantile(double share) const;

    /// Write the figures into a summary.
    void Report(Json& summary) const;

  private:
    static constexpr int PRECISION = 8; ///< A doubling of the latency spans 2^PRECISION buckets.

    /// @return the bucket of a latency
    static uint32_t GetBucket(uint64_t latency)
    {
        const int shift = std::max(static_cast<int>(std::bit_width(latency)) - 1 - PRECISION, 0);
        return (shift << PRECISION) + (latency >> shift);
    }

    uint64_t m_packets{0};    ///< With payload.
    uint64_t m_bytes{0};      ///< Their payload.
    uint64_t m_byteHops{0};   ///< The sum of payload times hops.
    uint32_t m_maxHops{0};    ///< Of any packet.
    Ticks m_maxLatency{0};    ///< Of any with payload.
    double m_origin{0};       ///< The first latency.
    double m_sum{0};          ///< Of latencies less the first.
    double m_sumOfSquares{0}; ///< Of the same.
    std::vector<uint64_t> m_histogram = std::vector<uint64_t>(64 << PRECISION); ///< By bucket.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_STATS_H
