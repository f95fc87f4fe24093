// SPDX-License-Identifier: GPL-2.0-only

#include "../model/fluid/detail/photonic-max-min.h"
#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-fluid-transport.h"
#include "ns3/photonic-packet-fabric.h"

#include <random>

namespace ns3::photonic
{

namespace
{

/// For each flow, the share of each resource that a unit of its rate takes.
using Weights = std::map<uint64_t, std::map<uint32_t, double>>;

/// Max-min fair rates by the textbook: fill the tightest resource, and start over.
std::map<uint64_t, double>
FillOneByOne(const Weights& flows)
{
    std::map<uint64_t, double> rates;
    while (rates.size() < flows.size())
    {
        std::map<uint32_t, double> used;
        std::map<uint32_t, double> open;
        for (const auto& [flow, weights] : flows)
        {
            for (const auto& [resource, weight] : weights)
            {
                rates.contains(flow) ? used[resource] += weight * rates[flow]
                                     : open[resource] += weight;
            }
        }
        std::pair<double, uint32_t> tightest(HUGE_VAL, 0);
        for (const auto& [resource, weight] : open)
        {
            tightest = std::min(tightest, {(1 - used[resource]) / weight, resource});
        }
        for (const auto& [flow, weights] : flows)
        {
            if (weights.contains(tightest.second))
            {
                rates.try_emplace(flow, tightest.first);
            }
        }
    }
    return rates;
}

void
RatesEqualBruteForce(Case& test)
{
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round)
    {
        MaxMinSolver solver;
        const uint32_t resources = 1 + random() % 20;
        while (solver.AddResource() + 1 < resources)
        {
        }
        Weights flows;
        for (int step = 0; step < 40; ++step)
        {
            for (const uint32_t flow : std::set{random() % 30, random() % 30, random() % 30})
            {
                if (flows.erase(flow) > 0)
                {
                    solver.Remove(flow);
                    continue;
                }
                std::vector<MaxMinSolver::Use> uses(1 + random() % 4);
                for (auto& [resource, weight] : uses)
                {
                    resource = random() % resources;
                    // Equal weights make ties, which are the hard case.
                    weight = round % 2 ? 1 : static_cast<double>(1 + random() % 1000) / 37;
                    flows[flow][resource] += weight;
                }
                solver.Add(flow, uses);
            }
            solver.Solve();
            std::vector<double> loads(resources);
            for (const auto& [flow, rate] : FillOneByOne(flows))
            {
                EXPECT_NEAR(solver.GetRate(flow), rate, 1e-8 * rate);
                for (const auto& [resource, weight] : flows[flow])
                {
                    loads[resource] += weight * solver.GetRate(flow);
                }
            }
            EXPECT(std::ranges::max(loads) <= 1 + 1e-8);
        }
    }
}

void
AChangeTouchesItsNeighboursOnly(Case& test)
{
    // In a chain in which each flow shares a resource with the next, all get a half.
    MaxMinSolver solver;
    solver.AddResource();
    for (uint32_t flow = 0; flow < 1000; ++flow)
    {
        solver.Add(flow, std::vector<MaxMinSolver::Use>{{flow, 1}, {solver.AddResource(), 1}});
    }
    EXPECT_EQ(solver.Solve().size(), 1000);
    solver.Remove(1);
    EXPECT((solver.Solve() == std::vector<uint32_t>{0}));
    EXPECT_EQ(solver.GetRate(0), 1);
}

/// Add the seconds that a byte takes on each link, by following every way on its own.
void
Spread(PacketFabric& fabric,
       uint32_t node,
       RouteHeader header,
       double share,
       std::map<uint32_t, double>& weights)
{
    const auto& graph = fabric.GetGraph();
    auto* router = fabric.GetRouter(node);
    const auto found = router ? router->Find(header) : PathOptions{{}, 1};
    const uint32_t count =
        router && fabric.GetRule().TakesDetours() ? found.ports.size() : found.shortest;
    for (uint32_t way = 0; way < count; ++way)
    {
        auto onward = header;
        const uint32_t port =
            graph.GetNodes()[node].ports[router ? router->Find(header).ports[way] : 0];
        if (router)
        {
            router->Take(onward, way);
        }
        weights[port] += share / count * 8 / static_cast<double>(graph.GetRate(port));
        if (graph.GetTarget(port) != header.destination)
        {
            Spread(fabric, graph.GetTarget(port), onward, share / count, weights);
        }
    }
}

struct SendTimes : Ledger
{
    using Ledger::Ledger;
    std::map<uint64_t, double> seconds;

    void NotifySent(uint64_t id) override
    {
        seconds[id] = ToSeconds(Simulator::Now());
        Ledger::NotifySent(id);
    }
};

void
RunsEqualBruteForce(Case& test)
{
    std::mt19937 random(2);
    const auto draw = [&random](uint32_t least, uint32_t most) {
        return std::to_string(least + random() % (most - least + 1));
    };
    for (int round = 0; round < 40; ++round)
    {
        auto keys = round % 2 ? Settings{{"pods", draw(2, 4)},
                                         {"tors_per_pod", draw(1, 3)},
                                         {"aggs_per_pod", draw(1, 4)},
                                         {"taper", draw(1, 5)}}
                              : Settings{{"groups", draw(3, 5)},
                                         {"routers_per_group", draw(1, 3)},
                                         {"ocs_count", draw(1, 3)}};
        keys["routing"] = round % 4 < 2 ? "shortest" : "k-shortest";
        const auto network = MakeFabric(round % 2 ? "fat-tree" : "dragonfly",
                                        keys,
                                        {{"policy", round % 3 ? "fixed" : "none"}});
        const auto fluid = CreateObject<FluidTransport>();
        fluid->Install(network);
        SendTimes ledger(*fluid);
        const uint32_t hosts = network->GetShape().hosts;
        std::vector<Transfer> transfers;
        for (uint64_t id = 1; id <= 25; ++id)
        {
            const uint32_t from = random() % hosts;
            const uint32_t to = (from + 1 + random() % (hosts - 1)) % hosts;
            transfers.push_back({id, from, to, 100'000 * (1 + random() % 9)});
            ledger.Offer(from, to, transfers.back().bytes, MicroSeconds(50 * id));
        }
        Simulator::Run();
        EXPECT(ledger.IsSettled() && ledger.arrivedBytes == ledger.offeredBytes);
        auto& fabric = *network->GetPacketFabric();
        EXPECT(!fabric.HasPorts());

        Weights flows;
        std::map<uint64_t, double> left;
        std::map<uint32_t, double> bytesOfPort;
        double now = 0;
        for (size_t next = 0; next < transfers.size() || !flows.empty();)
        {
            const auto rates = FillOneByOne(flows);
            const double start =
                next < transfers.size() ? 50e-6 * static_cast<double>(next + 1) : HUGE_VAL;
            double step = start - now;
            for (const auto& [id, rate] : rates)
            {
                step = std::min(step, left[id] / rate);
            }
            now += step;
            for (const auto& [id, rate] : rates)
            {
                left[id] -= rate * step;
                if (left[id] < 1e-3)
                {
                    EXPECT_NEAR(ledger.seconds[id], now, 1e-9);
                    flows.erase(id);
                }
            }
            if (now > start - 1e-15)
            {
                const auto& transfer = transfers[next++];
                left[transfer.id] = transfer.bytes;
                Spread(fabric, transfer.source, {transfer.destination, 0}, 1, flows[transfer.id]);
                for (const auto& [port, weight] : flows[transfer.id])
                {
                    bytesOfPort[port] +=
                        weight * fabric.GetGraph().GetRate(port) / 8 * transfer.bytes;
                }
            }
        }
        fluid->Report(*network->GetResults());
        for (const auto port : fabric.GetGraph().GetLinks())
        {
            EXPECT_NEAR(network->GetLinks().GetBytes(fabric.GetGraph().GetPorts()[port].link),
                        bytesOfPort[port],
                        1.01);
        }
        Simulator::Destroy();
        Config::Reset();
    }
}

void
ProgramsStopAndSlowLinks(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {{"link_delay", "0s"}});
    const auto fluid = CreateObject<FluidTransport>();
    fluid->Install(tree);
    SendTimes ledger(*fluid);
    ledger.Offer(0, 15, 1'250'000);
    const auto port = tree->GetWiring().ports[0].device;
    Simulator::Schedule(MicroSeconds(250), [&] { port->SetLinkUp(false); });
    Simulator::Schedule(MicroSeconds(2250), [&] { port->SetLinkUp(true); });
    Simulator::Schedule(MicroSeconds(2500), [&] {
        port->GetChannel()->SetAttribute("WavelengthRate", StringValue("1Gbps"));
    });
    Simulator::Run();
    // Half of it goes at 10 Gb/s, and the other half takes 5 ms.
    EXPECT_NEAR(ledger.seconds[1], 7.5e-3, 1e-9);
}

const Suite g_fluid("photonic-fluid",
                    {{"rates equal brute force", RatesEqualBruteForce},
                     {"a change touches its neighbours only", AChangeTouchesItsNeighboursOnly},
                     {"runs equal brute force", RunsEqualBruteForce},
                     {"programs stop and slow links", ProgramsStopAndSlowLinks}});

} // namespace

} // namespace ns3::photonic
