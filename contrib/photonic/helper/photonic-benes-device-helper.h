// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_DEVICE_HELPER_H
#define PHOTONIC_BENES_DEVICE_HELPER_H

#include "photonic-device-helper.h"

#include "ns3/photonic-benes-channel.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Puts nodes on a Benes switch, which to them is one Ethernet segment. A router among them is the
 * rack's uplink.
 */
class BenesDeviceHelper : public DeviceHelper
{
  public:
    BenesDeviceHelper();

    /// Set an attribute of the BenesChannels that are made from now on. @throws InputError
    void SetChannelAttribute(const std::string& name, const AttributeValue& value);

    /// Make a switch, with a node on each of its first ports. @throws InputError
    NetDeviceContainer Install(const NodeContainer& nodes) const;
    /// Put nodes on the next free ports of a switch. @throws InputError
    NetDeviceContainer Install(const NodeContainer& nodes, Ptr<BenesChannel> channel) const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_DEVICE_HELPER_H
