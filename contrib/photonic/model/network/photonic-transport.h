// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TRANSPORT_H
#define PHOTONIC_TRANSPORT_H

#include "photonic-carrier.h"
#include "photonic-circuit-control.h"
#include "photonic-topology.h"

#include "ns3/object.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Carries a workload's transfers over a topology.
 */
class Transport : public Object, public Carrier, public MakesParts
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Check the attributes against a network that is not built yet. @throws InputError
    virtual void Check(const Topology& topology) const;
    /// @return roughly, the bytes of memory taken for so many hosts and pairs of hosts that talk
    virtual uint64_t EstimateMemory(uint64_t hosts, uint64_t pairs) const;
    /// @return how it behaves on this network, as far as a controller has to know
    virtual TransportTraits GetTraits(const Topology& topology) const;
    /// Install the topology if need be, and whatever its hosts need for this transport.
    virtual void Install(Ptr<Topology> topology) = 0;
    /// Write the transport's figures: "retransmissions" and "timeouts" at least.
    virtual void Report(Results& results) = 0;
};

} // namespace ns3::photonic

#endif // PHOTONIC_TRANSPORT_H
