// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-warnings.h"

#include <algorithm>
#include <set>
#include <sstream>

namespace ns3::photonic::detail
{

namespace
{

bool
IsAttributeSet(const Object& object, const std::string& attribute)
{
    TypeId::AttributeInformation info;
    if (!object.GetInstanceTypeId().LookupAttributeByName(attribute, &info))
    {
        return false;
    }
    const auto value = info.checker->Create();
    return info.accessor->Get(&object, *value) && !IsDefault(info, *value);
}

} // namespace

JobWarnings::JobWarnings(bool isMix, bool usesEstimates)
    : m_isMix(isMix),
      m_usesEstimates(usesEstimates)
{
}

void
JobWarnings::Add(size_t number, const Job& job, const JobSurvey& survey)
{
    constexpr double NEARLY_IDLE = 0.01;
    m_jobs[number] = &job;
    m_messages += survey.messages;
    m_localMessages += survey.localMessages;
    std::ostringstream warning;
    warning.precision(2);
    if (survey.messages == 0 && !job.RunsPattern())
    {
        warning << "the trace of job " << number << " sends nothing";
    }
    else if (survey.offeredLoad.value_or(1) < NEARLY_IDLE)
    {
        warning << "job " << number << " offers only " << 100 * *survey.offeredLoad
                << "% of its hosts' rate, so the network is nearly idle; lower "
                   "workload.time_scale or raise workload.size_scale to load it";
    }
    if (!warning.view().empty())
    {
        m_warnings.push_back(warning.str());
    }
    AddIdle(number, job, survey);
}

void
JobWarnings::AddIdle(size_t number, const Job& job, const JobSurvey& survey)
{
    const auto note = [&](bool isIdle, const std::string& attribute, const std::string& why) {
        if (isIdle)
        {
            m_idle[attribute].push_back({number, &job, why});
        }
    };
    static const std::set<std::string> unfragmented{"linear", "random", "packed", "recorded"};
    const char* const notLocal = "no message stays within a host";
    note(!survey.computes, "ComputeScale", "the job does not compute");
    note(!survey.sleeps, "TimeScale", "the job has no flows with start times");
    note(survey.bytes == 0 && job.m_sizeScale > 0, "SizeScale", "the job sends no bytes");
    note(!job.GetWorkload().UsesRendezvous(),
         "EagerLimit",
         "only MPI traces and GOAL schedules wait for a receive before they send");
    note(survey.localMessages == 0, "LocalDelay", notLocal);
    note(survey.localMessages == 0, "LocalRate", notLocal);
    note(job.m_isPinned || unfragmented.contains(job.m_placement),
         "FragmentSize",
         "only the fragmented placement reads it");
    // Flows that are drawn from a distribution take their rate from it.
    note(job.m_isPinned && (job.RunsPattern() || !survey.sleeps),
         "RanksPerHost",
         "the placement file gives every rank its host");
    note(!m_isMix, "Share", "it needs scheduler.jobs or scheduler.log");
    note(m_isMix, "Start", "a stream has its own times of submission");
    note(!m_usesEstimates, "TimeEstimate", "only backfilling reads it");
    note(!job.RunsPattern(), "Pattern", "the trace takes its place");
    static const std::set<std::string> serverless{"",
                                                  "mpich",
                                                  "linear",
                                                  "binomial",
                                                  "scatter-allgather",
                                                  "recursive-doubling",
                                                  "recursive-halving",
                                                  "rabenseifner",
                                                  "ring",
                                                  "pairwise",
                                                  "bruck",
                                                  "direct",
                                                  "chain"};
    bool readsServers = false;
    for (size_t index = 0; index < COLLECTIVE_KINDS; ++index)
    {
        const auto kind = static_cast<CollectiveKind>(index);
        const auto& given = job.m_algorithms[index];
        readsServers |=
            survey.collectives[index] &&
            !serverless.contains(given == "auto" ? job.GetWorkload().GetAlgorithm(kind) : given);
        note(!survey.collectives[index],
             GetAlgorithmAttribute(kind),
             std::string("the job calls no ") + GetCollectiveName(kind));
    }
    note(!readsServers, "RanksPerServer", "no collective of the job goes by servers");

    auto reasons = job.m_pattern->GetIdleAttributes();
    if (m_isMix && IsAttributeSet(*job.m_pattern, "ComputeTime"))
    {
        reasons.emplace_back("Iterations", "a stream's job repeats compute_time for its run time");
    }
    if (!job.RunsPattern())
    {
        reasons.clear();
        for (auto type = job.m_pattern->GetInstanceTypeId(); type.HasParent();
             type = type.GetParent())
        {
            for (size_t i = 0; i < type.GetAttributeN(); ++i)
            {
                reasons.emplace_back(type.GetAttribute(i).name, "the job replays a trace");
            }
        }
    }
    for (const auto& [attribute, why] : reasons)
    {
        m_idle[attribute].push_back({number, PeekPointer(job.m_pattern), why});
    }
}

bool
JobWarnings::TakesEffect(const std::string& attribute, const std::vector<Idle>& idle) const
{
    return std::ranges::any_of(m_jobs, [&](const auto& entry) {
        const auto& [number, job] = entry;
        return !std::ranges::binary_search(idle, number, {}, &Idle::job) &&
               (IsAttributeSet(*job, attribute) || IsAttributeSet(*job->m_pattern, attribute));
    });
}

void
JobWarnings::Give(Results& results) const
{
    if (m_messages == m_localMessages)
    {
        results.Warn(std::string("the workload sends nothing") +
                     (m_messages > 0 ? " between hosts" : "") +
                     ", so the results say nothing about the network");
    }
    if (m_messages > 0)
    {
        std::ranges::for_each(m_warnings, [&](const auto& warning) { results.Warn(warning); });
    }
    // One change may set a key in every job, so it is enough that one of them reads it.
    for (const auto& [attribute, idle] : m_idle)
    {
        const auto& name = attribute;
        const auto set = std::ranges::find_if(idle, [&](auto& each) {
            return IsAttributeSet(*each.owner, name);
        });
        if (set == idle.end() ? idle.size() == m_jobs.size() : !TakesEffect(name, idle))
        {
            const auto& [job, owner, why] = set == idle.end() ? idle.front() : *set;
            results.WarnIfSet(*owner,
                              {name},
                              why +
                                  (m_jobs.size() > 1 ? " (job " + std::to_string(job) + ")" : ""));
        }
    }
}

} // namespace ns3::photonic::detail
