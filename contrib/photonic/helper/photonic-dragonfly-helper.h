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
 * OCS k starts by connecting each group to the one k + 1 further on, skipping itself.
 */
class DragonflyHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Shape GetShape() const override;

  private:
    SteeringProblem DescribeOcs() const override;
    Demand Wire() override;
    void UpdateRoutes(const IntList& senders) override;

    /// @return the pairs of groups that a static link joins @throws InputError
    IntTable GetStaticLinks() const;
    /// Give a group its next global port. @return its number in the wiring
    uint32_t AddGlobalPort(uint32_t group);

    uint32_t m_groups;                        ///< Their number.
    uint32_t m_routersPerGroup;               ///< In each.
    uint32_t m_hostsPerRouter;                ///< On each.
    std::optional<std::string> m_staticLinks; ///< An IntTable of pairs; none for all pairs.
    uint32_t m_ocsCount;                      ///< The number of OCSs.
    uint32_t m_paths;                         ///< The k of the k shortest paths.
    IntList m_globalPortsOfGroup;             ///< How many each has so far.
    /// Each global port's number in the wiring, and its link but for where that leads.
    std::vector<std::pair<uint32_t, DragonflyRoutes::Link>> m_globalPorts;
    std::optional<DragonflyRoutes> m_routes; ///< Of all routers.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DRAGONFLY_HELPER_H
