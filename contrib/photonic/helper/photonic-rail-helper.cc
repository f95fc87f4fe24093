// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rail-helper.h"

#include "ns3/boolean.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER(RailHelper,
                  "rail",
                  "GPU servers with a scale-up switch each, joined by a rail of packet switches or "
                  "an OCS for each of their GPUs.",
                  EthernetPort::GetTypeId(),
                  PacketSwitch::GetTypeId(),
                  MicroringOptics::GetTypeId());

TypeId
RailHelper::GetTypeId()
{
    const auto servers = MakeUintegerChecker<uint32_t>(1, 16384);
    const auto spines = MakeUintegerChecker<uint32_t>(0, 4096);
    static TypeId tid =
        MakeComponentTypeId<RailHelper, PacketFabricHelper>("RailHelper")
            .AddAttribute("Servers",
                          "The number of servers.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&RailHelper::m_servers),
                          MakeUintegerChecker<uint32_t>(1, 65535))
            .AddAttribute("GpusPerServer",
                          "The GPUs in each server, and so the number of rails. Each is a host, "
                          "with a NIC of link_rate.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&RailHelper::m_gpus),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute(
                "ScaleUpRate",
                "The rate of each GPU's link to its server's switch. Sourced: SimAI's default.",
                DataRateValue(DataRate("2880Gbps")),
                MakeDataRateAccessor(&RailHelper::m_scaleUpRate),
                MakeDataRateChecker())
            .AddAttribute("ScaleUpDelay",
                          "The delay of that link. Sourced: SimAI's default.",
                          TimeValue(NanoSeconds(25)),
                          MakeTimeAccessor(&RailHelper::m_scaleUpDelay),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("Rails",
                          "packet: each rail is packet switches. circuit: each is one OCS. both: "
                          "the first packet_rails are packet switches and the others OCSs.",
                          EnumValue(PACKET),
                          MakeEnumAccessor<Rails>(&RailHelper::m_rails),
                          MakeEnumChecker(PACKET, "packet", CIRCUIT, "circuit", BOTH, "both"))
            .AddAttribute("PacketRails",
                          "With both kinds of rail, how many are packet switches.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&RailHelper::m_packetRails),
                          MakeUintegerChecker<uint32_t>(1, 1023))
            .AddAttribute("PortsPerNic",
                          "The ports into which a NIC on an OCS is split, each with an equal share "
                          "of link_rate. A ring needs two.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&RailHelper::m_portsPerNic),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("ServersPerLeaf",
                          "The servers on each leaf switch of a packet rail. auto is all of them.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&RailHelper::m_serversPerLeaf, servers),
                          MakeAutoChecker(servers))
            .AddAttribute(
                "Spines",
                "The spine switches, each linked once to every leaf of every rail. auto is none if "
                "each rail has one leaf, and otherwise servers_per_leaf, which is untapered.",
                StringValue("auto"),
                MakeAutoAccessor<UintegerValue>(&RailHelper::m_spines, spines),
                MakeAutoChecker(spines))
            .AddAttribute("GpusForward",
                          "Whether a GPU passes on others' packets, so that traffic may cross a "
                          "server to reach another rail, or cross several circuits.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&RailHelper::m_gpusForward),
                          MakeBooleanChecker());
    return tid;
}

uint32_t
RailHelper::CountPacketRails() const
{
    return m_rails == BOTH ? m_packetRails : (m_rails == PACKET ? m_gpus : 0);
}

uint32_t
RailHelper::CountLeaves() const
{
    return (m_servers - 1) / m_serversPerLeaf.value_or(m_servers) + 1;
}

uint32_t
RailHelper::CountSpines() const
{
    return m_rails == CIRCUIT ? 0 : m_spines.value_or(CountLeaves() == 1 ? 0 : *m_serversPerLeaf);
}

void
RailHelper::CheckAttributes() const
{
    LinkSettings::CheckRate(m_scaleUpRate, "network.scale_up_rate");
    StringValue hostRate;
    GetAttribute("HostRate", hostRate);
    if (!IsAuto(hostRate))
    {
        throw InputError("network.host_rate",
                         "a GPU has two kinds of link; set link_rate and scale_up_rate");
    }
    if (m_rails == BOTH && m_packetRails >= m_gpus)
    {
        throw InputError("network.packet_rails",
                         "must be below gpus_per_server, which is ",
                         m_gpus);
    }
    if (m_rails == PACKET && CountLeaves() > 1 && CountSpines() == 0)
    {
        throw InputError("network.spines", "must be at least 1, since a rail has several leaves");
    }
    if (!m_gpusForward && m_gpus > 1 && m_servers > 1 && (m_rails != PACKET || CountSpines() == 0))
    {
        throw InputError("network.gpus_forward",
                         "must be true, since no spine joins all the rails");
    }
    if (m_rails == CIRCUIT && m_servers > 1 && !GetController()->Steers())
    {
        throw InputError("steering.policy", "is \"none\", so circuit rails would join no servers");
    }
}

void
RailHelper::Draw(NetworkGraph& graph) const
{
    const uint32_t hosts = CountHosts("network.servers x gpus_per_server", {m_servers, m_gpus});
    CheckAttributes();
    const double packetRails = CountPacketRails();
    CheckPortCount(2.0 * hosts +
                   2 * packetRails * (m_servers + 1.0 * CountLeaves() * CountSpines()) +
                   (m_gpus - packetRails) * m_servers * m_portsPerNic);
    graph.AddHosts(hosts);
    for (uint32_t server = 0; server < m_servers; ++server)
    {
        const uint32_t hub = graph.AddSwitch(NetworkGraph::SCALE_UP_KIND, 1, server);
        graph.GetNode(hub).server = server;
        for (uint32_t rail = 0; rail < m_gpus; ++rail)
        {
            auto& gpu = graph.GetNode(server * m_gpus + rail);
            gpu.server = server;
            gpu.rail = rail;
            gpu.forwards = m_gpusForward;
            graph.Connect(server * m_gpus + rail, hub, {m_scaleUpRate, m_scaleUpDelay, "scale-up"});
        }
    }
    DrawPacketRails(graph);
    DrawCircuitRails(graph);
}

void
RailHelper::DrawPacketRails(NetworkGraph& graph) const
{
    const uint32_t firstLeaf = graph.GetNodes().size();
    for (uint32_t rail = 0; rail < CountPacketRails(); ++rail)
    {
        uint32_t leaf = 0;
        for (uint32_t server = 0; server < m_servers; ++server)
        {
            if (server % m_serversPerLeaf.value_or(m_servers) == 0)
            {
                leaf = graph.AddSwitch("leaf", 1);
                graph.GetNode(leaf).rail = rail;
            }
            graph.Connect(server * m_gpus + rail, leaf);
        }
    }
    const uint32_t firstSpine = graph.GetNodes().size();
    for (uint32_t spine = 0; spine < CountSpines(); ++spine)
    {
        graph.AddSwitch("spine", 2);
        for (uint32_t leaf = firstLeaf; leaf < firstSpine; ++leaf)
        {
            graph.Connect(leaf, firstSpine + spine);
        }
    }
}

void
RailHelper::DrawCircuitRails(NetworkGraph& graph) const
{
    DataRateValue nicRate;
    GetAttribute("LinkRate", nicRate);
    LinkSettings::CheckRate(nicRate.Get(), "network.link_rate");
    const LinkSpec port{DataRate(nicRate.Get().GetBitRate() / m_portsPerNic)};
    for (uint32_t rail = CountPacketRails(); rail < m_gpus; ++rail)
    {
        const uint32_t ocs = graph.AddOcs();
        for (uint32_t each = 0; each < m_servers * m_portsPerNic; ++each)
        {
            graph.Attach(each / m_portsPerNic * m_gpus + rail, ocs, port);
        }
    }
}

void
RailHelper::Check() const
{
    PacketFabricHelper::Check();
    auto& results = *GetResults();
    if (m_rails != BOTH)
    {
        results.WarnIfSet(*this, {"PacketRails"}, "network.rails is not \"both\"");
    }
    if (m_rails == PACKET)
    {
        results.WarnIfSet(*this, {"PortsPerNic"}, "no rail is an OCS");
    }
    if (m_rails == CIRCUIT)
    {
        results.WarnIfSet(*this, {"ServersPerLeaf", "Spines"}, "every rail is an OCS");
    }
}

} // namespace ns3::photonic
