// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-usage.h"

#include <algorithm>

namespace ns3::photonic::detail
{

JobUsage::JobUsage(const Job& job)
{
    std::vector<std::string> names;
    while (names.size() < job.GetCommunicators().GetCount())
    {
        names.push_back(job.GetWorkload().GetCommunicatorName(names.size()));
    }
    if (!std::ranges::all_of(names, &std::string::empty))
    {
        for (const auto& name : names)
        {
            m_groupOf.push_back(&m_groups[name.empty() ? "other" : name]);
        }
    }
}

bool
JobUsage::HasGroups() const
{
    return !m_groupOf.empty();
}

void
JobUsage::AddBytes(uint32_t communicator, uint64_t bytes)
{
    m_groupOf[communicator]->bytes += static_cast<double>(bytes);
}

void
JobUsage::AddWait(uint32_t communicator, Ticks time)
{
    m_groupOf[communicator]->ticks += static_cast<double>(time);
}

void
JobUsage::AddCollective(const CollectiveCall& call, Ticks time)
{
    using enum CollectiveKind;
    // As nccl-tests counts: what the busiest link must carry under the best algorithm.
    const bool isWhole = call.kind == BROADCAST || call.kind == REDUCE;
    const bool isShared =
        call.kind == ALLGATHER || call.kind == REDUCE_SCATTER || call.kind == ALLTOALL;
    if (call.size > 1 && (isWhole || isShared || call.kind == ALLREDUCE))
    {
        const double share = isWhole ? 1 : (isShared ? 1.0 : 2.0) * (call.size - 1) / call.size;
        auto& sum = m_collectives[static_cast<size_t>(call.kind)];
        sum.bytes += share * static_cast<double>(call.GetBlocks(0, call.size));
        sum.ticks += static_cast<double>(time);
    }
}

void
JobUsage::Report(Json& entry, double ranks, double computing, double duration) const
{
    const auto ticksPerSecond = static_cast<double>(Seconds(1).GetTimeStep());
    for (size_t kind = 0; kind < COLLECTIVE_KINDS; ++kind)
    {
        if (const auto& sum = m_collectives[kind]; sum.ticks > 0)
        {
            entry["bus_bandwidth_bps"][GetCollectiveName(static_cast<CollectiveKind>(kind))] =
                8 * sum.bytes * ticksPerSecond / sum.ticks;
        }
    }
    if (!HasGroups())
    {
        return;
    }
    entry["compute_s"] = computing / ranks;
    double bubble = duration - computing / ranks;
    for (const auto& [name, sum] : m_groups)
    {
        const double exposed = sum.ticks / ticksPerSecond / ranks;
        entry["exposed_s"][name] = exposed;
        entry["group_bytes"][name] = static_cast<uint64_t>(sum.bytes);
        bubble -= exposed;
    }
    // Rounding must not leave less than nothing.
    entry["bubble_s"] = bubble < 0 ? 0 : bubble;
}

} // namespace ns3::photonic::detail
