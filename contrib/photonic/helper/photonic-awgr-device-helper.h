// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_DEVICE_HELPER_H
#define PHOTONIC_AWGR_DEVICE_HELPER_H

#include "photonic-awgr-helper.h"
#include "photonic-device-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Puts nodes on a network of buffered AWGRs of any shape, which to them is one Ethernet segment.
 */
class AwgrDeviceHelper : public DeviceHelper
{
  public:
    /// @param network a torus, a tree or an AwgrGraphHelper, which is not installed yet
    explicit AwgrDeviceHelper(Ptr<AwgrHelper> network);

    /// Set an attribute of the network, such as `Channels`. @throws InputError
    void SetChannelAttribute(const std::string& name, const AttributeValue& value);

    /// Build the network, with node n as its host n. @return the devices @throws InputError
    NetDeviceContainer Install(const NodeContainer& nodes) const;

  private:
    Ptr<AwgrHelper> m_network; ///< The switches and their settings.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_DEVICE_HELPER_H
