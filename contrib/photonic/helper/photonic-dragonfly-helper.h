// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DRAGONFLY_HELPER_H
#define PHOTONIC_DRAGONFLY_HELPER_H

#include "photonic-packet-fabric-helper.h"

#include "ns3/photonic-dragonfly-routes.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A dragonfly: groups of fully meshed routers, joined by static links and by OCSs that have one
 * port in each group. A group's global ports go to its routers in turn, the static ones first.
 * A simplex OCS k starts by connecting each group to the one k + 1 further on, skipping itself.
 */
class DragonflyHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Shape GetShape() const override;
    void Check() const override;

  private:
    void Draw(NetworkGraph& graph) const override;
    uint32_t GetPathCount() const override;
    SteeringProblem DescribeOcs() const override;
    Demand Wire() override;
    void UpdateRoutes(const IntList& senders) override;

    /// @return the pairs of groups that a static link joins @throws InputError
    IntTable GetStaticLinks() const;

    uint32_t m_groups;                        ///< Their number.
    uint32_t m_routersPerGroup;               ///< In each.
    uint32_t m_hostsPerRouter;                ///< On each.
    std::optional<std::string> m_staticLinks; ///< An IntTable of pairs; none for all pairs.
    uint32_t m_ocsCount;                      ///< The number of OCSs.
    uint32_t m_paths;                         ///< The k of the k shortest paths.
    bool m_isDuplex;                          ///< Whether circuits are.
    IntList m_globalPorts;                    ///< By their numbers in the graph.
    std::optional<DragonflyRoutes> m_routes;  ///< Of all routers.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DRAGONFLY_HELPER_H
