// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SCOREBOARD_H
#define PHOTONIC_TCP_SCOREBOARD_H

#include "photonic-tcp-rate-sampler.h"

#include <memory>
#include <queue>
#include <vector>

namespace ns3::photonic
{

/**
 * The segments that a sender has sent and that are not yet acknowledged in order, and RACK's
 * judgement of them (RFC 8985): one is lost when one that was sent later has arrived, and enough
 * time has passed. Each transmission is visited a few times only, whatever the window.
 */
class Scoreboard
{
  public:
    /// A segment.
    struct Record
    {
        /// What is known of it.
        enum class State : uint8_t
        {
            IN_FLIGHT, ///< Nothing.
            LOST,      ///< It has to be sent again.
            SACKED     ///< It has arrived out of order.
        };

        uint64_t end;    ///< One past its last sequence number.
        Ticks sentAt;    ///< When it last left.
        uint32_t run;    ///< If SACKED: at least so many records from this one on are.
        uint16_t length; ///< Its sequence numbers.
        State state;     ///< What is known of it.
        bool isResent;   ///< Whether it has left more than once.
    };

    /// An acknowledgement, and what it newly shows to have arrived.
    struct Delivery
    {
        Ticks now;                             ///< When it came.
        Ticks leastRoundTrip;                  ///< No answer comes sooner than this.
        bool mayAnswerOriginal{false};         ///< Whether it is likely not to answer a repeat.
        uint32_t bytes{0};                     ///< Newly delivered.
        uint32_t segments{0};                  ///< Likewise.
        Ticks firstSentAt{-1};                 ///< Of the first of them that left only once, or -1.
        uint64_t firstOriginalEnd{UINT64_MAX}; ///< The lowest end of one that left only once.
        bool hasAdvanced{false};  ///< Whether some of them have been acknowledged in order.
        bool passesResent{false}; ///< Whether it moves past one that left twice.
    };

    /// Estimate the delivery rate too, from now on. No segment may be out.
    void SampleRates();

    /// @return what estimates the delivery rate, or null
    RateSampler* GetSampler() const
    {
        return m_sampler.get();
    }

    /// New data leaves.
    void Add(uint64_t end, uint32_t length, Ticks now);
    /// @return the first segment that is lost; there has to be one
    const Record& GetFirstLost();
    /// That segment leaves again.
    void ResendFirstLost(Ticks now);
    /// The newest segment that has not arrived leaves again, as a probe. @return it
    const Record& ResendNewest(Ticks now);

    /// All before a sequence number has arrived.
    void Acknowledge(uint64_t ack, Delivery& delivery);
    /// A block has arrived out of order.
    void Sack(uint64_t begin, uint64_t end, Delivery& delivery);

    /**
     * Mark the segments as lost that a later one overtook by more than a time.
     * @return how long the next one has left, or 0 if no other was overtaken
     */
    Ticks DetectLosses(Ticks now, Ticks reorderWindow);
    /// Mark the oldest segment as lost, unless it has been sent again.
    void LoseOldest();
    /// After a timeout: mark the oldest segment as lost, and all that are overdue.
    void LoseOverdue(Ticks now, Ticks reorderWindow);
    /// Take the segments that are marked as lost to be in flight after all.
    void UnmarkLost();
    /// Give memory back. No segment may be out.
    void Release();

    /// @return the number of segments
    uint32_t GetSize() const
    {
        return m_records.GetSize();
    }

    /// @return when the oldest segment last left
    Ticks GetOldestSentAt() const
    {
        return m_records[0].sentAt;
    }

    /// @return the bytes that have neither arrived nor been lost
    uint32_t GetInFlight() const
    {
        return m_inFlight;
    }

    /// @return the bytes that wait to be sent again
    uint32_t GetLost() const
    {
        return m_lost;
    }

    /// @return the segments that have arrived out of order
    uint32_t GetSacked() const
    {
        return m_sacked;
    }

    /// @return whether a segment may have been overtaken
    bool IsDisordered() const
    {
        return m_sacked > 0 || m_repairs;
    }

    /// @return whether a segment has ever arrived after a later one, without having been repeated
    bool HasSeenReordering() const
    {
        return m_hasSeenReordering;
    }

    /// Note that a repair has turned out to be needless.
    void NotifyReordering()
    {
        m_hasSeenReordering = true;
    }

  private:
    /// A segment that has left again.
    struct Repeat
    {
        uint64_t number; ///< Its record's, counted from the start of the connection.
        Ticks sentAt;    ///< When it left. If the record has another time, this is stale.
    };

    /// What only a connection with losses needs. Entries may be stale.
    struct Repairs
    {
        std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> lost; ///< Numbers.
        Ring<Repeat> repeats; ///< In the order of their times.
    };

    /// @return m_repairs, which is made if need be
    Repairs& GetRepairs();
    /// @return the record of a number, or null if it has been acknowledged
    Record* Find(uint64_t number) const;
    /// Note that the segment at a place has arrived.
    void Deliver(uint32_t place, bool isAmbiguous, Delivery& delivery);
    /// Note that the segment at a place leaves again.
    void Resend(uint32_t place, Ticks now);
    /// Note that the segment at a place, which was in flight, is lost.
    void Lose(uint32_t place);
    /// @return whether a segment left before the newest that has arrived
    bool IsOvertaken(const Record& record) const;

    Ring<Record> m_records;   ///< In the order of their sequence numbers.
    uint64_t m_first{0};      ///< The number of the oldest record.
    uint32_t m_judged{0};     ///< No record before this place is in its first flight.
    uint32_t m_inFlight{0};   ///< See GetInFlight.
    uint32_t m_lost{0};       ///< See GetLost.
    uint32_t m_sacked{0};     ///< See GetSacked.
    Ticks m_newestSentAt{0};  ///< When the segment left that left last of those that arrived.
    uint64_t m_newestEnd{0};  ///< Its end.
    Ticks m_lastRoundTrip{0}; ///< That of the segment that was delivered last.
    uint64_t m_highestEnd{0}; ///< The highest end of a segment that has arrived.
    std::unique_ptr<Repairs> m_repairs;     ///< Null if none is under way.
    std::unique_ptr<RateSampler> m_sampler; ///< See GetSampler.
    bool m_hasSeenReordering{false};        ///< See HasSeenReordering.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SCOREBOARD_H
