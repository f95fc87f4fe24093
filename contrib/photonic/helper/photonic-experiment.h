// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_EXPERIMENT_H
#define PHOTONIC_EXPERIMENT_H

#include "ns3/photonic-job-scheduler.h"
#include "ns3/photonic-job.h"
#include "ns3/photonic-replay.h"
#include "ns3/photonic-transport.h"
#include "ns3/traced-callback.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Runs jobs over a transport on a topology, and gathers the results: what `photonic run` does.
 *
 * @code
 * UsePicoseconds();
 * auto experiment = CreateObject<Experiment>();
 * experiment->SetTopology(CreateComponent<Topology>("fat-tree"));
 * experiment->AddJob(CreateObjectWithAttributes<Job>("Pattern", StringValue("incast")));
 * std::cout << experiment->Run().end.As(Time::MS) << '\n';
 * Simulator::Destroy();
 * @endcode
 *
 * An experiment runs once, from time zero. Call Simulator::Destroy before the next.
 */
class Experiment : public Object, public MakesParts
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint32_t MAX_JOBS = 10'000; ///< The most jobs that are accepted.

    /// The signature of the Finished trace source.
    using FinishedCallback = void (*)(const Outcome& outcome);

    /// Use this network, and not the one that the [network] settings choose.
    void SetTopology(Ptr<Topology> topology);
    /// @return the network
    Ptr<Topology> GetTopology();
    /// Use this transport, and not the one that the [transport] settings choose.
    void SetTransport(Ptr<Transport> transport);
    /// @return the transport
    Ptr<Transport> GetTransport();
    /// @return what decides when and where jobs run; set its attributes before Install
    Ptr<JobScheduler> GetScheduler() const;
    /// Add a job. Jobs are numbered from 0.
    void AddJob(Ptr<Job> job);
    /// @return where the figures go; give it a folder before Install to have them written
    Ptr<Results> GetResults() const;
    /// Have a function called a few times in each second of wall time during Run.
    void SetProgressCallback(ProgressCallback callback);

    /**
     * Check everything and place the jobs, without building anything.
     * @return roughly, the bytes of memory that the run will take
     * @throws InputError, also if that is more than the machine has
     */
    uint64_t Check();
    /// Check, and build it all, unless that is done. Applications of your own can then be added.
    void Install();
    /// Install, simulate, and write the results, whether or not the jobs complete.
    Outcome Run();

  private:
    void ConfigureParts() override;
    void DoDispose() override;
    /// Write the summary and the tables.
    void Report(const Outcome& outcome);

    std::optional<uint32_t> m_seed;                  ///< Takes the place of ns-3's run number.
    std::optional<Time> m_timeLimit;                 ///< Bounds simulated time.
    Ptr<Topology> m_topology;                        ///< Null until it is set or needed.
    Ptr<Transport> m_transport;                      ///< Likewise.
    Ptr<Transport> m_carrier;                        ///< That, with the jobs' own, after Check.
    Ptr<Results> m_results{CreateObject<Results>()}; ///< Where the figures go.
    std::vector<Ptr<Job>> m_jobs;                    ///< By number.
    Ptr<JobScheduler> m_scheduler{CreateObject<JobScheduler>()}; ///< Runs them.
    std::unique_ptr<Replay> m_replay;                            ///< After Install.
    ProgressCallback m_progress;                                 ///< May be empty.
    TracedCallback<const Outcome&> m_finished;                   ///< The results are written.
    bool m_hasRun{false};                                        ///< Whether Run has been called.
};

} // namespace ns3::photonic

#endif // PHOTONIC_EXPERIMENT_H
