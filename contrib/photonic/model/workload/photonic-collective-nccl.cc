// SPDX-License-Identifier: GPL-2.0-only

// Collectives in the manner of NCCL. The GPUs in one place of all servers form a rail, and a GPU
// reaches the others of its server over a faster link.

#include "detail/photonic-collective-plans.h"

#include <algorithm>
#include <bit>

namespace ns3::photonic::detail
{

namespace
{

/// @return one of so many nearly equal parts of some bytes
uint64_t
GetPart(uint64_t bytes, uint64_t parts, uint64_t part)
{
    return bytes / parts + (part < bytes % parts ? 1 : 0);
}

/// One GPU's link is enough within a server. Otherwise there is a channel for each GPU's NIC.
uint32_t
CountChannels(const CollectiveCall& call)
{
    return call.perServer == call.size ? 1 : call.perServer;
}

/// A ring through all members that leaves each server on the rail on which it enters the next.
class RailRing
{
  public:
    RailRing(const CollectiveCall& call, uint32_t channel)
        : m_width(call.perServer),
          m_servers(call.size / call.perServer),
          m_channel(channel),
          m_own(call.self / m_width * m_width)
    {
        while (GetMember(0) != call.self)
        {
            ++m_own;
        }
    }

    /// @return the member that is so many places ahead of this one
    uint32_t GetMember(uint32_t ahead) const
    {
        const auto position = (m_own + ahead) % (m_width * m_servers);
        const auto server = position / m_width;
        const auto place = position % m_width;
        const auto in = GetEntry(server);
        auto out = GetEntry((server + 1) % m_servers);
        out = out == in ? (in + m_width - 1) % m_width : out;
        if (place == 0 || place + 1 == m_width)
        {
            return server * m_width + (place == 0 ? in : out);
        }
        auto gpu = place - 1;
        gpu += gpu >= std::min(in, out) ? 1 : 0;
        gpu += gpu >= std::max(in, out) ? 1 : 0;
        return server * m_width + gpu;
    }

  private:
    /// Two rails take turns. An odd number of servers needs a third to close the ring.
    uint32_t GetEntry(uint32_t server) const
    {
        const bool closes = server > 0 && server % 2 == 0 && server + 1 == m_servers;
        return (m_channel + (closes ? 1 : server % 2 * (m_width - 1))) % m_width;
    }

    uint32_t m_width;
    uint32_t m_servers;
    uint32_t m_channel;
    uint32_t m_own; ///< This member's position.
};

/// A buffer that travels between this member and another, a chunk in each round.
struct ChunkedTransfer
{
    uint32_t member;
    bool isSent;
    uint32_t firstRound;
    uint64_t bytes;
};

/// @param largest the largest buffer of any member's transfers
void
AddPipeline(RoundPlan& plan, std::vector<ChunkedTransfer> transfers, uint64_t largest)
{
    // More chunks than this would cost events and hide little more of the depth.
    constexpr uint64_t MOST_CHUNKS = 64;
    constexpr uint64_t CHUNK_BYTES = 128 * 1024;
    const uint32_t chunks = std::clamp<uint64_t>(largest / CHUNK_BYTES, 1, MOST_CHUNKS);
    if (transfers.empty())
    {
        return;
    }
    const auto [first, last] = std::ranges::minmax(transfers, {}, &ChunkedTransfer::firstRound);
    const auto begin = first.firstRound;
    plan.Add(last.firstRound - begin + chunks,
             [begin, chunks, all = std::move(transfers)](uint32_t step, Round& round) {
                 for (const auto& [member, isSent, firstRound, bytes] : all)
                 {
                     if (const auto chunk = begin + step - firstRound; chunk < chunks)
                     {
                         isSent ? round.sends.push_back({member, GetPart(bytes, chunks, chunk)})
                                : round.receives.push_back(member);
                     }
                 }
             });
}

/// @return the parent in a binary tree whose leaves are the odd nodes, under the root 0
uint32_t
GetTreeParent(uint32_t node, uint32_t nodes)
{
    const auto lowest = node & -node;
    const auto above = (node ^ lowest) | 2 * lowest;
    return above < nodes ? above : node ^ lowest;
}

/// Add a member's part in the reduction up one tree and in the broadcast back down it.
void
AddTreeTransfers(const CollectiveCall& call,
                 uint32_t channel,
                 bool isSecond,
                 uint64_t bytes,
                 std::vector<ChunkedTransfer>& transfers)
{
    const auto width = call.perServer;
    const auto servers = call.size / width;
    const uint32_t rounds = 2 * (width - 1 + std::bit_width(servers - 1));
    // An edge is used on the way up in the round of its height, and likewise from the end.
    const auto join = [&](uint32_t member, bool isParent, uint32_t height) {
        transfers.push_back({member, isParent, height, bytes});
        transfers.push_back({member, !isParent, rounds - 1 - height, bytes});
    };
    const auto server = call.self / width;
    const auto place = (call.self + width - channel) % width;
    if (place + 1 < width)
    {
        join(server * width + (call.self + 1) % width, false, width - 2 - place);
    }
    if (place > 0)
    {
        join(server * width + (call.self + width - 1) % width, true, width - 1 - place);
        return;
    }
    // The second tree is mirrored or shifted, so that its leaves are the first one's inner nodes.
    const auto turn = [&](uint32_t number, uint32_t shift) {
        return !isSecond          ? number
               : servers % 2 == 0 ? servers - 1 - number
                                  : (number + shift) % servers;
    };
    const auto node = turn(server, servers - 1);
    const auto joinAbove = [&](uint32_t child) {
        const auto other = child == node ? GetTreeParent(child, servers) : child;
        join(turn(other, 1) * width + channel, child == node, width - 1 + std::countr_zero(child));
    };
    if (node > 0)
    {
        joinAbove(node);
    }
    for (uint32_t distance = 1; distance < servers; distance *= 2)
    {
        for (const auto child : {node - distance, node + distance})
        {
            if (child > 0 && child < servers && GetTreeParent(child, servers) == node)
            {
                joinAbove(child);
            }
        }
    }
}

} // namespace

void
PlanRailRing(const CollectiveCall& call, RoundPlan& plan)
{
    std::vector<RailRing> rings;
    while (rings.size() < CountChannels(call))
    {
        rings.emplace_back(call, rings.size());
    }
    const auto steps = call.size - 1;
    const auto reducing = call.kind == CollectiveKind::ALLGATHER ? 0 : steps;
    const auto gathering = call.kind == CollectiveKind::REDUCE_SCATTER ? 0 : steps;
    plan.Add(reducing + gathering,
             [&call, reducing, rings = std::move(rings)](uint32_t step, Round& round) {
                 const auto behind = step < reducing ? step + 1 : step - reducing;
                 for (size_t channel = 0; channel < rings.size(); ++channel)
                 {
                     const auto& ring = rings[channel];
                     const auto block = call.GetBlocks(ring.GetMember(call.size - behind));
                     round.sends.push_back(
                         {ring.GetMember(1), GetPart(block, rings.size(), channel)});
                     round.receives.push_back(ring.GetMember(call.size - 1));
                 }
             });
}

void
PlanDoubleTree(const CollectiveCall& call, RoundPlan& plan)
{
    const auto trees = 2 * CountChannels(call);
    std::vector<ChunkedTransfer> transfers;
    for (uint32_t tree = 0; tree < trees; ++tree)
    {
        AddTreeTransfers(call,
                         tree / 2,
                         tree % 2 == 1,
                         GetPart(call.bytes, trees, tree),
                         transfers);
    }
    AddPipeline(plan, std::move(transfers), call.bytes / trees);
}

void
PlanHierarchical(const CollectiveCall& call, RoundPlan& plan)
{
    // One pass round a ring of so many members, a stride apart, of which this one is at a place.
    const auto addPass =
        [&](uint32_t members, uint32_t stride, uint32_t place, uint64_t bytes, uint32_t behind) {
            const auto first = call.self - place * stride;
            plan.Add(members - 1, [=](uint32_t step, Round& round) {
                const auto block = (place + members - step - behind) % members;
                round.sends.push_back(
                    {first + (place + 1) % members * stride, GetPart(bytes, members, block)});
                round.receives.push_back(first + (place + members - 1) % members * stride);
            });
        };
    const auto width = call.perServer;
    const auto rail = call.self % width;
    addPass(width, 1, rail, call.bytes, 1);
    for (const uint32_t behind : {1, 0})
    {
        addPass(call.size / width,
                width,
                call.self / width,
                GetPart(call.bytes, width, rail),
                behind);
    }
    addPass(width, 1, rail, call.bytes, 0);
}

void
PlanChain(const CollectiveCall& call, RoundPlan& plan)
{
    const auto first = call.kind == CollectiveKind::BROADCAST ? call.root : call.root + 1;
    const auto place = (call.self + call.size - first) % call.size;
    std::vector<ChunkedTransfer> transfers;
    if (place > 0)
    {
        transfers.push_back(
            {(call.self + call.size - 1) % call.size, false, place - 1, call.bytes});
    }
    if (place + 1 < call.size)
    {
        transfers.push_back({(call.self + 1) % call.size, true, place, call.bytes});
    }
    AddPipeline(plan, std::move(transfers), call.bytes);
}

const char*
ChooseAsNccl(const CollectiveCall& call)
{
    using enum CollectiveKind;
    switch (call.kind)
    {
    case ALLREDUCE:
        // Assumed: NCCL goes by a model that is tuned to each GPU.
        return call.size / call.perServer >= 4 && call.bytes / call.size < 32 * 1024 ? "double-tree"
                                                                                     : "rail-ring";
    case ALLGATHER:
    case REDUCE_SCATTER:
        return "rail-ring";
    case BROADCAST:
    case REDUCE:
        return "chain";
    case ALLTOALL:
    case ALLTOALLV:
        return "direct";
    case GATHER:
    case SCATTER:
        return "linear";
    default:
        return ChooseAlgorithm(call);
    }
}

} // namespace ns3::photonic::detail
