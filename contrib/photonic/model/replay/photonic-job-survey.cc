// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-survey.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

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

/// @return the envelope of a SEND, as its receiver sees it, or of a RECEIVE
Envelope
GetEnvelope(const Operation& operation, uint32_t rank)
{
    const auto source = operation.kind == SEND ? static_cast<int32_t>(rank) : operation.peer;
    return {2 * operation.communicator, source, operation.tag};
}

/// Read a job through again, to find what the wildcard receives of some ranks must leave alone.
std::map<uint32_t, SpareMessages>
FindSpareMessages(const Job& job, const std::vector<uint32_t>& choosers)
{
    struct Post
    {
        EnvelopeCounts messages;
        EnvelopeCounts receives;
    };

    std::unordered_map<uint32_t, Post> posts;
    std::ranges::for_each(choosers, [&](auto rank) { posts.try_emplace(rank); });
    Operation operation;
    for (uint32_t rank = 0; !posts.empty() && rank < job.GetHosts().size(); ++rank)
    {
        for (const auto program = job.Open(rank); program->Next(operation);)
        {
            const bool sends = operation.kind == SEND;
            if (const auto post = posts.find(sends ? operation.peer : rank);
                post != posts.end() && (sends || operation.kind == RECEIVE))
            {
                auto& counts = sends ? post->second.messages : post->second.receives;
                ++counts[GetEnvelope(operation, rank)];
            }
        }
    }
    std::map<uint32_t, SpareMessages> spare;
    for (const auto& [rank, post] : posts)
    {
        spare[rank] = CountSpareMessages(post.messages, post.receives);
    }
    return spare;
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
          m_shape(shape),
          m_wantsDemand(wantsDemand),
          m_watcher(watcher)
    {
    }

    JobSurvey Run()
    {
        std::vector<uint32_t> ranks(m_hosts.size());
        std::iota(ranks.begin(), ranks.end(), 0);
        std::ranges::sort(ranks, {}, [this](auto rank) { return std::pair(m_hosts[rank], rank); });
        m_places.resize(ranks.size());
        for (const auto rank : ranks)
        {
            if (m_usedHosts.empty() || m_usedHosts.back() != m_hosts[rank])
            {
                m_usedHosts.push_back(m_hosts[rank]);
            }
            m_places[rank] = m_usedHosts.size() - 1;
        }
        m_bytesTo.assign(m_usedHosts.size(), -1);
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
        m_survey.shareRead = 1;
        m_survey.spareMessages = FindSpareMessages(m_job, m_choosers);
        // A pattern's random arrivals are drawn from the job's start on.
        if (m_isOpenLoop && m_survey.messages > 0 && !m_job.RunsPattern())
        {
            m_survey.firstSeconds = static_cast<double>(m_firstFlow) * 1e-12;
        }
        if (const auto seconds = m_survey.seconds - m_survey.firstSeconds;
            m_isOpenLoop && seconds > 0)
        {
            const double meanRate = m_bytesPerSecond / m_survey.hosts;
            m_survey.offeredLoad = m_survey.networkBytes / (seconds * meanRate * m_survey.hosts);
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
        double firstLane = 0;
        const auto earlierMessages = m_survey.messages;
        uint32_t receiveForms = 0;
        bool cancels = false;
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
                m_survey.sleeps = true;
            }
            else if (operation.kind == COMPUTE)
            {
                takesTime &= operation.picoseconds > 0;
                const auto seconds = static_cast<double>(operation.picoseconds) * 1e-12;
                busy += seconds;
                firstLane += operation.lane == 0 ? seconds : 0;
                m_survey.computes = true;
            }
            else if (operation.kind == PUT ||
                     (operation.kind == SEND && operation.mode != SendMode::SIGNAL))
            {
                AddMessage(rank, operation.peer, operation.bytes);
                m_firstFlow = std::min(m_firstFlow, clock);
            }
            else if (operation.kind == RECEIVE)
            {
                receiveForms |=
                    1U << (2 * (operation.peer == ANY_SOURCE) + (operation.tag == ANY_TAG));
            }
            else if (operation.kind == COLLECTIVE)
            {
                AddCollective(rank);
            }
            cancels |= operation.kind == CANCEL;
            m_isOpenLoop &=
                (operation.kind == SLEEP || operation.kind == PUT) && operation.after.empty();
            m_pending = takesTime ? 0 : m_pending + (operation.request != 0 ? 1 : 0);
            NotePending(m_pending);
            CountWork();
        }
        // A receive that may be cancelled has no claim to a message.
        if (std::popcount(receiveForms) > 1 && !cancels)
        {
            m_choosers.push_back(rank);
        }
        m_survey.computeSeconds = std::max(m_survey.computeSeconds, firstLane);
        m_survey.mostMessages =
            std::max(m_survey.mostMessages,
                     static_cast<uint64_t>(m_survey.messages - earlierMessages));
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
        m_survey.collectives.set(static_cast<size_t>(call.kind));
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
        const auto place = m_places[destination];
        if (place == m_places[source])
        {
            ++m_survey.localMessages;
            return;
        }
        if (m_bytesTo[place] < 0)
        {
            m_bytesTo[place] = 0;
            m_peers.push_back(place);
            ++m_survey.pairs;
        }
        m_bytesTo[place] += static_cast<double>(bytes);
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
                m_survey.demand.push_back({host, m_usedHosts[peer], bytes});
            }
        }
        m_peers.clear();
        const auto rate = static_cast<double>(m_shape.GetHostRate(host).GetBitRate()) / 8;
        m_bytesPerSecond += rate;
        ++m_survey.hosts;
        m_survey.networkBytes += sent;
        m_survey.sendSeconds = std::max(m_survey.sendSeconds, sent / rate);
        RequireTime(sent / rate, "workload", "the sending of a host");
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
            m_survey.shareRead =
                (static_cast<double>(m_ranksRead) + 1) / static_cast<double>(m_hosts.size());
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
    const Topology::Shape& m_shape;
    double m_bytesPerSecond{0}; ///< Of the hosts that are read.
    bool m_wantsDemand;
    const SurveyWatcher& m_watcher;
    JobSurvey m_survey;
    std::vector<uint32_t> m_usedHosts; ///< In ascending order.
    std::vector<uint32_t> m_places;    ///< By rank, its host's place among those.
    std::vector<double> m_bytesTo;     ///< From the present host, by place; negative for nothing.
    std::vector<uint32_t> m_peers;     ///< The places to which something goes.
    std::vector<uint32_t> m_choosers;  ///< The ranks whose wildcards compete with other receives.
    std::unique_ptr<Program> m_program;
    Operation m_operation;
    Round m_round;
    size_t m_ranksRead{0};
    uint64_t m_work{0};
    uint64_t m_pending{0}; ///< Operations that the present rank has issued since it last blocked.
    uint64_t m_mostPending{0};
    uint64_t m_firstFlow{UINT64_MAX};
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
