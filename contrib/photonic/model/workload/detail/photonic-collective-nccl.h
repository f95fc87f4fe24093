// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COLLECTIVE_NCCL_H
#define PHOTONIC_COLLECTIVE_NCCL_H

#include "../photonic-collective-rounds.h"

namespace ns3::photonic::detail
{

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

#endif // PHOTONIC_COLLECTIVE_NCCL_H
