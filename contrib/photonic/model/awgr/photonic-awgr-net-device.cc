// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-net-device.h"

#include "../host/detail/photonic-host-interface.h"
#include "../optics/detail/photonic-stations.h"

#include "ns3/log.h"
#include "ns3/photonic-attributes.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicAwgrNetDevice");
NS_OBJECT_ENSURE_REGISTERED(AwgrNetDevice);

namespace
{

uint64_t
GetFlowKey(uint32_t output, const PacketLabel& label)
{
    return uint64_t{output} << 32 | label.flow;
}

} // namespace

TypeId
AwgrNetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::AwgrNetDevice")
            .SetParent<EthernetDevice>()
            .SetGroupName("Photonic")
            .AddConstructor<AwgrNetDevice>()
            .AddAttribute("HostQueueSize",
                          "The bytes of Ethernet frames that may wait at a host. Further frames "
                          "are dropped. The lossless transport has no such limit.",
                          UintegerValue(UNLIMITED),
                          MakeUintegerAccessor(&AwgrNetDevice::SetHostQueueSize,
                                               &AwgrNetDevice::GetHostQueueSize),
                          MakeBytesChecker(10'000, UNLIMITED));
    return tid;
}

AwgrNetDevice::AwgrNetDevice() = default;
AwgrNetDevice::~AwgrNetDevice() = default;

void
AwgrNetDevice::DoDispose()
{
    m_fabric = nullptr;
    m_frames.clear();
    EthernetDevice::DoDispose();
}

void
AwgrNetDevice::Attach(Ptr<AwgrFabric> fabric)
{
    m_fabric = fabric;
    m_index = fabric->GetNDevices();
    GetInterface().GetQueue().SupportQueueDiscs();
    NS_LOG_INFO("Device " << this << " joins the network " << fabric);
}

bool
AwgrNetDevice::CarriesPlainFrames() const
{
    return true;
}

Ptr<Channel>
AwgrNetDevice::GetChannel() const
{
    return m_fabric;
}

uint64_t
AwgrNetDevice::GetFramesReordered() const
{
    return m_reordered;
}

uint32_t
AwgrNetDevice::GetLongestFrame() const
{
    return m_longest;
}

bool
AwgrNetDevice::Transmit(EthernetFrame frame)
{
    if (NeedsArp())
    {
        return m_fabric->GetStations().Send(m_index, frame, [this](auto output, auto& copy) {
            return Submit(output, copy);
        });
    }
    const uint32_t output = frame.label.destination;
    return Submit(output, std::move(frame));
}

bool
AwgrNetDevice::Submit(uint32_t output, EthernetFrame frame)
{
    const uint64_t flow = GetFlowKey(output, frame.label);
    const uint32_t payload = frame.GetBytes();
    if (output >= m_fabric->GetNDevices())
    {
        DropFrame(frame, DropCause::NO_ROUTE);
        return false;
    }
    auto& queue = GetInterface().GetQueue();
    if (!queue.Accept(frame))
    {
        return false;
    }
    queue.Add(frame);
    m_longest = std::max(m_longest, GetWireBytes(payload));
    const uint64_t tag = m_nextTag++;
    m_frames.emplace(tag, Sent{std::move(frame), output});
    ++m_flows[flow].frames;
    m_fabric->GetEngine().Submit(
        {this, tag, GetWireBytes(payload), m_index, output, flow, true, IsSniffed()});
    return true;
}

void
AwgrNetDevice::NotifyStarted(uint64_t tag)
{
    Sniff(m_frames.at(tag).frame);
}

void
AwgrNetDevice::NotifyDeparted(uint64_t tag)
{
    GetInterface().GetQueue().Remove(m_frames.at(tag).frame);
}

void
AwgrNetDevice::NotifyArrived(uint64_t tag)
{
    const auto [frame, output] = std::move(m_frames.extract(tag).mapped());
    const auto entry = m_flows.find(GetFlowKey(output, frame.label));
    auto& flow = entry->second;
    m_reordered += tag < flow.latest;
    flow.latest = std::max(flow.latest, tag);
    if (--flow.frames == 0)
    {
        m_flows.erase(entry);
    }
    m_fabric->GetHostDevices()[output]->Deliver(frame);
}

} // namespace ns3::photonic
