// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_ROUTING_H
#define PHOTONIC_ROTOR_ROUTING_H

#include "ns3/object.h"

#include <optional>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The queues of a ToR in a rotor network, as routing sees them. It has three for each other rack.
 */
class RotorQueues
{
  public:
    /// The kinds of frame that wait apart.
    enum Lane : uint8_t
    {
        OWN,     ///< From this rack's hosts. They are RELAYED at any other rack on their way.
        RELAYED, ///< From another rack.
        EXPRESS, ///< Of short flows, from any rack, where those are told apart.
    };

    /// One queue.
    struct Queue
    {
        Lane lane;     ///< Its kind.
        uint32_t rack; ///< Where its frames are going.
    };

    static constexpr uint32_t NO_UPLINK = UINT32_MAX; ///< There is no way at present.

    virtual ~RotorQueues() = default;

    /// @return the racks that frames of a lane wait for, the one served longest ago first
    virtual const std::vector<uint32_t>& ListWaiting(Lane lane) const = 0;
    /// @return whether a queue has a frame that fits in an uplink's slot, and at its far end
    virtual bool CanSend(Queue queue, uint32_t uplink) = 0;
    /// @return the bytes in a queue of any rack's ToR, with those on their way to it
    virtual uint64_t GetBytesAt(uint32_t tor, Queue queue) const = 0;
    /// @return the bytes that an uplink sends in the whole of its present slot
    virtual uint64_t GetSlotBytes(uint32_t uplink) const = 0;
    /// @return the uplink of a queue's first frame on a shortest way over the lit circuits
    virtual uint32_t FindShortestUplink(Queue queue) = 0;
};

/**
 * @ingroup photonic
 * Decides what a ToR sends over a circuit. It is a component.
 */
class RotorRouting : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /**
     * An uplink is free.
     * @param queues those of its ToR
     * @param uplink its number, which is that of its OCS
     * @param peer the rack that its circuit reaches
     * @return a queue for which CanSend holds, or none
     */
    virtual std::optional<RotorQueues::Queue> Choose(RotorQueues& queues,
                                                     uint32_t uplink,
                                                     uint32_t peer) const = 0;

    /// @return whether it sends short flows over several circuits that are lit together
    virtual bool UsesExpander() const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_ROUTING_H
