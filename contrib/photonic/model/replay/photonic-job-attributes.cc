// SPDX-License-Identifier: GPL-2.0-only

// The keys of a scenario's [workload].

#include "detail/photonic-job-warnings.h"
#include "photonic-job.h"
#include "photonic-placement.h"

#include "ns3/double.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-schema.h"

#include <algorithm>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(Job, "workload");

namespace
{

/// Accepts words that are listed only when asked for, since components register in any order.
class WordChecker : public KindChecker
{
  public:
    using Lister = std::function<std::vector<std::string>()>;

    WordChecker(const std::string& kind, Lister lister)
        : KindChecker(kind, "ns3::StringValue"),
          m_lister(std::move(lister))
    {
    }

    bool Check(const AttributeValue& value) const override
    {
        const auto* text = dynamic_cast<const StringValue*>(&value);
        return text && (GetKind() == "path" || IsAuto(value) ||
                        std::ranges::count(m_lister(), text->Get()) > 0);
    }

    std::string GetUnderlyingTypeInformation() const override
    {
        std::string words;
        for (const auto& word : m_lister())
        {
            words += (words.empty() ? " " : "|") + word;
        }
        return GetKind() + words;
    }

    std::string GetContent() const override
    {
        return GetKind() == "path" ? "placement" : "";
    }

  private:
    Lister m_lister;
};

} // namespace

std::string
detail::GetAlgorithmAttribute(CollectiveKind kind)
{
    std::string name;
    for (auto word : SplitString(GetCollectiveName(kind), "_"))
    {
        word[0] = static_cast<char>(std::toupper(word[0]));
        name += word;
    }
    return name + "Algorithm";
}

TypeId
Job::GetTypeId()
{
    const auto ranks = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
    const auto hosts = MakeUintegerChecker<uint32_t>(1, Topology::MAX_HOSTS);
    const auto gpus = MakeUintegerChecker<uint32_t>(1, 4096);
    const auto priority = MakeUintegerChecker<uint8_t>(0, 7);
    const auto estimate = MakeTimeChecker(Seconds(0), Days(30));
    // ns-3 finds construction values by their checker, so each attribute needs its own.
    const auto scale = [] { return MakeDoubleChecker<double>(0, 1e12); };
    static TypeId tid = AddAlgorithmAttributes(
        TypeId("ns3::photonic::Job")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<Job>()
            .AddAttribute("Name",
                          "What the results call the job.",
                          StringValue(""),
                          MakeStringAccessor(&Job::m_name),
                          MakeStringChecker())
            .AddAttribute("Start",
                          "When the job begins, or under fcfs and easy when it is submitted.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Job::m_start),
                          MakeTimeChecker(Seconds(0), Days(30)))
            .AddAttribute("Pattern",
                          "The synthetic traffic to run if there is no trace.",
                          StringValue("shift"),
                          MakeComponentAccessor(&Job::m_pattern),
                          MakeComponentChecker<Pattern>())
            .AddAttribute("Trace",
                          "The trace to replay. From C++, the file that `photonic trace convert` "
                          "makes of it.",
                          StringValue(""),
                          MakeStringAccessor(&Job::m_trace),
                          MakeFileChecker("trace"))
            .AddAttribute("Ranks",
                          "The number of ranks. auto is that of the trace or the placement file, "
                          "or else an even share of the hosts that other jobs leave; under fcfs "
                          "and easy, all hosts or the size that a stream gives.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Job::m_ranks, ranks),
                          MakeAutoChecker(ranks))
            .AddAttribute("Placement",
                          "The rule that gives ranks their hosts, or a CSV file of rank,host.",
                          StringValue("linear"),
                          MakeStringAccessor(&Job::m_placement),
                          Create<WordChecker>("path", ListPlacements))
            .AddAttribute("RanksPerHost",
                          "How many consecutive ranks a placement rule puts on each host.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Job::m_ranksPerHost),
                          MakeUintegerChecker<uint32_t>(1, 4096))
            .AddAttribute("RanksPerServer",
                          "How many consecutive ranks the collectives of GPUs take to be in one "
                          "server. auto goes by the network's servers, or else by hosts.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Job::m_ranksPerServer, gpus),
                          MakeAutoChecker(gpus))
            .AddAttribute("FragmentSize",
                          "How many consecutive hosts the fragmented placement keeps together. "
                          "auto is a rack.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Job::m_fragmentSize, hosts),
                          MakeAutoChecker(hosts))
            .AddAttribute("ComputeScale",
                          "Multiplies computation times; 0 leaves only communication.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Job::m_computeScale),
                          scale())
            .AddAttribute("SizeScale",
                          "Multiplies message sizes, which are rounded to a byte or more.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Job::m_sizeScale),
                          scale())
            .AddAttribute("TimeScale",
                          "Multiplies the start times of flows.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Job::m_timeScale),
                          scale())
            .AddAttribute("EagerLimit",
                          "The largest message of an MPI trace that is sent before its receive is "
                          "posted. Larger ones take a handshake.",
                          UintegerValue(65536),
                          MakeUintegerAccessor(&Job::m_eagerLimit),
                          MakeBytesChecker(0, UNLIMITED))
            .AddAttribute("LocalDelay",
                          "The latency of a message between ranks on one host.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Job::m_localDelay),
                          MakeTimeChecker(Seconds(0), Seconds(1)))
            .AddAttribute("LocalRate",
                          "The rate at which each such message is copied. auto takes no time.",
                          StringValue("auto"),
                          MakeAutoAccessor<DataRateValue>(&Job::m_localRate, MakeDataRateChecker()),
                          MakeAutoChecker(MakeDataRateChecker()))
            .AddAttribute(
                "Priority",
                "The priority of the job's frames, from 0 to 7. auto leaves it to the transport.",
                StringValue("auto"),
                MakeAutoAccessor<UintegerValue>(&Job::m_priority, priority),
                MakeAutoChecker(priority))
            .AddAttribute(
                "Transport",
                "The job's own transport, for TCP and RoCE jobs on one network. auto is "
                "transport.kind.",
                StringValue("auto"),
                MakeStringAccessor(&Job::m_transport),
                Create<WordChecker>("choice",
                                    [] { return std::vector<std::string>{"auto", "tcp", "roce"}; }))
            .AddAttribute("Share",
                          "With scheduler.jobs or scheduler.log: how often a job takes this table, "
                          "relative to the others.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Job::m_share),
                          scale())
            .AddAttribute("TimeEstimate",
                          "How long backfilling expects the job to take. auto is a cautious guess "
                          "from its computation and messages, or what a stream gives.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Job::m_timeEstimate, estimate),
                          MakeAutoChecker(estimate)));
    return tid;
}

TypeId
Job::AddAlgorithmAttributes(TypeId tid)
{
    for (size_t index = 0; index < COLLECTIVE_KINDS; ++index)
    {
        const auto kind = static_cast<CollectiveKind>(index);
        const std::string name = GetCollectiveName(kind);
        tid.AddAttribute(
            detail::GetAlgorithmAttribute(kind),
            "The algorithm of each " + name + ". auto goes by size, or is the pattern's own.",
            StringValue("auto"),
            Create<FunctionAccessor<Job>>(
                [index](Job& job, const AttributeValue& value) {
                    job.m_algorithms[index] = value.SerializeToString(nullptr);
                    return true;
                },
                [index](const Job& job, AttributeValue& value) {
                    return value.DeserializeFromString(job.m_algorithms[index], nullptr);
                }),
            Create<WordChecker>("choice", [kind] {
                auto words = ListAlgorithms(kind);
                words.insert(words.begin(), "auto");
                return words;
            }));
    }
    return tid;
}

} // namespace ns3::photonic
