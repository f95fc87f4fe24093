// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ocs-layer.h"

#include "ns3/simulator.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>

namespace ns3::photonic
{

OcsLayer::OcsLayer(Wiring& wiring, LinkRecorder& links, Ptr<Results> results, RouteUpdate update)
    : m_wiring(wiring),
      m_links(links),
      m_results(results),
      m_update(std::move(update))
{
}

void
OcsLayer::Add(Ptr<OcsDevice> device, const OcsLayout& layout, std::vector<Ends> ends)
{
    m_devices.push_back(device);
    m_layouts.push_back(layout);
    m_ends.push_back(std::move(ends));
    m_circuits.push_back(layout.GetShifted(0));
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

const Circuits&
OcsLayer::GetCircuits() const
{
    return m_circuits;
}

bool
OcsLayer::IsInService(uint32_t port) const
{
    return port >= m_isWithdrawn.size() || !m_isWithdrawn[port];
}

uint32_t
OcsLayer::GetOutput(const Change& change) const
{
    const auto& layout = m_layouts[change.ocs];
    return (change.pod - layout.pods[0]) * layout.GetSlots() + change.input % layout.GetSlots();
}

std::pair<uint32_t, uint32_t>
OcsLayer::GetNodes(const Change& change) const
{
    const auto& ends = m_ends[change.ocs];
    return {m_wiring.ports[ends[change.input].sender].node,
            m_wiring.ports[ends[GetOutput(change)].receiver].node};
}

std::vector<OcsLayer::Changes>
OcsLayer::Plan(const Circuits& wanted, std::optional<uint32_t> stageSize) const
{
    // A slot's circuits have to change together, but the slots of an OCS need not.
    std::list<Changes> slots;
    std::map<uint32_t, uint32_t> linksOfSite;
    for (uint32_t ocs = 0; ocs < wanted.size(); ++ocs)
    {
        for (uint32_t slot = 0; slot < m_layouts[ocs].GetSlots(); ++slot)
        {
            auto& changes = slots.emplace_back();
            for (uint32_t input = slot; input < wanted[ocs].size();
                 input += m_layouts[ocs].GetSlots())
            {
                ++linksOfSite[m_ends[ocs][input].site];
                if (wanted[ocs][input] != m_circuits[ocs][input])
                {
                    changes.push_back({ocs, input, wanted[ocs][input]});
                }
            }
        }
    }
    slots.remove_if([](const Changes& changes) { return changes.empty(); });

    std::vector<Changes> stages;
    while (!slots.empty())
    {
        auto& stage = stages.emplace_back();
        std::set<uint32_t> switching;
        std::map<uint32_t, uint32_t> downAtSite;
        const auto cutsOff = [&](const Change& change) {
            const uint32_t site = m_ends[change.ocs][change.input].site;
            return site != NO_SITE && linksOfSite[site] > 1 &&
                   downAtSite[site] + 1 == linksOfSite[site];
        };
        slots.remove_if([&](const Changes& changes) {
            if (stageSize &&
                ((switching.size() == *stageSize && !switching.contains(changes[0].ocs)) ||
                 std::ranges::any_of(changes, cutsOff)))
            {
                return false;
            }
            switching.insert(changes[0].ocs);
            for (const auto& change : changes)
            {
                ++downAtSite[m_ends[change.ocs][change.input].site];
                stage.push_back(change);
            }
            return true;
        });
    }
    return stages;
}

void
OcsLayer::SetDevices(const Changes& changes, void (OcsDevice::*set)(const IntList&))
{
    std::map<uint32_t, IntList> outputs;
    for (const auto& change : changes)
    {
        auto& row =
            outputs.try_emplace(change.ocs, m_devices[change.ocs]->GetCircuits()).first->second;
        row[change.input] = GetOutput(change);
        m_circuits[change.ocs][change.input] = change.pod;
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
        SetDevices(changes, &OcsDevice::Preset);
        Restore(changes);
    }
}

Time
OcsLayer::Withdraw(const Changes& changes)
{
    RecordFirstCircuits();
    m_isWithdrawn.resize(m_wiring.ports.size());
    Time clear = Simulator::Now();
    for (const auto& change : changes)
    {
        const uint32_t sender = m_ends[change.ocs][change.input].sender;
        m_isWithdrawn[sender] = true;
        clear = Max(clear, m_plane->Drain(sender));
    }
    UpdateRoutes(changes);
    return clear;
}

void
OcsLayer::Switch(const Changes& changes)
{
    RecordFirstCircuits();
    for (const auto& change : changes)
    {
        const auto& ends = m_ends[change.ocs];
        m_plane->Interrupt(ends[change.input].sender, ends[GetOutput(change)].receiver);
    }
    SetDevices(changes, &OcsDevice::Reconfigure);
}

void
OcsLayer::Restore(const Changes& changes)
{
    m_isWithdrawn.resize(m_wiring.ports.size());
    for (const auto& change : changes)
    {
        const uint32_t sender = m_ends[change.ocs][change.input].sender;
        m_isWithdrawn[sender] = false;
        m_wiring.ports[sender].peer = m_ends[change.ocs][GetOutput(change)].receiver;
        m_links.SetTarget(m_wiring.ports[sender].link, GetNodes(change).second);
        m_plane->Resume(sender);
        if (m_isRecording)
        {
            Record(change, Simulator::Now());
        }
    }
    UpdateRoutes(changes);
}

void
OcsLayer::UpdateRoutes(const Changes& changes)
{
    IntList senders;
    for (const auto& change : changes)
    {
        senders.push_back(m_ends[change.ocs][change.input].sender);
    }
    m_update(senders);
    m_plane->ReleaseHeld();
}

void
OcsLayer::RecordFirstCircuits()
{
    if (std::exchange(m_isRecording, true))
    {
        return;
    }
    for (uint32_t ocs = 0; ocs < m_circuits.size(); ++ocs)
    {
        for (uint32_t input = 0; input < m_circuits[ocs].size(); ++input)
        {
            Record({ocs, input, m_circuits[ocs][input]}, Seconds(0));
        }
    }
}

void
OcsLayer::Record(const Change& change, Time time)
{
    if (m_results->GetOptions().links)
    {
        const auto [sender, receiver] = GetNodes(change);
        m_results->GetTable("circuits")
            ->Add(time, change.ocs, change.input, GetOutput(change), sender, receiver);
    }
}

} // namespace ns3::photonic
