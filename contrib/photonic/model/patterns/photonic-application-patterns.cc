// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/boolean.h"
#include "ns3/enum.h"
#include "ns3/photonic-collective-rounds.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-pattern.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint64_t TERABYTE = 1'000'000'000'000;

/// @return so many factors of a count, none above a bound, with the largest first and as small as
///         can be; or nothing
IntList
Factorise(uint32_t count, uint32_t factors, uint32_t bound)
{
    if (factors == 1)
    {
        return count <= bound ? IntList{count} : IntList{};
    }
    const auto root = static_cast<uint32_t>(std::pow(count, 1.0 / factors));
    for (auto first = std::max(root, 1U); first <= std::min(count, bound); ++first)
    {
        auto rest = count % first == 0 ? Factorise(count / first, factors - 1, first) : IntList{};
        if (!rest.empty())
        {
            rest.insert(rest.begin(), first);
            return rest;
        }
    }
    return {};
}

} // namespace

/// A halo exchange on a grid whose last coordinate runs fastest.
class StencilPattern : public SizedPattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<StencilPattern>("StencilPattern")
                .AddAttribute("Dimensions",
                              "The number of the grid's dimensions, whose sides are made as even "
                              "as the ranks allow. 4 stands for lattice codes such as MILC.",
                              UintegerValue(3),
                              MakeUintegerAccessor(&StencilPattern::m_dimensions),
                              MakeUintegerChecker<uint32_t>(1, 8))
                .AddAttribute("Grid",
                              "The ranks along each side of the grid, in place of dimensions.",
                              StringValue(""),
                              MakeListAccessor(&StencilPattern::m_givenGrid),
                              MakeListChecker<IntList>())
                .AddAttribute("Periodic",
                              "Whether the grid wraps round.",
                              BooleanValue(true),
                              MakeBooleanAccessor(&StencilPattern::m_isPeriodic),
                              MakeBooleanChecker());
        return tid;
    }

    uint32_t ChooseRankCount(uint32_t room) const override
    {
        return m_givenGrid.empty() ? room : CountGivenRanks();
    }

    Reasons GetIdleAttributes() const override
    {
        return m_givenGrid.empty() ? Reasons{} : Reasons{{"Dimensions", "grid takes its place"}};
    }

  private:
    uint32_t CountGivenRanks() const
    {
        uint64_t ranks = 1;
        for (const auto side : m_givenGrid)
        {
            ranks *= side;
            if (ranks == 0 || ranks > MAX_RANKS)
            {
                throw InputError("workload.grid", "has to hold 1 to ", MAX_RANKS, " ranks");
            }
        }
        return ranks;
    }

    void Setup(FastRandom&) override
    {
        const auto ranks = GetRankCount();
        if (!m_givenGrid.empty() && CountGivenRanks() != ranks)
        {
            throw InputError("workload.grid", "holds ", CountGivenRanks(), " ranks, not ", ranks);
        }
        RequireRanks(2);
        m_grid = m_givenGrid.empty() ? Factorise(ranks, m_dimensions, ranks) : m_givenGrid;
    }

    void Write(Script& script) const override
    {
        std::vector<uint32_t> neighbours;
        auto stride = script.ranks;
        for (const auto side : m_grid)
        {
            stride /= side;
            const auto here = script.rank / stride % side;
            const auto origin = script.rank - here * stride;
            if (side > 1 && (m_isPeriodic || here + 1 < side))
            {
                neighbours.push_back(origin + (here + 1) % side * stride);
            }
            if (side > 1 && (m_isPeriodic || here > 0))
            {
                neighbours.push_back(origin + (here + side - 1) % side * stride);
            }
        }
        std::ranges::for_each(neighbours, [&](auto peer) { script.Send(peer, m_messageSize); });
        std::ranges::for_each(neighbours, [&](auto peer) { script.Receive(peer); });
        script.WaitAll();
    }

    uint32_t m_dimensions;
    IntList m_givenGrid;
    bool m_isPeriodic;
    IntList m_grid;
};

PHOTONIC_REGISTER(StencilPattern,
                  "stencil",
                  "Each rank exchanges a message with its neighbours on a grid.");

/// The skeleton of a gyrokinetic particle-in-cell code. Consecutive ranks form a domain, and the
/// ranks in the same place of each domain form a ring.
class ToroidalPattern : public Pattern
{
  public:
    static TypeId GetTypeId()
    {
        const auto ranks = MakeUintegerChecker<uint32_t>(1, MAX_RANKS);
        static TypeId tid =
            MakePatternTypeId<ToroidalPattern, Pattern>("ToroidalPattern")
                .AddAttribute(
                    "RanksPerDomain",
                    "The ranks in each toroidal domain, and so the distance to a ring "
                    "neighbour. auto is the largest number up to 4 that divides the ranks.",
                    StringValue("auto"),
                    MakeAutoAccessor<UintegerValue>(&ToroidalPattern::m_givenWidth, ranks),
                    MakeAutoChecker(ranks))
                .AddAttribute("PlaneSize",
                              "The grid plane that a domain sums and ring neighbours exchange.",
                              UintegerValue(32'768),
                              MakeUintegerAccessor(&ToroidalPattern::m_planeSize),
                              MakeBytesChecker(0, TERABYTE))
                .AddAttribute("ParticlesSize",
                              "The particles that move to a ring neighbour in a step. Each message "
                              "is 1 to 4/3 times this size.",
                              UintegerValue(432'000),
                              MakeUintegerAccessor(&ToroidalPattern::m_particlesSize),
                              MakeBytesChecker(0, TERABYTE));
        return tid;
    }

    uint32_t ChooseRankCount(uint32_t room) const override
    {
        const auto width = m_givenWidth.value_or(1);
        return std::max(room / width, 1U) * width;
    }

    std::vector<std::vector<uint32_t>> GetCommunicators() const override
    {
        std::vector<std::vector<uint32_t>> communicators(1 + GetRankCount() / m_width);
        for (uint32_t rank = 0; rank < GetRankCount(); ++rank)
        {
            communicators[1 + rank / m_width].push_back(rank);
        }
        return communicators;
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
        m_width = m_givenWidth.value_or(4);
        for (; GetRankCount() % m_width != 0; --m_width)
        {
            if (m_givenWidth)
            {
                throw InputError("workload.ranks_per_domain",
                                 "has to divide the ",
                                 GetRankCount(),
                                 " ranks");
            }
        }
    }

    /// Depositing charge takes two ninths of the computation, and pushing particles the rest.
    Time GetLeadingCompute() const override
    {
        return TimeStep(m_computeTime.GetTimeStep() * 2 / 9);
    }

    void Write(Script& script) const override
    {
        const auto exchange = [&](uint32_t direction, uint64_t bytes) {
            const auto ahead = direction == 0 ? m_width : script.ranks - m_width;
            script.Send((script.rank + ahead) % script.ranks, bytes);
            script.Receive((script.rank + script.ranks - ahead) % script.ranks);
            script.WaitAll();
        };
        script.Collective(CollectiveKind::ALLREDUCE, m_planeSize, 1 + script.rank / m_width);
        exchange(0, m_planeSize);
        exchange(1, m_planeSize);
        script.Compute(m_computeTime - GetLeadingCompute());
        for (const uint32_t direction : {0, 1})
        {
            const uint64_t particles =
                4500 + (script.rank * 131ULL + script.iteration * 397ULL + direction * 719) % 1500;
            exchange(direction, sizeof(int32_t));
            exchange(direction, m_particlesSize * particles / 4500);
        }
        script.Collective(CollectiveKind::ALLREDUCE, sizeof(double));
    }

    std::optional<uint32_t> m_givenWidth;
    uint64_t m_planeSize;
    uint64_t m_particlesSize;
    uint32_t m_width{1};
};

PHOTONIC_REGISTER(
    ToroidalPattern,
    "toroidal",
    "A GTC-like code: sums within domains, and large exchanges round a ring of them.");

/// A data-parallel training step. The backward pass takes two thirds of the computation, and each
/// bucket of gradients is summed while the next is computed.
class TrainingPattern : public Pattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakePatternTypeId<TrainingPattern, Pattern>("TrainingPattern")
                .AddAttribute("GradientSize",
                              "The gradients that are summed over all ranks in a step.",
                              UintegerValue(10'000'000),
                              MakeUintegerAccessor(&TrainingPattern::m_gradientSize),
                              MakeBytesChecker(0, TERABYTE))
                .AddAttribute("Buckets",
                              "The parts in which they are summed. Each part's all-reduce overlaps "
                              "the rest of the backward pass.",
                              UintegerValue(1),
                              MakeUintegerAccessor(&TrainingPattern::m_buckets),
                              MakeUintegerChecker<uint32_t>(1, 10'000));
        return tid;
    }

    std::string GetAlgorithm(CollectiveKind kind) const override
    {
        return kind == CollectiveKind::ALLREDUCE ? "ring" : Pattern::GetAlgorithm(kind);
    }

  private:
    void Setup(FastRandom&) override
    {
        RequireRanks(2);
    }

    Time GetBucketTime() const
    {
        return TimeStep(m_computeTime.GetTimeStep() * 2 / 3 / m_buckets);
    }

    Time GetLeadingCompute() const override
    {
        return m_computeTime - GetBucketTime() * m_buckets;
    }

    uint64_t GetStepCount() const override
    {
        return m_buckets;
    }

    void Write(Script& script) const override
    {
        script.Compute(GetBucketTime());
        script.StartCollective(CollectiveKind::ALLREDUCE,
                               (m_gradientSize + script.step) / m_buckets);
        if (script.step + 1 == m_buckets)
        {
            script.WaitAll();
        }
    }

    uint64_t m_gradientSize;
    uint32_t m_buckets;
};

PHOTONIC_REGISTER(TrainingPattern,
                  "training",
                  "A data-parallel training step, whose gradients are summed by ring all-reduce.");

/// One collective of all ranks.
class CollectivePattern : public Pattern
{
  public:
    static TypeId GetTypeId()
    {
        using enum CollectiveKind;
        static TypeId tid =
            MakePatternTypeId<CollectivePattern, Pattern>("CollectivePattern")
                .AddAttribute("Collective",
                              "The collective to call.",
                              EnumValue(ALLREDUCE),
                              MakeEnumAccessor<CollectiveKind>(&CollectivePattern::m_kind),
                              MakeEnumChecker(ALLREDUCE,
                                              "allreduce",
                                              BARRIER,
                                              "barrier",
                                              BROADCAST,
                                              "broadcast",
                                              REDUCE,
                                              "reduce",
                                              SCAN,
                                              "scan",
                                              GATHER,
                                              "gather",
                                              SCATTER,
                                              "scatter",
                                              ALLGATHER,
                                              "allgather",
                                              ALLTOALL,
                                              "alltoall",
                                              REDUCE_SCATTER,
                                              "reduce_scatter"))
                .AddAttribute("MessageSize",
                              "The whole buffer of a broadcast, reduce, allreduce or scan, and one "
                              "rank's block of the others.",
                              UintegerValue(1'000'000),
                              MakeUintegerAccessor(&CollectivePattern::m_size),
                              MakeBytesChecker(0, TERABYTE))
                .AddAttribute("Root",
                              "The root of a broadcast, reduce, gather or scatter.",
                              UintegerValue(0),
                              MakeUintegerAccessor(&CollectivePattern::m_root),
                              MakeUintegerChecker<uint32_t>(0, MAX_RANKS - 1));
        return tid;
    }

    Reasons GetIdleAttributes() const override
    {
        Reasons idle;
        if (m_kind == CollectiveKind::BARRIER)
        {
            idle.emplace_back("MessageSize", "a barrier's messages are empty");
        }
        if (!IsRooted(m_kind))
        {
            idle.emplace_back("Root", "that collective has no root");
        }
        return idle;
    }

  private:
    void Setup(FastRandom&) override
    {
        if (m_root >= GetRankCount())
        {
            throw InputError("workload.root", "has to be below the ", GetRankCount(), " ranks");
        }
    }

    void Write(Script& script) const override
    {
        script.Collective(m_kind, m_size, 0, m_root);
    }

    CollectiveKind m_kind;
    uint64_t m_size;
    uint32_t m_root;
};

PHOTONIC_REGISTER(CollectivePattern, "collective", "One MPI collective of all ranks.");

} // namespace ns3::photonic
