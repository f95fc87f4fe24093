// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-pattern.h"

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-collective-rounds.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Pattern);
NS_OBJECT_ENSURE_REGISTERED(SizedPattern);

Operation&
Script::Add(OperationKind kind, int32_t peer, uint64_t bytes)
{
    auto& operation = m_operations.emplace_back();
    operation.kind = kind;
    operation.peer = peer;
    operation.bytes = bytes;
    return operation;
}

void
Script::Compute(Time duration)
{
    if (duration.IsStrictlyPositive())
    {
        Add(OperationKind::COMPUTE).picoseconds = duration.GetPicoSeconds();
    }
}

void
Script::Pause(Time gap)
{
    // Stopping short of overflow leaves Job a time to refuse.
    m_pausedUntil = std::min<uint64_t>(m_pausedUntil + gap.GetPicoSeconds(), INT64_MAX);
    Add(OperationKind::SLEEP).picoseconds = m_pausedUntil;
}

void
Script::Put(uint32_t peer, uint64_t bytes)
{
    Add(OperationKind::PUT, peer, bytes).request = ++m_lastRequest;
}

void
Script::Send(uint32_t peer, uint64_t bytes)
{
    Add(OperationKind::SEND, peer, bytes).request = ++m_lastRequest;
}

void
Script::Receive(int32_t peer)
{
    Add(OperationKind::RECEIVE, peer);
}

void
Script::WaitAll()
{
    auto& requests = Add(OperationKind::WAIT).requests;
    while (m_lastWaited < m_lastRequest)
    {
        requests.push_back(++m_lastWaited);
    }
}

void
Script::Collective(CollectiveKind kind, uint64_t bytes, uint32_t communicator, uint32_t root)
{
    auto& operation = Add(OperationKind::COLLECTIVE, root, bytes);
    operation.collective = kind;
    operation.communicator = communicator;
}

void
Script::StartCollective(CollectiveKind kind, uint64_t bytes)
{
    StartCollective(kind, bytes, 0);
}

void
Script::Wait(uint64_t request)
{
    Add(OperationKind::WAIT).requests = {request};
}

Operation&
Script::GetLast()
{
    return m_operations.back();
}

uint64_t
Script::StartCollective(CollectiveKind kind, uint64_t bytes, uint32_t communicator)
{
    Collective(kind, bytes, communicator);
    auto& operation = m_operations.back();
    if (m_lastCollective != 0)
    {
        operation.after = {m_lastCollective};
    }
    return operation.request = m_lastCollective = ++m_lastRequest;
}

/// Has a pattern write a rank's steps as they are needed.
class PatternProgram : public Program
{
  public:
    PatternProgram(const Pattern& pattern, uint32_t rank)
        : m_pattern(&pattern),
          m_steps(pattern.GetStepCount())
    {
        m_script.rank = rank;
        m_script.ranks = pattern.m_ranks;
        m_script.random = FastRandom(Mix(pattern.m_seed + rank));
    }

    bool Next(Operation& operation) override
    {
        while (m_next == m_script.m_operations.size())
        {
            if (m_script.iteration == m_pattern->m_iterations)
            {
                return false;
            }
            WriteStep();
        }
        operation = std::move(m_script.m_operations[m_next++]);
        return true;
    }

    std::optional<double> GetShareRead() const override
    {
        const auto steps = static_cast<double>(std::max<uint64_t>(m_steps, 1));
        return (m_script.iteration + static_cast<double>(m_script.step) / steps) /
               m_pattern->m_iterations;
    }

  private:
    void WriteStep()
    {
        m_script.m_operations.clear();
        m_next = 0;
        if (m_script.step == 0)
        {
            m_script.Compute(m_pattern->GetLeadingCompute());
        }
        if (m_script.step < m_steps)
        {
            m_pattern->Write(m_script);
        }
        if (++m_script.step >= m_steps)
        {
            m_script.step = 0;
            ++m_script.iteration;
        }
    }

    Ptr<const Pattern> m_pattern;
    uint64_t m_steps;
    Script m_script;
    size_t m_next{0};
};

TypeId
Pattern::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::Pattern")
                            .SetParent<Object>()
                            .SetGroupName("Photonic")
                            .AddAttribute("Iterations",
                                          "How many times each rank goes through the pattern.",
                                          UintegerValue(1),
                                          MakeUintegerAccessor(&Pattern::m_iterations),
                                          MakeUintegerChecker<uint32_t>(1, 1'000'000'000))
                            .AddAttribute("ComputeTime",
                                          "How long each rank computes in each iteration.",
                                          TimeValue(Seconds(0)),
                                          MakeTimeAccessor(&Pattern::m_computeTime),
                                          MakeTimeChecker(Seconds(0), Hours(24)));
    return tid;
}

uint32_t
Pattern::ChooseRankCount(uint32_t room) const
{
    return room;
}

void
Pattern::Prepare(uint32_t ranks, DataRate hostRate, int64_t stream)
{
    m_ranks = ranks;
    m_hostRate = hostRate;
    FastRandom random;
    random.SetStream(stream);
    m_seed = random.Next();
    Setup(random);
    const double steps = static_cast<double>(std::max<uint64_t>(GetStepCount(), 1)) * m_iterations;
    if (steps * ranks > MAX_OPERATIONS)
    {
        throw InputError("workload.pattern",
                         ranks,
                         " ranks of ",
                         steps,
                         " steps each are more than the limit of ",
                         MAX_OPERATIONS,
                         " operations");
    }
}

Pattern::Reasons
Pattern::GetIdleAttributes() const
{
    return {};
}

uint32_t
Pattern::GetRankCount() const
{
    return m_ranks;
}

std::unique_ptr<Program>
Pattern::Open(uint32_t rank) const
{
    return std::make_unique<PatternProgram>(*this, rank);
}

std::string
Pattern::GetAlgorithm(CollectiveKind kind) const
{
    return ChooseAlgorithm({.kind = kind, .size = std::max(m_ranks, 1U)});
}

void
Pattern::Setup(FastRandom&)
{
}

uint64_t
Pattern::GetStepCount() const
{
    return 1;
}

Time
Pattern::GetLeadingCompute() const
{
    return m_computeTime;
}

DataRate
Pattern::GetHostRate() const
{
    return m_hostRate;
}

void
Pattern::RequireRanks(uint32_t least) const
{
    if (m_ranks < least)
    {
        throw InputError("workload.ranks", "the pattern needs at least ", least, ", not ", m_ranks);
    }
}

TypeId
SizedPattern::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::SizedPattern")
                            .SetParent<Pattern>()
                            .SetGroupName("Photonic")
                            .AddAttribute("MessageSize",
                                          "The size of each of the pattern's messages.",
                                          UintegerValue(1'000'000),
                                          MakeUintegerAccessor(&SizedPattern::m_messageSize),
                                          MakeBytesChecker(0, 1'000'000'000'000));
    return tid;
}

} // namespace ns3::photonic
