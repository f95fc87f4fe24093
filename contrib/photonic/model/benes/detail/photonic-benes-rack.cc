// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-rack.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>

NS_LOG_COMPONENT_DEFINE("PhotonicBenesRack");

namespace ns3::photonic
{

namespace
{

uint32_t
CountWireBytes(const Transit& frame)
{
    return frame.frameBytes + EthernetDevice::PREAMBLE_AND_GAP;
}

} // namespace

BenesRack::BenesRack(Ptr<BenesChannel> channel,
                     const NetworkGraph& graph,
                     uint32_t node,
                     PacketSwitch& owner,
                     uint64_t hostQueueSize)
    : m_channel(channel),
      m_graph(graph),
      m_ports(graph.GetNodes()[node].ports),
      m_owner(owner),
      m_hostQueueSize(hostQueueSize),
      m_clock(channel->GetPortRate())
{
    for (uint32_t port = 0; port < m_ports.size(); ++port)
    {
        if (graph.GetTarget(m_ports[port]) >= graph.GetHostCount())
        {
            m_uplinks.push_back(port);
        }
    }
    NS_LOG_INFO(graph.GetNodes()[node].name << " is a Benes switch of " << channel->GetPorts()
                                            << " ports, with " << m_uplinks.size() << " uplinks");
    channel->Open();
    channel->m_sink = std::bind_front(&BenesRack::Cross, this);
    owner.SetDiversion([this](uint32_t output, Transit& frame) {
        Take(output, frame);
        return true;
    });
}

BenesRack::LinkState
BenesRack::GetLinkState(uint32_t port) const
{
    return {m_graph.GetPorts()[m_ports[port]].peer, m_graph.IsInService(m_ports[port])};
}

void
BenesRack::Take(uint32_t output, Transit& frame)
{
    const uint32_t input = frame.ingress < m_ports.size() ? frame.ingress : output;
    const uint64_t limit = std::ranges::binary_search(m_uplinks, input)
                               ? m_owner.GetPort(input)->GetQueueSize()
                               : m_hostQueueSize;
    const bool fits =
        m_owner.IsLossless(frame)
            ? m_owner.Charge(frame, output)
            : m_channel->GetQueues().GetInputBacklog(input) + frame.frameBytes <= limit;
    if (!fits)
    {
        m_owner.Discard(frame, DropCause::QUEUE);
        return;
    }
    const uint32_t slot = m_waiting.Take();
    BenesFlow flow{CountWireBytes(frame), slot, frame.ToFrame()};
    m_waiting[slot] = {std::move(frame), GetLinkState(output)};
    m_channel->Submit(input, output, std::move(flow));
}

void
BenesRack::Cross(uint32_t output, const BenesFlow& flow, uint64_t bytes, Ticks begin, Ticks end)
{
    m_bytes += bytes;
    const bool isLast = bytes == flow.bytes;
    if (!flow.frame)
    {
        m_messageSink(flow.transfer, bytes, isLast, begin, end);
    }
    else if (isLast)
    {
        const uint32_t slot = flow.transfer;
        const Time start = TimeStep(end - m_clock(CountWireBytes(m_waiting[slot].frame)));
        Simulator::Schedule(Max(start - Simulator::Now(), Time()),
                            &BenesRack::HandOver,
                            this,
                            output,
                            slot);
    }
}

void
BenesRack::HandOver(uint32_t output, uint32_t slot)
{
    auto [frame, link] = std::move(m_waiting[slot]);
    m_waiting.Release(slot);
    if (link == GetLinkState(output))
    {
        m_owner.GetPort(output)->Enqueue(std::move(frame));
    }
    else
    {
        // Its uplink was steered away, or failed, while it waited.
        m_owner.Forward(std::move(frame));
    }
}

void
BenesRack::SetMessageSink(MessageSink sink)
{
    m_messageSink = std::move(sink);
}

void
BenesRack::Send(uint32_t input, uint32_t output, uint64_t bytes, uint64_t tag)
{
    m_channel->Submit(input, output, {bytes, tag, {}});
}

uint32_t
BenesRack::TakeUplink(bool isInbound)
{
    return m_uplinks[m_turns[isInbound]++ % m_uplinks.size()];
}

BenesChannel&
BenesRack::GetChannel() const
{
    return *m_channel;
}

uint32_t
BenesRack::GetPortCount() const
{
    return m_ports.size();
}

uint64_t
BenesRack::GetBytes() const
{
    return m_bytes;
}

} // namespace ns3::photonic
