// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-fabric-helper.h"

#include "ns3/object-factory.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <set>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(PacketFabricHelper);
PHOTONIC_READS_SECTIONS(PacketFabricHelper, "steering", "power");

namespace
{

/// With more errors than this, not one full frame in 100,000 arrives.
constexpr double HOPELESS_BIT_ERROR_RATE = 1e-3;
constexpr double MAX_PORTS = 1 << 22;
constexpr double BYTES_PER_PORT = 2500;

} // namespace

TypeId
PacketFabricHelper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::PacketFabricHelper")
            .SetParent<Topology>()
            .SetGroupName("Photonic")
            .AddAttribute("LinkRate",
                          "The rate of every link, from 1 kb/s to 100 Tb/s.",
                          DataRateValue(DataRate("10Gbps")),
                          MakeDataRateAccessor(&PacketFabricHelper::m_linkRate),
                          MakeDataRateChecker())
            .AddAttribute(
                "LinkDelay",
                "The propagation delay of every link. An OCS sits halfway along its link.",
                TimeValue(NanoSeconds(500)),
                MakeTimeAccessor(&PacketFabricHelper::m_linkDelay),
                MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("HostQueueSize",
                          "The bytes that may wait at a host's port.",
                          UintegerValue(256 << 20),
                          MakeUintegerAccessor(&PacketFabricHelper::m_hostQueueSize),
                          MakeBytesChecker(10'000, UNLIMITED))
            .AddAttribute("Routing",
                          "How a switch chooses among the paths to a destination.",
                          StringValue("shortest"),
                          MakeComponentAccessor(&PacketFabricHelper::m_rule),
                          MakeComponentChecker<RoutingRule>());
    return tid;
}

void
PacketFabricHelper::DoDispose()
{
    m_nodes = {};
    Topology::DoDispose();
}

void
PacketFabricHelper::ConfigureParts()
{
    GetFactories().Configure(*m_controller);
}

SteeringProblem
PacketFabricHelper::DescribeOcs() const
{
    return {};
}

void
PacketFabricHelper::UpdateRoutes(const IntList&)
{
}

Topology::Shape
PacketFabricHelper::CompleteShape(Shape shape, double ports, uint32_t hops) const
{
    if (m_linkRate < DataRate(1'000) || m_linkRate > DataRate(100'000'000'000'000))
    {
        throw InputError("network.link_rate", "must be from 1 kb/s to 100 Tb/s");
    }
    if (ports > MAX_PORTS)
    {
        throw InputError("network",
                         "has ",
                         static_cast<uint64_t>(ports),
                         " ports, which would take about ",
                         std::lround(ports * BYTES_PER_PORT / 1e9),
                         " GB; the limit is ",
                         static_cast<uint64_t>(MAX_PORTS));
    }
    const auto problem = DescribeOcs();
    m_controller->Check(problem);
    if (const auto budget = GetWorstBudget(problem);
        budget && budget->bitErrorRate > HOPELESS_BIT_ERROR_RATE)
    {
        throw InputError("network", "a circuit cannot close: ", budget->overview);
    }
    const Ticks frameTime = WireClock(m_linkRate)(GetFactories().Create<EthernetPort>()->GetMtu());
    const auto sample = GetFactories().Create<PacketSwitch>();
    const Time latency = sample->GetLatency();
    shape.reorders = sample->GetUnit() == PacketSwitch::PACKET;
    shape.hostRate = m_linkRate;
    shape.baseRoundTrip = (2 * (m_linkDelay + latency) + TimeStep(frameTime)) * hops;
    shape.memory += ports * BYTES_PER_PORT;
    return shape;
}

std::optional<LinkBudget>
PacketFabricHelper::GetWorstBudget(const SteeringProblem& problem) const
{
    if (problem.current.empty())
    {
        return std::nullopt;
    }
    const auto optics = GetFactories().Create<MicroringOptics>();
    std::optional<LinkBudget> worst;
    std::set<size_t> radixes;
    for (const auto& ocs : problem.current)
    {
        if (radixes.insert(ocs.size()).second)
        {
            const auto budget = optics->GetWorstBudget(ocs.size());
            worst = !worst || budget.IsWorseThan(*worst) ? budget : worst;
        }
    }
    return worst;
}

std::vector<Ptr<EthernetDevice>>
PacketFabricHelper::Build(const NodeContainer& hosts)
{
    m_nodes = hosts;
    m_wiring.hosts = hosts.GetN();
    m_wiring.portsOfNode.resize(hosts.GetN());
    m_optics = GetFactories().Create<MicroringOptics>();
    m_ocsLayer =
        std::make_unique<OcsLayer>(m_wiring,
                                   GetLinks(),
                                   GetResults(),
                                   [this](const IntList& senders) { UpdateRoutes(senders); });
    m_ocsLayer->SetDataPlane(&m_ethernet);

    auto noDemand = Wire();
    const auto problem = DescribeOcs();
    m_ocsLayer->Preset(problem.current);
    m_worstBudget = GetWorstBudget(problem);
    if (m_worstBudget && !m_worstBudget->Closes())
    {
        GetResults()->Warn("a circuit does not close: " + m_worstBudget->overview);
    }
    m_controller->Attach(*m_ocsLayer, problem, std::move(noDemand), GetResults());
    CreateObject<Node>()->AddApplication(m_controller);
    for (const auto& each : m_wiring.switches)
    {
        each->SetMeter(m_controller->GetMeter());
    }

    std::vector<Ptr<EthernetDevice>> devices;
    devices.reserve(hosts.GetN());
    for (uint32_t host = 0; host < hosts.GetN(); ++host)
    {
        devices.emplace_back(m_wiring.ports[m_wiring.portsOfNode[host][0]].device);
    }
    return devices;
}

uint32_t
PacketFabricHelper::AddSwitch(const std::string& kind, uint32_t level, int32_t group)
{
    const auto added = GetFactories().Create<PacketSwitch>();
    added->SetRule(m_rule);
    m_nodes.Create(1);
    m_nodes.Get(m_nodes.GetN() - 1)->AggregateObject(added);
    m_wiring.switches.push_back(added);
    m_wiring.portsOfNode.emplace_back();
    return GetLinks().AddNode(kind, level, group);
}

PacketSwitch&
PacketFabricHelper::GetSwitch(uint32_t node) const
{
    return *m_wiring.switches[node - m_wiring.hosts];
}

uint32_t
PacketFabricHelper::AddPort(uint32_t node)
{
    const auto port = GetFactories().Create<EthernetPort>();
    m_nodes.Get(node)->AddDevice(port);
    if (node < m_wiring.hosts)
    {
        port->SetAttribute("QueueSize", UintegerValue(m_hostQueueSize));
        port->SupportQueueDiscs();
        port->SetStats(&m_stats);
    }
    else
    {
        GetSwitch(node).AddPort(port);
    }
    m_wiring.portsOfNode[node].push_back(m_wiring.ports.size());
    m_wiring.ports.push_back({port, node, 0, 0, 0});
    return m_wiring.ports.size() - 1;
}

Ptr<WdmChannel>
PacketFabricHelper::MakeFibre(Time delay, uint32_t ituChannel) const
{
    return CreateObjectWithAttributes<WdmChannel>("Delay",
                                                  TimeValue(delay),
                                                  "WavelengthRate",
                                                  DataRateValue(m_linkRate),
                                                  "Wavelengths",
                                                  UintegerValue(1),
                                                  "FirstChannel",
                                                  UintegerValue(ituChannel));
}

void
PacketFabricHelper::AddLink(uint32_t sender, uint32_t receiver, Layer layer, int32_t ocs)
{
    auto& port = m_wiring.ports[sender];
    port.peer = receiver;
    port.rank = layer.rank;
    port.link =
        GetLinks().AddLink(layer.name, port.node, m_wiring.ports[receiver].node, m_linkRate, ocs);
    port.device->SetRecorder(&GetLinks(), port.link);
}

void
PacketFabricHelper::Join(uint32_t sender, uint32_t receiver, Layer layer)
{
    const auto fibre = MakeFibre(m_linkDelay, ITU_ANCHOR_CHANNEL);
    m_wiring.ports[sender].device->SetTransmitFibre(fibre);
    m_wiring.ports[receiver].device->SetReceiveFibre(fibre);
    AddLink(sender, receiver, layer, -1);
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
    const auto ocs = GetFactories().Create<OcsDevice>();
    ocs->SetOptics(m_optics);
    CreateObject<Node>()->AddDevice(ocs);
    const auto channels = m_optics->AssignChannels(ends.size());
    const Time half = TimeStep(m_linkDelay.GetTimeStep() / 2);
    for (size_t port = 0; port < ends.size(); ++port)
    {
        const auto input = MakeFibre(half, channels[port]);
        const auto output = MakeFibre(m_linkDelay - half, channels[port]);
        m_wiring.ports[ends[port].sender].device->SetTransmitFibre(input);
        m_wiring.ports[ends[port].receiver].device->SetReceiveFibre(output);
        ocs->AddPort(input, output);
        AddLink(ends[port].sender, ends[port].receiver, layer, m_ocsLayer->GetDevices().size());
    }
    m_ocsLayer->Add(ocs, layout, ends);
}

bool
PacketFabricHelper::IsInService(uint32_t port) const
{
    return m_ocsLayer->IsInService(port);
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

const std::vector<Ptr<PacketSwitch>>&
PacketFabricHelper::GetSwitches() const
{
    return m_wiring.switches;
}

const OcsLayer&
PacketFabricHelper::GetOcsLayer() const
{
    if (!m_ocsLayer)
    {
        throw InputError("network", "has not been installed");
    }
    return *m_ocsLayer;
}

const Wiring&
PacketFabricHelper::GetWiring() const
{
    return m_wiring;
}

const PacketStats&
PacketFabricHelper::GetPacketStats() const
{
    return m_stats;
}

int64_t
PacketFabricHelper::AssignStreams(int64_t stream)
{
    const int64_t first = stream;
    stream += m_controller->AssignStreams(stream);
    for (const auto& each : m_wiring.switches)
    {
        stream += each->AssignStreams(stream);
    }
    for (const auto& port : m_wiring.ports)
    {
        stream += port.device->AssignStreams(stream);
    }
    return stream - first;
}

void
PacketFabricHelper::CheckLossless() const
{
    if (const auto budget = GetWorstBudget(DescribeOcs()); budget && !budget->Closes())
    {
        throw InputError("transport.kind",
                         "the lossless transport cannot recover from bit errors, and a circuit "
                         "does not close: ",
                         budget->overview);
    }
}

CreditNetwork&
PacketFabricHelper::GetLosslessCarrier(const CreditSettings& settings)
{
    Install();
    if (!m_credits)
    {
        CheckLossless();
        m_credits =
            std::make_unique<CreditNetwork>(CreditNetwork::Context{m_wiring,
                                                                   m_linkRate,
                                                                   m_linkDelay,
                                                                   GetLinks(),
                                                                   m_stats,
                                                                   GetStallObserver(),
                                                                   m_controller->GetMeter()},
                                            settings);
        m_ocsLayer->SetDataPlane(m_credits.get());
    }
    return *m_credits;
}

bool
PacketFabricHelper::WantsDemand() const
{
    return m_controller->WantsDemand();
}

void
PacketFabricHelper::DeclareJob(uint32_t job, const std::vector<HostDemand>& demand)
{
    Install();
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
    // Whatever the trigger, a program may ask the controller to reconfigure.
    Install();
    return m_ocsLayer->GetDevices().empty() ? nullptr : &m_controller->GetLog();
}

DropCounts
PacketFabricHelper::GetDrops() const
{
    auto drops = Topology::GetDrops();
    for (const auto& port : m_wiring.ports)
    {
        if (port.node >= m_wiring.hosts)
        {
            drops += port.device->GetDrops();
        }
    }
    return drops;
}

void
PacketFabricHelper::MeasurePower(PowerMeter& meter, Time) const
{
    Equipment equipment{m_wiring.ports.size() - m_wiring.hosts, m_wiring.ports.size(), 0, 0};
    for (const auto& ocs : GetOcsLayer().GetDevices())
    {
        equipment.ocsPorts += ocs->GetRadix();
    }
    for (const auto& port : m_wiring.ports)
    {
        equipment.switchedBytes += port.node >= m_wiring.hosts ? GetLinks().GetBytes(port.link) : 0;
    }
    GetFactories().Create<PowerModel>()->Measure(equipment, meter);
}

void
PacketFabricHelper::ReportFabric(Results& results, Time)
{
    auto& summary = results.GetSummary();
    m_ocsLayer->RecordFirstCircuits();
    m_controller->GetLog().Report(results);
    m_stats.Report(summary);
    const Ticks now = Simulator::Now().GetTimeStep();
    uint64_t marks = 0;
    for (const auto& port : m_wiring.ports)
    {
        port.device->CatchUp(now);
        marks += port.device->GetMarks();
    }
    GetLinks().CutOff(now);
    summary["ecn_marks"] = marks;
    summary["packet_switches"] = m_wiring.switches.size();
    summary["circuit_switches"] = m_ocsLayer->GetDevices().size();
    if (m_worstBudget)
    {
        summary["circuit_margin_db"] = m_worstBudget->marginDb;
        summary["circuit_extinction_db"] = m_worstBudget->extinctionDb;
        summary["circuit_bit_error_rate"] = m_worstBudget->bitErrorRate;
    }
    if (m_credits)
    {
        summary["credits"] = m_credits->GetCredits();
        summary["peak_buffer_packets"] = m_credits->GetPeakOccupancy();
        summary["virtual_channels"] = m_credits->GetVirtualChannels();
    }
}

} // namespace ns3::photonic
