// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_EXAMPLE_TRAFFIC_H
#define PHOTONIC_EXAMPLE_TRAFFIC_H

// The stock applications and the FlowMonitor that the hand-built examples share.

#include "ns3/bulk-send-helper.h"
#include "ns3/config.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/inet-socket-address.h"
#include "ns3/ipv4-flow-classifier.h"
#include "ns3/ipv4.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/udp-client-server-helper.h"
#include "ns3/uinteger.h"

#include <iomanip>
#include <iostream>

namespace ns3
{

/// Flows between nodes that have their addresses, each to the first address of its receiver.
class ExampleTraffic
{
  public:
    /// Call it before the nodes get their Internet stacks.
    ExampleTraffic()
    {
        Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
        Config::SetDefault("ns3::TcpSocket::DelAckCount", UintegerValue(1));
        // ns-3 would otherwise delay each ARP request by up to 10 ms.
        Config::SetDefault("ns3::ArpL3Protocol::RequestJitter",
                           StringValue("ns3::ConstantRandomVariable[Constant=0]"));
    }

    /// Send 100 datagrams of 1000 bytes, one every 10 us.
    void AddUdp(Ptr<Node> from, Ptr<Node> to, Time start)
    {
        UdpClientHelper client(Listen("ns3::UdpSocketFactory", to));
        client.SetAttribute("MaxPackets", UintegerValue(100));
        client.SetAttribute("PacketSize", UintegerValue(1000));
        client.SetAttribute("Interval", TimeValue(MicroSeconds(10)));
        client.Install(from).Start(start);
    }

    /// Send 2 MB over TCP.
    void AddTcp(Ptr<Node> from, Ptr<Node> to, Time start)
    {
        BulkSendHelper sender("ns3::TcpSocketFactory", Listen("ns3::TcpSocketFactory", to));
        sender.SetAttribute("MaxBytes", UintegerValue(2'000'000));
        sender.SetAttribute("SendSize", UintegerValue(14'480));
        sender.Install(from).Start(start);
    }

    /// Run, and print a line for each flow. Its rate counts whole IP packets.
    void Run() const
    {
        FlowMonitorHelper helper;
        const auto monitor = helper.InstallAll();
        Simulator::Stop(Seconds(1));
        Simulator::Run();
        const auto classifier = DynamicCast<Ipv4FlowClassifier>(helper.GetClassifier());
        for (const auto& [id, stats] : monitor->GetFlowStats())
        {
            const auto flow = classifier->FindFlow(id);
            if (flow.destinationPort >= m_nextPort)
            {
                continue; // TCP's acknowledgements.
            }
            const Time span = stats.timeLastRxPacket - stats.timeFirstRxPacket;
            std::cout << std::fixed << std::setprecision(4)
                      << (flow.protocol == 6 ? "tcp " : "udp ") << flow.sourceAddress << " > "
                      << flow.destinationAddress << ": " << stats.txPackets << " sent, "
                      << stats.txPackets - stats.rxPackets << " lost, last delay "
                      << stats.lastDelay.GetPicoSeconds() / 1e6 << " us, "
                      << 8e3 * stats.rxBytes / span.GetPicoSeconds() << " Gb/s\n";
        }
        Simulator::Destroy();
    }

  private:
    /// @return the address of a new sink on a node
    Address Listen(const std::string& protocol, Ptr<Node> node)
    {
        const InetSocketAddress address(node->GetObject<Ipv4>()->GetAddress(1, 0).GetLocal(),
                                        m_nextPort++);
        PacketSinkHelper(protocol, address).Install(node);
        return address;
    }

    uint16_t m_nextPort{5000}; ///< That of the next sink.
};

} // namespace ns3

#endif // PHOTONIC_EXAMPLE_TRAFFIC_H
