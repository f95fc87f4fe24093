// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DISPATCHER_H
#define PHOTONIC_DISPATCHER_H

#include "photonic-job-stream.h"

namespace ns3::photonic::detail
{

/// The queue as it runs: it submits a stream's jobs, starts those that the policy chooses, and
/// takes their hosts back when they end.
class Dispatcher : private JobQueue
{
  public:
    /// All four have to outlive the run.
    Dispatcher(JobStream& stream, SchedulingPolicy& policy, Ptr<Topology> topology, Replay& replay);

    /// Write the figures of the queue and of the machine's use. @param end when the run ended
    void Report(Time end);

  private:
    const std::deque<QueuedJob>& GetWaiting() const override;
    const std::map<uint32_t, QueuedJob>& GetRunning() const override;
    uint32_t CountFreeHosts() const override;
    bool TryStart(size_t place) override;

    /// Queue the jobs whose time has come, and await the next.
    void Admit();
    /// A job has ended now.
    void Release(uint32_t number);
    /// Ask the policy once the events of this instant are over.
    void RequestPass();
    /// Drop the jobs that have ended, and ask the policy.
    void Pass();
    /// Add a row to the table of the machine's use.
    void RecordUse();

    JobStream& m_stream;                     ///< The jobs.
    SchedulingPolicy& m_policy;              ///< Chooses among them.
    Ptr<Topology> m_topology;                ///< The network.
    Topology::Shape m_shape;                 ///< Its shape.
    Replay& m_replay;                        ///< Runs the jobs.
    std::vector<uint32_t> m_order;           ///< The jobs, by their submission.
    size_t m_submitted{0};                   ///< How many of them are.
    std::deque<QueuedJob> m_waiting;         ///< See JobQueue.
    std::map<uint32_t, QueuedJob> m_running; ///< See JobQueue.
    std::vector<uint32_t> m_ended;           ///< Since the last pass.
    std::vector<bool> m_isTaken;             ///< By host.
    uint32_t m_freeHosts;                    ///< Those that are not.
    bool m_isPassDue{false};                 ///< Whether one is scheduled.
    uint64_t m_overruns{0};                  ///< Backfilled jobs that outlasted their estimates.
};

} // namespace ns3::photonic::detail

#endif // PHOTONIC_DISPATCHER_H
