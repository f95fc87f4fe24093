// SPDX-License-Identifier: GPL-2.0-only

// What Replay writes into the results.

#include "detail/photonic-job-usage.h"
#include "photonic-replay.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ns3::photonic
{

namespace
{

/// @return the seconds, or NaN for an empty cell
double
ToCell(const std::optional<Time>& time)
{
    return time ? ToSeconds(*time) : NAN;
}

} // namespace

double
Replay::Record::GetSlowdown() const
{
    return start && end && *end > *start ? ToSeconds(*end - submit) / ToSeconds(*end - *start)
                                         : NAN;
}

void
Replay::MeasureSpread(const std::vector<uint32_t>& hosts, Record& record)
{
    if (m_podRoom.empty())
    {
        std::map<uint32_t, uint32_t> sizes;
        for (uint32_t host = 0; host < m_shape.hosts; ++host)
        {
            ++sizes[m_shape.GetPod(host)];
        }
        std::ranges::transform(sizes, std::back_inserter(m_podRoom), [](auto& pod) {
            return pod.second;
        });
        std::ranges::sort(m_podRoom, std::greater());
        std::partial_sum(m_podRoom.begin(), m_podRoom.end(), m_podRoom.begin());
    }
    std::set<uint32_t> pods;
    std::ranges::for_each(hosts, [&](auto host) { pods.insert(m_shape.GetPod(host)); });
    const auto fewest = std::ranges::lower_bound(m_podRoom, record.hosts) - m_podRoom.begin() + 1;
    record.pods = pods.size();
    record.fragmentation = record.pods / static_cast<double>(fewest);
}

std::string
Replay::DescribeWaiting() const
{
    constexpr uint64_t SHOWN = 8;
    std::string text;
    uint64_t waiting = 0;
    bool needsHint = false;
    for (const auto& job : m_jobs)
    {
        if (!job)
        {
            continue;
        }
        const auto ofJob = m_jobs.size() > 1 ? " of job " + std::to_string(job->team.number) : "";
        for (const auto& rank : job->team.ranks)
        {
            if (!rank->GetEnd() && ++waiting <= SHOWN)
            {
                text += (waiting == 1 ? ": rank " : "; rank ") + std::to_string(rank->rank) +
                        ofJob + " " + rank->Describe();
            }
            needsHint = needsHint || rank->WaitsForEagerLimit();
        }
    }
    if (waiting > SHOWN)
    {
        text += "; " + std::to_string(waiting - SHOWN) + " more ranks are unfinished";
        text += m_results->GetFolder().empty() ? "" : " (see waiting.csv)";
    }
    if (const auto underWay = m_tally.offered - m_tally.delivered;
        waiting == 0 && (underWay > 0 || !m_hasQueue))
    {
        text += ": " + std::to_string(underWay) + " messages have not arrived";
    }
    if (const auto queued = std::ranges::count(m_records, std::optional<Time>(), &Record::start);
        queued > 0)
    {
        text += "; " + std::to_string(queued) + " jobs have not started";
    }
    if (needsHint && m_outcome->reason.starts_with("deadlock"))
    {
        text += ". If the program relied on MPI to buffer its sends, raise workload.eager_limit";
    }
    return text;
}

void
Replay::Tally::Report(Json& summary) const
{
    summary["messages_offered"] = offered;
    summary["messages_delivered"] = delivered;
    summary["bytes_offered"] = bytesOffered;
    summary["bytes_delivered"] = bytesDelivered;
    times.Report(summary, "message_time");
    summary["message_time_p999_s"] = times.GetQuantile(0.999);
}

void
Replay::Report(const Outcome& outcome)
{
    auto& summary = m_results->GetSummary();
    m_tally.Report(summary);
    summary["network_bytes"] = GetNetworkBytes();
    summary["first_start_s"] = GetFirstStart();
    summary["throughput_bps"] =
        8 * static_cast<double>(GetNetworkBytes()) / ToSeconds(outcome.end - GetFirstStart());
    summary["warm_up_s"] = m_warmUp > 0 ? GetFirstStart() + TimeStep(m_warmUp) : Time();
    for (const auto& [name, share] :
         {std::pair{"slowdown_p50", 0.5}, {"slowdown_p99", 0.99}, {"slowdown_p999", 0.999}})
    {
        summary[name] = m_slowdowns.GetQuantile(share) * m_ticksPerSecond / SLOWDOWN_UNIT;
    }
    if (m_tally.delivered > 0 && m_tally.times.GetCount() == 0)
    {
        m_results->Warn("record.warm_up leaves no message for the statistics");
    }
    const auto end = outcome.end.GetTimeStep();
    for (const auto& job : m_jobs)
    {
        if (job)
        {
            ReportJob(*job, end);
        }
    }
    ReportJobs();
    if (m_messenger.HasMended())
    {
        m_results->Warn("wildcard receives took messages that later receives needed, which stalled "
                        "the ranks until the replay mended it, so the times may be too long; a "
                        "trace that names each receive's source and tag avoids that");
    }
    if (m_goodput)
    {
        auto* table = m_results->GetTable("goodput");
        for (const auto& [bin, start, width] : m_goodput->GetBins(end))
        {
            table->Add(start, width, m_goodput->Get(0, bin));
        }
    }
}

Json
Replay::Describe(uint32_t number, const JobSurvey& survey, const Tally& tally) const
{
    const auto& job = m_records[number];
    Json entry;
    entry["job"] = number;
    entry["name"] = job.name;
    entry["ranks"] = job.ranks;
    entry["hosts"] = job.hosts;
    entry["completed"] = job.end.has_value();
    entry["submit_s"] = job.submit;
    entry["start_s"] = ToCell(job.start);
    entry["end_s"] = ToCell(job.end);
    entry["wait_s"] = job.start ? Json(*job.start - job.submit) : Json();
    entry["duration_s"] = job.start && job.end ? Json(*job.end - *job.start) : Json();
    entry["offered_load"] = survey.offeredLoad.value_or(NAN);
    tally.Report(entry);
    return entry;
}

void
Replay::ReportJob(const Running& job, Ticks end)
{
    const auto number = job.team.number;
    const auto& survey = job.survey;
    auto& record = m_records[number];
    record.messages = job.tally.delivered;
    record.bytes = job.tally.bytesDelivered;
    if (m_listsJobs)
    {
        double computing = 0;
        for (const auto& rank : job.team.ranks)
        {
            computing += ToSeconds(TimeStep(rank->CloseTimeline(end).GetTotal(RankState::COMPUTE)));
        }
        auto& entry = m_entries[number] = Describe(number, survey, job.tally);
        job.team.usage->Report(entry,
                               record.ranks,
                               computing,
                               ToCell(record.end) - ToCell(record.start));
    }
    if (survey.offeredLoad)
    {
        const auto hostSeconds = (survey.seconds - survey.firstSeconds) * survey.hosts;
        m_hostSeconds += hostSeconds;
        m_loadedSeconds += hostSeconds * *survey.offeredLoad;
    }
    if (const auto unreceived = record.end ? m_messenger.Forget(number) : 0; unreceived > 0)
    {
        const auto which =
            m_listsJobs ? "job " + std::to_string(number) : "jobs that run " + record.name;
        m_results->Warn(std::to_string(unreceived) + " messages of " + which +
                        " arrived, but no rank received them");
    }
    ReportRanks(job, end);
}

void
Replay::ReportJobs()
{
    auto* table = m_results->GetTable("jobs");
    // It exists even if no job has started.
    m_results->GetTable("ranks");
    auto entries = Json::Array();
    for (uint32_t number = 0; number < m_records.size(); ++number)
    {
        const auto& job = m_records[number];
        if (m_listsJobs)
        {
            auto entry = m_entries.extract(number);
            entries.Append(entry ? std::move(entry.mapped()) : Describe(number, {}, {}));
        }
        if (table)
        {
            table->Add(number,
                       job.name,
                       job.ranks,
                       ToCell(job.start),
                       ToCell(job.end),
                       job.messages,
                       job.bytes,
                       job.submit,
                       job.start ? ToSeconds(*job.start - job.submit) : NAN,
                       job.GetSlowdown(),
                       job.hosts,
                       job.pods,
                       job.fragmentation);
        }
    }
    m_results->GetSummary()["offered_load"] = m_loadedSeconds / m_hostSeconds;
    m_results->GetSummary()["jobs"] = std::move(entries);
}

void
Replay::ReportRanks(const Running& job, Ticks end)
{
    auto* ranks = m_results->GetTable("ranks");
    if (!ranks)
    {
        return;
    }
    auto* stretches = m_results->GetOptions().timeline ? m_results->GetTable("timeline") : nullptr;
    const auto seconds = [](std::optional<Ticks> time) {
        return time ? ToSeconds(TimeStep(*time)) : std::nan("");
    };
    for (const auto& rank : job.team.ranks)
    {
        const auto& timeline = rank->CloseTimeline(end);
        ranks->Add(rank->job,
                   rank->rank,
                   rank->host,
                   seconds(rank->GetBegin()),
                   seconds(rank->GetEnd()),
                   seconds(timeline.GetTotal(RankState::COMPUTE)),
                   seconds(timeline.GetTotal(RankState::WAIT)),
                   rank->bytesSent,
                   rank->bytesReceived);
        timeline.Visit([&](RankState state, Ticks from, Ticks to) {
            const std::string_view name = RANK_STATE_NAMES[static_cast<size_t>(state)];
            stretches->Add(rank->job, rank->rank, name, TimeStep(from), TimeStep(to));
        });
        if (!rank->GetEnd())
        {
            m_results->GetTable("waiting")->Add(rank->job,
                                                rank->rank,
                                                rank->host,
                                                rank->Describe());
        }
    }
}

} // namespace ns3::photonic
