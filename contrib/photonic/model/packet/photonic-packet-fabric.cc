// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-fabric.h"

#include "../routing/detail/photonic-graph-routes.h"
#include "detail/photonic-fabric-failures.h"
#include "detail/photonic-fabric-ports.h"

#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-power-model.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPacketFabric");

PacketFabric::PacketFabric(NetworkGraph graph,
                           NodeContainer hosts,
                           LinkRecorder& links,
                           Settings settings)
    : m_graph(std::move(graph)),
      m_nodes(std::move(hosts)),
      m_links(links),
      m_settings(std::move(settings))
{
    m_wiring.hosts = m_graph.GetHostCount();
    for (uint32_t host = 0; host < m_wiring.hosts; ++host)
    {
        const auto& node = m_graph.GetNodes()[host];
        m_links.SetName(host, node.name);
        if (!node.ports.empty() && m_graph.GetOnlySwitch(host) == NetworkGraph::NONE)
        {
            m_wiring.hostSwitches.resize(m_wiring.hosts);
            m_wiring.hostSwitches[host] = MakeSwitch(host);
        }
    }
    Extend();
    m_graph.AddListener([this](uint32_t port) { FollowLink(port); });
}

PacketFabric::~PacketFabric() = default;

void
PacketFabric::Dispose()
{
    m_nodes = {};
}

NetworkGraph&
PacketFabric::GetGraph()
{
    return m_graph;
}

Ptr<PacketSwitch>
PacketFabric::MakeSwitch(uint32_t node)
{
    const auto& drawn = m_graph.GetNodes()[node];
    TypeId type = PacketSwitch::GetTypeId();
    if (!drawn.type.empty() && (!TypeId::LookupByNameFailSafe(drawn.type, &type) ||
                                !type.IsChildOf(PacketSwitch::GetTypeId())))
    {
        throw InputError(m_graph.GetPlace(drawn.line), drawn.type, " is no kind of packet switch");
    }
    const auto made = DynamicCast<PacketSwitch>(m_settings.factories.Create(type));
    made->SetRule(m_settings.rule);
    if (drawn.latency)
    {
        made->SetAttribute("SwitchLatency", TimeValue(TimeStep(*drawn.latency)));
    }
    m_nodes.Get(node)->AggregateObject(made);
    return made;
}

void
PacketFabric::Extend()
{
    for (uint32_t number = m_nodes.GetN(); number < m_graph.GetNodes().size(); ++number)
    {
        const auto& node = m_graph.GetNodes()[number];
        m_nodes.Create(1);
        m_wiring.switches.push_back(MakeSwitch(number));
        m_links.SetName(m_links.AddNode(node.kind, node.level, node.pod), node.name);
    }
    while (m_ocsDevices.size() < m_graph.GetOcses().size())
    {
        m_ocsDevices.push_back(m_settings.factories.Create<OcsDevice>());
        m_ocsDevices.back()->SetOptics(m_settings.optics);
        CreateObject<Node>()->AddDevice(m_ocsDevices.back());
    }
    for (; m_mappedLinks < m_graph.GetLinks().size(); ++m_mappedLinks)
    {
        const uint32_t port = m_graph.GetLinks()[m_mappedLinks];
        m_links.AddLink(m_graph.GetLayer(port),
                        m_graph.GetPorts()[port].node,
                        m_graph.GetTarget(port),
                        m_graph.GetRate(port),
                        static_cast<int32_t>(m_graph.GetPorts()[port].ocs));
    }
    if (m_ports)
    {
        m_ports->Extend();
    }
}

void
PacketFabric::Close()
{
    m_isClosed = true;
    if (m_ports)
    {
        m_ports->StartRecording();
    }
}

void
PacketFabric::FollowLink(uint32_t port)
{
    const uint32_t link = m_graph.GetPorts()[port].link;
    m_links.SetTarget(link, m_graph.GetTarget(port));
    m_links.SetRate(link, m_graph.GetRate(port));
    if (m_routes && m_settings.isWeighted)
    {
        m_routes->Invalidate();
    }
}

bool
PacketFabric::HasPorts() const
{
    return m_ports != nullptr;
}

const Wiring&
PacketFabric::GetWiring()
{
    if (!m_ports)
    {
        NS_LOG_INFO("Building " << m_graph.GetPorts().size() << " ports");
        m_ports = std::make_unique<FabricPorts>(
            FabricPorts::Context{*this, m_settings, m_nodes, m_wiring});
        if (m_firstPortStream)
        {
            m_ports->AssignStreams(*m_firstPortStream);
        }
        if (m_isClosed)
        {
            m_ports->StartRecording();
        }
    }
    return m_wiring;
}

std::vector<Ptr<EthernetDevice>>
PacketFabric::GetHostDevices()
{
    GetWiring();
    return m_ports->GetHostDevices();
}

const std::vector<Ptr<PacketSwitch>>&
PacketFabric::GetSwitches() const
{
    return m_wiring.switches;
}

PacketSwitch*
PacketFabric::GetSwitch(uint32_t node) const
{
    return m_wiring.FindSwitch(node);
}

const std::vector<Ptr<OcsDevice>>&
PacketFabric::GetOcsDevices() const
{
    return m_ocsDevices;
}

Router*
PacketFabric::GetRouter(uint32_t node) const
{
    const auto* owner = GetSwitch(node);
    return owner ? owner->GetRouter() : nullptr;
}

const RoutingRule&
PacketFabric::GetRule() const
{
    return *m_settings.rule;
}

void
PacketFabric::UseGeneralRoutes()
{
    m_needsGeneralRoutes = true;
    LoseUnroutable();
    SelectRoutes();
}

void
PacketFabric::LoseUnroutable()
{
    for (auto* each : m_wiring.ListSwitches())
    {
        each->HoldUnroutable(m_wiring.hosts, 0);
    }
}

void
PacketFabric::SetRouteUpdate(RouteUpdate update)
{
    m_update = std::move(update);
}

void
PacketFabric::SelectRoutes()
{
    const bool isGeneral = m_needsGeneralRoutes || m_graph.HasAvoidedPorts();
    if (!isGeneral && m_ownRouters.empty())
    {
        return;
    }
    if (!m_routes)
    {
        const uint32_t paths = GetRule().TakesDetours() ? m_settings.paths : 1;
        m_routes =
            std::make_unique<GraphRoutes>(m_graph,
                                          GraphRoutes::Settings{paths, m_settings.isWeighted});
    }
    m_routes->Invalidate();
    const bool wasGeneral = !m_ownRouters.empty();
    m_ownRouters.resize(m_graph.GetNodes().size());
    for (uint32_t node = 0; node < m_ownRouters.size(); ++node)
    {
        if (auto* owner = GetSwitch(node))
        {
            m_ownRouters[node] = wasGeneral ? m_ownRouters[node] : owner->GetRouter();
            owner->SetRouter(isGeneral ? m_routes->GetRouter(node) : m_ownRouters[node]);
            owner->NotifyRoutesChanged();
        }
    }
    if (!isGeneral)
    {
        m_ownRouters.clear();
    }
}

void
PacketFabric::UpdateRoutes(const IntList& senders)
{
    NS_LOG_DEBUG("Updating the routes for " << senders.size() << " links");
    if (m_update)
    {
        m_update(senders);
    }
    SelectRoutes();
}

void
PacketFabric::ScheduleFailures(const std::vector<Ptr<Failure>>& failures, Time rerouteTime)
{
    LoseUnroutable();
    m_failures =
        std::make_unique<FabricFailures>(*this, failures, rerouteTime, m_settings.results, [this] {
            SelectRoutes();
            ReleaseHeld();
            for (const auto& callback : m_failureCallbacks)
            {
                callback();
            }
        });
}

void
PacketFabric::AddFailureCallback(std::function<void()> callback)
{
    m_failureCallbacks.push_back(std::move(callback));
}

bool
PacketFabric::ExpectsFailures() const
{
    return m_failures && m_failures->HasMore();
}

std::string
PacketFabric::ExplainCut(uint32_t source, uint32_t destination, bool circuitsMove) const
{
    return m_failures ? m_failures->ExplainCut(source, destination, circuitsMove) : "";
}

void
PacketFabric::SetDark(uint32_t port, NetworkGraph::Condition fibre, bool isDark)
{
    m_ports ? m_ports->SetDark(port, fibre, isDark) : m_graph.SetCondition(port, fibre, isDark);
}

void
PacketFabric::SetDataPlane(DataPlane* plane)
{
    m_plane = plane;
}

CreditNetwork&
PacketFabric::GetCreditNetwork(const CreditSettings& settings)
{
    if (!m_credits)
    {
        m_credits = std::make_unique<CreditNetwork>(CreditNetwork::Context{m_wiring,
                                                                           {},
                                                                           {},
                                                                           m_links,
                                                                           GetStats(),
                                                                           m_stalls,
                                                                           m_meter,
                                                                           &m_graph},
                                                    settings);
        SetDataPlane(m_credits.get());
    }
    return *m_credits;
}

void
PacketFabric::SetObservers(StallObserver* stalls, Meter meter)
{
    m_stalls = stalls;
    m_meter = std::move(meter);
    for (auto* each : m_wiring.ListSwitches())
    {
        each->SetMeter(m_meter);
    }
}

StallObserver*
PacketFabric::GetStallObserver() const
{
    return m_stalls;
}

const PacketFabric::Meter&
PacketFabric::GetMeter() const
{
    return m_meter;
}

LinkRecorder&
PacketFabric::GetLinks() const
{
    return m_links;
}

PacketStats&
PacketFabric::GetStats()
{
    return *m_settings.stats;
}

int64_t
PacketFabric::AssignStreams(int64_t stream)
{
    const int64_t first = stream;
    for (auto* each : m_wiring.ListSwitches())
    {
        stream += each->AssignStreams(stream);
    }
    m_firstPortStream = stream;
    if (m_ports)
    {
        m_ports->AssignStreams(stream);
    }
    return stream + static_cast<int64_t>(m_graph.GetPorts().size()) - first;
}

DropCounts
PacketFabric::GetDrops() const
{
    DropCounts drops;
    for (const auto& port : m_wiring.ports)
    {
        if (GetSwitch(port.node))
        {
            drops += port.device->GetDrops();
        }
    }
    return drops;
}

void
PacketFabric::MeasurePower(PowerMeter& meter, bool hasMicrorings, bool hasOpticalTors) const
{
    Equipment equipment{};
    equipment.hasMicrorings = hasMicrorings;
    equipment.nominalRate = m_settings.nominalRate.GetBitRate();
    for (const auto& ocs : m_graph.GetOcses())
    {
        equipment.ocsPorts += ocs.ports.size();
    }
    for (uint32_t number = 0; number < m_graph.GetPorts().size(); ++number)
    {
        if (m_graph.IsScaleUp(number) ||
            (hasOpticalTors && m_graph.GetTarget(number) < m_wiring.hosts))
        {
            continue;
        }
        const auto& port = m_graph.GetPorts()[number];
        const uint64_t rate = port.rate == 0 ? equipment.nominalRate : port.rate;
        ++equipment.transceivers;
        ++equipment.transceiversByRate[rate];
        if (port.node >= m_wiring.hosts)
        {
            ++equipment.switchPorts;
            ++equipment.switchPortsByRate[rate];
            equipment.switchedBytes +=
                port.link == NetworkGraph::NONE ? 0 : m_links.GetBytes(port.link);
        }
    }
    m_settings.factories.Create<PowerModel>()->Measure(equipment, meter);
}

void
PacketFabric::Report(Results& results)
{
    auto& summary = results.GetSummary();
    GetStats().Report(summary);
    const Ticks now = Simulator::Now().GetTimeStep();
    uint64_t marks = 0;
    for (const auto& port : m_wiring.ports)
    {
        port.device->CatchUp(now);
        marks += port.device->GetMarks();
    }
    m_links.CutOff(now);
    if (m_ports && m_plane == &m_ethernet)
    {
        m_ports->Report(results);
    }
    summary["ecn_marks"] = marks;
    summary["packet_switches"] = m_wiring.switches.size();
    summary["circuit_switches"] = m_ocsDevices.size();
    if (m_failures)
    {
        m_failures->WarnOfLateOnes();
    }
    if (!m_credits && m_graph.HasOwn(&PortBuffers::credits))
    {
        results.Warn("a link's credits have no effect: the transport is not lossless");
    }
    if (m_credits)
    {
        summary["credits"] = m_credits->GetCredits();
        summary["peak_buffer_packets"] = m_credits->GetPeakOccupancy();
        summary["virtual_channels"] = m_credits->GetVirtualChannels();
        summary["retransmissions"] = m_credits->GetResentPackets();
    }
}

OutageMode
PacketFabric::Prepare(OutageMode mode, OutageObserver& observer)
{
    if (m_plane == &m_ethernet)
    {
        GetWiring();
    }
    return m_plane->Prepare(mode, observer);
}

Time
PacketFabric::Drain(uint32_t port)
{
    return m_plane->Drain(port);
}

Time
PacketFabric::Hold(uint32_t port)
{
    return m_plane->Hold(port);
}

void
PacketFabric::Interrupt(uint32_t port, uint32_t newPeer)
{
    m_plane->Interrupt(port, newPeer);
}

void
PacketFabric::Resume(uint32_t port)
{
    // Circuits are first set before there are ports.
    if (m_ports || m_plane != &m_ethernet)
    {
        m_plane->Resume(port);
    }
}

void
PacketFabric::ReleaseHeld()
{
    m_plane->ReleaseHeld();
}

} // namespace ns3::photonic
