// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_COLLECTIVES_H
#define PHOTONIC_CONVERT_DUMPI_COLLECTIVES_H

#include "communicators.h"

#include "ns3/photonic-workload-file.h"

namespace ns3::photonic::dumpi
{

/// Numbers the communicators that a workload uses.
class CommunicatorTable
{
  public:
    /// @param header gets the members
    explicit CommunicatorTable(WorkloadHeader& header);

    /// @return the number of a communicator; that of an intercommunicator has both its groups
    uint32_t Get(const Membership& membership);
    /// @return the number of a communicator of one root and the other group of an intercommunicator
    uint32_t GetRooted(const Membership& membership, int32_t root, const List& others);

  private:
    /// @return the number of the key, which has the members of both lists if it is new
    uint32_t Find(std::pair<uint32_t, int32_t> key, const List& first, const List* second);

    WorkloadHeader& m_header;
    std::map<std::pair<uint32_t, int32_t>, uint32_t> m_numbers{{{0, -1}, 0}};
};

/**
 * Turns the collectives of a draft into those of a workload. Each of them goes through Screen,
 * and later through Translate, rank by rank.
 */
class Collectives
{
  public:
    /// Note what the other members will need to know.
    void Screen(const Membership& membership, const Operation& drafted);
    /// @return whether each drafted collective has to go through Count after all are screened
    bool NeedsCount() const;
    /// Note what is sent in an ALLTOALLV whose receivers state only their capacity.
    void Count(const Membership& membership, const Operation& drafted);
    /// @return how many ALLTOALLV are taken to be in place although their send counts could be real
    uint64_t CountDoubtful() const;
    /// @return how many calls are on communicators whose members disagree about them
    uint64_t CountMismatched() const;
    /// @return whether the members made the same calls on the communicator
    bool AreMatched(const Membership& membership) const;
    /// Turn a drafted collective into a real one. @return false if the rank takes no part
    bool Translate(const Membership& membership, Operation& operation, CommunicatorTable& table);

  private:
    /// One member's calls.
    struct Member
    {
        uint64_t calls{0};
        uint64_t hash{0};
        std::array<size_t, 2> shared{}; ///< Its calls that have an entry, in each of the passes.
        size_t counted{0};              ///< Likewise, in Count.
    };

    /// One ALLTOALLV of all members.
    struct Exchange
    {
        uint64_t balance{0};   ///< A hash of what is sent less what is received.
        uint64_t asymmetry{0}; ///< A hash of what is received less its transpose.
        bool hasSends{false};  ///< Whether any send count is above 0.
        std::map<std::pair<uint32_t, uint32_t>, uint64_t> sent; ///< By receiver and sender.

        /// Sends that do not match the receives are the ignored arguments of MPI_IN_PLACE...
        bool IsInPlace() const
        {
            return balance != 0 && asymmetry == 0;
        }

        /// ...unless a member gets more than it gives. Libraries tolerate receive counts too large.
        bool HasCapacities() const
        {
            return balance != 0 && asymmetry != 0;
        }
    };

    /// The calls on one communicator.
    struct History
    {
        std::array<std::vector<Member>, 2> members;
        std::vector<Exchange> exchanges;
        /// For each call on an intercommunicator whose blocks differ, every member's arguments.
        std::vector<std::array<std::vector<Operation>, 2>> arguments;
        mutable int matched{-1};
    };

    static bool AreMatched(const History& history);
    bool TranslateInter(const Membership& membership,
                        Operation& operation,
                        CommunicatorTable& table);

    std::map<uint32_t, History> m_histories;
};

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_COLLECTIVES_H
