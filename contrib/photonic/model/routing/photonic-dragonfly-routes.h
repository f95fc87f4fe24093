// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DRAGONFLY_ROUTES_H
#define PHOTONIC_DRAGONFLY_ROUTES_H

#include "photonic-route-table.h"

#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace ns3::photonic
{

class PathSearch;

/**
 * @ingroup photonic
 * The routes of a dragonfly. The router at which a packet enters a group picks among the global
 * links of the whole group, and notes its choice in the packet for the others to follow. Paths
 * are worked out when first needed.
 *
 * A router's ports are those of its hosts, one to each other router of its group, and then its
 * global ones.
 */
class DragonflyRoutes
{
  public:
    /// A simplex link between groups.
    struct Link
    {
        uint32_t from;   ///< A group.
        uint32_t to;     ///< A group.
        uint32_t router; ///< The index within `from` of the router that sends.
        uint32_t port;   ///< That router's port.
    };

    /**
     * @param groups their number
     * @param routers in each
     * @param hosts on each router
     * @param paths how many of the shortest loop-free paths are offered; none for all the shortest
     */
    DragonflyRoutes(uint32_t groups,
                    uint32_t routers,
                    uint32_t hosts,
                    std::optional<uint32_t> paths);

    /// Use these links from now on. Packets on their way choose anew.
    void SetLinks(std::vector<Link> links);
    /// @return the router for a switch, by its number in the whole network
    Router* GetRouter(uint32_t number);

    /// @return up to k shortest loop-free paths between two groups, as indexes of links
    std::vector<std::vector<uint32_t>> FindPaths(uint32_t from, uint32_t to, uint32_t k) const;

  private:
    /// One switch's view.
    class LocalRouter : public Router
    {
      public:
        /// @param routes the whole @param number the switch
        LocalRouter(DragonflyRoutes& routes, uint32_t number);
        PathOptions Find(const RouteHeader& header) override;
        void Take(RouteHeader& header, uint32_t option) override;

      private:
        /// @return the port towards a router of this group
        uint32_t GetPortTo(uint32_t router) const;
        /// @return the port towards a global link of this group
        uint32_t GetPortTo(const Link& link) const;
        /// @return the step that an earlier router chose for a packet, or NO_STEP
        uint32_t GetStep(const RouteHeader& header) const;
        /// @return a port as the only way
        PathOptions Offer(uint32_t port);

        DragonflyRoutes& m_routes; ///< The whole.
        uint32_t m_group;          ///< Its group.
        uint32_t m_index;          ///< Its index there.
        uint16_t m_only{0};        ///< Room for the only way.
    };

    /// A link of a path. RouteHeader::path is m_firstStep plus an index into m_steps.
    struct Step
    {
        uint32_t link; ///< An index into m_links.
        uint32_t next; ///< The next step's index, or NO_STEP to choose again.
    };

    /// The ways from one group to another.
    struct Ways
    {
        std::vector<uint32_t> steps; ///< The first of each, the shortest first.
        uint32_t shortest{0};        ///< How many are shortest.
        bool isKnown{false};         ///< Whether they have been worked out.
    };

    static constexpr uint32_t NO_STEP = UINT32_MAX; ///< The end of a path.

    /// @return the ways between two groups
    const Ways& GetWays(uint32_t from, uint32_t to);

    uint32_t m_groups;                              ///< Their number.
    uint32_t m_routers;                             ///< In each.
    uint32_t m_hosts;                               ///< On each router.
    std::optional<uint32_t> m_paths;                ///< See the constructor.
    std::deque<LocalRouter> m_localRouters;         ///< By number.
    std::vector<Link> m_links;                      ///< Those in service.
    std::shared_ptr<const PathSearch> m_search;     ///< Over those.
    std::vector<std::vector<uint32_t>> m_distances; ///< By target, then by group, once measured.
    std::vector<Ways> m_ways;                       ///< By source, then by target.
    std::vector<Step> m_steps;                      ///< Of all ways.
    uint32_t m_firstStep{1};                        ///< Earlier numbers belong to earlier links.
    std::vector<uint16_t> m_ports;                  ///< Room to list the ports of some ways.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DRAGONFLY_ROUTES_H
