// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-host-queue.h"

#include "ns3/queue-disc.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"

namespace ns3::photonic
{

HostQueue::HostQueue(EthernetDevice& device)
    : m_device(device)
{
}

void
HostQueue::SupportQueueDiscs()
{
    if (!m_discQueue)
    {
        const auto queues = CreateObject<NetDeviceQueueInterface>();
        m_device.AggregateObject(queues);
        m_discQueue = queues->GetTxQueue(0);
    }
}

void
HostQueue::Dispose()
{
    m_discQueue = nullptr;
}

bool
HostQueue::HasDisc() const
{
    const auto node = m_device.GetNode();
    const auto control = m_discQueue && node ? node->GetObject<TrafficControlLayer>() : nullptr;
    return control && control->GetRootQueueDiscOnDevice(&m_device);
}

void
HostQueue::StopDisc()
{
    // Without a queue disc, ns-3 would discard what it cannot hand over, and nobody count it.
    if (!IsDiscStopped() && HasDisc())
    {
        m_discQueue->Stop();
    }
}

bool
HostQueue::IsDiscStopped() const
{
    return m_discQueue && m_discQueue->IsStopped();
}

void
HostQueue::WakeDisc()
{
    if (IsDiscStopped())
    {
        m_discQueue->Wake();
    }
}

void
HostQueue::SetLimit(uint64_t bytes)
{
    m_limit = bytes;
}

uint64_t
HostQueue::GetLimit() const
{
    return m_limit;
}

bool
HostQueue::Accept(const EthernetFrame& frame)
{
    ForgetDepartures();
    const bool fits = m_queued + EthernetDevice::GetFrameBytes(frame.GetBytes()) <= m_limit;
    if (!fits)
    {
        m_device.DropFrame(frame, DropCause::QUEUE);
    }
    return fits;
}

void
HostQueue::Add(const EthernetFrame& frame)
{
    m_queued += EthernetDevice::GetFrameBytes(frame.GetBytes());
    if (!HasRoom())
    {
        StopDisc();
        PlanWake();
    }
}

void
HostQueue::Remove(const EthernetFrame& frame)
{
    m_queued -= EthernetDevice::GetFrameBytes(frame.GetBytes());
    WakeIfRoom();
}

void
HostQueue::RemoveAt(const EthernetFrame& frame, Ticks time)
{
    m_departures.Push({time, EthernetDevice::GetFrameBytes(frame.GetBytes())});
    PlanWake();
}

void
HostQueue::ForgetDepartures()
{
    while (!m_departures.IsEmpty() && m_departures[0].time <= Now().GetTimeStep())
    {
        m_queued -= m_departures.Pop().bytes;
    }
}

bool
HostQueue::HasRoom() const
{
    return m_queued + EthernetDevice::GetFrameBytes(m_device.GetMtu()) <= m_limit;
}

void
HostQueue::PlanWake()
{
    if (IsDiscStopped() && !m_isWakePlanned && !m_departures.IsEmpty())
    {
        m_isWakePlanned = true;
        Simulator::ScheduleWithContext(m_device.GetNode()->GetId(),
                                       Max(TimeStep(m_departures[0].time) - Now(), Time(0)),
                                       [this] {
                                           m_isWakePlanned = false;
                                           ForgetDepartures();
                                           WakeIfRoom();
                                           PlanWake();
                                       });
    }
}

void
HostQueue::WakeIfRoom()
{
    if (HasRoom())
    {
        WakeDisc();
    }
}

} // namespace ns3::photonic
