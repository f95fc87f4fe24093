// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ideal-network.h"
#include "photonic-test-case.h"

#include "ns3/photonic-components.h"

#include <set>

namespace ns3::photonic
{

namespace
{

/// Each job's hosts, as in "0,1|2,3".
std::string
Place(uint32_t hosts, const std::vector<Settings>& jobs, uint32_t seed = 1)
{
    IdealBench bench(hosts);
    bench.experiment->SetAttribute("Seed", UintegerValue(seed));
    std::vector<Ptr<Job>> added;
    for (auto settings : jobs)
    {
        if (settings.contains("placement") && settings["placement"].ends_with("\n"))
        {
            settings["placement"] = bench.Write(settings["placement"]);
        }
        added.push_back(bench.Add(settings));
    }
    bench.experiment->Check();
    std::string text;
    for (const auto& job : added)
    {
        text += (text.empty() ? "" : "|") + ListText<IntList>::Format(job->GetHosts());
    }
    return text;
}

void
PlacesJobs(Case& test)
{
    EXPECT_EQ(Place(4, {{}}), "0,1,2,3");
    EXPECT_EQ(Place(2, {{{"ranks_per_host", "2"}}}), "0,0,1,1");
    EXPECT_EQ(Place(8, {{}, {{"ranks", "3"}}, {}}), "0,1|2,3,4|5,6");
    EXPECT_EQ(Place(4, {{}, {{"placement", "rank,host\n1,0\n0,2\n"}}}), "1,3|2,0");
    EXPECT_EQ(Place(4,
                    {{{"placement", "\xEF\xBB\xBFrank,host\r\n0, 1\r\n\r\n1,1\r\n2,3\r\n"},
                      {"ranks", "2"}}}),
              "1,1");

    for (const char* rule : {"random", "fragmented"})
    {
        const std::vector<Settings> jobs(2, {{"placement", rule}});
        auto text = Place(32, jobs);
        EXPECT_EQ(text, Place(32, jobs));
        EXPECT(text != Place(32, jobs, 2));
        std::ranges::replace(text, '|', ',');
        const auto hosts = *ListText<IntList>::Parse(text);
        EXPECT_EQ(std::set(hosts.begin(), hosts.end()).size(), 32);
        const bool keepsRacks = std::ranges::all_of(hosts, [&](const auto& host) {
            return host % 4 == static_cast<uint32_t>(&host - hosts.data()) % 4;
        });
        EXPECT_EQ(keepsRacks, rule == std::string("fragmented"));
    }
}

void
KeepsRacksAndPods(Case& test)
{
    const auto place = [](uint32_t hosts) {
        IdealBench bench(hosts);
        const auto workload = std::make_shared<ListedWorkload>();
        workload->programs.resize(5);
        workload->origins = {{2, 1}, {0, 0}, {3, 2}, {0, 0}, {1, 0}};
        const auto job = bench.Add({{"placement", "recorded"}});
        job->SetWorkload(workload);
        bench.experiment->Check();
        return ListText<IntList>::Format(job->GetHosts());
    };
    EXPECT_EQ(place(24), "8,0,16,1,4");
    EXPECT_EQ(place(16), "8,0,12,1,4");
    EXPECT_EQ(place(8), "3,0,4,1,2");
}

void
RefusesBadJobs(Case& test)
{
    EXPECT_INPUT_ERROR(Place(4, {{{"ranks", "5"}}}), "workload.ranks: 5 ranks need 5 hosts");
    EXPECT_INPUT_ERROR(Place(4, {{{"ranks", "3"}}, {{"ranks", "2"}}}), "has 1 left (job 1)");
    EXPECT_INPUT_ERROR(Place(4, {{{"ranks", "4"}}, {}}), "leave no host");
    EXPECT_INPUT_ERROR(Place(4, {{{"ranks", "1"}}}), "needs at least 2");
    EXPECT_INPUT_ERROR(Place(4, {{{"trace", "/no/such/trace"}}}), "/no/such/trace");
    EXPECT_INPUT_ERROR(Place(4, {{{"placement", "lineer"}}}), "neither a rule nor");
    EXPECT_INPUT_ERROR(Place(4, {{{"placement", "recorded"}}}), "names racks and pods");
    for (const auto& [rows, cause] : {std::pair{"0,0\n1,4\n", "puts rank 1 on host 4"},
                                      {"0,0\n0,1\n", "line 3: rank 0 is placed twice"},
                                      {"0,0\n2,1\n", "no host to rank 1"},
                                      {"0,-1\n", "line 2"},
                                      {"0,1,2\n", "line 2"},
                                      {"0,0 1\n", "line 2"},
                                      {"99999999999,1\n", "line 2"},
                                      {"", "no host to rank 0"}})
    {
        const Settings job{{"placement", std::string("rank,host\n") + rows}};
        EXPECT_INPUT_ERROR(Place(4, {job}), cause);
    }
    EXPECT_INPUT_ERROR(Place(8, {{{"iterations", "1000000000"}}}), "the limit of 4000000000");
    EXPECT_INPUT_ERROR(Place(8, {{{"pattern", "stencil"}, {"grid", "2,0"}}}), "workload.grid");
    EXPECT_INPUT_ERROR(Place(8, {{{"pattern", "stencil"}, {"grid", "2,2"}, {"ranks", "5"}}}),
                       "not 5");
    EXPECT_INPUT_ERROR(Place(8, {{{"pattern", "uniform"}, {"message_sizes", "1:0"}}}), "shares");
    EXPECT_INPUT_ERROR(Place(8, {{{"distance", "8"}}}), "workload.distance");
}

void
RunsSeveralJobs(Case& test)
{
    IdealBench bench(4);
    bench.Add({{"message_size", "1000"}, {"start", "5us"}});
    bench.Add({{"message_size", "500"}, {"iterations", "2"}, {"compute_time", "100ns"}});
    EXPECT_EQ(bench.Run(), 7000);
    EXPECT_EQ(bench.topology->log, "+1@0 -1@3200 +0@5000 -0@7000 ");
    EXPECT_EQ(bench.Get("bytes_delivered"), 4000);
    EXPECT_EQ((bench.topology->demand[{3, 2}]), 1000);
}

/// The messages, pairs and nanoseconds of a pattern with messages of 1,000 bytes.
std::string
Measure(uint32_t hosts, const std::string& pattern, Settings settings = {})
{
    IdealBench bench(hosts);
    settings.insert({{"pattern", pattern}, {"message_size", "1000"}});
    bench.Add(settings);
    const auto time = bench.Run();
    return std::to_string(bench.transport->transfers.size()) + " " +
           std::to_string(bench.transport->carried.size()) + " " + std::to_string(time);
}

void
PatternsSendWhatTheySay(Case& test)
{
    EXPECT_EQ(Measure(7, "shift"), "7 7 2000");
    EXPECT_EQ(Measure(7, "permutation", {{"iterations", "3"}}), "21 7 6000");
    EXPECT_EQ(Measure(7, "incast", {{"iterations", "2"}}), "12 6 4000");
    EXPECT_EQ(Measure(8, "all-to-all"), "56 56 2000");
    EXPECT_EQ(Measure(8, "all-to-all", {{"window", "1"}}), "56 56 14000");
    EXPECT_EQ(Measure(8, "all-to-all", {{"window", "3"}}), "56 56 6000");
    EXPECT_EQ(Measure(81, "stencil", {{"dimensions", "4"}}), "648 648 2000");
    EXPECT_EQ(Measure(72, "stencil", {{"dimensions", "2"}, {"periodic", "false"}}), "254 254 2000");
    EXPECT_EQ(Measure(7, "stencil"), "14 14 2000");
    EXPECT_EQ(Measure(9, "stencil", {{"grid", "2,3"}, {"compute_time", "1us"}}), "24 18 3000");
}

void
ToroidalTakesAnySize(Case& test)
{
    for (const uint32_t ranks : {2, 7, 18, 64})
    {
        IdealBench bench(ranks);
        bench.Add({{"pattern", "toroidal"}, {"compute_time", "1s"}});
        EXPECT_NEAR(bench.Run(), 1.001e9, 1e6);
    }
    IdealBench bench(512);
    bench.Add({{"pattern", "toroidal"}});
    bench.Run();
    EXPECT_EQ(bench.Get("messages_delivered"), 512 * (2 + 6 + 9));
}

void
TrainingOverlapsItsBuckets(Case& test)
{
    const auto time = [](const char* buckets) {
        IdealBench bench(4);
        bench.Add({{"pattern", "training"},
                   {"gradient_size", "80000"},
                   {"compute_time", "600us"},
                   {"buckets", buckets}});
        return bench.Run();
    };
    EXPECT_EQ(time("1"), 600'000 + 6 * (20'000 + 1000));
    EXPECT_EQ(time("4"), 600'000 + 6 * (5000 + 1000));
}

void
UniformFollowsItsMixAndLoad(Case& test)
{
    IdealBench burst(4);
    burst.Add(
        {{"pattern", "uniform"}, {"messages_per_rank", "3000"}, {"message_sizes", "500:2,10:8"}});
    EXPECT_EQ(burst.Run(), 1500);
    EXPECT_EQ(burst.transport->transfers.size(), 12'000);
    EXPECT_EQ(burst.transport->carried.size(), 12);
    EXPECT_NEAR(std::ranges::count(burst.transport->transfers, 500, &Transfer::bytes), 2400, 200);
    for (const auto& [pair, bytes] : burst.transport->carried)
    {
        EXPECT_NEAR(bytes, 108'000, 30'000);
    }

    IdealBench paced(4);
    paced.Add({{"pattern", "uniform"},
               {"messages_per_rank", "3000"},
               {"load", "0.25"},
               {"time_scale", "0.5"}});
    EXPECT_NEAR(paced.Run(), 3000 * 2e6, 4e8);
    EXPECT_NEAR(paced.Get("offered_load"), 0.5, 0.03);
}

void
WarnsOfAnIdleNetwork(Case& test)
{
    IdealBench bench(2);
    bench.AddPrograms({{op::Make(OperationKind::PUT, 1, 0, 500, 1),
                        op::Compute(100'000, 0, OperationKind::SLEEP),
                        op::Make(OperationKind::PUT, 1, 0, 500, 2)},
                       {}});
    EXPECT_EQ(bench.Run(), 101'500);
    EXPECT_NEAR(bench.Get("offered_load"), 0.005, 1e-12);
    const auto warnings = bench.experiment->GetResults()->GetSummary()["warnings"].Dump();
    EXPECT(warnings.find("offers only 0.5% of") != std::string::npos);
}

void
MeasuresFromTheFirstStart(Case& test)
{
    const auto measure = [](uint64_t offset, const char* start) {
        IdealBench bench(2);
        bench.AddPrograms({{op::Compute(offset, 0, OperationKind::SLEEP),
                            op::Make(OperationKind::PUT, 1, 0, 1000, 1),
                            op::Compute(offset + 8000, 0, OperationKind::SLEEP),
                            op::Make(OperationKind::PUT, 1, 0, 1000, 2)},
                           {}},
                          {{"start", start}});
        bench.Run();
        return std::array{bench.Get("first_start_s"),
                          bench.Get("offered_load"),
                          bench.Get("throughput_bps")};
    };
    for (const auto& [first, load, rate] :
         {measure(2'000'000'000, "0s"), measure(1'500'000'000, "0.5s")})
    {
        EXPECT_EQ(first, 2);
        EXPECT_NEAR(load, 2000 / (2 * 8000.0), 1e-9);
        EXPECT_NEAR(rate, 16'000 / 10e-6, 1);
    }
}

const Suite g_job("photonic-job",
                  {{"placement rules and files", PlacesJobs},
                   {"a trace's racks and pods stay together", KeepsRacksAndPods},
                   {"bad jobs are refused", RefusesBadJobs},
                   {"several jobs", RunsSeveralJobs},
                   {"patterns send what they say", PatternsSendWhatTheySay},
                   {"the toroidal code takes any size", ToroidalTakesAnySize},
                   {"training overlaps its buckets", TrainingOverlapsItsBuckets},
                   {"uniform follows its mix and load", UniformFollowsItsMixAndLoad},
                   {"a nearly idle network is warned of", WarnsOfAnIdleNetwork},
                   {"rates count from the first start", MeasuresFromTheFirstStart}});

} // namespace

} // namespace ns3::photonic
