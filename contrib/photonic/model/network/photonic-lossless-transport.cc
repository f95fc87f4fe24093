// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-lossless-transport.h"

#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicLosslessTransport");

PHOTONIC_REGISTER(
    LosslessTransport,
    "lossless",
    "No TCP: credit-based packets in a network of packet switches, and the fabric's own "
    "circuits or segments on a Benes switch or AWGR network.");

TypeId
LosslessTransport::GetTypeId()
{
    const auto credits = MakeUintegerChecker<uint32_t>(1, 1 << 20);
    static TypeId tid =
        TypeId("ns3::photonic::LosslessTransport")
            .SetParent<Transport>()
            .SetGroupName("Photonic")
            .AddConstructor<LosslessTransport>()
            .AddAttribute("PacketSize",
                          "The payload of a packet in a network of packet switches.",
                          UintegerValue(256),
                          MakeUintegerAccessor(&LosslessTransport::m_packetSize),
                          MakeBytesChecker(1, 1 << 20))
            .AddAttribute("HeaderSize",
                          "What such a packet takes on the wire besides its payload.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&LosslessTransport::m_headerSize),
                          MakeBytesChecker(0, 1024))
            .AddAttribute("Credits",
                          "The packets that a switch buffers for each input link and virtual "
                          "channel. auto is twice a link's round trip, and at least 16.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&LosslessTransport::m_credits, credits),
                          MakeAutoChecker(credits))
            .AddAttribute("SwitchQueues",
                          "Where packets wait. output: for their next link alone. input: in line "
                          "at the link that they came by, which feeds one output at a time.",
                          EnumValue(OUTPUT),
                          MakeEnumAccessor<Queues>(&LosslessTransport::m_queues),
                          MakeEnumChecker(OUTPUT, "output", INPUT, "input"))
            .AddAttribute("VirtualChannels",
                          "With input queues, the lines side by side at each input, each with its "
                          "own credits. More are added where paths could deadlock.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&LosslessTransport::m_virtualChannels),
                          MakeUintegerChecker<uint32_t>(1, 64));
    return tid;
}

void
LosslessTransport::Check(const Topology& topology) const
{
    topology.CheckLossless();
    if (!topology.GetCircuitControl())
    {
        topology.GetResults()->WarnIfSet(*this, {}, "the network has no packet switches");
    }
    else if (m_queues == OUTPUT)
    {
        topology.GetResults()->WarnIfSet(*this, {"VirtualChannels"}, "switch_queues is \"output\"");
    }
}

void
LosslessTransport::Install(Ptr<Topology> topology)
{
    NS_LOG_FUNCTION(this << topology);
    topology->InstallGraph();
    m_makesPackets = topology->GetPacketFabric() != nullptr;
    m_carrier = &topology->GetNativeCarrier(
        {m_packetSize, m_headerSize, m_credits.value_or(0), m_queues == INPUT, m_virtualChannels});
    m_carrier->SetListener(m_listener);
}

void
LosslessTransport::SetListener(TransferListener* listener)
{
    Transport::SetListener(listener);
    if (m_carrier)
    {
        m_carrier->SetListener(listener);
    }
}

void
LosslessTransport::Carry(const Transfer& transfer)
{
    m_carrier->Carry(transfer);
}

Framing
LosslessTransport::GetFraming() const
{
    if (m_makesPackets)
    {
        return {m_packetSize, m_headerSize};
    }
    return m_carrier ? m_carrier->GetFraming() : Framing{0, 0};
}

TransportTraits
LosslessTransport::GetTraits(const Topology&) const
{
    return {.losesFrames = false, .longestPacket = m_packetSize + m_headerSize};
}

void
LosslessTransport::Report(Results& results)
{
    results.GetSummary()["retransmissions"] = 0;
    results.GetSummary()["timeouts"] = 0;
}

} // namespace ns3::photonic
