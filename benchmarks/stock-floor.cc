// SPDX-License-Identifier: GPL-2.0-only

// The work of stock-fat-tree without the tree: the same stock stacks, settings and applications,
// with each pair of hosts on a direct wire. Nothing of this project's is used. Prints one JSON
// line.

#include "ns3/bulk-send-helper.h"
#include "ns3/command-line.h"
#include "ns3/config.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <iostream>

using namespace ns3;

int
main(int argc, char** argv)
{
    uint32_t hosts = 128;
    uint64_t bytes = 1000000;
    CommandLine cmd;
    cmd.AddValue("hosts", "Hosts, of which an odd one stays out", hosts);
    cmd.AddValue("bytes", "Bytes that each host sends", bytes);
    cmd.Parse(argc, argv);

    for (const auto& [name, value] : {std::pair{"Socket::SegmentSize", "1448"},
                                      {"SocketBase::MinRto", "10ms"},
                                      {"SocketBase::ClockGranularity", "10us"}})
    {
        Config::SetDefault(std::string("ns3::Tcp") + name, StringValue(value));
    }
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    PointToPointHelper wire;
    wire.SetDeviceAttribute("DataRate", StringValue("10Gbps"));
    wire.SetChannelAttribute("Delay", StringValue("3us"));
    wire.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue("1000p"));
    // Without flow control the hosts get no queue disc, which would only raise the floor.
    wire.DisableFlowControl();
    Ipv4AddressHelper addresses("10.0.0.0", "255.255.255.252");

    const std::string tcp = "ns3::TcpSocketFactory";
    const uint16_t port = 5000;
    PacketSinkHelper sink(tcp, InetSocketAddress(Ipv4Address::GetAny(), port));
    ApplicationContainer sinks;
    for (uint32_t i = 0; i < hosts / 2; ++i)
    {
        const NodeContainer pair(2);
        stack.Install(pair);
        const auto interfaces = addresses.Assign(wire.Install(pair));
        addresses.NewNetwork();
        sinks.Add(sink.Install(pair));
        for (const uint32_t end : {0, 1})
        {
            BulkSendHelper sender(tcp, InetSocketAddress(interfaces.GetAddress(1 - end), port));
            sender.SetAttribute("MaxBytes", UintegerValue(bytes));
            sender.SetAttribute("SendSize", UintegerValue(65536));
            sender.Install(pair.Get(end));
        }
    }
    Simulator::Run();

    uint64_t delivered = 0;
    for (auto each = sinks.Begin(); each != sinks.End(); ++each)
    {
        delivered += DynamicCast<PacketSink>(*each)->GetTotalRx();
    }
    std::cout << "{\"bytes_delivered\": " << delivered
              << ", \"events\": " << Simulator::GetEventCount() << "}\n";
    Simulator::Destroy();
}
