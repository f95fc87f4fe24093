// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-carrier.h"

#include "ns3/ipv4-header.h"

namespace ns3::photonic
{

namespace
{

constexpr uint8_t EXPERIMENTAL_PROTOCOL = 253;
constexpr uint32_t LEAST_IP_BYTES = 46;

/// @return the bytes of the IP packet whose frame takes as long as a lossless packet
uint32_t
GetIpBytes(uint32_t packetBytes)
{
    const uint32_t ethernet = EthernetDevice::GetWireBytes(LEAST_IP_BYTES) - LEAST_IP_BYTES;
    return std::max(packetBytes, LEAST_IP_BYTES + ethernet) - ethernet;
}

} // namespace

/// One packet of a message.
class RotorCarrier::Piece : public PlainPacket
{
  public:
    explicit Piece(uint32_t slot)
        : PlainPacket(EXPERIMENTAL_PROTOCOL),
          message(slot)
    {
    }

    Ptr<Packet> ToPacket(const EthernetFrame& frame) const override
    {
        Ipv4Header header;
        header.SetSource(GetHostAddress(frame.source));
        header.SetDestination(GetHostAddress(frame.label.destination));
        header.SetProtocol(ipProtocol);
        header.SetPayloadSize(frame.GetBytes() - header.GetSerializedSize());
        const auto packet = Create<Packet>(header.GetPayloadSize());
        packet->AddHeader(header);
        return packet;
    }

    uint32_t message;
};

RotorCarrier::RotorCarrier(RotorNetwork& network,
                           std::vector<Ptr<EthernetDevice>> hosts,
                           const CreditSettings& settings)
    : m_network(network),
      m_hosts(std::move(hosts)),
      m_settings(settings)
{
    network.isLossless = true;
    network.hostRooms.resize(m_hosts.size());
    network.coreRooms.resize(network.racks.size());
    const uint32_t longest = GetIpBytes(settings.packetSize + settings.headerSize);
    for (const auto& host : m_hosts)
    {
        host->SetMtu(std::max<uint32_t>(longest, host->GetMtu()));
        host->GetInterface().SetReceiver(EXPERIMENTAL_PROTOCOL, this);
        host->GetInterface().LimitBacklog(host->GetLinkRates().at(0), longest, 1);
    }
}

Framing
RotorCarrier::GetFraming() const
{
    return {m_settings.packetSize, m_settings.headerSize};
}

void
RotorCarrier::Carry(const Transfer& transfer)
{
    const uint32_t slot = m_messages.Take();
    auto& message = m_messages[slot];
    message.carrier = this;
    message.slot = slot;
    message.transfer = transfer;
    message.unsent = transfer.bytes;
    message.missing =
        std::max<uint64_t>((transfer.bytes + m_settings.packetSize - 1) / m_settings.packetSize, 1);
    Send(message);
}

void
RotorCarrier::Message::TakeTurn()
{
    carrier->Send(*this);
}

void
RotorCarrier::Send(Message& message)
{
    const auto& transfer = message.transfer;
    const uint32_t from = transfer.source / m_network.hostsPerRack;
    const uint32_t to = transfer.destination / m_network.hostsPerRack;
    const auto lane = m_network.GetLane(transfer.bytes);
    auto& room = from == to ? m_network.hostRooms[transfer.destination]
                            : m_network.racks[from]->GetRoom({lane, to});
    auto& interface = m_hosts[transfer.source]->GetInterface();
    do
    {
        const uint32_t payload = std::min<uint64_t>(message.unsent, m_settings.packetSize);
        const uint32_t ipBytes = GetIpBytes(payload + m_settings.headerSize);
        const uint32_t frameBytes = EthernetDevice::GetFrameBytes(ipBytes);
        if (!room.Fits(frameBytes, from == to ? m_network.portQueueSize : m_network.queueSize))
        {
            room.Await(&message);
            return;
        }
        if (!interface.Admit(&message))
        {
            return;
        }
        room.Take(frameBytes);
        message.unsent -= payload;
        // Each packet is hashed by itself, and its lowest bit tells the ToR its lane.
        const auto hash = static_cast<uint32_t>(Mix(Mix(transfer.id) + message.unsent) << 1);
        interface.Send(Create<Piece>(message.slot),
                       ipBytes,
                       {transfer.destination,
                        hash | (lane == RotorQueues::EXPRESS ? 1 : 0),
                        false,
                        static_cast<uint16_t>(payload)});
    } while (message.unsent > 0);
    m_listener->NotifySent(transfer.id);
}

void
RotorCarrier::Receive(const EthernetFrame& frame)
{
    const uint32_t slot = static_cast<const Piece&>(*frame.plain).message;
    const uint64_t id = m_messages[slot].transfer.id;
    const bool isComplete = --m_messages[slot].missing == 0;
    m_network.hostRooms[frame.label.destination].Release(
        EthernetDevice::GetFrameBytes(frame.GetBytes()));
    m_listener->NotifyProgress(frame.label.payload);
    if (isComplete)
    {
        m_messages.Release(slot);
        m_listener->NotifyDelivered(id);
    }
}

} // namespace ns3::photonic
