// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job.h"

#include "photonic-placement.h"
#include "photonic-scales.h"

#include "ns3/double.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/photonic-workload-file.h"

#include <algorithm>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(Job, "workload");

namespace
{

constexpr int64_t FIRST_STREAM = 2'000'000;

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

  private:
    Lister m_lister;
};

std::string
ToCamelCase(const std::string& snakeCase)
{
    std::string camelCase;
    for (auto word : SplitString(snakeCase, "_"))
    {
        word[0] = static_cast<char>(std::toupper(word[0]));
        camelCase += word;
    }
    return camelCase;
}

/// Algorithms hold no state, so all jobs share those that are chosen by size.
const CollectiveAlgorithm&
GetSharedAlgorithm(const std::string& name)
{
    static std::map<std::string, Ptr<CollectiveAlgorithm>> algorithms;
    auto& algorithm = algorithms[name];
    if (!algorithm)
    {
        algorithm = CreateComponent<CollectiveAlgorithm>(name);
    }
    return *algorithm;
}

} // namespace

TypeId
Job::GetTypeId()
{
    const auto ranks = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
    const auto hosts = MakeUintegerChecker<uint32_t>(1, Topology::MAX_HOSTS);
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
                          "When the job begins.",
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
                          MakePathChecker())
            .AddAttribute("Ranks",
                          "The number of ranks. auto is that of the trace or the placement file, "
                          "or else an even share of the hosts that other jobs leave.",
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
                          MakeAutoChecker(MakeDataRateChecker())));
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
            ToCamelCase(name) + "Algorithm",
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

void
ConcerningJob(size_t job, size_t jobs, const std::function<void()>& action)
{
    try
    {
        action();
    }
    catch (const InputError& error)
    {
        if (jobs == 1)
        {
            throw;
        }
        const std::string text = error.what();
        const auto colon = text.find(": ");
        throw InputError(text.substr(0, colon), text.substr(colon + 2), " (job ", job, ")");
    }
}

void
Job::SetWorkload(std::shared_ptr<const Workload> workload)
{
    m_given = std::move(workload);
}

std::optional<uint32_t>
Job::Load()
{
    if (m_localRate && m_localRate->GetBitRate() < 100'000'000)
    {
        throw InputError("workload.local_rate", "has to be at least 100Mbps");
    }
    m_fixed = m_given || m_trace.empty() ? m_given : std::make_shared<WorkloadFile>(m_trace);
    auto ranks = m_ranks;
    if (m_fixed)
    {
        ranks = m_fixed->GetRankCount();
        if (*ranks == 0 || *ranks > MAX_RANKS)
        {
            throw InputError("workload.trace",
                             "has ",
                             *ranks,
                             " ranks; 1 to ",
                             MAX_RANKS,
                             " are accepted");
        }
        if (m_ranks && m_ranks != ranks)
        {
            throw InputError("workload.ranks", "is ", *m_ranks, ", but the trace has ", *ranks);
        }
    }
    m_hosts.clear();
    if (!FindComponent(Placement::GetTypeId(), m_placement))
    {
        m_hosts = ReadPlacement(m_placement, ranks);
        return m_hosts.size();
    }
    return ranks;
}

void
Job::SetUp(uint32_t ranks, DataRate hostRate, int64_t stream)
{
    if (!m_fixed)
    {
        m_pattern->Prepare(ranks, hostRate, stream);
    }
    const auto& workload = GetWorkload();
    m_communicators = Communicators(workload.GetCommunicators(), ranks);
    m_usesRendezvous = workload.UsesRendezvous();
    for (size_t kind = 0; kind < COLLECTIVE_KINDS; ++kind)
    {
        const auto name = m_algorithms[kind] == "auto"
                              ? workload.GetAlgorithm(static_cast<CollectiveKind>(kind))
                              : m_algorithms[kind];
        m_chosen[kind] = name.empty() ? nullptr : CreateComponent<CollectiveAlgorithm>(name);
    }
}

void
Job::Place(const Topology::Shape& shape,
           std::vector<bool>& isTaken,
           int64_t stream,
           Results& results)
{
    if (m_hosts.empty())
    {
        PlacementRequest request{shape, GetWorkload(), results};
        request.ranksPerHost = m_ranksPerHost;
        request.fragmentSize = m_fragmentSize.value_or(shape.hostsPerRack);
        request.random.SetStream(stream);
        for (uint32_t host = 0; host < shape.hosts; ++host)
        {
            if (!isTaken[host])
            {
                request.freeHosts.push_back(host);
            }
        }
        m_hosts = CreateComponent<Placement>(m_placement)->Place(request);
    }
    for (uint32_t rank = 0; rank < m_hosts.size(); ++rank)
    {
        if (m_hosts[rank] >= shape.hosts)
        {
            throw InputError("workload.placement",
                             "puts rank ",
                             rank,
                             " on host ",
                             m_hosts[rank],
                             ", but the hosts are 0 to ",
                             shape.hosts - 1);
        }
        isTaken[m_hosts[rank]] = true;
    }
}

void
Job::Prepare(const std::vector<Ptr<Job>>& jobs, const Topology::Shape& shape, Results& results)
{
    const auto forEach = [&jobs](const std::function<void(Job&, size_t)>& action) {
        for (size_t i = 0; i < jobs.size(); ++i)
        {
            ConcerningJob(i, jobs.size(), [&] { action(*jobs[i], i); });
        }
    };
    std::vector<std::optional<uint32_t>> ranks;
    std::vector<bool> isTaken(shape.hosts);
    int64_t spare = shape.hosts;
    // Files come first, so that the rules can keep clear of their hosts.
    forEach([&](Job& job, size_t i) {
        ranks.push_back(job.Load());
        if (!job.m_hosts.empty())
        {
            job.Place(shape, isTaken, 0, results);
        }
        else if (ranks[i])
        {
            spare -= (*ranks[i] + job.m_ranksPerHost - 1) / job.m_ranksPerHost;
        }
    });
    spare -= std::count(isTaken.begin(), isTaken.end(), true);
    const int64_t open = std::ranges::count(ranks, std::optional<uint32_t>());
    forEach([&](Job& job, size_t i) {
        if (!ranks[i] && spare < open)
        {
            throw InputError("workload.ranks", "the other jobs leave no host of the ", shape.hosts);
        }
        if (!ranks[i])
        {
            const auto room = std::min<int64_t>(spare / open * job.m_ranksPerHost, MAX_RANKS);
            ranks[i] = job.m_pattern->ChooseRankCount(room);
        }
        const int64_t stream = FIRST_STREAM + 2 * i;
        job.SetUp(*ranks[i], shape.hostRate, stream);
        job.Place(shape, isTaken, stream + 1, results);
        for (const auto& warning : job.GetWorkload().GetWarnings())
        {
            results.Warn(jobs.size() > 1 ? "job " + std::to_string(i) + ": " + warning : warning);
        }
    });
}

std::string
Job::GetName() const
{
    if (!m_name.empty())
    {
        return m_name;
    }
    StringValue pattern;
    GetAttribute("Pattern", pattern);
    return m_fixed ? "trace" : pattern.Get();
}

bool
Job::RunsPattern() const
{
    return !m_fixed;
}

Time
Job::GetStart() const
{
    return m_start;
}

const std::vector<uint32_t>&
Job::GetHosts() const
{
    return m_hosts;
}

const Workload&
Job::GetWorkload() const
{
    return m_fixed ? *m_fixed : static_cast<const Workload&>(*m_pattern);
}

const Communicators&
Job::GetCommunicators() const
{
    return m_communicators;
}

LocalCost
Job::GetLocalCost() const
{
    return {m_localDelay.GetTimeStep(), m_localRate ? WireClock(*m_localRate) : WireClock()};
}

std::unique_ptr<Program>
Job::Open(uint32_t rank) const
{
    return ApplyScales(GetWorkload().Open(rank), {m_computeScale, m_sizeScale, m_timeScale});
}

bool
Job::NeedsRendezvous(SendMode mode, uint64_t bytes) const
{
    return mode == SendMode::SYNCHRONOUS ||
           (mode == SendMode::STANDARD && m_usesRendezvous && bytes > m_eagerLimit);
}

void
Job::PlanCollective(const Operation& operation,
                    uint32_t rank,
                    CollectiveCall& call,
                    RoundPlan& plan) const
{
    const auto communicator = operation.communicator;
    call = MakeCall(operation,
                    m_communicators.GetSize(communicator),
                    m_communicators.FindMember(communicator, rank).value(),
                    m_communicators.FindMember(communicator, operation.peer).value_or(0));
    const auto& chosen = m_chosen[static_cast<size_t>(call.kind)];
    (chosen ? *chosen : GetSharedAlgorithm(ChooseAlgorithm(call))).Plan(call, plan);
}

} // namespace ns3::photonic
