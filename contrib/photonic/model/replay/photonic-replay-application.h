// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_REPLAY_APPLICATION_H
#define PHOTONIC_REPLAY_APPLICATION_H

#include "photonic-job.h"
#include "photonic-messenger.h"
#include "photonic-timeline.h"

#include "ns3/application.h"
#include "ns3/traced-callback.h"

namespace ns3::photonic
{

namespace detail
{
class JobUsage;
} // namespace detail

/**
 * @ingroup photonic
 * Runs one rank's program on its host. It is causal: whatever delays a message delays everything
 * that waits for it. Replay creates one for each rank.
 */
class ReplayApplication : public Application, public Endpoint
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// The signature of the trace sources, whose argument is the rank.
    using RankCallback = void (*)(uint32_t rank);

    /// What the ranks of a job share. It has to outlive the run.
    struct Team
    {
        Ptr<const Job> job;                        ///< Prepared and placed.
        uint32_t number{0};                        ///< The job's number.
        Messenger* messenger{nullptr};             ///< Carries the messages.
        std::vector<Ptr<ReplayApplication>> ranks; ///< By rank.
        uint32_t timelineSpans{0};                 ///< See Timeline::Begin.
        std::shared_ptr<detail::JobUsage> usage{}; ///< Null if it is not reported.
    };

    /// Make this a rank of a job.
    void Join(const Team& team, uint32_t number);

    /// @return when the rank began, if it has
    std::optional<Ticks> GetBegin() const;
    /// @return when all its operations were complete, if they are
    std::optional<Ticks> GetEnd() const;
    /// @return its states up to its end, or up to the time given if it is still running
    const Timeline& CloseTimeline(Ticks now);
    /// @return what an unfinished rank is doing, such as "waits in MPI_Recv (record 7) for ..."
    std::string Describe() const;
    /// @return whether it has a send pending that a higher eager limit would let go
    bool WaitsForEagerLimit() const;

    void NotifyComplete(uint32_t token) override;
    void Resume() override;

  private:
    /// What only some tasks need.
    struct Detail
    {
        std::vector<uint64_t> requests;     ///< See Operation.
        std::vector<uint32_t> startWaiters; ///< The tasks that wait for this one to start.
        CollectiveCall call;                ///< For a collective.
        RoundPlan plan;                     ///< Its rounds.
        Ticks begin{0};                     ///< When it started.
    };

    /// An operation, or one message of a collective, from its issue to its completion.
    struct Task
    {
        uint64_t request{0};            ///< See Operation.
        uint64_t amount{0};             ///< Its bytes or picoseconds, or the requests it needs.
        uint64_t record{0};             ///< See Operation.
        int32_t peer{0};                ///< See Operation.
        int32_t tag{0};                 ///< See Operation.
        uint32_t channel{0};            ///< Its communicator.
        uint32_t lane{0};               ///< See Operation.
        uint32_t pending{0};            ///< What must yet happen for it to start, or to go on.
        uint32_t parent{NO_SLOT};       ///< The collective that it is a message of.
        uint16_t call{0};               ///< See Operation.
        OperationKind kind{};           ///< See Operation.
        SendMode mode{};                ///< See Operation.
        bool hasStarted{false};         ///< Whether its dependencies are met.
        bool isCancelled{false};        ///< Whether a CANCEL came before its start.
        bool usesLane{false};           ///< See Operation.
        bool isQueued{false};           ///< Whether it waits for its turn on its lane.
        bool followsStart{false};       ///< Whether it is yet to start after another's start.
        std::vector<uint32_t> waiters;  ///< The tasks that wait for it to complete.
        std::unique_ptr<Detail> detail; ///< Null until it is needed.

        Detail& GetDetail();          ///< @return the detail, created if need be
        Envelope GetEnvelope() const; ///< @return what a receive or probe asks for
    };

    /// A processor's latest stretch of computations.
    struct Lane
    {
        Ticks begin{0}; ///< When the first began.
        Ticks end{0};   ///< When the last will end.
    };

    void StartApplication() override;
    void DoDispose() override;

    /// Charge the time since the rank last moved to the communicator that it waited for.
    void ChargeWait();
    /// Make a task of the program's next operation.
    void Issue();
    /// Have a task come up again when its lane is free. @return false if it need not wait
    bool QueueForLane(uint32_t slot);
    /// Begin a task whose dependencies are met.
    void Start(uint32_t slot);
    void StartSend(uint32_t slot);   ///< @param slot a SEND or PUT
    void StartWait(uint32_t slot);   ///< @param slot a WAIT
    void StartCancel(uint32_t slot); ///< @param slot a CANCEL
    void StartRound(uint32_t slot);  ///< @param slot a COLLECTIVE
    /// Note that one of the things that a task waits for has happened.
    void Satisfy(uint32_t slot);
    /// Release a complete task and what waits for it.
    void Finish(uint32_t slot);
    /// @return the task of a request, or null if it is complete
    Task* Find(uint64_t request);
    /// @return what a task waits for
    std::string DescribeNeed(const Task& task) const;

    const Team* m_team{nullptr};                       ///< The job.
    std::unique_ptr<Program> m_program;                ///< Null before the start and at its end.
    Operation m_operation;                             ///< The latest that was read.
    Round m_round;                                     ///< The latest of any collective.
    Slots<Task> m_tasks;                               ///< Issued and not complete.
    std::unordered_map<uint64_t, uint32_t> m_requests; ///< Those of them that have a request.
    std::vector<uint32_t> m_due;                       ///< To start, or to finish if started.
    uint32_t m_blocker{NO_SLOT};                       ///< The task that the program waits for.
    uint32_t m_computing{0};                           ///< Computations under way.
    std::map<uint32_t, Lane> m_lanes;                  ///< By number.
    std::map<uint32_t, uint32_t> m_collectives;        ///< How many each communicator has had.
    Timeline m_timeline;                               ///< Its states.
    std::optional<Ticks> m_waitingSince;               ///< If it waits, and its waits are charged.
    std::optional<Ticks> m_begin;                      ///< See GetBegin.
    std::optional<Ticks> m_end;                        ///< See GetEnd.
    TracedCallback<uint32_t> m_startedTrace;           ///< Fired at the beginning.
    TracedCallback<uint32_t> m_finishedTrace;          ///< Fired at the end.
};

} // namespace ns3::photonic

#endif // PHOTONIC_REPLAY_APPLICATION_H
