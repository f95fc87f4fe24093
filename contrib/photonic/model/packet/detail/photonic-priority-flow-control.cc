// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-priority-flow-control.h"

#include "photonic-class-queues.h"
#include "photonic-flow-control-domain.h"
#include "photonic-shared-buffer.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <bit>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPriorityFlowControl");

namespace
{

constexpr uint64_t QUANTUM_BYTES = 64;
constexpr uint16_t MOST_QUANTA = 65535;
constexpr uint32_t PAUSE_WIRE_BYTES = EthernetDevice::GetWireBytes(0);

/// @return the quanta that 802.3 allows a port to take to react, as SONiC's headroom counts them
uint64_t
GetResponseQuanta(DataRate rate)
{
    constexpr std::array<std::pair<uint64_t, uint64_t>, 3> UP_TO_GBPS{
        {{40, 118}, {100, 394}, {200, 453}}};
    for (const auto& [gbps, quanta] : UP_TO_GBPS)
    {
        if (rate.GetBitRate() <= gbps * 1'000'000'000)
        {
            return quanta;
        }
    }
    return 905;
}

/// @return a pause frame that stops some of the lossless priorities and resumes the others
Transit
MakePauseFrame(uint32_t from, uint8_t lossless, uint8_t paused)
{
    std::array<uint8_t, 46> bytes{0x01, 0x01, 0, lossless};
    for (uint32_t priority = 0; priority < PRIORITIES; ++priority)
    {
        bytes[4 + 2 * priority] = bytes[5 + 2 * priority] = (paused >> priority & 1) * 0xff;
    }
    EthernetFrame frame{Create<Packet>(bytes.data(), bytes.size()),
                        {NO_HOST, 0, false, paused},
                        from,
                        ETHER_TYPE_MAC_CONTROL};
    frame.SetAddresses({Mac48Address("02:01:00:00:00:00"), Mac48Address("01:80:c2:00:00:01")});
    return Transit::From(frame);
}

} // namespace

PriorityFlowControl::PriorityFlowControl(EthernetPort& port,
                                         FlowControlDomain& domain,
                                         uint32_t number)
    : m_port(port),
      m_domain(domain),
      m_number(number),
      m_root(OUTAGE_ROOT + 1 + number % (UINT16_MAX - OUTAGE_ROOT))
{
}

PriorityFlowControl::~PriorityFlowControl() = default;

PriorityFlowControl&
PriorityFlowControl::Install(EthernetPort& port, FlowControlDomain& domain, uint32_t number)
{
    if (!port.m_classes)
    {
        port.UsePriorities();
    }
    port.m_flowControl = std::make_unique<PriorityFlowControl>(port, domain, number);
    // A circuit that is not yet made is taken to lead to a port like this one.
    port.m_flowControl->FitHeadroom(port);
    return *port.m_flowControl;
}

void
PriorityFlowControl::Start()
{
    if (m_port.m_transmitFibre)
    {
        m_port.ResolvePath();
        NotifyPathResolved();
    }
}

uint32_t
PriorityFlowControl::GetIngress() const
{
    return m_port.m_number;
}

uint64_t
PriorityFlowControl::GetSharedBytes(uint8_t priority) const
{
    return m_port.m_switch->m_buffer->GetAccount(m_port.m_number, priority).shared;
}

void
PriorityFlowControl::FitHeadroom(const EthernetPort& sender)
{
    // The frame that crosses the threshold, one that the pause waits behind, and one that the
    // sender has begun when it arrives; and the same for an earlier pause frame that it follows.
    const DataRate rate = sender.GetRate();
    const double slowness =
        std::max(1.0,
                 static_cast<double>(rate.GetBitRate()) /
                     static_cast<double>(std::max<uint64_t>(m_port.GetRate().GetBitRate(), 1)));
    const double frame = EthernetDevice::GetWireBytes(std::max(sender.GetMtu(), m_port.GetMtu()));
    const Time roundTrip =
        sender.GetPathDelay() + Max(sender.GetPathDelay(), m_port.GetPathDelay());
    const auto needed =
        static_cast<uint64_t>(roundTrip.GetSeconds() * static_cast<double>(rate.GetBitRate()) / 8 +
                              2 * frame + slowness * (frame + 2 * PAUSE_WIRE_BYTES) +
                              static_cast<double>(GetResponseQuanta(rate) * QUANTUM_BYTES));
    m_domain.NoteHeadroomNeeded(m_port.GetSwitch() ? needed : 0);
    m_headroom = m_domain.GetSettings().headroom.value_or(std::max(m_headroom, needed));
}

uint64_t
PriorityFlowControl::GetHeadroom() const
{
    return m_headroom;
}

Ticks
PriorityFlowControl::GetPauseTime(const EthernetPort& sender)
{
    return WireClock(sender.GetRate())(MOST_QUANTA * QUANTUM_BYTES);
}

PriorityFlowControl*
PriorityFlowControl::FindSender() const
{
    return m_sender && m_sender->m_receiver == this ? m_sender : nullptr;
}

void
PriorityFlowControl::AskToPause(uint8_t priority, PauseCause cause)
{
    NS_LOG_LOGIC("Port " << &m_port << " pauses priority " << +priority);
    m_asked |= 1 << priority;
    m_causes[priority] = cause;
    m_hasAsked = true;
    PlanAnnouncement();
}

void
PriorityFlowControl::AskToResume(uint8_t priority)
{
    NS_LOG_LOGIC("Port " << &m_port << " resumes priority " << +priority);
    m_asked &= ~(1 << priority);
    m_refreshes = 0;
    PlanAnnouncement();
}

void
PriorityFlowControl::PlanAnnouncement()
{
    // The port may be in the middle of starting a frame.
    m_announcement.Set(this, NowInTicks());
}

void
PriorityFlowControl::Announce()
{
    m_port.ResolvePath();
    if (m_sender)
    {
        m_sender->m_port.ResolvePath();
    }
    auto* const sender = FindSender();
    const auto& timed = sender ? sender->m_port : m_port;
    m_asked != 0 ? m_refresh.Set(this, NowInTicks() + GetPauseTime(timed) / 2) : m_refresh.Clear();
    const bool isNews =
        sender && (m_asked | std::exchange(m_announced, m_asked) | sender->GetPaused()) != 0;
    if (!isNews || m_port.m_isDown)
    {
        return;
    }
    const bool isInBand = sender == m_receiver;
    m_domain.NotePauseFrame(isInBand);
    if (isInBand)
    {
        m_port.SendControl(MakePauseFrame(m_number, m_domain.GetLossless(), m_asked));
        return;
    }
    Simulator::ScheduleWithContext(
        timed.GetNode()->GetId(),
        TimeStep(timed.m_delay + WireClock(timed.GetRate())(PAUSE_WIRE_BYTES)),
        &PriorityFlowControl::Obey,
        sender,
        m_number,
        m_asked);
}

void
PriorityFlowControl::Refresh()
{
    // Other ingresses may have left the buffer, which raises this one's threshold.
    m_port.m_switch->m_buffer->ResumeIfRoom(m_port.m_number);
    if (m_asked != 0 && std::has_single_bit(++m_refreshes))
    {
        m_domain.LookForDeadlock();
    }
    PlanAnnouncement();
}

void
PriorityFlowControl::Receive(const Transit& frame)
{
    Obey(frame.source, frame.payload);
}

void
PriorityFlowControl::Obey(uint32_t from, uint8_t priorities)
{
    m_port.ResolvePath();
    if (m_receiver && m_receiver->m_number == from)
    {
        SetPaused(priorities);
        Watch();
    }
}

uint8_t
PriorityFlowControl::GetPaused() const
{
    return m_port.m_classes->GetPaused();
}

void
PriorityFlowControl::SetPaused(uint8_t priorities)
{
    const Ticks now = NowInTicks();
    priorities != 0 ? m_expiry.Set(this, now + GetPauseTime(m_port)) : m_expiry.Clear();
    const uint8_t changed = priorities ^ GetPaused();
    if (changed == 0)
    {
        return;
    }
    m_port.CatchUp(now);
    for (uint32_t rest = changed; rest != 0; rest &= rest - 1)
    {
        const uint32_t priority = std::countr_zero(rest);
        auto& state = m_classes[priority];
        if ((priorities >> priority & 1) != 0)
        {
            state.cause = m_receiver->m_causes[priority];
            state.pausedAt = now;
            ++state.record.pauses;
            state.record.depth = std::max(state.record.depth, state.cause.depth);
            state.record.byOutage = state.record.byOutage || state.cause.root == OUTAGE_ROOT;
        }
        else
        {
            state.resumedAt = now;
            state.record.total += now - state.pausedAt;
        }
    }
    m_port.SetPaused(priorities);
}

void
PriorityFlowControl::Expire()
{
    NS_LOG_INFO("The pause of port " << &m_port << " has run out");
    SetPaused(0);
}

void
PriorityFlowControl::Watch()
{
    const Ticks patience = m_domain.GetSettings().watchdog.GetTimeStep();
    if (patience == 0 || !m_port.m_switch || m_port.m_switch->m_hostDevice)
    {
        return;
    }
    const Ticks now = NowInTicks();
    for (uint32_t paused = GetPaused(); paused != 0; paused &= paused - 1)
    {
        const uint8_t priority = std::countr_zero(paused);
        auto& state = m_classes[priority];
        const auto* const oldest = m_port.m_classes->Peek(priority);
        if (oldest && now - std::max(state.pausedAt, oldest->arrival) >= patience)
        {
            NS_LOG_WARN("The watchdog gives up priority " << +priority << " of port " << &m_port);
            state.discardsUntil = now + patience;
            m_port.m_switch->m_buffer->NoteDiscarding();
            m_domain.NoteWatchdog(m_port, priority);
            for (const auto& frame : m_port.m_classes->Take(1 << priority))
            {
                m_port.m_queuedBytes -= frame.frameBytes;
                m_port.Discard(frame, DropCause::WATCHDOG);
            }
            m_port.TraceQueue(now);
        }
    }
}

void
PriorityFlowControl::NotifyLinkChanged()
{
    // A request may have been lost with the light, and a pause from the old peer is void.
    if (m_hasAsked || GetPaused() != 0)
    {
        PlanAnnouncement();
    }
}

void
PriorityFlowControl::NotifyPathResolved()
{
    const auto* const peer = m_port.m_receiver;
    auto* const receiver = peer ? peer->m_flowControl.get() : nullptr;
    if (receiver)
    {
        receiver->FitHeadroom(m_port);
        m_crossesCircuit = peer->m_receiveFibre != m_port.m_transmitFibre;
    }
    const bool isNew = std::exchange(m_receiver, receiver) != receiver;
    if (receiver && (std::exchange(receiver->m_sender, this) != this || isNew))
    {
        // Bringing a link up takes longer than its round trip, so the state is known by then.
        SetPaused(receiver->m_asked);
        receiver->NotifyLinkChanged();
    }
    else if (isNew)
    {
        SetPaused(0);
    }
}

PauseCause
PriorityFlowControl::Explain(uint8_t priority) const
{
    const auto& state = m_classes[priority];
    const auto* const oldest = m_port.m_classes->Peek(priority);
    if (m_port.m_isHeld)
    {
        return {OUTAGE_ROOT, 1};
    }
    if (m_port.m_classes->IsPaused(priority) || (oldest && oldest->arrival < state.resumedAt))
    {
        return {state.cause.root, static_cast<uint16_t>(std::min(state.cause.depth + 1, 255))};
    }
    return {m_root, 1};
}

void
PriorityFlowControl::NoteDelay(Transit& frame) const
{
    const auto& state = m_classes[frame.priority];
    if (frame.arrival < state.resumedAt && frame.pauseRoot == 0 &&
        frame.protocol != ETHER_TYPE_MAC_CONTROL)
    {
        frame.pauseRoot = state.cause.root;
    }
}

bool
PriorityFlowControl::IsRoot(uint16_t root) const
{
    return root == m_root || (root == OUTAGE_ROOT && m_crossesCircuit);
}

void
PriorityFlowControl::NoteVictim(const Transit& frame) const
{
    if (frame.payload > 0)
    {
        m_domain.NoteVictim(frame.source, frame.header.destination);
    }
}

void
PriorityFlowControl::NoteOverflow() const
{
    m_domain.NoteOverflow();
}

PriorityFlowControl::Record
PriorityFlowControl::GetRecord(uint8_t priority) const
{
    auto record = m_classes[priority].record;
    record.total +=
        m_port.m_classes->IsPaused(priority) ? NowInTicks() - m_classes[priority].pausedAt : 0;
    return record;
}

void
PriorityFlowControl::VisitQueue(const std::function<void(const Transit&)>& visit) const
{
    m_port.VisitQueue(visit);
}

} // namespace ns3::photonic
