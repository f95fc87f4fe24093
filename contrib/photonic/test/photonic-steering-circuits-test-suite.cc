// SPDX-License-Identifier: GPL-2.0-only

#include "../model/steering/detail/photonic-circuit-pods.h"
#include "../model/steering/detail/photonic-pairing.h"
#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-oblivious-policies.h"

#include <bit>
#include <numeric>
#include <random>

namespace ns3::photonic
{

namespace
{

const Settings ONE_UPLINK{{"pods", "3"},
                          {"tors_per_pod", "1"},
                          {"hosts_per_tor", "1"},
                          {"aggs_per_pod", "1"}};

/// @return the weight of the heaviest matching, from that of every subset of the vertices
double
WeighBestPairing(const PodMatrix& weights)
{
    std::vector<double> best(1U << weights.size());
    for (uint32_t set = 1; set < best.size(); ++set)
    {
        const uint32_t first = std::countr_zero(set);
        for (uint32_t other = first; other < weights.size(); ++other)
        {
            if (set >> other & 1)
            {
                best[set] =
                    std::max(best[set],
                             weights[first][other] + best[set & ~(1U << first | 1U << other)]);
            }
        }
    }
    return best.back();
}

void
PairingEqualsBruteForce(Case& test)
{
    std::mt19937 random(1);
    for (int round = 0; round < 600; ++round)
    {
        const uint32_t size = 1 + random() % 12;
        PodMatrix weights(size, std::vector<double>(size));
        for (uint32_t a = 0; a < size; ++a)
        {
            for (uint32_t b = 0; b < a; ++b)
            {
                // Heavy triangles are what the relaxed problem gets wrong.
                weights[a][b] = weights[b][a] = random() % (round % 2 ? 4 : 1000) +
                                                (round % 3 == 0 && a / 3 == b / 3 ? 1000 : 0);
            }
        }
        IntList single(size);
        std::iota(single.begin(), single.end(), 0);
        const auto partners = FindHeavyPairing(weights, single);
        double weight = 0;
        for (uint32_t vertex = 0; vertex < size; ++vertex)
        {
            EXPECT_EQ(partners[partners[vertex]], vertex);
            weight += weights[vertex][partners[vertex]] / 2;
        }
        EXPECT_EQ(weight, WeighBestPairing(weights));
        EXPECT(FindHeavyPairing(weights, partners) == partners);
    }
}

/// @return blocks with a host each, and on each OCS as many ports as the table says
NetworkGraph
MakeBlocks(const IntTable& portsByOcs)
{
    NetworkGraph graph;
    const uint32_t blocks = portsByOcs[0].size();
    graph.AddHosts(blocks);
    for (uint32_t block = 0; block < blocks; ++block)
    {
        graph.Connect(block, graph.AddSwitch("block"));
    }
    for (const auto& ports : portsByOcs)
    {
        const uint32_t ocs = graph.AddOcs();
        for (uint32_t block = 0; block < blocks; ++block)
        {
            for (uint32_t port = 0; port < ports[block]; ++port)
            {
                graph.Attach(blocks + block, ocs);
            }
        }
    }
    graph.Complete(DataRate("10Gbps"), NanoSeconds(500));
    return graph;
}

void
DuplexSettingsAreMutualAndJoined(Case& test)
{
    std::mt19937 random(2);
    for (int round = 0; round < 150; ++round)
    {
        IntTable ports(2 + random() % 2, IntList(2 + random() % 7));
        for (auto& row : ports)
        {
            std::ranges::generate(row, [&] { return 1 + random() % (1 + round % 3); });
        }
        auto problem = DescribeCircuits(MakeBlocks(ports));
        EXPECT(!problem.mayPart);
        problem.demand = problem.MakeMatrix();
        for (uint32_t pair = 0; pair < problem.pods; ++pair)
        {
            const uint32_t from = random() % problem.pods;
            problem.demand[from][(from + 1 + random() % (problem.pods - 1)) % problem.pods] =
                1 + random() % 9;
        }
        for (const char* name : {"max-weight", "rotor", "fixed"})
        {
            const auto policy = CreateComponent<SteeringPolicy>(name);
            auto circuits = policy->Solve(problem);
            problem.Reconnect(circuits);
            problem.CheckMatchings(circuits, name);
            EXPECT_EQ(std::ranges::max(problem.FindIslands(circuits)), 0);
            const auto links = problem.CountLinks(circuits);
            for (uint32_t pair = 0; pair < problem.pods * problem.pods; ++pair)
            {
                EXPECT_EQ(links[pair / problem.pods][pair % problem.pods],
                          links[pair % problem.pods][pair / problem.pods]);
            }
        }
    }
}

void
DuplexLinksFollowTheDemand(Case& test)
{
    auto problem = DescribeCircuits(MakeBlocks({{4, 4, 4, 4}}));
    problem.demand = {{0, 90, 35, 0}, {0, 0, 0, 35}, {0, 0, 0, 90}, {0, 0, 0, 0}};
    const auto policy = CreateComponent<SteeringPolicy>("max-weight");
    problem.current = policy->Solve(problem);
    // The weights are 90, 45, 35 and 30.
    EXPECT((problem.CountLinks(problem.current) ==
            PodMatrix{{0, 3, 1, 0}, {3, 0, 0, 1}, {1, 0, 0, 3}, {0, 1, 3, 0}}));
    EXPECT(policy->Solve(problem) == problem.current);
    problem.current[0][0] = 3;
    EXPECT_INPUT_ERROR(problem.CheckMatchings(problem.current, "key"), "no port leads back");
}

void
DuplexRotorMeetsEveryPod(Case& test)
{
    for (const uint32_t pods : {5, 6})
    {
        const auto problem = DescribeCircuits(MakeBlocks({IntList(pods, 1)}));
        std::set<std::pair<uint32_t, uint32_t>> met;
        for (uint32_t step = 0; step < 5; ++step)
        {
            const auto row = SpreadEvenly(problem, step)[0];
            for (uint32_t pod = 0; pod < pods; ++pod)
            {
                met.emplace(pod, row[pod]);
            }
        }
        // With an odd number, each also sits out once.
        EXPECT_EQ(met.size(), pods * 5);
    }
}

void
SwitchesOverTheSameHostsAreOnePod(Case& test)
{
    NetworkGraph graph;
    graph.AddHosts(2);
    const uint32_t ocs = graph.AddOcs();
    for (uint32_t host = 0; host < 2; ++host)
    {
        const uint32_t tor = graph.AddSwitch("tor");
        graph.Connect(host, tor);
        for (int count = 0; count < 2; ++count)
        {
            const uint32_t agg = graph.AddSwitch("agg");
            graph.Connect(tor, agg);
            graph.Attach(agg, ocs);
        }
    }
    auto problem = DescribeCircuits(graph);
    EXPECT((problem.nodes == IntTable{{3, 4}, {6, 7}}));
    EXPECT((problem.current == Circuits{{1, 1, 0, 0}}));
    auto demand = MakeDemand(graph);
    demand.Add(1, 0, 7);
    demand.Fill(problem);
    EXPECT((problem.demand == PodMatrix{{0, 0}, {7, 0}}));
}

struct Notices : CircuitListener
{
    std::vector<Time> times;
    std::set<std::pair<uint32_t, uint32_t>> affected;
    std::pair<uint32_t, uint32_t> links;

    void NotifyChangeAhead(const CircuitChange& change) override
    {
        times = {Simulator::Now(), change.darkAt, change.backAt};
        for (uint32_t pair = 0; pair < 9; ++pair)
        {
            if (pair / 3 != pair % 3 && change.Affects(pair / 3, pair % 3))
            {
                affected.emplace(pair / 3, pair % 3);
            }
        }
        links = change.CountDirectLinks(0, 1);
    }

    void NotifyChangeOver(const CircuitChange&) override
    {
        times.push_back(Simulator::Now());
    }
};

void
TransportsHearOfChanges(Case& test)
{
    const auto tree = MakeFabric("fat-tree",
                                 ONE_UPLINK,
                                 {{"policy", "fixed"},
                                  {"circuits", "1,0,2"},
                                  {"trigger", "times"},
                                  {"times", "100us"},
                                  {"control_delay", "7us"},
                                  {"guard_time", "10us"},
                                  {"notice_delay", "3us"},
                                  {"outage_time", "50us"}});
    Notices notices;
    tree->GetCircuitControl()->Subscribe(&notices);
    tree->Install();
    std::vector<Time> traced;
    for (const char* source : {"OutageStart", "OutageEnd"})
    {
        tree->GetController()->TraceConnectWithoutContext(
            source,
            Callback<void, const Reconfiguration&>(
                [&](const auto&) { traced.push_back(Simulator::Now()); }));
    }
    Simulator::Run();
    EXPECT(
        (notices.times ==
         std::vector{MicroSeconds(103), MicroSeconds(117), MicroSeconds(167), MicroSeconds(170)}));
    EXPECT((traced == std::vector{MicroSeconds(117), MicroSeconds(167)}));
    EXPECT((notices.affected == decltype(notices.affected){{0, 1}, {0, 2}, {1, 0}, {1, 2}}));
    EXPECT((notices.links == std::pair(0U, 1U)));
}

void
AGuardTimeLosesNothing(Case& test)
{
    for (const auto& [guard, loses] : {std::pair("0s", true), {"2us", false}, {"auto", false}})
    {
        const auto tree = MakeFabric("fat-tree",
                                     ONE_UPLINK,
                                     {{"policy", "fixed"},
                                      {"circuits", "1,0,2"},
                                      {"trigger", "times"},
                                      {"times", "50us"},
                                      {"outage", "buffer"},
                                      {"guard_time", guard},
                                      {"outage_time", "20us"}});
        tree->Install();
        Simulator::ScheduleNow(SendFrames, tree->GetHostDevice(0), 1, 100, 1500);
        Simulator::Run();
        EXPECT_EQ(tree->GetHostDevice(1)->GetFramesDelivered() < 100, loses);
        Simulator::Destroy();
    }
}

/// Max-weight, but as a policy that may have a state, so that no tick is skipped.
Ptr<SteeringPolicy>
HideMaxWeight()
{
    return CreateObject<FunctionPolicy>([inner = CreateComponent<SteeringPolicy>("max-weight")](
                                            const auto& problem) { return inner->Solve(problem); });
}

void
SkippedTicksChangeNothing(Case& test)
{
    for (int round = 0; round < 12; ++round)
    {
        std::array<std::vector<Time>, 2> starts;
        for (const bool skips : {false, true})
        {
            std::mt19937 random(round);
            const auto tree = MakeFabric("fat-tree",
                                         ONE_UPLINK,
                                         {{"policy", "max-weight"},
                                          {"trigger", "periodic"},
                                          {"period", "30us"},
                                          {"jitter", round % 2 ? "17us" : "0s"},
                                          {"demand", round % 3 ? "measured" : "declared"},
                                          {"window", round % 4 < 2 ? "70us" : "20us"},
                                          {"outage", "drain"},
                                          {"outage_time", "100us"}});
            if (!skips)
            {
                tree->GetController()->SetAttribute("Policy", PointerValue(HideMaxWeight()));
            }
            tree->Install();
            for (uint32_t job = 0; job < 40; ++job)
            {
                const uint32_t to = 1 + random() % 2;
                Simulator::Schedule(NanoSeconds(random() % 20'000'000), [=] {
                    tree->NotifyJobEnd(0);
                    tree->DeclareJob(0, {{0, to, 1}});
                    SendFrames(tree->GetHostDevice(0), to, 20);
                });
            }
            Simulator::Stop(MilliSeconds(21));
            Simulator::Run();
            for (const auto& record : tree->GetController()->GetLog().GetRecords())
            {
                starts[skips].push_back(record.start);
            }
            Simulator::Destroy();
        }
        EXPECT(starts[0].size() > 3 && starts[0] == starts[1]);
    }
}

void
AChangedPolicyWakesTheTicks(Case& test)
{
    const auto tree = MakeFabric("fat-tree",
                                 ONE_UPLINK,
                                 {{"policy", "fixed"}, {"trigger", "periodic"}, {"period", "1s"}});
    tree->Install();
    PointerValue policy;
    tree->GetController()->GetAttribute("Policy", policy);
    Simulator::Schedule(Seconds(7.5), [&] {
        policy.GetObject()->SetAttribute("Circuits", StringValue("1,0,2"));
    });
    Simulator::Run();
    EXPECT_EQ(tree->GetController()->GetLog().GetRecords().at(0).start, Seconds(8));
    TimeValue poll;
    tree->GetController()->GetAttribute("PortPollTime", poll);
    EXPECT_EQ(poll.Get(), MilliSeconds(204));
}

const Suite g_circuits("photonic-steering-circuits",
                       {{"pairing equals brute force", PairingEqualsBruteForce},
                        {"duplex settings are mutual and joined", DuplexSettingsAreMutualAndJoined},
                        {"duplex links follow the demand", DuplexLinksFollowTheDemand},
                        {"a duplex rotor meets every pod", DuplexRotorMeetsEveryPod},
                        {"switches over the same hosts are one pod",
                         SwitchesOverTheSameHostsAreOnePod},
                        {"transports hear of changes", TransportsHearOfChanges},
                        {"a guard time loses nothing", AGuardTimeLosesNothing},
                        {"skipped ticks change nothing", SkippedTicksChangeNothing},
                        {"a changed policy wakes the ticks", AChangedPolicyWakesTheTicks}});

} // namespace

} // namespace ns3::photonic
