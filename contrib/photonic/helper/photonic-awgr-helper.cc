// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-helper.h"

#include "detail/photonic-circuit-fabric-checks.h"

#include "ns3/boolean.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/photonic-awgr-net-device.h"
#include "ns3/photonic-awgr-report.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <cmath>

NS_LOG_COMPONENT_DEFINE("PhotonicAwgrHelper");

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrHelper);

TypeId
AwgrHelper::GetTypeId()
{
    // ns-3 finds construction values by their checker, so each attribute needs its own.
    const auto count = [] { return MakeUintegerChecker<uint32_t>(1, 256); };
    const auto delay = [] { return MakeTimeChecker(Seconds(0), MilliSeconds(100)); };
    static TypeId tid =
        TypeId("ns3::photonic::AwgrHelper")
            .SetParent<Topology>()
            .SetGroupName("Photonic")
            .AddAttribute("Switching",
                          "What a reservation is for. circuit: a whole message. packet: one "
                          "packet. segment: one packet, as far as the destination or else the "
                          "furthest buffer with room.",
                          EnumValue(AwgrSwitching::SEGMENT),
                          MakeEnumAccessor<AwgrSwitching>(&AwgrHelper::m_switching),
                          MakeEnumChecker(AwgrSwitching::SEGMENT,
                                          "segment",
                                          AwgrSwitching::PACKET,
                                          "packet",
                                          AwgrSwitching::CIRCUIT,
                                          "circuit"))
            .AddAttribute("Channels",
                          "The WDM channels of a link, the hosts' links included.",
                          UintegerValue(5),
                          MakeUintegerAccessor(&AwgrHelper::m_channels),
                          count())
            .AddAttribute("ChannelRate",
                          "The rate of one channel, from 1 Mb/s to 100 Tb/s.",
                          DataRateValue(DataRate("320Gbps")),
                          MakeDataRateAccessor(&AwgrHelper::m_channelRate),
                          MakeDataRateChecker())
            .AddAttribute("PacketSize",
                          "The size of the packets that messages are cut into, and of a buffer "
                          "entry. An Ethernet frame is never cut, and takes the entries it needs.",
                          UintegerValue(4096),
                          MakeUintegerAccessor(&AwgrHelper::m_packetSize),
                          MakeBytesChecker(16, 1 << 30))
            .AddAttribute("Buffer",
                          "The size of a switch's buffer, rounded down to whole entries.",
                          UintegerValue(1 << 20),
                          MakeUintegerAccessor(&AwgrHelper::m_buffer),
                          MakeBytesChecker(0, UNLIMITED))
            .AddAttribute("BufferChannels",
                          "The channels into a buffer, and out of it. Each that leads out makes "
                          "its own reservations.",
                          UintegerValue(5),
                          MakeUintegerAccessor(&AwgrHelper::m_bufferChannels),
                          count())
            .AddAttribute("Cycle",
                          "The time that a reservation takes for each hop, each way, besides the "
                          "link's delay.",
                          TimeValue(NanoSeconds(1)),
                          MakeTimeAccessor(&AwgrHelper::m_cycle),
                          delay())
            .AddAttribute("LinkDelay",
                          "The propagation delay of every link, for data and reservations alike.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&AwgrHelper::m_linkDelay),
                          delay())
            .AddAttribute("ConversionDelay",
                          "The delay of data in the wavelength converter at a switch's input.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&AwgrHelper::m_conversionDelay),
                          delay())
            .AddAttribute("TuningDelay",
                          "The time that a converter takes to change its wavelength, from when "
                          "the confirmation passes it. The source waits for the slowest.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&AwgrHelper::m_tuningDelay),
                          delay())
            .AddAttribute("BufferDelay",
                          "The conversion of a stored packet to electronics and back.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&AwgrHelper::m_bufferDelay),
                          delay())
            .AddAttribute("Transfers",
                          "The circuits that a host may be reserving or using at once. auto is "
                          "one for each channel.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&AwgrHelper::m_transfers, count()),
                          MakeAutoChecker(count()))
            .AddAttribute("Reservations",
                          "The reservations that a host may have under way at once. "
                          "With 1, a refused packet holds up those behind it.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&AwgrHelper::m_reservations),
                          count())
            .AddAttribute("OneMessageAtATime",
                          "Whether a host's next message or frame waits until all of the one "
                          "before has left.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&AwgrHelper::m_oneMessageAtATime),
                          MakeBooleanChecker())
            .AddAttribute("Retry",
                          "How long a source waits after a failed reservation.",
                          StringValue("random"),
                          MakeComponentAccessor(&AwgrHelper::m_retry),
                          MakeComponentChecker<AwgrRetry>())
            .AddAttribute("RetryDelay",
                          "The scale of that wait. With 0 the source tries again at once.",
                          TimeValue(NanoSeconds(20)),
                          MakeTimeAccessor(&AwgrHelper::m_retryDelay),
                          delay());
    return tid;
}

void
AwgrHelper::ConfigureParts()
{
    GetFactories().Configure(*m_power);
}

AwgrSettings
AwgrHelper::GetSettings() const
{
    if (m_channelRate < DataRate("1Mbps") || m_channelRate > DataRate("100000Gbps"))
    {
        throw InputError("network.channel_rate",
                         "is ",
                         m_channelRate,
                         "; it must be from 1 Mb/s to 100 Tb/s");
    }
    if (m_switching == AwgrSwitching::SEGMENT && m_buffer < m_packetSize)
    {
        throw InputError("network.buffer",
                         m_buffer,
                         " bytes is smaller than a packet (packet_size is ",
                         m_packetSize,
                         " bytes); for no buffers, set switching to \"packet\"");
    }
    return {.switching = m_switching,
            .channels = m_channels,
            .channelRate = m_channelRate,
            .packetSize = m_packetSize,
            .bufferEntries = CountBufferEntries(m_buffer, m_packetSize),
            .bufferChannels = m_bufferChannels,
            .cycle = m_cycle,
            .linkDelay = m_linkDelay,
            .conversionDelay = m_conversionDelay,
            .tuningDelay = m_tuningDelay,
            .bufferDelay = m_bufferDelay,
            .transfers = m_transfers.value_or(m_channels),
            .reservations = m_reservations,
            .oneMessageAtATime = m_oneMessageAtATime,
            .retry = m_retry,
            .retryDelay = m_retryDelay,
            .longestPath = GetOutline().longestPath};
}

Topology::Shape
AwgrHelper::GetShape() const
{
    const auto settings = GetSettings();
    const auto outline = GetOutline();
    const Time oneWay = (2 * m_cycle + 3 * m_linkDelay + m_conversionDelay) * outline.longestPath +
                        m_tuningDelay + TimeStep(WireClock(m_channelRate)(m_packetSize));
    const uint64_t circuits =
        uint64_t{outline.hosts} * settings.transfers + outline.buffers * m_bufferChannels;
    const uint64_t memory = outline.hosts * uint64_t{2000} +
                            outline.links * (160 + 12 * m_channels) +
                            circuits * (250 + uint64_t{8} * outline.longestPath);
    return {outline.hosts,
            outline.hostsPerRack,
            outline.hostsPerPod,
            m_channelRate * uint64_t{m_channels},
            2 * oneWay,
            memory,
            settings.transfers > 1 || m_switching == AwgrSwitching::SEGMENT};
}

void
AwgrHelper::Check() const
{
    Topology::Check();
    WarnOfQueueRecords(*this);
    const auto results = GetResults();
    const bool isSegment = m_switching == AwgrSwitching::SEGMENT;
    if (!isSegment || GetOutline().buffers == 0)
    {
        const auto* why =
            isSegment ? "no switch has a buffer" : "only segment switching has buffers";
        results->WarnIfSet(*this, {"Buffer", "BufferChannels", "BufferDelay"}, why);
        results->WarnIfSet(*m_power, {"BufferWPerMib", "BufferPjPerBit"}, why);
    }
    for (const auto* placing : {"BufferEvery", "BufferOffset", "BufferLevels"})
    {
        if (TypeId::AttributeInformation info;
            !isSegment && GetInstanceTypeId().LookupAttributeByName(placing, &info))
        {
            results->WarnIfSet(*this, {placing}, "only segment switching has buffers");
        }
    }
    if (m_transfers.value_or(m_channels) == 1)
    {
        results->WarnIfSet(*this,
                           {"Reservations", "OneMessageAtATime"},
                           "a host makes one transfer at a time");
    }
    const double ticks = 8.0 * m_packetSize * static_cast<double>(Seconds(1).GetTimeStep()) /
                         static_cast<double>(m_channelRate.GetBitRate());
    if (m_switching != AwgrSwitching::CIRCUIT && std::ceil(ticks - 1e-3) > 1.01 * ticks)
    {
        results->Warn("network.packet_size: a packet's time at this channel_rate is rounded up by "
                      "more than 1%, to whole steps of the clock");
    }
}

void
AwgrHelper::CheckLossless() const
{
    WarnOfIdleDevices(*this, AwgrNetDevice::GetTypeId());
    if (m_switching == AwgrSwitching::CIRCUIT)
    {
        GetResults()->WarnIfSet(*this, {"PacketSize"}, "a circuit carries a whole message");
    }
}

Topology::IdlePath
AwgrHelper::GetIdlePath(uint32_t source, uint32_t destination) const
{
    const auto& wiring = m_fabric->GetEngine().GetWiring();
    uint32_t links = 1;
    for (uint32_t node = wiring.GetLinks()[source].target; node != destination; ++links)
    {
        node = wiring.GetLinks()[wiring.Route(node, destination, 0).first].target;
    }
    // The reservation goes there and back before the light sets out.
    return {(2 * m_cycle + 3 * m_linkDelay) * links + m_conversionDelay * (links - 1),
            static_cast<double>(m_channelRate.GetBitRate()) *
                std::min(m_transfers.value_or(m_channels), m_channels),
            0};
}

std::vector<Ptr<EthernetDevice>>
AwgrHelper::Build(const NodeContainer& hosts)
{
    NS_LOG_INFO(GetInstanceTypeId().GetName()
                << " builds links of " << m_channels << " channels at " << m_channelRate);
    m_fabric = GetFactories().Create<AwgrFabric>();
    m_fabric->Build(GetSettings(), MakeWiring(), hosts, GetLinks());
    return {m_fabric->GetHostDevices().begin(), m_fabric->GetHostDevices().end()};
}

Ptr<AwgrFabric>
AwgrHelper::GetFabric() const
{
    return m_fabric;
}

Ptr<AwgrPower>
AwgrHelper::GetPowerModel() const
{
    return m_power;
}

int64_t
AwgrHelper::AssignStreams(int64_t stream)
{
    Install();
    m_fabric->GetEngine().SetStream(stream);
    return 1;
}

Carrier&
AwgrHelper::GetLosslessCarrier(const CreditSettings&)
{
    Install();
    return *m_fabric;
}

void
AwgrHelper::MeasurePower(PowerMeter& meter, Time) const
{
    m_power->Measure(m_fabric->GetEngine()).AddTo(meter);
}

void
AwgrHelper::ReportFabric(Results& results, Time duration)
{
    ReportAwgr(*m_fabric, *m_power, GetLinks(), duration, results);
}

} // namespace ns3::photonic
