// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-net-device.h"

#include "../host/detail/photonic-host-interface.h"

#include "ns3/log.h"
#include "ns3/photonic-attributes.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicBenesNetDevice");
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
                          MakeUintegerAccessor(&BenesNetDevice::SetHostQueueSize,
                                               &BenesNetDevice::GetHostQueueSize),
                          MakeBytesChecker(10'000, UNLIMITED));
    return tid;
}

void
BenesNetDevice::DoDispose()
{
    m_channel = nullptr;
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
    if (!NeedsArp() && GetHost() == NO_HOST)
    {
        SetHost(port);
    }
    GetInterface().GetQueue().SupportQueueDiscs();
    NS_LOG_INFO("Device " << this << " is on port " << port << " of switch " << channel);
}

bool
BenesNetDevice::CarriesPlainFrames() const
{
    return true;
}

bool
BenesNetDevice::Transmit(EthernetFrame frame)
{
    NS_ABORT_MSG_UNLESS(m_channel, "The device is not attached to a BenesChannel");
    auto& queue = GetInterface().GetQueue();
    if (!queue.Accept(frame))
    {
        return false;
    }
    if (!m_channel->Send(m_port, frame))
    {
        DropFrame(frame, DropCause::NO_ROUTE);
        return false;
    }
    queue.Add(frame);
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
    GetInterface().GetQueue().RemoveAt(frame, time);
}

} // namespace ns3::photonic
