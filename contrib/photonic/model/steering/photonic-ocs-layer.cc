// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ocs-layer.h"

#include "detail/photonic-disjoint-sets.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <set>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicOcsLayer");

OcsLayer::OcsLayer(NetworkGraph& graph, Ptr<Results> results, RouteUpdate update)
    : m_graph(graph),
      m_results(results),
      m_update(std::move(update))
{
}

OcsLayer::OcsLayer(Wiring& wiring, LinkRecorder& links, Ptr<Results> results, RouteUpdate update)
    : m_wiring(&wiring),
      m_ownGraph(std::make_unique<NetworkGraph>()),
      m_graph(*m_ownGraph),
      m_results(results),
      m_update(std::move(update))
{
    m_graph.AddListener([&wiring, &links, &graph = m_graph](uint32_t port) {
        wiring.ports[port].peer = graph.GetPorts()[port].peer;
        links.SetTarget(wiring.ports[port].link, graph.GetTarget(port));
    });
}

void
OcsLayer::Add(Ptr<OcsDevice> device, const OcsLayout& layout)
{
    const auto& ends = m_graph.GetOcses().at(m_devices.size()).ports;
    m_outputAt.resize(m_graph.GetPorts().size());
    for (uint32_t output = 0; output < ends.size(); ++output)
    {
        m_outputAt[ends[output].receiver] = output;
    }
    m_devices.push_back(device);
    m_layouts.push_back(layout);
}

void
OcsLayer::Add(Ptr<OcsDevice> device, const OcsLayout& layout, std::vector<Ends> ends)
{
    for (size_t port = m_graph.GetPorts().size(); m_wiring && port < m_wiring->ports.size(); ++port)
    {
        while (m_graph.GetNodes().size() <= m_wiring->ports[port].node)
        {
            m_graph.AddSwitch("node");
        }
        m_graph.AddPort(m_wiring->ports[port].node);
    }
    const uint32_t ocs = m_graph.AddOcs(layout.isDuplex);
    for (const auto& [sender, receiver, site] : ends)
    {
        m_graph.AttachPorts(ocs, {sender, receiver, site});
    }
    Add(device, layout);
}

void
OcsLayer::SetDataPlane(DataPlane* plane)
{
    m_plane = plane;
}

DataPlane&
OcsLayer::GetDataPlane() const
{
    return *m_plane;
}

const std::vector<Ptr<OcsDevice>>&
OcsLayer::GetDevices() const
{
    return m_devices;
}

NetworkGraph&
OcsLayer::GetGraph() const
{
    return m_graph;
}

IntList
OcsLayer::GetOutputs(uint32_t ocs) const
{
    IntList outputs;
    outputs.reserve(m_graph.GetOcses()[ocs].ports.size());
    for (const auto& end : m_graph.GetOcses()[ocs].ports)
    {
        const auto moving = m_moving.find(end.sender);
        outputs.push_back(moving == m_moving.end() ? m_outputAt[m_graph.GetPorts()[end.sender].peer]
                                                   : moving->second);
    }
    return outputs;
}

const Circuits&
OcsLayer::GetCircuits() const
{
    m_circuits.resize(m_layouts.size());
    for (uint32_t ocs = 0; ocs < m_layouts.size(); ++ocs)
    {
        m_circuits[ocs] = GetOutputs(ocs);
        for (auto& target : m_circuits[ocs])
        {
            target = m_layouts[ocs].GetPodOf(target);
        }
    }
    return m_circuits;
}

bool
OcsLayer::IsInService(uint32_t port) const
{
    if (!m_wiring)
    {
        return m_graph.IsInService(port);
    }
    const auto& ports = m_graph.GetPorts();
    return port >= ports.size() || (ports[port].conditions & NetworkGraph::WITHDRAWN) == 0;
}

uint32_t
OcsLayer::GetOutput(const Change& change) const
{
    const auto& layout = m_layouts[change.ocs];
    return change.output ? *change.output
                         : (change.pod - layout.pods[0]) * layout.GetSlots() +
                               change.input % layout.GetSlots();
}

std::pair<uint32_t, uint32_t>
OcsLayer::GetPorts(const Change& change) const
{
    const auto& ends = m_graph.GetOcses()[change.ocs].ports;
    return {ends[change.input].sender, ends[GetOutput(change)].receiver};
}

std::pair<uint32_t, uint32_t>
OcsLayer::GetNodes(const Change& change) const
{
    const auto [sender, receiver] = GetPorts(change);
    return {m_graph.GetPorts()[sender].node, m_graph.GetPorts()[receiver].node};
}

std::vector<OcsLayer::Changes>
OcsLayer::FindGroups(const Circuits& wanted) const
{
    std::vector<Changes> groups;
    for (uint32_t ocs = 0; ocs < wanted.size(); ++ocs)
    {
        auto layout = m_layouts[ocs];
        const auto& present = layout.outputs = GetOutputs(ocs);
        const auto outputs = layout.FindOutputs(wanted[ocs]);
        if (outputs == present)
        {
            continue;
        }
        // A slot's simplex circuits change together, and duplex ones that hand on a port.
        DisjointSets together(layout.isDuplex ? outputs.size() : 0);
        for (uint32_t port = 0; layout.isDuplex && port < outputs.size(); ++port)
        {
            together.Join(port, present[port]);
            together.Join(port, outputs[port]);
        }
        std::map<uint32_t, Changes> own;
        for (uint32_t input = 0; input < outputs.size(); ++input)
        {
            if (outputs[input] != present[input])
            {
                own[layout.isDuplex ? together.Find(input) : input % layout.GetSlots()].push_back(
                    {ocs, input, wanted[ocs][input], outputs[input]});
            }
        }
        for (auto& [number, changes] : own)
        {
            groups.push_back(std::move(changes));
        }
    }
    return groups;
}

std::vector<OcsLayer::Changes>
OcsLayer::Plan(const Circuits& wanted, std::optional<uint32_t> stageSize) const
{
    using SiteCounts = std::map<uint32_t, uint32_t>;
    SiteCounts linksOfSite;
    for (uint32_t ocs = 0; stageSize && ocs < wanted.size(); ++ocs)
    {
        for (const auto& end : m_graph.GetOcses()[ocs].ports)
        {
            linksOfSite[end.site] += m_graph.IsInService(end.sender) ? 1 : 0;
        }
    }
    linksOfSite.erase(NO_SITE);

    std::vector<Changes> stages;
    for (auto groups = FindGroups(wanted); !groups.empty();)
    {
        auto& stage = stages.emplace_back();
        std::set<uint32_t> switching;
        SiteCounts down;
        const auto joinsStage = [&](const Changes& group) {
            if (switching.size() == *stageSize && !switching.contains(group[0].ocs))
            {
                return false;
            }
            SiteCounts own;
            for (const auto& change : group)
            {
                const auto& end = m_graph.GetOcses()[change.ocs].ports[change.input];
                own[end.site] += m_graph.IsInService(end.sender) ? 1 : 0;
            }
            for (const auto& [site, links] : own)
            {
                if (links > 0 && linksOfSite[site] > links &&
                    down[site] + links == linksOfSite[site])
                {
                    return false;
                }
            }
            for (const auto& [site, links] : own)
            {
                down[site] += links;
            }
            switching.insert(group[0].ocs);
            return true;
        };
        std::vector<Changes> later;
        for (auto& group : groups)
        {
            if (!stageSize || joinsStage(group))
            {
                stage.insert(stage.end(), group.begin(), group.end());
            }
            else
            {
                later.push_back(std::move(group));
            }
        }
        groups = std::move(later);
    }
    return stages;
}

void
OcsLayer::SetDevices(const Changes& changes, void (OcsDevice::*set)(const IntList&))
{
    std::map<uint32_t, IntList> outputs;
    for (const auto& change : changes)
    {
        m_moving[GetPorts(change).first] = GetOutput(change);
        if (const auto& device = m_devices[change.ocs]; device->GetRadix() > 0)
        {
            outputs.try_emplace(change.ocs, device->GetCircuits()).first->second[change.input] =
                GetOutput(change);
        }
    }
    for (const auto& [ocs, row] : outputs)
    {
        (*m_devices[ocs].*set)(row);
    }
}

void
OcsLayer::Preset(const Circuits& wanted)
{
    for (const auto& changes : Plan(wanted, std::nullopt))
    {
        NS_LOG_INFO("Presetting " << changes.size() << " circuits");
        SetAtOnce(changes);
    }
}

void
OcsLayer::SetAtOnce(const Changes& changes)
{
    SetDevices(changes, &OcsDevice::Preset);
    Restore(changes);
}

uint32_t
OcsLayer::GetPodOf(uint32_t ocs, uint32_t port) const
{
    return m_layouts[ocs].GetPodOf(port);
}

Time
OcsLayer::Withdraw(const Changes& changes)
{
    NS_LOG_INFO("Taking " << changes.size() << " circuits out of the routes");
    RecordFirstCircuits();
    Time clear = Simulator::Now();
    for (const auto& change : changes)
    {
        const uint32_t sender = GetPorts(change).first;
        m_graph.SetCondition(sender, NetworkGraph::WITHDRAWN, true);
        clear = Max(clear, m_plane->Drain(sender));
    }
    UpdateRoutes(changes);
    return clear;
}

Time
OcsLayer::Hold(const Changes& changes)
{
    Time clear = Simulator::Now();
    for (const auto& change : changes)
    {
        clear = Max(clear, m_plane->Hold(GetPorts(change).first));
    }
    return clear;
}

void
OcsLayer::Switch(const Changes& changes)
{
    NS_LOG_INFO("Switching " << changes.size() << " circuits");
    RecordFirstCircuits();
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = GetPorts(change);
        m_plane->Interrupt(sender, receiver);
    }
    SetDevices(changes, &OcsDevice::Reconfigure);
}

void
OcsLayer::Restore(const Changes& changes)
{
    NS_LOG_INFO("Putting " << changes.size() << " circuits into the routes");
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = GetPorts(change);
        m_moving.erase(sender);
        m_graph.SetPeer(sender, receiver);
        m_graph.SetCondition(sender, NetworkGraph::WITHDRAWN, false);
        m_plane->Resume(sender);
        Record(change, Simulator::Now());
    }
    UpdateRoutes(changes);
}

void
OcsLayer::UpdateRoutes(const Changes& changes)
{
    IntList senders;
    for (const auto& change : changes)
    {
        senders.push_back(GetPorts(change).first);
    }
    m_update(senders);
    m_plane->ReleaseHeld();
}

void
OcsLayer::RecordFirstCircuits()
{
    if (std::exchange(m_hasRecordedFirst, true))
    {
        return;
    }
    m_isRecording = m_results->GetOptions().links;
    for (uint32_t ocs = 0; ocs < m_layouts.size(); ++ocs)
    {
        const auto outputs = GetOutputs(ocs);
        for (uint32_t input = 0; input < outputs.size(); ++input)
        {
            Record({ocs, input, 0, outputs[input]}, Seconds(0));
        }
    }
}

void
OcsLayer::StopRecording()
{
    RecordFirstCircuits();
    m_isRecording = false;
}

void
OcsLayer::Record(const Change& change, Time time)
{
    if (m_isRecording)
    {
        const auto [sender, receiver] = GetNodes(change);
        m_results->GetTable("circuits")
            ->Add(time, change.ocs, change.input, GetOutput(change), sender, receiver);
    }
}

} // namespace ns3::photonic
