// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-assignment.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-tcp-transport.h"

#include <numeric>
#include <random>

namespace ns3::photonic
{

namespace
{

const Settings TWO_PODS{{"pods", "2"},
                        {"tors_per_pod", "1"},
                        {"hosts_per_tor", "1"},
                        {"aggs_per_pod", "1"}};

void
MatchingEqualsBruteForce(Case& test)
{
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round)
    {
        IntList order(1 + random() % 5);
        std::iota(order.begin(), order.end(), 0);
        auto current = order;
        std::ranges::shuffle(current, random);
        PodMatrix weights(order.size(), std::vector<double>(order.size()));
        for (auto& row : weights)
        {
            std::ranges::generate(row, [&] { return random() % (round % 2 ? 4 : 1000); });
        }
        const auto rate = [&](const IntList& matching) {
            std::pair<double, uint32_t> weightAndKept;
            for (size_t row = 0; row < matching.size(); ++row)
            {
                weightAndKept.first += weights[row][matching[row]];
                weightAndKept.second += matching[row] == current[row] ? 1 : 0;
            }
            return weightAndKept;
        };
        auto best = rate(order);
        while (std::ranges::next_permutation(order).found)
        {
            best = std::max(best, rate(order));
        }
        const auto found = FindHeaviestMatching(weights, current);
        EXPECT(std::ranges::is_permutation(found, order));
        EXPECT(rate(found) == best);
    }
}

SteeringProblem
MakeProblem(const std::vector<PodMatrix>& demandByTor)
{
    SteeringProblem problem;
    problem.pods = demandByTor[0].size();
    problem.switches = LayOutUplinks(problem.pods, problem.pods, demandByTor.size(), 1);
    problem.current.assign(demandByTor.size(), problem.switches[0].GetShifted(0));
    problem.demandByTor = demandByTor;
    problem.demand = problem.MakeMatrix();
    for (const auto& matrix : demandByTor)
    {
        for (uint32_t from = 0; from < problem.pods; ++from)
        {
            std::ranges::transform(matrix[from],
                                   problem.demand[from],
                                   problem.demand[from].begin(),
                                   std::plus());
        }
    }
    return problem;
}

void
ThresholdKeepsTheCircuits(Case& test)
{
    auto problem = MakeProblem({{{100, 120}, {120, 100}}});
    const auto policy = CreateComponent<SteeringPolicy>("max-weight");
    policy->SetAttribute("Threshold", StringValue("0.25"));
    EXPECT((policy->Solve(problem) == Circuits{{1, 0}}));
    problem.isLive = true;
    EXPECT(policy->Solve(problem) == problem.current);
    policy->SetAttribute("Threshold", StringValue("0.15"));
    EXPECT((policy->Solve(problem) == Circuits{{1, 0}}));

    // No share of nothing is worth keeping, but 240 bytes may not be worth an outage.
    problem.demand = {{0, 120}, {120, 0}};
    policy->SetAttribute("MinGain", StringValue("240B"));
    EXPECT(policy->Solve(problem) == problem.current);
    policy->SetAttribute("MinGain", StringValue("239B"));
    EXPECT((policy->Solve(problem) == Circuits{{1, 0}}));
}

void
PerTorServesEachTor(Case& test)
{
    const auto problem = MakeProblem({{{9, 0}, {0, 9}}, {{0, 10}, {10, 0}}});
    EXPECT(
        (CreateComponent<SteeringPolicy>("per-tor")->Solve(problem) == Circuits{{0, 1}, {1, 0}}));
    EXPECT((CreateComponent<SteeringPolicy>("max-weight")->Solve(problem) ==
            Circuits{{1, 0}, {0, 1}}));
}

void
RotorVisitsEveryPod(Case& test)
{
    const auto problem = MakeProblem({PodMatrix(5, std::vector<double>(5))});
    const auto rotor = CreateComponent<SteeringPolicy>("rotor");
    std::set<uint32_t> reached;
    for (int step = 0; step < 5; ++step)
    {
        reached.insert(rotor->Solve(problem)[0][3]);
    }
    EXPECT_EQ(reached.size(), 5);
}

void
PhasesTakeTheirTimes(Case& test)
{
    // Three uplinks change at each ToR, so the rules take 3 x 78 us, alongside darkness and
    // polling.
    for (const auto& [mode, poll, start, length] : {std::tuple("drop", "1ms", 1012, 1020),
                                                    std::tuple("buffer", "0s", 1012, 234),
                                                    std::tuple("drain", "0s", 1012 + 234, 234)})
    {
        auto network = TWO_PODS;
        network["aggs_per_pod"] = "3";
        const auto tree = MakeFabric("fat-tree",
                                     network,
                                     {{"policy", "max-weight"},
                                      {"trigger", "times"},
                                      {"times", "1ms"},
                                      {"outage", mode},
                                      {"port_poll_time", poll},
                                      {"compute_time", "5us"},
                                      {"control_delay", "7us"}});
        tree->DeclareJob(0, {{0, 1, 1}});
        Simulator::Run();
        const auto& record = tree->GetController()->GetLog().GetRecords().at(0);
        EXPECT_EQ(record.circuits, 6);
        EXPECT_EQ(record.start, MicroSeconds(start));
        EXPECT_EQ(record.end - record.start, MicroSeconds(length));
        Simulator::Destroy();
    }
}

void
ModesLoseOrHold(Case& test)
{
    // A frame leaves every 10 us, and the circuit is down from 1,005 to 1,505 us, or 78 us later.
    for (const auto& [mode, queue, lost, overflowed] : {std::tuple("drop", "1MB", 50, 0),
                                                        std::tuple("buffer", "1MB", 0, 0),
                                                        std::tuple("buffer", "15180", 0, 40),
                                                        std::tuple("drain", "1MB", 0, 0)})
    {
        auto network = TWO_PODS;
        network["queue_size"] = queue;
        const auto tree = MakeFabric("fat-tree",
                                     network,
                                     {{"policy", "max-weight"},
                                      {"trigger", "times"},
                                      {"times", "1005us"},
                                      {"outage", mode},
                                      {"port_poll_time", "480us"}});
        tree->DeclareJob(0, {{0, 1, 1}});
        for (int i = 0; i < 300; ++i)
        {
            Simulator::Schedule(MicroSeconds(10 * i),
                                SendFrames,
                                tree->GetHostDevice(0),
                                1,
                                1,
                                1500);
        }
        Simulator::Run();
        const auto& record = tree->GetController()->GetLog().GetRecords().at(0);
        EXPECT_EQ(record.framesLost, lost);
        EXPECT_EQ(record.framesOverflowed, overflowed);
        EXPECT_EQ(record.flowsHit, 1);
        EXPECT_EQ(tree->GetDrops()[DropCause::OUTAGE], lost);
        EXPECT_EQ(tree->GetHostDevice(1)->GetFramesDelivered(), 300 - lost - overflowed);
        Simulator::Destroy();
    }
}

void
RequestsDuringAnOutageAreMerged(Case& test)
{
    const auto tree = MakeFabric("fat-tree",
                                 TWO_PODS,
                                 {{"policy", "rotor"},
                                  {"trigger", "times"},
                                  {"times", "1ms,2ms,3ms"},
                                  {"port_poll_time", "9980us"}});
    tree->Install();
    Simulator::Run();
    const auto& records = tree->GetController()->GetLog().GetRecords();
    EXPECT_EQ(records.size(), 2);
    EXPECT_EQ(records.back().start, MilliSeconds(11));
}

void
JobsTriggerFollowsTheJobs(Case& test)
{
    const auto tree = MakeFabric(
        "fat-tree",
        {{"pods", "3"}, {"tors_per_pod", "1"}, {"hosts_per_tor", "1"}, {"aggs_per_pod", "1"}},
        {{"policy", "max-weight"}, {"trigger", "jobs"}});
    tree->DeclareJob(0, {{0, 1, 1}, {1, 0, 1}});
    tree->DeclareJob(1, {{0, 2, 9}, {2, 0, 9}});
    tree->NotifyJobStart(0);
    Simulator::Run();
    EXPECT((tree->GetOcsLayer().GetCircuits() == Circuits{{1, 0, 2}}));
    Simulator::Schedule(Seconds(1), [&] { tree->NotifyJobStart(1); });
    Simulator::Run();
    EXPECT((tree->GetOcsLayer().GetCircuits() == Circuits{{2, 1, 0}}));
    Simulator::Schedule(Seconds(1), [&] { tree->NotifyJobEnd(1); });
    Simulator::Run();
    EXPECT((tree->GetOcsLayer().GetCircuits() == Circuits{{1, 0, 2}}));
    EXPECT_EQ(tree->GetController()->GetLog().GetRecords().size(), 2);
}

void
MeasuredDemandIsStale(Case& test)
{
    const auto tree = MakeFabric("fat-tree",
                                 TWO_PODS,
                                 {{"policy", "max-weight"},
                                  {"trigger", "periodic"},
                                  {"period", "300us"},
                                  {"demand", "measured"},
                                  {"window", "1ms"},
                                  {"port_poll_time", "0s"}});
    tree->Install();
    Simulator::Schedule(MicroSeconds(2100), SendFrames, tree->GetHostDevice(0), 1, 1, 1500);
    Simulator::Stop(MilliSeconds(10));
    Simulator::Run();
    // The frame falls in the window that is read at 3 ms. Later, empty ones change nothing.
    const auto& records = tree->GetController()->GetLog().GetRecords();
    EXPECT_EQ(records.size(), 1);
    EXPECT_EQ(records.at(0).start, MilliSeconds(3));
}

void
EveryPairIsReachable(Case& test)
{
    std::mt19937 random(2);
    const auto draw = [&random](uint32_t most) { return std::to_string(1 + random() % most); };
    for (int round = 0; round < 60; ++round)
    {
        const auto tree = MakeFabric("fat-tree",
                                     {{"pods", draw(6)},
                                      {"tors_per_pod", draw(3)},
                                      {"hosts_per_tor", "1"},
                                      {"aggs_per_pod", draw(4)},
                                      {"taper", draw(12)},
                                      {"ocs_radix", draw(14)},
                                      {"routing", round % 2 ? "shortest" : "k-shortest"}},
                                     {{"policy", "per-tor"}});
        const uint32_t hosts = tree->GetShape().hosts;
        std::vector<HostDemand> demand;
        for (uint32_t pair = 0; pair < hosts * hosts; ++pair)
        {
            demand.push_back({pair / hosts, pair % hosts, std::pow(random() % 10, 4)});
        }
        tree->DeclareJob(0, demand);
        for (const auto& pair : demand)
        {
            Simulator::Schedule(Seconds(1),
                                SendFrames,
                                tree->GetHostDevice(pair.source),
                                pair.destination,
                                1,
                                50);
        }
        Simulator::Run();
        for (uint32_t host = 0; host < hosts; ++host)
        {
            EXPECT_EQ(tree->GetHostDevice(host)->GetFramesDelivered(), hosts);
        }
        EXPECT(tree->GetPacketStats().GetMaxHops() <= 5);
        Simulator::Destroy();
    }
}

void
BalancedOverflowsToTheCore(Case& test)
{
    for (const auto& [routing, senders, usesCore] : {std::tuple("shortest", 2, false),
                                                     std::tuple("balanced", 1, false),
                                                     std::tuple("balanced", 2, true)})
    {
        const auto tree = MakeFabric("fat-tree",
                                     {{"routing", routing}, {"routing_unit", "packet"}},
                                     {{"policy", "fixed"}});
        tree->Install();
        for (int host = 0; host < senders; ++host)
        {
            Simulator::Schedule(Seconds(1),
                                SendFrames,
                                tree->GetHostDevice(host),
                                4 + host,
                                100,
                                1500);
        }
        Simulator::Run();
        EXPECT_EQ(tree->GetLinks().GetLayerBytes("agg-core") > 0, usesCore);
        Simulator::Destroy();
    }
}

void
DragonflyUsesAllParallelLinks(Case& test)
{
    const auto dragonfly = MakeFabric(
        "dragonfly",
        {{"static_links", "0,1;0,2;0,1;1,3;2,3"}, {"ocs_count", "1"}, {"routing_unit", "packet"}},
        {{"policy", "fixed"}, {"circuits", "1,0,3,2"}});
    dragonfly->Install();
    Simulator::Schedule(Seconds(1), SendFrames, dragonfly->GetHostDevice(0), 15, 900, 1500);
    Simulator::Run();
    std::vector<uint64_t> frames;
    for (const auto& port : dragonfly->GetWiring().ports)
    {
        if (const auto bytes = dragonfly->GetLinks().GetBytes(port.link);
            port.rank == 2 && bytes > 0)
        {
            frames.push_back(bytes / 1538);
            EXPECT_NEAR(frames.back(), 300, 60);
        }
    }
    EXPECT_EQ(frames.size(), 3);
}

void
KShortestPathsEqualAFullSearch(Case& test)
{
    std::mt19937 random(3);
    for (int round = 0; round < 100; ++round)
    {
        std::vector<DragonflyRoutes::Link> links;
        for (int i = 0; i < 12; ++i)
        {
            const uint32_t from = random() % 5;
            links.push_back({from, static_cast<uint32_t>((from + 1 + random() % 4) % 5), 0, 0});
        }
        std::multiset<size_t> lengths;
        const std::function<void(uint32_t, uint32_t)> search = [&](uint32_t at, uint32_t seen) {
            for (const auto& link : links)
            {
                if (link.from == at && link.to == 4)
                {
                    lengths.insert(std::popcount(seen));
                }
                else if (link.from == at && !(seen >> link.to & 1))
                {
                    search(link.to, seen | 1 << link.to);
                }
            }
        };
        search(0, 1);
        DragonflyRoutes routes(5, 1, 1, 6);
        routes.SetLinks(links);
        const auto paths = routes.FindPaths(0, 4, 6);
        EXPECT_EQ(std::set(paths.begin(), paths.end()).size(), std::min<size_t>(lengths.size(), 6));
        EXPECT(std::equal(paths.begin(),
                          paths.end(),
                          lengths.begin(),
                          [](const auto& path, size_t length) { return path.size() == length; }));
    }
}

void
DragonflyStaysConnected(Case& test)
{
    EXPECT_INPUT_ERROR(MakeFabric("dragonfly", {{"static_links", "0,1;2,3"}})->GetShape(),
                       "no path");
    const Settings network{{"static_links", ""}, {"ocs_count", "1"}};
    EXPECT_INPUT_ERROR(
        MakeFabric("dragonfly", network, {{"policy", "fixed"}, {"circuits", "1,0,3,2"}})
            ->GetShape(),
        "steering.circuits: leaves no path");
    const auto dragonfly = MakeFabric("dragonfly", network, {{"policy", "max-weight"}});
    dragonfly->DeclareJob(0, {{0, 8, 9}, {8, 0, 1}, {16, 24, 1}, {24, 16, 9}});
    Simulator::Run();
    // The two light circuits give way to a ring.
    EXPECT((dragonfly->GetOcsLayer().GetCircuits() == Circuits{{1, 3, 0, 2}}));
}

void
ThresholdCountsTheJoinedSetting(Case& test)
{
    // Two pairs would serve all four demands, but the ring that joins them serves two, as now.
    auto problem = MakeProblem({{{0, 9, 0, 0}, {8, 0, 0, 0}, {0, 0, 0, 9}, {0, 0, 8, 0}}});
    problem.hasCore = false;
    problem.isLive = true;
    problem.current = {{3, 0, 1, 2}};
    const auto policy = CreateComponent<SteeringPolicy>("max-weight");
    policy->SetAttribute("Threshold", StringValue("0.2"));
    EXPECT(policy->Solve(problem) == problem.current);
    policy->SetAttribute("Threshold", StringValue("0.1"));
    EXPECT((policy->Solve(problem) == Circuits{{1, 0, 3, 2}}));
}

void
RequestsByHandAreRecorded(Case& test)
{
    const auto tree = MakeFabric("fat-tree", TWO_PODS, {{"policy", "fixed"}});
    const auto tcp = CreateObject<TcpTransport>();
    tcp->Install(tree);
    Ledger ledger(*tcp);
    ledger.Offer(0, 1, 1'000'000);
    Simulator::Schedule(MicroSeconds(300), [&] { tree->GetController()->Request({{1, 0}}); });
    Simulator::Run();
    // The retries come 5, 15, ... 315 ms after the probe, each with a round trip more.
    const auto& record = tree->GetController()->GetLog().GetRecords().at(0);
    EXPECT_EQ(record.timeouts, 6);
    EXPECT_NEAR(record.longestStall.GetSeconds(), 0.316, 0.001);
}

void
RequestBeforeTheRunComesFirst(Case& test)
{
    auto network = TWO_PODS;
    network["pods"] = "3";
    const auto tree = MakeFabric("fat-tree", network, {{"policy", "fixed"}, {"circuits", "1,2,0"}});
    tree->Install();
    tree->GetController()->SetAttribute("ComputeTime", StringValue("1us"));
    tree->GetController()->Request({{1, 0, 2}});
    Simulator::Run();
    EXPECT_EQ(tree->GetController()->GetLog().GetRecords().size(), 2);
    EXPECT((tree->GetOcsLayer().GetCircuits() == Circuits{{1, 2, 0}}));
}

const Suite g_steering("photonic-steering",
                       {{"matching equals brute force", MatchingEqualsBruteForce},
                        {"a threshold keeps the circuits", ThresholdKeepsTheCircuits},
                        {"per-tor serves each ToR", PerTorServesEachTor},
                        {"the rotor visits every pod", RotorVisitsEveryPod},
                        {"phases take their times", PhasesTakeTheirTimes},
                        {"modes lose or hold", ModesLoseOrHold},
                        {"requests during an outage are merged", RequestsDuringAnOutageAreMerged},
                        {"the jobs trigger follows the jobs", JobsTriggerFollowsTheJobs},
                        {"measured demand is stale", MeasuredDemandIsStale},
                        {"every pair is reachable", EveryPairIsReachable},
                        {"balanced overflows to the core", BalancedOverflowsToTheCore},
                        {"a dragonfly uses all parallel links", DragonflyUsesAllParallelLinks},
                        {"k shortest paths equal a full search", KShortestPathsEqualAFullSearch},
                        {"a dragonfly stays connected", DragonflyStaysConnected},
                        {"a threshold counts the joined setting", ThresholdCountsTheJoinedSetting},
                        {"requests by hand are recorded", RequestsByHandAreRecorded},
                        {"a request before the run comes first", RequestBeforeTheRunComesFirst}});

} // namespace

} // namespace ns3::photonic
