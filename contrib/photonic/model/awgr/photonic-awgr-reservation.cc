// SPDX-License-Identifier: GPL-2.0-only

// The part of AwgrEngine that runs for every hop: Algorithm 1 of Duro et al. 2021.

#include "photonic-awgr-engine.h"

#include "ns3/log.h"

#include <algorithm>

NS_LOG_COMPONENT_DEFINE("PhotonicAwgrReservation");

namespace ns3::photonic
{

namespace
{

/// So many refusals in a row by nothing but other reservations are taken for a livelock.
constexpr uint32_t FUTILE_LIMIT = 16;
/// The window of the random wait that breaks it doubles at most so often.
constexpr uint32_t MOST_DOUBLINGS = 16;

} // namespace

// Left as calls, functions that only prefetch are dropped as having no effect.
[[gnu::always_inline]] inline void
AwgrEngine::PrefetchSteps()
{
    const auto later = std::bit_cast<Task>(m_calendar.PeekStep(12));
    __builtin_prefetch(GetPath(later.subject) + later.held);
    const auto soon = std::bit_cast<Task>(m_calendar.PeekStep(6));
    __builtin_prefetch(&m_circuits[soon.subject]);
    m_channels.Prefetch(GetPath(soon.subject)[soon.held].link);
}

[[gnu::always_inline]] inline void
AwgrEngine::Prefetch(Task task)
{
    if (task.action == ARRIVE || task.action == READY)
    {
        const auto& message = m_messages[m_packets[task.subject].message];
        __builtin_prefetch(&message.offered);
        __builtin_prefetch(&message.highest);
        return;
    }
    __builtin_prefetch(&m_circuits[task.subject]);
    m_channels.Prefetch(GetPath(task.subject)->link);
}

inline void
AwgrEngine::Handle(Task task)
{
    if (task.action == ADVANCE)
    {
        PrefetchSteps();
        Advance(task.subject, task.held);
        return;
    }
    switch (task.action)
    {
    case RETREAT:
        Retreat(task.subject, task.held);
        break;
    case RETRY:
        Attempt(task.subject);
        break;
    case CONFIRM:
        --m_sources[m_circuits[task.subject].source].reserving;
        Serve(m_circuits[task.subject].source);
        break;
    case FINISH:
        Finish(task.subject);
        break;
    case READY:
        SendOn(task.subject);
        break;
    default:
        Arrive(task.subject);
    }
}

void
AwgrEngine::RunUntil(Ticks limit)
{
    m_calendar.RunUntil(
        limit,
        [this](Ticks time, uint64_t word) {
            m_now = time;
            Handle(std::bit_cast<Task>(word));
        },
        [this](uint64_t word) { Prefetch(std::bit_cast<Task>(word)); });
}

void
AwgrEngine::Attempt(uint32_t index)
{
    m_circuits[index].attempt = m_now;
    Advance(index, 0);
}

void
AwgrEngine::Advance(uint32_t index, uint32_t held)
{
    auto& hop = GetPath(index)[held];
    if (!hop.isSettled)
    {
        Plan(index, held);
    }
    const uint32_t channel = m_channels.FindFree(hop.link, m_now);
    if (channel == AwgrChannelTable::NONE)
    {
        auto& futile = m_circuits[index].futile;
        futile = m_channels.IsCarrying(hop.link, m_now) ? 0 : futile + 1;
        Retreat(index, held);
        return;
    }
    m_channels.Hold(hop.link, channel, m_now);
    hop.channel = channel;
    ++held;
    if (!hop.meetsHost)
    {
        m_calendar.AddStep(m_now + m_step, MakeWord(ADVANCE, index, held));
        return;
    }
    // Nothing can stop it now: it has one link to go, and then all of them back.
    m_packets[m_circuits[index].packet].buffer = NONE;
    Grant(index, held, m_now + (held + 1) * m_step);
}

void
AwgrEngine::Plan(uint32_t index, uint32_t held)
{
    const auto& circuit = m_circuits[index];
    Hop* path = GetPath(index);
    const uint32_t node =
        held > 0 ? m_ends[path[held - 1].link].target : m_sources[circuit.source].node;
    const auto choice = node < m_hosts ? AwgrWiring::Choice{node, 1}
                                       : m_wiring->Route(node, circuit.destination, circuit.ties);
    const uint32_t link = choice.count == 1 ? choice.first : Choose(choice);
    const bool isSettled = choice.count == 1 && (held == 0 || path[held - 1].isSettled);
    path[held] = {link, 0, isSettled, m_ends[link].buffer != NONE, m_ends[link].target < m_hosts};
    path[held + 1].isSettled = false;
}

uint32_t
AwgrEngine::Choose(AwgrWiring::Choice choice)
{
    // A first draw from all the links usually serves, and leaves the result even.
    const uint32_t drawn = choice[m_random.Below(choice.count)];
    if (m_channels.FindFree(drawn, m_now) != AwgrChannelTable::NONE)
    {
        return drawn;
    }
    uint32_t count = 0;
    for (uint32_t index = 0; index < choice.count; ++index)
    {
        const uint32_t link = choice[index];
        m_candidates[count] = link;
        count += m_channels.FindFree(link, m_now) != AwgrChannelTable::NONE;
    }
    return count == 0 ? drawn : m_candidates[m_random.Below(count)];
}

void
AwgrEngine::Retreat(uint32_t index, uint32_t held)
{
    auto& circuit = m_circuits[index];
    const Hop* path = GetPath(index);
    const uint32_t buffer =
        held > 0 && path[held - 1].meetsBuffer ? m_ends[path[held - 1].link].buffer : NONE;
    if (buffer != NONE && m_buffers[buffer].HasRoom(circuit.entries))
    {
        auto& packet = m_packets[circuit.packet];
        packet.buffer = buffer;
        packet.channel = m_buffers[buffer].Reserve(circuit.entries, m_now);
        Grant(index, held, m_now + held * m_step);
        return;
    }
    Ticks time = m_now;
    while (held > 0)
    {
        // As in Algorithm 1, a channel is freed before the cycle at the node behind it. Otherwise a
        // source that retries at once would never let go of its first link.
        const auto& hop = path[--held];
        m_channels.Release(hop.link, hop.channel, time + m_settings.linkDelay.GetTimeStep());
        time += m_step;
        if (held > 0 && path[held - 1].meetsBuffer)
        {
            const uint64_t word = MakeWord(RETREAT, index, held);
            time == m_now + m_step ? m_calendar.AddStep(time, word) : m_calendar.Add(time, word);
            return;
        }
    }
    ++m_counters.failures;
    m_calendar.Add(std::max(time + GetRetryWait(circuit), circuit.attempt + m_shortestAttempt),
                   MakeWord(RETRY, index));
}

Ticks
AwgrEngine::GetRetryWait(Circuit& circuit)
{
    circuit.failures += circuit.failures < UINT32_MAX;
    const Ticks wait =
        m_settings.retry->GetWait(circuit.failures, m_settings.retryDelay.GetTimeStep(), m_random);
    if (circuit.futile < FUTILE_LIMIT)
    {
        return wait;
    }
    // Reservations that only block each other could do so for ever under a rule without chance.
    // A few hops' wait puts them out of step. It must grow only if nothing moves anywhere, since
    // in a busy network most of them are merely waiting for data further on.
    ++m_counters.backoffs;
    NS_LOG_LOGIC("Node " << m_sources[circuit.source].node << " backs off from a livelock");
    circuit.stalls = m_carriesUntil > m_now ? 0 : circuit.stalls + 1;
    circuit.futile = circuit.stalls > 0 ? FUTILE_LIMIT : 0;
    const uint32_t doublings = std::min(circuit.stalls + 2, MOST_DOUBLINGS);
    const auto window = static_cast<double>(m_shortestAttempt << doublings);
    return wait + static_cast<Ticks>(m_random.Uniform() * window);
}

void
AwgrEngine::Grant(uint32_t index, uint32_t held, Ticks confirmed)
{
    auto& circuit = m_circuits[index];
    circuit.length = held;
    const Hop* path = GetPath(index);
    auto& packet = m_packets[circuit.packet];
    const bool leavesHost = circuit.source < m_hosts;
    const Ticks conversion = m_settings.conversionDelay.GetTimeStep();
    const Ticks begin = confirmed + Tune(index, packet);
    const Ticks end = begin + m_clock.Measure(packet.bytes);

    // The last bit frees each channel as it enters it. A converter follows every link but one
    // that ends at a host, and also a buffer's transmitter.
    Ticks tail = end + (leavesHost ? 0 : conversion);
    for (uint32_t step = 0; step < circuit.length; ++step, tail += m_passage)
    {
        m_channels.ReleaseAfterData(path[step].link, path[step].channel, tail);
    }
    const Ticks arrival = packet.buffer == NONE ? tail - conversion : tail;

    ++m_counters.segments;
    m_carriesUntil = std::max(m_carriesUntil, end);
    packet.links += circuit.length;
    packet.buffered += leavesHost ? 0 : begin - packet.entered;
    if (leavesHost)
    {
        m_calendar.Add(confirmed, MakeWord(CONFIRM, index));
    }
    m_calendar.Add(end, MakeWord(FINISH, index));
    m_calendar.Add(arrival, MakeWord(ARRIVE, circuit.packet));
    if (leavesHost || packet.buffer == NONE)
    {
        Announce(packet, leavesHost, begin, end, arrival);
    }
    if (!m_trace.IsEmpty())
    {
        Trace(index, begin, end, arrival);
    }
}

Ticks
AwgrEngine::Tune(uint32_t index, const Packet& packet)
{
    auto& circuit = m_circuits[index];
    const Hop* path = GetPath(index);
    const Ticks tuning = m_settings.tuningDelay.GetTimeStep();
    Ticks wait = 0;
    // The lead is how much longer than the source a converter has between the confirmation and the
    // first bit.
    const auto tune = [&](uint32_t& converter, uint32_t wavelength, Ticks lead) {
        const bool changes = std::exchange(converter, wavelength) != wavelength;
        m_counters.retunings += changes;
        wait = std::max(wait, changes * tuning - lead);
    };

    Ticks lead = -m_settings.conversionDelay.GetTimeStep();
    if (circuit.source >= m_hosts)
    {
        const auto& grating = m_gratings[m_sources[circuit.source].node];
        const uint32_t output = m_ends[path[0].link].output;
        lead = 0;
        tune(circuit.wavelength,
             grating.GetWavelength(grating.GetPorts() - 1, output, path[0].channel),
             lead);
    }
    for (uint32_t step = 0; step < circuit.length && !path[step].meetsHost; ++step)
    {
        const auto& hop = path[step];
        const auto& grating = m_gratings[m_ends[hop.link].target];
        const bool isLast = step + 1 == circuit.length;
        const uint32_t output =
            isLast ? grating.GetPorts() - 1 : m_ends[path[step + 1].link].output;
        const uint32_t channel = isLast ? packet.channel : path[step + 1].channel;
        lead += m_step + m_passage;
        tune(m_converters[size_t{hop.link} * m_settings.channels + hop.channel],
             grating.GetWavelength(m_ends[hop.link].input, output, channel),
             lead);
    }
    return wait;
}

void
AwgrEngine::Trace(uint32_t index, Ticks begin, Ticks end, Ticks arrival)
{
    const auto& circuit = m_circuits[index];
    const auto& packet = m_packets[circuit.packet];
    AwgrSegment segment{m_messages[packet.message].request.tag,
                        packet.index,
                        packet.bytes,
                        m_sources[circuit.source].node,
                        {},
                        TimeStep(circuit.attempt),
                        TimeStep(begin),
                        TimeStep(end),
                        TimeStep(arrival)};
    for (uint32_t step = 0; step < circuit.length; ++step)
    {
        const auto& hop = GetPath(index)[step];
        const uint32_t wavelength =
            m_converters[size_t{hop.link} * m_settings.channels + hop.channel];
        segment.hops.push_back({hop.link, hop.channel, m_ends[hop.link].target, wavelength});
    }
    m_trace(segment);
}

void
AwgrEngine::Finish(uint32_t index)
{
    auto& circuit = m_circuits[index];
    const Ticks begin = m_now - m_clock.Measure(circuit.bytes);
    for (uint32_t step = 0; step < circuit.length; ++step)
    {
        m_recorder.Add(GetPath(index)[step].link, begin, m_now, circuit.bytes);
    }
    if (circuit.source >= m_hosts)
    {
        m_buffers[circuit.source - m_hosts].Release(circuit.entries, m_now);
    }
    auto& source = m_sources[circuit.source];
    circuit.next = std::exchange(source.idle, index);
    --source.active;
    Serve(circuit.source);
}

} // namespace ns3::photonic
