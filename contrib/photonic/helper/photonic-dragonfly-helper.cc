// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-dragonfly-helper.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-oblivious-policies.h"

#include <map>
#include <numeric>

namespace ns3::photonic
{

PHOTONIC_REGISTER(DragonflyHelper,
                  "dragonfly",
                  "A dragonfly with static and switched global links (Shen et al. 2019).",
                  EthernetPort::GetTypeId(),
                  PacketSwitch::GetTypeId(),
                  MicroringOptics::GetTypeId());

TypeId
DragonflyHelper::GetTypeId()
{
    const auto pairs = MakeListChecker<IntTable>();
    static TypeId tid =
        TypeId("ns3::photonic::DragonflyHelper")
            .SetParent<PacketFabricHelper>()
            .SetGroupName("Photonic")
            .AddConstructor<DragonflyHelper>()
            .AddAttribute("Groups",
                          "The number of groups.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&DragonflyHelper::m_groups),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("RoutersPerGroup",
                          "The routers in each group, each linked to every other.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&DragonflyHelper::m_routersPerGroup),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("HostsPerRouter",
                          "The hosts on each router.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&DragonflyHelper::m_hostsPerRouter),
                          MakeUintegerChecker<uint32_t>(1, 16384))
            .AddAttribute("StaticLinks",
                          "The pairs of groups that a fixed full-duplex link joins; a pair may "
                          "repeat. auto is one link between every two groups.",
                          StringValue("auto"),
                          MakeAutoAccessor<StringValue>(&DragonflyHelper::m_staticLinks, pairs),
                          MakeAutoChecker(pairs))
            .AddAttribute("OcsCount",
                          "The number of OCSs, each with one port in every group.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&DragonflyHelper::m_ocsCount),
                          MakeUintegerChecker<uint32_t>(0, 4096))
            .AddAttribute("Paths",
                          "How many of the shortest loop-free paths between two groups k-shortest "
                          "and balanced routing choose from.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&DragonflyHelper::m_paths),
                          MakeUintegerChecker<uint32_t>(1, 256));
    return tid;
}

IntTable
DragonflyHelper::GetStaticLinks() const
{
    IntTable pairs;
    if (!m_staticLinks)
    {
        for (uint32_t a = 0; a < m_groups; ++a)
        {
            for (uint32_t b = a + 1; b < m_groups; ++b)
            {
                pairs.push_back({a, b});
            }
        }
        return pairs;
    }
    pairs = *ListText<IntTable>::Parse(*m_staticLinks);
    for (const auto& pair : pairs)
    {
        if (pair.size() != 2 || pair[0] == pair[1] || std::max(pair[0], pair[1]) >= m_groups)
        {
            throw InputError("network.static_links",
                             "[",
                             ListText<IntList>::Format(pair),
                             "] is not two different groups from 0 to ",
                             m_groups - 1);
        }
    }
    if (pairs.size() > 50'000)
    {
        throw InputError("network.static_links", "lists more than 50,000 links");
    }
    return pairs;
}

Topology::Shape
DragonflyHelper::GetShape() const
{
    Shape shape{};
    shape.hosts = CountHosts("network.groups x routers_per_group x hosts_per_router",
                             {m_groups, m_routersPerGroup, m_hostsPerRouter});
    shape.hostsPerRack = m_hostsPerRouter;
    shape.hostsPerPod = m_routersPerGroup * m_hostsPerRouter;
    const double portsPerGroup =
        2.0 * shape.hostsPerPod + m_routersPerGroup * (m_routersPerGroup - 1.0) + m_ocsCount;
    return CompleteShape(shape, m_groups * portsPerGroup + 2.0 * GetStaticLinks().size(), 7);
}

SteeringProblem
DragonflyHelper::DescribeOcs() const
{
    SteeringProblem problem;
    problem.pods = m_groups;
    problem.hasCore = false;
    problem.staticLinks = problem.MakeMatrix();
    for (const auto& pair : GetStaticLinks())
    {
        ++problem.staticLinks[pair[0]][pair[1]];
        ++problem.staticLinks[pair[1]][pair[0]];
    }
    OcsLayout layout{IntList(m_groups), {0}};
    std::iota(layout.pods.begin(), layout.pods.end(), 0);
    problem.switches.assign(m_ocsCount, layout);
    problem.current = SpreadEvenly(problem, 0);
    problem.CheckConnected(problem.current, "network.static_links");
    return problem;
}

uint32_t
DragonflyHelper::AddGlobalPort(uint32_t group)
{
    const uint32_t router = m_globalPortsOfGroup[group]++ % m_routersPerGroup;
    const uint32_t node = GetWiring().hosts + group * m_routersPerGroup + router;
    const uint32_t port = AddPort(node);
    m_globalPorts.push_back({port, {group, group, router, GetSwitch(node).GetPortCount() - 1}});
    return port;
}

Demand
DragonflyHelper::Wire()
{
    constexpr Layer local{"local", 1};
    constexpr Layer global{"global", 2};
    const uint32_t firstRouter = GetWiring().hosts;
    const uint32_t routers = m_groups * m_routersPerGroup;
    m_routes.emplace(m_groups,
                     m_routersPerGroup,
                     m_hostsPerRouter,
                     GetRule().TakesDetours() ? std::optional(m_paths) : std::nullopt);
    for (uint32_t router = 0; router < routers; ++router)
    {
        const uint32_t node = AddSwitch("router", 1, router / m_routersPerGroup);
        GetSwitch(node).SetRouter(m_routes->GetRouter(router));
        for (uint32_t host = 0; host < m_hostsPerRouter; ++host)
        {
            Connect(router * m_hostsPerRouter + host, node, {"host-router", 0}, {"router-host", 3});
        }
        for (uint32_t other = router - router % m_routersPerGroup; other < router; ++other)
        {
            Connect(firstRouter + other, node, local, local);
        }
    }

    m_globalPortsOfGroup.resize(m_groups);
    for (const auto& pair : GetStaticLinks())
    {
        const uint32_t a = AddGlobalPort(pair[0]);
        const uint32_t b = AddGlobalPort(pair[1]);
        Join(a, b, global);
        Join(b, a, global);
    }
    const auto problem = DescribeOcs();
    const bool needsCircuits = std::ranges::max(problem.FindIslands({})) > 0;
    for (const auto& layout : problem.switches)
    {
        std::vector<OcsLayer::Ends> ends;
        for (const auto group : layout.pods)
        {
            const uint32_t port = AddGlobalPort(group);
            ends.push_back({port, port, needsCircuits ? group : OcsLayer::NO_SITE});
        }
        AddOcs(layout, ends, global);
    }
    UpdateRoutes({});
    return {m_groups, 1, m_routersPerGroup * m_hostsPerRouter};
}

void
DragonflyHelper::UpdateRoutes(const IntList&)
{
    const auto& wiring = GetWiring();
    std::vector<DragonflyRoutes::Link> links;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> parallelLinks;
    for (auto [port, link] : m_globalPorts)
    {
        link.to = (wiring.ports[wiring.ports[port].peer].node - wiring.hosts) / m_routersPerGroup;
        if (IsInService(port) && link.to != link.from)
        {
            links.push_back(link);
            if (GetRule().TakesDetours() && ++parallelLinks[{link.from, link.to}] > m_paths)
            {
                GetResults()->Warn("two groups have more links between them than network.paths, "
                                   "so their traffic uses only some; raise it");
            }
        }
    }
    m_routes->SetLinks(std::move(links));
    for (const auto& router : wiring.switches)
    {
        router->NotifyRoutesChanged();
    }
}

} // namespace ns3::photonic
