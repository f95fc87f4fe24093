// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-small-queue.h"

#include "photonic-tcp-socket.h"

#include "ns3/photonic-ethernet-device.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t SEGMENTS_PER_TURN = 4;

} // namespace

SmallQueue::SmallQueue() = default;
SmallQueue::~SmallQueue() = default;

void
SmallQueue::Enable(DataRate rate, uint32_t mtu)
{
    m_clock = WireClock(rate);
    m_limit = m_clock(EthernetDevice::GetWireBytes(mtu)) * 2 * SEGMENTS_PER_TURN;
}

void
SmallQueue::Add(uint32_t bytes)
{
    m_busyUntil =
        std::max(m_busyUntil, Now().GetTimeStep()) + m_clock(EthernetDevice::GetWireBytes(bytes));
}

bool
SmallQueue::HasRoom() const
{
    return m_limit == 0 || m_busyUntil - Now().GetTimeStep() < m_limit;
}

bool
SmallQueue::Admit(ProfiledTcpSocket* socket)
{
    if (socket == m_served && m_quota > 0)
    {
        --m_quota;
        return true;
    }
    const bool isIdle = m_waiting.empty() && !m_served;
    if (isIdle && HasRoom())
    {
        return true;
    }
    m_waiting.emplace_back(socket);
    if (isIdle)
    {
        ScheduleServe();
    }
    return false;
}

void
SmallQueue::ScheduleServe()
{
    Simulator::Schedule(TimeStep(m_busyUntil - m_limit / 2) - Now(), &SmallQueue::Serve, this);
}

void
SmallQueue::Serve()
{
    while (!m_waiting.empty() && HasRoom())
    {
        const auto socket = m_waiting.front();
        m_waiting.pop_front();
        m_served = PeekPointer(socket);
        m_quota = SEGMENTS_PER_TURN;
        socket->TakeTurn();
    }
    m_served = nullptr;
    if (!m_waiting.empty())
    {
        ScheduleServe();
    }
}

void
SmallQueue::Clear()
{
    m_waiting.clear();
}

} // namespace ns3::photonic
