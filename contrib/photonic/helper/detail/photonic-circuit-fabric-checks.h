// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CIRCUIT_FABRIC_CHECKS_H
#define PHOTONIC_CIRCUIT_FABRIC_CHECKS_H

#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/// Warn of what a fabric without packet switches cannot record.
inline void
WarnOfQueueRecords(const Topology& topology)
{
    const auto results = topology.GetResults();
    results->WarnIfSet(*results, {"Queues"}, "this network has no packet switches");
}

/// Warn of the settings of a fabric's Ethernet devices, for a run that sends them no frames.
inline void
WarnOfIdleDevices(const Topology& topology, TypeId device)
{
    const std::string why = "the lossless transport sends no Ethernet frames";
    const auto results = topology.GetResults();
    results->WarnIfSet(*topology.GetFactories().Create(device), {"Mtu", "HostQueueSize"}, why);
    results->WarnIfSet(*results, {"Pcap", "Tcp"}, why);
}

} // namespace ns3::photonic

#endif // PHOTONIC_CIRCUIT_FABRIC_CHECKS_H
