// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-host-stack.h"

#include "photonic-host-tcp.h"

#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/ipv4.h"

namespace ns3::photonic
{

void
InstallHostStack(Ptr<EthernetDevice> device)
{
    // The helper adds no TCP of its own to a node that has one.
    device->GetNode()->AggregateObject(CreateObject<HostTcp>());
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
    stack.Install(device->GetNode());

    const auto ipv4 = device->GetNode()->GetObject<Ipv4>();
    const auto interface = ipv4->AddInterface(device);
    ipv4->AddAddress(interface, {GetHostAddress(device->GetHost()), Ipv4Mask("255.0.0.0")});
    ipv4->SetUp(interface);
}

} // namespace ns3::photonic
