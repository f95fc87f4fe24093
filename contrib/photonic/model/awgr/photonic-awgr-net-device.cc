// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-net-device.h"

#include "ns3/net-device-queue-interface.h"
#include "ns3/photonic-attributes.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-layer.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrNetDevice);

namespace
{

uint64_t
GetFlowKey(const PacketLabel& label)
{
    return uint64_t{label.destination} << 32 | label.flow;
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
                          MakeUintegerAccessor(&AwgrNetDevice::m_queueLimit),
                          MakeBytesChecker(10'000, UNLIMITED));
    return tid;
}

AwgrNetDevice::AwgrNetDevice() = default;
AwgrNetDevice::~AwgrNetDevice() = default;

void
AwgrNetDevice::DoDispose()
{
    m_fabric = nullptr;
    m_flowControl = nullptr;
    m_frames.clear();
    EthernetDevice::DoDispose();
}

void
AwgrNetDevice::Attach(Ptr<AwgrFabric> fabric)
{
    m_fabric = fabric;
    const auto queues = CreateObject<NetDeviceQueueInterface>();
    AggregateObject(queues);
    m_flowControl = queues->GetTxQueue(0);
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
    const auto label = frame.label;
    const uint32_t payload = frame.packet->GetSize();
    if (label.destination >= m_fabric->GetNDevices())
    {
        Drop(frame.packet, DropCause::NO_ROUTE);
        return false;
    }
    if (GetFrameBytes(payload) > m_queueLimit - m_queued)
    {
        Drop(frame.packet, DropCause::QUEUE);
        return false;
    }
    m_queued += GetFrameBytes(payload);
    m_longest = std::max(m_longest, GetWireBytes(payload));
    const uint64_t tag = m_nextTag++;
    m_frames.emplace(tag, std::move(frame));
    ++m_flows[GetFlowKey(label)].frames;
    m_fabric->GetEngine().Submit({this,
                                  tag,
                                  GetWireBytes(payload),
                                  GetHost(),
                                  label.destination,
                                  GetFlowKey(label),
                                  true,
                                  IsSniffed()});
    UpdateFlowControl();
    return true;
}

void
AwgrNetDevice::UpdateFlowControl()
{
    const bool isFull = GetFrameBytes(GetMtu()) > m_queueLimit - m_queued;
    if (!isFull && m_flowControl->IsStopped())
    {
        m_flowControl->Wake();
    }
    else if (isFull)
    {
        // Without a queue disc, ns-3 discards what is sent to a stopped queue, and uncounted.
        const auto control = GetNode()->GetObject<TrafficControlLayer>();
        if (control && control->GetRootQueueDiscOnDevice(this))
        {
            m_flowControl->Stop();
        }
    }
}

void
AwgrNetDevice::NotifyStarted(uint64_t tag)
{
    Sniff(m_frames.at(tag));
}

void
AwgrNetDevice::NotifyDeparted(uint64_t tag)
{
    m_queued -= GetFrameBytes(m_frames.at(tag).packet->GetSize());
    UpdateFlowControl();
}

void
AwgrNetDevice::NotifyArrived(uint64_t tag)
{
    const auto frame = std::move(m_frames.extract(tag).mapped());
    const auto entry = m_flows.find(GetFlowKey(frame.label));
    auto& flow = entry->second;
    m_reordered += tag < flow.latest;
    flow.latest = std::max(flow.latest, tag);
    if (--flow.frames == 0)
    {
        m_flows.erase(entry);
    }
    m_fabric->GetHostDevices()[frame.label.destination]->Deliver(frame);
}

} // namespace ns3::photonic
