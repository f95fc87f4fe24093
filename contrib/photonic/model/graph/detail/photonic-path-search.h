// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PATH_SEARCH_H
#define PHOTONIC_PATH_SEARCH_H

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ns3::photonic
{

/// Shortest paths, counted in links, on a directed graph whose vertices are numbers.
class PathSearch
{
  public:
    static constexpr uint32_t UNREACHABLE = UINT32_MAX; ///< The distance where there is no path.

    /// A simplex link. Several may join the same vertices.
    struct Link
    {
        uint32_t from; ///< A vertex.
        uint32_t to;   ///< A vertex.
    };

    using Path = std::vector<uint32_t>; ///< The indexes of its links.

    /// @param vertices their number @param links between them
    PathSearch(uint32_t vertices, std::vector<Link> links);

    /// @return the links, as they were given
    const std::vector<Link>& GetLinks() const;
    /// @return the indexes of the links that leave a vertex, in rising order
    std::span<const uint32_t> GetLeaving(uint32_t vertex) const;

    /**
     * @param targets different vertices
     * @param isAvoided by vertex, those that no path may touch; empty for none
     * @return the distance from each vertex to the nearest target
     */
    std::vector<uint32_t> Measure(const std::vector<uint32_t>& targets,
                                  const std::vector<bool>& isAvoided = {}) const;

    /// @return up to k shortest loop-free paths from a vertex to any target, the shortest first
    std::vector<Path> FindPaths(uint32_t from,
                                const std::vector<uint32_t>& targets,
                                uint32_t k) const;

  private:
    struct Reversed;

    /// @return a shortest path that avoids some vertices and some first links, or an empty one
    Path FindPath(uint32_t from,
                  const std::vector<uint32_t>& targets,
                  std::vector<bool> isAvoided,
                  const std::vector<uint32_t>& bannedLinks) const;

    std::vector<Link> m_links;                  ///< By index.
    std::vector<uint32_t> m_leaving;            ///< Their indexes, by the vertex that they leave.
    std::vector<uint32_t> m_firstLeaving;       ///< Each vertex's place in m_leaving, and the end.
    std::shared_ptr<const Reversed> m_reversed; ///< For searching from the targets.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PATH_SEARCH_H
