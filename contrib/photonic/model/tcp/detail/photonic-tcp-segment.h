// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SEGMENT_H
#define PHOTONIC_TCP_SEGMENT_H

#include "ns3/photonic-units.h"
#include "ns3/tcp-header.h"

#include <array>
#include <optional>

namespace ns3::photonic
{

/// A TCP header and the length of its payload, as the protocol's two halves read and write it.
struct TcpSegment
{
    /// A selective acknowledgement.
    struct Block
    {
        uint32_t begin; ///< Its first byte.
        uint32_t end;   ///< One past its last.
    };

    /// @return the segment that has a header and so many bytes after it
    static TcpSegment FromHeader(const TcpHeader& header, uint32_t length);
    /// @return its header
    TcpHeader ToHeader(uint16_t sourcePort, uint16_t destinationPort) const;

    /// @return whether it has one of TcpHeader's flags
    bool Has(uint8_t flag) const
    {
        return (flags & flag) != 0;
    }

    /// @return the size of its IPv4 packet
    uint32_t GetIpBytes() const
    {
        const uint32_t options = (hasStamps ? 10 : 0) + (blockCount ? 2 + 8 * blockCount : 0) +
                                 (mss ? 4 : 0) + (windowShift ? 3 : 0) + (permitsSack ? 2 : 0);
        return 40 + (options + 3) / 4 * 4 + length;
    }

    uint32_t sequence{0};               ///< That of its first byte, or of its SYN.
    uint32_t ack{0};                    ///< The next byte that its sender expects.
    uint32_t stamp{0};                  ///< When it was sent, in milliseconds.
    uint32_t echo{0};                   ///< The peer's stamp that it answers.
    uint16_t length{0};                 ///< Its payload.
    uint16_t window{0};                 ///< Scaled, unless it is a SYN.
    uint16_t mss{0};                    ///< An option of a SYN; 0 for none.
    std::optional<uint8_t> windowShift; ///< An option of a SYN.
    bool permitsSack{false};            ///< An option of a SYN.
    bool hasStamps{false};              ///< Whether it has the timestamp option.
    bool isEcnCapable{false};           ///< Whether queues may mark it.
    uint8_t flags{0};                   ///< TcpHeader's.
    uint8_t blockCount{0};              ///< How many of the blocks are in use.
    std::array<Block, 4> blocks{};      ///< The latest first.
};

/// @return the offset in a stream that has these low 32 bits and is nearest to a known one
inline uint64_t
Unwrap(uint32_t number, uint64_t near)
{
    const int64_t distance = static_cast<int32_t>(number - static_cast<uint32_t>(near));
    return std::max<int64_t>(static_cast<int64_t>(near) + distance, 0);
}

/// @return whether one timestamp is older than another
inline bool
IsOlder(uint32_t stamp, uint32_t other)
{
    return static_cast<int32_t>(stamp - other) < 0;
}

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SEGMENT_H
