// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SMALL_QUEUE_H
#define PHOTONIC_SMALL_QUEUE_H

#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-units.h"
#include "ns3/ptr.h"

namespace ns3::photonic
{

class ProfiledTcpSocket;

/**
 * @ingroup photonic
 * A socket's way to the pacer of its host's device, which all transports share. That keeps senders
 * from queueing more than a few frames at the device, and lets them take turns.
 */
class SmallQueue
{
  public:
    SmallQueue();
    ~SmallQueue();

    /// @param device the host's; without one nothing is held back
    void SetDevice(Ptr<EthernetDevice> device);
    /// @return the number of that device's host, or NO_HOST
    uint32_t GetHost() const;

    /// Start to limit the backlog. @param rate the host's @param mtu its device's
    void Enable(DataRate rate, uint32_t mtu);
    /// Note that an IPv4 packet of this size goes to the device.
    void Add(uint32_t bytes);

    /**
     * Ask to send a segment of new data.
     * @return true, or false if the socket has to wait for its TakeTurn to be called
     */
    bool Admit(ProfiledTcpSocket* socket);

    /// Forget a socket that waits.
    void Withdraw(ProfiledTcpSocket* socket);
    /// Let go of the device.
    void Clear();

  private:
    Ptr<EthernetDevice> m_device; ///< The host's, or null.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SMALL_QUEUE_H
