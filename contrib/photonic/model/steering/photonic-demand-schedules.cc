// SPDX-License-Identifier: GPL-2.0-only

// The schedules that split the demand between racks into matchings.

#include "photonic-schedule-rule.h"

#include "ns3/photonic-components.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ns3::photonic
{

namespace
{

/// Takes perfect matchings out of a matrix, whose rows and columns it first pads to one sum.
class Peeler
{
  public:
    explicit Peeler(std::vector<std::vector<uint64_t>> demand)
        : m_left(std::move(demand)),
          m_rowOf(m_left.size(), UNMATCHED)
    {
        const size_t size = m_left.size();
        std::vector<uint64_t> rows(size);
        std::vector<uint64_t> columns(size);
        for (size_t cell = 0; cell < size * size; ++cell)
        {
            rows[cell / size] += m_left[cell / size][cell % size];
            columns[cell % size] += m_left[cell / size][cell % size];
        }
        m_sum = std::max(std::ranges::max(rows), std::ranges::max(columns));
        // Padding goes where there is demand first, which keeps the matchings few.
        for (const bool padsEmpty : {false, true})
        {
            for (size_t cell = 0; cell < size * size; ++cell)
            {
                auto& bytes = m_left[cell / size][cell % size];
                const uint64_t room = m_sum - std::max(rows[cell / size], columns[cell % size]);
                const uint64_t padding = padsEmpty || bytes > 0 ? room : 0;
                bytes += padding;
                rows[cell / size] += padding;
                columns[cell % size] += padding;
            }
        }
    }

    /// @return the sum of each row, which the weights of all matchings add up to
    uint64_t GetSum() const
    {
        return m_sum;
    }

    /// Take out a matching of entries of at least `least`. @return its weight, or 0 if none is left
    uint64_t Peel(uint64_t least, IntList& targets)
    {
        const uint32_t size = m_left.size();
        std::vector<bool> isMatched(size);
        for (uint32_t column = 0; column < size; ++column)
        {
            if (auto& row = m_rowOf[column]; row != UNMATCHED)
            {
                isMatched[row] = m_left[row][column] >= least;
                row = isMatched[row] ? row : UNMATCHED;
            }
        }
        for (uint32_t row = 0; row < size; ++row)
        {
            if (std::vector<bool> isSeen(size); !isMatched[row] && !Augment(row, least, isSeen))
            {
                return 0;
            }
        }
        uint64_t weight = m_sum;
        for (uint32_t column = 0; column < size; ++column)
        {
            weight = std::min(weight, m_left[m_rowOf[column]][column]);
        }
        for (uint32_t column = 0; column < size; ++column)
        {
            m_left[m_rowOf[column]][column] -= weight;
            targets[m_rowOf[column]] = column;
        }
        return weight;
    }

  private:
    static constexpr uint32_t UNMATCHED = UINT32_MAX;

    bool Augment(uint32_t row, uint64_t least, std::vector<bool>& isSeen)
    {
        for (uint32_t column = 0; column < m_left.size(); ++column)
        {
            if (m_left[row][column] >= least && !isSeen[column])
            {
                isSeen[column] = true;
                if (m_rowOf[column] == UNMATCHED || Augment(m_rowOf[column], least, isSeen))
                {
                    m_rowOf[column] = row;
                    return true;
                }
            }
        }
        return false;
    }

    std::vector<std::vector<uint64_t>> m_left; ///< What no matching has taken yet.
    IntList m_rowOf;                           ///< The last matching, by column.
    uint64_t m_sum;
};

} // namespace

/// Gives each matching of the demand a time in proportion to its weight.
class DemandSchedule : public ScheduleRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("ns3::photonic::DemandSchedule")
                .SetParent<ScheduleRule>()
                .SetGroupName("Photonic")
                .AddAttribute("ScheduleInterval",
                              "The lit time of each OCS that one plan shares out. The next plan "
                              "is made when its slots and their outages are over.",
                              TimeValue(MilliSeconds(3)),
                              MakeTimeAccessor(&DemandSchedule::m_interval),
                              MakeTimeChecker(NanoSeconds(1), Hours(1)));
        return tid;
    }

    bool FollowsDemand() const override
    {
        return true;
    }

    std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const override
    {
        const Ticks interval = m_interval.GetTimeStep();
        Peeler peeler(request.demand);
        const double ticksPerByte = static_cast<double>(interval) * request.rotors /
                                    static_cast<double>(std::max<uint64_t>(peeler.GetSum(), 1));
        auto unserved = request.demand;
        std::vector<CircuitSchedule::Cycle> cycles(request.rotors);
        std::vector<Ticks> filled(request.rotors);
        IntList targets(request.racks);
        for (uint64_t least = GetFirstThreshold(peeler.GetSum()); least > 0;)
        {
            const uint64_t weight = peeler.Peel(least, targets);
            least /= weight == 0 ? 2 : 1;
            auto left = static_cast<Ticks>(static_cast<double>(weight) * ticksPerByte);
            // A matching that is not worth a slot gets one only if its racks have no other way.
            if (weight == 0 ||
                (left < request.slot && (request.hasPacketNetwork || !Serves(targets, unserved))))
            {
                continue;
            }
            for (uint32_t rack = 0; rack < request.racks; ++rack)
            {
                unserved[rack][targets[rack]] = 0;
            }
            do
            {
                const size_t ocs = std::ranges::min_element(filled) - filled.begin();
                const Ticks length = std::max(std::min(left, interval - filled[ocs]), request.slot);
                cycles[ocs].push_back({length, targets});
                filled[ocs] += length;
                left -= length;
            } while (left >= request.slot);
        }
        std::iota(targets.begin(), targets.end(), 0);
        for (auto& cycle : cycles)
        {
            cycle = cycle.empty() ? CircuitSchedule::Cycle{{request.slot, targets}} : cycle;
        }
        return cycles;
    }

  private:
    /// @return the least entry of the first matchings; it halves whenever there is none left
    virtual uint64_t GetFirstThreshold(uint64_t sum) const = 0;

    static bool Serves(const IntList& targets, const std::vector<std::vector<uint64_t>>& demand)
    {
        uint32_t rack = 0;
        return std::ranges::any_of(targets, [&](uint32_t to) { return demand[rack++][to] > 0; });
    }

    Time m_interval;
};

class BirkhoffSchedule : public DemandSchedule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BirkhoffSchedule, DemandSchedule>("BirkhoffSchedule");
        return tid;
    }

  private:
    uint64_t GetFirstThreshold(uint64_t) const override
    {
        return 1;
    }
};

class SolsticeSchedule : public DemandSchedule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<SolsticeSchedule, DemandSchedule>("SolsticeSchedule");
        return tid;
    }

  private:
    uint64_t GetFirstThreshold(uint64_t sum) const override
    {
        return std::bit_floor(sum);
    }
};

NS_OBJECT_ENSURE_REGISTERED(DemandSchedule);
PHOTONIC_REGISTER(BirkhoffSchedule,
                  "bvn",
                  "The Birkhoff-von Neumann decomposition of the demand, in many matchings.");
PHOTONIC_REGISTER(SolsticeSchedule,
                  "solstice",
                  "The demand's heaviest matchings first, which are few and long, as in Solstice.");

} // namespace ns3::photonic
