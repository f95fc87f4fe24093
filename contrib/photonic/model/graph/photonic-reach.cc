// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-reach.h"

#include <numeric>

namespace ns3::photonic
{

Reach::Reach(const NetworkGraph& graph, bool circuitsMove, const std::vector<uint8_t>& lost)
    : m_graph(graph),
      m_vertices(graph.GetNodes().size() + graph.GetOcses().size() + graph.GetHostCount())
{
    const auto has = [&](uint32_t port, NetworkGraph::Condition condition) {
        return !lost.empty() && (lost[port] & condition) != 0;
    };
    std::vector<PathSearch::Link> links;
    const auto add = [&](bool works, uint32_t from, uint32_t to, uint32_t sender) {
        if (works)
        {
            links.push_back({from, to});
            m_senders.push_back(sender);
        }
    };
    const auto& ports = graph.GetPorts();
    for (const auto sender : graph.GetLinks())
    {
        const auto& port = ports[sender];
        add((port.ocs == NetworkGraph::NONE || !circuitsMove) &&
                !has(sender, NetworkGraph::SEND_DOWN) &&
                !has(port.peer, NetworkGraph::RECEIVE_DOWN),
            port.node,
            GetEnd(graph.GetTarget(sender)),
            sender);
    }
    for (uint32_t ocs = 0; circuitsMove && ocs < graph.GetOcses().size(); ++ocs)
    {
        const uint32_t hub = graph.GetNodes().size() + ocs;
        for (const auto& [sender, receiver, site] : graph.GetOcses()[ocs].ports)
        {
            add(!has(sender, NetworkGraph::SEND_DOWN), ports[sender].node, hub, sender);
            add(!has(receiver, NetworkGraph::RECEIVE_DOWN),
                hub,
                GetEnd(ports[receiver].node),
                NetworkGraph::NONE);
        }
    }
    m_search.emplace(m_vertices, std::move(links));
}

uint32_t
Reach::GetEnd(uint32_t node) const
{
    const uint32_t hosts = m_graph.GetHostCount();
    return node >= hosts || m_graph.GetNodes()[node].forwards ? node : m_vertices - hosts + node;
}

bool
Reach::Joins(uint32_t source, uint32_t destination)
{
    auto& sources = m_sources[destination];
    if (sources.empty())
    {
        const auto distances = m_search->Measure({GetEnd(destination)});
        for (uint32_t host = 0; host < m_graph.GetHostCount(); ++host)
        {
            sources.push_back(distances[host] != PathSearch::UNREACHABLE);
        }
    }
    return sources[source];
}

std::optional<std::pair<uint32_t, uint32_t>>
Reach::FindPartedHosts() const
{
    const uint32_t hosts = m_graph.GetHostCount();
    const auto findOutsider = [&](uint32_t vertex, uint32_t except) {
        const auto distances = m_search->Measure({vertex});
        uint32_t host = 0;
        while (host < hosts && (host == except || distances[host] != PathSearch::UNREACHABLE))
        {
            ++host;
        }
        return host;
    };

    // Usually all hosts reach the first one's switch, which settles it for those that this reaches.
    std::vector<uint32_t> fromPivot(m_vertices, PathSearch::UNREACHABLE);
    auto links = m_search->GetLinks();
    for (auto& link : links)
    {
        std::swap(link.from, link.to);
    }
    const PathSearch reversed(m_vertices, std::move(links));
    for (const auto link : m_search->GetLeaving(0))
    {
        const uint32_t pivot = m_search->GetLinks()[link].to;
        if (findOutsider(pivot, hosts) == hosts)
        {
            fromPivot = reversed.Measure({pivot});
            break;
        }
    }
    for (uint32_t destination = 0; destination < hosts; ++destination)
    {
        if (fromPivot[GetEnd(destination)] == PathSearch::UNREACHABLE)
        {
            if (const uint32_t source = findOutsider(GetEnd(destination), destination);
                source < hosts)
            {
                return std::pair(source, destination);
            }
        }
    }
    return std::nullopt;
}

Ticks
Reach::EstimateLongest(const std::function<Ticks(uint32_t port)>& cost) const
{
    constexpr uint32_t SAMPLES = 4;
    const uint32_t hosts = m_graph.GetHostCount();
    std::vector<uint32_t> nearestFirst(m_vertices);
    std::iota(nearestFirst.begin(), nearestFirst.end(), 0);
    Ticks longest = 0;
    // Each search starts from the host that the last one found farthest.
    uint32_t destination = 0;
    for (uint32_t sample = 0; sample < SAMPLES; ++sample)
    {
        const auto distances = m_search->Measure({GetEnd(destination)});
        std::ranges::sort(nearestFirst, {}, [&](uint32_t vertex) { return distances[vertex]; });
        std::vector<Ticks> costs(m_vertices);
        for (const auto vertex : nearestFirst)
        {
            for (const auto link : m_search->GetLeaving(vertex))
            {
                const uint32_t next = m_search->GetLinks()[link].to;
                if (distances[next] < distances[vertex])
                {
                    const uint32_t port = m_senders[link];
                    const Ticks own = port == NetworkGraph::NONE ? 0 : cost(port);
                    costs[vertex] = std::max(costs[vertex], own + costs[next]);
                }
            }
        }
        costs[destination] = 0;
        destination = std::max_element(costs.begin(), costs.begin() + hosts) - costs.begin();
        longest = std::max(longest, costs[destination]);
    }
    return longest;
}

} // namespace ns3::photonic
