// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_RACK_H
#define PHOTONIC_BENES_RACK_H

#include "../photonic-benes-channel.h"

#include "ns3/photonic-network-graph.h"
#include "ns3/photonic-packet-switch.h"
#include "ns3/photonic-slots.h"

namespace ns3::photonic
{

/**
 * Puts a Benes switch in the place of a top-of-rack switch's electronic fabric.
 *
 * The PacketSwitch still routes. Each frame then waits at its input for a path, and goes to its
 * port as it begins to cross, so that the port's transmission is the crossing itself.
 */
class BenesRack
{
  public:
    /// Hears that bytes of a message cross from one time to another, and whether they end it.
    using MessageSink =
        std::function<void(uint64_t tag, uint64_t bytes, bool isLast, Ticks begin, Ticks end)>;

    /**
     * @param channel a switch with no delay and no devices, and at least the node's ports
     * @param graph the network, which has to outlive the run
     * @param node the top-of-rack switch in it
     * @param owner that switch, whose port n is the channel's
     * @param hostQueueSize the bytes that may wait at a host's input
     */
    BenesRack(Ptr<BenesChannel> channel,
              const NetworkGraph& graph,
              uint32_t node,
              PacketSwitch& owner,
              uint64_t hostQueueSize);

    /// Say who hears of messages.
    void SetMessageSink(MessageSink sink);
    /// Let a message wait for a path between two ports.
    void Send(uint32_t input, uint32_t output, uint64_t bytes, uint64_t tag);
    /// @return each uplink's port in turn
    uint32_t TakeUplink(bool isInbound);

    /// @return the switch
    BenesChannel& GetChannel() const;
    /// @return the ports in use
    uint32_t GetPortCount() const;
    /// @return the bytes that have been given a path
    uint64_t GetBytes() const;

  private:
    /// Where a port leads, as far as routes care.
    using LinkState = std::pair<uint32_t, bool>;

    /// A frame that waits for a path.
    struct Waiting
    {
        Transit frame{};  ///< The frame.
        LinkState link{}; ///< Of its output, when it was routed.
    };

    /// Let a routed frame wait for a path, or drop it.
    void Take(uint32_t output, Transit& frame);
    /// See BenesChannel::Sink.
    void Cross(uint32_t output, const BenesFlow& flow, uint64_t bytes, Ticks begin, Ticks end);
    /// Give a frame to its port.
    void HandOver(uint32_t output, uint32_t slot);
    /// @return where a port now leads
    LinkState GetLinkState(uint32_t port) const;

    Ptr<BenesChannel> m_channel;       ///< The fabric.
    const NetworkGraph& m_graph;       ///< The network.
    std::vector<uint32_t> m_ports;     ///< The graph's numbers of the ports.
    PacketSwitch& m_owner;             ///< Routes, and has the ports.
    uint64_t m_hostQueueSize;          ///< See the constructor.
    WireClock m_clock;                 ///< A port's rate.
    std::vector<uint32_t> m_uplinks;   ///< The ports that lead to no host.
    std::array<uint32_t, 2> m_turns{}; ///< Of the uplinks, outwards and inwards.
    Slots<Waiting> m_waiting;          ///< By their tags.
    MessageSink m_messageSink;         ///< See SetMessageSink.
    uint64_t m_bytes{0};               ///< See GetBytes.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_RACK_H
