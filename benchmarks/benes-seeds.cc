// SPDX-License-Identifier: GPL-2.0-only

// Means over seeds on the default Benes switch, in one process, since most of these runs take less
// time than a process takes to start. It reads lines of "pattern arbiter switching routing seeds",
// and prints CSV with the columns of tests/reference/benes-times.json.

#include "ns3/photonic-benes-helper.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-experiment.h"
#include "ns3/simulator.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main()
{
    UsePicoseconds();
    std::cout << "pattern,arbiter,switching,routing,mean_us,contended_pct,mean_crossings,"
                 "mean_bar_states\n";
    std::string pattern;
    std::string arbiter;
    std::string switching;
    std::string routing;
    for (uint32_t seeds = 0; std::cin >> pattern >> arbiter >> switching >> routing >> seeds;)
    {
        std::array<double, 4> sums{};
        for (uint32_t seed = 1; seed <= seeds; ++seed)
        {
            const auto network = CreateObject<BenesHelper>();
            network->SetChannelAttribute("Arbiter", StringValue(arbiter));
            network->SetChannelAttribute("Switching", StringValue(switching));
            network->SetChannelAttribute("Routing", StringValue(routing));
            const auto job = CreateObject<Job>();
            job->SetAttribute("Pattern", StringValue(pattern));
            job->SetAttribute("Placement", StringValue("random"));
            const auto experiment =
                CreateObjectWithAttributes<Experiment>("Seed", UintegerValue(seed));
            experiment->SetTopology(network);
            experiment->SetTransport(CreateComponent<Transport>("lossless"));
            experiment->AddJob(job);
            const auto channel = network->GetChannel();
            sums[0] += 1e6 * ToSeconds(experiment->Run().end);
            sums[1] += 100 * channel->GetQueues().GetRefusedShare(BenesRefusal::FABRIC);
            sums[2] += channel->GetMeter().GetMeanCrossings();
            sums[3] += channel->GetMeter().GetMeanBarStates();
            Simulator::Destroy();
        }
        std::cout << pattern << ',' << arbiter << ',' << switching << ',' << routing;
        for (const double sum : sums)
        {
            std::cout << ',' << sum / seeds;
        }
        std::cout << std::endl;
    }
}
