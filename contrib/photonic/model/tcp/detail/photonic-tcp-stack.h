// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_STACK_H
#define PHOTONIC_TCP_STACK_H

#include "photonic-tcp-circuits.h"
#include "photonic-tcp-rules.h"

#include "ns3/photonic-topology.h"
#include "ns3/tcp-congestion-ops.h"

namespace ns3::photonic
{

/// What the connections of a network share under Linux's recovery, besides their TcpContext.
class TcpStack
{
  public:
    /// @param context has the settings, and owns this @param topology an installed network
    TcpStack(TcpContext& context, const Topology& topology);

    /// @return a congestion control for a new connection, yet to be given its Init
    Ptr<TcpCongestionOps> MakeControl();

    /// @return the rules of the transport's own connections
    const TcpRules& GetRules() const
    {
        return m_rules;
    }

    /// @return a host
    const TcpHost& GetHost(uint32_t host) const
    {
        return m_hosts.at(host);
    }

  private:
    TcpRules m_rules;                        ///< See GetRules.
    std::vector<TcpHost> m_hosts;            ///< By number.
    Ptr<TcpCongestionOps> m_cubic;           ///< Is copied for each connection; null for others.
    std::unique_ptr<TcpCircuits> m_circuits; ///< Null unless senders heed circuit changes.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_STACK_H
