// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-oblivious-policies.h"

#include "detail/photonic-duplex.h"
#include "detail/photonic-notifying-accessor.h"
#include "detail/photonic-steering-warnings.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-results.h"

#include <algorithm>
#include <typeinfo>

namespace ns3::photonic
{

PHOTONIC_REGISTER(FixedPolicy, "fixed", "The circuits that are given, or else an even spread.");
PHOTONIC_REGISTER(RotorPolicy,
                  "rotor",
                  "An even spread that turns by one pod at each request, whatever the demand. Use "
                  "it with the periodic trigger.");

Circuits
SpreadEvenly(const SteeringProblem& problem, uint32_t step)
{
    const uint32_t least = problem.hasCore ? 0 : 1;
    IntList turns(problem.pods, step);
    auto circuits = Circuits(problem.switches.size());
    for (size_t ocs = 0; ocs < circuits.size(); ++ocs)
    {
        const auto& layout = problem.switches[ocs];
        if (layout.isDuplex)
        {
            circuits[ocs] = layout.pods.empty()
                                ? IntList()
                                : SpreadDuplex(layout, turns[std::ranges::min(layout.pods)]);
            continue;
        }
        const uint32_t choices = std::max<uint32_t>(layout.pods.size() - least, 1);
        circuits[ocs] = layout.GetShifted(0);
        for (uint32_t slot = 0; slot < layout.GetSlots(); ++slot)
        {
            const auto shifted = layout.GetShifted(least + turns[layout.pods[0]]++ % choices);
            for (uint32_t port = slot; port < shifted.size(); port += layout.GetSlots())
            {
                circuits[ocs][port] = shifted[port];
            }
        }
    }
    return circuits;
}

TypeId
FixedPolicy::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<FixedPolicy, SteeringPolicy>("FixedPolicy")
            .AddAttribute("Circuits",
                          "For each OCS, the pod or group that each of its ports reaches. If "
                          "empty, successive uplinks reach successive pods.",
                          StringValue(""),
                          MakeNotifyingAccessor(MakeListAccessor(&FixedPolicy::m_circuits),
                                                &SteeringPolicy::NotifyChanged),
                          MakeListChecker<IntTable>());
    return tid;
}

Circuits
FixedPolicy::Solve(const SteeringProblem& problem)
{
    return m_circuits.empty() ? SpreadEvenly(problem, 0) : m_circuits;
}

void
FixedPolicy::Check(const SteeringProblem& problem) const
{
    if (!m_circuits.empty())
    {
        problem.CheckMatchings(m_circuits, "steering.circuits");
        problem.CheckConnected(m_circuits, "steering.circuits");
    }
}

bool
FixedPolicy::UsesDemand() const
{
    return false;
}

bool
FixedPolicy::IsStateless() const
{
    return typeid(*this) == typeid(FixedPolicy);
}

TypeId
RotorPolicy::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<RotorPolicy, SteeringPolicy>("RotorPolicy");
    return tid;
}

Circuits
RotorPolicy::Solve(const SteeringProblem& problem)
{
    // Under traffic the first step would often equal the setting that the network starts with.
    auto circuits = SpreadEvenly(problem, m_step++);
    return problem.isLive && circuits == problem.current ? SpreadEvenly(problem, m_step++)
                                                         : circuits;
}

void
RotorPolicy::CheckSettings(const SteeringProblem& problem, Results& results) const
{
    if (problem.hasCore || problem.mayPart || std::ranges::max(problem.FindIslands({})) == 0)
    {
        return;
    }
    // A step costs the square of the pods. The controller warns of later ones when it meets them.
    constexpr uint32_t MOST_STEPS = 32;
    for (uint32_t step = 0; step < (problem.isLive ? std::min(problem.pods, MOST_STEPS) : 1);
         ++step)
    {
        if (std::ranges::max(problem.FindIslands(SpreadEvenly(problem, step))) > 0)
        {
            results.Warn(REWRITTEN_WARNING);
            return;
        }
    }
}

bool
RotorPolicy::UsesDemand() const
{
    return false;
}

} // namespace ns3::photonic
