// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-steering-policy.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(SteeringPolicy);
NS_OBJECT_ENSURE_REGISTERED(FunctionPolicy);
PHOTONIC_REGISTER(
    NoPolicy,
    "none",
    "No steering: a fat tree has no OCSs, a dragonfly's stay as they start, and those "
    "of a file have no circuits.");

TypeId
SteeringPolicy::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::SteeringPolicy").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

void
SteeringPolicy::Check(const SteeringProblem&) const
{
}

bool
SteeringPolicy::UsesDemand() const
{
    return true;
}

bool
SteeringPolicy::IsStateless() const
{
    return false;
}

void
SteeringPolicy::CheckSettings(const SteeringProblem&, Results&) const
{
}

void
SteeringPolicy::SetChangeCallback(std::function<void()> callback)
{
    m_onChange = std::move(callback);
}

void
SteeringPolicy::NotifyChanged()
{
    if (m_onChange)
    {
        m_onChange();
    }
}

TypeId
NoPolicy::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<NoPolicy, SteeringPolicy>("NoPolicy");
    return tid;
}

Circuits
NoPolicy::Solve(const SteeringProblem& problem)
{
    return problem.current;
}

bool
NoPolicy::UsesDemand() const
{
    return false;
}

TypeId
FunctionPolicy::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::FunctionPolicy")
                            .SetParent<SteeringPolicy>()
                            .SetGroupName("Photonic");
    return tid;
}

FunctionPolicy::FunctionPolicy(std::function<Circuits(const SteeringProblem&)> solve)
    : m_solve(std::move(solve))
{
}

Circuits
FunctionPolicy::Solve(const SteeringProblem& problem)
{
    return m_solve(problem);
}

} // namespace ns3::photonic
