// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_REACH_H
#define PHOTONIC_REACH_H

#include "photonic-path-search.h"

#include "ns3/photonic-network-graph.h"

namespace ns3::photonic
{

/// Which hosts of a graph can reach each other, and how far apart they are.
class Reach
{
  public:
    /**
     * @param graph the network, which has to outlive this
     * @param circuitsMove whether an OCS may join any of its ports, or only those that it does
     * @param lost by port, the sum of SEND_DOWN and RECEIVE_DOWN to assume; empty for none
     */
    Reach(const NetworkGraph& graph, bool circuitsMove, const std::vector<uint8_t>& lost = {});

    /// @return whether a path leads from one host to another
    bool Joins(uint32_t source, uint32_t destination);
    /// @return two hosts, the first of which cannot reach the second, if there are any
    std::optional<std::pair<uint32_t, uint32_t>> FindPartedHosts() const;

    /**
     * @param cost of the link of a port
     * @return roughly, the highest cost of any shortest path between hosts
     */
    Ticks EstimateLongest(const std::function<Ticks(uint32_t port)>& cost) const;

  private:
    /// @return the vertex at which paths to a node end. None leads on from a host's.
    uint32_t GetEnd(uint32_t node) const;

    const NetworkGraph& m_graph;        ///< The network.
    uint32_t m_vertices;                ///< Nodes, then OCSs, then the hosts' ends.
    std::vector<uint32_t> m_senders;    ///< The port of each link; NONE for one out of an OCS.
    std::optional<PathSearch> m_search; ///< Over those links.
    std::map<uint32_t, std::vector<bool>> m_sources; ///< By destination, the hosts that reach it.
};

} // namespace ns3::photonic

#endif // PHOTONIC_REACH_H
