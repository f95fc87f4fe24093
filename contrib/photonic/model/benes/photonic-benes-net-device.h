// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_NET_DEVICE_H
#define PHOTONIC_BENES_NET_DEVICE_H

#include "photonic-benes-channel.h"

#include "ns3/net-device-queue-interface.h"
#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A host's WDM port on a Benes switch. Frames wait by destination until a slot or a circuit takes
 * them. A frame that overhangs its slot is continued in the next one, so any slot size works.
 *
 * Add it to a node, then give it to BenesChannel::Attach.
 */
class BenesNetDevice : public EthernetDevice
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Ptr<Channel> GetChannel() const override;

    /// For the channel: this device is now on one of its ports.
    void SetChannel(Ptr<BenesChannel> channel, uint32_t port);
    /// For the channel: a frame's first byte will leave at a time.
    void NotifyTransmitBegin(const EthernetFrame& frame, Ticks time);
    /// For the channel: a frame's last byte will leave at a time.
    void NotifyTransmitEnd(const EthernetFrame& frame, Ticks time);

  private:
    bool Transmit(EthernetFrame frame) override;
    bool CarriesPlainFrames() const override;
    void DoDispose() override;

    Ptr<BenesChannel> m_channel; ///< The switch.
    uint32_t m_port{0};          ///< The port on it.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_NET_DEVICE_H
