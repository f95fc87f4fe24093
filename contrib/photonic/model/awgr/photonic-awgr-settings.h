// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_SETTINGS_H
#define PHOTONIC_AWGR_SETTINGS_H

#include "photonic-awgr-retry.h"

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/photonic-attributes.h"

namespace ns3::photonic
{

/// What a reservation is made for, and where it may end.
enum class AwgrSwitching
{
    CIRCUIT, ///< A whole message, to its destination.
    PACKET,  ///< A packet, to its destination.
    SEGMENT, ///< A packet, to its destination or else to a buffer on the way.
};

/// @return the whole entries in a buffer of a size, which may be UNLIMITED
constexpr uint64_t
CountBufferEntries(uint64_t bytes, uint32_t packetSize)
{
    return bytes == UNLIMITED ? UNLIMITED : bytes / packetSize;
}

/**
 * @ingroup photonic
 * The parameters of an AWGR network. AwgrHelper's attributes give their meanings and defaults.
 */
struct AwgrSettings
{
    AwgrSwitching switching; ///< The mode.
    uint32_t channels;       ///< On a link.
    DataRate channelRate;    ///< Of one channel.
    uint32_t packetSize;     ///< A packet's payload, and the size of a buffer entry.
    uint64_t bufferEntries;  ///< In a buffer, or UNLIMITED.
    uint32_t bufferChannels; ///< Into a buffer, and out of it.
    Time cycle;              ///< A reservation's time per hop.
    Time linkDelay;          ///< Light's time on a link.
    Time conversionDelay;    ///< Light's time in a converter.
    Time tuningDelay;        ///< A converter's time to change its wavelength.
    Time bufferDelay;        ///< The conversion to electronics and back.
    uint32_t transfers;      ///< The circuits that a host may have at once.
    uint32_t reservations;   ///< The reservations that a host may have under way.
    bool oneMessageAtATime;  ///< Whether a message waits until the one before has left.
    Ptr<AwgrRetry> retry;    ///< The retry rule.
    Time retryDelay;         ///< Its scale.
    uint32_t longestPath;    ///< The most links between two hosts.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_SETTINGS_H
