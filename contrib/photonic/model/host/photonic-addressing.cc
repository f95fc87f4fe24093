// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-addressing.h"

#include "ns3/photonic-units.h"

#include <array>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t FIRST_ADDRESS = 0x0a000001;
constexpr uint32_t ADDRESS_COUNT = 0x00fffffe;

uint32_t
ReadBigEndian(const uint8_t* bytes)
{
    return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

uint32_t
ToHost(uint32_t address)
{
    return address - FIRST_ADDRESS < ADDRESS_COUNT ? address - FIRST_ADDRESS : NO_HOST;
}

uint32_t
HashAddresses(uint64_t source, uint32_t target, uint64_t transport, uint32_t ports)
{
    return static_cast<uint32_t>(Mix(Mix(source << 32 | target) ^ (transport << 32 | ports)));
}

PacketLabel
ReadIpv6Label(const Packet& packet, uint32_t host)
{
    std::array<uint8_t, 44> header{};
    packet.CopyData(header.data(), header.size());
    const uint8_t trafficClass = header[0] << 4 | header[1] >> 4;
    const bool hasPorts = header[6] == 6 || header[6] == 17;
    return {host,
            HashAddresses(ReadBigEndian(&header[20]),
                          ReadBigEndian(&header[36]),
                          header[6],
                          hasPorts ? ReadBigEndian(&header[40]) : 0),
            (trafficClass & 0x03) != 0,
            static_cast<uint16_t>(packet.GetSize()),
            static_cast<uint8_t>(trafficClass >> 5)};
}

} // namespace

Ipv4Address
GetHostAddress(uint32_t host)
{
    return Ipv4Address(FIRST_ADDRESS + host);
}

Mac48Address
GetHostMac(uint32_t host)
{
    std::array<uint8_t, 6> bytes{0x02};
    GetHostAddress(host).Serialize(&bytes[2]);
    Mac48Address mac;
    mac.CopyFrom(bytes.data());
    return mac;
}

uint32_t
GetHostNumber(Ipv4Address address)
{
    return ToHost(address.Get());
}

uint32_t
GetHostNumber(Mac48Address address)
{
    std::array<uint8_t, 6> bytes{};
    address.CopyTo(bytes.data());
    return bytes[0] == 0x02 && bytes[1] == 0 ? ToHost(ReadBigEndian(&bytes[2])) : NO_HOST;
}

uint32_t
HashFlow(uint32_t source,
         uint32_t destination,
         uint8_t ipProtocol,
         uint16_t sourcePort,
         uint16_t destinationPort)
{
    return HashAddresses(FIRST_ADDRESS + source,
                         FIRST_ADDRESS + destination,
                         ipProtocol,
                         uint32_t{sourcePort} << 16 | destinationPort);
}

PacketLabel
ReadLabel(const Packet& packet, uint16_t protocol, const Address& destination)
{
    if (protocol != ETHER_TYPE_IPV4)
    {
        const uint32_t host = Mac48Address::IsMatchingType(destination)
                                  ? GetHostNumber(Mac48Address::ConvertFrom(destination))
                                  : NO_HOST;
        return protocol == ETHER_TYPE_IPV6
                   ? ReadIpv6Label(packet, host)
                   : PacketLabel{host, host, false, static_cast<uint16_t>(packet.GetSize())};
    }
    // ns-3 writes no IP options, so the ports follow the first 20 bytes.
    std::array<uint8_t, 33> header{};
    packet.CopyData(header.data(), header.size());
    const uint64_t source = ReadBigEndian(&header[12]);
    const uint32_t target = ReadBigEndian(&header[16]);
    const uint64_t transport = header[9];
    const bool isFragment = (header[6] & 0x3f) != 0 || header[7] != 0;
    const bool hasPorts = (transport == 6 || transport == 17) && !isFragment;
    const uint32_t ports = hasPorts ? ReadBigEndian(&header[20]) : 0;
    const uint32_t headers = 20 + (hasPorts && transport == 6 ? 4 * (header[32] >> 4) : 0);
    return {ToHost(target),
            HashAddresses(source, target, transport, ports),
            (header[1] & 0x03) != 0,
            static_cast<uint16_t>(packet.GetSize() - headers),
            static_cast<uint8_t>(header[1] >> 5)};
}

} // namespace ns3::photonic
