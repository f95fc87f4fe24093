// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-circuits.h"

#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/simulator.h"

#include <numeric>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicRotorCircuits");

namespace
{

/// Cycles of unlike lengths could otherwise fill the memory with their combinations.
constexpr size_t MOST_EXPANDERS = 20'000;

/// A change of slots. It concerns the racks that lose or gain a direct circuit.
class SlotChange : public CircuitChange
{
  public:
    bool Affects(uint32_t source, uint32_t destination) const override
    {
        const auto [linksBefore, linksAfter] = CountDirectLinks(source, destination);
        return linksBefore != linksAfter;
    }

    std::pair<uint32_t, uint32_t> CountDirectLinks(uint32_t source,
                                                   uint32_t destination) const override
    {
        const uint32_t from = source / hostsPerRack;
        const uint32_t to = destination / hostsPerRack;
        const auto joins = [=](const IntList& targets) {
            return from != to && targets[from] == to;
        };
        return {std::ranges::count_if(before, joins), std::ranges::count_if(after, joins)};
    }

    uint32_t hostsPerRack{1};
    IntTable before; ///< By OCS, the rack that each rack reaches.
    IntTable after;
};

void
CheckSlot(const CircuitSchedule::Slot& slot, const std::string& name, uint32_t racks)
{
    if (slot.length <= 0 || slot.targets.size() != racks)
    {
        throw InputError("network.schedule", name, " needs a length, and a target for each rack");
    }
    std::vector<bool> isReached(racks);
    for (uint32_t from = 0; from < racks; ++from)
    {
        const uint32_t to = slot.targets[from];
        if (to >= racks || (to != from && isReached[to]))
        {
            throw InputError("network.schedule",
                             name,
                             " is no matching: rack ",
                             from,
                             " cannot reach rack ",
                             to);
        }
        isReached[to] = isReached[to] || to != from;
    }
}

/// @return a setting of an OCS, in which the racks that have no circuit get the outputs left over
IntList
CompleteMatching(IntList targets)
{
    std::vector<bool> isReached(targets.size());
    for (uint32_t from = 0; from < targets.size(); ++from)
    {
        isReached[targets[from]] = isReached[targets[from]] || targets[from] != from;
    }
    for (uint32_t from = 0, spare = 0; from < targets.size(); ++from)
    {
        if (targets[from] == from)
        {
            spare =
                std::find(isReached.begin() + spare, isReached.end(), false) - isReached.begin();
            targets[from] = spare++;
        }
    }
    return targets;
}

} // namespace

Expander::Expander(uint32_t racks, std::vector<PathSearch::Link> circuits)
    : m_search(racks, std::move(circuits)),
      m_distances(racks)
{
}

const std::vector<uint8_t>&
Expander::GetDistances(uint32_t rack)
{
    auto& distances = m_distances[rack];
    if (distances.empty())
    {
        distances.reserve(m_distances.size());
        for (const uint32_t distance : m_search.Measure({rack}))
        {
            distances.push_back(std::min<uint32_t>(distance, UINT8_MAX));
        }
    }
    return distances;
}

CircuitSchedule
RotorCircuits::Plan(const Settings& settings, Ticks start)
{
    auto request = settings.request;
    const bool followsDemand = settings.rule->FollowsDemand();
    if (followsDemand)
    {
        request.demand.resize(request.racks, std::vector<uint64_t>(request.racks));
    }
    auto cycles = settings.rule->Plan(request);
    cycles.resize(request.rotors);
    for (size_t ocs = 0; ocs < cycles.size(); ++ocs)
    {
        if (cycles[ocs].empty())
        {
            throw InputError("network.schedule", "has no slot for OCS ", ocs);
        }
        for (size_t slot = 0; slot < cycles[ocs].size(); ++slot)
        {
            const auto name = "slot " + std::to_string(slot) + " of OCS " + std::to_string(ocs);
            CheckSlot(cycles[ocs][slot], name, request.racks);
        }
    }
    CircuitSchedule schedule(std::move(cycles), settings.outage, start, settings.isStaggered);
    if (followsDemand || request.hasPacketNetwork)
    {
        return schedule;
    }
    if (const auto strangers = schedule.FindStrangers())
    {
        throw InputError("network.schedule",
                         "never joins rack ",
                         strangers->first,
                         " to rack ",
                         strangers->second);
    }
    return schedule;
}

RotorCircuits::RotorCircuits(PacketFabric& fabric,
                             Settings settings,
                             const std::vector<CircuitListener*>& listeners)
    : m_fabric(fabric),
      m_settings(std::move(settings)),
      m_listeners(listeners),
      m_schedule(Plan(m_settings, 0)),
      m_validUntil(m_settings.rule->FollowsDemand() ? -NEVER : NEVER),
      m_litAt(m_settings.request.rotors, -NEVER)
{
    IntList none(m_settings.request.racks);
    std::iota(none.begin(), none.end(), 0);
    m_targets.assign(m_settings.request.rotors, none);
}

void
RotorCircuits::SetPlanning(std::function<Demand()> takeDemand, std::function<void()> notifyPlanned)
{
    m_takeDemand = std::move(takeDemand);
    m_notifyPlanned = std::move(notifyPlanned);
}

RotorCircuits::Window
RotorCircuits::GetWindow(uint32_t ocs, Ticks time) const
{
    const Ticks guard = m_settings.guardBand;
    const auto turn = m_schedule.Locate(ocs, time + guard);
    // One tick, so that the OCS is lit before anything is sent, whichever event comes first.
    const Window window{turn.slot,
                        turn.litAt + guard + 1,
                        std::min(turn.darkAt, m_validUntil) - guard};
    return window.closes > std::max(time, window.opens) ? window : Window{0, NEVER, NEVER};
}

bool
RotorCircuits::IsLit(uint32_t ocs, uint32_t slot, Ticks from, Ticks until) const
{
    const auto turn = m_schedule.Locate(ocs, from);
    return turn.slot == slot && turn.litAt < from && until <= std::min(turn.darkAt, m_validUntil);
}

std::shared_ptr<Expander>
RotorCircuits::GetExpander(const IntList& slots)
{
    if (m_expanders.size() > MOST_EXPANDERS)
    {
        m_expanders.clear();
    }
    auto& expander = m_expanders[slots];
    if (!expander)
    {
        const uint32_t racks = m_settings.request.racks;
        std::vector<PathSearch::Link> circuits;
        for (uint32_t ocs = 0; ocs < slots.size(); ++ocs)
        {
            for (uint32_t rack = 0; slots[ocs] != DARK && rack < racks; ++rack)
            {
                circuits.push_back({rack, m_schedule.GetTargets(ocs, slots[ocs])[rack]});
            }
        }
        expander = std::make_shared<Expander>(racks, std::move(circuits));
    }
    return expander;
}

const CircuitSchedule&
RotorCircuits::GetSchedule() const
{
    return m_schedule;
}

uint64_t
RotorCircuits::GetPlanCount() const
{
    return m_plans;
}

void
RotorCircuits::Wake()
{
    NS_LOG_DEBUG("A frame waits, so the OCSs follow their schedule again");
    m_isAwake = true;
    if (Now().GetTimeStep() < m_validUntil)
    {
        Follow(false);
        return;
    }
    // A plan for the very first frame would keep all others waiting.
    Simulator::Schedule(TimeStep(m_settings.request.slot), &RotorCircuits::HandleDark, this);
}

void
RotorCircuits::HandleDark()
{
    if (Now().GetTimeStep() < m_validUntil)
    {
        Follow(false);
    }
    else if (m_waiting > 0)
    {
        Replan();
    }
    else
    {
        m_isAwake = false;
    }
}

void
RotorCircuits::Replan()
{
    m_settings.request.demand = m_takeDemand();
    m_schedule = Plan(m_settings, Now().GetTimeStep() + m_settings.outage);
    m_validUntil = Now().GetTimeStep() + m_schedule.GetCycleTime();
    m_expanders.clear();
    ++m_plans;
    NS_LOG_INFO("A new schedule holds until " << TimeStep(m_validUntil).As(Time::S));
    Follow(true);
    m_notifyPlanned();
}

void
RotorCircuits::Follow(bool isNewPlan)
{
    const Ticks now = Now().GetTimeStep();
    auto& graph = m_fabric.GetGraph();
    const auto& devices = m_fabric.GetOcsDevices();
    auto before = m_listeners.empty() ? IntTable() : m_targets;
    Ticks nextDark = m_validUntil;
    Ticks backAt = now;
    for (uint32_t ocs = 0; ocs < devices.size(); ++ocs)
    {
        const auto turn = m_schedule.Locate(ocs, now);
        nextDark = std::min(nextDark, turn.darkAt);
        if (std::exchange(m_litAt[ocs], turn.litAt) == turn.litAt && !isNewPlan)
        {
            continue;
        }
        backAt = std::max(backAt, turn.litAt);
        m_targets[ocs] = m_schedule.GetTargets(ocs, turn.slot);
        const auto targets = CompleteMatching(m_targets[ocs]);
        const auto& ends = graph.GetOcses()[ocs].ports;
        for (uint32_t rack = 0; rack < targets.size(); ++rack)
        {
            graph.SetPeer(ends[rack].sender, ends[targets[rack]].receiver);
        }
        devices[ocs]->SetAttribute("SwitchingTime",
                                   TimeValue(TimeStep(std::max<Ticks>(turn.litAt - now, 0))));
        devices[ocs]->Reconfigure(targets);
    }
    if (!m_listeners.empty())
    {
        Announce(std::move(before), backAt);
    }
    m_isAwake = m_waiting > 0;
    if (m_isAwake)
    {
        Simulator::Schedule(TimeStep(nextDark - now), &RotorCircuits::HandleDark, this);
    }
}

void
RotorCircuits::Announce(IntTable before, Ticks backAt)
{
    const auto change = std::make_shared<SlotChange>();
    for (size_t ocs = 0; ocs < before.size(); ++ocs)
    {
        const auto& ends = m_fabric.GetGraph().GetOcses()[ocs].ports;
        const auto& after = change->after.emplace_back(m_targets[ocs]);
        for (size_t rack = 0; rack < after.size(); ++rack)
        {
            if (after[rack] != before[ocs][rack])
            {
                change->circuits.push_back({ends[rack].sender,
                                            ends[before[ocs][rack]].receiver,
                                            ends[after[rack]].receiver});
            }
        }
    }
    if (change->circuits.empty())
    {
        return;
    }
    change->before = std::move(before);
    change->hostsPerRack = m_settings.hostsPerRack;
    change->number = m_changes++;
    change->darkAt = Now();
    change->backAt = TimeStep(backAt);
    for (auto* listener : m_listeners)
    {
        const Time delay = m_settings.noticeDelay;
        Simulator::Schedule(delay, [=] { listener->NotifyChangeAhead(*change); });
        Simulator::Schedule(delay + change->backAt - Now(),
                            [=] { listener->NotifyChangeOver(*change); });
    }
}

} // namespace ns3::photonic
