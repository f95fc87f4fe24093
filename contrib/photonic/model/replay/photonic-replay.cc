// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-replay.h"

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

Replay::Replay(Ptr<Topology> topology, Carrier& carrier)
    : m_topology(topology),
      m_results(topology->GetResults()),
      m_messenger(carrier, *this)
{
    if (m_results->GetOptions().messages)
    {
        m_messageTable = m_results->GetTable("messages");
    }
    if (!m_results->GetFolder().empty())
    {
        m_goodput.emplace(1);
    }
}

void
Replay::AddJob(Ptr<const Job> job, const JobSurvey& survey, uint64_t ranksInAllJobs)
{
    auto& running = m_jobs.emplace_back();
    auto& team = running.team;
    team.job = job;
    team.number = m_jobs.size() - 1;
    team.messenger = &m_messenger;
    if (m_results->GetOptions().timeline)
    {
        team.timelineSpans = 2 * std::clamp<uint64_t>((1 << 16) / ranksInAllJobs, 8, 2048);
    }
    running.survey = survey;
    running.unfinished = job->GetHosts().size();

    const Callback<void, uint32_t> started([this, &running](uint32_t) {
        if (!std::exchange(running.hasStarted, true))
        {
            const auto& survey = running.survey;
            if (!m_firstStart &&
                (running.team.job->RunsPattern() || survey.computes || !survey.sleeps))
            {
                m_firstStart = Simulator::Now().GetTimeStep();
            }
            m_results->AddEvent("job-start", running.team.job->GetName());
            m_topology->NotifyJobStart(running.team.number);
        }
    });
    const Callback<void, uint32_t> finished([this, &running](uint32_t) {
        --running.unfinished;
        CheckJob(running);
    });
    for (const auto host : job->GetHosts())
    {
        const auto rank = CreateObject<ReplayApplication>();
        rank->Join(team, team.ranks.size());
        rank->TraceConnectWithoutContext("Started", started);
        rank->TraceConnectWithoutContext("Finished", finished);
        m_topology->GetHosts().Get(host)->AddApplication(rank);
        team.ranks.push_back(rank);
    }
    for (auto& [rank, spare] : std::exchange(running.survey.spareMessages, {}))
    {
        team.ranks[rank]->matcher.Reserve(std::move(spare));
    }
}

void
Replay::SetProgressCallback(ProgressCallback callback)
{
    m_progress = std::move(callback);
}

Outcome
Replay::Run(std::optional<Time> limit)
{
    const auto stall = [this] {
        End(TimeStep(std::max(m_messenger.GetLastActivity(), m_lastProgress)),
            "the simulation stopped with " + std::to_string(m_messenger.CountTransfers()) +
                " transfers still in the network");
    };
    m_limit = limit;
    EventId alarm;
    if (limit)
    {
        // One step later, so that work which ends just at the limit counts.
        alarm = Simulator::Schedule(*limit + TimeStep(1), [&] {
            Simulator::IsFinished()
                ? stall()
                : End(*limit,
                      "the time limit of " + FormatNumber(ToSeconds(*limit)) + " s was reached");
        });
    }
    Simulator::Run();
    alarm.Cancel();
    if (!m_outcome)
    {
        stall();
    }
    if (!m_outcome->completed)
    {
        m_outcome->reason += DescribeWaiting();
    }
    return *m_outcome;
}

void
Replay::End(Time time, const std::string& cause)
{
    if (!m_outcome)
    {
        m_outcome = {cause.empty(), time, cause};
        Simulator::Stop();
    }
}

void
Replay::NotifyOffered(const Message& message)
{
    m_firstStart = m_firstStart.value_or(message.start);
    for (auto* tally : {&m_tally, &m_jobs[message.source->job].tally})
    {
        ++tally->offered;
        tally->bytesOffered += message.bytes;
    }
}

void
Replay::NotifyArrived(const Message& message)
{
    const auto& from = *message.source;
    const auto& to = *message.destination;
    const auto now = m_messenger.GetLastActivity();
    auto& job = m_jobs[from.job];
    for (auto* tally : {&m_tally, &job.tally})
    {
        ++tally->delivered;
        tally->bytesDelivered += message.bytes;
        tally->times.Add(now - message.start);
    }
    m_networkBytes += from.host == to.host ? 0 : message.bytes;
    if (m_messageTable)
    {
        m_messageTable->Add(from.job,
                            from.rank,
                            to.rank,
                            from.host,
                            to.host,
                            message.bytes,
                            std::string_view(message.kind),
                            TimeStep(message.start),
                            TimeStep(now));
    }
    CheckJob(job);
    ShowProgress();
}

void
Replay::NotifyProgress(uint64_t bytes)
{
    m_progressBytes += bytes;
    m_lastProgress = Simulator::Now().GetTimeStep();
    if (m_goodput)
    {
        // A step back, so that the run's last bytes fall within its last bin.
        const auto time = std::max<Ticks>(m_lastProgress - 1, 0);
        m_goodput->Add(0, time, time, static_cast<double>(bytes));
    }
    ShowProgress();
}

void
Replay::NotifyFailure(const std::string& reason)
{
    End(Simulator::Now(), reason.empty() ? "the transport failed" : reason);
}

void
Replay::NotifyStill()
{
    const bool isDone = std::ranges::all_of(m_jobs, [](auto& job) { return job.end.has_value(); });
    const auto now = Simulator::Now();
    End(now, isDone ? "" : "deadlock at " + FormatNumber(ToSeconds(now)) + " s");
}

void
Replay::CheckJob(Running& job)
{
    if (job.unfinished == 0 && job.tally.delivered == job.tally.offered)
    {
        job.end = Simulator::Now();
        m_results->AddEvent("job-end", job.team.job->GetName());
        m_topology->NotifyJobEnd(job.team.number);
    }
}

void
Replay::ShowProgress()
{
    if (!m_progress || ++m_progressCalls % 32 != 0 ||
        std::chrono::steady_clock::now() < m_progressDue)
    {
        return;
    }
    m_progressDue = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    // A message costs about as much to simulate as a packet of this size.
    constexpr double BYTES_PER_MESSAGE = 1000;
    double all = 1;
    for (const auto& job : m_jobs)
    {
        all += job.survey.bytes + BYTES_PER_MESSAGE * job.survey.messages;
    }
    const auto bytes = m_tally.bytesDelivered - m_networkBytes + GetNetworkBytes();
    auto share =
        (static_cast<double>(bytes) + BYTES_PER_MESSAGE * static_cast<double>(m_tally.delivered)) /
        all;
    if (m_limit)
    {
        share = std::max(share, ToSeconds(Simulator::Now()) / ToSeconds(*m_limit));
    }
    m_progress(std::min(share, 1.0), Simulator::Now());
}

uint64_t
Replay::GetNetworkBytes() const
{
    return std::max(m_networkBytes, m_progressBytes);
}

Time
Replay::GetFirstStart() const
{
    return TimeStep(m_firstStart.value_or(0));
}

std::optional<Time>
Replay::GetWaitingSince() const
{
    const auto since = m_messenger.GetWaitingSince();
    return since ? std::optional(TimeStep(std::max(*since, m_lastProgress))) : std::nullopt;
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
        const auto ofJob = m_jobs.size() > 1 ? " of job " + std::to_string(job.team.number) : "";
        for (const auto& rank : job.team.ranks)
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
    if (const auto underWay = m_tally.offered - m_tally.delivered; waiting == 0)
    {
        text += ": " + std::to_string(underWay) + " messages have not arrived";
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
    ReportJobs();
    if (m_messenger.HasMended())
    {
        m_results->Warn("wildcard receives took messages that later receives needed, which stalled "
                        "the ranks until the replay mended it, so the times may be too long; a "
                        "trace that names each receive's source and tag avoids that");
    }
    const auto end = outcome.end.GetTimeStep();
    ReportRanks(end);
    if (m_goodput)
    {
        auto* table = m_results->GetTable("goodput");
        for (const auto& [bin, start, width] : m_goodput->GetBins(end))
        {
            table->Add(start, width, m_goodput->Get(0, bin));
        }
    }
}

void
Replay::ReportJobs()
{
    auto* table = m_results->GetTable("jobs");
    auto entries = Json::Array();
    double load = 0;
    double capacity = 0;
    for (const auto& [team, survey, tally, unfinished, hasStarted, end] : m_jobs)
    {
        const auto name = team.job->GetName();
        const auto start = team.job->GetStart();
        const double endSeconds = end ? ToSeconds(*end) : std::nan("");
        Json entry;
        entry["job"] = team.number;
        entry["name"] = name;
        entry["ranks"] = team.ranks.size();
        entry["hosts"] = survey.hosts;
        entry["completed"] = end.has_value();
        entry["start_s"] = start;
        entry["end_s"] = endSeconds;
        entry["duration_s"] = end ? Json(*end - start) : Json();
        entry["offered_load"] = survey.offeredLoad.value_or(std::nan(""));
        tally.Report(entry);
        entries.Append(std::move(entry));
        if (table)
        {
            table->Add(team.number,
                       name,
                       team.ranks.size(),
                       start,
                       endSeconds,
                       tally.delivered,
                       tally.bytesDelivered);
        }
        if (survey.offeredLoad)
        {
            const auto hostSeconds = (survey.seconds - survey.firstSeconds) * survey.hosts;
            capacity += hostSeconds;
            load += hostSeconds * *survey.offeredLoad;
        }
        const auto unreceived = end ? m_messenger.Forget(team.number) : 0;
        if (unreceived > 0)
        {
            m_results->Warn(std::to_string(unreceived) + " messages of job " +
                            std::to_string(team.number) + " arrived, but no rank received them");
        }
    }
    m_results->GetSummary()["offered_load"] = capacity > 0 ? Json(load / capacity) : Json();
    m_results->GetSummary()["jobs"] = std::move(entries);
}

void
Replay::ReportRanks(Ticks end)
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
    for (const auto& job : m_jobs)
    {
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
}

} // namespace ns3::photonic
