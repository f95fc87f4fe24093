// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-steering-controller.h"

#include "detail/photonic-announcer.h"
#include "detail/photonic-circuit-pods.h"
#include "detail/photonic-phase-steering.h"
#include "detail/photonic-steering-warnings.h"
#include "detail/photonic-ticker.h"
#include "photonic-max-weight-policy.h"

#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicSteeringController");

namespace
{

/// Circuits are set at no cost before any traffic, but not under a plan that starts from others.
bool
CanPreset(const std::optional<Reconfigurer>& reconfigurer)
{
    return Simulator::Now().IsZero() && !(reconfigurer && reconfigurer->IsBusy());
}

} // namespace

SteeringController::SteeringController() = default;
SteeringController::~SteeringController() = default;

void
SteeringController::DoDispose()
{
    if (m_policy)
    {
        m_policy->SetChangeCallback(nullptr);
    }
    m_policy = nullptr;
    m_watch = {};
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
    return Steers() && (m_trigger != START || m_aroundFailures);
}

bool
SteeringController::MayStillChange() const
{
    if (m_phases || m_serving.IsPending() || (m_reconfigurer && m_reconfigurer->IsBusy()))
    {
        return true;
    }
    // Of several jobs, one may yet start or end.
    const bool followsJobs = m_trigger == JOBS || m_trigger == PERIODIC;
    return RunsLive() && !m_isStopped &&
           (std::ranges::any_of(m_triggers, &EventId::IsPending) ||
            (m_ticker && m_ticker->IsAwake()) || (followsJobs && m_jobs.size() > 1));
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
    if (m_source == MEASURED && m_trigger != PHASES && RunsLive() && m_policy->UsesDemand())
    {
        m_meter.emplace(m_noDemand, m_window).SetTrafficCallback([this] { Wake(); });
    }
    auto& graph = layer.GetGraph();
    graph.AddListener([this, &graph](uint32_t port) {
        if (!graph.IsUp(port))
        {
            m_log.NotifyFailure();
        }
    });
}

void
SteeringController::SetRouters(std::function<Router*(uint32_t node)> getRouter, bool takesDetours)
{
    m_getRouter = std::move(getRouter);
    m_takesDetours = takesDetours;
}

void
SteeringController::SetWatch(Watch watch)
{
    m_watch = std::move(watch);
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

DemandMeter*
SteeringController::GetDemandMeter()
{
    return m_meter ? &*m_meter : nullptr;
}

bool
SteeringController::WantsDemand() const
{
    return m_policy->UsesDemand() && m_trigger != PHASES &&
           (m_source == DECLARED || m_trigger == START);
}

void
SteeringController::DeclareJob(uint32_t job, const std::vector<HostDemand>& demand)
{
    auto& declared = m_jobs[job].demand.emplace(m_noDemand);
    for (const auto& pair : demand)
    {
        declared.Add(pair.source, pair.destination, pair.bytes);
    }
    if (m_trigger == START && m_lastDecision && Simulator::Now().IsStrictlyPositive())
    {
        m_results->Warn("the start trigger steers only for the jobs that are known at time zero; "
                        "set steering.trigger to \"jobs\"");
    }
    Wake();
}

void
SteeringController::NotifyJobStart(uint32_t job)
{
    m_jobs[job].hasStarted = true;
    NoteChange(m_trigger == JOBS);
}

void
SteeringController::NotifyJobEnd(uint32_t job)
{
    m_jobs.erase(job);
    NoteChange(m_trigger == JOBS);
}

void
SteeringController::NotifyFailure()
{
    m_hasSeenFailure = true;
    if (m_phases)
    {
        m_results->Warn(
            "the phases trigger takes no account of failures: traffic for a circuit that has "
            "failed gets through only where other circuits happen to lead round it");
    }
    NoteChange(m_aroundFailures && !m_phases);
}

void
SteeringController::NoteChange(bool isRequest)
{
    if (isRequest && !m_serving.IsPending())
    {
        m_serving = Simulator::ScheduleNow(&SteeringController::ServeChange, this);
    }
    Wake();
}

void
SteeringController::ServeChange()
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
    WarnOfPitfalls(*m_results);
    const Time now = Simulator::Now();
    if (m_trigger == START && CanPreset(m_reconfigurer))
    {
        m_layer->Preset(Decide(false));
    }
    else if (m_trigger == START)
    {
        Request();
    }
    else if (m_trigger == PHASES && !m_phases && !m_network.switches.empty())
    {
        m_results->Warn("the phases trigger follows the jobs of an Experiment, and there is none");
    }
    else if (m_trigger == PERIODIC)
    {
        m_ticker = std::make_unique<Ticker>(m_period, m_jitter, m_random, [this] { Tick(); });
        Wake();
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
    if (m_ticker)
    {
        m_ticker->Stop();
    }
}

void
SteeringController::Wake()
{
    if (m_ticker)
    {
        m_ticker->Wake();
    }
}

void
SteeringController::Tick()
{
    CheckProgress();
    const auto& records = m_log.GetRecords();
    const bool hasJustEnded = !records.empty() && records.back().end == Simulator::Now();
    if (GetReconfigurer().IsBusy() || hasJustEnded)
    {
        // HandleEnd wakes the ticks.
        m_results->Warn(OUTLASTS_WARNING);
        if (!m_reconfigurer->IsBusy())
        {
            Wake();
        }
        return;
    }
    Request();
    if (m_reconfigurer->IsBusy() || !m_policy->IsStateless())
    {
        Wake();
        return;
    }
    NS_LOG_LOGIC("Skipping ticks until the problem changes");
    m_policy->SetChangeCallback([this] { Wake(); });
    if (const auto change = m_meter ? m_meter->GetNextChange() : std::nullopt)
    {
        m_ticker->WakeAt(*change);
    }
}

void
SteeringController::CheckProgress()
{
    constexpr uint64_t TICKS_IN_VAIN = 10'000;
    constexpr uint64_t IDLE_TICKS = 100'000;
    const auto since = m_watch.getWaitingSince ? m_watch.getWaitingSince() : std::nullopt;
    m_ticksInVain = since == m_waitingSince ? m_ticksInVain + 1 : 0;
    m_waitingSince = since;
    if (m_ticksInVain == 0 || m_ticksInVain % TICKS_IN_VAIN != 0)
    {
        return;
    }
    if (!since)
    {
        if (m_watch.getWaitingSince && !m_policy->IsStateless() && m_ticksInVain == IDLE_TICKS)
        {
            m_results->Warn(
                "100,000 ticks of steering.period in a row have come while no message was under "
                "way, and this steering.policy has to be asked at each, which makes idle time slow "
                "to simulate; lengthen the period, or use the trigger \"times\" or \"jobs\"");
        }
        return;
    }
    // A timeout doubles at each retry. These allow eight that are all alike, or else thirteen.
    Time patience;
    if (m_transport.losesFrames)
    {
        const Time timeout = m_transport.leastTimeout.value_or(m_log.GetMinRto());
        patience =
            (timeout.IsZero() ? MilliSeconds(200) : timeout) * (CanLockWithTimeout() ? 256 : 8192);
    }
    // On a slow or long link, the largest packet may simply be on its way.
    const auto& graph = m_layer->GetGraph();
    for (const auto port : graph.GetLinks())
    {
        const Ticks packet =
            WireClock(DataRate(std::max<uint64_t>(graph.GetRate(port), 1000)))(1 << 20);
        patience = Max(patience, TimeStep(packet + graph.GetDelay(port)) * 32);
    }
    if (const Time waited = Simulator::Now() - *since; waited > patience)
    {
        m_watch.fail("no progress: no data has arrived for " + FormatNumber(ToSeconds(waited)) +
                     " s, through " + std::to_string(m_ticksInVain) + " ticks of steering.period" +
                     (CanLockWithTimeout() ? ", since every retry falls into an outage" : ""));
    }
}

void
SteeringController::Request()
{
    if (GetReconfigurer().IsBusy())
    {
        AddEvent("request-deferred", "a reconfiguration is under way");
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
    if (m_reconfigurer)
    {
        return *m_reconfigurer;
    }
    if (const auto darkness = GetDarkness())
    {
        for (const auto& device : m_layer->GetDevices())
        {
            device->SetAttribute("SwitchingTime", TimeValue(*darkness));
        }
    }
    m_log.SetLimit(m_logLimit);
    m_reconfigurer.emplace(*m_layer,
                           m_log,
                           GetPhases(),
                           std::bind_front(&SteeringController::HandleStart, this),
                           std::bind_front(&SteeringController::HandleEnd, this));
    ConnectListeners();
    return *m_reconfigurer;
}

PhaseSteering*
SteeringController::SteerByPhase(Carrier& transport, Time roundTrip)
{
    if (m_trigger != PHASES || !Steers() || m_network.switches.empty())
    {
        return nullptr;
    }
    const auto& graph = m_layer->GetGraph();
    IntList ocsOf(graph.GetHostCount(), NetworkGraph::NONE);
    for (const auto& port : graph.GetPorts())
    {
        if (port.ocs != NetworkGraph::NONE &&
            (port.node >= ocsOf.size() ||
             (ocsOf[port.node] != NetworkGraph::NONE && ocsOf[port.node] != port.ocs)))
        {
            throw InputError("steering.trigger", PHASES_NEED_HOSTS);
        }
        if (port.ocs != NetworkGraph::NONE)
        {
            ocsOf[port.node] = port.ocs;
        }
    }
    GetReconfigurer();
    // Reconfigurations overlap, so none of their records can be let go.
    m_log.SetLimit(UINT64_MAX);
    const auto phases = GetPhases();
    const Time outage = m_layer->GetDevices()[0]->GetSwitchingTime() + phases.relock + phases.poll;
    m_phases = std::make_unique<PhaseSteering>(
        transport,
        *m_layer,
        m_log,
        PhaseSteering::Settings{phases,
                                m_isAhead,
                                m_transport.losesFrames,
                                outage.GetTimeStep(),
                                m_transport.losesFrames ? 4 * roundTrip.GetTimeStep() : 0,
                                std::bind_front(&SteeringController::HandleStart, this),
                                std::bind_front(&SteeringController::HandleEnd, this)});
    return m_phases.get();
}

void
SteeringController::Subscribe(CircuitListener* listener)
{
    m_listeners.push_back(listener);
    ConnectListeners();
}

void
SteeringController::ConnectListeners()
{
    if (m_reconfigurer && !m_listeners.empty() && !m_announcer)
    {
        const Ways ways{m_layer->GetGraph(), m_getRouter, m_takesDetours};
        m_announcer = std::make_unique<Announcer>(
            Announcer::Context{*m_layer, m_network, m_noDemand, m_listeners, ways, m_noticeDelay},
            *m_reconfigurer);
    }
}

void
SteeringController::AddEvent(std::string_view event, std::string_view detail)
{
    // A request that changes nothing has no record, so the rows are counted too.
    constexpr uint64_t EVENTS_PER_RECORD = 4;
    if (!m_log.IsOverLimit() && ++m_events <= EVENTS_PER_RECORD * m_logLimit)
    {
        m_results->AddEvent(event, detail);
    }
}

void
SteeringController::HandleStart(const Reconfiguration& record)
{
    NS_LOG_INFO("An outage of " << record.circuits << " circuits starts");
    if (m_log.IsOverLimit())
    {
        m_layer->StopRecording();
        m_results->Warn("only the first " + std::to_string(m_logLimit) +
                        " reconfigurations are logged, though the summary counts all; raise "
                        "steering.log_limit to log more");
    }
    AddEvent("outage-start", std::to_string(record.circuits) + " circuits");
    m_startTrace(record);
}

void
SteeringController::HandleEnd(const Reconfiguration& record)
{
    NS_LOG_INFO("The outage ends");
    AddEvent("outage-end", std::to_string(record.circuits) + " circuits");
    m_endTrace(record);
    Wake();
    if (const auto request = std::exchange(m_waitingRequest, nullptr))
    {
        request();
    }
}

Demand
SteeringController::GetDemand(bool isLive)
{
    const bool isForAllJobs = !isLive && m_trigger == START;
    if (m_meter && !isForAllJobs)
    {
        return m_meter->Read();
    }
    const bool takesRunningJobs = !isForAllJobs && std::ranges::any_of(m_jobs, [](const auto& job) {
        return job.second.hasStarted;
    });
    auto demand = m_noDemand;
    for (const auto& [number, job] : m_jobs)
    {
        if (job.demand && (job.hasStarted || !takesRunningJobs))
        {
            demand += *job.demand;
        }
    }
    return demand;
}

Circuits
SteeringController::Decide(bool isLive)
{
    m_lastDecision = Simulator::Now();
    m_network.current = m_layer->GetCircuits();
    m_network.isLive = isLive;
    for (uint32_t ocs = 0; ocs < m_network.switches.size(); ++ocs)
    {
        if (auto& layout = m_network.switches[ocs]; layout.isDuplex)
        {
            layout.outputs = m_layer->GetOutputs(ocs);
        }
    }
    GetDemand(isLive).Fill(m_network);
    std::optional<SteeringProblem> damaged;
    if (m_layer->GetGraph().HasAvoidedPorts())
    {
        ApplyFailures(m_layer->GetGraph(), damaged.emplace(m_network));
    }
    const auto& problem = damaged ? *damaged : m_network;

    auto circuits = m_policy->Solve(problem);
    problem.CheckMatchings(circuits, "steering.policy's answer");
    if (const auto swaps = problem.Reconnect(circuits); swaps > 0)
    {
        AddEvent("reconnected", std::to_string(swaps) + " swaps keep the groups joined");
        // Max-weight counts on it, and a failure is reason enough.
        if (!DynamicCast<MaxWeightPolicy>(m_policy) && !damaged)
        {
            m_results->Warn(REWRITTEN_WARNING);
        }
    }
    NS_LOG_INFO("The policy " << (circuits == problem.current ? "keeps" : "changes")
                              << " the circuits");
    WarnOfParted(problem, circuits);
    return circuits;
}

void
SteeringController::WarnOfParted(const SteeringProblem& problem, const Circuits& circuits)
{
    if (!problem.mayPart || m_hasParted)
    {
        return;
    }
    const auto islands = problem.FindIslands(circuits);
    const auto getNode = [&](uint32_t pod) -> const NetworkGraph::Node& {
        return m_layer->GetGraph().GetNodes()[problem.nodes.at(pod)[0]];
    };
    for (uint32_t from = 0; from < problem.nodes.size(); ++from)
    {
        for (uint32_t to = 0; to < problem.nodes.size(); ++to)
        {
            if (problem.demand[from][to] > 0 && islands[from] != islands[to])
            {
                m_hasParted = true;
                m_results->Warn("the circuits leave no path from " + getNode(from).name + " to " +
                                getNode(to).name +
                                ", whose traffic waits until they change; the "
                                "OCSs have too few ports to join all");
                return;
            }
        }
    }
}

void
SteeringController::Report(Results& results) const
{
    m_log.Report(results);
    if (m_phases)
    {
        m_phases->Report(results);
    }
    if (!RunsLive() || m_network.switches.empty())
    {
        return;
    }
    if (!m_lastDecision && (m_trigger == PERIODIC || (m_trigger == TIMES && !m_times.empty())))
    {
        results.Warn(std::string("the run ended before the first ") +
                     (m_trigger == TIMES ? "of steering.times" : "steering.period") +
                     ", so nothing was steered");
    }
    else if (m_meter && m_trigger != START && m_lastDecision && *m_lastDecision < m_window)
    {
        results.Warn(NO_WINDOW_WARNING);
    }
    if (m_aroundFailures && !m_hasSeenFailure)
    {
        results.WarnOfIdle(GetTypeId().GetName() + "::AroundFailures", "the routes met no failure");
    }
}

} // namespace ns3::photonic
