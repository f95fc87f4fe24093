// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-idle-paths.h"

namespace ns3::photonic
{

IdlePaths::IdlePaths(std::shared_ptr<const NetworkGraph> graph,
                     Time latency,
                     std::optional<uint32_t> sprayedPaths)
    : m_graph(std::move(graph)),
      m_latency(latency.GetTimeStep()),
      m_routes(*m_graph, {}),
      m_sprayedPaths(sprayedPaths)
{
    for (uint32_t host = 0; host < m_graph->GetHostCount(); ++host)
    {
        const uint32_t edge = m_graph->GetOnlySwitch(host);
        m_edgeOf.push_back(edge == NetworkGraph::NONE ? host : edge);
    }
}

IdlePaths&
IdlePaths::GetViaCircuits()
{
    if (m_viaCircuits)
    {
        return *m_viaCircuits;
    }
    const auto& nodes = m_graph->GetNodes();
    const auto& ports = m_graph->GetPorts();
    const auto joined = std::make_shared<NetworkGraph>();
    joined->AddHosts(m_edgeOf.size());
    for (uint32_t node = 0; node < nodes.size() + m_graph->GetOcses().size(); ++node)
    {
        auto& copy = joined->GetNode(node < m_edgeOf.size() ? node : joined->AddSwitch(""));
        copy.forwards = node >= nodes.size() || nodes[node].forwards;
        copy.latency = node < nodes.size() ? nodes[node].latency : 0;
    }
    for (const auto& port : ports)
    {
        joined->AddPort(port.node);
    }
    for (const auto sender : m_graph->GetLinks())
    {
        const auto& port = ports[sender];
        const LinkSpec out{DataRate(port.rate), TimeStep(port.delay)};
        if (port.ocs == NetworkGraph::NONE)
        {
            joined->Join(sender, port.peer, out);
            continue;
        }
        const auto& peer = ports[port.peer];
        const uint32_t atOcs = joined->AddPort(nodes.size() + port.ocs);
        joined->Join(sender, atOcs, out);
        joined->Join(atOcs,
                     port.peer,
                     {DataRate(peer.receiveRate == 0 ? UINT64_MAX : peer.receiveRate),
                      TimeStep(peer.receiveDelay)});
    }
    m_viaCircuits = std::make_unique<IdlePaths>(joined, TimeStep(m_latency), m_sprayedPaths);
    m_viaCircuits->m_firstOcs = nodes.size();
    m_viaCircuits->m_edgeOf = m_edgeOf;
    return *m_viaCircuits;
}

double
IdlePaths::SumRates(uint32_t host) const
{
    double rate = 0;
    for (const auto port : m_graph->GetNodes()[host].ports)
    {
        rate += static_cast<double>(m_graph->GetRate(port));
    }
    return rate;
}

void
IdlePaths::Cross(uint32_t port, Stretch& stretch) const
{
    // The two fibres of a circuit are one link, at the slower one's rate.
    const double seconds = std::max(1 / static_cast<double>(m_graph->GetRate(port)),
                                    std::exchange(stretch.intoOcs, 0));
    stretch.latency += m_graph->GetDelay(port);
    stretch.slowest = std::max(stretch.slowest, seconds);
    (m_graph->GetTarget(port) >= m_firstOcs ? stretch.intoOcs : stretch.secondsPerBit) += seconds;
}

IdlePaths::Stretch
IdlePaths::Walk(uint32_t first, uint32_t last, uint32_t destination)
{
    Stretch stretch;
    for (uint32_t number = first;;)
    {
        const auto& node = m_graph->GetNodes()[number];
        const bool isEnd = number < m_edgeOf.size() && (number == first || number == last);
        stretch.latency += isEnd ? 0 : node.latency.value_or(m_latency);
        if (number == last)
        {
            return stretch;
        }
        const auto ways = m_routes.GetRouter(number)->Find({destination, 0}).ports;
        const auto getRate = [&](uint16_t index) { return m_graph->GetRate(node.ports[index]); };
        if (ways.empty())
        {
            stretch.isBroken = true;
            return stretch;
        }
        const uint32_t port = node.ports[std::ranges::max(ways, {}, getRate)];
        Cross(port, stretch);
        number = m_graph->GetTarget(port);
    }
}

Topology::IdlePath
IdlePaths::Find(uint32_t source, uint32_t destination)
{
    constexpr size_t MOST_KNOWN = 1 << 18;
    if (m_known.size() == MOST_KNOWN)
    {
        m_known.clear();
    }
    const uint32_t first = m_edgeOf.at(source);
    const uint32_t last = m_edgeOf.at(destination);
    const auto [known, isNew] = m_known.try_emplace(uint64_t{first} << 32 | last);
    if (isNew)
    {
        known->second = Walk(first, last, destination);
    }
    auto path = known->second;
    if (path.isBroken && m_firstOcs == NetworkGraph::NONE)
    {
        return GetViaCircuits().Find(source, destination);
    }
    if (path.isBroken)
    {
        // Only a graph that is wired by hand can leave hosts apart. Its links have one rate.
        return {Time(), static_cast<double>(m_graph->GetPorts()[0].rate), 0};
    }
    if (first != source)
    {
        Cross(m_graph->GetNodes()[source].ports[0], path);
    }
    if (last != destination)
    {
        Cross(m_graph->GetPorts()[m_graph->GetNodes()[destination].ports[0]].upstream, path);
    }
    if (const double most = m_sprayedPaths ? std::min(SumRates(source), SumRates(destination)) : 0;
        most > 0 && 1 / most < path.slowest && first != last)
    {
        if (!m_weighted)
        {
            m_weighted.emplace(*m_graph, GraphRoutes::Settings{*m_sprayedPaths, true});
        }
        auto& capacity = known->second.capacity;
        capacity = capacity > 0 ? capacity : m_weighted->MeasureCapacity(first, destination);
        path.slowest = std::min(path.slowest, 1 / std::min(most, capacity));
    }
    return {TimeStep(path.latency), 1 / path.slowest, path.secondsPerBit - path.slowest};
}

} // namespace ns3::photonic
