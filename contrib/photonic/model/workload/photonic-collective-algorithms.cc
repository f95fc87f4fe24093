// SPDX-License-Identifier: GPL-2.0-only

// The table of the standard algorithms, and those that go round a ring or straight to each member.

#include "detail/photonic-collective-plans.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace ns3::photonic
{

namespace
{

using namespace detail;
using enum CollectiveKind;

/// Pass blocks round the ring, beginning with that of the member `behind` this one.
void
AddRing(const CollectiveCall& call, RoundPlan& plan, uint32_t behind)
{
    plan.Add(call.size - 1, [behind, &call](uint32_t step, Round& round) {
        Shift(call, round, 1, call.GetBlocks(call.self + call.size - step - behind));
    });
}

/// The ring of unequal blocks, which travel in pieces so that a large one does not hold it up.
void
AddPipelinedRing(const CollectiveCall& call, RoundPlan& plan)
{
    static constexpr uint64_t PIECE = 32 * 1024;

    /// The pieces that a member sends, from its own block backwards.
    struct Pieces
    {
        uint32_t sender;
        uint32_t blocksDone{0};
        uint64_t offset{0};

        /// @return the next one's size, which is 0 for an empty block and after the last
        uint64_t Take(const CollectiveCall& call)
        {
            if (blocksDone + 1 == call.size)
            {
                return 0;
            }
            const auto left = call.GetBlocks(sender + call.size - blocksDone) - offset;
            blocksDone += left <= PIECE ? 1 : 0;
            offset = left <= PIECE ? 0 : offset + PIECE;
            return std::min(left, PIECE);
        }
    };

    const auto rounds = call.GetBlocks(0, call.size) / PIECE + call.size;
    plan.Add(std::min<uint64_t>(rounds, UINT32_MAX),
             [&call, out = Pieces{call.self}, in = Pieces{(call.self + call.size - 1) % call.size}](
                 uint32_t,
                 Round& round) mutable {
                 if (const auto bytes = out.Take(call); bytes > 0)
                 {
                     round.sends.push_back({(call.self + 1) % call.size, bytes});
                 }
                 if (in.Take(call) > 0)
                 {
                     round.receives.push_back(in.sender);
                 }
             });
}

/// Send the member so far ahead its block.
void
ShiftBlock(const CollectiveCall& call, Round& round, uint32_t distance)
{
    Shift(call, round, distance, call.GetBlocks(call.self + distance));
    // Only here do both sides know of an empty block and leave it out.
    if (call.kind == ALLTOALLV && round.sends.back().bytes == 0)
    {
        round.sends.pop_back();
    }
    if (call.kind == ALLTOALLV && call.receiveCounts[round.receives.back()] == 0)
    {
        round.receives.pop_back();
    }
}

/// Send each member its block, going backwards, in windows of which the first includes this one.
void
AddWindows(const CollectiveCall& call, RoundPlan& plan, uint32_t window)
{
    plan.Add((call.size + window - 1) / window, [window, &call](uint32_t step, Round& round) {
        const auto end = std::min(call.size, (step + 1) * window);
        for (auto behind = std::max(step * window, 1U); behind < end; ++behind)
        {
            ShiftBlock(call, round, call.size - behind);
        }
    });
}

/// One message between the root and each other member.
void
AddStar(const CollectiveCall& call, RoundPlan& plan, Direction direction)
{
    plan.Add(1, [direction, &call](uint32_t, Round& round) {
        const bool isRoot = call.self == call.root;
        const auto end = isRoot ? call.size : call.root + 1;
        for (auto other = isRoot ? 0 : call.root; other < end; ++other)
        {
            if (other == call.self)
            {
                continue;
            }
            if (isRoot == (direction == Direction::OUTWARD))
            {
                round.sends.push_back(
                    {other, call.kind == SCATTERV ? call.GetBlocks(other) : call.bytes});
            }
            else
            {
                round.receives.push_back(other);
            }
        }
    });
}

void
PlanLinear(const CollectiveCall& call, RoundPlan& plan)
{
    if (call.kind == ALLTOALL || call.kind == ALLTOALLV)
    {
        AddWindows(call, plan, 32);
    }
    else if (call.kind == SCAN)
    {
        for (auto to = std::max(call.self, 1U); to < std::min(call.self + 2, call.size); ++to)
        {
            AddMessage(call, plan, to - 1, to, call.bytes);
        }
    }
    else
    {
        const bool spreads =
            call.kind == BROADCAST || call.kind == SCATTER || call.kind == SCATTERV;
        AddStar(call, plan, spreads ? Direction::OUTWARD : Direction::INWARD);
    }
}

void
PlanRing(const CollectiveCall& call, RoundPlan& plan)
{
    if (call.kind == ALLGATHERV && call.GetBlocks(0, call.size) > 0)
    {
        AddPipelinedRing(call, plan);
        return;
    }
    if (call.kind == ALLREDUCE || call.kind == REDUCE_SCATTER)
    {
        AddRing(call, plan, 1);
    }
    if (call.kind != REDUCE_SCATTER)
    {
        AddRing(call, plan, 0);
    }
}

void
PlanPairwise(const CollectiveCall& call, RoundPlan& plan)
{
    const bool pairsOff = call.kind == ALLTOALL && std::has_single_bit(call.size);
    plan.Add(call.size - 1, [pairsOff, &call](uint32_t step, Round& round) {
        pairsOff ? Exchange(round, call.self ^ (step + 1), call.bytes)
                 : ShiftBlock(call, round, step + 1);
    });
}

void
PlanBruck(const CollectiveCall& call, RoundPlan& plan)
{
    plan.Add(CeilLog2(call.size), [&call](uint32_t level, Round& round) {
        const uint32_t span = 1U << level;
        if (call.kind == ALLTOALL)
        {
            // The blocks whose distance has this bit set move on.
            const auto rest = call.size % (2 * span);
            const auto blocks = call.size / (2 * span) * span + (rest > span ? rest - span : 0);
            Shift(call, round, span, blocks * call.bytes);
            return;
        }
        const auto blocks = std::min(span, call.size - span);
        const auto distance = call.kind == BARRIER ? span : call.size - span;
        Shift(call, round, distance, call.GetBlocks(call.self, blocks));
    });
}

void
PlanAsMpich(const CollectiveCall& call, RoundPlan& plan)
{
    GetStandardAlgorithm(ChooseAlgorithm(call)).plan(call, plan);
}

void
PlanDirect(const CollectiveCall& call, RoundPlan& plan)
{
    AddWindows(call, plan, call.size);
}

void
PlanAsNccl(const CollectiveCall& call, RoundPlan& plan)
{
    GetStandardAlgorithm(ChooseAsNccl(call)).plan(call, plan);
}

std::vector<CollectiveKind>
ListAllKinds()
{
    std::vector<CollectiveKind> kinds;
    while (kinds.size() < COLLECTIVE_KINDS)
    {
        kinds.push_back(static_cast<CollectiveKind>(kinds.size()));
    }
    return kinds;
}

} // namespace

const StandardAlgorithm&
GetStandardAlgorithm(const std::string& name)
{
    static const std::vector<StandardAlgorithm> algorithms{
        {"linear",
         {BROADCAST, REDUCE, SCAN, GATHER, GATHERV, SCATTER, SCATTERV, ALLTOALL, ALLTOALLV},
         PlanLinear},
        {"binomial", {BARRIER, BROADCAST, REDUCE, ALLREDUCE, GATHER, SCATTER}, PlanBinomial},
        {"scatter-allgather", {BROADCAST}, PlanScatterAllgather},
        {"recursive-doubling",
         {BARRIER, ALLREDUCE, SCAN, ALLGATHER, ALLGATHERV},
         PlanRecursiveDoubling},
        {"recursive-halving", {REDUCE_SCATTER}, PlanRecursiveHalving},
        {"rabenseifner", {REDUCE, ALLREDUCE}, PlanRabenseifner},
        {"ring", {ALLREDUCE, ALLGATHER, ALLGATHERV, REDUCE_SCATTER}, PlanRing},
        {"pairwise", {ALLTOALL, ALLTOALLV, REDUCE_SCATTER}, PlanPairwise},
        {"bruck", {BARRIER, ALLGATHER, ALLGATHERV, ALLTOALL}, PlanBruck},
        {"direct", {ALLTOALL, ALLTOALLV}, PlanDirect},
        {"rail-ring", {ALLREDUCE, ALLGATHER, REDUCE_SCATTER}, PlanRailRing},
        {"double-tree", {ALLREDUCE}, PlanDoubleTree},
        {"hierarchical", {ALLREDUCE}, PlanHierarchical},
        {"chain", {BROADCAST, REDUCE}, PlanChain},
        {"mpich", ListAllKinds(), PlanAsMpich},
        {"nccl", ListAllKinds(), PlanAsNccl}};
    const auto found = std::ranges::find(algorithms, name, &StandardAlgorithm::name);
    if (found == algorithms.end())
    {
        throw std::invalid_argument(name + " is not a standard algorithm");
    }
    return *found;
}

} // namespace ns3::photonic
