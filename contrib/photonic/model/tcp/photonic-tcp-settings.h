// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SETTINGS_H
#define PHOTONIC_TCP_SETTINGS_H

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/photonic-json.h"
#include "ns3/type-id.h"

#include <string>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The values that hosts' TCP runs with, once a profile has filled in every "auto".
 * TcpTransport's attributes say what each means.
 */
struct TcpSettings
{
    std::string profile;      ///< The profile's name.
    TypeId congestionControl; ///< A subclass of TcpCongestionOps.
    Time minRto;              ///< The least retransmission timeout.
    Time initialRto;          ///< The timeout before a round trip has been measured.
    Time clockGranularity;    ///< The least margin of the timeout over the round trip.
    double rtoJitter;         ///< The largest random share that is added to a timeout.
    uint32_t retries;         ///< Timeouts in a row that a connection survives.
    Time delayedAckTimeout;   ///< How long an acknowledgement may wait.
    uint32_t delayedAckCount; ///< Segments per acknowledgement.
    uint32_t mss;             ///< The payload of a full segment.
    uint32_t initialWindow;   ///< In segments.
    uint32_t receiveBuffer;   ///< In bytes.
    uint32_t sendBuffer;      ///< In bytes.
    uint32_t dupAckThreshold; ///< Duplicate acknowledgements that mean a loss.
    uint32_t envelopeSize;    ///< Bytes that go before each message.
    bool sack;                ///< Selective acknowledgements.
    bool timestamps;          ///< The timestamp option.
    bool ecn;                 ///< Explicit congestion notification.
    bool pacing;              ///< Whether segments are spread over the round trip.
    bool smallQueues;         ///< Whether data waits in the socket while the device is busy.
    bool hystart;             ///< Whether Cubic may leave slow start early.
    bool slowStartAfterIdle;  ///< Whether the window shrinks while a connection is idle.
    DataRate maxPacingRate;   ///< The host's rate.

    // Only Linux's recovery reads the rest.
    bool hasLinuxRecovery{false}; ///< Whether losses are repaired as in Linux, or else as in ns-3.
    Time timerTick{};             ///< The step of the timers; 0 if they are exact.
    Time baseRoundTrip{};         ///< Stands in for the round trip of a handshake that is left out.
    uint32_t evenSynTimeouts{0};  ///< Timeouts of a handshake after which it does not back off.
    uint32_t maxReceiveBuffer{0}; ///< The most that the receive buffer grows to.
    uint32_t maxSendBuffer{0};    ///< The most that the send buffer grows to.
    bool segmentationOffload{false}; ///< Whether new data leaves in bursts.
    bool handshake{true};            ///< Whether the transport's connections begin with one.
    bool pausesForCircuits{false};   ///< Whether a sender waits while circuits on its path change.
    bool retransmitsOnLinkUp{false}; ///< Whether it looks for losses as soon as they are back.
    double circuitWindowScale{1};    ///< Multiplies its window when it gains direct circuits.

    /// @return whether senders have to hear of circuit changes
    bool HeedsCircuits() const;

    /// @return the values, under their scenario keys, with times in seconds
    Json ToJson() const;
};

/// @return the longest that ns-3's TCP waits between two attempts
Time GetMaxRto();

/**
 * @param name such as "ns3::TcpCubic", "TcpCubic" or "cubic", in any case
 * @return the congestion control of that name
 * @throws InputError, listing those that exist, if there is none
 */
TypeId FindCongestionControl(const std::string& name);

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SETTINGS_H
