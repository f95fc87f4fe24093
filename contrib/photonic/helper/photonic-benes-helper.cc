// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-helper.h"

#include "../model/benes/detail/photonic-benes-report.h"
#include "detail/photonic-circuit-fabric-checks.h"

#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/photonic-benes-net-device.h"
#include "ns3/photonic-components.h"

NS_LOG_COMPONENT_DEFINE("PhotonicBenesHelper");

namespace ns3::photonic
{

PHOTONIC_REGISTER(BenesHelper,
                  "benes",
                  "One bufferless Benes switch of Mach-Zehnder interferometers, with a host on "
                  "every port (Kynigos et al. 2021).",
                  BenesChannel::GetTypeId(),
                  BenesNetDevice::GetTypeId(),
                  BenesOptics::GetTypeId());

TypeId
BenesHelper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesHelper")
            .SetParent<Topology>()
            .SetGroupName("Photonic")
            .AddConstructor<BenesHelper>()
            .AddAttribute("RecordedPaths",
                          "How many of the first paths are written to lit_paths.csv, if links are "
                          "recorded. Paths that are lit together are not parted.",
                          UintegerValue(1000),
                          MakeUintegerAccessor(&BenesHelper::m_pathLimit),
                          MakeUintegerChecker<uint64_t>(0, 1'000'000'000));
    return tid;
}

void
BenesHelper::ConfigureParts()
{
    GetFactories().Configure(*m_channel);
    GetFactories().Configure(*m_channel->GetOptics());
}

void
BenesHelper::SetChannelAttribute(const std::string& name, const AttributeValue& value)
{
    m_channel->SetAttribute(name, value);
}

Ptr<BenesChannel>
BenesHelper::GetChannel() const
{
    return m_channel;
}

Topology::Shape
BenesHelper::GetShape() const
{
    m_channel->Validate();
    const uint32_t ports = m_channel->GetPorts();
    const uint64_t bytesPerPair = 64 + ports / 2 * sizeof(BenesPath);
    return {ports,
            ports,
            ports,
            m_channel->GetPortRate(),
            m_channel->GetRoundTrip(),
            bytesPerPair * ports * ports};
}

void
BenesHelper::Check() const
{
    Topology::Check();
    WarnOfQueueRecords(*this);
    if (m_channel->GetSwitching() == BenesChannel::CIRCUIT)
    {
        GetResults()->WarnIfSet(*m_channel, {"SegmentSize"}, "circuits have no slots");
    }
    BooleanValue recordsLinks;
    GetResults()->GetAttribute("Links", recordsLinks);
    if (!recordsLinks.Get())
    {
        GetResults()->WarnIfSet(*this, {"RecordedPaths"}, "record.links is false");
    }
}

void
BenesHelper::CheckLossless() const
{
    WarnOfIdleDevices(*this, BenesNetDevice::GetTypeId());
}

Topology::IdlePath
BenesHelper::GetIdlePath(uint32_t, uint32_t) const
{
    return {m_channel->GetIdleLatency(),
            static_cast<double>(m_channel->GetPortRate().GetBitRate()),
            0};
}

int64_t
BenesHelper::AssignStreams(int64_t stream)
{
    return m_channel->AssignStreams(stream);
}

Carrier&
BenesHelper::GetLosslessCarrier(const CreditSettings&)
{
    return *m_channel;
}

std::vector<Ptr<EthernetDevice>>
BenesHelper::Build(const NodeContainer& hosts)
{
    NS_LOG_INFO("A switch of " << hosts.GetN() << " ports at " << m_channel->GetPortRate());
    auto& links = GetLinks();
    const uint32_t fabric = links.AddNode("benes", 1, 0);
    std::vector<Ptr<EthernetDevice>> devices;
    for (uint32_t host = 0; host < hosts.GetN(); ++host)
    {
        const auto device = GetFactories().Create<BenesNetDevice>();
        hosts.Get(host)->AddDevice(device);
        m_channel->Attach(device);
        devices.emplace_back(device);
        links.AddLink("host-benes", host, fabric, m_channel->GetPortRate());
        links.AddLink("benes-host", fabric, host, m_channel->GetPortRate());
    }
    m_channel->SetLoadCallback(MakeCallback(&BenesHelper::RecordLoad, this));
    if (GetResults()->GetOptions().links && m_pathLimit > 0)
    {
        m_channel->TraceConnectWithoutContext("PathLit",
                                              MakeCallback(&BenesHelper::RecordPath, this));
    }
    return devices;
}

void
BenesHelper::RecordLoad(uint32_t input, uint32_t output, Ticks begin, Ticks end, uint64_t bytes)
{
    GetLinks().Add(2 * input, begin, end, bytes);
    GetLinks().Add(2 * output + 1, begin, end, bytes);
}

void
BenesHelper::RecordPath(const BenesPath& path, Time begin, Time end)
{
    if (m_pathsRecorded >= m_pathLimit && begin != m_lastRecorded)
    {
        return;
    }
    ++m_pathsRecorded;
    m_lastRecorded = begin;
    GetResults()
        ->GetTable("lit_paths")
        ->Add(begin,
              end,
              path.input,
              path.GetOutput(),
              path.signature,
              path.crossings,
              path.barStates,
              m_channel->GetOptics()->GetLoss(path));
}

void
BenesHelper::MeasurePower(PowerMeter& meter, Time duration) const
{
    MeasureBenesPower({{PeekPointer(m_channel), m_channel->GetPorts()}}, duration, meter);
}

void
BenesHelper::ReportFabric(Results& results, Time duration)
{
    m_channel->FlushLoad(duration);
    results.GetSummary()["mean_switch_hops"] = 0;
    ReportBenes({{PeekPointer(m_channel), m_channel->GetPorts()}},
                GetLinks().GetLayerBytes("host-benes"),
                duration,
                results.GetSummary());
}

} // namespace ns3::photonic
