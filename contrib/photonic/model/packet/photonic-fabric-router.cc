// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-packet-switch.h"

namespace ns3::photonic
{

// This is where routes meet a switch. The routers themselves know nothing of switches.
uint32_t
Router::Route(RouteHeader& header, PacketSwitch& at, const QueueProbe& queues)
{
    const auto ways = Find(header);
    if (ways.ports.empty())
    {
        return NO_PORT;
    }
    const uint32_t option = ways.ports.size() == 1 ? 0 : at.Choose(header, ways, queues);
    const uint32_t port = ways.ports[option];
    Take(header, option);
    return port;
}

} // namespace ns3::photonic
