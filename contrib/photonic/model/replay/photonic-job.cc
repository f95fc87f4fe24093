// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job.h"

#include "photonic-placement.h"
#include "photonic-scales.h"

#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-workload-file.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicJob");

namespace
{

constexpr int64_t FIRST_STREAM = 2'000'000;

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

/// @return a new pattern of the same class, with the same attributes
Ptr<Pattern>
CopyPattern(const Pattern& pattern)
{
    ObjectFactory factory;
    factory.SetTypeId(pattern.GetInstanceTypeId());
    for (auto type = factory.GetTypeId(); type.HasParent(); type = type.GetParent())
    {
        for (size_t i = 0; i < type.GetAttributeN(); ++i)
        {
            const auto info = type.GetAttribute(i);
            const auto value = info.checker->Create();
            if ((info.flags & TypeId::ATTR_CONSTRUCT) && info.accessor->HasGetter() &&
                info.accessor->Get(&pattern, *value))
            {
                factory.Set(info.name, *value);
            }
        }
    }
    return factory.Create<Pattern>();
}

} // namespace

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
    m_isPinned = !FindComponent(Placement::GetTypeId(), m_placement);
    if (m_isPinned)
    {
        m_hosts = ReadPlacement(m_placement, ranks);
        return m_hosts.size();
    }
    return ranks;
}

void
Job::SetUp(uint32_t ranks, DataRate hostRate, uint32_t number)
{
    if (!m_fixed)
    {
        m_pattern->Prepare(ranks, hostRate, FIRST_STREAM + 2 * int64_t{number});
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

Ptr<Job>
Job::Copy(Time computation, bool keepsPattern) const
{
    const auto copy = CopyObject(Ptr<const Job>(this));
    if (m_fixed)
    {
        return copy;
    }
    copy->m_name = GetName();
    const auto pattern =
        keepsPattern ? CopyPattern(*m_pattern) : CreateComponent<Pattern>("compute");
    copy->m_pattern = pattern;
    TimeValue step;
    UintegerValue given;
    pattern->GetAttribute("ComputeTime", step);
    pattern->GetAttribute("Iterations", given);
    const double seconds = ToSeconds(computation);
    const double wanted = step.Get().IsZero() ? static_cast<double>(given.Get())
                                              : std::round(seconds / ToSeconds(step.Get()));
    // Within the limits of the two attributes: a day for each, and 1e9 of them.
    const auto iterations =
        static_cast<int64_t>(std::clamp(wanted, std::floor(seconds / 86'400) + 1, 1e9));
    pattern->SetAttribute("Iterations", UintegerValue(iterations));
    pattern->SetAttribute("ComputeTime",
                          TimeValue(TimeStep(computation.GetTimeStep() / iterations)));
    return copy;
}

uint32_t
Job::CountHosts(uint32_t ranks) const
{
    return m_isPinned ? std::set(m_hosts.begin(), m_hosts.end()).size()
                      : (ranks - 1) / m_ranksPerHost + 1;
}

void
Job::Place(const Topology::Shape& shape,
           std::vector<bool>& isTaken,
           uint32_t number,
           Results& results)
{
    if (!m_isPinned)
    {
        PlacementRequest request{shape, GetWorkload(), results};
        request.ranksPerHost = m_ranksPerHost;
        request.fragmentSize = m_fragmentSize.value_or(shape.hostsPerRack);
        request.fragmentsAreRacks = !m_fragmentSize;
        request.random.SetStream(FIRST_STREAM + 2 * int64_t{number} + 1);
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
    NS_LOG_INFO("job " << number << " has " << m_hosts.size() << " ranks, placed by "
                       << m_placement);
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
        if (job.m_isPinned)
        {
            job.Place(shape, isTaken, i, results);
        }
        else if (ranks[i])
        {
            spare -= job.CountHosts(*ranks[i]);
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
        job.SetUp(*ranks[i], shape.hostRate, i);
        job.Place(shape, isTaken, i, results);
        job.FindServers(shape);
        job.PassOnWarnings(i, jobs.size(), results);
    });
}

void
Job::FindServers(const Topology::Shape& shape)
{
    m_perServer.clear();
    for (uint32_t communicator = 0; communicator < m_communicators.GetCount(); ++communicator)
    {
        const auto serverOf = [&](uint32_t member) {
            const auto rank = m_communicators.GetRank(communicator, member);
            const auto labelled =
                shape.servers.empty() ? m_hosts[rank] : shape.servers[m_hosts[rank]];
            return m_ranksPerServer ? rank / *m_ranksPerServer : labelled;
        };
        // The largest blocks of consecutive members that never span two servers.
        auto width = m_communicators.GetSize(communicator);
        for (uint32_t member = 1; member < m_communicators.GetSize(communicator) && width > 1;
             ++member)
        {
            width = serverOf(member) == serverOf(member - 1) ? width : std::gcd(width, member);
        }
        m_perServer.push_back(width);
    }
}

void
Job::PassOnWarnings(size_t job, size_t jobs, Results& results) const
{
    for (const auto& warning : GetWorkload().GetWarnings())
    {
        results.Warn(jobs > 1 ? "job " + std::to_string(job) + ": " + warning : warning);
    }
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

std::optional<uint8_t>
Job::GetPriority() const
{
    return m_priority;
}

const std::string&
Job::GetTransport() const
{
    return m_transport;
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
    call.perServer = m_perServer[communicator];
    const auto& chosen = m_chosen[static_cast<size_t>(call.kind)];
    (chosen ? *chosen : GetSharedAlgorithm(ChooseAlgorithm(call))).Plan(call, plan);
}

} // namespace ns3::photonic
