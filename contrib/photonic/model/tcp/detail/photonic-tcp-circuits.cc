// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-circuits.h"

#include "photonic-tcp-sender.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

/// A connection needs both directions.
bool
TouchesEitherWay(const CircuitChange& change, uint32_t source, uint32_t destination)
{
    return change.Affects(source, destination) || change.Affects(destination, source);
}

} // namespace

TcpCircuits::TcpCircuits(const TcpSettings& settings)
    : m_settings(settings)
{
}

void
TcpCircuits::Add(TcpSender* sender)
{
    if (sender->GetRoute().destination != NO_HOST && !m_places.contains(sender))
    {
        m_places[sender] = m_senders.insert(m_senders.end(), sender);
    }
}

void
TcpCircuits::Remove(const TcpSender* sender)
{
    if (const auto place = m_places.extract(sender))
    {
        m_senders.erase(place.mapped());
    }
}

bool
TcpCircuits::MustWait(uint32_t source, uint32_t destination, Ticks horizon) const
{
    return m_settings.pausesForCircuits && destination != NO_HOST &&
           std::ranges::any_of(m_changes, [=](const auto* change) {
               return change->darkAt.GetTimeStep() <= horizon &&
                      TouchesEitherWay(*change, source, destination);
           });
}

void
TcpCircuits::NotifyChangeAhead(const CircuitChange& change)
{
    m_changes.push_back(&change);
    // The change has to be asked while the routes are still the old ones.
    for (const auto* sender : m_senders)
    {
        TouchesEitherWay(change, sender->GetRoute().source, sender->GetRoute().destination);
    }
}

void
TcpCircuits::NotifyChangeOver(const CircuitChange& change)
{
    std::erase(m_changes, &change);
    // What a sender does can make an application close another.
    for (auto* const sender : std::vector(m_senders.begin(), m_senders.end()))
    {
        if (!m_places.contains(sender))
        {
            continue;
        }
        const auto [source, destination, priority] = sender->GetRoute();
        if (const double scale = m_settings.circuitWindowScale; scale != 1)
        {
            const auto [before, after] = change.CountDirectLinks(source, destination);
            if (before != after)
            {
                sender->ScaleWindow(after > before ? scale : 1 / scale);
            }
        }
        if (TouchesEitherWay(change, source, destination))
        {
            sender->NotifyLinkUp(m_settings.retransmitsOnLinkUp);
        }
    }
}

} // namespace ns3::photonic
