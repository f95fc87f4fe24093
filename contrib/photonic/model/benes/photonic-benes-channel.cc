// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-channel.h"

#include "photonic-benes-channel-core.h"
#include "photonic-benes-net-device.h"

#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-json.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesChannel);

namespace
{

constexpr int64_t AUTOMATIC_STREAM = -1;
constexpr uint64_t MIN_WAVELENGTH_RATE = 1'000'000;
constexpr uint64_t MAX_WAVELENGTH_RATE = 1'000'000'000'000;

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
BenesChannel::Attach(Ptr<BenesNetDevice> device)
{
    if (!m_core)
    {
        Validate();
        m_core = std::make_unique<Core>(*this);
        m_circuits.resize(m_ports);
        m_bursts.resize(m_ports);
        if (!m_hasStreams)
        {
            m_arbiter->SetStream(AUTOMATIC_STREAM);
            m_routing->SetStream(AUTOMATIC_STREAM);
        }
    }
    if (m_devices.size() == m_circuits.size())
    {
        throw InputError("network.ports", "all ", m_circuits.size(), " ports are taken");
    }
    device->SetChannel(this, m_devices.size());
    m_devices.push_back(device);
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
