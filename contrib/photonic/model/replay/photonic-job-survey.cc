// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-survey.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

namespace
{

using enum OperationKind;

constexpr double BYTES_PER_RANK = 4500;
constexpr double BYTES_PER_PENDING_OPERATION = 380;

/// @return why an operation cannot be run, or null
const char*
FindFault(const Job& job, uint32_t rank, const Operation& operation, uint64_t lastRequest)
{
    const auto& communicators = job.GetCommunicators();
    const auto communicator = operation.communicator;
    const auto isLater = [lastRequest](uint64_t request) { return request > lastRequest; };
    if ((operation.request != 0 && !isLater(operation.request)) ||
        std::ranges::any_of(operation.requests, isLater) ||
        std::ranges::any_of(operation.after, isLater) ||
        std::ranges::any_of(operation.afterStart, isLater))
    {
        return "its requests are out of order";
    }
    if (communicator >= communicators.GetCount())
    {
        return "its communicator does not exist";
    }
    const bool sends = operation.kind == SEND || operation.kind == PUT;
    const bool receives = operation.kind == RECEIVE || operation.kind == PROBE;
    if ((sends || (receives && operation.peer != ANY_SOURCE)) &&
        static_cast<uint32_t>(operation.peer) >= job.GetHosts().size())
    {
        return "its peer is not a rank of the job";
    }
    if (operation.kind == SEND && operation.tag == ANY_TAG)
    {
        return "a send needs a tag";
    }
    if (operation.kind != COLLECTIVE)
    {
        return nullptr;
    }
    if (!communicators.FindMember(communicator, rank) ||
        (IsRooted(operation.collective) && !communicators.FindMember(communicator, operation.peer)))
    {
        return "the rank or the root is not in its communicator";
    }
    const auto size = communicators.GetSize(communicator);
    if ((!operation.counts.empty() && operation.counts.size() != size) ||
        (operation.collective == CollectiveKind::ALLTOALLV &&
         operation.receiveCounts.size() != size))
    {
        return "it needs a count for each member of its communicator";
    }
    return nullptr;
}

/// Reads a job's programs, one host's after another.
class Surveyor
{
  public:
    Surveyor(const Job& job,
             const Topology::Shape& shape,
             bool wantsDemand,
             const SurveyWatcher& watcher)
        : m_job(job),
          m_hosts(job.GetHosts()),
          m_bytesPerSecond(static_cast<double>(shape.hostRate.GetBitRate()) / 8),
          m_wantsDemand(wantsDemand),
          m_watcher(watcher),
          m_bytesTo(shape.hosts, -1)
    {
    }

    JobSurvey Run()
    {
        std::vector<uint32_t> ranks(m_hosts.size());
        std::iota(ranks.begin(), ranks.end(), 0);
        std::ranges::sort(ranks, {}, [this](auto rank) { return std::pair(m_hosts[rank], rank); });
        for (const auto rank : ranks)
        {
            ReadRank(rank);
            ++m_ranksRead;
            if (m_ranksRead == ranks.size() || m_hosts[ranks[m_ranksRead]] != m_hosts[rank])
            {
                EndHost(m_hosts[rank]);
            }
        }
        if (m_survey.bytes > 1e18)
        {
            throw InputError("workload", "sends ", m_survey.bytes, " bytes; the limit is 1e18");
        }
        if (m_isOpenLoop && m_survey.seconds > 0)
        {
            m_survey.offeredLoad =
                m_networkBytes / (m_survey.seconds * m_bytesPerSecond * m_survey.hosts);
            // What the hosts cannot send in time piles up.
            const double backlog = 1 - 1 / std::max(*m_survey.offeredLoad, 1.0);
            m_survey.memory += backlog * m_survey.messages * BYTES_PER_PENDING_OPERATION;
        }
        return std::move(m_survey);
    }

  private:
    void ReadRank(uint32_t rank)
    {
        m_program = m_job.Open(rank);
        uint64_t lastRequest = 0;
        uint64_t clock = 0;
        double busy = m_job.GetStart().GetSeconds();
        m_pending = 0;
        m_mostPending = 0;
        m_survey.memory += BYTES_PER_RANK;
        for (uint64_t count = 1; m_program->Next(m_operation); ++count)
        {
            const auto& operation = m_operation;
            if (const auto* fault = FindFault(m_job, rank, operation, lastRequest))
            {
                throw InputError("workload", "operation ", count, " of rank ", rank, ": ", fault);
            }
            lastRequest = std::max(lastRequest, operation.request);
            bool takesTime = operation.request == 0;
            if (operation.kind == SLEEP)
            {
                takesTime &= operation.picoseconds > clock;
                clock = std::max(clock, operation.picoseconds);
            }
            else if (operation.kind == COMPUTE)
            {
                takesTime &= operation.picoseconds > 0;
                busy += static_cast<double>(operation.picoseconds) * 1e-12;
            }
            else if (operation.kind == SEND || operation.kind == PUT)
            {
                AddMessage(rank, operation.peer, operation.bytes);
            }
            else if (operation.kind == COLLECTIVE)
            {
                AddCollective(rank);
            }
            m_isOpenLoop &= operation.kind == SLEEP || operation.kind == PUT;
            m_pending = takesTime ? 0 : m_pending + (operation.request != 0 ? 1 : 0);
            NotePending(m_pending);
            CountWork();
        }
        const double lastStart = static_cast<double>(clock) * 1e-12;
        m_survey.seconds = std::max(m_survey.seconds, lastStart);
        RequireTime(busy, "workload.compute_scale", "the computation of a rank");
        RequireTime(m_job.GetStart().GetSeconds() + lastStart, "workload.start", "the last flow");
    }

    void AddCollective(uint32_t rank)
    {
        CollectiveCall call;
        RoundPlan plan;
        m_job.PlanCollective(m_operation, rank, call, plan);
        while (plan.Next(m_round))
        {
            NotePending(m_pending + m_round.sends.size() + m_round.receives.size());
            for (const auto& [member, bytes] : m_round.sends)
            {
                AddMessage(rank,
                           m_job.GetCommunicators().GetRank(m_operation.communicator, member),
                           bytes);
            }
            CountWork();
        }
    }

    void AddMessage(uint32_t source, uint32_t destination, uint64_t bytes)
    {
        ++m_survey.messages;
        m_survey.bytes += static_cast<double>(bytes);
        const auto host = m_hosts[destination];
        if (host != m_hosts[source])
        {
            if (m_bytesTo[host] < 0)
            {
                m_bytesTo[host] = 0;
                m_peers.push_back(host);
                ++m_survey.pairs;
            }
            m_bytesTo[host] += static_cast<double>(bytes);
        }
    }

    void EndHost(uint32_t host)
    {
        double sent = 0;
        std::ranges::sort(m_peers);
        for (const auto peer : m_peers)
        {
            const auto bytes = std::exchange(m_bytesTo[peer], -1);
            sent += bytes;
            if (m_wantsDemand)
            {
                m_survey.demand.push_back({host, peer, bytes});
            }
        }
        m_peers.clear();
        ++m_survey.hosts;
        m_networkBytes += sent;
        RequireTime(sent / m_bytesPerSecond, "workload", "the sending of a host");
    }

    void NotePending(uint64_t pending)
    {
        if (pending > m_mostPending)
        {
            m_survey.memory +=
                static_cast<double>(pending - m_mostPending) * BYTES_PER_PENDING_OPERATION;
            m_mostPending = pending;
        }
    }

    /// Once reading has taken a while, what is read stands for the rest, so as to refuse early.
    void CountWork()
    {
        if (++m_work % (1 << 16) != 0)
        {
            return;
        }
        const auto shareOfRank = m_program->GetShareRead();
        const bool isSample = m_work > (1 << 22) && (shareOfRank || m_ranksRead >= 16);
        const auto share = [&](double ofRank) {
            return isSample ? (static_cast<double>(m_ranksRead) + ofRank) /
                                  static_cast<double>(m_hosts.size())
                            : 1;
        };
        const double work = static_cast<double>(m_work) / share(shareOfRank.value_or(1));
        if (work > MAX_OPERATIONS)
        {
            throw InputError("workload",
                             "has about ",
                             work,
                             " operations and rounds of collectives; the limit is ",
                             MAX_OPERATIONS);
        }
        if (m_watcher)
        {
            m_watcher(m_survey, share(1));
        }
    }

    static void RequireTime(double seconds, const char* key, const char* what)
    {
        if (seconds * 1e12 > MAX_PICOSECONDS)
        {
            throw InputError(key, what, " would last until ", seconds, " s; the limit is 30 days");
        }
    }

    const Job& m_job;
    const std::vector<uint32_t>& m_hosts;
    double m_bytesPerSecond;
    bool m_wantsDemand;
    const SurveyWatcher& m_watcher;
    JobSurvey m_survey;
    std::vector<double> m_bytesTo; ///< From the present host; negative where nothing goes.
    std::vector<uint32_t> m_peers; ///< Where something goes.
    std::unique_ptr<Program> m_program;
    Operation m_operation;
    Round m_round;
    size_t m_ranksRead{0};
    uint64_t m_work{0};
    uint64_t m_pending{0}; ///< Operations that the present rank has issued since it last blocked.
    uint64_t m_mostPending{0};
    double m_networkBytes{0};
    bool m_isOpenLoop{true};
};

} // namespace

JobSurvey
SurveyJob(const Job& job,
          const Topology::Shape& shape,
          bool wantsDemand,
          const SurveyWatcher& watcher)
{
    return Surveyor(job, shape, wantsDemand, watcher).Run();
}

} // namespace ns3::photonic
