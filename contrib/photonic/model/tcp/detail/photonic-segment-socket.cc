// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-segment-socket.h"

#include "ns3/photonic-host-tcp.h"

namespace ns3::photonic
{

SegmentSocket::SegmentSocket(const ProfiledTcpSocket& prototype, const Ptr<HostTcp>& host)
    : ProfiledTcpSocket(prototype)
{
    JoinHost(host);
}

void
SegmentSocket::PrefetchParts() const
{
    Prefetch(m_endPoint);
    Prefetch(PeekPointer(m_tcb));
}

bool
SegmentSocket::Take(const Ptr<Packet>& packet,
                    const Ipv4Header& ip,
                    bool,
                    const Ptr<Ipv4Interface>&)
{
    if (!m_endPoint)
    {
        return false;
    }
    // The socket may close on this segment, and lose its other owners.
    const Ptr<SegmentSocket> self(this);
    TcpHeader header;
    packet->RemoveHeader(header);
    SocketPriorityTag priority;
    packet->RemovePacketTag(priority);
    m_rxTrace(packet, header, this);
    const Arrival arrival{TcpSegment::FromHeader(header, packet->GetSize()), packet, header, ip};
    const auto& segment = arrival.segment;
    if (m_state != LISTEN)
    {
        m_rWnd = uint32_t{segment.window} << (segment.Has(TcpHeader::SYN) ? 0 : m_peerWindowShift);
        m_highRxMark = std::max(m_highRxMark.Get(), header.GetSequenceNumber());
        m_highRxAckMark = std::max(m_highRxAckMark.Get(), header.GetAckNumber());
        if (arrival.IsMarked())
        {
            m_ecnCESeq = header.GetSequenceNumber();
        }
        if (segment.Has(TcpHeader::ECE) && !segment.Has(TcpHeader::SYN))
        {
            m_ecnEchoSeq = header.GetAckNumber();
        }
    }
    Receive(arrival);
    return true;
}

void
SegmentSocket::Transmit(const TcpSegment& segment, const Ptr<Packet>& payload, bool isRepeat)
{
    if (!m_endPoint)
    {
        return;
    }
    AddSocketTags(payload, false);
    if (segment.isEcnCapable || m_tcb->m_ecnMode == TcpSocketState::DctcpEcn)
    {
        SocketIpTosTag tos;
        tos.SetTos(MarkEcnCodePoint(GetIpTos(),
                                    segment.isEcnCapable ? m_tcb->m_ectCodePoint
                                                         : TcpSocketState::NotECT));
        payload->ReplacePacketTag(tos);
    }
    const auto header = segment.ToHeader(m_endPoint->GetLocalPort(), m_endPoint->GetPeerPort());
    const auto local = m_endPoint->GetLocalAddress();
    const auto peer = m_endPoint->GetPeerAddress();
    m_advWnd = uint32_t{segment.window} << (segment.Has(TcpHeader::SYN) ? 0 : m_windowShift);
    if (segment.Has(TcpHeader::CWR) && !segment.Has(TcpHeader::SYN))
    {
        m_ecnCWRSeq = header.GetSequenceNumber();
    }
    m_txTrace(payload, header, this);
    if (isRepeat && segment.length > 0)
    {
        m_retransmissionTrace(payload, header, local, peer, this);
    }
    m_host->GetSmallQueue().Add(segment.GetIpBytes());
    m_tcp->SendPacket(payload, header, local, peer, m_boundnetdevice);
}

void
SegmentSocket::Show(const TcpSender& sender)
{
    if (sender.IsEstablished())
    {
        sender.Show(*m_tcb);
    }
    m_rto = TimeStep(sender.GetTimeout());
}

} // namespace ns3::photonic
