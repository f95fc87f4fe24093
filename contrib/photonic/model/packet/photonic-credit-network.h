// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CREDIT_NETWORK_H
#define PHOTONIC_CREDIT_NETWORK_H

#include "photonic-data-plane.h"
#include "photonic-event-list.h"

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-link-clock.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-network-graph.h"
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
 * A link that is down sends nothing, and what is on it arrives. A packet that a failure leaves
 * with no way on is handed back to its host at no cost, and sent again.
 *
 * It uses the fabric's graph and routes but not its Ethernet queues, so the two kinds of traffic
 * cannot share a run.
 */
class CreditNetwork : public Carrier, public DataPlane
{
  public:
    /// The fabric around it, all of which has to outlive it.
    struct Context
    {
        const Wiring& wiring;  ///< Ports and switches.
        DataRate rate;         ///< Of every link, if there is no graph.
        Time delay;            ///< Likewise.
        LinkRecorder& links;   ///< Records the load.
        PacketStats& stats;    ///< Records deliveries.
        StallObserver* stalls; ///< Hears of delays; may be null.
        /// Counts the packets that enter the network; may be empty.
        std::function<void(uint32_t source, uint32_t destination, uint32_t bytes)> meter;
        NetworkGraph* graph{nullptr}; ///< The links; if null, the wiring's are read.
    };

    /// @param context the fabric @param settings sizes of packets and buffers
    CreditNetwork(Context context, const CreditSettings& settings);

    /// @return the packets that the largest buffer holds
    uint32_t GetCredits() const;
    /// @return the most packets that any buffer has held, counted apart from the credits
    uint32_t GetPeakOccupancy() const;
    /// @return the virtual channels that have been needed
    uint32_t GetVirtualChannels() const;
    /// @return the packets that were handed back to their hosts
    uint64_t GetResentPackets() const;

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
        uint64_t waiting;  ///< The packets that they will make.
        uint64_t missing;  ///< Packets that have not arrived.
        uint32_t placing;  ///< Counts the times that this entry was given to ports.
        bool isSent;       ///< Whether every packet has left once.
    };

    /// A message's place in the line at a host's port.
    struct Turn
    {
        uint32_t message; ///< An index into m_messages.
        uint32_t placing; ///< The turn is void unless the message still has this number.
        uint32_t path;    ///< What its packets' headers start with.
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

    /// One virtual channel of an input at which packets wait.
    struct InputLane
    {
        uint32_t head{NONE};   ///< The first packet behind the one that asks for an output.
        uint32_t tail{NONE};   ///< The last.
        uint32_t output{NONE}; ///< The port that is asked for, if one is.
        bool isTaken{false};   ///< Whether a packet is at the front.
    };

    /// What links with the same rate and delay share.
    struct LinkKind
    {
        WireClock clock; ///< Their rate.
        Ticks delay;     ///< Their delay.
        bool isExact;    ///< Whether a byte takes a whole number of steps.
    };

    static constexpr uint8_t BUSY = 1; ///< In Port::blocks: it is transmitting.
    static constexpr uint8_t DOWN = 2; ///< In Port::blocks: its link is down.

    /// A port.
    struct Port
    {
        uint32_t node;        ///< Its host or switch.
        uint32_t peer;        ///< The port that it sends to.
        uint32_t upstream;    ///< The port that sends to it.
        uint32_t link;        ///< Its link in the recorder.
        uint32_t waiting;     ///< Packets in its lanes.
        uint16_t rank;        ///< Of its link.
        uint16_t inputRank;   ///< Of the link that ends here.
        uint16_t turn;        ///< The virtual channel that it served last.
        uint8_t blocks;       ///< Why it cannot send: a sum of BUSY and DOWN.
        bool reachesSink : 1; ///< Whether its peer is a sink.
        bool isSink : 1; ///< Whether it is of a host that forwards nothing, and needs no credits.
        bool isHostsTurn : 1; ///< Whether its own host goes before the packets that it forwards.
        bool isFeeding : 1;   ///< Whether a packet is leaving its input queues.
        uint32_t kind;        ///< An index into m_kinds.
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

    /// A credit that travels apart from any packet reaches its sender, or a place is given up.
    struct Refund
    {
        Ticks time;       ///< When.
        uint32_t input;   ///< The port whose buffer it is for.
        uint16_t channel; ///< Its virtual channel.
        bool isCredit;    ///< Whether it is the credit, and not the place.
    };

    /// A transmission that is not recorded yet.
    struct Load
    {
        Ticks end;      ///< It began now.
        uint32_t link;  ///< In the recorder.
        uint32_t bytes; ///< On the wire.
    };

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
    /// Start the next packet of a host. @return whether there was one, and a credit for it
    bool Inject(uint32_t port);
    /// Put a message in line at the ports by which it leaves its host.
    void Place(uint32_t message);
    /// Put a packet on a port's link.
    void Send(uint32_t port, uint32_t channel, const Cell& cell, uint32_t endedMessage);
    /// @param departure the event
    void HandleDeparture(const Departure& departure);
    /// @param arrival the event
    void HandleArrival(Arrival arrival);
    /// @param refund the event
    void HandleRefund(const Refund& refund);
    /// A port's sender learns of a free place in its buffer.
    void AddCredit(uint32_t input, uint32_t channel);
    /// Have that happen a link's delay after a time.
    void ReturnCredit(uint32_t input, uint16_t channel, Ticks time);
    /// Forward a packet that has sat out its switch's latency, unless it has to wait at its input.
    void Admit(const Cell& cell);
    /// Route a packet that is in a switch's buffer, and send or queue it.
    void Forward(Cell cell);
    /// Hold a packet that has no route, or hand it back to its host.
    void HandleUnroutable(const Cell& cell);
    /// Hand a packet to its host.
    void Deliver(const Cell& cell);
    /// Add a virtual channel to every port, or as many as lie side by side.
    void AddChannel();
    /// Add a packet to a list that has a first and a last.
    void Append(uint32_t& head, uint32_t& tail, const Cell& cell);
    /// @return the packet that a list's entry names, which is removed
    Cell Unlink(uint32_t& entry);
    /// @return the first packet of a lane, which is removed
    Cell Dequeue(uint32_t port, uint32_t channel);

    /// @return the channel, of those side by side from a first, with most credits at a port
    uint32_t FindRoomiest(uint32_t port, uint32_t first);
    /// Start the first packet that asks for a port, has a credit, and whose input is idle.
    void ServeInputs(uint32_t port);
    /// The packet at the front of an input queue has gone.
    void AdvanceInput(uint32_t input, uint32_t channel);

    /// @return the context's graph, or else a new one of its wiring
    NetworkGraph& FindGraph();
    /// Work out the size of each port's buffer.
    void SizeBuffers();
    /// Read the link of a port, by its number in the graph.
    void ReadLink(uint32_t number);
    /// The same, during the run.
    void FollowLink(uint32_t number);
    /// Hold the packets that wait for a port until ReleaseHeld.
    void HoldQueue(uint32_t port);

    /// @return one virtual channel of a port
    Lane& GetLane(uint32_t port, uint32_t channel)
    {
        return m_lanes[channel * m_ports.size() + port];
    }

    /// The queues of one switch, for adaptive routing.
    class Probe : public QueueProbe
    {
      public:
        /// @param ports the switch's
        explicit Probe(const Port* ports)
            : m_ports(ports)
        {
        }

        bool HasBacklog(uint32_t port) const override
        {
            return m_ports[port].waiting > 0;
        }

      private:
        const Port* m_ports; ///< The switch's.
    };

    Context m_context;                        ///< The fabric.
    std::unique_ptr<NetworkGraph> m_ownGraph; ///< If the context has none.
    NetworkGraph& m_graph;                    ///< The links.
    CreditSettings m_settings;                ///< With the largest buffer as its credits.
    uint32_t m_hosts;                         ///< The first nodes are hosts.
    uint16_t m_hopLimit;           ///< A packet that crosses more switches is going in circles.
    bool m_hasMixedDelays{false};  ///< Whether links differ in their delays.
    Ticks m_now{0};                ///< The simulator's time.
    Ticks m_nextRun{INT64_MAX};    ///< When Run is scheduled for.
    uint32_t m_channels{0};        ///< Virtual channels so far.
    uint32_t m_peakOccupancy{0};   ///< Of any buffer.
    uint64_t m_resent{0};          ///< Packets handed back to their hosts.
    std::vector<Port> m_ports;     ///< By node, so that the hosts' come first.
    std::vector<LinkKind> m_kinds; ///< Those that there have been.
    std::map<std::pair<uint64_t, Ticks>, uint32_t> m_kindOf; ///< By rate and delay.
    std::vector<LinkClock> m_clocks;       ///< By port, for links whose kind is not exact.
    std::vector<uint32_t> m_places;        ///< By port, the packets that its buffer holds.
    std::vector<uint32_t> m_firstPort;     ///< Of each node.
    std::vector<PacketSwitch*> m_switches; ///< By node; null for a host with one way.
    std::vector<Ticks> m_latencies;        ///< By node.
    std::vector<uint32_t> m_numberOf;      ///< By port of the graph, its place in m_ports.
    std::vector<Lane> m_lanes;             ///< By virtual channel, then by port.
    std::vector<InputLane> m_inputs;       ///< Likewise, if packets wait at inputs.
    std::vector<Ring<Turn>> m_turns;       ///< By host's port, the messages that wait for it.
    std::vector<Message> m_messages;       ///< A pool.
    std::vector<uint32_t> m_freeMessages;  ///< Its unused entries.
    std::vector<Cell> m_cells;             ///< A pool for the packets in queues.
    std::vector<uint32_t> m_freeCells;     ///< Its unused entries.
    std::vector<Cell> m_held;              ///< Packets that wait for a route.
    std::vector<Load> m_loads;             ///< Not recorded yet.
    EventList<Departure> m_departures;     ///< Pending events.
    EventList<Arrival> m_arrivals;         ///< Pending events.
    EventList<Lookup> m_lookups;           ///< Pending events.
    EventList<Refund> m_refunds;           ///< Pending events.
    OutageObserver* m_observer{nullptr};   ///< Hears of held packets.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CREDIT_NETWORK_H
