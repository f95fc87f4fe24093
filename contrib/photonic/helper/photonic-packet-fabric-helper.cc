// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-fabric-helper.h"

#include "../model/graph/detail/photonic-reach.h"
#include "../model/routing/detail/photonic-idle-paths.h"
#include "../model/steering/detail/photonic-circuit-pods.h"
#include "detail/photonic-tor-switches.h"

#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPacketFabricHelper");

NS_OBJECT_ENSURE_REGISTERED(PacketFabricHelper);
PHOTONIC_READS_SECTIONS(PacketFabricHelper, "steering", "power");

namespace
{

/// Where hosts need duplex circuits to reach each other, no node may lose all its own at once.
void
MarkSites(NetworkGraph& graph)
{
    if (graph.GetHostCount() == 0 ||
        std::ranges::none_of(graph.GetOcses(), &NetworkGraph::Ocs::isDuplex) ||
        !Reach(graph, false).FindPartedHosts())
    {
        return;
    }
    for (uint32_t ocs = 0; ocs < graph.GetOcses().size(); ++ocs)
    {
        for (auto& [sender, receiver, site] : graph.GetOcs(ocs).ports)
        {
            site = site == NetworkGraph::NONE ? graph.GetPorts()[sender].node : site;
        }
    }
}

} // namespace

TypeId
PacketFabricHelper::GetTypeId()
{
    using Self = PacketFabricHelper;
    const auto rate = MakeDataRateChecker();
    static TypeId tid =
        TypeId("ns3::photonic::PacketFabricHelper")
            .SetParent<Topology>()
            .SetGroupName("Photonic")
            .AddAttribute("LinkRate",
                          "The rate of every link that has none of its own, from 1 kb/s to 100 "
                          "Tb/s.",
                          DataRateValue(DataRate("10Gbps")),
                          MakeDataRateAccessor(&Self::m_linkRate),
                          MakeDataRateChecker())
            .AddAttribute("HostRate",
                          "The rate of the hosts' links. auto leaves them as they are.",
                          StringValue("auto"),
                          MakeAutoAccessor<DataRateValue>(&Self::m_hostRate, rate),
                          MakeAutoChecker(rate))
            .AddAttribute("LinkDelay",
                          "The propagation delay of every link that has none of its own. An OCS "
                          "sits halfway along its link.",
                          TimeValue(NanoSeconds(500)),
                          MakeTimeAccessor(&Self::m_linkDelay),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("HostQueueSize",
                          "The bytes that may wait at a host's port.",
                          UintegerValue(256 << 20),
                          MakeUintegerAccessor(&Self::m_hostQueueSize),
                          MakeBytesChecker(10'000, UNLIMITED))
            .AddAttribute("Routing",
                          "How a switch chooses among the paths to a destination.",
                          StringValue("shortest"),
                          MakeComponentAccessor(&Self::m_rule),
                          MakeComponentChecker<RoutingRule>())
            .AddAttribute("Tor",
                          "What the switches that have hosts are made of.",
                          StringValue("packet"),
                          MakeComponentAccessor(&Self::m_tors),
                          MakeComponentChecker<TorSwitches>())
            .AddAttribute("PathWeights",
                          "equal: a switch spreads traffic evenly over its ways. capacity: in "
                          "proportion to what each can carry to the destination.",
                          EnumValue(EQUAL),
                          MakeEnumAccessor<PathWeights>(&Self::m_weights),
                          MakeEnumChecker(EQUAL, "equal", CAPACITY, "capacity"))
            .AddAttribute("RerouteTime",
                          "The time from a failure or a repair until routes know of it. Assumed.",
                          TimeValue(MilliSeconds(1)),
                          MakeTimeAccessor(&Self::m_rerouteTime),
                          MakeTimeChecker(Seconds(0), Days(1)));
    return tid;
}

PacketFabricHelper::PacketFabricHelper() = default;
PacketFabricHelper::~PacketFabricHelper() = default;

void
PacketFabricHelper::ConfigureParts()
{
    GetFactories().Configure(*m_controller);
}

void
PacketFabricHelper::DoDispose()
{
    if (m_fabric)
    {
        m_fabric->Dispose();
    }
    Topology::DoDispose();
}

void
PacketFabricHelper::Draw(NetworkGraph&) const
{
}

SteeringProblem
PacketFabricHelper::DescribeOcs() const
{
    const auto graph = GetGraph();
    if (graph->GetOcses().empty() || m_isWiredByHand)
    {
        return {};
    }
    auto problem = DescribeCircuits(*graph);
    for (size_t ocs = 0; ocs < problem.current.size() && !m_controller->Steers(); ++ocs)
    {
        problem.current[ocs] = problem.switches[ocs].pods;
    }
    return problem;
}

Demand
PacketFabricHelper::Wire()
{
    m_fabric->UseGeneralRoutes();
    return MakeDemand(m_fabric->GetGraph());
}

void
PacketFabricHelper::UpdateRoutes(const IntList&)
{
}

uint32_t
PacketFabricHelper::GetPathCount() const
{
    return 4;
}

NetworkGraph
PacketFabricHelper::MakeGraph() const
{
    NetworkGraph graph;
    Draw(graph);
    if (graph.GetNodes().empty() && (m_hostRate || !GetLinkSettings().empty()))
    {
        throw InputError("network", "host_rate and link settings need a topology that has Draw");
    }
    graph.Complete(m_linkRate, m_linkDelay);
    for (size_t link = 0; m_hostRate && link < graph.GetLinks().size(); ++link)
    {
        const uint32_t sender = graph.GetLinks()[link];
        const auto& port = graph.GetPorts()[sender];
        const bool isToHost = graph.GetTarget(sender) < graph.GetHostCount();
        if (port.node < graph.GetHostCount() || (isToHost && port.ocs == NetworkGraph::NONE))
        {
            graph.SetRate(sender, *m_hostRate);
        }
        if (isToHost && port.ocs != NetworkGraph::NONE)
        {
            graph.SetReceiveRate(port.peer, *m_hostRate);
        }
    }
    for (const auto& settings : GetLinkSettings())
    {
        settings->Apply(graph);
    }
    MarkSites(graph);
    return graph;
}

std::shared_ptr<const NetworkGraph>
PacketFabricHelper::GetGraph() const
{
    if (m_fabric)
    {
        return {m_fabric, &m_fabric->GetGraph()};
    }
    auto graph = m_drawn.lock();
    if (!graph)
    {
        m_drawn = graph = std::make_shared<NetworkGraph>(MakeGraph());
    }
    return graph;
}

bool
PacketFabricHelper::BuildGraph(const NodeContainer& hosts)
{
    auto graph = MakeGraph();
    NS_LOG_INFO("Drew " << graph.GetNodes().size() << " nodes and " << graph.GetOcses().size()
                        << " OCSs");
    m_isWiredByHand = graph.GetNodes().empty();
    if (m_isWiredByHand)
    {
        graph.AddHosts(hosts.GetN());
    }
    if (graph.GetHostCount() != hosts.GetN())
    {
        throw InputError("network",
                         "draws ",
                         graph.GetHostCount(),
                         " hosts, but its shape has ",
                         hosts.GetN());
    }
    m_fabric = std::make_shared<PacketFabric>(std::move(graph),
                                              hosts,
                                              GetLinks(),
                                              PacketFabric::Settings{GetFactories(),
                                                                     GetResults(),
                                                                     m_rule,
                                                                     MakeOptics(),
                                                                     m_stats,
                                                                     GetPathCount(),
                                                                     m_weights == CAPACITY,
                                                                     m_hostQueueSize,
                                                                     m_linkRate});
    m_fabric->SetRouteUpdate([this](const IntList& senders) { UpdateRoutes(senders); });
    m_ocsLayer =
        std::make_unique<OcsLayer>(m_fabric->GetGraph(),
                                   GetResults(),
                                   std::bind_front(&PacketFabric::UpdateRoutes, m_fabric.get()));
    m_ocsLayer->SetDataPlane(m_fabric.get());
    if (m_isWiredByHand)
    {
        // Its Wire may look at each port as soon as it has added it.
        m_fabric->GetWiring();
    }
    auto noDemand = Wire();
    m_fabric->Close();
    if (m_weights == CAPACITY)
    {
        m_fabric->UseGeneralRoutes();
    }
    // Duplex circuits can leave hosts apart as a failure does, and that is explained likewise.
    const auto& ocses = m_fabric->GetGraph().GetOcses();
    if (!GetFailures().empty() ||
        (m_controller->Steers() && std::ranges::any_of(ocses, &NetworkGraph::Ocs::isDuplex)))
    {
        m_fabric->ScheduleFailures(GetFailures(), m_rerouteTime);
    }
    m_tors->Attach(*m_fabric, m_hostQueueSize);
    AttachController(std::move(noDemand));
    return true;
}

void
PacketFabricHelper::AttachController(Demand noDemand)
{
    const auto problem = DescribeOcs();
    for (size_t ocs = m_ocsLayer->GetDevices().size(); ocs < problem.switches.size(); ++ocs)
    {
        m_ocsLayer->Add(m_fabric->GetOcsDevices().at(ocs), problem.switches[ocs]);
    }
    m_ocsLayer->Preset(problem.current);
    m_worstBudget = GetWorstBudget(problem);
    m_controller->Attach(*m_ocsLayer, problem, std::move(noDemand), GetResults());
    m_controller->SetRouters(std::bind_front(&PacketFabric::GetRouter, m_fabric.get()),
                             m_rule->TakesDetours());
    CreateObject<Node>()->AddApplication(m_controller);
    m_fabric->AddFailureCallback([this] { m_controller->NotifyFailure(); });
    // Whatever the trigger, a program may ask the controller to reconfigure.
    m_fabric->SetObservers(m_ocsLayer->GetDevices().empty() ? nullptr : &m_controller->GetLog(),
                           m_controller->GetMeter());
}

std::vector<Ptr<EthernetDevice>>
PacketFabricHelper::Build(const NodeContainer&)
{
    return m_fabric->GetHostDevices();
}

uint32_t
PacketFabricHelper::AddSwitch(const std::string& kind, uint32_t level, int32_t group)
{
    const uint32_t node = GetFabric().GetGraph().AddSwitch(kind, level, group);
    m_fabric->Extend();
    return node;
}

PacketSwitch&
PacketFabricHelper::GetSwitch(uint32_t node) const
{
    return *GetFabric().GetSwitch(node);
}

uint32_t
PacketFabricHelper::AddPort(uint32_t node)
{
    const uint32_t port = GetFabric().GetGraph().AddPort(node);
    m_fabric->Extend();
    return port;
}

void
PacketFabricHelper::Join(uint32_t sender, uint32_t receiver, Layer layer)
{
    GetFabric().GetGraph().Join(sender,
                                receiver,
                                {m_linkRate, m_linkDelay, layer.name, layer.rank});
    m_fabric->Extend();
}

uint32_t
PacketFabricHelper::Connect(uint32_t a, uint32_t b, Layer fromA, Layer fromB)
{
    const uint32_t portOfA = AddPort(a);
    const uint32_t portOfB = AddPort(b);
    Join(portOfA, portOfB, fromA);
    Join(portOfB, portOfA, fromB);
    return portOfA;
}

void
PacketFabricHelper::AddOcs(const OcsLayout& layout,
                           const std::vector<OcsLayer::Ends>& ends,
                           Layer layer)
{
    auto& graph = GetFabric().GetGraph();
    const uint32_t ocs = graph.AddOcs(layout.isDuplex);
    for (const auto& [sender, receiver, site] : ends)
    {
        graph.AttachPorts(ocs, {sender, receiver, site}, {{}, {}, layer.name, layer.rank});
    }
    graph.Complete(m_linkRate, m_linkDelay);
    m_fabric->Extend();
    m_ocsLayer->Add(m_fabric->GetOcsDevices()[ocs], layout);
}

bool
PacketFabricHelper::IsInService(uint32_t port) const
{
    return (m_fabric->GetGraph().GetPorts()[port].conditions & NetworkGraph::WITHDRAWN) == 0;
}

const RoutingRule&
PacketFabricHelper::GetRule() const
{
    return *m_rule;
}

Ptr<SteeringController>
PacketFabricHelper::GetController() const
{
    return m_controller;
}

PacketFabric&
PacketFabricHelper::GetFabric() const
{
    if (!m_fabric)
    {
        throw InputError("network", "has not been installed");
    }
    return *m_fabric;
}

const std::vector<Ptr<PacketSwitch>>&
PacketFabricHelper::GetSwitches() const
{
    return m_fabric ? m_fabric->GetSwitches() : GetWiring().switches;
}

const OcsLayer&
PacketFabricHelper::GetOcsLayer() const
{
    GetFabric();
    return *m_ocsLayer;
}

const Wiring&
PacketFabricHelper::GetWiring() const
{
    static const Wiring none;
    return m_fabric ? m_fabric->GetWiring() : none;
}

const PacketStats&
PacketFabricHelper::GetPacketStats() const
{
    return *m_stats;
}

int64_t
PacketFabricHelper::AssignStreams(int64_t stream)
{
    int64_t used = m_controller->AssignStreams(stream);
    used += m_fabric ? m_fabric->AssignStreams(stream + used) : 0;
    return used + m_tors->AssignStreams(stream + used);
}

PacketFabric*
PacketFabricHelper::GetPacketFabric()
{
    InstallGraph();
    return m_fabric.get();
}

CircuitControl*
PacketFabricHelper::GetCircuitControl() const
{
    return PeekPointer(m_controller);
}

Topology::IdlePath
PacketFabricHelper::GetIdlePath(uint32_t source, uint32_t destination) const
{
    if (!m_idlePaths)
    {
        // The running switches know whether the transport has chosen to spray.
        const uint32_t hosts = GetFabric().GetGraph().GetHostCount();
        const auto* sample = m_fabric->GetSwitch(m_fabric->GetSwitches().empty() ? source : hosts);
        const bool sprays = sample && sample->GetUnit() == PacketSwitch::PACKET;
        const uint32_t paths = m_rule->TakesDetours() ? GetPathCount() : 1;
        m_idlePaths = std::make_unique<IdlePaths>(
            std::make_shared<NetworkGraph>(m_isWiredByHand ? m_fabric->GetGraph() : MakeGraph()),
            GetFactories().Create<PacketSwitch>()->GetLatency(),
            sprays ? std::optional(paths) : std::nullopt);
    }
    return m_idlePaths->Find(source, destination);
}

std::string
PacketFabricHelper::ExplainCut(uint32_t source, uint32_t destination) const
{
    const bool circuitsMove = m_controller->MayStillChange() ||
                              (m_controller->RunsLive() && GetFabric().ExpectsFailures());
    return GetFabric().ExplainCut(source, destination, circuitsMove);
}

CreditNetwork&
PacketFabricHelper::GetLosslessCarrier(const CreditSettings& settings)
{
    // It needs no ports, but a program may look for them on the nodes.
    GetResults()->IsUnwatched() ? InstallGraph() : Install();
    CheckLossless();
    return m_fabric->GetCreditNetwork(settings);
}

Carrier&
PacketFabricHelper::GetNativeCarrier(const CreditSettings& settings)
{
    return m_tors->Surround(GetLosslessCarrier(settings), *GetResults());
}

bool
PacketFabricHelper::WantsDemand() const
{
    return m_controller->WantsDemand();
}

void
PacketFabricHelper::DeclareJob(uint32_t job, const std::vector<HostDemand>& demand)
{
    GetResults()->IsUnwatched() ? InstallGraph() : Install();
    m_controller->DeclareJob(job, demand);
}

void
PacketFabricHelper::NotifyJobStart(uint32_t job)
{
    m_controller->NotifyJobStart(job);
}

void
PacketFabricHelper::NotifyJobEnd(uint32_t job)
{
    m_controller->NotifyJobEnd(job);
}

StallObserver*
PacketFabricHelper::GetStallObserver()
{
    return GetPacketFabric()->GetStallObserver();
}

DropCounts
PacketFabricHelper::GetDrops() const
{
    auto drops = Topology::GetDrops();
    return m_fabric ? drops += m_fabric->GetDrops() : drops;
}

void
PacketFabricHelper::MeasurePower(PowerMeter& meter, Time duration) const
{
    GetFabric().MeasurePower(meter, m_controller->UsesMicrorings(), m_tors->AreOptical());
    m_tors->MeasurePower(meter, duration);
}

void
PacketFabricHelper::ReportFabric(Results& results, Time duration)
{
    GetFabric().Report(results);
    m_tors->Report(results, duration);
    m_ocsLayer->RecordFirstCircuits();
    m_controller->Report(results);
    if (m_worstBudget)
    {
        auto& summary = results.GetSummary();
        summary["circuit_margin_db"] = m_worstBudget->marginDb;
        summary["circuit_extinction_db"] = m_worstBudget->extinctionDb;
        summary["circuit_bit_error_rate"] = m_worstBudget->bitErrorRate;
    }
}

} // namespace ns3::photonic
