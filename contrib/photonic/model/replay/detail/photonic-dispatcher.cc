// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-dispatcher.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic::detail
{

NS_LOG_COMPONENT_DEFINE("PhotonicJobScheduler");

Dispatcher::Dispatcher(JobStream& stream,
                       SchedulingPolicy& policy,
                       Ptr<Topology> topology,
                       Replay& replay)
    : m_stream(stream),
      m_policy(policy),
      m_topology(topology),
      m_shape(topology->GetShape()),
      m_replay(replay),
      m_order(stream.GetSubmissions().size()),
      m_isTaken(m_shape.hosts),
      m_freeHosts(m_shape.hosts)
{
    const auto& jobs = stream.GetSubmissions();
    std::iota(m_order.begin(), m_order.end(), 0);
    std::ranges::stable_sort(m_order, {}, [&jobs](auto job) { return jobs[job].queued.submit; });
    replay.m_records.reserve(jobs.size());
    for (const auto& job : jobs)
    {
        replay.m_records.push_back(
            {stream.GetName(job.queued.number), job.ranks, job.queued.hosts, job.queued.submit});
        replay.m_ranksInAllJobs += job.ranks;
    }
    replay.m_jobs.resize(jobs.size());
    replay.m_listsJobs = stream.IsListed();
    replay.m_hasQueue = true;
    replay.m_jobEnded = [this](uint32_t job) { Release(job); };
    Admit();
}

const std::deque<QueuedJob>&
Dispatcher::GetWaiting() const
{
    return m_waiting;
}

const std::map<uint32_t, QueuedJob>&
Dispatcher::GetRunning() const
{
    return m_running;
}

uint32_t
Dispatcher::CountFreeHosts() const
{
    return m_freeHosts;
}

void
Dispatcher::Admit()
{
    for (; m_submitted < m_order.size(); ++m_submitted)
    {
        const auto& job = m_stream.GetSubmissions()[m_order[m_submitted]].queued;
        if (job.submit > Now())
        {
            m_replay.m_messenger.Defer(job.submit - Now(), [this] { Admit(); });
            return;
        }
        NS_LOG_INFO("job " << job.number << " is submitted for " << job.hosts << " hosts");
        m_waiting.push_back(job);
        RequestPass();
    }
}

void
Dispatcher::RequestPass()
{
    if (!std::exchange(m_isPassDue, true))
    {
        m_replay.m_messenger.Defer(Time(), [this] { Pass(); });
    }
}

void
Dispatcher::Pass()
{
    m_isPassDue = false;
    for (const auto number : std::exchange(m_ended, {}))
    {
        m_replay.Retire(number);
    }
    m_policy.Schedule(*this);
    RecordUse();
}

bool
Dispatcher::TryStart(size_t place)
{
    if (m_waiting.at(place).hosts > m_freeHosts)
    {
        return false;
    }
    auto queued = m_waiting[place];
    const auto job = m_stream.Allocate(queued.number, m_isTaken);
    if (!job)
    {
        return false;
    }
    const bool wantsDemand = m_topology->WantsDemand();
    auto survey = SurveyJob(*job, m_shape, wantsDemand);
    if (wantsDemand)
    {
        m_topology->DeclareJob(queued.number, std::exchange(survey.demand, {}));
    }
    NS_LOG_INFO("job " << queued.number << " starts from place " << place << " of the queue");
    queued.start = Now();
    queued.hosts = survey.hosts;
    m_freeHosts -= queued.hosts;
    m_running.emplace(queued.number, queued);
    m_waiting.erase(m_waiting.begin() + static_cast<ptrdiff_t>(place));
    m_replay.StartJob(queued.number, m_stream.GetSubmissions()[queued.number].entry, job, survey);
    return true;
}

void
Dispatcher::Release(uint32_t number)
{
    const auto job = m_running.extract(number).mapped();
    NS_LOG_INFO("job " << number << " frees " << job.hosts << " hosts");
    for (const auto host : m_replay.m_jobs[number]->team.job->GetHosts())
    {
        m_isTaken[host] = false;
    }
    m_freeHosts += job.hosts;
    m_ended.push_back(number);
    const bool hasOvertaken =
        !m_waiting.empty() && std::pair(m_waiting.front().submit, m_waiting.front().number) <
                                  std::pair(job.submit, number);
    m_overruns += hasOvertaken && Now() > job.start + job.longest ? 1 : 0;
    // After the last job the run ends at once, before a controller acts on it.
    m_running.empty() && m_waiting.empty() && m_submitted == m_order.size() ? RecordUse()
                                                                            : RequestPass();
}

void
Dispatcher::RecordUse()
{
    if (auto* table = m_topology->GetResults()->GetTable("machine"))
    {
        double fragmentation = 0;
        for (const auto& [number, job] : m_running)
        {
            fragmentation += m_replay.m_records[number].fragmentation;
        }
        table->Add(Now(),
                   m_shape.hosts - m_freeHosts,
                   m_running.size(),
                   m_waiting.size(),
                   fragmentation / static_cast<double>(m_running.size()));
    }
}

void
Dispatcher::Report(Time end)
{
    double started = 0;
    double completed = 0;
    double waits = 0;
    std::optional<Time> longestWait;
    double runs = 0;
    double slowdowns = 0;
    double timed = 0;
    double hostSeconds = 0;
    double fragmentation = 0;
    for (const auto& job : m_replay.m_records)
    {
        if (!job.start)
        {
            continue;
        }
        ++started;
        waits += ToSeconds(*job.start - job.submit);
        longestWait = Max(longestWait.value_or(Time()), *job.start - job.submit);
        fragmentation += job.fragmentation;
        const double run = ToSeconds(job.end.value_or(Max(end, *job.start)) - *job.start);
        hostSeconds += run * job.hosts;
        completed += job.end ? 1 : 0;
        runs += job.end ? run : 0;
        if (const auto slowdown = job.GetSlowdown(); std::isfinite(slowdown))
        {
            slowdowns += slowdown;
            ++timed;
        }
    }
    const auto results = m_topology->GetResults();
    const auto firstSubmit = m_replay.m_records[m_order.front()].submit;
    auto& summary = results->GetSummary();
    summary["jobs_submitted"] = m_submitted;
    summary["jobs_completed"] = static_cast<uint64_t>(completed);
    summary["jobs_left_out"] = m_stream.CountLeftOut();
    summary["job_wait_mean_s"] = waits / started;
    summary["job_wait_max_s"] = longestWait ? Json(*longestWait) : Json();
    summary["job_run_mean_s"] = runs / completed;
    summary["job_slowdown_mean"] = slowdowns / timed;
    summary["machine_utilization"] =
        hostSeconds / (m_shape.hosts * ToSeconds(Max(end - firstSubmit, Time())));
    summary["fragmentation_mean"] = fragmentation / started;
    if (m_overruns > 0)
    {
        results->Warn(std::to_string(m_overruns) +
                      " backfilled jobs outlasted their estimates, and may have delayed jobs that "
                      "were submitted before them; raise workload.time_estimate or "
                      "scheduler.estimate_factor");
    }
}

} // namespace ns3::photonic::detail
