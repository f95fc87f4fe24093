// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-small-queue.h"

#include "../host/detail/photonic-host-interface.h"
#include "photonic-tcp-socket.h"

namespace ns3::photonic
{

SmallQueue::SmallQueue() = default;
SmallQueue::~SmallQueue() = default;

void
SmallQueue::SetDevice(Ptr<EthernetDevice> device)
{
    m_device = device;
}

uint32_t
SmallQueue::GetHost() const
{
    return m_device ? m_device->GetHost() : NO_HOST;
}

void
SmallQueue::Enable(DataRate rate, uint32_t mtu)
{
    if (m_device)
    {
        m_device->GetInterface().LimitBacklog(rate, mtu);
    }
}

void
SmallQueue::Add(uint32_t bytes)
{
    if (m_device)
    {
        m_device->GetInterface().Charge(bytes);
    }
}

bool
SmallQueue::Admit(ProfiledTcpSocket* socket)
{
    return !m_device || m_device->GetInterface().Admit(&socket->GetTurn(), socket->GetIpTos() >> 5);
}

void
SmallQueue::Withdraw(ProfiledTcpSocket* socket)
{
    if (m_device)
    {
        m_device->GetInterface().Withdraw(&socket->GetTurn());
    }
}

void
SmallQueue::Clear()
{
    m_device = nullptr;
}

} // namespace ns3::photonic
