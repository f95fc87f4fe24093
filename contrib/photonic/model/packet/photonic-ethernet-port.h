// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ETHERNET_PORT_H
#define PHOTONIC_ETHERNET_PORT_H

#include "photonic-transit.h"

#include "ns3/event-impl.h"
#include "ns3/photonic-ring.h"
#include "ns3/photonic-wdm-channel.h"

#include <vector>

namespace ns3::photonic
{

class LinkRecorder;
class PacketStats;
class PacketSwitch;

} // namespace ns3::photonic

namespace ns3
{
class NetDeviceQueue;
}

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A full-duplex Ethernet port of a host or a packet switch. It sends into one fibre, at that
 * fibre's rate, and receives from another, which may come from elsewhere.
 *
 * A frame costs one event, its arrival. Queued frames are started in retrospect, at the times
 * that they were due, whenever the port is next looked at. Only while a queue disc or a trace
 * sink needs to see those moments does each get an event of its own.
 */
class EthernetPort : public EthernetDevice, public LightSource, public LightSink
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    EthernetPort();
    ~EthernetPort() override;

    /// Attach the fibre that this port sends into.
    void SetTransmitFibre(Ptr<WdmChannel> fibre);
    /// Attach the fibre that this port receives from.
    void SetReceiveFibre(Ptr<WdmChannel> fibre);
    /// @return the fibre that this port sends into
    Ptr<WdmChannel> GetTransmitFibre() const;
    /// @return the same
    Ptr<Channel> GetChannel() const override;

    /// Let a queue disc hold this port's packets. Hosts' ports call it before IP is installed.
    void SupportQueueDiscs();

    /// Take the port down or bring it up. Frames that it holds, sends or gets while down are lost.
    void SetLinkUp(bool isUp);
    /// Keep frames in the queue, within its size, or send them again.
    void SetHeld(bool isHeld);
    /// Ignore the light that is sent from now on, as a port does until it is polled, or heed it.
    void SetListening(bool isListening);

    /// Send a frame, queue it or drop it. @return false if it was dropped
    bool Enqueue(Transit&& frame);
    /// Start the queued frames that were due by now. Only then does the recorder know of them.
    void CatchUp(Ticks now);
    /// @return the frames that wait in the queue, which is left empty
    std::vector<Transit> TakeQueue();
    /// @return the bytes that wait in the queue
    uint64_t GetQueuedBytes();
    /// @return the most bytes that may wait
    uint64_t GetQueueSize() const;
    /// @return when all that is now queued will have arrived
    Time GetClearTime();
    /// @return the frames that this port has marked as having met congestion
    uint64_t GetMarks() const;

    /// Pass what arrives to a switch, not to the node. PacketSwitch::AddPort calls this.
    void SetSwitch(PacketSwitch* owner);
    /// Record what is sent as the load of a link.
    void SetRecorder(LinkRecorder* recorder, uint32_t link);
    /// Record the latency and hops of what is delivered.
    void SetStats(PacketStats* stats);
    /// Report the frames that are held or lost.
    void SetOutageObserver(OutageObserver* observer);
    /// Use a fixed random stream for bit errors. @return 1, the streams used
    int64_t AssignStreams(int64_t stream);

    void Follow(uint32_t input, Lightpath& path) override;
    void NotifyPathChanged(uint32_t output, Ticks cutAt) override;

  private:
    class ArrivalEvent;

    bool Transmit(EthernetFrame frame) override;
    void DoInitialize() override;
    void DoDispose() override;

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
    /// Work out where the light ends, if that is not known.
    void ResolvePath();
    /// Drop a frame because of an outage.
    void Lose(const Transit& frame);
    /// Tell the observer of a frame.
    void Report(const Transit& frame, OutageObserver::Effect effect) const;

    /// @return whether any frame waits
    bool HasQueue() const
    {
        return m_inFlight < m_frames.GetSize();
    }

    // What every frame touches comes first.
    Ring<Transit> m_frames;              ///< Those on the fibre, then those in the queue.
    uint32_t m_inFlight{0};              ///< How many are on the fibre.
    uint32_t m_link{0};                  ///< The link's number in the recorder.
    bool m_isHeld{false};                ///< Whether frames stay in the queue.
    bool m_isDown{false};                ///< Whether the port is down.
    bool m_isListening{true};            ///< Whether light is heeded.
    bool m_isPathKnown{false};           ///< Whether the next six members are current.
    bool m_isWatched{false};             ///< Whether starts need events of their own.
    bool m_hasArrivalEvent{false};       ///< Whether m_arrivalEvent is scheduled.
    bool m_hasEndEvent{false};           ///< Whether HandleTransmitEnd is scheduled.
    uint32_t m_context{0};               ///< The node at the path's end.
    EthernetPort* m_receiver{nullptr};   ///< The path's end.
    PacketSwitch* m_nextSwitch{nullptr}; ///< Its owner, unless that is a host.
    Ticks m_delay{0};                    ///< The path's delay.
    double m_logBitSurvival{0};          ///< The logarithm of a bit's chance to arrive intact.
    WireClock m_clock;                   ///< The transmit fibre's rate.
    Ticks m_busyUntil{0};                ///< When the transmitter is free.
    uint64_t m_queuedBytes{0};           ///< In the queue.
    uint64_t m_queueSize;                ///< The most that may be.
    uint64_t m_ecnThreshold;             ///< Above which frames are marked.
    PacketSwitch* m_switch{nullptr};     ///< The owner, unless that is a host.
    LinkRecorder* m_recorder{nullptr};   ///< Records the load.
    Ptr<EventImpl> m_arrivalEvent;       ///< Used again for every frame.

    PacketStats* m_stats{nullptr};       ///< Records deliveries.
    OutageObserver* m_observer{nullptr}; ///< Hears of held and lost frames.
    Ptr<WdmChannel> m_transmitFibre;     ///< The fibre out.
    Ptr<WdmChannel> m_receiveFibre;      ///< The fibre in.
    Ptr<NetDeviceQueue> m_discQueue;     ///< Stops and wakes the queue disc, if there is one.
    int64_t m_stream{-1};                ///< The stream that seeds m_random.
    std::optional<FastRandom> m_random;  ///< For bit errors, once there can be any.
    uint64_t m_marks{0};                 ///< Frames marked.
    TracedCallback<Ptr<const Packet>> m_phyTxBegin; ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_phyTxEnd;   ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_phyRxEnd;   ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_markTrace;  ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ETHERNET_PORT_H
