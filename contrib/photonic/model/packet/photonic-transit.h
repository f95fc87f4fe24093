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

/// The ingress of a frame that did not enter its switch by a port.
constexpr uint16_t NO_INGRESS = UINT16_MAX;

/// A frame on its way through packet switches, with all that they need to know beside it.
struct Transit
{
    /// Gives up a reference to a packet.
    struct Unref
    {
        /// @param packet the packet
        template <typename Counted>
        void operator()(Counted* packet) const
        {
            packet->Unref();
        }
    };

    /// Unlike a Ptr, this moves from hop to hop without touching the packet's memory. It is null
    /// in a plain frame.
    std::unique_ptr<Packet, Unref> packet;
    EthernetPort* receiver;       ///< The end of its present link; null if its light is lost.
    Ticks arrival;                ///< When it is there.
    Ticks departure;              ///< When it began to leave its host.
    RouteHeader header;           ///< Where it goes.
    uint32_t source;              ///< The host that sent it.
    uint16_t protocol;            ///< The EtherType.
    uint16_t frameBytes;          ///< From its header to its FCS.
    uint16_t payload;             ///< See PacketLabel.
    uint16_t hops;                ///< The packet switches that it has crossed.
    bool isEcnCapable;            ///< See PacketLabel.
    bool isMarked;                ///< Whether a queue has marked it; written into it on delivery.
    bool isCorrupt;               ///< Whether it has a bit error.
    uint8_t priority : 3 {0};     ///< See PacketLabel.
    bool isCharged : 1 {false};   ///< Whether it counts against its switch's shared buffer.
    bool isMetered : 1 {false};   ///< Whether its own host's switch has metered it.
    uint8_t lossCause : 3 {0};    ///< A DropCause, if there is no receiver.
    uint16_t ingress{NO_INGRESS}; ///< The port by which it entered its present switch.
    uint16_t pauseRoot{0};        ///< Where a pause that delayed it began, until it gets there.
    std::unique_ptr<PlainPacket, Unref> plain{}; ///< The payload of a plain frame.

    /// @return a frame that has yet to leave its host
    static Transit From(const EthernetFrame& frame)
    {
        Transit transit{};
        transit.packet.reset(GetPointer(frame.packet));
        transit.plain.reset(GetPointer(frame.plain));
        transit.header = {frame.label.destination, frame.label.flow};
        transit.source = frame.source;
        transit.protocol = frame.protocol;
        transit.frameBytes = EthernetDevice::GetFrameBytes(frame.GetBytes());
        transit.payload = frame.label.payload;
        transit.isEcnCapable = frame.label.isEcnCapable;
        transit.isMarked = frame.isMarked;
        transit.priority = frame.label.priority;
        return transit;
    }

    /// @return the frame as devices know it. The length of a plain one includes any padding.
    EthernetFrame ToFrame() const
    {
        constexpr uint32_t HEADER_AND_FCS = 18;
        return {packet.get(),
                {header.destination, header.flow, isEcnCapable, payload, priority},
                source,
                protocol,
                static_cast<uint16_t>(frameBytes - HEADER_AND_FCS),
                isMarked,
                plain.get()};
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
