// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DEVICE_HELPER_H
#define PHOTONIC_DEVICE_HELPER_H

#include "ns3/net-device-container.h"
#include "ns3/node-container.h"
#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-factories.h"
#include "ns3/trace-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The base of the helpers that put devices on a user's own nodes, as PointToPointHelper does.
 * Their devices are ordinary Ethernet stations, with ARP and any addresses. EnablePcap and
 * EnableAscii stamp frames in nanoseconds, and take any of the module's Ethernet devices.
 */
class DeviceHelper : public PcapHelperForDevice, public AsciiTraceHelperForDevice
{
  public:
    /// Set an attribute of the devices that are installed from now on. @throws InputError
    void SetDeviceAttribute(const std::string& name, const AttributeValue& value);

  protected:
    /// @param device the class of its devices
    explicit DeviceHelper(TypeId device);

    /// @return a new device on a node
    Ptr<EthernetDevice> AddDevice(Ptr<Node> node) const;

    Factories m_factories; ///< The attributes of all that it makes.

  private:
    void EnablePcapInternal(std::string prefix,
                            Ptr<NetDevice> device,
                            bool isPromiscuous,
                            bool isExplicitFilename) override;
    void EnableAsciiInternal(Ptr<OutputStreamWrapper> stream,
                             std::string prefix,
                             Ptr<NetDevice> device,
                             bool isExplicitFilename) override;

    TypeId m_device; ///< The class of its devices.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DEVICE_HELPER_H
