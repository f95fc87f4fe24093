// SPDX-License-Identifier: GPL-2.0-only

// How an EthernetPort is set up and looked at. The way of a frame is in photonic-port-traffic.cc,
// and changes to its link are in photonic-port-link.cc.

#include "photonic-ethernet-port.h"

#include "../host/detail/photonic-host-interface.h"
#include "detail/photonic-class-queues.h"
#include "detail/photonic-priority-flow-control.h"
#include "detail/photonic-switch-disc.h"
#include "photonic-packet-fabric.h"
#include "photonic-packet-switch.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-topology.h"
#include "ns3/traffic-control-layer.h"

#include <unordered_set>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicEthernetPort");
NS_OBJECT_ENSURE_REGISTERED(EthernetPort);

namespace
{

constexpr uint64_t DEFAULT_ECN_THRESHOLD = 30'000;

/// @return some ports and all that they lead to, in the order in which they are found
std::vector<EthernetPort*>
FindJoinedPorts(const std::vector<EthernetPort*>& starts)
{
    std::vector<EthernetPort*> ports;
    std::unordered_set<const void*> seen;
    const auto add = [&](EthernetPort* port) {
        if (port && seen.insert(port).second)
        {
            ports.push_back(port);
        }
    };
    std::ranges::for_each(starts, add);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t next = 0; next < ports.size(); ++next)
    {
        const auto* const owner = ports[next]->GetSwitch();
        add(ports[next]->GetPeer());
        const uint32_t siblings = owner && seen.insert(owner).second ? owner->GetPortCount() : 0;
        for (uint32_t number = 0; number < siblings; ++number)
        {
            add(PeekPointer(owner->GetPort(number)));
        }
    }
    return ports;
}

/// The stations that a port reaches through optics and switches, for ns-3's routing protocols.
class EthernetSegment : public Channel
{
  public:
    std::size_t GetNDevices() const override
    {
        return stations.size();
    }

    Ptr<NetDevice> GetDevice(std::size_t index) const override
    {
        return stations.at(index);
    }

    std::vector<EthernetPort*> stations;
};

} // namespace

TypeId
EthernetPort::GetTypeId()
{
    static TypeId tid = [] {
        const auto bytes = MakeBytesChecker(0, UNLIMITED);
        const auto share = MakeDoubleChecker<double>(0, 1);
        // Setting takes effect at once, and a number can be read even where it is "auto".
        const auto marks = [](Ptr<const AttributeAccessor> stored, auto inEffect) {
            return Create<FunctionAccessor<EthernetPort>>(
                [stored](EthernetPort& port, const AttributeValue& value) {
                    const bool isStored = stored->Set(&port, value);
                    port.UpdateMarking();
                    return isStored;
                },
                [stored, inEffect](const EthernetPort& port, AttributeValue& value) {
                    auto* const number = dynamic_cast<decltype(inEffect(Marking{}))*>(&value);
                    if (number)
                    {
                        *number = inEffect(port.m_marking);
                    }
                    return number || stored->Get(&port, value);
                });
        };
        return TypeId("ns3::photonic::EthernetPort")
            .SetParent<EthernetDevice>()
            .SetGroupName("Photonic")
            .AddConstructor<EthernetPort>()
            .AddAttribute("QueueSize",
                          "The bytes that may wait at a switch's port, or with priorities in each "
                          "of its queues. A frame that does not fit is dropped.",
                          UintegerValue(1 << 20),
                          MakeUintegerAccessor(&EthernetPort::m_queueSize),
                          MakeBytesChecker(0, UNLIMITED))
            .AddAttribute(
                "EcnThreshold",
                "An ECN-capable frame that finds more bytes than this waiting at a port is marked, "
                "or may be if there is a ramp. auto is the transport's choice, or else 30 KB.",
                StringValue("auto"),
                marks(MakeAutoAccessor<UintegerValue>(&EthernetPort::m_ecnThreshold, bytes),
                      [](const Marking& marking) { return UintegerValue(marking.minBytes); }),
                MakeAutoChecker(bytes))
            .AddAttribute(
                "EcnMaxThreshold",
                "Makes marking a ramp, as in RED: from ecn_threshold up to this many bytes the "
                "chance of a mark rises, and above it every frame is marked. auto is DCQCN's "
                "value under that, and otherwise no ramp.",
                StringValue("auto"),
                marks(MakeAutoAccessor<UintegerValue>(&EthernetPort::m_ecnMaxThreshold, bytes),
                      [](const Marking& marking) { return UintegerValue(marking.maxBytes); }),
                MakeAutoChecker(bytes))
            .AddAttribute(
                "EcnProbability",
                "The chance of a mark at the top of the ramp. auto is DCQCN's value under that, "
                "and otherwise 1.",
                StringValue("auto"),
                marks(MakeAutoAccessor<DoubleValue>(&EthernetPort::m_ecnProbability, share),
                      [](const Marking& marking) { return DoubleValue(marking.maxProbability); }),
                MakeAutoChecker(share))
            .AddTraceSource("PhyTxBegin",
                            "A packet begins to leave.",
                            MakeTraceSourceAccessor(&EthernetPort::m_phyTxBegin),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("PhyTxEnd",
                            "A packet has left.",
                            MakeTraceSourceAccessor(&EthernetPort::m_phyTxEnd),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("PhyRxEnd",
                            "A packet has arrived.",
                            MakeTraceSourceAccessor(&EthernetPort::m_phyRxEnd),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("Enqueue",
                            "A packet has been accepted for sending.",
                            MakeTraceSourceAccessor(&EthernetPort::m_enqueue),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("Dequeue",
                            "The same as PhyTxBegin.",
                            MakeTraceSourceAccessor(&EthernetPort::m_phyTxBegin),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("BytesInQueue",
                            "The bytes that wait at the port have changed, from and to.",
                            MakeTraceSourceAccessor(&EthernetPort::m_queueTrace),
                            "ns3::TracedValueCallback::Uint32")
            .AddTraceSource("Pause",
                            "The priorities that the next port has paused have changed.",
                            MakeTraceSourceAccessor(&EthernetPort::m_pauseTrace),
                            "ns3::photonic::EthernetPort::PauseTracedCallback")
            .AddTraceSource("Mark",
                            "A packet has been marked as having met congestion.",
                            MakeTraceSourceAccessor(&EthernetPort::m_markTrace),
                            "ns3::Packet::TracedCallback");
    }();
    return tid;
}

EthernetPort::~EthernetPort() = default;

void
EthernetPort::NotifyConstructionCompleted()
{
    EthernetDevice::NotifyConstructionCompleted();
    if (m_ecnThreshold && m_ecnMaxThreshold && *m_ecnMaxThreshold < *m_ecnThreshold)
    {
        throw InputError("network.ecn_max_threshold",
                         *m_ecnMaxThreshold,
                         " bytes is below network.ecn_threshold, ",
                         *m_ecnThreshold,
                         " bytes, where the ramp begins");
    }
}

void
EthernetPort::DoInitialize()
{
    m_hasDisc = HasInterface() && GetInterface().GetQueue().HasDisc();
    if (m_hasDisc && m_switch)
    {
        m_switchDisc = std::make_unique<SwitchDisc>(*this);
    }
    EthernetDevice::DoInitialize();
}

void
EthernetPort::DoDispose()
{
    m_frames = {};
    m_inFlight = 0;
    m_queuedBytes = 0;
    m_classes.reset();
    m_flowControl.reset();
    m_switchDisc.reset();
    m_arrivalEvent->Cancel();
    m_transmitFibre = m_receiveFibre = nullptr;
    m_segment = nullptr;
    m_linkObserver = nullptr;
    EthernetDevice::DoDispose();
}

std::vector<Ptr<EthernetPort>>
EthernetPort::FindAll(const NodeContainer& nodes)
{
    std::vector<EthernetPort*> starts;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        for (uint32_t index = 0; index < (*node)->GetNDevices(); ++index)
        {
            starts.push_back(PeekPointer(DynamicCast<EthernetPort>((*node)->GetDevice(index))));
        }
    }
    const auto ports = FindJoinedPorts(starts);
    return {ports.begin(), ports.end()};
}

std::vector<Ptr<EthernetPort>>
EthernetPort::FindAll(Topology& topology)
{
    topology.Install();
    auto* const fabric = topology.GetPacketFabric();
    if (!fabric)
    {
        return FindAll(topology.GetHosts());
    }
    // These include the ports that only a later circuit will join.
    std::vector<Ptr<EthernetPort>> ports;
    for (const auto& port : fabric->GetWiring().ports)
    {
        ports.push_back(port.device);
    }
    return ports;
}

void
EthernetPort::SetTransmitFibre(Ptr<WdmChannel> fibre)
{
    m_transmitFibre = fibre;
    fibre->SetSource(this, this, 0);
}

void
EthernetPort::SetReceiveFibre(Ptr<WdmChannel> fibre)
{
    m_receiveFibre = fibre;
    fibre->SetSink(this, this, 0);
}

Ptr<WdmChannel>
EthernetPort::GetTransmitFibre() const
{
    return m_transmitFibre;
}

Ptr<WdmChannel>
EthernetPort::GetReceiveFibre() const
{
    return m_receiveFibre;
}

Ptr<Channel>
EthernetPort::GetChannel() const
{
    const auto* const peer = NeedsArp() ? GetPeer() : nullptr;
    if (!peer || (peer->m_receiveFibre == m_transmitFibre && !peer->m_switch))
    {
        return m_transmitFibre;
    }
    if (!m_segment)
    {
        m_segment = CreateObject<EthernetSegment>();
    }
    auto& stations = StaticCast<EthernetSegment>(m_segment)->stations;
    stations = FindJoinedPorts({const_cast<EthernetPort*>(this)});
    std::erase_if(stations, [](const auto* port) { return port->m_switch; });
    return m_segment;
}

Lightpath
EthernetPort::TracePath() const
{
    Lightpath path;
    if (m_transmitFibre)
    {
        m_transmitFibre->Follow(path);
    }
    return path;
}

EthernetPort*
EthernetPort::GetPeer() const
{
    return dynamic_cast<EthernetPort*>(TracePath().receiver);
}

Time
EthernetPort::GetPathDelay() const
{
    return TimeStep(TracePath().delay);
}

DataRate
EthernetPort::GetRate() const
{
    return m_transmitFibre ? m_transmitFibre->GetDataRate() : DataRate();
}

std::vector<DataRate>
EthernetPort::GetLinkRates() const
{
    return m_transmitFibre ? std::vector{GetRate()} : std::vector<DataRate>{};
}

void
EthernetPort::SetLinkObserver(LinkObserver* observer)
{
    m_linkObserver = observer;
}

void
EthernetPort::SupportQueueDiscs()
{
    GetInterface().GetQueue().SupportQueueDiscs();
    if (m_switch && !GetNode()->GetObject<TrafficControlLayer>())
    {
        GetNode()->AggregateObject(CreateObject<TrafficControlLayer>());
    }
}

void
EthernetPort::UsePriorities(const IntList& weights)
{
    NS_LOG_INFO("Port " << this << " serves priorities "
                        << (weights.empty() ? "strictly" : "by weight"));
    if (!m_classes)
    {
        m_classes = std::make_unique<ClassQueues>();
        std::vector<Transit> waiting(m_frames.GetSize() - m_inFlight);
        for (auto frame = waiting.rbegin(); frame != waiting.rend(); ++frame)
        {
            *frame = m_frames.PopNewest();
        }
        for (auto& frame : waiting)
        {
            m_classes->Push(std::move(frame));
        }
    }
    m_classes->SetWeights(weights);
}

void
EthernetPort::SuggestMarking(const Marking& marking)
{
    m_suggestedMarking = marking;
    UpdateMarking();
}

void
EthernetPort::SpareFromMarks(uint64_t bytes)
{
    m_sparedBytes = bytes;
    UpdateMarking();
}

void
EthernetPort::UpdateMarking()
{
    m_marking = m_suggestedMarking.value_or(Marking{DEFAULT_ECN_THRESHOLD});
    if (m_suggestedMarking && !(m_switch && m_switch->m_buffer))
    {
        // A queue that overflows before it marks would tell the sender nothing.
        m_marking.minBytes = std::min(m_marking.minBytes, m_queueSize / 2);
    }
    m_marking.minBytes = std::max(m_ecnThreshold.value_or(m_marking.minBytes), m_sparedBytes);
    m_marking.maxBytes = m_ecnMaxThreshold.value_or(m_marking.maxBytes);
    m_marking.maxProbability = m_ecnProbability.value_or(m_marking.maxProbability);
}

Marking
EthernetPort::GetMarking() const
{
    return m_marking;
}

void
EthernetPort::SetSwitch(PacketSwitch* owner)
{
    m_switch = owner;
}

PacketSwitch*
EthernetPort::GetSwitch() const
{
    return m_switch;
}

uint32_t
EthernetPort::GetLink() const
{
    return m_link;
}

void
EthernetPort::SetQueueRecorder(QueueRecorder* recorder)
{
    m_queueRecorder = recorder;
}

QueueRecorder*
EthernetPort::GetQueueRecorder() const
{
    return m_queueRecorder;
}

void
EthernetPort::SetRecorder(LinkRecorder* recorder, uint32_t link)
{
    m_recorder = recorder;
    m_link = link;
}

void
EthernetPort::SetStats(PacketStats* stats)
{
    m_stats = stats;
}

void
EthernetPort::SetOutageObserver(OutageObserver* observer)
{
    m_observer = observer;
}

int64_t
EthernetPort::AssignStreams(int64_t stream)
{
    m_stream = stream;
    m_random.reset();
    return 1;
}

FastRandom&
EthernetPort::GetRandom()
{
    if (!m_random)
    {
        m_random.emplace().SetStream(m_stream);
    }
    return *m_random;
}

uint64_t
EthernetPort::GetPeakQueuedBytes() const
{
    return m_peakBytes;
}

uint64_t
EthernetPort::GetQueueSize() const
{
    return m_queueSize;
}

uint64_t
EthernetPort::GetMarks() const
{
    return m_marks;
}

bool
EthernetPort::CanBePaused() const
{
    return m_flowControl != nullptr;
}

bool
EthernetPort::CarriesPlainFrames() const
{
    return true;
}

bool
EthernetPort::IsObserved() const
{
    return EthernetDevice::IsObserved() || !m_phyTxBegin.IsEmpty() || !m_phyTxEnd.IsEmpty() ||
           !m_phyRxEnd.IsEmpty() || !m_enqueue.IsEmpty() || !m_markTrace.IsEmpty();
}

void
EthernetPort::Follow(uint32_t, Lightpath& path)
{
    path.receiver = m_isListening ? this : nullptr;
    // A host with several ports takes no time to receive its own frames.
    path.delay += m_switch && !m_switch->m_hostDevice ? m_switch->GetLatency().GetTimeStep() : 0;
}

} // namespace ns3::photonic
