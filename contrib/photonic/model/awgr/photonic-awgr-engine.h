// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_ENGINE_H
#define PHOTONIC_AWGR_ENGINE_H

#include "photonic-awgr-calendar.h"
#include "photonic-awgr-channel-table.h"
#include "photonic-awgr-settings.h"
#include "photonic-awgr-switch.h"
#include "photonic-awgr-wiring.h"

#include "ns3/photonic-link-clock.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-slots.h"
#include "ns3/traced-callback.h"

#include <memory>
#include <utility>

namespace ns3::photonic
{

/// Hears what becomes of its messages, each time in an ns-3 event at the exact time.
class AwgrClient
{
  public:
    virtual ~AwgrClient() = default;
    /// The first bit leaves the host. This comes only if AwgrRequest::wantsStart is set.
    virtual void NotifyStarted(uint64_t tag);
    /// The last bit has left the host.
    virtual void NotifyDeparted(uint64_t tag) = 0;
    /// All of it has arrived.
    virtual void NotifyArrived(uint64_t tag) = 0;
};

/// A message to carry.
struct AwgrRequest
{
    AwgrClient* client;   ///< Who is told of it.
    uint64_t tag;         ///< The client's name for it.
    uint64_t bytes;       ///< On the wire.
    uint32_t source;      ///< A host.
    uint32_t destination; ///< A host.
    uint64_t flow;        ///< Messages with the same number break routing ties in the same way.
    bool isFrame;         ///< A frame is one packet whatever its size, and is not goodput.
    bool wantsStart;      ///< Whether a frame's client wants NotifyStarted.
};

/**
 * A reservation that succeeded. It is reported while the engine catches up, so a listener has to
 * go by the times in it rather than by Simulator::Now, and must not send anything.
 */
struct AwgrSegment
{
    /// One link of it.
    struct Hop
    {
        uint32_t link;       ///< Its number in the wiring and in links.csv.
        uint32_t channel;    ///< The channel that was taken.
        uint32_t target;     ///< The node that it leads to.
        uint32_t wavelength; ///< The one that crosses that node's grating, if it is a switch.
    };

    uint64_t tag;          ///< The message.
    uint64_t packet;       ///< The packet's index in it.
    uint64_t bytes;        ///< The packet's size.
    uint32_t origin;       ///< The node that sends: a host, or a switch with a buffer.
    std::vector<Hop> hops; ///< The way to the destination or the next buffer.
    Time attempt;          ///< When this reservation set out.
    Time begin;            ///< When the first bit leaves.
    Time end;              ///< When the last bit has left.
    Time arrival;          ///< When the last bit has arrived.

    /// The signature of trace sources that report segments.
    using TracedCallback = void (*)(const AwgrSegment& segment);
};

/// What an engine has counted. The sums of times are in ticks, over the delivered packets.
struct AwgrCounters
{
    uint64_t packets{0};               ///< Delivered. Under circuit switching a message is one.
    uint64_t reordered{0};             ///< Delivered after a later one of their message.
    uint64_t segments{0};              ///< Reservations that succeeded.
    uint64_t failures{0};              ///< Reservations that had to be tried again.
    uint64_t backoffs{0};              ///< Retries that were put off to break a livelock.
    uint64_t retunings{0};             ///< Times that a converter changed its wavelength.
    uint64_t bytes{0};                 ///< Delivered.
    uint64_t storedBytes{0};           ///< Written into buffers.
    double switchBytes{0};             ///< Delivered bytes times the switches that they crossed.
    double queueTicks{0};              ///< Waiting at the host for the first attempt.
    double networkTicks{0};            ///< From then until delivery, except in buffers.
    double bufferTicks{0};             ///< From entering a buffer to beginning to leave it.
    std::vector<uint64_t> timesStored; ///< Delivered packets, by how often they were stored.
};

/**
 * @ingroup photonic
 * Segment Switching (Duro et al. 2021, Algorithm 1) on a network of AWGR switches.
 *
 * Hops and retries are events of a private calendar, which may lag behind ns-3's clock. It catches
 * up before it takes a message, and soon enough to schedule each departure and arrival with ns-3:
 * these follow the step that decides them by at least one hop and the shortest packet's time.
 */
class AwgrEngine
{
  public:
    /**
     * @param settings the parameters
     * @param wiring the network
     * @param contexts each host's ns-3 node id
     * @param recorder has the wiring's links under their numbers, and must outlive the run
     * @param trace is told of every segment, and must outlive the run
     */
    AwgrEngine(AwgrSettings settings,
               std::unique_ptr<const AwgrWiring> wiring,
               std::vector<uint32_t> contexts,
               LinkRecorder& recorder,
               const TracedCallback<const AwgrSegment&>& trace);

    /// Seed the random choices from an ns-3 stream.
    void SetStream(int64_t stream);
    /// Say who hears of payload that has arrived. It hears up to a packet's time late.
    void SetProgressCallback(Callback<void, uint64_t> callback);

    /// Queue a message at its host, now.
    void Submit(const AwgrRequest& request);
    /// Bring the state that the getters show up to ns-3's present.
    void CatchUp();

    /// @return the parameters
    const AwgrSettings& GetSettings() const;
    /// @return the network
    const AwgrWiring& GetWiring() const;
    /// @return the counts so far
    const AwgrCounters& GetCounters() const;
    /// @return the links' channels
    const AwgrChannelTable& GetChannels() const;
    /// @return the buffers, in the order of their switches
    const std::vector<AwgrBuffer>& GetBuffers() const;
    /// @return the node of a buffer's switch
    uint32_t GetBufferNode(uint32_t buffer) const;
    /// @return the most wavelengths that any converter has to reach
    uint32_t GetWavelengths() const;
    /// @return how many buffer entries a packet of this size takes
    uint32_t CountEntries(uint64_t bytes) const;
    /// @return whether no event, message, channel or buffer entry is outstanding
    bool IsIdle() const;

  private:
    static constexpr uint32_t NONE = UINT32_MAX; ///< No item.

    /// What a calendar event does.
    enum Action : uint32_t
    {
        ADVANCE, ///< The reservation tries the next link.
        RETREAT, ///< The refused reservation is back at a switch with a buffer.
        RETRY,   ///< It sets out again.
        CONFIRM, ///< The host hears of success.
        FINISH,  ///< The last bit has left the source.
        ARRIVE,  ///< The last bit is at the destination or in a buffer.
        READY,   ///< A stored packet has sat out the buffer's delay.
    };

    /// A calendar event.
    struct Task
    {
        uint32_t subject;   ///< A circuit, or a packet for ARRIVE and READY.
        Action action : 8;  ///< What to do.
        uint32_t held : 24; ///< The links that the circuit holds, for ADVANCE and RETREAT.
    };

    /// Items that are reused. Taking one makes references to the others invalid.
    template <typename Item>
    using Pool = Slots<Item, std::vector<Item>>;

    /// A request under way.
    struct Message
    {
        AwgrRequest request{};  ///< As submitted.
        Ticks offered{0};       ///< When that was.
        uint64_t packetSize{0}; ///< Of all packets but the last.
        uint64_t packets{0};    ///< In all.
        uint64_t started{0};    ///< Those that have made an attempt.
        uint64_t leaving{0};    ///< Those that have their first segment.
        uint64_t arriving{0};   ///< Those that have their last segment.
        uint64_t arrived{0};    ///< Those at the destination.
        uint64_t highest{0};    ///< The highest index that has arrived.
        Ticks departure{0};     ///< The latest end of a first segment.
        Ticks arrival{0};       ///< The latest arrival of a last segment.
        uint32_t next{NONE};    ///< The next in its host's queue.
    };

    /// A packet that has made an attempt.
    struct Packet
    {
        uint64_t index;       ///< In its message.
        uint64_t bytes;       ///< On the wire.
        Ticks started;        ///< Its first attempt.
        Ticks entered;        ///< When it last arrived in a buffer.
        Ticks buffered;       ///< Its time in buffers.
        uint32_t message;     ///< In m_messages.
        uint32_t destination; ///< A host.
        uint32_t ties;        ///< See AwgrWiring::Route.
        uint32_t links;       ///< Crossed so far.
        uint32_t stored;      ///< How often.
        uint32_t buffer;      ///< Where its segment ends, or NONE for the destination.
        uint32_t channel;     ///< The one by which it enters that buffer.
        uint32_t next;        ///< The next in its buffer's queue.
    };

    /// One link of a circuit. It is all that a step forward reads, besides the link's channels.
    struct Hop
    {
        uint32_t link;    ///< Its number.
        uint8_t channel;  ///< The one that is held.
        bool isSettled;   ///< Whether the next attempt has no choice but to come this way too.
        bool meetsBuffer; ///< Whether it leads to a switch with a buffer.
        bool meetsHost;   ///< Whether it leads to the destination.
    };

    /// One of a source's transmitters, and the reservation that it makes or uses.
    struct alignas(64) Circuit
    {
        uint32_t length{0};         ///< The links of its segment, once it has one.
        uint32_t destination{NONE}; ///< The host that its hops lead to.
        uint32_t ties{0};           ///< The ties that they were chosen with.
        uint32_t entries{0};        ///< What the packet takes in a buffer.
        uint32_t failures{0};       ///< Of this packet.
        uint32_t futile{0};         ///< Refusals in a row by links that carried nothing.
        uint32_t stalls{0};         ///< Backoffs in a row while no link carried anything.
        uint32_t source{0};         ///< In m_sources.
        uint32_t packet{0};         ///< In m_packets, until it arrives.
        uint32_t next{NONE};        ///< The source's next idle circuit.
        uint32_t wavelength{NONE};  ///< Of the converter behind a buffer's transmitter.
        uint64_t bytes{0};          ///< The packet's size.
        Ticks attempt{0};           ///< When the reservation last set out.
    };

    /// A host or a buffer, as a sender.
    struct Source
    {
        uint32_t node;         ///< Where it is.
        uint32_t idle{NONE};   ///< The first of its circuits that are not in use.
        uint32_t head{NONE};   ///< The first waiting message, or packet in a buffer.
        uint32_t tail{NONE};   ///< The last.
        uint32_t reserving{0}; ///< A host's circuits that have not heard of success.
        uint32_t active{0};    ///< Circuits in use.
    };

    /// Where a link meets the gratings.
    struct LinkEnds
    {
        uint32_t target; ///< The node that it leads to.
        uint32_t buffer; ///< That node's buffer, or NONE.
        uint32_t output; ///< The port that it leaves by.
        uint32_t input;  ///< The port that it enters by.
    };

    /// @return the calendar's word for a Task
    static uint64_t MakeWord(Action action, uint32_t subject, uint32_t held = 0)
    {
        return std::bit_cast<uint64_t>(Task{subject, action, held});
    }

    /// @return a circuit's hops: those held, then what is left of earlier attempts
    Hop* GetPath(uint32_t circuit)
    {
        return &m_hops[circuit * size_t{m_settings.longestPath + 1}];
    }

    /// Put an item of a pool at the end of a source's queue.
    template <typename Item>
    static void Enqueue(Source& source, Pool<Item>& pool, uint32_t index)
    {
        pool[index].next = NONE;
        (source.head == NONE ? source.head : pool[source.tail].next) = index;
        source.tail = index;
    }

    /// Add a host or buffer with so many circuits.
    void AddSource(uint32_t node, uint32_t circuits);
    /// Start as many of a source's waiting packets as it may.
    void Serve(uint32_t source);
    /// Cut the next packet from a host's first message. @return it, or NONE if it has to wait
    uint32_t CutPacket(Source& host);
    /// A packet's last bit is in a buffer or at its destination.
    void Arrive(uint32_t packet);
    /// Queue a stored packet for its buffer's transmitters.
    void SendOn(uint32_t packet);
    /// Count a packet that is at its destination, and end its message if that is whole.
    void Deliver(const Packet& packet);
    /// Schedule with ns-3 whatever a new segment settles for its message's client.
    void Announce(const Packet& packet, bool isFirst, Ticks begin, Ticks end, Ticks arrival);
    /// Tell a client something, in an ns-3 event.
    void Tell(AwgrClient* client, void (AwgrClient::*news)(uint64_t), uint64_t tag);
    /// Make sure that ns-3 calls Wake before any client could have to be told anything new.
    void ScheduleWake();
    /// Catch up, in an ns-3 event.
    void Wake();
    /// Pass on the payload that has arrived since the last call.
    void ReportProgress();

    /// Run the calendar up to and at a time.
    void RunUntil(Ticks limit);
    /// Bring what the next steps will touch into the cache.
    void PrefetchSteps();
    /// Bring what an event will touch into the cache.
    void Prefetch(Task task);
    /// Do what an event says.
    void Handle(Task task);
    /// Send a circuit's reservation out from its source.
    void Attempt(uint32_t circuit);
    /// Reserve the next link, or turn back.
    void Advance(uint32_t circuit, uint32_t held);
    /// Choose the next link of a circuit.
    void Plan(uint32_t circuit, uint32_t held);
    /// @return a link drawn evenly from those with a free channel, or any if none has one
    uint32_t Choose(AwgrWiring::Choice choice);
    /// Take the buffer where the reservation is, or go back to the next one or to the source.
    void Retreat(uint32_t circuit, uint32_t held);
    /// @return how long a circuit waits after it hears of a failure
    Ticks GetRetryWait(Circuit& circuit);
    /// The links held become a segment, of which the source hears at a time.
    void Grant(uint32_t circuit, uint32_t held, Ticks confirmed);
    /// Set a segment's converters. @return how long after confirmation the data has to wait
    Ticks Tune(uint32_t circuit, const Packet& packet);
    /// Report a segment to the trace source.
    void Trace(uint32_t circuit, Ticks begin, Ticks end, Ticks arrival);
    /// A circuit's last bit has left its source.
    void Finish(uint32_t circuit);

    AwgrSettings m_settings;                           ///< The parameters.
    std::unique_ptr<const AwgrWiring> m_wiring;        ///< The network.
    std::vector<uint32_t> m_contexts;                  ///< By host.
    LinkRecorder& m_recorder;                          ///< The load on the links.
    const TracedCallback<const AwgrSegment&>& m_trace; ///< Hears of segments.
    Callback<void, uint64_t> m_progressCallback;       ///< Hears of payload.
    uint32_t m_hosts;                                  ///< How many there are.
    LinkClock m_clock;                                 ///< Of a channel.
    Ticks m_step;                                      ///< A reservation's time per link.
    Ticks m_passage;                                   ///< Light's, per link and converter.
    Ticks m_shortestAttempt; ///< From one attempt to the next, so that time always passes.
    FastRandom m_random;     ///< For ports and retries.
    uint64_t m_salt{0};      ///< For ties.

    AwgrCalendar m_calendar{1};          ///< The private events.
    Ticks m_now{0};                      ///< The time of the event that runs.
    Ticks m_wake{AwgrCalendar::NEVER};   ///< When ns-3 next calls Wake.
    Ticks m_notice{AwgrCalendar::NEVER}; ///< The least time from a step to what it announces.
    Ticks m_carriesUntil{0};             ///< The latest end of any segment.
    uint64_t m_unsettled{0};             ///< Messages whose arrival is not scheduled yet.
    uint64_t m_progress{0};              ///< Payload that is not reported yet.

    AwgrChannelTable m_channels;        ///< Who holds what.
    std::vector<LinkEnds> m_ends;       ///< By link.
    std::vector<Awgr> m_gratings;       ///< By node; a host's is not used.
    std::vector<uint32_t> m_converters; ///< The wavelength behind each channel of each link.
    std::vector<AwgrBuffer> m_buffers;  ///< By number.
    std::vector<Source> m_sources;      ///< The hosts, then the buffers.
    std::vector<Circuit> m_circuits;    ///< By source.
    std::vector<Hop> m_hops;            ///< See GetPath.
    Pool<Message> m_messages;           ///< Under way.
    Pool<Packet> m_packets;             ///< Under way.
    std::vector<uint32_t> m_candidates; ///< Room for Choose.
    AwgrCounters m_counters;            ///< So far.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_ENGINE_H
