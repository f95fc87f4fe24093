// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STATIONS_H
#define PHOTONIC_STATIONS_H

#include "ns3/channel.h"
#include "ns3/photonic-ethernet-device.h"

#include <functional>
#include <map>

namespace ns3::photonic
{

/**
 * Makes an optical fabric one Ethernet segment, by finding its ports from MAC addresses. Light
 * goes to one output, so a frame for a group or an unknown address is copied to each other port.
 */
class Stations
{
  public:
    /// Queues a frame for a port. It returns false if it has dropped the frame.
    using Sender = std::function<bool(uint32_t output, const EthernetFrame& frame)>;

    /// @param fabric has its devices in the order of their ports, and outlives this
    explicit Stations(const Channel& fabric);

    /// Give a sender the frame or its copies. @return whether it queued any
    bool Send(uint32_t input, const EthernetFrame& frame, const Sender& sender);

  private:
    const Channel& m_fabric;                  ///< The fabric.
    std::map<Mac48Address, uint32_t> m_ports; ///< Those of its devices, and of senders behind them.
};

} // namespace ns3::photonic

#endif // PHOTONIC_STATIONS_H
