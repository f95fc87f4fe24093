// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-connection.h"

#include "../network/detail/photonic-message-stream.h"

#include "ns3/packet.h"
#include "ns3/photonic-addressing.h"
#include "ns3/simulator.h"
#include "ns3/tcp-tx-buffer.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

void
TcpConnection::Owner::ReportAbort(uint32_t source, uint32_t destination) const
{
    listener->NotifyFailure("the TCP connection from host " + std::to_string(source) + " to host " +
                            std::to_string(destination) + " was aborted after " +
                            std::to_string(settings.retries) +
                            " retries without an answer (transport.retries)");
}

TcpConnection::TcpConnection(const Owner& owner,
                             uint32_t source,
                             uint32_t destination,
                             Ptr<ProfiledTcpSocket> sender,
                             Ptr<ProfiledTcpSocket> receiver,
                             uint16_t sendingPort)
    : m_owner(owner),
      m_source(source),
      m_destination(destination),
      m_sender(sender),
      m_receiver(receiver),
      m_messages(std::make_unique<MessageStream>())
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

    const InetSocketAddress from(GetHostAddress(source), sendingPort);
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
    m_messages->Add(transfer, m_owner.settings.envelopeSize);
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
    while (m_written < m_messages->GetEnd() && !m_hasFailed)
    {
        // Like a kernel, wake the writer only for a good part of the buffer.
        const uint64_t waiting = m_messages->GetEnd() - m_written;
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
        m_messages->NotifyWritten(m_written, *m_owner.listener);
    }
    m_isWriting = false;
    if (m_onIdle && m_written > 0 && !IsBusy() && m_sender->GetTxBuffer()->Size() == 0)
    {
        std::exchange(m_onIdle, nullptr)();
    }
}

bool
TcpConnection::IsBusy() const
{
    return !m_messages->IsEmpty();
}

void
TcpConnection::SetIdleCallback(std::function<void()> callback)
{
    m_onIdle = std::move(callback);
}

void
TcpConnection::ReportWait()
{
    m_messages->ReportWait(m_owner.stalls, m_source, m_destination);
}

void
TcpConnection::Read()
{
    const auto data = m_receiver->Recv(UINT32_MAX, 0);
    m_read += data ? data->GetSize() : 0;
    ReportWait();
    m_messages->NotifyRead(m_read, *m_owner.listener);
}

void
TcpConnection::Fail()
{
    m_hasFailed = true;
    if (!m_messages->IsEmpty())
    {
        m_owner.ReportAbort(m_source, m_destination);
    }
}

} // namespace ns3::photonic
