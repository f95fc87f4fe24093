// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-credit-network.h"

#include "ns3/simulator.h"

namespace ns3::photonic
{

namespace
{

/// How many events ahead memory is fetched.
constexpr uint32_t LOOKAHEAD = 8;
constexpr size_t LOADS_IN_A_BATCH = 64;
/// The state of a smaller network stays in the cache by itself.
constexpr size_t PORTS_BEYOND_CACHE = 2048;
/// Reconfigurations may turn a packet back, so a path can be longer than any loop-free one.
constexpr size_t SPARE_HOPS = 1000;

void
Prefetch(const void* address)
{
    __builtin_prefetch(address);
    // Or GCC removes the calls of a function that does nothing else.
    asm volatile("");
}

} // namespace

/// The queues of one switch, for adaptive routing.
class CreditNetwork::Probe : public QueueProbe
{
  public:
    explicit Probe(const Port* ports)
        : m_ports(ports)
    {
    }

    bool HasBacklog(uint32_t port) const override
    {
        return m_ports[port].waiting > 0;
    }

  private:
    const Port* m_ports;
};

CreditNetwork::CreditNetwork(Context context, const CreditSettings& settings)
    : m_context(std::move(context)),
      m_settings(settings),
      m_clock(m_context.rate),
      m_delay(m_context.delay.GetTimeStep()),
      m_latency(m_context.wiring.switches.at(0)->GetLatency().GetTimeStep()),
      m_hopLimit(std::min<size_t>(m_context.wiring.switches.size() + SPARE_HOPS, UINT16_MAX)),
      m_ports(m_context.wiring.ports.size()),
      m_numberOf(m_ports.size()),
      m_turns(m_context.wiring.hosts)
{
    if (m_settings.credits == 0)
    {
        const Ticks packetTime =
            std::max<Ticks>(m_clock(settings.packetSize + settings.headerSize), 1);
        const Ticks roundTrip = 2 * (packetTime + m_delay) + m_latency;
        m_settings.credits =
            std::clamp<Ticks>((2 * roundTrip + packetTime - 1) / packetTime, 16, 1 << 30);
    }
    uint32_t numbered = 0;
    for (const auto& ports : m_context.wiring.portsOfNode)
    {
        m_firstPort.push_back(numbered);
        for (const auto port : ports)
        {
            m_numberOf[port] = numbered++;
        }
    }
    for (uint32_t port = 0; port < m_ports.size(); ++port)
    {
        const auto& wired = m_context.wiring.ports[port];
        auto& state = m_ports[m_numberOf[port]];
        state.node = wired.node;
        state.link = wired.link;
        state.rank = wired.rank;
        state.reachesHost = m_context.wiring.ports[wired.peer].node < m_turns.size();
        m_ports[m_numberOf[wired.peer]].inputRank = wired.rank;
        CreditNetwork::Resume(port);
    }
    for (const auto& each : m_context.wiring.switches)
    {
        each->PreferSpraying();
    }
    AddChannel();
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

void
CreditNetwork::AddChannel()
{
    Lane empty;
    empty.credits = m_settings.credits;
    m_lanes.resize(++m_channels * m_ports.size(), empty);
}

void
CreditNetwork::Carry(const Transfer& transfer)
{
    m_now = Simulator::Now().GetTimeStep();
    if (m_freeMessages.empty())
    {
        m_freeMessages.push_back(m_messages.size());
        m_messages.emplace_back();
    }
    uint32_t message = m_freeMessages.back();
    m_freeMessages.pop_back();
    const uint64_t packets = (transfer.bytes + m_settings.packetSize - 1) / m_settings.packetSize;
    m_messages[message] = {transfer, transfer.bytes, std::max<uint64_t>(packets, 1)};
    m_turns.at(transfer.source).Push(std::move(message));
    Serve(transfer.source);
    ScheduleRun();
}

void
CreditNetwork::RecordLoads()
{
    for (const auto& load : m_loads)
    {
        m_context.links.Add(load.link, m_now, load.end, load.bytes);
    }
    m_loads.clear();
}

void
CreditNetwork::ScheduleRun()
{
    RecordLoads();
    const Ticks next =
        std::min({m_departures.GetNextTime(), m_arrivals.GetNextTime(), m_lookups.GetNextTime()});
    if (next < m_nextRun)
    {
        m_nextRun = next;
        Simulator::Schedule(TimeStep(next - m_now), &CreditNetwork::Run, this);
    }
}

void
CreditNetwork::Run()
{
    m_now = Simulator::Now().GetTimeStep();
    if (m_now != m_nextRun)
    {
        return;
    }
    // Departures come first, so that a packet that arrives as a port falls idle need not queue.
    while (true)
    {
        if (m_departures.GetNextTime() == m_now)
        {
            PrefetchDepartures();
            HandleDeparture(m_departures.Pop());
        }
        else if (m_arrivals.GetNextTime() == m_now)
        {
            PrefetchArrivals();
            HandleArrival(m_arrivals.Pop());
        }
        else if (m_lookups.GetNextTime() == m_now)
        {
            Forward(m_lookups.Pop().cell);
        }
        else
        {
            break;
        }
    }
    m_nextRun = INT64_MAX;
    ScheduleRun();
}

void
CreditNetwork::PrefetchDepartures()
{
    const auto* later = m_departures.Peek(2 * LOOKAHEAD);
    if (!later || m_ports.size() < PORTS_BEYOND_CACHE)
    {
        return;
    }
    Prefetch(&m_ports[later->port]);
    Prefetch(&GetLane(later->port, 0));
    if (later->input != NONE)
    {
        Prefetch(&GetLane(later->input, later->channel));
    }
    // By now the first step has brought in what leads to the rest.
    const uint32_t soon = m_departures.Peek(LOOKAHEAD)->port;
    Prefetch(&GetLane(m_ports[soon].peer, 0));
    if (const uint32_t head = GetLane(soon, 0).head; head != NONE)
    {
        Prefetch(&m_cells[head]);
        Prefetch(&m_cells[head].next);
    }
}

void
CreditNetwork::PrefetchArrivals()
{
    const auto* later = m_arrivals.Peek(2 * LOOKAHEAD);
    if (!later || m_ports.size() < PORTS_BEYOND_CACHE)
    {
        return;
    }
    Prefetch(m_arrivals.Peek(4 * LOOKAHEAD));
    Prefetch(&m_ports[later->port]);
    Prefetch(&GetLane(later->port, later->channel));
    if (later->cell.input != NONE)
    {
        Prefetch(&GetLane(later->cell.input, later->cell.channel));
    }
    if (const uint32_t node = m_ports[m_arrivals.Peek(LOOKAHEAD)->port].node;
        node >= m_turns.size())
    {
        Prefetch(PeekPointer(m_context.wiring.switches[node - m_turns.size()]));
    }
}

void
CreditNetwork::Serve(uint32_t port)
{
    auto& state = m_ports[port];
    if (state.isBusy)
    {
        return;
    }
    if (state.node < m_turns.size())
    {
        Inject(port);
        return;
    }
    uint32_t channel = state.turn;
    for (uint32_t tried = 0; tried < m_channels && state.waiting > 0; ++tried)
    {
        channel = channel + 1 == m_channels ? 0 : channel + 1;
        if (GetLane(port, channel).head != NONE && GetLane(state.peer, channel).credits > 0)
        {
            state.turn = channel;
            Send(port, channel, Dequeue(port, channel), NONE);
            return;
        }
    }
}

void
CreditNetwork::Inject(uint32_t port)
{
    auto& turns = m_turns[m_ports[port].node];
    if (turns.IsEmpty() || GetLane(m_ports[port].peer, 0).credits == 0)
    {
        return;
    }
    uint32_t index = turns.Pop();
    auto& message = m_messages[index];
    const auto& transfer = message.transfer;
    const uint32_t payload = std::min<uint64_t>(message.unsent, m_settings.packetSize);
    message.unsent -= payload;
    const uint32_t flow = Mix(uint64_t{transfer.source} << 32 | transfer.destination);
    const Cell cell{m_now, {transfer.destination, flow}, index, payload, NONE, 0, 0, NONE};
    if (m_context.meter)
    {
        m_context.meter(transfer.source, transfer.destination, payload);
    }
    Send(port, 0, cell, message.unsent == 0 ? index : NONE);
    if (message.unsent > 0)
    {
        turns.Push(std::move(index));
    }
}

void
CreditNetwork::Send(uint32_t port, uint32_t channel, const Cell& cell, uint32_t endedMessage)
{
    auto& state = m_ports[port];
    const uint32_t bytes = std::max(cell.payload + m_settings.headerSize, 1U);
    const Ticks end = m_now + m_clock(bytes);
    state.isBusy = true;
    GetLane(state.peer, channel).credits -= state.reachesHost ? 0 : 1;
    m_loads.push_back({end, state.link, bytes});
    if (m_loads.size() == LOADS_IN_A_BATCH)
    {
        RecordLoads();
    }
    m_departures.Push({end, port, cell.input, cell.channel, endedMessage});
    m_arrivals.Push({end + m_delay, state.peer, channel, cell});
}

void
CreditNetwork::HandleDeparture(const Departure& departure)
{
    m_ports[departure.port].isBusy = false;
    if (departure.input != NONE)
    {
        --GetLane(departure.input, departure.channel).occupancy;
    }
    Serve(departure.port);
    if (departure.message != NONE)
    {
        m_listener->NotifySent(m_messages[departure.message].transfer.id);
    }
}

void
CreditNetwork::HandleArrival(Arrival arrival)
{
    auto& cell = arrival.cell;
    if (cell.input != NONE && GetLane(cell.input, cell.channel).credits++ == 0)
    {
        Serve(m_ports[cell.input].upstream);
    }
    if (m_ports[arrival.port].node < m_turns.size())
    {
        Deliver(cell);
        return;
    }
    cell.input = arrival.port;
    cell.channel = arrival.channel;
    m_peakOccupancy = std::max(m_peakOccupancy, ++GetLane(cell.input, cell.channel).occupancy);
    if (++cell.hops == m_hopLimit)
    {
        m_listener->NotifyFailure("the circuits change faster than packets can follow, so one for "
                                  "host " +
                                  std::to_string(cell.header.destination) + " has crossed " +
                                  std::to_string(m_hopLimit) + " switches in vain");
    }
    else if (m_latency > 0)
    {
        m_lookups.Push({m_now + m_latency, cell});
    }
    else
    {
        Forward(cell);
    }
}

void
CreditNetwork::Forward(Cell cell)
{
    const auto& input = m_ports[cell.input];
    const uint32_t firstPort = m_firstPort[input.node];
    const uint32_t output =
        m_context.wiring.switches[input.node - m_turns.size()]->Route(cell.header,
                                                                      Probe(&m_ports[firstPort]));
    if (output == NO_PORT)
    {
        NS_ABORT_MSG_UNLESS(m_observer, "Only an outage may leave a packet without a route");
        m_observer->NotifyHit(m_messages[cell.message].transfer.source,
                              cell.header.destination,
                              OutageObserver::Effect::HELD);
        m_held.push_back(cell);
        return;
    }
    const uint32_t port = firstPort + output;
    auto& state = m_ports[port];
    const uint32_t channel = cell.channel + (state.rank <= input.inputRank ? 1 : 0);
    if (channel == m_channels)
    {
        AddChannel();
    }
    // An idle port has nothing queued that has a credit, so this packet overtakes none.
    if (!state.isBusy && GetLane(state.peer, channel).credits > 0)
    {
        Send(port, channel, cell, NONE);
        return;
    }

    if (m_freeCells.empty())
    {
        m_freeCells.push_back(m_cells.size());
        m_cells.emplace_back();
    }
    const uint32_t index = m_freeCells.back();
    m_freeCells.pop_back();
    if (m_freeCells.size() >= LOOKAHEAD)
    {
        Prefetch(&m_cells[m_freeCells[m_freeCells.size() - LOOKAHEAD]]);
    }
    cell.next = NONE;
    m_cells[index] = cell;
    auto& lane = GetLane(port, channel);
    (lane.head == NONE ? lane.head : m_cells[lane.tail].next) = index;
    lane.tail = index;
    ++state.waiting;
}

CreditNetwork::Cell
CreditNetwork::Dequeue(uint32_t port, uint32_t channel)
{
    auto& lane = GetLane(port, channel);
    const uint32_t index = lane.head;
    lane.head = m_cells[index].next;
    m_freeCells.push_back(index);
    --m_ports[port].waiting;
    return m_cells[index];
}

void
CreditNetwork::Deliver(const Cell& cell)
{
    auto& message = m_messages[cell.message];
    const Transfer transfer = message.transfer;
    const bool isComplete = --message.missing == 0;
    m_context.stats.Add(cell.payload, m_now - cell.departure, cell.hops);
    if (m_context.stalls)
    {
        m_context.stalls->NotifyProgress(transfer.source,
                                         transfer.destination,
                                         TimeStep(cell.departure));
    }
    m_listener->NotifyProgress(cell.payload);
    if (isComplete)
    {
        m_freeMessages.push_back(cell.message);
        m_listener->NotifyDelivered(transfer.id);
    }
}

OutageMode
CreditNetwork::Prepare(OutageMode, OutageObserver& observer)
{
    m_observer = &observer;
    return OutageMode::DRAIN;
}

Time
CreditNetwork::Drain(uint32_t wiredPort)
{
    const uint32_t port = m_numberOf[wiredPort];
    // The queue is routed anew rather than waited for: its credits may depend on packets that are
    // themselves waiting for this reconfiguration to end.
    m_now = Simulator::Now().GetTimeStep();
    for (uint32_t channel = 0; channel < m_channels; ++channel)
    {
        while (GetLane(port, channel).head != NONE)
        {
            m_held.push_back(Dequeue(port, channel));
        }
    }
    const Ticks packetTime = m_clock(m_settings.packetSize + m_settings.headerSize);
    return TimeStep(m_now + (m_ports[port].isBusy ? packetTime : 0) + m_delay);
}

void
CreditNetwork::Interrupt(uint32_t port, uint32_t)
{
    NS_ASSERT_MSG(m_ports[m_numberOf[port]].waiting == 0, "The port was not drained");
}

void
CreditNetwork::Resume(uint32_t port)
{
    // Credits belong to the buffer, so a new circuit starts with the places that are free in it.
    const uint32_t peer = m_numberOf[m_context.wiring.ports[port].peer];
    m_ports[m_numberOf[port]].peer = peer;
    m_ports[peer].upstream = m_numberOf[port];
}

void
CreditNetwork::ReleaseHeld()
{
    m_now = Simulator::Now().GetTimeStep();
    for (const auto& cell : std::exchange(m_held, {}))
    {
        Forward(cell);
    }
    ScheduleRun();
}

} // namespace ns3::photonic
