// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_WIRING_H
#define PHOTONIC_AWGR_WIRING_H

#include <cstdint>
#include <optional>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Which AWGR switches there are, how they are linked, and the way from each to each host.
 * Nodes are numbered hosts first. Link h leads from host h to its switch.
 */
class AwgrWiring
{
  public:
    /// A simplex link.
    struct Link
    {
        uint32_t source; ///< A node.
        uint32_t target; ///< A node.
    };

    /// A switch.
    struct Switch
    {
        uint32_t level; ///< Its height, 1 beside the hosts.
        int32_t group;  ///< Its row or pod, or -1.
        bool hasBuffer; ///< Whether it gets a buffer under segment switching.
        std::optional<uint64_t> bufferBytes{}; ///< Its size, if that is not the network's.
    };

    /// Links, any of which brings a packet nearer.
    struct Choice
    {
        uint32_t first; ///< A link.
        uint32_t count; ///< At least 1.
        /// All of them, until the next call of Route; null if they are consecutive.
        const uint32_t* links{nullptr};

        /// @return one of them
        uint32_t operator[](uint32_t index) const
        {
            return links ? links[index] : first + index;
        }
    };

    virtual ~AwgrWiring() = default;

    /**
     * @param node a switch's node
     * @param destination a host
     * @param ties random bits that stay the same for a message or flow
     * @return the links to go on by
     */
    virtual Choice Route(uint32_t node, uint32_t destination, uint32_t ties) const = 0;

    /// @return the number of hosts
    uint32_t GetHosts() const;
    /// @return the switches; the first is node GetHosts()
    const std::vector<Switch>& GetSwitches() const;
    /// @return the links
    const std::vector<Link>& GetLinks() const;

  protected:
    /**
     * Lay the hosts' links: link h from host h, and link hosts + h to it.
     * @param hosts how many there are
     * @param hostsPerSwitch how many share each of the first switches
     */
    AwgrWiring(uint32_t hosts, uint32_t hostsPerSwitch);

    /// @return the next link's number, after laying it between two switches, counted from 0
    uint32_t Connect(uint32_t from, uint32_t to);

    uint32_t m_hosts;               ///< How many there are.
    std::vector<Switch> m_switches; ///< By node, less the hosts.
    std::vector<Link> m_links;      ///< By number.
};

/**
 * @ingroup photonic
 * A torus or mesh with a host on each switch, routed in dimension order. The first coordinate
 * varies fastest in the hosts' numbers.
 */
class AwgrTorusWiring : public AwgrWiring
{
  public:
    /**
     * @param dimensions at most 32 sizes
     * @param wraps whether each line is closed into a ring
     * @param bufferEvery a switch has a buffer if the sum of its coordinates, modulo this, ...
     * @param bufferOffset ... is this
     */
    AwgrTorusWiring(const std::vector<uint32_t>& dimensions,
                    bool wraps,
                    uint32_t bufferEvery,
                    uint32_t bufferOffset);

    Choice Route(uint32_t node, uint32_t destination, uint32_t ties) const override;

  private:
    /// A switch in one dimension.
    struct Position
    {
        uint32_t coordinate; ///< From 0.
        uint32_t up;         ///< The link to the next coordinate.
        uint32_t down;       ///< The link to the previous one.
    };

    std::vector<uint32_t> m_dimensions; ///< The sizes.
    bool m_wraps;                       ///< Whether it is a torus.
    std::vector<Position> m_positions;  ///< By switch, then by dimension.
};

/**
 * @ingroup photonic
 * A k-ary n-tree. Any upward link serves until the destination is below; the way down is unique.
 */
class AwgrTreeWiring : public AwgrWiring
{
  public:
    /// @param arity k @param levels n @param bufferLevels how many of the top levels have buffers
    AwgrTreeWiring(uint32_t arity, uint32_t levels, uint32_t bufferLevels);

    Choice Route(uint32_t node, uint32_t destination, uint32_t ties) const override;

  private:
    /// What lies below a switch, and its links.
    struct Subtree
    {
        uint32_t firstHost;     ///< The lowest host below.
        uint32_t hostsPerChild; ///< The hosts below each downward link.
        uint32_t down;          ///< The first downward link.
        uint32_t up;            ///< The first upward link.
    };

    uint32_t m_arity;                ///< k.
    std::vector<Subtree> m_subtrees; ///< By switch.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_WIRING_H
