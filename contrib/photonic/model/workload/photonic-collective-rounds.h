// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COLLECTIVE_ROUNDS_H
#define PHOTONIC_COLLECTIVE_ROUNDS_H

#include "photonic-workload.h"

#include <functional>

/**
 * @file
 * @ingroup photonic
 * Collectives as rounds of messages. This header and its sources use nothing of ns-3, so that
 * the trace converter can share them.
 */

namespace ns3::photonic
{

/// The number of kinds of collective.
constexpr size_t COLLECTIVE_KINDS = static_cast<size_t>(CollectiveKind::REDUCE_SCATTER) + 1;

/// @return a name such as "allreduce"
const char* GetCollectiveName(CollectiveKind kind);

/// @return whether the collective has a root
bool IsRooted(CollectiveKind kind);

/// One member's view of a collective. Members are numbered within the communicator.
struct CollectiveCall
{
    CollectiveKind kind{CollectiveKind::BARRIER}; ///< Which collective.
    uint32_t size{1};                             ///< The number of members.
    uint32_t self{0};                             ///< This member.
    uint32_t root{0};                             ///< 0 if it has none.
    uint64_t bytes{0};                            ///< See CollectiveKind.
    std::vector<uint64_t> counts{};               ///< See CollectiveKind.
    std::vector<uint64_t> receiveCounts{};        ///< See CollectiveKind.
    uint32_t elementBytes{0};                     ///< See Operation.
    uint32_t perServer{1}; ///< How many consecutive members share each server. It divides `size`.

    /// @return the size of the elements between which a reduction's buffer may be cut
    uint64_t GetElementBytes() const;

    /**
     * @return the bytes in some members' blocks, which may wrap round past the last member.
     *         Where `bytes` is the whole buffer, a block is an even share of it.
     */
    uint64_t GetBlocks(uint32_t first, uint32_t count = 1) const;
};

/**
 * @param operation a COLLECTIVE
 * @param size the members of its communicator
 * @param self the caller's number among them
 * @param root the root's number among them, if it has one
 * @return the call
 */
CollectiveCall MakeCall(const Operation& operation, uint32_t size, uint32_t self, uint32_t root);

/// What a member sends and receives at once. Its next round begins when all of that is complete.
struct Round
{
    /// A message to send.
    struct Send
    {
        uint32_t member; ///< To whom.
        uint64_t bytes;  ///< How much.
    };

    std::vector<Send> sends;        ///< In order.
    std::vector<uint32_t> receives; ///< From whom.
};

/// A member's rounds, each worked out when it is due, so that a long ring takes no memory.
class RoundPlan
{
  public:
    /// Fills in the round of a given number, counted within its phase. Rounds are asked in order.
    using Phase = std::function<void(uint32_t, Round&)>;

    /// Append a phase of so many rounds.
    void Add(uint32_t rounds, Phase phase);
    /// Overwrite the round with the next that is not empty. @return false at the end
    bool Next(Round& round);

  private:
    std::vector<std::pair<uint32_t, Phase>> m_phases; ///< With their numbers of rounds.
    size_t m_phase{0};                                ///< The present phase.
    uint32_t m_round{0};                              ///< Its next round.
};

/// One of the standard algorithms.
struct StandardAlgorithm
{
    std::string name;                                ///< Such as "ring".
    std::vector<CollectiveKind> kinds;               ///< The collectives that it supports.
    void (*plan)(const CollectiveCall&, RoundPlan&); ///< Writes rounds that refer to the call.
};

/// @return the standard algorithm of that name, which has to exist
const StandardAlgorithm& GetStandardAlgorithm(const std::string& name);

/// @return the name of the algorithm that MPICH 4.0.2 takes for a call, the same for every member
const char* ChooseAlgorithm(const CollectiveCall& call);

} // namespace ns3::photonic

#endif // PHOTONIC_COLLECTIVE_ROUNDS_H
