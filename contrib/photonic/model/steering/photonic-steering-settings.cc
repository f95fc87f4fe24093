// SPDX-License-Identifier: GPL-2.0-only

// The controller's attributes, and what it says of them before a run.

#include "detail/photonic-notifying-accessor.h"
#include "detail/photonic-steering-warnings.h"
#include "detail/photonic-switch-presets.h"
#include "photonic-max-weight-policy.h"
#include "photonic-steering-controller.h"

#include "ns3/boolean.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"

#include <algorithm>
#include <cmath>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(SteeringController, "steering");

namespace
{

/// Like MakeAutoAccessor, but a program that reads it as a Value gets what auto stands for.
template <typename Value, typename T>
Ptr<const AttributeAccessor>
MakeResolvingAccessor(std::optional<T> SteeringController::* member,
                      T (SteeringController::*resolve)() const,
                      Ptr<const AttributeChecker> inner)
{
    const auto plain = MakeAutoAccessor<Value>(member, inner);
    return Create<FunctionAccessor<SteeringController>>(
        [plain](auto& owner, const AttributeValue& value) { return plain->Set(&owner, value); },
        [plain, resolve](const auto& owner, AttributeValue& value) {
            auto* typed = dynamic_cast<Value*>(&value);
            if (typed)
            {
                typed->Set((owner.*resolve)());
            }
            return typed || plain->Get(&owner, value);
        });
}

/// Seconds() would round down.
Time
RoundSeconds(double seconds)
{
    return TimeStep(std::llround(seconds * static_cast<double>(Seconds(1).GetTimeStep())));
}

} // namespace

TypeId
SteeringController::GetTypeId()
{
    using Self = SteeringController;
    const auto stageSize = MakeUintegerChecker<uint32_t>(1);
    const auto outage = MakeEnumChecker(OutageMode::DROP,
                                        "drop",
                                        OutageMode::BUFFER,
                                        "buffer",
                                        OutageMode::DRAIN,
                                        "drain");
    const auto minute = MakeTimeChecker(Seconds(0), Minutes(1));
    const auto hour = MakeTimeChecker(Seconds(0), Hours(1));
    static TypeId tid =
        TypeId("ns3::photonic::SteeringController")
            .SetParent<Application>()
            .SetGroupName("Photonic")
            .AddConstructor<SteeringController>()
            .AddAttribute(
                "Policy",
                "What decides the circuits.",
                StringValue("none"),
                MakeNotifyingAccessor(MakeComponentAccessor(&Self::m_policy), &Self::Wake),
                MakeComponentChecker<SteeringPolicy>())
            .AddAttribute(
                "Trigger",
                "When the policy is asked. start: once, before any traffic and at no cost. times "
                "and periodic: under traffic. jobs: whenever one starts or ends, at no cost for "
                "those that start at time zero. phases: hosts on OCSs get circuits for their next "
                "communication, which waits for them.",
                EnumValue(START),
                MakeEnumAccessor<Trigger>(&Self::m_trigger),
                MakeEnumChecker(START,
                                "start",
                                TIMES,
                                "times",
                                PERIODIC,
                                "periodic",
                                JOBS,
                                "jobs",
                                PHASES,
                                "phases"))
            .AddAttribute("Ahead",
                          "With the phases trigger, whether a change starts as soon as the old "
                          "circuits are idle, and not only when traffic asks for it.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Self::m_isAhead),
                          MakeBooleanChecker())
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
            .AddAttribute(
                "Outage",
                "drop: switches keep sending into the dark. buffer: they hold frames at "
                "the port. drain: traffic is first moved off the circuit, or held where "
                "there is no other path. auto is drop, but drain under the lossless and fluid "
                "transports, which lose nothing. The lossless one always drains.",
                StringValue("auto"),
                MakeResolvingAccessor<EnumValue<OutageMode>>(&Self::m_outage,
                                                             &Self::GetOutage,
                                                             outage),
                MakeAutoChecker(outage))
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
            .AddAttribute(
                "RuleUpdateTime",
                "The time that a packet switch takes for each end of a changed circuit "
                "that it has. auto is 78 us (sourced: Michelogiannakis et al. 2019), or 0 "
                "with outage_time or another device.",
                StringValue("auto"),
                MakeResolvingAccessor<TimeValue>(&Self::m_ruleUpdateTime,
                                                 &Self::GetRuleUpdateTime,
                                                 minute),
                MakeAutoChecker(minute))
            .AddAttribute("PortPollTime",
                          "The time that a packet switch takes to notice new light at a port. "
                          "auto is 204 ms (sourced: Michelogiannakis et al. 2019), or 0 with "
                          "outage_time or another device.",
                          StringValue("auto"),
                          MakeResolvingAccessor<TimeValue>(&Self::m_portPollTime,
                                                           &Self::GetPortPollTime,
                                                           hour),
                          MakeAutoChecker(hour))
            .AddAttribute("OutageTime",
                          "A reconfiguration's whole outage, in place of switching_time. The other "
                          "phases then default to zero. auto leaves it to them.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Self::m_outageTime, hour),
                          MakeAutoChecker(hour))
            .AddAttribute("Device",
                          "A real switch, whose times replace switching_time and fill in "
                          "relock_time. The manual marks each figure as sourced or assumed. Only "
                          "microring, the testbed's switch, has a link budget.",
                          EnumValue(SwitchKind{}),
                          MakeEnumAccessor<SwitchKind>(&Self::m_device),
                          MakeSwitchKindChecker())
            .AddAttribute("RelockTime",
                          "The time that a transceiver takes to lock to new light. auto is the "
                          "device's, or 0 with outage_time.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Self::m_relockTime, hour),
                          MakeAutoChecker(hour))
            .AddAttribute("GuardTime",
                          "The time from the commands' arrival until the dark. With buffer, ports "
                          "start no frame in it, and auto is just long enough to lose none.",
                          TimeValue(Seconds(0)),
                          MakeAutoAccessor<TimeValue>(&Self::m_guardTime, hour),
                          MakeAutoChecker(hour))
            .AddAttribute("NoticeDelay",
                          "The time that hosts take to hear that circuits will change, and that "
                          "they are back.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Self::m_noticeDelay),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("AroundFailures",
                          "Also ask the policy whenever the routes learn of a failure or a repair.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Self::m_aroundFailures),
                          MakeBooleanChecker())
            .AddAttribute("LogLimit",
                          "The reconfigurations that are written to reconfigurations.csv, "
                          "circuits.csv and events.csv. The summary counts all.",
                          UintegerValue(10'000),
                          MakeUintegerAccessor(&Self::m_logLimit),
                          MakeUintegerChecker<uint32_t>())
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

bool
SteeringController::UsesMicrorings() const
{
    return m_device == SwitchKind{};
}

OutageMode
SteeringController::GetOutage() const
{
    return m_outage.value_or(OutageMode::DROP);
}

Time
SteeringController::GetRuleUpdateTime() const
{
    return m_ruleUpdateTime.value_or(GetDarkness() ? Time() : MicroSeconds(78));
}

Time
SteeringController::GetPortPollTime() const
{
    return m_portPollTime.value_or(GetDarkness() ? Time() : MilliSeconds(204));
}

std::optional<Time>
SteeringController::GetDarkness() const
{
    if (m_outageTime || UsesMicrorings())
    {
        return m_outageTime;
    }
    return RoundSeconds(GetSwitchPreset(m_device).switching);
}

Reconfigurer::Settings
SteeringController::GetPhases() const
{
    const Time relock = m_outageTime ? Time() : RoundSeconds(GetSwitchPreset(m_device).relock);
    return {GetOutage(),
            m_computeTime,
            m_controlDelay,
            GetRuleUpdateTime(),
            GetPortPollTime(),
            m_stageSize,
            m_relockTime.value_or(relock),
            m_guardTime};
}

Time
SteeringController::GetLightOutage(Time switchingTime) const
{
    return GetDarkness().value_or(switchingTime) + GetPhases().relock;
}

void
SteeringController::Check(const SteeringProblem& network) const
{
    m_policy->Check(network);
    if (!m_layer)
    {
        m_network = network;
    }
}

void
SteeringController::CheckSettings(const TransportTraits& transport, Results& results)
{
    m_transport = transport;
    WarnOfIdle(results);
    if (Steers())
    {
        WarnOfPitfalls(results);
    }
    if (m_trigger == PHASES && Steers() && !m_network.switches.empty())
    {
        CheckPhases(results);
    }
    else
    {
        results.WarnIfSet(*this, {"Ahead"}, "nothing is steered by phase");
    }
}

void
SteeringController::CheckPhases(Results& results) const
{
    if (m_network.nodes.empty())
    {
        throw InputError("steering.trigger", PHASES_NEED_HOSTS);
    }
    // The policy is never asked, so a subclass of the user's would be passed over in silence.
    if (!DynamicCast<MaxWeightPolicy>(m_policy) || !m_policy->IsStateless())
    {
        throw InputError("steering.policy", "has to be \"max-weight\" with the phases trigger");
    }
    const char* why = "with the phases trigger, circuits follow the order of each host's program";
    results.WarnIfSet(*m_policy, {}, why);
    results.WarnIfSet(*this, {"Demand", "Window", "StageSize", "AroundFailures", "LogLimit"}, why);
    results.WarnIfSet(*this,
                      {"Outage", "NoticeDelay"},
                      "traffic waits for its circuit at its host");
    if (m_transport.hearsOfCircuits)
    {
        results.Warn(
            "transport.pause_for_circuits, retransmit_on_link_up and circuit_window_scale have no "
            "effect: with the phases trigger, traffic waits for its circuit at its host");
    }
}

void
SteeringController::WarnOfIdle(Results& results) const
{
    const auto ocs = GetFactories().Create<OcsDevice>();
    if (!Steers() || m_network.switches.empty())
    {
        const char* why = Steers() ? "the network has no OCS" : "steering.policy is \"none\"";
        results.WarnIfSet(*this, {"Trigger", "Times", "Period", "Jitter", "AroundFailures"}, why);
        if (m_network.switches.empty())
        {
            results.WarnIfSet(*this, {"Device"}, why);
        }
        if (Steers())
        {
            results.WarnIfSet(*m_policy, {}, why);
        }
    }
    if (!RunsLive() || m_network.switches.empty())
    {
        const char* why = !Steers()    ? "steering.policy is \"none\""
                          : RunsLive() ? "the network has no OCS"
                                       : "the start trigger sets the circuits before any traffic";
        results.WarnIfSet(*ocs, {"SwitchingTime"}, why);
        results.WarnIfSet(*this,
                          {"Demand",
                           "Window",
                           "Outage",
                           "StageSize",
                           "ComputeTime",
                           "ControlDelay",
                           "RuleUpdateTime",
                           "PortPollTime",
                           "OutageTime",
                           "RelockTime",
                           "GuardTime",
                           "NoticeDelay",
                           "LogLimit"},
                          why);
        if (!UsesMicrorings() && !m_network.switches.empty())
        {
            results.Warn(std::string("the times of steering.device have no effect: ") + why);
        }
    }
    else if (!UsesMicrorings() && m_outageTime)
    {
        results.Warn(
            "the times of steering.device have no effect: steering.outage_time replaces them");
    }
    if (m_trigger != TIMES)
    {
        results.WarnIfSet(*this, {"Times"}, "steering.trigger is not \"times\"");
    }
    if (m_trigger != PERIODIC)
    {
        results.WarnIfSet(*this, {"Period", "Jitter"}, "steering.trigger is not \"periodic\"");
    }
    if (!m_policy->UsesDemand())
    {
        results.WarnIfSet(*this, {"Demand", "Window"}, "this steering.policy ignores the demand");
    }
    if (m_source == DECLARED)
    {
        results.WarnIfSet(*this, {"Window"}, "steering.demand is \"declared\"");
    }
    if (GetDarkness())
    {
        results.WarnIfSet(*ocs,
                          {"SwitchingTime"},
                          m_outageTime ? "steering.outage_time replaces it"
                                       : "steering.device has its own");
    }
    if (!m_transport.hearsOfCircuits)
    {
        results.WarnIfSet(*this, {"NoticeDelay"}, "the transport does not act on circuit changes");
    }
    const bool waits = m_transport.waitsAtPorts && GetOutage() == OutageMode::BUFFER;
    if (!m_transport.losesFrames && !waits &&
        m_outage.value_or(OutageMode::DRAIN) != OutageMode::DRAIN)
    {
        results.WarnOfIdle(GetTypeId().GetName() + "::Outage",
                           "this transport loses nothing, and drains a circuit before it moves");
    }
    if (!m_guardTime && (m_transport.losesFrames ? GetOutage() != OutageMode::BUFFER : !waits))
    {
        results.WarnIfSet(*this, {"GuardTime"}, "auto waits only where ports hold their frames");
    }
}

bool
SteeringController::CanLockWithTimeout() const
{
    const Ticks timeout = m_transport.leastTimeout.value_or(m_log.GetMinRto()).GetTimeStep();
    return m_transport.losesFrames && GetOutage() == OutageMode::DROP && m_trigger == PERIODIC &&
           m_jitter.IsZero() && timeout > 0 && timeout % m_period.GetTimeStep() == 0;
}

void
SteeringController::WarnOfPitfalls(Results& results) const
{
    if (m_network.switches.empty())
    {
        results.Warn("steering.policy has no effect, since the network has no OCS");
        return;
    }
    auto network = m_network;
    network.isLive = RunsLive();
    m_policy->CheckSettings(network, results);
    const auto& device = GetSwitchPreset(m_device);
    if (const auto ports = std::ranges::max(m_network.current, {}, &IntList::size).size();
        ports > device.ports)
    {
        results.Warn("an OCS has " + std::to_string(ports) + " ports, but steering.device \"" +
                     device.name + "\" has at most " + std::to_string(device.ports));
    }
    if (CanLockWithTimeout())
    {
        results.Warn("the transport's minimum RTO is a multiple of steering.period, so every retry "
                     "of a flow can fall into an outage; change either, or set steering.jitter");
    }
    if (m_trigger == TIMES && m_times.empty())
    {
        results.Warn("steering.trigger is \"times\" but steering.times is empty");
    }
    else if (m_trigger == TIMES && m_source == MEASURED && m_policy->UsesDemand() &&
             !m_aroundFailures && std::ranges::max(m_times) < m_window)
    {
        results.Warn(NO_WINDOW_WARNING);
    }

    const auto phases = GetPhases();
    const Time darkness = GetDarkness().value_or(
        (m_layer ? m_layer->GetDevices()[0] : GetFactories().Create<OcsDevice>())
            ->GetSwitchingTime());
    const Time outage = Max(darkness + phases.relock + phases.poll, phases.rule);
    if (RunsLive() && m_outageTime && outage > darkness)
    {
        results.Warn("an outage lasts at least " + FormatNumber(ToSeconds(outage)) +
                     " s, which is more than steering.outage_time, since port_poll_time, "
                     "relock_time or rule_update_time is set too");
    }
    if (m_trigger == PERIODIC &&
        phases.compute + phases.control + phases.guard.value_or(Time()) + outage >=
            m_period + m_jitter)
    {
        results.Warn(OUTLASTS_WARNING);
    }
}

} // namespace ns3::photonic
