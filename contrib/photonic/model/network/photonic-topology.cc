// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-topology.h"

#include "ns3/photonic-host-stack.h"
#include "ns3/photonic-input-error.h"
#include "ns3/queue-disc.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"

#include <utility>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Topology);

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
Topology::Install()
{
    if (m_hosts.GetN() > 0)
    {
        return;
    }
    const auto shape = GetShape();
    WarnUnlessPicoseconds();
    m_hosts.Create(shape.hosts);
    for (uint32_t host = 0; host < shape.hosts; ++host)
    {
        m_links.AddNode("host", 0, host / shape.hostsPerPod);
    }
    m_devices = Build(m_hosts);
    m_links.Start(*m_results);
    for (uint32_t host = 0; host < shape.hosts; ++host)
    {
        m_devices[host]->SetHost(host);
        if (m_results->GetOptions().pcap)
        {
            m_devices[host]->EnablePcap(m_results->GetFolder() + "/host-" + std::to_string(host) +
                                        ".pcap");
        }
    }
    AssignStreams(0);
    // The network points back here, so this object has to last as long as the simulation.
    Simulator::ScheduleDestroy(&Topology::Dispose, Ptr(this));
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
    for (const auto& device : m_devices)
    {
        devices.Add(device);
    }
    return devices;
}

Ptr<EthernetDevice>
Topology::GetHostDevice(uint32_t host) const
{
    return m_devices.at(host);
}

void
Topology::CheckLossless() const
{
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
