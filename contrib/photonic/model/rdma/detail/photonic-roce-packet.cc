// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-roce-packet.h"

#include "ns3/crc32.h"
#include "ns3/ipv4-header.h"

#include <algorithm>
#include <vector>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t IPV4_BYTES = 20;
constexpr uint32_t UDP_BYTES = 8;

uint8_t
GetOpcode(const RocePacket& packet)
{
    constexpr uint8_t WRITE_FIRST = 6;
    constexpr uint8_t WRITE_MIDDLE = 7;
    constexpr uint8_t WRITE_LAST = 8;
    constexpr uint8_t WRITE_ONLY = 10;
    constexpr uint8_t ACKNOWLEDGE = 17;
    constexpr uint8_t CONGESTION_NOTIFICATION = 0x81;
    switch (packet.kind)
    {
    case RocePacket::Kind::DATA:
        return packet.isFirst ? (packet.isLast ? WRITE_ONLY : WRITE_FIRST)
                              : (packet.isLast ? WRITE_LAST : WRITE_MIDDLE);
    case RocePacket::Kind::NOTIFICATION:
        return CONGESTION_NOTIFICATION;
    default:
        return ACKNOWLEDGE;
    }
}

/// @return the invariant CRC of an IPv4 packet: that of all the bits that no switch may change
uint32_t
GetInvariantCrc(std::vector<uint8_t> packet)
{
    for (const uint32_t changes :
         {1U, 8U, 10U, 11U, IPV4_BYTES + 6, IPV4_BYTES + 7, IPV4_BYTES + UDP_BYTES + 4})
    {
        packet[changes] = 0xff;
    }
    packet.insert(packet.begin(), 8, 0xff);
    return CRC32Calculate(packet.data(), static_cast<int>(packet.size()));
}

} // namespace

Ptr<Packet>
RocePacket::ToPacket(const EthernetFrame& frame) const
{
    constexpr uint32_t CRC_BYTES = 4;
    constexpr uint32_t FIRST_QUEUE_PAIR = 0x100;
    constexpr uint8_t ACK_SYNDROME = 0x1f;
    constexpr uint8_t SEQUENCE_ERROR_SYNDROME = 0x60;

    Ipv4Header ip;
    ip.SetSource(GetHostAddress(frame.source));
    ip.SetDestination(GetHostAddress(frame.label.destination));
    ip.SetProtocol(IP_PROTOCOL);
    ip.SetTos(frame.label.priority << 5);
    ip.SetEcn(frame.isMarked             ? Ipv4Header::ECN_CE
              : frame.label.isEcnCapable ? Ipv4Header::ECN_ECT0
                                         : Ipv4Header::ECN_NotECT);
    ip.SetTtl(64);
    ip.SetDontFragment();
    ip.SetPayloadSize(GetIpBytes() - IPV4_BYTES);
    ip.EnableChecksum();
    Packet front;
    front.AddHeader(ip);
    std::vector<uint8_t> bytes(IPV4_BYTES);
    front.CopyData(bytes.data(), IPV4_BYTES);

    const auto write = [&bytes](uint64_t value, uint32_t count) {
        while (count-- > 0)
        {
            bytes.push_back(value >> 8 * count);
        }
    };
    write(GetSourcePort(queuePair), 2);
    write(UDP_PORT, 2);
    write(GetIpBytes() - IPV4_BYTES, 2);
    write(0, 2);

    write(GetOpcode(*this), 1);
    write((4 - payload % 4) % 4 << 4, 1);
    write(0xffff, 2);
    write(kind == Kind::NOTIFICATION ? 0x40 : 0, 1);
    write(FIRST_QUEUE_PAIR + (queuePair >> 32) % (0xffffff - FIRST_QUEUE_PAIR), 3);
    write(wantsAck ? 0x80 : 0, 1);
    // An ACK names the last packet that has arrived, and a NAK the first that has not.
    write(kind == Kind::ACK ? sequence - 1 : sequence, 3);
    if (kind == Kind::DATA && isFirst)
    {
        write(0, 8);
        write(0, 4);
        write(writeBytes, 4);
    }
    else if (kind == Kind::ACK || kind == Kind::NAK)
    {
        write(kind == Kind::ACK ? ACK_SYNDROME : SEQUENCE_ERROR_SYNDROME, 1);
    }
    bytes.resize(GetIpBytes() - CRC_BYTES);
    const uint32_t crc = GetInvariantCrc(bytes);
    for (uint32_t byte = 0; byte < CRC_BYTES; ++byte)
    {
        bytes.push_back(crc >> 8 * byte);
    }
    const auto packet = Create<Packet>(bytes.data() + IPV4_BYTES, bytes.size() - IPV4_BYTES);
    packet->AddHeader(ip);
    return packet;
}

} // namespace ns3::photonic
