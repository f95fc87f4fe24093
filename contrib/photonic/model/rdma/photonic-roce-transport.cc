// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-roce-transport.h"

#include "../network/detail/photonic-connection-sharing.h"
#include "../packet/detail/photonic-flow-control-domain.h"
#include "detail/photonic-queue-pair.h"
#include "detail/photonic-write-splitter.h"

#include "ns3/log.h"
#include "ns3/photonic-packet-fabric.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/simulator.h"

#include <sstream>
#include <unordered_map>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicRoceTransport");

namespace
{

constexpr int64_t ROCE_STREAM = 900'000'000;

const Declaration g_roceFigures(
    "RoCE",
    {
        {"queue_pairs", "", "The queue pairs that were opened."},
        {"naks", "", "Negative acknowledgements, for packets that arrived beyond a gap."},
        {"congestion_notifications", "", "Those that receivers sent for marked packets (CNPs)."},
        {"roce", "", "The settings that were used, with every `auto` resolved."},
    });

const Declaration g_roceRateTable(
    "rates",
    "change of a queue pair's rate by more than 1%, with `record.tcp` under RoCE",
    {
        {"time_s", "s", "When the first packet left at the new rate."},
        {"src_host", "", "The host that sends."},
        {"dst_host", "", "The host that receives."},
        {"queue_pair", "", "Counts the queue pairs in the order that they opened."},
        {"rate_bps", "b/s", "What its congestion control allows, on the wire."},
    });

std::string
FormatSeconds(const Time& time)
{
    std::ostringstream text;
    text << ToSeconds(time) << " s";
    return text.str();
}

/// @return the longest reconfiguration that was under way at or after a time, or null
const Reconfiguration*
FindLongestOutage(const Topology& topology, const Time& since)
{
    auto* const controller = dynamic_cast<SteeringController*>(topology.GetCircuitControl());
    if (!controller)
    {
        return nullptr;
    }
    const Reconfiguration* longest = nullptr;
    Time length;
    for (const auto& record : controller->GetLog().GetRecords())
    {
        const Time end = record.end.IsStrictlyNegative() ? Now() : record.end;
        if (end >= since && end - record.start > length)
        {
            longest = &record;
            length = end - record.start;
        }
    }
    return longest;
}

} // namespace

/// RoCE on a network: the queue pairs of all its hosts.
class RoceTransport::Network : private FrameReceiver
{
  public:
    /// @param owner the transport @param topology installed
    Network(RoceTransport& owner, Ptr<Topology> topology);
    ~Network() override;

    /// Say who hears of the transfers.
    void SetListener(TransferListener* listener);
    /// Start a transfer.
    void Carry(const Transfer& transfer);
    /// Write the figures.
    void Report(Results& results);

    RoceContext context; ///< What the queue pairs share.

  private:
    /// Give the ports priorities, marking and flow control.
    void SetUpPorts(const std::vector<Ptr<EthernetPort>>& ports);
    /// @return the queue pair for one of a transfer's writes, which is opened if need be
    QueuePair& FindQueuePair(const Transfer& transfer, uint32_t write);
    /// End the run because a queue pair has given up.
    void Fail(uint32_t source, uint32_t destination, Time since);
    /// End the run because pauses wait for each other.
    void ReportDeadlock(const std::vector<const EthernetPort*>& cycle, uint8_t priority);

    void Receive(const EthernetFrame& frame) override;

    RoceTransport& m_owner;                           ///< Has the attributes.
    Ptr<Topology> m_topology;                         ///< The network.
    std::vector<Ptr<EthernetDevice>> m_devices;       ///< By host.
    std::unique_ptr<FlowControlDomain> m_flowControl; ///< Null without PFC.
    WriteSplitter m_splitter;                         ///< Used with several queue pairs.
    Slots<std::unique_ptr<QueuePair>> m_queuePairs;   ///< By the low half of their numbers.
    std::unordered_map<uint64_t, uint32_t> m_shared;  ///< Those of pairs of hosts.
    uint64_t m_opened{0};                             ///< Queue pairs so far.
};

RoceTransport::Network::Network(RoceTransport& owner, Ptr<Topology> topology)
    : m_owner(owner),
      m_topology(topology)
{
    const auto shape = topology->GetShape();
    const auto ports = EthernetPort::FindAll(*topology);
    const uint32_t mtu = topology->GetHostDevice(0)->GetMtu();
    context.settings = owner.Resolve(shape, mtu, !ports.empty());
    context.random.SetStream(ROCE_STREAM);
    context.fail = std::bind_front(&Network::Fail, this);
    if (const auto results = topology->GetResults(); results->GetOptions().tcp)
    {
        context.rates = results->GetTable("rates");
    }
    context.stalls = topology->GetStallObserver();
    if (const auto least = owner.GetTraits(*topology).leastTimeout; least && context.stalls)
    {
        context.stalls->NotifyMinRto(*least);
    }
    for (uint32_t host = 0; host < shape.hosts; ++host)
    {
        m_devices.push_back(topology->GetHostDevice(host));
        m_devices.back()->SetMtu(context.settings.mtu);
        auto& interface = m_devices.back()->GetInterface();
        interface.SetReceiver(RocePacket::IP_PROTOCOL, this);
        interface.LimitBacklog(shape.GetHostRate(host),
                               context.settings.packetSize + RocePacket::HEADER_BYTES);
    }
    SetUpPorts(ports);
}

RoceTransport::Network::~Network()
{
    for (uint32_t slot = 0; slot < m_queuePairs.GetCount(); ++slot)
    {
        m_queuePairs[slot].reset();
    }
    for (const auto& device : m_devices)
    {
        device->GetInterface().SetReceiver(RocePacket::IP_PROTOCOL, nullptr);
    }
}

void
RoceTransport::Network::SetUpPorts(const std::vector<Ptr<EthernetPort>>& ports)
{
    for (const auto& port : ports)
    {
        port->SetMtu(std::max<uint32_t>(port->GetMtu(), context.settings.mtu));
        port->GetSwitch() ? port->GetSwitch()->UsePriorities() : port->UsePriorities();
    }
    if (m_owner.GetTraits(*m_topology).hasPfc)
    {
        m_flowControl = std::make_unique<FlowControlDomain>(
            ports,
            FlowControlSettings{m_owner.m_pfcAlpha, m_owner.m_pfcHeadroom, m_owner.m_pfcWatchdog});
        m_flowControl->SetResults(m_topology->GetResults());
        m_flowControl->SetDeadlockHandler(std::bind_front(&Network::ReportDeadlock, this));
        for (const uint8_t priority :
             m_owner.m_priorities.empty() ? std::vector{DEFAULT_PRIORITY} : m_owner.m_priorities)
        {
            m_flowControl->AddLossless(priority);
        }
        if (const uint64_t needed = m_flowControl->GetHeadroomNeeded();
            m_owner.m_pfcHeadroom.value_or(needed) < needed)
        {
            m_topology->GetResults()->Warn("transport.pfc_headroom is below the " +
                                           std::to_string(needed) +
                                           " bytes that a link may need, so PFC may drop packets");
        }
    }
    for (const auto& port : ports)
    {
        if (const auto marking = m_owner.m_congestionControl->GetMarking(port->GetRate()))
        {
            port->SuggestMarking(*marking);
        }
    }
}

void
RoceTransport::Network::SetListener(TransferListener* listener)
{
    m_splitter.SetListener(listener);
    context.listener = m_owner.m_queuePairs > 1 ? &m_splitter : listener;
}

void
RoceTransport::Network::Carry(const Transfer& transfer)
{
    if (m_owner.m_queuePairs == 1)
    {
        FindQueuePair(transfer, 0).requester.Post(transfer);
        return;
    }
    // Every write but the last is whole packets.
    const uint64_t size = context.settings.packetSize;
    const uint64_t packets = context.settings.CountPackets(transfer.bytes);
    const uint32_t writes = std::min<uint64_t>(packets, m_owner.m_queuePairs);
    auto part = transfer;
    part.id = m_splitter.Split(transfer.id, writes);
    for (uint32_t write = 0; write < writes; ++write)
    {
        part.bytes = std::min(packets * (write + 1) / writes * size, transfer.bytes) -
                     packets * write / writes * size;
        FindQueuePair(transfer, write).requester.Post(part);
    }
}

QueuePair&
RoceTransport::Network::FindQueuePair(const Transfer& transfer, uint32_t write)
{
    const uint8_t priority = transfer.priority.value_or(DEFAULT_PRIORITY);
    const bool isForOneFlow = HasOwnConnection(transfer, m_owner.m_connections);
    const uint64_t key =
        ((uint64_t{transfer.source} * Topology::MAX_HOSTS + transfer.destination) * PRIORITIES +
         priority) *
            m_owner.m_queuePairs +
        write;
    if (const auto found = isForOneFlow ? m_shared.end() : m_shared.find(key);
        found != m_shared.end())
    {
        return *m_queuePairs[found->second];
    }
    NS_LOG_LOGIC("A queue pair opens from host " << transfer.source << " to host "
                                                 << transfer.destination);
    if (m_flowControl)
    {
        m_flowControl->AddLossless(priority);
    }
    const uint32_t slot = m_queuePairs.Take();
    auto& pair = m_queuePairs[slot];
    pair = std::make_unique<QueuePair>(RoceConnection{context,
                                                      m_opened++ << 32 | slot,
                                                      transfer.source,
                                                      transfer.destination,
                                                      priority,
                                                      isForOneFlow},
                                       m_devices.at(transfer.source)->GetInterface(),
                                       m_devices.at(transfer.destination)->GetInterface(),
                                       m_owner.m_congestionControl->CreateRateControl());
    if (!isForOneFlow)
    {
        m_shared[key] = slot;
    }
    return *pair;
}

void
RoceTransport::Network::Receive(const EthernetFrame& frame)
{
    const auto& packet = static_cast<const RocePacket&>(*frame.plain);
    const auto slot = static_cast<uint32_t>(packet.queuePair);
    auto* const pair = m_queuePairs[slot].get();
    if (!pair || pair->connection.number != packet.queuePair)
    {
        // A late copy, for a queue pair that has closed.
        return;
    }
    if (packet.kind == RocePacket::Kind::DATA)
    {
        pair->responder.Receive(packet, frame.isMarked);
        return;
    }
    pair->requester.Receive(packet);
    if (pair->connection.isForOneFlow && pair->requester.IsIdle())
    {
        m_queuePairs.Release(slot);
    }
}

void
RoceTransport::Network::Fail(uint32_t source, uint32_t destination, Time since)
{
    const auto& settings = context.settings;
    std::ostringstream reason;
    reason << "the RoCE queue pair from host " << source << " to host " << destination
           << " failed at " << FormatSeconds(Now()) << ": no acknowledgement had come since "
           << FormatSeconds(since) << ", through " << settings.retries << " retries with "
           << (settings.firstTimeout > 0 ? "an adaptive timer of up to " : "a timer of ")
           << FormatSeconds(TimeStep(settings.ackTimeout))
           << " (transport.retries, transport.ack_timeout)";
    const auto drops = m_topology->GetDrops();
    const auto* const outage = FindLongestOutage(*m_topology, since);
    // A link that is down for good is the likelier cause, unless the outage took the last retry.
    const bool isCut = m_topology->GetFirstLastingFailure().value_or(Time::Max()) < Now();
    if (outage && (!isCut || outage->end.IsStrictlyNegative()))
    {
        reason << ", in the outage of circuits from " << FormatSeconds(outage->start)
               << (outage->end.IsStrictlyNegative() ? ", which is not over"
                                                    : " to " + FormatSeconds(outage->end));
    }
    else if (drops[DropCause::OUTAGE] > 0)
    {
        reason << ", in the outage of a link that was down or dark, which lost "
               << drops[DropCause::OUTAGE] << " frames";
    }
    else
    {
        reason << ", with no outage: "
               << (drops.GetTotal() > 0 ? "its packets were dropped or held up"
                                        : "its packets were only held up");
    }
    context.listener->NotifyFailure(reason.str());
}

void
RoceTransport::Network::ReportDeadlock(const std::vector<const EthernetPort*>& cycle,
                                       uint8_t priority)
{
    std::ostringstream reason;
    reason << "PFC deadlock at priority " << +priority << ", found at " << FormatSeconds(Now())
           << ": each of these links is paused until the next one drains:";
    const auto& graph = m_topology->GetPacketFabric()->GetGraph();
    for (const auto* const port : cycle)
    {
        const auto& sender = graph.GetPorts()[graph.GetLinks()[port->GetLink()]];
        reason << (port == cycle.front() ? " link " : ", link ") << port->GetLink() << " from "
               << graph.GetNodes()[sender.node].name << " to "
               << graph.GetNodes()[graph.GetPorts()[sender.peer].node].name;
    }
    reason << "; transport.pfc_watchdog would break it by dropping packets";
    context.listener->NotifyFailure(reason.str());
}

void
RoceTransport::Network::Report(Results& results)
{
    for (uint32_t slot = 0; slot < m_queuePairs.GetCount(); ++slot)
    {
        if (const auto& pair = m_queuePairs[slot])
        {
            auto& connection = pair->connection;
            connection.stream.ReportWait(context.stalls, connection.source, connection.destination);
        }
    }
    auto& summary = results.GetSummary();
    summary["retransmissions"] = context.retransmissions;
    summary["timeouts"] = context.timeouts;
    summary["queue_pairs"] = m_opened;
    summary["naks"] = context.naks;
    summary["congestion_notifications"] = context.notifications;
    summary["pause_frames"] = 0;
    if (m_flowControl)
    {
        m_flowControl->Report(results);
    }

    if (context.timeouts > 0 && m_topology->GetDrops().GetTotal() == 0 &&
        !(context.stalls && context.stalls->HasSeenOutage()))
    {
        results.Warn("RoCE timed out on packets that were only queued or paused; a longer "
                     "transport.ack_timeout or transport.first_ack_timeout avoids that");
    }

    const auto& settings = context.settings;
    auto& used = summary["roce"];
    used["packet_size_bytes"] = settings.packetSize;
    used["pfc"] = m_flowControl != nullptr;
    used["window_bytes"] = settings.window > UNLIMITED / 2 / settings.packetSize
                               ? Json()
                               : Json(settings.window * settings.packetSize);
    used["ack_timeout_s"] = TimeStep(settings.ackTimeout);
    used["first_ack_timeout_s"] =
        settings.firstTimeout > 0 ? Json(TimeStep(settings.firstTimeout)) : Json();
    used["reorder_wait_s"] = settings.isSelective ? Json(TimeStep(settings.reorderWait)) : Json();
}

RoceTransport::RoceTransport() = default;
RoceTransport::~RoceTransport() = default;

void
RoceTransport::DoDispose()
{
    m_network.reset();
    Transport::DoDispose();
}

void
RoceTransport::ExpectPriority(uint8_t priority)
{
    m_priorities.push_back(priority);
}

uint64_t
RoceTransport::EstimateMemory(uint64_t hosts, uint64_t pairs) const
{
    constexpr uint64_t PORTS_AND_FRAMES = 30'000;
    constexpr uint64_t QUEUE_PAIR = 500;
    return hosts * PORTS_AND_FRAMES + pairs * m_queuePairs * QUEUE_PAIR;
}

void
RoceTransport::Install(Ptr<Topology> topology)
{
    topology->Install();
    NS_LOG_INFO("RoCE is installed on " << topology->GetHosts().GetN() << " hosts");
    m_network = std::make_unique<Network>(*this, topology);
    m_network->SetListener(m_listener);
    Simulator::ScheduleDestroy(&RoceTransport::Dispose, Ptr(this));
}

void
RoceTransport::SetListener(TransferListener* listener)
{
    Transport::SetListener(listener);
    if (m_network)
    {
        m_network->SetListener(listener);
    }
}

Framing
RoceTransport::GetFraming() const
{
    const uint32_t size = m_network ? m_network->context.settings.packetSize : 0;
    return {size, EthernetDevice::GetWireBytes(size + RocePacket::HEADER_BYTES) - size};
}

void
RoceTransport::Carry(const Transfer& transfer)
{
    NS_ABORT_MSG_UNLESS(m_network && m_listener,
                        "Install the transport and set its listener first");
    m_network->Carry(transfer);
}

uint64_t
RoceTransport::GetRetransmissions() const
{
    return m_network ? m_network->context.retransmissions : 0;
}

uint64_t
RoceTransport::GetTimeouts() const
{
    return m_network ? m_network->context.timeouts : 0;
}

void
RoceTransport::Report(Results& results)
{
    if (m_network)
    {
        m_network->Report(results);
    }
}

} // namespace ns3::photonic
