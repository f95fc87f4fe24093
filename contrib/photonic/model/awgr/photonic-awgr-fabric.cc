// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-fabric.h"

#include "../optics/detail/photonic-stations.h"
#include "photonic-awgr-net-device.h"

#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrFabric);

namespace
{

/// Links are summed by the levels of their ends: "host-switch", "switch-switch", "level1-level2".
std::string
NameLayer(uint32_t from, uint32_t to)
{
    if (from == 0 || to == 0)
    {
        return from == 0 ? "host-switch" : "switch-host";
    }
    return from == to ? "switch-switch"
                      : "level" + std::to_string(from) + "-level" + std::to_string(to);
}

void
DrawMap(const AwgrSettings& settings, const AwgrWiring& wiring, LinkRecorder& recorder)
{
    std::vector<uint32_t> levels(wiring.GetHosts());
    for (const auto& each : wiring.GetSwitches())
    {
        const bool hasBuffer = each.hasBuffer && settings.switching == AwgrSwitching::SEGMENT;
        recorder.AddNode(hasBuffer ? "buffered-awgr" : "awgr", each.level, each.group);
        levels.push_back(each.level);
    }
    const DataRate rate = settings.channelRate * uint64_t{settings.channels};
    for (const auto& [source, target] : wiring.GetLinks())
    {
        recorder.AddLink(NameLayer(levels[source], levels[target]), source, target, rate);
    }
}

} // namespace

TypeId
AwgrFabric::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::AwgrFabric")
                            .SetParent<Channel>()
                            .SetGroupName("Photonic")
                            .AddConstructor<AwgrFabric>()
                            .AddTraceSource("Segment",
                                            "A reservation has succeeded.",
                                            MakeTraceSourceAccessor(&AwgrFabric::m_segmentTrace),
                                            "ns3::photonic::AwgrSegment::TracedCallback");
    return tid;
}

AwgrFabric::AwgrFabric()
    : m_stations(std::make_unique<Stations>(*this))
{
}

AwgrFabric::~AwgrFabric() = default;

void
AwgrFabric::DoDispose()
{
    m_devices.clear();
    m_segmentTrace = {};
    Channel::DoDispose();
}

void
AwgrFabric::Build(const AwgrSettings& settings,
                  std::unique_ptr<const AwgrWiring> wiring,
                  const NodeContainer& hosts,
                  LinkRecorder& recorder)
{
    DrawMap(settings, *wiring, recorder);
    std::vector<uint32_t> contexts;
    for (uint32_t host = 0; host < hosts.GetN(); ++host)
    {
        const auto device = GetFactories().Create<AwgrNetDevice>();
        device->Attach(this);
        hosts.Get(host)->AddDevice(device);
        m_devices.push_back(device);
        contexts.push_back(hosts.Get(host)->GetId());
    }
    m_engine = std::make_unique<AwgrEngine>(settings,
                                            std::move(wiring),
                                            std::move(contexts),
                                            recorder,
                                            m_segmentTrace);
    m_engine->SetProgressCallback(MakeCallback(&AwgrFabric::NotifyProgress, this));
}

AwgrEngine&
AwgrFabric::GetEngine() const
{
    // After Simulator::Destroy the clock is back at zero.
    if (!m_devices.empty())
    {
        m_engine->CatchUp();
    }
    return *m_engine;
}

const std::vector<Ptr<AwgrNetDevice>>&
AwgrFabric::GetHostDevices() const
{
    return m_devices;
}

Stations&
AwgrFabric::GetStations()
{
    return *m_stations;
}

void
AwgrFabric::Carry(const Transfer& transfer)
{
    const double seconds = 8.0 * static_cast<double>(transfer.bytes) /
                           static_cast<double>(m_engine->GetSettings().channelRate.GetBitRate());
    if (seconds > (Time::Max() / 2 - Simulator::Now()).GetSeconds())
    {
        m_listener->NotifyFailure("a message of " + std::to_string(transfer.bytes) +
                                  " bytes takes longer than the clock can count");
        return;
    }
    // Ids may be used again, so the time helps to give each message ties of its own.
    const uint64_t flow = Mix(transfer.id) + Simulator::Now().GetTimeStep();
    m_engine->Submit({this,
                      transfer.id,
                      transfer.bytes,
                      transfer.source,
                      transfer.destination,
                      flow,
                      false,
                      false});
}

void
AwgrFabric::NotifyDeparted(uint64_t tag)
{
    m_listener->NotifySent(tag);
}

void
AwgrFabric::NotifyArrived(uint64_t tag)
{
    m_listener->NotifyDelivered(tag);
}

void
AwgrFabric::NotifyProgress(uint64_t bytes)
{
    m_listener->NotifyProgress(bytes);
}

std::size_t
AwgrFabric::GetNDevices() const
{
    return m_devices.size();
}

Ptr<NetDevice>
AwgrFabric::GetDevice(std::size_t i) const
{
    return m_devices.at(i);
}

} // namespace ns3::photonic
