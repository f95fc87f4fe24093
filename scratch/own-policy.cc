// SPDX-License-Identifier: GPL-2.0-only

// A steering policy of your own: every pod's uplinks go to the next pod.

#include "ns3/photonic-module.h"

using namespace ns3;
using namespace ns3::photonic;

int
main()
{
    UsePicoseconds();
    const auto nextPod = CreateObject<FunctionPolicy>([](const SteeringProblem& problem) {
        Circuits circuits;
        for (const auto& ocs : problem.switches)
        {
            circuits.push_back(ocs.GetShifted(1));
        }
        return circuits;
    });
    const auto tree = CreateObject<FatTreeHelper>();
    tree->GetController()->SetAttribute("Policy", PointerValue(nextPod));
    const auto experiment = CreateObject<Experiment>();
    experiment->SetTopology(tree);
    experiment->AddJob(CreateObjectWithAttributes<Job>("Pattern", StringValue("permutation")));
    std::cout << experiment->Run().end.As(Time::MS) << '\n';
    Simulator::Destroy();
}
