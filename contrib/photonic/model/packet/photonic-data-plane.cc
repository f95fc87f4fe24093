// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-data-plane.h"

#include "ns3/photonic-attributes.h"

namespace ns3::photonic
{

std::vector<PacketSwitch*>
Wiring::ListSwitches() const
{
    std::vector<PacketSwitch*> all;
    for (const auto* list : {&switches, &hostSwitches})
    {
        for (const auto& each : *list)
        {
            if (each)
            {
                all.push_back(PeekPointer(each));
            }
        }
    }
    return all;
}

EthernetPlane::EthernetPlane(const Wiring& wiring)
    : m_wiring(wiring)
{
}

OutageMode
EthernetPlane::Prepare(OutageMode mode, OutageObserver& observer)
{
    m_mode = mode;
    for (auto* each : m_wiring.ListSwitches())
    {
        // A switch that has no route holds as much as one of its ports would.
        const uint64_t room = std::max<uint64_t>(each->GetPort(0)->GetQueueSize(), 1);
        each->HoldUnroutable(m_wiring.hosts, mode == OutageMode::DROP ? 0 : room);
        each->SetOutageObserver(&observer);
    }
    return mode;
}

Time
EthernetPlane::Drain(uint32_t port)
{
    const auto& device = m_wiring.ports[port].device;
    if (device->CanBePaused())
    {
        // The pause may outlast any wait, so the queue takes the new routes instead.
        m_misqueued.emplace_back(&m_wiring.GetSwitchOf(port), device->TakeQueue());
    }
    return device->GetClearTime();
}

Time
EthernetPlane::Hold(uint32_t port)
{
    m_wiring.ports[port].device->SetHeld(true);
    return m_wiring.ports[port].device->GetFlightEnd();
}

void
EthernetPlane::Interrupt(uint32_t port, uint32_t newPeer)
{
    m_wiring.ports[port].device->SetHeld(m_mode == OutageMode::BUFFER);
    m_wiring.ports[newPeer].device->SetListening(false);
}

void
EthernetPlane::Resume(uint32_t port)
{
    const auto& sender = m_wiring.ports[port];
    m_misqueued.emplace_back(&m_wiring.GetSwitchOf(port), sender.device->TakeQueue());
    m_wiring.ports[sender.peer].device->SetListening(true);
    sender.device->SetHeld(false);
}

void
EthernetPlane::ReleaseHeld()
{
    for (auto* each : m_wiring.ListSwitches())
    {
        each->ReleaseHeld();
    }
    for (auto& [owner, frames] : std::exchange(m_misqueued, {}))
    {
        for (auto& frame : frames)
        {
            owner->Forward(std::move(frame));
        }
    }
}

} // namespace ns3::photonic
