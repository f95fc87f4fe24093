// SPDX-License-Identifier: GPL-2.0-only

// The traffic of Duro et al. 2021 on an AWGR network, under circuit, packet and segment switching.
// Attributes can be set on the command line:
//
//     awgr --topology=awgr-tree --ns3::photonic::AwgrHelper::Buffer=32KiB

#include "ns3/core-module.h"
#include "ns3/photonic-module.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

/// Counts what arrives. NotifyDelivered is the place to send replies.
struct Counter : TransferListener
{
    void NotifySent(uint64_t id) override
    {
    }

    void NotifyDelivered(uint64_t id) override
    {
        ++delivered;
    }

    void NotifyProgress(uint64_t bytes) override
    {
    }

    void NotifyFailure(const std::string& reason) override
    {
        std::cerr << reason << "\n";
    }

    uint64_t delivered{0};
};

void
Simulate(const std::string& topology, const std::string& switching, uint32_t messages)
{
    const auto network = CreateComponent<AwgrHelper>(topology);
    network->SetAttribute("Switching", StringValue(switching));
    network->Install();
    const auto fabric = network->GetFabric();
    Counter counter;
    fabric->SetListener(&counter);

    // A fixed stream gives every mode the same traffic.
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(2'000'000);
    const uint32_t hosts = network->GetHosts().GetN();
    for (uint64_t id = 0; id < uint64_t{hosts} * messages; ++id)
    {
        const uint32_t source = id % hosts;
        const uint32_t destination = (source + random->GetInteger(1, hosts - 1)) % hosts;
        const uint64_t kibibytes = random->GetValue() < 0.8 ? 4 : 512;
        fabric->Carry({id, source, destination, kibibytes * 1024});
    }
    Simulator::Run();

    const auto& counters = fabric->GetEngine().GetCounters();
    std::cout << switching << ": " << counter.delivered << " messages in "
              << Simulator::Now().As(Time::US) << ", " << counters.failures
              << " failed reservations, " << counters.segments - counters.packets << " stores\n";
    Simulator::Destroy();
}

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    std::string topology = "awgr-torus";
    uint32_t messages = 100;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("topology", "awgr-torus or awgr-tree", topology);
    commandLine.AddValue("messages", "What each host sends", messages);
    commandLine.Parse(argc, argv);
    try
    {
        for (const char* switching : {"circuit", "packet", "segment"})
        {
            Simulate(topology, switching, messages);
        }
    }
    catch (const InputError& error)
    {
        std::cerr << "error: " << error.what() << "\n";
        return 2;
    }
}
