// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TRANSIT_H
#define PHOTONIC_TRANSIT_H

#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-routing-rule.h"
#include "ns3/photonic-units.h"

#include <memory>

namespace ns3::photonic
{

class EthernetPort;

/// A frame on its way through packet switches, with all that they need to know beside it.
struct Transit
{
    /// Gives up a reference to a packet.
    struct Unref
    {
        /// @param packet the packet
        void operator()(Packet* packet) const
        {
            packet->Unref();
        }
    };

    /// Unlike a Ptr, this moves from hop to hop without touching the packet's memory.
    std::unique_ptr<Packet, Unref> packet;
    EthernetPort* receiver; ///< The end of its present link; null if its light is lost.
    Ticks arrival;          ///< When it is there.
    Ticks departure;        ///< When it began to leave its host.
    RouteHeader header;     ///< Where it goes.
    uint32_t source;        ///< The host that sent it.
    uint16_t protocol;      ///< The EtherType.
    uint16_t frameBytes;    ///< From its header to its FCS.
    uint16_t payload;       ///< See PacketLabel.
    uint16_t hops;          ///< The packet switches that it has crossed.
    bool isEcnCapable;      ///< See PacketLabel.
    bool isMarked;          ///< Whether a queue has marked it; written into it on delivery.
    bool isCorrupt;         ///< Whether it has a bit error.

    /// @return the frame as devices know it
    EthernetFrame ToFrame() const
    {
        return {packet.get(),
                {header.destination, header.flow, isEcnCapable, payload},
                source,
                protocol};
    }
};

/// Hears of the traffic that an outage affects.
class OutageObserver
{
  public:
    /// What happened to a frame.
    enum class Effect
    {
        HELD,       ///< It has to wait for a circuit.
        LOST,       ///< It was sent into the dark.
        OVERFLOWED, ///< There was no room to hold it.
    };

    virtual ~OutageObserver() = default;
    /// An outage has hit a frame between two hosts.
    virtual void NotifyHit(uint32_t source, uint32_t destination, Effect effect) = 0;
};

} // namespace ns3::photonic

#endif // PHOTONIC_TRANSIT_H
