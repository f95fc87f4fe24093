// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-steering-problem.h"

#include "detail/photonic-duplex.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace ns3::photonic
{

namespace
{

/// @return for each pod, whether a chain of steps leads to it from the first
template <typename Step>
std::vector<bool>
FindReached(uint32_t pods, uint32_t first, Step leads)
{
    std::vector<bool> isReached(pods);
    isReached[first] = true;
    for (IntList pending{first}; !pending.empty();)
    {
        const uint32_t pod = pending.back();
        pending.pop_back();
        for (uint32_t next = 0; next < pods; ++next)
        {
            if (!isReached[next] && leads(pod, next))
            {
                isReached[next] = true;
                pending.push_back(next);
            }
        }
    }
    return isReached;
}

/// Exchange the ends of the two simplex circuits on different islands that matter least.
bool
SwapAcrossIslands(const SteeringProblem& problem, const IntList& islands, Circuits& circuits)
{
    const auto& demand = problem.demand;
    const auto links = problem.CountLinks(circuits);
    std::pair<uint32_t*, uint32_t*> best{};
    double bestGain = 0;
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        auto& row = circuits[ocs];
        const auto& layout = problem.switches[ocs];
        for (uint32_t a = 0; a < problem.pods; ++a)
        {
            for (uint32_t b = 0; b < a; ++b)
            {
                if (islands[a] == islands[b] || !layout.Works(a, row[a]) ||
                    !layout.Works(b, row[b]))
                {
                    continue;
                }
                const double gain = demand[a][row[b]] + demand[b][row[a]] -
                                    demand[a][row[a]] / links[a][row[a]] -
                                    demand[b][row[b]] / links[b][row[b]];
                if (!best.first || gain > bestGain)
                {
                    best = {&row[a], &row[b]};
                    bestGain = gain;
                }
            }
        }
    }
    if (best.first)
    {
        std::swap(*best.first, *best.second);
    }
    return best.first != nullptr;
}

size_t
CountIslands(const IntList& islands)
{
    size_t count = 0;
    for (size_t pod = 0; pod < islands.size(); ++pod)
    {
        count += islands[pod] == pod ? 1 : 0;
    }
    return count;
}

} // namespace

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

IntList
OcsLayout::FindOutputs(const IntList& targets) const
{
    IntList found(targets.size());
    if (!isDuplex)
    {
        const uint32_t slots = GetSlots();
        for (uint32_t input = 0; input < targets.size(); ++input)
        {
            found[input] = (targets[input] - pods[0]) * slots + input % slots;
        }
        return found;
    }
    std::multimap<std::pair<uint32_t, uint32_t>, uint32_t> unpaired;
    for (uint32_t port = 0; port < targets.size(); ++port)
    {
        found[port] = port;
        if (targets[port] == pods[port])
        {
            continue;
        }
        const uint32_t present = outputs.empty() ? port : outputs[port];
        const std::pair back(targets[port], pods[port]);
        if (targets[port] == pods[present] && targets[present] == pods[port])
        {
            found[port] = present;
        }
        else if (const auto other = unpaired.lower_bound(back);
                 other != unpaired.end() && other->first == back)
        {
            std::swap(found[port], found[other->second]);
            unpaired.erase(other);
        }
        else
        {
            unpaired.emplace(std::pair(pods[port], targets[port]), port);
        }
    }
    return found;
}

bool
OcsLayout::Works(uint32_t input, uint32_t output) const
{
    return !std::ranges::binary_search(deadInputs, input) &&
           !std::ranges::binary_search(deadOutputs, output);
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
        const auto& layout = switches[ocs];
        const auto outputs = layout.FindOutputs(circuits[ocs]);
        for (uint32_t port = 0; port < outputs.size(); ++port)
        {
            links[layout.GetPodOf(port)][circuits[ocs][port]] +=
                layout.Works(port, outputs[port]) ? 1 : 0;
        }
    }
    return links;
}

IntList
SteeringProblem::FindIslands(const Circuits& circuits) const
{
    const auto links = CountLinks(circuits);
    const auto leads = [&](uint32_t from, uint32_t to) {
        return hasCore || links[from][to] > 0 ||
               (!fixedIslands.empty() && fixedIslands[from] == fixedIslands[to]);
    };
    IntList islands(pods, pods);
    for (uint32_t first = 0; first < pods; ++first)
    {
        if (islands[first] != pods)
        {
            continue;
        }
        // After a failure, a pod need not be reached by all that it reaches.
        const auto there = FindReached(pods, first, leads);
        const auto back = FindReached(pods, first, [&](auto a, auto b) { return leads(b, a); });
        for (uint32_t pod = first; pod < pods; ++pod)
        {
            islands[pod] = there[pod] && back[pod] ? first : islands[pod];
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
                             " ports",
                             layout.isDuplex ? ""
                                             : ", " + std::to_string(slots) + " in each of " +
                                                   std::to_string(layout.pods.size()) + " pods");
        }
        if (layout.isDuplex)
        {
            CheckDuplexSetting(layout, circuits[ocs], key, ocs);
            continue;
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
    if (hasCore || mayPart)
    {
        return;
    }
    if (const uint32_t cutOff = std::ranges::max(FindIslands(circuits)); cutOff > 0)
    {
        throw InputError(key, "leaves no path between groups 0 and ", cutOff);
    }
}

uint32_t
SteeringProblem::Reconnect(Circuits& circuits) const
{
    if (hasCore || mayPart || circuits.empty())
    {
        return 0;
    }
    const auto swap = switches[0].isDuplex ? SwapDuplexAcrossIslands : SwapAcrossIslands;
    uint32_t swaps = 0;
    for (auto islands = FindIslands(circuits); CountIslands(islands) > 1; ++swaps)
    {
        auto swapped = circuits;
        if (!swap(*this, islands, swapped))
        {
            break;
        }
        const size_t before = CountIslands(islands);
        islands = FindIslands(swapped);
        if (CountIslands(islands) >= before)
        {
            break;
        }
        circuits = std::move(swapped);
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
