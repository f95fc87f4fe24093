// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STEERING_CONTROLLER_H
#define PHOTONIC_STEERING_CONTROLLER_H

#include "photonic-demand.h"
#include "photonic-reconfigurer.h"
#include "photonic-steering-policy.h"

#include "ns3/application.h"
#include "ns3/photonic-topology.h"
#include "ns3/traced-callback.h"

#include <map>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The central controller. At each trigger it gives the demand to its policy, and has the
 * circuits changed. A topology helper makes one; set its attributes before the helper's Install.
 *
 * Requests that come during a reconfiguration are merged into one, which is served when that
 * ends, on the demand of that moment. A periodic tick that comes then is skipped instead, so that
 * the circuits are never down for ever.
 */
class SteeringController : public Application
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// When the policy is asked.
    enum Trigger
    {
        START,
        TIMES,
        PERIODIC,
        JOBS
    };

    /// Where the demand comes from.
    enum DemandSource
    {
        DECLARED,
        MEASURED
    };

    /// The signature of the trace sources.
    using ReconfigurationTracedCallback = void (*)(const Reconfiguration& record);

    /// @return whether there is a policy other than "none"
    bool Steers() const;
    /// Check the attributes against a network. @throws InputError
    void Check(const SteeringProblem& network) const;

    /**
     * Take charge of a network. Topology helpers call this.
     * @param layer its OCSs, which have to outlive the run
     * @param network their layout
     * @param noDemand an empty demand on it
     * @param results where warnings and events go
     */
    void Attach(OcsLayer& layer, SteeringProblem network, Demand noDemand, Ptr<Results> results);

    /// @return whether declared demand will be used
    bool WantsDemand() const;
    /// Declare a job's traffic, in place of what was declared for that job before.
    void DeclareJob(uint32_t job, const std::vector<HostDemand>& demand);
    /// A job begins now.
    void NotifyJobStart(uint32_t job);
    /// A job has ended now.
    void NotifyJobEnd(uint32_t job);

    /// Ask the policy now, whatever the trigger, and reconfigure.
    void Request();
    /// Go to these circuits now, without asking the policy. @throws InputError
    void Request(const Circuits& circuits);

    /// @return the counter of traffic that enters the network; empty unless demand is measured
    std::function<void(uint32_t, uint32_t, uint32_t)> GetMeter();
    /// @return the records of the reconfigurations
    OutageLog& GetLog();
    /// @return whether its trigger can reconfigure under traffic
    bool RunsLive() const;

    int64_t AssignStreams(int64_t stream) override;

  private:
    /// A job's declaration and how far it has come.
    struct JobState
    {
        std::optional<Demand> demand; ///< If declared.
        bool hasStarted{false};       ///< Whether it has begun.
        bool hasEnded{false};         ///< Whether it is over.
    };

    void StartApplication() override;
    void StopApplication() override;
    void DoDispose() override;

    /// Warn of settings that are probably not meant.
    void WarnOfPitfalls();
    /// Schedule the next periodic tick.
    void ScheduleTick();
    /// A periodic tick.
    void Tick();
    /// Serve the jobs that have started or ended at this instant with one request.
    void HandleJobChange();
    /// @return the demand that the policy is given now
    Demand GetDemand(bool isLive);
    /// @return the policy's answer, checked
    Circuits Decide(bool isLive);
    /// A reconfiguration is over.
    void HandleEnd(const Reconfiguration& record);
    /// @return the reconfigurer, made on first use, when the kind of traffic is known
    Reconfigurer& GetReconfigurer();

    Ptr<SteeringPolicy> m_policy;        ///< Decides the circuits.
    Trigger m_trigger;                   ///< When it is asked.
    TimeList m_times;                    ///< For TIMES.
    Time m_period;                       ///< For PERIODIC.
    Time m_jitter;                       ///< For PERIODIC.
    DemandSource m_source;               ///< Where the demand comes from.
    Time m_window;                       ///< For MEASURED.
    OutageMode m_outage;                 ///< What traffic does meanwhile.
    Time m_computeTime;                  ///< Of the policy.
    Time m_controlDelay;                 ///< To the switches.
    Time m_ruleUpdateTime;               ///< Of each rule.
    Time m_portPollTime;                 ///< After the darkness.
    std::optional<uint32_t> m_stageSize; ///< The most OCSs that switch at once.

    OcsLayer* m_layer{nullptr};                 ///< The OCSs.
    SteeringProblem m_network;                  ///< Their layout.
    Demand m_noDemand;                          ///< An empty demand.
    Ptr<Results> m_results;                     ///< Where warnings and events go.
    std::map<uint32_t, JobState> m_jobs;        ///< By number.
    std::optional<DemandMeter> m_meter;         ///< For MEASURED.
    std::optional<Reconfigurer> m_reconfigurer; ///< See GetReconfigurer.
    OutageLog m_log;                            ///< The records.
    std::function<void()> m_waitingRequest;     ///< Came during a reconfiguration.
    std::vector<EventId> m_triggers;            ///< Pending times, or the next tick.
    EventId m_jobChange;                        ///< A pending HandleJobChange.
    bool m_isStopped{false};                    ///< Whether the application has been stopped.
    FastRandom m_random;                        ///< For the jitter.
    TracedCallback<const Reconfiguration&> m_startTrace; ///< A trace source.
    TracedCallback<const Reconfiguration&> m_endTrace;   ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_STEERING_CONTROLLER_H
