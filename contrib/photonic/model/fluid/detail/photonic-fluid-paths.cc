// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fluid-paths.h"

#include <algorithm>
#include <bit>

namespace ns3::photonic
{

namespace
{

class EmptyQueues : public QueueProbe
{
  public:
    bool HasBacklog(uint32_t) const override
    {
        return false;
    }
};

} // namespace

size_t
FluidPaths::FrontHash::operator()(const Front& front) const
{
    size_t hash = 0;
    for (const auto& [node, path, share] : front)
    {
        hash += Mix((uint64_t{path} << 32 | node) + std::bit_cast<uint64_t>(share));
    }
    return hash;
}

FluidPaths::FluidPaths(PacketFabric& fabric,
                       Bundles& bundles,
                       const std::vector<bool>& isDark,
                       bool splits)
    : m_fabric(fabric),
      m_graph(fabric.GetGraph()),
      // With no queues to avoid, an adaptive rule takes the shortest ways.
      m_ways{m_graph,
             std::bind_front(&PacketFabric::GetRouter, &fabric),
             fabric.GetRule().TakesDetours() && !fabric.GetRule().IsAdaptive()},
      m_bundles(bundles),
      m_isDark(isDark),
      m_splits(splits),
      m_placeOfPort(splits ? m_graph.GetPorts().size() : 0),
      m_placeOfNode(splits ? m_graph.GetNodes().size() : 0)
{
}

size_t
FluidPaths::GetSize() const
{
    return m_places + m_steps.size() + m_bundles.GetSize();
}

bool
FluidPaths::Works(uint32_t port) const
{
    return !m_isDark[port] && m_graph.IsUp(port) && m_graph.IsInService(port);
}

double
FluidPaths::GetLatency(uint32_t node) const
{
    return node < m_graph.GetHostCount()
               ? 0
               : static_cast<double>(m_fabric.GetSwitch(node)->GetLatency().GetTimeStep());
}

bool
FluidPaths::Find(uint32_t source, const RouteHeader& header, FluidPath& path)
{
    constexpr size_t USUAL_STEPS = 6;
    path.bundles.clear();
    path.bundles.reserve(USUAL_STEPS);
    path.latency = 0;
    if (!(m_splits ? Split(source, header.destination, path) : Hash(source, header, path)))
    {
        path.bundles.clear();
        return false;
    }
    path.hops = -1;
    path.ticksPerByte = 0;
    double slowest = 0;
    for (const auto number : path.bundles)
    {
        const auto& bundle = m_bundles[number];
        path.hops += bundle.share;
        path.latency += bundle.delay;
        path.ticksPerByte += bundle.ticksPerByte;
        slowest = std::max(slowest, bundle.ticksPerByte);
    }
    // The flow's own time counts the last packet once, on the slowest link.
    path.ticksPerByte -= slowest;
    return true;
}

bool
FluidPaths::AppendLink(uint32_t port, FluidPath& path)
{
    if (!Works(port))
    {
        return false;
    }
    path.bundles.push_back(m_bundles.Find(port));
    path.latency += GetLatency(m_graph.GetPorts()[port].node);
    return true;
}

bool
FluidPaths::Hash(uint32_t source, RouteHeader header, FluidPath& path)
{
    const auto& nodes = m_graph.GetNodes();
    for (uint32_t node = source; node != header.destination || path.bundles.empty();)
    {
        auto* at = m_fabric.GetSwitch(node);
        const uint32_t index = at ? at->Route(header, EmptyQueues()) : 0;
        if (index == NO_PORT || path.bundles.size() > nodes.size() ||
            !AppendLink(nodes[node].ports[index], path))
        {
            return false;
        }
        node = m_graph.GetTarget(nodes[node].ports[index]);
    }
    return true;
}

bool
FluidPaths::Split(uint32_t source, uint32_t destination, FluidPath& path)
{
    // The links of the two hosts are left out of the steps, so that whole racks share those.
    const auto& nodes = m_graph.GetNodes();
    const auto getEnd = [&](uint32_t host) {
        const uint32_t only = m_graph.GetOnlySwitch(host);
        return only == NetworkGraph::NONE ? host : only;
    };
    const uint32_t first = getEnd(source);
    const uint32_t goal = getEnd(destination);
    if (first != source && !AppendLink(nodes[source].ports[0], path))
    {
        return false;
    }
    m_next.assign(1, {first, 0, 1});
    for (uint32_t front = first == goal ? NONE : Number(m_next); front != NONE;)
    {
        const auto [known, isNew] = m_steps.try_emplace(uint64_t{front} << 32 | goal);
        auto& step = known->second;
        if (isNew)
        {
            step = MakeStep(*m_fronts[front], goal, destination);
        }
        if (step.bundle == NONE || path.bundles.size() > nodes.size())
        {
            return false;
        }
        path.bundles.push_back(step.bundle);
        path.latency += step.latency;
        front = step.next;
    }
    return goal == destination
               ? !path.bundles.empty()
               : AppendLink(m_graph.GetPorts()[nodes[destination].ports[0]].upstream, path);
}

FluidPaths::Step
FluidPaths::MakeStep(const Front& front, uint32_t goal, uint32_t destination)
{
    m_links.clear();
    m_next.clear();
    double latency = 0;
    bool works = true;
    for (const auto& from : front)
    {
        const auto follow = [&](uint32_t port, uint32_t path, double part) {
            works = works && Works(port);
            auto& link = m_placeOfPort[port];
            if (link >= m_links.size() || m_links[link].first != port)
            {
                link = m_links.size();
                m_links.emplace_back(port, 0);
            }
            m_links[link].second += from.share * part;

            const uint32_t node = m_graph.GetTarget(port);
            if (node == goal)
            {
                return;
            }
            auto& place = m_placeOfNode[node];
            if (place >= m_next.size() || m_next[place].node != node || m_next[place].path != path)
            {
                place = m_next.size();
                m_next.push_back({node, path, 0});
            }
            m_next[place].share += from.share * part;
        };
        if (!m_ways.ForEach(from.node, {destination, 0, from.path}, follow) || !works)
        {
            return {NONE, NONE, 0};
        }
        latency += from.share * GetLatency(from.node);
    }
    return {m_bundles.Find(m_links), m_next.empty() ? NONE : Number(m_next), latency};
}

uint32_t
FluidPaths::Number(const Front& front)
{
    const auto [known, isNew] = m_numbers.try_emplace(front, m_fronts.size());
    if (isNew)
    {
        m_fronts.push_back(&known->first);
        m_places += front.size();
    }
    return known->second;
}

} // namespace ns3::photonic
