// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_FABRIC_H
#define PHOTONIC_PACKET_FABRIC_H

#include "photonic-credit-network.h"

#include "ns3/node-container.h"
#include "ns3/photonic-factories.h"
#include "ns3/photonic-failure.h"
#include "ns3/photonic-ocs-device.h"
#include "ns3/photonic-power-meter.h"

namespace ns3::photonic
{

class FabricFailures;
class FabricPorts;
class GraphRoutes;

/**
 * @ingroup photonic
 * A running packet network: a graph, with the switches, routes and devices that are built from it.
 *
 * Ports and fibres are built when first asked for. From then on they follow the graph, and the
 * graph follows what a program does to them. As a DataPlane it stands for whichever traffic it
 * carries. A PacketFabricHelper makes one; see Topology::GetPacketFabric.
 */
class PacketFabric : public DataPlane
{
  public:
    /// What it is built from, besides the graph.
    struct Settings
    {
        Factories factories;                ///< Of its switches, ports and OCSs.
        Ptr<Results> results;               ///< Where events go, and what is worth recording.
        Ptr<RoutingRule> rule;              ///< Of every switch.
        Ptr<MicroringOptics> optics;        ///< Of every OCS.
        std::shared_ptr<PacketStats> stats; ///< Where deliveries are counted.
        uint32_t paths;                     ///< How many a rule that takes detours chooses from.
        bool isWeighted;                    ///< Whether general routes follow capacity.
        uint64_t hostQueueSize;             ///< At each host's port.
        DataRate nominalRate;               ///< That of a link that has no rate of its own.
    };

    /// Counts the bytes that enter the network.
    using Meter = std::function<void(uint32_t source, uint32_t destination, uint32_t bytes)>;
    /// Recomputes a topology's own routes after the links of these ports have changed.
    using RouteUpdate = std::function<void(const IntList& senders)>;

    /**
     * @param graph a complete graph
     * @param hosts a node for each of its hosts
     * @param links a map that holds the hosts, and has to outlive this
     * @param settings see there
     */
    PacketFabric(NetworkGraph graph, NodeContainer hosts, LinkRecorder& links, Settings settings);
    ~PacketFabric() override;

    /// @return the graph
    NetworkGraph& GetGraph();
    /// Build what has been added to the graph since. Only a topology that is being wired may.
    void Extend();
    /// The graph will grow no more.
    void Close();
    /// Let go of the nodes, at the end of the simulation.
    void Dispose();

    /// @return whether the ports and fibres have been built
    bool HasPorts() const;
    /// @return the devices, whose ports are built if need be
    const Wiring& GetWiring();
    /// @return the device of each host, likewise
    std::vector<Ptr<EthernetDevice>> GetHostDevices();
    /// @return the packet switches
    const std::vector<Ptr<PacketSwitch>>& GetSwitches() const;
    /// @return a node's switch; null for a host with one fixed link to a switch
    PacketSwitch* GetSwitch(uint32_t node) const;
    /// @return the circuit switches, which have no ports until the fabric has
    const std::vector<Ptr<OcsDevice>>& GetOcsDevices() const;

    /// @return a node's present router; null where GetSwitch is
    Router* GetRouter(uint32_t node) const;
    /// @return the routing rule
    const RoutingRule& GetRule() const;
    /// Route by searching the graph. Otherwise that is done only while routes avoid a failure.
    void UseGeneralRoutes();
    /// Say what keeps a topology's own routes up to date.
    void SetRouteUpdate(RouteUpdate update);
    /// The links of these ports have changed. The caller then calls ReleaseHeld.
    void UpdateRoutes(const IntList& senders);

    /// Have failures happen, and routes learn of each change so much later.
    void ScheduleFailures(const std::vector<Ptr<Failure>>& failures, Time rerouteTime);
    /// Have a function called whenever routes have learnt of a failure or a repair.
    void AddFailureCallback(std::function<void()> callback);
    /// @return whether routes have yet to learn of some failure or repair
    bool ExpectsFailures() const;
    /// @return as Topology::ExplainCut, if a controller can or cannot move circuits
    std::string ExplainCut(uint32_t source, uint32_t destination, bool circuitsMove) const;
    /// Darken the fibre out of a port (SEND_DOWN) or into it (RECEIVE_DOWN), or light it again.
    void SetDark(uint32_t port, NetworkGraph::Condition fibre, bool isDark);

    /// Carry this traffic, which has to outlive the run, and not Ethernet frames.
    void SetDataPlane(DataPlane* plane);
    /// @return the lossless transport's engine, which the first call makes the traffic
    CreditNetwork& GetCreditNetwork(const CreditSettings& settings);
    /// Say who hears of stalls, and who counts traffic. Either may be empty.
    void SetObservers(StallObserver* stalls, Meter meter);
    /// @return who hears of stalls; may be null
    StallObserver* GetStallObserver() const;
    /// @return who counts traffic; may be empty
    const Meter& GetMeter() const;
    /// @return the map and its load
    LinkRecorder& GetLinks() const;
    /// @return the latency and hops of the packets delivered so far
    PacketStats& GetStats();

    /// Use fixed random streams. @return how many
    int64_t AssignStreams(int64_t stream);
    /// @return the frames lost so far, apart from those at the hosts' devices
    DropCounts GetDrops() const;
    /**
     * Add what the switches, transceivers and OCSs drew to a meter.
     * @param meter takes the watts
     * @param hasMicrorings whether the OCSs are made of them
     * @param hasOpticalTors whether the hosts' links end in no port or transceiver
     */
    void MeasurePower(PowerMeter& meter, bool hasMicrorings, bool hasOpticalTors) const;
    /// Write the fabric's figures, at the end of the run.
    void Report(Results& results);

    OutageMode Prepare(OutageMode mode, OutageObserver& observer) override;
    Time Drain(uint32_t port) override;
    Time Hold(uint32_t port) override;
    void Interrupt(uint32_t port, uint32_t newPeer) override;
    void Resume(uint32_t port) override;
    void ReleaseHeld() override;

  private:
    /// @return a switch on a node of the graph
    Ptr<PacketSwitch> MakeSwitch(uint32_t node);
    /// Bring the map and the routes up to date with a link of the graph.
    void FollowLink(uint32_t port);
    /// Have frames for a host that is cut off count as lost to an outage, and not as misaddressed.
    void LoseUnroutable();
    /// Give the switches the general routes, or their own again.
    void SelectRoutes();

    NetworkGraph m_graph;                       ///< What is built.
    NodeContainer m_nodes;                      ///< Hosts, then switches.
    LinkRecorder& m_links;                      ///< The map and its load.
    Settings m_settings;                        ///< What it is built from.
    Wiring m_wiring;                            ///< The devices.
    std::vector<Ptr<OcsDevice>> m_ocsDevices;   ///< By number.
    bool m_isClosed{false};                     ///< Whether Close has been called.
    size_t m_mappedLinks{0};                    ///< How many links the map has.
    std::unique_ptr<FabricPorts> m_ports;       ///< Null until they are needed.
    std::optional<int64_t> m_firstPortStream;   ///< Once streams are assigned.
    std::unique_ptr<GraphRoutes> m_routes;      ///< Null until they are needed.
    bool m_needsGeneralRoutes{false};           ///< Whether there are no others.
    std::vector<Router*> m_ownRouters;          ///< By node, while general routes stand in.
    RouteUpdate m_update;                       ///< Of the topology's own routes.
    std::unique_ptr<FabricFailures> m_failures; ///< Null if there are none.
    std::vector<std::function<void()>> m_failureCallbacks; ///< See AddFailureCallback.
    EthernetPlane m_ethernet{m_wiring};                    ///< The traffic, unless another is set.
    std::unique_ptr<CreditNetwork> m_credits;              ///< The traffic, if it is lossless.
    DataPlane* m_plane{&m_ethernet};                       ///< The traffic.
    StallObserver* m_stalls{nullptr};                      ///< May be null.
    Meter m_meter;                                         ///< May be empty.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_FABRIC_H
