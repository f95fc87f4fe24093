// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-dragonfly-routes.h"

#include "../graph/detail/photonic-path-search.h"

#include "ns3/log.h"

#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicDragonflyRoutes");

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
DragonflyRoutes::LocalRouter::GetStep(const RouteHeader& header) const
{
    const uint32_t step = header.path - m_routes.m_firstStep;
    // A detour round a failure can take a packet out of the group that its path is for.
    const bool holds = header.path != 0 && step < m_routes.m_steps.size() &&
                       m_routes.m_links[m_routes.m_steps[step].link].from == m_group;
    return holds ? step : NO_STEP;
}

PathOptions
DragonflyRoutes::LocalRouter::Offer(uint32_t port)
{
    m_only = port;
    return {{&m_only, 1}, 1};
}

PathOptions
DragonflyRoutes::LocalRouter::Find(const RouteHeader& header)
{
    auto& routes = m_routes;
    const uint32_t router = header.destination / routes.m_hosts;
    const uint32_t group = router / routes.m_routers;
    if (group == m_group)
    {
        const uint32_t index = router % routes.m_routers;
        return Offer(index == m_index ? header.destination % routes.m_hosts : GetPortTo(index));
    }
    if (group >= routes.m_groups)
    {
        return {};
    }
    if (const uint32_t step = GetStep(header); step != NO_STEP)
    {
        return Offer(GetPortTo(routes.m_links[routes.m_steps[step].link]));
    }
    const auto& ways = routes.GetWays(m_group, group);
    routes.m_ports.clear();
    for (const auto first : ways.steps)
    {
        routes.m_ports.push_back(GetPortTo(routes.m_links[routes.m_steps[first].link]));
    }
    return {routes.m_ports, ways.shortest};
}

void
DragonflyRoutes::LocalRouter::Take(RouteHeader& header, uint32_t option)
{
    auto& routes = m_routes;
    const uint32_t group = header.destination / (routes.m_hosts * routes.m_routers);
    if (group == m_group)
    {
        return;
    }
    uint32_t step = GetStep(header);
    step = step == NO_STEP ? routes.GetWays(m_group, group).steps[option] : step;
    const auto& [link, next] = routes.m_steps[step];
    step = routes.m_links[link].router == m_index ? next : step;
    header.path = step == NO_STEP ? 0 : routes.m_firstStep + step;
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
    NS_LOG_DEBUG("Routing over " << links.size() << " global links");
    m_links = std::move(links);
    std::vector<PathSearch::Link> ends;
    ends.reserve(m_links.size());
    for (const auto& link : m_links)
    {
        ends.push_back({link.from, link.to});
    }
    m_search = std::make_shared<PathSearch>(m_groups, std::move(ends));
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
        distances = m_search->Measure({to});
    }
    for (const auto link : m_search->GetLeaving(from))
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

std::vector<std::vector<uint32_t>>
DragonflyRoutes::FindPaths(uint32_t from, uint32_t to, uint32_t k) const
{
    return m_search->FindPaths(from, {to}, k);
}

} // namespace ns3::photonic
