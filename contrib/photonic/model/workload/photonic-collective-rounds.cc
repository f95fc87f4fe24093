// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-collective-rounds.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ns3::photonic
{

using enum CollectiveKind;

const char*
GetCollectiveName(CollectiveKind kind)
{
    static constexpr std::array<const char*, COLLECTIVE_KINDS> names{"barrier",
                                                                     "broadcast",
                                                                     "reduce",
                                                                     "allreduce",
                                                                     "scan",
                                                                     "gather",
                                                                     "gatherv",
                                                                     "scatter",
                                                                     "scatterv",
                                                                     "allgather",
                                                                     "allgatherv",
                                                                     "alltoall",
                                                                     "alltoallv",
                                                                     "reduce_scatter"};
    return names.at(static_cast<size_t>(kind));
}

bool
IsRooted(CollectiveKind kind)
{
    return kind == BROADCAST || kind == REDUCE || kind == GATHER || kind == GATHERV ||
           kind == SCATTER || kind == SCATTERV;
}

uint64_t
CollectiveCall::GetElementBytes() const
{
    return elementBytes > 0 ? elementBytes : bytes % 4 == 0 ? 4 : 1;
}

uint64_t
CollectiveCall::GetBlocks(uint32_t first, uint32_t count) const
{
    first %= size;
    if (first + count > size)
    {
        return GetBlocks(first, size - first) + GetBlocks(0, first + count - size);
    }
    if (kind == BROADCAST || kind == REDUCE || kind == ALLREDUCE)
    {
        const auto offset = [this](uint64_t block) {
            return bytes / size * block + std::min(block, bytes % size);
        };
        return offset(first + count) - offset(first);
    }
    if (counts.empty())
    {
        return kind == BARRIER ? 0 : bytes * count;
    }
    uint64_t total = 0;
    for (uint32_t member = first; member < first + count; ++member)
    {
        total += counts[member];
    }
    return total;
}

CollectiveCall
MakeCall(const Operation& operation, uint32_t size, uint32_t self, uint32_t root)
{
    const auto kind = operation.collective;
    return {kind,
            size,
            self,
            IsRooted(kind) ? root : 0,
            operation.bytes,
            operation.counts,
            operation.receiveCounts,
            operation.elementBytes};
}

void
RoundPlan::Add(uint32_t rounds, Phase phase)
{
    m_phases.emplace_back(rounds, std::move(phase));
}

bool
RoundPlan::Next(Round& round)
{
    round.sends.clear();
    round.receives.clear();
    for (; m_phase < m_phases.size(); ++m_phase, m_round = 0)
    {
        const auto& [rounds, phase] = m_phases[m_phase];
        while (m_round < rounds)
        {
            phase(m_round++, round);
            if (!round.sends.empty() || !round.receives.empty())
            {
                return true;
            }
        }
    }
    return false;
}

const char*
ChooseAlgorithm(const CollectiveCall& call)
{
    constexpr uint64_t KIB = 1024;
    const bool canBeHalved = call.bytes / call.GetElementBytes() >= std::bit_floor(call.size);
    switch (call.kind)
    {
    case BARRIER:
        return "bruck";
    case BROADCAST:
        return call.bytes <= 12 * KIB || call.size < 8 ? "binomial" : "scatter-allgather";
    case REDUCE:
        return call.bytes > 2 * KIB && canBeHalved ? "rabenseifner" : "binomial";
    case ALLREDUCE:
        return call.bytes > 8 && canBeHalved ? "rabenseifner" : "recursive-doubling";
    case SCAN:
        return "recursive-doubling";
    case GATHER:
    case SCATTER:
        return "binomial";
    case ALLGATHER:
    case ALLGATHERV: {
        const auto total = call.GetBlocks(0, call.size);
        if (std::has_single_bit(call.size) && total < 512 * KIB)
        {
            return "recursive-doubling";
        }
        return total < 80 * KIB ? "bruck" : "ring";
    }
    case ALLTOALL:
        if (call.bytes <= 256 && call.size > 8)
        {
            return "bruck";
        }
        return call.bytes <= 32 * KIB ? "linear" : "pairwise";
    case REDUCE_SCATTER:
        return call.GetBlocks(0, call.size) < 512 * KIB ? "recursive-halving" : "pairwise";
    default:
        return "linear";
    }
}

} // namespace ns3::photonic
