// SPDX-License-Identifier: GPL-2.0-only

// Runs a steering policy without a simulation, for `photonic steer`.
//
//   photonic-steer PODS RADIX OCS_COUNT POLICY < demand
//
// The demand is PODS x PODS numbers, row by row. The answer is one JSON object.

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-json.h"
#include "ns3/photonic-steering-policy.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

namespace
{

template <typename Number>
Json
ToJson(const std::vector<std::vector<Number>>& table)
{
    auto rows = Json::Array();
    for (const auto& row : table)
    {
        auto cells = Json::Array();
        for (const auto cell : row)
        {
            cells.Append(static_cast<uint64_t>(cell));
        }
        rows.Append(cells);
    }
    return rows;
}

} // namespace

int
main(int argc, char** argv)
try
{
    if (argc != 5)
    {
        throw InputError("usage", "photonic-steer PODS RADIX OCS_COUNT POLICY < demand");
    }
    SteeringProblem problem;
    problem.pods = std::stoul(argv[1]);
    const uint32_t radix = std::stoul(argv[2]);
    const uint32_t count = std::stoul(argv[3]);
    const auto policy = CreateComponent<SteeringPolicy>(argv[4]);

    // One matrix says nothing of ToRs, so all uplinks count as one ToR's.
    const uint32_t groups = (problem.pods + radix - 1) / radix;
    const uint32_t uplinks = (count + groups - 1) / groups * std::max(radix / problem.pods, 1U);
    problem.switches = LayOutUplinks(problem.pods, radix, uplinks, uplinks);
    problem.switches.resize(count);
    for (const auto& layout : problem.switches)
    {
        problem.current.push_back(layout.GetShifted(0));
    }
    problem.demand = problem.MakeMatrix();
    for (auto& row : problem.demand)
    {
        for (auto& cell : row)
        {
            std::cin >> cell;
        }
    }
    if (!std::cin)
    {
        throw InputError("demand", "needs ", problem.pods, " rows of as many numbers");
    }
    problem.demandByTor = {problem.demand};

    const auto circuits = policy->Solve(problem);
    Json answer;
    answer["links"] = ToJson(problem.CountLinks(circuits));
    answer["circuits"] = ToJson(circuits);
    answer["port_pods"] = ToJson(problem.current);
    std::cout << answer.Dump() << '\n';
}
catch (const InputError& error)
{
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
