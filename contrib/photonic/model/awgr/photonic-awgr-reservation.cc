// SPDX-License-Identifier: GPL-2.0-only

// The part of AwgrEngine that runs for every hop: Algorithm 1 of Duro et al. 2021.

#include "photonic-awgr-engine.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

/// So many refusals in a row by nothing but other reservations are taken for a livelock.
constexpr uint32_t FUTILE_LIMIT = 16;
/// The window of the random wait that breaks it doubles at most so often.
constexpr uint32_t MOST_DOUBLINGS = 16;

} // namespace

void
AwgrEngine::RunUntil(Ticks limit)
{
    m_calendar.RunUntil(
        limit,
        [this](Ticks time, uint32_t word) {
            m_now = time;
            Handle(word);
        },
        [this](uint32_t word) { Prefetch(word); });
}

// Left as a call, a function that only prefetches is dropped as having no effect.
[[gnu::always_inline]] inline void
AwgrEngine::PrefetchSteps() const
{
    // A step reads its circuit, then its hop, then its link. Each would miss the cache in turn.
    __builtin_prefetch(&m_circuits[m_calendar.PeekStep(12) / ACTIONS]);
    const auto& later = m_circuits[m_calendar.PeekStep(8) / ACTIONS];
    __builtin_prefetch(later.path.data() + later.held);
    const auto& soon = m_circuits[m_calendar.PeekStep(4) / ACTIONS];
    if (soon.held < soon.path.size())
    {
        m_channels.Prefetch(soon.path[soon.held].link);
    }
}

[[gnu::always_inline]] inline void
AwgrEngine::Prefetch(uint32_t word) const
{
    if (word % ACTIONS == ARRIVE)
    {
        const auto& message = m_messages.items[m_packets.items[word / ACTIONS].message];
        __builtin_prefetch(&message.offered);
        __builtin_prefetch(&message.highest);
        return;
    }
    const auto& circuit = m_circuits[word / ACTIONS];
    __builtin_prefetch(&circuit.attempt);
    m_channels.Prefetch(circuit.path[0].link);
}

inline void
AwgrEngine::Handle(uint32_t word)
{
    const uint32_t subject = word / ACTIONS;
    if (word % ACTIONS == ADVANCE)
    {
        PrefetchSteps();
        Advance(subject);
        return;
    }
    switch (word % ACTIONS)
    {
    case RETREAT:
        Retreat(subject);
        break;
    case RETRY:
        Attempt(subject);
        break;
    case CONFIRM:
        --m_sources[m_circuits[subject].source].reserving;
        Serve(m_circuits[subject].source);
        break;
    case FINISH:
        Finish(subject);
        break;
    default:
        Arrive(subject);
    }
}

void
AwgrEngine::Attempt(uint32_t index)
{
    m_circuits[index].attempt = m_now;
    m_circuits[index].held = 0;
    Advance(index);
}

void
AwgrEngine::Advance(uint32_t index)
{
    auto& circuit = m_circuits[index];
    if (circuit.held >= circuit.known)
    {
        Plan(circuit);
    }
    auto& hop = circuit.path[circuit.held];
    hop.channel = m_channels.FindFree(hop.link, m_now);
    if (hop.channel == AwgrChannelTable::NONE)
    {
        circuit.futile = m_channels.IsCarrying(hop.link, m_now) ? 0 : circuit.futile + 1;
        Retreat(index);
        return;
    }
    m_channels.Hold(hop.link, hop.channel, m_now);
    ++circuit.held;
    if (hop.target != circuit.destination)
    {
        m_calendar.AddStep(m_now + m_step, MakeWord(ADVANCE, index));
        return;
    }
    // Nothing can stop it now: it has one link to go, and then all of them back.
    m_packets.items[circuit.packet].buffer = NONE;
    Grant(index, m_now + (circuit.held + 1) * m_step);
}

void
AwgrEngine::Plan(Circuit& circuit)
{
    const uint32_t held = circuit.held;
    const uint32_t node = held > 0 ? circuit.path[held - 1].target : m_sources[circuit.source].node;
    const auto choice = node < m_hosts ? AwgrWiring::Choice{node, 1}
                                       : m_wiring->Route(node, circuit.destination, circuit.ties);
    const uint32_t link = choice.count == 1 ? choice.first : Choose(choice);
    if (held == circuit.path.size())
    {
        circuit.path.emplace_back();
    }
    circuit.path[held] = {link, m_ends[link].target, m_ends[link].buffer, 0};
    circuit.known += choice.count == 1 && circuit.known == held;
}

uint32_t
AwgrEngine::Choose(AwgrWiring::Choice choice)
{
    // A first draw from all the links usually serves, and leaves the result even.
    const uint32_t drawn = choice.first + m_random.Below(choice.count);
    if (m_channels.FindFree(drawn, m_now) != AwgrChannelTable::NONE)
    {
        return drawn;
    }
    uint32_t count = 0;
    for (uint32_t link = choice.first; link < choice.first + choice.count; ++link)
    {
        m_candidates[count] = link;
        count += m_channels.FindFree(link, m_now) != AwgrChannelTable::NONE;
    }
    return count == 0 ? drawn : m_candidates[m_random.Below(count)];
}

void
AwgrEngine::Retreat(uint32_t index)
{
    auto& circuit = m_circuits[index];
    uint32_t held = circuit.held;
    const uint32_t buffer = held > 0 ? circuit.path[held - 1].buffer : NONE;
    if (buffer != NONE && m_buffers[buffer].HasRoom(circuit.entries))
    {
        auto& packet = m_packets.items[circuit.packet];
        packet.buffer = buffer;
        packet.channel = m_buffers[buffer].Reserve(circuit.entries, m_now);
        Grant(index, m_now + held * m_step);
        return;
    }
    Ticks time = m_now;
    while (held > 0)
    {
        // A channel is free once the refusal is back at the end that transmits on it.
        const auto& hop = circuit.path[--held];
        time += m_step;
        m_channels.Release(hop.link, hop.channel, time);
        if (held > 0 && circuit.path[held - 1].buffer != NONE)
        {
            circuit.held = held;
            const uint32_t word = MakeWord(RETREAT, index);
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
    // Reservations that only block each other would do so for ever under a rule without chance.
    ++m_counters.backoffs;
    const uint32_t doublings = std::min(circuit.futile - FUTILE_LIMIT + 2, MOST_DOUBLINGS);
    const auto window = static_cast<double>(m_shortestAttempt << doublings);
    return wait + static_cast<Ticks>(m_random.Uniform() * window);
}

void
AwgrEngine::Grant(uint32_t index, Ticks confirmed)
{
    auto& circuit = m_circuits[index];
    auto& packet = m_packets.items[circuit.packet];
    const bool leavesHost = circuit.source < m_hosts;
    const Ticks conversion = m_settings.conversionDelay.GetTimeStep();
    const Ticks begin = confirmed + Tune(index, packet);
    const Ticks end = begin + m_clock(packet.bytes);

    // The last bit frees each channel as it enters it. A converter follows every link but one
    // that ends at a host, and also a buffer's transmitter.
    Ticks tail = end + (leavesHost ? 0 : conversion);
    for (uint32_t step = 0; step < circuit.held; ++step, tail += m_passage)
    {
        m_channels.ReleaseAfterData(circuit.path[step].link, circuit.path[step].channel, tail);
    }
    const Ticks arrival =
        packet.buffer == NONE ? tail - conversion : tail + m_settings.bufferDelay.GetTimeStep();

    ++m_counters.segments;
    packet.links += circuit.held;
    packet.buffered += leavesHost ? 0 : begin - packet.entered;
    m_calendar.Add(confirmed, MakeWord(CONFIRM, index));
    m_calendar.Add(end, MakeWord(FINISH, index));
    m_calendar.Add(arrival, MakeWord(ARRIVE, circuit.packet));
    if (leavesHost || packet.buffer == NONE)
    {
        Announce(packet, leavesHost, begin, end, arrival);
    }
    if (!m_trace.IsEmpty())
    {
        Trace(circuit, begin, end, arrival);
    }
}

Ticks
AwgrEngine::Tune(uint32_t index, const Packet& packet)
{
    auto& circuit = m_circuits[index];
    const auto& path = circuit.path;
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
    for (uint32_t step = 0; step < circuit.held && path[step].target >= m_hosts; ++step)
    {
        const auto& hop = path[step];
        const auto& grating = m_gratings[hop.target];
        const bool isLast = step + 1 == circuit.held;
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
AwgrEngine::Trace(const Circuit& circuit, Ticks begin, Ticks end, Ticks arrival) const
{
    const auto& packet = m_packets.items[circuit.packet];
    AwgrSegment segment{m_messages.items[packet.message].request.tag,
                        packet.index,
                        packet.bytes,
                        m_sources[circuit.source].node,
                        {},
                        TimeStep(circuit.attempt),
                        TimeStep(begin),
                        TimeStep(end),
                        TimeStep(arrival)};
    for (uint32_t step = 0; step < circuit.held; ++step)
    {
        const auto& hop = circuit.path[step];
        const uint32_t wavelength =
            m_converters[size_t{hop.link} * m_settings.channels + hop.channel];
        segment.hops.push_back({hop.link, hop.channel, hop.target, wavelength});
    }
    m_trace(segment);
}

void
AwgrEngine::Finish(uint32_t index)
{
    auto& circuit = m_circuits[index];
    const Ticks begin = m_now - m_clock(circuit.bytes);
    for (uint32_t step = 0; step < circuit.held; ++step)
    {
        m_recorder.Add(circuit.path[step].link, begin, m_now, circuit.bytes);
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
