// SPDX-License-Identifier: GPL-2.0-only

// How a CreditNetwork is set up from the graph, and follows its circuits and failures.

#include "photonic-credit-network.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicCreditNetwork");

CreditNetwork::CreditNetwork(Context context, const CreditSettings& settings)
    : m_context(std::move(context)),
      m_graph(FindGraph()),
      m_settings(settings),
      m_hosts(m_graph.GetHostCount()),
      m_ports(m_graph.GetPorts().size()),
      m_clocks(m_ports.size()),
      m_numberOf(m_ports.size())
{
    // Reconfigurations may turn a packet back, so a path can be longer than any loop-free one.
    size_t hopLimit = 1000;
    m_settings.virtualChannels =
        settings.isInputQueued ? std::max(settings.virtualChannels, 1U) : 1;
    uint32_t numbered = 0;
    for (const auto& node : m_graph.GetNodes())
    {
        auto* const owner = m_context.wiring.FindSwitch(m_switches.size());
        const bool isSink = m_switches.size() < m_hosts && !(owner && node.forwards);
        hopLimit += isSink ? 0 : 1;
        m_firstPort.push_back(numbered);
        for (const auto port : node.ports)
        {
            m_ports[numbered].node = m_switches.size();
            m_ports[numbered].isSink = isSink;
            m_numberOf[port] = numbered++;
        }
        m_switches.push_back(owner);
        m_latencies.push_back(owner ? owner->GetLatency().GetTimeStep() : 0);
        if (owner)
        {
            owner->PreferSpraying();
        }
        if (m_switches.size() == m_hosts)
        {
            m_turns.resize(numbered);
        }
    }
    m_hopLimit = std::min<size_t>(hopLimit, UINT16_MAX);
    for (const auto number : m_graph.GetLinks())
    {
        const auto& drawn = m_graph.GetPorts()[number];
        auto& state = m_ports[m_numberOf[number]];
        state.link = m_ownGraph ? m_context.wiring.ports[number].link : drawn.link;
        state.rank = drawn.rank;
        m_ports[m_numberOf[drawn.peer]].inputRank = drawn.rank;
        ReadLink(number);
    }
    SizeBuffers();
    AddChannel();
    m_graph.AddListener([this](uint32_t number) { FollowLink(number); });
    NS_LOG_INFO(m_ports.size() << " ports, with up to " << m_settings.credits << " credits");
}

NetworkGraph&
CreditNetwork::FindGraph()
{
    if (m_context.graph)
    {
        return *m_context.graph;
    }
    const auto& wiring = m_context.wiring;
    m_ownGraph = std::make_unique<NetworkGraph>();
    m_ownGraph->AddHosts(wiring.hosts);
    for (size_t added = 0; added < wiring.switches.size(); ++added)
    {
        m_ownGraph->AddSwitch("switch");
    }
    for (const auto& port : wiring.ports)
    {
        m_ownGraph->AddPort(port.node);
    }
    for (uint32_t port = 0; port < wiring.ports.size(); ++port)
    {
        m_ownGraph->Join(port,
                         wiring.ports[port].peer,
                         {m_context.rate, m_context.delay, "", wiring.ports[port].rank});
    }
    return *m_ownGraph;
}

void
CreditNetwork::SizeBuffers()
{
    const uint32_t asked = std::exchange(m_settings.credits, 0);
    m_places.resize(m_ports.size());
    for (const auto sender : m_graph.GetLinks())
    {
        const uint32_t receiver = m_graph.GetPorts()[sender].peer;
        const auto& state = m_ports[m_numberOf[receiver]];
        const auto& kind = m_kinds[m_ports[m_numberOf[sender]].kind];
        const Ticks packetTime =
            std::max<Ticks>(kind.clock(m_settings.packetSize + m_settings.headerSize), 1);
        const Ticks roundTrip = 2 * (packetTime + kind.delay) + m_latencies[state.node];
        const auto ample = static_cast<uint32_t>(
            std::clamp<Ticks>((2 * roundTrip + packetTime - 1) / packetTime, 16, 1 << 30));
        const uint32_t places =
            m_graph.GetBuffers(receiver).credits.value_or(asked == 0 ? ample : asked);
        m_places[m_numberOf[receiver]] = places;
        m_settings.credits = std::max(m_settings.credits, state.isSink ? 0 : places);
    }
}

void
CreditNetwork::AddChannel()
{
    for (uint32_t added = 0; added < m_settings.virtualChannels; ++added, ++m_channels)
    {
        for (const auto places : m_places)
        {
            m_lanes.push_back({NONE, NONE, places, 0});
        }
    }
    m_inputs.resize(m_settings.isInputQueued ? m_lanes.size() : 0);
}

uint32_t
CreditNetwork::GetCredits() const
{
    return m_settings.credits;
}

uint32_t
CreditNetwork::GetPeakOccupancy() const
{
    return m_peakOccupancy;
}

uint32_t
CreditNetwork::GetVirtualChannels() const
{
    return m_channels;
}

uint64_t
CreditNetwork::GetResentPackets() const
{
    return m_resent;
}

void
CreditNetwork::ReadLink(uint32_t number)
{
    const uint32_t port = m_numberOf[number];
    auto& state = m_ports[port];
    // Credits belong to the buffer, so a new circuit starts with the places that are free in it.
    state.peer = m_numberOf[m_graph.GetPorts()[number].peer];
    m_ports[state.peer].upstream = port;
    state.reachesSink = m_ports[state.peer].isSink;
    state.blocks = (state.blocks & BUSY) | (m_graph.IsUp(number) ? 0 : DOWN);

    const uint64_t rate = m_graph.GetRate(number);
    const Ticks delay = m_graph.GetDelay(number);
    const auto [known, isNew] = m_kindOf.try_emplace({rate, delay}, m_kinds.size());
    if (isNew)
    {
        m_kinds.push_back({WireClock(rate), delay, 8 * Seconds(1).GetTimeStep() % rate == 0});
        m_hasMixedDelays = m_hasMixedDelays || delay != m_kinds[0].delay;
    }
    state.kind = known->second;
    if (!m_kinds[state.kind].isExact)
    {
        m_clocks[port].SetRate(rate);
    }
}

void
CreditNetwork::FollowLink(uint32_t number)
{
    m_now = Simulator::Now().GetTimeStep();
    const uint32_t port = m_numberOf[number];
    const bool wasDown = (m_ports[port].blocks & DOWN) != 0;
    ReadLink(number);
    if (!m_graph.IsInService(number))
    {
        HoldQueue(port);
    }
    if (wasDown)
    {
        Serve(port);
        ScheduleRun();
    }
}

void
CreditNetwork::HoldQueue(uint32_t port)
{
    for (uint32_t channel = 0; channel < m_channels; ++channel)
    {
        while (GetLane(port, channel).head != NONE)
        {
            m_held.push_back(Dequeue(port, channel));
        }
    }
}

void
CreditNetwork::HandleUnroutable(const Cell& cell)
{
    auto& message = m_messages[cell.message];
    // A host with one way would only send it to the same switch again.
    if (m_graph.HasAvoidedPorts() && (cell.hops > 1 || m_switches[message.transfer.source]))
    {
        ++m_resent;
        m_refunds.Push({m_now, cell.input, cell.channel, false});
        message.unsent += cell.payload;
        if (message.waiting++ == 0)
        {
            Place(cell.message);
        }
        return;
    }
    if (m_observer)
    {
        m_observer->NotifyHit(message.transfer.source,
                              cell.header.destination,
                              OutageObserver::Effect::HELD);
    }
    m_held.push_back(cell);
}

OutageMode
CreditNetwork::Prepare(OutageMode, OutageObserver& observer)
{
    m_observer = &observer;
    return OutageMode::DRAIN;
}

Time
CreditNetwork::Drain(uint32_t number)
{
    // The queue is routed anew rather than waited for: its credits may depend on packets that are
    // themselves waiting for this reconfiguration to end.
    const uint32_t port = m_numberOf[number];
    m_now = Simulator::Now().GetTimeStep();
    HoldQueue(port);
    const auto& kind = m_kinds[m_ports[port].kind];
    const uint32_t bytes = m_settings.packetSize + m_settings.headerSize;
    const Ticks packetTime = kind.isExact ? kind.clock(bytes) : m_clocks[port].Measure(bytes);
    return TimeStep(m_now + ((m_ports[port].blocks & BUSY) != 0 ? packetTime : 0) + kind.delay);
}

void
CreditNetwork::Interrupt(uint32_t port, uint32_t)
{
    NS_ASSERT_MSG(m_ports[m_numberOf[port]].waiting == 0, "The port was not drained");
}

void
CreditNetwork::Resume(uint32_t port)
{
    if (m_ownGraph)
    {
        m_graph.SetPeer(port, m_context.wiring.ports[port].peer);
    }
}

void
CreditNetwork::ReleaseHeld()
{
    m_now = Simulator::Now().GetTimeStep();
    // Hosts with a choice of ports choose again. None may send by an old route meanwhile.
    const bool hasChoices = !m_context.wiring.hostSwitches.empty();
    for (uint32_t port = 0; hasChoices && port < m_turns.size(); ++port)
    {
        if (m_switches[m_ports[port].node])
        {
            m_turns[port] = {};
        }
    }
    for (uint32_t index = 0; hasChoices && index < m_messages.size(); ++index)
    {
        if (m_messages[index].waiting > 0 && m_switches[m_messages[index].transfer.source])
        {
            Place(index);
        }
    }
    for (const auto& cell : std::exchange(m_held, {}))
    {
        Forward(cell);
    }
    ScheduleRun();
}

} // namespace ns3::photonic
