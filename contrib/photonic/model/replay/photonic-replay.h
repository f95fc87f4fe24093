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

class JobScheduler;

namespace detail
{
class Dispatcher;
} // namespace detail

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
    friend class JobScheduler;
    friend class detail::Dispatcher;

    /// What is kept of every job, from before its start until the results are written.
    struct Record
    {
        std::string name;            ///< See Job::GetName.
        uint32_t ranks;              ///< Its size.
        uint32_t hosts;              ///< That have a rank.
        Time submit;                 ///< When it was submitted.
        std::optional<Time> start{}; ///< When it had its hosts.
        std::optional<Time> end{};   ///< When it was complete.
        uint32_t pods{0};            ///< That its hosts are in.
        double fragmentation{NAN};   ///< Those, over the fewest that could hold it.
        uint64_t messages{0};        ///< Delivered.
        uint64_t bytes{0};           ///< Delivered.

        /// @return the time from its submission to its end, over that from its start; or NaN
        double GetSlowdown() const;
    };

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
    };

    void NotifyOffered(const Message& message) override;
    void NotifyArrived(const Message& message) override;
    void NotifyProgress(uint64_t bytes) override;
    void NotifyStill() override;

    /// Give a job its ranks, which are not on their nodes yet.
    Running& CreateRanks(uint32_t number, Ptr<const Job> job, const JobSurvey& survey);
    /// Start a job that has a record now. Its ranks stay out of the nodes' lists, which only grow.
    void StartJob(uint32_t number, uint32_t entry, Ptr<const Job> job, const JobSurvey& survey);
    /// Announce that a job begins, unless that is done.
    void Begin(Running& job);
    /// End a job if its ranks have finished and its messages have arrived.
    void CheckJob(Running& job);
    /// Report a job from StartJob that has ended, and free all but its record.
    void Retire(uint32_t number);
    /// Stop the simulator, unless that is done. @param cause "" if all is complete
    void End(Time time, const std::string& cause);
    /// Now and then from a lasting failure on, end the run if that has cut a transfer off.
    void WatchForCut(Time failure, Time interval);
    /// @return why a transfer under way can never arrive, or ""
    std::string ExplainCut() const;
    /// @return the time that a message would take in an idle network
    Ticks GetIdealTime(const Message& message) const;
    /// Call the progress callback if it is due.
    void ShowProgress();
    /// @return who waits for what, for a few of the unfinished ranks
    std::string DescribeWaiting() const;
    /// Note over how many pods a job's hosts lie.
    void MeasureSpread(const std::vector<uint32_t>& hosts, Record& record);
    /// Write what needs a job's ranks. @param end when it or the run ended
    void ReportJob(const Running& job, Ticks end);
    /// Write a job's rows of the tables of ranks.
    void ReportRanks(const Running& job, Ticks end);
    /// @return a job's entry in the summary
    Json Describe(uint32_t number, const JobSurvey& survey, const Tally& tally) const;
    /// Write the figures and the table of jobs.
    void ReportJobs();

    /// Slowdowns are kept as times, in which so many steps stand for 1.
    static constexpr Ticks SLOWDOWN_UNIT = 1'000'000;

    Ptr<Topology> m_topology;                     ///< The network.
    Ptr<Results> m_results;                       ///< The topology's.
    Messenger m_messenger;                        ///< Carries the messages.
    const Carrier& m_carrier;                     ///< Moves their bytes.
    Topology::Shape m_shape;                      ///< The network's.
    std::vector<uint32_t> m_podRoom;              ///< The hosts in the largest 1, 2, ... pods.
    std::vector<std::unique_ptr<Running>> m_jobs; ///< By number; null while it has no ranks.
    std::vector<Record> m_records;                ///< By number.
    std::map<uint32_t, Json> m_entries;         ///< For the summary, of the jobs that are reported.
    size_t m_endedJobs{0};                      ///< How many are complete.
    uint64_t m_ranksInAllJobs{0};               ///< They share the room for timelines.
    bool m_hasQueue{false};                     ///< Whether jobs come by StartJob.
    bool m_listsJobs{true};                     ///< Whether the summary has an entry for each.
    std::function<void(uint32_t)> m_jobStarted; ///< May be empty.
    std::function<void(uint32_t)> m_jobEnded;   ///< May be empty.
    double m_loadedSeconds{0}; ///< The sum over jobs of flows of hosts, time and load.
    double m_hostSeconds{0};   ///< The same without the load.
    double m_ticksPerSecond{static_cast<double>(Seconds(1).GetTimeStep())}; ///< Of the clock.
    EventId m_cutWatch; ///< The next WatchForCut.
    Ticks m_warmUp;     ///< From the first start, the time whose messages the statistics leave out.
    TimeDistribution m_slowdowns;          ///< Of messages between hosts.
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
