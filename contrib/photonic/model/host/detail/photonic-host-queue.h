// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_HOST_QUEUE_H
#define PHOTONIC_HOST_QUEUE_H

#include "ns3/net-device-queue-interface.h"
#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-ring.h"
#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/**
 * Counts the bytes that wait to leave a device, and holds its queue disc back while there is no
 * room. The frames themselves wait wherever the fabric wants them.
 */
class HostQueue
{
  public:
    /// @param device the owner
    explicit HostQueue(EthernetDevice& device);

    /// Let a queue disc be installed on the device.
    void SupportQueueDiscs();
    /// Let go of what a queue disc watches, which holds on to the device.
    void Dispose();
    /// @return whether a queue disc is installed
    bool HasDisc() const;
    /// Hold the queue disc back, if there is one.
    void StopDisc();
    /// @return whether it is held back
    bool IsDiscStopped() const;
    /// Let it go on.
    void WakeDisc();

    /// @param bytes the most that may wait
    void SetLimit(uint64_t bytes);
    /// @return the most bytes that may wait
    uint64_t GetLimit() const;

    /// @return whether there is room for a frame; if not, it has been dropped
    bool Accept(const EthernetFrame& frame);
    /// Count a frame that was accepted.
    void Add(const EthernetFrame& frame);
    /// A frame has left.
    void Remove(const EthernetFrame& frame);
    /// A frame will have left at a time, no earlier than the one before. That costs no event.
    void RemoveAt(const EthernetFrame& frame, Ticks time);

  private:
    /// A frame that is on its way out.
    struct Departure
    {
        Ticks time;     ///< When it will have left.
        uint32_t bytes; ///< Its length.
    };

    /// Stop counting the frames that have left.
    void ForgetDepartures();
    /// @return whether the longest frame would fit
    bool HasRoom() const;
    /// If the queue disc is held back, look again when the next frame has left.
    void PlanWake();
    /// Let the queue disc go on, if there is room.
    void WakeIfRoom();

    EthernetDevice& m_device;        ///< The owner.
    Ptr<NetDeviceQueue> m_discQueue; ///< What a queue disc watches.
    uint64_t m_limit{UINT64_MAX};    ///< The bytes that may wait.
    uint64_t m_queued{0};            ///< The bytes that do.
    Ring<Departure> m_departures;    ///< Those announced by RemoveAt.
    bool m_isWakePlanned{false};     ///< See PlanWake.
};

} // namespace ns3::photonic

#endif // PHOTONIC_HOST_QUEUE_H
