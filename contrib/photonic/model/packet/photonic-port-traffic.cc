// SPDX-License-Identifier: GPL-2.0-only

// The way of a frame through an EthernetPort: queue, transmitter, fibre and receiver.

#include "../host/detail/photonic-host-interface.h"
#include "detail/photonic-class-queues.h"
#include "detail/photonic-priority-flow-control.h"
#include "detail/photonic-queue-recorder.h"
#include "detail/photonic-shared-buffer.h"
#include "detail/photonic-switch-disc.h"
#include "photonic-ethernet-port.h"
#include "photonic-packet-switch.h"

#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-packet-stats.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

namespace
{

/// The part of a PacketSwitch that routing a frame reads.
constexpr size_t SWITCH_HOT_BYTES = 320;

} // namespace

/// The one event that a port keeps pending, so that a frame allocates nothing.
class EthernetPort::ArrivalEvent : public EventImpl
{
  public:
    explicit ArrivalEvent(EthernetPort* port)
        : m_port(port)
    {
    }

    /// Note what the arrival will touch. These are only hints, and may be stale by then.
    void Expect(const Transit& frame, const PacketSwitch* nextSwitch)
    {
        m_frame = &frame;
        m_receiver = frame.receiver;
        m_nextSwitch = nextSwitch;
        m_plain = nextSwitch ? nullptr : frame.plain.get();
    }

  private:
    void Notify() override
    {
        // In a large network each of these is a cache miss, and they would come one after another.
        __builtin_prefetch(m_frame);
        __builtin_prefetch(&m_frame->plain);
        __builtin_prefetch(&m_port->m_queuedBytes);
        __builtin_prefetch(m_plain);
        if (m_receiver)
        {
            __builtin_prefetch(&m_receiver->m_frames);
            __builtin_prefetch(static_cast<const void*>(&m_receiver->m_switch));
            __builtin_prefetch(&m_receiver->m_phyRxEnd);
        }
        for (size_t offset = 0; m_nextSwitch && offset < SWITCH_HOT_BYTES; offset += 64)
        {
            __builtin_prefetch(reinterpret_cast<const char*>(m_nextSwitch) + offset);
        }
        m_port->HandleArrival();
    }

    EthernetPort* m_port;
    const Transit* m_frame{nullptr};
    const EthernetPort* m_receiver{nullptr};
    const PacketSwitch* m_nextSwitch{nullptr};
    const PlainPacket* m_plain{nullptr};
};

EthernetPort::EthernetPort()
    : m_arrivalEvent(Create<ArrivalEvent>(this))
{
}

bool
EthernetPort::Transmit(EthernetFrame frame)
{
    return Enqueue(Transit::From(frame));
}

bool
EthernetPort::Enqueue(Transit&& frame)
{
    __builtin_prefetch(&m_queuedBytes);
    __builtin_prefetch(&m_phyTxBegin);
    __builtin_prefetch(&m_queueTrace);
    __builtin_prefetch(PeekPointer(m_arrivalEvent));
    if (m_hasDisc && m_switchDisc && !m_isDown && !m_switch->IsLossless(frame))
    {
        return m_switchDisc->Enqueue(std::move(frame));
    }
    return Accept(std::move(frame));
}

bool
EthernetPort::Accept(Transit&& frame)
{
    if (m_isDown)
    {
        Lose(frame);
        return false;
    }
    const Ticks now = NowInTicks();
    CatchUp(now);
    if (!m_isPathKnown)
    {
        ResolvePath();
    }
    m_isWatched = m_hasDisc || IsSniffed() || !m_phyTxBegin.IsEmpty() || !m_phyTxEnd.IsEmpty() ||
                  !m_enqueue.IsEmpty() || !m_queueTrace.IsEmpty();
    m_busyUntil = std::max(m_busyUntil, now);
    const bool waits =
        m_isHeld || m_busyUntil > now || (m_classes && m_classes->IsPaused(frame.priority));
    if (waits)
    {
        const uint64_t queued = m_classes ? m_classes->GetBytes(frame.priority) : m_queuedBytes;
        if (!MakeRoom(frame, queued))
        {
            return false;
        }
        if (queued > m_marking.minBytes && !(m_classes && m_marking.isAtDequeue))
        {
            Mark(frame, queued);
        }
    }
    if (m_isWatched && !m_enqueue.IsEmpty())
    {
        m_enqueue(frame.ToFrame().GetPacket());
    }
    frame.arrival = now;
    m_queuedBytes += frame.frameBytes;
    if (waits)
    {
        m_classes ? m_classes->Push(std::move(frame)) : m_frames.Push(std::move(frame));
        m_peakBytes = std::max(m_peakBytes, m_queuedBytes);
        TraceQueue(now);
        if (m_hasDisc)
        {
            GetInterface().GetQueue().StopDisc();
        }
    }
    else
    {
        m_frames.Push(std::move(frame));
        StartNext();
    }
    ScheduleEvents(now);
    return true;
}

bool
EthernetPort::MakeRoom(Transit& frame, uint64_t queued)
{
    const bool isShared =
        m_classes && m_switch && m_switch->m_buffer && frame.ingress != NO_INGRESS;
    const bool fits = isShared ? m_switch->m_buffer->Admit(frame, this)
                               : queued + frame.frameBytes <= m_queueSize;
    if (m_isHeld)
    {
        Report(frame, fits ? OutageObserver::Effect::HELD : OutageObserver::Effect::OVERFLOWED);
    }
    if (!fits)
    {
        Discard(frame, DropCause::QUEUE);
    }
    return fits;
}

void
EthernetPort::MarkIfLong(Transit& frame, uint64_t queued)
{
    if (queued > m_marking.minBytes)
    {
        Mark(frame, queued);
    }
}

void
EthernetPort::Mark(Transit& frame, uint64_t queued)
{
    const auto& ramp = m_marking;
    if (frame.isEcnCapable &&
        (queued > ramp.maxBytes ||
         GetRandom().Uniform() * static_cast<double>(ramp.maxBytes - ramp.minBytes) <
             ramp.maxProbability * static_cast<double>(queued - ramp.minBytes)))
    {
        frame.isMarked = true;
        ++m_marks;
        if (!m_markTrace.IsEmpty())
        {
            m_markTrace(frame.ToFrame().GetPacket());
        }
    }
}

void
EthernetPort::TraceQueue(Ticks time)
{
    if (m_queueRecorder)
    {
        m_queueRecorder->Add(m_link, time, m_queuedBytes);
    }
    if (m_isWatched)
    {
        const auto bytes = static_cast<uint32_t>(std::min<uint64_t>(m_queuedBytes, UINT32_MAX));
        if (bytes != m_tracedBytes)
        {
            m_queueTrace(std::exchange(m_tracedBytes, bytes), bytes);
        }
    }
}

void
EthernetPort::CatchUp(Ticks now)
{
    if (!HasQueue() || m_busyUntil > now)
    {
        return;
    }
    if (m_classes)
    {
        CatchUpByClass(now);
        return;
    }
    while (HasQueue() && m_busyUntil <= now && !m_isHeld)
    {
        const Ticks start = m_busyUntil;
        StartNext();
        TraceQueue(start);
    }
}

void
EthernetPort::CatchUpByClass(Ticks now)
{
    while (m_busyUntil <= now && m_classes->HasReady(m_isHeld))
    {
        const Ticks start = m_busyUntil;
        Transit frame = m_classes->Pop();
        const uint64_t behind = m_classes->GetBytes(frame.priority);
        if (m_marking.isAtDequeue && behind > m_marking.minBytes)
        {
            Mark(frame, behind);
        }
        if (frame.arrival < m_classes->GetLastResume())
        {
            m_flowControl->NoteDelay(frame);
        }
        m_frames.Push(std::move(frame));
        StartNext();
        TraceQueue(start);
    }
}

void
EthernetPort::StartNext()
{
    auto& frame = m_frames[m_inFlight];
    const uint32_t wireBytes = frame.frameBytes + PREAMBLE_AND_GAP;
    const Ticks start = m_busyUntil;
    m_busyUntil += m_clock.Send(wireBytes);
    m_queuedBytes -= frame.frameBytes;
    ++m_inFlight;
    // A deep queue has left the cache by the time that its turn comes, and so has its payload.
    __builtin_prefetch(&m_frames[m_inFlight + 1], 1);
    __builtin_prefetch(&m_frames[m_frames.GetSize() + 1], 1);
    frame.receiver = m_receiver;
    frame.lossCause = static_cast<uint8_t>(m_lossCause);
    frame.arrival = m_busyUntil + m_delay;
    if (!m_nextSwitch)
    {
        __builtin_prefetch(frame.plain.get(), 1);
    }
    frame.departure = m_switch && frame.hops > 0 ? frame.departure : start;
    frame.isCorrupt = m_logBitSurvival < 0 &&
                      GetRandom().Uniform() >= std::exp(8 * frame.frameBytes * m_logBitSurvival);
    if (frame.isCharged)
    {
        m_switch->m_buffer->Release(frame);
        frame.isCharged = false;
    }
    if (frame.pauseRoot != 0 && m_flowControl && m_flowControl->IsRoot(frame.pauseRoot))
    {
        frame.pauseRoot = 0;
    }
    if (m_recorder)
    {
        m_recorder->Add(m_link, start, m_busyUntil, wireBytes);
    }
    if (m_isWatched && (IsSniffed() || !m_phyTxBegin.IsEmpty() || !m_phyTxEnd.IsEmpty()))
    {
        const auto view = frame.ToFrame();
        const auto packet = view.GetPacket();
        if (!m_phyTxEnd.IsEmpty())
        {
            Simulator::Schedule(TimeStep(std::max<Ticks>(m_busyUntil - NowInTicks(), 0)),
                                [this, packet] { m_phyTxEnd(packet); });
        }
        m_phyTxBegin(packet);
        Sniff(view);
    }
}

void
EthernetPort::ScheduleEvents(Ticks now)
{
    if (m_inFlight > 0 && !m_hasArrivalEvent)
    {
        m_hasArrivalEvent = true;
        const auto& frame = m_frames[0];
        static_cast<ArrivalEvent&>(*m_arrivalEvent).Expect(frame, m_nextSwitch);
        const bool tookAnOldPath = frame.receiver && frame.receiver != m_receiver;
        Simulator::ScheduleWithContext(tookAnOldPath ? frame.receiver->GetNode()->GetId()
                                                     : m_context,
                                       TimeStep(std::max<Ticks>(frame.arrival - now, 0)),
                                       GetPointer(m_arrivalEvent));
    }
    if (!(m_isWatched || m_isAwaited) || m_hasEndEvent)
    {
        return;
    }
    const bool hasNext = m_classes ? m_classes->HasReady(m_isHeld) : HasQueue() && !m_isHeld;
    if (hasNext ||
        (m_hasDisc && !HasQueue() && !m_isHeld && GetInterface().GetQueue().IsDiscStopped()))
    {
        m_hasEndEvent = true;
        Simulator::ScheduleWithContext(GetNode()->GetId(),
                                       TimeStep(hasNext ? m_busyUntil - now : 0),
                                       &EthernetPort::HandleTransmitEnd,
                                       this);
    }
}

void
EthernetPort::HandleTransmitEnd()
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    if (m_hasDisc && !HasQueue())
    {
        GetInterface().GetQueue().WakeDisc();
    }
    m_hasEndEvent = false;
    ScheduleEvents(now);
}

void
EthernetPort::HandleArrival()
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    Transit frame = m_frames.Pop();
    --m_inFlight;
    m_hasArrivalEvent = false;
    ScheduleEvents(now);
    if (frame.receiver)
    {
        frame.receiver->Receive(std::move(frame), now);
    }
    else if (const auto cause = static_cast<DropCause>(frame.lossCause); cause != DropCause::OUTAGE)
    {
        Discard(frame, cause);
    }
    else
    {
        Lose(frame);
    }
}

void
EthernetPort::Receive(Transit&& frame, Ticks now)
{
    if (m_isDown)
    {
        Lose(frame);
        return;
    }
    if (frame.isCorrupt)
    {
        Discard(frame, DropCause::CORRUPTION);
        return;
    }
    if (HasErrorModel() && DropIfCorrupt(frame.ToFrame()))
    {
        return;
    }
    if (!m_phyRxEnd.IsEmpty())
    {
        m_phyRxEnd(frame.ToFrame().GetPacket());
    }
    const bool isPause = frame.protocol == ETHER_TYPE_MAC_CONTROL && m_flowControl;
    if ((m_switch || isPause) && IsSniffed())
    {
        Sniff(frame.ToFrame());
    }
    if (isPause)
    {
        m_flowControl->Receive(frame);
        return;
    }
    if (m_switch && !m_switch->IsForItsHost(frame))
    {
        frame.ingress = m_number;
        m_switch->Receive(std::move(frame));
        return;
    }
    if (m_stats)
    {
        m_stats->Add(frame.payload, now - frame.departure, frame.hops);
    }
    if (frame.pauseRoot != 0 && m_flowControl)
    {
        m_flowControl->NoteVictim(frame);
    }
    m_switch ? m_switch->m_hostDevice->Deliver(frame.ToFrame()) : HandUp(frame.ToFrame());
}

void
EthernetPort::Lose(const Transit& frame)
{
    Report(frame, OutageObserver::Effect::LOST);
    Discard(frame, DropCause::OUTAGE);
}

void
EthernetPort::Discard(const Transit& frame, DropCause cause)
{
    if (frame.isCharged)
    {
        m_switch->m_buffer->Release(frame);
    }
    DropFrame(frame.ToFrame(), cause);
}

void
EthernetPort::Report(const Transit& frame, OutageObserver::Effect effect) const
{
    if (m_observer && frame.protocol != ETHER_TYPE_MAC_CONTROL)
    {
        m_observer->NotifyHit(frame.source, frame.header.destination, effect);
    }
}

uint64_t
EthernetPort::GetQueuedBytes()
{
    CatchUp(NowInTicks());
    return m_queuedBytes;
}

} // namespace ns3::photonic
