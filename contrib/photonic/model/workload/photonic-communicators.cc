// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-communicators.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

Communicators::Communicators(std::vector<std::vector<uint32_t>> members, uint32_t ranks)
    : m_ranks(ranks),
      m_members(std::move(members))
{
    for (const auto& list : m_members)
    {
        const auto rankOf = [&list](uint32_t member) { return list[member]; };
        auto& sorted = m_sorted.emplace_back(list.size());
        std::iota(sorted.begin(), sorted.end(), 0);
        std::ranges::sort(sorted, {}, rankOf);
        if (std::ranges::adjacent_find(sorted, {}, rankOf) != sorted.end() ||
            (!list.empty() && list[sorted.back()] >= ranks))
        {
            throw InputError("workload",
                             "communicator ",
                             m_sorted.size() - 1,
                             " has a rank twice, or one that the job lacks");
        }
    }
}

uint32_t
Communicators::GetCount() const
{
    return m_members.size();
}

uint32_t
Communicators::GetSize(uint32_t communicator) const
{
    return m_members[communicator].empty() ? m_ranks : m_members[communicator].size();
}

uint32_t
Communicators::GetRank(uint32_t communicator, uint32_t member) const
{
    return m_members[communicator].empty() ? member : m_members[communicator][member];
}

std::optional<uint32_t>
Communicators::FindMember(uint32_t communicator, uint32_t rank) const
{
    const auto& list = m_members[communicator];
    if (list.empty())
    {
        return rank < m_ranks ? std::optional(rank) : std::nullopt;
    }
    const auto& sorted = m_sorted[communicator];
    const auto found =
        std::ranges::lower_bound(sorted, rank, {}, [&list](auto member) { return list[member]; });
    return found != sorted.end() && list[*found] == rank ? std::optional(*found) : std::nullopt;
}

} // namespace ns3::photonic
