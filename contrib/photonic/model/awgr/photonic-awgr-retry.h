// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_RETRY_H
#define PHOTONIC_AWGR_RETRY_H

#include "ns3/object.h"
#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * How long a host or buffer waits after it hears that its reservation failed.
 */
class AwgrRetry : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /**
     * @param failures how often this packet has failed from this place, at least 1
     * @param scale the network's RetryDelay
     * @param random the network's generator
     * @return the wait, 0 or more
     */
    virtual Ticks GetWait(uint32_t failures, Ticks scale, FastRandom& random) const = 0;
};

/// Waits a uniformly random time up to the delay.
class AwgrRandomRetry : public AwgrRetry
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    Ticks GetWait(uint32_t failures, Ticks scale, FastRandom& random) const override;
};

/// Waits for the delay exactly.
class AwgrFixedRetry : public AwgrRetry
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    Ticks GetWait(uint32_t failures, Ticks scale, FastRandom& random) const override;
};

/// Waits a random time up to a limit that starts at the delay and doubles, six times at most.
class AwgrExponentialRetry : public AwgrRetry
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    Ticks GetWait(uint32_t failures, Ticks scale, FastRandom& random) const override;
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_RETRY_H
