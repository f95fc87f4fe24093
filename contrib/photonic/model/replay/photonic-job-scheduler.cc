// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-scheduler.h"

#include "detail/photonic-dispatcher.h"
#include "detail/photonic-job-warnings.h"

#include "ns3/double.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"

#include <algorithm>
#include <set>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(JobScheduler, "scheduler");

/// Warns, once, of jobs that placement files put on one host at one time.
class detail::HostSharing
{
  public:
    HostSharing(uint32_t hosts, Results& results)
        : m_tenants(hosts, NO_SLOT),
          m_results(results)
    {
    }

    void Enter(uint32_t number, const Job& job)
    {
        for (const auto host : job.GetHosts())
        {
            const auto other = std::exchange(m_tenants[host], number);
            if (other != NO_SLOT && other != number && !std::exchange(m_hasWarned, true))
            {
                m_results.Warn("jobs " + std::to_string(other) + " and " + std::to_string(number) +
                               " share host " + std::to_string(host) +
                               " while both run, and do not slow each other's computation; with "
                               "scheduler.policy = \"fcfs\" a job waits for its hosts");
            }
        }
    }

    void Leave(const Job& job)
    {
        std::ranges::for_each(job.GetHosts(), [this](auto host) { m_tenants[host] = NO_SLOT; });
    }

    /// Before the run, only the jobs that start together are known to overlap.
    void CheckStarts(const std::vector<Ptr<Job>>& jobs)
    {
        std::map<Time, std::vector<uint32_t>> byStart;
        for (uint32_t number = 0; number < jobs.size(); ++number)
        {
            byStart[jobs[number]->GetStart()].push_back(number);
        }
        for (const auto& [start, numbers] : byStart)
        {
            std::ranges::for_each(numbers, [&](auto number) { Enter(number, *jobs[number]); });
            std::ranges::for_each(numbers, [&](auto number) { Leave(*jobs[number]); });
        }
    }

  private:
    std::vector<uint32_t> m_tenants;
    Results& m_results;
    bool m_hasWarned{false};
};

TypeId
JobScheduler::GetTypeId()
{
    using Self = JobScheduler;
    const auto count = MakeUintegerChecker<uint32_t>(1, MAX_STREAM);
    const auto ranks = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
    const auto time = [] { return MakeTimeChecker(NanoSeconds(1), Days(30)); };
    static TypeId tid =
        MakeComponentTypeId<JobScheduler, Object>("JobScheduler")
            .AddAttribute("Policy",
                          "What decides when jobs get hosts.",
                          StringValue("static"),
                          MakeComponentAccessor(&Self::m_policy),
                          MakeComponentChecker<SchedulingPolicy>())
            .AddAttribute("Log",
                          "A log in the Standard Workload Format to take a stream of jobs from. "
                          "From C++, a CSV file of submit_s,processors,run_s,requested_s.",
                          StringValue(""),
                          MakeStringAccessor(&Self::m_log),
                          MakeFileChecker("job-log"))
            .AddAttribute("Jobs",
                          "How many jobs to draw at random, or to take from the log. auto is the "
                          "whole log, or without one the workloads as they are listed.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_count, count),
                          MakeAutoChecker(count))
            .AddAttribute("Interval",
                          "The mean time between the submissions of drawn jobs, which form a "
                          "Poisson process. Sourced: Michelogiannakis et al. 2019, for Cori.",
                          TimeValue(Seconds(17)),
                          MakeTimeAccessor(&Self::m_interval),
                          time())
            .AddAttribute(
                "MinRanks",
                "The least ranks of a drawn job. The logarithm of their number is uniform.",
                UintegerValue(2),
                MakeUintegerAccessor(&Self::m_minRanks),
                MakeUintegerChecker<uint32_t>(1, MAX_RANKS))
            .AddAttribute("MaxRanks",
                          "The most ranks of a drawn job. auto is a quarter of the hosts.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_maxRanks, ranks),
                          MakeAutoChecker(ranks))
            .AddAttribute(
                "MinRunTime",
                "The least that a drawn job computes. The logarithm of that time is uniform.",
                TimeValue(Seconds(30)),
                MakeTimeAccessor(&Self::m_minRunTime),
                time())
            .AddAttribute("MaxRunTime",
                          "The most that a drawn job computes.",
                          TimeValue(Minutes(15)),
                          MakeTimeAccessor(&Self::m_maxRunTime),
                          time())
            .AddAttribute("EstimateFactor",
                          "A stream's job is estimated at this many times its run time, unless the "
                          "log has the time that its user asked for.",
                          DoubleValue(2),
                          MakeDoubleAccessor(&Self::m_estimateFactor),
                          MakeDoubleChecker<double>(1, 1000))
            .AddAttribute(
                "ProcessorsPerRank",
                "How many of a log's processors make one rank, such as the cores of a node.",
                UintegerValue(1),
                MakeUintegerAccessor(&Self::m_processorsPerRank),
                MakeUintegerChecker<uint32_t>(1, MAX_RANKS));
    return tid;
}

JobScheduler::JobScheduler() = default;

JobScheduler::~JobScheduler() = default;

void
JobScheduler::DoDispose()
{
    m_dispatcher.reset();
    Object::DoDispose();
}

bool
JobScheduler::HasStream() const
{
    return m_count || !m_log.empty();
}

void
JobScheduler::CheckAttributes(Results& results) const
{
    if (HasStream() && !m_policy->Queues())
    {
        throw InputError(
            "scheduler.policy",
            "has to be fcfs or easy for a stream of jobs, since static never frees a host");
    }
    if (!m_count || !m_log.empty())
    {
        results.WarnIfSet(*this,
                          {"Interval", "MinRanks", "MaxRanks", "MinRunTime", "MaxRunTime"},
                          "jobs are drawn only with scheduler.jobs and no log");
    }
    if (m_log.empty())
    {
        results.WarnIfSet(*this, {"ProcessorsPerRank"}, "there is no scheduler.log");
    }
    if (!HasStream() || !m_policy->UsesEstimates())
    {
        results.WarnIfSet(*this, {"EstimateFactor"}, "only the backfilling of a stream reads it");
    }
}

MemoryNeed
JobScheduler::Check(const std::vector<Ptr<Job>>& jobs,
                    const Topology::Shape& shape,
                    Results& results,
                    const MemoryWatcher& watcher)
{
    CheckAttributes(results);
    m_jobs = jobs;
    m_stream.reset();
    if (jobs.empty())
    {
        return {};
    }
    if (m_policy->Queues())
    {
        m_stream = std::make_unique<detail::JobStream>(*this, jobs, shape, results);
    }
    else
    {
        Job::Prepare(jobs, shape, results);
        m_sharing = std::make_unique<detail::HostSharing>(shape.hosts, results);
        m_sharing->CheckStarts(jobs);
    }
    const auto& samples = m_stream ? m_stream->GetSamples() : jobs;
    const auto need = Survey(samples, shape, watcher);
    detail::JobWarnings warnings(HasStream(), m_policy->UsesEstimates());
    for (size_t job = 0; job < jobs.size(); ++job)
    {
        if (samples[job])
        {
            warnings.Add(job, *jobs[job], m_surveys[job]);
        }
    }
    warnings.Give(results);
    if (m_stream)
    {
        m_stream->Estimate(m_surveys);
    }
    return need;
}

MemoryNeed
JobScheduler::Survey(const std::vector<Ptr<Job>>& jobs,
                     const Topology::Shape& shape,
                     const MemoryWatcher& watcher)
{
    MemoryNeed sum;
    MemoryNeed full; // Of a machine that is full of the most demanding job.
    const auto watch = [&](const JobSurvey& job, double share) {
        const auto others = m_stream ? MemoryNeed() : sum;
        const auto with = [&](double part) {
            return MemoryNeed{others.bytes + job.memory / part,
                              others.pairs + static_cast<double>(job.pairs) / part};
        };
        watcher(with(1), with(share < 1 ? share : job.shareRead), share < 1);
    };
    m_surveys.assign(jobs.size(), {});
    for (size_t job = 0; job < jobs.size(); ++job)
    {
        if (!jobs[job])
        {
            continue;
        }
        auto& survey = m_surveys[job];
        ConcerningJob(job, jobs.size(), [&] {
            survey = SurveyJob(*jobs[job], shape, false, watch);
            watch(survey, 1);
        });
        const auto pairs = static_cast<double>(survey.pairs);
        const double copies = static_cast<double>(shape.hosts) / survey.hosts;
        sum = {sum.bytes + survey.memory, sum.pairs + pairs};
        full = {std::max(full.bytes, copies * survey.memory), std::max(full.pairs, copies * pairs)};
    }
    if (!m_stream)
    {
        return sum;
    }
    return HasStream()
               ? full
               : MemoryNeed{std::min(sum.bytes, full.bytes), std::min(sum.pairs, full.pairs)};
}

bool
JobScheduler::QueuesJobs() const
{
    return m_stream != nullptr;
}

void
JobScheduler::Install(Ptr<Topology> topology, Replay& replay)
{
    if (m_stream)
    {
        m_dispatcher = std::make_unique<detail::Dispatcher>(*m_stream, *m_policy, topology, replay);
        return;
    }
    const auto shape = topology->GetShape();
    uint64_t ranks = 0;
    for (const auto& job : m_jobs)
    {
        ranks += job->GetHosts().size();
    }
    for (uint32_t job = 0; job < m_jobs.size(); ++job)
    {
        if (topology->WantsDemand())
        {
            topology->DeclareJob(job, SurveyJob(*m_jobs[job], shape, true).demand);
        }
        replay.AddJob(m_jobs[job], m_surveys[job], ranks);
    }
    replay.m_jobStarted = [this](uint32_t job) { m_sharing->Enter(job, *m_jobs[job]); };
    replay.m_jobEnded = [this](uint32_t job) { m_sharing->Leave(*m_jobs[job]); };
}

void
JobScheduler::Report(Time end)
{
    if (m_dispatcher)
    {
        m_dispatcher->Report(end);
    }
}

} // namespace ns3::photonic
