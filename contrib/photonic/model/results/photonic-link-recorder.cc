// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-link-recorder.h"

#include "ns3/simulator.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace ns3::photonic
{

uint32_t
LinkRecorder::AddNode(const std::string& kind, uint32_t level, int32_t group)
{
    m_nodes.push_back({kind, level, group, {}});
    return m_nodes.size() - 1;
}

uint32_t
LinkRecorder::AddLink(const std::string& layer,
                      uint32_t source,
                      uint32_t target,
                      DataRate rate,
                      int32_t ocs)
{
    const uint32_t index = std::ranges::find(m_layers, layer) - m_layers.begin();
    if (index == m_layers.size())
    {
        m_layers.push_back(layer);
    }
    m_links.push_back({source, target, ocs, rate.GetBitRate()});
    m_loads.push_back({0, 0, index});
    return m_links.size() - 1;
}

void
LinkRecorder::SetName(uint32_t node, const std::string& name)
{
    m_nodes[node].name = name;
}

void
LinkRecorder::SetRate(uint32_t link, DataRate rate)
{
    auto& changed = m_links[link];
    if (changed.rate != rate.GetBitRate())
    {
        // What is being sent ends at the old rate.
        const Time from = Max(Simulator::Now(), TimeStep(m_loads[link].end));
        const double loss =
            static_cast<double>(changed.rate) - static_cast<double>(rate.GetBitRate());
        m_rateChanges.push_back({link, from.GetTimeStep(), loss});
        changed.rate = rate.GetBitRate();
    }
}

std::vector<double>
LinkRecorder::CountEarlierBits(Time end) const
{
    std::vector<double> bits(m_links.size());
    for (const auto& [link, time, loss] : m_rateChanges)
    {
        bits[link] += loss * ToSeconds(Max(Min(TimeStep(time), end) - GetFirstStart(), Time()));
    }
    return bits;
}

void
LinkRecorder::SetFirstStart(Time start)
{
    m_firstStart = start.GetTimeStep();
}

Time
LinkRecorder::GetFirstStart() const
{
    return TimeStep(m_firstStart);
}

void
LinkRecorder::SetTarget(uint32_t link, uint32_t target)
{
    m_links[link].target = target;
}

void
LinkRecorder::Start(const Results& results)
{
    if (results.GetOptions().links)
    {
        m_byLayer.emplace(m_layers.size());
    }
    if (results.GetOptions().linkSeries)
    {
        m_byLink.emplace(m_links.size());
    }
}

void
LinkRecorder::CutOff(Ticks now)
{
    for (size_t link = 0; link < m_links.size(); ++link)
    {
        auto& load = m_loads[link];
        if (load.end <= now)
        {
            continue;
        }
        // A byte that is partly sent does not count, or a link could seem more than full.
        constexpr double ROUNDING = 1e-6;
        const double unsent =
            std::ceil(ToSeconds(TimeStep(load.end - now)) * m_links[link].rate / 8 - ROUNDING);
        load.bytes -= std::min<uint64_t>(load.bytes, unsent);
        AddToSeries(link, now, std::exchange(load.end, now), -unsent);
    }
}

uint64_t
LinkRecorder::GetBytes(uint32_t link) const
{
    return m_loads[link].bytes;
}

uint64_t
LinkRecorder::GetLayerBytes(const std::string& layer) const
{
    const uint32_t index = std::ranges::find(m_layers, layer) - m_layers.begin();
    uint64_t bytes = 0;
    for (const auto& load : m_loads)
    {
        bytes += load.layer == index ? load.bytes : 0;
    }
    return bytes;
}

double
LinkRecorder::GetUtilization(const std::string& layer, Time duration) const
{
    const uint32_t index = std::ranges::find(m_layers, layer) - m_layers.begin();
    const auto earlier = CountEarlierBits(duration);
    double capacity = 0;
    double earlierBits = 0;
    for (size_t link = 0; link < m_links.size(); ++link)
    {
        capacity += m_loads[link].layer == index ? m_links[link].rate : 0;
        earlierBits += m_loads[link].layer == index ? earlier[link] : 0;
    }
    return 8.0 * GetLayerBytes(layer) /
           (capacity * ToSeconds(duration - GetFirstStart()) + earlierBits);
}

void
LinkRecorder::Report(Results& results, Time duration)
{
    auto& utilization = results.GetSummary()["utilization"] = Json::Object();
    for (const auto& layer : m_layers)
    {
        utilization[layer] = GetUtilization(layer, duration);
    }
    if (results.GetOptions().links || results.GetOptions().linkSeries)
    {
        WriteMap(results, duration);
    }
    if (m_byLayer)
    {
        auto* table = results.GetTable("throughput");
        for (const auto& [bin, start, width] : m_byLayer->GetBins(duration.GetTimeStep()))
        {
            for (uint32_t layer = 0; layer < m_layers.size(); ++layer)
            {
                table->Add(start, width, m_layers[layer], m_byLayer->Get(layer, bin));
            }
        }
    }
    if (m_byLink)
    {
        auto* table = results.GetTable("link_series");
        for (const auto& [bin, start, width] : m_byLink->GetBins(duration.GetTimeStep()))
        {
            for (uint32_t link = 0; link < m_links.size(); ++link)
            {
                if (const double bytes = m_byLink->Get(link, bin); bytes > 0)
                {
                    table->Add(start, width, link, bytes);
                }
            }
        }
    }
}

void
LinkRecorder::WriteMap(Results& results, Time duration) const
{
    auto* nodes = results.GetTable("nodes");
    std::map<std::string, uint32_t> ofKind;
    for (size_t node = 0; node < m_nodes.size(); ++node)
    {
        const auto& [kind, level, group, name] = m_nodes[node];
        const auto usual = (kind == "host" ? "h" : kind) + std::to_string(ofKind[kind]++);
        nodes->Add(node, kind, level, group, name.empty() ? usual : name);
    }
    const auto earlier = CountEarlierBits(duration);
    const double seconds = ToSeconds(duration - GetFirstStart());
    auto* links = results.GetTable("links");
    for (size_t number = 0; number < m_links.size(); ++number)
    {
        const auto& link = m_links[number];
        const auto& load = m_loads[number];
        links->Add(number,
                   m_layers[load.layer],
                   link.source,
                   link.target,
                   link.ocs,
                   link.rate,
                   load.bytes,
                   8.0 * load.bytes / (link.rate * seconds + earlier[number]));
    }
}

} // namespace ns3::photonic
