// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-steering-controller.h"

#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(SteeringController, "steering");

namespace
{

/// Circuits are set at no cost before any traffic, but not under a plan that starts from others.
bool
CanPreset(const std::optional<Reconfigurer>& reconfigurer)
{
    return Simulator::Now().IsZero() && !(reconfigurer && reconfigurer->IsBusy());
}

} // namespace

TypeId
SteeringController::GetTypeId()
{
    using Self = SteeringController;
    const auto stageSize = MakeUintegerChecker<uint32_t>(1);
    static TypeId tid =
        TypeId("ns3::photonic::SteeringController")
            .SetParent<Application>()
            .SetGroupName("Photonic")
            .AddConstructor<SteeringController>()
            .AddAttribute("Policy",
                          "What decides the circuits of a fat tree or dragonfly.",
                          StringValue("none"),
                          MakeComponentAccessor(&Self::m_policy),
                          MakeComponentChecker<SteeringPolicy>())
            .AddAttribute(
                "Trigger",
                "When the policy is asked. start: once, before any traffic and at no cost. times "
                "and periodic: under traffic. jobs: whenever one starts or ends, at no cost for "
                "those that start at time zero.",
                EnumValue(START),
                MakeEnumAccessor<Trigger>(&Self::m_trigger),
                MakeEnumChecker(START, "start", TIMES, "times", PERIODIC, "periodic", JOBS, "jobs"))
            .AddAttribute("Times",
                          "The moments of the times trigger.",
                          StringValue(""),
                          MakeListAccessor(&Self::m_times),
                          MakeListChecker<TimeList>())
            .AddAttribute(
                "Period",
                "The time until the first tick of the periodic trigger, and between ticks.",
                TimeValue(MilliSeconds(10)),
                MakeTimeAccessor(&Self::m_period),
                MakeTimeChecker(NanoSeconds(1), Days(1)))
            .AddAttribute("Jitter",
                          "Each period is longer by a random time up to this.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Self::m_jitter),
                          MakeTimeChecker(Seconds(0), Days(1)))
            .AddAttribute("Demand",
                          "declared: the whole traffic of the jobs that are running, or of those "
                          "to come if none is. measured: what entered the network in the last "
                          "full window. The start trigger always uses what all jobs declare.",
                          EnumValue(DECLARED),
                          MakeEnumAccessor<DemandSource>(&Self::m_source),
                          MakeEnumChecker(DECLARED, "declared", MEASURED, "measured"))
            .AddAttribute("Window",
                          "The time between readings of the switches' counters.",
                          TimeValue(MilliSeconds(1)),
                          MakeTimeAccessor(&Self::m_window),
                          MakeTimeChecker(NanoSeconds(1), Days(1)))
            .AddAttribute("Outage",
                          "drop: switches keep sending into the dark. buffer: they hold frames at "
                          "the port. drain: traffic is first moved off the circuit, or held where "
                          "there is no other path. The lossless transport always drains.",
                          EnumValue(OutageMode::DROP),
                          MakeEnumAccessor<OutageMode>(&Self::m_outage),
                          MakeEnumChecker(OutageMode::DROP,
                                          "drop",
                                          OutageMode::BUFFER,
                                          "buffer",
                                          OutageMode::DRAIN,
                                          "drain"))
            .AddAttribute("StageSize",
                          "Switch at most this many OCSs at a time, and never all of a ToR's or "
                          "group's links. auto switches everything at once.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&Self::m_stageSize, stageSize),
                          MakeAutoChecker(stageSize))
            .AddAttribute("ComputeTime",
                          "The time that the controller takes to decide.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Self::m_computeTime),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("ControlDelay",
                          "The time that each stage's commands take to reach the switches.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Self::m_controlDelay),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("RuleUpdateTime",
                          "The time that a packet switch takes for each end of a changed circuit "
                          "that it has. Sourced: Michelogiannakis et al. 2019.",
                          TimeValue(MicroSeconds(78)),
                          MakeTimeAccessor(&Self::m_ruleUpdateTime),
                          MakeTimeChecker(Seconds(0), Minutes(1)))
            .AddAttribute("PortPollTime",
                          "The time that a packet switch takes to notice new light at a port. "
                          "Sourced: Michelogiannakis et al. 2019.",
                          TimeValue(MilliSeconds(204)),
                          MakeTimeAccessor(&Self::m_portPollTime),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddTraceSource("OutageStart",
                            "The first circuit of a reconfiguration goes out of use.",
                            MakeTraceSourceAccessor(&Self::m_startTrace),
                            "ns3::photonic::SteeringController::ReconfigurationTracedCallback")
            .AddTraceSource("OutageEnd",
                            "The last circuit of a reconfiguration carries traffic.",
                            MakeTraceSourceAccessor(&Self::m_endTrace),
                            "ns3::photonic::SteeringController::ReconfigurationTracedCallback");
    return tid;
}

void
SteeringController::DoDispose()
{
    m_policy = nullptr;
    m_layer = nullptr;
    Application::DoDispose();
}

bool
SteeringController::Steers() const
{
    return !DynamicCast<NoPolicy>(m_policy);
}

bool
SteeringController::RunsLive() const
{
    return Steers() && m_trigger != START;
}

void
SteeringController::Check(const SteeringProblem& network) const
{
    m_policy->Check(network);
}

void
SteeringController::Attach(OcsLayer& layer,
                           SteeringProblem network,
                           Demand noDemand,
                           Ptr<Results> results)
{
    m_layer = &layer;
    m_network = std::move(network);
    m_noDemand = std::move(noDemand);
    m_results = results;
    if (m_source == MEASURED && RunsLive() && m_policy->UsesDemand())
    {
        m_meter.emplace(m_noDemand, m_window);
    }
}

int64_t
SteeringController::AssignStreams(int64_t stream)
{
    m_random.SetStream(stream);
    return 1;
}

OutageLog&
SteeringController::GetLog()
{
    return m_log;
}

std::function<void(uint32_t, uint32_t, uint32_t)>
SteeringController::GetMeter()
{
    if (!m_meter)
    {
        return nullptr;
    }
    return std::bind_front(&DemandMeter::Count, &*m_meter);
}

bool
SteeringController::WantsDemand() const
{
    return m_policy->UsesDemand() && (m_source == DECLARED || m_trigger == START);
}

void
SteeringController::DeclareJob(uint32_t job, const std::vector<HostDemand>& demand)
{
    auto& declared = m_jobs[job].demand.emplace(m_noDemand);
    for (const auto& pair : demand)
    {
        declared.Add(pair.source, pair.destination, pair.bytes);
    }
}

void
SteeringController::NotifyJobStart(uint32_t job)
{
    m_jobs[job].hasStarted = true;
    if (m_trigger == JOBS && !m_jobChange.IsPending())
    {
        m_jobChange = Simulator::ScheduleNow(&SteeringController::HandleJobChange, this);
    }
}

void
SteeringController::NotifyJobEnd(uint32_t job)
{
    m_jobs[job].hasEnded = true;
    NotifyJobStart(job);
}

void
SteeringController::HandleJobChange()
{
    if (!m_layer || !Steers() || m_isStopped)
    {
        return;
    }
    if (CanPreset(m_reconfigurer))
    {
        m_layer->Preset(Decide(false));
        return;
    }
    Request();
}

void
SteeringController::StartApplication()
{
    if (!m_layer || !Steers())
    {
        return;
    }
    WarnOfPitfalls();
    const Time now = Simulator::Now();
    if (m_trigger == START && CanPreset(m_reconfigurer))
    {
        m_layer->Preset(Decide(false));
    }
    else if (m_trigger == START)
    {
        Request();
    }
    else if (m_trigger == PERIODIC)
    {
        ScheduleTick();
    }
    else if (m_trigger == TIMES)
    {
        for (const auto& time : m_times)
        {
            m_triggers.push_back(Simulator::Schedule(Max(time, now) - now, [this] { Request(); }));
        }
    }
}

void
SteeringController::StopApplication()
{
    m_isStopped = true;
    for (auto& trigger : m_triggers)
    {
        trigger.Cancel();
    }
}

void
SteeringController::WarnOfPitfalls()
{
    const Ticks rto = m_log.GetMinRto().GetTimeStep();
    const Ticks period = m_period.GetTimeStep();
    if (m_trigger == PERIODIC && m_jitter.IsZero() && rto > 0 && rto % period == 0)
    {
        m_results->Warn("TCP's minimum RTO is a multiple of steering.period, so every retry of a "
                        "flow can fall into an outage; change either, or set steering.jitter");
    }
    if (m_trigger == TIMES && m_times.empty())
    {
        m_results->Warn("steering.trigger is \"times\" but steering.times is empty");
    }
    if (m_network.switches.empty())
    {
        m_results->Warn("steering.policy has no effect, since the network has no OCS");
    }
}

void
SteeringController::ScheduleTick()
{
    const Time jitter = TimeStep(m_random.Uniform() * m_jitter.GetTimeStep());
    m_triggers = {Simulator::Schedule(m_period + jitter, &SteeringController::Tick, this)};
}

void
SteeringController::Tick()
{
    const auto& records = m_log.GetRecords();
    if (GetReconfigurer().IsBusy() || (!records.empty() && records.back().end == Simulator::Now()))
    {
        m_results->Warn("a reconfiguration outlasts steering.period, so ticks are skipped");
    }
    else
    {
        Request();
    }
    ScheduleTick();
}

void
SteeringController::Request()
{
    if (GetReconfigurer().IsBusy())
    {
        m_results->AddEvent("request-deferred", "a reconfiguration is under way");
        m_waitingRequest = [this] { Request(); };
        return;
    }
    m_reconfigurer->Begin(Decide(true));
}

void
SteeringController::Request(const Circuits& circuits)
{
    auto& reconfigurer = GetReconfigurer();
    m_network.CheckMatchings(circuits, "circuits");
    m_network.CheckConnected(circuits, "circuits");
    if (reconfigurer.IsBusy())
    {
        m_waitingRequest = [this, circuits] { Request(circuits); };
        return;
    }
    reconfigurer.Begin(circuits);
}

Reconfigurer&
SteeringController::GetReconfigurer()
{
    if (!m_layer)
    {
        throw InputError("steering", "the network has not been installed");
    }
    if (!m_reconfigurer)
    {
        m_reconfigurer.emplace(
            *m_layer,
            m_log,
            Reconfigurer::Settings{m_outage,
                                   m_computeTime,
                                   m_controlDelay,
                                   m_ruleUpdateTime,
                                   m_portPollTime,
                                   m_stageSize},
            [this](const Reconfiguration& record) {
                m_results->AddEvent("outage-start", std::to_string(record.circuits) + " circuits");
                m_startTrace(record);
            },
            std::bind_front(&SteeringController::HandleEnd, this));
    }
    return *m_reconfigurer;
}

void
SteeringController::HandleEnd(const Reconfiguration& record)
{
    m_results->AddEvent("outage-end", std::to_string(record.circuits) + " circuits");
    m_endTrace(record);
    if (const auto request = std::exchange(m_waitingRequest, nullptr))
    {
        request();
    }
}

Demand
SteeringController::GetDemand(bool isLive)
{
    if (m_meter)
    {
        return m_meter->Read();
    }
    const bool takesRunningJobs =
        (isLive || m_trigger != START) && std::ranges::any_of(m_jobs, [](const auto& job) {
            return job.second.hasStarted && !job.second.hasEnded;
        });
    auto demand = m_noDemand;
    for (const auto& [number, job] : m_jobs)
    {
        if (job.demand && !job.hasEnded && (job.hasStarted || !takesRunningJobs))
        {
            demand += *job.demand;
        }
    }
    return demand;
}

Circuits
SteeringController::Decide(bool isLive)
{
    m_network.current = m_layer->GetCircuits();
    m_network.isLive = isLive;
    GetDemand(isLive).Fill(m_network);
    auto circuits = m_policy->Solve(m_network);
    m_network.CheckMatchings(circuits, "steering.policy's answer");
    if (const auto swaps = m_network.Reconnect(circuits); swaps > 0)
    {
        m_results->AddEvent("reconnected", std::to_string(swaps) + " swaps keep the groups joined");
    }
    return circuits;
}

} // namespace ns3::photonic
