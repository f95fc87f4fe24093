// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-transport.h"

#include "detail/photonic-tcp-connections.h"
#include "detail/photonic-tcp-sequence-log.h"
#include "detail/photonic-tcp-stack.h"

#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-ethernet-port.h"
#include "ns3/simulator.h"
#include "ns3/tcp-cubic.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicTcpTransport");

PHOTONIC_REGISTER(TcpTransport, "tcp", "TCP over IPv4 and Ethernet, on any fabric.");

namespace
{

constexpr int64_t FIRST_STREAM = 1'000'000;

/// @return a marking threshold that is the same delay at any rate: that of 30 KB at 10 Gb/s
uint64_t
ScaleThreshold(DataRate rate)
{
    constexpr double BYTES = 30'000;
    constexpr double BITS_PER_SECOND = 10e9;
    const double scale = static_cast<double>(rate.GetBitRate()) / BITS_PER_SECOND;
    return static_cast<uint64_t>(BYTES * std::max(scale, 1.0));
}

/// Suggest that to all ports now, and again for those whose rate a program changes before the run.
void
ScaleMarking(Topology& topology)
{
    std::vector<std::pair<Ptr<EthernetPort>, DataRate>> ports;
    for (const auto& port : EthernetPort::FindAll(topology))
    {
        port->SuggestMarking({ScaleThreshold(port->GetRate())});
        ports.emplace_back(port, port->GetRate());
    }
    Simulator::ScheduleNow([ports = std::move(ports)] {
        for (const auto& [port, rate] : ports)
        {
            if (port->GetRate() != rate)
            {
                port->SuggestMarking({ScaleThreshold(port->GetRate())});
            }
        }
    });
}

} // namespace

struct TcpTransport::State
{
    std::shared_ptr<TcpContext> context{std::make_shared<TcpContext>()};
    Ptr<Topology> topology;
    std::unique_ptr<TcpConnections> connections;
    bool usesPackets{true};
};

TcpTransport::TcpTransport()
    : m_state(std::make_unique<State>())
{
}

TcpTransport::~TcpTransport() = default;

void
TcpTransport::DoDispose()
{
    m_state->connections.reset();
    m_state->topology = nullptr;
    Transport::DoDispose();
}

TcpSettings
TcpTransport::Resolve(const Topology& topology) const
{
    UintegerValue mtu;
    if (!topology.GetAttributeFailSafe("Mtu", mtu))
    {
        mtu = topology.GetFactories().Create<EthernetPort>()->GetMtu();
    }
    return Resolve(topology.GetShape(), mtu.Get());
}

bool
TcpTransport::UsesPackets(const TcpSettings& settings, const Results& results) const
{
    return !settings.hasLinuxRecovery ||
           m_packets.value_or(!results.IsUnwatched() || results.GetOptions().pcap);
}

void
TcpTransport::Check(const Topology& topology) const
{
    const auto settings = Resolve(topology);
    CheckSettings(settings, topology);
    m_state->usesPackets = UsesPackets(settings, *topology.GetResults());
}

TransportTraits
TcpTransport::GetTraits(const Topology& topology) const
{
    const auto settings = Resolve(topology);
    TransportTraits traits;
    traits.hearsOfCircuits = settings.HeedsCircuits();
    if (settings.ecn)
    {
        traits.marking.emplace(
            settings.hasLinuxRecovery ? ScaleThreshold(topology.GetShape().hostRate) : 0,
            0);
    }
    if (settings.rtoJitter == 0)
    {
        // The round trip takes a timeout just past a whole number of ticks.
        const Ticks tick = settings.timerTick.GetTimeStep();
        const Ticks least = settings.minRto.GetTimeStep();
        traits.leastTimeout = TimeStep(tick > 0 ? (least / tick + 2) * tick : least);
    }
    return traits;
}

uint64_t
TcpTransport::EstimateMemory(uint64_t hosts, uint64_t pairs) const
{
    const uint64_t stackAndWindow = m_state->usesPackets ? 90'000 : 30'000;
    const uint64_t connection = m_state->usesPackets ? 11'000 : 1'300;
    return hosts * stackAndWindow + pairs * connection;
}

void
TcpTransport::Install(Ptr<Topology> topology)
{
    topology->Install();
    auto& state = *m_state;
    state.connections.reset();
    state.topology = topology;
    state.context = std::make_shared<TcpContext>();
    auto& context = *state.context;
    const uint32_t mtu = topology->GetHostDevice(0)->GetMtu();
    const auto shape = topology->GetShape();
    const auto& settings = context.settings = Resolve(shape, mtu);
    CheckSettings(settings, *topology);
    context.congestionControl = GetFactories().Get(settings.congestionControl);
    if (settings.congestionControl == TcpCubic::GetTypeId())
    {
        context.congestionControl.Set("HyStart", BooleanValue(settings.hystart));
    }
    context.jitter.SetStream(FIRST_STREAM);
    context.nextStream = FIRST_STREAM + 1;
    context.fitBuffers = [this](DataRate rate) { return FitBuffers(GetSettings(), rate); };

    const auto results = topology->GetResults();
    context.listsSockets = !results->IsUnwatched();
    context.samples = results->GetOptions().tcp ? results->GetTable("tcp") : nullptr;
    if (context.samples)
    {
        context.sequences = std::make_shared<TcpSequenceLog>(*results->GetTable("sequence"));
    }
    context.stalls = topology->GetStallObserver();
    if (context.stalls && settings.rtoJitter == 0)
    {
        context.stalls->NotifyMinRto(settings.minRto);
    }
    if (settings.hasLinuxRecovery)
    {
        context.stack = std::make_shared<TcpStack>(context, *topology);
    }
    if (settings.hasLinuxRecovery && settings.ecn)
    {
        ScaleMarking(*topology);
    }
    for (uint32_t host = 0; settings.smallQueues && host < topology->GetHosts().GetN(); ++host)
    {
        constexpr uint32_t FRAMES_PER_TURN = 4;
        topology->GetHostDevice(host)->GetInterface().LimitBacklog(
            shape.GetHostRate(host),
            mtu,
            settings.segmentationOffload ? OFFLOAD_BYTES / mtu + 1 : FRAMES_PER_TURN);
    }

    state.usesPackets = UsesPackets(settings, *results);
    NS_LOG_INFO("installed, with " << (state.usesPackets ? "real packets" : "plain frames"));
    Ptr<ProfiledTcpSocket> prototype;
    if (state.usesPackets || !results->IsUnwatched())
    {
        topology->InstallInternet();
        prototype = ProfiledTcpSocket::CreatePrototype(state.context);
        const auto& nodes = topology->GetHosts();
        for (auto node = nodes.Begin(); node != nodes.End(); ++node)
        {
            (*node)->GetObject<HostTcp>()->SetPrototype(prototype);
        }
    }
    state.connections = std::make_unique<TcpConnections>(state.context,
                                                         *topology,
                                                         state.usesPackets ? prototype : nullptr,
                                                         m_connections);
    state.connections->SetListener(m_listener);
    Simulator::ScheduleDestroy(&TcpTransport::Dispose, Ptr(this));
}

void
TcpTransport::SetListener(TransferListener* listener)
{
    Transport::SetListener(listener);
    if (m_state->connections)
    {
        m_state->connections->SetListener(listener);
    }
}

void
TcpTransport::Carry(const Transfer& transfer)
{
    m_state->connections->Carry(transfer);
}

Framing
TcpTransport::GetFraming() const
{
    TcpSegment full;
    full.hasStamps = GetSettings().timestamps;
    full.length = GetSettings().mss;
    return {full.length, EthernetDevice::GetWireBytes(full.GetIpBytes()) - full.length};
}

const TcpSettings&
TcpTransport::GetSettings() const
{
    return m_state->context->settings;
}

uint64_t
TcpTransport::GetRetransmissions() const
{
    return m_state->context->retransmissions;
}

uint64_t
TcpTransport::GetTimeouts() const
{
    return m_state->context->timeouts;
}

void
TcpTransport::Report(Results& results)
{
    auto& summary = results.GetSummary();
    summary["retransmissions"] = GetRetransmissions();
    summary["timeouts"] = GetTimeouts();
    const auto& context = *m_state->context;
    summary["connections"] = m_state->connections->GetOpened();
    summary["loss_probes"] = context.probes;
    summary["buffer_limited_share"] = static_cast<double>(context.acksAtFullBuffer) /
                                      static_cast<double>(std::max<uint64_t>(context.acks, 1));
    summary["tcp"] = GetSettings().ToJson();
    m_state->connections->ReportWaits();
    WarnOfCauses(results);
}

void
TcpTransport::WarnOfCauses(Results& results) const
{
    const auto& context = *m_state->context;
    if (const uint64_t behind = m_state->connections->GetFlowsBehind())
    {
        results.Warn(std::to_string(behind) + (behind == 1 ? " flow" : " flows") +
                     " waited behind another on the connection of the same pair of hosts; "
                     "transport.connections = \"flow\" gives each its own");
    }
    if (context.acksAtFullBuffer > context.acks / 4)
    {
        const bool grows = context.settings.hasLinuxRecovery && !m_receiveBuffer;
        results.Warn(std::string("a buffer, not the congestion control, often held TCP's window "
                                 "(see buffer_limited_share); a larger transport.") +
                     (grows ? "max_buffer" : "receive_buffer") +
                     (m_sendBuffer ? " and send_buffer" : "") + " would let it grow");
    }
    if (GetRetransmissions() == context.repeatedProbes ||
        m_state->topology->GetDrops().GetTotal() > 0)
    {
        return;
    }
    if (GetTimeouts() == 0)
    {
        results.Warn(std::string("TCP took reordered frames for lost ones and sent them again") +
                     (context.settings.dupAckThreshold < 100
                          ? "; a higher transport.dup_ack_threshold, such as 100, makes that rarer"
                          : ""));
    }
    else if (!context.stalls || !context.stalls->HasSeenOutage())
    {
        results.Warn("TCP timed out on frames that were only queued; a longer transport.min_rto "
                     "avoids that");
    }
}

} // namespace ns3::photonic
