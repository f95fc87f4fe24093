// SPDX-License-Identifier: GPL-2.0-only

// The path of a packet. photonic-credit-links.cc sets the network up and follows its changes.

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

void
Prefetch(const void* address)
{
    __builtin_prefetch(address);
    // Or GCC removes the calls of a function that does nothing else.
    asm volatile("");
}

uint32_t
HashPair(const Transfer& transfer)
{
    return Mix(uint64_t{transfer.source} << 32 | transfer.destination);
}

} // namespace

void
CreditNetwork::Carry(const Transfer& transfer)
{
    m_now = Simulator::Now().GetTimeStep();
    if (m_freeMessages.empty())
    {
        m_freeMessages.push_back(m_messages.size());
        m_messages.emplace_back();
    }
    const uint32_t index = m_freeMessages.back();
    m_freeMessages.pop_back();
    const uint64_t packets =
        std::max<uint64_t>((transfer.bytes + m_settings.packetSize - 1) / m_settings.packetSize, 1);
    auto& message = m_messages[index];
    message = {transfer, transfer.bytes, packets, packets, message.placing, false};
    Place(index);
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
    const Ticks next = std::min({m_departures.GetNextTime(),
                                 m_arrivals.GetNextTime(),
                                 m_lookups.GetNextTime(),
                                 m_refunds.GetNextTime()});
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
            Admit(m_lookups.Pop().cell);
        }
        else if (m_refunds.GetNextTime() == m_now)
        {
            HandleRefund(m_refunds.Pop());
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
    if (const uint32_t node = m_ports[m_arrivals.Peek(LOOKAHEAD)->port].node; node >= m_hosts)
    {
        Prefetch(m_switches[node]);
    }
}

void
CreditNetwork::Serve(uint32_t port)
{
    auto& state = m_ports[port];
    if (state.blocks != 0)
    {
        return;
    }
    // A host that forwards sends its own packets and others' in turn.
    const bool isOfHost = state.node < m_hosts;
    if (isOfHost)
    {
        state.isHostsTurn = state.waiting == 0 || !state.isHostsTurn;
        if (state.isHostsTurn && Inject(port))
        {
            return;
        }
    }
    if (state.waiting == 0)
    {
        return;
    }
    if (m_settings.isInputQueued)
    {
        ServeInputs(port);
    }
    else
    {
        uint32_t channel = state.turn;
        for (uint32_t tried = 0; tried < m_channels; ++tried)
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
    if (isOfHost && state.blocks == 0)
    {
        Inject(port);
    }
}

bool
CreditNetwork::Inject(uint32_t port)
{
    auto& turns = m_turns[port];
    const uint32_t peer = m_ports[port].peer;
    const uint32_t channel = m_settings.virtualChannels == 1 ? 0 : FindRoomiest(peer, 0);
    while (!turns.IsEmpty() && GetLane(peer, channel).credits > 0)
    {
        Turn turn = turns.Pop();
        auto& message = m_messages[turn.message];
        if (message.placing != turn.placing || message.waiting == 0)
        {
            continue;
        }
        const auto& transfer = message.transfer;
        const uint32_t payload = std::min<uint64_t>(message.unsent, m_settings.packetSize);
        message.unsent -= payload;
        const bool isLast = --message.waiting == 0;
        const RouteHeader header{transfer.destination, HashPair(transfer), turn.path};
        if (m_context.meter)
        {
            m_context.meter(transfer.source, transfer.destination, payload);
        }
        Send(port,
             channel,
             {m_now, header, turn.message, payload, NONE, 0, 0, NONE},
             isLast && !std::exchange(message.isSent, true) ? turn.message : NONE);
        if (!isLast)
        {
            turns.Push(std::move(turn));
        }
        return true;
    }
    return false;
}

void
CreditNetwork::Place(uint32_t index)
{
    auto& message = m_messages[index];
    const uint32_t placing = ++message.placing;
    const uint32_t firstPort = m_firstPort.at(message.transfer.source);
    auto* const own = m_switches[message.transfer.source];
    RouteHeader header{message.transfer.destination, HashPair(message.transfer)};
    if (!own || own->GetUnit() != PacketSwitch::PACKET)
    {
        // Without a route it waits for ReleaseHeld.
        if (const uint32_t port = own ? own->Route(header, Probe(&m_ports[firstPort])) : 0;
            port != NO_PORT)
        {
            m_turns[firstPort + port].Push({index, placing, header.path});
            Serve(firstPort + port);
        }
        return;
    }
    // It waits at the port of every way, and each takes a packet of it whenever it can.
    const auto found = own->GetRouter()->Find(header).ports;
    const std::vector<uint16_t> ports(found.begin(), found.end());
    for (uint32_t way = 0; way < ports.size(); ++way)
    {
        if (way == 0 || ports[way] != ports[way - 1])
        {
            auto taken = header;
            own->GetRouter()->Take(taken, way);
            m_turns[firstPort + ports[way]].Push({index, placing, taken.path});
            Serve(firstPort + ports[way]);
        }
    }
}

void
CreditNetwork::Send(uint32_t port, uint32_t channel, const Cell& cell, uint32_t endedMessage)
{
    auto& state = m_ports[port];
    const auto& kind = m_kinds[state.kind];
    const uint32_t bytes = std::max(cell.payload + m_settings.headerSize, 1U);
    const Ticks end = m_now + (kind.isExact ? kind.clock(bytes) : m_clocks[port].Send(bytes));
    state.blocks = BUSY;
    GetLane(state.peer, channel).credits -= state.reachesSink ? 0 : 1;
    m_loads.push_back({end, state.link, bytes});
    if (m_loads.size() == LOADS_IN_A_BATCH)
    {
        RecordLoads();
    }
    m_departures.Push({end, port, cell.input, cell.channel, endedMessage});
    Arrival arrival{end + kind.delay, state.peer, channel, cell};
    if (m_hasMixedDelays && cell.input != NONE &&
        m_kinds[m_ports[m_ports[cell.input].upstream].kind].delay != kind.delay)
    {
        ReturnCredit(std::exchange(arrival.cell.input, NONE), cell.channel, end);
    }
    m_arrivals.Push(arrival);
}

void
CreditNetwork::HandleDeparture(const Departure& departure)
{
    m_ports[departure.port].blocks &= ~BUSY;
    Serve(departure.port);
    if (departure.input != NONE)
    {
        --GetLane(departure.input, departure.channel).occupancy;
        if (m_settings.isInputQueued)
        {
            m_ports[departure.input].isFeeding = false;
            AdvanceInput(departure.input, departure.channel);
        }
    }
    if (departure.message != NONE)
    {
        m_listener->NotifySent(m_messages[departure.message].transfer.id);
    }
}

void
CreditNetwork::AddCredit(uint32_t input, uint32_t channel)
{
    if (GetLane(input, channel).credits++ == 0)
    {
        Serve(m_ports[input].upstream);
    }
}

void
CreditNetwork::ReturnCredit(uint32_t input, uint16_t channel, Ticks time)
{
    m_refunds.Push(
        {time + m_kinds[m_ports[m_ports[input].upstream].kind].delay, input, channel, true});
}

void
CreditNetwork::HandleRefund(const Refund& refund)
{
    if (refund.isCredit)
    {
        AddCredit(refund.input, refund.channel);
        return;
    }
    --GetLane(refund.input, refund.channel).occupancy;
    ReturnCredit(refund.input, refund.channel, m_now);
    if (m_settings.isInputQueued)
    {
        AdvanceInput(refund.input, refund.channel);
    }
}

void
CreditNetwork::HandleArrival(Arrival arrival)
{
    auto& cell = arrival.cell;
    if (cell.input != NONE)
    {
        AddCredit(cell.input, cell.channel);
    }
    const auto& port = m_ports[arrival.port];
    if (port.isSink || port.node == cell.header.destination)
    {
        if (!port.isSink)
        {
            ReturnCredit(arrival.port, arrival.channel, m_now);
        }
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
    else if (const Ticks latency = m_latencies[port.node]; latency > 0)
    {
        m_lookups.Push({m_now + latency, cell});
    }
    else
    {
        Admit(cell);
    }
}

void
CreditNetwork::Admit(const Cell& cell)
{
    if (m_settings.isInputQueued)
    {
        auto& lane = m_inputs[cell.channel * m_ports.size() + cell.input];
        if (std::exchange(lane.isTaken, true))
        {
            Append(lane.head, lane.tail, cell);
            return;
        }
    }
    Forward(cell);
}

void
CreditNetwork::Forward(Cell cell)
{
    const auto& input = m_ports[cell.input];
    const uint32_t firstPort = m_firstPort[input.node];
    const uint32_t output = m_switches[input.node]->Route(cell.header, Probe(&m_ports[firstPort]));
    if (output == NO_PORT)
    {
        HandleUnroutable(cell);
        return;
    }
    const uint32_t port = firstPort + output;
    auto& state = m_ports[port];
    const uint32_t abreast = m_settings.virtualChannels;
    const uint32_t channel = (abreast == 1 ? cell.channel : cell.channel / abreast * abreast) +
                             (state.rank <= input.inputRank ? abreast : 0);
    if (channel == m_channels)
    {
        AddChannel();
    }
    // An idle port has nothing queued that has a credit, so this packet overtakes none.
    if (state.blocks == 0 && !m_settings.isInputQueued && GetLane(state.peer, channel).credits > 0)
    {
        Send(port, channel, cell, NONE);
        return;
    }
    auto& lane = GetLane(port, channel);
    Append(lane.head, lane.tail, cell);
    ++state.waiting;
    if (m_settings.isInputQueued)
    {
        m_inputs[cell.channel * m_ports.size() + cell.input].output = port;
        Serve(port);
    }
}

void
CreditNetwork::Append(uint32_t& head, uint32_t& tail, const Cell& cell)
{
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
    m_cells[index] = cell;
    m_cells[index].next = NONE;
    (head == NONE ? head : m_cells[tail].next) = index;
    tail = index;
}

CreditNetwork::Cell
CreditNetwork::Unlink(uint32_t& entry)
{
    const uint32_t index = entry;
    entry = m_cells[index].next;
    m_freeCells.push_back(index);
    return m_cells[index];
}

CreditNetwork::Cell
CreditNetwork::Dequeue(uint32_t port, uint32_t channel)
{
    --m_ports[port].waiting;
    return Unlink(GetLane(port, channel).head);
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

} // namespace ns3::photonic
