// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RACK_CARRIER_H
#define PHOTONIC_RACK_CARRIER_H

#include "photonic-benes-rack.h"

#include <map>

namespace ns3::photonic
{

/// The Benes switches of a network, by their nodes.
using BenesRacks = std::map<uint32_t, BenesRack>;

/**
 * Carries transfers without loss through Benes racks and the packet network between them.
 *
 * A transfer is one flow in its sender's Benes switch. What each slot or circuit takes of it is a
 * piece, which the packet network carries from that moment. A piece for another rack is stored at
 * an uplink there, and is then a flow in that rack's switch.
 */
class RackCarrier : public Carrier, private TransferListener
{
  public:
    /// All three have to outlive the run.
    RackCarrier(Carrier& packets, const NetworkGraph& graph, BenesRacks& racks);

    void Carry(const Transfer& transfer) override;

  private:
    /// A transfer under way.
    struct Message
    {
        Transfer transfer{};            ///< As it was given.
        std::optional<uint32_t> uplink; ///< Where it enters the far rack, if it has one.
        uint64_t unsent{0};             ///< Its pieces that have not left the host.
        uint64_t underWay{0};           ///< Those that have not arrived.
        bool isCut{false};              ///< Whether it has all its pieces.
    };

    /// What one slot or circuit took of a message.
    struct Piece
    {
        uint32_t message{0}; ///< In m_messages.
        uint64_t bytes{0};   ///< Its size.
    };

    /// See BenesRack::MessageSink. An even tag is a message's, an odd one a piece's.
    void Cross(uint64_t tag, uint64_t bytes, bool isLast, Ticks begin, Ticks end);
    /// Put a piece of a message in line at its host.
    void Start(uint32_t message, uint64_t bytes, bool isLast);
    /// Give the packet network the piece that is first in line at a host.
    void SendFirst(uint32_t host);
    /// A piece is at its host.
    void Finish(uint32_t piece);
    /// @return the rack of a host
    BenesRack& GetRack(uint32_t host) const;
    /// @return the host's port there
    uint32_t GetPort(uint32_t host) const;

    void NotifySent(uint64_t piece) override;
    void NotifyDelivered(uint64_t piece) override;
    void NotifyProgress(uint64_t bytes) override;
    void NotifyFailure(const std::string& reason) override;

    Carrier& m_packets;          ///< The packet network.
    const NetworkGraph& m_graph; ///< Its graph.
    BenesRacks& m_racks;         ///< Its top-of-rack switches.
    Slots<Message> m_messages;   ///< Under way.
    Slots<Piece> m_pieces;       ///< Under way.
    /// By host, the pieces that have not left it. They go one after another, as their slots did.
    std::vector<Ring<uint32_t>> m_lines;
};

} // namespace ns3::photonic

#endif // PHOTONIC_RACK_CARRIER_H
