// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-path-search.h"

#include "ns3/photonic-units.h"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <numeric>
#include <optional>

namespace ns3::photonic
{

namespace
{

using CompactGraph = boost::compressed_sparse_row_graph<boost::directedS,
                                                        boost::no_property,
                                                        boost::no_property,
                                                        boost::no_property,
                                                        uint32_t,
                                                        uint32_t>;

/// A queue that counts as empty once every vertex has been in it, which in a dense graph is early.
struct SearchQueue
{
    size_t vertices;
    std::vector<uint32_t> reached{};
    size_t next{0};

    // NOLINTBEGIN(readability-identifier-naming): Boost's names.
    void push(uint32_t vertex)
    {
        reached.push_back(vertex);
    }

    void pop()
    {
        ++next;
    }

    uint32_t top() const
    {
        return reached[next];
    }

    bool empty() const
    {
        return next == reached.size() || reached.size() == vertices;
    }

    // NOLINTEND(readability-identifier-naming)
};

} // namespace

struct PathSearch::Reversed
{
    CompactGraph graph;
};

PathSearch::PathSearch(uint32_t vertices, std::vector<Link> links)
    : m_links(std::move(links)),
      m_leaving(m_links.size()),
      m_firstLeaving(vertices + 1)
{
    std::vector<std::pair<uint32_t, uint32_t>> reversed;
    reversed.reserve(m_links.size());
    for (const auto& link : m_links)
    {
        reversed.emplace_back(link.to, link.from);
        ++m_firstLeaving[link.from];
    }
    std::partial_sum(m_firstLeaving.begin(), m_firstLeaving.end(), m_firstLeaving.begin());
    for (uint32_t link = m_links.size(); link-- > 0;)
    {
        m_leaving[--m_firstLeaving[m_links[link].from]] = link;
    }
    m_reversed = std::make_shared<Reversed>(Reversed{
        {boost::edges_are_unsorted_multi_pass, reversed.begin(), reversed.end(), vertices}});
}

const std::vector<PathSearch::Link>&
PathSearch::GetLinks() const
{
    return m_links;
}

std::span<const uint32_t>
PathSearch::GetLeaving(uint32_t vertex) const
{
    return {m_leaving.data() + m_firstLeaving[vertex],
            m_leaving.data() + m_firstLeaving[vertex + 1]};
}

std::vector<uint32_t>
PathSearch::Measure(const std::vector<uint32_t>& targets, const std::vector<bool>& isAvoided) const
{
    std::vector<uint32_t> distances(m_firstLeaving.size() - 1, UNREACHABLE);
    std::vector<boost::default_color_type> colours(distances.size(), boost::white_color);
    SearchQueue queue{distances.size()};
    queue.reached.reserve(distances.size());
    for (size_t vertex = 0; vertex < isAvoided.size(); ++vertex)
    {
        if (isAvoided[vertex])
        {
            colours[vertex] = boost::black_color;
            --queue.vertices;
        }
    }
    for (const auto target : targets)
    {
        distances[target] = 0;
    }
    boost::breadth_first_visit(
        m_reversed->graph,
        targets.begin(),
        targets.end(),
        queue,
        boost::make_bfs_visitor(boost::record_distances(distances.data(), boost::on_tree_edge())),
        colours.data());
    return distances;
}

PathSearch::Path
PathSearch::FindPath(uint32_t from,
                     const std::vector<uint32_t>& targets,
                     std::vector<bool> isAvoided,
                     const std::vector<uint32_t>& bannedLinks) const
{
    isAvoided[from] = true;
    const auto distances = Measure(targets, isAvoided);
    Path path;
    for (uint32_t vertex = from; distances[vertex] != 0; vertex = m_links[path.back()].to)
    {
        // Ties go by a hash of the pair, or all detours would crowd through the same vertices.
        std::optional<std::tuple<uint32_t, uint64_t, uint32_t>> best;
        for (const auto link : GetLeaving(vertex))
        {
            const std::tuple candidate{distances[m_links[link].to],
                                       Mix(Mix(uint64_t{from} << 32 | targets[0]) + link),
                                       link};
            if (std::get<0>(candidate) != UNREACHABLE && (!best || candidate < *best) &&
                std::ranges::find(bannedLinks, link) == bannedLinks.end())
            {
                best = candidate;
            }
        }
        if (!best)
        {
            return {};
        }
        path.push_back(std::get<2>(*best));
    }
    return path;
}

std::vector<PathSearch::Path>
PathSearch::FindPaths(uint32_t from, const std::vector<uint32_t>& targets, uint32_t k) const
{
    // Yen's algorithm: each further path leaves one of those found at some vertex along it.
    const std::vector<bool> none(m_firstLeaving.size() - 1);
    std::vector<Path> paths;
    std::vector<Path> candidates{FindPath(from, targets, none, {})};
    while (!candidates.empty() && !candidates[0].empty() && paths.size() < k)
    {
        const auto shortest =
            std::ranges::min_element(candidates, {}, [](const auto& path) { return path.size(); });
        paths.push_back(*shortest);
        candidates.erase(shortest);

        const auto& last = paths.back();
        auto isAvoided = none;
        for (auto fork = last.begin(); fork != last.end() && paths.size() < k; ++fork)
        {
            Path path(last.begin(), fork);
            std::vector<uint32_t> taken;
            for (const auto& other : paths)
            {
                if (other.size() > path.size() &&
                    std::equal(path.begin(), path.end(), other.begin()))
                {
                    taken.push_back(other[path.size()]);
                }
            }
            const auto rest = FindPath(m_links[*fork].from, targets, isAvoided, taken);
            isAvoided[m_links[*fork].from] = true;
            path.insert(path.end(), rest.begin(), rest.end());
            if (!rest.empty() && std::ranges::find(candidates, path) == candidates.end())
            {
                candidates.push_back(std::move(path));
            }
        }
    }
    return paths;
}

} // namespace ns3::photonic
