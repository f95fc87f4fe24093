// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-topology.h"

#include "ns3/log.h"
#include "ns3/photonic-host-stack.h"
#include "ns3/photonic-input-error.h"
#include "ns3/queue-disc.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"

#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicTopology");
NS_OBJECT_ENSURE_REGISTERED(Topology);

namespace
{

/// Add a choice of links to a list, with its number as its place unless it has one.
template <typename Choice>
void
Append(std::vector<Ptr<Choice>>& list, Ptr<Choice> choice, const std::string& name, bool isLate)
{
    if (isLate)
    {
        throw InputError(name, "must be added before the network is installed");
    }
    list.push_back(choice);
    if (choice->GetPlace().empty())
    {
        choice->SetPlace("[[" + name + "]] number " + std::to_string(list.size()));
    }
}

} // namespace

TypeId
Topology::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::Topology").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

void
Topology::DoDispose()
{
    m_hosts = {};
    m_devices.clear();
    Object::DoDispose();
}

uint32_t
Topology::CountHosts(const std::string& key, const std::vector<uint32_t>& factors)
{
    double hosts = 1;
    for (const auto factor : factors)
    {
        hosts *= factor;
    }
    if (hosts > MAX_HOSTS)
    {
        throw InputError(key, "gives ", FormatNumber(hosts), " hosts; the limit is ", MAX_HOSTS);
    }
    return static_cast<uint32_t>(hosts);
}

void
Topology::SetResults(Ptr<Results> results)
{
    m_results = results;
}

Ptr<Results>
Topology::GetResults() const
{
    return m_results;
}

void
Topology::Check() const
{
    if (!m_failures.empty() || !m_linkSettings.empty())
    {
        throw InputError(m_failures.empty() ? m_linkSettings[0]->GetPlace()
                                            : m_failures[0]->GetPlace(),
                         "is not available on rotor, Benes and AWGR networks");
    }
}

void
Topology::AddFailure(Ptr<Failure> failure)
{
    Append(m_failures, failure, "failure", m_hosts.GetN() > 0);
}

void
Topology::AddLinkSettings(Ptr<LinkSettings> settings)
{
    Append(m_linkSettings, settings, "link", m_hosts.GetN() > 0);
}

const std::vector<Ptr<Failure>>&
Topology::GetFailures() const
{
    return m_failures;
}

const std::vector<Ptr<LinkSettings>>&
Topology::GetLinkSettings() const
{
    return m_linkSettings;
}

std::optional<Time>
Topology::GetFirstLastingFailure() const
{
    std::optional<Time> first;
    for (const auto& failure : m_failures)
    {
        if (!failure->GetEnd())
        {
            first = Min(first.value_or(Time::Max()), failure->GetStart());
        }
    }
    return first;
}

std::string
Topology::ExplainCut(uint32_t, uint32_t) const
{
    return {};
}

void
Topology::Install()
{
    InstallGraph();
    GetDevices();
}

void
Topology::Install(const NodeContainer& hosts)
{
    if (m_hosts.GetN() > 0)
    {
        throw InputError("network", "is installed already, so it cannot be given other hosts");
    }
    InstallGraph(&hosts);
    GetDevices();
}

void
Topology::InstallGraph()
{
    if (m_hosts.GetN() == 0)
    {
        InstallGraph(nullptr);
    }
}

void
Topology::InstallGraph(const NodeContainer* hosts)
{
    m_shape = GetShape();
    Check();
    if (hosts && hosts->GetN() != m_shape.hosts)
    {
        throw InputError("network", "has ", m_shape.hosts, " hosts, but was given ", hosts->GetN());
    }
    NS_LOG_INFO("Installing " << GetInstanceTypeId() << " with " << m_shape.hosts << " hosts");
    WarnUnlessPicoseconds();
    hosts ? m_hosts.Add(*hosts) : m_hosts.Create(m_shape.hosts);
    for (uint32_t host = 0; host < m_shape.hosts; ++host)
    {
        m_links.AddNode("host", 0, m_shape.GetPod(host));
    }
    if (!BuildGraph(m_hosts))
    {
        BuildDevices();
    }
    m_links.Start(*m_results);
    AssignStreams(0);
    // The network points back here, so this object has to last as long as the simulation.
    Simulator::ScheduleDestroy(&Topology::Dispose, Ptr(this));
}

bool
Topology::BuildGraph(const NodeContainer&)
{
    return false;
}

void
Topology::BuildDevices()
{
    m_devices = Build(m_hosts);
    for (uint32_t host = 0; host < m_hosts.GetN(); ++host)
    {
        m_devices[host]->SetHost(host);
        if (m_results->GetOptions().pcap)
        {
            m_devices[host]->EnablePcap(m_results->GetFolder() + "/host-" + std::to_string(host) +
                                        ".pcap");
        }
    }
}

const std::vector<Ptr<EthernetDevice>>&
Topology::GetDevices() const
{
    if (m_devices.size() < m_hosts.GetN())
    {
        const_cast<Topology*>(this)->BuildDevices();
    }
    return m_devices;
}

PacketFabric*
Topology::GetPacketFabric()
{
    return nullptr;
}

CircuitControl*
Topology::GetCircuitControl() const
{
    return nullptr;
}

Topology::IdlePath
Topology::GetIdlePath(uint32_t source, uint32_t) const
{
    return {Time(), static_cast<double>(m_shape.GetHostRate(source).GetBitRate()), 0};
}

void
Topology::InstallInternet()
{
    Install();
    if (!std::exchange(m_hasInternet, true))
    {
        for (const auto& device : m_devices)
        {
            InstallHostStack(device);
        }
    }
}

const NodeContainer&
Topology::GetHosts() const
{
    return m_hosts;
}

NetDeviceContainer
Topology::GetHostDevices() const
{
    NetDeviceContainer devices;
    for (const auto& device : GetDevices())
    {
        devices.Add(device);
    }
    return devices;
}

Ptr<EthernetDevice>
Topology::GetHostDevice(uint32_t host) const
{
    return GetDevices().at(host);
}

void
Topology::CheckLossless() const
{
}

Carrier&
Topology::GetNativeCarrier(const CreditSettings& settings)
{
    return GetLosslessCarrier(settings);
}

bool
Topology::WantsDemand() const
{
    return false;
}

void
Topology::DeclareJob(uint32_t, const std::vector<HostDemand>&)
{
}

void
Topology::NotifyJobStart(uint32_t)
{
}

void
Topology::NotifyJobEnd(uint32_t)
{
}

StallObserver*
Topology::GetStallObserver()
{
    return nullptr;
}

DropCounts
Topology::GetDrops() const
{
    DropCounts drops;
    for (const auto& device : m_devices)
    {
        drops += device->GetDrops();
        const auto control = device->GetNode()->GetObject<TrafficControlLayer>();
        if (const auto disc = control ? control->GetRootQueueDiscOnDevice(device) : nullptr)
        {
            drops[DropCause::QUEUE_DISC] += disc->GetStats().nTotalDroppedPackets;
        }
    }
    return drops;
}

LinkRecorder&
Topology::GetLinks()
{
    return m_links;
}

const LinkRecorder&
Topology::GetLinks() const
{
    return m_links;
}

void
Topology::MeasurePower(PowerMeter&, Time) const
{
}

PowerUse
Topology::GetPowerUse(Time duration) const
{
    PowerMeter meter;
    MeasurePower(meter, duration);
    return meter.GetTotal();
}

void
Topology::Report(Time duration)
{
    auto& summary = m_results->GetSummary();
    const auto drops = GetDrops();
    summary["frames_dropped"] = drops.GetTotal();
    for (size_t cause = 0; cause < DROP_CAUSE_NAMES.size(); ++cause)
    {
        summary["drops"][DROP_CAUSE_NAMES[cause]] = drops.counts[cause];
    }
    // Every run has these keys; the fabrics that they apply to fill them in.
    summary["reconfigurations"] = 0;
    summary["mean_switch_hops"] = Json();
    summary["core_bytes"] = Json();
    summary["contended_flow_share"] = Json();
    ReportFabric(*m_results, duration);
    m_links.Report(*m_results, duration);
}

} // namespace ns3::photonic
