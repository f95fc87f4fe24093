// SPDX-License-Identifier: GPL-2.0-only

/**
 * @file
 * @ingroup photonic
 * The part of BenesChannel that runs during a simulation: rounds, slots and circuits.
 */

#include "../optics/detail/photonic-stations.h"
#include "photonic-benes-channel-core.h"
#include "photonic-benes-net-device.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

NS_LOG_COMPONENT_DEFINE("PhotonicBenesController");

namespace ns3::photonic
{

namespace
{

/// Goodput hears of a long message in steps of this size, or of this part of what has arrived.
constexpr uint64_t MIN_PROGRESS_BYTES = 100'000;
constexpr uint64_t PROGRESS_PARTS = 64;

/// In BenesFlow::transfer, marks a further copy of a frame, of which its sender is not told.
constexpr uint64_t FURTHER_COPY = 1;

Ticks
NowTicks()
{
    return Simulator::Now().GetTimeStep();
}

/// @return the byte times that a span touches, forgiving the rounding of one that ends exactly
int64_t
CountByteTimes(Ticks span, double bytesPerTick)
{
    return static_cast<int64_t>(std::ceil(static_cast<double>(span) * bytesPerTick - 1e-6));
}

} // namespace

double
BenesChannel::GetBytesPerTick() const
{
    return static_cast<double>(GetPortRate().GetBitRate()) / 8 /
           static_cast<double>(Seconds(1).GetTimeStep());
}

int64_t
BenesChannel::GetSlotBytes() const
{
    return static_cast<int64_t>(m_segmentSize) -
           CountByteTimes(m_tuningTime.GetTimeStep(), GetBytesPerTick());
}

bool
BenesChannel::Send(uint32_t input, const EthernetFrame& frame)
{
    const uint32_t bytes = EthernetDevice::GetWireBytes(frame.GetBytes());
    if (m_devices[input]->NeedsArp())
    {
        uint64_t mark = 0;
        return m_core->stations->Send(input, frame, [&](uint32_t output, const auto& copy) {
            Submit(input, output, {bytes, std::exchange(mark, FURTHER_COPY), copy});
            return true;
        });
    }
    uint32_t output = frame.label.destination;
    if (const auto& ports = m_core->portsOfHosts; !ports.empty())
    {
        const auto found = output == NO_HOST ? ports.end() : ports.find(output);
        output = found == ports.end() ? NO_HOST : found->second;
    }
    if (output >= m_devices.size())
    {
        if (m_uplinks.empty())
        {
            return false;
        }
        output = m_uplinks[frame.label.flow % m_uplinks.size()];
    }
    Submit(input, output, {bytes, 0, frame});
    return true;
}

void
BenesChannel::Carry(const Transfer& transfer)
{
    NS_ASSERT(transfer.source < m_devices.size() && transfer.destination < m_devices.size());
    if (static_cast<double>(transfer.bytes) / m_core->bytesPerTick >
        static_cast<double>(NEVER - NowTicks()) / 2)
    {
        m_listener->NotifyFailure("a message of " + std::to_string(transfer.bytes) +
                                  " bytes would outlast the simulator's clock");
        return;
    }
    Submit(transfer.source, transfer.destination, {transfer.bytes, transfer.id, {}});
}

void
BenesChannel::Submit(uint32_t input, uint32_t output, BenesFlow flow)
{
    const Ticks now = NowTicks();
    if (m_roundInstant < now)
    {
        m_roundEvent.Cancel();
        RunRound();
    }
    flow.arrival = std::round(static_cast<double>(now) * m_core->bytesPerTick);
    ++m_core->flows;
    m_core->queues.Push(input, output, std::move(flow));
    auto& circuit = m_circuits[input];
    const Ticks slot = m_core->slot;
    if (slot == 0)
    {
        PlanRound(std::max(now, circuit.end));
        return;
    }
    if (now < circuit.end && circuit.path->GetOutput() == output)
    {
        const int64_t passed = CountByteTimes(now - circuit.tuned, m_core->bytesPerTick);
        circuit.offset = std::max<int64_t>(circuit.offset, passed);
        ScheduleProgress(FillSlot(input), circuit.end);
    }
    if (!m_core->queues.IsEmpty())
    {
        PlanRound((now + slot - 1) / slot * slot);
    }
}

void
BenesChannel::PlanRound(Ticks instant)
{
    if (instant < m_roundInstant)
    {
        // The round is held one step late and dated back. Only so does it see every flow of its
        // instant, however long the chain of events that leads to one.
        m_roundInstant = instant;
        m_roundEvent.Cancel();
        m_roundEvent =
            Simulator::Schedule(TimeStep(instant + 1 - NowTicks()), &BenesChannel::RunRound, this);
    }
}

void
BenesChannel::RunRound()
{
    const Ticks instant = std::exchange(m_roundInstant, NEVER);
    for (auto& circuit : m_circuits)
    {
        if (circuit.path && circuit.end <= instant)
        {
            m_core->round.Release(*std::exchange(circuit.path, nullptr));
        }
    }
    const Ticks slot = m_core->slot;
    uint64_t progress = 0;
    for (const auto& grant : m_core->round.Run(*m_arbiter))
    {
        NS_LOG_LOGIC("Input " << grant.input << " gets output " << grant.path->GetOutput());
        auto& circuit = m_circuits[grant.input];
        circuit = {grant.path, instant + m_core->tuning, instant + slot, 0};
        if (slot > 0)
        {
            progress += FillSlot(grant.input);
        }
        else
        {
            FillCircuit(grant.input);
        }
        m_core->meter.Add(*grant.path, instant, circuit.end);
        if (!m_pathLit.IsEmpty())
        {
            m_pathLit(*grant.path, TimeStep(instant), TimeStep(circuit.end));
        }
    }
    ScheduleProgress(progress, instant + slot);

    if (!m_core->queues.IsEmpty())
    {
        Ticks next = NEVER;
        for (const auto& circuit : m_circuits)
        {
            next = circuit.path ? std::min(next, circuit.end) : next;
        }
        NS_ABORT_MSG_IF(next == NEVER, "The arbiter or routing granted nothing in a dark fabric");
        PlanRound(next);
    }
}

uint64_t
BenesChannel::FillSlot(uint32_t input)
{
    const auto& circuit = m_circuits[input];
    while (circuit.offset < m_core->slotBytes)
    {
        const auto* flow = m_core->queues.Peek(input, circuit.path->GetOutput());
        if (!flow)
        {
            break;
        }
        const uint64_t bytes = std::min(flow->bytes, m_core->slotBytes - circuit.offset);
        const bool cutsMessage = bytes < flow->bytes && !flow->frame;
        Transmit(input, bytes, circuit.end);
        if (cutsMessage)
        {
            return bytes;
        }
    }
    return 0;
}

void
BenesChannel::FillCircuit(uint32_t input)
{
    auto& circuit = m_circuits[input];
    const uint32_t output = circuit.path->GetOutput();
    const auto* flow = m_core->queues.Peek(input, output);
    const bool takesFrames = bool(flow->frame);
    do
    {
        circuit.end = Transmit(input, flow->bytes, NEVER);
        flow = m_core->queues.Peek(input, output);
    } while (takesFrames && flow && flow->frame);
}

Ticks
BenesChannel::Transmit(uint32_t input, uint64_t bytes, Ticks limit)
{
    auto& circuit = m_circuits[input];
    const uint32_t output = circuit.path->GetOutput();
    const Ticks now = NowTicks();
    const auto& flow = *m_core->queues.Peek(input, output);
    // Times come from the offset, so that rounding does not add up along a path. They are rounded
    // up, lest a port beat its rate, unless the slot around a frame sees to that.
    const auto getTime = [&, isInSlot = flow.frame && m_core->slot > 0] {
        return circuit.tuned + (isInSlot ? m_core->clock(circuit.offset)
                                         : m_core->upperClock.Measure(circuit.offset));
    };
    const Ticks begin = std::min(limit, getTime());
    circuit.offset += bytes;
    const Ticks end = std::clamp(getTime(), now, limit);

    auto& burst = m_bursts[input];
    if (burst.end != begin || burst.output != output)
    {
        FlushBurst(input, NEVER);
        burst = {output, begin, begin, 0};
    }
    burst.end = end;
    burst.bytes += bytes;

    if (m_sink)
    {
        m_sink(output, flow, bytes, begin, end);
    }
    else if (flow.frame)
    {
        SendFrame(input, flow, bytes, begin, end);
    }
    else if (bytes == flow.bytes)
    {
        FinishTransfer(flow.transfer, bytes, begin, end);
    }
    m_core->queues.Take(input, output, bytes);
    return end;
}

void
BenesChannel::SendFrame(uint32_t input,
                        const BenesFlow& flow,
                        uint64_t bytes,
                        Ticks begin,
                        Ticks end)
{
    const Ticks now = NowTicks();
    const bool tellsSender = flow.transfer != FURTHER_COPY;
    if (tellsSender && !flow.hasBegun)
    {
        m_devices[input]->NotifyTransmitBegin(flow.frame, std::max(begin, now));
    }
    if (bytes < flow.bytes)
    {
        return;
    }
    if (tellsSender)
    {
        m_devices[input]->NotifyTransmitEnd(flow.frame, end);
    }
    const auto& receiver = m_devices[m_circuits[input].path->GetOutput()];
    Simulator::ScheduleWithContext(receiver->GetNode()->GetId(),
                                   TimeStep(end + m_core->flight - now),
                                   &EthernetDevice::Deliver,
                                   PeekPointer(receiver),
                                   flow.frame);
}

void
BenesChannel::FinishTransfer(uint64_t transfer, uint64_t bytes, Ticks begin, Ticks end)
{
    const Ticks now = NowTicks();
    const double ticksPerByte = static_cast<double>(end - begin) / std::max<double>(bytes, 1);
    uint64_t rest = bytes;
    for (uint64_t step = MIN_PROGRESS_BYTES; rest > step;
         step = std::max(step, (bytes - rest) / PROGRESS_PARTS))
    {
        rest -= step;
        ScheduleProgress(step, std::max(now, end - static_cast<Ticks>(rest * ticksPerByte)));
    }
    Simulator::Schedule(TimeStep(end - now),
                        [this, transfer] { m_listener->NotifySent(transfer); });
    Simulator::Schedule(TimeStep(end + m_core->flight - now), [this, transfer, rest] {
        m_listener->NotifyProgress(rest);
        m_listener->NotifyDelivered(transfer);
    });
}

void
BenesChannel::ScheduleProgress(uint64_t bytes, Ticks sent)
{
    if (bytes > 0 && !m_sink)
    {
        Simulator::Schedule(TimeStep(sent + m_core->flight - NowTicks()),
                            [this, bytes] { m_listener->NotifyProgress(bytes); });
    }
}

void
BenesChannel::SetLoadCallback(LoadCallback callback)
{
    m_load = callback;
}

void
BenesChannel::FlushLoad(Time until)
{
    for (uint32_t input = 0; input < m_bursts.size(); ++input)
    {
        FlushBurst(input, until.GetTimeStep());
    }
}

void
BenesChannel::FlushBurst(uint32_t input, Ticks until)
{
    auto& burst = m_bursts[input];
    if (burst.bytes == 0 || until < burst.begin || m_load.IsNull())
    {
        return;
    }
    uint64_t bytes = burst.bytes;
    if (until < burst.end)
    {
        bytes = static_cast<uint64_t>(static_cast<double>(bytes) *
                                      static_cast<double>(until - burst.begin) /
                                      static_cast<double>(burst.end - burst.begin));
    }
    const Ticks end = std::min(until, burst.end);
    m_load(input, burst.output, burst.begin, end, bytes);
    burst.begin = end;
    burst.bytes -= bytes;
}

} // namespace ns3::photonic
