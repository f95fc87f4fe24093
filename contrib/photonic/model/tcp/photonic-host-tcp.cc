// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-host-tcp.h"

#include "photonic-tcp-connection.h"

#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/packet.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-socket-factory.h"
#include "ns3/traffic-control-layer.h"

#include <array>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(HostTcp);

namespace
{

/// What applications find under the name "ns3::TcpSocketFactory".
class HostSocketFactory : public TcpSocketFactory
{
  public:
    Ptr<Socket> CreateSocket() override
    {
        return GetObject<HostTcp>()->CreateApplicationSocket();
    }
};

/// @return the key of a segment from a peer, given the start of its TCP header
uint64_t
ReadKey(Ipv4Address peer, const uint8_t* ports)
{
    return HostTcp::GetKey(peer, ports[0] << 8 | ports[1], ports[2] << 8 | ports[3]);
}

} // namespace

TypeId
HostTcp::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::HostTcp")
                            .SetParent<TcpL4Protocol>()
                            .SetGroupName("Photonic")
                            .AddConstructor<HostTcp>();
    return tid;
}

void
HostTcp::NotifyNewAggregate()
{
    if (!m_host)
    {
        // Having a node keeps the base class from adding its own factory.
        m_host = GetObject<Node>();
        SetNode(m_host);
        m_host->AggregateObject(CreateObject<HostSocketFactory>());
    }
    TcpL4Protocol::NotifyNewAggregate();
}

void
HostTcp::DoDispose()
{
    m_host = nullptr;
    m_prototype = nullptr;
    m_smallQueue.Clear();
    m_recent = {};
    m_connected.clear();
    TcpL4Protocol::DoDispose();
}

void
HostTcp::SetPrototype(Ptr<const ProfiledTcpSocket> prototype)
{
    m_prototype = prototype;
}

Ptr<Socket>
HostTcp::CreateApplicationSocket()
{
    if (!m_prototype)
    {
        return CreateSocket();
    }
    const auto socket = m_prototype->CopyTo(this);
    AddSocket(socket);
    return socket;
}

void
HostTcp::Adopt(Ptr<ProfiledTcpSocket> socket, bool isListed)
{
    m_hasOwnSockets = true;
    if (isListed)
    {
        AddSocket(socket);
    }
}

Ptr<Node>
HostTcp::GetNode() const
{
    return m_host;
}

void
HostTcp::Register(uint64_t key, ProfiledTcpSocket* socket)
{
    m_recent = {};
    m_connected[key] = socket;
}

void
HostTcp::Unregister(uint64_t key, const ProfiledTcpSocket* socket)
{
    const auto found = m_connected.find(key);
    if (found != m_connected.end() && found->second == socket)
    {
        m_recent = {};
        m_connected.erase(found);
    }
}

ProfiledTcpSocket*
HostTcp::Find(uint64_t key)
{
    for (const auto& [recentKey, socket] : m_recent)
    {
        if (recentKey == key)
        {
            return socket;
        }
    }
    const auto found = m_connected.find(key);
    if (found == m_connected.end())
    {
        return nullptr;
    }
    m_recent = {*found, m_recent[0]};
    return found->second;
}

void
HostTcp::Serve(Ptr<NetDevice> device)
{
    m_smallQueue.SetDevice(DynamicCast<EthernetDevice>(device));
    m_ipv4 = PeekPointer(GetObject<Ipv4L3Protocol>());
    const auto control = GetObject<TrafficControlLayer>();
    m_onTheWay = {PeekPointer(m_ipv4->GetInterface(m_ipv4->GetInterfaceForDevice(device))),
                  PeekPointer(m_ipv4->GetRoutingProtocol()),
                  PeekPointer(control),
                  this};

    // On the way up the traffic-control layer only passes packets on, to IPv4 and to the unused
    // ARP.
    const auto relay = MakeCallback(&TrafficControlLayer::Receive, control);
    m_host->UnregisterProtocolHandler(relay);
    m_host->UnregisterProtocolHandler(relay);

    // In a large network a host's objects have left the cache since its last packet. Asking for
    // them all at once is much quicker than missing them one after another.
    const auto receive = [this](Ptr<NetDevice> from,
                                Ptr<const Packet> packet,
                                uint16_t protocol,
                                const Address& source,
                                const Address& destination,
                                NetDevice::PacketType type) {
        Prefetch(m_ipv4);
        for (const auto* object : m_onTheWay)
        {
            Prefetch(object, 128);
        }
        std::array<uint8_t, 24> bytes{};
        packet->CopyData(bytes.data(), bytes.size());
        const auto* const socket = Find(ReadKey(Ipv4Address::Deserialize(&bytes[12]), &bytes[20]));
        if (socket)
        {
            Prefetch(socket);
            socket->PrefetchParts();
        }
        m_ipv4->Receive(from, packet, protocol, source, destination, type);
    };
    m_host->RegisterProtocolHandler(Node::ProtocolHandler(receive),
                                    Ipv4L3Protocol::PROT_NUMBER,
                                    device);
}

IpL4Protocol::RxStatus
HostTcp::Receive(Ptr<Packet> segment, const Ipv4Header& header, Ptr<Ipv4Interface> interface)
{
    // The ports lead the TCP header, and the flags are its fourteenth byte.
    std::array<uint8_t, 14> bytes{};
    segment->CopyData(bytes.data(), bytes.size());
    auto* const socket = Find(ReadKey(header.GetSource(), bytes.data()));
    if (socket && socket->Take(segment, header, (bytes[13] & TcpHeader::SYN) != 0, interface))
    {
        return RX_OK;
    }
    // The last segments of a flow find their connection closed. A reset would serve nobody.
    const auto isTransports = [&](size_t at) {
        return (bytes[at] << 8 | bytes[at + 1]) == TcpConnection::RECEIVING_PORT;
    };
    if (m_hasOwnSockets && (isTransports(0) || isTransports(2)))
    {
        return RX_OK;
    }
    return TcpL4Protocol::Receive(segment, header, interface);
}

} // namespace ns3::photonic
