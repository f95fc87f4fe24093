// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SWITCH_DISC_H
#define PHOTONIC_SWITCH_DISC_H

#include "ns3/photonic-ethernet-port.h"
#include "ns3/queue-disc.h"

namespace ns3::photonic
{

/// Passes the frames of a switch's port through an ns-3 queue disc, as IP does on a host.
class SwitchDisc
{
  public:
    /// @param port the owner, on which a queue disc is installed
    explicit SwitchDisc(EthernetPort& port);

    /// Give a frame to the queue disc. @return false if it was dropped
    bool Enqueue(Transit&& frame);
    /// Empty the queue disc onto the end of a list.
    void Take(std::vector<Transit>& frames);
    /// @return the bytes that its frames will take on the wire, apart from padding
    uint64_t GetWireBytes() const;

  private:
    EthernetPort& m_port;     ///< The owner.
    Ptr<QueueDisc> m_disc;    ///< Its root queue disc.
    bool m_isDiverted{false}; ///< Whether the queue disc sends to the port's own queue.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SWITCH_DISC_H
