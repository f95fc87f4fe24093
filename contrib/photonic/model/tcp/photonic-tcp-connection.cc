// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-connection.h"

#include "ns3/packet.h"
#include "ns3/photonic-addressing.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

namespace
{

// Both lie below the ephemeral ports that applications get.
constexpr uint16_t SENDING_PORT = 49001;
constexpr uint16_t RECEIVING_PORT = 49000;

} // namespace

TcpConnection::TcpConnection(const Owner& owner,
                             uint32_t source,
                             uint32_t destination,
                             Ptr<ProfiledTcpSocket> sender,
                             Ptr<ProfiledTcpSocket> receiver)
    : m_owner(owner),
      m_source(source),
      m_destination(destination),
      m_sender(sender),
      m_receiver(receiver)
{
    const Callback<void, Ptr<Socket>> fail([this](Ptr<Socket>) { Fail(); });
    for (const auto& socket : {sender, receiver})
    {
        socket->SetConnectCallback({}, fail);
        socket->SetCloseCallbacks(fail, fail);
    }
    sender->SetSendCallback(
        Callback<void, Ptr<Socket>, uint32_t>([this](Ptr<Socket>, uint32_t) { Write(); }));
    receiver->SetRecvCallback(Callback<void, Ptr<Socket>>([this](Ptr<Socket>) { Read(); }));

    const InetSocketAddress from(GetHostAddress(source), SENDING_PORT);
    const InetSocketAddress to(GetHostAddress(destination), RECEIVING_PORT);
    receiver->Attach(to, from);
    receiver->AwaitPeer();
    sender->Attach(from, to);
    sender->Connect(to);
}

TcpConnection::~TcpConnection()
{
    m_sender->Abandon();
    m_receiver->Abandon();
}

void
TcpConnection::Carry(const Transfer& transfer)
{
    if (m_messages.IsEmpty())
    {
        m_waitingSince = Now().GetTimeStep();
    }
    const uint64_t start = m_offered + m_owner.settings.envelopeSize;
    m_offered = start + transfer.bytes;
    m_messages.Push({transfer.id, start, m_offered});
    if (m_hasFailed)
    {
        Fail();
        return;
    }
    Write();
}

void
TcpConnection::Write()
{
    if (std::exchange(m_isWriting, true))
    {
        return;
    }
    const uint32_t mss = m_owner.settings.mss;
    while (m_written < m_offered && !m_hasFailed)
    {
        // Like a kernel, wake the writer only for a good part of the buffer.
        const uint64_t waiting = m_offered - m_written;
        const uint32_t room = m_sender->GetTxAvailable();
        if (room < waiting && room < std::max(mss, m_owner.settings.sendBuffer / 4))
        {
            break;
        }
        // ns-3 turns two writes into real bytes if a segment spans them, so end writes where
        // segments will end.
        const uint32_t partial = m_sender->GetUnsentBytes() % mss;
        const uint32_t aligned = room < waiting ? room / mss * mss : room;
        const auto size =
            static_cast<uint32_t>(std::min<uint64_t>(waiting, partial ? mss - partial : aligned));
        if (m_sender->Send(Create<Packet>(size)) < 0)
        {
            break;
        }
        m_written += size;
        while (m_messagesWritten < m_messages.GetSize() &&
               m_messages[m_messagesWritten].end <= m_written)
        {
            m_owner.listener->NotifySent(m_messages[m_messagesWritten++].id);
        }
    }
    m_isWriting = false;
}

void
TcpConnection::ReportWait()
{
    if (m_owner.stalls && !m_messages.IsEmpty())
    {
        const Ticks since = std::exchange(m_waitingSince, Now().GetTimeStep());
        m_owner.stalls->NotifyProgress(m_source, m_destination, TimeStep(since));
    }
}

void
TcpConnection::Read()
{
    const auto data = m_receiver->Recv(UINT32_MAX, 0);
    const uint64_t before = m_read;
    m_read += data ? data->GetSize() : 0;
    ReportWait();
    while (!m_messages.IsEmpty())
    {
        const auto message = m_messages[0];
        const uint64_t from = std::max(before, message.start);
        const uint64_t to = std::min(m_read, message.end);
        if (from < to)
        {
            m_owner.listener->NotifyProgress(to - from);
        }
        if (m_read < message.end)
        {
            break;
        }
        m_messages.Pop();
        --m_messagesWritten;
        m_owner.listener->NotifyDelivered(message.id);
    }
}

void
TcpConnection::Fail()
{
    m_hasFailed = true;
    if (!m_messages.IsEmpty())
    {
        m_owner.listener->NotifyFailure("the TCP connection from host " + std::to_string(m_source) +
                                        " to host " + std::to_string(m_destination) +
                                        " was aborted after " +
                                        std::to_string(m_owner.settings.retries) +
                                        " retries without an answer (transport.retries)");
    }
}

} // namespace ns3::photonic
