// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROUTE_TABLE_H
#define PHOTONIC_ROUTE_TABLE_H

#include "photonic-routing-rule.h"

#include <vector>

namespace ns3::photonic
{

class PacketSwitch;

/// The port of a destination that a switch cannot reach.
constexpr uint32_t NO_PORT = UINT32_MAX;

/// Knows the ways from one switch to every host. A subclass overrides Find, or else Route.
class Router
{
  public:
    virtual ~Router() = default;

    /// @return the ways for a packet, which hold until any router is next asked; none if no way
    virtual PathOptions Find(const RouteHeader& /* header */)
    {
        return {};
    }

    /// Note in a packet that it takes one of those ways, if later switches have to know.
    virtual void Take(RouteHeader& /* header */, uint32_t /* option */)
    {
    }

    /**
     * Find the ways, have the switch choose one, and take it.
     * @param header where to; its path may be set
     * @param at the switch, whose Choose picks among several ways
     * @param queues that switch's queues
     * @return a port, or NO_PORT
     */
    virtual uint32_t Route(RouteHeader& header, PacketSwitch& at, const QueueProbe& queues);
};

/**
 * @ingroup photonic
 * Routes to blocks of consecutive hosts, such as racks or pods. The first entry that fits counts.
 */
class RouteTable : public Router
{
  public:
    /**
     * Add an entry. Equal blocks that are added in ascending order are found in one step.
     * @param firstHost the block's first host
     * @param hosts its size
     * @param shortest the ports of the shortest ways; none if it cannot be reached
     * @param detours the ports of longer ways
     */
    void Add(uint32_t firstHost,
             uint32_t hosts,
             const std::vector<uint16_t>& shortest,
             const std::vector<uint16_t>& detours = {});

    /// Remove every entry.
    void Clear();

    PathOptions Find(const RouteHeader& header) override;

  private:
    /// A run of equal blocks.
    struct Range
    {
        uint32_t firstHost;     ///< Of the first block.
        uint32_t hosts;         ///< In all the blocks.
        uint32_t hostsPerEntry; ///< In each.
        uint32_t firstEntry;    ///< The first block's index in m_entries.
    };

    /// The ways to one block.
    struct Entry
    {
        uint32_t offset;   ///< Of its ports in m_ports.
        uint16_t shortest; ///< How many are shortest; the port itself if there is only one.
        uint16_t count;    ///< How many there are.
    };

    std::vector<Range> m_ranges;   ///< In the order that they are tried.
    std::vector<Entry> m_entries;  ///< Of all ranges.
    std::vector<uint16_t> m_ports; ///< Of all entries.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROUTE_TABLE_H
