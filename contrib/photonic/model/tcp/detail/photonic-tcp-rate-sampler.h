// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_RATE_SAMPLER_H
#define PHOTONIC_TCP_RATE_SAMPLER_H

#include "ns3/photonic-ring.h"
#include "ns3/photonic-units.h"
#include "ns3/tcp-rate-ops.h"

#include <optional>

namespace ns3::photonic
{

/**
 * Estimates the rate at which a connection's data arrives, for congestion controls such as BBR
 * (draft-cheng-iccrg-delivery-rate-estimation). A segment is known by its place in the Scoreboard.
 */
class RateSampler
{
  public:
    /// A segment leaves, for the first time or again. @param isAlone whether no other is out
    void NotifySent(uint32_t place, Ticks now, bool isAlone);
    /// A segment that was last sent at some time has arrived.
    void NotifyDelivered(uint32_t place, uint32_t bytes, Ticks sentAt, Ticks now);
    /// The oldest segment leaves the scoreboard.
    void ForgetOldest();
    /// The application has run out of data, with so many bytes in flight.
    void NotifyOutOfData(uint32_t inFlight);

    /// @return the sample that the deliveries since the last call make
    TcpRateOps::TcpRateSample TakeSample(Ticks now, Ticks leastRoundTrip);
    /// @return the connection's totals
    TcpRateOps::TcpRateConnection GetTotals() const;

  private:
    /// The connection's progress at some moment.
    struct Progress
    {
        uint64_t delivered{0};   ///< The bytes that had arrived.
        Ticks deliveredAt{0};    ///< When the last of them was acknowledged.
        Ticks sentAt{0};         ///< When it was sent.
        bool isOutOfData{false}; ///< Whether the application had left a gap in the flight.
    };

    Ring<Progress> m_atSend; ///< For each segment, when it last left.
    Progress m_present;      ///< Now.
    std::optional<Progress>
        m_start;          ///< That of the newest segment delivered since the last sample.
    uint64_t m_gapEnd{0}; ///< The deliveries after which the gap has passed.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_RATE_SAMPLER_H
