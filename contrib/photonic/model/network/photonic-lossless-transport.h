// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LOSSLESS_TRANSPORT_H
#define PHOTONIC_LOSSLESS_TRANSPORT_H

#include "photonic-transport.h"

#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Hands transfers to the fabric itself, without TCP: credit-based packets on a packet fabric,
 * whole messages or segments on a circuit fabric.
 */
class LosslessTransport : public Transport
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    void Check(const Topology& topology) const override;
    void Install(Ptr<Topology> topology) override;
    void SetListener(TransferListener* listener) override;
    void Carry(const Transfer& transfer) override;
    Framing GetFraming() const override;
    TransportTraits GetTraits(const Topology& topology) const override;
    void Report(Results& results) override;

  private:
    /// Where packets wait in a switch.
    enum Queues
    {
        OUTPUT,
        INPUT
    };

    uint32_t m_packetSize;             ///< The payload of a packet.
    uint32_t m_headerSize;             ///< What a packet takes on the wire besides.
    std::optional<uint32_t> m_credits; ///< Packets that a link's receiver holds.
    Queues m_queues;                   ///< Where packets wait.
    uint32_t m_virtualChannels;        ///< Side by side at each such input.
    bool m_makesPackets{false};        ///< Whether the fabric cuts transfers as this says.
    Carrier* m_carrier{nullptr};       ///< The fabric's carrier, which the topology owns.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LOSSLESS_TRANSPORT_H
