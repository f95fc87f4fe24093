// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OBLIVIOUS_POLICIES_H
#define PHOTONIC_OBLIVIOUS_POLICIES_H

#include "photonic-steering-policy.h"

namespace ns3::photonic
{

/**
 * @param problem the network
 * @param step how far the matchings have turned
 * @return circuits in which successive uplinks reach successive pods. In a fat tree the turn
 * includes a pod itself; in a dragonfly, where that circuit is useless, it does not. Duplex
 * circuits go through the rounds of a tournament in which each pod meets every other.
 */
Circuits SpreadEvenly(const SteeringProblem& problem, uint32_t step);

/// The circuits that the user names, or else an even spread.
class FixedPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Circuits Solve(const SteeringProblem& problem) override;
    void Check(const SteeringProblem& problem) const override;
    bool UsesDemand() const override;
    bool IsStateless() const override;

  private:
    Circuits m_circuits; ///< What the user names.
};

/// A round robin that ignores the demand: each call turns every matching by one pod.
class RotorPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Circuits Solve(const SteeringProblem& problem) override;
    bool UsesDemand() const override;
    void CheckSettings(const SteeringProblem& problem, Results& results) const override;

  private:
    uint32_t m_step{0}; ///< The calls so far.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OBLIVIOUS_POLICIES_H
