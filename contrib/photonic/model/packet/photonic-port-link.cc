// SPDX-License-Identifier: GPL-2.0-only

// What an EthernetPort does when its link is held, paused, cut or moved.

#include "../host/detail/photonic-host-interface.h"
#include "detail/photonic-class-queues.h"
#include "detail/photonic-priority-flow-control.h"
#include "detail/photonic-switch-disc.h"
#include "photonic-ethernet-port.h"
#include "photonic-packet-switch.h"

#include "ns3/simulator.h"

#include <cmath>

namespace ns3::photonic
{

namespace
{

/// @return why light is lost that takes a path, or was cut when the path came to be
DropCause
FindLossCause(const Lightpath& path)
{
    static_assert(static_cast<uint8_t>(DropCause::TUNING) < 8, "Transit has three bits for it");
    return path.receiver ? DropCause::OUTAGE : path.lossCause;
}

} // namespace

void
EthernetPort::SetLinkUp(bool isUp)
{
    if (!isUp)
    {
        for (const auto& frame : TakeQueue())
        {
            Lose(frame);
        }
        NotifyPathChanged(0, 0);
    }
    m_isDown = !isUp;
    if (m_flowControl)
    {
        m_flowControl->NotifyLinkChanged();
    }
    SetLinkState(isUp);
    if (m_linkObserver)
    {
        m_linkObserver->NotifyLinkChanged(*this);
    }
}

void
EthernetPort::SetListening(bool isListening)
{
    m_isListening = isListening;
    if (m_receiveFibre)
    {
        m_receiveFibre->NotifyPathChanged(NO_CUT);
    }
}

void
EthernetPort::SetHeld(bool isHeld)
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    m_isHeld = isHeld;
    if (isHeld)
    {
        VisitQueue([this](const Transit& frame) { Report(frame, OutageObserver::Effect::HELD); });
    }
    Restart(now);
    TellSenders();
}

void
EthernetPort::SetPaused(uint8_t priorities)
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    m_classes->SetPaused(priorities, now);
    Restart(now);
    TellSenders();
    m_pauseTrace(priorities);
}

void
EthernetPort::SendControl(Transit&& frame)
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    m_isWatched = m_isWatched || IsSniffed() || IsObserved();
    m_queuedBytes += frame.frameBytes;
    m_classes->PushControl(std::move(frame));
    Restart(now);
}

void
EthernetPort::Restart(Ticks now)
{
    m_busyUntil = std::max(m_busyUntil, now);
    CatchUp(now);
    ScheduleEvents(now);
}

void
EthernetPort::TellSenders()
{
    if (m_switch)
    {
        m_switch->TellSenders();
    }
    else if (HasInterface())
    {
        const uint8_t paused = m_classes ? m_classes->GetPaused() : 0;
        GetInterface().NotifyPaused(m_isHeld ? UINT8_MAX : paused, m_queuedBytes);
    }
}

void
EthernetPort::VisitQueue(const std::function<void(const Transit&)>& visit) const
{
    for (uint32_t i = m_inFlight; i < m_frames.GetSize(); ++i)
    {
        visit(m_frames[i]);
    }
    if (m_classes)
    {
        m_classes->Visit(visit);
    }
}

std::vector<Transit>
EthernetPort::TakeQueue()
{
    const Ticks now = NowInTicks();
    CatchUp(now);
    std::vector<Transit> frames(m_frames.GetSize() - m_inFlight);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    {
        *frame = m_frames.PopNewest();
    }
    if (m_classes)
    {
        frames = m_classes->Take(UINT8_MAX);
    }
    for (const auto& frame : frames)
    {
        m_queuedBytes -= frame.frameBytes;
    }
    if (m_switchDisc)
    {
        m_switchDisc->Take(frames);
    }
    TraceQueue(now);
    ScheduleEvents(now);
    return frames;
}

Time
EthernetPort::GetFlightEnd()
{
    CatchUp(NowInTicks());
    return m_inFlight == 0 ? Now() : Max(Now(), TimeStep(m_frames[m_inFlight - 1].arrival));
}

Time
EthernetPort::GetClearTime()
{
    ResolvePath();
    Ticks end = m_busyUntil;
    VisitQueue(
        [&](const Transit& frame) { end += m_clock.Measure(frame.frameBytes + PREAMBLE_AND_GAP); });
    end += m_switchDisc ? m_clock.Measure(m_switchDisc->GetWireBytes()) : 0;
    return Max(Simulator::Now(), TimeStep(end + m_delay));
}

void
EthernetPort::NotifyPathChanged(uint32_t, Ticks cutAt)
{
    if (m_inFlight > 0 || HasQueue())
    {
        // The frames that were due before now took the old path, which is still the known one.
        const Ticks now = NowInTicks();
        CatchUp(now);
        std::optional<DropCause> cause;
        for (uint32_t i = 0; i < m_inFlight; ++i)
        {
            if (auto& frame = m_frames[i]; frame.receiver && frame.arrival - m_delay + cutAt > now)
            {
                cause = cause ? cause : FindLossCause(TracePath());
                frame.receiver = nullptr;
                frame.lossCause = static_cast<uint8_t>(*cause);
            }
        }
    }
    m_isPathKnown = false;
    if (HasQueue())
    {
        ResolvePath();
    }
    if (m_flowControl)
    {
        m_flowControl->NotifyLinkChanged();
    }
    if (m_switch && m_switch->m_hostDevice)
    {
        m_switch->m_hostDevice->GetInterface().NotifyRatesChanged();
    }
    else if (HasInterface())
    {
        GetInterface().NotifyRatesChanged();
    }
    if (m_linkObserver)
    {
        m_linkObserver->NotifyLinkChanged(*this);
    }
}

void
EthernetPort::ResolvePath()
{
    if (m_isPathKnown)
    {
        return;
    }
    NS_ABORT_MSG_UNLESS(m_transmitFibre, "The port has no transmit fibre");
    const Lightpath path = TracePath();
    m_isPathKnown = true;
    m_receiver = dynamic_cast<EthernetPort*>(path.receiver);
    // Lost light keeps the old delay, by which the frames still on the fibre are judged.
    m_delay = m_receiver ? path.delay : std::max(m_delay, path.delay);
    m_lossCause = FindLossCause(path);
    m_nextSwitch = m_receiver ? m_receiver->m_switch : nullptr;
    m_clock.SetRate(m_transmitFibre->GetDataRate());
    m_logBitSurvival = std::log1p(-path.bitErrorRate);
    m_context = (m_receiver ? m_receiver : this)->GetNode()->GetId();
    if (path.bitErrorRate > 0)
    {
        GetRandom();
    }
    if (m_flowControl)
    {
        m_flowControl->NotifyPathResolved();
    }
}

} // namespace ns3::photonic
