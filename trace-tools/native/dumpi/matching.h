// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_MATCHING_H
#define PHOTONIC_CONVERT_DUMPI_MATCHING_H

#include "draft.h"

#include <map>
#include <set>

namespace ns3::photonic::dumpi
{

/// The messages that MPI keeps in order. A receive's source and tag can be wildcards.
struct Channel
{
    int32_t destination{0};   ///< A rank of the world.
    uint32_t communicator{0}; ///< Its id among all ranks.
    int32_t source{0};        ///< A rank of the world.
    int32_t tag{0};

    auto operator<=>(const Channel&) const = default;
};

/// How sure it is that a send or a receive moved a message, from the surest down.
enum class Certainty : uint8_t
{
    SURE,
    MAYBE_NOBODY,    ///< MPICH's PROC_NULL is stored like ANY_SOURCE.
    MAYBE_WITHDRAWN, ///< See Outcome::UNSURE.
};

/// A send, receive or probe between ranks of the world.
struct Message
{
    OperationKind kind{OperationKind::SEND};
    Channel channel; ///< With a wildcard only where no status replaces it.
    Channel posted;  ///< As the program gave it.
    Certainty certainty{Certainty::SURE};
};

/**
 * Pairs sends with receives by their numbers, to settle what single records leave open.
 *
 * Every message goes through Screen; then, if NeedsCount, through Count; then after Solve
 * through Decide.
 */
class Matching
{
  public:
    /// The messages that are not replayed as they were recorded.
    struct Losses
    {
        uint64_t unreceived{0};    ///< Sends without a receive.
        uint64_t unsent{0};        ///< Receives without a send.
        uint64_t toNobody{0};      ///< Receives taken to be from PROC_NULL.
        uint64_t guessed{0};       ///< Those of them that a wildcard could stand in for.
        std::string firstUnsent{}; ///< Where to look.
    };

    explicit Matching(size_t ranks);

    /// Find the ranks whose receives do not plainly equal the sends to them, in constant memory.
    void Screen(const Message& message);
    /// @return whether there are such ranks
    bool NeedsCount() const;
    /// Count the messages of those ranks.
    void Count(const Message& message);
    /// @param dropUnsent whether sends are known to be missing, so that receives must go too
    Losses Solve(bool dropUnsent);
    /// Set the operation's kind, mode, peer and tag. @return false if it is to be left out
    bool Decide(const Message& message, Operation& operation);

  private:
    static constexpr size_t CERTAINTIES = 3;

    struct Tally
    {
        std::array<uint64_t, CERTAINTIES> sends{};
        std::array<uint64_t, CERTAINTIES> receives{};
        std::array<uint64_t, CERTAINTIES> receivesToDrop{};
        uint64_t sendsToDrop{0};
        uint64_t sendsToMatch{0};
        bool buffered{false};           ///< Whether a send may meet a receive that was not its own.
        int32_t onlySource{ANY_SOURCE}; ///< For a wildcard that only one rank can have matched.
    };

    using Tallies = std::map<Channel, Tally>;

    /// Solve the channels of one destination and communicator.
    void SolveRange(Tallies::iterator begin, Tallies::iterator end, bool dropUnsent);
    bool IsPlain(int32_t rank) const;

    std::vector<uint64_t> m_balances; ///< Sums of hashes, which cancel when all is matched.
    std::vector<bool> m_doubtful;
    Tallies m_tallies;
    std::set<Channel> m_open;    ///< The wildcards whose source is chosen during replay.
    std::set<Channel> m_changed; ///< Where messages were left out or lost their receive.
    Losses m_losses;
};

/// @return a hash in which every bit depends on every bit of the value
constexpr uint64_t
Mix(uint64_t value)
{
    value = (value + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 29) * 0x94D049BB133111EB;
    return value ^ value >> 32;
}

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_MATCHING_H
