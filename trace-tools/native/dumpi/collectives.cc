// SPDX-License-Identifier: GPL-2.0-only

#include "collectives.h"

#include "matching.h"

#include "ns3/photonic-collective-rounds.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic::dumpi
{
namespace
{

using enum CollectiveKind;

/// MPI_ROOT is -3 or -4, and PROC_NULL is -1 or -2, depending on the library.
constexpr int32_t HIGHEST_MPI_ROOT = -3;

bool
HasBlocks(CollectiveKind kind)
{
    return kind >= GATHER;
}

uint64_t
At(const std::vector<uint64_t>& values, size_t index)
{
    return index < values.size() ? values[index] : 0;
}

/// @return what member `from` of one group sends to member `to` of the other
uint64_t
BytesBetween(const Operation& sender, size_t from, const Operation& receiver, size_t to)
{
    if (sender.collective != ALLTOALLV)
    {
        return sender.bytes;
    }
    // DUMPI cuts the arrays to the size of the local group, so only the larger group has them all.
    return to < sender.counts.size() ? sender.counts[to] : At(receiver.receiveCounts, from);
}

/// Keeps the side of each argument that is valid even with MPI_IN_PLACE.
void
ChooseSides(Operation& operation, size_t size, uint32_t self, bool inPlace)
{
    const CollectiveKind kind = operation.collective;
    const bool isRoot = static_cast<uint32_t>(operation.peer) == self;
    const uint64_t received = operation.picoseconds;
    if (kind == ALLTOALLV)
    {
        operation.receiveCounts.resize(size);
        operation.counts = inPlace ? operation.receiveCounts : operation.counts;
        operation.counts.resize(size);
        return;
    }
    if (kind == ALLGATHERV || kind == REDUCE_SCATTER || (kind == GATHERV && isRoot))
    {
        operation.counts = operation.receiveCounts;
    }
    else if (kind != SCATTERV || !isRoot)
    {
        const bool receiveSide = kind == ALLGATHER || kind == ALLTOALL || kind == SCATTERV ||
                                 (kind == GATHER && isRoot) || (kind == SCATTER && !isRoot);
        operation.bytes = receiveSide ? received : operation.bytes;
        operation.counts.clear();
        operation.receiveCounts.clear();
        return;
    }
    operation.receiveCounts.clear();
    operation.counts.resize(size);
    operation.bytes = IsRooted(kind) ? operation.counts[self] : 0;
}

} // namespace

CommunicatorTable::CommunicatorTable(WorkloadHeader& header)
    : m_header(header)
{
}

uint32_t
CommunicatorTable::Find(std::pair<uint32_t, int32_t> key, const List& first, const List* second)
{
    const auto [entry, isNew] = m_numbers.try_emplace(key, m_header.communicators.size());
    if (isNew)
    {
        std::vector<uint32_t> members(first.begin(), first.end());
        if (second)
        {
            members.insert(members.end(), second->begin(), second->end());
        }
        const bool isWorld =
            members.size() == m_header.ranks && std::is_sorted(members.begin(), members.end());
        m_header.communicators.push_back(isWorld ? std::vector<uint32_t>{} : members);
    }
    return entry->second;
}

uint32_t
CommunicatorTable::Get(const Membership& membership)
{
    const auto& groups = membership.communicator->groups;
    return membership.id == 0 ? 0 : Find({membership.id, -1}, *groups[0], groups[1]);
}

uint32_t
CommunicatorTable::GetRooted(const Membership& membership, int32_t root, const List& others)
{
    return Find({membership.id, root}, {root}, &others);
}

void
Collectives::Screen(const Membership& membership, const Operation& drafted)
{
    History& history = m_histories[membership.id];
    const auto& groups = membership.communicator->groups;
    for (size_t side = 0; side < 2 && groups[side]; ++side)
    {
        history.members[side].resize(groups[side]->size());
    }
    Member& member = history.members[membership.side][membership.rank];
    ++member.calls;
    member.hash = Mix(Mix(member.hash + static_cast<uint64_t>(drafted.collective)) +
                      (membership.IsInter() ? 0 : drafted.peer));

    if (membership.IsInter() && HasBlocks(drafted.collective))
    {
        const size_t turn = member.shared[0]++;
        history.arguments.resize(std::max(history.arguments.size(), turn + 1));
        for (size_t side = 0; side < 2; ++side)
        {
            history.arguments[turn][side].resize(groups[side]->size());
        }
        history.arguments[turn][membership.side][membership.rank] = drafted;
    }
    else if (drafted.collective == ALLTOALLV)
    {
        const size_t turn = member.shared[0]++;
        history.exchanges.resize(std::max(history.exchanges.size(), turn + 1));
        Exchange& exchange = history.exchanges[turn];
        const uint64_t self = membership.rank;
        for (uint64_t other = 0; other < groups[0]->size(); ++other)
        {
            const uint64_t out = Mix(self << 32 | other);
            const uint64_t in = Mix(other << 32 | self);
            const uint64_t sent = At(drafted.counts, other);
            const uint64_t received = At(drafted.receiveCounts, other);
            exchange.balance += out * sent - in * received;
            exchange.asymmetry += (out - in) * received;
            exchange.hasSends |= sent > 0;
        }
    }
}

bool
Collectives::NeedsCount() const
{
    return std::ranges::any_of(m_histories, [](const auto& entry) {
        return std::ranges::any_of(entry.second.exchanges, &Exchange::HasCapacities);
    });
}

void
Collectives::Count(const Membership& membership, const Operation& drafted)
{
    if (membership.IsInter() || drafted.collective != ALLTOALLV)
    {
        return;
    }
    History& history = m_histories.at(membership.id);
    Exchange& exchange = history.exchanges[history.members[0][membership.rank].counted++];
    const size_t size = exchange.HasCapacities() ? membership.GetLocal().size() : 0;
    for (uint32_t other = 0; other < size; ++other)
    {
        if (const uint64_t bytes = At(drafted.counts, other))
        {
            exchange.sent[{other, membership.rank}] = bytes;
        }
    }
}

uint64_t
Collectives::CountDoubtful() const
{
    uint64_t calls = 0;
    for (const auto& [id, history] : m_histories)
    {
        calls += std::ranges::count_if(history.exchanges, [](const Exchange& exchange) {
            return exchange.IsInPlace() && exchange.hasSends;
        });
    }
    return calls;
}

bool
Collectives::AreMatched(const History& history)
{
    if (history.matched < 0)
    {
        const auto agrees = [&](const Member& m) { return m.hash == history.members[0][0].hash; };
        history.matched = std::ranges::all_of(history.members[0], agrees) &&
                          std::ranges::all_of(history.members[1], agrees);
    }
    return history.matched != 0;
}

bool
Collectives::AreMatched(const Membership& membership) const
{
    return AreMatched(m_histories.at(membership.id));
}

uint64_t
Collectives::CountMismatched() const
{
    uint64_t calls = 0;
    for (const auto& [id, history] : m_histories)
    {
        for (size_t side = 0; side < 2 && !AreMatched(history); ++side)
        {
            for (const Member& member : history.members[side])
            {
                calls += member.calls;
            }
        }
    }
    return calls;
}

bool
Collectives::Translate(const Membership& membership, Operation& operation, CommunicatorTable& table)
{
    if (membership.IsInter())
    {
        return TranslateInter(membership, operation, table);
    }
    History& history = m_histories.at(membership.id);
    const Exchange* exchange =
        operation.collective == ALLTOALLV
            ? &history.exchanges[history.members[0][membership.rank].shared[1]++]
            : nullptr;
    ChooseSides(operation,
                membership.GetLocal().size(),
                membership.rank,
                exchange && exchange->IsInPlace());
    if (exchange && exchange->HasCapacities())
    {
        for (uint32_t other = 0; other < operation.receiveCounts.size(); ++other)
        {
            const auto sent = exchange->sent.find({membership.rank, other});
            operation.receiveCounts[other] = sent == exchange->sent.end() ? 0 : sent->second;
        }
    }
    operation.picoseconds = 0;
    operation.peer = IsRooted(operation.collective) ? membership.GetLocal()[operation.peer] : 0;
    operation.communicator = table.Get(membership);
    return true;
}

bool
Collectives::TranslateInter(const Membership& membership,
                            Operation& operation,
                            CommunicatorTable& table)
{
    const CollectiveKind kind = operation.collective;
    const uint64_t received = std::exchange(operation.picoseconds, 0);
    operation.counts.clear();
    operation.receiveCounts.clear();
    History& history = m_histories.at(membership.id);
    const size_t side = membership.side;
    const auto* members =
        HasBlocks(kind) ? &history.arguments[history.members[side][membership.rank].shared[1]++]
                        : nullptr;

    if (IsRooted(kind))
    {
        const bool isRoot = operation.peer <= HIGHEST_MPI_ROOT;
        if (!isRoot && operation.peer < 0)
        {
            return false;
        }
        const List& local = membership.GetLocal();
        const List& remote = membership.GetPeers();
        operation.peer = isRoot ? local[membership.rank] : remote[operation.peer];
        operation.communicator =
            table.GetRooted(membership, operation.peer, isRoot ? remote : local);
        if (members)
        {
            // The root has no block of its own, and DUMPI does not record its counts.
            const bool gathers = kind == GATHER || kind == GATHERV;
            operation.collective = gathers ? GATHERV : SCATTERV;
            operation.bytes = isRoot ? 0 : gathers ? operation.bytes : received;
            for (size_t i = 0; isRoot && i <= remote.size(); ++i)
            {
                const Operation& other = (*members)[1 - side][std::max<size_t>(i, 1) - 1];
                operation.counts.push_back(i == 0 ? 0 : gathers ? other.bytes : other.picoseconds);
            }
        }
        return true;
    }

    operation.communicator = table.Get(membership);
    if (members)
    {
        const Operation& own = (*members)[side][membership.rank];
        operation.bytes = 0;
        operation.collective = kind == REDUCE_SCATTER ? kind : ALLTOALLV;
        for (size_t group = 0; group < 2; ++group)
        {
            for (size_t i = 0; i < (*members)[group].size(); ++i)
            {
                const Operation& other = (*members)[group][i];
                if (kind == REDUCE_SCATTER)
                {
                    operation.counts.push_back(At(other.receiveCounts, i));
                    continue;
                }
                const bool across = group != side;
                operation.counts.push_back(across ? BytesBetween(own, membership.rank, other, i)
                                                  : 0);
                operation.receiveCounts.push_back(
                    across ? BytesBetween(other, i, own, membership.rank) : 0);
            }
        }
    }
    return true;
}

} // namespace ns3::photonic::dumpi
