// SPDX-License-Identifier: GPL-2.0-only

// Replays a recorded application over TCP on the 32-host testbed, as `photonic run` does:
//   photonic trace convert traces/toroidal-32 --out toroidal.workload
//   steered-replay --trace=toroidal.workload --placement=alternate-pods.csv --policy=none

#include "ns3/core-module.h"
#include "ns3/photonic-module.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
try
{
    UsePicoseconds();
    std::string trace;
    std::string placement = "linear";
    std::string policy = "max-weight";
    CommandLine commandLine;
    commandLine.AddValue("trace", "A workload file; without one, the shift pattern", trace);
    commandLine.AddValue("placement", "linear, random or a CSV file of rank,host", placement);
    commandLine.AddValue("policy", "The steering policy; none is the plain fat tree", policy);
    commandLine.Parse(argc, argv);

    const auto tree = CreateObject<FatTreeHelper>();
    tree->SetAttribute("Pods", UintegerValue(2));
    tree->SetAttribute("TorsPerPod", UintegerValue(4));
    tree->SetAttribute("HostsPerTor", UintegerValue(4));
    tree->SetAttribute("Taper", DoubleValue(4));
    tree->SetAttribute("OcsRadix", UintegerValue(4));
    tree->GetController()->SetAttribute("Policy",
                                        PointerValue(CreateComponent<SteeringPolicy>(policy)));

    const auto job = CreateObject<Job>();
    job->SetAttribute("Trace", StringValue(trace));
    job->SetAttribute("Placement", StringValue(placement));
    job->SetAttribute("ComputeScale", DoubleValue(0));

    const auto experiment = CreateObject<Experiment>();
    experiment->SetTopology(tree);
    experiment->AddJob(job);
    const auto outcome = experiment->Run();
    std::cout << (outcome.completed ? "finished" : outcome.reason) << " after "
              << outcome.end.GetSeconds() * 1e3 << " ms, with "
              << tree->GetLinks().GetLayerBytes("agg-core") << " bytes through the core\n";
    Simulator::Destroy();
    return outcome.completed ? 0 : 3;
}
catch (const InputError& error)
{
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
