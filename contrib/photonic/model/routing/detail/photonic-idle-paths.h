// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_IDLE_PATHS_H
#define PHOTONIC_IDLE_PATHS_H

#include "photonic-graph-routes.h"

#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/**
 * The shortest paths of a network as it was built, which no circuit or failure changes. Hosts that
 * no fixed links join get the shortest path that circuits could give them.
 */
class IdlePaths
{
  public:
    /**
     * @param graph the network
     * @param latency of a switch that has none of its own
     * @param sprayedPaths GraphRoutes::Settings::paths, if a message's packets take all its ways
     */
    IdlePaths(std::shared_ptr<const NetworkGraph> graph,
              Time latency,
              std::optional<uint32_t> sprayedPaths);

    /**
     * @return the path between two hosts that takes the fastest link at each hop. If packets are
     *         sprayed, its bottleneck is what all their ways carry together.
     */
    Topology::IdlePath Find(uint32_t source, uint32_t destination);

  private:
    /// The sums over a part of a path.
    struct Stretch
    {
        Ticks latency{0};        ///< Of its links and switches.
        double slowest{0};       ///< The most seconds that a bit takes on one link.
        double secondsPerBit{0}; ///< On all links.
        double intoOcs{0};       ///< On the fibre into an OCS, while the path is in one.
        double capacity{0};      ///< Of all ways beside it, once asked for.
        bool isBroken{false};    ///< Whether it does not get to its end.
    };

    /// @return the paths of this network with a switch for each OCS
    IdlePaths& GetViaCircuits();
    /// @return the bits per second of all of a host's ports
    double SumRates(uint32_t host) const;
    /// Add the link of a port to a stretch.
    void Cross(uint32_t port, Stretch& stretch) const;
    /// @return the stretch from one node towards a host, as far as another node, both included
    Stretch Walk(uint32_t first, uint32_t last, uint32_t destination);

    std::shared_ptr<const NetworkGraph> m_graph;   ///< The network.
    Ticks m_latency;                               ///< Of a switch that has none of its own.
    GraphRoutes m_routes;                          ///< Its routes.
    std::optional<uint32_t> m_sprayedPaths;        ///< See the constructor.
    std::optional<GraphRoutes> m_weighted;         ///< The routes of sprayed packets, once needed.
    uint32_t m_firstOcs{NetworkGraph::NONE};       ///< The nodes from this on stand for OCSs.
    std::unique_ptr<IdlePaths> m_viaCircuits;      ///< Once needed.
    std::vector<uint32_t> m_edgeOf;                ///< By host, its only switch, or else itself.
    std::unordered_map<uint64_t, Stretch> m_known; ///< Between those.
};

} // namespace ns3::photonic

#endif // PHOTONIC_IDLE_PATHS_H
