// SPDX-License-Identifier: GPL-2.0-only

// The engine's side towards hosts and ns-3. The reservations are in photonic-awgr-reservation.cc.

#include "photonic-awgr-engine.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>

NS_LOG_COMPONENT_DEFINE("PhotonicAwgrEngine");

namespace ns3::photonic
{

void
AwgrClient::NotifyStarted(uint64_t)
{
}

AwgrEngine::AwgrEngine(AwgrSettings settings,
                       std::unique_ptr<const AwgrWiring> wiring,
                       std::vector<uint32_t> contexts,
                       LinkRecorder& recorder,
                       const TracedCallback<const AwgrSegment&>& trace)
    : m_settings(std::move(settings)),
      m_wiring(std::move(wiring)),
      m_contexts(std::move(contexts)),
      m_recorder(recorder),
      m_trace(trace),
      m_hosts(m_wiring->GetHosts()),
      m_step((m_settings.cycle + m_settings.linkDelay).GetTimeStep()),
      m_passage((m_settings.linkDelay + m_settings.conversionDelay).GetTimeStep()),
      m_shortestAttempt(std::max({m_step, PicoSeconds(100).GetTimeStep(), Ticks{1}})),
      m_channels(m_wiring->GetLinks().size(), m_settings.channels),
      m_converters(m_wiring->GetLinks().size() * m_settings.channels, NONE)
{
    m_clock.SetRate(m_settings.channelRate);
    const auto& switches = m_wiring->GetSwitches();
    const uint32_t nodes = m_hosts + switches.size();
    std::vector<uint32_t> buffers(nodes, NONE);
    for (uint32_t node = 0; node < nodes; ++node)
    {
        if (node < m_hosts)
        {
            AddSource(node, m_settings.transfers);
        }
        else if (switches[node - m_hosts].hasBuffer &&
                 m_settings.switching == AwgrSwitching::SEGMENT)
        {
            buffers[node] = m_buffers.size();
            const auto bytes = switches[node - m_hosts].bufferBytes;
            m_buffers.emplace_back(bytes ? CountBufferEntries(*bytes, m_settings.packetSize)
                                         : m_settings.bufferEntries,
                                   m_settings.bufferChannels);
            AddSource(node, m_settings.bufferChannels);
        }
    }
    m_calendar = AwgrCalendar(m_circuits.size());
    m_hops.resize(m_circuits.size() * (m_settings.longestPath + 1));

    std::vector<uint32_t> outputs(nodes);
    std::vector<uint32_t> inputs(nodes);
    for (const auto& [source, target] : m_wiring->GetLinks())
    {
        m_ends.push_back({target, buffers[target], outputs[source]++, inputs[target]++});
    }
    for (uint32_t node = 0; node < nodes; ++node)
    {
        // A buffer has the last port.
        m_gratings.emplace_back(std::max(inputs[node], outputs[node]) + (buffers[node] != NONE));
    }
    m_candidates.resize(*std::ranges::max_element(outputs));
    NS_LOG_INFO(m_hosts << " hosts, " << switches.size() << " switches, " << m_buffers.size()
                        << " buffers and " << m_ends.size() << " links");
}

void
AwgrEngine::AddSource(uint32_t node, uint32_t circuits)
{
    Source source{node};
    for (uint32_t count = 0; count < circuits; ++count)
    {
        auto& circuit = m_circuits.emplace_back();
        circuit.source = m_sources.size();
        circuit.next = std::exchange(source.idle, m_circuits.size() - 1);
    }
    m_sources.push_back(source);
}

void
AwgrEngine::SetStream(int64_t stream)
{
    m_random.SetStream(stream);
    m_salt = m_random.Next();
}

void
AwgrEngine::SetProgressCallback(Callback<void, uint64_t> callback)
{
    m_progressCallback = callback;
}

void
AwgrEngine::Submit(const AwgrRequest& request)
{
    CatchUp();
    const uint32_t index = m_messages.Take();
    auto& message = m_messages[index];
    const bool isWhole = request.isFrame || m_settings.switching == AwgrSwitching::CIRCUIT;
    message.request = request;
    message.offered = m_now;
    message.packetSize = isWhole ? request.bytes : m_settings.packetSize;
    message.packets =
        request.bytes <= message.packetSize ? 1 : (request.bytes - 1) / message.packetSize + 1;

    const uint64_t lastBytes = request.bytes - (message.packets - 1) * message.packetSize;
    const Ticks notice = m_step + (request.wantsStart ? 0 : m_clock.Measure(lastBytes));
    m_notice = m_unsettled++ == 0 ? notice : std::min(m_notice, notice);

    Enqueue(m_sources[request.source], m_messages, index);
    Serve(request.source);
    ScheduleWake();
}

uint32_t
AwgrEngine::CutPacket(Source& host)
{
    auto& message = m_messages[host.head];
    if (host.reserving == m_settings.reservations ||
        (m_settings.oneMessageAtATime && message.started == 0 && host.active > 0))
    {
        return NONE;
    }
    ++host.reserving;
    const auto& request = message.request;
    const uint32_t index = m_packets.Take();
    auto& packet = m_packets[index];
    packet.index = message.started++;
    packet.bytes = std::min(message.packetSize, request.bytes - packet.index * message.packetSize);
    packet.started = m_now;
    packet.message = host.head;
    packet.destination = request.destination;
    packet.ties = Mix(request.flow + m_salt);
    if (message.started == message.packets)
    {
        host.head = message.next;
    }
    return index;
}

void
AwgrEngine::Serve(uint32_t sourceIndex)
{
    auto& source = m_sources[sourceIndex];
    while (source.head != NONE && source.idle != NONE)
    {
        const uint32_t packetIndex = sourceIndex < m_hosts
                                         ? CutPacket(source)
                                         : std::exchange(source.head, m_packets[source.head].next);
        if (packetIndex == NONE)
        {
            return;
        }
        const auto& packet = m_packets[packetIndex];
        const uint32_t index = std::exchange(source.idle, m_circuits[source.idle].next);
        auto& circuit = m_circuits[index];
        if (circuit.destination != packet.destination || circuit.ties != packet.ties)
        {
            circuit.destination = packet.destination;
            circuit.ties = packet.ties;
            GetPath(index)->isSettled = false;
        }
        circuit.packet = packetIndex;
        circuit.bytes = packet.bytes;
        circuit.entries = CountEntries(packet.bytes);
        circuit.failures = 0;
        circuit.futile = 0;
        circuit.stalls = 0;
        ++source.active;
        Attempt(index);
    }
}

void
AwgrEngine::Arrive(uint32_t index)
{
    auto& packet = m_packets[index];
    if (packet.buffer == NONE)
    {
        Deliver(packet);
        m_packets.Release(index);
        return;
    }
    ++packet.stored;
    packet.entered = m_now;
    m_counters.storedBytes += packet.bytes;
    m_buffers[packet.buffer].FinishEntering(packet.channel);
    if (m_settings.bufferDelay.IsZero())
    {
        SendOn(index);
    }
    else
    {
        m_calendar.Add(m_now + m_settings.bufferDelay.GetTimeStep(), MakeWord(READY, index));
    }
}

void
AwgrEngine::SendOn(uint32_t index)
{
    const uint32_t source = m_hosts + m_packets[index].buffer;
    Enqueue(m_sources[source], m_packets, index);
    Serve(source);
}

void
AwgrEngine::Deliver(const Packet& packet)
{
    auto& message = m_messages[packet.message];
    ++m_counters.packets;
    m_counters.reordered += packet.index < message.highest;
    m_counters.bytes += packet.bytes;
    m_counters.switchBytes += static_cast<double>(packet.bytes) * (packet.links - 1);
    m_counters.queueTicks += static_cast<double>(packet.started - message.offered);
    m_counters.networkTicks += static_cast<double>(m_now - packet.started - packet.buffered);
    m_counters.bufferTicks += static_cast<double>(packet.buffered);
    if (packet.stored >= m_counters.timesStored.size())
    {
        m_counters.timesStored.resize(packet.stored + 1);
    }
    ++m_counters.timesStored[packet.stored];

    message.highest = std::max(message.highest, packet.index);
    m_progress += message.request.isFrame ? 0 : packet.bytes;
    if (++message.arrived == message.packets)
    {
        m_messages.Release(packet.message);
    }
}

void
AwgrEngine::Announce(const Packet& packet, bool isFirst, Ticks begin, Ticks end, Ticks arrival)
{
    auto& message = m_messages[packet.message];
    const auto& request = message.request;
    const auto schedule = [&](uint32_t host, Ticks time, void (AwgrClient::*news)(uint64_t)) {
        const Ticks delay = time - Simulator::Now().GetTimeStep();
        NS_ABORT_MSG_IF(delay < 0, "The AWGR calendar fell too far behind the simulator");
        Simulator::ScheduleWithContext(m_contexts[host],
                                       TimeStep(delay),
                                       &AwgrEngine::Tell,
                                       this,
                                       request.client,
                                       news,
                                       request.tag);
    };
    if (isFirst)
    {
        if (request.wantsStart)
        {
            schedule(request.source, begin, &AwgrClient::NotifyStarted);
        }
        message.departure = std::max(message.departure, end);
        if (++message.leaving == message.packets)
        {
            schedule(request.source, message.departure, &AwgrClient::NotifyDeparted);
        }
    }
    if (packet.buffer == NONE)
    {
        message.arrival = std::max(message.arrival, arrival);
        if (++message.arriving == message.packets)
        {
            schedule(request.destination, message.arrival, &AwgrClient::NotifyArrived);
            --m_unsettled;
        }
    }
}

void
AwgrEngine::Tell(AwgrClient* client, void (AwgrClient::*news)(uint64_t), uint64_t tag)
{
    CatchUp();
    ReportProgress();
    (client->*news)(tag);
}

void
AwgrEngine::CatchUp()
{
    const Ticks now = Simulator::Now().GetTimeStep();
    RunUntil(now);
    m_now = now;
}

void
AwgrEngine::ScheduleWake()
{
    if (m_unsettled == 0)
    {
        return;
    }
    const Ticks time = std::max(m_calendar.GetBound(), m_now) + m_notice;
    if (time < m_wake)
    {
        m_wake = time;
        Simulator::Schedule(TimeStep(time - m_now), &AwgrEngine::Wake, this);
    }
}

void
AwgrEngine::Wake()
{
    // Otherwise an earlier call has taken this one's place.
    if (Simulator::Now().GetTimeStep() == m_wake)
    {
        m_wake = AwgrCalendar::NEVER;
        CatchUp();
        ScheduleWake();
        ReportProgress();
    }
}

void
AwgrEngine::ReportProgress()
{
    if (m_progress > 0 && !m_progressCallback.IsNull())
    {
        m_progressCallback(std::exchange(m_progress, 0));
    }
}

const AwgrSettings&
AwgrEngine::GetSettings() const
{
    return m_settings;
}

const AwgrWiring&
AwgrEngine::GetWiring() const
{
    return *m_wiring;
}

const AwgrCounters&
AwgrEngine::GetCounters() const
{
    return m_counters;
}

const AwgrChannelTable&
AwgrEngine::GetChannels() const
{
    return m_channels;
}

const std::vector<AwgrBuffer>&
AwgrEngine::GetBuffers() const
{
    return m_buffers;
}

uint32_t
AwgrEngine::GetBufferNode(uint32_t buffer) const
{
    return m_sources[m_hosts + buffer].node;
}

uint32_t
AwgrEngine::GetWavelengths() const
{
    uint32_t most = 0;
    for (const auto& ends : m_ends)
    {
        const uint32_t channels =
            std::max(m_settings.channels, ends.buffer == NONE ? 0 : m_settings.bufferChannels);
        most = std::max(most, m_gratings[ends.target].GetPorts() * channels);
    }
    return most;
}

uint32_t
AwgrEngine::CountEntries(uint64_t bytes) const
{
    return bytes <= m_settings.packetSize ? 1 : (bytes - 1) / m_settings.packetSize + 1;
}

bool
AwgrEngine::IsIdle() const
{
    const auto isBusy = [](const Source& source) {
        return source.head != NONE || source.active > 0 || source.reserving > 0;
    };
    return m_calendar.GetBound() == AwgrCalendar::NEVER && m_channels.CountTaken(m_now) == 0 &&
           std::ranges::none_of(m_sources, isBusy) &&
           std::ranges::none_of(m_buffers, &AwgrBuffer::GetUsed);
}

} // namespace ns3::photonic
