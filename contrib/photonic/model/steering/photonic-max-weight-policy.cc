// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-max-weight-policy.h"

#include "detail/photonic-duplex.h"
#include "detail/photonic-notifying-accessor.h"
#include "photonic-assignment.h"

#include "ns3/double.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-results.h"

#include <algorithm>
#include <typeinfo>

namespace ns3::photonic
{

PHOTONIC_REGISTER(MaxWeightPolicy,
                  "max-weight",
                  "Algorithm 1 of Michelogiannakis et al. 2019, on the demand between pods.");
PHOTONIC_REGISTER(PerTorPolicy,
                  "per-tor",
                  "Algorithm 1 with one demand matrix for each ToR index. On a dragonfly, whose "
                  "routers share their group's links, it equals max-weight.");

TypeId
MaxWeightPolicy::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<MaxWeightPolicy, SteeringPolicy>("MaxWeightPolicy")
            .AddAttribute("Threshold",
                          "Under traffic, keep the circuits unless the new ones raise the sum of "
                          "demand times H(links) by more than this share; 0.1 is 10%.",
                          DoubleValue(0),
                          MakeNotifyingAccessor(MakeDoubleAccessor(&MaxWeightPolicy::m_threshold),
                                                &SteeringPolicy::NotifyChanged),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute(
                "MinGain",
                "Under traffic, also keep them unless that sum rises by more than so many "
                "bytes. Unlike a share, this holds while no demand has a circuit.",
                UintegerValue(0),
                MakeNotifyingAccessor(MakeUintegerAccessor(&MaxWeightPolicy::m_minGain),
                                      &SteeringPolicy::NotifyChanged),
                MakeBytesChecker(0, UNLIMITED));
    return tid;
}

bool
MaxWeightPolicy::SplitsByTor() const
{
    return false;
}

bool
MaxWeightPolicy::IsStateless() const
{
    // A user's subclass may keep state without saying so.
    return typeid(*this) == typeid(MaxWeightPolicy) || typeid(*this) == typeid(PerTorPolicy);
}

void
MaxWeightPolicy::CheckSettings(const SteeringProblem& problem, Results& results) const
{
    if (!problem.isLive)
    {
        results.WarnIfSet(*this,
                          {"Threshold", "MinGain"},
                          "the circuits never change under traffic");
    }
    const auto hasOneTor = [](const OcsLayout& layout) { return layout.tors == IntList{0}; };
    if (SplitsByTor() && std::ranges::all_of(problem.switches, hasOneTor))
    {
        results.Warn(
            "steering.policy \"per-tor\" equals \"max-weight\" here, since the circuits of "
            "a pod are not divided among several ToRs");
    }
}

Circuits
MaxWeightPolicy::Solve(const SteeringProblem& problem)
{
    auto circuits = Match(problem);
    if (!problem.isLive)
    {
        return circuits;
    }
    constexpr double roundingError = 1e-9;
    const double present = Score(problem, problem.current);
    const double needed = present * (1 + roundingError) +
                          std::max(present * m_threshold, static_cast<double>(m_minGain));
    // What counts is the setting that the controller will make of the answer.
    auto joined = circuits;
    problem.Reconnect(joined);
    return Score(problem, joined) > needed ? circuits : problem.current;
}

Circuits
MaxWeightPolicy::Match(const SteeringProblem& problem) const
{
    const bool splits = SplitsByTor();
    std::vector<PodMatrix> links(splits ? problem.demandByTor.size() : 1, problem.CountLinks({}));
    auto circuits = problem.current;
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = problem.switches[ocs];
        if (layout.isDuplex)
        {
            circuits[ocs] = MatchDuplex(layout, circuits[ocs], problem.demand, links[0]);
            continue;
        }
        const bool hasFailed = !layout.deadInputs.empty() || !layout.deadOutputs.empty();
        const uint32_t size = layout.pods.size();
        const uint32_t first = layout.pods[0];
        const uint32_t slots = layout.GetSlots();
        PodMatrix weights(size, std::vector<double>(size));
        for (uint32_t slot = 0; slot < slots; ++slot)
        {
            const auto& demand = splits ? problem.demandByTor[layout.tors[slot]] : problem.demand;
            auto& counts = links[splits ? layout.tors[slot] : 0];
            const auto works = [&](uint32_t from, uint32_t to) {
                return !hasFailed || layout.Works(from * slots + slot, to * slots + slot);
            };
            IntList current(size);
            for (uint32_t from = 0; from < size; ++from)
            {
                current[from] = circuits[ocs][from * slots + slot] - first;
                // The paper does not update the weights within an OCS.
                for (uint32_t to = 0; (splits || slot == 0 || hasFailed) && to < size; ++to)
                {
                    weights[from][to] = works(from, to) ? demand[first + from][first + to] /
                                                              (counts[first + from][first + to] + 1)
                                                        : 0;
                }
            }
            const auto matching = FindHeaviestMatching(weights, current);
            for (uint32_t from = 0; from < size; ++from)
            {
                circuits[ocs][from * slots + slot] = first + matching[from];
                counts[first + from][first + matching[from]] += works(from, matching[from]) ? 1 : 0;
            }
        }
    }
    return circuits;
}

double
MaxWeightPolicy::Score(const SteeringProblem& problem, const Circuits& circuits) const
{
    const bool splits = SplitsByTor();
    std::vector<PodMatrix> links(splits ? problem.demandByTor.size() : 1, problem.CountLinks({}));
    double score = 0;
    for (uint32_t from = 0; from < problem.pods; ++from)
    {
        for (uint32_t to = 0; to < problem.pods; ++to)
        {
            for (uint32_t link = 1; link <= links[0][from][to]; ++link)
            {
                score += problem.demand[from][to] / link;
            }
        }
    }
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = problem.switches[ocs];
        const auto outputs = layout.FindOutputs(circuits[ocs]);
        for (uint32_t port = 0; port < outputs.size(); ++port)
        {
            if (!layout.Works(port, outputs[port]))
            {
                continue;
            }
            const uint32_t tor = splits ? layout.tors[port % layout.GetSlots()] : 0;
            const auto& demand = splits ? problem.demandByTor[tor] : problem.demand;
            const uint32_t from = layout.GetPodOf(port);
            const uint32_t to = circuits[ocs][port];
            score += demand[from][to] / ++links[tor][from][to];
        }
    }
    return score;
}

TypeId
PerTorPolicy::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<PerTorPolicy, MaxWeightPolicy>("PerTorPolicy");
    return tid;
}

bool
PerTorPolicy::SplitsByTor() const
{
    return true;
}

} // namespace ns3::photonic
