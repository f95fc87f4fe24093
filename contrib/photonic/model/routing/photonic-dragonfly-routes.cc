// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-dragonfly-routes.h"

#include "ns3/photonic-packet-switch.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t UNREACHABLE = UINT32_MAX;

} // namespace

DragonflyRoutes::LocalRouter::LocalRouter(DragonflyRoutes& routes, uint32_t number)
    : m_routes(routes),
      m_group(number / routes.m_routers),
      m_index(number % routes.m_routers)
{
}

uint32_t
DragonflyRoutes::LocalRouter::GetPortTo(uint32_t router) const
{
    return m_routes.m_hosts + router - (router > m_index ? 1 : 0);
}

uint32_t
DragonflyRoutes::LocalRouter::GetPortTo(const Link& link) const
{
    return link.router == m_index ? link.port : GetPortTo(link.router);
}

uint32_t
DragonflyRoutes::LocalRouter::Route(RouteHeader& header, PacketSwitch& at, const QueueProbe& queues)
{
    auto& routes = m_routes;
    const uint32_t router = header.destination / routes.m_hosts;
    const uint32_t group = router / routes.m_routers;
    if (group == m_group)
    {
        const uint32_t index = router % routes.m_routers;
        return index == m_index ? header.destination % routes.m_hosts : GetPortTo(index);
    }
    if (group >= routes.m_groups)
    {
        return NO_PORT;
    }

    uint32_t step = header.path - routes.m_firstStep;
    if (header.path == 0 || step >= routes.m_steps.size())
    {
        const auto& ways = routes.GetWays(m_group, group);
        if (ways.steps.empty())
        {
            return NO_PORT;
        }
        routes.m_ports.clear();
        for (const auto first : ways.steps)
        {
            routes.m_ports.push_back(GetPortTo(routes.m_links[routes.m_steps[first].link]));
        }
        const bool hasChoice = ways.steps.size() > 1;
        step =
            ways.steps[hasChoice ? at.Choose(header, {routes.m_ports, ways.shortest}, queues) : 0];
    }
    const auto& link = routes.m_links[routes.m_steps[step].link];
    step = link.router == m_index ? routes.m_steps[step].next : step;
    header.path = step == NO_STEP ? 0 : routes.m_firstStep + step;
    return GetPortTo(link);
}

DragonflyRoutes::DragonflyRoutes(uint32_t groups,
                                 uint32_t routers,
                                 uint32_t hosts,
                                 std::optional<uint32_t> paths)
    : m_groups(groups),
      m_routers(routers),
      m_hosts(hosts),
      m_paths(paths)
{
    for (uint32_t number = 0; number < groups * routers; ++number)
    {
        m_localRouters.emplace_back(*this, number);
    }
}

Router*
DragonflyRoutes::GetRouter(uint32_t number)
{
    return &m_localRouters.at(number);
}

void
DragonflyRoutes::SetLinks(std::vector<Link> links)
{
    m_links = std::move(links);
    m_leaving.assign(m_groups, {});
    m_entering.assign(m_groups, {});
    for (uint32_t link = 0; link < m_links.size(); ++link)
    {
        m_leaving[m_links[link].from].push_back(link);
        m_entering[m_links[link].to].push_back(link);
    }
    m_distances.assign(m_groups, {});
    m_ways.assign(size_t{m_groups} * m_groups, {});
    m_firstStep += m_steps.size();
    m_steps.clear();
}

const DragonflyRoutes::Ways&
DragonflyRoutes::GetWays(uint32_t from, uint32_t to)
{
    auto& ways = m_ways[size_t{from} * m_groups + to];
    if (std::exchange(ways.isKnown, true))
    {
        return ways;
    }
    if (m_paths)
    {
        const auto paths = FindPaths(from, to, *m_paths);
        for (const auto& path : paths)
        {
            ways.steps.push_back(m_steps.size());
            ways.shortest += path.size() == paths[0].size() ? 1 : 0;
            for (const auto link : path)
            {
                m_steps.push_back({link, static_cast<uint32_t>(m_steps.size() + 1)});
            }
            m_steps.back().next = NO_STEP;
        }
        return ways;
    }
    auto& distances = m_distances[to];
    if (distances.empty())
    {
        distances = Measure(to, std::vector<bool>(m_groups));
    }
    for (const auto link : m_leaving[from])
    {
        if (distances[m_links[link].to] < distances[from])
        {
            ways.steps.push_back(m_steps.size());
            m_steps.push_back({link, NO_STEP});
        }
    }
    ways.shortest = ways.steps.size();
    return ways;
}

std::vector<uint32_t>
DragonflyRoutes::Measure(uint32_t to, const std::vector<bool>& isAvoided) const
{
    std::vector<uint32_t> distances(m_groups, UNREACHABLE);
    std::vector<uint32_t> reached{to};
    distances[to] = 0;
    const size_t reachable = std::count(isAvoided.begin(), isAvoided.end(), false);
    for (size_t i = 0; i < reached.size() && reached.size() < reachable; ++i)
    {
        for (const auto link : m_entering[reached[i]])
        {
            const uint32_t group = m_links[link].from;
            if (distances[group] == UNREACHABLE && !isAvoided[group])
            {
                distances[group] = distances[reached[i]] + 1;
                reached.push_back(group);
            }
        }
    }
    return distances;
}

std::vector<uint32_t>
DragonflyRoutes::FindPath(uint32_t from,
                          uint32_t to,
                          std::vector<bool> isAvoided,
                          const std::vector<uint32_t>& bannedLinks) const
{
    isAvoided[from] = true;
    const auto distances = Measure(to, isAvoided);
    std::vector<uint32_t> path;
    for (uint32_t group = from; group != to; group = m_links[path.back()].to)
    {
        // Ties go by a hash of the pair, or all detours would crowd through the same groups.
        std::optional<std::tuple<uint32_t, uint64_t, uint32_t>> best;
        for (const auto link : m_leaving[group])
        {
            const std::tuple candidate{distances[m_links[link].to],
                                       Mix(Mix(uint64_t{from} << 32 | to) + link),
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

std::vector<std::vector<uint32_t>>
DragonflyRoutes::FindPaths(uint32_t from, uint32_t to, uint32_t k) const
{
    // Yen's algorithm: each further path leaves one of those found at some group along it.
    std::vector<std::vector<uint32_t>> paths;
    std::vector<std::vector<uint32_t>> candidates{
        FindPath(from, to, std::vector<bool>(m_groups), {})};
    while (!candidates.empty() && !candidates[0].empty() && paths.size() < k)
    {
        const auto shortest =
            std::ranges::min_element(candidates, {}, [](const auto& path) { return path.size(); });
        paths.push_back(*shortest);
        candidates.erase(shortest);

        const auto& last = paths.back();
        std::vector<bool> isAvoided(m_groups);
        for (auto fork = last.begin(); fork != last.end() && paths.size() < k; ++fork)
        {
            std::vector<uint32_t> path(last.begin(), fork);
            std::vector<uint32_t> taken;
            for (const auto& other : paths)
            {
                if (other.size() > path.size() &&
                    std::equal(path.begin(), path.end(), other.begin()))
                {
                    taken.push_back(other[path.size()]);
                }
            }
            const auto rest = FindPath(m_links[*fork].from, to, isAvoided, taken);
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
