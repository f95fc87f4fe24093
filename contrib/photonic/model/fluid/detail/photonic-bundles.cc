// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-bundles.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

namespace ns3::photonic
{

Bundles::Bundles(const NetworkGraph& graph, const LinkRecorder& recorder, MaxMinSolver& solver)
    : m_graph(graph),
      m_recorder(recorder),
      m_solver(solver),
      m_resourceOf(graph.GetPorts().size(), NONE),
      m_aloneIn(graph.GetPorts().size(), NONE)
{
}

uint32_t
Bundles::Find(uint32_t port)
{
    if (m_aloneIn[port] == NONE)
    {
        m_aloneIn[port] = Add({{port, 1}});
    }
    return m_aloneIn[port];
}

uint32_t
Bundles::Find(const Shares& links)
{
    if (links.size() == 1 && links[0].second == 1)
    {
        return Find(links[0].first);
    }
    size_t hash = 0;
    for (const auto& [port, share] : links)
    {
        hash += Mix(port + std::bit_cast<uint64_t>(share));
    }
    for (auto [known, end] = m_byLinks.equal_range(hash); known != end; ++known)
    {
        if (m_bundles[known->second].links == links)
        {
            return known->second;
        }
    }
    return m_byLinks.emplace(hash, Add(links))->second;
}

uint32_t
Bundles::Add(const Shares& links)
{
    const double ticksPerByteAtOneBps = 8 * static_cast<double>(Seconds(1).GetTimeStep());
    const uint32_t number = m_bundles.size();
    auto& bundle = m_bundles.emplace_back();
    bundle.links = links;
    m_size += links.size();

    // Links stay together if they were so far, and this bundle loads them alike.
    std::map<std::pair<uint32_t, double>, std::vector<uint32_t>> alike;
    for (const auto& [port, share] : links)
    {
        const double weight =
            share * ticksPerByteAtOneBps / static_cast<double>(m_graph.GetRate(port));
        alike[{m_resourceOf[port], weight}].push_back(port);
        bundle.share += share;
        bundle.squares += share * share;
        bundle.delay += share * static_cast<double>(m_graph.GetDelay(port));
        bundle.ticksPerByte += weight;
        const uint32_t layer = m_recorder.GetLayer(m_graph.GetPorts()[port].link);
        const auto known = std::ranges::find(bundle.layers, layer, &Shares::value_type::first);
        (known == bundle.layers.end() ? bundle.layers.emplace_back(layer, 0) : *known).second +=
            share;
    }
    for (const auto& [key, ports] : alike)
    {
        const uint32_t resource = SplitOff(key.first, ports.size());
        for (const auto port : ports)
        {
            m_resourceOf[port] = resource;
        }
        m_resources[resource].bundles.emplace_back(number, key.second);
        bundle.uses.push_back({resource, key.second});
    }
    return number;
}

uint32_t
Bundles::SplitOff(uint32_t resource, uint32_t links)
{
    if (resource == NONE)
    {
        m_resources.push_back({links, {}});
        return m_solver.AddResource();
    }
    if (m_resources[resource].links == links)
    {
        return resource;
    }
    m_resources[resource].links -= links;
    m_resources.push_back({links, m_resources[resource].bundles});
    const uint32_t copy = m_solver.CopyResource(resource);
    for (const auto& [bundle, weight] : m_resources[copy].bundles)
    {
        m_bundles[bundle].uses.push_back({copy, weight});
    }
    return copy;
}

double
Bundles::EstimateSprayDelay(uint32_t number, double packet, double duration) const
{
    const auto& bundle = m_bundles[number];
    if (bundle.links.size() == 1)
    {
        return 0;
    }
    double load = 0;
    for (const auto& use : bundle.uses)
    {
        load = std::max(load, m_solver.GetLoad(use.resource));
    }
    const double links = std::max(bundle.share * bundle.share / bundle.squares, 1.0);
    const double packetTime = packet * bundle.ticksPerByte / bundle.share;
    const double variance = load * (1 - 1 / links);
    // The largest of m exponential variables is about ln m + 0.58 times their mean, and that of m
    // normal ones at most sqrt(2 ln m) times their deviation.
    const double stationary =
        (std::log(links) + std::numbers::egamma) * variance / (2 * std::max(1 - load, 1e-9));
    const double walk = std::sqrt(2 * std::log(links) * variance * duration / packetTime);
    // The first packet of a queue is the one that is being sent.
    return std::max(std::min(stationary, walk) - 1, 0.0) * packetTime;
}

size_t
Bundles::GetSize() const
{
    return m_size;
}

void
Bundles::TakeBytes(std::vector<double>& bytesOfPort)
{
    for (auto& bundle : m_bundles)
    {
        for (const auto& [port, share] : bundle.links)
        {
            bytesOfPort[port] += share * bundle.bytes;
        }
        bundle.bytes = 0;
    }
}

} // namespace ns3::photonic
