// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-receiver.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

/// A sender that starts, or starts again, has a small window. So many segments are each answered.
constexpr uint8_t QUICK_ACKS = 16;

} // namespace

TcpReceiver::TcpReceiver(const TcpRules& rules, const TcpHost& host)
    : m_rules(rules),
      m_host(host),
      m_buffer(rules.receiveBuffer),
      m_quickAcks(QUICK_ACKS)
{
}

void
TcpReceiver::Open(const TcpSegment& syn)
{
    m_next = uint64_t{syn.sequence} + 1;
    m_echo = syn.stamp;
}

bool
TcpReceiver::Receive(const TcpSegment& segment, bool isMarked)
{
    const uint64_t begin = Unwrap(segment.sequence, m_next);
    const uint64_t end = begin + segment.length + segment.Has(TcpHeader::FIN);
    if (begin == end)
    {
        // An old sequence number asks for the window.
        m_isDue = m_isDue || begin < m_next;
        return false;
    }
    const Ticks now = Now().GetTimeStep();
    if (now - std::exchange(m_lastArrival, now) > m_rules.minRto)
    {
        m_quickAcks = QUICK_ACKS;
    }
    if (m_rules.ecn)
    {
        ReadMark(segment, isMarked);
    }
    if (end <= m_next)
    {
        m_duplicate = {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
        m_quickAcks = QUICK_ACKS;
        m_isDue = true;
        return false;
    }
    if (begin + segment.length > m_next + (m_buffer - m_unread))
    {
        m_isDue = true;
        return false;
    }
    m_finEnd = segment.Has(TcpHeader::FIN) ? end : m_finEnd;
    if (begin > m_next)
    {
        m_isDue = true;
        return KeepAside(begin, end) && segment.length > 0;
    }

    // The echo is that of the oldest segment that an acknowledgement covers.
    if (m_waiting++ == 0 && !IsOlder(segment.stamp, m_echo))
    {
        m_echo = segment.stamp;
    }
    m_isDue = m_isDue || m_waiting >= m_rules.delayedAckCount || !m_aside.IsEmpty() ||
              segment.Has(TcpHeader::FIN) ||
              (!m_isInteractive && (m_quickAcks > 0 || segment.Has(TcpHeader::PSH)));
    const uint64_t before = std::exchange(m_next, m_aside.Advance(end));
    m_unread += m_next - before - IsFinished();
    if (m_isDue && segment.Has(TcpHeader::PSH))
    {
        // This may be the last segment, and an idle connection leaves no event behind.
        m_timer.Cancel();
    }
    else if (!m_isDue && !m_timer.IsSet())
    {
        m_timer.Set(this, m_rules.GetExpiry(m_host, now, m_rules.delayedAckTimeout));
    }
    return segment.length > 0;
}

void
TcpReceiver::ReadMark(const TcpSegment& segment, bool isMarked)
{
    // The sender's window may be down to a segment or two.
    m_isDue = m_isDue || segment.Has(TcpHeader::CWR);
    const bool echoes =
        isMarked || (!m_rules.isDctcp && m_echoesMark && !segment.Has(TcpHeader::CWR));
    if (echoes == m_echoesMark)
    {
        return;
    }
    // DCTCP counts marked bytes, so one acknowledgement must not cover both kinds.
    if (m_rules.isDctcp && m_waiting > 0)
    {
        SendAck();
    }
    m_echoesMark = echoes;
    m_isDue = true;
}

bool
TcpReceiver::KeepAside(uint64_t begin, uint64_t end)
{
    const bool isNew = m_aside.FindGap(begin) < end;
    if (!isNew)
    {
        m_duplicate = {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
    }
    const auto run = m_aside.Add(begin, end);
    const auto same = std::find_if(m_latest.begin(), m_latest.end() - 1, [&](uint32_t number) {
        return number - static_cast<uint32_t>(run.begin) < run.end - run.begin;
    });
    std::rotate(m_latest.begin(), same, same + 1);
    m_latest[0] = static_cast<uint32_t>(begin);
    return isNew;
}

void
TcpReceiver::NotifyRead(uint32_t bytes)
{
    m_unread -= bytes;
    // A receiver knows a round trip to be no longer than a window takes to arrive. Twice what the
    // application has read in that time lets the sender's window double again.
    const bool mayGrow = m_buffer < m_rules.maxReceiveBuffer && m_unread == 0;
    m_readSinceGrowth += mayGrow ? bytes : 0;
    if (mayGrow && m_readSinceGrowth >= m_buffer / 2)
    {
        m_buffer = std::min(m_buffer + m_readSinceGrowth, m_rules.maxReceiveBuffer);
        m_readSinceGrowth = 0;
    }
    const int64_t offered = static_cast<int32_t>(m_offeredEnd - static_cast<uint32_t>(m_next));
    const int64_t room =
        std::min<int64_t>(m_buffer - m_unread, int64_t{UINT16_MAX} << m_rules.windowShift);
    m_isDue = m_isDue || (!IsFinished() && room >= std::max<int64_t>(2 * offered, m_rules.mss));
}

void
TcpReceiver::Answer()
{
    if (m_isDue)
    {
        SendAck();
    }
}

void
TcpReceiver::AckLate()
{
    m_isInteractive = false;
    SendAck();
}

void
TcpReceiver::Acknowledge(TcpSegment& segment)
{
    const bool isSyn = segment.Has(TcpHeader::SYN);
    const uint8_t shift = isSyn ? 0 : m_rules.windowShift;
    segment.flags |= TcpHeader::ACK | (m_echoesMark && !isSyn ? TcpHeader::ECE : 0);
    segment.ack = static_cast<uint32_t>(m_next);
    segment.window = std::min<uint32_t>((m_buffer - m_unread) >> shift, UINT16_MAX);
    segment.echo = m_echo;
    m_offeredEnd = segment.ack + (uint32_t{segment.window} << shift);
    const bool hasBlocks =
        m_rules.sack && (!m_aside.IsEmpty() || m_duplicate.begin != m_duplicate.end);
    if (segment.length > 0)
    {
        m_isInteractive =
            m_isInteractive ||
            (m_lastArrival > 0 && Now().GetTimeStep() - m_lastArrival < m_rules.delayedAckTimeout);
        // A full segment has no room for blocks, and only a bare one counts as a duplicate.
        if (hasBlocks || !m_aside.IsEmpty())
        {
            return;
        }
    }
    else if (hasBlocks && !isSyn)
    {
        AddBlocks(segment);
    }
    m_quickAcks -= m_quickAcks > 0 && (m_waiting > 0 || m_isDue);
    m_waiting = 0;
    m_isDue = false;
    m_timer.Clear();
}

void
TcpReceiver::AddBlocks(TcpSegment& segment)
{
    const uint8_t most = m_rules.timestamps ? 3 : 4;
    if (m_duplicate.begin != m_duplicate.end)
    {
        segment.blocks[segment.blockCount++] = std::exchange(m_duplicate, {});
    }
    const auto first = segment.blocks.begin() + segment.blockCount;
    for (const uint32_t number : m_latest)
    {
        const auto run = m_aside.Find(Unwrap(number, m_next));
        if (run && segment.blockCount < most &&
            std::none_of(
                first,
                segment.blocks.begin() + segment.blockCount,
                [&](auto block) { return block.begin == static_cast<uint32_t>(run->begin); }))
        {
            segment.blocks[segment.blockCount++] = {static_cast<uint32_t>(run->begin),
                                                    static_cast<uint32_t>(run->end)};
        }
    }
}

void
TcpReceiver::Stop()
{
    m_timer.Cancel();
    m_isDue = false;
}

} // namespace ns3::photonic
