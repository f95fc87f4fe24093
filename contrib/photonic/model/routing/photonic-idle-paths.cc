// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-idle-paths.h"

namespace ns3::photonic
{

IdlePaths::IdlePaths(std::shared_ptr<const NetworkGraph> graph, Time latency)
    : m_graph(std::move(graph)),
      m_latency(latency.GetTimeStep()),
      m_routes(*m_graph, {})
{
    for (uint32_t host = 0; host < m_graph->GetHostCount(); ++host)
    {
        const uint32_t edge = m_graph->GetOnlySwitch(host);
        m_edgeOf.push_back(edge == NetworkGraph::NONE ? host : edge);
    }
}

void
IdlePaths::Cross(uint32_t port, Stretch& stretch) const
{
    const double seconds = 1 / static_cast<double>(m_graph->GetRate(port));
    stretch.latency += m_graph->GetDelay(port);
    stretch.slowest = std::max(stretch.slowest, seconds);
    stretch.secondsPerBit += seconds;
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
            // Only a circuit can join them, so the node's last port stands for one.
            Cross(node.ports.back(), stretch);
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
    if (first != source)
    {
        Cross(m_graph->GetNodes()[source].ports[0], path);
    }
    if (last != destination)
    {
        Cross(m_graph->GetPorts()[m_graph->GetNodes()[destination].ports[0]].upstream, path);
    }
    return {TimeStep(path.latency), 1 / path.slowest, path.secondsPerBit - path.slowest};
}

} // namespace ns3::photonic
