// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_SWITCH_H
#define PHOTONIC_PACKET_SWITCH_H

#include "photonic-ethernet-port.h"

#include "ns3/photonic-route-table.h"

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

namespace ns3::photonic
{

class SharedBuffer;

/**
 * @ingroup photonic
 * A store-and-forward switch with output queues and no IP stack. It forwards by host number,
 * and spreads flows over equal ways by a hash that is salted for each switch. Among ports with
 * ARP (see EthernetDevice::EnableArp) it is a learning bridge, with no spanning tree.
 */
class PacketSwitch : public Object, private QueueProbe
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// What stays together on one way.
    enum Unit
    {
        AUTO,
        FLOW,
        FLOWLET,
        PACKET
    };

    PacketSwitch();
    ~PacketSwitch() override;

    /// Add a port, which must belong to a node. @return its number, counted from 0
    uint32_t AddPort(Ptr<EthernetPort> port);
    /// @return a port
    Ptr<EthernetPort> GetPort(uint32_t number) const;
    /// @return the number of ports
    uint32_t GetPortCount() const;
    /// @return the time from a frame's arrival until it may leave
    Time GetLatency() const;

    /// @return what stays together on one way
    Unit GetUnit() const;

    /// Give every port a queue for each priority, which are served as PriorityWeights says.
    void UsePriorities();

    /**
     * Make this the inside of a host with several ports. What the host sends is routed to one of
     * them, what arrives for it is delivered, and other frames are forwarded.
     * @param host the host, on whose node this switch has to be
     * @return the one device, already on that node, that IP and the transports use
     */
    Ptr<EthernetDevice> MakeHostDevice(uint32_t host);
    /// @return that device, or null
    Ptr<EthernetDevice> GetHostDevice() const;

    /// @return the table that is used unless another router is set
    RouteTable& GetRouteTable();
    /// Use another router, which has to outlive the run.
    void SetRouter(Router* router);
    /// @return the router in use
    Router* GetRouter() const;
    /// @return the rule, which may be null until a choice is made
    Ptr<RoutingRule> GetRule() const;
    /// Choose among ways by this rule, which several switches may share, and not by "shortest".
    void SetRule(Ptr<RoutingRule> rule);
    /// Choose for each packet, unless a unit was named. For traffic that tolerates reordering.
    void PreferSpraying();
    /// Forget the flows' choices, since the routes have changed.
    void NotifyRoutesChanged();

    /// @return the port that leads to a destination, or NO_PORT
    uint32_t Route(RouteHeader& header, const QueueProbe& queues)
    {
        return m_router->Route(header, *this, queues);
    }

    /// @return the index of the way that a frame takes. Routers call this.
    uint32_t Choose(const RouteHeader& header,
                    const PathOptions& options,
                    const QueueProbe& queues);

    /// Take a frame from a port.
    void Receive(Transit&& frame);
    /// Route a frame that is in the switch, and queue it.
    void Forward(Transit&& frame);
    /// Offer every routed frame, with its port, to a function, which returns true if it takes it.
    void SetDiversion(std::function<bool(uint32_t egress, Transit& frame)> diversion);
    /// Count a frame that waits outside the ports against PFC's thresholds, if its priority is
    /// lossless, until a port sends it or it is discarded. @return false if there is no room
    bool Charge(Transit& frame, uint32_t egress);
    /// Drop a frame that is in the switch, at the port that it came by.
    void Discard(const Transit& frame, DropCause cause);
    /// @return whether PFC keeps a frame's priority from being dropped here
    bool IsLossless(const Transit& frame) const;

    /**
     * Say what becomes of a frame to a host that an outage has cut off.
     * @param hosts the number of hosts; frames to other numbers have no route at any time
     * @param bytes how much may be held until ReleaseHeld; with 0 such frames are lost
     */
    void HoldUnroutable(uint32_t hosts, uint64_t bytes);
    /// Route the held frames again.
    void ReleaseHeld();

    /// Count the frames that enter the network here.
    void SetMeter(std::function<void(uint32_t source, uint32_t destination, uint32_t bytes)> meter);
    /// Report the frames that are held or lost, here and at the ports.
    void SetOutageObserver(OutageObserver* observer);
    /// Use a fixed random stream for the salt and for random choices. @return 1, the streams used
    int64_t AssignStreams(int64_t stream);

  protected:
    void NotifyConstructionCompleted() override;
    void DoDispose() override;

  private:
    class HostDevice;
    friend class EthernetPort;
    friend class FlowControlDomain;
    friend class PriorityFlowControl;
    friend class SharedBuffer;

    /// A flow's present choice.
    struct Flowlet
    {
        Ticks lastSeen;  ///< When its latest frame came.
        uint32_t option; ///< The way that it takes.
    };

    bool HasBacklog(uint32_t port) const override;
    /// Share memory among the ports, if they do not yet. @param bytes unless the user has chosen
    SharedBuffer& ShareBuffer(uint64_t bytes);

    /// @return whether a frame is for the host that this switch is inside
    bool IsForItsHost(const Transit& frame) const
    {
        return m_hostDevice && frame.header.destination == m_hostDevice->GetHost();
    }

    /// Tell that host's senders which priorities a port has paused.
    void TellSenders();
    /// Forward a frame that is addressed by MAC.
    void Bridge(Transit&& frame);
    /// Hold or drop a frame that has no route.
    void HandleUnroutable(Transit&& frame);

    Router* m_router{&m_table};                          ///< Knows the ways.
    Ptr<RoutingRule> m_rule;                             ///< Chooses among them.
    bool m_isAdaptive{false};                            ///< Whether that rule is.
    Unit m_unit;                                         ///< What stays together.
    uint64_t m_salt{0};                                  ///< Makes this switch's hash its own.
    FastRandom m_random;                                 ///< For choices that are not hashed.
    std::vector<Ptr<EthernetPort>> m_ports;              ///< By number.
    Ptr<EthernetDevice> m_hostDevice;                    ///< See MakeHostDevice.
    std::unique_ptr<SharedBuffer> m_buffer;              ///< Null if each queue has its own memory.
    std::function<bool(uint32_t, Transit&)> m_diversion; ///< See SetDiversion.
    RouteTable m_table;                                  ///< The default router.
    std::function<void(uint32_t, uint32_t, uint32_t)> m_meter; ///< See SetMeter.
    Time m_latency;                                            ///< Of every frame.
    Time m_flowletGap;                                         ///< The pause that ends a flowlet.
    std::unordered_map<uint64_t, Flowlet> m_flowlets;          ///< By destination and flow.
    std::vector<Transit> m_held;                               ///< Frames that wait for a route.
    uint64_t m_heldBytes{0};                                   ///< Their size.
    uint64_t m_holdLimit{0};                                   ///< The most that it may be.
    uint32_t m_hostCount{0};                                   ///< See HoldUnroutable.
    OutageObserver* m_observer{nullptr};                       ///< Hears of held and lost frames.
    std::optional<uint64_t> m_bufferSize; ///< The shared memory that the user chose.
    double m_bufferAlpha;         ///< The multiple of the free memory that a queue may hold.
    IntList m_weights;            ///< By priority; none for strict priority.
    bool m_usesPriorities{false}; ///< See UsePriorities.
    std::map<Mac48Address, uint16_t> m_stations; ///< The port that each was last heard on.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_SWITCH_H
