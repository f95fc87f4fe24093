// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-circuit-pods.h"

#include "photonic-disjoint-sets.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-oblivious-policies.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ns3::photonic
{

namespace
{

/// Policies keep several tables with a cell for each pair of pods.
constexpr size_t MOST_PODS = 4096;
constexpr uint32_t NO_POD = UINT32_MAX;

bool
IsFixedLink(const NetworkGraph& graph, uint32_t port)
{
    const auto& sender = graph.GetPorts()[port];
    return sender.ocs == NetworkGraph::NONE && sender.peer != NetworkGraph::NONE;
}

/// @return the nodes in sets that fixed links join. A host goes with its first switch.
DisjointSets
JoinByFixedLinks(const NetworkGraph& graph, bool skipsFailed)
{
    const auto& nodes = graph.GetNodes();
    DisjointSets sets(nodes.size());
    for (uint32_t node = 0; node < nodes.size(); ++node)
    {
        for (const auto port : nodes[node].ports)
        {
            if (IsFixedLink(graph, port) && nodes[graph.GetTarget(port)].forwards &&
                (!skipsFailed || graph.IsInService(port)))
            {
                sets.Join(node, graph.GetTarget(port));
                if (!nodes[node].forwards)
                {
                    break;
                }
            }
        }
    }
    return sets;
}

/// @return for each node, the nodes on OCSs that are the fewest fixed links away
std::vector<std::set<uint32_t>>
FindNearest(const NetworkGraph& graph, const std::set<uint32_t>& attached)
{
    const auto& nodes = graph.GetNodes();
    std::vector<std::set<uint32_t>> nearest(nodes.size());
    IntList distance(nodes.size(), UINT32_MAX);
    IntList order(attached.begin(), attached.end());
    for (const auto node : attached)
    {
        nearest[node] = {node};
        distance[node] = 0;
    }
    for (size_t next = 0; next < order.size(); ++next)
    {
        const uint32_t node = order[next];
        for (const auto port : nodes[node].ports)
        {
            if (!nodes[node].forwards || !IsFixedLink(graph, port) ||
                distance[graph.GetTarget(port)] <= distance[node])
            {
                continue;
            }
            const uint32_t target = graph.GetTarget(port);
            if (std::exchange(distance[target], distance[node] + 1) == UINT32_MAX)
            {
                order.push_back(target);
            }
            nearest[target].insert(nearest[node].begin(), nearest[node].end());
        }
    }
    return nearest;
}

struct CircuitPods
{
    IntTable nodes;  ///< Of each pod.
    IntTable ofHost; ///< The pods that each host counts for.
};

CircuitPods
FindPods(const NetworkGraph& graph)
{
    std::set<uint32_t> attached;
    for (const auto& ocs : graph.GetOcses())
    {
        if (!ocs.isDuplex)
        {
            throw InputError(graph.GetPlace(ocs.line),
                             ocs.name,
                             " is simplex, so its topology has to override DescribeOcs");
        }
        for (const auto& end : ocs.ports)
        {
            attached.insert(graph.GetPorts()[end.sender].node);
        }
    }
    CircuitPods pods{{}, IntTable(graph.GetHostCount())};
    if (attached.empty())
    {
        return pods;
    }
    const auto nearest = FindNearest(graph, attached);
    std::map<uint32_t, IntList> hostsOf;
    for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
    {
        for (const auto node : nearest[host])
        {
            hostsOf[node].push_back(host);
        }
    }
    auto joined = JoinByFixedLinks(graph, false);
    std::map<std::pair<uint32_t, IntList>, uint32_t> podOf;
    for (const auto node : attached)
    {
        const auto& hosts = hostsOf[node];
        const auto [pod, isNew] =
            podOf.try_emplace({hosts.empty() ? node : joined.Find(node), hosts}, pods.nodes.size());
        pods.nodes.resize(podOf.size());
        pods.nodes[pod->second].push_back(node);
        for (size_t i = 0; isNew && i < hosts.size(); ++i)
        {
            pods.ofHost[hosts[i]].push_back(pod->second);
        }
    }
    if (pods.nodes.size() > MOST_PODS)
    {
        throw InputError(graph.GetPlace(),
                         "has ",
                         pods.nodes.size(),
                         " hosts or switches on OCSs; the limit is ",
                         MOST_PODS);
    }
    return pods;
}

/// @return each node's pod or NO_POD, from the problem if it names the nodes and else by label
IntList
FindPodOfNodes(const NetworkGraph& graph, const SteeringProblem& problem)
{
    IntList podOf;
    for (const auto& node : graph.GetNodes())
    {
        podOf.push_back(problem.nodes.empty() && node.pod >= 0 ? node.pod : NO_POD);
    }
    for (uint32_t pod = 0; pod < problem.nodes.size(); ++pod)
    {
        for (const auto node : problem.nodes[pod])
        {
            podOf[node] = pod;
        }
    }
    return podOf;
}

/// Count a problem's static links and, if it names its nodes, find the pods that need no circuits.
void
DescribeFixedLinks(const NetworkGraph& graph, SteeringProblem& problem, bool skipsFailed)
{
    const auto podOf = FindPodOfNodes(graph, problem);
    problem.staticLinks = problem.MakeMatrix();
    for (const auto port : graph.GetLinks())
    {
        const uint32_t from = podOf[graph.GetPorts()[port].node];
        const uint32_t to = podOf[graph.GetTarget(port)];
        if (IsFixedLink(graph, port) && from != to && std::max(from, to) < problem.pods &&
            (!skipsFailed || graph.IsInService(port)))
        {
            ++problem.staticLinks[from][to];
        }
    }
    if (problem.nodes.empty())
    {
        return;
    }
    auto joined = JoinByFixedLinks(graph, skipsFailed);
    DisjointSets islands(graph.GetNodes().size());
    std::map<uint32_t, uint32_t> lowestPod;
    problem.fixedIslands.clear();
    for (const auto& nodes : problem.nodes)
    {
        for (const auto node : nodes)
        {
            islands.Join(joined.Find(node), joined.Find(nodes[0]));
        }
    }
    for (uint32_t pod = 0; pod < problem.pods; ++pod)
    {
        const uint32_t island = islands.Find(joined.Find(problem.nodes[pod][0]));
        problem.fixedIslands.push_back(lowestPod.try_emplace(island, pod).first->second);
    }
    problem.hasCore = lowestPod.size() == 1;
}

} // namespace

SteeringProblem
DescribeCircuits(const NetworkGraph& graph)
{
    SteeringProblem problem;
    problem.nodes = FindPods(graph).nodes;
    problem.pods = problem.nodes.size();
    const auto podOf = FindPodOfNodes(graph, problem);
    for (const auto& ocs : graph.GetOcses())
    {
        auto& layout = problem.switches.emplace_back();
        layout.tors = {0};
        layout.isDuplex = true;
        for (const auto& end : ocs.ports)
        {
            layout.pods.push_back(podOf[graph.GetPorts()[end.sender].node]);
        }
        problem.current.push_back(layout.pods);
    }
    if (problem.pods == 0)
    {
        return problem;
    }
    DescribeFixedLinks(graph, problem, false);
    if (problem.hasCore)
    {
        return problem;
    }
    // A chain of circuits joins nothing if a host on it does not forward.
    problem.mayPart = std::ranges::any_of(problem.nodes, [&](const IntList& nodes) {
        return !graph.GetNodes()[nodes[0]].forwards;
    });
    problem.demand = problem.MakeMatrix();
    problem.current = SpreadEvenly(problem, 0);
    problem.Reconnect(problem.current);
    problem.mayPart = problem.mayPart || std::ranges::max(problem.FindIslands(problem.current)) > 0;
    return problem;
}

Demand
MakeDemand(const NetworkGraph& graph)
{
    auto pods = FindPods(graph);
    return {static_cast<uint32_t>(pods.nodes.size()), std::move(pods.ofHost)};
}

void
ApplyFailures(const NetworkGraph& graph, SteeringProblem& problem)
{
    const auto& ports = graph.GetPorts();
    for (size_t ocs = 0; ocs < problem.switches.size(); ++ocs)
    {
        auto& layout = problem.switches[ocs];
        const auto& ends = graph.GetOcses()[ocs].ports;
        for (uint32_t port = 0; port < ends.size(); ++port)
        {
            const bool isMute = ports[ends[port].sender].conditions & NetworkGraph::SEND_AVOIDED;
            const bool isDeaf =
                ports[ends[port].receiver].conditions & NetworkGraph::RECEIVE_AVOIDED;
            if (isMute || (isDeaf && layout.isDuplex))
            {
                layout.deadInputs.push_back(port);
            }
            if (isDeaf || (isMute && layout.isDuplex))
            {
                layout.deadOutputs.push_back(port);
            }
        }
    }
    if (!problem.staticLinks.empty())
    {
        DescribeFixedLinks(graph, problem, true);
    }
}

} // namespace ns3::photonic
