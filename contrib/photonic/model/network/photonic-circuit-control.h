// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CIRCUIT_CONTROL_H
#define PHOTONIC_CIRCUIT_CONTROL_H

#include "ns3/nstime.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ns3::photonic
{

class Results;

/**
 * @ingroup photonic
 * Circuits that go dark together and come back leading elsewhere: one stage of a reconfiguration.
 * It is valid from the call that announces it until the call that ends it returns. Several
 * changes may be announced before the first is over.
 */
class CircuitChange
{
  public:
    /// One direction of a circuit, by ports of the network's graph.
    struct Circuit
    {
        uint32_t sender;      ///< The port that sends into it.
        uint32_t oldReceiver; ///< The port that it reached.
        uint32_t newReceiver; ///< The port that it will reach.
    };

    virtual ~CircuitChange() = default;

    /**
     * @return whether a route from one host to another may cross one of the circuits. The answer
     * is for the routes at the first call, and stays the same for the whole change.
     */
    virtual bool Affects(uint32_t source, uint32_t destination) const = 0;

    /// @return the links that lead straight from one host's pod to another's, before and after
    virtual std::pair<uint32_t, uint32_t> CountDirectLinks(uint32_t source,
                                                           uint32_t destination) const = 0;

    uint64_t number{0};            ///< Counts the changes from 0.
    Time darkAt;                   ///< When the circuits go dark; draining may make it later.
    Time backAt;                   ///< When the last carries traffic again, likewise.
    std::vector<Circuit> circuits; ///< Those that change.
};

/// Hears of circuit changes, each `steering.notice_delay` after the controller knows.
class CircuitListener
{
  public:
    virtual ~CircuitListener() = default;
    /// Circuits will change. With a long delay they may be dark already.
    virtual void NotifyChangeAhead(const CircuitChange& change) = 0;
    /// They carry traffic again, and the routes use them.
    virtual void NotifyChangeOver(const CircuitChange& change) = 0;
};

/// What has to be known of a transport to say which of a network's settings will mislead.
struct TransportTraits
{
    /// Whether it sends frames that an outage can lose. If not, it leaves a circuit beforehand.
    bool losesFrames{true};
    /// Its shortest retransmission timeout, unless it has none or a random one.
    std::optional<Time> leastTimeout{};
    bool hearsOfCircuits{false}; ///< Whether it will subscribe to circuit changes.
    /// Whether, though it loses nothing, it can wait for a dark circuit and not leave it.
    bool waitsAtPorts{false};
    bool needsPorts{true}; ///< Whether the network's ports and fibres have to be built for it.
    /// The bytes on the wire of its longest packet, unless that is a frame of the network's MTU.
    std::optional<uint32_t> longestPacket{};
    bool hasPfc{false}; ///< Whether it has the switches pause their senders rather than drop.
    /**
     * If it reads congestion marks, the queue lengths at which it would have a port at the hosts'
     * rate begin to mark, and mark every frame. Each is 0 if it leaves that to the port.
     */
    std::optional<std::pair<uint64_t, uint64_t>> marking{};
};

/**
 * @ingroup photonic
 * What transports and the run see of the controller of a network's circuits. It can be used
 * before the network is installed.
 */
class CircuitControl
{
  public:
    /// How a controller finds out that reconfiguring keeps all traffic from arriving.
    struct Watch
    {
        /// Gives the time since which transfers have waited with no byte arriving, if any wait.
        std::function<std::optional<Time>()> getWaitingSince;
        /// Ends the run with its work undone.
        std::function<void(const std::string& reason)> fail;
    };

    virtual ~CircuitControl() = default;

    /// @return whether its settings can change circuits under traffic
    virtual bool RunsLive() const = 0;
    /// Tell a listener, which has to outlive the run, of every change from now on.
    virtual void Subscribe(CircuitListener* listener) = 0;
    /// Warn of the settings that can do nothing, or will mislead, under a transport.
    virtual void CheckSettings(const TransportTraits& transport, Results& results) = 0;
    /// End the run if it makes no progress through very many reconfigurations.
    virtual void SetWatch(Watch watch) = 0;
};

} // namespace ns3::photonic

#endif // PHOTONIC_CIRCUIT_CONTROL_H
