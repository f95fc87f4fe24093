// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_FABRIC_HELPER_H
#define PHOTONIC_PACKET_FABRIC_HELPER_H

#include "ns3/photonic-packet-fabric.h"
#include "ns3/photonic-power-model.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/photonic-topology.h"

#include <memory>

namespace ns3::photonic
{

class IdlePaths;
class TorSwitches;

/**
 * @ingroup photonic
 * Builds a network of packet switches and OCSs, as a PacketFabric with a controller.
 *
 * A subclass overrides Draw, and needs nothing else. One that has routes of its own also overrides
 * Wire and UpdateRoutes. One that draws nothing overrides GetShape, and adds its switches and
 * links one by one in Wire. Ports, switches, optics and OCSs are made from GetFactories().
 */
class PacketFabricHelper : public Topology
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    PacketFabricHelper();
    ~PacketFabricHelper() override;

    /// @return the controller, whose attributes may be set until Install
    Ptr<SteeringController> GetController() const;
    /// @return the graph: the running one after Install, and before that what would be built
    std::shared_ptr<const NetworkGraph> GetGraph() const;
    /// @return the packet switches, lowest level first
    const std::vector<Ptr<PacketSwitch>>& GetSwitches() const;
    /// @return the OCSs and their setting @throws InputError before Install
    const OcsLayer& GetOcsLayer() const;
    /// @return the ports and what they reach
    const Wiring& GetWiring() const;
    /// @return the latency and hops of the packets delivered so far
    const PacketStats& GetPacketStats() const;

    Shape GetShape() const override;
    void Check() const override;
    int64_t AssignStreams(int64_t stream) override;
    PacketFabric* GetPacketFabric() override;
    CircuitControl* GetCircuitControl() const override;
    IdlePath GetIdlePath(uint32_t source, uint32_t destination) const override;
    std::string ExplainCut(uint32_t source, uint32_t destination) const override;
    void CheckLossless() const override;
    CreditNetwork& GetLosslessCarrier(const CreditSettings& settings) override;
    Carrier& GetNativeCarrier(const CreditSettings& settings) override;
    bool WantsDemand() const override;
    void DeclareJob(uint32_t job, const std::vector<HostDemand>& demand) override;
    void NotifyJobStart(uint32_t job) override;
    void NotifyJobEnd(uint32_t job) override;
    StallObserver* GetStallObserver() override;
    DropCounts GetDrops() const override;
    void MeasurePower(PowerMeter& meter, Time duration) const override;

  protected:
    /// A class of links: its name in the results, and its rank as in NetworkGraph::Port.
    struct Layer
    {
        const char* name; ///< Such as "tor-agg".
        uint32_t rank;    ///< Rising along a path, where that can be.
    };

    /// Add the hosts, switches, OCSs and links to an empty graph. It may be called several times.
    virtual void Draw(NetworkGraph& graph) const;
    /// @return the OCSs' layout and first setting, without demand; by default as they are drawn
    virtual SteeringProblem DescribeOcs() const;
    /// Fill the routes; by default the graph is searched. @return an empty demand on the network
    virtual Demand Wire();
    /// Recompute the routes after the links of these ports have changed.
    virtual void UpdateRoutes(const IntList& senders);
    /// @return how many paths a rule that takes detours chooses from, when the graph is searched
    virtual uint32_t GetPathCount() const;

    /**
     * Check what is common, for a GetShape that works from formulas.
     * @param shape its hosts and their grouping
     * @param ports those of hosts and switches
     * @param hops the links on a long path, or 0 to take the rates and round trip from the graph
     * @return the shape in full
     */
    Shape CompleteShape(Shape shape, double ports, uint32_t hops) const;
    /// @throws InputError if a network with so many ports is too large
    static void CheckPortCount(double ports);
    /// @throws InputError, naming two hosts, unless all can reach each other
    void CheckReach(const NetworkGraph& graph) const;
    /// @return whether that holds, with the circuits that the controller could set
    bool IsConnected(const NetworkGraph& graph) const;

    /// Add a packet switch. @return its node
    uint32_t AddSwitch(const std::string& kind, uint32_t level, int32_t group);
    /// @return the switch of a node
    PacketSwitch& GetSwitch(uint32_t node) const;
    /// Add a port to a host or switch. @return its number in the wiring
    uint32_t AddPort(uint32_t node);
    /// Lay a fibre from one port to another.
    void Join(uint32_t sender, uint32_t receiver, Layer layer);
    /// Give two nodes a port each and a full-duplex link. @return the first one's port
    uint32_t Connect(uint32_t a, uint32_t b, Layer fromA, Layer fromB);
    /// Add an OCS, with a fibre from each sender and one to each receiver.
    void AddOcs(const OcsLayout& layout, const std::vector<OcsLayer::Ends>& ends, Layer layer);
    /// @return whether a topology's own routes may use a port's link. They ignore failures.
    bool IsInService(uint32_t port) const;
    /// @return the routing rule
    const RoutingRule& GetRule() const;

    void ReportFabric(Results& results, Time duration) override;
    void DoDispose() override;

  private:
    /// How a switch spreads traffic over its ways.
    enum PathWeights
    {
        EQUAL,
        CAPACITY
    };

    void ConfigureParts() override;
    bool BuildGraph(const NodeContainer& hosts) override;
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;
    /// @return a new graph, drawn and with all settings applied; empty if nothing is drawn
    NetworkGraph MakeGraph() const;
    /// Take a shape's rates and round trip from the graph, whose links may differ.
    void FitShape(Shape& shape) const;
    /// Put the controller in charge of the fabric's OCSs.
    void AttachController(Demand noDemand);
    /// Warn of the attributes that can have no effect on this network.
    void WarnOfIdleSettings(const SteeringProblem& problem) const;
    /// @return the fabric @throws InputError before Install
    PacketFabric& GetFabric() const;
    /// @return the optics of the OCSs; nearly ideal ones, unless they are microring switches
    Ptr<MicroringOptics> MakeOptics() const;
    /// @return the budget of the worst circuit, if there is a microring OCS
    std::optional<LinkBudget> GetWorstBudget(const SteeringProblem& problem) const;

    DataRate m_linkRate;                ///< Of every link that has none of its own.
    std::optional<DataRate> m_hostRate; ///< Of the hosts' links.
    Time m_linkDelay;                   ///< Of every link that has none of its own.
    uint64_t m_hostQueueSize;           ///< At each host's port.
    Ptr<RoutingRule> m_rule;            ///< Of every switch.
    Ptr<TorSwitches> m_tors;            ///< What the switches that have hosts are made of.
    PathWeights m_weights;              ///< Of the ways.
    Time m_rerouteTime;                 ///< Until routes learn of a failure.
    Ptr<SteeringController> m_controller{CreateObject<SteeringController>()}; ///< The controller.
    mutable std::weak_ptr<const NetworkGraph> m_drawn; ///< While some caller holds GetGraph's.
    std::shared_ptr<PacketFabric> m_fabric;            ///< The running network.
    std::shared_ptr<PacketStats> m_stats{std::make_shared<PacketStats>()}; ///< Its deliveries.
    bool m_isWiredByHand{false};                    ///< Whether Draw drew nothing.
    std::unique_ptr<OcsLayer> m_ocsLayer;           ///< Its OCSs.
    std::optional<LinkBudget> m_worstBudget;        ///< Of any circuit.
    mutable std::unique_ptr<IdlePaths> m_idlePaths; ///< Once asked for.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_FABRIC_HELPER_H
