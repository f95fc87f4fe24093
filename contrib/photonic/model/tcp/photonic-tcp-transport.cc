// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-transport.h"

#include "photonic-host-tcp.h"
#include "photonic-tcp-connection.h"

#include "ns3/boolean.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-ethernet-port.h"
#include "ns3/photonic-outage-log.h"
#include "ns3/simulator.h"
#include "ns3/tcp-cubic.h"

#include <unordered_map>

namespace ns3::photonic
{

PHOTONIC_REGISTER(TcpTransport, "tcp", "ns-3's own TCP over IPv4 and Ethernet, on any fabric.");

namespace
{

constexpr int64_t FIRST_STREAM = 1'000'000;

/// A small queue always holds a few frames. That is no congestion, however long they are.
void
SpareSmallQueueFromMarks(const Ptr<EthernetDevice>& device)
{
    constexpr uint64_t FRAMES = 16;
    if (DynamicCast<EthernetPort>(device))
    {
        UintegerValue threshold;
        device->GetAttribute("EcnThreshold", threshold);
        const uint64_t least = FRAMES * EthernetDevice::GetFrameBytes(device->GetMtu());
        device->SetAttribute("EcnThreshold", UintegerValue(std::max(threshold.Get(), least)));
    }
}

} // namespace

struct TcpTransport::State
{
    std::shared_ptr<TcpContext> context{std::make_shared<TcpContext>()};
    TcpConnection::Owner owner{};
    Ptr<Topology> topology;
    Ptr<ProfiledTcpSocket> prototype;
    std::vector<Ptr<HostTcp>> hosts;
    std::unordered_map<uint64_t, TcpConnection> connections;
    uint64_t opened{0};
};

TcpTransport::TcpTransport()
    : m_state(std::make_unique<State>())
{
}

TcpTransport::~TcpTransport() = default;

void
TcpTransport::DoDispose()
{
    m_state->connections.clear();
    m_state->hosts.clear();
    m_state->prototype = nullptr;
    m_state->topology = nullptr;
    Transport::DoDispose();
}

void
TcpTransport::Check(const Topology& topology) const
{
    UintegerValue mtu(1500);
    TypeId::AttributeInformation info;
    if (!topology.GetAttributeFailSafe("Mtu", mtu) &&
        EthernetDevice::GetTypeId().LookupAttributeByName("Mtu", &info))
    {
        mtu = *DynamicCast<UintegerValue>(info.checker->CreateValidValue(*info.initialValue));
    }
    Resolve(topology.GetShape(), mtu.Get());
}

uint64_t
TcpTransport::EstimateMemory(uint64_t hosts, uint64_t pairs) const
{
    constexpr uint64_t STACK_AND_WINDOW = 90'000;
    constexpr uint64_t CONNECTION = 11'000;
    return hosts * STACK_AND_WINDOW + pairs * CONNECTION;
}

void
TcpTransport::Install(Ptr<Topology> topology)
{
    topology->InstallInternet();
    m_state->topology = topology;
    auto& context = *m_state->context;
    const uint32_t mtu = topology->GetHostDevice(0)->GetMtu();
    context.settings = Resolve(topology->GetShape(), mtu);
    context.congestionControl.SetTypeId(context.settings.congestionControl);
    if (context.settings.congestionControl == TcpCubic::GetTypeId())
    {
        context.congestionControl.Set("HyStart", BooleanValue(context.settings.hystart));
    }
    context.jitter.SetStream(FIRST_STREAM);
    context.nextStream = FIRST_STREAM + 1;

    const auto results = topology->GetResults();
    if (results->GetOptions().tcp)
    {
        context.samples = results->GetTable("tcp");
    }
    if (context.settings.delayedAckCount > 1 &&
        context.settings.delayedAckTimeout >= context.settings.minRto)
    {
        results->Warn("transport.delayed_ack_timeout is not below transport.min_rto, so delayed "
                      "acknowledgements will cause timeouts");
    }

    context.stalls = topology->GetStallObserver();
    if (context.stalls && context.settings.rtoJitter == 0)
    {
        context.stalls->NotifyMinRto(context.settings.minRto);
    }

    m_state->owner = {context.settings, m_listener, context.stalls};
    m_state->prototype = ProfiledTcpSocket::CreatePrototype(m_state->context);
    const auto& nodes = topology->GetHosts();
    m_state->hosts.clear();
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        m_state->hosts.push_back((*node)->GetObject<HostTcp>());
        m_state->hosts.back()->SetPrototype(m_state->prototype);
        if (context.settings.smallQueues)
        {
            m_state->hosts.back()->GetSmallQueue().Enable(context.settings.maxPacingRate, mtu);
            SpareSmallQueueFromMarks(topology->GetHostDevice(node - nodes.Begin()));
        }
    }
    Simulator::ScheduleDestroy(&TcpTransport::Dispose, Ptr(this));
}

void
TcpTransport::SetListener(TransferListener* listener)
{
    Transport::SetListener(listener);
    m_state->owner.listener = listener;
}

void
TcpTransport::Carry(const Transfer& transfer)
{
    auto& state = *m_state;
    const uint64_t pair = uint64_t{transfer.source} << 32 | transfer.destination;
    auto found = state.connections.find(pair);
    if (found == state.connections.end())
    {
        const auto sender = state.prototype->CopyTo(state.hosts.at(transfer.source));
        const auto receiver = state.prototype->CopyTo(state.hosts.at(transfer.destination));
        found = state.connections
                    .try_emplace(pair,
                                 state.owner,
                                 transfer.source,
                                 transfer.destination,
                                 sender,
                                 receiver)
                    .first;
        ++state.opened;
    }
    found->second.Carry(transfer);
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
    summary["connections"] = m_state->opened;
    summary["tcp"] = GetSettings().ToJson();
    for (auto& [pair, connection] : m_state->connections)
    {
        connection.ReportWait();
    }

    if (GetRetransmissions() == 0 || m_state->topology->GetDrops().GetTotal() > 0)
    {
        return;
    }
    const auto* outages = dynamic_cast<const OutageLog*>(m_state->context->stalls);
    if (GetTimeouts() == 0)
    {
        results.Warn("TCP took reordered frames for lost ones and sent them again; a higher "
                     "transport.dup_ack_threshold, such as 100, avoids that");
    }
    else if (!outages || outages->GetRecords().empty())
    {
        results.Warn("TCP timed out on frames that were only queued; a longer transport.min_rto "
                     "avoids that");
    }
}

} // namespace ns3::photonic
