// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_NETWORK_GRAPH_H
#define PHOTONIC_NETWORK_GRAPH_H

#include "ns3/photonic-units.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ns3::photonic
{

/// What is asked of a link in a NetworkGraph. What is left out, the network's defaults fill in.
struct LinkSpec
{
    std::optional<DataRate> rate{}; ///< In each direction.
    std::optional<Time> delay{};    ///< Of propagation.
    std::string layer{};            ///< Its class in the results; by default its ends' kinds.
    std::optional<uint32_t> rank{}; ///< See NetworkGraph::Port; by default from its ends' levels.
};

/// The buffers of a port, where they differ from the network's.
struct PortBuffers
{
    std::optional<uint64_t> queueSize{};    ///< The bytes of Ethernet frames that may wait.
    std::optional<uint64_t> ecnThreshold{}; ///< The bytes above which they are marked.
    std::optional<uint32_t> credits{};      ///< The lossless packets that it can take in.
};

/**
 * @ingroup photonic
 * A packet network as plain data: hosts, packet switches, their ports, and circuit switches (OCSs).
 *
 * A link is simplex, and is known by the port that sends into it. A link through an OCS is a
 * circuit; this is the one place that says where a circuit ends. Hosts are the first nodes.
 *
 * @code
 * NetworkGraph graph;
 * graph.AddHosts(2);
 * const uint32_t hub = graph.AddSwitch("hub");
 * graph.Connect(0, hub);
 * graph.Connect(1, hub, {DataRate("400Gbps"), NanoSeconds(100)});
 * @endcode
 */
class NetworkGraph
{
  public:
    static constexpr uint32_t NONE = UINT32_MAX; ///< No node, port, OCS or site.
    /// The kind of a switch within a server. It and its links are no part of the network's power.
    static constexpr const char* SCALE_UP_KIND = "nvswitch";

    /// A host or a packet switch. A label of -1 is not given.
    struct Node
    {
        std::string name;               ///< Unique; by default its kind and a count, as "tor3".
        std::string kind;               ///< Such as "host" or "tor".
        uint32_t level{0};              ///< Its height; by default the links to the nearest host.
        int32_t pod{-1};                ///< A label: its pod or group.
        int32_t rack{-1};               ///< A label; a host's default is by its first switch.
        int32_t server{-1};             ///< A label.
        int32_t rail{-1};               ///< A label.
        bool forwards{true};            ///< Whether others' packets may cross it. Hosts' do not.
        std::optional<Ticks> latency{}; ///< A switch's, where it differs from the network's.
        std::string type{};             ///< A subclass of PacketSwitch to build, by TypeId name.
        uint32_t line{0};               ///< Where the graph's source names it, or 0.
        std::vector<uint32_t> ports{};  ///< In its own order, which is how routes name them.
    };

    /// What can be wrong at a port. A port has any number of these at a time.
    enum Condition : uint8_t
    {
        SEND_DOWN = 1,       ///< Nothing leaves it.
        RECEIVE_DOWN = 2,    ///< Nothing reaches it.
        SEND_AVOIDED = 4,    ///< Routes know that nothing leaves it.
        RECEIVE_AVOIDED = 8, ///< Routes know that nothing reaches it.
        WITHDRAWN = 16,      ///< Its circuit is out of the routes, to be moved.
    };

    /// A port, with the link that it sends into.
    struct Port
    {
        uint32_t node;           ///< Its host or switch.
        uint32_t index;          ///< Its place among that node's ports.
        uint32_t peer{NONE};     ///< The port that it sends to; itself on an OCS with no circuit.
        uint32_t upstream{NONE}; ///< The port that sends to it.
        uint32_t link{NONE};     ///< Its link's number in the results.
        uint32_t ocs{NONE};      ///< The OCS that it sends into.
        /// Where a path's next link has no higher rank, a lossless packet changes virtual channel.
        uint32_t rank{NONE};
        uint16_t layer{UINT16_MAX}; ///< See GetLayer.
        uint8_t conditions{0};      ///< A sum of Condition.
        uint64_t rate{0};           ///< What it can send, in bits per second.
        uint64_t receiveRate{0};    ///< What it can take from an OCS; 0 for anything.
        Ticks delay{-1};            ///< Of its fibre, to its peer or its OCS.
        Ticks receiveDelay{0};      ///< Of the fibre from its OCS.
    };

    /// An input of an OCS and the output of the same number.
    struct OcsPort
    {
        uint32_t sender;     ///< The port at the input.
        uint32_t receiver;   ///< The port at the output.
        uint32_t site{NONE}; ///< The ToR or group that is cut off if all its circuits are down.
    };

    /// A circuit switch. It starts with input i connected to output i.
    struct Ocs
    {
        std::string name;             ///< Unique, also among nodes; by default "ocs" and a count.
        bool isDuplex{true};          ///< Whether a circuit from a to b needs one from b to a.
        uint32_t line{0};             ///< Where the graph's source names it, or 0.
        std::vector<OcsPort> ports{}; ///< By number.
    };

    /// Hears that the link of a port has another end, rate, delay or condition.
    using Listener = std::function<void(uint32_t port)>;

    /// @return whether a link can have so many bits per second: from 1 kb/s to 100 Tb/s
    static constexpr bool IsRate(uint64_t rate)
    {
        return rate >= 1'000 && rate <= 100'000'000'000'000;
    }

    /// Add hosts, which are named "h0", "h1" and so on. @throws InputError after a switch
    void AddHosts(uint32_t count);
    /// Add a packet switch; a level of 0 is worked out. @return its node
    uint32_t AddSwitch(const std::string& kind, uint32_t level = 0, int32_t pod = -1);
    /// Give two nodes a port each and a link each way. @return the first one's port
    uint32_t Connect(uint32_t a, uint32_t b, const LinkSpec& link = {});
    /// Add a circuit switch. @return its number
    uint32_t AddOcs(bool isDuplex = true);
    /// Give a node a port with a fibre each way to an OCS. The delay is each fibre's. @return it
    uint32_t Attach(uint32_t node, uint32_t ocs, const LinkSpec& link = {});

    /// Add a port without links, for Join or AttachPorts. @return its number
    uint32_t AddPort(uint32_t node);
    /// Lay a simplex link. @throws InputError if either port has one in that direction
    void Join(uint32_t sender, uint32_t receiver, const LinkSpec& link = {});
    /// Lay a fibre from one port to an OCS, and one from there to another or the same.
    void AttachPorts(uint32_t ocs, OcsPort ends, const LinkSpec& link = {});

    /**
     * Fill in what was left out: rates, delays, levels, racks, layers and ranks.
     * @param rate of a link that has none
     * @param delay of a link that has none; an OCS sits halfway along it
     */
    void Complete(DataRate rate, Time delay);

    /// @return the number of hosts
    uint32_t GetHostCount() const
    {
        return m_hosts;
    }

    /// @return the hosts, then the packet switches
    const std::vector<Node>& GetNodes() const
    {
        return m_nodes;
    }

    /// @return the ports of all nodes
    const std::vector<Port>& GetPorts() const
    {
        return m_ports;
    }

    /// @return the circuit switches
    const std::vector<Ocs>& GetOcses() const
    {
        return m_ocses;
    }

    /// @return the port that sends into each link
    const std::vector<uint32_t>& GetLinks() const
    {
        return m_links;
    }

    /// @return a node, to name or label it. Its ports must be left alone.
    Node& GetNode(uint32_t node);
    /// @return an OCS, to name it. Its ports must be left alone.
    Ocs& GetOcs(uint32_t ocs);
    /// @return the node of a name, or NONE. Host n also answers to "hn" if no node has that name.
    uint32_t FindNode(const std::string& name) const;

    /// @return the layer of a port's link
    const std::string& GetLayer(uint32_t port) const;
    /// @return all layers
    const std::vector<std::string>& GetLayers() const;
    /// @return the buffers of a port
    PortBuffers GetBuffers(uint32_t port) const;

    /// @return whether any port has its own value of a member of PortBuffers
    template <typename Member>
    bool HasOwn(Member PortBuffers::* member) const
    {
        return std::ranges::any_of(m_buffers, [&](auto& each) { return bool(each.*member); });
    }

    /// @return whether a port is of a switch of SCALE_UP_KIND, or sends to one
    bool IsScaleUp(uint32_t port) const;
    /// @return the switch of a host whose only port has a fixed link each way to one, or NONE
    uint32_t GetOnlySwitch(uint32_t host) const;

    /// @return the node that a port's link ends at
    uint32_t GetTarget(uint32_t port) const
    {
        return m_ports[m_ports[port].peer].node;
    }

    /// @return the bits per second of a port's link; a circuit runs at its slower end's rate
    uint64_t GetRate(uint32_t port) const
    {
        const uint64_t limit = m_ports[m_ports[port].peer].receiveRate;
        return limit == 0 ? m_ports[port].rate : std::min(m_ports[port].rate, limit);
    }

    /// @return the delay of a port's link, from end to end
    Ticks GetDelay(uint32_t port) const
    {
        return m_ports[port].delay + m_ports[m_ports[port].peer].receiveDelay;
    }

    /// @return whether a port's link works. The darkness of a reconfiguration does not count.
    bool IsUp(uint32_t port) const
    {
        return IsFreeOf(port, SEND_DOWN, RECEIVE_DOWN);
    }

    /// @return whether routes may use a port's link
    bool IsInService(uint32_t port) const
    {
        return IsFreeOf(port, SEND_AVOIDED | WITHDRAWN, RECEIVE_AVOIDED);
    }

    /// @return whether routes know of any failure
    bool HasAvoidedPorts() const
    {
        return m_avoidedPorts > 0;
    }

    /// Move the circuit of a port that sends into an OCS, to a port at an output of that OCS.
    void SetPeer(uint32_t sender, uint32_t receiver);
    /// Give a port a condition, or take it away.
    void SetCondition(uint32_t port, Condition condition, bool holds);
    /// Change what a port can send.
    void SetRate(uint32_t port, DataRate rate);
    /// Change what a port can take from its OCS.
    void SetReceiveRate(uint32_t port, DataRate rate);
    /// Change the delay of the fibre that a port sends into.
    void SetDelay(uint32_t port, Ticks delay);
    /// Change the delay of the fibre to a port from its OCS.
    void SetReceiveDelay(uint32_t port, Ticks delay);
    /// Give a port buffers of its own, before the network is built. What is left out stays.
    void SetBuffers(uint32_t port, const PortBuffers& buffers);
    /// Have a function called after each change to a link.
    void AddListener(Listener listener);

    /// Name the file that the graph came from, for messages.
    void SetSource(const std::string& source);
    /// @return the place of a line for a message: the source with the line, or else "network"
    std::string GetPlace(uint32_t line = 0) const;

  private:
    /// @return whether a port has a link, with none of these conditions at its two ends
    bool IsFreeOf(uint32_t port, uint8_t atSender, uint8_t atReceiver) const
    {
        const auto& sender = m_ports[port];
        return sender.peer != NONE && (sender.conditions & atSender) == 0 &&
               (m_ports[sender.peer].conditions & atReceiver) == 0;
    }

    /// @return the number of a layer, which is added if need be
    uint16_t NumberLayer(const std::string& layer);
    /// Give each switch without a level its distance from the hosts.
    void CompleteLevels();
    /// Give each host without a rack that of the switch at its first port.
    void CompleteRacks();
    /// Give links ranks that rise while a path climbs, runs level once, and descends.
    void CompleteRanks();
    /// Tell the listeners of a port's link, if there is such a port.
    void Notify(uint32_t port) const;

    uint32_t m_hosts{0};                      ///< The first nodes are hosts.
    std::vector<Node> m_nodes;                ///< By number.
    std::vector<Port> m_ports;                ///< By number.
    std::vector<Ocs> m_ocses;                 ///< By number.
    std::vector<uint32_t> m_links;            ///< Each link's sender.
    std::vector<std::string> m_layers;        ///< By number.
    std::vector<PortBuffers> m_buffers;       ///< By port, up to the last that has its own.
    std::map<std::string, uint32_t> m_ofKind; ///< How many switches there are of each kind.
    uint32_t m_avoidedPorts{0};               ///< How many ports routes avoid.
    std::vector<Listener> m_listeners;        ///< See AddListener.
    std::string m_source;                     ///< See SetSource.
};

} // namespace ns3::photonic

#endif // PHOTONIC_NETWORK_GRAPH_H
