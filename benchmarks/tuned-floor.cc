// SPDX-License-Identifier: GPL-2.0-only

// The hosts' TCP stacks on direct wires, with all the tuning that photonic-sim has: the transport,
// the scheduler and the allocator. What a run costs beyond this is the fabric and the replay.
//
// Host i sends --bytes to host (i + hosts/2) mod hosts. Before that, host 0 opens --idle more
// connections, to hosts that do nothing else. Prints one JSON line.

#include "../contrib/photonic/test/photonic-test-wires.h"
#include "../experiments/native/pool-allocator.h"

#include "ns3/command-line.h"
#include "ns3/photonic-scheduler.h"
#include "ns3/photonic-tcp-transport.h"

#include <ctime>
#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

namespace
{

struct ByteCounter : TransferListener
{
    void NotifySent(uint64_t) override
    {
    }

    void NotifyDelivered(uint64_t) override
    {
    }

    void NotifyProgress(uint64_t bytes) override
    {
        delivered += bytes;
    }

    void NotifyFailure(const std::string& reason) override
    {
        NS_FATAL_ERROR(reason);
    }

    uint64_t delivered{0};
};

double
GetCpuSeconds()
{
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

} // namespace

int
main(int argc, char** argv)
{
    UsePicoseconds();
    UseFastScheduler();
    uint32_t hosts = 128;
    uint32_t idle = 0;
    uint64_t bytes = 1000000;
    DataRate rate("10Gbps");
    Time delay = MicroSeconds(3);
    CommandLine cmd;
    cmd.AddValue("hosts", "Hosts that send", hosts);
    cmd.AddValue("idle", "Further connections that host 0 has open", idle);
    cmd.AddValue("bytes", "Bytes that each host sends", bytes);
    cmd.AddValue("rate", "A host's rate", rate);
    cmd.AddValue("delay", "A wire's delay", delay);
    cmd.Parse(argc, argv);

    ByteCounter counter;
    const auto tcp = CreateObject<TcpTransport>();
    tcp->SetListener(&counter);
    tcp->Install(CreateObject<Wires>(hosts + idle, rate, delay));

    const double built = GetCpuSeconds();
    for (uint32_t peer = hosts; peer < hosts + idle; ++peer)
    {
        tcp->Carry({peer, 0, peer, 0});
    }
    Simulator::Run();

    const double connected = GetCpuSeconds();
    for (uint32_t host = 0; host < hosts; ++host)
    {
        tcp->Carry({host, host, (host + hosts / 2) % hosts, bytes});
    }
    Simulator::Run();

    std::cout << "{\"bytes_delivered\": " << counter.delivered << ", \"setup_s\": " << built
              << ", \"connect_s\": " << connected - built
              << ", \"run_s\": " << GetCpuSeconds() - connected
              << ", \"events\": " << Simulator::GetEventCount() << "}\n";
    // Like photonic-sim, leave the tearing down to the system.
    std::cout.flush();
    std::_Exit(0);
}
