// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fat-tree-helper.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"

#include <set>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicFatTreeHelper");

PHOTONIC_REGISTER(
    FatTreeHelper,
    "fat-tree",
    "A three-level fat tree with OCSs on the ToR uplinks (Michelogiannakis et al. 2019).",
    EthernetPort::GetTypeId(),
    PacketSwitch::GetTypeId(),
    MicroringOptics::GetTypeId());

namespace
{

/**
 * Where some aggregation switches have a core link more than others, an even spread would leave
 * those links idle. Routes then name each uplink once for each core link behind it.
 * @return the lesser number of core links, or 0 if routes need no such weights
 */
uint32_t
GetUplinkWeight(uint32_t cores, uint32_t aggs)
{
    // Beyond this the difference is under 3%, and not worth the longer tables.
    constexpr uint32_t MOST = 32;
    return cores % aggs != 0 && cores / aggs <= MOST ? cores / aggs : 0;
}

} // namespace

TypeId
FatTreeHelper::GetTypeId()
{
    const auto radix = MakeUintegerChecker<uint32_t>(1, 1024);
    const auto rate = MakeDataRateChecker();
    static TypeId tid =
        TypeId("ns3::photonic::FatTreeHelper")
            .SetParent<PacketFabricHelper>()
            .SetGroupName("Photonic")
            .AddConstructor<FatTreeHelper>()
            .AddAttribute("Pods",
                          "The number of pods.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&FatTreeHelper::m_pods),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("TorsPerPod",
                          "The top-of-rack switches in each pod.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&FatTreeHelper::m_torsPerPod),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("HostsPerTor",
                          "The hosts on each ToR.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&FatTreeHelper::m_hostsPerTor),
                          MakeUintegerChecker<uint32_t>(1, 16384))
            .AddAttribute("AggsPerPod",
                          "The aggregation switches in each pod, and so the uplinks of each ToR.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&FatTreeHelper::m_aggsPerPod),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("Taper",
                          "ToR-aggregation links for each aggregation-core link. Whole core "
                          "switches are removed, down to one.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&FatTreeHelper::m_taper),
                          MakeDoubleChecker<double>(1, 1 << 20))
            .AddAttribute("CoreRate",
                          "The rate of the links to the core switches. auto is link_rate.",
                          StringValue("auto"),
                          MakeAutoAccessor<DataRateValue>(&FatTreeHelper::m_coreRate, rate),
                          MakeAutoChecker(rate))
            .AddAttribute("OcsRadix",
                          "The ports of an OCS. Below the pod count, circuits stay within groups "
                          "of this many consecutive pods. From twice the pod count, an OCS takes "
                          "several uplinks of each pod. auto is the pod count.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&FatTreeHelper::m_ocsRadix, radix),
                          MakeAutoChecker(radix));
    return tid;
}

uint32_t
FatTreeHelper::GetCoreCount() const
{
    return m_pods == 1 ? 0 : std::max(std::lround(m_torsPerPod * m_aggsPerPod / m_taper), 1L);
}

Topology::Shape
FatTreeHelper::GetShape() const
{
    Shape shape{};
    shape.hosts = CountHosts("network.pods x tors_per_pod x hosts_per_tor",
                             {m_pods, m_torsPerPod, m_hostsPerTor});
    shape.hostsPerRack = m_hostsPerTor;
    shape.hostsPerPod = m_torsPerPod * m_hostsPerTor;
    // Each ToR has routes to every pod, and the controller a few tables of that size.
    const uint32_t ways = m_aggsPerPod * (GetUplinkWeight(GetCoreCount(), m_aggsPerPod) + 1);
    shape.memory = uint64_t{m_pods} * m_torsPerPod * m_pods * (2 * ways + 40);
    const double linksPerPod = shape.hostsPerPod + m_torsPerPod * m_aggsPerPod + GetCoreCount();
    if (m_coreRate)
    {
        LinkSettings::CheckRate(*m_coreRate, "network.core_rate");
    }
    return CompleteShape(shape, 2 * m_pods * linksPerPod, m_coreRate ? 0 : 6);
}

void
FatTreeHelper::Check() const
{
    PacketFabricHelper::Check();
    const double taper = static_cast<double>(m_torsPerPod * m_aggsPerPod) / GetCoreCount();
    if (m_pods == 1)
    {
        GetResults()->WarnIfSet(*this, {"Taper", "CoreRate"}, "a single pod has no core");
    }
    else if (std::abs(taper / m_taper - 1) > 1e-3)
    {
        GetResults()->Warn("network.taper is " + FormatNumber(std::round(taper * 100) / 100) +
                           " rather than " + FormatNumber(m_taper) +
                           ", since core switches come whole");
    }
    if (!GetController()->Steers())
    {
        GetResults()->WarnIfSet(*this, {"OcsRadix"}, "with the policy \"none\" there is no OCS");
    }
}

SteeringProblem
FatTreeHelper::DescribeOcs() const
{
    SteeringProblem problem;
    problem.pods = m_pods;
    if (GetController()->Steers())
    {
        problem.switches = LayOutUplinks(m_pods,
                                         m_ocsRadix.value_or(m_pods),
                                         m_torsPerPod * m_aggsPerPod,
                                         m_aggsPerPod);
    }
    for (const auto& layout : problem.switches)
    {
        problem.current.push_back(layout.GetShifted(0));
    }
    return problem;
}

uint32_t
FatTreeHelper::GetTorNode(uint32_t tor) const
{
    return m_pods * m_torsPerPod * m_hostsPerTor + tor;
}

uint32_t
FatTreeHelper::GetAggNode(uint32_t pod, uint32_t agg) const
{
    return GetTorNode(m_pods * m_torsPerPod) + pod * m_aggsPerPod + agg;
}

void
FatTreeHelper::Draw(NetworkGraph& graph) const
{
    const uint32_t tors = m_pods * m_torsPerPod;
    const auto connect = [&](uint32_t a, uint32_t b, const LinkSpec& up, const LinkSpec& down) {
        const uint32_t lower = graph.AddPort(a);
        const uint32_t upper = graph.AddPort(b);
        graph.Join(lower, upper, up);
        graph.Join(upper, lower, down);
    };
    graph.AddHosts(CountHosts("network", {tors, m_hostsPerTor}));
    for (uint32_t tor = 0; tor < tors; ++tor)
    {
        graph.AddSwitch("tor", 1, tor / m_torsPerPod);
    }
    for (uint32_t agg = 0; agg < m_pods * m_aggsPerPod; ++agg)
    {
        graph.AddSwitch("agg", 2, agg / m_aggsPerPod);
    }
    for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
    {
        connect(host,
                GetTorNode(host / m_hostsPerTor),
                {{}, {}, "host-tor", 0},
                {{}, {}, "tor-host", 5});
    }
    DrawUplinks(graph);
    for (uint32_t core = 0; core < GetCoreCount(); ++core)
    {
        const uint32_t node = graph.AddSwitch("core", 3);
        for (uint32_t pod = 0; pod < m_pods; ++pod)
        {
            connect(GetAggNode(pod, core % m_aggsPerPod),
                    node,
                    {m_coreRate, {}, "agg-core", 2},
                    {m_coreRate, {}, "core-agg", 3});
        }
    }
}

void
FatTreeHelper::DrawUplinks(NetworkGraph& graph) const
{
    const LinkSpec up{{}, {}, "tor-agg", 1};
    const auto switches = DescribeOcs().switches;
    std::vector<std::vector<NetworkGraph::OcsPort>> uplinksOfPod(m_pods);
    for (uint32_t tor = 0; tor < m_pods * m_torsPerPod; ++tor)
    {
        for (uint32_t agg = 0; agg < m_aggsPerPod; ++agg)
        {
            const uint32_t lower = graph.AddPort(GetTorNode(tor));
            const uint32_t upper = graph.AddPort(GetAggNode(tor / m_torsPerPod, agg));
            if (switches.empty())
            {
                graph.Join(lower, upper, up);
            }
            graph.Join(upper, lower, {{}, {}, "agg-tor", 4});
            uplinksOfPod[tor / m_torsPerPod].push_back(
                {lower, upper, agg < GetCoreCount() ? tor : OcsLayer::NO_SITE});
        }
    }
    IntList wired(m_pods);
    for (const auto& layout : switches)
    {
        const uint32_t ocs = graph.AddOcs(false);
        for (const auto pod : layout.GetShifted(0))
        {
            graph.AttachPorts(ocs, uplinksOfPod[pod][wired[pod]++], up);
        }
    }
}

Demand
FatTreeHelper::Wire()
{
    for (uint32_t tor = 0; tor < m_pods * m_torsPerPod; ++tor)
    {
        RouteTor(tor);
    }
    RouteUpperLevels();
    return {m_pods, m_torsPerPod, m_hostsPerTor};
}

void
FatTreeHelper::RouteTor(uint32_t tor)
{
    const auto graph = GetGraph();
    auto& table = GetSwitch(GetTorNode(tor)).GetRouteTable();
    table.Clear();
    for (uint32_t host = 0; host < m_hostsPerTor; ++host)
    {
        table.Add(tor * m_hostsPerTor + host, 1, {static_cast<uint16_t>(host)});
    }
    const uint32_t hostsPerPod = m_torsPerPod * m_hostsPerTor;
    const uint32_t cores = GetCoreCount();
    const uint32_t weight = GetUplinkWeight(cores, m_aggsPerPod);
    for (uint32_t pod = 0; pod < m_pods; ++pod)
    {
        std::vector<uint16_t> direct;
        std::vector<uint16_t> viaCore;
        for (uint32_t agg = 0; agg < m_aggsPerPod; ++agg)
        {
            const uint32_t port = graph->GetNodes()[GetTorNode(tor)].ports[m_hostsPerTor + agg];
            const bool isDirect = graph->GetTarget(port) == GetAggNode(pod, agg);
            if (IsInService(port) && isDirect)
            {
                direct.push_back(m_hostsPerTor + agg);
            }
            else if (IsInService(port) && agg < cores)
            {
                const bool hasMore = weight == 0 || agg < cores % m_aggsPerPod;
                viaCore.insert(viaCore.end(), weight + (hasMore ? 1 : 0), m_hostsPerTor + agg);
            }
        }
        if (!direct.empty() && !GetRule().TakesDetours())
        {
            viaCore.clear();
        }
        // Beside weighted uplinks, a direct one counts as much as they do on average.
        const auto once = direct;
        const long copies =
            weight == 0 || viaCore.empty() ? 1 : std::lround(1.0 * cores / m_aggsPerPod);
        for (long copy = 1; copy < copies; ++copy)
        {
            direct.insert(direct.end(), once.begin(), once.end());
        }
        table.Add(pod * hostsPerPod, hostsPerPod, direct, viaCore);
    }
}

void
FatTreeHelper::RouteUpperLevels()
{
    const uint32_t hostsPerPod = m_torsPerPod * m_hostsPerTor;
    for (uint32_t number = 0; number < m_pods * m_aggsPerPod; ++number)
    {
        auto& agg = GetSwitch(GetAggNode(0, number));
        const uint32_t firstHost = number / m_aggsPerPod * hostsPerPod;
        std::vector<uint16_t> down;
        std::vector<uint16_t> up;
        for (uint32_t port = 0; port < GetGraph()->GetNodes()[GetAggNode(0, number)].ports.size();
             ++port)
        {
            if (port < m_torsPerPod)
            {
                agg.GetRouteTable().Add(firstHost + port * m_hostsPerTor,
                                        m_hostsPerTor,
                                        {static_cast<uint16_t>(port)});
                down.push_back(port);
            }
            else
            {
                up.push_back(port);
            }
        }
        // A detour round a failure can leave a packet at a switch without a core link.
        agg.GetRouteTable().Add(0, GetTorNode(0), up.empty() ? down : up);
    }
    for (uint32_t core = 0; core < GetCoreCount(); ++core)
    {
        for (uint32_t pod = 0; pod < m_pods; ++pod)
        {
            GetSwitch(GetAggNode(m_pods, core))
                .GetRouteTable()
                .Add(pod * hostsPerPod, hostsPerPod, {static_cast<uint16_t>(pod)});
        }
    }
}

void
FatTreeHelper::UpdateRoutes(const IntList& senders)
{
    std::set<uint32_t> nodes;
    for (const auto port : senders)
    {
        nodes.insert(GetGraph()->GetPorts()[port].node);
    }
    NS_LOG_DEBUG("Routing " << nodes.size() << " ToRs again");
    for (const auto node : nodes)
    {
        RouteTor(node - GetTorNode(0));
        GetSwitch(node).NotifyRoutesChanged();
    }
}

void
FatTreeHelper::ReportFabric(Results& results, Time duration)
{
    PacketFabricHelper::ReportFabric(results, duration);
    const auto& links = GetLinks();
    auto& summary = results.GetSummary();
    summary["core_bytes"] = links.GetLayerBytes("agg-core");
    summary["core_switches"] = GetCoreCount();
    summary["upper_to_lower_utilization"] =
        links.GetUtilization("agg-core", duration) / links.GetUtilization("tor-agg", duration);
}

} // namespace ns3::photonic
