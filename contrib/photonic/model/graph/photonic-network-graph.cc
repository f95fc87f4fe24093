// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-network-graph.h"

#include "detail/photonic-path-search.h"

#include "ns3/photonic-input-error.h"

#include <numeric>

namespace ns3::photonic
{

namespace
{

constexpr uint16_t NO_LAYER = UINT16_MAX;

/// Graphs are put together by hand, also from Python, where a crash would end the interpreter.
void
RequireInGraph(const char* what, uint32_t number, size_t count)
{
    if (number >= count)
    {
        throw InputError("network", "the graph has no ", what, " ", number);
    }
}

} // namespace

void
NetworkGraph::AddHosts(uint32_t count)
{
    if (m_nodes.size() > m_hosts)
    {
        throw InputError("network", "a graph's hosts are added before its switches");
    }
    for (uint32_t added = 0; added < count; ++added)
    {
        m_nodes.push_back({"h" + std::to_string(m_hosts++), "host"});
        m_nodes.back().forwards = false;
    }
}

uint32_t
NetworkGraph::AddSwitch(const std::string& kind, uint32_t level, int32_t pod)
{
    m_nodes.push_back({kind + std::to_string(m_ofKind[kind]++), kind, level, pod});
    return m_nodes.size() - 1;
}

uint32_t
NetworkGraph::AddOcs(bool isDuplex)
{
    m_ocses.push_back({"ocs" + std::to_string(m_ocses.size()), isDuplex});
    return m_ocses.size() - 1;
}

uint32_t
NetworkGraph::AddPort(uint32_t node)
{
    auto& owner = GetNode(node);
    if (owner.ports.size() == UINT16_MAX)
    {
        throw InputError(GetPlace(owner.line), owner.name, " has more than 65,535 ports");
    }
    m_ports.push_back({node, static_cast<uint32_t>(owner.ports.size())});
    owner.ports.push_back(m_ports.size() - 1);
    return m_ports.size() - 1;
}

void
NetworkGraph::Join(uint32_t sender, uint32_t receiver, const LinkSpec& link)
{
    RequireInGraph("port", std::max(sender, receiver), m_ports.size());
    auto& port = m_ports[sender];
    if (port.peer != NONE || m_ports[receiver].upstream != NONE)
    {
        throw InputError("network",
                         "port ",
                         port.peer != NONE ? sender : receiver,
                         " is attached twice");
    }
    if ((link.rate && link.rate->GetBitRate() == 0) ||
        (link.delay && link.delay->IsStrictlyNegative()))
    {
        throw InputError("network",
                         "a link of ",
                         m_nodes[port.node].name,
                         " has no rate or a negative delay");
    }
    port.peer = receiver;
    m_ports[receiver].upstream = sender;
    port.link = m_links.size();
    m_links.push_back(sender);
    port.rate = link.rate ? link.rate->GetBitRate() : 0;
    port.delay = link.delay ? link.delay->GetTimeStep() : -1;
    port.rank = link.rank.value_or(NONE);
    port.layer = link.layer.empty() ? NO_LAYER : NumberLayer(link.layer);
}

uint32_t
NetworkGraph::Connect(uint32_t a, uint32_t b, const LinkSpec& link)
{
    const uint32_t portOfA = AddPort(a);
    const uint32_t portOfB = AddPort(b);
    Join(portOfA, portOfB, link);
    Join(portOfB, portOfA, link);
    return portOfA;
}

void
NetworkGraph::AttachPorts(uint32_t ocs, OcsPort ends, const LinkSpec& link)
{
    auto& ports = GetOcs(ocs).ports;
    Join(ends.sender, ends.receiver, link);
    ports.push_back(ends);
    m_ports[ends.sender].ocs = ocs;
    m_ports[ends.receiver].receiveRate = m_ports[ends.sender].rate;
    m_ports[ends.receiver].receiveDelay = m_ports[ends.sender].delay;
}

uint32_t
NetworkGraph::Attach(uint32_t node, uint32_t ocs, const LinkSpec& link)
{
    const uint32_t port = AddPort(node);
    AttachPorts(ocs, {port, port}, link);
    return port;
}

uint16_t
NetworkGraph::NumberLayer(const std::string& layer)
{
    constexpr size_t MOST_LAYERS = 1000;
    const size_t number = std::ranges::find(m_layers, layer) - m_layers.begin();
    if (number == MOST_LAYERS)
    {
        throw InputError(GetPlace(),
                         "has more than 1,000 layers of links; use fewer kinds of node");
    }
    if (number == m_layers.size())
    {
        m_layers.push_back(layer);
    }
    return number;
}

void
NetworkGraph::Complete(DataRate rate, Time delay)
{
    const Ticks whole = delay.GetTimeStep();
    for (const auto sender : m_links)
    {
        auto& port = m_ports[sender];
        auto& peer = m_ports[port.peer];
        const bool isCircuit = port.ocs != NONE;
        port.rate = port.rate == 0 ? rate.GetBitRate() : port.rate;
        if (port.delay < 0)
        {
            port.delay = isCircuit ? whole / 2 : whole;
            peer.receiveDelay = whole - port.delay;
        }
        if (port.layer == NO_LAYER)
        {
            port.layer = NumberLayer(m_nodes[port.node].kind + "-" +
                                     (isCircuit ? "ocs" : m_nodes[peer.node].kind));
        }
    }
    CompleteLevels();
    CompleteRacks();
    CompleteRanks();
}

void
NetworkGraph::CompleteLevels()
{
    const auto hasNoLevel = [](const Node& node) { return node.level == 0; };
    if (std::none_of(m_nodes.begin() + m_hosts, m_nodes.end(), hasNoLevel))
    {
        return;
    }
    std::vector<PathSearch::Link> links;
    links.reserve(m_links.size());
    for (const auto sender : m_links)
    {
        links.push_back({m_ports[sender].node, GetTarget(sender)});
    }
    std::vector<uint32_t> hosts(m_hosts);
    std::iota(hosts.begin(), hosts.end(), 0);
    const auto distances = PathSearch(m_nodes.size(), std::move(links)).Measure(hosts);
    for (size_t node = m_hosts; node < m_nodes.size(); ++node)
    {
        if (hasNoLevel(m_nodes[node]))
        {
            m_nodes[node].level = distances[node] == PathSearch::UNREACHABLE ? 1 : distances[node];
        }
    }
}

void
NetworkGraph::CompleteRacks()
{
    int32_t next = 0;
    for (uint32_t host = 0; host < m_hosts; ++host)
    {
        next = std::max(next, m_nodes[host].rack + 1);
    }
    std::vector<int32_t> rackOfSwitch(m_nodes.size(), -1);
    for (uint32_t host = 0; host < m_hosts; ++host)
    {
        auto& node = m_nodes[host];
        const bool isWired = !node.ports.empty() && m_ports[node.ports[0]].peer != NONE;
        const uint32_t first = isWired ? GetTarget(node.ports[0]) : host;
        const uint32_t owner = first < m_hosts ? host : first;
        if (node.rack < 0)
        {
            node.rack = rackOfSwitch[owner] < 0 ? next++ : rackOfSwitch[owner];
            rackOfSwitch[owner] = node.rack;
        }
        node.pod = node.pod < 0 ? m_nodes[owner].pod : node.pod;
    }
}

void
NetworkGraph::CompleteRanks()
{
    uint32_t top = 0;
    for (const auto& node : m_nodes)
    {
        top = std::max(top, node.level);
    }
    // All circuits of an OCS have one rank, so that a buffer's rank outlasts a reconfiguration.
    std::vector<uint32_t> levelOfOcs(m_ocses.size());
    for (const auto& port : m_ports)
    {
        if (port.ocs != NONE)
        {
            levelOfOcs[port.ocs] = std::max(levelOfOcs[port.ocs], m_nodes[port.node].level);
        }
    }
    for (const auto sender : m_links)
    {
        auto& port = m_ports[sender];
        const uint32_t from = port.ocs == NONE ? m_nodes[port.node].level : levelOfOcs[port.ocs];
        const uint32_t to = port.ocs == NONE ? m_nodes[GetTarget(sender)].level : from;
        if (port.rank == NONE)
        {
            port.rank = to >= from ? from + to : 3 * top + 1 - from;
        }
    }
}

NetworkGraph::Node&
NetworkGraph::GetNode(uint32_t node)
{
    RequireInGraph("node", node, m_nodes.size());
    return m_nodes[node];
}

NetworkGraph::Ocs&
NetworkGraph::GetOcs(uint32_t ocs)
{
    RequireInGraph("OCS", ocs, m_ocses.size());
    return m_ocses[ocs];
}

uint32_t
NetworkGraph::FindNode(const std::string& name) const
{
    if (const auto found = std::ranges::find(m_nodes, name, &Node::name); found != m_nodes.end())
    {
        return found - m_nodes.begin();
    }
    const auto host = name.starts_with('h') ? std::strtoul(name.c_str() + 1, nullptr, 10) : m_hosts;
    return host < m_hosts && name.substr(1) == std::to_string(host) ? host : NONE;
}

const std::string&
NetworkGraph::GetLayer(uint32_t port) const
{
    return m_layers.at(m_ports.at(port).layer);
}

const std::vector<std::string>&
NetworkGraph::GetLayers() const
{
    return m_layers;
}

PortBuffers
NetworkGraph::GetBuffers(uint32_t port) const
{
    return port < m_buffers.size() ? m_buffers[port] : PortBuffers();
}

bool
NetworkGraph::IsScaleUp(uint32_t port) const
{
    return m_nodes[m_ports.at(port).node].kind == SCALE_UP_KIND ||
           (m_ports[port].peer != NONE && m_nodes[GetTarget(port)].kind == SCALE_UP_KIND);
}

uint32_t
NetworkGraph::GetOnlySwitch(uint32_t host) const
{
    if (m_nodes.at(host).ports.size() != 1)
    {
        return NONE;
    }
    const auto& port = m_ports[m_nodes[host].ports[0]];
    const bool isFixed = port.ocs == NONE && port.peer != NONE && port.upstream == port.peer &&
                         m_ports[port.peer].ocs == NONE;
    return isFixed && m_ports[port.peer].node >= m_hosts ? m_ports[port.peer].node : NONE;
}

void
NetworkGraph::SetPeer(uint32_t sender, uint32_t receiver)
{
    m_ports.at(sender).peer = receiver;
    m_ports.at(receiver).upstream = sender;
    Notify(sender);
}

void
NetworkGraph::SetCondition(uint32_t port, Condition condition, bool holds)
{
    constexpr uint8_t AVOIDED = SEND_AVOIDED | RECEIVE_AVOIDED;
    auto& conditions = m_ports.at(port).conditions;
    if (((conditions & condition) != 0) == holds)
    {
        return;
    }
    m_avoidedPorts -= (conditions & AVOIDED) != 0 ? 1 : 0;
    conditions ^= condition;
    m_avoidedPorts += (conditions & AVOIDED) != 0 ? 1 : 0;
    const bool isInward = condition == RECEIVE_DOWN || condition == RECEIVE_AVOIDED;
    Notify(isInward ? m_ports[port].upstream : port);
}

void
NetworkGraph::SetRate(uint32_t port, DataRate rate)
{
    m_ports.at(port).rate = rate.GetBitRate();
    Notify(port);
}

void
NetworkGraph::SetReceiveRate(uint32_t port, DataRate rate)
{
    m_ports.at(port).receiveRate = rate.GetBitRate();
    Notify(m_ports[port].upstream);
}

void
NetworkGraph::SetDelay(uint32_t port, Ticks delay)
{
    m_ports.at(port).delay = delay;
    Notify(port);
}

void
NetworkGraph::SetReceiveDelay(uint32_t port, Ticks delay)
{
    m_ports.at(port).receiveDelay = delay;
    Notify(m_ports[port].upstream);
}

void
NetworkGraph::SetBuffers(uint32_t port, const PortBuffers& buffers)
{
    RequireInGraph("port", port, m_ports.size());
    m_buffers.resize(std::max<size_t>(m_buffers.size(), port + 1));
    auto& own = m_buffers[port];
    own.queueSize = buffers.queueSize ? buffers.queueSize : own.queueSize;
    own.ecnThreshold = buffers.ecnThreshold ? buffers.ecnThreshold : own.ecnThreshold;
    own.credits = buffers.credits ? buffers.credits : own.credits;
}

void
NetworkGraph::AddListener(Listener listener)
{
    m_listeners.push_back(std::move(listener));
}

void
NetworkGraph::Notify(uint32_t port) const
{
    for (size_t listener = 0; port != NONE && listener < m_listeners.size(); ++listener)
    {
        m_listeners[listener](port);
    }
}

void
NetworkGraph::SetSource(const std::string& source)
{
    m_source = source;
}

std::string
NetworkGraph::GetPlace(uint32_t line) const
{
    if (m_source.empty())
    {
        return "network";
    }
    return line == 0 ? m_source : m_source + ": line " + std::to_string(line);
}

} // namespace ns3::photonic
