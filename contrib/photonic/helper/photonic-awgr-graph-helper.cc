// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-graph-helper.h"

#include "../model/awgr/detail/photonic-awgr-graph-wiring.h"

#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrGraphHelper);

TypeId
AwgrGraphHelper::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<AwgrGraphHelper, AwgrHelper>("AwgrGraphHelper")
            .AddAttribute("Routing",
                          "Which of the ports that lead nearer is taken. ordered: the lowest; but "
                          "ports 2k and 2k + 1 are a pair, between which each message draws lots. "
                          "adaptive: any that has a free channel.",
                          EnumValue(ORDERED),
                          MakeEnumAccessor<Routing>(&AwgrGraphHelper::m_routing),
                          MakeEnumChecker(ORDERED, "ordered", ADAPTIVE, "adaptive"));
    return tid;
}

AwgrGraphHelper::AwgrGraphHelper()
    : m_plan(std::make_unique<AwgrPlan>())
{
}

AwgrGraphHelper::~AwgrGraphHelper() = default;

void
AwgrGraphHelper::CheckFree(const AwgrPort& port) const
{
    const auto& part = port.part;
    part->Port(port.number);
    if (GetFabric())
    {
        throw InputError(part->GetName(), "cannot be attached to a network that is installed");
    }
    if (m_indexes.contains(PeekPointer(part)))
    {
        return;
    }
    if (!part->m_isTaken.empty())
    {
        throw InputError(part->GetName(), "is attached twice; it belongs to another network");
    }
    if (m_switches.size() >= MAX_SWITCHES)
    {
        throw InputError(part->GetName(), "is beyond the limit of ", MAX_SWITCHES, " switches");
    }
}

uint32_t
AwgrGraphHelper::Take(const AwgrPort& port)
{
    const auto [entry, isNew] = m_indexes.emplace(PeekPointer(port.part), m_switches.size());
    if (isNew)
    {
        m_switches.push_back(port.part);
        port.part->m_isTaken.resize(port.part->m_ports);
    }
    port.part->m_isTaken[port.number] = true;
    m_longestPath = 0;
    return entry->second;
}

void
AwgrGraphHelper::Connect(const AwgrPort& a, const AwgrPort& b)
{
    CheckFree(a);
    CheckFree(b);
    if (a.part == b.part)
    {
        throw InputError(a.part->GetName(), "a link to itself would be a loop of light");
    }
    m_plan->links.push_back({{Take(a), a.number}, {Take(b), b.number}});
}

uint32_t
AwgrGraphHelper::AttachHost(const AwgrPort& port)
{
    CheckFree(port);
    m_plan->hosts.push_back(Take(port));
    return m_plan->hosts.size() - 1;
}

std::unique_ptr<AwgrGraphWiring>
AwgrGraphHelper::Wire() const
{
    auto plan = *m_plan;
    for (const auto& each : m_switches)
    {
        plan.switches.push_back({1, -1, each->m_bufferBytes != 0, each->m_bufferBytes});
        plan.names.push_back(each->m_name.empty()
                                 ? each->GetName() + " " + std::to_string(plan.names.size())
                                 : each->GetName());
    }
    return std::make_unique<AwgrGraphWiring>(plan, m_routing == ADAPTIVE);
}

AwgrHelper::Outline
AwgrGraphHelper::GetOutline() const
{
    const uint32_t hosts = m_plan->hosts.size();
    if (hosts < 2)
    {
        throw InputError("AwgrGraphHelper", "needs at least 2 hosts, and has ", hosts);
    }
    if (m_longestPath == 0)
    {
        m_longestPath = Wire()->GetLongestPath();
    }
    UintegerValue packetSize;
    GetAttribute("PacketSize", packetSize);
    uint64_t buffers = 0;
    for (const auto& each : m_switches)
    {
        const uint64_t bytes = each->m_bufferBytes.value_or(UNLIMITED);
        if (bytes > 0 && bytes < packetSize.Get())
        {
            throw InputError(each->GetName(),
                             "its Buffer of ",
                             bytes,
                             " bytes is smaller than a packet of ",
                             packetSize.Get());
        }
        buffers += bytes > 0;
    }
    return {hosts, 1, hosts, 2 * (hosts + m_plan->links.size()), buffers, m_longestPath};
}

std::unique_ptr<AwgrWiring>
AwgrGraphHelper::MakeWiring() const
{
    return Wire();
}

std::vector<Ptr<EthernetDevice>>
AwgrGraphHelper::Build(const NodeContainer& hosts)
{
    auto devices = AwgrHelper::Build(hosts);
    for (uint32_t index = 0; index < m_switches.size(); ++index)
    {
        m_switches[index]->m_fabric = GetFabric();
        m_switches[index]->m_node = hosts.GetN() + index;
    }
    return devices;
}

} // namespace ns3::photonic
