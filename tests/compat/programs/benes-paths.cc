// SPDX-License-Identifier: GPL-2.0-only

// Prints the routing tables of a Benes fabric as CSV: every path with its loss, and the rankings
// that would take it in a dark fabric. The fabric's size goes to standard error.

#include "ns3/command-line.h"
#include "ns3/photonic-benes-optics.h"
#include "ns3/photonic-benes-routing.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
try
{
    uint32_t ports = 8;
    CommandLine commandLine;
    commandLine.AddValue("ports", "The radix, a power of two", ports);
    commandLine.Parse(argc, argv);

    const BenesFabric fabric(ports);
    const auto optics = CreateObject<BenesOptics>();
    std::cerr << fabric.GetStages() << " stages, " << fabric.GetMziCount() << " MZIs, "
              << fabric.GetCrossingCount() << " crossings\n";

    std::vector<Ptr<BenesRouting>> rankings;
    std::cout << "input,output,signature,crossings,bar_states,loss_db";
    for (const char* name : {"m_x", "m_b", "m_xb", "m_bx"})
    {
        rankings.push_back(CreateComponent<BenesRouting>(name));
        std::cout << ',' << name;
    }
    for (uint32_t input = 0; input < ports; ++input)
    {
        for (uint32_t output = 0; output < ports; ++output)
        {
            for (const auto& path : fabric.GetPaths(input, output))
            {
                std::cout << '\n'
                          << input << ',' << output << ',' << path.FormatSignature() << ','
                          << path.crossings << ',' << +path.barStates << ','
                          << optics->GetLoss(path);
                for (const auto& ranking : rankings)
                {
                    std::cout << ',' << (ranking->Choose(fabric, input, output) == &path);
                }
            }
        }
    }
    std::cout << '\n';
}
catch (const InputError& error)
{
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
