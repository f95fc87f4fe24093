// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-link-settings.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-network-graph.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(LinkSettings);

TypeId
LinkSettings::GetTypeId()
{
    using Self = LinkSettings;
    const auto rate = MakeDataRateChecker();
    const auto time = MakeTimeChecker(Seconds(0), Seconds(1));
    const auto bytes = MakeBytesChecker(0, UNLIMITED);
    const auto credits = MakeUintegerChecker<uint32_t>(1, 1 << 20);
    static TypeId tid =
        MakeComponentTypeId<LinkSettings, LinkChoice>("LinkSettings")
            .AddAttribute(
                "Rate",
                "The rate of these links. Here and below, auto leaves things as they are.",
                StringValue("auto"),
                MakeAutoAccessor<DataRateValue>(&Self::m_rate, rate),
                MakeAutoChecker(rate))
            .AddAttribute("Delay",
                          "Their delay. Where an OCS is named it is that of each fibre to it; "
                          "otherwise an OCS sits halfway.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Self::m_delay, time),
                          MakeAutoChecker(time))
            .AddAttribute("QueueSize",
                          "The bytes that may wait at each port of the node, or else at the "
                          "switches' ports at both ends of these links.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_queueSize, bytes),
                          MakeAutoChecker(bytes))
            .AddAttribute("EcnThreshold",
                          "The waiting bytes above which those ports mark frames.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_ecnThreshold, bytes),
                          MakeAutoChecker(bytes))
            .AddAttribute("Credits",
                          "The packets of the lossless transport that those ports can take in.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_credits, credits),
                          MakeAutoChecker(credits))
            .AddAttribute("SwitchLatency",
                          "The latency of the packet switch that node names.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Self::m_switchLatency, time),
                          MakeAutoChecker(time));
    return tid;
}

void
LinkSettings::CheckRate(DataRate rate, const std::string& place)
{
    if (!NetworkGraph::IsRate(rate.GetBitRate()))
    {
        throw InputError(place, "must be from 1 kb/s to 100 Tb/s");
    }
}

void
LinkSettings::Apply(NetworkGraph& graph) const
{
    const auto chosen = Find(graph);
    const bool hasBuffers = m_queueSize || m_ecnThreshold || m_credits;
    if (!m_rate && !m_delay && !hasBuffers && !m_switchLatency)
    {
        throw InputError(GetPlace(), "sets nothing; give a rate, a delay or a buffer");
    }
    if (m_rate)
    {
        CheckRate(*m_rate, GetPlace() + ": rate");
    }
    if (m_switchLatency && (chosen.nodes.empty() || chosen.nodes[0] < graph.GetHostCount()))
    {
        throw InputError(GetPlace(), "switch_latency needs a node that is a packet switch");
    }

    const Ticks delay = m_delay.value_or(Time()).GetTimeStep();
    const Ticks toOcs = chosen.namesOcs ? delay : delay / 2;
    std::vector<uint32_t> buffered;
    for (const auto sender : chosen.senders)
    {
        const auto& port = graph.GetPorts()[sender];
        if (m_rate)
        {
            graph.SetRate(sender, *m_rate);
        }
        if (m_delay)
        {
            graph.SetDelay(sender, port.ocs == NetworkGraph::NONE ? delay : toOcs);
        }
        if (chosen.nodes.empty() && port.node >= graph.GetHostCount())
        {
            buffered.push_back(sender);
        }
    }
    for (const auto receiver : chosen.receivers)
    {
        if (m_rate)
        {
            graph.SetReceiveRate(receiver, *m_rate);
        }
        if (m_delay)
        {
            graph.SetReceiveDelay(receiver, chosen.namesOcs ? delay : delay - toOcs);
        }
    }
    for (const auto number : chosen.nodes)
    {
        auto& node = graph.GetNode(number);
        buffered.insert(buffered.end(), node.ports.begin(), node.ports.end());
        node.latency = m_switchLatency ? m_switchLatency->GetTimeStep() : node.latency;
    }
    if (hasBuffers && buffered.empty())
    {
        throw InputError(GetPlace(), "these links have no switch port; name a host by node");
    }
    for (size_t port = 0; hasBuffers && port < buffered.size(); ++port)
    {
        graph.SetBuffers(buffered[port], {m_queueSize, m_ecnThreshold, m_credits});
    }
}

} // namespace ns3::photonic
