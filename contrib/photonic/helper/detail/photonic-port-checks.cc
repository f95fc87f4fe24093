// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-port-checks.h"

#include "../../model/steering/detail/photonic-plain-queues.h"

#include "ns3/photonic-packet-fabric.h"
#include "ns3/photonic-packet-switch.h"

namespace ns3::photonic
{

namespace
{

const std::string READS_NO_MARKS =
    "the transport reads no marks (transport.ecn, transport.congestion_control)";

/// @return whether switches have a buffer that their queues share, with or without PFC
bool
SharesBuffer(const PacketSwitch& sample, bool hasPfc)
{
    StringValue size;
    sample.GetAttribute("SharedBuffer", size);
    return hasPfc || !IsAuto(size);
}

/// Warn of the marking that cannot act as it is set. @param suggested see TransportTraits::marking
void
CheckMarking(EthernetPort& sample, std::pair<uint64_t, uint64_t> suggested, Results& results)
{
    if (suggested.first > 0)
    {
        sample.SuggestMarking({suggested.first, suggested.second});
    }
    const auto marking = sample.GetMarking();
    const auto threshold =
        "network.ecn_threshold, " + std::to_string(marking.minBytes) + " bytes, ";
    if (marking.minBytes > marking.maxBytes && marking.maxBytes > 0)
    {
        results.Warn(threshold + "is above network.ecn_max_threshold, " +
                     std::to_string(marking.maxBytes) +
                     " bytes, so marking is a step and not a ramp");
    }
    if (marking.minBytes >= marking.maxBytes)
    {
        results.WarnIfSet(sample,
                          {"EcnProbability"},
                          "there is no ramp up to a network.ecn_max_threshold");
    }
    if (marking.minBytes >= sample.GetQueueSize())
    {
        results.Warn(
            threshold +
            "is not below network.queue_size, so a switch drops frames before it marks any");
    }
}

} // namespace

void
WarnOfIdlePortSettings(const Topology& topology, const TransportTraits& traits, bool isMixed)
{
    auto& results = *topology.GetResults();
    const auto port = topology.GetFactories().Create<EthernetPort>();
    const auto node = topology.GetFactories().Create<PacketSwitch>();
    const bool sharesBuffer = SharesBuffer(*node, traits.hasPfc);
    if (!sharesBuffer || (traits.hasPfc && !isMixed))
    {
        results.WarnIfSet(*node,
                          {"SharedBufferAlpha"},
                          "it is for a network.shared_buffer without PFC");
    }
    if (sharesBuffer && HasPlainQueues(topology))
    {
        results.WarnIfSet(*port, {"QueueSize"}, "the switches' queues share network.shared_buffer");
        port->SetAttribute("QueueSize", UintegerValue(UNLIMITED));
    }
    if (traits.marking)
    {
        CheckMarking(*port, *traits.marking, results);
    }
    else
    {
        results.WarnIfSet(*port,
                          {"EcnThreshold", "EcnMaxThreshold", "EcnProbability"},
                          READS_NO_MARKS);
    }
}

void
WarnOfIdleLinkSettings(Topology& topology, const TransportTraits& traits)
{
    const auto& graph = topology.GetPacketFabric()->GetGraph();
    if (!traits.marking && graph.HasOwn(&PortBuffers::ecnThreshold))
    {
        topology.GetResults()->Warn("a link's ecn_threshold has no effect: " + READS_NO_MARKS);
    }
    if (graph.HasOwn(&PortBuffers::queueSize) &&
        SharesBuffer(*topology.GetFactories().Create<PacketSwitch>(), traits.hasPfc))
    {
        topology.GetResults()->Warn("a link's own queue_size has no effect at a switch, whose "
                                    "queues share network.shared_buffer");
    }
}

} // namespace ns3::photonic
