// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-host-interface.h"

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

HostInterface::HostInterface(EthernetDevice& device)
    : m_device(device),
      m_queue(device)
{
}

void
HostInterface::SetReceiver(uint8_t ipProtocol, FrameReceiver* receiver)
{
    std::erase_if(m_receivers, [=](const auto& entry) { return entry.first == ipProtocol; });
    if (receiver)
    {
        m_receivers.emplace_back(ipProtocol, receiver);
    }
}

bool
HostInterface::Receive(const EthernetFrame& frame) const
{
    for (const auto& [ipProtocol, receiver] : m_receivers)
    {
        if (ipProtocol == frame.plain->ipProtocol)
        {
            receiver->Receive(frame);
            return true;
        }
    }
    return false;
}

bool
HostInterface::Send(const Ptr<PlainPacket>& packet, uint32_t ipBytes, const PacketLabel& label)
{
    Charge(ipBytes);
    return m_device.SendFrame({nullptr,
                               label,
                               m_device.GetHost(),
                               ETHER_TYPE_IPV4,
                               static_cast<uint16_t>(ipBytes),
                               false,
                               packet});
}

void
HostInterface::Charge(uint32_t ipBytes)
{
    m_busyUntil =
        std::max(m_busyUntil, Now().GetTimeStep()) + m_clock(EthernetDevice::GetWireBytes(ipBytes));
}

void
HostInterface::LimitBacklog(DataRate rate, uint32_t mtu, uint32_t framesPerTurn)
{
    m_framesPerTurn = framesPerTurn;
    m_rate = m_linkRate = rate;
    m_mtu = mtu;
    NotifyRatesChanged();
    m_device.SpareFromMarks(uint64_t{4} * framesPerTurn * EthernetDevice::GetFrameBytes(mtu));
}

void
HostInterface::NotifyRatesChanged()
{
    if (m_mtu == 0)
    {
        return;
    }
    if (const auto rates = m_device.GetLinkRates(); !rates.empty())
    {
        m_rate = m_linkRate = DataRate();
        for (const auto& rate : rates)
        {
            m_rate += rate;
            m_linkRate = std::max(m_linkRate, rate);
        }
    }
    m_clock = WireClock(m_rate);
    m_limit = m_clock(EthernetDevice::GetWireBytes(m_mtu)) * 2 * m_framesPerTurn;
}

DataRate
HostInterface::GetRate() const
{
    return m_rate;
}

DataRate
HostInterface::GetLinkRate() const
{
    return m_linkRate;
}

bool
HostInterface::HasRoom() const
{
    return m_limit == 0 || m_busyUntil - Now().GetTimeStep() < m_limit;
}

bool
HostInterface::Admit(FrameSender* sender, uint8_t priority)
{
    if (m_paused >> priority & 1)
    {
        m_parked.push_back({sender, priority});
        return false;
    }
    if (sender == m_served && m_quota > 0)
    {
        --m_quota;
        return true;
    }
    if (!m_isServePending && HasRoom())
    {
        return true;
    }
    m_waiting.Push({sender, priority});
    ScheduleServe();
    return false;
}

void
HostInterface::Withdraw(const FrameSender* sender)
{
    std::erase_if(m_parked, [=](const Turn& turn) { return turn.sender == sender; });
    for (uint32_t i = 0; i < m_waiting.GetSize(); ++i)
    {
        if (m_waiting[i].sender == sender)
        {
            m_waiting[i].sender = nullptr;
        }
    }
    m_served = m_served == sender ? nullptr : m_served;
}

void
HostInterface::NotifyPaused(uint8_t priorities, uint64_t backlog)
{
    const bool resumes = (m_paused & ~priorities) != 0;
    m_paused = priorities;
    if (!resumes)
    {
        return;
    }
    m_busyUntil = std::max(m_busyUntil, Now().GetTimeStep() + m_clock(backlog));
    for (const auto& turn : std::exchange(m_parked, {}))
    {
        m_waiting.Push(Turn(turn));
    }
    ScheduleServe();
}

void
HostInterface::ScheduleServe()
{
    if (!m_isServePending && !m_waiting.IsEmpty())
    {
        m_isServePending = true;
        const Ticks delay = m_limit == 0 ? 0 : m_busyUntil - m_limit / 2 - Now().GetTimeStep();
        Simulator::Schedule(TimeStep(std::max<Ticks>(delay, 0)), &HostInterface::Serve, this);
    }
}

void
HostInterface::Serve()
{
    while (!m_waiting.IsEmpty() && HasRoom())
    {
        const auto turn = m_waiting.Pop();
        if (m_paused >> turn.priority & 1)
        {
            m_parked.push_back(turn);
        }
        else if (turn.sender)
        {
            m_served = turn.sender;
            m_quota = m_framesPerTurn;
            turn.sender->TakeTurn();
        }
    }
    m_served = nullptr;
    m_isServePending = false;
    ScheduleServe();
}

} // namespace ns3::photonic
