// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ideal-network.h"
#include "photonic-test-case.h"

#include <bit>
#include <numeric>

namespace ns3::photonic
{

namespace
{

using enum CollectiveKind;

/// Every size from 1 to 17 divides its 4-byte elements.
constexpr uint64_t BYTES = 4 * 12'252'240;

struct Traffic
{
    uint64_t messages{0};
    uint64_t bytes{0};
};

/// The size of a member's block in the v-variants, of which some are empty.
uint64_t
Block(uint32_t member, uint32_t other = 0)
{
    return (member + 2 * other + 1) % 4 * 1000;
}

bool
IsUneven(CollectiveKind kind)
{
    return kind == GATHERV || kind == SCATTERV || kind == ALLGATHERV || kind == ALLTOALLV;
}

/// A member's operation, with no more in it than MPI tells that member.
Operation
MakeOperation(CollectiveKind kind, uint32_t size, uint32_t self, uint32_t root)
{
    auto operation = op::Collective(kind, IsUneven(kind) ? 0 : BYTES, root);
    operation.bytes += kind == GATHERV ? Block(self) : 0;
    for (uint32_t member = 0; member < size; ++member)
    {
        if (kind == ALLGATHERV || (kind == SCATTERV && self == root))
        {
            operation.counts.push_back(Block(member));
        }
        if (kind == ALLTOALLV)
        {
            operation.counts.push_back(Block(self, member));
            operation.receiveCounts.push_back(Block(member, self));
        }
    }
    return operation;
}

Traffic
GetClosedForm(CollectiveKind kind, const std::string& name, uint64_t n, uint32_t root)
{
    const uint64_t p = std::bit_floor(n);
    const uint64_t r = n - p;
    const uint64_t log = std::countr_zero(p);
    const uint64_t rounds = r > 0 ? log + 1 : log;
    uint64_t ones = 0; // In the binary forms of 0 to n - 1.
    uint64_t blocks = 0;
    uint64_t filledBlocks = 0;
    uint64_t partners = 0; // That differ in one bit.
    Traffic exchanged;
    for (uint32_t i = 0; i < n; ++i)
    {
        ones += std::popcount(i);
        blocks += kind == ALLGATHER ? BYTES : Block(i);
        filledBlocks += kind == ALLGATHER || Block(i) > 0 ? 1 : 0;
        for (uint32_t j = 0; j < n; ++j)
        {
            partners += std::has_single_bit(i ^ j) ? 1 : 0;
            exchanged.messages += i != j && Block(i, j) > 0 ? 1 : 0;
            exchanged.bytes += i != j ? Block(i, j) : 0;
        }
    }
    const auto whole = [](uint64_t messages) { return Traffic{messages, messages * BYTES}; };
    const auto allPairs = n * (n - 1);
    const auto folded = p * log + 2 * r;
    const bool isLinear = name == "linear";
    const bool isRing = name == "ring" || name == "rail-ring" || name == "hierarchical";
    // A pipeline has 64 chunks at this size.
    if (name == "chain" || name == "double-tree")
    {
        return name == "chain" ? Traffic{64 * (n - 1), (n - 1) * BYTES}
                               : Traffic{4 * 64 * (n - 1), 2 * (n - 1) * BYTES};
    }
    switch (kind)
    {
    case BARRIER:
        return {name == "bruck" ? n * rounds : name == "binomial" ? 2 * (n - 1) : folded, 0};
    case BROADCAST:
        return name == "scatter-allgather"
                   ? Traffic{n - 1 + allPairs, (ones + allPairs) * BYTES / n}
                   : whole(n - 1);
    case REDUCE: {
        // Each level of the gather moves half the buffer. A root that was folded gets a part first.
        const uint64_t handed = root < 2 * r ? root % 2 : 0;
        return name == "rabenseifner"
                   ? Traffic{p * log + n - 1 + handed,
                             (n - 1) * BYTES + log * BYTES / 2 + handed * BYTES / p}
                   : whole(n - 1);
    }
    case ALLREDUCE:
        if (isRing || name == "rabenseifner")
        {
            return {isRing ? 2 * allPairs : folded + p * log, 2 * (n - 1) * BYTES};
        }
        return whole(name == "binomial" ? 2 * (n - 1) : folded);
    case SCAN:
        return whole(isLinear ? n - 1 : partners);
    case GATHER:
    case SCATTER:
        return {n - 1, (isLinear ? n - 1 : ones) * BYTES};
    case GATHERV:
    case SCATTERV:
        return {n - 1, blocks - Block(root)};
    case ALLGATHER:
    case ALLGATHERV:
        return {isRing            ? filledBlocks * (n - 1)
                : name == "bruck" ? n * rounds
                                  : folded,
                (n - 1) * blocks};
    case ALLTOALL:
        return name == "bruck" ? Traffic{n * rounds, n * ones * BYTES} : whole(allPairs);
    case ALLTOALLV:
        return exchanged;
    case REDUCE_SCATTER:
        return name == "recursive-halving" ? Traffic{folded, (allPairs + r) * BYTES}
                                           : whole(allPairs);
    }
    return {};
}

/// Calls a check for every collective, algorithm and size.
void
ForEach(const std::function<void(CollectiveKind, const std::string&, uint32_t)>& check)
{
    for (size_t index = 0; index < COLLECTIVE_KINDS; ++index)
    {
        const auto kind = static_cast<CollectiveKind>(index);
        for (const auto& name : ListAlgorithms(kind))
        {
            // Those two are always one of the others.
            for (uint32_t size = 1; size <= 17 && name != "mpich" && name != "nccl"; ++size)
            {
                check(kind, name, size);
            }
        }
    }
}

std::string
Describe(CollectiveKind kind, const std::string& name, uint32_t size, const Traffic& traffic)
{
    return InputError(GetCollectiveName(kind),
                      name,
                      " of ",
                      size,
                      ": ",
                      traffic.messages,
                      " messages, ",
                      traffic.bytes,
                      " bytes")
        .what();
}

/// With every send a rendezvous, a run completes only if the members' rounds fit each other.
void
MatchesClosedForms(Case& test)
{
    ForEach([&](CollectiveKind kind, const std::string& name, uint32_t size) {
        const auto root = size * 2 / 3;
        // The members are the job's ranks backwards, but for rank 0.
        std::vector<uint32_t> members(size);
        std::iota(members.rbegin(), members.rend(), 1);
        std::vector<std::vector<Operation>> programs(size + 1);
        for (uint32_t self = 0; self < size; ++self)
        {
            auto& operation =
                programs[members[self]].emplace_back(MakeOperation(kind, size, self, root));
            operation.communicator = 1;
            operation.peer = members[root];
        }
        IdealBench bench(size + 1);
        const auto key = GetCollectiveName(kind) + std::string("_algorithm");
        bench.AddPrograms(programs, {{key, name}, {"eager_limit", "0"}})
            ->communicators.push_back(members);
        EXPECT(bench.Run() >= 0);
        const Traffic seen{static_cast<uint64_t>(bench.Get("messages_delivered")),
                           static_cast<uint64_t>(bench.Get("bytes_delivered"))};
        EXPECT_EQ(Describe(kind, name, size, seen),
                  Describe(kind, name, size, GetClosedForm(kind, name, size, root)));
        std::erase_if(bench.transport->carried, [&](const auto& pair) {
            return pair.second == 0 && !bench.topology->demand.contains(pair.first);
        });
        EXPECT(bench.transport->carried == bench.topology->demand);
    });
}

/// @return for each member, a bit for each member that it has heard from, directly or not
std::vector<uint32_t>
Spread(CollectiveKind kind,
       const std::string& name,
       uint32_t size,
       uint32_t root,
       uint32_t perServer = 1)
{
    std::deque<CollectiveCall> calls;
    std::vector<RoundPlan> plans(size);
    std::vector<Round> rounds(size);
    std::vector<uint32_t> heard;
    std::map<std::pair<uint32_t, uint32_t>, std::deque<uint32_t>> sent;
    for (uint32_t self = 0; self < size; ++self)
    {
        calls.push_back(MakeCall(MakeOperation(kind, size, self, root), size, self, root));
        calls.back().perServer = perServer;
        GetStandardAlgorithm(name).plan(calls.back(), plans[self]);
        heard.push_back(1U << self);
    }
    for (uint32_t turn = 0; turn < size * (4 * size + 200); ++turn)
    {
        const auto self = turn % size;
        auto& round = rounds[self];
        if (round.receives.empty() && plans[self].Next(round))
        {
            for (const auto& send : round.sends)
            {
                sent[{self, send.member}].push_back(heard[self]);
            }
        }
        std::erase_if(round.receives, [&](uint32_t source) {
            auto& queue = sent[{source, self}];
            if (queue.empty())
            {
                return false;
            }
            heard[self] |= queue.front();
            queue.pop_front();
            return true;
        });
    }
    return heard;
}

void
ReachesEveryone(Case& test)
{
    ForEach([&](CollectiveKind kind, const std::string& name, uint32_t size) {
        for (const auto root : {0U, size / 2, size - 1})
        {
            const auto heard = Spread(kind, name, size, root);
            for (uint32_t self = 0; self < size && kind != ALLTOALLV; ++self)
            {
                uint32_t needed = (1U << (kind == SCAN ? self : size)) - 1;
                if (kind == BROADCAST || kind == SCATTER || kind == SCATTERV)
                {
                    needed = 1U << root;
                }
                else if (IsRooted(kind) && self != root)
                {
                    needed = 0;
                }
                // Nobody needs to hear of an empty block, as every fourth is.
                needed &= kind == ALLGATHERV ? 0x77777777 : ~0U;
                EXPECT_EQ(heard[self] & needed, needed);
            }
        }
    });
}

/// Servers of several GPUs, in which a GPU's place is its rail.
void
KeepsToRails(Case& test)
{
    for (const std::string name : {"rail-ring", "double-tree", "hierarchical"})
    {
        for (const auto& [servers, width] :
             {std::pair{1U, 8U}, {2, 2}, {4, 4}, {3, 3}, {5, 4}, {7, 4}, {6, 5}})
        {
            const auto size = servers * width;
            IdealBench bench(size);
            bench.AddPrograms({size, {op::Collective(ALLREDUCE, 672'000 * 9)}},
                              {{"allreduce_algorithm", name},
                               {"ranks_per_server", std::to_string(width)},
                               {"eager_limit", "0"}});
            EXPECT(bench.Run() >= 0);
            EXPECT_EQ(bench.Get("bytes_delivered"), 2.0 * (size - 1) * 672'000 * 9);
            std::vector<double> sent(size);
            for (const auto& [pair, bytes] : bench.topology->demand)
            {
                const bool leaves = pair.first / width != pair.second / width;
                EXPECT(!leaves || pair.first % width == pair.second % width);
                sent[pair.first] += leaves ? bytes : 0;
            }
            // A server's NICs share what it must send. In the trees, that is at most twice the
            // buffer.
            EXPECT(std::ranges::max(sent) <= 2.0 * 672'000 * 9 / width);
            EXPECT(std::ranges::count(Spread(ALLREDUCE, name, size, 0, width), (1U << size) - 1) ==
                   size);
        }
    }
}

void
ReportsBusBandwidth(Case& test)
{
    IdealBench bench(8);
    bench.Add(
        {{"pattern", "collective"}, {"allreduce_algorithm", "nccl"}, {"message_size", "8MB"}});
    bench.Run();
    const auto jobs = bench.experiment->GetResults()->GetSummary()["jobs"].Dump();
    const auto figure = std::stod(jobs.substr(jobs.find("\"allreduce\":") + 12));
    EXPECT_NEAR(figure, 8e9 * 1'000'000 / 1'001'000, 1);
}

void
ChoosesBySize(Case& test)
{
    const auto messages = [](uint64_t bytes, const Settings& settings) {
        IdealBench bench(8);
        bench.AddPrograms({8, {op::Collective(ALLREDUCE, bytes)}}, settings);
        bench.Run();
        return bench.Get("messages_delivered");
    };
    EXPECT_EQ(messages(28, {}), 24);
    EXPECT_EQ(messages(32, {}), 48);
    EXPECT_EQ(messages(28, {{"size_scale", "2"}}), 48);
    const auto choose = [](uint64_t bytes, uint32_t elementBytes) {
        return std::string(ChooseAlgorithm({ALLREDUCE, 8, 0, 0, bytes, {}, {}, elementBytes}));
    };
    EXPECT_EQ(choose(56, 8), "recursive-doubling");
    EXPECT_EQ(choose(64, 8), "rabenseifner");
    EXPECT_EQ(choose(1'000'000, UINT32_MAX), "recursive-doubling");
    EXPECT_INPUT_ERROR(messages(1, {{"allreduce_algorithm", "bruck"}}), "allreduce_algorithm");

    ForEach([&](CollectiveKind kind, const std::string&, uint32_t size) {
        for (const uint64_t bytes : {0, 300, 3000, 30'000, 3'000'000})
        {
            const auto& chosen = GetStandardAlgorithm(ChooseAlgorithm({kind, size, 0, 0, bytes}));
            EXPECT(std::ranges::count(chosen.kinds, kind) == 1);
        }
    });
}

/// The sends that were seen of member 1 of 7 in MPICH 4.0.2.
void
CutsUnevenBlocksAsMpichDoes(Case& test)
{
    const auto sends = [](CollectiveKind kind, uint64_t unit) {
        CollectiveCall call{kind, 7, 1};
        for (uint32_t member = 0; member < call.size; ++member)
        {
            call.counts.push_back((member + 1) % 4 * unit);
        }
        RoundPlan plan;
        GetStandardAlgorithm("mpich").plan(call, plan);
        std::string text;
        for (Round round; plan.Next(round);)
        {
            for (const auto& [member, bytes] : round.sends)
            {
                text += std::to_string(member) + ":" + std::to_string(bytes) + " ";
            }
        }
        return text;
    };
    EXPECT_EQ(sends(ALLGATHERV, 40), "0:80 6:200 4:200 ");
    EXPECT_EQ(sends(ALLGATHERV, 75'300),
              "2:32768 2:32768 2:32768 2:32768 2:19528 2:32768 2:32768 2:9764 2:32768 2:32768 "
              "2:32768 2:32768 2:32768 2:32768 2:29292 2:32768 2:32768 2:32768 2:32768 2:19528 "
              "2:32768 2:32768 2:9764 ");
    EXPECT_EQ(sends(REDUCE_SCATTER, 40), "5:240 3:120 0:40 ");
}

void
TakesTheTextbookTime(Case& test)
{
    const auto time = [](const Settings& settings) {
        IdealBench bench(8);
        bench.Add(settings);
        return bench.Run();
    };
    // A pattern keeps recursive doubling at any size.
    EXPECT_EQ(time({{"pattern", "collective"}}), 3 * (1'000'000 + 1000));
    EXPECT_EQ(time({{"pattern", "collective"}, {"allreduce_algorithm", "ring"}}),
              14 * (125'000 + 1000));
    EXPECT_EQ(time({{"pattern", "collective"}, {"allreduce_algorithm", "rabenseifner"}}),
              2 * (875'000 + 3000));
    EXPECT_EQ(time({{"pattern", "collective"}, {"collective", "barrier"}}), 3000);
}

const Suite g_collective("photonic-collective",
                         {{"counts and bytes match closed forms", MatchesClosedForms},
                          {"data reaches whoever needs it", ReachesEveryone},
                          {"the size chooses the algorithm", ChoosesBySize},
                          {"the collectives of GPUs keep to rails", KeepsToRails},
                          {"a ring's bus bandwidth is the link's rate", ReportsBusBandwidth},
                          {"uneven blocks are cut as in MPICH", CutsUnevenBlocksAsMpichDoes},
                          {"times match closed forms", TakesTheTextbookTime}});

} // namespace

} // namespace ns3::photonic
