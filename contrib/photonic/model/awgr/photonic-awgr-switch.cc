// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-switch.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

AwgrBuffer::AwgrBuffer(uint64_t entries, uint32_t channels)
    : m_freeChannels(channels),
      m_capacity(entries)
{
    std::iota(m_freeChannels.rbegin(), m_freeChannels.rend(), 0);
}

uint32_t
AwgrBuffer::Reserve(uint32_t entries, Ticks now)
{
    SetUsed(m_used + entries, now);
    ++m_packets;
    const uint32_t channel = m_freeChannels.back();
    m_freeChannels.pop_back();
    return channel;
}

void
AwgrBuffer::FinishEntering(uint32_t channel)
{
    m_freeChannels.push_back(channel);
}

void
AwgrBuffer::Release(uint32_t entries, Ticks now)
{
    SetUsed(m_used - entries, now);
}

void
AwgrBuffer::SetUsed(uint64_t used, Ticks now)
{
    m_entryTicks = GetEntryTicks(now);
    m_changed = now;
    m_used = used;
    m_peak = std::max(m_peak, used);
}

uint64_t
AwgrBuffer::GetCapacity() const
{
    return m_capacity;
}

uint64_t
AwgrBuffer::GetUsed() const
{
    return m_used;
}

uint64_t
AwgrBuffer::GetPeak() const
{
    return m_peak;
}

uint64_t
AwgrBuffer::GetPackets() const
{
    return m_packets;
}

double
AwgrBuffer::GetEntryTicks(Ticks now) const
{
    return m_entryTicks + static_cast<double>(m_used) * static_cast<double>(now - m_changed);
}

} // namespace ns3::photonic
