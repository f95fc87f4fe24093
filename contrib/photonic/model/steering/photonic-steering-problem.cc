// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-steering-problem.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

uint32_t
OcsLayout::GetSlots() const
{
    return tors.size();
}

uint32_t
OcsLayout::GetPodOf(uint32_t port) const
{
    return pods[port / GetSlots()];
}

IntList
OcsLayout::GetShifted(uint32_t shift) const
{
    IntList targets(pods.size() * GetSlots());
    for (uint32_t port = 0; port < targets.size(); ++port)
    {
        targets[port] = pods[(port / GetSlots() + shift) % pods.size()];
    }
    return targets;
}

PodMatrix
SteeringProblem::MakeMatrix() const
{
    return {pods, std::vector<double>(pods)};
}

PodMatrix
SteeringProblem::CountLinks(const Circuits& circuits) const
{
    auto links = staticLinks.empty() ? MakeMatrix() : staticLinks;
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        for (uint32_t port = 0; port < circuits[ocs].size(); ++port)
        {
            ++links[switches[ocs].GetPodOf(port)][circuits[ocs][port]];
        }
    }
    return links;
}

IntList
SteeringProblem::FindIslands(const Circuits& circuits) const
{
    // Every pod has as many links in as out, so whatever it reaches also reaches it.
    const auto links = CountLinks(circuits);
    IntList islands(pods, pods);
    for (uint32_t first = 0; first < pods; ++first)
    {
        IntList pending{first};
        while (!pending.empty())
        {
            const uint32_t pod = pending.back();
            pending.pop_back();
            if (islands[pod] != pods)
            {
                continue;
            }
            islands[pod] = first;
            for (uint32_t next = 0; next < pods; ++next)
            {
                if (hasCore || links[pod][next] > 0)
                {
                    pending.push_back(next);
                }
            }
        }
    }
    return islands;
}

void
SteeringProblem::CheckMatchings(const Circuits& circuits, const std::string& key) const
{
    if (circuits.size() != switches.size())
    {
        throw InputError(key,
                         "has ",
                         circuits.size(),
                         " rows, but needs one for each of the ",
                         switches.size(),
                         " OCSs");
    }
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = switches[ocs];
        const uint32_t slots = layout.GetSlots();
        if (circuits[ocs].size() != layout.pods.size() * slots)
        {
            throw InputError(key,
                             "row ",
                             ocs,
                             " has ",
                             circuits[ocs].size(),
                             " entries, but that OCS has ",
                             layout.pods.size() * slots,
                             " ports, ",
                             slots,
                             " in each of ",
                             layout.pods.size(),
                             " pods");
        }
        for (uint32_t slot = 0; slot < slots; ++slot)
        {
            IntList targets;
            for (uint32_t port = slot; port < circuits[ocs].size(); port += slots)
            {
                targets.push_back(circuits[ocs][port]);
            }
            std::ranges::sort(targets);
            if (targets != layout.pods)
            {
                throw InputError(
                    key,
                    "row ",
                    ocs,
                    " must name each of ",
                    layout.pods.front(),
                    " to ",
                    layout.pods.back(),
                    " once",
                    slots == 1 ? "" : " among the pods' ports number " + std::to_string(slot));
            }
        }
    }
}

void
SteeringProblem::CheckConnected(const Circuits& circuits, const std::string& key) const
{
    if (const uint32_t cutOff = hasCore ? 0 : std::ranges::max(FindIslands(circuits)); cutOff > 0)
    {
        throw InputError(key, "leaves no path between groups 0 and ", cutOff);
    }
}

uint32_t
SteeringProblem::Reconnect(Circuits& circuits) const
{
    uint32_t swaps = 0;
    for (; !hasCore && !circuits.empty(); ++swaps)
    {
        const auto islands = FindIslands(circuits);
        if (std::ranges::max(islands) == 0)
        {
            break;
        }
        // Exchanging the ends of two circuits on different islands makes one island of them.
        const auto links = CountLinks(circuits);
        std::pair<uint32_t*, uint32_t*> best{};
        double bestGain = 0;
        for (auto& row : circuits)
        {
            for (uint32_t a = 0; a < pods; ++a)
            {
                for (uint32_t b = 0; b < a; ++b)
                {
                    const double gain = demand[a][row[b]] + demand[b][row[a]] -
                                        demand[a][row[a]] / links[a][row[a]] -
                                        demand[b][row[b]] / links[b][row[b]];
                    if (islands[a] != islands[b] && (!best.first || gain > bestGain))
                    {
                        best = {&row[a], &row[b]};
                        bestGain = gain;
                    }
                }
            }
        }
        std::swap(*best.first, *best.second);
    }
    return swaps;
}

std::vector<OcsLayout>
LayOutUplinks(uint32_t pods, uint32_t radix, uint32_t uplinks, uint32_t uplinksPerTor)
{
    const uint32_t slots = std::max(radix / pods, 1U);
    std::vector<OcsLayout> switches;
    for (uint32_t firstUplink = 0; firstUplink < uplinks; firstUplink += slots)
    {
        for (uint32_t firstPod = 0; firstPod < pods; firstPod += radix)
        {
            auto& layout = switches.emplace_back();
            layout.pods.resize(std::min(radix, pods - firstPod));
            std::iota(layout.pods.begin(), layout.pods.end(), firstPod);
            for (uint32_t uplink = firstUplink; uplink < std::min(firstUplink + slots, uplinks);
                 ++uplink)
            {
                layout.tors.push_back(uplink / uplinksPerTor);
            }
        }
    }
    return switches;
}

} // namespace ns3::photonic
