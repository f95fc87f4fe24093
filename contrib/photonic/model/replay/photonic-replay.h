// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_REPLAY_H
#define PHOTONIC_REPLAY_H

#include "photonic-job-survey.h"
#include "photonic-replay-application.h"

#include "ns3/photonic-binned-series.h"
#include "ns3/photonic-time-distribution.h"

#include <chrono>

namespace ns3::photonic
{

/// How a run ended.
struct Outcome
{
    bool completed{false}; ///< Whether every rank finished and every message arrived.
    Time end;              ///< When the run ended.
    std::string reason;    ///< If it did not complete: why, and who waits for what.
};

/// Hears the share of the work that is done, and the simulated time.
using ProgressCallback = std::function<void(double, Time)>;

/**
 * @ingroup photonic
 * Runs jobs on a network and keeps their record. It stops the simulator as soon as no rank can
 * move any more, whatever other events are pending. Most programs use it through Experiment.
 */
class Replay : private MessageObserver
{
  public:
    /// @param topology installed @param carrier moves bytes between its hosts
    Replay(Ptr<Topology> topology, Carrier& carrier);

    /// Put a prepared job's ranks on their hosts, before the simulation starts.
    void AddJob(Ptr<const Job> job, const JobSurvey& survey, uint64_t ranksInAllJobs);
    /// Have a function called a few times in each second of wall time.
    void SetProgressCallback(ProgressCallback callback);
    /// Run the simulator. @param limit the simulated time after which to give up
    Outcome Run(std::optional<Time> limit);
    /// Write the jobs' figures and tables into the topology's results.
    void Report(const Outcome& outcome);
    /// @return the payload that has crossed the network
    uint64_t GetNetworkBytes() const;
    /**
     * @return when the work began, from which rates and shares are measured: the start of the
     *         first job, or its first flow if it only sends flows at set times
     */
    Time GetFirstStart() const;
    /// @return since when the network has held transfers and delivered nothing, if it holds any
    std::optional<Time> GetWaitingSince() const;
    /// End the run with its work undelivered.
    void NotifyFailure(const std::string& reason) override;

  private:
    /// Counts of messages.
    struct Tally
    {
        uint64_t offered{0};        ///< Sent.
        uint64_t delivered{0};      ///< Arrived.
        uint64_t bytesOffered{0};   ///< Sent.
        uint64_t bytesDelivered{0}; ///< Arrived.
        TimeDistribution times;     ///< From sending to arrival.

        /// Write the counts. @param summary where
        void Report(Json& summary) const;
    };

    /// A job as it runs.
    struct Running
    {
        ReplayApplication::Team team; ///< Its ranks.
        JobSurvey survey;             ///< What it will do.
        Tally tally;                  ///< What it has done.
        size_t unfinished{0};         ///< Ranks.
        bool hasStarted{false};       ///< Whether a rank has.
        std::optional<Time> end;      ///< When it was complete.
    };

    void NotifyOffered(const Message& message) override;
    void NotifyArrived(const Message& message) override;
    void NotifyProgress(uint64_t bytes) override;
    void NotifyStill() override;

    /// End a job if its ranks have finished and its messages have arrived.
    void CheckJob(Running& job);
    /// Stop the simulator, unless that is done. @param cause "" if all is complete
    void End(Time time, const std::string& cause);
    /// Call the progress callback if it is due.
    void ShowProgress();
    /// @return who waits for what, for a few of the unfinished ranks
    std::string DescribeWaiting() const;
    /// Write the tables of ranks.
    void ReportRanks(Ticks end);
    /// Write the figures and the table of jobs.
    void ReportJobs();

    Ptr<Topology> m_topology;              ///< The network.
    Ptr<Results> m_results;                ///< The topology's.
    Messenger m_messenger;                 ///< Carries the messages.
    std::deque<Running> m_jobs;            ///< By number.
    Tally m_tally;                         ///< Of all jobs.
    uint64_t m_networkBytes{0};            ///< In messages that arrived from another host.
    uint64_t m_progressBytes{0};           ///< Likewise, with parts of messages.
    std::optional<Ticks> m_firstStart;     ///< See GetFirstStart.
    Ticks m_lastProgress{0};               ///< When the latest of them arrived.
    Table* m_messageTable{nullptr};        ///< If it is asked for.
    std::optional<BinnedSeries> m_goodput; ///< If there is a folder.
    std::optional<Outcome> m_outcome;      ///< Once the run has ended.
    std::optional<Time> m_limit;           ///< See Run.
    ProgressCallback m_progress;           ///< May be empty.
    uint32_t m_progressCalls{0};           ///< Spares most looks at the clock.
    std::chrono::steady_clock::time_point m_progressDue; ///< When to call it next.
};

} // namespace ns3::photonic

#endif // PHOTONIC_REPLAY_H
