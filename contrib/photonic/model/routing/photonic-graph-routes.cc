// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-graph-routes.h"

#include "ns3/log.h"

#include <numeric>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicGraphRoutes");

namespace
{

/// The distance of a vertex from which no path leads to the target.
constexpr uint16_t NO_DISTANCE = UINT16_MAX;
constexpr float UNBOUNDED = std::numeric_limits<float>::infinity();

/// @return the capacity of some ways together
double
SumWeights(const auto& options)
{
    double sum = 0;
    for (const auto& option : options)
    {
        sum += option.weight;
    }
    return sum;
}

/// @return how often to name each way so that a uniform choice follows the weights
std::vector<uint64_t>
CountCopies(const std::vector<double>& weights)
{
    // Exact ratios where they are simple, and otherwise each within a few percent.
    const double most = 32.0 * static_cast<double>(weights.size());
    const double sum = std::reduce(weights.begin(), weights.end());
    const double least = std::ranges::min(weights);
    std::vector<uint64_t> copies;
    uint64_t divisor = 0;
    for (const auto weight : weights)
    {
        copies.push_back(std::llround(weight / least * 60));
        divisor = std::gcd(divisor, copies.back());
    }
    const bool isSimple = sum / least * 60 / static_cast<double>(divisor) <= most;
    for (size_t way = 0; way < copies.size(); ++way)
    {
        copies[way] = isSimple ? copies[way] / divisor
                               : std::max<uint64_t>(std::llround(weights[way] / sum * most), 1);
    }
    return copies;
}

} // namespace

GraphRoutes::NodeRouter::NodeRouter(GraphRoutes& routes, uint32_t node, uint32_t vertex)
    : m_routes(routes),
      m_node(node),
      m_vertex(vertex)
{
}

void
GraphRoutes::NodeRouter::Clear()
{
    m_entries.clear();
}

PathOptions
GraphRoutes::NodeRouter::Find(const RouteHeader& header)
{
    uint32_t entry = UNKNOWN;
    if (!m_entries.empty() && header.destination < m_routes.m_destinations.size() &&
        (m_routes.m_settings.paths == 1 || header.path == SHORTEST))
    {
        const auto& destination = m_routes.m_destinations[header.destination];
        entry = m_entries[destination.target];
        if (entry == LAST_HOP && destination.hasOneLink)
        {
            return {{&destination.lastPort, 1}, 1};
        }
    }
    entry = entry > LAST_HOP ? entry : Resolve(header);
    const auto& ways = m_routes.m_ways[entry];
    return {ways.ports, ways.shortest};
}

uint32_t
GraphRoutes::NodeRouter::GetStep(const RouteHeader& header) const
{
    const uint32_t step = header.path - m_routes.m_firstStep;
    const bool holds = step < m_routes.m_steps.size() && m_routes.m_steps[step].vertex == m_vertex;
    return holds ? step : NONE;
}

uint32_t
GraphRoutes::NodeRouter::Resolve(const RouteHeader& header)
{
    auto& routes = m_routes;
    if (routes.m_destinations.empty())
    {
        routes.Prepare();
    }
    if (header.destination >= routes.m_destinations.size() || header.destination == m_node)
    {
        return UNKNOWN;
    }
    if (m_vertex == NONE)
    {
        return routes.FindEdgeWays(m_node, header.destination);
    }
    if (const uint32_t step = GetStep(header); step != NONE)
    {
        return routes.m_steps[step].ways;
    }
    const uint32_t number = routes.m_destinations[header.destination].target;
    m_entries.resize(routes.m_targets.size());
    auto& entry = m_entries[number];
    if (entry == UNKNOWN)
    {
        const auto& target = routes.Measure(number);
        entry = target.distances[m_vertex] == 0 ? LAST_HOP
                                                : routes.Store(routes.ListShortest(m_node, target));
    }
    if (entry == LAST_HOP)
    {
        return routes.FindEdgeWays(m_node, header.destination);
    }
    const bool mayDetour = routes.m_settings.paths > 1 && header.path == 0;
    return mayDetour ? routes.FindAllWays(m_vertex, number) : entry;
}

void
GraphRoutes::NodeRouter::Take(RouteHeader& header, uint32_t option)
{
    auto& routes = m_routes;
    if (routes.m_settings.paths == 1 || header.path == SHORTEST || m_vertex == NONE)
    {
        return;
    }
    uint32_t next = GetStep(header);
    if (next != NONE)
    {
        next = routes.m_steps[next].next;
    }
    else if (const auto& ways = routes.m_ways[Resolve(header)]; option >= ways.shortest)
    {
        next = ways.steps[option - ways.shortest];
    }
    header.path = next == NONE ? SHORTEST : routes.m_firstStep + next;
}

GraphRoutes::GraphRoutes(const NetworkGraph& graph, Settings settings)
    : m_graph(graph),
      m_settings(settings)
{
    for (const auto& node : graph.GetNodes())
    {
        const bool isVertex = m_routers.size() >= graph.GetHostCount() || node.forwards;
        m_vertexOf.push_back(isVertex ? m_nodeOf.size() : NONE);
        if (isVertex)
        {
            m_nodeOf.push_back(m_routers.size());
        }
        m_routers.emplace_back(*this, m_routers.size(), m_vertexOf.back());
    }
}

Router*
GraphRoutes::GetRouter(uint32_t node)
{
    return &m_routers.at(node);
}

void
GraphRoutes::Invalidate()
{
    m_destinations.clear();
}

void
GraphRoutes::Prepare()
{
    for (const auto node : m_nodeOf)
    {
        m_routers[node].Clear();
    }
    m_ways.assign(LAST_HOP + 1, {});
    m_shared.clear();
    m_allWays.clear();
    m_edgeWays.clear();
    m_targets.clear();
    m_firstStep = (m_firstStep + m_steps.size()) | FIRST_STEP;
    m_steps.clear();

    const auto& nodes = m_graph.GetNodes();
    std::vector<PathSearch::Link> links;
    std::vector<std::vector<uint32_t>> feeders(m_graph.GetHostCount());
    std::vector<uint16_t> lastPorts(feeders.size());
    std::vector<uint32_t> lastReachedFrom(m_nodeOf.size(), NONE);
    for (uint32_t vertex = 0; vertex < m_nodeOf.size(); ++vertex)
    {
        for (const auto port : nodes[m_nodeOf[vertex]].ports)
        {
            if (!m_graph.IsInService(port))
            {
                continue;
            }
            const uint32_t node = m_graph.GetTarget(port);
            const uint32_t next = m_vertexOf[node];
            if (next == NONE)
            {
                feeders[node].push_back(vertex);
                lastPorts[node] = m_graph.GetPorts()[port].index;
            }
            else if (next != vertex && std::exchange(lastReachedFrom[next], vertex) != vertex)
            {
                links.push_back({vertex, next});
            }
        }
    }
    m_search.emplace(m_nodeOf.size(), std::move(links));

    std::map<std::vector<uint32_t>, uint32_t> numbers;
    for (uint32_t host = 0; host < feeders.size(); ++host)
    {
        auto& vertices = feeders[host];
        const bool hasOneLink = vertices.size() == 1;
        vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
        if (m_vertexOf[host] != NONE)
        {
            vertices.push_back(m_vertexOf[host]);
        }
        const auto [known, isNew] = numbers.try_emplace(vertices, m_targets.size());
        if (isNew)
        {
            m_targets.push_back({std::move(vertices)});
        }
        m_destinations.push_back({known->second, lastPorts[host], hasOneLink});
    }
    NS_LOG_INFO("Routing to " << m_targets.size() << " targets over " << m_search->GetLinks().size()
                              << " links");
}

const GraphRoutes::Target&
GraphRoutes::Measure(uint32_t number)
{
    auto& target = m_targets[number];
    if (!target.distances.empty())
    {
        return target;
    }
    target.distances.reserve(m_nodeOf.size());
    for (const auto distance : m_search->Measure(target.vertices))
    {
        target.distances.push_back(std::min<uint32_t>(distance, NO_DISTANCE));
    }
    if (m_settings.isWeighted)
    {
        // What a vertex can send is what its links and the vertices behind them can take.
        std::vector<uint32_t> nearestFirst(m_nodeOf.size());
        std::iota(nearestFirst.begin(), nearestFirst.end(), 0);
        std::ranges::sort(nearestFirst, {}, [&](uint32_t each) { return target.distances[each]; });
        target.capacities.resize(m_nodeOf.size());
        for (const auto vertex : nearestFirst)
        {
            if (target.distances[vertex] == 0)
            {
                target.capacities[vertex] = UNBOUNDED;
                continue;
            }
            const auto options = ListShortest(m_nodeOf[vertex], target);
            target.capacities[vertex] = static_cast<float>(SumWeights(options));
        }
    }
    return target;
}

void
GraphRoutes::AddTrunk(uint32_t node,
                      uint32_t neighbour,
                      double limit,
                      uint32_t step,
                      std::vector<Option>& options) const
{
    const size_t first = options.size();
    double rate = 0;
    for (const auto port : m_graph.GetNodes()[node].ports)
    {
        if (m_graph.IsInService(port) && m_graph.GetTarget(port) == neighbour)
        {
            const auto index = static_cast<uint16_t>(m_graph.GetPorts()[port].index);
            options.push_back({index, static_cast<double>(m_graph.GetRate(port)), step});
            rate += options.back().weight;
        }
    }
    for (size_t way = first; way < options.size() && limit < rate; ++way)
    {
        options[way].weight *= limit / rate;
    }
}

std::vector<GraphRoutes::Option>
GraphRoutes::ListShortest(uint32_t node, const Target& target) const
{
    const auto& ports = m_graph.GetNodes()[node].ports;
    const auto getDistance = [&](uint32_t port) {
        const uint32_t next =
            m_graph.IsInService(port) ? m_vertexOf[m_graph.GetTarget(port)] : NONE;
        return next == NONE ? NO_DISTANCE : target.distances[next];
    };
    uint16_t least = NO_DISTANCE;
    for (const auto port : ports)
    {
        least = std::min(least, getDistance(port));
    }
    std::vector<Option> options;
    std::map<uint32_t, double> trunkRates;
    for (size_t index = 0; index < ports.size() && least != NO_DISTANCE; ++index)
    {
        if (getDistance(ports[index]) == least)
        {
            const auto rate = static_cast<double>(m_graph.GetRate(ports[index]));
            options.push_back({static_cast<uint16_t>(index), rate, NONE});
            if (m_settings.isWeighted)
            {
                trunkRates[m_graph.GetTarget(ports[index])] += rate;
            }
        }
    }
    for (size_t way = 0; way < options.size() && m_settings.isWeighted; ++way)
    {
        const uint32_t next = m_graph.GetTarget(ports[options[way].port]);
        options[way].weight *=
            std::min(1.0, target.capacities[m_vertexOf[next]] / trunkRates[next]);
    }
    return options;
}

bool
GraphRoutes::HasEnoughPaths(uint32_t vertex, const Target& target) const
{
    // The ends of all paths, one link longer in each round. Each can go on, so they never shrink.
    std::vector<uint32_t> ends{vertex};
    while (ends.size() < m_settings.paths && target.distances[ends[0]] > 0)
    {
        for (const auto end : std::exchange(ends, {}))
        {
            for (const auto link : m_search->GetLeaving(end))
            {
                const uint32_t next = m_search->GetLinks()[link].to;
                if (target.distances[next] < target.distances[end])
                {
                    ends.push_back(next);
                }
            }
        }
    }
    return ends.size() >= m_settings.paths;
}

std::vector<GraphRoutes::Option>
GraphRoutes::ListAll(uint32_t vertex, const Target& target)
{
    auto options = ListShortest(m_nodeOf[vertex], target);
    if (options.empty() || HasEnoughPaths(vertex, target))
    {
        return options;
    }
    for (const auto& path : m_search->FindPaths(vertex, target.vertices, m_settings.paths))
    {
        // From the end back, so that each step knows the next and the capacity behind it.
        uint32_t next = NONE;
        double limit = UNBOUNDED;
        for (size_t hop = path.size(); path.size() > target.distances[vertex] && hop-- > 0;)
        {
            const auto [from, to] = m_search->GetLinks()[path[hop]];
            if (hop == 0)
            {
                AddTrunk(m_nodeOf[from], m_nodeOf[to], limit, next, options);
                break;
            }
            std::vector<Option> trunk;
            AddTrunk(m_nodeOf[from], m_nodeOf[to], limit, NONE, trunk);
            limit = SumWeights(trunk);
            m_steps.push_back({from, Store(trunk), next});
            next = m_steps.size() - 1;
        }
    }
    // Longer paths that begin with the same link share it.
    std::map<uint16_t, double> asked;
    for (const auto& option : options)
    {
        asked[option.port] += option.weight;
    }
    for (auto& option : options)
    {
        const uint32_t port = m_graph.GetNodes()[m_nodeOf[vertex]].ports[option.port];
        option.weight *=
            std::min(1.0, static_cast<double>(m_graph.GetRate(port)) / asked[option.port]);
    }
    return options;
}

uint32_t
GraphRoutes::FindAllWays(uint32_t vertex, uint32_t target)
{
    auto& known = m_allWays[uint64_t{vertex} << 32 | target];
    if (known == UNKNOWN)
    {
        known = Store(ListAll(vertex, m_targets[target]));
    }
    return known;
}

double
GraphRoutes::MeasureCapacity(uint32_t node, uint32_t host)
{
    if (m_destinations.empty())
    {
        Prepare();
    }
    const auto& target = Measure(m_destinations[host].target);
    const uint32_t vertex = m_vertexOf[node];
    std::vector<Option> direct;
    AddTrunk(node, host, UNBOUNDED, NONE, direct);
    if (vertex == NONE || target.distances[vertex] == 0)
    {
        return SumWeights(direct.empty() ? ListShortest(node, target) : direct);
    }
    return SumWeights(ListAll(vertex, target));
}

uint32_t
GraphRoutes::FindEdgeWays(uint32_t node, uint32_t host)
{
    auto& known = m_edgeWays[uint64_t{node} << 32 | host];
    if (known == UNKNOWN)
    {
        std::vector<Option> direct;
        AddTrunk(node, host, UNBOUNDED, NONE, direct);
        known = Store(direct.empty() ? ListShortest(node, Measure(m_destinations[host].target))
                                     : direct);
    }
    return known;
}

uint32_t
GraphRoutes::Store(const std::vector<Option>& options)
{
    std::vector<uint64_t> copies(options.size(), 1);
    if (m_settings.isWeighted && options.size() > 1)
    {
        std::vector<double> weights(options.size());
        std::ranges::transform(options, weights.begin(), &Option::weight);
        copies = CountCopies(weights);
    }
    Ways ways;
    for (size_t way = 0; way < options.size(); ++way)
    {
        ways.ports.insert(ways.ports.end(), copies[way], options[way].port);
        if (options[way].step != NONE)
        {
            ways.steps.insert(ways.steps.end(), copies[way], options[way].step);
        }
    }
    ways.shortest = ways.ports.size() - ways.steps.size();
    if (ways.steps.empty())
    {
        const auto [known, isNew] = m_shared.try_emplace(ways.ports, m_ways.size());
        if (!isNew)
        {
            return known->second;
        }
    }
    m_ways.push_back(std::move(ways));
    return m_ways.size() - 1;
}

} // namespace ns3::photonic
