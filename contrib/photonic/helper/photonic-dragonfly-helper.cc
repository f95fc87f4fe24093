// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-dragonfly-helper.h"

#include "ns3/boolean.h"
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
            .AddAttribute("Duplex",
                          "Whether each circuit joins two groups in both directions.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&DragonflyHelper::m_isDuplex),
                          MakeBooleanChecker())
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
    layout.isDuplex = m_isDuplex;
    problem.switches.assign(m_ocsCount, layout);
    problem.current = SpreadEvenly(problem, 0);
    problem.CheckConnected(problem.current, "network.static_links");
    return problem;
}

void
DragonflyHelper::Check() const
{
    PacketFabricHelper::Check();
    if (!GetRule().TakesDetours())
    {
        GetResults()->WarnIfSet(*this, {"Paths"}, "the routing takes only shortest paths");
    }
    if (m_ocsCount == 0)
    {
        GetResults()->WarnIfSet(*this, {"Duplex"}, "the network has no OCS");
    }
}

uint32_t
DragonflyHelper::GetPathCount() const
{
    return m_paths;
}

void
DragonflyHelper::Draw(NetworkGraph& graph) const
{
    const LinkSpec global{{}, {}, "global", 2};
    const uint32_t routers = m_groups * m_routersPerGroup;
    const uint32_t firstRouter = CountHosts("network", {routers, m_hostsPerRouter});
    graph.AddHosts(firstRouter);
    for (uint32_t router = 0; router < routers; ++router)
    {
        const uint32_t node = graph.AddSwitch("router", 1, router / m_routersPerGroup);
        for (uint32_t host = 0; host < m_hostsPerRouter; ++host)
        {
            const uint32_t lower = graph.AddPort(router * m_hostsPerRouter + host);
            const uint32_t upper = graph.AddPort(node);
            graph.Join(lower, upper, {{}, {}, "host-router", 0});
            graph.Join(upper, lower, {{}, {}, "router-host", 3});
        }
        for (uint32_t other = router - router % m_routersPerGroup; other < router; ++other)
        {
            graph.Connect(firstRouter + other, node, {{}, {}, "local", 1});
        }
    }

    IntList globalPorts(m_groups);
    const auto takeRouter = [&](uint32_t group) {
        return firstRouter + group * m_routersPerGroup + globalPorts[group]++ % m_routersPerGroup;
    };
    for (const auto& pair : GetStaticLinks())
    {
        graph.Connect(takeRouter(pair[0]), takeRouter(pair[1]), global);
    }
    const auto problem = DescribeOcs();
    const bool needsCircuits = std::ranges::max(problem.FindIslands({})) > 0;
    for (const auto& layout : problem.switches)
    {
        const uint32_t ocs = graph.AddOcs(m_isDuplex);
        for (const auto group : layout.pods)
        {
            const uint32_t port = graph.AddPort(takeRouter(group));
            graph.AttachPorts(ocs, {port, port, needsCircuits ? group : OcsLayer::NO_SITE}, global);
        }
    }
}

Demand
DragonflyHelper::Wire()
{
    const auto graph = GetGraph();
    m_routes.emplace(m_groups,
                     m_routersPerGroup,
                     m_hostsPerRouter,
                     GetRule().TakesDetours() ? std::optional(m_paths) : std::nullopt);
    for (uint32_t router = 0; router < GetSwitches().size(); ++router)
    {
        GetSwitches()[router]->SetRouter(m_routes->GetRouter(router));
    }
    for (uint32_t port = 0; port < graph->GetPorts().size(); ++port)
    {
        if (graph->GetLayer(port) == "global")
        {
            m_globalPorts.push_back(port);
        }
    }
    UpdateRoutes({});
    return {m_groups, 1, m_routersPerGroup * m_hostsPerRouter};
}

void
DragonflyHelper::UpdateRoutes(const IntList&)
{
    const auto graph = GetGraph();
    std::vector<DragonflyRoutes::Link> links;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> parallelLinks;
    for (const auto port : m_globalPorts)
    {
        const uint32_t router = graph->GetPorts()[port].node - graph->GetHostCount();
        const DragonflyRoutes::Link link{router / m_routersPerGroup,
                                         (graph->GetTarget(port) - graph->GetHostCount()) /
                                             m_routersPerGroup,
                                         router % m_routersPerGroup,
                                         graph->GetPorts()[port].index};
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
    for (const auto& router : GetSwitches())
    {
        router->NotifyRoutesChanged();
    }
}

} // namespace ns3::photonic
