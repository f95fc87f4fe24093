// SPDX-License-Identifier: GPL-2.0-only

// Stock ns-3 applications over a Benes switch: every host sends a megabyte over TCP to the host
// half the switch away. Any attribute can be set on the command line, as in
//   benes --ns3::photonic::BenesChannel::Switching=circuit

#include "ns3/bulk-send-helper.h"
#include "ns3/command-line.h"
#include "ns3/config.h"
#include "ns3/inet-socket-address.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/photonic-benes-helper.h"
#include "ns3/photonic-input-error.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
try
{
    UsePicoseconds();
    Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
    Config::SetDefault("ns3::TcpSocket::DelAckCount", UintegerValue(1));
    Config::SetDefault("ns3::photonic::BenesChannel::TuningTime", TimeValue(NanoSeconds(3)));
    uint64_t bytes = 1'000'000;
    CommandLine commandLine;
    commandLine.AddValue("bytes", "What each host sends", bytes);
    commandLine.Parse(argc, argv);

    const auto network = CreateObject<BenesHelper>();
    network->InstallInternet();
    const auto& hosts = network->GetHosts();

    constexpr uint16_t PORT = 5000;
    for (uint32_t host = 0; host < hosts.GetN(); ++host)
    {
        const auto peer = GetHostAddress((host + hosts.GetN() / 2) % hosts.GetN());
        BulkSendHelper sender("ns3::TcpSocketFactory", InetSocketAddress(peer, PORT));
        sender.SetAttribute("MaxBytes", UintegerValue(bytes));
        sender.SetAttribute("SendSize", UintegerValue(14'480));
        sender.Install(hosts.Get(host));
    }
    PacketSinkHelper sink("ns3::TcpSocketFactory", InetSocketAddress(Ipv4Address::GetAny(), PORT));
    sink.Install(hosts);

    uint64_t received = 0;
    Time last;
    Config::ConnectWithoutContext(
        "/NodeList/*/ApplicationList/*/$ns3::PacketSink/Rx",
        Callback<void, Ptr<const Packet>, const Address&>([&](auto packet, const auto&) {
            received += packet->GetSize();
            last = Simulator::Now();
        }));
    Simulator::Stop(Seconds(1));
    Simulator::Run();

    const auto& meter = network->GetChannel()->GetMeter();
    std::cout << received << " bytes arrived in " << last.As(Time::US) << '\n'
              << meter.GetPathCount() << " paths lost " << meter.GetMeanLoss()
              << " dB on average, and at most " << meter.GetMaxLoss() << " dB\n";
    Simulator::Destroy();
}
catch (const InputError& error)
{
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
