// SPDX-License-Identifier: GPL-2.0-only

// TcpTransport's attributes, and how a profile fills in those that are left at "auto".

#include "../network/detail/photonic-connection-sharing.h"
#include "photonic-tcp-transport.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/tcp-bbr.h"
#include "ns3/tcp-cubic.h"
#include "ns3/tcp-dctcp.h"
#include "ns3/tcp-ledbat.h"
#include "ns3/tcp-lp.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t DEFAULT_BUFFER = 128 << 10;
constexpr uint32_t GROWN_BUFFER = 32 << 20;
constexpr uint32_t MAX_BUFFER = 1 << 29;
constexpr uint32_t HEADER_BYTES = 40;
constexpr uint32_t TIMESTAMP_BYTES = 12;

/// What sets the profiles apart.
struct ProfileValues
{
    const char* name;
    Time minRto;
    Time initialRto;
    Time clockGranularity;
    Time delayedAckTimeout;
    Time patience; ///< How long a connection keeps trying.
};

ProfileValues
GetValues(TcpTransport::Profile profile)
{
    switch (profile)
    {
    case TcpTransport::Profile::LINUX:
        return {"linux",
                MilliSeconds(200),
                Seconds(1),
                MilliSeconds(1),
                MilliSeconds(40),
                Minutes(15)};
    case TcpTransport::Profile::NS3:
        return {"ns3", Seconds(1), Seconds(3), MilliSeconds(1), MilliSeconds(200), Minutes(2)};
    default:
        return {"datacenter",
                MilliSeconds(5),
                Time(0),
                MicroSeconds(1),
                MicroSeconds(200),
                Minutes(15)};
    }
}

/// @return the fewest retries with which a connection gives up no sooner than it should
uint32_t
CountRetries(Time rto, const Time& patience)
{
    uint32_t retries = 0;
    for (Time waited = rto; waited < patience; waited += rto, ++retries)
    {
        rto = Min(rto + rto, GetMaxRto());
    }
    return retries;
}

bool
IsKindOf(TypeId type, TypeId base)
{
    return type == base || type.IsChildOf(base);
}

/// What a congestion control asks of its connections.
struct Wishes
{
    bool needsEcn;
    bool needsPacing;
    bool setsRate; ///< It has CongControl, and so may choose a pacing rate.
};

/// @return what a control turns on in Init, as is ns-3's way
Wishes
AskControl(const ObjectFactory& factory, uint32_t mtu)
{
    // It asks only once it runs, and making one would use up a random stream.
    if (factory.GetTypeId() == TcpBbr::GetTypeId())
    {
        return {false, true, true};
    }
    const auto control = factory.Create<TcpCongestionOps>();
    const auto state = CreateObject<TcpSocketState>();
    state->m_segmentSize = mtu - HEADER_BYTES;
    state->m_pacing = IsKindOf(factory.GetTypeId(), TcpBbr::GetTypeId());
    control->Init(state);
    return {state->m_useEcn == TcpSocketState::On ||
                IsKindOf(factory.GetTypeId(), TcpDctcp::GetTypeId()),
            state->m_pacing,
            control->HasCongControl()};
}

void
RequireSegments(const std::string& key, uint32_t buffer, uint32_t mss)
{
    if (buffer < 2 * mss)
    {
        throw InputError("transport." + key, "must hold two segments, which is ", 2 * mss, " B");
    }
}

} // namespace

TypeId
TcpTransport::GetTypeId()
{
    const auto timeout = MakeTimeChecker(MicroSeconds(1), GetMaxRto());
    const auto retries = MakeUintegerChecker<uint32_t>(0, 10'000);
    const auto mss = MakeBytesChecker(64, 9176);
    const auto buffer = MakeBytesChecker(1024, MAX_BUFFER);
    const auto threshold = MakeUintegerChecker<uint32_t>(1, 1 << 20);
    const auto tick = MakeTimeChecker(Time(0), Seconds(1));
    const auto flag = MakeBooleanChecker();
    const StringValue automatic("auto");
    static TypeId tid =
        AddConnectionsAttribute(MakeComponentTypeId<TcpTransport, Transport>("TcpTransport"),
                                &TcpTransport::m_connections)
            .AddAttribute("Profile",
                          "Where the values come from that are left at auto: hosts tuned for a "
                          "datacenter, the timers of untuned Linux, or ns-3's defaults.",
                          EnumValue(Profile::DATACENTER),
                          MakeEnumAccessor<Profile>(&TcpTransport::m_profile),
                          MakeEnumChecker(Profile::DATACENTER,
                                          "datacenter",
                                          Profile::LINUX,
                                          "linux",
                                          Profile::NS3,
                                          "ns3"))
            .AddAttribute(
                "Recovery",
                "Whose loss recovery runs: Linux's, with RACK, tail-loss probes, undo and buffers "
                "that grow, or ns-3's own. auto is ns3 for the profile ns3, and else linux.",
                EnumValue(Recovery::AUTO),
                MakeEnumAccessor<Recovery>(&TcpTransport::m_recovery),
                MakeEnumChecker(Recovery::AUTO,
                                "auto",
                                Recovery::LINUX,
                                "linux",
                                Recovery::NS3,
                                "ns3"))
            .AddAttribute("Handshake",
                          "Whether a connection begins with a handshake. Without one its data "
                          "leaves at once.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&TcpTransport::m_handshake),
                          MakeBooleanChecker())
            .AddAttribute(
                "Packets",
                "Whether the workload's segments are real ns-3 packets that pass through sockets "
                "and IPv4. That is slower and gives the same results. auto is on where something "
                "may look at them: with record.pcap or plugins, and in a program of your own.",
                automatic,
                MakeAutoAccessor<BooleanValue>(&TcpTransport::m_packets, flag),
                MakeAutoChecker(flag))
            .AddAttribute("CongestionControl",
                          "Any of ns-3's congestion controls, such as cubic, newreno, dctcp, bbr "
                          "or ns3::TcpVegas.",
                          StringValue("cubic"),
                          MakeStringAccessor(&TcpTransport::m_congestionControl),
                          MakeStringChecker())
            .AddAttribute("MinRto",
                          "The least retransmission timeout. auto is 5 ms (datacenter), 200 ms "
                          "(linux) or 1 s (ns3).",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&TcpTransport::m_minRto, timeout),
                          MakeAutoChecker(timeout))
            .AddAttribute("InitialRto",
                          "The timeout of a handshake, and of data until a round trip has been "
                          "measured. auto is min_rto (datacenter), 1 s (linux) or 3 s (ns3), and "
                          "at least min_rto and three idle round trips.",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&TcpTransport::m_initialRto, timeout),
                          MakeAutoChecker(timeout))
            .AddAttribute("TimerTick",
                          "The step of the hosts' timers, which fire as Linux's do: up to a tick "
                          "late, and later still if they are long. 0 makes them exact. auto is 4 "
                          "ms (linux), at most a tenth of min_rto, and else 0.",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&TcpTransport::m_timerTick, tick),
                          MakeAutoChecker(tick))
            .AddAttribute("RtoJitter",
                          "Each timeout is lengthened by a random share of itself, up to this. It "
                          "keeps retries from falling in step with periodic outages.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&TcpTransport::m_rtoJitter),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Retries",
                          "The timeouts in a row that a connection survives. auto is as many as "
                          "last 15 minutes, or 2 minutes (ns3).",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&TcpTransport::m_retries, retries),
                          MakeAutoChecker(retries))
            .AddAttribute(
                "DelayedAckTimeout",
                "How long a receiver waits for more segments before it acknowledges. auto "
                "is 200 us (datacenter), 40 ms (linux) or 200 ms (ns3), and at most a "
                "fifth of min_rto.",
                automatic,
                MakeAutoAccessor<TimeValue>(&TcpTransport::m_delayedAckTimeout, timeout),
                MakeAutoChecker(timeout))
            .AddAttribute("DelayedAckCount",
                          "The segments that one acknowledgement covers. 1 turns delaying off.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&TcpTransport::m_delayedAckCount),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("Mss",
                          "The payload of a full segment. auto fills the hosts' MTU, or is 536 B "
                          "(ns3).",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&TcpTransport::m_mss, mss),
                          MakeAutoChecker(mss))
            .AddAttribute("InitialWindow",
                          "The congestion window of a new connection, in segments.",
                          UintegerValue(10),
                          MakeUintegerAccessor(&TcpTransport::m_initialWindow),
                          MakeUintegerChecker<uint32_t>(1, 1 << 16))
            .AddAttribute("ReceiveBuffer",
                          "A connection's receive buffer, which bounds its window. auto is twice "
                          "the network's bandwidth-delay product and at least 128 KiB and 24 "
                          "segments, or just 128 KiB (ns3). With Linux's recovery, auto grows from "
                          "there to max_buffer.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&TcpTransport::m_receiveBuffer, buffer),
                          MakeAutoChecker(buffer))
            .AddAttribute("SendBuffer",
                          "A connection's send buffer. A send is over once its last byte is in "
                          "there. auto is twice receive_buffer, or the same (ns3). With Linux's "
                          "recovery, auto grows with the congestion window.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&TcpTransport::m_sendBuffer, buffer),
                          MakeAutoChecker(buffer))
            .AddAttribute("MaxBuffer",
                          "The most that a buffer grows to if it is left at auto. auto is 32 MiB, "
                          "or eight times the network's bandwidth-delay product if that is more.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&TcpTransport::m_maxBuffer, buffer),
                          MakeAutoChecker(buffer))
            .AddAttribute(
                "DupAckThreshold",
                "The segments that have to overtake one for it to count as lost at once. auto is "
                "3, or 100 where the "
                "network says that it reorders frames, as with per-packet routing.",
                automatic,
                MakeAutoAccessor<UintegerValue>(&TcpTransport::m_dupAckThreshold, threshold),
                MakeAutoChecker(threshold))
            .AddAttribute("EnvelopeSize",
                          "The header that goes before each message, and is all of an empty one.",
                          UintegerValue(16),
                          MakeUintegerAccessor(&TcpTransport::m_envelopeSize),
                          MakeBytesChecker(1, 1 << 16))
            .AddAttribute("Sack",
                          "Whether acknowledgements are selective.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&TcpTransport::m_sack),
                          MakeBooleanChecker())
            .AddAttribute(
                "Timestamps",
                "Whether segments carry the timestamp option, which counts whole milliseconds. "
                "ns-3's recovery measures round trips with it, and Linux's finds needless "
                "retransmissions. auto is on for the profile ns3, for the profile linux with "
                "Linux's recovery, and for ledbat and lp, which need it.",
                automatic,
                MakeAutoAccessor<BooleanValue>(&TcpTransport::m_timestamps, flag),
                MakeAutoChecker(flag))
            .AddAttribute("Ecn",
                          "Whether switches may mark segments to signal congestion. auto is on "
                          "for dctcp, and for a control of your own that turns it on in Init.",
                          automatic,
                          MakeAutoAccessor<BooleanValue>(&TcpTransport::m_ecn, flag),
                          MakeAutoChecker(flag))
            .AddAttribute(
                "Pacing",
                "Whether a window is spread over the round trip. auto is on for bbr, "
                "and for a control of your own that turns it on in Init or has CongControl.",
                automatic,
                MakeAutoAccessor<BooleanValue>(&TcpTransport::m_pacing, flag),
                MakeAutoChecker(flag))
            .AddAttribute("SmallQueues",
                          "Whether connections take turns at a host's device and queue only a few "
                          "frames there, so that acknowledgements need not wait behind data. auto "
                          "is off for ns3 only.",
                          automatic,
                          MakeAutoAccessor<BooleanValue>(&TcpTransport::m_smallQueues, flag),
                          MakeAutoChecker(flag))
            .AddAttribute(
                "SegmentationOffload",
                "Whether a sender gathers new data into bursts of up to 64 KiB, as Linux does for "
                "its network card. auto is on for linux only.",
                automatic,
                MakeAutoAccessor<BooleanValue>(&TcpTransport::m_segmentationOffload, flag),
                MakeAutoChecker(flag))
            .AddAttribute("Hystart",
                          "Whether cubic may leave slow start before a loss, once the path seems "
                          "full. auto is off for datacenter only.",
                          automatic,
                          MakeAutoAccessor<BooleanValue>(&TcpTransport::m_hystart, flag),
                          MakeAutoChecker(flag))
            .AddAttribute("SlowStartAfterIdle",
                          "Whether the window halves for each timeout's length that a connection "
                          "is idle. auto is on for linux only.",
                          automatic,
                          MakeAutoAccessor<BooleanValue>(&TcpTransport::m_slowStartAfterIdle, flag),
                          MakeAutoChecker(flag))
            .AddAttribute(
                "PauseForCircuits",
                "Whether a sender that has heard of a change to circuits on its path stops two "
                "round trips before they go dark, and goes on when they are back.",
                BooleanValue(false),
                MakeBooleanAccessor(&TcpTransport::m_pauseForCircuits),
                MakeBooleanChecker())
            .AddAttribute("RetransmitOnLinkUp",
                          "Whether a sender repairs its losses as soon as it hears that circuits "
                          "on its path are back, without taking them for congestion.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&TcpTransport::m_retransmitOnLinkUp),
                          MakeBooleanChecker())
            .AddAttribute("CircuitWindowScale",
                          "As in reTCP: a sender multiplies its window by this when its pod gains "
                          "direct links to the receiver's, and divides it when it loses some.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&TcpTransport::m_circuitWindowScale),
                          MakeDoubleChecker<double>(1, 1000));
    return tid;
}

TcpSettings
TcpTransport::Resolve(const Topology::Shape& shape, uint32_t mtu) const
{
    const auto values = GetValues(m_profile);
    const bool isStock = m_profile == Profile::NS3;
    TcpSettings settings{};
    settings.profile = values.name;
    settings.hasLinuxRecovery =
        m_recovery == Recovery::AUTO ? !isStock : m_recovery == Recovery::LINUX;
    const bool isLinux = m_profile == Profile::LINUX && settings.hasLinuxRecovery;

    settings.congestionControl = FindCongestionControl(m_congestionControl);
    const auto wishes = AskControl(GetFactories().Get(settings.congestionControl), mtu);
    // Without the one-way delays that timestamps give them, these two are NewReno.
    const bool needsTimestamps = IsKindOf(settings.congestionControl, TcpLedbat::GetTypeId()) ||
                                 IsKindOf(settings.congestionControl, TcpLp::GetTypeId());
    const auto resolve = [this](const char* key, std::optional<bool> isOn, bool isNeeded) {
        if (isNeeded && !isOn.value_or(true))
        {
            throw InputError(key, "cannot be off with ", m_congestionControl);
        }
        return isOn.value_or(isNeeded);
    };
    settings.ecn = resolve("transport.ecn", m_ecn, wishes.needsEcn);
    settings.pacing = resolve("transport.pacing", m_pacing, wishes.needsPacing) ||
                      m_pacing.value_or(wishes.setsRate);
    settings.timestamps = resolve("transport.timestamps", m_timestamps, needsTimestamps) ||
                          m_timestamps.value_or(isStock || isLinux);
    settings.maxPacingRate = shape.hostRate;
    settings.smallQueues = m_smallQueues.value_or(!isStock);
    settings.hystart = m_hystart.value_or(m_profile != Profile::DATACENTER);
    settings.slowStartAfterIdle = m_slowStartAfterIdle.value_or(m_profile == Profile::LINUX);
    settings.initialWindow = m_initialWindow;

    settings.minRto = m_minRto.value_or(values.minRto);
    settings.initialRto = m_initialRto.value_or(
        Min(std::max({values.initialRto, settings.minRto, shape.baseRoundTrip * 3}), GetMaxRto()));
    settings.clockGranularity = Min(values.clockGranularity, settings.minRto / 10);
    settings.rtoJitter = m_rtoJitter;
    settings.retries = m_retries.value_or(CountRetries(settings.minRto, values.patience));
    settings.delayedAckTimeout =
        m_delayedAckTimeout.value_or(Min(values.delayedAckTimeout, settings.minRto / 5));
    settings.delayedAckCount = m_delayedAckCount;

    settings.sack = m_sack;
    settings.envelopeSize = m_envelopeSize;
    const uint32_t largest = mtu - HEADER_BYTES - (settings.timestamps ? TIMESTAMP_BYTES : 0);
    settings.mss = m_mss.value_or(isStock ? std::min(536U, largest) : largest);
    if (settings.mss > largest)
    {
        throw InputError("transport.mss", "the hosts' MTU leaves room for ", largest, " B");
    }

    settings.baseRoundTrip = shape.baseRoundTrip;
    std::tie(settings.receiveBuffer, settings.sendBuffer) = FitBuffers(settings, shape.hostRate);
    RequireSegments("receive_buffer", settings.receiveBuffer, settings.mss);
    RequireSegments("send_buffer", settings.sendBuffer, settings.mss);
    settings.dupAckThreshold = m_dupAckThreshold.value_or(shape.reorders ? 100 : 3);

    const uint32_t most = m_maxBuffer.value_or(
        std::clamp<uint64_t>(uint64_t{4} * settings.receiveBuffer, GROWN_BUFFER, MAX_BUFFER));
    settings.maxReceiveBuffer = m_receiveBuffer.value_or(most);
    settings.maxSendBuffer = m_sendBuffer.value_or(m_receiveBuffer ? settings.sendBuffer : most);
    if (settings.hasLinuxRecovery)
    {
        settings.receiveBuffer = std::min(settings.receiveBuffer, settings.maxReceiveBuffer);
        settings.sendBuffer = std::min(settings.sendBuffer, settings.maxSendBuffer);
        RequireSegments("max_buffer",
                        std::min(settings.receiveBuffer, settings.sendBuffer),
                        settings.mss);
        settings.timerTick =
            m_timerTick.value_or(isLinux ? Min(MilliSeconds(4), settings.minRto / 10) : Time(0));
        settings.evenSynTimeouts = isLinux ? 4 : 0;
        settings.segmentationOffload = m_segmentationOffload.value_or(isLinux) && !settings.pacing;
        settings.handshake = m_handshake;
        settings.pausesForCircuits = m_pauseForCircuits;
        settings.retransmitsOnLinkUp = m_retransmitOnLinkUp;
        settings.circuitWindowScale = m_circuitWindowScale;
    }
    return settings;
}

std::pair<uint32_t, uint32_t>
TcpTransport::FitBuffers(const TcpSettings& settings, DataRate rate) const
{
    const bool isStock = m_profile == Profile::NS3;
    const double product =
        static_cast<double>(rate.GetBitRate()) / 8 * ToSeconds(settings.baseRoundTrip);
    // With traffic both ways, a round trip also waits behind some frames at each host and switch.
    const double needed = std::max(2 * product, 24.0 * settings.mss);
    const uint32_t receive = m_receiveBuffer.value_or(static_cast<uint32_t>(
        std::clamp<double>(isStock ? 0 : needed, DEFAULT_BUFFER, MAX_BUFFER)));
    return {receive, m_sendBuffer.value_or(std::min(receive * (isStock ? 1 : 2), MAX_BUFFER))};
}

void
TcpTransport::CheckSettings(const TcpSettings& settings, const Topology& topology) const
{
    auto& results = *topology.GetResults();
    const std::vector<std::string> ofCircuits{"PauseForCircuits",
                                              "RetransmitOnLinkUp",
                                              "CircuitWindowScale"};
    const auto* const control = topology.GetCircuitControl();
    if (!settings.hasLinuxRecovery)
    {
        const std::string why = "ns-3's recovery lacks it (transport.recovery)";
        results.WarnIfSet(*this,
                          {"Handshake", "TimerTick", "MaxBuffer", "SegmentationOffload"},
                          why);
        results.WarnIfSet(*this, ofCircuits, why);
        results.WarnIfSet(*this, {"Packets"}, "ns-3's recovery always sends real packets");
    }
    else if (!control || !control->RunsLive())
    {
        results.WarnIfSet(*this, ofCircuits, "no circuit changes during the run");
    }
    if (results.IsUnwatched() && !results.GetOptions().pcap)
    {
        results.WarnIfSet(*this, {"Packets"}, "nothing looks at packets, so only speed changes");
    }
    if (const auto shape = topology.GetShape(); shape.memory > 0 && shape.portMemory == 0)
    {
        results.WarnIfSet(*this, {"Ecn"}, "this network has no packet switch to mark frames");
    }
    if (!settings.handshake)
    {
        results.WarnIfSet(*this,
                          {"InitialRto"},
                          "a connection without a handshake starts from the idle round trip");
    }
    if (m_receiveBuffer)
    {
        results.WarnIfSet(*this, {"MaxBuffer"}, "transport.receive_buffer fixes the buffers");
    }
    if (settings.pacing)
    {
        results.WarnIfSet(*this, {"SegmentationOffload"}, "paced segments leave one by one");
    }
    if (settings.congestionControl != TcpCubic::GetTypeId())
    {
        results.WarnIfSet(*this, {"Hystart"}, "only cubic has it");
    }
    if (settings.congestionControl.IsChildOf(TcpCubic::GetTypeId()) &&
        (settings.hasLinuxRecovery || !settings.hystart))
    {
        results.Warn(settings.congestionControl.GetName() +
                     " is built on ns-3's TcpCubic, from which \"cubic\" differs here; compare it "
                     "with a subclass that changes nothing, and not with \"cubic\"");
    }
    if (IsKindOf(settings.congestionControl, TcpBbr::GetTypeId()))
    {
        results.WarnIfSet(*this, {"SlowStartAfterIdle"}, "bbr sets its own window");
    }
    if (settings.delayedAckCount == 1 && !settings.hasLinuxRecovery)
    {
        results.WarnIfSet(*this, {"DelayedAckTimeout"}, "every segment is acknowledged at once");
    }
    if (settings.delayedAckCount > 1 && settings.delayedAckTimeout >= settings.minRto)
    {
        results.Warn("transport.delayed_ack_timeout is not below transport.min_rto, so delayed "
                     "acknowledgements will cause timeouts");
    }
}

} // namespace ns3::photonic
