// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PATTERN_H
#define PHOTONIC_PATTERN_H

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-units.h"
#include "ns3/photonic-workload.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Where a pattern writes what one rank does in one step. Messages between two ranks are received
 * in the order in which they were sent.
 */
class Script
{
  public:
    uint32_t rank{0};      ///< Whose program this is.
    uint32_t ranks{0};     ///< How many ranks the job has.
    uint32_t iteration{0}; ///< From 0.
    uint64_t step{0};      ///< Within the iteration, from 0.
    FastRandom random;     ///< The rank's own generator, which runs on from step to step.

    /// Compute for a time.
    void Compute(Time duration);
    /// Wait until this long after the previous pause ended, or the job began, unless that is past.
    void Pause(Time gap);
    /// Begin to send a message that the peer does not wait for, and go on.
    void Put(uint32_t peer, uint64_t bytes);
    /// Begin to send a message that the peer has to Receive, and go on.
    void Send(uint32_t peer, uint64_t bytes);
    /// Wait for a message from a rank, or from ANY_SOURCE.
    void Receive(int32_t peer);
    /// Wait until every Put so far has arrived and every Send has left.
    void WaitAll();
    /// Take part in a collective. The root counts within the job.
    void Collective(CollectiveKind kind,
                    uint64_t bytes,
                    uint32_t communicator = 0,
                    uint32_t root = 0);
    /// Queue a collective of all ranks behind the previous one, and go on. WaitAll covers it.
    void StartCollective(CollectiveKind kind, uint64_t bytes);
    /// The same within a communicator. @return its request, for Wait
    uint64_t StartCollective(CollectiveKind kind, uint64_t bytes, uint32_t communicator);
    /// Wait for one request.
    void Wait(uint64_t request);
    /// @return the operation that was written last in this step, to fill in more of it
    Operation& GetLast();

  private:
    friend class PatternProgram;

    /// @return a new operation at the end of the step
    Operation& Add(OperationKind kind, int32_t peer = 0, uint64_t bytes = 0);

    std::vector<Operation> m_operations; ///< Of the present step.
    uint64_t m_lastRequest{0};           ///< The newest request.
    uint64_t m_lastWaited{0};            ///< The newest request that WaitAll has covered.
    uint64_t m_lastCollective{0};        ///< The request of the newest StartCollective.
    uint64_t m_pausedUntil{0};           ///< In picoseconds after the job's start.
};

/**
 * @ingroup photonic
 * A workload made by a rule. In each iteration a rank computes and then takes the pattern's steps.
 * A subclass needs only Write, and PHOTONIC_REGISTER to give it a name.
 */
class Pattern : public Object, public Workload
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return how many ranks to use when the user leaves it open and there is room for so many
    virtual uint32_t ChooseRankCount(uint32_t room) const;

    /**
     * Fix the job's size and the random choices. Job does this before the first Open.
     * @param ranks the number of ranks
     * @param hostRate what a host can send
     * @param stream the random stream to use
     * @throws InputError
     */
    void Prepare(uint32_t ranks, DataRate hostRate, int64_t stream);

    /// Names of attributes, each with a reason.
    using Reasons = std::vector<std::pair<std::string, std::string>>;

    /// @return the attributes that the values of others leave with no effect
    virtual Reasons GetIdleAttributes() const;

    uint32_t GetRankCount() const override;
    std::unique_ptr<Program> Open(uint32_t rank) const override;
    std::string GetAlgorithm(CollectiveKind kind) const override;

  protected:
    /// Check the attributes against GetRankCount, and draw what the ranks share. @throws InputError
    virtual void Setup(FastRandom& random);
    /// @return the steps in an iteration, 1 by default; only one step at a time takes memory
    virtual uint64_t GetStepCount() const;
    /// Write one step of one rank.
    virtual void Write(Script& script) const = 0;
    /// @return how long a rank computes before an iteration's first step
    virtual Time GetLeadingCompute() const;

    /// @return what a host can send
    DataRate GetHostRate() const;
    /// @throws InputError if the job has fewer ranks
    void RequireRanks(uint32_t least) const;

    Time m_computeTime; ///< In each iteration.

  private:
    friend class PatternProgram;

    uint32_t m_iterations; ///< How often the steps are taken.
    uint32_t m_ranks{0};   ///< See Prepare.
    DataRate m_hostRate;   ///< See Prepare.
    uint64_t m_seed{0};    ///< From which the ranks' generators are seeded.
};

/**
 * @ingroup photonic
 * A pattern whose messages have one size.
 */
class SizedPattern : public Pattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  protected:
    uint64_t m_messageSize; ///< In bytes.
};

/// @return the TypeId of a pattern, to which attributes may be added
template <typename Derived, typename Parent = SizedPattern>
TypeId
MakePatternTypeId(const std::string& className)
{
    return MakeComponentTypeId<Derived, Parent>(className);
}

/// Put items in a random order, the same with every standard library.
template <typename Item>
void
ShuffleItems(std::vector<Item>& items, FastRandom& random)
{
    for (auto left = static_cast<uint32_t>(items.size()); left > 1; --left)
    {
        std::swap(items[left - 1], items[random.Below(left)]);
    }
}

} // namespace ns3::photonic

#endif // PHOTONIC_PATTERN_H
