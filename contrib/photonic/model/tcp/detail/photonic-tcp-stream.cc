// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-stream.h"

#include "photonic-segment-socket.h"
#include "photonic-tcp-stack.h"

#include <algorithm>

namespace ns3::photonic
{

PlainSegment::PlainSegment(ConnectionKey connection, bool answers, const TcpSegment& header)
    : PlainPacket(TcpL4Protocol::PROT_NUMBER),
      isAnswer(answers),
      key(connection),
      segment(header)
{
}

Ptr<Packet>
PlainSegment::ToPacket(const EthernetFrame& frame) const
{
    constexpr uint8_t TIME_TO_LIVE = 64;
    const auto packet = Create<Packet>(segment.length);
    packet->AddHeader(isAnswer ? segment.ToHeader(TcpConnection::RECEIVING_PORT, key.port)
                               : segment.ToHeader(key.port, TcpConnection::RECEIVING_PORT));
    Ipv4Header ip;
    ip.SetSource(GetHostAddress(frame.source));
    ip.SetDestination(GetHostAddress(frame.label.destination));
    ip.SetProtocol(ipProtocol);
    ip.SetPayloadSize(packet->GetSize());
    ip.SetTtl(TIME_TO_LIVE);
    ip.SetTos(frame.label.priority << 5);
    if (segment.isEcnCapable)
    {
        ip.SetEcn(frame.isMarked ? Ipv4Header::ECN_CE : Ipv4Header::ECN_ECT0);
    }
    packet->AddHeader(ip);
    return packet;
}

/// The socket of one end, which a configuration path finds in its host's SocketList.
class TcpStream::EndSocket final : public SegmentSocket
{
  public:
    EndSocket(TcpStream& stream, bool isSource)
        : SegmentSocket(
              *stream.m_table.GetPrototype(),
              stream.m_table.GetHostTcp(isSource ? stream.m_key.source : stream.m_key.destination)),
          m_stream(stream),
          m_isSource(isSource)
    {
        const InetSocketAddress source(GetHostAddress(stream.m_key.source), stream.m_key.port);
        const InetSocketAddress destination(GetHostAddress(stream.m_key.destination),
                                            TcpConnection::RECEIVING_PORT);
        Attach(isSource ? source : destination, isSource ? destination : source);
        SetIpTos(stream.m_source.GetRoute().priority << 5);
        m_windowShift = m_peerWindowShift = stream.GetRules().windowShift;
        m_congestionControl = isSource ? stream.m_source.GetControl() : nullptr;
        m_tcb->m_ectCodePoint = stream.GetRules().state->m_ectCodePoint;
        m_state = stream.m_source.IsEstablished() ? ESTABLISHED : (isSource ? SYN_SENT : SYN_RCVD);
    }

    using SegmentSocket::Show;
    using SegmentSocket::Transmit;

    /// Take no more segments, as the stream is about to be deleted.
    void Leave()
    {
        m_state = CLOSED;
        Abandon();
        m_endPoint = nullptr;
    }

  private:
    void Receive(const Arrival& arrival) override
    {
        if (arrival.segment.Has(TcpHeader::ACK))
        {
            m_state = ESTABLISHED;
        }
        m_stream.Receive(arrival.segment, m_isSource, arrival.IsMarked());
    }

    TcpStream& m_stream;
    bool m_isSource;
};

struct TcpStream::Sockets
{
    Ptr<EndSocket> source;
    Ptr<EndSocket> destination;
};

TcpStream::TcpStream(TcpConnections& table, ConnectionKey key, uint8_t priority)
    : m_table(table),
      m_key(key),
      m_destination(*this),
      m_source(*this, priority)
{
    const auto& settings = table.GetContext().settings;
    if (!settings.handshake)
    {
        m_source.EstablishAtOnce(settings.baseRoundTrip.GetTimeStep());
    }
    if (table.GetPrototype())
    {
        m_sockets = std::make_unique<Sockets>();
        m_sockets->source = SegmentSocket::MakeCopy<EndSocket>(*this, true);
        m_sockets->destination = SegmentSocket::MakeCopy<EndSocket>(*this, false);
    }
    if (settings.handshake)
    {
        m_source.Open();
    }
}

TcpStream::~TcpStream()
{
    if (m_sockets)
    {
        m_sockets->source->Leave();
        m_sockets->destination->Leave();
    }
}

const TcpRules&
TcpStream::GetRules() const
{
    return m_table.GetContext().stack->GetRules();
}

const TcpHost&
TcpStream::GetHost(bool isDestination) const
{
    return m_table.GetContext().stack->GetHost(isDestination ? m_key.destination : m_key.source);
}

void
TcpStream::Carry(const Transfer& transfer)
{
    m_messages.Add(transfer, m_table.GetOwner().settings.envelopeSize);
    m_source.Write();
    m_source.SendSoon();
}

bool
TcpStream::IsBusy() const
{
    return !m_messages.IsEmpty();
}

void
TcpStream::ReportWait()
{
    m_messages.ReportWait(m_table.GetOwner().stalls, m_key.source, m_key.destination);
}

void
TcpStream::Transmit(TcpSegment& segment, bool isAnswer, uint32_t flow, bool isRepeat)
{
    const auto& rules = GetRules();
    if (segment.Has(TcpHeader::SYN))
    {
        rules.AddSynOptions(segment);
    }
    if (rules.timestamps)
    {
        segment.hasStamps = true;
        segment.stamp = rules.GetStamp(Now().GetTimeStep());
    }
    if (m_sockets)
    {
        (isAnswer ? m_sockets->destination : m_sockets->source)
            ->Transmit(segment, Create<Packet>(segment.length), isRepeat);
        return;
    }
    const auto& route = m_source.GetRoute();
    GetHost(isAnswer).interface->Send(Create<PlainSegment>(m_key, isAnswer, segment),
                                      segment.GetIpBytes(),
                                      {isAnswer ? route.source : route.destination,
                                       flow,
                                       segment.isEcnCapable,
                                       segment.length,
                                       route.priority});
}

void
TcpStream::Receive(const TcpSegment& segment, bool isAnswer, bool isMarked)
{
    if (!isAnswer)
    {
        m_destination.Take(segment, isMarked);
        return;
    }
    m_source.Take(segment);
    if (m_source.IsFinished())
    {
        m_table.Close(m_key);
    }
}

TcpStream::Source::Source(TcpStream& stream, uint8_t priority)
    : TcpSender(stream.GetRules(),
                stream.GetHost(false),
                {static_cast<uint32_t>(stream.m_key.source),
                 static_cast<uint32_t>(stream.m_key.destination),
                 priority},
                stream.m_table.GetContext().stack->MakeControl()),
      m_stream(stream),
      m_flow(HashFlow(stream.m_key.source,
                      stream.m_key.destination,
                      TcpL4Protocol::PROT_NUMBER,
                      stream.m_key.port,
                      TcpConnection::RECEIVING_PORT))
{
    GetControl()->Init(stream.GetRules().state);
}

void
TcpStream::Source::Take(const TcpSegment& segment)
{
    m_echo = segment.stamp;
    if (m_hasFailed)
    {
        return;
    }
    if (!segment.Has(TcpHeader::SYN))
    {
        Receive(segment);
        if (IsFinished())
        {
            Confirm();
        }
    }
    else if (!IsEstablished())
    {
        Establish(segment);
        Confirm();
        Send();
        NotifySettled();
    }
}

void
TcpStream::Source::Confirm()
{
    TcpSegment segment;
    segment.sequence = static_cast<uint32_t>(GetNext());
    segment.isEcnCapable = m_stream.GetRules().isDctcp;
    Emit(segment, false);
}

void
TcpStream::Source::Write()
{
    if (m_hasFailed)
    {
        NotifyAbort();
        return;
    }
    if (IsClosing() || std::exchange(m_isWriting, true))
    {
        return;
    }
    auto& messages = m_stream.m_messages;
    // The stream's offsets are one less than the sequence numbers, which count the SYN.
    const uint64_t bufferEnd = GetAcked() - IsEstablished() + GetBuffer();
    for (uint64_t written = GetEnd() - 1, end = 0;
         (end = std::min(messages.GetEnd(), bufferEnd)) > written;
         written = end)
    {
        Append(end - written, end < messages.GetEnd());
        messages.NotifyWritten(end, *m_stream.m_table.GetOwner().listener);
    }
    if (m_stream.m_key.IsOfFlow() && GetEnd() - 1 == messages.GetEnd())
    {
        Close();
    }
    m_isWriting = false;
}

void
TcpStream::Source::Emit(TcpSegment& segment, bool isRepeat)
{
    const auto& rules = m_stream.GetRules();
    const bool isSyn = segment.Has(TcpHeader::SYN);
    segment.flags |= isSyn ? 0 : TcpHeader::ACK;
    segment.ack = isSyn ? 0 : 1 + IsFinished();
    segment.window =
        std::min<uint32_t>(rules.receiveBuffer >> (isSyn ? 0 : rules.windowShift), UINT16_MAX);
    segment.echo = m_echo;
    m_stream.Transmit(segment, false, m_flow, isRepeat);
}

void
TcpStream::Source::NotifyAcked()
{
    Write();
}

void
TcpStream::Source::NotifySettled()
{
    if (m_stream.m_sockets)
    {
        m_stream.m_sockets->source->Show(*this);
    }
}

void
TcpStream::Source::NotifyAbort()
{
    m_hasFailed = true;
    if (m_stream.IsBusy())
    {
        m_stream.m_table.GetOwner().ReportAbort(GetRoute().source, GetRoute().destination);
    }
}

TcpStream::Destination::Destination(TcpStream& stream)
    : TcpReceiver(stream.GetRules(), stream.GetHost(true)),
      m_stream(stream),
      m_flow(HashFlow(stream.m_key.destination,
                      stream.m_key.source,
                      TcpL4Protocol::PROT_NUMBER,
                      TcpConnection::RECEIVING_PORT,
                      stream.m_key.port))
{
}

void
TcpStream::Destination::Take(const TcpSegment& segment, bool isMarked)
{
    if (segment.Has(TcpHeader::SYN))
    {
        if (GetNext() == 1)
        {
            Open(segment);
            m_stream.m_table.GetContext().retransmissions += std::exchange(m_hasAnswered, true);
            Reply(TcpHeader::SYN);
        }
        return;
    }
    Receive(segment, isMarked);
    const uint32_t bytes = GetUnread();
    if (bytes > 0)
    {
        NotifyRead(bytes);
    }
    Answer();
    if (bytes > 0)
    {
        m_stream.ReportWait();
        m_stream.m_messages.NotifyRead(GetNext() - 1 - IsFinished(),
                                       *m_stream.m_table.GetOwner().listener);
    }
}

void
TcpStream::Destination::SendAck()
{
    Reply(IsFinished() ? TcpHeader::FIN : 0);
}

void
TcpStream::Destination::Reply(uint8_t flags)
{
    TcpSegment segment;
    segment.flags = flags;
    segment.sequence = !segment.Has(TcpHeader::SYN);
    segment.isEcnCapable = m_stream.GetRules().isDctcp;
    Acknowledge(segment);
    m_stream.Transmit(segment, true, m_flow, false);
}

} // namespace ns3::photonic
