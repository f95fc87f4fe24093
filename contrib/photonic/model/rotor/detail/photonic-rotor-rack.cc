// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-rack.h"

#include "../../packet/detail/photonic-queue-recorder.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

// What a ToR tells the next in a frame's RouteHeader::path.
constexpr uint32_t IS_EXPRESS = 1;
constexpr uint32_t HAS_ROOM = 2;
constexpr uint32_t HAS_CORE_ROOM = 4;

/// A flow that sends nothing for so many cycles counts as a new one.
constexpr Ticks IDLE_CYCLES = 100;

uint32_t
GetWireBytes(uint32_t frameBytes)
{
    return frameBytes + EthernetDevice::PREAMBLE_AND_GAP;
}

} // namespace

void
Room::Release(uint32_t bytes)
{
    m_bytes -= bytes;
    for (auto* rack : m_racks)
    {
        rack->Wake();
    }
    m_racks.clear();
    // One frame makes room for one sender, but after the last no further call will come.
    while (!m_senders.IsEmpty())
    {
        const bool wasEmpty = m_bytes == 0;
        m_senders.Pop()->TakeTurn();
        if (!wasEmpty || m_bytes > 0)
        {
            break;
        }
    }
}

void
Room::Await(FrameSender* sender)
{
    m_senders.Push(std::move(sender));
}

void
Room::Await(RotorRack* rack)
{
    if (std::ranges::find(m_racks, rack) == m_racks.end())
    {
        m_racks.push_back(rack);
    }
}

RotorRack::RotorRack(RotorNetwork& network,
                     uint32_t number,
                     uint32_t racks,
                     PacketSwitch& tor,
                     Ticks clockOffset)
    : m_network(network),
      m_number(number),
      m_tor(tor),
      m_clockOffset(clockOffset),
      m_backlogs(racks),
      m_sent(racks)
{
    m_heads.fill(std::vector<Head>(racks));
    for (uint32_t port = network.hostsPerRack; port < tor.GetPortCount(); ++port)
    {
        m_uplinks.push_back({PeekPointer(tor.GetPort(port)), {}});
        m_uplinks.back().clock.SetRate(tor.GetPort(port)->GetRate());
    }
    // This port marks for the queues by destination, and does so before they overflow.
    m_uplinks[0].port->SetAttribute("QueueSize", UintegerValue(network.queueSize));
    m_recorder = m_uplinks[0].port->GetQueueRecorder();
    tor.SetDiversion([this](uint32_t egress, Transit& frame) {
        if (frame.header.path & HAS_CORE_ROOM)
        {
            m_network.coreRooms[m_number].Release(frame.frameBytes);
        }
        if (egress < m_network.hostsPerRack)
        {
            return false;
        }
        Accept(frame);
        return true;
    });
}

Room&
RotorRack::GetRoom(Queue queue)
{
    return GetBacklog(queue).room;
}

void
RotorRack::Wake()
{
    m_timer.Set(this, Now().GetTimeStep());
}

void
RotorRack::NotifyPlanned()
{
    m_viewUntil = 0;
    Wake();
}

std::vector<uint64_t>
RotorRack::TakeDemand()
{
    auto demand = std::exchange(m_sent, std::vector<uint64_t>(m_sent.size()));
    for (uint32_t rack = 0; rack < demand.size(); ++rack)
    {
        for (const auto lane : {OWN, RELAYED, EXPRESS})
        {
            const bool needsCircuit = lane != EXPRESS || m_network.hybrid != RotorHybrid::BY_SIZE;
            demand[rack] += needsCircuit ? GetRoom({lane, rack}).GetBytes() : 0;
        }
    }
    return demand;
}

const std::vector<uint32_t>&
RotorRack::ListWaiting(Lane lane) const
{
    return m_waiting[lane];
}

uint64_t
RotorRack::GetBytesAt(uint32_t tor, Queue queue) const
{
    return m_network.racks[tor]->GetRoom(queue).GetBytes();
}

uint64_t
RotorRack::GetSlotBytes(uint32_t uplink) const
{
    return m_uplinks[uplink].slotBytes;
}

RotorQueues::Lane
RotorRack::Classify(const Transit& frame)
{
    if (m_network.isLossless)
    {
        // That transport knows a flow's size, and has reserved room in the lane that it names.
        return frame.header.flow % 2 == 1 ? EXPRESS : OWN;
    }
    if (m_network.bulkThreshold == 0 || frame.payload == 0)
    {
        return m_network.GetLane(0);
    }
    const Ticks longAgo = m_now - IDLE_CYCLES * m_network.circuits.GetSchedule().GetCycleTime();
    if (m_flows.size() > 2 * m_flowsAfterPruning + 64)
    {
        std::erase_if(m_flows, [=](const auto& each) { return each.second.lastSeen < longAgo; });
        m_flowsAfterPruning = m_flows.size();
    }
    auto& flow = m_flows[uint64_t{frame.header.destination} << 32 | frame.header.flow];
    flow = {(flow.lastSeen < longAgo ? 0 : flow.bytes) + frame.payload, m_now};
    return m_network.GetLane(flow.bytes);
}

void
RotorRack::Accept(Transit& frame)
{
    m_now = Now().GetTimeStep();
    const bool isOwn = frame.ingress < m_network.hostsPerRack;
    const Lane relayed = frame.header.path & IS_EXPRESS ? EXPRESS : RELAYED;
    const Queue queue{isOwn ? Classify(frame) : relayed,
                      frame.header.destination / m_network.hostsPerRack};
    auto& backlog = GetBacklog(queue);
    auto& anyUplink = *m_uplinks[0].port;
    if (!(isOwn ? m_network.isLossless : frame.header.path & HAS_ROOM))
    {
        if (m_uplinks[0].clock.Measure(GetWireBytes(frame.frameBytes)) > m_network.shortestWindow)
        {
            m_tor.Discard(frame, DropCause::OVERSIZE);
            return;
        }
        if (!backlog.room.Fits(frame.frameBytes, m_network.queueSize))
        {
            anyUplink.Discard(frame, DropCause::QUEUE);
            return;
        }
        backlog.room.Take(frame.frameBytes);
    }
    m_network.peakQueueBytes = std::max(m_network.peakQueueBytes, backlog.room.GetBytes());
    anyUplink.MarkIfLong(frame, backlog.room.GetBytes() - frame.frameBytes);
    if (backlog.frames.IsEmpty())
    {
        m_waiting[queue.lane].push_back(queue.rack);
        m_heads[queue.lane][queue.rack] = {frame.frameBytes};
    }
    m_waitingBytes += frame.frameBytes;
    backlog.frames.Push(std::move(frame));
    m_network.circuits.AddWaiting();
    Serve();
}

void
RotorRack::UpdateView()
{
    for (const auto lane : {OWN, RELAYED, EXPRESS})
    {
        for (const uint32_t rack : m_waiting[lane])
        {
            m_heads[lane][rack].uplink = Head::UNKNOWN;
        }
    }
    m_expander = nullptr;
    m_viewUntil = RotorCircuits::NEVER;
    for (uint32_t ocs = 0; ocs < m_uplinks.size(); ++ocs)
    {
        auto& uplink = m_uplinks[ocs];
        const auto rate = uplink.port->GetRate();
        uplink.clock.SetRate(rate);
        uplink.peer = m_number;
        uplink.closes = RotorCircuits::NEVER;
        if (IsPacketUplink(ocs))
        {
            continue;
        }
        const auto window = m_network.circuits.GetWindow(ocs, m_now + m_clockOffset);
        const Ticks opens = window.opens - m_clockOffset;
        uplink.closes = window.closes - m_clockOffset;
        uplink.slot = opens <= m_now ? window.slot : RotorCircuits::DARK;
        m_viewUntil = std::min(m_viewUntil, opens <= m_now ? uplink.closes : opens);
        if (opens <= m_now)
        {
            uplink.peer = m_network.circuits.GetSchedule().GetTargets(ocs, window.slot)[m_number];
            uplink.slotBytes = static_cast<uint64_t>(ToSeconds(TimeStep(uplink.closes - opens)) *
                                                     static_cast<double>(rate.GetBitRate()) / 8);
        }
    }
}

uint32_t
RotorRack::FindShortestUplink(Queue queue)
{
    auto& head = m_heads[queue.lane][queue.rack];
    if (head.frameBytes > 0 && head.uplink == Head::UNKNOWN)
    {
        head.uplink = SearchUplink(queue);
    }
    return head.uplink < m_uplinks.size() ? head.uplink : NO_UPLINK;
}

uint32_t
RotorRack::SearchUplink(Queue queue)
{
    if (!m_expander)
    {
        IntList slots;
        for (uint32_t ocs = 0; ocs < m_uplinks.size() && !IsPacketUplink(ocs); ++ocs)
        {
            slots.push_back(m_uplinks[ocs].slot);
        }
        m_expander = m_network.circuits.GetExpander(slots);
    }
    const auto& distances = m_expander->GetDistances(queue.rack);
    // The highest hash wins, so a flow keeps its uplink while others come and go.
    const uint64_t flow = GetBacklog(queue).frames[0].header.flow;
    std::pair<uint64_t, uint32_t> best(0, m_uplinks.size());
    for (uint32_t uplink = 0; uplink < m_uplinks.size(); ++uplink)
    {
        if (distances[m_uplinks[uplink].peer] < distances[m_number])
        {
            best = std::max(best, {Mix(flow << 32 | m_number << 8 | uplink) | 1, uplink});
        }
    }
    return best.second;
}

Room*
RotorRack::FindRoomAhead(Queue queue, uint32_t uplink)
{
    const uint32_t peer = IsPacketUplink(uplink) ? queue.rack : m_uplinks[uplink].peer;
    if (peer == queue.rack)
    {
        return m_network.isLossless
                   ? &m_network.hostRooms[GetBacklog(queue).frames[0].header.destination]
                   : nullptr;
    }
    if (queue.lane == EXPRESS && !m_network.isLossless)
    {
        return nullptr;
    }
    return &m_network.racks[peer]->GetRoom({queue.lane == EXPRESS ? EXPRESS : RELAYED, queue.rack});
}

bool
RotorRack::CanSend(Queue queue, uint32_t uplink)
{
    const uint32_t bytes = m_heads[queue.lane][queue.rack].frameBytes;
    const auto& link = m_uplinks[uplink];
    if (bytes == 0 || m_now + link.clock.Measure(GetWireBytes(bytes)) > link.closes)
    {
        return false;
    }
    const auto fits = [&](Room* room, uint64_t size) {
        const bool hasRoom = !room || room->Fits(bytes, size);
        if (!hasRoom)
        {
            room->Await(this);
        }
        return hasRoom;
    };
    const bool isPackets = IsPacketUplink(uplink);
    const bool isLast = isPackets || link.peer == queue.rack;
    return fits(FindRoomAhead(queue, uplink),
                isLast ? m_network.portQueueSize : m_network.queueSize) &&
           (!isPackets || !m_network.isLossless ||
            fits(&m_network.coreRooms[queue.rack], m_network.portQueueSize));
}

std::optional<RotorQueues::Queue>
RotorRack::ChooseForPackets()
{
    for (const auto lane : {EXPRESS, RELAYED, OWN})
    {
        const bool isBySize = m_network.hybrid == RotorHybrid::BY_SIZE;
        for (const uint32_t rack : m_waiting[lane])
        {
            const bool isForPackets =
                isBySize ? lane == EXPRESS
                         : std::ranges::find(m_uplinks, rack, &Uplink::peer) == m_uplinks.end();
            if (isForPackets && CanSend({lane, rack}, m_uplinks.size() - 1))
            {
                return Queue{lane, rack};
            }
        }
    }
    return std::nullopt;
}

void
RotorRack::Serve()
{
    m_now = Now().GetTimeStep();
    if (m_now >= m_viewUntil)
    {
        UpdateView();
    }
    const auto isIdle = [this] { return std::ranges::all_of(m_waiting, &IntList::empty); };
    // A frame that leaves may uncover one for an uplink that was passed over.
    for (bool hasSent = true; hasSent && !isIdle();)
    {
        hasSent = false;
        for (uint32_t uplink = 0; uplink < m_uplinks.size(); ++uplink)
        {
            const auto& link = m_uplinks[uplink];
            const bool isPackets = IsPacketUplink(uplink);
            if (link.busyUntil > m_now || (!isPackets && link.peer == m_number))
            {
                continue;
            }
            if (const auto queue = isPackets ? ChooseForPackets()
                                             : m_network.routing->Choose(*this, uplink, link.peer))
            {
                Send(*queue, uplink);
                hasSent = hasSent || m_heads[queue->lane][queue->rack].frameBytes > 0;
            }
        }
    }
    if (m_recorder)
    {
        m_recorder->Add(m_uplinks[0].port->GetLink(), m_now, m_waitingBytes);
    }
    Ticks next = m_viewUntil;
    for (const auto& link : m_uplinks)
    {
        next = link.busyUntil > m_now ? std::min(next, link.busyUntil) : next;
    }
    // A schedule that is used up opens nothing more; the next plan wakes the rack.
    if (!isIdle() && next < RotorCircuits::NEVER / 2 && !(m_timer.IsSet() && m_timer.Get() <= next))
    {
        m_timer.Set(this, next);
    }
}

void
RotorRack::Send(Queue queue, uint32_t uplink)
{
    auto& link = m_uplinks[uplink];
    auto& backlog = GetBacklog(queue);
    auto* roomAhead = FindRoomAhead(queue, uplink);
    Transit frame = backlog.frames.Pop();
    const uint32_t bytes = frame.frameBytes;
    m_heads[queue.lane][queue.rack] = {backlog.frames.IsEmpty() ? uint16_t{0}
                                                                : backlog.frames[0].frameBytes};
    auto& waiting = m_waiting[queue.lane];
    waiting.erase(std::ranges::find(waiting, queue.rack));
    if (!backlog.frames.IsEmpty())
    {
        waiting.push_back(queue.rack);
    }
    m_network.circuits.RemoveWaiting();
    m_waitingBytes -= bytes;
    link.busyUntil = m_now + link.clock.Measure(GetWireBytes(frame.frameBytes));

    const bool isPackets = IsPacketUplink(uplink);
    frame.header.path = queue.lane == EXPRESS ? IS_EXPRESS : 0;
    // A frame that a wrong clock sends into the dark would never give its room back.
    if (roomAhead && (isPackets || !m_network.hasClockError ||
                      m_network.circuits.IsLit(uplink, link.slot, m_now, link.busyUntil)))
    {
        roomAhead->Take(bytes);
        frame.header.path |= HAS_ROOM;
    }
    if (isPackets && m_network.isLossless)
    {
        m_network.coreRooms[queue.rack].Take(bytes);
        frame.header.path |= HAS_CORE_ROOM;
    }
    auto& circuitBytes = link.peer == queue.rack ? m_network.directBytes : m_network.detourBytes;
    (isPackets ? m_network.packetBytes : circuitBytes) += frame.payload;
    m_sent[queue.rack] += isPackets && m_network.hybrid == RotorHybrid::BY_SIZE ? 0 : bytes;
    link.port->Enqueue(std::move(frame));
    backlog.room.Release(bytes);
}

} // namespace ns3::photonic
