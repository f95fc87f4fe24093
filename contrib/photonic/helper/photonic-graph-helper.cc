// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-graph-helper.h"

#include "../model/graph/detail/photonic-network-file.h"

#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicGraphHelper");

PHOTONIC_REGISTER(GraphHelper,
                  "file",
                  "Any network of hosts, packet switches and OCSs, read from a file.",
                  EthernetPort::GetTypeId(),
                  PacketSwitch::GetTypeId(),
                  MicroringOptics::GetTypeId());

TypeId
GraphHelper::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<GraphHelper, PacketFabricHelper>("GraphHelper")
            .AddAttribute(
                "File",
                "The network: a table a,b,rate,delay with a row for each link, a topology "
                "file of HPCC, ConWeave or SimAI, or GraphML.",
                StringValue(""),
                MakeStringAccessor(&GraphHelper::m_file),
                MakeFileChecker("topology"))
            .AddAttribute("Paths",
                          "Where two switches have fewer shortest paths than this, k-shortest and "
                          "balanced routing add the next shortest loop-free ones.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&GraphHelper::m_paths),
                          MakeUintegerChecker<uint32_t>(1, 256))
            .AddAttribute(
                "HostsForward",
                "Whether hosts with several ports pass on others' packets. auto: those that "
                "the file marks, or all if some hosts could not otherwise reach each other.",
                EnumValue(AUTO),
                MakeEnumAccessor<Forwarding>(&GraphHelper::m_forwarding),
                MakeEnumChecker(AUTO, "auto", ALWAYS, "always", NEVER, "never"));
    return tid;
}

void
GraphHelper::SetGraph(const NetworkGraph& graph)
{
    if (GetHosts().GetN() > 0)
    {
        throw InputError("network", "is installed already, so it cannot be given another graph");
    }
    m_given = std::make_shared<NetworkFile>(NetworkFile{graph, {}});
}

const NetworkFile&
GraphHelper::GetSource() const
{
    if (m_given)
    {
        return *m_given;
    }
    if (m_file.empty())
    {
        throw InputError("network.file", "must name the network, since topology is \"file\"");
    }
    if (m_file != m_pathRead)
    {
        NS_LOG_INFO("Reading " << m_file);
        m_read = std::make_shared<NetworkFile>(ReadNetworkFile(m_file, MAX_HOSTS));
        m_pathRead = m_file;
    }
    return *m_read;
}

void
GraphHelper::Draw(NetworkGraph& graph) const
{
    graph = GetSource().graph;
    if (graph.GetHostCount() == 0)
    {
        throw InputError(graph.GetPlace(), "has no hosts");
    }
    if (m_forwarding == AUTO && IsConnected(graph))
    {
        return;
    }
    for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
    {
        auto& node = graph.GetNode(host);
        node.forwards = m_forwarding != NEVER && node.ports.size() > 1;
    }
}

uint32_t
GraphHelper::GetPathCount() const
{
    return m_paths;
}

void
GraphHelper::CheckLossless() const
{
    // While the graph is held, its links' own buffers are checked too.
    const auto graph = GetGraph();
    PacketFabricHelper::CheckLossless();
}

void
GraphHelper::Check() const
{
    const auto built = GetGraph();
    PacketFabricHelper::Check();
    auto& results = *GetResults();
    const auto& [given, warnings] = GetSource();
    for (const auto& warning : warnings)
    {
        results.Warn(warning);
    }
    if (std::ranges::none_of(given.GetPorts(), [](auto& port) { return port.rate == 0; }))
    {
        results.WarnIfSet(*this, {"LinkRate"}, "every link has its own rate");
    }
    if (std::ranges::none_of(given.GetPorts(), [](auto& port) { return port.delay < 0; }))
    {
        results.WarnIfSet(*this, {"LinkDelay"}, "every link has its own delay");
    }
    if (!GetRule().TakesDetours())
    {
        results.WarnIfSet(*this, {"Paths"}, "the routing takes only shortest paths");
    }
    bool hasChoices = false;
    for (uint32_t host = 0; host < given.GetHostCount(); ++host)
    {
        hasChoices = hasChoices || given.GetNodes()[host].ports.size() > 1;
        if (m_forwarding == AUTO && built->GetNodes()[host].forwards &&
            !given.GetNodes()[host].forwards)
        {
            results.Warn("hosts forward each other's packets, since some have no other path; set "
                         "network.hosts_forward to \"always\" if that is meant");
        }
    }
    if (!hasChoices)
    {
        results.WarnIfSet(*this, {"HostsForward"}, "no host has several ports");
    }
}

} // namespace ns3::photonic
