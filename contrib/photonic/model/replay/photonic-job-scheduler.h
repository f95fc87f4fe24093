// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_SCHEDULER_H
#define PHOTONIC_JOB_SCHEDULER_H

#include "photonic-replay.h"
#include "photonic-scheduling-policy.h"

namespace ns3::photonic
{

namespace detail
{
class Dispatcher;
class HostSharing;
} // namespace detail

/// What jobs take of the simulator's memory.
struct MemoryNeed
{
    double bytes{0}; ///< For the replay itself.
    double pairs{0}; ///< Of hosts that talk, for which a transport may keep something.
};

/**
 * Is shown what jobs need while they are read, and may throw: the need of what is read, that of
 * the whole by extrapolation, and whether enough is read to rely on that.
 */
using MemoryWatcher = std::function<void(MemoryNeed read, MemoryNeed whole, bool isReliable)>;

/**
 * @ingroup photonic
 * Decides when jobs run, and on which hosts. The attributes are the keys of a scenario's
 * [scheduler]. Most programs use it through Experiment.
 *
 * With Jobs or Log, the jobs that it is given are a mix, of which each job of a stream takes one.
 */
class JobScheduler : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint32_t MAX_STREAM = 1'000'000; ///< The most jobs in a stream.

    JobScheduler();
    ~JobScheduler() override;

    /**
     * Check jobs against a network, read them through, and give the warnings that are known then.
     * @return what they need at once
     * @throws InputError
     */
    MemoryNeed Check(const std::vector<Ptr<Job>>& jobs,
                     const Topology::Shape& shape,
                     Results& results,
                     const MemoryWatcher& watcher);
    /// @return whether the checked jobs get their hosts only when they start
    bool QueuesJobs() const;
    /// Have the checked jobs run by a replay, which has to last until Report.
    void Install(Ptr<Topology> topology, Replay& replay);
    /// Write the figures of the queue, if there is one. @param end when the run ended
    void Report(Time end);

  private:
    friend class detail::JobStream;

    void DoDispose() override;
    /// @return whether the jobs come from a generator or a log
    bool HasStream() const;
    /// Refuse or warn of attributes that do not go together.
    void CheckAttributes(Results& results) const;
    /// Fill in the surveys of the jobs that are not null. @return see Check
    MemoryNeed Survey(const std::vector<Ptr<Job>>& jobs,
                      const Topology::Shape& shape,
                      const MemoryWatcher& watcher);

    Ptr<SchedulingPolicy> m_policy;     ///< Says which jobs start.
    std::string m_log;                  ///< A file of jobs, or "".
    std::optional<uint32_t> m_count;    ///< How many jobs to draw, or to take from the log.
    Time m_interval;                    ///< The mean time between drawn submissions.
    uint32_t m_minRanks;                ///< Of a drawn job.
    std::optional<uint32_t> m_maxRanks; ///< Likewise.
    Time m_minRunTime;                  ///< Likewise.
    Time m_maxRunTime;                  ///< Likewise.
    double m_estimateFactor;            ///< From a run time to an estimate.
    uint32_t m_processorsPerRank;       ///< From a log's processors to ranks.

    std::vector<Ptr<Job>> m_jobs;                     ///< As given to Check.
    std::vector<JobSurvey> m_surveys;                 ///< By job.
    std::unique_ptr<detail::HostSharing> m_sharing;   ///< Without a queue.
    std::unique_ptr<detail::JobStream> m_stream;      ///< With one.
    std::unique_ptr<detail::Dispatcher> m_dispatcher; ///< With one, after Install.
};

} // namespace ns3::photonic

#endif // PHOTONIC_JOB_SCHEDULER_H
