// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCHEDULE_RULE_H
#define PHOTONIC_SCHEDULE_RULE_H

#include "photonic-circuit-schedule.h"

#include "ns3/object.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Makes the cycles of a CircuitSchedule. It is a component.
 */
class ScheduleRule : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// What a schedule is wanted for.
    struct Request
    {
        uint32_t racks;        ///< Each has a port on every OCS.
        uint32_t rotors;       ///< The OCSs.
        Ticks slot;            ///< The length of a slot; the least, if the lengths follow demand.
        bool hasPacketNetwork; ///< Whether racks that get no circuit can still talk.
        bool wantsExpander;    ///< Whether frames cross several circuits that are lit together.
        uint64_t seed;         ///< For random choices.
        /// The bytes from each rack to each, if the rule follows demand.
        std::vector<std::vector<uint64_t>> demand{};
    };

    /// @return a cycle for each OCS @throws InputError
    virtual std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const = 0;

    /// @return whether it is asked again, with the demand, each time that its cycles have run once
    virtual bool FollowsDemand() const;
    /// @return whether it reads Request::slot
    virtual bool UsesSlot() const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_SCHEDULE_RULE_H
