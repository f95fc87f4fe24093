// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-frame.h"

#include "ns3/ipv4-header.h"
#include "ns3/ipv6-header.h"
#include "ns3/node.h"
#include "ns3/tag.h"

#include <array>

namespace ns3::photonic
{

namespace
{

/// Carries the addresses of the few frames that need them, so that the others stay small.
class MacAddressTag : public Tag
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::photonic::MacAddressTag")
                                .SetParent<Tag>()
                                .SetGroupName("Photonic")
                                .AddConstructor<MacAddressTag>();
        return tid;
    }

    TypeId GetInstanceTypeId() const override
    {
        return GetTypeId();
    }

    uint32_t GetSerializedSize() const override
    {
        return sizeof(source) + sizeof(destination);
    }

    void Serialize(TagBuffer buffer) const override
    {
        buffer.Write(source.data(), source.size());
        buffer.Write(destination.data(), destination.size());
    }

    void Deserialize(TagBuffer buffer) override
    {
        buffer.Read(source.data(), source.size());
        buffer.Read(destination.data(), destination.size());
    }

    MacAddresses Get() const
    {
        MacAddresses addresses;
        addresses.source.CopyFrom(source.data());
        addresses.destination.CopyFrom(destination.data());
        return addresses;
    }

    void Print(std::ostream& out) const override
    {
        out << Get().source << " > " << Get().destination;
    }

    std::array<uint8_t, 6> source{};
    std::array<uint8_t, 6> destination{};
};

NS_OBJECT_ENSURE_REGISTERED(MacAddressTag);

} // namespace

Ptr<Packet>
EthernetFrame::GetPacket() const
{
    if (packet || !plain)
    {
        return packet;
    }
    const auto made = plain->ToPacket(*this);
    if (Ipv4Header header;
        isMarked && made->PeekHeader(header) && header.GetEcn() != Ipv4Header::ECN_CE)
    {
        WriteCongestionMark(*made, protocol);
    }
    return made;
}

MacAddresses
EthernetFrame::GetAddresses() const
{
    if (MacAddressTag tag; packet && packet->PeekPacketTag(tag))
    {
        return tag.Get();
    }
    return {GetHostMac(source),
            label.destination == NO_HOST ? Mac48Address::GetBroadcast()
                                         : GetHostMac(label.destination)};
}

void
EthernetFrame::SetAddresses(const MacAddresses& addresses)
{
    MacAddressTag tag;
    addresses.source.CopyTo(tag.source.data());
    addresses.destination.CopyTo(tag.destination.data());
    ForgetAddresses();
    packet->AddPacketTag(tag);
    label.destination = NO_HOST;
}

bool
EthernetFrame::HasAddresses() const
{
    MacAddressTag tag;
    return packet && packet->PeekPacketTag(tag);
}

void
EthernetFrame::ForgetAddresses() const
{
    MacAddressTag tag;
    packet->RemovePacketTag(tag);
}

void
WriteCongestionMark(Packet& packet, uint16_t protocol)
{
    if (protocol == ETHER_TYPE_IPV6)
    {
        Ipv6Header header;
        packet.RemoveHeader(header);
        header.SetEcn(Ipv6Header::ECN_CE);
        packet.AddHeader(header);
        return;
    }
    Ipv4Header header;
    packet.RemoveHeader(header);
    header.SetEcn(Ipv4Header::ECN_CE);
    if (Node::ChecksumEnabled())
    {
        header.EnableChecksum();
    }
    packet.AddHeader(header);
}

} // namespace ns3::photonic
