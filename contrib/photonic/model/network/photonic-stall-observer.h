// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STALL_OBSERVER_H
#define PHOTONIC_STALL_OBSERVER_H

#include "ns3/nstime.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Hears from a transport how its flows fare, so that stalls can be charged to outages.
 * A flow is all that one host sends to another.
 */
class StallObserver
{
  public:
    virtual ~StallObserver() = default;

    /// Before the run: the transport's shortest retransmission timeout, unless that is random.
    virtual void NotifyMinRto(Time minRto) = 0;

    /// A retransmission timer of the flow has expired, or that of its handshake.
    virtual void NotifyTimeout(uint32_t source, uint32_t destination) = 0;

    /**
     * Data of the flow has arrived in order.
     * @param source the host that sends
     * @param destination the host that receives
     * @param waitingSince its previous progress, or when it was last given data while idle
     */
    virtual void NotifyProgress(uint32_t source, uint32_t destination, Time waitingSince) = 0;

    /// @return whether any circuit has been reconfigured under traffic so far
    virtual bool HasSeenOutage() const
    {
        return false;
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_STALL_OBSERVER_H
