// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FLUID_PATHS_H
#define PHOTONIC_FLUID_PATHS_H

#include "../../steering/detail/photonic-ways.h"
#include "photonic-bundles.h"

#include "ns3/photonic-packet-fabric.h"

#include <unordered_map>

namespace ns3::photonic
{

/// The way of a flow.
struct FluidPath
{
    std::vector<uint32_t> bundles; ///< One for each step.
    double latency{0};             ///< Of its links and switches, in ticks and on average.
    double ticksPerByte{0};        ///< What storing and forwarding a packet adds to that.
    double hops{0};                ///< The switches that it crosses, on average.
};

/// Follows the routes of a packet fabric, for as long as neither they nor its links change.
class FluidPaths
{
  public:
    /**
     * @param fabric the network
     * @param bundles where the steps are kept
     * @param isDark by port, whether a reconfiguration stops its link
     * @param splits whether a flow is spread over all ways, or takes one as the switches hash it
     */
    FluidPaths(PacketFabric& fabric,
               Bundles& bundles,
               const std::vector<bool>& isDark,
               bool splits);

    /**
     * @param source a host
     * @param header another, and the flow's hash
     * @param path filled in
     * @return false, with no bundles in the path, if any of its ways is down or ends nowhere
     */
    bool Find(uint32_t source, const RouteHeader& header, FluidPath& path);

    /// @return how much it remembers, as a measure of memory
    size_t GetSize() const;

  private:
    static constexpr uint32_t NONE = UINT32_MAX;

    /// A share of a flow at a node, and the path that its packets' headers name.
    struct Place
    {
        uint32_t node;
        uint32_t path;
        double share;

        bool operator==(const Place&) const = default;
    };

    /// Where a flow is after some steps, apart from the share that has reached its goal.
    using Front = std::vector<Place>;

    struct FrontHash
    {
        size_t operator()(const Front& front) const;
    };

    /// From one front to the next.
    struct Step
    {
        uint32_t bundle; ///< NONE if it cannot be taken.
        uint32_t next;   ///< The front; NONE if all has reached the goal.
        double latency;  ///< Of the switches that it leaves, weighted by share.
    };

    /// Append the one way that the switches choose. @return whether it arrives
    bool Hash(uint32_t source, RouteHeader header, FluidPath& path);
    /// Append all ways. @return whether they arrive
    bool Split(uint32_t source, uint32_t destination, FluidPath& path);
    /// Append one link, and the switch that sends into it. @return whether it works
    bool AppendLink(uint32_t port, FluidPath& path);
    /// @return the step from a front towards a host, whose switch or which itself is the goal
    Step MakeStep(const Front& front, uint32_t goal, uint32_t destination);
    /// @return the number of a front, which is added if need be
    uint32_t Number(const Front& front);
    /// @return whether a port's link carries traffic
    bool Works(uint32_t port) const;
    /// @return the latency of a node's switch; none for a host
    double GetLatency(uint32_t node) const;

    PacketFabric& m_fabric;
    const NetworkGraph& m_graph;
    Ways m_ways;
    Bundles& m_bundles;
    const std::vector<bool>& m_isDark;
    bool m_splits;
    std::unordered_map<Front, uint32_t, FrontHash> m_numbers;
    std::vector<const Front*> m_fronts;         ///< By number.
    std::unordered_map<uint64_t, Step> m_steps; ///< By front and goal.
    size_t m_places{0};                         ///< Of all fronts.
    Bundles::Shares m_links;                    ///< Of the step that is being made.
    Front m_next;                               ///< Likewise.
    std::vector<uint32_t> m_placeOfPort;        ///< In m_links, if it is there.
    std::vector<uint32_t> m_placeOfNode;        ///< In m_next, if it is there.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FLUID_PATHS_H
