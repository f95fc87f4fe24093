// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROUTING_RULE_H
#define PHOTONIC_ROUTING_RULE_H

#include "ns3/object.h"

#include <span>

namespace ns3::photonic
{

/// What routing reads of a frame or a lossless packet.
struct RouteHeader
{
    uint32_t destination; ///< A host.
    uint32_t flow;        ///< A hash that is the same for all of a flow.
    uint32_t path{0};     ///< A path that an earlier switch chose, or 0.
};

/// The ways from a switch to a destination, by the port that each begins with.
struct PathOptions
{
    std::span<const uint16_t> ports; ///< The shortest ways come first. A port may repeat.
    uint32_t shortest;               ///< How many they are.
};

/// A view of one switch's output queues.
class QueueProbe
{
  public:
    virtual ~QueueProbe() = default;
    /// @return whether anything waits for a port, apart from what is being transmitted
    virtual bool HasBacklog(uint32_t port) const = 0;
};

/**
 * @ingroup photonic
 * Chooses among the ways to a destination. The switch decides how often it is asked: for each
 * flow, flowlet or packet.
 */
class RoutingRule : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /**
     * @param options at least two ways
     * @param random random bits; when choosing per flow, a hash of the flow and the switch
     * @param queues the switch's queues
     * @return an index into the options
     */
    virtual uint32_t Choose(const PathOptions& options,
                            uint32_t random,
                            const QueueProbe& queues) const = 0;

    /// @return whether it ever takes a way that is not among the shortest
    virtual bool TakesDetours() const;
    /// @return whether it looks at queues, so that a flow's choice has to be remembered
    virtual bool IsAdaptive() const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROUTING_RULE_H
