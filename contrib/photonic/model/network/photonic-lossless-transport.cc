// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-lossless-transport.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER(LosslessTransport,
                  "lossless",
                  "No TCP: credit-based packets on a fat tree or dragonfly, and the fabric's own "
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
                          "The payload of a packet on a fat tree or dragonfly.",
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
                          MakeAutoChecker(credits));
    return tid;
}

void
LosslessTransport::Check(const Topology& topology) const
{
    topology.CheckLossless();
}

void
LosslessTransport::Install(Ptr<Topology> topology)
{
    topology->Install();
    m_carrier = &topology->GetLosslessCarrier({m_packetSize, m_headerSize, m_credits.value_or(0)});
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

void
LosslessTransport::Report(Results& results)
{
    results.GetSummary()["retransmissions"] = 0;
    results.GetSummary()["timeouts"] = 0;
}

} // namespace ns3::photonic
