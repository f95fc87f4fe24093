// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-duplex.h"

#include "photonic-disjoint-sets.h"
#include "photonic-pairing.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace ns3::photonic
{

namespace
{

using PodPair = std::pair<uint32_t, uint32_t>;

/// @return the working ports of each pod that has any
std::map<uint32_t, IntList>
GroupPorts(const OcsLayout& layout)
{
    std::map<uint32_t, IntList> ports;
    for (uint32_t port = 0; port < layout.pods.size(); ++port)
    {
        if (layout.Works(port, port))
        {
            ports[layout.pods[port]].push_back(port);
        }
    }
    return ports;
}

/// @return the pairs of pods that demand asks this OCS to join, the lower first
std::multiset<PodPair>
ChoosePairs(const OcsLayout& layout,
            std::multiset<PodPair> present,
            const PodMatrix& demand,
            PodMatrix& links)
{
    std::multiset<PodPair> chosen;
    auto free = GroupPorts(layout);
    for (size_t before = SIZE_MAX; free.size() > 1 && chosen.size() != before;)
    {
        before = chosen.size();
        IntList pods;
        for (const auto& [pod, ports] : free)
        {
            pods.push_back(pod);
        }
        PodMatrix weights(pods.size(), std::vector<double>(pods.size()));
        IntList current(pods.size());
        std::iota(current.begin(), current.end(), 0);
        for (uint32_t i = 0; i < pods.size(); ++i)
        {
            for (uint32_t j = i + 1; j < pods.size(); ++j)
            {
                const uint32_t a = pods[i];
                const uint32_t b = pods[j];
                weights[i][j] = weights[j][i] = (demand[a][b] + demand[b][a]) / (links[a][b] + 1);
                if (weights[i][j] > 0 && current[i] == i && current[j] == j &&
                    present.contains({a, b}))
                {
                    std::swap(current[i], current[j]);
                }
            }
        }
        const auto partners = FindHeavyPairing(weights, current);
        for (uint32_t i = 0; i < pods.size(); ++i)
        {
            if (partners[i] != i)
            {
                ++links[pods[i]][pods[partners[i]]];
                free[pods[i]].pop_back();
            }
            if (partners[i] > i)
            {
                present.extract(*chosen.emplace(pods[i], pods[partners[i]]));
            }
        }
        std::erase_if(free, [](const auto& pod) { return pod.second.empty(); });
    }
    return chosen;
}

/// @return for each OCS and port, whether its circuit can go without parting any pods
std::vector<std::vector<bool>>
FindSpareCircuits(const SteeringProblem& problem, const Circuits& circuits, const IntTable& outputs)
{
    DisjointSets joined(problem.pods);
    const auto fixed = problem.FindIslands({});
    for (uint32_t pod = 0; pod < problem.pods; ++pod)
    {
        joined.Join(pod, fixed[pod]);
    }
    // A spanning forest of the busiest circuits holds the pods together, and the others are spare.
    std::vector<std::vector<bool>> isSpare;
    std::multimap<double, std::pair<uint32_t, uint32_t>, std::greater<>> byDemand;
    for (uint32_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = problem.switches[ocs];
        isSpare.emplace_back(layout.pods.size(), true);
        for (uint32_t port = 0; port < layout.pods.size(); ++port)
        {
            const uint32_t a = layout.pods[port];
            const uint32_t b = circuits[ocs][port];
            if (a < b && layout.Works(port, outputs[ocs][port]))
            {
                byDemand.emplace(problem.demand[a][b] + problem.demand[b][a], PodPair(ocs, port));
            }
        }
    }
    for (const auto& [bytes, circuit] : byDemand)
    {
        const auto [ocs, port] = circuit;
        if (joined.Join(problem.switches[ocs].pods[port], circuits[ocs][port]))
        {
            isSpare[ocs][port] = false;
            isSpare[ocs][outputs[ocs][port]] = false;
        }
    }
    return isSpare;
}

} // namespace

void
CheckDuplexSetting(const OcsLayout& layout,
                   const IntList& targets,
                   const std::string& key,
                   size_t row)
{
    const auto outputs = layout.FindOutputs(targets);
    for (uint32_t port = 0; port < targets.size(); ++port)
    {
        if (layout.pods[outputs[port]] != targets[port])
        {
            throw InputError(key,
                             "row ",
                             row,
                             " leads port ",
                             port,
                             " from ",
                             layout.pods[port],
                             " to ",
                             targets[port],
                             ", but no port leads back. That OCS is duplex, and its ports are in [",
                             ListText<IntList>::Format(layout.pods),
                             "]; a port that names its own is idle");
        }
    }
}

IntList
SpreadDuplex(const OcsLayout& layout, uint32_t& turn)
{
    auto targets = layout.pods;
    for (auto free = GroupPorts(layout); free.size() > 1; ++turn)
    {
        IntList ports;
        for (auto& [pod, own] : free)
        {
            ports.push_back(own.front());
            own.erase(own.begin());
        }
        // In round r, i plays r - i. One is left to play itself, or the last of an even number.
        const uint32_t circle = (ports.size() - 1) | 1;
        for (uint32_t i = 0; i < circle; ++i)
        {
            uint32_t j = (turn % circle + circle - i) % circle;
            j = j == i && circle < ports.size() ? circle : j;
            targets[ports[i]] = layout.pods[ports[j]];
            targets[ports[j]] = layout.pods[ports[i]];
        }
        std::erase_if(free, [](const auto& pod) { return pod.second.empty(); });
    }
    return targets;
}

IntList
MatchDuplex(const OcsLayout& layout,
            const IntList& current,
            const PodMatrix& demand,
            PodMatrix& links)
{
    const auto& pods = layout.pods;
    const auto outputs = layout.FindOutputs(current);
    IntList lit; // The end in the lower pod, of each circuit that works.
    std::multiset<PodPair> present;
    for (uint32_t port = 0; port < pods.size(); ++port)
    {
        if (pods[port] < current[port] && layout.Works(port, outputs[port]))
        {
            lit.push_back(port);
            present.emplace(pods[port], current[port]);
        }
    }
    auto wanted = ChoosePairs(layout, present, demand, links);

    auto targets = pods;
    auto free = GroupPorts(layout);
    const auto isFree = [&](uint32_t port) { return targets[port] == pods[port]; };
    const auto join = [&](uint32_t a, uint32_t b) {
        std::swap(targets[a], targets[b]);
        std::erase(free[pods[a]], a);
        std::erase(free[pods[b]], b);
    };
    const auto joinSpare = [&](uint32_t a, uint32_t b) {
        join(a, b);
        ++links[pods[a]][pods[b]];
        ++links[pods[b]][pods[a]];
    };
    for (const auto port : lit)
    {
        if (wanted.extract({pods[port], current[port]}))
        {
            join(port, outputs[port]);
        }
    }
    for (const auto& [a, b] : wanted)
    {
        join(free[a].front(), free[b].front());
    }
    for (uint32_t port = 0; port < pods.size(); ++port)
    {
        const uint32_t other = outputs[port];
        if (other <= port || !isFree(port) || !isFree(other))
        {
            continue;
        }
        if (layout.Works(port, other))
        {
            joinSpare(port, other);
        }
        else if (!layout.Works(port, port) && !layout.Works(other, other))
        {
            // Nothing is gained by moving it, and it is back as soon as its OCS is mended.
            join(port, other);
        }
    }
    for (uint32_t port = 0; port < pods.size(); ++port)
    {
        std::optional<uint32_t> best;
        for (const auto& [pod, ports] : free)
        {
            if (pod != pods[port] && !ports.empty() &&
                (!best || links[pods[port]][pod] < links[pods[port]][*best]))
            {
                best = pod;
            }
        }
        if (best && isFree(port) && layout.Works(port, port))
        {
            joinSpare(port, free[*best].front());
        }
    }
    return targets;
}

bool
SwapDuplexAcrossIslands(const SteeringProblem& problem, const IntList& islands, Circuits& circuits)
{
    IntTable outputs;
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        outputs.push_back(problem.switches[ocs].FindOutputs(circuits[ocs]));
    }
    const auto isSpare = FindSpareCircuits(problem, circuits, outputs);
    const auto links = problem.CountLinks(circuits);
    const auto worth = [&](uint32_t a, uint32_t b) {
        return (problem.demand[a][b] + problem.demand[b][a]) / std::max(links[a][b], 1.0);
    };

    // Two ports are joined. If both had partners, those are joined too, and else one falls idle.
    std::optional<std::tuple<uint32_t, uint32_t, uint32_t, bool>> best;
    double bestGain = 0;
    for (uint32_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = problem.switches[ocs];
        const auto& pods = layout.pods;
        const auto& row = circuits[ocs];
        const auto isLit = [&](uint32_t port) {
            return outputs[ocs][port] != port && layout.Works(port, outputs[ocs][port]);
        };
        for (uint32_t a = 0; a < pods.size(); ++a)
        {
            for (uint32_t b = 0; b < a; ++b)
            {
                const bool crosses = isLit(a) && isLit(b);
                const int spare = int{isSpare[ocs][a]} + int{isSpare[ocs][b]};
                if (islands[pods[a]] == islands[pods[b]] || !layout.Works(a, b) ||
                    spare < (crosses ? 1 : 2))
                {
                    continue;
                }
                const double gain = worth(pods[a], pods[b]) +
                                    (crosses ? worth(row[a], row[b]) : 0) -
                                    (isLit(a) ? worth(pods[a], row[a]) : 0) -
                                    (isLit(b) ? worth(pods[b], row[b]) : 0);
                if (!best || gain > bestGain)
                {
                    best = {ocs, a, b, crosses};
                    bestGain = gain;
                }
            }
        }
    }
    if (!best)
    {
        return false;
    }
    const auto [ocs, a, b, crosses] = *best;
    const auto& pods = problem.switches[ocs].pods;
    const uint32_t leftByA = outputs[ocs][a];
    const uint32_t leftByB = outputs[ocs][b];
    circuits[ocs][leftByA] = pods[crosses ? leftByB : leftByA];
    circuits[ocs][leftByB] = pods[crosses ? leftByA : leftByB];
    circuits[ocs][a] = pods[b];
    circuits[ocs][b] = pods[a];
    return true;
}

} // namespace ns3::photonic
