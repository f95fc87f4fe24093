// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-channel.h"

#include "../optics/detail/photonic-stations.h"
#include "photonic-benes-channel-core.h"
#include "photonic-benes-net-device.h"

#include "ns3/arp-cache.h"
#include "ns3/arp-l3-protocol.h"
#include "ns3/enum.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-json.h"
#include "ns3/simulator.h"

#include <algorithm>

NS_LOG_COMPONENT_DEFINE("PhotonicBenesChannel");

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesChannel);

namespace
{

constexpr int64_t AUTOMATIC_STREAM = -1;
constexpr uint64_t MIN_WAVELENGTH_RATE = 1'000'000;
constexpr uint64_t MAX_WAVELENGTH_RATE = 1'000'000'000'000;

/// @return a device's IPv4 interface, if it has one with an address
Ptr<Ipv4Interface>
FindInterface(Ptr<NetDevice> device)
{
    const auto ipv4 = device->GetNode()->GetObject<Ipv4L3Protocol>();
    const int32_t index = ipv4 ? ipv4->GetInterfaceForDevice(device) : -1;
    return index >= 0 && ipv4->GetNAddresses(index) > 0 ? ipv4->GetInterface(index) : nullptr;
}

} // namespace

TypeId
BenesChannel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesChannel")
            .SetParent<Channel>()
            .SetGroupName("Photonic")
            .AddConstructor<BenesChannel>()
            .AddAttribute("Ports",
                          "The radix of the switch, a power of two. Each port has one host.",
                          UintegerValue(16),
                          MakeUintegerAccessor(&BenesChannel::m_ports),
                          MakeUintegerChecker<uint32_t>(2, BENES_MAX_PORTS))
            .AddAttribute("Wavelengths",
                          "The wavelengths of a port. A flow uses them all at once.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&BenesChannel::m_wavelengths),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("WavelengthRate",
                          "The rate of one wavelength, from 1 Mb/s to 1 Tb/s.",
                          DataRateValue(DataRate("16Gbps")),
                          MakeDataRateAccessor(&BenesChannel::m_wavelengthRate),
                          MakeDataRateChecker())
            .AddAttribute("LinkDelay",
                          "The delay of the fibre between a host and the switch. Data crosses two.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&BenesChannel::m_linkDelay),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("Routing",
                          "How a path through the fabric is chosen.",
                          StringValue("m_b"),
                          MakeComponentAccessor(&BenesChannel::m_routing),
                          MakeComponentChecker<BenesRouting>())
            .AddAttribute("Switching",
                          "Whether a path is held for a whole flow or for one time slot.",
                          EnumValue(TDM),
                          MakeEnumAccessor<Switching>(&BenesChannel::m_switching),
                          MakeEnumChecker(TDM, "tdm", CIRCUIT, "circuit"))
            .AddAttribute("SegmentSize",
                          "With tdm, a slot lasts as long as a port takes to send this much.",
                          UintegerValue(100'000),
                          MakeUintegerAccessor(&BenesChannel::m_segmentSize),
                          MakeBytesChecker(1, 10'000'000'000))
            .AddAttribute("Arbiter",
                          "How the flows that get a path are chosen.",
                          StringValue("random"),
                          MakeComponentAccessor(&BenesChannel::m_arbiter),
                          MakeComponentChecker<BenesArbiter>())
            .AddAttribute("TuningTime",
                          "The time at the start of every slot or circuit in which the MZIs settle "
                          "and nothing is sent: about 3 ns electrically, microseconds thermally.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&BenesChannel::m_tuningTime),
                          MakeTimeChecker(Seconds(0), Seconds(10)))
            .AddTraceSource("PathLit",
                            "A path has been granted, from one time to another.",
                            MakeTraceSourceAccessor(&BenesChannel::m_pathLit),
                            "ns3::photonic::BenesChannel::PathLitTracedCallback");
    return tid;
}

BenesChannel::BenesChannel()
    : m_optics(CreateObject<BenesOptics>())
{
}

BenesChannel::~BenesChannel() = default;

void
BenesChannel::DoDispose()
{
    m_devices.clear();
    m_load.Nullify();
    m_sink = nullptr;
    m_pathLit = {};
    Channel::DoDispose();
}

void
BenesChannel::Validate() const
{
    BenesFabric::CheckPorts(m_ports);
    if (const auto rate = m_wavelengthRate.GetBitRate();
        rate < MIN_WAVELENGTH_RATE || rate > MAX_WAVELENGTH_RATE)
    {
        throw InputError("network.wavelength_rate",
                         "must be from 1Mbps to 1Tbps, not ",
                         rate,
                         "bps");
    }
    if (m_switching == CIRCUIT)
    {
        if (m_routing->Rearranges())
        {
            throw InputError("network.routing",
                             "this routing moves live paths, which would lose their light; it "
                             "needs switching = \"tdm\"");
        }
        return;
    }
    const Time slot = TimeStep(WireClock(GetPortRate())(m_segmentSize));
    if (slot.IsZero())
    {
        throw InputError("network.segment_size", "its slot is shorter than a step of the clock");
    }
    if (GetSlotBytes() < 1)
    {
        throw InputError("network.tuning_time",
                         ToSeconds(m_tuningTime) * 1e9,
                         " ns leaves nothing of a slot of ",
                         ToSeconds(slot) * 1e9,
                         " ns; shorten it, raise segment_size, or use switching = \"circuit\"");
    }
}

void
BenesChannel::Open()
{
    if (!m_core)
    {
        Validate();
        m_core = std::make_unique<Core>(*this);
        m_core->stations = std::make_shared<Stations>(*this);
        m_circuits.resize(m_ports);
        m_bursts.resize(m_ports);
        if (!m_hasStreams)
        {
            m_arbiter->SetStream(AUTOMATIC_STREAM);
            m_routing->SetStream(AUTOMATIC_STREAM);
        }
    }
}

void
BenesChannel::Attach(Ptr<BenesNetDevice> device)
{
    if (device->GetChannel() || !device->GetNode())
    {
        throw InputError("BenesNetDevice",
                         device->GetNode() ? "is attached twice" : "needs a node before Attach");
    }
    Open();
    if (m_devices.size() == m_circuits.size())
    {
        throw InputError("network.ports", "all ", m_circuits.size(), " ports are taken");
    }
    if (m_devices.empty())
    {
        Simulator::ScheduleNow(&BenesChannel::FollowAddresses, Ptr(this));
    }
    device->SetChannel(this, m_devices.size());
    m_devices.push_back(device);
}

void
BenesChannel::FollowAddresses()
{
    std::unordered_map<uint32_t, uint32_t> ports;
    bool isRenumbered = false;
    bool hasStations = false;
    for (uint32_t port = 0; port < m_devices.size(); ++port)
    {
        const auto& device = m_devices[port];
        const auto interface = FindInterface(device);
        const bool isUplink = std::ranges::count(m_uplinks, port) > 0;
        const uint32_t host =
            interface ? GetHostNumber(interface->GetAddress(0).GetLocal()) : device->GetHost();
        ports[host] = port;
        isRenumbered |= host != port && !isUplink;
        hasStations |= device->NeedsArp();
    }
    // With SetUplinks, hosts need no gateway, so ARP would ask for addresses beyond the switch.
    if (isRenumbered && !hasStations && !m_uplinks.empty() && !ports.contains(NO_HOST))
    {
        m_core->portsOfHosts = ports;
        return;
    }
    for (const auto& device : m_devices)
    {
        const auto interface = FindInterface(device);
        if ((isRenumbered || hasStations) && interface && !device->NeedsArp())
        {
            NS_LOG_INFO("Node " << device->GetNode()->GetId() << " has an address of its own");
            device->EnableArp();
            const auto arp = device->GetNode()->GetObject<ArpL3Protocol>();
            interface->SetArpCache(arp->CreateCache(device, interface));
        }
    }
    m_core->portsOfHosts = isRenumbered ? ports : decltype(ports)();
}

void
BenesChannel::SetUplinks(const std::vector<uint32_t>& ports)
{
    for (const auto port : ports)
    {
        if (port >= m_devices.size())
        {
            throw InputError("BenesChannel::SetUplinks", "port ", port, " has no device");
        }
    }
    m_uplinks = ports;
}

int64_t
BenesChannel::AssignStreams(int64_t stream)
{
    m_hasStreams = true;
    m_arbiter->SetStream(stream);
    m_routing->SetStream(stream + 1);
    return 2;
}

uint32_t
BenesChannel::GetPorts() const
{
    return m_ports;
}

uint32_t
BenesChannel::GetWavelengths() const
{
    return m_wavelengths;
}

DataRate
BenesChannel::GetPortRate() const
{
    return {m_wavelengthRate.GetBitRate() * m_wavelengths};
}

BenesChannel::Switching
BenesChannel::GetSwitching() const
{
    return m_switching;
}

Time
BenesChannel::GetIdleLatency() const
{
    // A flow that finds its slot lit waits for no tuning.
    return 2 * m_linkDelay + (m_switching == CIRCUIT ? m_tuningTime : Time());
}

Time
BenesChannel::GetRoundTrip() const
{
    const WireClock clock(GetPortRate());
    // Each way, a frame may wait out one slot or circuit and be the last in its own.
    const Time turn = m_switching == TDM
                          ? TimeStep(clock(m_segmentSize))
                          : m_tuningTime + TimeStep(clock(EthernetDevice::GetWireBytes(1500)));
    return 4 * (turn + m_linkDelay);
}

Ptr<BenesOptics>
BenesChannel::GetOptics() const
{
    return m_optics;
}

const BenesMeter&
BenesChannel::GetMeter() const
{
    return m_core->meter;
}

const BenesQueues&
BenesChannel::GetQueues() const
{
    return m_core->queues;
}

uint64_t
BenesChannel::GetFlowCount() const
{
    return m_core->flows;
}

std::size_t
BenesChannel::GetNDevices() const
{
    return m_devices.size();
}

Ptr<NetDevice>
BenesChannel::GetDevice(std::size_t port) const
{
    return m_devices.at(port);
}

} // namespace ns3::photonic
