// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROCE_PACKET_H
#define PHOTONIC_ROCE_PACKET_H

#include "ns3/photonic-frame.h"
#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/// A RoCEv2 packet of a reliable connection that carries RDMA writes.
struct RocePacket final : PlainPacket
{
    static constexpr uint8_t IP_PROTOCOL = 17;   ///< UDP.
    static constexpr uint16_t UDP_PORT = 4791;   ///< That of RoCEv2.
    static constexpr uint32_t HEADER_BYTES = 44; ///< IPv4, UDP, the base header and the ICRC.
    static constexpr uint32_t WRITE_BYTES = 16;  ///< What the first packet of a write adds.

    /// What it is.
    enum class Kind : uint8_t
    {
        DATA,        ///< Part of a write.
        ACK,         ///< All before `sequence` has arrived.
        NAK,         ///< Likewise, and something after it.
        NOTIFICATION ///< A marked packet has arrived.
    };

    /// @param what its kind @param number its queue pair's
    RocePacket(Kind what, uint64_t number)
        : PlainPacket(IP_PROTOCOL),
          kind(what),
          queuePair(number)
    {
    }

    /// @return the UDP source port of a queue pair, which is what spreads them over paths
    static uint16_t GetSourcePort(uint64_t queuePair)
    {
        return 0xc000 | (queuePair >> 32 & 0x3fff);
    }

    /// @return the length of the IPv4 packet
    uint32_t GetIpBytes() const
    {
        constexpr uint32_t ACK_HEADER = 4;
        constexpr uint32_t NOTIFICATION_PADDING = 16;
        return HEADER_BYTES + (kind == Kind::DATA
                                   ? (payload + 3) / 4 * 4 + (isFirst ? WRITE_BYTES : 0)
                               : kind == Kind::NOTIFICATION ? NOTIFICATION_PADDING
                                                            : ACK_HEADER);
    }

    Ptr<Packet> ToPacket(const EthernetFrame& frame) const override;

    Kind kind;              ///< What it is.
    bool isFirst{false};    ///< Whether it begins its write.
    bool isLast{false};     ///< Whether it ends it.
    bool wantsAck{false};   ///< Whether the receiver has to acknowledge it.
    uint16_t payload{0};    ///< Its bytes of data.
    uint32_t writeBytes{0}; ///< Those of the whole write.
    uint64_t queuePair;     ///< A count of the queue pairs so far, then 32 bits for its slot.
    uint64_t sequence{0};   ///< Packets are counted from 0, with no wrap.
    uint64_t runBegin{0};   ///< A selective NAK: these packets have arrived too.
    uint64_t runEnd{0};     ///< One past them.
    Ticks sentAt{0};        ///< When the data was sent, or the data that an answer is for.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROCE_PACKET_H
