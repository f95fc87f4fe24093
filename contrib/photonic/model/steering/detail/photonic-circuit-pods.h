// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CIRCUIT_PODS_H
#define PHOTONIC_CIRCUIT_PODS_H

#include "ns3/photonic-demand.h"
#include "ns3/photonic-network-graph.h"

namespace ns3::photonic
{

/**
 * Pose the steering problem of a graph of any shape.
 *
 * Each node that is attached to an OCS is a pod, in the order of the nodes, and a host's traffic
 * counts for the nearest. Switches that are nearest to the same hosts, and reach each other over
 * fixed links, are one pod. The first setting has no circuits, unless the pods need some to reach
 * each other.
 * @throws InputError if an OCS is simplex, or there are too many pods
 */
SteeringProblem DescribeCircuits(const NetworkGraph& graph);

/// @return an empty demand between the pods of DescribeCircuits
Demand MakeDemand(const NetworkGraph& graph);

/// Take out of a problem the ports and fixed links of a graph that routes know to have failed.
void ApplyFailures(const NetworkGraph& graph, SteeringProblem& problem);

} // namespace ns3::photonic

#endif // PHOTONIC_CIRCUIT_PODS_H
