// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_STREAM_H
#define PHOTONIC_JOB_STREAM_H

#include "ns3/photonic-job-scheduler.h"

namespace ns3::photonic::detail
{

/**
 * The jobs that come to a queue: the listed ones, or those of a generator or a log, each of which
 * takes an entry of a mix. Until it starts, a job is only a few numbers.
 */
class JobStream
{
  public:
    /// A job before its start.
    struct Submission
    {
        QueuedJob queued{};      ///< What the policy sees.
        uint32_t entry{0};       ///< The listed job that it is, or takes after.
        uint32_t ranks{0};       ///< Its size.
        Time runTime;            ///< How long a stream's job computes.
        bool keepsPattern{true}; ///< False if its entry's pattern does not take its size.
    };

    /// Read or draw the jobs, and check them against the network. @throws InputError
    JobStream(const JobScheduler& scheduler,
              std::vector<Ptr<Job>> entries,
              Topology::Shape shape,
              Results& results);

    /// @return for each entry its heaviest job, placed on an empty machine, or null if it has none
    const std::vector<Ptr<Job>>& GetSamples() const;
    /// Work out the estimates that the user has left open. @param surveys those of the samples
    void Estimate(const std::vector<JobSurvey>& surveys);

    /// @return the jobs by number
    const std::vector<Submission>& GetSubmissions() const;
    /// @return whether they are the listed jobs themselves
    bool IsListed() const;
    /// @return how many jobs of the log or the generator cannot be run
    uint64_t CountLeftOut() const;
    /// @return what the results call a job
    std::string GetName(uint32_t number) const;

    /**
     * Make a job, and give it hosts of those that are not taken, of which there must be enough.
     * @return the job, or null if a host that its placement file names is taken
     */
    Ptr<Job> Allocate(uint32_t number, std::vector<bool>& isTaken);

  private:
    /// Submit each entry as it is.
    void List();
    /// Draw the jobs at random.
    void Draw(const JobScheduler& scheduler);
    /// Take the jobs from the log.
    void ReadLog(const JobScheduler& scheduler);
    /// Add a stream's job with an entry drawn from the mix, unless it cannot be run.
    void Add(double submit, double ranks, double runTime, double estimate);
    /// Add a job of an entry.
    Submission& Submit(uint32_t entry, uint32_t ranks, Time time);
    /// Have the jobs whose size their pattern refuses only compute.
    void CheckSizes();
    /// Make the samples.
    void ChooseSamples();
    /// Warn of what the scheduler's keys give to a mix in vain.
    void WarnOfUnreadKeys(const JobScheduler& scheduler) const;
    /// @return a job that is set up and not placed
    Ptr<Job> Make(uint32_t number) const;

    std::vector<Ptr<Job>> m_entries;                   ///< The listed jobs, loaded.
    Topology::Shape m_shape;                           ///< The network.
    Results& m_results;                                ///< Where warnings go.
    bool m_isListed;                                   ///< See IsListed.
    std::vector<std::optional<uint32_t>> m_fixedRanks; ///< By entry.
    std::vector<double> m_shares;                      ///< By entry, cumulative.
    FastRandom m_random;                               ///< Draws jobs and their entries.
    std::vector<Submission> m_submissions;             ///< By number.
    std::vector<Ptr<Job>> m_samples;                   ///< By entry.
    std::map<std::string, uint64_t> m_leftOut;         ///< By cause.
};

} // namespace ns3::photonic::detail

#endif // PHOTONIC_JOB_STREAM_H
