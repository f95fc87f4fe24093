// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rack-carrier.h"

#include "ns3/simulator.h"

namespace ns3::photonic
{

RackCarrier::RackCarrier(Carrier& packets, const NetworkGraph& graph, BenesRacks& racks)
    : m_packets(packets),
      m_graph(graph),
      m_racks(racks),
      m_lines(graph.GetHostCount())
{
    packets.SetListener(this);
    for (auto& [node, rack] : racks)
    {
        rack.SetMessageSink(std::bind_front(&RackCarrier::Cross, this));
    }
}

BenesRack&
RackCarrier::GetRack(uint32_t host) const
{
    return m_racks.at(m_graph.GetOnlySwitch(host));
}

uint32_t
RackCarrier::GetPort(uint32_t host) const
{
    const auto& ports = m_graph.GetPorts();
    return ports[ports[m_graph.GetNodes()[host].ports[0]].peer].index;
}

void
RackCarrier::Carry(const Transfer& transfer)
{
    auto& near = GetRack(transfer.source);
    auto& far = GetRack(transfer.destination);
    if (8.0 * transfer.bytes / near.GetChannel().GetPortRate().GetBitRate() >
        (Time::Max() / 4 - Simulator::Now()).GetSeconds())
    {
        NotifyFailure("a message of " + std::to_string(transfer.bytes) +
                      " bytes would outlast the simulator's clock");
        return;
    }
    const bool isLocal = &near == &far;
    const uint32_t message = m_messages.Take();
    m_messages[message] = {transfer, isLocal ? std::nullopt : std::optional(far.TakeUplink(true))};
    near.Send(GetPort(transfer.source),
              isLocal ? GetPort(transfer.destination) : near.TakeUplink(false),
              transfer.bytes,
              2 * uint64_t{message});
}

void
RackCarrier::Cross(uint64_t tag, uint64_t bytes, bool isLast, Ticks begin, Ticks end)
{
    const auto until = [](Ticks time) { return Max(TimeStep(time) - Simulator::Now(), Time()); };
    if (tag % 2 == 0)
    {
        Simulator::Schedule(until(begin), &RackCarrier::Start, this, tag / 2, bytes, isLast);
    }
    else if (isLast)
    {
        Simulator::Schedule(until(end), &RackCarrier::Finish, this, tag / 2);
    }
}

void
RackCarrier::Start(uint32_t index, uint64_t bytes, bool isLast)
{
    auto& message = m_messages[index];
    ++message.unsent;
    ++message.underWay;
    message.isCut = isLast;
    uint32_t piece = m_pieces.Take();
    m_pieces[piece] = {index, bytes};
    auto& line = m_lines[message.transfer.source];
    line.Push(std::move(piece));
    if (line.GetSize() == 1)
    {
        SendFirst(message.transfer.source);
    }
}

void
RackCarrier::SendFirst(uint32_t host)
{
    const uint32_t piece = m_lines[host][0];
    auto transfer = m_messages[m_pieces[piece].message].transfer;
    transfer.id = piece;
    transfer.bytes = m_pieces[piece].bytes;
    m_packets.Carry(transfer);
}

void
RackCarrier::NotifySent(uint64_t piece)
{
    auto& message = m_messages[m_pieces[piece].message];
    auto& line = m_lines[message.transfer.source];
    line.Pop();
    if (!line.IsEmpty())
    {
        SendFirst(message.transfer.source);
    }
    if (--message.unsent == 0 && message.isCut)
    {
        m_listener->NotifySent(message.transfer.id);
    }
}

void
RackCarrier::NotifyDelivered(uint64_t piece)
{
    const auto& message = m_messages[m_pieces[piece].message];
    if (!message.uplink)
    {
        Finish(piece);
        return;
    }
    const uint32_t host = message.transfer.destination;
    GetRack(host).Send(*message.uplink, GetPort(host), m_pieces[piece].bytes, 2 * piece + 1);
}

void
RackCarrier::Finish(uint32_t piece)
{
    const auto [index, bytes] = m_pieces[piece];
    m_pieces.Release(piece);
    m_listener->NotifyProgress(bytes);
    auto& message = m_messages[index];
    if (--message.underWay == 0 && message.isCut)
    {
        const uint64_t id = message.transfer.id;
        m_messages.Release(index);
        m_listener->NotifyDelivered(id);
    }
}

void
RackCarrier::NotifyProgress(uint64_t)
{
    // Only whole pieces reach a host.
}

void
RackCarrier::NotifyFailure(const std::string& reason)
{
    m_listener->NotifyFailure(reason);
}

} // namespace ns3::photonic
