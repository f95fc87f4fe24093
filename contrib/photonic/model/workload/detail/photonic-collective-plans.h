// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COLLECTIVE_PLANS_H
#define PHOTONIC_COLLECTIVE_PLANS_H

#include "../photonic-collective-rounds.h"

#include <bit>

// MPI's algorithms are those of Thakur, Rabenseifner and Gropp, "Optimization of Collective
// Communication Operations in MPICH", 2005, with the partners and block sizes of MPICH 4.0.2.

namespace ns3::photonic::detail
{

enum class Direction
{
    INWARD,
    OUTWARD
};

inline uint32_t
CeilLog2(uint32_t count)
{
    return std::bit_width(count - 1);
}

inline void
Exchange(Round& round, uint32_t member, uint64_t bytes)
{
    round.sends.push_back({member, bytes});
    round.receives.push_back(member);
}

/// Send to the member so far ahead, and receive from the one so far behind.
inline void
Shift(const CollectiveCall& call, Round& round, uint32_t distance, uint64_t bytes)
{
    round.sends.push_back({(call.self + distance) % call.size, bytes});
    round.receives.push_back((call.self + call.size - distance) % call.size);
}

/// A round of one message, for its sender and its receiver.
inline void
AddMessage(const CollectiveCall& call, RoundPlan& plan, uint32_t from, uint32_t to, uint64_t bytes)
{
    plan.Add(call.self == from || call.self == to ? 1 : 0, [=, &call](uint32_t, Round& round) {
        call.self == from ? round.sends.push_back({to, bytes}) : round.receives.push_back(from);
    });
}

void PlanBinomial(const CollectiveCall& call, RoundPlan& plan);
void PlanScatterAllgather(const CollectiveCall& call, RoundPlan& plan);
void PlanRecursiveDoubling(const CollectiveCall& call, RoundPlan& plan);
void PlanRecursiveHalving(const CollectiveCall& call, RoundPlan& plan);
void PlanRabenseifner(const CollectiveCall& call, RoundPlan& plan);

/// Rings that keep to rails, one for each GPU of a server.
void PlanRailRing(const CollectiveCall& call, RoundPlan& plan);
/// Two pipelined binary trees over the servers, with a chain within each.
void PlanDoubleTree(const CollectiveCall& call, RoundPlan& plan);
/// A reduce-scatter within each server, an all-reduce along each rail, and an all-gather.
void PlanHierarchical(const CollectiveCall& call, RoundPlan& plan);
/// A pipelined chain from or to the root.
void PlanChain(const CollectiveCall& call, RoundPlan& plan);

/// @return the name of the algorithm that stands for NCCL's
const char* ChooseAsNccl(const CollectiveCall& call);

} // namespace ns3::photonic::detail

#endif // PHOTONIC_COLLECTIVE_PLANS_H
