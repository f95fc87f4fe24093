// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-collective-nccl.h"
#include "photonic-collective-rounds.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

// The algorithms are those of Thakur, Rabenseifner and Gropp, "Optimization of Collective
// Communication Operations in MPICH", 2005, with the partners and block sizes of MPICH 4.0.2.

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

/// Which member of a pair takes part in an algorithm that needs a power of two.
enum class Actor
{
    EVEN,
    ODD
};

/// The places of an algorithm. Where it needs a power of two, the first few places stand for two
/// neighbours each, of which one acts.
class Places
{
  public:
    /// Places count from the root.
    static Places OneEach(const Call& call)
    {
        return {call, call.size, call.root, Actor::EVEN};
    }

    /// Places count from member 0.
    static Places PowerOfTwo(const Call& call, Actor actor)
    {
        return {call, std::bit_floor(call.size), 0, actor};
    }

    /// The member that acts at a place.
    uint32_t GetMember(uint32_t place) const
    {
        const bool isSecond = m_actor == Actor::ODD && place < m_pairs;
        return (GetOffset(place) + m_origin + (isSecond ? 1 : 0)) % m_call->size;
    }

    uint32_t GetPlace(uint32_t member) const
    {
        const auto offset = (member + m_call->size - m_origin) % m_call->size;
        return offset < 2 * m_pairs ? offset / 2 : offset - m_pairs;
    }

    /// The bytes in the blocks of the members at some places.
    uint64_t GetBlocks(uint32_t first, uint32_t places) const
    {
        const auto last = std::min(first + places, count);
        if (m_call->kind == BROADCAST)
        {
            // Blocks are rounded up, so the last ones are short or empty.
            const auto block = (m_call->bytes + count - 1) / count;
            return std::min(last * block, m_call->bytes) - std::min(first * block, m_call->bytes);
        }
        return m_call->GetBlocks(GetOffset(first) + m_origin, GetOffset(last) - GetOffset(first));
    }

    /// The bytes of the buffer that a place keeps after the halving at distance 2^level.
    uint64_t GetHalf(uint32_t place, uint32_t level) const
    {
        uint64_t first = 0;
        for (uint32_t bit = 0; bit <= level; ++bit)
        {
            first += (place >> bit & 1) * (count >> (bit + 1));
        }
        const auto element = m_call->GetElementBytes();
        const auto elements = (m_call->bytes + element - 1) / element;
        const auto offset = [&](uint64_t part) {
            const auto before = elements / count * part + std::min(part, elements % count);
            return std::min(before * element, m_call->bytes);
        };
        return offset(first + (count >> (level + 1))) - offset(first);
    }

    /// The rounds of a phase in which this member goes through all distances.
    uint32_t CountLevels() const
    {
        return acts ? CeilLog2(count) : 0;
    }

    uint32_t count;
    uint32_t own;
    bool isPaired;
    bool acts;

  private:
    Places(const Call& call, uint32_t places, uint32_t origin, Actor actor)
        : count(places),
          m_call(&call),
          m_pairs(call.size - places),
          m_origin(origin),
          m_actor(actor)
    {
        own = GetPlace(call.self);
        isPaired = own < m_pairs;
        acts = GetMember(own) == call.self;
    }

    uint32_t GetOffset(uint32_t place) const
    {
        return place + std::min(place, m_pairs);
    }

    const Call* m_call;
    uint32_t m_pairs;
    uint32_t m_origin;
    Actor m_actor;
};

enum class Direction
{
    INWARD,
    OUTWARD
};

/// Whether a part of the data is left out. A call with no data at all keeps its empty messages.
bool
IsLeftOut(const Call& call, uint64_t bytes)
{
    return bytes == 0 && call.GetBlocks(0, call.size) > 0;
}

void
Exchange(Round& round, uint32_t member, uint64_t bytes)
{
    round.sends.push_back({member, bytes});
    round.receives.push_back(member);
}

/// A round of one message, for its sender and its receiver.
void
AddMessage(const Call& call, RoundPlan& plan, uint32_t from, uint32_t to, uint64_t bytes)
{
    plan.Add(call.self == from || call.self == to ? 1 : 0, [=, &call](uint32_t, Round& round) {
        call.self == from ? round.sends.push_back({to, bytes}) : round.receives.push_back(from);
    });
}

/// One message within each pair: inward to the member that acts, or outward from it.
void
AddFold(const Call& call, RoundPlan& plan, Places places, Direction direction, uint64_t bytes)
{
    if (places.isPaired)
    {
        const auto actor = places.GetMember(places.own);
        const auto from = direction == Direction::OUTWARD ? actor : actor ^ 1;
        AddMessage(call, plan, from, from ^ 1, bytes);
    }
}

/// What a message carries: the call's whole buffer, or the blocks of the places concerned.
enum class Load
{
    WHOLE,
    BLOCKS
};

void
AddTree(const Call& call, RoundPlan& plan, Direction direction, Load load)
{
    const auto places = Places::OneEach(call);
    const auto levels = places.CountLevels();
    plan.Add(levels, [=, &call](uint32_t level, Round& round) {
        const uint32_t span = 1U << (direction == Direction::INWARD ? level : levels - 1 - level);
        const auto child = places.own | span;
        if (places.own % span != 0 || child >= places.count)
        {
            return;
        }
        const auto other = places.GetMember(places.own ^ span);
        const auto bytes = load == Load::WHOLE ? call.bytes : places.GetBlocks(child, span);
        if (IsLeftOut(call, bytes))
        {
            return;
        }
        (places.own == child) == (direction == Direction::INWARD)
            ? round.sends.push_back({other, bytes})
            : round.receives.push_back(other);
    });
}

/// Exchanges at distances 1, 2, 4 and so on, with those partners that exist.
void
AddDoubling(const Call& call, RoundPlan& plan, Places places, Load load)
{
    plan.Add(places.CountLevels(), [=, &call](uint32_t level, Round& round) {
        const uint32_t span = 1U << level;
        if (const auto other = places.own ^ span; other < places.count)
        {
            Exchange(round,
                     places.GetMember(other),
                     load == Load::WHOLE ? call.bytes
                                         : places.GetBlocks(places.own / span * span, span));
        }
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

/// The ring of unequal blocks, which travel in pieces so that a large one does not hold it up.
void
AddPipelinedRing(const Call& call, RoundPlan& plan)
{
    static constexpr uint64_t PIECE = 32 * 1024;

    /// The pieces that a member sends, from its own block backwards.
    struct Pieces
    {
        uint32_t sender;
        uint32_t blocksDone{0};
        uint64_t offset{0};

        /// @return the next one's size, which is 0 for an empty block and after the last
        uint64_t Take(const Call& call)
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
ShiftBlock(const Call& call, Round& round, uint32_t distance)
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
AddWindows(const Call& call, RoundPlan& plan, uint32_t window)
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
AddStar(const Call& call, RoundPlan& plan, Direction direction)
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
PlanLinear(const Call& call, RoundPlan& plan)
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
PlanBinomial(const Call& call, RoundPlan& plan)
{
    const bool isWhole = call.kind == BROADCAST || call.kind == REDUCE || call.kind == ALLREDUCE;
    const auto load = isWhole ? Load::WHOLE : Load::BLOCKS;
    if (call.kind != BROADCAST && call.kind != SCATTER)
    {
        AddTree(call, plan, Direction::INWARD, load);
    }
    if (call.kind != REDUCE && call.kind != GATHER)
    {
        AddTree(call, plan, Direction::OUTWARD, load);
    }
}

void
PlanScatterAllgather(const Call& call, RoundPlan& plan)
{
    const auto places = Places::OneEach(call);
    AddTree(call, plan, Direction::OUTWARD, Load::BLOCKS);
    if (std::has_single_bit(call.size) && call.bytes <= 512 * 1024)
    {
        AddDoubling(call, plan, places, Load::BLOCKS);
        return;
    }
    plan.Add(call.size - 1, [places, &call](uint32_t step, Round& round) {
        Shift(call, round, 1, places.GetBlocks((places.own + call.size - step) % call.size, 1));
    });
}

void
PlanRecursiveDoubling(const Call& call, RoundPlan& plan)
{
    if (call.kind == SCAN)
    {
        AddDoubling(call, plan, Places::OneEach(call), Load::WHOLE);
    }
    else if (call.kind == ALLREDUCE)
    {
        const auto places = Places::PowerOfTwo(call, Actor::ODD);
        AddFold(call, plan, places, Direction::INWARD, call.bytes);
        AddDoubling(call, plan, places, Load::WHOLE);
        AddFold(call, plan, places, Direction::OUTWARD, call.bytes);
    }
    else
    {
        const auto places = Places::PowerOfTwo(call, Actor::EVEN);
        AddFold(call, plan, places, Direction::INWARD, call.GetBlocks(call.self));
        AddDoubling(call, plan, places, Load::BLOCKS);
        const auto others = call.GetBlocks(call.self + 2, call.size - 1);
        AddFold(call, plan, places, Direction::OUTWARD, others);
    }
}

/// Each member must end with its own block, so the largest exchange is with the farthest partner.
void
PlanRecursiveHalving(const Call& call, RoundPlan& plan)
{
    const auto places = Places::PowerOfTwo(call, Actor::ODD);
    AddFold(call, plan, places, Direction::INWARD, call.GetBlocks(0, call.size));
    plan.Add(places.CountLevels(), [places, &call](uint32_t level, Round& round) {
        const auto span = places.count >> (level + 1);
        const auto other = places.own ^ span;
        const auto half = [&](uint32_t place) { return places.GetBlocks(place & -span, span); };
        if (!IsLeftOut(call, half(other)))
        {
            round.sends.push_back({places.GetMember(other), half(other)});
        }
        if (!IsLeftOut(call, half(places.own)))
        {
            round.receives.push_back(places.GetMember(other));
        }
    });
    if (const auto block = call.GetBlocks(call.self & ~1U); !IsLeftOut(call, block))
    {
        AddFold(call, plan, places, Direction::OUTWARD, block);
    }
}

/// Bring the parts that halving has left at the places to the root, from the farthest on.
void
AddGatherOfHalves(const Call& call, RoundPlan& plan, Places places)
{
    const auto levels = CeilLog2(places.count);
    // A root that did not act takes over place 0.
    const bool rootActs = places.GetMember(places.GetPlace(call.root)) == call.root;
    const auto target = rootActs ? places.GetPlace(call.root) : 0;
    const auto memberAt = [=, &call](uint32_t place) {
        return place == target ? call.root : places.GetMember(place);
    };
    if (!rootActs)
    {
        AddMessage(call, plan, 0, call.root, places.GetHalf(0, levels - 1));
    }
    const auto own = call.self == call.root ? target : places.own;
    plan.Add(memberAt(own) == call.self ? levels : 0, [=](uint32_t step, Round& round) {
        const auto level = levels - 1 - step;
        const auto other = memberAt(own ^ 1U << level);
        if (const auto apart = (own ^ target) >> level; apart == 1)
        {
            round.sends.push_back({other, places.GetHalf(own, level)});
        }
        else if (apart == 0)
        {
            round.receives.push_back(other);
        }
    });
}

/// Any member may reduce any part, so the largest exchanges are between neighbours.
void
PlanRabenseifner(const Call& call, RoundPlan& plan)
{
    const auto places = Places::PowerOfTwo(call, call.kind == REDUCE ? Actor::EVEN : Actor::ODD);
    const auto levels = places.CountLevels();
    AddFold(call, plan, places, Direction::INWARD, call.bytes);
    plan.Add(levels, [places](uint32_t level, Round& round) {
        const auto other = places.own ^ 1U << level;
        Exchange(round, places.GetMember(other), places.GetHalf(other, level));
    });
    if (call.kind == REDUCE)
    {
        AddGatherOfHalves(call, plan, places);
        return;
    }
    plan.Add(levels, [=](uint32_t step, Round& round) {
        const auto level = levels - 1 - step;
        const auto other = places.own ^ 1U << level;
        Exchange(round, places.GetMember(other), places.GetHalf(places.own, level));
    });
    AddFold(call, plan, places, Direction::OUTWARD, call.bytes);
}

void
PlanRing(const Call& call, RoundPlan& plan)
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
PlanPairwise(const Call& call, RoundPlan& plan)
{
    const bool pairsOff = call.kind == ALLTOALL && std::has_single_bit(call.size);
    plan.Add(call.size - 1, [pairsOff, &call](uint32_t step, Round& round) {
        pairsOff ? Exchange(round, call.self ^ (step + 1), call.bytes)
                 : ShiftBlock(call, round, step + 1);
    });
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
        const auto distance = call.kind == BARRIER ? span : call.size - span;
        Shift(call, round, distance, call.GetBlocks(call.self, blocks));
    });
}

void
PlanAsMpich(const Call& call, RoundPlan& plan)
{
    GetStandardAlgorithm(ChooseAlgorithm(call)).plan(call, plan);
}

void
PlanDirect(const Call& call, RoundPlan& plan)
{
    AddWindows(call, plan, call.size);
}

void
PlanAsNccl(const Call& call, RoundPlan& plan)
{
    GetStandardAlgorithm(detail::ChooseAsNccl(call)).plan(call, plan);
}

} // namespace

const StandardAlgorithm&
GetStandardAlgorithm(const std::string& name)
{
    static const std::vector all{BARRIER,
                                 BROADCAST,
                                 REDUCE,
                                 ALLREDUCE,
                                 SCAN,
                                 GATHER,
                                 GATHERV,
                                 SCATTER,
                                 SCATTERV,
                                 ALLGATHER,
                                 ALLGATHERV,
                                 ALLTOALL,
                                 ALLTOALLV,
                                 REDUCE_SCATTER};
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
        {"rail-ring", {ALLREDUCE, ALLGATHER, REDUCE_SCATTER}, detail::PlanRailRing},
        {"double-tree", {ALLREDUCE}, detail::PlanDoubleTree},
        {"hierarchical", {ALLREDUCE}, detail::PlanHierarchical},
        {"chain", {BROADCAST, REDUCE}, detail::PlanChain},
        {"mpich", all, PlanAsMpich},
        {"nccl", all, PlanAsNccl}};
    const auto found = std::ranges::find(algorithms, name, &StandardAlgorithm::name);
    if (found == algorithms.end())
    {
        throw std::invalid_argument(name + " is not a standard algorithm");
    }
    return *found;
}

} // namespace ns3::photonic
