// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_GRAPH_ROUTES_H
#define PHOTONIC_GRAPH_ROUTES_H

#include "../../graph/detail/photonic-path-search.h"

#include "ns3/photonic-network-graph.h"
#include "ns3/photonic-route-table.h"

#include <deque>
#include <unordered_map>

namespace ns3::photonic
{

/**
 * The routes of any graph, over the links that are in service. A path's length is its links.
 *
 * Hosts that hang on the same switches share one target, and so one table entry at each switch.
 * An entry is worked out when a packet first needs it, and equal entries are stored once.
 * Shortest paths are chosen hop by hop. A longer one is chosen by the first switch, which notes
 * it in the packet.
 */
class GraphRoutes
{
  public:
    /// Which ways are offered.
    struct Settings
    {
        /// Where two switches have fewer shortest paths than this, longer ones make up the number.
        uint32_t paths{1};
        bool isWeighted{false}; ///< Whether a way is named in proportion to its capacity.
    };

    /// @param graph the network, which has to outlive this @param settings see there
    GraphRoutes(const NetworkGraph& graph, Settings settings);

    /// @return the router of a host or switch
    Router* GetRouter(uint32_t node);
    /// Forget all routes, since the graph has changed. Packets on longer paths leave them.
    void Invalidate();
    /// @return with weighted ways, the most that all of a node's ways could carry towards a host
    double MeasureCapacity(uint32_t node, uint32_t host);

  private:
    static constexpr uint32_t NONE = UINT32_MAX; ///< No vertex or step.
    /// The entry of a target that has not been asked for. Others are indexes into m_ways.
    static constexpr uint32_t UNKNOWN = 0;
    /// The entry of a target whose hosts hang on this switch.
    static constexpr uint32_t LAST_HOP = 1;
    /// The RouteHeader::path of a packet that keeps to shortest paths.
    static constexpr uint32_t SHORTEST = UINT32_MAX;
    /// Lower numbers in RouteHeader::path are left to a topology's own routes.
    static constexpr uint32_t FIRST_STEP = 1U << 31;

    /// One node's view.
    class NodeRouter : public Router
    {
      public:
        /// @param routes the whole @param node the host or switch @param vertex its, or NONE
        NodeRouter(GraphRoutes& routes, uint32_t node, uint32_t vertex);
        PathOptions Find(const RouteHeader& header) override;
        void Take(RouteHeader& header, uint32_t option) override;

        /// Forget the entries.
        void Clear();

      private:
        /// @return the index of the ways for a packet, in any case
        uint32_t Resolve(const RouteHeader& header);
        /// @return the step at this node of a packet's longer path, or NONE
        uint32_t GetStep(const RouteHeader& header) const;

        GraphRoutes& m_routes;           ///< The whole.
        std::vector<uint32_t> m_entries; ///< By target, once any is asked for.
        uint32_t m_node;                 ///< Its host or switch.
        uint32_t m_vertex;               ///< Its number among the nodes that forward, or NONE.
    };

    /// The ways from a node to somewhere.
    struct Ways
    {
        std::vector<uint16_t> ports{}; ///< As in PathOptions.
        uint32_t shortest{0};          ///< As in PathOptions.
        std::vector<uint32_t> steps{}; ///< For each longer way, its step at the next node.
    };

    /// A way that is being put together.
    struct Option
    {
        uint16_t port; ///< Among its node's.
        double weight; ///< The capacity behind it.
        uint32_t step; ///< At the next node; NONE on a shortest way.
    };

    /// A host, as packets for it need it.
    struct Destination
    {
        uint32_t target;   ///< An index into m_targets.
        uint16_t lastPort; ///< The port that leads to it, if that is the only one.
        bool hasOneLink;   ///< Whether it is.
    };

    /// The vertices at which some hosts are reached.
    struct Target
    {
        std::vector<uint32_t> vertices;    ///< Sorted.
        std::vector<uint16_t> distances{}; ///< By vertex, once measured.
        std::vector<float> capacities{};   ///< By vertex, if ways are weighted.
    };

    /// A hop of a longer path. RouteHeader::path is m_firstStep plus an index into m_steps.
    struct Step
    {
        uint32_t vertex; ///< Where it begins.
        uint32_t ways;   ///< The parallel links that it may take.
        uint32_t next;   ///< The next step, or NONE.
    };

    /// Read the graph.
    void Prepare();
    /// @return a target, with its distances
    const Target& Measure(uint32_t target);
    /// Add a way for each link from a node to a neighbour, sharing a capacity by their rates.
    void AddTrunk(uint32_t node,
                  uint32_t neighbour,
                  double limit,
                  uint32_t step,
                  std::vector<Option>& options) const;
    /// @return the first links of the shortest paths from a node to a target that is measured
    std::vector<Option> ListShortest(uint32_t node, const Target& target) const;
    /// @return whether there are at least Settings::paths shortest paths from a vertex
    bool HasEnoughPaths(uint32_t vertex, const Target& target) const;
    /// @return the ways of a packet that enters at a vertex, the longer ones included
    std::vector<Option> ListAll(uint32_t vertex, const Target& target);
    /// @return the index of those ways
    uint32_t FindAllWays(uint32_t vertex, uint32_t target);
    /// @return the ways from a host that does not forward, or from a host's own switch
    uint32_t FindEdgeWays(uint32_t node, uint32_t host);
    /// @return the index of some ways, the shortest first, which are stored unless they are known
    uint32_t Store(const std::vector<Option>& options);

    const NetworkGraph& m_graph;             ///< The network.
    Settings m_settings;                     ///< Which ways are offered.
    std::vector<Destination> m_destinations; ///< By host; empty until Prepare.
    std::vector<Ways> m_ways;                ///< Those that were asked for.
    std::deque<NodeRouter> m_routers;        ///< By node.
    std::vector<uint32_t> m_vertexOf;        ///< By node; NONE for a host that does not forward.
    std::vector<uint32_t> m_nodeOf;          ///< By vertex.
    std::optional<PathSearch> m_search;      ///< Over the vertices, parallel links counted once.
    std::vector<Target> m_targets;           ///< By number.
    std::vector<Step> m_steps;               ///< Of all longer paths.
    uint32_t m_firstStep{FIRST_STEP};        ///< Earlier numbers belong to earlier routes.
    std::map<std::vector<uint16_t>, uint32_t> m_shared; ///< The ways that are all shortest.
    std::unordered_map<uint64_t, uint32_t> m_allWays;   ///< By vertex and target.
    std::unordered_map<uint64_t, uint32_t> m_edgeWays;  ///< By node and host.
};

} // namespace ns3::photonic

#endif // PHOTONIC_GRAPH_ROUTES_H
