// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-link-choice.h"

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-network-graph.h"
#include "ns3/string.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(LinkChoice);

namespace
{

/// @return a few of the network's names, one of each kind
std::string
ListSomeNames(const NetworkGraph& graph)
{
    constexpr size_t SHOWN = 6;
    std::vector<std::string> kinds;
    std::string names;
    for (const auto& node : graph.GetNodes())
    {
        if (kinds.size() < SHOWN && std::ranges::count(kinds, node.kind) == 0)
        {
            names += (kinds.empty() ? "" : ", ") + node.name;
            kinds.push_back(node.kind);
        }
    }
    return graph.GetOcses().empty() ? names : names + ", " + graph.GetOcses()[0].name;
}

/// @return for each node and then each OCS, whether a name stands for it
std::vector<bool>
MatchName(const NetworkGraph& graph, const std::string& name, const std::string& place)
{
    const size_t nodes = graph.GetNodes().size();
    std::vector<bool> isNamed(nodes + graph.GetOcses().size());
    const bool isPrefix = name.ends_with('*');
    for (size_t each = 0; each < isNamed.size(); ++each)
    {
        const auto& own =
            each < nodes ? graph.GetNodes()[each].name : graph.GetOcses()[each - nodes].name;
        isNamed[each] = isPrefix ? own.starts_with(name.substr(0, name.size() - 1)) : own == name;
    }
    if (std::count(isNamed.begin(), isNamed.end(), true) == 0)
    {
        const uint32_t host = graph.FindNode(name);
        if (host == NetworkGraph::NONE)
        {
            throw InputError(place,
                             "the network has no node \"",
                             name,
                             "\"; it has names such as ",
                             ListSomeNames(graph));
        }
        isNamed[host] = true;
    }
    return isNamed;
}

/// @return for each port, whether its link is of a layer or runs back beside one that is
std::vector<bool>
MatchLayer(const NetworkGraph& graph, const std::string& layer, const std::string& place)
{
    const auto& layers = graph.GetLayers();
    const size_t number = std::ranges::find(layers, layer) - layers.begin();
    if (number == layers.size())
    {
        std::string names;
        for (const auto& each : layers)
        {
            names += (names.empty() ? "" : ", ") + each;
        }
        throw InputError(place, "the network has no layer \"", layer, "\"; it has ", names);
    }
    const auto& ports = graph.GetPorts();
    std::vector<bool> isOfLayer(ports.size());
    for (const auto sender : graph.GetLinks())
    {
        const auto& peer = ports[ports[sender].peer];
        isOfLayer[sender] =
            ports[sender].layer == number || (peer.peer == sender && peer.layer == number);
    }
    return isOfLayer;
}

} // namespace

TypeId
LinkChoice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::LinkChoice")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddAttribute("Link",
                          "The two ends of a link, either of which may be an OCS. All links "
                          "between them are meant, in both directions.",
                          StringValue(""),
                          MakeListAccessor(&LinkChoice::m_link),
                          MakeListChecker<StringList>())
            .AddAttribute("Node",
                          "A host, switch or OCS, with all its links. A name that ends in * "
                          "stands for all that begin so.",
                          StringValue(""),
                          MakeStringAccessor(&LinkChoice::m_node),
                          MakeStringChecker())
            .AddAttribute("Layer",
                          "A layer of links as the results name it, such as agg-core, in both "
                          "directions.",
                          StringValue(""),
                          MakeStringAccessor(&LinkChoice::m_layer),
                          MakeStringChecker());
    return tid;
}

LinkChoice::Chosen
LinkChoice::Find(const NetworkGraph& graph) const
{
    if (!m_link.empty() + !m_node.empty() + !m_layer.empty() != 1)
    {
        throw InputError(m_place, "give one of link, node and layer");
    }
    if (!m_link.empty() && m_link.size() != 2)
    {
        throw InputError(m_place, "link must name two ends, not ", m_link.size());
    }
    const uint32_t nodes = graph.GetNodes().size();
    const std::vector<bool> all(nodes + graph.GetOcses().size(), true);
    const auto& first = m_link.empty() ? m_node : m_link[0];
    const auto isA = m_layer.empty() ? MatchName(graph, first, m_place) : all;
    const auto isB = m_link.empty() ? all : MatchName(graph, m_link[1], m_place);
    const auto isOfLayer =
        m_layer.empty() ? std::vector<bool>() : MatchLayer(graph, m_layer, m_place);
    const auto joins = [&](uint32_t x, uint32_t y) {
        return (isA[x] && isB[y]) || (isA[y] && isB[x]);
    };
    const auto hasOcs = [&](const std::vector<bool>& isNamed) {
        return std::count(isNamed.begin() + nodes, isNamed.end(), true) > 0;
    };

    Chosen chosen;
    chosen.namesOcs = m_layer.empty() && (hasOcs(isA) || (!m_link.empty() && hasOcs(isB)));
    for (uint32_t node = 0; node < nodes && !m_node.empty(); ++node)
    {
        if (isA[node])
        {
            chosen.nodes.push_back(node);
        }
    }
    for (const auto sender : graph.GetLinks())
    {
        const auto& port = graph.GetPorts()[sender];
        const uint32_t target = graph.GetTarget(sender);
        const bool isCircuit = port.ocs != NetworkGraph::NONE;
        // A node's fibre ends at its OCS, and what lies beyond is another's.
        const bool isWhole = m_layer.empty()
                                 ? joins(port.node, target) && !(isCircuit && m_link.empty())
                                 : isOfLayer[sender];
        const bool isByOcs = isCircuit && m_layer.empty();
        if (isWhole || (isByOcs && joins(port.node, nodes + port.ocs)))
        {
            chosen.senders.push_back(sender);
        }
        if ((isWhole && isCircuit) || (isByOcs && joins(nodes + port.ocs, target)))
        {
            chosen.receivers.push_back(port.peer);
        }
    }
    if (chosen.senders.empty() && chosen.receivers.empty())
    {
        throw InputError(m_place,
                         "the network has no ",
                         m_link.empty() ? "link at " : "",
                         Describe());
    }
    return chosen;
}

std::string
LinkChoice::Describe() const
{
    if (m_link.size() == 2)
    {
        return "link between " + m_link[0] + " and " + m_link[1];
    }
    return m_layer.empty() ? m_node : "layer " + m_layer;
}

void
LinkChoice::SetPlace(const std::string& place)
{
    m_place = place;
}

const std::string&
LinkChoice::GetPlace() const
{
    return m_place;
}

} // namespace ns3::photonic
