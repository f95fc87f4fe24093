// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PLAIN_QUEUES_H
#define PHOTONIC_PLAIN_QUEUES_H

#include "ns3/photonic-steering-controller.h"
#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/// @return whether frames wait in the ports of packet switches, and not in queues by destination
inline bool
HasPlainQueues(const Topology& topology)
{
    return dynamic_cast<SteeringController*>(topology.GetCircuitControl()) != nullptr;
}

} // namespace ns3::photonic

#endif // PHOTONIC_PLAIN_QUEUES_H
