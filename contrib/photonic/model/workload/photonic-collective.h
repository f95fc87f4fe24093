// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COLLECTIVE_H
#define PHOTONIC_COLLECTIVE_H

#include "photonic-collective-rounds.h"

#include "ns3/object.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Turns collectives into messages. A subclass that has a name from PHOTONIC_REGISTER becomes a
 * choice for each collective that it supports.
 */
class CollectiveAlgorithm : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return whether Plan takes this collective
    virtual bool Supports(CollectiveKind kind) const = 0;
    /// Write one member's rounds. The call outlives the plan.
    virtual void Plan(const CollectiveCall& call, RoundPlan& plan) const = 0;
};

/// @return the names of the algorithms that support a collective
std::vector<std::string> ListAlgorithms(CollectiveKind kind);

} // namespace ns3::photonic

#endif // PHOTONIC_COLLECTIVE_H
