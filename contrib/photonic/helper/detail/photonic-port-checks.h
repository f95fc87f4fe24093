// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PORT_CHECKS_H
#define PHOTONIC_PORT_CHECKS_H

#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/**
 * Warn of the settings of ports and switches that the transports do not put to use.
 * @param topology which has packet switches
 * @param traits of all transports together
 * @param isMixed whether TCP and RoCE share the network
 */
void WarnOfIdlePortSettings(const Topology& topology, const TransportTraits& traits, bool isMixed);

/// The same for the values that single links have, which are known once the network is built.
void WarnOfIdleLinkSettings(Topology& topology, const TransportTraits& traits);

} // namespace ns3::photonic

#endif // PHOTONIC_PORT_CHECKS_H
