// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STEERING_CONTROLLER_H
#define PHOTONIC_STEERING_CONTROLLER_H

#include "photonic-demand.h"
#include "photonic-reconfigurer.h"
#include "photonic-steering-policy.h"

#include "ns3/application.h"
#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-factories.h"
#include "ns3/photonic-topology.h"
#include "ns3/traced-callback.h"

#include <map>
#include <memory>

namespace ns3::photonic
{

class Announcer;
class PhaseSteering;
class Ticker;
enum class SwitchKind : uint8_t;

/**
 * @ingroup photonic
 * The central controller. At each trigger it gives the demand to its policy, and has the
 * circuits changed. A topology helper makes one; set its attributes before the helper's Install.
 *
 * Requests that come during a reconfiguration are merged into one, which is served when that
 * ends, on the demand of that moment. A periodic tick that comes then is skipped instead, so that
 * the circuits are never down for ever. Ticks at which the policy would be given the problem that
 * it has just left alone are skipped too.
 */
class SteeringController : public Application, public CircuitControl, public MakesParts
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
        JOBS,
        PHASES
    };

    /// Where the demand comes from.
    enum DemandSource
    {
        DECLARED,
        MEASURED
    };

    /// The signature of the trace sources.
    using ReconfigurationTracedCallback = void (*)(const Reconfiguration& record);

    SteeringController();
    ~SteeringController() override;

    /// @return whether there is a policy other than "none"
    bool Steers() const;
    /// @return whether circuits are being changed, or a request that could change them is to come
    bool MayStillChange() const;
    /// @return whether the OCSs are microring switches, so that their link budget applies
    bool UsesMicrorings() const;
    /// @return how long OCSs of this switching time give no usable light, relocking included
    Time GetLightOutage(Time switchingTime) const;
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
    /**
     * Say where the routes are, by which transports learn whether a change concerns them.
     * @param getRouter gives a node's router, or null for a host that has one way
     * @param takesDetours whether the routing rule does
     */
    void SetRouters(std::function<Router*(uint32_t node)> getRouter, bool takesDetours);

    /// @return whether declared demand will be used
    bool WantsDemand() const;
    /// Declare a job's traffic, in place of what was declared for that job before.
    void DeclareJob(uint32_t job, const std::vector<HostDemand>& demand);
    /// A job begins now.
    void NotifyJobStart(uint32_t job);
    /// A job has ended now.
    void NotifyJobEnd(uint32_t job);
    /// The routes have learnt of a failure or a repair.
    void NotifyFailure();

    /**
     * With the phases trigger, begin to steer by phase. Experiment calls this.
     * @param transport what carries the jobs' transfers, which has to outlive the run
     * @param roundTrip across the idle network
     * @return what the transfers have to be given to in its place; null with another trigger
     */
    PhaseSteering* SteerByPhase(Carrier& transport, Time roundTrip);

    /// Ask the policy now, whatever the trigger, and reconfigure.
    void Request();
    /// Go to these circuits now, without asking the policy. @throws InputError
    void Request(const Circuits& circuits);

    /// @return the counter of traffic that enters the network; empty unless demand is measured
    std::function<void(uint32_t, uint32_t, uint32_t)> GetMeter();
    /// @return what that counter counts into, or null
    DemandMeter* GetDemandMeter();
    /// @return the records of the reconfigurations
    OutageLog& GetLog();
    /// Write those records and their totals, and warn if the run was too short for the settings.
    void Report(Results& results) const;

    bool RunsLive() const override;
    void Subscribe(CircuitListener* listener) override;
    void CheckSettings(const TransportTraits& transport, Results& results) override;
    void SetWatch(Watch watch) override;
    int64_t AssignStreams(int64_t stream) override;

  private:
    /// A job's declaration and how far it has come.
    struct JobState
    {
        std::optional<Demand> demand; ///< If declared.
        bool hasStarted{false};       ///< Whether it has begun.
    };

    void StartApplication() override;
    void StopApplication() override;
    void DoDispose() override;

    /// @return the outage mode, with auto resolved
    OutageMode GetOutage() const;
    /// @return the time of a rule update, likewise
    Time GetRuleUpdateTime() const;
    /// @return the time of polling, likewise
    Time GetPortPollTime() const;
    /// @return the OCSs' switching time, if the outage time or a device replaces their own
    std::optional<Time> GetDarkness() const;
    /// @return the phases and the mode, with each auto resolved
    Reconfigurer::Settings GetPhases() const;
    /// Warn of the attributes that the trigger, demand, policy or transport does not read.
    void WarnOfIdle(Results& results) const;
    /// Check the attributes and the network for the phases trigger. @throws InputError
    void CheckPhases(Results& results) const;
    /// Warn of settings that are probably not meant.
    void WarnOfPitfalls(Results& results) const;
    /// @return whether each retry after a timeout can fall into a periodic outage
    bool CanLockWithTimeout() const;

    /// A periodic tick.
    void Tick();
    /// Let the periodic ticks come again, since the policy may now change something.
    void Wake();
    /// End the run if very many ticks have passed while no data arrived.
    void CheckProgress();
    /// The jobs or the failures have changed. @param isRequest whether the policy is to be asked
    void NoteChange(bool isRequest);
    /// Serve all such changes of this instant with one request.
    void ServeChange();
    /// @return the demand that the policy is given now
    Demand GetDemand(bool isLive);
    /// @return the policy's answer, checked
    Circuits Decide(bool isLive);
    /// Warn if the circuits leave no path for some of the demand.
    void WarnOfParted(const SteeringProblem& problem, const Circuits& circuits);
    /// Add a row to events.csv, unless the log is full.
    void AddEvent(std::string_view event, std::string_view detail);
    /// Have the listeners told of each stage, once there are any and a reconfigurer.
    void ConnectListeners();
    /// The first circuit of a reconfiguration goes out of use.
    void HandleStart(const Reconfiguration& record);
    /// A reconfiguration is over.
    void HandleEnd(const Reconfiguration& record);
    /// @return the reconfigurer, made on first use, when the kind of traffic is known
    Reconfigurer& GetReconfigurer();

    Ptr<SteeringPolicy> m_policy;         ///< Decides the circuits.
    Trigger m_trigger;                    ///< When it is asked.
    TimeList m_times;                     ///< For TIMES.
    Time m_period;                        ///< For PERIODIC.
    Time m_jitter;                        ///< For PERIODIC.
    DemandSource m_source;                ///< Where the demand comes from.
    Time m_window;                        ///< For MEASURED.
    std::optional<OutageMode> m_outage;   ///< What traffic does meanwhile.
    Time m_computeTime;                   ///< Of the policy.
    Time m_controlDelay;                  ///< To the switches.
    std::optional<Time> m_ruleUpdateTime; ///< Of each rule.
    std::optional<Time> m_portPollTime;   ///< After the darkness.
    std::optional<uint32_t> m_stageSize;  ///< The most OCSs that switch at once.
    std::optional<Time> m_outageTime;     ///< In place of the phases.
    SwitchKind m_device;                  ///< The preset.
    std::optional<Time> m_relockTime;     ///< Of the transceivers.
    std::optional<Time> m_guardTime;      ///< Before the dark.
    Time m_noticeDelay;                   ///< From the controller to the hosts.
    bool m_aroundFailures;                ///< Whether a failure or a repair is a request.
    bool m_isAhead;                       ///< For PHASES.
    uint64_t m_logLimit;                  ///< The reconfigurations that are logged.

    OcsLayer* m_layer{nullptr};                   ///< The OCSs.
    std::function<Router*(uint32_t)> m_getRouter; ///< See SetRouters.
    bool m_takesDetours{false};                   ///< See SetRouters.
    mutable SteeringProblem m_network;            ///< The OCSs' layout, from Check or Attach.
    TransportTraits m_transport;                  ///< From CheckSettings.
    Demand m_noDemand;                            ///< An empty demand.
    Ptr<Results> m_results;                       ///< Where warnings and events go.
    std::map<uint32_t, JobState> m_jobs;          ///< Those that have not ended, by number.
    std::optional<DemandMeter> m_meter;           ///< For MEASURED.
    std::optional<Reconfigurer> m_reconfigurer;   ///< See GetReconfigurer.
    OutageLog m_log;                              ///< The records.
    std::function<void()> m_waitingRequest;       ///< Came during a reconfiguration.
    std::vector<EventId> m_triggers;              ///< Pending times.
    std::unique_ptr<Ticker> m_ticker;             ///< For PERIODIC, once it has started.
    std::optional<Time> m_lastDecision;           ///< When the policy was last asked.
    std::vector<CircuitListener*> m_listeners;    ///< Hear of each stage.
    std::unique_ptr<Announcer> m_announcer;       ///< Tells them.
    std::unique_ptr<PhaseSteering> m_phases;      ///< See SteerByPhase.
    Watch m_watch;                                ///< See SetWatch.
    std::optional<Time> m_waitingSince;           ///< What that gave at the last tick.
    uint64_t m_ticksInVain{0};                    ///< The ticks in a row at which it gave the same.
    EventId m_serving;                            ///< A pending ServeChange.
    uint64_t m_events{0};                         ///< The calls of AddEvent.
    bool m_hasSeenFailure{false};                 ///< Whether NotifyFailure was called.
    bool m_hasParted{false};                      ///< Whether WarnOfParted has warned.
    bool m_isStopped{false};                      ///< Whether the application has been stopped.
    FastRandom m_random;                          ///< For the jitter.
    TracedCallback<const Reconfiguration&> m_startTrace; ///< A trace source.
    TracedCallback<const Reconfiguration&> m_endTrace;   ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_STEERING_CONTROLLER_H
