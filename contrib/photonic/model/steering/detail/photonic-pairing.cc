// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-pairing.h"

#include "ns3/photonic-assignment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace ns3::photonic
{

namespace
{

/// The search ends after about so many steps of the Hungarian method, or so many calls of it.
constexpr double MOST_PAIRING_STEPS = 2e6;
constexpr double MOST_PAIRING_CALLS = 200;

using Edge = std::pair<uint32_t, uint32_t>;

double
Weigh(const PodMatrix& weights, const IntList& partners)
{
    double sum = 0;
    for (size_t vertex = 0; vertex < partners.size(); ++vertex)
    {
        sum += weights[vertex][partners[vertex]];
    }
    return sum;
}

std::vector<IntList>
FindCycles(const IntList& permutation)
{
    std::vector<IntList> cycles;
    std::vector<bool> isSeen(permutation.size());
    for (uint32_t first = 0; first < permutation.size(); ++first)
    {
        if (!isSeen[first])
        {
            cycles.emplace_back();
        }
        for (uint32_t vertex = first; !isSeen[vertex]; vertex = permutation[vertex])
        {
            isSeen[vertex] = true;
            cycles.back().push_back(vertex);
        }
    }
    return cycles;
}

/// Pair the neighbours on a cycle, in the heaviest way. @return the weight that this gives up
double
PairAlong(const PodMatrix& weights, const IntList& cycle, IntList& partners)
{
    const auto at = [&](size_t place) { return cycle[place % cycle.size()]; };
    double whole = 0;
    double heaviest = 0;
    size_t bestStart = 0;
    for (size_t start = 0; start < cycle.size(); ++start)
    {
        whole += weights[at(start)][at(start + 1)];
        double sum = 0;
        for (size_t place = start; place + 1 < start + cycle.size(); place += 2)
        {
            sum += weights[at(place)][at(place + 1)];
        }
        bestStart = sum > heaviest ? start : bestStart;
        heaviest = std::max(heaviest, sum);
    }
    for (size_t place = bestStart; place + 1 < bestStart + cycle.size(); place += 2)
    {
        std::swap(partners[at(place)], partners[at(place + 1)]);
    }
    return whole - 2 * heaviest;
}

/// Part the pairs that weigh nothing, and pair the single vertices, heaviest first.
void
PairSingles(const PodMatrix& weights, IntList& partners)
{
    std::multimap<double, Edge, std::greater<>> edges;
    for (uint32_t a = 0; a < partners.size(); ++a)
    {
        partners[a] = weights[a][partners[a]] > 0 ? partners[a] : a;
        for (uint32_t b = 0; b < a && partners[a] == a; ++b)
        {
            if (partners[b] == b && weights[a][b] > 0)
            {
                edges.emplace(weights[a][b], Edge(a, b));
            }
        }
    }
    for (const auto& [weight, edge] : edges)
    {
        if (partners[edge.first] == edge.first && partners[edge.second] == edge.second)
        {
            std::swap(partners[edge.first], partners[edge.second]);
        }
    }
}

} // namespace

IntList
FindHeavyPairing(const PodMatrix& weights, const IntList& current)
{
    auto best = current;
    PairSingles(weights, best);
    const auto beats = [&](double weight) { return weight > Weigh(weights, best) * (1 + 1e-9); };

    // Each branch is a set of edges that are left out, under a bound on what it can weigh.
    std::multimap<double, std::set<Edge>, std::greater<>> branches{{HUGE_VAL, {}}};
    std::set<std::set<Edge>> known;
    const auto calls = static_cast<uint32_t>(
        std::clamp(MOST_PAIRING_STEPS / std::pow(weights.size(), 3), 1.0, MOST_PAIRING_CALLS));
    for (uint32_t call = 0; call < calls && !branches.empty() && beats(branches.begin()->first);
         ++call)
    {
        const auto leftOut = std::move(branches.extract(branches.begin()).mapped());
        auto allowed = weights;
        for (const auto& [a, b] : leftOut)
        {
            allowed[a][b] = allowed[b][a] = 0;
        }
        const auto relaxed = FindHeaviestMatching(allowed, current);
        IntList partners(weights.size());
        std::iota(partners.begin(), partners.end(), 0);
        IntList worstCycle;
        double worstLoss = 0;
        for (const auto& cycle : FindCycles(relaxed))
        {
            const double loss = PairAlong(allowed, cycle, partners);
            worstCycle = loss > worstLoss ? cycle : worstCycle;
            worstLoss = std::max(worstLoss, loss);
        }
        PairSingles(weights, partners);
        best = beats(Weigh(weights, partners)) ? partners : best;
        for (const auto vertex : worstCycle)
        {
            auto branch = leftOut;
            branch.insert(std::minmax(vertex, relaxed[vertex]));
            if (known.insert(branch).second)
            {
                branches.emplace(Weigh(allowed, relaxed), branch);
            }
        }
    }
    return best;
}

} // namespace ns3::photonic
