// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STEERING_POLICY_H
#define PHOTONIC_STEERING_POLICY_H

#include "photonic-steering-problem.h"

#include "ns3/object.h"

#include <functional>

namespace ns3::photonic
{

class Results;

/**
 * @ingroup photonic
 * Decides the circuits. The controller checks the answer, and joins up the groups of a dragonfly
 * if it would leave them apart.
 */
class SteeringPolicy : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return the circuits that are wanted now
    virtual Circuits Solve(const SteeringProblem& problem) = 0;

    /// Check the attributes against a network, whose demand is unknown. @throws InputError
    virtual void Check(const SteeringProblem& problem) const;
    /// @return whether Solve reads the demand, which otherwise is not worked out
    virtual bool UsesDemand() const;
    /**
     * @return whether the answer follows from the problem and the attributes alone, so that
     * periodic ticks can be left out while those stay the same. By default it does not.
     */
    virtual bool IsStateless() const;
    /**
     * Warn of attributes that can do nothing on a network, and of answers that it cannot take.
     * @param problem the network; isLive says whether the policy may be asked under traffic
     * @param results where warnings go
     */
    virtual void CheckSettings(const SteeringProblem& problem, Results& results) const;

    /// Have a function called when a stateless policy may have another answer. For the controller.
    void SetChangeCallback(std::function<void()> callback);
    /// Say that an attribute has changed.
    void NotifyChanged();

  private:
    std::function<void()> m_onChange; ///< See SetChangeCallback.
};

/// The policy "none". A fat tree is then built without OCSs.
class NoPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Circuits Solve(const SteeringProblem& problem) override;
    bool UsesDemand() const override;
};

/// A policy made of a function, for a scratch program or for Python.
class FunctionPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @param solve what Solve calls
    explicit FunctionPolicy(std::function<Circuits(const SteeringProblem&)> solve);

    Circuits Solve(const SteeringProblem& problem) override;

  private:
    std::function<Circuits(const SteeringProblem&)> m_solve; ///< What Solve calls.
};

} // namespace ns3::photonic

#endif // PHOTONIC_STEERING_POLICY_H
