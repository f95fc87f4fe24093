// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-stream.h"

#include "photonic-plain-table.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <array>
#include <fstream>

namespace ns3::photonic::detail
{

namespace
{

/// Just below those of the jobs.
constexpr int64_t ARRIVALS_STREAM = 1'999'999;
constexpr double MAX_SECONDS = MAX_PICOSECONDS * 1e-12;

Time
ToBoundedTime(double seconds)
{
    return PicoSeconds(std::llround(std::min(seconds, MAX_SECONDS) * 1e12));
}

} // namespace

JobStream::JobStream(const JobScheduler& scheduler,
                     std::vector<Ptr<Job>> entries,
                     Topology::Shape shape,
                     Results& results)
    : m_entries(std::move(entries)),
      m_shape(std::move(shape)),
      m_results(results),
      m_isListed(!scheduler.HasStream())
{
    double shares = 0;
    for (size_t entry = 0; entry < m_entries.size(); ++entry)
    {
        auto& job = *m_entries[entry];
        ConcerningJob(entry, m_entries.size(), [&] { m_fixedRanks.push_back(job.Load()); });
        m_shares.push_back(shares += job.m_share);
    }
    if (m_isListed)
    {
        List();
        ChooseSamples();
        return;
    }
    if (shares == 0)
    {
        throw InputError("workload.share", "is 0 in every table, so the mix is empty");
    }
    m_random.SetStream(ARRIVALS_STREAM);
    scheduler.m_log.empty() ? Draw(scheduler) : ReadLog(scheduler);
    std::string causes;
    for (const auto& [cause, count] : m_leftOut)
    {
        causes += (causes.empty() ? ": " : "; ") + std::to_string(count) + " " + cause;
    }
    if (m_submissions.empty())
    {
        throw InputError(scheduler.m_log.empty() ? "scheduler.jobs" : "scheduler.log",
                         "gives no job that can be run",
                         causes);
    }
    if (!causes.empty())
    {
        results.Warn(std::to_string(CountLeftOut()) + " of " +
                     std::to_string(CountLeftOut() + m_submissions.size()) + " jobs are left out" +
                     causes);
    }
    CheckSizes();
    ChooseSamples();
    WarnOfUnreadKeys(scheduler);
}

JobStream::Submission&
JobStream::Submit(uint32_t entry, uint32_t ranks, Time time)
{
    auto& submission = m_submissions.emplace_back();
    submission.queued.number = m_submissions.size() - 1;
    submission.queued.hosts = m_entries[entry]->CountHosts(ranks);
    submission.queued.isPinned = m_entries[entry]->m_isPinned;
    submission.queued.submit = time;
    submission.entry = entry;
    submission.ranks = ranks;
    return submission;
}

void
JobStream::List()
{
    for (uint32_t entry = 0; entry < m_entries.size(); ++entry)
    {
        const auto& job = *m_entries[entry];
        const auto room = std::min(m_shape.hosts * job.m_ranksPerHost, MAX_RANKS);
        ConcerningJob(entry, m_entries.size(), [&] {
            const auto& fixed = m_fixedRanks[entry];
            Submit(entry, fixed ? *fixed : job.m_pattern->ChooseRankCount(room), job.m_start);
        });
    }
}

void
JobStream::Draw(const JobScheduler& scheduler)
{
    const auto minRanks = scheduler.m_minRanks;
    const auto maxRanks = scheduler.m_maxRanks.value_or(std::max(m_shape.hosts / 4, minRanks));
    if (maxRanks < minRanks)
    {
        throw InputError("scheduler.max_ranks", "is below scheduler.min_ranks, ", minRanks);
    }
    if (scheduler.m_maxRunTime < scheduler.m_minRunTime)
    {
        throw InputError("scheduler.max_run_time",
                         "is below scheduler.min_run_time, ",
                         ToSeconds(scheduler.m_minRunTime),
                         " s");
    }
    const auto drawBetween = [this](double least, double most) {
        return least * std::pow(most / least, m_random.Uniform());
    };
    double submit = 0;
    for (uint32_t job = 0; job < scheduler.m_count; ++job)
    {
        const auto ranks = std::floor(drawBetween(minRanks, maxRanks + 1));
        const auto runTime =
            drawBetween(ToSeconds(scheduler.m_minRunTime), ToSeconds(scheduler.m_maxRunTime));
        Add(submit, ranks, runTime, runTime * scheduler.m_estimateFactor);
        submit -= ToSeconds(scheduler.m_interval) * std::log1p(-m_random.Uniform());
    }
}

void
JobStream::ReadLog(const JobScheduler& scheduler)
{
    std::ifstream file(scheduler.m_log);
    if (!file)
    {
        throw InputError("scheduler.log", "\"", scheduler.m_log, "\" cannot be read");
    }
    std::vector<std::array<double, 4>> rows;
    uint64_t count = 0;
    ReadPlainTable(file, scheduler.m_log, "submit_s,processors,run_s,requested_s", [&](auto cells) {
        if (++count > scheduler.m_count.value_or(JobScheduler::MAX_STREAM))
        {
            return scheduler.m_count ? ""
                                     : "a stream has at most 1,000,000 jobs; scheduler.jobs takes "
                                       "the first so many";
        }
        if (cells[0] < 0 || cells[1] <= 0 || cells[2] <= 0)
        {
            ++m_leftOut["cancelled or without a time of submission, a size or a run time"];
        }
        else
        {
            rows.push_back({cells[0], cells[1], cells[2], cells[3]});
        }
        return "";
    });
    if (count < scheduler.m_count)
    {
        m_results.Warn("the log has only " + std::to_string(count) +
                       " jobs, fewer than scheduler.jobs");
    }
    if (std::ranges::all_of(rows, [](const auto& row) { return row[3] > 0; }))
    {
        m_results.WarnIfSet(scheduler, {"EstimateFactor"}, "the log has every job's estimate");
    }
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return row[0]; });
    for (const auto& [submit, processors, runTime, requested] : rows)
    {
        Add(submit - rows.front()[0],
            std::ceil(processors / scheduler.m_processorsPerRank),
            runTime,
            requested > 0 ? std::max(requested, runTime) : runTime * scheduler.m_estimateFactor);
    }
}

void
JobStream::Add(double submit, double ranks, double runTime, double estimate)
{
    const uint32_t entry =
        std::ranges::upper_bound(m_shares, m_random.Uniform() * m_shares.back()) - m_shares.begin();
    const auto& job = *m_entries[entry];
    auto size = m_fixedRanks[entry];
    if (!size)
    {
        ConcerningJob(entry, m_entries.size(), [&] {
            size = job.m_pattern->ChooseRankCount(
                static_cast<uint32_t>(std::min(ranks, MAX_RANKS + 1.0)));
        });
    }
    if (*size > MAX_RANKS || job.CountHosts(*size) > m_shape.hosts)
    {
        ++m_leftOut["larger than the machine"];
    }
    else if (submit + runTime > MAX_SECONDS)
    {
        ++m_leftOut["ending after the limit of 30 days"];
    }
    else
    {
        auto& submission = Submit(entry, *size, ToBoundedTime(submit));
        submission.runTime = ToBoundedTime(runTime);
        submission.queued.shortest = submission.queued.longest = ToBoundedTime(estimate);
    }
}

void
JobStream::CheckSizes()
{
    std::map<std::pair<uint32_t, uint32_t>, std::string> faults;
    uint64_t misfits = 0;
    std::string example;
    for (auto& submission : m_submissions)
    {
        const auto [fault, isNew] = faults.try_emplace({submission.entry, submission.ranks});
        // What is wrong with a size that the user has set is an error, which the sample shows.
        if (isNew && !m_fixedRanks[submission.entry])
        {
            try
            {
                m_entries[submission.entry]
                    ->Copy(Time(), true)
                    ->SetUp(submission.ranks, m_shape.hostRate, 0);
            }
            catch (const InputError& error)
            {
                fault->second = error.what();
            }
        }
        submission.keepsPattern = fault->second.empty();
        if (!submission.keepsPattern && submission.ranks > 1)
        {
            example = misfits++ == 0 ? fault->second : example;
        }
    }
    if (misfits > 0)
    {
        m_results.Warn(std::to_string(misfits) +
                       " jobs only compute, since their pattern does not take their size (" +
                       example + ")");
    }
}

void
JobStream::ChooseSamples()
{
    const auto weigh = [](const Submission* job) {
        return std::pair(job->keepsPattern, job->ranks * ToSeconds(job->runTime));
    };
    std::vector<const Submission*> heaviest(m_entries.size());
    for (const auto& submission : m_submissions)
    {
        auto& other = heaviest[submission.entry];
        other = other && weigh(other) >= weigh(&submission) ? other : &submission;
    }
    m_samples.resize(m_entries.size());
    for (size_t entry = 0; entry < m_entries.size(); ++entry)
    {
        const auto& job = *m_entries[entry];
        if (!heaviest[entry] && job.m_share > 0)
        {
            m_results.Warn("no job of the stream runs workload " + std::to_string(entry) + ", " +
                           job.GetName());
        }
        else if (heaviest[entry])
        {
            ConcerningJob(entry, m_entries.size(), [&] {
                const auto number = heaviest[entry]->queued.number;
                std::vector<bool> isTaken(m_shape.hosts);
                m_samples[entry] = Make(number);
                m_samples[entry]->Place(m_shape, isTaken, number, m_results);
                m_samples[entry]->FindServers(m_shape);
            });
            m_samples[entry]->PassOnWarnings(entry, m_entries.size(), m_results);
        }
    }
}

void
JobStream::WarnOfUnreadKeys(const JobScheduler& scheduler) const
{
    bool takesSize = false;
    bool takesRunTime = false;
    bool takesEstimate = false;
    for (size_t entry = 0; entry < m_entries.size(); ++entry)
    {
        if (const auto& job = *m_entries[entry]; m_samples[entry] && job.RunsPattern())
        {
            takesSize |= !m_fixedRanks[entry] && job.m_pattern->ChooseRankCount(1) !=
                                                     job.m_pattern->ChooseRankCount(MAX_RANKS);
            takesRunTime = true;
            takesEstimate |= !job.m_timeEstimate;
        }
    }
    if (!takesSize)
    {
        m_results.WarnIfSet(scheduler,
                            {"MinRanks", "MaxRanks", "ProcessorsPerRank"},
                            "every workload of the mix has a size of its own");
    }
    if (!takesRunTime)
    {
        m_results.WarnIfSet(scheduler,
                            {"MinRunTime", "MaxRunTime"},
                            "every workload of the mix is a trace, with its own computation");
    }
    if (!takesEstimate)
    {
        m_results.WarnIfSet(scheduler,
                            {"EstimateFactor"},
                            "every workload of the mix is a trace or has a time_estimate");
    }
    if (m_entries.size() == 1)
    {
        m_results.WarnIfSet(*m_entries.front(), {"Share"}, "the mix has only one workload");
    }
}

void
JobStream::Estimate(const std::vector<JobSurvey>& surveys)
{
    const auto bytesPerSecond = static_cast<double>(m_shape.hostRate.GetBitRate()) / 8;
    for (auto& submission : m_submissions)
    {
        const auto& job = *m_entries[submission.entry];
        const auto& survey = surveys[submission.entry];
        auto& queued = submission.queued;
        if (job.m_timeEstimate)
        {
            queued.shortest = queued.longest = *job.m_timeEstimate;
        }
        else if (m_isListed || !job.RunsPattern())
        {
            // At best all overlaps. At worst nothing does, and all bytes share one link.
            queued.shortest = ToBoundedTime(
                std::max({survey.computeSeconds, survey.sendSeconds, survey.seconds}));
            queued.longest = ToBoundedTime(
                survey.computeSeconds + survey.seconds + survey.networkBytes / bytesPerSecond +
                static_cast<double>(survey.mostMessages) * ToSeconds(m_shape.baseRoundTrip));
        }
    }
}

Ptr<Job>
JobStream::Make(uint32_t number) const
{
    const auto& submission = m_submissions[number];
    const auto& entry = m_entries[submission.entry];
    const auto job = m_isListed ? entry : entry->Copy(submission.runTime, submission.keepsPattern);
    job->m_start = submission.queued.submit;
    job->SetUp(submission.ranks, m_shape.hostRate, number);
    return job;
}

Ptr<Job>
JobStream::Allocate(uint32_t number, std::vector<bool>& isTaken)
{
    const auto& entry = *m_entries[m_submissions[number].entry];
    if (entry.m_isPinned &&
        std::ranges::any_of(entry.m_hosts, [&](auto host) -> bool { return isTaken[host]; }))
    {
        return nullptr;
    }
    const auto job = Make(number);
    job->Place(m_shape, isTaken, number, m_results);
    job->FindServers(m_shape);
    return job;
}

const std::vector<Ptr<Job>>&
JobStream::GetSamples() const
{
    return m_samples;
}

const std::vector<JobStream::Submission>&
JobStream::GetSubmissions() const
{
    return m_submissions;
}

bool
JobStream::IsListed() const
{
    return m_isListed;
}

uint64_t
JobStream::CountLeftOut() const
{
    uint64_t jobs = 0;
    for (const auto& [cause, count] : m_leftOut)
    {
        jobs += count;
    }
    return jobs;
}

std::string
JobStream::GetName(uint32_t number) const
{
    return m_entries[m_submissions[number].entry]->GetName();
}

} // namespace ns3::photonic::detail
