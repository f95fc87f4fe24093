// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_RACK_H
#define PHOTONIC_ROTOR_RACK_H

#include "../../host/detail/photonic-host-interface.h"
#include "../../network/detail/photonic-deadline.h"
#include "photonic-rotor-circuits.h"

#include "ns3/photonic-rotor-routing.h"

#include <unordered_map>

namespace ns3::photonic
{

class RotorRack;

/// The memory of a queue, which senders under flow control reserve before they send.
class Room
{
  public:
    /// @return the bytes that are queued or reserved
    uint64_t GetBytes() const
    {
        return m_bytes;
    }

    /// @return whether a frame fits into a queue of this size. An empty one takes any.
    bool Fits(uint32_t bytes, uint64_t size) const
    {
        return m_bytes == 0 || m_bytes + bytes <= size;
    }

    void Take(uint32_t bytes)
    {
        m_bytes += bytes;
    }

    /// Give bytes back, and let those who wait try again.
    void Release(uint32_t bytes);
    /// Have a host's transfer, or a ToR, called when there is more room.
    void Await(FrameSender* sender);
    /// @copydoc Await(FrameSender*)
    void Await(RotorRack* rack);

  private:
    uint64_t m_bytes{0};
    Ring<FrameSender*> m_senders;
    std::vector<RotorRack*> m_racks;
};

/// What the packet network beside the circuits carries.
enum class RotorHybrid : uint8_t
{
    NONE,
    CIRCUIT_FIRST, ///< Frames for the racks to which no circuit is lit.
    BY_SIZE,       ///< Short flows.
};

/// What the ToRs of a rotor network have in common.
struct RotorNetwork
{
    /// @return the lane in which a flow of this size starts
    RotorQueues::Lane GetLane(uint64_t flowBytes) const
    {
        return flowBytes < bulkThreshold ? RotorQueues::EXPRESS : RotorQueues::OWN;
    }

    RotorCircuits& circuits;
    Ptr<RotorRouting> routing;
    uint32_t hostsPerRack;
    RotorHybrid hybrid;
    uint64_t bulkThreshold;    ///< 0 where short flows are not told apart.
    bool hasClockError;        ///< Whether frames can be sent into the dark.
    uint64_t queueSize{0};     ///< Of each queue by destination.
    uint64_t portQueueSize{0}; ///< Of the ports that lead to hosts, and of the packet network's.
    Ticks shortestWindow{0};   ///< A longer frame could never be sent.
    bool isLossless{false};    ///< Whether every queue is under flow control.
    std::vector<std::unique_ptr<RotorRack>> racks{};
    std::vector<Room> hostRooms{}; ///< If lossless, of the port that leads to each host.
    std::vector<Room> coreRooms{}; ///< Likewise, of the packet network's port to each rack.
    uint64_t directBytes{0};       ///< Payload sent over a circuit to its own rack.
    uint64_t detourBytes{0};       ///< Payload sent over a circuit to another.
    uint64_t packetBytes{0};       ///< Payload sent into the packet network.
    uint64_t peakQueueBytes{0};
};

/**
 * The queues by destination of one ToR. They take every frame that its switch routes out of the
 * rack, and hand an uplink's port one frame at a time, while that port's circuit is lit.
 */
class RotorRack : private RotorQueues
{
  public:
    /**
     * @param network which has to outlive it
     * @param number its rack's
     * @param racks how many there are
     * @param tor a switch with ports to the hosts, to each OCS and, if any, to the packet network
     * @param clockOffset by how much its clock is ahead
     */
    RotorRack(RotorNetwork& network,
              uint32_t number,
              uint32_t racks,
              PacketSwitch& tor,
              Ticks clockOffset);

    /// @return the memory of a queue
    Room& GetRoom(Queue queue);
    /// Look for frames to send, in an event of its own.
    void Wake();
    /// There is a new schedule.
    void NotifyPlanned();
    /// @return for each rack, the bytes that wait for it, and those sent to it since the last call
    std::vector<uint64_t> TakeDemand();

  private:
    struct Backlog
    {
        Ring<Transit> frames;
        Room room;
    };

    /// What every choice reads of a queue. It is kept apart, so that all fit in a few cache lines.
    struct Head
    {
        static constexpr uint8_t UNKNOWN = UINT8_MAX;

        uint16_t frameBytes{0};  ///< Of its first frame; 0 if it is empty.
        uint8_t uplink{UNKNOWN}; ///< See FindShortestUplink; the number of uplinks for none.
    };

    struct Uplink
    {
        EthernetPort* port;
        LinkClock clock;
        Ticks busyUntil{0};
        uint32_t slot{RotorCircuits::DARK};
        uint32_t peer{0}; ///< This rack itself, if it leads nowhere or to the packet network.
        Ticks closes{0};  ///< By the true time.
        uint64_t slotBytes{0};
    };

    /// What this rack's hosts have sent of a flow.
    struct Flow
    {
        uint64_t bytes{0};
        Ticks lastSeen{0};
    };

    const std::vector<uint32_t>& ListWaiting(Lane lane) const override;
    bool CanSend(Queue queue, uint32_t uplink) override;
    uint64_t GetBytesAt(uint32_t tor, Queue queue) const override;
    uint64_t GetSlotBytes(uint32_t uplink) const override;
    uint32_t FindShortestUplink(Queue queue) override;

    /// Queue or drop a frame that has to leave the rack.
    void Accept(Transit& frame);
    /// @return the lane of a frame from one of the rack's hosts
    Lane Classify(const Transit& frame);
    /// Work out which circuits are lit by this rack's clock, and until when.
    void UpdateView();
    /// @return what FindShortestUplink remembers, for a queue that has a frame
    uint32_t SearchUplink(Queue queue);
    /// Give each free uplink a frame, if there is one for it.
    void Serve();
    /// @return what the packet network is to carry next
    std::optional<Queue> ChooseForPackets();
    /// @return the memory that a queue's first frame has to reserve at an uplink's far end, if any
    Room* FindRoomAhead(Queue queue, uint32_t uplink);
    void Send(Queue queue, uint32_t uplink);

    bool IsPacketUplink(uint32_t uplink) const
    {
        return m_network.hybrid != RotorHybrid::NONE && uplink + 1 == m_uplinks.size();
    }

    Backlog& GetBacklog(Queue queue)
    {
        return m_backlogs[queue.rack][queue.lane];
    }

    RotorNetwork& m_network;
    uint32_t m_number;
    PacketSwitch& m_tor;
    Ticks m_clockOffset;
    Ticks m_now{0};
    std::vector<Uplink> m_uplinks;
    std::vector<std::array<Backlog, 3>> m_backlogs; ///< By rack and lane.
    std::array<std::vector<Head>, 3> m_heads;       ///< By lane and rack.
    std::array<std::vector<uint32_t>, 3> m_waiting; ///< By lane; see ListWaiting.
    std::vector<uint64_t> m_sent;                   ///< See TakeDemand.
    Ticks m_viewUntil{0};                           ///< When an uplink next opens or closes.
    std::shared_ptr<Expander> m_expander;           ///< Of this view, once asked for.
    std::unordered_map<uint64_t, Flow> m_flows;     ///< By destination and hash.
    size_t m_flowsAfterPruning{0};
    uint64_t m_waitingBytes{0};         ///< In all its queues.
    QueueRecorder* m_recorder{nullptr}; ///< Takes that sum as the first uplink's queue; or null.
    Deadline<RotorRack, &RotorRack::Serve> m_timer;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_RACK_H
