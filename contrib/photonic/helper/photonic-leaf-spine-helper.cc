// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-leaf-spine-helper.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER(LeafSpineHelper,
                  "leaf-spine",
                  "Leaves that are each linked to every spine, and to OCSs if there are any.",
                  EthernetPort::GetTypeId(),
                  PacketSwitch::GetTypeId(),
                  MicroringOptics::GetTypeId());

TypeId
LeafSpineHelper::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<LeafSpineHelper, PacketFabricHelper>("LeafSpineHelper")
            .AddAttribute("Leaves",
                          "The number of leaf switches.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&LeafSpineHelper::m_leaves),
                          MakeUintegerChecker<uint32_t>(1, 16384))
            .AddAttribute("Spines",
                          "The number of spine switches.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&LeafSpineHelper::m_spines),
                          MakeUintegerChecker<uint32_t>(0, 4096))
            .AddAttribute("HostsPerLeaf",
                          "The hosts on each leaf.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&LeafSpineHelper::m_hostsPerLeaf),
                          MakeUintegerChecker<uint32_t>(1, 16384))
            .AddAttribute(
                "OcsCount",
                "The number of OCSs, each with one port on every leaf. Their circuits are duplex.",
                UintegerValue(0),
                MakeUintegerAccessor(&LeafSpineHelper::m_ocsCount),
                MakeUintegerChecker<uint32_t>(0, 4096));
    return tid;
}

void
LeafSpineHelper::Draw(NetworkGraph& graph) const
{
    const uint32_t hosts =
        CountHosts("network.leaves x hosts_per_leaf", {m_leaves, m_hostsPerLeaf});
    CheckPortCount(2.0 * hosts + m_leaves * (2.0 * m_spines + m_ocsCount));
    graph.AddHosts(hosts);
    for (uint32_t leaf = 0; leaf < m_leaves; ++leaf)
    {
        const uint32_t node = graph.AddSwitch("leaf", 1, leaf);
        for (uint32_t host = 0; host < m_hostsPerLeaf; ++host)
        {
            graph.Connect(leaf * m_hostsPerLeaf + host, node);
        }
    }
    for (uint32_t spine = 0; spine < m_spines; ++spine)
    {
        const uint32_t node = graph.AddSwitch("spine", 2);
        for (uint32_t leaf = 0; leaf < m_leaves; ++leaf)
        {
            graph.Connect(hosts + leaf, node);
        }
    }
    for (uint32_t ocs = 0; ocs < m_ocsCount; ++ocs)
    {
        graph.AddOcs();
        for (uint32_t leaf = 0; leaf < m_leaves; ++leaf)
        {
            graph.Attach(hosts + leaf, ocs);
        }
    }
}

} // namespace ns3::photonic
