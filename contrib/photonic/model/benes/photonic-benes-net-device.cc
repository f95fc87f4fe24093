// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-net-device.h"

#include "ns3/photonic-attributes.h"
#include "ns3/queue-disc.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesNetDevice);

TypeId
BenesNetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesNetDevice")
            .SetParent<EthernetDevice>()
            .SetGroupName("Photonic")
            .AddConstructor<BenesNetDevice>()
            .AddAttribute("HostQueueSize",
                          "The bytes of frames that may wait at a host, for all destinations "
                          "together. Messages of the lossless transport are not limited.",
                          UintegerValue(256 << 20),
                          MakeUintegerAccessor(&BenesNetDevice::m_queueSize),
                          MakeBytesChecker(10'000, UNLIMITED));
    return tid;
}

void
BenesNetDevice::DoDispose()
{
    m_channel = nullptr;
    m_flowControl = nullptr;
    EthernetDevice::DoDispose();
}

Ptr<Channel>
BenesNetDevice::GetChannel() const
{
    return m_channel;
}

void
BenesNetDevice::SetChannel(Ptr<BenesChannel> channel, uint32_t port)
{
    NS_ABORT_MSG_IF(m_channel || !GetNode(), "Attach a device once, after adding it to a node");
    m_channel = channel;
    m_port = port;
    SetHost(port);
    const auto queues = CreateObject<NetDeviceQueueInterface>();
    AggregateObject(queues);
    m_flowControl = queues->GetTxQueue(0);
}

bool
BenesNetDevice::Transmit(EthernetFrame frame)
{
    NS_ABORT_MSG_UNLESS(m_channel, "The device is not attached to a BenesChannel");
    ForgetDepartures();
    const uint32_t bytes = GetFrameBytes(frame.packet->GetSize());
    if (m_queued + bytes > m_queueSize)
    {
        Drop(frame.packet, DropCause::QUEUE);
        return false;
    }
    if (!m_channel->Send(m_port, frame))
    {
        Drop(frame.packet, DropCause::NO_ROUTE);
        return false;
    }
    m_queued += bytes;
    if (!HasRoom())
    {
        // Without a queue disc, ns-3 would discard what it cannot hand over, and nobody count it.
        const auto control = GetNode()->GetObject<TrafficControlLayer>();
        if (control && control->GetRootQueueDiscOnDevice(this))
        {
            m_flowControl->Stop();
            PlanWake();
        }
    }
    return true;
}

void
BenesNetDevice::NotifyTransmitBegin(const EthernetFrame& frame, Ticks time)
{
    if (IsSniffed())
    {
        Simulator::ScheduleWithContext(GetNode()->GetId(),
                                       TimeStep(time) - Simulator::Now(),
                                       [this, frame] { Sniff(frame); });
    }
}

void
BenesNetDevice::NotifyTransmitEnd(const EthernetFrame& frame, Ticks time)
{
    m_departures.emplace_back(time, GetFrameBytes(frame.packet->GetSize()));
    PlanWake();
}

void
BenesNetDevice::ForgetDepartures()
{
    const Ticks now = Simulator::Now().GetTimeStep();
    for (; !m_departures.empty() && m_departures.front().first <= now; m_departures.pop_front())
    {
        m_queued -= m_departures.front().second;
    }
}

bool
BenesNetDevice::HasRoom() const
{
    return m_queued + GetFrameBytes(GetMtu()) <= m_queueSize;
}

void
BenesNetDevice::PlanWake()
{
    if (m_flowControl->IsStopped() && !m_isWakePlanned && !m_departures.empty())
    {
        m_isWakePlanned = true;
        const Time delay = TimeStep(m_departures.front().first) - Simulator::Now();
        Simulator::ScheduleWithContext(GetNode()->GetId(),
                                       Max(delay, Time(0)),
                                       &BenesNetDevice::Wake,
                                       this);
    }
}

void
BenesNetDevice::Wake()
{
    m_isWakePlanned = false;
    ForgetDepartures();
    if (HasRoom())
    {
        m_flowControl->Wake();
    }
    PlanWake();
}

} // namespace ns3::photonic
