// SPDX-License-Identifier: GPL-2.0-only

// The standard algorithms whose distances double or halve from round to round.

#include "detail/photonic-collective-plans.h"

#include <algorithm>
#include <bit>

namespace ns3::photonic::detail
{

namespace
{

using enum CollectiveKind;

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
    static Places OneEach(const CollectiveCall& call)
    {
        return {call, call.size, call.root, Actor::EVEN};
    }

    /// Places count from member 0.
    static Places PowerOfTwo(const CollectiveCall& call, Actor actor)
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
    Places(const CollectiveCall& call, uint32_t places, uint32_t origin, Actor actor)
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

    const CollectiveCall* m_call;
    uint32_t m_pairs;
    uint32_t m_origin;
    Actor m_actor;
};

/// Whether a part of the data is left out. A call with no data at all keeps its empty messages.
bool
IsLeftOut(const CollectiveCall& call, uint64_t bytes)
{
    return bytes == 0 && call.GetBlocks(0, call.size) > 0;
}

/// One message within each pair: inward to the member that acts, or outward from it.
void
AddFold(const CollectiveCall& call,
        RoundPlan& plan,
        Places places,
        Direction direction,
        uint64_t bytes)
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
AddTree(const CollectiveCall& call, RoundPlan& plan, Direction direction, Load load)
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
AddDoubling(const CollectiveCall& call, RoundPlan& plan, Places places, Load load)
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

/// Bring the parts that halving has left at the places to the root, from the farthest on.
void
AddGatherOfHalves(const CollectiveCall& call, RoundPlan& plan, Places places)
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

} // namespace

void
PlanBinomial(const CollectiveCall& call, RoundPlan& plan)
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
PlanScatterAllgather(const CollectiveCall& call, RoundPlan& plan)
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
PlanRecursiveDoubling(const CollectiveCall& call, RoundPlan& plan)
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
PlanRecursiveHalving(const CollectiveCall& call, RoundPlan& plan)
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

/// Any member may reduce any part, so the largest exchanges are between neighbours.
void
PlanRabenseifner(const CollectiveCall& call, RoundPlan& plan)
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

} // namespace ns3::photonic::detail
