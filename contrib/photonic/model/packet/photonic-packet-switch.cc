// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-switch.h"

#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(PacketSwitch);

TypeId
PacketSwitch::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::PacketSwitch")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<PacketSwitch>()
            .AddAttribute("SwitchLatency",
                          "The time from a packet's arrival at a packet switch until it may leave.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&PacketSwitch::m_latency),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute(
                "RoutingUnit",
                "What stays together on one path. auto is flow for Ethernet frames, since TCP "
                "suffers from reordering, and packet for the lossless transport.",
                EnumValue(AUTO),
                MakeEnumAccessor<Unit>(&PacketSwitch::m_unit),
                MakeEnumChecker(AUTO, "auto", FLOW, "flow", FLOWLET, "flowlet", PACKET, "packet"))
            .AddAttribute("FlowletGap",
                          "The pause after which a flow may take another path, with flowlets.",
                          TimeValue(MicroSeconds(50)),
                          MakeTimeAccessor(&PacketSwitch::m_flowletGap),
                          MakeTimeChecker(Seconds(0), Hours(1)));
    return tid;
}

void
PacketSwitch::DoDispose()
{
    m_ports.clear();
    m_held.clear();
    m_meter = nullptr;
    Object::DoDispose();
}

uint32_t
PacketSwitch::AddPort(Ptr<EthernetPort> port)
{
    port->SetSwitch(this);
    m_ports.push_back(port);
    return m_ports.size() - 1;
}

Ptr<EthernetPort>
PacketSwitch::GetPort(uint32_t number) const
{
    return m_ports.at(number);
}

uint32_t
PacketSwitch::GetPortCount() const
{
    return m_ports.size();
}

Time
PacketSwitch::GetLatency() const
{
    return m_latency;
}

PacketSwitch::Unit
PacketSwitch::GetUnit() const
{
    return m_unit;
}

RouteTable&
PacketSwitch::GetRouteTable()
{
    return m_table;
}

void
PacketSwitch::SetRouter(Router* router)
{
    m_router = router;
}

void
PacketSwitch::SetRule(Ptr<RoutingRule> rule)
{
    m_rule = rule;
    m_isAdaptive = rule->IsAdaptive();
}

void
PacketSwitch::PreferSpraying()
{
    m_unit = m_unit == AUTO ? PACKET : m_unit;
}

void
PacketSwitch::NotifyRoutesChanged()
{
    m_flowlets.clear();
}

void
PacketSwitch::SetMeter(std::function<void(uint32_t, uint32_t, uint32_t)> meter)
{
    m_meter = std::move(meter);
}

void
PacketSwitch::SetOutageObserver(OutageObserver* observer)
{
    m_observer = observer;
    for (const auto& port : m_ports)
    {
        port->SetOutageObserver(observer);
    }
}

int64_t
PacketSwitch::AssignStreams(int64_t stream)
{
    m_random.SetStream(stream);
    m_salt = m_random.Next() | 1;
    return 1;
}

bool
PacketSwitch::HasBacklog(uint32_t port) const
{
    return m_ports[port]->GetQueuedBytes() > 0;
}

uint32_t
PacketSwitch::Choose(const RouteHeader& header,
                     const PathOptions& options,
                     const QueueProbe& queues)
{
    // A switch that was put together by hand may have neither.
    if (!m_rule)
    {
        SetRule(CreateComponent<RoutingRule>("shortest"));
    }
    if (m_salt == 0)
    {
        AssignStreams(-1);
    }

    if (m_unit == PACKET)
    {
        return m_rule->Choose(options, m_random.Next(), queues);
    }
    const uint32_t hash = Mix(m_salt + header.flow);
    if (m_unit != FLOWLET && !m_isAdaptive)
    {
        return m_rule->Choose(options, hash, queues);
    }
    const Ticks now = Simulator::Now().GetTimeStep();
    const auto [entry, isNew] =
        m_flowlets.try_emplace(uint64_t{header.destination} << 32 | header.flow);
    auto& flowlet = entry->second;
    if (isNew || flowlet.option >= options.ports.size())
    {
        flowlet.option = m_rule->Choose(options, hash, queues);
    }
    else if (m_unit == FLOWLET && now - flowlet.lastSeen > m_flowletGap.GetTimeStep())
    {
        flowlet.option = m_rule->Choose(options, m_random.Next(), queues);
    }
    flowlet.lastSeen = now;
    return flowlet.option;
}

void
PacketSwitch::Receive(Transit&& frame)
{
    if (frame.hops++ == 0 && m_meter)
    {
        m_meter(frame.source, frame.header.destination, frame.frameBytes);
    }
    Forward(std::move(frame));
}

void
PacketSwitch::Forward(Transit&& frame)
{
    const uint32_t port = Route(frame.header, *this);
    if (port == NO_PORT)
    {
        HandleUnroutable(std::move(frame));
        return;
    }
    NS_ASSERT_MSG(port < m_ports.size(), "A route names a port that the switch does not have");
    m_ports[port]->Enqueue(std::move(frame));
}

void
PacketSwitch::HoldUnroutable(uint32_t hosts, uint64_t bytes)
{
    m_hostCount = hosts;
    m_holdLimit = bytes;
}

void
PacketSwitch::HandleUnroutable(Transit&& frame)
{
    using enum OutageObserver::Effect;
    if (frame.header.destination >= m_hostCount)
    {
        m_ports[0]->Drop(frame.packet.get(), DropCause::NO_ROUTE);
        return;
    }
    const bool fits = m_heldBytes + frame.frameBytes <= m_holdLimit;
    const auto effect = fits ? HELD : (m_holdLimit == 0 ? LOST : OVERFLOWED);
    if (m_observer)
    {
        m_observer->NotifyHit(frame.source, frame.header.destination, effect);
    }
    if (fits)
    {
        m_heldBytes += frame.frameBytes;
        m_held.push_back(std::move(frame));
    }
    else
    {
        m_ports[0]->Drop(frame.packet.get(), effect == LOST ? DropCause::OUTAGE : DropCause::QUEUE);
    }
}

void
PacketSwitch::ReleaseHeld()
{
    m_heldBytes = 0;
    for (auto& frame : std::exchange(m_held, {}))
    {
        Forward(std::move(frame));
    }
}

} // namespace ns3::photonic
