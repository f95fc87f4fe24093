// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ETHERNET_PORT_H
#define PHOTONIC_ETHERNET_PORT_H

#include "photonic-transit.h"

#include "ns3/event-impl.h"
#include "ns3/node-container.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-link-clock.h"
#include "ns3/photonic-ring.h"
#include "ns3/photonic-wdm-channel.h"

#include <functional>
#include <vector>

namespace ns3::photonic
{

class ClassQueues;
class LinkRecorder;
class PacketStats;
class PacketSwitch;
class PriorityFlowControl;
class QueueRecorder;
class SwitchDisc;
class Topology;

/// Hears that a port has gone up or down, or that its light takes another path.
class LinkObserver
{
  public:
    virtual ~LinkObserver() = default;
    /// A port's link has changed. An OCS may be in the middle of switching.
    virtual void NotifyLinkChanged(EthernetPort& port) = 0;
};

/// When a port marks frames as having met congestion, by the bytes that wait in their queue.
struct Marking
{
    uint64_t minBytes;        ///< Up to this, it marks none.
    uint64_t maxBytes{0};     ///< Above both, it marks all.
    double maxProbability{1}; ///< The chance rises in a straight line between them, up to this.
    bool isAtDequeue{false};  ///< Whether it decides as a frame leaves, not as it comes.
};

/**
 * @ingroup photonic
 * A full-duplex Ethernet port of a host or a packet switch. It sends into one fibre, at that
 * fibre's rate, and receives from another, which may come from elsewhere.
 *
 * A frame costs one event, its arrival. Queued frames are started in retrospect, at the times
 * that they were due, whenever the port is next looked at. Only while a queue disc or a trace
 * sink needs to see those moments, or a paused neighbour waits for room, does each get an event of
 * its own.
 *
 * The port is a transmitter with one FIFO. Queues by priority, priority flow control and a queue
 * disc are parts that it takes on when it is asked to.
 */
class EthernetPort : public EthernetDevice, public LightSource, public LightSink
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// The signature of the "Pause" trace source: a bit for each priority that may not leave.
    using PauseTracedCallback = void (*)(uint8_t priorities);

    EthernetPort();
    ~EthernetPort() override;

    /// @return the ports of some nodes and every port that fibres and switches join to them
    static std::vector<Ptr<EthernetPort>> FindAll(const NodeContainer& nodes);
    /// @return all the ports of a network, which is installed if need be
    static std::vector<Ptr<EthernetPort>> FindAll(Topology& topology);

    /// Attach the fibre that this port sends into.
    void SetTransmitFibre(Ptr<WdmChannel> fibre);
    /// Attach the fibre that this port receives from.
    void SetReceiveFibre(Ptr<WdmChannel> fibre);
    /// @return the fibre that this port sends into
    Ptr<WdmChannel> GetTransmitFibre() const;
    /// @return the fibre that this port receives from
    Ptr<WdmChannel> GetReceiveFibre() const;
    /// @return the transmit fibre or, for a port with ARP whose neighbours are not at that fibre's
    /// end, a channel that lists them
    Ptr<Channel> GetChannel() const override;

    /// @return the port that this one's light reaches now, or null
    EthernetPort* GetPeer() const;
    /// @return the delay of that light, with the latency of the switch that it reaches
    Time GetPathDelay() const;
    /// @return the rate at which this port sends
    DataRate GetRate() const;
    /// Say who hears of SetLinkUp and of any change along the light's path.
    void SetLinkObserver(LinkObserver* observer);

    /**
     * Let TrafficControlHelper install a queue disc. Call it before IP is installed on a host, and
     * after the port has been added to its node and switch otherwise.
     */
    void SupportQueueDiscs();
    /**
     * Keep a queue for each priority, each of up to QueueSize bytes.
     * @param weights the share of each priority, from 0 up; if none, higher ones always go first
     */
    void UsePriorities(const IntList& weights = {});
    /// Mark like this, in so far as the port's attributes are left at "auto".
    void SuggestMarking(const Marking& marking);
    /// @return how the port marks
    Marking GetMarking() const;

    /// Take the port down or bring it up. Frames that it holds, sends or gets while down are lost.
    void SetLinkUp(bool isUp);
    /// Keep frames in the queue, within its size, or send them again.
    void SetHeld(bool isHeld);
    /// Ignore the light that is sent from now on, as a port does until it is polled, or heed it.
    void SetListening(bool isListening);

    /// Send a frame, queue it or drop it. @return false if it was dropped
    bool Enqueue(Transit&& frame);
    /// Mark a frame that waits elsewhere behind so many bytes, if this port would.
    void MarkIfLong(Transit& frame, uint64_t queued);
    /// Start the queued frames that were due by now. Only then does the recorder know of them.
    void CatchUp(Ticks now);
    /// @return the frames that wait, which are to go to PacketSwitch::Forward or Lose
    std::vector<Transit> TakeQueue();
    /// Drop a frame because of an outage.
    void Lose(const Transit& frame);
    /// Drop a frame, and give back the room that it takes in this port's switch.
    void Discard(const Transit& frame, DropCause cause);
    /// @return the bytes that wait in the queue
    uint64_t GetQueuedBytes();
    /// @return the most bytes that have waited at once
    uint64_t GetPeakQueuedBytes() const;
    /// @return the most bytes that may wait
    uint64_t GetQueueSize() const;
    /// @return when all that is now queued will have arrived
    Time GetClearTime();
    /// @return whether it has priority flow control, so that its queue may wait for any time
    bool CanBePaused() const;
    /// @return when the frames that have begun to leave will have arrived
    Time GetFlightEnd();
    /// @return the frames that this port has marked as having met congestion
    uint64_t GetMarks() const;

    /// Pass what arrives to a switch, not to the node. PacketSwitch::AddPort calls this.
    void SetSwitch(PacketSwitch* owner);
    /// @return that switch, or null
    PacketSwitch* GetSwitch() const;
    /// Record what is sent as the load of a link.
    void SetRecorder(LinkRecorder* recorder, uint32_t link);
    /// @return the number of that link
    uint32_t GetLink() const;
    /// Record the length of the queue, under the number of that link.
    void SetQueueRecorder(QueueRecorder* recorder);
    /// @return that recorder, or null
    QueueRecorder* GetQueueRecorder() const;
    /// Record the latency and hops of what is delivered.
    void SetStats(PacketStats* stats);
    /// Report the frames that are held or lost.
    void SetOutageObserver(OutageObserver* observer);
    /// Use a fixed random stream for bit errors and marks. @return 1, the streams used
    int64_t AssignStreams(int64_t stream);

    std::vector<DataRate> GetLinkRates() const override;
    void SpareFromMarks(uint64_t bytes) override;
    bool IsObserved() const override;
    void Follow(uint32_t input, Lightpath& path) override;
    void NotifyPathChanged(uint32_t output, Ticks cutAt) override;

  private:
    class ArrivalEvent;
    friend class PacketSwitch;
    friend class PriorityFlowControl;
    friend class SharedBuffer;
    friend class SwitchDisc;

    bool Transmit(EthernetFrame frame) override;
    bool CarriesPlainFrames() const override;
    void NotifyConstructionCompleted() override;
    void DoInitialize() override;
    void DoDispose() override;

    /// Enqueue, behind any queue disc.
    bool Accept(Transit&& frame);
    /// @return whether there is room for a frame that has to wait; if not, it has been dropped
    bool MakeRoom(Transit& frame, uint64_t queued);
    /// Mark a frame, or not, by the bytes that wait with it.
    void Mark(Transit& frame, uint64_t queued);
    /// Work out m_marking from the attributes and the suggestion.
    void UpdateMarking();
    /// Tell the recorder and the trace source that the queue's length has changed.
    void TraceQueue(Ticks time);
    /// Call a function with each frame that waits.
    void VisitQueue(const std::function<void(const Transit&)>& visit) const;

    /// CatchUp, with queues by priority.
    void CatchUpByClass(Ticks now);
    /// Change which priorities may leave. @param priorities a bit for each that may not
    void SetPaused(uint8_t priorities);
    /// Send a MAC control frame ahead of all that wait.
    void SendControl(Transit&& frame);
    /// Start what has just become free to leave.
    void Restart(Ticks now);
    /// Tell the host's senders which priorities cannot leave.
    void TellSenders();

    /// Put the oldest queued frame on the fibre at m_busyUntil.
    void StartNext();
    /// Make sure that the next arrival, and the next start if it is watched, have their events.
    void ScheduleEvents(Ticks now);
    /// The transmitter is free, and something is watching.
    void HandleTransmitEnd();
    /// The oldest frame on the fibre is at its end.
    void HandleArrival();
    /// Take a frame from the receive fibre.
    void Receive(Transit&& frame, Ticks now);
    /// @return where the light ends now
    Lightpath TracePath() const;
    /// Work out where the light ends, if that is not known.
    void ResolvePath();
    /// @return the generator for bit errors and marks
    FastRandom& GetRandom();
    /// Tell the observer of a frame.
    void Report(const Transit& frame, OutageObserver::Effect effect) const;

    /// @return whether any frame waits
    bool HasQueue() const
    {
        return m_queuedBytes > 0;
    }

    // What every frame touches comes first.
    Ring<Transit> m_frames;        ///< Those on the fibre, then those in the FIFO.
    uint32_t m_inFlight{0};        ///< How many are on the fibre.
    uint32_t m_link{0};            ///< The link's number in the recorder.
    bool m_isHeld{false};          ///< Whether frames stay in the queue.
    bool m_isDown{false};          ///< Whether the port is down.
    bool m_isListening{true};      ///< Whether light is heeded.
    bool m_isPathKnown{false};     ///< Whether m_context to m_clock are current.
    bool m_isWatched{false};       ///< Whether a trace or a queue disc has to see starts.
    bool m_isAwaited{false};       ///< Whether the switch waits for room to resume a port.
    bool m_hasArrivalEvent{false}; ///< Whether m_arrivalEvent is scheduled.
    bool m_hasEndEvent{false};     ///< Whether HandleTransmitEnd is scheduled.
    bool m_hasDisc{false};         ///< Whether a queue disc is in front of the queue.
    DropCause m_lossCause{DropCause::OUTAGE}; ///< Why the light reaches no port, if it does not.
    uint16_t m_number{NO_INGRESS};            ///< Its number in its switch.
    uint32_t m_context{0};                    ///< The node at the path's end.
    EthernetPort* m_receiver{nullptr};        ///< The path's end.
    PacketSwitch* m_nextSwitch{nullptr};      ///< Its owner, unless that is a host.
    Ticks m_delay{0};                         ///< The path's delay.
    double m_logBitSurvival{0};               ///< The logarithm of a bit's chance to arrive intact.
    LinkClock m_clock;                        ///< The transmit fibre's rate.
    Ticks m_busyUntil{0};                     ///< When the transmitter is free.
    uint64_t m_queuedBytes{0};                ///< In the queue.
    std::unique_ptr<ClassQueues> m_classes;   ///< Hold the queue in place of the FIFO, if any.
    PacketSwitch* m_switch{nullptr};          ///< The owner, unless that is a host.
    LinkRecorder* m_recorder{nullptr};        ///< Records the load.
    QueueRecorder* m_queueRecorder{nullptr};  ///< Records the queue's length.
    Ptr<EventImpl> m_arrivalEvent;            ///< Used again for every frame.
    uint64_t m_queueSize;                     ///< The most that may wait.
    uint64_t m_peakBytes{0};                  ///< The most that have.
    Marking m_marking{};                      ///< In effect.
    TracedCallback<Ptr<const Packet>> m_phyTxBegin;  ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_phyTxEnd;    ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_enqueue;     ///< A trace source.
    TracedCallback<uint32_t, uint32_t> m_queueTrace; ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_phyRxEnd;    ///< A trace source.

    std::unique_ptr<PriorityFlowControl> m_flowControl; ///< Pauses and is paused, if any.
    std::unique_ptr<SwitchDisc> m_switchDisc;      ///< Feeds the queue disc of a switch's port.
    PacketStats* m_stats{nullptr};                 ///< Records deliveries.
    OutageObserver* m_observer{nullptr};           ///< Hears of held and lost frames.
    LinkObserver* m_linkObserver{nullptr};         ///< Hears of changes.
    Ptr<WdmChannel> m_transmitFibre;               ///< The fibre out.
    Ptr<WdmChannel> m_receiveFibre;                ///< The fibre in.
    mutable Ptr<Channel> m_segment;                ///< See GetChannel.
    int64_t m_stream{-1};                          ///< The stream that seeds m_random.
    std::optional<FastRandom> m_random;            ///< Made when it is first needed.
    std::optional<uint64_t> m_ecnThreshold;        ///< The user's Marking::minBytes.
    std::optional<uint64_t> m_ecnMaxThreshold;     ///< The user's Marking::maxBytes.
    std::optional<double> m_ecnProbability;        ///< The user's Marking::maxProbability.
    std::optional<Marking> m_suggestedMarking;     ///< See SuggestMarking.
    uint64_t m_sparedBytes{0};                     ///< See SpareFromMarks.
    uint64_t m_marks{0};                           ///< Frames marked.
    uint32_t m_tracedBytes{0};                     ///< What m_queueTrace last told.
    TracedCallback<Ptr<const Packet>> m_markTrace; ///< A trace source.
    TracedCallback<uint8_t> m_pauseTrace;          ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ETHERNET_PORT_H
