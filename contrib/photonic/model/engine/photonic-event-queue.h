// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_EVENT_QUEUE_H
#define PHOTONIC_EVENT_QUEUE_H

#include "ns3/scheduler.h"

#include <array>
#include <bit>
#include <deque>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Events in the order of their times, and of insertion where times are equal, at a cost that does
 * not depend on how many wait.
 *
 * It is a radix heap with bytes for digits. An event waits in the bucket of the highest byte in
 * which its time differs from the present. When a bucket's turn comes, the present moves to its
 * earliest time and its events fall into lower buckets, so an event moves two or three times.
 */
class EventQueue
{
  public:
    using Event = Scheduler::Event; ///< What waits.

    /// Add an event that is not earlier than the last one removed.
    void Insert(const Event& event)
    {
        ++m_size;
        Place(event);
    }

    /// @return how many events wait
    size_t GetSize() const
    {
        return m_size;
    }

    /// @return the first event, which has to exist
    Event RemoveNext()
    {
        if (!m_due.first)
        {
            Advance();
        }
        --m_size;
        Block* const block = m_due.first;
        const Event event = block->events[m_taken++];
        if (m_taken == block->count)
        {
            m_taken = 0;
            m_due.first = block->next;
            Release(block);
        }
        else
        {
            __builtin_prefetch(block->events[m_taken].impl);
        }
        return event;
    }

    /// Accept events from this time on again. The queue has to be empty.
    void Rewind(uint64_t time)
    {
        m_present = time;
    }

    /// Remove the events of later times than the present for which a function returns true.
    template <typename Predicate>
    void RemoveIf(Predicate isUnwanted)
    {
        for (uint32_t index = 0; index < m_buckets.size(); ++index)
        {
            Drain(index, [&](const Event& event) {
                isUnwanted(event) ? static_cast<void>(--m_size) : Place(event);
            });
        }
    }

  private:
    static constexpr uint32_t DIGIT_BITS = 8;                       ///< A digit's width.
    static constexpr uint32_t DIGITS = 1 << DIGIT_BITS;             ///< Buckets per level.
    static constexpr uint32_t BUCKETS = DIGITS * (64 / DIGIT_BITS); ///< In all.

    /// A piece of a bucket. All buckets draw on one pool, so none keeps its largest size.
    struct alignas(64) Block
    {
        Block* next;                  ///< In the bucket or the pool.
        uint32_t count;               ///< The events in use.
        std::array<Event, 10> events; ///< In the order of insertion.
    };

    /// A list of events.
    struct Bucket
    {
        Block* first{nullptr}; ///< Null if there are none.
        Block* last{nullptr};  ///< Where the next one goes.
        uint64_t earliest{0};  ///< The least of their times.
    };

    /// Put an event where it belongs.
    void Place(const Event& event)
    {
        const uint64_t time = event.key.m_ts;
        if (time == m_present)
        {
            Append(m_due, event);
            return;
        }
        const uint32_t level = (63 - std::countl_zero(time ^ m_present)) / DIGIT_BITS;
        const uint32_t index = level * DIGITS + (time >> (level * DIGIT_BITS)) % DIGITS;
        Bucket& bucket = m_buckets[index];
        bucket.earliest = bucket.first && bucket.earliest < time ? bucket.earliest : time;
        m_occupied[index / 64] |= uint64_t{1} << (index % 64);
        m_occupiedWords |= uint32_t{1} << (index / 64);
        Append(bucket, event);
    }

    /// Add an event to the end of a bucket.
    void Append(Bucket& bucket, const Event& event)
    {
        if (!bucket.first)
        {
            bucket.first = bucket.last = Acquire();
        }
        else if (bucket.last->count == bucket.last->events.size())
        {
            bucket.last = bucket.last->next = Acquire();
        }
        bucket.last->events[bucket.last->count++] = event;
    }

    /// Move the present to the earliest event, and make the events of that time due.
    void Advance()
    {
        const uint32_t word = std::countr_zero(m_occupiedWords);
        const uint32_t index = word * 64 + std::countr_zero(m_occupied[word]);
        const Bucket& bucket = m_buckets[index];
        m_present = bucket.earliest;
        if (bucket.first->count == 1)
        {
            m_due.first = m_due.last = Detach(index);
            return;
        }
        // In a narrow or small bucket the events' turn is near, so fetch them into the cache.
        const bool isNear = index < 2 * DIGITS || !bucket.first->next;
        Drain(index, [this, isNear](const Event& event) {
            if (isNear)
            {
                __builtin_prefetch(event.impl);
            }
            Place(event);
        });
    }

    /// Mark a bucket as empty. @return its first block
    Block* Detach(uint32_t index)
    {
        m_occupied[index / 64] &= ~(uint64_t{1} << (index % 64));
        m_occupiedWords &= ~(uint32_t{m_occupied[index / 64] == 0} << (index / 64));
        Block* const first = m_buckets[index].first;
        m_buckets[index].first = nullptr;
        return first;
    }

    /// Empty a bucket, passing its events to a function in order.
    template <typename Visitor>
    void Drain(uint32_t index, Visitor visit)
    {
        for (Block* block = Detach(index); block;)
        {
            Block* const next = block->next;
            __builtin_prefetch(next);
            for (uint32_t i = 0; i < block->count; ++i)
            {
                visit(block->events[i]);
            }
            Release(block);
            block = next;
        }
    }

    /// @return an empty block
    Block* Acquire()
    {
        Block* const block = m_spare ? m_spare : &m_blocks.emplace_back();
        m_spare = block->next;
        block->next = nullptr;
        block->count = 0;
        return block;
    }

    /// Return a block to the pool.
    void Release(Block* block)
    {
        block->next = m_spare;
        m_spare = block;
    }

    uint64_t m_present{0};                           ///< The time of the last event removed.
    size_t m_size{0};                                ///< The events that wait.
    Bucket m_due;                                    ///< Those of the present time.
    uint32_t m_taken{0};                             ///< Those removed from its first block.
    uint32_t m_occupiedWords{0};                     ///< A bit per word of m_occupied.
    Block* m_spare{nullptr};                         ///< The pool.
    std::array<uint64_t, BUCKETS / 64> m_occupied{}; ///< A bit per bucket.
    std::array<Bucket, BUCKETS> m_buckets;           ///< By level, then digit.
    std::deque<Block> m_blocks;                      ///< Owns every block.
};

} // namespace ns3::photonic

#endif // PHOTONIC_EVENT_QUEUE_H
