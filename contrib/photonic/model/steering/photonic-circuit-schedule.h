// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CIRCUIT_SCHEDULE_H
#define PHOTONIC_CIRCUIT_SCHEDULE_H

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-units.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Circuits as a function of time: each OCS goes through a cycle of slots, again and again. A slot
 * is lit for its length, and is followed by an outage in which the whole OCS is dark.
 */
class CircuitSchedule
{
  public:
    /// A setting of one OCS.
    struct Slot
    {
        Ticks length;    ///< How long it is lit.
        IntList targets; ///< The rack that each rack reaches; itself if it has no circuit.
    };

    using Cycle = std::vector<Slot>; ///< The slots of one OCS, in order.

    /// One turn of a slot.
    struct Turn
    {
        uint32_t slot; ///< Its place in the cycle.
        Ticks litAt;   ///< When it begins.
        Ticks darkAt;  ///< When it ends.
    };

    CircuitSchedule() = default;

    /**
     * @param cycles one for each OCS, none empty
     * @param outage the dark after each slot
     * @param start when the first slots are lit
     * @param isStaggered whether the OCSs are ahead of each other by equal parts of a slot, so that
     * they go dark in turn
     */
    CircuitSchedule(std::vector<Cycle> cycles, Ticks outage, Ticks start, bool isStaggered);

    /// @return the turn of an OCS that is lit at a time or, in an outage, the one that comes next
    Turn Locate(uint32_t ocs, Ticks time) const;

    /// @return the rack that each rack reaches in a slot
    const IntList& GetTargets(uint32_t ocs, uint32_t slot) const
    {
        return m_cycles[ocs][slot].targets;
    }

    /// @return the slots of each OCS
    const std::vector<Cycle>& GetCycles() const;
    /// @return the time of the longest cycle, with its outages
    Ticks GetCycleTime() const;
    /// @return the share of the time that OCSs are lit
    double GetDutyCycle() const;
    /// @return two racks with no circuit from the first to the second in any slot, if there are
    std::optional<std::pair<uint32_t, uint32_t>> FindStrangers() const;

  private:
    std::vector<Cycle> m_cycles;              ///< By OCS.
    std::vector<std::vector<Ticks>> m_begins; ///< Of each slot in its cycle, and the cycle's end.
    std::vector<Ticks> m_origins;             ///< When each OCS's first cycle begins.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CIRCUIT_SCHEDULE_H
