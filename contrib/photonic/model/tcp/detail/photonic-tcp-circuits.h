// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_CIRCUITS_H
#define PHOTONIC_TCP_CIRCUITS_H

#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-tcp-settings.h"
#include "ns3/photonic-units.h"

#include <list>
#include <unordered_map>

namespace ns3::photonic
{

class TcpSender;

/// Hears of circuit changes, and tells the senders whose paths they touch.
class TcpCircuits : public CircuitListener
{
  public:
    /// @param settings what the senders do about a change; it has to outlive this
    explicit TcpCircuits(const TcpSettings& settings);

    /// Tell a sender of changes from now on, since it has something to send.
    void Add(TcpSender* sender);
    /// Stop telling it, if it is told.
    void Remove(const TcpSender* sender);
    /// @return whether a sender has to pause, since its path will be dark by a time
    bool MustWait(uint32_t source, uint32_t destination, Ticks horizon) const;

    void NotifyChangeAhead(const CircuitChange& change) override;
    void NotifyChangeOver(const CircuitChange& change) override;

  private:
    using Senders = std::list<TcpSender*>; ///< In the order that they were added.

    const TcpSettings& m_settings;               ///< What the senders do.
    std::vector<const CircuitChange*> m_changes; ///< Those announced and not over.
    Senders m_senders;                           ///< Those that are told.
    std::unordered_map<const TcpSender*, Senders::iterator> m_places; ///< Where each is listed.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_CIRCUITS_H
