// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-wiring.h"

#include <functional>
#include <numeric>

namespace ns3::photonic
{

namespace
{

uint32_t
Multiply(const std::vector<uint32_t>& factors)
{
    return std::accumulate(factors.begin(), factors.end(), 1U, std::multiplies());
}

} // namespace

AwgrWiring::AwgrWiring(uint32_t hosts, uint32_t hostsPerSwitch)
    : m_hosts(hosts),
      m_links(2 * hosts)
{
    for (uint32_t host = 0; host < hosts; ++host)
    {
        const uint32_t node = hosts + host / hostsPerSwitch;
        m_links[host] = {host, node};
        m_links[hosts + host] = {node, host};
    }
}

uint32_t
AwgrWiring::Connect(uint32_t from, uint32_t to)
{
    m_links.push_back({m_hosts + from, m_hosts + to});
    return m_links.size() - 1;
}

uint32_t
AwgrWiring::GetHosts() const
{
    return m_hosts;
}

const std::vector<AwgrWiring::Switch>&
AwgrWiring::GetSwitches() const
{
    return m_switches;
}

const std::vector<AwgrWiring::Link>&
AwgrWiring::GetLinks() const
{
    return m_links;
}

AwgrTorusWiring::AwgrTorusWiring(const std::vector<uint32_t>& dimensions,
                                 bool wraps,
                                 uint32_t bufferEvery,
                                 uint32_t bufferOffset)
    : AwgrWiring(Multiply(dimensions), 1),
      m_dimensions(dimensions),
      m_wraps(wraps)
{
    for (uint32_t self = 0; self < m_hosts; ++self)
    {
        uint32_t stride = 1;
        uint32_t sum = 0;
        for (const uint32_t size : dimensions)
        {
            const uint32_t coordinate = self / stride % size;
            const uint32_t origin = self - coordinate * stride;
            const bool isRing = wraps && size > 1;
            Position position{coordinate, 0, 0};
            if (isRing || coordinate + 1 < size)
            {
                position.up = Connect(self, origin + (coordinate + 1) % size * stride);
            }
            if (isRing || coordinate > 0)
            {
                position.down = Connect(self, origin + (coordinate + size - 1) % size * stride);
            }
            m_positions.push_back(position);
            sum += coordinate;
            stride *= size;
        }
        m_switches.push_back(
            {1, static_cast<int32_t>(self / dimensions[0]), sum % bufferEvery == bufferOffset});
    }
}

AwgrWiring::Choice
AwgrTorusWiring::Route(uint32_t node, uint32_t destination, uint32_t ties) const
{
    const size_t count = m_dimensions.size();
    const Position* here = &m_positions[(node - m_hosts) * count];
    const Position* there = &m_positions[destination * count];
    for (size_t dimension = 0; dimension < count; ++dimension)
    {
        const uint32_t from = here[dimension].coordinate;
        const uint32_t to = there[dimension].coordinate;
        if (from != to)
        {
            const uint32_t size = m_dimensions[dimension];
            const uint32_t ahead = to > from ? to - from : to + size - from;
            const bool goesUp = m_wraps ? 2 * ahead < size + (ties >> dimension & 1) : to > from;
            return {goesUp ? here[dimension].up : here[dimension].down, 1};
        }
    }
    return {m_hosts + destination, 1};
}

AwgrTreeWiring::AwgrTreeWiring(uint32_t arity, uint32_t levels, uint32_t bufferLevels)
    : AwgrWiring(Multiply(std::vector(levels, arity)), arity),
      m_arity(arity)
{
    const uint32_t width = m_hosts / arity;
    // Linked switches differ in one digit of their index, which the lower one's level picks.
    const auto connectAll = [&](uint32_t self, uint32_t otherLevel, uint32_t weight) {
        const uint32_t index = self % width;
        const uint32_t base = otherLevel * width + index - index / weight % arity * weight;
        const uint32_t first = m_links.size();
        for (uint32_t digit = 0; digit < arity; ++digit)
        {
            Connect(self, base + digit * weight);
        }
        return first;
    };
    for (uint32_t level = 0, weight = 1; level < levels; ++level, weight *= arity)
    {
        const bool isTop = level + 1 == levels;
        for (uint32_t index = 0; index < width; ++index)
        {
            const uint32_t self = level * width + index;
            const uint32_t firstHost = index / weight * weight * arity;
            const uint32_t down =
                level == 0 ? m_hosts + firstHost : connectAll(self, level - 1, weight / arity);
            const uint32_t up = isTop ? 0 : connectAll(self, level + 1, weight);
            m_subtrees.push_back({firstHost, weight, down, up});
            m_switches.push_back({level + 1,
                                  isTop ? -1 : static_cast<int32_t>(firstHost / width),
                                  level + bufferLevels >= levels});
        }
    }
}

AwgrWiring::Choice
AwgrTreeWiring::Route(uint32_t node, uint32_t destination, uint32_t) const
{
    const auto& subtree = m_subtrees[node - m_hosts];
    // A host before the first wraps round to a large number.
    const uint32_t offset = destination - subtree.firstHost;
    if (offset < subtree.hostsPerChild * m_arity)
    {
        return {subtree.down + offset / subtree.hostsPerChild, 1};
    }
    return {subtree.up, m_arity};
}

} // namespace ns3::photonic
