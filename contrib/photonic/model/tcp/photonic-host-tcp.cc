// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-host-tcp.h"

#include "ns3/ipv4-interface.h"
#include "ns3/packet.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-socket-factory.h"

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

Ptr<Node>
HostTcp::GetNode() const
{
    return m_host;
}

void
HostTcp::Register(uint64_t key, ProfiledTcpSocket* socket)
{
    m_connected[key] = socket;
}

void
HostTcp::Unregister(uint64_t key, const ProfiledTcpSocket* socket)
{
    const auto found = m_connected.find(key);
    if (found != m_connected.end() && found->second == socket)
    {
        m_connected.erase(found);
    }
}

IpL4Protocol::RxStatus
HostTcp::Receive(Ptr<Packet> segment, const Ipv4Header& header, Ptr<Ipv4Interface> interface)
{
    // The ports lead the TCP header, and the flags are its fourteenth byte.
    std::array<uint8_t, 14> bytes{};
    segment->CopyData(bytes.data(), bytes.size());
    const auto found = m_connected.find(
        GetKey(header.GetSource(), bytes[0] << 8 | bytes[1], bytes[2] << 8 | bytes[3]));
    if (found != m_connected.end() &&
        found->second->Take(segment, header, (bytes[13] & TcpHeader::SYN) != 0, interface))
    {
        return RX_OK;
    }
    return TcpL4Protocol::Receive(segment, header, interface);
}

} // namespace ns3::photonic
