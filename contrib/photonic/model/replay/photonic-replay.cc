// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-replay.h"

#include "detail/photonic-job-usage.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicReplay");

Replay::Replay(Ptr<Topology> topology, Carrier& carrier)
    : m_topology(topology),
      m_results(topology->GetResults()),
      m_messenger(carrier, *this),
      m_carrier(carrier),
      m_shape(topology->GetShape()),
      m_warmUp(m_results->GetWarmUp().GetTimeStep())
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
    const auto ranks = static_cast<uint32_t>(job->GetHosts().size());
    m_records.push_back({job->GetName(), ranks, survey.hosts, job->GetStart(), job->GetStart()});
    m_jobs.emplace_back();
    m_ranksInAllJobs = ranksInAllJobs;
    for (const auto& rank : CreateRanks(m_jobs.size() - 1, job, survey).team.ranks)
    {
        m_topology->GetHosts().Get(rank->host)->AddApplication(rank);
    }
}

void
Replay::StartJob(uint32_t number, uint32_t entry, Ptr<const Job> job, const JobSurvey& survey)
{
    m_records[number].start = Simulator::Now();
    m_records[number].hosts = survey.hosts;
    auto& running = CreateRanks(number, job, survey);
    for (const auto& rank : running.team.ranks)
    {
        const auto node = m_topology->GetHosts().Get(rank->host);
        rank->listedJob = entry;
        rank->SetNode(node);
        rank->SetStartTime(Time());
        Simulator::ScheduleWithContext(node->GetId(), Time(), &Object::Initialize, rank);
    }
    // At once, so that a controller hears of it together with the end that made room for it.
    Begin(running);
}

Replay::Running&
Replay::CreateRanks(uint32_t number, Ptr<const Job> job, const JobSurvey& survey)
{
    auto& running = *(m_jobs[number] = std::make_unique<Running>());
    auto& team = running.team;
    team.job = job;
    team.number = number;
    team.messenger = &m_messenger;
    team.usage = m_listsJobs ? std::make_shared<detail::JobUsage>(*job) : nullptr;
    if (m_results->GetOptions().timeline)
    {
        team.timelineSpans = 2 * std::clamp<uint64_t>((1 << 16) / m_ranksInAllJobs, 8, 2048);
    }
    running.survey = survey;
    running.unfinished = job->GetHosts().size();
    MeasureSpread(job->GetHosts(), m_records[number]);

    const Callback<void, uint32_t> started([this, &running](uint32_t) { Begin(running); });
    const Callback<void, uint32_t> finished([this, &running](uint32_t) {
        --running.unfinished;
        CheckJob(running);
    });
    while (team.ranks.size() < running.unfinished)
    {
        const auto rank = CreateObject<ReplayApplication>();
        rank->Join(team, team.ranks.size());
        rank->TraceConnectWithoutContext("Started", started);
        rank->TraceConnectWithoutContext("Finished", finished);
        team.ranks.push_back(rank);
    }
    for (auto& [rank, spare] : std::exchange(running.survey.spareMessages, {}))
    {
        team.ranks[rank]->matcher.Reserve(std::move(spare));
    }
    return running;
}

void
Replay::Begin(Running& job)
{
    if (std::exchange(job.hasStarted, true))
    {
        return;
    }
    const auto number = job.team.number;
    NS_LOG_INFO("job " << number << " begins");
    if (!m_firstStart && (job.team.job->RunsPattern() || job.survey.computes || !job.survey.sleeps))
    {
        m_firstStart = Simulator::Now().GetTimeStep();
    }
    m_results->AddEvent("job-start", m_records[number].name);
    if (m_jobStarted)
    {
        m_jobStarted(number);
    }
    m_topology->NotifyJobStart(number);
}

void
Replay::Retire(uint32_t number)
{
    const auto job = std::move(m_jobs[number]);
    ReportJob(*job, Simulator::Now().GetTimeStep());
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
    if (const auto failure = m_topology->GetFirstLastingFailure())
    {
        m_cutWatch = Simulator::Schedule(*failure, &Replay::WatchForCut, this, *failure, Time());
    }
    Simulator::Run();
    m_cutWatch.Cancel();
    alarm.Cancel();
    if (!m_outcome)
    {
        stall();
    }
    if (!m_outcome->completed)
    {
        if (const auto cut = ExplainCut(); !cut.empty() && cut != m_outcome->reason)
        {
            m_outcome->reason = cut + "; " + m_outcome->reason;
        }
        m_outcome->reason += DescribeWaiting();
    }
    return *m_outcome;
}

void
Replay::End(Time time, const std::string& cause)
{
    if (!m_outcome)
    {
        NS_LOG_INFO("the run ends: " << (cause.empty() ? "all is complete" : cause));
        m_outcome = {cause.empty(), time, cause};
        Simulator::Stop();
    }
}

void
Replay::WatchForCut(Time failure, Time interval)
{
    const auto now = Simulator::Now();
    const auto since = GetWaitingSince();
    const bool isStuck = Simulator::IsFinished();
    if (since && interval.IsStrictlyPositive() && now - *since >= interval)
    {
        if (const auto cut = ExplainCut(); !cut.empty())
        {
            End(now, cut);
        }
    }
    // The looks grow rarer, so that they cost nothing in a long run.
    interval = std::max(
        {MilliSeconds(1), 4 * m_shape.baseRoundTrip, TimeStep((now - failure).GetTimeStep() / 8)});
    if (!isStuck && now < Days(30))
    {
        m_cutWatch = Simulator::Schedule(interval, &Replay::WatchForCut, this, failure, interval);
    }
}

std::string
Replay::ExplainCut() const
{
    return m_messenger.AskOfTransfers(
        [this](uint32_t from, uint32_t to) { return m_topology->ExplainCut(from, to); });
}

Ticks
Replay::GetIdealTime(const Message& message) const
{
    const auto& sender = *message.source;
    // A rendezvous sends an empty message each way first.
    const int handshakes = message.protocol == MessageProtocol::RENDEZVOUS ? 2 : 0;
    if (sender.host == message.destination->host)
    {
        return (1 + handshakes) * sender.localCost.delay + sender.localCost.clock(message.bytes);
    }
    const auto path = m_topology->GetIdlePath(sender.host, message.destination->host);
    const auto framing = m_carrier.GetJobFraming(sender.job);
    // All packets pass the slowest link one after another, and the other links each store one.
    const auto cross = [&](uint64_t bytes) {
        const auto packets =
            framing.payload > 0 && bytes > 0 ? (bytes - 1) / framing.payload + 1 : 1;
        const auto all = static_cast<double>(bytes + packets * framing.overhead);
        const auto first =
            static_cast<double>(std::min<uint64_t>(bytes, framing.payload) + framing.overhead);
        const double seconds = 8 * (all / path.bottleneckBps + first * path.otherSecondsPerBit);
        return path.latency.GetTimeStep() + std::llround(seconds * m_ticksPerSecond);
    };
    return cross(message.bytes) + (handshakes > 0 ? handshakes * cross(0) : 0);
}

void
Replay::NotifyOffered(const Message& message)
{
    m_firstStart = m_firstStart.value_or(message.start);
    for (auto* tally : {&m_tally, &m_jobs[message.source->job]->tally})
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
    const auto time = now - message.start;
    const auto ideal = GetIdealTime(message);
    const bool hasSlowdown = from.host != to.host && ideal > 0;
    const double slowdown =
        hasSlowdown ? static_cast<double>(time) / static_cast<double>(ideal) : NAN;
    const bool isWarm = message.start - m_firstStart.value_or(0) >= m_warmUp;
    auto& job = *m_jobs[from.job];
    for (auto* tally : {&m_tally, &job.tally})
    {
        ++tally->delivered;
        tally->bytesDelivered += message.bytes;
        if (isWarm)
        {
            tally->times.Add(time);
        }
    }
    if (isWarm && hasSlowdown)
    {
        m_slowdowns.Add(std::llround(std::min(slowdown, 1e12) * SLOWDOWN_UNIT));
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
                            TimeStep(now),
                            TimeStep(ideal),
                            slowdown);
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
    const bool isDone = m_endedJobs == m_records.size();
    const auto now = Simulator::Now();
    End(now, isDone ? "" : "deadlock at " + FormatNumber(ToSeconds(now)) + " s");
}

void
Replay::CheckJob(Running& job)
{
    if (job.unfinished == 0 && job.tally.delivered == job.tally.offered)
    {
        const auto number = job.team.number;
        NS_LOG_INFO("job " << number << " is complete");
        m_records[number].end = Simulator::Now();
        ++m_endedJobs;
        m_results->AddEvent("job-end", m_records[number].name);
        if (m_jobEnded)
        {
            m_jobEnded(number);
        }
        m_topology->NotifyJobEnd(number);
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
    const auto weigh = [](auto bytes, auto messages) {
        return static_cast<double>(bytes) + BYTES_PER_MESSAGE * static_cast<double>(messages);
    };
    double all = 1;
    auto jobs = static_cast<double>(m_endedJobs);
    for (const auto& job : m_jobs)
    {
        if (job && !m_records[job->team.number].end)
        {
            const auto work = weigh(job->survey.bytes, job->survey.messages) + 1;
            jobs += weigh(job->tally.bytesDelivered, job->tally.delivered) / work;
        }
        all += job ? weigh(job->survey.bytes, job->survey.messages) : 0;
    }
    const auto done =
        weigh(m_tally.bytesDelivered - m_networkBytes + GetNetworkBytes(), m_tally.delivered);
    // Jobs in a queue are not surveyed before they start, so each counts alike.
    auto share = m_hasQueue ? jobs / static_cast<double>(m_records.size()) : done / all;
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

} // namespace ns3::photonic
