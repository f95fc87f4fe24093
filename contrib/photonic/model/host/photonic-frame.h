// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FRAME_H
#define PHOTONIC_FRAME_H

#include "photonic-addressing.h"

#include "ns3/simple-ref-count.h"

namespace ns3::photonic
{

struct EthernetFrame;

/**
 * @ingroup photonic
 * An IPv4 packet as a transport's own object, which is much cheaper than an ns3::Packet. Only the
 * two ends read it. A frame that carries one is called a plain frame.
 */
class PlainPacket : public SimpleRefCount<PlainPacket>
{
  public:
    /// @param protocol the IP protocol number, which picks the receiver at the far host
    explicit PlainPacket(uint8_t protocol)
        : ipProtocol(protocol)
    {
    }

    virtual ~PlainPacket() = default;

    /// @return the whole IPv4 packet that it stands for, when something looks at its frame
    virtual Ptr<Packet> ToPacket(const EthernetFrame& frame) const = 0;

    uint8_t ipProtocol; ///< The IP protocol number.
};

/// The addresses in an Ethernet header.
struct MacAddresses
{
    Mac48Address source;      ///< The sender.
    Mac48Address destination; ///< A device, or a group of them.
};

/// An Ethernet frame. Its header stays beside the packet, so that no hop has to parse or copy it.
struct EthernetFrame
{
    Ptr<Packet> packet;       ///< The payload; null in a plain frame.
    PacketLabel label;        ///< Where it goes.
    uint32_t source;          ///< The host that sent it.
    uint16_t protocol;        ///< The EtherType.
    uint16_t plainBytes{0};   ///< The length of a plain frame's payload.
    bool isMarked{false};     ///< Whether a queue has marked it as having met congestion.
    Ptr<PlainPacket> plain{}; ///< The payload of a plain frame.

    /// @return the length of the payload
    uint32_t GetBytes() const
    {
        return plain ? plainBytes : packet->GetSize();
    }

    /// @return whether it has a payload of either kind
    explicit operator bool() const
    {
        return packet || plain;
    }

    /// @return the payload as a packet, which is made anew for a plain frame
    Ptr<Packet> GetPacket() const;

    /// @return the addresses given to SetAddresses, or else those of its two hosts
    MacAddresses GetAddresses() const;
    /// Address the frame by MAC, and not by host number. It must own a packet.
    void SetAddresses(const MacAddresses& addresses);
    /// @return whether it is addressed by MAC
    bool HasAddresses() const;
    /// Take those addresses off the packet, which may be sent on in another frame.
    void ForgetAddresses() const;
};

/// Set "congestion experienced" in the header of an IPv4 or IPv6 packet with this EtherType.
void WriteCongestionMark(Packet& packet, uint16_t protocol);

} // namespace ns3::photonic

#endif // PHOTONIC_FRAME_H
