// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ANNOUNCER_H
#define PHOTONIC_ANNOUNCER_H

#include "photonic-ways.h"

#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-demand.h"
#include "ns3/photonic-reconfigurer.h"

#include <memory>

namespace ns3::photonic
{

/// Tells transports of each stage of a reconfiguration, ahead of it and when it is over.
class Announcer
{
  public:
    /// What it reads of the controller, which has to outlive it.
    struct Context
    {
        const OcsLayer& layer;
        const SteeringProblem& network;
        const Demand& pods;                             ///< Says which pod a host is in.
        const std::vector<CircuitListener*>& listeners; ///< More may come during the run.
        Ways ways;  ///< Without routers, a change counts as affecting all hosts.
        Time delay; ///< Until the listeners hear.
    };

    /// Announce the stages of a reconfigurer from now on.
    Announcer(Context context, Reconfigurer& reconfigurer);

  private:
    /// Call a function of those who are told of the present stage, after the delay.
    void Tell(void (CircuitListener::*notify)(const CircuitChange&)) const;

    Context m_context;
    std::shared_ptr<CircuitChange> m_change; ///< The present stage.
    std::vector<CircuitListener*> m_told;    ///< Those who hear of it.
    uint64_t m_changes{0};                   ///< The stages so far.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ANNOUNCER_H
