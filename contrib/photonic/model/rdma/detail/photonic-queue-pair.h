// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_QUEUE_PAIR_H
#define PHOTONIC_QUEUE_PAIR_H

#include "../../host/detail/photonic-host-interface.h"
#include "../../network/detail/photonic-deadline.h"
#include "../../network/detail/photonic-message-stream.h"
#include "../../network/detail/photonic-range-set.h"
#include "photonic-roce-packet.h"

#include "ns3/photonic-roce-congestion-control.h"

#include <algorithm>
#include <functional>

namespace ns3::photonic
{

/// RoceTransport's attributes, with every "auto" resolved.
struct RoceSettings
{
    uint32_t packetSize;        ///< The payload of a full packet.
    uint32_t mtu;               ///< What the devices need for that.
    uint32_t ackInterval;       ///< The packets that share an acknowledgement.
    uint32_t retries;           ///< The timeouts in a row that a queue pair survives.
    bool isSelective;           ///< Otherwise it goes back N.
    bool isEcnCapable;          ///< Whether data may be marked.
    bool usesAllLinks;          ///< Whether a queue pair's packets spread over a host's links.
    uint64_t window;            ///< The most packets that may be unacknowledged.
    Ticks ackTimeout;           ///< 0 for never.
    Ticks firstTimeout;         ///< Where an adaptive timer starts; 0 for a fixed one.
    Ticks reorderWait;          ///< How long a gap may last before it is a loss.
    Ticks notificationInterval; ///< The least between two notifications of congestion.

    /// @return the packets of a write; an empty one takes one
    uint64_t CountPackets(uint64_t bytes) const
    {
        return std::max<uint64_t>((bytes + packetSize - 1) / packetSize, 1);
    }
};

/// What all queue pairs of a transport share.
struct RoceContext
{
    RoceSettings settings{};             ///< The same for all.
    TransferListener* listener{nullptr}; ///< Hears of the writes.
    StallObserver* stalls{nullptr};      ///< Hears of timeouts and progress, or null.
    Table* rates{nullptr};               ///< Takes the senders' rates, or null.
    FastRandom random;                   ///< For adaptive timers.
    uint64_t retransmissions{0};         ///< Packets sent again.
    uint64_t timeouts{0};                ///< Expired timers.
    uint64_t naks{0};                    ///< Negative acknowledgements sent.
    uint64_t notifications{0};           ///< Notifications of congestion sent.
    /// Hears that a queue pair between two hosts has given up, after waiting since a time.
    std::function<void(uint32_t source, uint32_t destination, Time since)> fail;
};

/// What both ends know of a queue pair.
struct RoceConnection
{
    RoceContext& context; ///< The transport's.
    uint64_t number;      ///< See RocePacket::queuePair.
    uint32_t source;      ///< The host that writes.
    uint32_t destination; ///< The host that is written to.
    uint8_t priority;     ///< Of data and acknowledgements.
    bool isForOneFlow;    ///< Whether it closes when it is idle.
    /// The writes, each padded at its front to whole packets, so that a sequence number times the
    /// packet size is an offset.
    MessageStream stream{};
};

/// The end of a queue pair that sends: it paces, keeps the timer, and repeats what is lost.
class RoceRequester : private FrameSender
{
  public:
    /// @param connection its queue pair's @param host its own @param rate null for the line rate
    RoceRequester(RoceConnection& connection,
                  HostInterface& host,
                  std::unique_ptr<RateControl> rate);
    ~RoceRequester() override;

    /// Add a write.
    void Post(const Transfer& transfer);
    /// Take an answer.
    void Receive(const RocePacket& packet);
    /// @return whether all that was posted has been acknowledged
    bool IsIdle() const;

  private:
    /// A write that has not been acknowledged.
    struct Write
    {
        uint64_t end;   ///< One past its last packet.
        uint64_t bytes; ///< Its payload.
    };

    struct Repair;

    void TakeTurn() override;
    /// Send for as long as the window, the rate and the host allow.
    void Send();
    /// @return whether a missing packet is due to be repeated, which is then Repair::next
    bool HasRepeat();
    /// @return whether the next packet in order is due
    bool HasNext() const;
    /// @return what selective repeat knows, which is made if need be
    Repair& GetRepair();
    /// Send one packet.
    void SendPacket(uint64_t sequence, Ticks now);
    /// @return the write that a packet belongs to
    const Write& FindWrite(uint64_t sequence) const;
    /// Take note that all before a packet has arrived.
    void Acknowledge(uint64_t sequence);
    /// Take the gaps below the packets that have arrived for losses, now or after a wait.
    void Suspect();
    /// That wait is over.
    void EndSuspicion();
    /// Have the timer expire one timeout from now.
    void StartTimer();
    /// It has.
    void TimeOut();

    RoceConnection& m_connection;        ///< What both ends know.
    HostInterface& m_host;               ///< Its host's.
    std::unique_ptr<RateControl> m_rate; ///< Null for the line rate.
    Ring<Write> m_writes;                ///< Oldest first.
    uint64_t m_acknowledged{0};          ///< All before this packet has arrived.
    uint64_t m_next{0};                  ///< The next packet in order.
    uint64_t m_highest{0};               ///< One past the highest that was ever sent.
    uint64_t m_askedUpTo{0};             ///< One past the highest that wanted an acknowledgement.
    std::unique_ptr<Repair> m_repair;    ///< Null until selective repeat meets a gap.
    Ticks m_pacedUntil{0};               ///< When the rate allows the next packet.
    Ticks m_progressAt{0};               ///< Since when it has waited for an acknowledgement.
    float m_recordedRate{0};             ///< In its last row of the table.
    uint32_t m_flow;                     ///< The hash of its packets.
    uint32_t m_timeouts{0};              ///< Since then.
    bool m_isSending{false};             ///< Whether Send is running.
    bool m_isWaiting{false};             ///< Whether it waits for its turn at the host.
    bool m_wantsAck{false};              ///< Whether the next packet has to ask for one.
    bool m_hasFailed{false};             ///< Whether it has given up.
    Deadline<RoceRequester, &RoceRequester::Send> m_pacer;    ///< While it is paced.
    Deadline<RoceRequester, &RoceRequester::TimeOut> m_timer; ///< While an answer is due.
};

/// The end of a queue pair that receives: it puts packets in order and answers them.
class RoceResponder
{
  public:
    /// @param connection its queue pair's @param host its own
    RoceResponder(RoceConnection& connection, HostInterface& host);

    /// Take a packet of data, which a switch may have marked.
    void Receive(const RocePacket& packet, bool isMarked);

  private:
    /// Answer a packet. @param run for a selective NAK, the packets around it that have arrived
    void Answer(RocePacket::Kind kind, const RocePacket& cause, RangeSet::Range run = {});

    RoceConnection& m_connection; ///< What both ends know.
    HostInterface& m_host;        ///< Its host's.
    uint64_t m_expected{0};       ///< The next packet in order.
    RangeSet m_ahead;             ///< Selective repeat: what has arrived beyond that.
    Ticks m_quietUntil{0};        ///< When it may next notify of congestion.
    bool m_hasSentNak{false};     ///< Go-back-N: whether it has for the present gap.
};

/// A reliable connection that carries writes in one direction.
struct QueuePair
{
    /// @param shared what both ends know @param from @param to their hosts @param rate the sender's
    QueuePair(RoceConnection shared,
              HostInterface& from,
              HostInterface& to,
              std::unique_ptr<RateControl> rate)
        : connection(std::move(shared)),
          requester(connection, from, std::move(rate)),
          responder(connection, to)
    {
    }

    RoceConnection connection; ///< What both ends know.
    RoceRequester requester;   ///< At the source.
    RoceResponder responder;   ///< At the destination.
};

} // namespace ns3::photonic

#endif // PHOTONIC_QUEUE_PAIR_H
