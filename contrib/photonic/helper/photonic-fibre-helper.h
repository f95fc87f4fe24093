// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FIBRE_HELPER_H
#define PHOTONIC_FIBRE_HELPER_H

#include "photonic-device-helper.h"

#include "ns3/ipv4-interface-container.h"
#include "ns3/photonic-ethernet-port.h"
#include "ns3/photonic-transceiver.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Lays fibres: a full-duplex link between two nodes, or a single fibre between optical parts.
 */
class FibreHelper : public DeviceHelper
{
  public:
    FibreHelper();

    /// Set an attribute of the WdmChannels that are laid from now on. @throws InputError
    void SetChannelAttribute(const std::string& name, const AttributeValue& value);

    /// Give two nodes an EthernetPort each, and a fibre each way. @return the ports
    NetDeviceContainer Install(Ptr<Node> a, Ptr<Node> b) const;
    /// The same. @throws InputError unless there are two nodes
    NetDeviceContainer Install(const NodeContainer& nodes) const;

    /// @return a new fibre from one part to another
    Ptr<WdmChannel> Connect(const OpticalOutput& from, const OpticalInput& to) const;
    /// @return a new fibre from a part, whose other end is for OcsDevice::AddPort
    Ptr<WdmChannel> From(const OpticalOutput& from) const;
    /// @return a new fibre to a part, whose other end is for OcsDevice::AddPort
    Ptr<WdmChannel> To(const OpticalInput& to) const;
};

/**
 * @ingroup photonic
 * Gives nodes EthernetPorts with Transceivers, which a FibreHelper then connects to other parts.
 */
class TransceiverHelper : public DeviceHelper
{
  public:
    TransceiverHelper();

    /// Set an attribute of the Transceivers that are made from now on. @throws InputError
    void SetTransceiverAttribute(const std::string& name, const AttributeValue& value);

    /// Give each node a port with a transceiver. @return the ports
    NetDeviceContainer Install(const NodeContainer& nodes) const;
    /// Give one node a port with a transceiver. @return the port
    NetDeviceContainer Install(Ptr<Node> node) const;
    /// Plug a transceiver into a port without fibres, such as a switch's. @throws InputError
    Ptr<Transceiver> Plug(Ptr<EthernetPort> port) const;

    /// @return the transceiver that is aggregated to a port @throws InputError if none is
    static Ptr<Transceiver> Get(Ptr<NetDevice> port);

    /**
     * Tell the interfaces of a subnet each other's MAC addresses for good. This is for lasers or
     * rings that are tuned: an ARP request reaches only the one receiver that its light does.
     */
    static void FillArpCaches(const Ipv4InterfaceContainer& subnet);
};

} // namespace ns3::photonic

#endif // PHOTONIC_FIBRE_HELPER_H
