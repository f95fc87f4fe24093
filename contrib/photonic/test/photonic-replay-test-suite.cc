// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ideal-network.h"
#include "photonic-test-case.h"

#include <numeric>

namespace ns3::photonic
{

namespace
{

using namespace op;
using Programs = std::vector<std::vector<Operation>>;

/// When each rank ends, in nanoseconds.
std::string
Ends(const Programs& programs, const Settings& settings = {})
{
    IdealBench bench(programs.size());
    bench.AddPrograms(programs, settings);
    bench.Run();
    std::string ends;
    for (uint32_t rank = 0; rank < programs.size(); ++rank)
    {
        ends += (rank > 0 ? " " : "") + std::to_string(bench.GetEnd(rank));
    }
    return ends;
}

std::string
Reason(const Programs& programs)
{
    IdealBench bench(programs.size());
    bench.AddPrograms(programs);
    bench.Run();
    return bench.outcome.reason;
}

void
SendModes(Case& test)
{
    const auto late = [](const Operation& send, const Settings& settings = {}) {
        return Ends({{send}, {Compute(500'000), Receive(0)}}, settings);
    };
    EXPECT_EQ(late(Send(1, 65'536)), "65536 500000");
    // The answer to the request takes 1,000 ns, and only then does the payload leave.
    EXPECT_EQ(late(Send(1, 65'537)), "566537 567537");
    EXPECT_EQ(late(Send(1, 65'537), {{"eager_limit", "unlimited"}}), "65537 500000");
    EXPECT_EQ(late(With(Send(1, 10), &Operation::mode, SendMode::SYNCHRONOUS)), "501010 502010");
    EXPECT_EQ(late(With(Send(1, 100'000), &Operation::mode, SendMode::BUFFERED)), "0 500000");
    EXPECT_EQ(Ends({{Send(1, 100'000)}, {Receive(0)}}), "102000 103000");
    EXPECT_EQ(Ends({{Make(OperationKind::PUT, 1, 0, 100'000)}, {}}), "101000 0");
}

void
KeepsOrder(Case& test)
{
    const std::vector overtaken{Send(1, 50'000, 7, 1), Send(1, 10, 7, 2)};
    EXPECT_EQ(Ends({overtaken, {Receive(0, 7), Compute(5), Receive(0, 7)}}), "50000 51005");
    EXPECT_EQ(Ends({overtaken, {Receive(ANY_SOURCE, ANY_TAG)}}), "50000 51000");
    // A message with another tag need not wait for the one that it overtook.
    EXPECT_EQ(Ends({{Send(1, 50'000, 7, 1), Send(1, 10, 8, 2)}, {Receive(0, 8)}}), "50000 1010");
    // The older receive takes the first message, although the newer one fits it better.
    EXPECT_EQ(Ends({{Send(1, 10), Compute(9000), Send(1, 10)},
                    {Receive(ANY_SOURCE, 0, 1), Receive(0), Compute(1)}}),
              "9020 10021");
}

void
KeepsContextsApart(Case& test)
{
    IdealBench bench(2);
    const auto other = [](const Operation& operation) {
        return With(operation, &Operation::communicator, 1);
    };
    const auto broadcast = Collective(CollectiveKind::BROADCAST, 10);
    bench
        .AddPrograms({{broadcast, other(Send(1, 10)), Compute(5000), Send(1, 10)},
                      {Receive(ANY_SOURCE, ANY_TAG), Compute(1), other(Receive(0)), broadcast}})
        ->communicators.push_back({1, 0});
    EXPECT_EQ(bench.Run(), 6031);
}

void
WaitsProbesAndCancels(Case& test)
{
    const std::vector soon{Send(0, 100)};
    const std::vector late{Compute(5000), Send(0, 100)};
    const auto waiting = [&](const Operation& wait) {
        return Ends({{Receive(1, 0, 1), Receive(2, 0, 2), wait, Compute(10'000), Wait({1, 2})},
                     soon,
                     late});
    };
    EXPECT_EQ(waiting(Wait({1, 2})), "16100 100 5100");
    EXPECT_EQ(waiting(Wait({2, 1}, 1)), "11100 100 5100");
    EXPECT_EQ(waiting(Wait({})), "10000 100 5100");

    const auto probe = Make(OperationKind::PROBE, ANY_SOURCE, ANY_TAG);
    EXPECT_EQ(Ends({{probe, probe, Compute(7), Receive(1)}, late}), "6107 5100");
    // A probe sees the request of a rendezvous, and does not answer it.
    EXPECT_EQ(Ends({{probe, Compute(7), Receive(1)}, {Send(0, 100'000)}}), "103007 102007");

    const auto cancel = Wait({1}, 0, OperationKind::CANCEL);
    EXPECT_EQ(Ends({{Receive(1, 0, 1), cancel, Wait({1}), Receive(1)}, late}), "6100 5100");
    EXPECT_EQ(Ends({{Receive(1, 0, 1), Compute(2000), cancel, Receive(1)}, soon}), "-1 100");
}

void
FollowsDependencies(Case& test)
{
    EXPECT_EQ(Ends({{Compute(100, 1), Compute(200, 2)}}), "300");
    EXPECT_EQ(Ends({{Compute(100, 1), With(Compute(200, 2), &Operation::lane, 1)}}), "200");
    const auto second = With(With(Compute(200, 2), &Operation::lane, 1), &Operation::after, {1});
    const auto send = Send(1, 10, 0, 3);
    EXPECT_EQ(
        Ends({{Compute(100, 1), second, With(send, &Operation::after, {1, 2})}, {Receive(0)}}),
        "310 1310");
    EXPECT_EQ(
        Ends({{Compute(100, 1), second, With(send, &Operation::afterStart, {2})}, {Receive(0)}}),
        "300 1110");
}

void
SharesLanes(Case& test)
{
    const auto on = [](uint32_t lane, Operation operation, std::vector<uint64_t> afterStart = {}) {
        operation.usesLane = true;
        operation.lane = lane;
        operation.afterStart = std::move(afterStart);
        return operation;
    };
    const auto busy = on(0, Compute(5000, 1));
    const auto send = Send(1, 10, 0, 3);
    EXPECT_EQ(Ends({{busy, on(0, send, {1})}, {Receive(0)}}), "5010 6010");
    EXPECT_EQ(Ends({{busy, on(1, send, {1})}, {Receive(0)}}), "5000 1010");
    EXPECT_EQ(Ends({{busy, on(0, send)}, {Receive(0)}}), "5000 1010");
    EXPECT_EQ(Ends({{busy, on(1, Compute(1)), on(0, send)}, {Receive(0)}}), "5010 6010");
    // A computation starts when its turn comes.
    EXPECT_EQ(Ends({{busy, on(0, Compute(700, 2)), on(1, send, {2})}, {Receive(0)}}), "5700 6010");
    // A message that arrives during a computation is taken after it.
    const auto after = With(on(1, Compute(100, 3)), &Operation::after, {2});
    EXPECT_EQ(Ends({{Send(1, 10)}, {busy, on(0, Receive(0, 0, 2)), after}}), "10 5100");
    EXPECT_EQ(Ends({{Send(1, 10)}, {busy, on(1, Receive(0, 0, 2)), after}}), "10 5000");
}

void
SignalsCostNothing(Case& test)
{
    const auto signal = With(Send(1, 0), &Operation::mode, SendMode::SIGNAL);
    IdealBench bench(2);
    bench.AddPrograms({{Compute(300), signal, signal}, {Receive(ANY_SOURCE), Compute(5)}},
                      {{"local_delay", "1us"}});
    EXPECT_EQ(bench.Run(), 305);
    EXPECT(bench.transport->transfers.empty());
    EXPECT_EQ(bench.Get("messages_offered"), 0);
    EXPECT(!bench.Warns("no rank received"));
}

void
WildcardsLeaveWhatOthersNeed(Case& test)
{
    const std::vector early{Send(0, 10, 900), Compute(1'000'000)};
    const std::vector late{Compute(50'000), Send(0, 10, 3)};
    for (const auto& needy : {Receive(1, 900), Receive(1, ANY_TAG), Receive(ANY_SOURCE, 900)})
    {
        for (const uint64_t delay : {0, 70'000})
        {
            IdealBench bench(3);
            bench.AddPrograms(
                {{Compute(delay), Receive(ANY_SOURCE, ANY_TAG), needy, Compute(1'000'000)},
                 early,
                 late});
            EXPECT_EQ(bench.Run(), 1'000'000 + std::max<int64_t>(delay, 51'010));
            EXPECT(!bench.Warns("wildcard"));
        }
    }

    // Here rank 1 has a message to spare, but only later. Another job does not prolong the stall.
    IdealBench bench(4);
    bench.AddPrograms(
        {{Receive(ANY_SOURCE, ANY_TAG), Receive(1, 900), Send(1, 10), Receive(ANY_SOURCE, ANY_TAG)},
         {Send(0, 10, 900), Receive(0), Send(0, 10, 900)},
         late});
    bench.AddPrograms({{Compute(1'000'000)}});
    EXPECT_EQ(bench.Run(), 1'000'000);
    EXPECT_EQ(bench.GetEnd(0), 53'030);
    EXPECT(bench.Warns("wildcard"));
}

void
BypassesTheNetwork(Case& test)
{
    const Programs programs{{Send(0, 100'000, 0, 1), Receive(0), Send(1, 1000)}, {Receive(0)}};
    IdealBench free(1);
    free.AddPrograms(programs, {{"ranks_per_host", "2"}});
    EXPECT_EQ(free.Run(), 0);
    EXPECT(free.transport->transfers.empty());
    EXPECT_EQ(free.Get("bytes_delivered"), 101'000);
    EXPECT_EQ(free.Get("network_bytes"), 0);

    IdealBench costly(1);
    costly.AddPrograms(
        programs,
        {{"ranks_per_host", "2"}, {"local_delay", "10ns"}, {"local_rate", "80Gbps"}});
    EXPECT_EQ(costly.Run(), 3 * 10 + 10'000 + 10 + 100);
}

void
TakesLongChains(Case& test)
{
    constexpr uint32_t LENGTH = 100'000;
    Programs programs(2);
    for (uint32_t step = 1; step <= LENGTH; ++step)
    {
        programs[0].push_back(With(Send(1, 1, step, step), &Operation::after, {step - 1}));
        programs[1].push_back(Receive(step % 2 == 0 ? 0 : ANY_SOURCE, LENGTH + 1 - step));
    }
    programs[0].front() = Compute(1, 1);
    programs[1].pop_back();
    IdealBench bench(1);
    bench.AddPrograms(programs, {{"ranks_per_host", "2"}});
    EXPECT_EQ(bench.Run(), 1);
    EXPECT_EQ(bench.Get("messages_delivered"), LENGTH - 1);
}

void
MatchesAsListsDo(Case& test)
{
    using Kept = std::vector<std::pair<Envelope, uint32_t>>;
    const auto fits = [](const Envelope& receive, const Envelope& message) {
        return receive.context == message.context &&
               (receive.source == ANY_SOURCE || receive.source == message.source) &&
               (receive.tag == ANY_TAG || receive.tag == message.tag);
    };
    FastRandom random;
    for (int trial = 0; trial < 50; ++trial)
    {
        Matcher matcher;
        Kept receives;
        Kept messages;
        for (uint32_t number = 0; number < 300; ++number)
        {
            const bool isReceive = random.Below(2) == 0;
            const int open = isReceive && number > 50 ? 1 : 0;
            const auto draw = [&] { return static_cast<int32_t>(random.Below(3 + open)) - open; };
            const Envelope envelope{random.Below(2), draw(), draw()};
            auto& others = isReceive ? messages : receives;
            const auto found = std::ranges::find_if(others, [&](const auto& other) {
                return isReceive ? fits(envelope, other.first) : fits(other.first, envelope);
            });
            const auto wanted = found == others.end() ? NO_SLOT : found->second;
            wanted == NO_SLOT
                ? void((isReceive ? receives : messages).emplace_back(envelope, number))
                : void(others.erase(found));
            EXPECT_EQ(isReceive ? matcher.AddReceive(envelope, number)
                                : matcher.AddMessage(envelope, number),
                      wanted);
        }
        EXPECT_EQ(matcher.CountUnexpected(), messages.size());
    }
}

/// Messages in one global order cannot deadlock, whatever their modes and however they overtake.
void
FinishesRandomPrograms(Case& test)
{
    FastRandom random;
    for (int trial = 0; trial < 40; ++trial)
    {
        const auto ranks = 2 + random.Below(7);
        Programs programs(ranks);
        double bytes = 0;
        for (uint64_t step = 1; step <= 200; ++step)
        {
            const auto from = random.Below(ranks);
            const auto to = random.Below(ranks);
            const auto tag = random.Below(3);
            auto send = Send(to,
                             random.Below(100'000),
                             tag,
                             from == to || random.Below(2) == 0 ? 2 * step : 0);
            send.mode = static_cast<SendMode>(random.Below(3));
            bytes += static_cast<double>(send.bytes);
            programs[from].push_back(send);
            programs[to].push_back(Receive(from,
                                           random.Below(2) == 0 ? ANY_TAG : tag,
                                           random.Below(2) == 0 ? 2 * step + 1 : 0));
        }
        IdealBench bench(ranks);
        bench.transport->jitter = 50'000;
        bench.AddPrograms(programs, {{"ranks_per_host", std::to_string(1 + trial % 3)}});
        EXPECT(bench.Run() >= 0);
        EXPECT_EQ(bench.Get("messages_delivered"), 200);
        EXPECT_EQ(bench.Get("bytes_delivered"), bytes);
    }
}

void
Tick()
{
    Simulator::Schedule(MicroSeconds(1), Tick);
}

void
ExplainsDeadlock(Case& test)
{
    const auto recorded = [](const Operation& operation, uint16_t call, uint64_t record) {
        return With(With(operation, &Operation::call, call), &Operation::record, record);
    };
    IdealBench bench(2);
    bench.AddPrograms(
        {{recorded(Receive(1, 7, 1), 1, 11), recorded(Wait({1}), 2, 12)}, {Send(0, 10, 8)}});
    bench.Record();
    Tick();
    EXPECT_EQ(bench.Run(), -1);
    EXPECT_EQ(bench.outcome.reason,
              "deadlock at 1.01e-06 s: rank 0 waits in MPI_Wait (record 12) for a message from "
              "rank 1 with tag 7, since MPI_Irecv (record 11)");
    EXPECT(bench.Read("waiting").starts_with("job,rank,host,detail\n0,0,0,\"waits in MPI_Wait"));

    EXPECT_EQ(Reason({{Send(1, 70'000), Receive(1)}, {Send(0, 70'000), Receive(0)}}),
              "deadlock at 1e-06 s: rank 0 waits for rank 1 to receive 70000 bytes with tag 0; "
              "rank 1 waits for rank 0 to receive 70000 bytes with tag 0. If the program relied "
              "on MPI to buffer its sends, raise workload.eager_limit");
    EXPECT(Reason({{Collective(CollectiveKind::BARRIER, 0)},
                   {Collective(CollectiveKind::ALLREDUCE, 0)}})
               .ends_with("rank 1 waits in allreduce for a message from rank 0"));
    EXPECT(Reason(Programs(20, {Receive(ANY_SOURCE)})).ends_with("12 more ranks are unfinished"));
}

void
EndsOnLimitsAndFailures(Case& test)
{
    const auto run = [](const char* limit, const std::function<void(IdealBench&)>& change) {
        IdealBench bench(2);
        bench.experiment->SetAttribute("TimeLimit", StringValue(limit));
        bench.AddPrograms({{Send(1, 1000)}, {Receive(0)}});
        change(bench);
        bench.Run();
        return bench.outcome.reason + " @" + std::to_string(bench.outcome.end.GetNanoSeconds());
    };
    const std::string waits = ": rank 1 waits for a message from rank 0 with tag 0 @";
    const auto tick = [](auto&) { Tick(); };
    EXPECT_EQ(run("auto", tick), " @2000");
    EXPECT_EQ(run("2us", tick), " @2000");
    EXPECT_EQ(run("1.5us", tick), "the time limit of 1.5e-06 s was reached" + waits + "1500");
    for (const char* limit : {"auto", "1s"})
    {
        EXPECT_EQ(run(limit, [](auto& bench) { bench.transport->losesAll = true; }),
                  "the simulation stopped with 1 transfers still in the network" + waits + "1000");
    }
    const auto fail = [](auto& bench) {
        Simulator::Schedule(NanoSeconds(1200), &IdealTransport::Fail, bench.transport, "aborted");
    };
    EXPECT_EQ(run("auto", fail), "aborted" + waits + "1200");

    // Each rank's 20 days are allowed, but not one after another.
    const auto days = Compute(20 * 86'400'000'000'000);
    EXPECT(Reason({{days, Send(1, 0)}, {Receive(0), days, Send(2, 0)}, {Receive(1), days}})
               .starts_with("the run passed the limit of 30 days"));
}

void
RefusesBadPrograms(Case& test)
{
    EXPECT_INPUT_ERROR(Ends({{Send(1, 0)}}), "operation 1 of rank 0: its peer is not a rank");
    EXPECT_INPUT_ERROR(Ends({{Compute(1), Wait({1})}}), "operation 2 of rank 0: its requests");
    EXPECT_INPUT_ERROR(Ends({{With(Receive(0), &Operation::communicator, 1)}}), "does not exist");
    EXPECT_INPUT_ERROR(Ends({{Collective(CollectiveKind::REDUCE, 1, 3)}}), "the root is not in");
    EXPECT_INPUT_ERROR(Ends({{Collective(CollectiveKind::ALLTOALLV, 1)}}), "a count for each");
    EXPECT_INPUT_ERROR(Ends({{Send(0, 100)}}, {{"size_scale", "1e12"}}), "workload.size_scale");
    EXPECT_INPUT_ERROR(Ends({{Compute(1e9)}}, {{"compute_scale", "1e12"}}),
                       "workload.compute_scale");
    EXPECT_INPUT_ERROR(Ends({{Compute(1e9), Compute(1e9)}}, {{"compute_scale", "2e6"}}), "30 days");
    EXPECT_INPUT_ERROR(Ends({{Compute(1e9, 0, OperationKind::SLEEP)}}, {{"time_scale", "1e10"}}),
                       "workload.time_scale");
}

void
WritesTables(Case& test)
{
    IdealBench bench(4);
    bench.AddPrograms(
        {{Compute(1000), Send(1, 500)}, {Receive(0), Compute(250), Compute(250)}},
        {{"name", "a,b"}, {"start", "1us"}, {"compute_scale", "2"}, {"size_scale", "2"}});
    bench.Record();
    EXPECT_EQ(bench.Run(), 6000);
    const auto rows = [&](const char* table) {
        const auto text = bench.Read(table);
        return text.substr(text.find('\n') + 1);
    };
    EXPECT_EQ(rows("messages"), "0,0,1,0,1,1000,p2p,3e-06,5e-06,1e-06,2\n");
    EXPECT_EQ(rows("ranks"),
              "0,0,0,1e-06,4e-06,2e-06,1e-06,1000,0\n0,1,1,1e-06,6e-06,1e-06,4e-06,0,1000\n");
    EXPECT_EQ(rows("timeline"),
              "0,0,compute,1e-06,3e-06\n0,0,wait,3e-06,4e-06\n"
              "0,1,wait,1e-06,5e-06\n0,1,compute,5e-06,6e-06\n");
    EXPECT_EQ(rows("jobs"), "0,\"a,b\",2,1e-06,6e-06,1,1000,1e-06,0,1,2,1,1\n");
    EXPECT_EQ(bench.Get("message_time_p99_s"), 2e-6);
    EXPECT_NEAR(bench.Get("throughput_bps"), 8000 / 5e-6, 1);
    EXPECT_NEAR(bench.Get("static_energy_per_bit_j"), 10 * 5e-6 / 8000, 1e-18);
    EXPECT_NEAR(bench.Get("dynamic_power_w"), 1 / 5.0, 1e-12);
}

void
BoundsItsRecords(Case& test)
{
    Timeline timeline;
    timeline.Begin(0, 16);
    for (Ticks time = 0; time < 100'000; time += 10)
    {
        timeline.Enter(RankState::COMPUTE, time);
        timeline.Enter(RankState::WAIT, time + 3);
    }
    timeline.Close(100'000);
    int rows = 0;
    Ticks end = 0;
    Ticks computing = 0;
    timeline.Visit([&](RankState state, Ticks from, Ticks to) {
        ++rows;
        EXPECT_EQ(from, std::exchange(end, to));
        computing += state == RankState::COMPUTE ? to - from : 0;
    });
    EXPECT(rows >= 16 && rows <= 32);
    EXPECT_EQ(end, 100'000);
    EXPECT_EQ(computing, 30'000);

    TimeDistribution times;
    for (Ticks time = 1; time <= 10'000; ++time)
    {
        times.Add((time * 7919 % 10'000 + 1) * 1'000'000);
    }
    EXPECT_NEAR(times.GetMean(), 5000.5e-6, 1e-12);
    EXPECT_NEAR(times.GetDeviation(), std::sqrt((1e8 - 1) / 12) * 1e-6, 1e-12);
    for (const double share : {0.001, 0.5, 0.99, 1.0})
    {
        EXPECT_NEAR(times.GetQuantile(share) / (share * 0.01), 1, 0.004);
    }
}

const Suite g_replay("photonic-replay",
                     {{"each send mode takes its time", SendModes},
                      {"messages match in the order of sending", KeepsOrder},
                      {"communicators and collectives stay apart", KeepsContextsApart},
                      {"waits, probes and cancels", WaitsProbesAndCancels},
                      {"dependencies and lanes", FollowsDependencies},
                      {"messages and computations share lanes", SharesLanes},
                      {"signals cost nothing", SignalsCostNothing},
                      {"wildcards leave what other receives need", WildcardsLeaveWhatOthersNeed},
                      {"a host's ranks bypass the network", BypassesTheNetwork},
                      {"long chains and deep queues", TakesLongChains},
                      {"the matcher agrees with plain lists", MatchesAsListsDo},
                      {"random programs finish", FinishesRandomPrograms},
                      {"a deadlock says who waits for what", ExplainsDeadlock},
                      {"limits and failures end the run", EndsOnLimitsAndFailures},
                      {"bad programs are refused", RefusesBadPrograms},
                      {"tables and summary", WritesTables},
                      {"records are bounded", BoundsItsRecords}});

} // namespace

} // namespace ns3::photonic
