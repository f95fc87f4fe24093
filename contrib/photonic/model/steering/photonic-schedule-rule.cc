// SPDX-License-Identifier: GPL-2.0-only

// The schedules that do not look at demand.

#include "photonic-schedule-rule.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <fstream>
#include <numeric>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(ScheduleRule);

TypeId
ScheduleRule::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::ScheduleRule").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

bool
ScheduleRule::FollowsDemand() const
{
    return false;
}

bool
ScheduleRule::UsesSlot() const
{
    return true;
}

namespace
{

/// @return the racks of a tournament: with an odd number, one more, whose partner sits out
uint32_t
CountPlayers(uint32_t racks)
{
    return racks + racks % 2;
}

/// Deal matchings of players out to the OCSs in turn, until each OCS is back at its first.
std::vector<CircuitSchedule::Cycle>
Deal(IntTable matchings, const ScheduleRule::Request& request)
{
    for (auto& targets : matchings)
    {
        if (targets.size() > request.racks)
        {
            targets[targets.back()] = targets.back();
            targets.pop_back();
        }
    }
    std::vector<CircuitSchedule::Cycle> cycles(request.rotors);
    for (size_t dealt = 0; dealt < std::lcm(matchings.size(), cycles.size()); ++dealt)
    {
        cycles[dealt % cycles.size()].push_back(
            {request.slot, matchings[dealt % matchings.size()]});
    }
    return cycles;
}

/// Splits all pairs of players into random matchings, by the hill climbing of Dinitz and Stinson.
class RandomTournament
{
  public:
    RandomTournament(uint32_t players, uint64_t seed)
        : m_random(seed),
          m_partners(players - 1, IntList(players, FREE)),
          m_rounds(players, IntList(players, FREE)),
          m_unplaced(players * (players - 1) / 2)
    {
        for (uint32_t player = 0; player < players; ++player)
        {
            m_rounds[player][player] = 0;
        }
    }

    /// @return each player's partner in each round
    IntTable Draw()
    {
        const uint32_t players = m_rounds.size();
        while (m_unplaced > 0)
        {
            const uint32_t a = m_random.Below(players);
            const uint32_t round =
                Pick(players - 1, [&](uint32_t each) { return m_partners[each][a] == FREE; });
            if (round == FREE)
            {
                continue;
            }
            // Either kind of step undoes at most one pairing, and neither suffices alone.
            const bool seeksStranger = m_random.Below(2) == 0;
            const uint32_t b = Pick(players, [&](uint32_t each) {
                return each != a &&
                       (seeksStranger ? m_rounds[a][each] : m_partners[round][each]) == FREE;
            });
            if (seeksStranger ? m_partners[round][b] != FREE : m_rounds[a][b] != FREE)
            {
                Part(seeksStranger ? round : m_rounds[a][b], b);
            }
            m_partners[round][a] = b;
            m_partners[round][b] = a;
            m_rounds[a][b] = m_rounds[b][a] = round;
            --m_unplaced;
        }
        return m_partners;
    }

  private:
    static constexpr uint32_t FREE = UINT32_MAX;

    /// @return a random number below the count that fits, or FREE
    template <typename Test>
    uint32_t Pick(uint32_t count, Test fits)
    {
        uint32_t each = m_random.Below(count);
        for (uint32_t tried = 0; tried < count; ++tried, each = each + 1 == count ? 0 : each + 1)
        {
            if (fits(each))
            {
                return each;
            }
        }
        return FREE;
    }

    void Part(uint32_t round, uint32_t a)
    {
        const uint32_t b = m_partners[round][a];
        m_partners[round][a] = m_partners[round][b] = m_rounds[a][b] = m_rounds[b][a] = FREE;
        ++m_unplaced;
    }

    FastRandom m_random;
    IntTable m_partners; ///< By round and player.
    IntTable m_rounds;   ///< By two players.
    uint32_t m_unplaced; ///< The pairs that have no round yet.
};

} // namespace

class RoundRobinSchedule : public ScheduleRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<RoundRobinSchedule, ScheduleRule>("RoundRobinSchedule");
        return tid;
    }

    std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const override
    {
        const uint32_t rounds = CountPlayers(request.racks) - 1;
        IntTable matchings(rounds, IntList(rounds + 1));
        for (uint32_t round = 0; round < rounds; ++round)
        {
            for (uint32_t rack = 0; rack < rounds; ++rack)
            {
                matchings[round][rack] = (2 * round + rounds - rack) % rounds;
            }
            matchings[round][round] = rounds;
            matchings[round][rounds] = round;
        }
        return Deal(std::move(matchings), request);
    }
};

class ExpanderSchedule : public ScheduleRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<ExpanderSchedule, ScheduleRule>("ExpanderSchedule");
        return tid;
    }

    std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const override
    {
        return Deal(RandomTournament(CountPlayers(request.racks), request.seed).Draw(), request);
    }
};

class AutoSchedule : public ScheduleRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<AutoSchedule, ScheduleRule>("AutoSchedule");
        return tid;
    }

    std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const override
    {
        const auto* name = request.wantsExpander ? "expander" : "round-robin";
        return CreateComponent<ScheduleRule>(name)->Plan(request);
    }
};

class FileSchedule : public ScheduleRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<FileSchedule, ScheduleRule>("FileSchedule")
                                .AddAttribute("ScheduleFile",
                                              "A table with the columns ocs, slot, length, src and "
                                              "dst, and a row for each circuit of each slot.",
                                              StringValue(""),
                                              MakeStringAccessor(&FileSchedule::m_path),
                                              MakeFileChecker("schedule"));
        return tid;
    }

    bool UsesSlot() const override
    {
        return false;
    }

    std::vector<CircuitSchedule::Cycle> Plan(const Request& request) const override
    {
        std::ifstream file(m_path);
        if (std::string first; !std::getline(file, first) || first != "photonic-schedule 1")
        {
            throw InputError("network.schedule_file", "has to name the file of the schedule");
        }
        // A scenario turns the user's table into a row for each slot: the line where it begins, its
        // OCS, its picoseconds, and the two racks of each circuit.
        std::vector<CircuitSchedule::Cycle> cycles(request.rotors);
        for (std::string row; std::getline(file, row);)
        {
            std::istringstream numbers(row);
            uint64_t line = 0;
            uint64_t ocs = 0;
            uint64_t picoseconds = 0;
            numbers >> line >> ocs >> picoseconds;
            const auto place = m_path + ": line " + std::to_string(line);
            if (ocs >= request.rotors)
            {
                throw InputError(place, "names OCS ", ocs, ", but rotors is ", request.rotors);
            }
            IntList targets(request.racks);
            std::iota(targets.begin(), targets.end(), 0);
            for (uint32_t from = 0, to = 0; numbers >> from >> to; targets[from] = to)
            {
                if (std::max(from, to) >= request.racks)
                {
                    throw InputError(place,
                                     "its slot names rack ",
                                     std::max(from, to),
                                     ", but racks is ",
                                     request.racks);
                }
            }
            cycles[ocs].push_back({PicoSeconds(picoseconds).GetTimeStep(), targets});
        }
        return cycles;
    }

  private:
    std::string m_path;
};

PHOTONIC_REGISTER(RoundRobinSchedule,
                  "round-robin",
                  "Duplex matchings in which every two racks meet, as in a tournament.");
PHOTONIC_REGISTER(ExpanderSchedule,
                  "expander",
                  "Random such matchings, so that any few of them form an expander, as in Opera.");
PHOTONIC_REGISTER(AutoSchedule, "auto", "expander for opera, and round-robin otherwise.");
PHOTONIC_REGISTER(FileSchedule, "file", "The slots of schedule_file.");

} // namespace ns3::photonic
