// SPDX-License-Identifier: GPL-2.0-only

// A stock TCP application meets a reconfiguration. Prints its congestion window as CSV.
//   outage --mode=buffer --poll=1ms --minRto=5ms > window.csv

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/photonic-module.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    Config::SetDefault("ns3::photonic::TcpTransport::MinRto", StringValue("200ms"));
    CommandLine commandLine;
    commandLine.AddValue("mode", "ns3::photonic::SteeringController::Outage");
    commandLine.AddValue("poll", "ns3::photonic::SteeringController::PortPollTime");
    commandLine.AddValue("minRto", "ns3::photonic::TcpTransport::MinRto");
    commandLine.Parse(argc, argv);

    // Two hosts in two pods. After 2 ms the controller swaps their uplinks.
    const auto tree = CreateObject<FatTreeHelper>();
    tree->SetAttribute("Pods", UintegerValue(2));
    tree->SetAttribute("TorsPerPod", UintegerValue(1));
    tree->SetAttribute("HostsPerTor", UintegerValue(1));
    tree->SetAttribute("AggsPerPod", UintegerValue(1));
    const auto controller = tree->GetController();
    controller->SetAttribute("Policy", StringValue("max-weight"));
    controller->SetAttribute("Trigger", StringValue("times"));
    controller->SetAttribute("Times", StringValue("2ms"));

    // This builds the network, and gives every TCP socket on it the datacenter profile.
    const auto tcp = CreateObject<TcpTransport>();
    tcp->Install(tree);
    constexpr uint64_t BYTES = 10'000'000;
    tree->DeclareJob(0, {{0, 1, BYTES}});

    const InetSocketAddress server(GetHostAddress(1), 5000);
    BulkSendHelper bulk("ns3::TcpSocketFactory", server);
    bulk.SetAttribute("MaxBytes", UintegerValue(BYTES));
    bulk.SetAttribute("SendSize", UintegerValue(14'480));
    const auto sender =
        DynamicCast<BulkSendApplication>(bulk.Install(tree->GetHosts().Get(0)).Get(0));
    const auto sink =
        PacketSinkHelper("ns3::TcpSocketFactory", server).Install(tree->GetHosts().Get(1)).Get(0);

    // The socket exists only once the application has started.
    std::cout << "time_s,cwnd_bytes\n";
    Simulator::Schedule(NanoSeconds(1), [&] {
        sender->GetSocket()->TraceConnectWithoutContext(
            "CongestionWindow",
            Callback<void, uint32_t, uint32_t>([](uint32_t, uint32_t window) {
                std::cout << ToSeconds(Simulator::Now()) << ',' << window << '\n';
            }));
    });
    uint64_t received = 0;
    sink->TraceConnectWithoutContext(
        "Rx",
        Callback<void, Ptr<const Packet>, const Address&>([&](auto packet, const auto&) {
            received += packet->GetSize();
            if (received == BYTES)
            {
                Simulator::Stop();
            }
        }));
    Simulator::Stop(Seconds(100));
    Simulator::Run();

    std::cerr << received << " bytes after " << ToSeconds(Simulator::Now()) << " s; "
              << tree->GetDrops()[DropCause::OUTAGE] << " frames lost to the outage, "
              << tcp->GetTimeouts() << " timeouts\n";
    Simulator::Destroy();
    return received == BYTES ? 0 : 3;
}
