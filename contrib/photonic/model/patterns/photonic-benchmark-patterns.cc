// SPDX-License-Identifier: GPL-2.0-only

/**
 * @file
 * @ingroup photonic
 * Small communication kernels and random flows: the eight workloads of Kynigos et al. 2021, for any
 * number of ranks on any topology. As there, receives block a rank and sends do not.
 */

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-pattern.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t MAX_FLOWS = 100'000'000;

/// @return one of the numbers below a count, other than the given one
uint32_t
DrawOther(FastRandom& random, uint32_t count, uint32_t own)
{
    return (own + 1 + random.Below(count - 1)) % count;
}

} // namespace

/// Flows between random ranks, which all begin at once.
class RandomAppPattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<RandomAppPattern>("RandomAppPattern")
                .AddAttribute("Flows",
                              "The messages of all ranks together, in each iteration.",
                              UintegerValue(1000),
                              MakeUintegerAccessor(&RandomAppPattern::m_flows),
                              MakeUintegerChecker<uint32_t>(1, MAX_FLOWS));
        return tid;
    }

  protected:
    /// @return how many ranks send; they come first
    virtual uint32_t CountSenders() const
    {
        RequireRanks(2);
        return GetRankCount();
    }

    /// @return the receiver of a rank's next flow
    virtual uint32_t DrawReceiver(Script& script) const
    {
        return DrawOther(script.random, script.ranks, script.rank);
    }

  private:
    void Setup(FastRandom& random) override
    {
        const uint32_t senders = CountSenders();
        m_flowsByRank.assign(GetRankCount(), 0);
        for (uint32_t flow = 0; flow < m_flows; ++flow)
        {
            ++m_flowsByRank[random.Below(senders)];
        }
        m_steps = std::ranges::max(m_flowsByRank);
    }

    uint64_t GetStepCount() const override
    {
        return m_steps;
    }

    void Write(Script& script) const override
    {
        const uint32_t flows = m_flowsByRank[script.rank];
        if (script.step < flows)
        {
            script.Put(DrawReceiver(script), m_messageSize);
        }
        if (script.step + 1 == flows)
        {
            script.WaitAll();
        }
    }

    uint32_t m_flows;                    ///< Of all ranks.
    std::vector<uint32_t> m_flowsByRank; ///< By sender.
    uint32_t m_steps{0};                 ///< The most of those.
};

PHOTONIC_REGISTER(RandomAppPattern,
                  "randomapp",
                  "Flows between random ranks, which all begin at once.");

/// A rack whose last quarter of ranks stands for uplinks. Those only receive.
class TorLocalPattern : public RandomAppPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<TorLocalPattern, RandomAppPattern>("TorLocalPattern")
                .AddAttribute("RackSize",
                              "The consecutive ranks that form each of several racks, which all "
                              "send. 0 is one rack, whose last quarter stands for uplinks.",
                              UintegerValue(0),
                              MakeUintegerAccessor(&TorLocalPattern::m_rackSize),
                              MakeUintegerChecker<uint32_t>(0, MAX_RANKS));
        return tid;
    }

  private:
    /// @return the share of flows that leave the rack
    virtual double GetRemoteShare() const
    {
        return 0.2;
    }

    uint32_t CountSenders() const override
    {
        RequireRanks(4);
        if (const auto ranks = GetRankCount(); m_rackSize > 0)
        {
            if (m_rackSize < 2 || ranks % m_rackSize != 0 || ranks == m_rackSize)
            {
                throw InputError("workload.rack_size",
                                 "has to divide the ",
                                 ranks,
                                 " ranks into at least 2 racks of at least 2");
            }
            return ranks;
        }
        return GetRankCount() - GetRankCount() / 4;
    }

    uint32_t DrawReceiver(Script& script) const override
    {
        const bool leaves = script.random.Uniform() < GetRemoteShare();
        if (m_rackSize > 0)
        {
            const uint32_t first = script.rank / m_rackSize * m_rackSize;
            return leaves ? (first + m_rackSize + script.random.Below(script.ranks - m_rackSize)) %
                                script.ranks
                          : first + DrawOther(script.random, m_rackSize, script.rank - first);
        }
        const uint32_t servers = CountSenders();
        return leaves ? servers + script.random.Below(script.ranks - servers)
                      : DrawOther(script.random, servers, script.rank);
    }

    uint32_t m_rackSize; ///< 0 for one rack with uplinks.
};

PHOTONIC_REGISTER(
    TorLocalPattern,
    "torlocal",
    "Random flows from three quarters of the ranks; 20% go to the others, the uplinks.");

/// The same rack with mostly remote traffic.
class TorRemotePattern : public TorLocalPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<TorRemotePattern, TorLocalPattern>("TorRemotePattern");
        return tid;
    }

  private:
    double GetRemoteShare() const override
    {
        return 0.9;
    }
};

PHOTONIC_REGISTER(
    TorRemotePattern,
    "torremote",
    "Random flows from three quarters of the ranks; 90% go to the others, the uplinks.");

/// Random pairs exchange a message. Of an odd number of ranks, one is left out.
class BisectionPattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<BisectionPattern>("BisectionPattern");
        return tid;
    }

  private:
    void Setup(FastRandom& random) override
    {
        RequireRanks(2);
        m_partners.resize(GetRankCount());
        std::iota(m_partners.begin(), m_partners.end(), 0);
        auto order = m_partners;
        ShuffleItems(order, random);
        for (size_t i = 0; i + 1 < order.size(); i += 2)
        {
            std::swap(m_partners[order[i]], m_partners[order[i + 1]]);
        }
    }

    void Write(Script& script) const override
    {
        if (const uint32_t partner = m_partners[script.rank]; partner != script.rank)
        {
            script.Send(partner, m_messageSize);
            script.Receive(partner);
        }
    }

    std::vector<uint32_t> m_partners; ///< By rank.
};

PHOTONIC_REGISTER(BisectionPattern, "bisection", "Random pairs of ranks exchange a message.");

/// One exchange with the six neighbours on the most cubic torus: 4x2x2 for 16 ranks.
class Torus3dPattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<Torus3dPattern>("Torus3dPattern");
        return tid;
    }

  protected:
    /// @return the messages of one whole exchange
    uint64_t GetExchangeSize() const
    {
        return uint64_t{2} * m_sides.size() * GetRankCount();
    }

    /// Write the first so many messages of an exchange, which count by direction, then by sender.
    void Exchange(Script& script, uint64_t messages) const
    {
        const uint32_t directions = 2 * m_sides.size();
        for (uint32_t direction = 0; direction < directions; ++direction)
        {
            if (direction * script.ranks + script.rank < messages)
            {
                script.Send(GetNeighbour(script.rank, direction), m_messageSize);
            }
        }
        for (uint32_t direction = 0; direction < directions; ++direction)
        {
            const uint32_t sender = GetNeighbour(script.rank, direction ^ 1);
            if (direction * script.ranks + sender < messages)
            {
                script.Receive(sender);
            }
        }
    }

  private:
    /// @return the next rank up (an even direction) or down (an odd one) a dimension
    uint32_t GetNeighbour(uint32_t rank, uint32_t direction) const
    {
        const uint32_t stride =
            std::reduce(m_sides.begin(), m_sides.begin() + direction / 2, 1U, std::multiplies());
        const uint32_t side = m_sides[direction / 2];
        const uint32_t place = rank / stride % side;
        return rank - place * stride + (place + (direction % 2 ? side - 1 : 1)) % side * stride;
    }

    void Setup(FastRandom&) override
    {
        RequireRanks(2);
        const uint32_t ranks = GetRankCount();
        m_sides = {ranks, 1, 1};
        for (uint32_t z = 1; z * z * z <= ranks; ++z)
        {
            for (uint32_t y = z; y * y * z <= ranks; ++y)
            {
                const uint32_t x = ranks / (y * z);
                if (x * y * z == ranks && x + y + z < std::reduce(m_sides.begin(), m_sides.end()))
                {
                    m_sides = {x, y, z};
                }
            }
        }
        std::erase(m_sides, 1);
    }

    void Write(Script& script) const override
    {
        Exchange(script, GetExchangeSize());
    }

    std::vector<uint32_t> m_sides; ///< Longest first, without those of length 1.
};

PHOTONIC_REGISTER(Torus3dPattern,
                  "torus3d",
                  "Each rank exchanges a message with its six neighbours on a torus, once.");

/// The reading of the paper's table 2, which lists 1000 flows but does not fit its times.
class RepeatedTorus3dPattern : public Torus3dPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<RepeatedTorus3dPattern, Torus3dPattern>("RepeatedTorus3dPattern")
                .AddAttribute("Flows",
                              "The messages of all ranks together, in each iteration.",
                              UintegerValue(1000),
                              MakeUintegerAccessor(&RepeatedTorus3dPattern::m_flows),
                              MakeUintegerChecker<uint32_t>(1, MAX_FLOWS));
        return tid;
    }

  private:
    uint64_t GetStepCount() const override
    {
        return (m_flows + GetExchangeSize() - 1) / GetExchangeSize();
    }

    void Write(Script& script) const override
    {
        Exchange(script, m_flows - script.step * GetExchangeSize());
    }

    uint32_t m_flows; ///< Of all ranks.
};

PHOTONIC_REGISTER(RepeatedTorus3dPattern,
                  "torus3d-repeated",
                  "The exchange of torus3d, again and again until a number of flows is reached.");

/// Dependent steps, half as many as there are ranks, each reaching one rank further.
class NbodiesPattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<NbodiesPattern>("NbodiesPattern");
        return tid;
    }

  private:
    /// @return how far round the ring a step sends
    virtual uint32_t GetDistance(uint32_t step) const
    {
        return step + 1;
    }

    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    uint64_t GetStepCount() const override
    {
        return GetRankCount() / 2;
    }

    void Write(Script& script) const override
    {
        const uint32_t distance = GetDistance(script.step);
        script.Send((script.rank + distance) % script.ranks, m_messageSize);
        script.Receive((script.rank + script.ranks - distance) % script.ranks);
    }
};

PHOTONIC_REGISTER(NbodiesPattern,
                  "nbodies",
                  "Dependent steps across half a ring: in step h, rank t sends to rank t + h.");

/// The reading of the paper's words, whose times come out shorter than its figures.
class NbodiesRingPattern : public NbodiesPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<NbodiesRingPattern, NbodiesPattern>("NbodiesRingPattern");
        return tid;
    }

  private:
    uint32_t GetDistance(uint32_t) const override
    {
        return 1;
    }
};

PHOTONIC_REGISTER(
    NbodiesRingPattern,
    "nbodies-ring",
    "Dependent steps across half a ring, in each of which rank t sends to rank t + 1.");

/// Recursive doubling. Unlike in the collective, a rank goes on while its own send still waits.
class AllreducePattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<AllreducePattern>("AllreducePattern");
        return tid;
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    void Write(Script& script) const override
    {
        // As in MPICH, the first few even ranks leave the work to their neighbours, so that a
        // power of two of ranks remains.
        const uint32_t core = std::bit_floor(script.ranks);
        const uint32_t pairs = script.ranks - core;
        const bool isPaired = script.rank < 2 * pairs;
        if (isPaired && script.rank % 2 == 0)
        {
            script.Send(script.rank + 1, m_messageSize);
            script.Receive(script.rank + 1);
            return;
        }
        if (isPaired)
        {
            script.Receive(script.rank - 1);
        }
        const uint32_t place = isPaired ? script.rank / 2 : script.rank - pairs;
        for (uint32_t bit = 1; bit < core; bit *= 2)
        {
            const uint32_t other = place ^ bit;
            const uint32_t partner = other < pairs ? 2 * other + 1 : other + pairs;
            script.Send(partner, m_messageSize);
            script.Receive(partner);
        }
        if (isPaired)
        {
            script.Send(script.rank - 1, m_messageSize);
        }
    }
};

PHOTONIC_REGISTER(AllreducePattern,
                  "allreduce",
                  "An all-reduce by recursive doubling, with the whole message in every step.");

/// Rank 0 scatters, all ranks exchange in rising order of receiver, and rank 0 gathers.
class MapReducePattern : public SizedPattern
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakePatternTypeId<MapReducePattern>("MapReducePattern");
        return tid;
    }

  private:
    /// Each has a step for every peer.
    enum Phase
    {
        SCATTER,
        SHUFFLE_OUT,
        SHUFFLE_IN,
        GATHER,
        PHASES
    };

    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    uint64_t GetStepCount() const override
    {
        return uint64_t{PHASES} * GetRankCount();
    }

    void Write(Script& script) const override
    {
        const auto phase = static_cast<Phase>(script.step / script.ranks);
        const uint32_t peer = script.step % script.ranks;
        const bool isMaster = script.rank == 0;
        const bool isShuffle = phase == SHUFFLE_OUT || phase == SHUFFLE_IN;
        if (peer == script.rank || !(isShuffle || isMaster || peer == 0))
        {
            return;
        }
        if (isShuffle ? phase == SHUFFLE_OUT : isMaster == (phase == SCATTER))
        {
            script.Send(peer, m_messageSize);
        }
        else
        {
            script.Receive(peer);
        }
    }
};

PHOTONIC_REGISTER(MapReducePattern,
                  "mapreduce",
                  "Rank 0 scatters, all ranks exchange messages, and rank 0 gathers.");

} // namespace ns3::photonic
