// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-switch.h"

#include "../host/detail/photonic-host-interface.h"
#include "detail/photonic-class-queues.h"
#include "detail/photonic-shared-buffer.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPacketSwitch");
NS_OBJECT_ENSURE_REGISTERED(PacketSwitch);

/// What a host with several ports sends and receives through.
class PacketSwitch::HostDevice : public EthernetDevice
{
  public:
    explicit HostDevice(PacketSwitch& inside)
        : m_inside(inside)
    {
    }

    Ptr<Channel> GetChannel() const override
    {
        return m_inside.m_ports.empty() ? nullptr : m_inside.m_ports[0]->GetChannel();
    }

    std::vector<DataRate> GetLinkRates() const override
    {
        std::vector<DataRate> rates;
        for (const auto& port : m_inside.m_ports)
        {
            std::ranges::copy(port->GetLinkRates(), std::back_inserter(rates));
        }
        return rates;
    }

    void SpareFromMarks(uint64_t bytes) override
    {
        for (const auto& port : m_inside.m_ports)
        {
            port->SpareFromMarks(bytes);
        }
    }

  private:
    bool CarriesPlainFrames() const override
    {
        return true;
    }

    bool Transmit(EthernetFrame frame) override
    {
        Sniff(frame);
        GetInterface().NotifyWait(0);
        auto transit = Transit::From(frame);
        if (m_inside.m_meter)
        {
            m_inside.m_meter(transit.source, transit.header.destination, transit.frameBytes);
            transit.isMetered = true;
        }
        m_inside.Forward(std::move(transit));
        return true;
    }

    PacketSwitch& m_inside;
};

TypeId
PacketSwitch::GetTypeId()
{
    const auto bytes = MakeBytesChecker(10'000, UNLIMITED);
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
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("SharedBuffer",
                          "The memory that all of a switch's queues share, in place of queue_size. "
                          "auto is none, or with PFC 32 MB or twice the headroom if that is more.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&PacketSwitch::m_bufferSize, bytes),
                          MakeAutoChecker(bytes))
            .AddAttribute("SharedBufferAlpha",
                          "A queue without PFC may hold this many times the shared buffer that is "
                          "still free.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          DoubleValue(1),
                          MakeDoubleAccessor(&PacketSwitch::m_bufferAlpha),
                          MakeDoubleChecker<double>(1.0 / 1024, 1024))
            .AddAttribute("PriorityWeights",
                          "The share of a port that each of the eight priorities gets, from 0 to "
                          "7, when they compete. Without weights, higher priorities go first.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          StringValue(""),
                          MakeListAccessor(&PacketSwitch::m_weights),
                          MakeListChecker<IntList>());
    return tid;
}

PacketSwitch::PacketSwitch() = default;
PacketSwitch::~PacketSwitch() = default;

void
PacketSwitch::NotifyConstructionCompleted()
{
    Object::NotifyConstructionCompleted();
    constexpr uint32_t MOST_WEIGHT = 1000;
    if (!m_weights.empty() && (m_weights.size() != PRIORITIES || std::ranges::min(m_weights) == 0 ||
                               std::ranges::max(m_weights) > MOST_WEIGHT))
    {
        throw InputError("network.priority_weights",
                         "needs eight numbers from 1 to ",
                         MOST_WEIGHT,
                         ", one for each priority");
    }
    m_usesPriorities = !m_weights.empty();
    if (m_bufferSize)
    {
        ShareBuffer(*m_bufferSize);
    }
}

void
PacketSwitch::DoDispose()
{
    m_ports.clear();
    m_held.clear();
    m_meter = nullptr;
    m_diversion = nullptr;
    m_hostDevice = nullptr;
    Object::DoDispose();
}

uint32_t
PacketSwitch::AddPort(Ptr<EthernetPort> port)
{
    port->SetSwitch(this);
    port->m_number = m_ports.size();
    m_ports.push_back(port);
    if (m_usesPriorities)
    {
        port->UsePriorities(m_weights);
    }
    return m_ports.size() - 1;
}

void
PacketSwitch::UsePriorities()
{
    if (!std::exchange(m_usesPriorities, true))
    {
        for (const auto& port : m_ports)
        {
            port->UsePriorities(m_weights);
        }
    }
}

SharedBuffer&
PacketSwitch::ShareBuffer(uint64_t bytes)
{
    if (!m_buffer)
    {
        NS_LOG_INFO("Switch " << this << " shares " << bytes << " bytes");
        m_buffer = std::make_unique<SharedBuffer>(*this, bytes, m_bufferAlpha);
        UsePriorities();
    }
    return *m_buffer;
}

bool
PacketSwitch::IsLossless(const Transit& frame) const
{
    return m_buffer && m_buffer->IsLossless(frame.priority) && frame.ingress != NO_INGRESS;
}

Ptr<EthernetDevice>
PacketSwitch::MakeHostDevice(uint32_t host)
{
    m_hostDevice = CreateObject<HostDevice>(*this);
    m_hostDevice->SetHost(host);
    const auto node = m_ports.empty() ? GetObject<Node>() : m_ports[0]->GetNode();
    NS_ABORT_MSG_UNLESS(node, "Aggregate the switch to its host's node first");
    if (!m_ports.empty())
    {
        m_hostDevice->SetMtu(m_ports[0]->GetMtu());
    }
    node->AddDevice(m_hostDevice);
    return m_hostDevice;
}

Ptr<EthernetDevice>
PacketSwitch::GetHostDevice() const
{
    return m_hostDevice;
}

void
PacketSwitch::TellSenders()
{
    if (!m_hostDevice)
    {
        return;
    }
    // A sender does not know which port its frames take, so one that is paused stops them all.
    uint8_t paused = 0;
    uint64_t backlog = 0;
    for (const auto& port : m_ports)
    {
        paused |= port->m_classes ? port->m_classes->GetPaused() : 0;
        backlog += port->m_isHeld ? 0 : port->m_queuedBytes;
    }
    m_hostDevice->GetInterface().NotifyPaused(paused, backlog);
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

Router*
PacketSwitch::GetRouter() const
{
    return m_router;
}

Ptr<RoutingRule>
PacketSwitch::GetRule() const
{
    return m_rule;
}

void
PacketSwitch::SetDiversion(std::function<bool(uint32_t, Transit&)> diversion)
{
    m_diversion = std::move(diversion);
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
    NS_LOG_INFO("The routes of switch " << this << " have changed");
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

// The routers' own folder cannot include a switch, whose Choose this calls.
uint32_t
Router::Route(RouteHeader& header, PacketSwitch& at, const QueueProbe& queues)
{
    const auto ways = Find(header);
    if (ways.ports.empty())
    {
        return NO_PORT;
    }
    const uint32_t option = ways.ports.size() == 1 ? 0 : at.Choose(header, ways, queues);
    const uint32_t port = ways.ports[option];
    Take(header, option);
    return port;
}

void
PacketSwitch::Receive(Transit&& frame)
{
    if (frame.hops++ == 0 && m_meter && !frame.isMetered)
    {
        m_meter(frame.source, frame.header.destination, frame.frameBytes);
    }
    if (m_hostDevice && m_latency.IsStrictlyPositive())
    {
        Simulator::Schedule(m_latency, [this, late = std::make_shared<Transit>(std::move(frame))] {
            Forward(std::move(*late));
        });
        return;
    }
    Forward(std::move(frame));
}

void
PacketSwitch::Forward(Transit&& frame)
{
    if (frame.header.destination == NO_HOST && frame.ToFrame().HasAddresses())
    {
        Bridge(std::move(frame));
        return;
    }
    const uint32_t port = Route(frame.header, *this);
    if (port == NO_PORT)
    {
        HandleUnroutable(std::move(frame));
        return;
    }
    NS_ASSERT_MSG(port < m_ports.size(), "A route names a port that the switch does not have");
    if (m_diversion && m_diversion(port, frame))
    {
        return;
    }
    auto& egress = *m_ports[port];
    if (m_buffer && m_buffer->HasDiscarded() && egress.m_flowControl->IsDiscarding(frame.priority))
    {
        egress.Discard(frame, DropCause::WATCHDOG);
        return;
    }
    const bool isOwn = m_hostDevice && frame.hops == 0;
    egress.Enqueue(std::move(frame));
    if (isOwn)
    {
        m_hostDevice->GetInterface().NotifyWait(egress.m_clock.Measure(egress.m_queuedBytes));
    }
}

void
PacketSwitch::Bridge(Transit&& frame)
{
    // Without a spanning tree, a loop would keep a flooded frame for ever.
    constexpr uint32_t MOST_HOPS = 7;
    const auto view = frame.ToFrame();
    const auto [source, destination] = view.GetAddresses();
    m_stations[source] = frame.ingress;
    const auto known = m_stations.find(destination);
    if (frame.hops > MOST_HOPS || (known != m_stations.end() && known->second == frame.ingress))
    {
        Discard(frame, DropCause::NO_ROUTE);
        return;
    }
    if (known != m_stations.end() && known->second < m_ports.size())
    {
        m_ports[known->second]->Enqueue(std::move(frame));
        return;
    }
    for (uint32_t port = 0; port < m_ports.size(); ++port)
    {
        if (port != frame.ingress)
        {
            auto copy = Transit::From(view);
            copy.packet.reset(GetPointer(view.packet->Copy()));
            copy.departure = frame.departure;
            copy.hops = frame.hops;
            copy.ingress = frame.ingress;
            m_ports[port]->Enqueue(std::move(copy));
        }
    }
}

bool
PacketSwitch::Charge(Transit& frame, uint32_t egress)
{
    return !IsLossless(frame) || m_buffer->Admit(frame, PeekPointer(m_ports.at(egress)));
}

void
PacketSwitch::Discard(const Transit& frame, DropCause cause)
{
    m_ports[frame.ingress < m_ports.size() ? frame.ingress : 0]->Discard(frame, cause);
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
        Discard(frame, DropCause::NO_ROUTE);
        return;
    }
    const bool fits = m_holdLimit > 0 && IsLossless(frame)
                          ? m_buffer->Admit(frame, nullptr)
                          : m_heldBytes + frame.frameBytes <= m_holdLimit;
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
        Discard(frame, effect == LOST ? DropCause::OUTAGE : DropCause::QUEUE);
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
