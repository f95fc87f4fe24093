// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MAX_WEIGHT_POLICY_H
#define PHOTONIC_MAX_WEIGHT_POLICY_H

#include "photonic-steering-policy.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Algorithm 1 of Michelogiannakis et al. 2019. One OCS after another gets the matching of the
 * greatest weight, where a pair of pods weighs its demand divided by its links so far plus one.
 * That is a greedy way to maximise the sum of demand times H(links), H being the harmonic number.
 * On a duplex OCS a pair weighs its demand in both directions.
 */
class MaxWeightPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Circuits Solve(const SteeringProblem& problem) override;
    bool IsStateless() const override;
    void CheckSettings(const SteeringProblem& problem, Results& results) const override;

  protected:
    /// @return whether each ToR index is a problem of its own
    virtual bool SplitsByTor() const;

  private:
    /// @return the circuits by Algorithm 1, whatever they gain
    Circuits Match(const SteeringProblem& problem) const;
    /// @return the sum of demand times H(links)
    double Score(const SteeringProblem& problem, const Circuits& circuits) const;

    double m_threshold; ///< The least relative gain that is worth an outage.
    uint64_t m_minGain; ///< The least absolute one, in bytes.
};

/// Algorithm 1 with a demand matrix for each ToR index, since a ToR can use only its own uplinks.
class PerTorPolicy : public MaxWeightPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  private:
    bool SplitsByTor() const override;
};

} // namespace ns3::photonic

#endif // PHOTONIC_MAX_WEIGHT_POLICY_H
