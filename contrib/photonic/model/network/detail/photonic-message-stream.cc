// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-message-stream.h"

#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

void
MessageStream::Add(const Transfer& transfer, uint32_t envelopeBytes)
{
    if (IsEmpty())
    {
        m_waitingSince = Now().GetTimeStep();
    }
    const uint64_t start = m_end + envelopeBytes;
    m_end = start + transfer.bytes;
    m_messages.Push({transfer.id, start, m_end});
}

void
MessageStream::NotifyWritten(uint64_t offset, TransferListener& listener)
{
    while (m_written < m_messages.GetSize() && m_messages[m_written].end <= offset)
    {
        listener.NotifySent(m_messages[m_written++].id);
    }
}

void
MessageStream::NotifyRead(uint64_t offset, TransferListener& listener)
{
    while (!IsEmpty())
    {
        const Message message = m_messages[0];
        const uint64_t arrived = std::min(offset, message.end);
        if (message.start < arrived)
        {
            m_messages[0].start = arrived;
            listener.NotifyProgress(arrived - message.start);
        }
        if (offset < message.end)
        {
            return;
        }
        m_messages.Pop();
        --m_written;
        listener.NotifyDelivered(message.id);
    }
    // Most of a large network's connections are idle.
    m_messages = {};
}

void
MessageStream::ReportWait(StallObserver* stalls, uint32_t source, uint32_t destination)
{
    if (stalls && !IsEmpty())
    {
        const Ticks since = std::exchange(m_waitingSince, Now().GetTimeStep());
        stalls->NotifyProgress(source, destination, TimeStep(since));
    }
}

} // namespace ns3::photonic
