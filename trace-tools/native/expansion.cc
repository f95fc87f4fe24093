// SPDX-License-Identifier: GPL-2.0-only

#include "expansion.h"

#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

Expansion::Expansion(const WorkloadHeader& header)
    : m_header(header)
{
    for (const auto& ranks : header.communicators)
    {
        auto& members = m_members.emplace_back();
        for (uint32_t member = 0; member < ranks.size(); ++member)
        {
            members[ranks[member]] = member;
        }
    }
}

uint32_t
Expansion::GetMember(uint32_t communicator, uint32_t rank) const
{
    const auto& members = m_members[communicator];
    if (!members.empty() && !members.contains(rank))
    {
        throw InputError("workload", "rank ", rank, " is not in communicator ", communicator);
    }
    return members.empty() ? rank : members.at(rank);
}

void
Expansion::ForEachRound(uint32_t rank, const Operation& operation, const Visit& visit)
{
    const auto& ranks = m_header.communicators[operation.communicator];
    const CollectiveCall call = MakeCall(
        operation,
        ranks.empty() ? m_header.ranks : ranks.size(),
        GetMember(operation.communicator, rank),
        IsRooted(operation.collective) ? GetMember(operation.communicator, operation.peer) : 0);
    RoundPlan plan;
    GetStandardAlgorithm(m_header.algorithm.empty() ? "mpich" : m_header.algorithm)
        .plan(call, plan);
    while (plan.Next(m_round))
    {
        if (!ranks.empty())
        {
            for (Round::Send& send : m_round.sends)
            {
                send.member = ranks[send.member];
            }
            for (uint32_t& member : m_round.receives)
            {
                member = ranks[member];
            }
        }
        visit(m_round);
    }
}

} // namespace ns3::photonic
