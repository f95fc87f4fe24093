// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CREDIT_NETWORK_H
#define PHOTONIC_CREDIT_NETWORK_H

#include "photonic-data-plane.h"
#include "photonic-event-list.h"

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-packet-stats.h"
#include "ns3/photonic-stall-observer.h"

#include <functional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The lossless transport on a packet fabric: packets with credit-based flow control.
 *
 * A switch has a buffer of a few packets for each input link and virtual channel, and a sender
 * needs a credit for a place in it. A packet is stored whole, is routed after the switch's latency,
 * and keeps its place until it has left; the credit then takes one link delay to return, out of
 * band. A packet moves to the next virtual channel whenever its next link does not outrank its
 * last, so no buffers wait for each other in a cycle. A host sends its transfers in turn, a packet
 * of each.
 *
 * It uses the fabric's wiring and routes but not its Ethernet queues, so the two kinds of traffic
 * cannot share a run.
 */
class CreditNetwork : public Carrier, public DataPlane
{
  public:
    /// The fabric around it, all of which has to outlive it.
    struct Context
    {
        const Wiring& wiring;  ///< Ports and switches.
        DataRate rate;         ///< Of every link.
        Time delay;            ///< Of every link.
        LinkRecorder& links;   ///< Records the load.
        PacketStats& stats;    ///< Records deliveries.
        StallObserver* stalls; ///< Hears of delays; may be null.
        /// Counts the packets that enter the network; may be empty.
        std::function<void(uint32_t source, uint32_t destination, uint32_t bytes)> meter;
    };

    /// @param context the fabric @param settings sizes of packets and buffers
    CreditNetwork(Context context, const CreditSettings& settings);

    /// @return the packets that a buffer holds
    uint32_t GetCredits() const;
    /// @return the most packets that any buffer has held, counted apart from the credits
    uint32_t GetPeakOccupancy() const;
    /// @return the virtual channels that have been needed
    uint32_t GetVirtualChannels() const;

    void Carry(const Transfer& transfer) override;

    OutageMode Prepare(OutageMode mode, OutageObserver& observer) override;
    Time Drain(uint32_t port) override;
    void Interrupt(uint32_t port, uint32_t newPeer) override;
    void Resume(uint32_t port) override;
    void ReleaseHeld() override;

  private:
    static constexpr uint32_t NONE = UINT32_MAX; ///< The end of a list, or no port.

    /// A transfer that is under way.
    struct Message
    {
        Transfer transfer; ///< What was asked for.
        uint64_t unsent;   ///< Bytes not yet in packets.
        uint64_t missing;  ///< Packets that have not arrived.
    };

    /// A packet.
    struct Cell
    {
        Ticks departure;    ///< When it began to leave its host.
        RouteHeader header; ///< Where it goes.
        uint32_t message;   ///< An index into m_messages.
        uint32_t payload;   ///< Its bytes.
        uint32_t input;     ///< The port whose buffer holds it, or NONE at its host.
        uint16_t channel;   ///< The virtual channel of that buffer.
        uint16_t hops;      ///< The switches that it has reached.
        uint32_t next;      ///< The packet behind it in a queue.
    };

    /// One virtual channel of a port.
    struct Lane
    {
        uint32_t head{NONE};   ///< The first packet that waits to be sent.
        uint32_t tail{NONE};   ///< The last.
        uint32_t credits{0};   ///< Free places in this port's input buffer, as its sender knows.
        uint32_t occupancy{0}; ///< Packets in that buffer.
    };

    /// A port.
    struct Port
    {
        uint32_t node;      ///< Its host or switch.
        uint32_t peer;      ///< The port that it sends to.
        uint32_t upstream;  ///< The port that sends to it.
        uint32_t link;      ///< Its link in the recorder.
        uint32_t waiting;   ///< Packets in its lanes.
        uint16_t rank;      ///< Of its link.
        uint16_t inputRank; ///< Of the link that ends here.
        uint16_t turn;      ///< The virtual channel that it served last.
        bool isBusy;        ///< Whether it is transmitting.
        bool reachesHost;   ///< Whether its peer is a host, which needs no credits.
    };

    /// A port has finished transmitting.
    struct Departure
    {
        Ticks time;       ///< When.
        uint32_t port;    ///< Which.
        uint32_t input;   ///< The buffer that the packet has left, or NONE.
        uint32_t channel; ///< Its virtual channel.
        uint32_t message; ///< The message whose last packet has left its host, or NONE.
    };

    /// A packet reaches a port; at the same time the credit for its last place reaches its sender.
    struct Arrival
    {
        Ticks time;       ///< When.
        uint32_t port;    ///< Where.
        uint32_t channel; ///< On which virtual channel.
        Cell cell;        ///< The packet, which still names its last place.
    };

    /// A packet has sat out its switch's latency.
    struct Lookup
    {
        Ticks time; ///< When.
        Cell cell;  ///< The packet.
    };

    /// A transmission that is not recorded yet.
    struct Load
    {
        Ticks end;      ///< It began now.
        uint32_t link;  ///< In the recorder.
        uint32_t bytes; ///< On the wire.
    };

    class Probe;

    /// Handle the events of this instant.
    void Run();
    /// Bring into the cache what the coming departures will touch.
    void PrefetchDepartures();
    /// The same for the coming arrivals.
    void PrefetchArrivals();
    /// Record this instant's transmissions. In a batch, their cache misses overlap.
    void RecordLoads();
    /// End this instant's work, and make sure that Run is called for the next event.
    void ScheduleRun();
    /// Start a packet if the port is free and has one with a credit.
    void Serve(uint32_t port);
    /// Start the next packet of a host.
    void Inject(uint32_t port);
    /// Put a packet on a port's link.
    void Send(uint32_t port, uint32_t channel, const Cell& cell, uint32_t endedMessage);
    /// @param departure the event
    void HandleDeparture(const Departure& departure);
    /// @param arrival the event
    void HandleArrival(Arrival arrival);
    /// Route a packet that is in a switch's buffer, and send or queue it.
    void Forward(Cell cell);
    /// Hand a packet to its host.
    void Deliver(const Cell& cell);
    /// Add a virtual channel to every port.
    void AddChannel();
    /// @return the first packet of a lane, which is removed
    Cell Dequeue(uint32_t port, uint32_t channel);

    /// @return one virtual channel of a port
    Lane& GetLane(uint32_t port, uint32_t channel)
    {
        return m_lanes[channel * m_ports.size() + port];
    }

    Context m_context;                 ///< The fabric.
    CreditSettings m_settings;         ///< With the credits worked out.
    WireClock m_clock;                 ///< The links' rate.
    Ticks m_delay;                     ///< Of a link.
    Ticks m_latency;                   ///< Of a switch.
    uint16_t m_hopLimit;               ///< A packet that crosses more switches is going in circles.
    Ticks m_now{0};                    ///< The simulator's time.
    Ticks m_nextRun{INT64_MAX};        ///< When Run is scheduled for.
    uint32_t m_channels{0};            ///< Virtual channels so far.
    uint32_t m_peakOccupancy{0};       ///< Of any buffer.
    std::vector<Port> m_ports;         ///< By node, so that a host's port has the host's number.
    std::vector<uint32_t> m_firstPort; ///< Of each node.
    std::vector<uint32_t>
        m_numberOf;            ///< Each port's place in m_ports, by its number in the wiring.
    std::vector<Lane> m_lanes; ///< By virtual channel, then by port.
    std::vector<Ring<uint32_t>> m_turns;  ///< Each host's messages that have bytes to send.
    std::vector<Message> m_messages;      ///< A pool.
    std::vector<uint32_t> m_freeMessages; ///< Its unused entries.
    std::vector<Cell> m_cells;            ///< A pool for the packets in queues.
    std::vector<uint32_t> m_freeCells;    ///< Its unused entries.
    std::vector<Cell> m_held;             ///< Packets that wait for a route.
    std::vector<Load> m_loads;            ///< Not recorded yet.
    EventList<Departure> m_departures;    ///< Pending events.
    EventList<Arrival> m_arrivals;        ///< Pending events.
    EventList<Lookup> m_lookups;          ///< Pending events.
    OutageObserver* m_observer{nullptr};  ///< Hears of held packets.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CREDIT_NETWORK_H
