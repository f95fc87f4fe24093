// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RAIL_HELPER_H
#define PHOTONIC_RAIL_HELPER_H

#include "photonic-packet-fabric-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A rail-optimised GPU cluster. A host is a GPU, with a link to its server's scale-up switch and a
 * NIC. The NICs of GPU i of every server form rail i, which is packet switches or one OCS.
 */
class RailHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    void Check() const override;

  private:
    /// What the rails are made of.
    enum Rails
    {
        PACKET,
        CIRCUIT,
        BOTH
    };

    void Draw(NetworkGraph& graph) const override;
    /// Add the leaves of the packet rails, and the spines.
    void DrawPacketRails(NetworkGraph& graph) const;
    /// Add the OCSs of the other rails.
    void DrawCircuitRails(NetworkGraph& graph) const;
    /// @throws InputError if the attributes do not fit together
    void CheckAttributes() const;
    /// @return how many rails are packet switches; they come first
    uint32_t CountPacketRails() const;
    /// @return how many leaves such a rail has
    uint32_t CountLeaves() const;
    /// @return the number of spines
    uint32_t CountSpines() const;

    uint32_t m_servers;                       ///< Their number.
    uint32_t m_gpus;                          ///< In each, and so the number of rails.
    DataRate m_scaleUpRate;                   ///< Of a GPU's link within its server.
    Time m_scaleUpDelay;                      ///< Of that link.
    Rails m_rails;                            ///< What they are made of.
    uint32_t m_packetRails;                   ///< With BOTH.
    uint32_t m_portsPerNic;                   ///< On a circuit rail.
    std::optional<uint32_t> m_serversPerLeaf; ///< On a packet rail; none for all.
    std::optional<uint32_t> m_spines;         ///< None for as many as are needed.
    bool m_gpusForward;                       ///< Whether they pass on others' packets.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RAIL_HELPER_H
