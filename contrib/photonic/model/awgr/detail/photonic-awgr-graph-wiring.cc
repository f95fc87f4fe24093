// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-graph-wiring.h"

#include "../../graph/detail/photonic-path-search.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

AwgrGraphWiring::AwgrGraphWiring(const AwgrPlan& plan, bool isAdaptive)
    : AwgrWiring(plan.hosts.size(), 1),
      m_isAdaptive(isAdaptive),
      m_firstLinks(plan.switches.size() + 1),
      m_ports(m_links.size()),
      m_distances(plan.switches.size())
{
    m_switches = plan.switches;
    for (uint32_t host = 0; host < m_hosts; ++host)
    {
        m_links[host].target = m_links[m_hosts + host].source = m_hosts + plan.hosts[host];
    }

    auto simplex = plan.links;
    for (const auto& [a, b] : plan.links)
    {
        simplex.emplace_back(b, a);
    }
    std::ranges::sort(simplex, {}, [](const auto& link) {
        return std::pair(link.first.index, link.first.port);
    });
    m_firstLinks[0] = m_links.size();
    std::vector<PathSearch::Link> between;
    for (const auto& [from, to] : simplex)
    {
        Connect(from.index, to.index);
        m_ports.push_back(from.port);
        ++m_firstLinks[from.index + 1];
        between.push_back({from.index, to.index});
    }
    std::partial_sum(m_firstLinks.begin(), m_firstLinks.end(), m_firstLinks.begin());

    const PathSearch search(m_switches.size(), between);
    for (uint32_t host = 0; host < m_hosts; ++host)
    {
        const uint32_t target = plan.hosts[host];
        if (!m_distances[target].empty())
        {
            continue;
        }
        const auto distances = search.Measure({target});
        for (const auto source : plan.hosts)
        {
            if (distances[source] == PathSearch::UNREACHABLE)
            {
                throw InputError(plan.names[source],
                                 "has no way to host ",
                                 host,
                                 ", which is on ",
                                 plan.names[target]);
            }
            m_longestPath = std::max(m_longestPath, distances[source] + 2);
        }
        m_distances[target].assign(distances.begin(), distances.end());
    }
}

AwgrWiring::Choice
AwgrGraphWiring::Route(uint32_t node, uint32_t destination, uint32_t ties) const
{
    const uint32_t here = node - m_hosts;
    const auto& distances = m_distances[m_links[destination].target - m_hosts];
    if (distances[here] == 0)
    {
        return {m_hosts + destination, 1};
    }
    m_nearer.clear();
    for (uint32_t link = m_firstLinks[here]; link < m_firstLinks[here + 1]; ++link)
    {
        if (distances[m_links[link].target - m_hosts] < distances[here])
        {
            m_nearer.push_back(link);
        }
    }
    if (m_isAdaptive)
    {
        return {m_nearer[0], static_cast<uint32_t>(m_nearer.size()), m_nearer.data()};
    }
    const uint32_t pair = m_ports[m_nearer[0]] / 2;
    const bool isTie = m_nearer.size() > 1 && m_ports[m_nearer[1]] / 2 == pair;
    return {m_nearer[isTie && (ties >> pair % 32 & 1) == 0 ? 1 : 0], 1};
}

uint32_t
AwgrGraphWiring::GetLongestPath() const
{
    return m_longestPath;
}

} // namespace ns3::photonic
