// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-connections.h"

#include "photonic-tcp-stream.h"

#include "ns3/log.h"
#include "ns3/uinteger.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicTcpConnections");

namespace
{

constexpr uint16_t FIRST_FLOW_PORT = 1024;
constexpr uint16_t FLOW_PORTS = TcpConnection::RECEIVING_PORT - FIRST_FLOW_PORT;

/// A connection with ns-3's recovery.
class StockConnection final : public CarryingConnection
{
  public:
    StockConnection(TcpConnections& table,
                    ConnectionKey key,
                    const Ptr<ProfiledTcpSocket>& sender,
                    const Ptr<ProfiledTcpSocket>& receiver)
        : m_connection(table.GetOwner(), key.source, key.destination, sender, receiver, key.port)
    {
        if (key.IsOfFlow())
        {
            m_connection.SetIdleCallback(
                [&table, key] { Simulator::ScheduleNow([&table, key] { table.Close(key); }); });
        }
    }

    void Carry(const Transfer& transfer) override
    {
        m_connection.Carry(transfer);
    }

    bool IsBusy() const override
    {
        return m_connection.IsBusy();
    }

    void ReportWait() override
    {
        m_connection.ReportWait();
    }

  private:
    TcpConnection m_connection;
};

} // namespace

/// Hands the plain frames that arrive at a host to their connections.
class TcpConnections::Host final : public FrameReceiver
{
  public:
    Host(TcpConnections& table, Ptr<EthernetDevice> own)
        : device(own),
          m_table(table)
    {
    }

    void Receive(const EthernetFrame& frame) override
    {
        const auto& packet = static_cast<const PlainSegment&>(*frame.plain);
        auto& [key, stream] = m_recent[packet.isAnswer];
        if (!stream || key != packet.key.Pack())
        {
            key = packet.key.Pack();
            const auto found = m_table.m_open.find(key);
            stream = found == m_table.m_open.end() ? nullptr
                                                   : static_cast<TcpStream*>(found->second.get());
        }
        if (stream)
        {
            stream->Receive(packet.segment, packet.isAnswer, frame.isMarked);
        }
    }

    void ForgetRecent()
    {
        m_recent = {};
    }

    Ptr<EthernetDevice> device;
    uint16_t flowsStarted{0}; ///< Modulo the number of ports.

  private:
    TcpConnections& m_table;
    std::array<std::pair<uint64_t, TcpStream*>, 2> m_recent{}; ///< For data, and for answers.
};

TcpConnections::TcpConnections(std::shared_ptr<TcpContext> context,
                               const Topology& topology,
                               Ptr<const ProfiledTcpSocket> prototype,
                               Connections sharing)
    : m_context(std::move(context)),
      m_prototype(prototype),
      m_owner{m_context->settings, nullptr, m_context->stalls},
      m_sharing(sharing)
{
    m_hosts.reserve(topology.GetHosts().GetN());
    for (uint32_t number = 0; number < topology.GetHosts().GetN(); ++number)
    {
        auto& host = m_hosts.emplace_back(*this, topology.GetHostDevice(number));
        if (!m_prototype)
        {
            host.device->GetInterface().SetReceiver(TcpL4Protocol::PROT_NUMBER, &host);
        }
    }
}

TcpConnections::~TcpConnections()
{
    m_open.clear();
    for (const auto& host : m_hosts)
    {
        host.device->GetInterface().SetReceiver(TcpL4Protocol::PROT_NUMBER, nullptr);
    }
}

void
TcpConnections::SetListener(TransferListener* listener)
{
    m_owner.listener = listener;
}

Ptr<HostTcp>
TcpConnections::GetHostTcp(uint32_t host) const
{
    return m_hosts.at(host).device->GetNode()->GetObject<HostTcp>();
}

ConnectionKey
TcpConnections::ChooseKey(const Transfer& transfer)
{
    ConnectionKey key{transfer.source, transfer.destination, 0};
    if (HasOwnConnection(transfer, m_sharing))
    {
        auto& started = m_hosts.at(transfer.source).flowsStarted;
        for (uint32_t tried = 0; tried < FLOW_PORTS; ++tried)
        {
            key.port = FIRST_FLOW_PORT + started;
            started = (started + 1) % FLOW_PORTS;
            if (!m_open.contains(key.Pack()))
            {
                return key;
            }
        }
    }
    key.port = TcpConnection::SENDING_PORT + transfer.priority.value_or(0);
    return key;
}

void
TcpConnections::Carry(const Transfer& transfer)
{
    const auto key = ChooseKey(transfer);
    auto& connection = m_open[key.Pack()];
    if (!connection)
    {
        NS_LOG_INFO("host " << transfer.source << " connects to " << transfer.destination);
        connection = Open(key, transfer.priority.value_or(0));
        ++m_opened;
    }
    m_flowsBehind += transfer.isFlow && connection->IsBusy();
    connection->Carry(transfer);
}

std::unique_ptr<CarryingConnection>
TcpConnections::Open(ConnectionKey key, uint8_t priority)
{
    const auto& settings = m_context->settings;
    if (settings.hasLinuxRecovery)
    {
        return std::make_unique<TcpStream>(*this, key, priority);
    }
    const auto sender = m_prototype->CopyTo(GetHostTcp(key.source));
    const auto receiver = m_prototype->CopyTo(GetHostTcp(key.destination));
    for (const auto& socket : {sender, receiver})
    {
        socket->SetIpTos(priority << 5);
    }
    // These buffers never grow, so they have to fit the rate that the host really has.
    const auto& device = m_hosts[key.source].device;
    const DataRate rate = TcpHost{device, &device->GetInterface(), 0}.GetLinkRate();
    if (rate > settings.maxPacingRate)
    {
        const auto [receive, send] = m_context->fitBuffers(rate);
        receiver->SetAttribute("RcvBufSize", UintegerValue(receive));
        sender->SetAttribute("SndBufSize", UintegerValue(send));
        sender->SetMaxPacingRate(rate);
    }
    return std::make_unique<StockConnection>(*this, key, sender, receiver);
}

void
TcpConnections::Close(ConnectionKey key)
{
    NS_LOG_INFO("host " << uint64_t{key.source} << " closes its port " << uint64_t{key.port});
    m_hosts[key.source].ForgetRecent();
    m_hosts[key.destination].ForgetRecent();
    m_open.erase(key.Pack());
}

void
TcpConnections::ReportWaits()
{
    for (auto& [key, connection] : m_open)
    {
        connection->ReportWait();
    }
}

} // namespace ns3::photonic
