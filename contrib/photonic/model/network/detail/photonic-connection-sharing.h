// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONNECTION_SHARING_H
#define PHOTONIC_CONNECTION_SHARING_H

#include "ns3/enum.h"
#include "ns3/photonic-carrier.h"
#include "ns3/type-id.h"

namespace ns3::photonic
{

/// Which transfers share a TCP connection or a RoCE queue pair.
enum class Connections
{
    AUTO, ///< A flow has its own; MPI's messages share that of their pair.
    PAIR, ///< All from one host to another.
    FLOW  ///< None.
};

/// @return whether a transfer gets a connection of its own, which closes when it is done
inline bool
HasOwnConnection(const Transfer& transfer, Connections sharing)
{
    return sharing == Connections::FLOW || (sharing == Connections::AUTO && transfer.isFlow);
}

/// Give a transport's TypeId the attribute Connections. @return that TypeId
template <typename Owner>
TypeId
AddConnectionsAttribute(TypeId type, Connections Owner::* member)
{
    using enum Connections;
    return type.AddAttribute(
        "Connections",
        "Whether all that one host sends to another shares a connection that stays open (pair), "
        "or each message has its own, which closes when it is done (flow). auto is flow for flow "
        "lists and distributions, and pair for MPI.",
        EnumValue(AUTO),
        MakeEnumAccessor<Connections>(member),
        MakeEnumChecker(AUTO, "auto", PAIR, "pair", FLOW, "flow"));
}

} // namespace ns3::photonic

#endif // PHOTONIC_CONNECTION_SHARING_H
