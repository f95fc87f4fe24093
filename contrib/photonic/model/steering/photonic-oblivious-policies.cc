// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-oblivious-policies.h"

#include "ns3/photonic-components.h"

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
                          MakeListAccessor(&FixedPolicy::m_circuits),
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

bool
RotorPolicy::UsesDemand() const
{
    return false;
}

} // namespace ns3::photonic
