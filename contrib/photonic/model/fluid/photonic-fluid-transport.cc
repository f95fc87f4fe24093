// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fluid-transport.h"

#include "../steering/detail/photonic-plain-queues.h"
#include "detail/photonic-fluid-network.h"

#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicFluidTransport");

PHOTONIC_REGISTER(FluidTransport,
                  "fluid",
                  "No packets: transfers flow at max-min fair rates on any network of packet "
                  "switches, at a cost that does not grow with their size.");

namespace
{

constexpr const char* NEEDS_PACKET_NETWORK =
    "the fluid transport needs a network of packet switches in which nothing waits for a scheduled "
    "circuit";

/// @return the bytes below which a transfer's time is mostly what the model leaves out
uint64_t
GetSmallSize(uint32_t packetSize)
{
    constexpr uint64_t FEW_PACKETS = 16;
    constexpr uint32_t ETHERNET_PAYLOAD = 1500;
    return FEW_PACKETS * std::max(packetSize, ETHERNET_PAYLOAD);
}

/// @return whether flows are spread over all their ways, as lossless packets are by default
bool
Splits(const Topology& topology)
{
    const auto unit = topology.GetFactories().Create<PacketSwitch>()->GetUnit();
    return unit == PacketSwitch::AUTO || unit == PacketSwitch::PACKET;
}

} // namespace

TypeId
FluidTransport::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<FluidTransport, Transport>("FluidTransport")
            .AddAttribute("PacketSize",
                          "The payload of the packets that a flow stands for. Each switch delays "
                          "a transfer by the time of one.",
                          UintegerValue(256),
                          MakeUintegerAccessor(&FluidTransport::m_packetSize),
                          MakeBytesChecker(1, 1 << 20))
            .AddAttribute("HeaderSize",
                          "What such a packet takes on the wire besides its payload.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&FluidTransport::m_headerSize),
                          MakeBytesChecker(0, 1024))
            .AddAttribute("Overhead",
                          "The time that each transfer takes to arrive besides its path's latency.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&FluidTransport::m_overhead),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("SprayDelay",
                          "Delay a flow that is split over full links by the queues that spraying "
                          "its packets at random would build. Otherwise the split is perfect.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&FluidTransport::m_hasSprayDelay),
                          MakeBooleanChecker());
    return tid;
}

FluidTransport::FluidTransport() = default;
FluidTransport::~FluidTransport() = default;

void
FluidTransport::Check(const Topology& topology) const
{
    if (!HasPlainQueues(topology))
    {
        throw InputError("transport.kind", NEEDS_PACKET_NETWORK);
    }
    if (StringValue tor; topology.GetAttributeFailSafe("Tor", tor) && tor.Get() != "packet")
    {
        throw InputError("transport.kind",
                         "the fluid transport does not model Benes ToRs; use lossless, or "
                         "network.tor = \"packet\"");
    }
    topology.CheckLossless();
    auto& results = *topology.GetResults();
    if (const auto sample = topology.GetFactories().Create<PacketSwitch>();
        sample->GetUnit() == PacketSwitch::FLOWLET)
    {
        results.Warn(
            "network.routing_unit \"flowlet\" acts as \"flow\", since a fluid has no pauses");
        results.WarnIfSet(*sample, {"FlowletGap"}, "a fluid has no pauses");
    }
    if (!Splits(topology))
    {
        results.WarnIfSet(*this, {"SprayDelay"}, "each flow keeps to one path");
    }
    if (PointerValue rule;
        topology.GetAttributeFailSafe("Routing", rule) && rule.Get<RoutingRule>()->IsAdaptive())
    {
        results.Warn("this network.routing looks at queues, which the fluid transport does not "
                     "have, so flows keep to the shortest paths");
    }
}

uint64_t
FluidTransport::EstimateMemory(uint64_t hosts, uint64_t pairs) const
{
    constexpr uint64_t BYTES_PER_HOST = 1500;
    constexpr uint64_t BYTES_PER_FLOW = 600;
    // Nothing is kept for a pair while it does not talk.
    constexpr uint64_t FLOWS_PER_HOST = 16;
    return hosts * BYTES_PER_HOST + std::min(pairs, hosts * FLOWS_PER_HOST) * BYTES_PER_FLOW;
}

TransportTraits
FluidTransport::GetTraits(const Topology&) const
{
    return {.losesFrames = false, .waitsAtPorts = true, .needsPorts = false};
}

void
FluidTransport::Install(Ptr<Topology> topology)
{
    auto* fabric = topology->GetPacketFabric();
    if (!fabric)
    {
        throw InputError("transport.kind", NEEDS_PACKET_NETWORK);
    }
    const bool splits = Splits(*topology);
    NS_LOG_INFO("Flows are " << (splits ? "split evenly" : "hashed"));
    for (uint32_t node = 0; splits && node < fabric->GetGraph().GetNodes().size(); ++node)
    {
        // The ideal time of a message follows what the switches do.
        if (auto* each = fabric->GetSwitch(node))
        {
            each->PreferSpraying();
        }
    }
    auto* controller = dynamic_cast<SteeringController*>(topology->GetCircuitControl());
    m_topology = topology;
    m_network = std::make_unique<FluidNetwork>(
        *fabric,
        FluidNetwork::Settings{GetFraming(),
                               m_overhead,
                               splits,
                               m_hasSprayDelay,
                               controller ? controller->GetDemandMeter() : nullptr});
    m_network->SetListener(m_listener);
    // The fabric points to the engine, so that has to last as long as the simulation.
    Simulator::ScheduleDestroy([self = Ptr(this)] { self->m_topology = nullptr; });
}

void
FluidTransport::SetListener(TransferListener* listener)
{
    Transport::SetListener(listener);
    if (m_network)
    {
        m_network->SetListener(listener);
    }
}

void
FluidTransport::Carry(const Transfer& transfer)
{
    if (transfer.bytes > 0)
    {
        ++m_transfers;
        m_smallTransfers += transfer.bytes < GetSmallSize(m_packetSize) ? 1 : 0;
    }
    m_network->Carry(transfer);
}

Framing
FluidTransport::GetFraming() const
{
    return {m_packetSize, m_headerSize};
}

void
FluidTransport::Report(Results& results)
{
    m_network->Record();
    results.GetSummary()["retransmissions"] = 0;
    results.GetSummary()["timeouts"] = 0;
    if (10 * m_smallTransfers > m_transfers)
    {
        results.Warn(std::to_string(m_smallTransfers) + " of " + std::to_string(m_transfers) +
                     " messages are only a few packets (under " +
                     std::to_string(GetSmallSize(m_packetSize)) +
                     " bytes), and the fluid transport leaves out the queueing that their times "
                     "depend on; check them with another transport.kind");
    }
}

} // namespace ns3::photonic
