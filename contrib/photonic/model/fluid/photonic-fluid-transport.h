// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FLUID_TRANSPORT_H
#define PHOTONIC_FLUID_TRANSPORT_H

#include "ns3/photonic-transport.h"

#include <memory>

namespace ns3::photonic
{

class FluidNetwork;

/**
 * @ingroup photonic
 * Carries transfers as flows at max-min fair rates, with no packets and no queues. Its cost follows
 * the number of transfers and not their size. It reads the graph and the routes of any packet
 * network, and builds none of its ports.
 */
class FluidTransport : public Transport
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    FluidTransport();
    ~FluidTransport() override;

    void Check(const Topology& topology) const override;
    uint64_t EstimateMemory(uint64_t hosts, uint64_t pairs) const override;
    TransportTraits GetTraits(const Topology& topology) const override;
    void Install(Ptr<Topology> topology) override;
    void SetListener(TransferListener* listener) override;
    void Carry(const Transfer& transfer) override;
    Framing GetFraming() const override;
    /// Also adds the links' loads to the network's records, so call it before Topology::Report.
    void Report(Results& results) override;

  private:
    uint32_t m_packetSize;    ///< The payload of a packet.
    uint32_t m_headerSize;    ///< What a packet takes on the wire besides.
    Time m_overhead;          ///< Added to each transfer's latency.
    bool m_hasSprayDelay;     ///< Whether the queues of random spraying are added too.
    Ptr<Topology> m_topology; ///< Owns the fabric.
    std::unique_ptr<FluidNetwork> m_network; ///< Null until Install.
    uint64_t m_transfers{0};                 ///< Those with a payload.
    uint64_t m_smallTransfers{0};            ///< Those of them that are only a few packets.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FLUID_TRANSPORT_H
