// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/photonic-host-stack.h"

#include "photonic-host-tcp.h"

#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv4-route.h"
#include "ns3/ipv4-routing-helper.h"
#include "ns3/ipv4-static-routing.h"

namespace ns3::photonic
{

namespace
{

/// Static routing that remembers the one route a host has, until a user adds another.
class HostRouting : public Ipv4StaticRouting
{
  public:
    Ptr<Ipv4Route> RouteOutput(Ptr<Packet> packet,
                               const Ipv4Header& header,
                               Ptr<NetDevice> device,
                               Socket::SocketErrno& error) override
    {
        constexpr uint32_t LOOPBACK_AND_NETWORK = 2;
        if (device || GetNRoutes() != LOOPBACK_AND_NETWORK ||
            GetHostNumber(header.GetDestination()) == NO_HOST)
        {
            return Ipv4StaticRouting::RouteOutput(packet, header, device, error);
        }
        error = Socket::ERROR_NOTERROR;
        if (!m_route)
        {
            m_route = Ipv4StaticRouting::RouteOutput(packet, header, device, error);
        }
        return m_route;
    }

    bool RouteInput(Ptr<const Packet> packet,
                    const Ipv4Header& header,
                    Ptr<const NetDevice> device,
                    const UnicastForwardCallback& forward,
                    const MulticastForwardCallback& multicast,
                    const LocalDeliverCallback& deliver,
                    const ErrorCallback& fail) override
    {
        if (PeekPointer(device) == m_device && header.GetDestination() == m_address)
        {
            deliver(packet, header, m_interface);
            return true;
        }
        return Ipv4StaticRouting::RouteInput(packet,
                                             header,
                                             device,
                                             forward,
                                             multicast,
                                             deliver,
                                             fail);
    }

    void NotifyRemoveAddress(uint32_t interface, Ipv4InterfaceAddress address) override
    {
        m_route = nullptr;
        m_device = nullptr;
        Ipv4StaticRouting::NotifyRemoveAddress(interface, address);
    }

    void SetHostInterface(const NetDevice* device, uint32_t interface, Ipv4Address address)
    {
        m_device = device;
        m_interface = interface;
        m_address = address;
    }

  private:
    void DoDispose() override
    {
        m_route = nullptr;
        Ipv4StaticRouting::DoDispose();
    }

    Ptr<Ipv4Route> m_route;
    const NetDevice* m_device{nullptr};
    uint32_t m_interface{0};
    Ipv4Address m_address;
};

class HostRoutingHelper : public Ipv4RoutingHelper
{
  public:
    Ipv4RoutingHelper* Copy() const override
    {
        return new HostRoutingHelper;
    }

    Ptr<Ipv4RoutingProtocol> Create(Ptr<Node>) const override
    {
        return CreateObject<HostRouting>();
    }
};

} // namespace

void
InstallHostStack(Ptr<EthernetDevice> device)
{
    const auto node = device->GetNode();
    // The helper adds no TCP of its own to a node that has one.
    const auto tcp = CreateObject<HostTcp>();
    node->AggregateObject(tcp);
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    stack.SetRoutingHelper(HostRoutingHelper());
    stack.Install(node);

    const auto ipv4 = node->GetObject<Ipv4L3Protocol>();
    const auto address = GetHostAddress(device->GetHost());
    const auto interface = ipv4->AddInterface(device);
    ipv4->AddAddress(interface, {address, Ipv4Mask("255.0.0.0")});
    ipv4->SetUp(interface);
    StaticCast<HostRouting>(ipv4->GetRoutingProtocol())
        ->SetHostInterface(PeekPointer(device), interface, address);
    tcp->Serve(device);
}

} // namespace ns3::photonic
