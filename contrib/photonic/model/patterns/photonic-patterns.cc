// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/double.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-pattern.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic
{

/// Stands for a job whose traffic does not matter.
class ComputePattern : public Pattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<ComputePattern, Pattern>("ComputePattern");
        return tid;
    }

  private:
    void Write(Script&) const override
    {
    }
};

PHOTONIC_REGISTER(ComputePattern,
                  "compute",
                  "The ranks hold their hosts and compute, and send nothing.");

/// Each rank sends to the one a fixed distance ahead.
class ShiftPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        const auto distance = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
        static TypeId tid =
            MakePatternTypeId<ShiftPattern>("ShiftPattern")
                .AddAttribute("Distance",
                              "How many ranks ahead the receiver is. auto is half the ranks.",
                              StringValue("auto"),
                              MakeAutoAccessor<UintegerValue>(&ShiftPattern::m_distance, distance),
                              MakeAutoChecker(distance));
        return tid;
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
        if (m_distance >= GetRankCount())
        {
            throw InputError("workload.distance", "has to be below the ", GetRankCount(), " ranks");
        }
    }

    void Write(Script& script) const override
    {
        const auto distance = m_distance.value_or(script.ranks / 2);
        script.Send((script.rank + distance) % script.ranks, m_messageSize);
        script.Receive((script.rank + script.ranks - distance) % script.ranks);
    }

    std::optional<uint32_t> m_distance;
};

PHOTONIC_REGISTER(ShiftPattern,
                  "shift",
                  "Each rank sends a message to the rank a fixed distance ahead.");

/// Each rank sends to one other and receives from one other, drawn once for all iterations.
class PermutationPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<PermutationPattern>("PermutationPattern");
        return tid;
    }

  private:
    void Setup(FastRandom& random) override
    {
        RequireRanks(2);
        m_targets.resize(GetRankCount());
        std::iota(m_targets.begin(), m_targets.end(), 0);
        // About one shuffle in three leaves no rank in its place.
        const auto isOwn = [this](const uint32_t& target) { return &target == &m_targets[target]; };
        while (std::ranges::any_of(m_targets, isOwn))
        {
            ShuffleItems(m_targets, random);
        }
    }

    void Write(Script& script) const override
    {
        script.Send(m_targets[script.rank], m_messageSize);
        script.Receive(ANY_SOURCE);
    }

    std::vector<uint32_t> m_targets;
};

PHOTONIC_REGISTER(PermutationPattern,
                  "permutation",
                  "Each rank sends a message to another, by a random permutation.");

/// Each rank sends flows to others at random.
class UniformPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        const auto load = MakeDoubleChecker<double>(1e-6, 100);
        static TypeId tid =
            MakePatternTypeId<UniformPattern>("UniformPattern")
                .AddAttribute("MessagesPerRank",
                              "How many messages each rank sends in an iteration.",
                              UintegerValue(10),
                              MakeUintegerAccessor(&UniformPattern::m_messages),
                              MakeUintegerChecker<uint32_t>(1, 1'000'000'000))
                .AddAttribute("MessageSizes",
                              "Sizes with their shares of the messages, in place of message_size.",
                              StringValue(""),
                              MakeListAccessor(&UniformPattern::m_givenSizes),
                              MakeListChecker<SizeMix>())
                .AddAttribute("Load",
                              "The share of a host's rate that each rank offers, as Poisson "
                              "arrivals. auto has all messages ready at once.",
                              StringValue("auto"),
                              MakeAutoAccessor<DoubleValue>(&UniformPattern::m_load, load),
                              MakeAutoChecker(load));
        return tid;
    }

    Reasons GetIdleAttributes() const override
    {
        return m_givenSizes.empty() ? Reasons{}
                                    : Reasons{{"MessageSize", "message_sizes takes its place"}};
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
        m_sizes = m_givenSizes.empty() ? SizeMix{{m_messageSize, 1}} : m_givenSizes;
        // The order in which the user lists them should not matter.
        std::ranges::sort(m_sizes);
        double total = 0;
        double bytes = 0;
        for (auto& [size, share] : m_sizes)
        {
            if (size > MAX_MESSAGE_BYTES)
            {
                throw InputError("workload.message_sizes", "the largest size allowed is 10 TB");
            }
            bytes += static_cast<double>(size) * share;
            share = total += share;
        }
        if (!(total > 0 && std::isfinite(bytes + total)))
        {
            throw InputError("workload.message_sizes", "the shares have to add up to more than 0");
        }
        m_meanGap =
            m_load ? 8 * bytes / total / (*m_load * static_cast<double>(GetHostRate().GetBitRate()))
                   : 0;
        if (m_meanGap * 1e12 * (m_messages + 40.0) > MAX_PICOSECONDS)
        {
            throw InputError("workload.load", "spreads the messages over more than 30 days");
        }
    }

    uint64_t GetStepCount() const override
    {
        return m_messages;
    }

    void Write(Script& script) const override
    {
        const auto other = (script.rank + 1 + script.random.Below(script.ranks - 1)) % script.ranks;
        const auto draw = script.random.Uniform() * m_sizes.back().second;
        const auto size = std::ranges::upper_bound(m_sizes.begin(),
                                                   m_sizes.end() - 1,
                                                   draw,
                                                   {},
                                                   &SizeMix::value_type::second);
        if (m_load)
        {
            script.Pause(PicoSeconds(
                std::llround(-1e12 * m_meanGap * std::log1p(-script.random.Uniform()))));
        }
        script.Put(other, size->first);
        if (!m_load && script.step + 1 == m_messages)
        {
            script.WaitAll();
        }
    }

    uint32_t m_messages;
    SizeMix m_givenSizes;
    std::optional<double> m_load;
    SizeMix m_sizes; ///< With cumulative shares.
    double m_meanGap{0};
};

PHOTONIC_REGISTER(
    UniformPattern,
    "uniform",
    "Each rank sends messages to other ranks at random, all at once or at a set load.");

/// Everyone sends to rank 0.
class IncastPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<IncastPattern>("IncastPattern");
        return tid;
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    void Write(Script& script) const override
    {
        if (script.rank != 0)
        {
            script.Put(0, m_messageSize);
            script.WaitAll();
        }
    }
};

PHOTONIC_REGISTER(IncastPattern, "incast", "Every other rank sends a message to rank 0 at once.");

/// Everyone sends to everyone.
class AllToAllPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        const auto window = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
        static TypeId tid =
            MakePatternTypeId<AllToAllPattern>("AllToAllPattern")
                .AddAttribute(
                    "Window",
                    "How many ranks each one exchanges with at a time. auto is all at once.",
                    StringValue("auto"),
                    MakeAutoAccessor<UintegerValue>(&AllToAllPattern::m_window, window),
                    MakeAutoChecker(window));
        return tid;
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    uint64_t GetStepCount() const override
    {
        return 2 * (GetRankCount() - 1);
    }

    // Each window's sends, and then its receives, are a step each.
    void Write(Script& script) const override
    {
        const auto window = m_window.value_or(script.ranks);
        const uint32_t done = script.step / (2 * window) * window;
        const auto width = std::min(window, script.ranks - 1 - done);
        const uint32_t place = script.step - 2 * done;
        const auto distance = done + place % width + 1;
        if (place < width)
        {
            script.Send((script.rank + distance) % script.ranks, m_messageSize);
        }
        else
        {
            script.Receive((script.rank + script.ranks - distance) % script.ranks);
        }
    }

    std::optional<uint32_t> m_window;
};

PHOTONIC_REGISTER(AllToAllPattern, "all-to-all", "Each rank sends a message to every other.");

} // namespace ns3::photonic
