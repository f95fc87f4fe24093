// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-flow-control-domain.h"

#include "photonic-shared-buffer.h"

#include <algorithm>
#include <set>

namespace ns3::photonic
{

namespace
{

/// The buffer of the HPCC and SimAI simulators' switches.
constexpr uint64_t DEFAULT_SHARED_BUFFER = 32'000'000;

const Declaration g_pauseFigures(
    "Priority flow control",
    {
        {"pause_frames", "", "Requests to pause or resume, repeated ones included."},
        {"pause_frames_out_of_band", "", "Those that had no fibre to go back on."},
        {"paused_links", "", "Links that were paused at some time."},
        {"paused_link_time_s",
         "s",
         "The time for which they were, summed over links and priorities."},
        {"pause_spread", "", "The most links in a row that one full queue or outage paused."},
        {"pause_victim_flows",
         "",
         "Pairs of hosts with data that a pause delayed, although it did not cross the place where "
         "the pause began."},
        {"pfc_headroom_bytes", "B", "The largest headroom of any switch port, for one priority."},
        {"pfc_watchdog_trips", "", "How often a watchdog gave up a queue."},
    });

const Declaration g_pauseTable(
    "pauses",
    "link and priority that PFC paused",
    {
        {"link", "", "The link whose sender was stopped."},
        {"priority", "", "The priority."},
        {"pauses", "", "How often it was stopped."},
        {"paused_s", "s", "For how long in all."},
        {"spread", "", "Its greatest distance from the cause: 1 for a link into that switch."},
        {"by_outage", "", "1 if an outage began any of the pauses, and otherwise 0."},
    });

const Declaration g_victimTable("pause_victims",
                                "pair of hosts counted in `pause_victim_flows`",
                                {
                                    {"src_host", "", "The host that sent."},
                                    {"dst_host", "", "The host that received."},
                                    {"frames", "", "Its frames that waited in a paused queue."},
                                });

} // namespace

FlowControlDomain::FlowControlDomain(const std::vector<Ptr<EthernetPort>>& ports,
                                     const FlowControlSettings& settings)
    : m_settings(settings)
{
    std::set<PacketSwitch*> seen;
    for (const auto& port : ports)
    {
        if (auto* const owner = port->GetSwitch(); owner && seen.insert(owner).second)
        {
            owner->ShareBuffer(DEFAULT_SHARED_BUFFER);
            m_switches.push_back(owner);
        }
        m_ports.push_back(&PriorityFlowControl::Install(*port, *this, m_ports.size()));
    }
    for (auto* const control : m_ports)
    {
        control->Start();
    }
}

void
FlowControlDomain::AddLossless(uint8_t priority)
{
    if ((m_lossless >> priority & 1) == 0)
    {
        m_lossless |= 1 << priority;
        for (auto* const each : m_switches)
        {
            each->m_buffer->SetLossless(m_lossless,
                                        m_settings.alpha,
                                        each->m_bufferSize.has_value());
        }
    }
}

void
FlowControlDomain::SetDeadlockHandler(DeadlockHandler handler)
{
    m_onDeadlock = std::move(handler);
}

FlowControlDomain::Waits
FlowControlDomain::FindWaits() const
{
    std::map<std::pair<const PacketSwitch*, uint32_t>, const PriorityFlowControl*> asking;
    for (const auto* const control : m_ports)
    {
        if (control->m_asked != 0)
        {
            asking[{control->m_port.GetSwitch(), control->GetIngress()}] = control;
        }
    }
    Waits waits;
    for (const auto* const egress : m_ports)
    {
        const auto* const next = egress->m_receiver;
        const uint8_t paused = next ? egress->GetPaused() & next->m_asked : 0;
        if (paused == 0)
        {
            continue;
        }
        egress->VisitQueue([&](const Transit& frame) {
            const uint8_t priority = frame.priority;
            const auto ingress = asking.find({egress->m_port.GetSwitch(), frame.ingress});
            if (frame.isCharged && (paused >> priority & 1) != 0 && ingress != asking.end() &&
                ingress->second->IsAsking(priority))
            {
                waits[{ingress->second->m_number, priority}][{next->m_number, priority}] +=
                    frame.frameBytes;
            }
        });
    }
    return waits;
}

void
FlowControlDomain::KeepStuck(Waits& waits) const
{
    for (size_t before = 0; before != waits.size();)
    {
        before = waits.size();
        std::map<Ingress, SharedBuffer::Account> stuck;
        std::map<const PacketSwitch*, uint64_t> used;
        for (auto& [ingress, behind] : waits)
        {
            std::erase_if(behind, [&](const auto& wait) { return !waits.contains(wait.first); });
            uint64_t bytes = 0;
            for (const auto& wait : behind)
            {
                bytes += wait.second;
            }
            // What leaves is taken from the headroom first.
            const auto& control = *m_ports[ingress.first];
            const uint64_t shared = std::min(bytes, control.GetSharedBytes(ingress.second));
            stuck[ingress] = {shared, bytes - shared};
            used[control.m_port.GetSwitch()] += shared;
        }
        std::erase_if(waits, [&](const auto& wait) {
            const auto* const owner = m_ports[wait.first.first]->m_port.GetSwitch();
            return owner->m_buffer->WouldResume(stuck[wait.first], used[owner]);
        });
    }
}

void
FlowControlDomain::LookForDeadlock()
{
    if (!m_onDeadlock || m_settings.watchdog.IsStrictlyPositive())
    {
        return;
    }
    // A search visits every paused frame, so they are kept to a few for each doubling of time.
    const Ticks now = NowInTicks();
    if (now < m_nextSearch)
    {
        m_search.Set(this, m_nextSearch);
        return;
    }
    m_nextSearch = now + now / 16 + 1;
    auto waits = FindWaits();
    KeepStuck(waits);
    if (waits.empty())
    {
        return;
    }
    // Each of those that are left waits for another of them, so any walk ends in a cycle.
    std::vector<Ingress> walk;
    auto at = waits.begin()->first;
    for (; std::ranges::find(walk, at) == walk.end(); at = waits.at(at).begin()->first)
    {
        walk.push_back(at);
    }
    std::vector<const EthernetPort*> cycle;
    for (auto step = std::ranges::find(walk, at); step != walk.end(); ++step)
    {
        cycle.push_back(&m_ports[step->first]->m_sender->m_port);
    }
    std::exchange(m_onDeadlock, nullptr)(cycle, at.second);
}

const FlowControlSettings&
FlowControlDomain::GetSettings() const
{
    return m_settings;
}

uint8_t
FlowControlDomain::GetLossless() const
{
    return m_lossless;
}

uint64_t
FlowControlDomain::GetHeadroomNeeded() const
{
    return m_headroomNeeded;
}

void
FlowControlDomain::NoteHeadroomNeeded(uint64_t bytes)
{
    m_headroomNeeded = std::max(m_headroomNeeded, bytes);
}

void
FlowControlDomain::NotePauseFrame(bool isInBand)
{
    ++m_pauseFrames;
    m_outOfBand += isInBand ? 0 : 1;
}

void
FlowControlDomain::NoteVictim(uint32_t source, uint32_t destination)
{
    ++m_victims[{source, destination}];
}

void
FlowControlDomain::NoteOverflow()
{
    ++m_overflows;
}

void
FlowControlDomain::NoteWatchdog(const EthernetPort& port, uint8_t priority)
{
    ++m_watchdogs;
    if (m_results)
    {
        m_results->AddEvent("watchdog",
                            "link " + std::to_string(port.GetLink()) + " priority " +
                                std::to_string(priority));
    }
}

void
FlowControlDomain::SetResults(Ptr<Results> results)
{
    m_results = results;
}

void
FlowControlDomain::Report(Results& results) const
{
    auto* const pauses = results.GetTable("pauses");
    uint64_t links = 0;
    uint32_t spread = 0;
    double seconds = 0;
    for (const auto* const control : m_ports)
    {
        bool wasPaused = false;
        for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
        {
            const auto record = control->GetRecord(priority);
            wasPaused = wasPaused || record.pauses > 0;
            spread = std::max<uint32_t>(spread, record.depth);
            seconds += ToSeconds(TimeStep(record.total));
            if (pauses && record.pauses > 0)
            {
                pauses->Add(control->m_port.GetLink(),
                            priority,
                            record.pauses,
                            TimeStep(record.total),
                            record.depth,
                            record.byOutage);
            }
        }
        links += wasPaused ? 1 : 0;
    }
    if (auto* const victims = results.GetTable("pause_victims"))
    {
        for (const auto& [hosts, frames] : m_victims)
        {
            victims->Add(hosts.first, hosts.second, frames);
        }
    }
    auto& summary = results.GetSummary();
    summary["pause_frames"] = m_pauseFrames;
    summary["pause_frames_out_of_band"] = m_outOfBand;
    summary["paused_links"] = links;
    summary["paused_link_time_s"] = seconds;
    summary["pause_spread"] = spread;
    summary["pause_victim_flows"] = m_victims.size();
    summary["pfc_headroom_bytes"] = m_settings.headroom.value_or(m_headroomNeeded);
    summary["pfc_watchdog_trips"] = m_watchdogs;
    if (m_outOfBand > 0)
    {
        results.Warn("some pauses went back out of band, because a steered fibre has no way back; "
                     "real PFC needs duplex circuits or a return path of its own");
    }
    if (m_overflows > 0)
    {
        results.Warn("PFC dropped " + std::to_string(m_overflows) +
                     " frames that arrived after their headroom was full");
    }
}

} // namespace ns3::photonic
