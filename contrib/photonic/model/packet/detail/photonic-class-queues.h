// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CLASS_QUEUES_H
#define PHOTONIC_CLASS_QUEUES_H

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-ring.h"
#include "ns3/photonic-transit.h"

#include <array>
#include <bit>
#include <functional>

namespace ns3::photonic
{

/// The queues of a port with priorities, and the choice of the next frame among them.
class ClassQueues
{
  public:
    /// @param weights the share of each priority; none for strict priority
    void SetWeights(const IntList& weights)
    {
        m_isWeighted = !weights.empty();
        for (size_t priority = 0; priority < PRIORITIES; ++priority)
        {
            m_weights[priority] = priority < weights.size() ? std::max(weights[priority], 1U) : 1;
        }
    }

    /// @param priorities a bit for each priority that may not leave @param now the time
    void SetPaused(uint8_t priorities, Ticks now)
    {
        m_resumedAt = (m_paused & ~priorities) != 0 ? now : m_resumedAt;
        m_paused = priorities;
    }

    /// @return the same
    uint8_t GetPaused() const
    {
        return m_paused;
    }

    /// @return when a priority was last resumed
    Ticks GetLastResume() const
    {
        return m_resumedAt;
    }

    /// @return whether a priority may not leave
    bool IsPaused(uint8_t priority) const
    {
        return (m_paused >> priority & 1) != 0;
    }

    /// @return the bytes that wait at a priority
    uint64_t GetBytes(uint8_t priority) const
    {
        return m_queues[priority].bytes;
    }

    /// @return the frame that has waited longest at a priority, or null
    const Transit* Peek(uint8_t priority) const
    {
        const auto& frames = m_queues[priority].frames;
        return frames.IsEmpty() ? nullptr : &frames[0];
    }

    /// @return whether a frame may leave. Only control frames leave a port that is held.
    bool HasReady(bool isHeld) const
    {
        return (m_occupied & (isHeld ? 1U << CONTROL : ~uint32_t{m_paused})) != 0;
    }

    /// Add a frame behind the others of its priority.
    void Push(Transit&& frame)
    {
        PushTo(frame.priority, std::move(frame));
    }

    /// Add a frame that goes before all priorities and is never paused.
    void PushControl(Transit&& frame)
    {
        PushTo(CONTROL, std::move(frame));
    }

    /// @return the next frame to leave, which has to exist
    Transit Pop()
    {
        const uint32_t ready = m_occupied & ~uint32_t{m_paused};
        const uint32_t highest = std::bit_width(ready) - 1;
        const bool isContested = m_isWeighted && highest != CONTROL && !std::has_single_bit(ready);
        return PopFrom(isContested ? ChooseByWeight(ready) : highest);
    }

    /// @return the frames of the priorities whose bits are set, which are removed
    std::vector<Transit> Take(uint8_t priorities)
    {
        std::vector<Transit> frames;
        for (uint32_t priority = PRIORITIES; priority-- > 0;)
        {
            while (((m_occupied & priorities) >> priority & 1) != 0)
            {
                frames.push_back(PopFrom(priority));
            }
        }
        return frames;
    }

    /// Call a function with each frame.
    void Visit(const std::function<void(const Transit&)>& visit) const
    {
        for (const auto& queue : m_queues)
        {
            for (uint32_t i = 0; i < queue.frames.GetSize(); ++i)
            {
                visit(queue.frames[i]);
            }
        }
    }

  private:
    static constexpr uint32_t CONTROL = PRIORITIES; ///< The queue of control frames.
    static constexpr uint64_t QUANTUM = 512;        ///< The bytes of a weight of 1 in each round.

    /// The frames of one priority.
    struct Queue
    {
        Ring<Transit> frames; ///< Oldest first.
        uint64_t bytes{0};    ///< Their length.
    };

    void PushTo(uint32_t index, Transit&& frame)
    {
        m_occupied |= 1U << index;
        m_queues[index].bytes += frame.frameBytes;
        auto& frames = m_queues[index].frames;
        frames.Push(std::move(frame));
        // A queue under PFC can be far longer than the cache.
        __builtin_prefetch(&frames[frames.GetSize() + 1], 1);
        __builtin_prefetch(&frames[frames.GetSize() + 1].plain, 1);
    }

    Transit PopFrom(uint32_t index)
    {
        auto& queue = m_queues[index];
        queue.bytes -= queue.frames[0].frameBytes;
        m_occupied &= ~(uint32_t{queue.frames.GetSize() == 1} << index);
        __builtin_prefetch(&queue.frames[2]);
        __builtin_prefetch(&queue.frames[2].plain);
        return queue.frames.Pop();
    }

    /// Deficit round robin. @return one of the priorities whose bits are set
    uint32_t ChooseByWeight(uint32_t ready)
    {
        while (true)
        {
            auto& deficit = m_deficits[m_turn];
            if ((ready >> m_turn & 1) == 0)
            {
                deficit = 0;
            }
            else if (const uint32_t bytes = Peek(m_turn)->frameBytes; bytes <= deficit)
            {
                deficit -= bytes;
                return m_turn;
            }
            m_turn = (m_turn + 1) % PRIORITIES;
            m_deficits[m_turn] += QUANTUM * m_weights[m_turn];
        }
    }

    uint32_t m_occupied{0};                        ///< A bit for each queue that has frames.
    uint8_t m_paused{0};                           ///< See SetPaused.
    uint8_t m_turn{0};                             ///< The priority whose turn it is.
    bool m_isWeighted{false};                      ///< Otherwise priority is strict.
    Ticks m_resumedAt{0};                          ///< See GetLastResume.
    std::array<Queue, PRIORITIES + 1> m_queues;    ///< By priority, then for control frames.
    std::array<uint32_t, PRIORITIES> m_weights{};  ///< By priority.
    std::array<uint64_t, PRIORITIES> m_deficits{}; ///< The bytes that each may still send.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CLASS_QUEUES_H
