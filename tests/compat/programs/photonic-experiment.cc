// SPDX-License-Identifier: GPL-2.0-only

// Runs a traffic pattern over any network and transport, and prints the summary.
//   photonic-experiment --topology=dragonfly --transport=lossless --pattern=all-to-all

#include "ns3/photonic-experiment.h"

#include "ns3/command-line.h"
#include "ns3/double.h"
#include "ns3/object-factory.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-pattern.h"
#include "ns3/simulator.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
try
{
    UsePicoseconds();
    std::string topology = "fat-tree";
    std::string transport = "tcp";
    std::string pattern = "shift";
    double scale = 0.05;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("topology",
                         "fat-tree, dragonfly, benes, awgr-torus or awgr-tree",
                         topology);
    commandLine.AddValue("transport", "tcp or lossless", transport);
    commandLine.AddValue("pattern", "The traffic, such as shift, incast or stencil", pattern);
    commandLine.AddValue("scale", "Multiplies the pattern's message sizes", scale);
    commandLine.Parse(argc, argv);

    const auto experiment = CreateObject<Experiment>();
    experiment->SetTopology(CreateComponent<Topology>(topology));
    experiment->SetTransport(CreateComponent<Transport>(transport));
    experiment->AddJob(
        CreateObjectWithAttributes<Job>("Pattern",
                                        PointerValue(CreateComponent<Pattern>(pattern)),
                                        "SizeScale",
                                        DoubleValue(scale)));
    const bool completed = experiment->Run().completed;
    std::cout << experiment->GetResults()->GetSummary().Dump() << '\n';
    Simulator::Destroy();
    return completed ? 0 : 3;
}
catch (const InputError& error)
{
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
