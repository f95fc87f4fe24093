// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-helper.h"

#include "../model/rotor/detail/photonic-rotor-fabric.h"
#include "../model/steering/detail/photonic-switch-presets.h"

#include "ns3/boolean.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-lossless-transport.h"
#include "ns3/photonic-power-model.h"
#include "ns3/photonic-schema.h"

#include <set>

namespace ns3::photonic
{

PHOTONIC_REGISTER(RotorHelper,
                  "rotor",
                  "Racks on OCSs that follow a schedule, as in RotorNet and Opera, with or without "
                  "a packet network beside them.",
                  EthernetPort::GetTypeId(),
                  PacketSwitch::GetTypeId());
PHOTONIC_READS_SECTIONS(RotorHelper, "steering", "power");

TypeId
RotorHelper::GetTypeId()
{
    const auto rate = MakeDataRateChecker();
    const auto flag = MakeBooleanChecker();
    const auto bytes = MakeBytesChecker(1000, 1ULL << 40);
    static TypeId tid =
        MakeComponentTypeId<RotorHelper, Topology>("RotorHelper")
            .AddAttribute("Racks",
                          "The number of racks.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&RotorHelper::m_racks),
                          MakeUintegerChecker<uint32_t>(2, 512))
            .AddAttribute("HostsPerRack",
                          "The hosts on each rack's ToR.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&RotorHelper::m_hostsPerRack),
                          MakeUintegerChecker<uint32_t>(1, 512))
            .AddAttribute("Rotors",
                          "The number of OCSs, and so of a rack's uplinks to them.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&RotorHelper::m_rotors),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("LinkRate",
                          "The rate of a circuit, from 1 kb/s to 100 Tb/s.",
                          DataRateValue(DataRate("10Gbps")),
                          MakeDataRateAccessor(&RotorHelper::m_linkRate),
                          MakeDataRateChecker())
            .AddAttribute("HostRate",
                          "The rate of a host's link. auto is link_rate.",
                          StringValue("auto"),
                          MakeAutoAccessor<DataRateValue>(&RotorHelper::m_hostRate, rate),
                          MakeAutoChecker(rate))
            .AddAttribute("LinkDelay",
                          "The propagation delay of every link, and of a circuit from ToR to ToR.",
                          TimeValue(NanoSeconds(500)),
                          MakeTimeAccessor(&RotorHelper::m_linkDelay),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("HostQueueSize",
                          "The bytes that may wait at a host's port.",
                          UintegerValue(256 << 20),
                          MakeUintegerAccessor(&RotorHelper::m_hostQueueSize),
                          MakeBytesChecker(10'000, UNLIMITED))
            .AddAttribute("Routing",
                          "What a ToR sends over a circuit.",
                          StringValue("direct"),
                          MakeComponentAccessor(&RotorHelper::m_routing),
                          MakeComponentChecker<RotorRouting>())
            .AddAttribute("Schedule",
                          "Where the OCSs' matchings and their lengths come from.",
                          StringValue("auto"),
                          MakeComponentAccessor(&RotorHelper::m_schedule),
                          MakeComponentChecker<ScheduleRule>())
            .AddAttribute(
                "Slot",
                "How long a matching is lit; the least such time, if the schedule follows "
                "demand. The dark after it is steering.outage_time.",
                TimeValue(MicroSeconds(180)),
                MakeTimeAccessor(&RotorHelper::m_slot),
                MakeTimeChecker(NanoSeconds(1), Seconds(60)))
            .AddAttribute("GuardBand",
                          "The time at each end of a slot in which ToRs send nothing.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&RotorHelper::m_guardBand),
                          MakeTimeChecker(Seconds(0), Seconds(60)))
            .AddAttribute("ClockError",
                          "Each ToR's clock is ahead or behind by a random time up to this. Beyond "
                          "the guard band, frames are sent into the dark.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&RotorHelper::m_clockError),
                          MakeTimeChecker(Seconds(0), Seconds(60)))
            .AddAttribute("Stagger",
                          "Whether the OCSs switch in turn, and not together. auto is true for "
                          "opera.",
                          StringValue("auto"),
                          MakeAutoAccessor<BooleanValue>(&RotorHelper::m_isStaggered, flag),
                          MakeAutoChecker(flag))
            .AddAttribute("DestinationQueueSize",
                          "The size of each of a ToR's queues by destination. auto is what a "
                          "circuit carries in the longest slot, or queue_size if that is more.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&RotorHelper::m_queueSize, bytes),
                          MakeAutoChecker(bytes))
            .AddAttribute("BulkThreshold",
                          "A flow of this size or more is bulk, with opera and with by-size. "
                          "Sourced: Opera's simulator.",
                          UintegerValue(15'000'000),
                          MakeUintegerAccessor(&RotorHelper::m_bulkThreshold),
                          MakeBytesChecker(0, UNLIMITED))
            .AddAttribute("Hybrid",
                          "What a packet network beside the circuits carries. none: there is none. "
                          "circuit-first: frames for the racks to which no circuit is lit. "
                          "by-size: short flows.",
                          EnumValue(RotorHybrid::NONE),
                          MakeEnumAccessor<RotorHybrid>(&RotorHelper::m_hybrid),
                          MakeEnumChecker(RotorHybrid::NONE,
                                          "none",
                                          RotorHybrid::CIRCUIT_FIRST,
                                          "circuit-first",
                                          RotorHybrid::BY_SIZE,
                                          "by-size"))
            .AddAttribute("PacketRate",
                          "The rate of each rack's link to that packet network.",
                          DataRateValue(DataRate("1Gbps")),
                          MakeDataRateAccessor(&RotorHelper::m_packetRate),
                          MakeDataRateChecker());
    return tid;
}

RotorHelper::RotorHelper() = default;
RotorHelper::~RotorHelper() = default;

void
RotorHelper::DoDispose()
{
    if (m_fabric)
    {
        m_fabric->GetPackets().Dispose();
    }
    Topology::DoDispose();
}

void
RotorHelper::ConfigureParts()
{
    GetFactories().Configure(*m_controller);
}

Ptr<SteeringController>
RotorHelper::GetController() const
{
    return m_controller;
}

const CircuitSchedule&
RotorHelper::GetSchedule() const
{
    if (!m_fabric)
    {
        throw InputError("network", "has not been installed");
    }
    return m_fabric->GetSchedule();
}

RotorSettings
RotorHelper::GetSettings() const
{
    const bool usesExpander = m_routing->UsesExpander();
    if (usesExpander && m_hybrid == RotorHybrid::BY_SIZE)
    {
        throw InputError("network.hybrid",
                         "by-size sends short flows over the packet network, and this routing "
                         "sends them over circuits; choose one");
    }
    if (m_schedule->UsesSlot() && 2 * m_guardBand >= m_slot)
    {
        throw InputError("network.guard_band", "at both ends leaves nothing of network.slot");
    }
    FastRandom random;
    random.SetStream(0);
    TimeValue noticeDelay;
    m_controller->GetAttribute("NoticeDelay", noticeDelay);
    const Time outage =
        m_controller->GetLightOutage(GetFactories().Create<OcsDevice>()->GetSwitchingTime());
    return {.circuits = {.rule = m_schedule,
                         .request = {.racks = m_racks,
                                     .rotors = m_rotors,
                                     .slot = m_slot.GetTimeStep(),
                                     .hasPacketNetwork = m_hybrid == RotorHybrid::CIRCUIT_FIRST,
                                     .wantsExpander = usesExpander,
                                     .seed = random.Next()},
                         .hostsPerRack = m_hostsPerRack,
                         .outage = outage.GetTimeStep(),
                         .guardBand = m_guardBand.GetTimeStep(),
                         .isStaggered =
                             m_isStaggered.value_or(usesExpander) && !m_schedule->FollowsDemand(),
                         .noticeDelay = noticeDelay.Get()},
            .factories = GetFactories(),
            .results = GetResults(),
            .routing = m_routing,
            .hybrid = m_hybrid,
            .circuitRate = m_linkRate,
            .clockError = m_clockError.GetTimeStep(),
            .bulkThreshold = usesExpander || m_hybrid == RotorHybrid::BY_SIZE ? m_bulkThreshold : 0,
            .queueSize = m_queueSize,
            .hostQueueSize = m_hostQueueSize};
}

Topology::Shape
RotorHelper::GetShape() const
{
    const DataRate hostRate = m_hostRate.value_or(m_linkRate);
    LinkSettings::CheckRate(m_linkRate, "network.link_rate");
    LinkSettings::CheckRate(hostRate, "network.host_rate");
    LinkSettings::CheckRate(m_packetRate, "network.packet_rate");
    const Time outage = TimeStep(GetSettings().circuits.outage);
    const uint32_t hosts = CountHosts("network.racks", {m_racks, m_hostsPerRack});
    const Time frame =
        TimeStep(WireClock(hostRate)(GetFactories().Create<EthernetPort>()->GetMtu()));
    const Time latency = GetFactories().Create<PacketSwitch>()->GetLatency();
    // A window has to last through the wait for a circuit, unless frames have another way.
    const Time wait =
        m_hybrid == RotorHybrid::CIRCUIT_FIRST ? Time() : (m_slot + outage) * m_racks / m_rotors;
    constexpr uint64_t BYTES_PER_PORT = 2500;
    constexpr uint64_t BYTES_PER_PAIR = 500;
    const uint64_t portMemory = BYTES_PER_PORT * (2 * hosts + m_racks * (m_rotors + 2));
    return {.hosts = hosts,
            .hostsPerRack = m_hostsPerRack,
            .hostsPerPod = m_hostsPerRack,
            .hostRate = hostRate,
            .baseRoundTrip = (2 * (m_linkDelay + latency) + frame) * 4 + wait,
            .memory = portMemory + BYTES_PER_PAIR * m_racks * m_racks,
            .reorders = m_hybrid != RotorHybrid::NONE ||
                        m_routing->GetInstanceTypeId().GetName() != "ns3::photonic::DirectRouting",
            .portMemory = portMemory};
}

void
RotorHelper::Check() const
{
    Topology::Check();
    auto& results = *GetResults();
    Equipment planned{};
    planned.ocsPorts = uint64_t{m_racks} * m_rotors;
    planned.nominalRate = m_linkRate.GetBitRate();
    planned.hasMicrorings = m_controller->UsesMicrorings();
    GetFactories().Create<PowerModel>()->Check(planned, results);
    EnumValue<SwitchKind> kind;
    m_controller->GetAttribute("Device", kind);
    if (const auto& device = GetSwitchPreset(kind.Get()); m_racks > device.ports)
    {
        results.Warn("network.racks needs an OCS of " + std::to_string(m_racks) +
                     " ports, but steering.device \"" + device.name + "\" has at most " +
                     std::to_string(device.ports));
    }
    if (m_hybrid == RotorHybrid::NONE)
    {
        results.WarnIfSet(*this, {"PacketRate"}, "network.hybrid is none");
    }
    if (!m_routing->UsesExpander() && m_hybrid != RotorHybrid::BY_SIZE)
    {
        results.WarnIfSet(*this, {"BulkThreshold"}, "only opera and by-size tell flows apart");
    }
    if (!m_schedule->UsesSlot())
    {
        results.WarnIfSet(*this, {"Slot"}, "the schedule gives each slot's length");
    }
    if (m_schedule->FollowsDemand())
    {
        results.WarnIfSet(*this, {"Stagger"}, "the OCSs take up each new plan together");
    }
    else if (m_rotors == 1)
    {
        results.WarnIfSet(*this, {"Stagger"}, "there is only one OCS");
    }
    if (m_clockError > m_guardBand)
    {
        results.Warn("network.clock_error exceeds network.guard_band, so frames can be sent into "
                     "the dark");
    }
    results.WarnIfSet(*GetFactories().Create<PacketSwitch>(),
                      {"RoutingUnit", "FlowletGap"},
                      "on a rotor network, network.routing alone chooses a frame's way");
    const std::set<std::string> read{"OutageTime", "Device", "RelockTime", "NoticeDelay"};
    std::vector<std::string> idle;
    for (size_t i = 0; i < SteeringController::GetTypeId().GetAttributeN(); ++i)
    {
        if (const auto name = SteeringController::GetTypeId().GetAttribute(i).name;
            !read.contains(name))
        {
            idle.push_back(name);
        }
    }
    results.WarnIfSet(*m_controller, idle, "a rotor network's circuits follow network.schedule");
    if (m_controller->GetLightOutage(Seconds(0)) == m_controller->GetLightOutage(Seconds(1)))
    {
        results.WarnIfSet(*GetFactories().Create<OcsDevice>(),
                          {"SwitchingTime"},
                          "steering.outage_time or steering.device takes its place");
    }
}

void
RotorHelper::CheckSettings(const TransportTraits& transport, Results& results)
{
    const uint32_t mtu = GetFactories().Create<EthernetPort>()->GetMtu();
    RotorFabric::CheckFrameFits(
        GetSettings(),
        transport.longestPacket.value_or(EthernetDevice::GetWireBytes(mtu)));
    if (!transport.hearsOfCircuits)
    {
        results.WarnIfSet(*m_controller,
                          {"NoticeDelay"},
                          "the transport does not hear of circuits");
    }
}

void
RotorHelper::CheckLossless() const
{
    if (m_clockError > m_guardBand)
    {
        throw InputError("network.clock_error",
                         "exceeds network.guard_band, so frames would be sent into the dark, "
                         "which the lossless transport cannot recover from");
    }
    StringValue sharedBuffer;
    GetFactories().Create<PacketSwitch>()->GetAttribute("SharedBuffer", sharedBuffer);
    if (!IsAuto(sharedBuffer))
    {
        throw InputError("network.shared_buffer",
                         "could drop packets of the lossless transport, which on a rotor network "
                         "reserves room in each port's own network.queue_size");
    }
    const auto why = "the lossless transport cuts its own packets, and never overfills a queue";
    GetResults()->WarnIfSet(*this, {"HostQueueSize"}, why);
    GetResults()->WarnIfSet(*GetFactories().Create<EthernetPort>(),
                            {"Mtu", "EcnThreshold", "EcnMaxThreshold", "EcnProbability"},
                            why);
    GetResults()->WarnIfSet(*GetFactories().Create<PacketSwitch>(),
                            {"SharedBufferAlpha", "PriorityWeights"},
                            why);
    GetResults()->WarnIfSet(*GetResults(), {"Tcp"}, why);
    GetResults()->WarnIfSet(*GetFactories().Create<LosslessTransport>(),
                            {"Credits", "SwitchQueues", "VirtualChannels"},
                            "on a rotor network, senders reserve room in the next queue");
}

NetworkGraph
RotorHelper::Draw() const
{
    NetworkGraph graph;
    graph.AddHosts(m_racks * m_hostsPerRack);
    for (uint32_t rotor = 0; rotor < m_rotors; ++rotor)
    {
        graph.AddOcs(false);
    }
    IntList tors;
    for (uint32_t rack = 0; rack < m_racks; ++rack)
    {
        tors.push_back(graph.AddSwitch("tor", 1, static_cast<int32_t>(rack)));
        for (uint32_t host = 0; host < m_hostsPerRack; ++host)
        {
            graph.Connect(rack * m_hostsPerRack + host, tors[rack], {m_hostRate});
        }
        for (uint32_t rotor = 0; rotor < m_rotors; ++rotor)
        {
            // ToRs allow for the way to the OCS, which is as if all of the delay came after it.
            const uint32_t uplink = graph.Attach(tors[rack], rotor, {m_linkRate, Time()});
            graph.SetReceiveDelay(uplink, m_linkDelay.GetTimeStep());
        }
    }
    if (m_hybrid != RotorHybrid::NONE)
    {
        const uint32_t core = graph.AddSwitch("core", 2);
        for (const uint32_t tor : tors)
        {
            graph.Connect(tor, core, {m_packetRate});
        }
    }
    graph.Complete(m_linkRate, m_linkDelay);
    return graph;
}

std::vector<Ptr<EthernetDevice>>
RotorHelper::Build(const NodeContainer& hosts)
{
    m_fabric = std::make_unique<RotorFabric>(Draw(), hosts, GetLinks(), GetSettings(), m_listeners);
    return m_fabric->GetPackets().GetHostDevices();
}

int64_t
RotorHelper::AssignStreams(int64_t stream)
{
    Install();
    // The first is the schedule's and the clocks', which are drawn before anything is built.
    return 1 + m_fabric->GetPackets().AssignStreams(stream + 1);
}

CircuitControl*
RotorHelper::GetCircuitControl() const
{
    return const_cast<RotorHelper*>(this);
}

bool
RotorHelper::RunsLive() const
{
    return true;
}

void
RotorHelper::Subscribe(CircuitListener* listener)
{
    m_listeners.push_back(listener);
}

void
RotorHelper::SetWatch(Watch)
{
    // Every two racks meet in each cycle, so the schedule cannot keep traffic from arriving.
}

Topology::IdlePath
RotorHelper::GetIdlePath(uint32_t source, uint32_t destination) const
{
    const Time latency = m_fabric->GetPackets().GetSwitches()[0]->GetLatency();
    const auto host = static_cast<double>(m_hostRate.value_or(m_linkRate).GetBitRate());
    const auto circuit = static_cast<double>(m_linkRate.GetBitRate());
    if (source / m_hostsPerRack == destination / m_hostsPerRack)
    {
        return {2 * m_linkDelay + latency, host, 1 / host};
    }
    return {3 * m_linkDelay + 2 * latency,
            std::min(host, circuit),
            1 / host + 1 / std::max(host, circuit)};
}

Carrier&
RotorHelper::GetLosslessCarrier(const CreditSettings& settings)
{
    CheckLossless();
    Install();
    return m_fabric->GetLosslessCarrier(settings);
}

DropCounts
RotorHelper::GetDrops() const
{
    auto drops = Topology::GetDrops();
    return m_fabric ? drops += m_fabric->GetPackets().GetDrops() : drops;
}

void
RotorHelper::MeasurePower(PowerMeter& meter, Time) const
{
    m_fabric->GetPackets().MeasurePower(meter, m_controller->UsesMicrorings(), false);
}

void
RotorHelper::ReportFabric(Results& results, Time)
{
    m_fabric->Report(results);
}

} // namespace ns3::photonic
