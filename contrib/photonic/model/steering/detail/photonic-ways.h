// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WAYS_H
#define PHOTONIC_WAYS_H

#include "ns3/photonic-network-graph.h"
#include "ns3/photonic-route-table.h"

#include <functional>

namespace ns3::photonic
{

/// The routes of a packet network, read as all the ways that packets are spread over.
struct Ways
{
    const NetworkGraph& graph;
    std::function<Router*(uint32_t node)> getRouter; ///< Null for a host that has one way.
    bool takesDetours;                               ///< Whether the routing rule does.

    /**
     * @param node a host or switch
     * @param header where the packets go
     * @param visit called for each way with the port of the graph that it begins with, the path
     * that the header names from then on, and the way's share of the packets
     * @return whether there is any way
     */
    template <typename Visit>
    bool ForEach(uint32_t node, const RouteHeader& header, Visit visit) const
    {
        const auto& ports = graph.GetNodes()[node].ports;
        auto* router = getRouter(node);
        if (!router)
        {
            visit(ports[0], header.path, 1.0);
            return true;
        }
        const auto options = router->Find(header);
        const uint32_t count =
            takesDetours || options.ports.size() < 2 ? options.ports.size() : options.shortest;
        for (uint32_t option = 0; option < count; ++option)
        {
            auto onward = header;
            router->Take(onward, option);
            visit(ports[options.ports[option]], onward.path, 1.0 / count);
        }
        return count > 0;
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_WAYS_H
