// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-collective-rounds.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

// The algorithms are those of Thakur, Rabenseifner and Gropp, "Optimization of Collective
// Communication Operations in MPICH", 2005.

namespace ns3::photonic
{

namespace
{

using enum CollectiveKind;
using Call = CollectiveCall;

uint32_t
CeilLog2(uint32_t count)
{
    return std::bit_width(count - 1);
}

/// The places of an algorithm, from the root on. Where it needs a power of two, the first few
/// places stand for two neighbours each, of which the first acts.
class Places
{
  public:
    static Places OneEach(const Call& call)
    {
        return {call, call.size};
    }

    static Places PowerOfTwo(const Call& call)
    {
        return {call, std::bit_floor(call.size)};
    }

    uint32_t GetMember(uint32_t place) const
    {
        return (GetOffset(place) + m_call->root) % m_call->size;
    }

    /// The bytes in the blocks of the members at some places.
    uint64_t GetBlocks(uint32_t first, uint32_t places) const
    {
        const auto last = std::min(first + places, count);
        return m_call->GetBlocks(GetMember(first), GetOffset(last) - GetOffset(first));
    }

    uint32_t count;
    uint32_t own;
    bool isPaired;
    bool acts;

  private:
    Places(const Call& call, uint32_t places)
        : count(places),
          m_call(&call),
          m_pairs(call.size - places)
    {
        const auto offset = (call.self + call.size - call.root) % call.size;
        isPaired = offset < 2 * m_pairs;
        own = isPaired ? offset / 2 : offset - m_pairs;
        acts = !isPaired || offset % 2 == 0;
    }

    uint32_t GetOffset(uint32_t place) const
    {
        return place + std::min(place, m_pairs);
    }

    const Call* m_call;
    uint32_t m_pairs;
};

enum class Direction
{
    INWARD,
    OUTWARD
};

/// One message within each pair: inward to the member that acts, or outward from it.
void
AddFold(const Call& call, RoundPlan& plan, Direction direction, uint64_t bytes)
{
    const auto places = Places::PowerOfTwo(call);
    const auto other = (call.self + (places.acts ? 1 : call.size - 1)) % call.size;
    const bool sends = places.acts == (direction == Direction::OUTWARD);
    plan.Add(places.isPaired ? 1 : 0, [=](uint32_t, Round& round) {
        sends ? round.sends.push_back({other, bytes}) : round.receives.push_back(other);
    });
}

/// What a message carries: the call's whole buffer, or the blocks of the places concerned.
enum class Load
{
    WHOLE,
    BLOCKS
};

void
AddTree(const Call& call, RoundPlan& plan, Places places, Direction direction, Load load)
{
    const auto levels = places.acts ? CeilLog2(places.count) : 0;
    plan.Add(levels, [=, &call](uint32_t level, Round& round) {
        const uint32_t span = 1U << (direction == Direction::INWARD ? level : levels - 1 - level);
        const auto child = places.own | span;
        if (places.own % span != 0 || child >= places.count)
        {
            return;
        }
        const auto other = places.GetMember(places.own ^ span);
        if ((places.own == child) == (direction == Direction::INWARD))
        {
            round.sends.push_back(
                {other, load == Load::WHOLE ? call.bytes : places.GetBlocks(child, span)});
        }
        else
        {
            round.receives.push_back(other);
        }
    });
}

void
AddDoubling(const Call& call, RoundPlan& plan, Load load)
{
    const auto places = Places::PowerOfTwo(call);
    plan.Add(places.acts ? CeilLog2(places.count) : 0, [=, &call](uint32_t level, Round& round) {
        const uint32_t span = 1U << level;
        const auto other = places.GetMember(places.own ^ span);
        round.sends.push_back(
            {other,
             load == Load::WHOLE ? call.bytes : places.GetBlocks(places.own / span * span, span)});
        round.receives.push_back(other);
    });
}

/// Leaves each acting member with the reduced blocks of its place.
void
AddHalving(const Call& call, RoundPlan& plan)
{
    AddFold(call, plan, Direction::INWARD, call.GetBlocks(0, call.size));
    const auto places = Places::PowerOfTwo(call);
    plan.Add(places.acts ? CeilLog2(places.count) : 0, [=](uint32_t level, Round& round) {
        const auto span = places.count >> (level + 1);
        const auto other = places.own ^ span;
        round.sends.push_back(
            {places.GetMember(other), places.GetBlocks(other / span * span, span)});
        round.receives.push_back(places.GetMember(other));
    });
}

/// Send to the member so far ahead, and receive from the one so far behind.
void
Shift(const Call& call, Round& round, uint32_t distance, uint64_t bytes)
{
    round.sends.push_back({(call.self + distance) % call.size, bytes});
    round.receives.push_back((call.self + call.size - distance) % call.size);
}

/// Pass blocks round the ring, beginning with that of the member `behind` this one.
void
AddRing(const Call& call, RoundPlan& plan, uint32_t behind)
{
    plan.Add(call.size - 1, [behind, &call](uint32_t step, Round& round) {
        Shift(call, round, 1, call.GetBlocks(call.self + call.size - step - behind));
    });
}

/// Send each member its block, so many distances at a time.
void
AddExchanges(const Call& call, RoundPlan& plan, uint32_t window)
{
    plan.Add((call.size - 1 + window - 1) / window, [window, &call](uint32_t step, Round& round) {
        const auto end = std::min(call.size, (step + 1) * window + 1);
        for (auto distance = step * window + 1; distance < end; ++distance)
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
    });
}

/// One message between the root and each other member.
void
AddStar(const Call& call, RoundPlan& plan, Direction direction)
{
    plan.Add(1, [direction, &call](uint32_t, Round& round) {
        const bool isRoot = call.self == call.root;
        for (uint32_t step = 1; step < (isRoot ? call.size : 2); ++step)
        {
            const auto other = isRoot ? (call.root + step) % call.size : call.root;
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

/// Send to the member so far ahead and receive from the one so far behind, without wrapping round.
void
AddPrefixStep(const Call& call, Round& round, uint32_t distance, bool sends, bool receives)
{
    if (sends && call.self + distance < call.size)
    {
        round.sends.push_back({call.self + distance, call.bytes});
    }
    if (receives && call.self >= distance)
    {
        round.receives.push_back(call.self - distance);
    }
}

void
PlanLinear(const Call& call, RoundPlan& plan)
{
    if (call.kind == ALLTOALL || call.kind == ALLTOALLV)
    {
        AddExchanges(call, plan, 32);
    }
    else if (call.kind == SCAN)
    {
        plan.Add(2, [&call](uint32_t step, Round& round) {
            AddPrefixStep(call, round, 1, step == 1, step == 0);
        });
    }
    else
    {
        const bool spreads =
            call.kind == BROADCAST || call.kind == SCATTER || call.kind == SCATTERV;
        AddStar(call, plan, spreads ? Direction::OUTWARD : Direction::INWARD);
    }
}

void
PlanBinomial(const Call& call, RoundPlan& plan)
{
    const bool isWhole = call.kind == BROADCAST || call.kind == REDUCE || call.kind == ALLREDUCE;
    const auto load = isWhole ? Load::WHOLE : Load::BLOCKS;
    if (call.kind != BROADCAST && call.kind != SCATTER)
    {
        AddTree(call, plan, Places::OneEach(call), Direction::INWARD, load);
    }
    if (call.kind != REDUCE && call.kind != GATHER)
    {
        AddTree(call, plan, Places::OneEach(call), Direction::OUTWARD, load);
    }
}

void
PlanScatterAllgather(const Call& call, RoundPlan& plan)
{
    AddTree(call, plan, Places::OneEach(call), Direction::OUTWARD, Load::BLOCKS);
    AddRing(call, plan, 0);
}

void
PlanRecursiveDoubling(const Call& call, RoundPlan& plan)
{
    if (call.kind == SCAN)
    {
        plan.Add(CeilLog2(call.size), [&call](uint32_t level, Round& round) {
            AddPrefixStep(call, round, 1U << level, true, true);
        });
    }
    else if (call.kind == ALLREDUCE)
    {
        AddFold(call, plan, Direction::INWARD, call.bytes);
        AddDoubling(call, plan, Load::WHOLE);
        AddFold(call, plan, Direction::OUTWARD, call.bytes);
    }
    else
    {
        AddFold(call, plan, Direction::INWARD, call.GetBlocks(call.self));
        AddDoubling(call, plan, Load::BLOCKS);
        AddFold(call, plan, Direction::OUTWARD, call.GetBlocks(call.self + 2, call.size - 1));
    }
}

void
PlanRecursiveHalving(const Call& call, RoundPlan& plan)
{
    AddHalving(call, plan);
    AddFold(call, plan, Direction::OUTWARD, call.GetBlocks(call.self + 1));
}

void
PlanRabenseifner(const Call& call, RoundPlan& plan)
{
    AddHalving(call, plan);
    if (call.kind == REDUCE)
    {
        AddTree(call, plan, Places::PowerOfTwo(call), Direction::INWARD, Load::BLOCKS);
        return;
    }
    AddDoubling(call, plan, Load::BLOCKS);
    AddFold(call, plan, Direction::OUTWARD, call.bytes);
}

void
PlanRing(const Call& call, RoundPlan& plan)
{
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
PlanPairwise(const Call& call, RoundPlan& plan)
{
    AddExchanges(call, plan, 1);
}

void
PlanBruck(const Call& call, RoundPlan& plan)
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
        Shift(call, round, call.size - span, call.GetBlocks(call.self, blocks));
    });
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
        {"bruck", {BARRIER, ALLGATHER, ALLGATHERV, ALLTOALL}, PlanBruck}};
    const auto found = std::ranges::find(algorithms, name, &StandardAlgorithm::name);
    if (found == algorithms.end())
    {
        throw std::invalid_argument(name + " is not a standard algorithm");
    }
    return *found;
}

} // namespace ns3::photonic
