// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SMALL_QUEUE_H
#define PHOTONIC_SMALL_QUEUE_H

#include "ns3/photonic-units.h"
#include "ns3/ptr.h"

#include <list>

namespace ns3::photonic
{

class ProfiledTcpSocket;

/**
 * @ingroup photonic
 * Keeps a host's sockets from queueing more than a few frames at its device, and lets them take
 * turns, as TCP small queues and fair queueing do in Linux. Otherwise acknowledgements wait behind
 * whole windows of data, and an exchange in both directions cannot fill the link.
 *
 * It reckons the device's backlog from the host's rate, so it works with any device.
 */
class SmallQueue
{
  public:
    SmallQueue();
    ~SmallQueue();

    /// Start to limit the backlog. @param rate the host's @param mtu its device's
    void Enable(DataRate rate, uint32_t mtu);
    /// Note that an IPv4 packet of this size goes to the device.
    void Add(uint32_t bytes);

    /**
     * Ask to send a segment of new data.
     * @return true, or false if the socket has to wait for its TakeTurn to be called
     */
    bool Admit(ProfiledTcpSocket* socket);

    /// Forget the sockets that wait.
    void Clear();

  private:
    /// @return whether the backlog is below its limit
    bool HasRoom() const;
    /// Have Serve called when half the limit is left.
    void ScheduleServe();
    /// Give turns until the backlog is at its limit.
    void Serve();

    WireClock m_clock;                           ///< The host's rate.
    Ticks m_limit{0};                            ///< The longest backlog; 0 for no limit.
    Ticks m_busyUntil{0};                        ///< When the backlog will have left.
    std::list<Ptr<ProfiledTcpSocket>> m_waiting; ///< In the order of their turns.
    const ProfiledTcpSocket* m_served{nullptr};  ///< Whose turn it is.
    uint32_t m_quota{0};                         ///< The segments left in that turn.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SMALL_QUEUE_H
