// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_EXCHANGES_H
#define PHOTONIC_EXCHANGES_H

#include "ns3/photonic-job.h"

#include <algorithm>
#include <map>
#include <utility>

namespace ns3::photonic::detail
{

/**
 * Read a prepared job's programs through, and call `visit(host, place, messages by peer host,
 * isBackground)` for each operation that talks to ranks that it names. The place counts a rank's
 * operations. A collective that runs in the background has the place at which the program waits for
 * it.
 */
template <typename Visitor>
void
ForEachExchange(const Job& job, Visitor visit)
{
    using enum OperationKind;
    const auto& hosts = job.GetHosts();
    Operation operation;
    Round round;
    std::map<uint32_t, uint32_t> messages;
    for (uint32_t rank = 0; rank < hosts.size(); ++rank)
    {
        const auto program = job.Open(rank);
        // By request, with the place of its start.
        std::map<uint64_t, std::pair<uint64_t, decltype(messages)>> background;
        for (uint64_t place = 0; program->Next(operation); ++place, messages.clear())
        {
            // A collective that queues behind another is no reason to hurry that one.
            const bool isBackground = operation.kind == COLLECTIVE && operation.request != 0;
            for (const auto* awaited : {&operation.requests, &operation.after})
            {
                for (const uint64_t request : *awaited)
                {
                    if (!isBackground && background.contains(request))
                    {
                        visit(hosts[rank],
                              place,
                              background.extract(request).mapped().second,
                              true);
                    }
                }
            }
            if (operation.kind == COLLECTIVE)
            {
                const auto note = [&](uint32_t member) {
                    ++messages[hosts[job.GetCommunicators().GetRank(operation.communicator,
                                                                    member)]];
                };
                CollectiveCall call;
                RoundPlan plan;
                for (job.PlanCollective(operation, rank, call, plan); plan.Next(round);)
                {
                    std::ranges::for_each(round.sends, note, &Round::Send::member);
                    std::ranges::for_each(round.receives, note);
                }
                if (isBackground)
                {
                    background[operation.request] = {place, std::exchange(messages, {})};
                }
            }
            else if ((operation.kind == SEND && operation.mode != SendMode::SIGNAL) ||
                     (operation.kind == RECEIVE && operation.peer != ANY_SOURCE))
            {
                ++messages[hosts[operation.peer]];
            }
            visit(hosts[rank], place, messages, false);
        }
        for (const auto& [request, unawaited] : background)
        {
            visit(hosts[rank], unawaited.first, unawaited.second, false);
        }
    }
}

} // namespace ns3::photonic::detail

#endif // PHOTONIC_EXCHANGES_H
