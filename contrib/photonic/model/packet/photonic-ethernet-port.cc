// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ethernet-port.h"

#include "photonic-packet-switch.h"

#include "ns3/ipv4-header.h"
#include "ns3/net-device-queue-interface.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-packet-stats.h"
#include "ns3/queue-disc.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(EthernetPort);

namespace
{

constexpr uint32_t PREAMBLE_AND_GAP =
    EthernetDevice::GetWireBytes(0) - EthernetDevice::GetFrameBytes(0);

Ticks
GetNow()
{
    return Simulator::Now().GetTimeStep();
}

void
WriteCongestionMark(Packet& packet)
{
    Ipv4Header header;
    packet.RemoveHeader(header);
    header.SetEcn(Ipv4Header::ECN_CE);
    if (Node::ChecksumEnabled())
    {
        header.EnableChecksum();
    }
    packet.AddHeader(header);
}

} // namespace

/// The one event that a port keeps pending, so that a frame allocates nothing.
class EthernetPort::ArrivalEvent : public EventImpl
{
  public:
    explicit ArrivalEvent(EthernetPort* port)
        : m_port(port)
    {
    }

    /// Note what the arrival will touch. These are only hints, and may be stale by then.
    void Expect(const Transit& frame, const PacketSwitch* nextSwitch)
    {
        m_frame = &frame;
        m_receiver = frame.receiver;
        m_nextSwitch = nextSwitch;
    }

  private:
    void Notify() override
    {
        // In a large network each of these is a cache miss, and they would come one after another.
        __builtin_prefetch(m_frame);
        __builtin_prefetch(&m_frame->isCorrupt);
        __builtin_prefetch(&m_port->m_queuedBytes);
        if (m_receiver)
        {
            __builtin_prefetch(&m_receiver->m_frames);
            __builtin_prefetch(static_cast<const void*>(&m_receiver->m_switch));
            __builtin_prefetch(&m_receiver->m_phyRxEnd);
        }
        for (size_t offset = 0; m_nextSwitch && offset < sizeof(PacketSwitch); offset += 64)
        {
            __builtin_prefetch(reinterpret_cast<const char*>(m_nextSwitch) + offset);
        }
        m_port->HandleArrival();
    }

    EthernetPort* m_port;
    const Transit* m_frame{nullptr};
    const EthernetPort* m_receiver{nullptr};
    const PacketSwitch* m_nextSwitch{nullptr};
};

TypeId
EthernetPort::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::EthernetPort")
            .SetParent<EthernetDevice>()
            .SetGroupName("Photonic")
            .AddConstructor<EthernetPort>()
            .AddAttribute("QueueSize",
                          "The bytes that may wait at a switch's port. A frame that does not fit "
                          "is dropped.",
                          UintegerValue(1 << 20),
                          MakeUintegerAccessor(&EthernetPort::m_queueSize),
                          MakeBytesChecker(0, UNLIMITED))
            .AddAttribute("EcnThreshold",
                          "An ECN-capable frame that finds more bytes than this waiting at a port "
                          "is marked.",
                          UintegerValue(30'000),
                          MakeUintegerAccessor(&EthernetPort::m_ecnThreshold),
                          MakeBytesChecker(0, UNLIMITED))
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
            .AddTraceSource("Mark",
                            "A packet has been marked as having met congestion.",
                            MakeTraceSourceAccessor(&EthernetPort::m_markTrace),
                            "ns3::Packet::TracedCallback");
    return tid;
}

EthernetPort::EthernetPort()
    : m_arrivalEvent(Create<ArrivalEvent>(this))
{
}

EthernetPort::~EthernetPort() = default;

void
EthernetPort::DoInitialize()
{
    const auto control = GetNode() ? GetNode()->GetObject<TrafficControlLayer>() : nullptr;
    const auto queues = GetObject<NetDeviceQueueInterface>();
    if (control && queues && control->GetRootQueueDiscOnDevice(this))
    {
        m_discQueue = queues->GetTxQueue(0);
    }
    EthernetDevice::DoInitialize();
}

void
EthernetPort::DoDispose()
{
    m_frames = {};
    m_inFlight = 0;
    m_arrivalEvent->Cancel();
    m_transmitFibre = m_receiveFibre = nullptr;
    m_discQueue = nullptr;
    EthernetDevice::DoDispose();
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

Ptr<Channel>
EthernetPort::GetChannel() const
{
    return m_transmitFibre;
}

void
EthernetPort::SupportQueueDiscs()
{
    AggregateObject(CreateObject<NetDeviceQueueInterface>());
}

void
EthernetPort::SetSwitch(PacketSwitch* owner)
{
    m_switch = owner;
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

uint64_t
EthernetPort::GetQueuedBytes()
{
    CatchUp(GetNow());
    return m_queuedBytes;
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

Time
EthernetPort::GetClearTime()
{
    ResolvePath();
    Ticks end = m_busyUntil;
    for (uint32_t i = m_inFlight; i < m_frames.GetSize(); ++i)
    {
        end += m_clock(m_frames[i].frameBytes + PREAMBLE_AND_GAP);
    }
    return Max(Simulator::Now(), TimeStep(end + m_delay));
}

void
EthernetPort::SetLinkUp(bool isUp)
{
    if (!isUp)
    {
        for (const auto& frame : TakeQueue())
        {
            Lose(frame);
        }
        NotifyPathChanged(0, 0);
    }
    m_isDown = !isUp;
    SetLinkState(isUp);
}

void
EthernetPort::SetHeld(bool isHeld)
{
    const Ticks now = GetNow();
    CatchUp(now);
    m_isHeld = isHeld;
    m_busyUntil = std::max(m_busyUntil, now);
    for (uint32_t i = m_inFlight; isHeld && i < m_frames.GetSize(); ++i)
    {
        Report(m_frames[i], OutageObserver::Effect::HELD);
    }
    CatchUp(now);
    ScheduleEvents(now);
}

void
EthernetPort::SetListening(bool isListening)
{
    m_isListening = isListening;
    if (m_receiveFibre)
    {
        m_receiveFibre->NotifyPathChanged(NO_CUT);
    }
}

std::vector<Transit>
EthernetPort::TakeQueue()
{
    const Ticks now = GetNow();
    CatchUp(now);
    std::vector<Transit> frames(m_frames.GetSize() - m_inFlight);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    {
        *frame = m_frames.PopNewest();
    }
    m_queuedBytes = 0;
    ScheduleEvents(now);
    return frames;
}

void
EthernetPort::Follow(uint32_t, Lightpath& path)
{
    path.receiver = m_isListening ? this : nullptr;
    path.delay += m_switch ? m_switch->GetLatency().GetTimeStep() : 0;
}

void
EthernetPort::NotifyPathChanged(uint32_t, Ticks cutAt)
{
    if (!m_frames.IsEmpty())
    {
        // The frames that were due before now took the old path, which is still the known one.
        const Ticks now = GetNow();
        CatchUp(now);
        for (uint32_t i = 0; i < m_inFlight; ++i)
        {
            if (m_frames[i].arrival - m_delay + cutAt > now)
            {
                m_frames[i].receiver = nullptr;
            }
        }
    }
    m_isPathKnown = false;
    if (HasQueue())
    {
        ResolvePath();
    }
}

void
EthernetPort::ResolvePath()
{
    if (m_isPathKnown)
    {
        return;
    }
    NS_ABORT_MSG_UNLESS(m_transmitFibre, "The port has no transmit fibre");
    Lightpath path;
    m_transmitFibre->Follow(path);
    m_isPathKnown = true;
    m_receiver = dynamic_cast<EthernetPort*>(path.receiver);
    // Lost light keeps the old delay, by which the frames still on the fibre are judged.
    m_delay = m_receiver ? path.delay : std::max(m_delay, path.delay);
    m_nextSwitch = m_receiver ? m_receiver->m_switch : nullptr;
    m_clock = WireClock(m_transmitFibre->GetDataRate());
    m_logBitSurvival = std::log1p(-path.bitErrorRate);
    m_context = (m_receiver ? m_receiver : this)->GetNode()->GetId();
    if (path.bitErrorRate > 0 && !m_random)
    {
        m_random.emplace().SetStream(m_stream);
    }
}

bool
EthernetPort::Transmit(EthernetFrame frame)
{
    Transit transit{};
    transit.packet.reset(GetPointer(frame.packet));
    transit.header = {frame.label.destination, frame.label.flow};
    transit.source = frame.source;
    transit.protocol = frame.protocol;
    transit.frameBytes = GetFrameBytes(frame.packet->GetSize());
    transit.payload = frame.label.payload;
    transit.isEcnCapable = frame.label.isEcnCapable;
    return Enqueue(std::move(transit));
}

bool
EthernetPort::Enqueue(Transit&& frame)
{
    __builtin_prefetch(&m_queuedBytes);
    __builtin_prefetch(&m_discQueue);
    __builtin_prefetch(&m_phyTxEnd);
    __builtin_prefetch(PeekPointer(m_arrivalEvent));
    if (m_isDown)
    {
        Lose(frame);
        return false;
    }
    const Ticks now = GetNow();
    CatchUp(now);
    ResolvePath();
    m_isWatched = m_discQueue || IsSniffed() || !m_phyTxBegin.IsEmpty() || !m_phyTxEnd.IsEmpty();
    if (m_isHeld || m_busyUntil > now)
    {
        const bool fits = m_queuedBytes + frame.frameBytes <= m_queueSize;
        if (m_isHeld)
        {
            Report(frame, fits ? OutageObserver::Effect::HELD : OutageObserver::Effect::OVERFLOWED);
        }
        if (!fits)
        {
            Drop(frame.packet.get(), DropCause::QUEUE);
            return false;
        }
        if (frame.isEcnCapable && m_queuedBytes > m_ecnThreshold)
        {
            frame.isMarked = true;
            ++m_marks;
            m_markTrace(frame.packet.get());
        }
    }
    else
    {
        m_busyUntil = now;
    }
    m_queuedBytes += frame.frameBytes;
    m_frames.Push(std::move(frame));
    CatchUp(now);
    if (m_discQueue && HasQueue())
    {
        m_discQueue->Stop();
    }
    ScheduleEvents(now);
    return true;
}

void
EthernetPort::CatchUp(Ticks now)
{
    while (HasQueue() && m_busyUntil <= now && !m_isHeld)
    {
        StartNext();
    }
}

void
EthernetPort::StartNext()
{
    auto& frame = m_frames[m_inFlight];
    const uint32_t wireBytes = frame.frameBytes + PREAMBLE_AND_GAP;
    const Ticks start = m_busyUntil;
    m_busyUntil += m_clock(wireBytes);
    m_queuedBytes -= frame.frameBytes;
    ++m_inFlight;
    frame.receiver = m_receiver;
    frame.arrival = m_busyUntil + m_delay;
    frame.departure = m_switch ? frame.departure : start;
    frame.isCorrupt = m_logBitSurvival < 0 &&
                      m_random->Uniform() >= std::exp(8 * frame.frameBytes * m_logBitSurvival);
    if (m_recorder)
    {
        m_recorder->Add(m_link, start, m_busyUntil, wireBytes);
    }
    if (m_isWatched)
    {
        const auto view = frame.ToFrame();
        if (!m_phyTxEnd.IsEmpty())
        {
            Simulator::Schedule(TimeStep(std::max<Ticks>(m_busyUntil - GetNow(), 0)),
                                [this, view] { m_phyTxEnd(view.packet); });
        }
        m_phyTxBegin(view.packet);
        Sniff(view);
    }
}

void
EthernetPort::ScheduleEvents(Ticks now)
{
    if (m_inFlight > 0 && !m_hasArrivalEvent)
    {
        m_hasArrivalEvent = true;
        const auto& frame = m_frames[0];
        static_cast<ArrivalEvent&>(*m_arrivalEvent).Expect(frame, m_nextSwitch);
        const bool tookAnOldPath = frame.receiver && frame.receiver != m_receiver;
        Simulator::ScheduleWithContext(tookAnOldPath ? frame.receiver->GetNode()->GetId()
                                                     : m_context,
                                       TimeStep(std::max<Ticks>(frame.arrival - now, 0)),
                                       GetPointer(m_arrivalEvent));
    }
    if (m_isWatched && !m_hasEndEvent && !m_isHeld &&
        (HasQueue() || (m_discQueue && m_discQueue->IsStopped())))
    {
        m_hasEndEvent = true;
        Simulator::ScheduleWithContext(GetNode()->GetId(),
                                       TimeStep(HasQueue() ? m_busyUntil - now : 0),
                                       &EthernetPort::HandleTransmitEnd,
                                       this);
    }
}

void
EthernetPort::HandleTransmitEnd()
{
    const Ticks now = GetNow();
    CatchUp(now);
    if (m_discQueue && !HasQueue())
    {
        m_discQueue->Wake();
    }
    m_hasEndEvent = false;
    ScheduleEvents(now);
}

void
EthernetPort::HandleArrival()
{
    const Ticks now = GetNow();
    CatchUp(now);
    Transit frame = m_frames.Pop();
    --m_inFlight;
    m_hasArrivalEvent = false;
    ScheduleEvents(now);
    if (frame.receiver)
    {
        frame.receiver->Receive(std::move(frame), now);
    }
    else
    {
        Lose(frame);
    }
}

void
EthernetPort::Receive(Transit&& frame, Ticks now)
{
    if (m_isDown)
    {
        Lose(frame);
        return;
    }
    if (frame.isCorrupt)
    {
        Drop(frame.packet.get(), DropCause::CORRUPTION);
        return;
    }
    if (!m_phyRxEnd.IsEmpty())
    {
        m_phyRxEnd(frame.packet.get());
    }
    if (m_switch)
    {
        if (IsSniffed())
        {
            Sniff(frame.ToFrame());
        }
        m_switch->Receive(std::move(frame));
        return;
    }
    if (frame.isMarked)
    {
        WriteCongestionMark(*frame.packet);
    }
    if (m_stats)
    {
        m_stats->Add(frame.payload, now - frame.departure, frame.hops);
    }
    Deliver(frame.ToFrame());
}

void
EthernetPort::Lose(const Transit& frame)
{
    Report(frame, OutageObserver::Effect::LOST);
    Drop(frame.packet.get(), DropCause::OUTAGE);
}

void
EthernetPort::Report(const Transit& frame, OutageObserver::Effect effect) const
{
    if (m_observer)
    {
        m_observer->NotifyHit(frame.source, frame.header.destination, effect);
    }
}

} // namespace ns3::photonic
