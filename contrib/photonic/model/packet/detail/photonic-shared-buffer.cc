// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-shared-buffer.h"

#include "photonic-class-queues.h"

#include "ns3/photonic-input-error.h"

#include <bit>

namespace ns3::photonic
{

namespace
{

/// An ingress is resumed this far below its threshold, as in the HPCC simulator.
constexpr double RESUME_OFFSET = 3072;

} // namespace

SharedBuffer::SharedBuffer(PacketSwitch& owner, uint64_t bytes, double alpha)
    : m_owner(owner),
      m_size(bytes),
      m_shared(bytes),
      m_lossyAlpha(alpha)
{
}

void
SharedBuffer::SetLossless(uint8_t priorities, double alpha, bool isFixed)
{
    uint64_t headroom = 0;
    for (const auto& port : m_owner.m_ports)
    {
        headroom += port->m_flowControl->GetHeadroom() * std::popcount(priorities);
    }
    if (isFixed && headroom >= m_size)
    {
        throw InputError("network.shared_buffer",
                         m_size,
                         " bytes leave nothing beside PFC's headroom, which takes ",
                         headroom,
                         " bytes on a switch with ",
                         m_owner.GetPortCount(),
                         " ports and ",
                         std::popcount(priorities),
                         std::has_single_bit(priorities) ? " lossless priority"
                                                         : " lossless priorities");
    }
    m_shared = (isFixed ? m_size : std::max(m_size, 2 * headroom)) - headroom;
    m_lossless = priorities;
    m_pauseAlpha = alpha;
    m_accounts.resize(m_owner.GetPortCount());
}

const SharedBuffer::Account&
SharedBuffer::GetAccount(uint32_t ingress, uint8_t priority) const
{
    return m_accounts[ingress][priority];
}

double
SharedBuffer::GetFree(uint64_t used) const
{
    return static_cast<double>(m_shared - std::min(used, m_shared));
}

bool
SharedBuffer::IsWithinThreshold(const Transit& frame, const EthernetPort* egress) const
{
    const bool isLossless = IsLossless(frame.priority);
    const uint64_t held = isLossless ? m_accounts[frame.ingress][frame.priority].shared
                                     : egress->m_classes->GetBytes(frame.priority);
    const double free = GetFree(m_used);
    return frame.frameBytes <= free && static_cast<double>(held + frame.frameBytes) <=
                                           (isLossless ? m_pauseAlpha : m_lossyAlpha) * free;
}

bool
SharedBuffer::Admit(Transit& frame, EthernetPort* egress)
{
    if (frame.isCharged)
    {
        return true;
    }
    const bool isLossless = IsLossless(frame.priority);
    const bool isPaused = isLossless && m_accounts[frame.ingress][frame.priority].isPaused;
    bool isShared = !isPaused && IsWithinThreshold(frame, egress);
    if (const Ticks now = NowInTicks();
        !isShared && !isPaused && std::exchange(m_exactAt, now) != now)
    {
        for (const auto& port : m_owner.m_ports)
        {
            port->CatchUp(now);
        }
        isShared = IsWithinThreshold(frame, egress);
    }
    if (isShared)
    {
        m_used += frame.frameBytes;
        if (isLossless)
        {
            m_accounts[frame.ingress][frame.priority].shared += frame.frameBytes;
        }
    }
    frame.isCharged = isShared || (isLossless && AdmitToHeadroom(frame, egress));
    return frame.isCharged;
}

bool
SharedBuffer::AdmitToHeadroom(const Transit& frame, const EthernetPort* egress)
{
    auto& control = *m_owner.m_ports[frame.ingress]->m_flowControl;
    auto& account = m_accounts[frame.ingress][frame.priority];
    if (!std::exchange(account.isPaused, true))
    {
        control.AskToPause(frame.priority, FindCause(frame, egress));
        if (m_pausing++ == 0)
        {
            SetAwaited(true);
        }
    }
    if (account.headroom + frame.frameBytes > control.GetHeadroom())
    {
        control.NoteOverflow();
        return false;
    }
    account.headroom += frame.frameBytes;
    return true;
}

PauseCause
SharedBuffer::FindCause(const Transit& frame, const EthernetPort* egress) const
{
    // The frame that crosses the threshold may be one that only passes the queue that is to blame.
    const uint8_t priority = frame.priority;
    if (egress &&
        2 * egress->m_classes->GetBytes(priority) < m_accounts[frame.ingress][priority].shared)
    {
        uint64_t longest = m_owner.m_heldBytes;
        egress = nullptr;
        for (const auto& port : m_owner.m_ports)
        {
            if (port->m_classes->GetBytes(priority) >= longest)
            {
                longest = port->m_classes->GetBytes(priority);
                egress = PeekPointer(port);
            }
        }
    }
    return egress ? egress->m_flowControl->Explain(priority) : PauseCause{OUTAGE_ROOT, 1};
}

void
SharedBuffer::Release(const Transit& frame)
{
    if (!IsLossless(frame.priority))
    {
        m_used -= frame.frameBytes;
        return;
    }
    auto& account = m_accounts[frame.ingress][frame.priority];
    const uint64_t ofHeadroom = std::min<uint64_t>(account.headroom, frame.frameBytes);
    // A priority can become lossless while frames of it wait.
    const uint64_t ofShared = frame.frameBytes - ofHeadroom;
    account.headroom -= ofHeadroom;
    account.shared -= std::min(account.shared, ofShared);
    m_used -= ofShared;
    if (account.isPaused && WouldResume(account, m_used))
    {
        ResumeIfRoom(frame.ingress);
    }
}

bool
SharedBuffer::WouldResume(const Account& account, uint64_t used) const
{
    return account.headroom == 0 &&
           (account.shared == 0 ||
            static_cast<double>(account.shared) + RESUME_OFFSET <= m_pauseAlpha * GetFree(used));
}

void
SharedBuffer::ResumeIfRoom(uint32_t ingress)
{
    auto& control = *m_owner.m_ports[ingress]->m_flowControl;
    for (uint32_t asked = control.GetAsked(); asked != 0; asked &= asked - 1)
    {
        const uint8_t priority = std::countr_zero(asked);
        if (WouldResume(m_accounts[ingress][priority], m_used))
        {
            m_accounts[ingress][priority].isPaused = false;
            control.AskToResume(priority);
            if (--m_pausing == 0)
            {
                SetAwaited(false);
            }
        }
    }
}

void
SharedBuffer::SetAwaited(bool isAwaited)
{
    const Ticks now = NowInTicks();
    for (const auto& port : m_owner.m_ports)
    {
        port->m_isAwaited = isAwaited;
        if (isAwaited)
        {
            port->ScheduleEvents(now);
        }
    }
}

} // namespace ns3::photonic
