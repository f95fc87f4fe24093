// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_CIRCUITS_H
#define PHOTONIC_ROTOR_CIRCUITS_H

#include "../../graph/detail/photonic-path-search.h"

#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-packet-fabric.h"
#include "ns3/photonic-schedule-rule.h"

#include <map>

namespace ns3::photonic
{

/// The racks as joined by the circuits that are lit at one moment.
class Expander
{
  public:
    /// @param racks their number @param circuits between them
    Expander(uint32_t racks, std::vector<PathSearch::Link> circuits);
    /// @return the circuits on a shortest way from each rack to one; 255 if there is none
    const std::vector<uint8_t>& GetDistances(uint32_t rack);

  private:
    PathSearch m_search;
    std::vector<std::vector<uint8_t>> m_distances; ///< By target, once asked for.
};

/**
 * Takes the OCSs of a fabric through a schedule. It has events only while frames wait: otherwise
 * the OCSs are left as they are, and are set to the slot of the moment when the next frame comes.
 */
class RotorCircuits
{
  public:
    static constexpr uint32_t DARK = UINT32_MAX; ///< In place of a slot.
    static constexpr Ticks NEVER = INT64_MAX / 2;

    struct Settings
    {
        Ptr<ScheduleRule> rule;
        ScheduleRule::Request request;
        uint32_t hostsPerRack;
        Ticks outage;
        Ticks guardBand; ///< Left unused at each end of a slot.
        bool isStaggered;
        Time noticeDelay; ///< Until listeners hear of a change.
    };

    /// The part of a slot in which ToRs send.
    struct Window
    {
        uint32_t slot;
        Ticks opens;
        Ticks closes;
    };

    using Demand = std::vector<std::vector<uint64_t>>;

    /// @return the rule's answer as a schedule @throws InputError if it is not a usable one
    static CircuitSchedule Plan(const Settings& settings, Ticks start);

    /// The fabric and the listeners have to outlive this.
    RotorCircuits(PacketFabric& fabric,
                  Settings settings,
                  const std::vector<CircuitListener*>& listeners);

    /// Say where the demand for a new plan comes from, and who hears that it is made.
    void SetPlanning(std::function<Demand()> takeDemand, std::function<void()> notifyPlanned);

    /// A frame has begun to wait at a ToR.
    void AddWaiting()
    {
        if (++m_waiting; !m_isAwake)
        {
            Wake();
        }
    }

    /// A frame has left a ToR.
    void RemoveWaiting()
    {
        --m_waiting;
    }

    /// @return the window of an OCS that is open at a time, or else the next
    Window GetWindow(uint32_t ocs, Ticks time) const;
    /// @return whether an OCS is lit in a slot for the whole of a stretch of time
    bool IsLit(uint32_t ocs, uint32_t slot, Ticks from, Ticks until) const;
    /// @return the circuits of a slot, or DARK, of each OCS. They are searched once for all cycles.
    std::shared_ptr<Expander> GetExpander(const IntList& slots);
    /// @return the present schedule
    const CircuitSchedule& GetSchedule() const;
    /// @return how often a schedule has been made from the demand
    uint64_t GetPlanCount() const;

  private:
    void Wake();
    /// Some OCS's slot is over.
    void HandleDark();
    /// Make a schedule of the demand, whose first slots are lit after an outage.
    void Replan();
    /// Bring the OCSs to the slots of this moment, and wait for the next dark if frames wait.
    void Follow(bool isNewPlan);
    /// Tell the listeners of the change that has just begun.
    void Announce(IntTable before, Ticks backAt);

    PacketFabric& m_fabric;
    Settings m_settings;
    const std::vector<CircuitListener*>& m_listeners;
    std::function<Demand()> m_takeDemand;
    std::function<void()> m_notifyPlanned;
    CircuitSchedule m_schedule;
    Ticks m_validUntil;         ///< When a schedule that follows demand is used up.
    std::vector<Ticks> m_litAt; ///< When the slot that each OCS is set to begins.
    IntTable m_targets;         ///< Of that slot.
    std::map<IntList, std::shared_ptr<Expander>> m_expanders;
    uint64_t m_waiting{0}; ///< Frames, at all ToRs.
    uint64_t m_changes{0}; ///< That were announced.
    uint64_t m_plans{0};
    bool m_isAwake{false};
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_CIRCUITS_H
