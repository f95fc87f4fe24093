// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PACKET_FABRIC_HELPER_H
#define PHOTONIC_PACKET_FABRIC_HELPER_H

#include "ns3/photonic-credit-network.h"
#include "ns3/photonic-power-model.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/photonic-topology.h"

#include <memory>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * What the networks of packet switches and OCSs share. A subclass wires the switches and fills
 * their routes. Ports, switches, optics and OCSs are made from GetFactories().
 */
class PacketFabricHelper : public Topology
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return the controller, whose attributes may be set until Install
    Ptr<SteeringController> GetController() const;
    /// @return the packet switches, lowest level first
    const std::vector<Ptr<PacketSwitch>>& GetSwitches() const;
    /// @return the OCSs and their setting @throws InputError before Install
    const OcsLayer& GetOcsLayer() const;
    /// @return the ports and what they reach
    const Wiring& GetWiring() const;
    /// @return the latency and hops of the packets delivered so far
    const PacketStats& GetPacketStats() const;

    int64_t AssignStreams(int64_t stream) override;
    void CheckLossless() const override;
    CreditNetwork& GetLosslessCarrier(const CreditSettings& settings) override;
    bool WantsDemand() const override;
    void DeclareJob(uint32_t job, const std::vector<HostDemand>& demand) override;
    void NotifyJobStart(uint32_t job) override;
    void NotifyJobEnd(uint32_t job) override;
    StallObserver* GetStallObserver() override;
    DropCounts GetDrops() const override;
    void MeasurePower(PowerMeter& meter, Time duration) const override;

  protected:
    /// A class of links: its name in the results, and its rank as in Wiring.
    struct Layer
    {
        const char* name; ///< Such as "tor-agg".
        uint32_t rank;    ///< Rising along a path, where that can be.
    };

    /// @return the OCSs' layout and first setting, without demand; by default there are none
    virtual SteeringProblem DescribeOcs() const;
    /// Add the switches and links, and fill the routes. @return an empty demand on the network
    virtual Demand Wire() = 0;
    /// Recompute the routes after the links of these ports have changed.
    virtual void UpdateRoutes(const IntList& senders);

    /**
     * Check what is common, for GetShape.
     * @param shape its hosts and their grouping
     * @param ports those of hosts and switches
     * @param hops the links on a long path
     * @return the shape in full
     */
    Shape CompleteShape(Shape shape, double ports, uint32_t hops) const;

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
    /// @return whether routes may use a port's link
    bool IsInService(uint32_t port) const;
    /// @return the routing rule
    const RoutingRule& GetRule() const;

    void ReportFabric(Results& results, Time duration) override;
    void DoDispose() override;

  private:
    void ConfigureParts() override;
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;
    /// @return a fibre of the links' rate
    Ptr<WdmChannel> MakeFibre(Time delay, uint32_t ituChannel) const;
    /// Enter a link in the wiring and the map.
    void AddLink(uint32_t sender, uint32_t receiver, Layer layer, int32_t ocs);
    /// @return the budget of the worst circuit, if there is an OCS
    std::optional<LinkBudget> GetWorstBudget(const SteeringProblem& problem) const;

    DataRate m_linkRate;      ///< Of every link.
    Time m_linkDelay;         ///< Of every link.
    uint64_t m_hostQueueSize; ///< At each host's port.
    Ptr<RoutingRule> m_rule;  ///< Of every switch.
    Ptr<SteeringController> m_controller{CreateObject<SteeringController>()}; ///< The controller.
    Ptr<MicroringOptics> m_optics;                                            ///< Of every OCS.
    std::optional<LinkBudget> m_worstBudget;                                  ///< Of any circuit.
    NodeContainer m_nodes;                    ///< Hosts, then switches.
    Wiring m_wiring;                          ///< Ports and links.
    EthernetPlane m_ethernet{m_wiring};       ///< The traffic, unless it is lossless.
    std::unique_ptr<CreditNetwork> m_credits; ///< The traffic, if it is.
    std::unique_ptr<OcsLayer> m_ocsLayer;     ///< The OCSs.
    PacketStats m_stats;                      ///< Of deliveries.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PACKET_FABRIC_HELPER_H
