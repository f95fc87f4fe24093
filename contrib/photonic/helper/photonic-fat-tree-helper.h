// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FAT_TREE_HELPER_H
#define PHOTONIC_FAT_TREE_HELPER_H

#include "photonic-packet-fabric-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A three-level fat tree whose ToR uplinks pass through OCSs, unless the policy is "none".
 *
 * Uplink a of a ToR always ends at an aggregation switch of index a, in whichever pod, and the
 * downlinks are fixed. Core switch c joins aggregation switch c mod AggsPerPod of every pod. So
 * every ToR keeps a way to the core under every setting and taper.
 */
class FatTreeHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Shape GetShape() const override;
    void Check() const override;
    /// @return the number of core switches
    uint32_t GetCoreCount() const;

  private:
    void Draw(NetworkGraph& graph) const override;
    SteeringProblem DescribeOcs() const override;
    Demand Wire() override;
    void UpdateRoutes(const IntList& senders) override;
    void ReportFabric(Results& results, Time duration) override;

    /// Link each ToR to the aggregation switches, through OCSs if there are any.
    void DrawUplinks(NetworkGraph& graph) const;
    /// Fill the routes of a ToR, by its number in the whole tree.
    void RouteTor(uint32_t tor);
    /// Fill the routes of the aggregation and core switches.
    void RouteUpperLevels();
    /// @return the node of a ToR, by its number in the whole tree
    uint32_t GetTorNode(uint32_t tor) const;
    /// @return the node of an aggregation switch; the cores follow the last
    uint32_t GetAggNode(uint32_t pod, uint32_t agg) const;

    uint32_t m_pods;                    ///< Their number.
    uint32_t m_torsPerPod;              ///< In each.
    uint32_t m_hostsPerTor;             ///< On each.
    uint32_t m_aggsPerPod;              ///< In each pod, and the uplinks of each ToR.
    double m_taper;                     ///< ToR uplinks for each core link.
    std::optional<DataRate> m_coreRate; ///< Of the links to the core.
    std::optional<uint32_t> m_ocsRadix; ///< The most ports of an OCS; none for the pod count.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FAT_TREE_HELPER_H
