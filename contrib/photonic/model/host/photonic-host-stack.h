// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_HOST_STACK_H
#define PHOTONIC_HOST_STACK_H

#include "ns3/photonic-ethernet-device.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Give a device's node ns-3's IPv4, TCP and UDP, and the address of the device's host number.
 * No queue disc is installed, so that a user is free to add one.
 */
void InstallHostStack(Ptr<EthernetDevice> device);

} // namespace ns3::photonic

#endif // PHOTONIC_HOST_STACK_H
