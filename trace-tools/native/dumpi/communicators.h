// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_COMMUNICATORS_H
#define PHOTONIC_CONVERT_DUMPI_COMMUNICATORS_H

#include "record.h"

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace ns3::photonic::dumpi
{

using List = std::vector<int32_t>; ///< Ranks, or any other array argument.

/// Keeps one copy of equal lists, since every rank of a large job passes the same ones.
class ListPool
{
  public:
    /// @return the lasting copy; equal lists have equal addresses
    const List* Keep(const List& list)
    {
        return &*m_lists.insert(list).first;
    }

  private:
    std::set<List> m_lists;
};

/**
 * What one rank's records say about communicators and groups.
 *
 * Ids are private to a rank and come back after a free, so each life of an id gets a number of its
 * own, a handle. Who its members are shows only when all ranks' logs are put together.
 */
struct CommunicatorLog
{
    static constexpr uint32_t WORLD = 0;
    static constexpr uint32_t SELF = 1;
    static constexpr uint32_t NONE = UINT32_MAX;

    /// What the rank found out about a communicator.
    struct Handle
    {
        int32_t rank{-1};
        int32_t size{-1};
        bool unrecorded{false}; ///< Whether no record made it.
    };

    /// A call that makes a communicator or a group.
    struct Event
    {
        Role role{Role::LOCAL};
        bool ranges{false};    ///< Whether `list` has triples of first, last and stride.
        uint32_t parent{NONE}; ///< A handle.
        uint32_t result{NONE}; ///< A handle, or a group's id.
        uint32_t bridge{NONE}; ///< The handle on which two leaders meet.
        std::array<int32_t, 3> numbers{};
        const List* list{nullptr};
    };

    /// @return the handle that an id stands for now
    uint32_t GetHandle(int32_t id);
    /// Apply a record about communicators or groups. @return the handle to synchronise, or NONE
    uint32_t Apply(const Record& record, ListPool& pool);

    std::string host;
    std::vector<Handle> handles{2};
    std::vector<Event> events;
    std::unordered_map<int32_t, uint32_t> ids{{2, WORLD}, {3, SELF}};
};

/// A communicator, with its members as ranks of the world.
struct Communicator
{
    std::array<const List*, 2> groups{}; ///< The second is null but in an intercommunicator.
    const List* dims{nullptr};           ///< Its grid, if it has one.
};

/// A rank's place in a communicator.
struct Membership
{
    const Communicator* communicator{nullptr}; ///< Null if its members are unknown.
    uint32_t id{0};                            ///< The same for all its members.
    uint32_t side{0};                          ///< The rank's group.
    uint32_t rank{0};                          ///< Within that group.

    /// @return whether it is an intercommunicator
    bool IsInter() const
    {
        return communicator->groups[1] != nullptr;
    }

    /// @return the rank's own group
    const List& GetLocal() const
    {
        return *communicator->groups[side];
    }

    /// @return the group in which its peers are numbered
    const List& GetPeers() const
    {
        return *communicator->groups[IsInter() ? 1 - side : 0];
    }
};

/// The communicators of a whole trace.
struct Communicators
{
    std::deque<Communicator> all;                     ///< By id; the first is the world.
    std::vector<std::vector<Membership>> memberships; ///< By rank and handle.
    uint64_t rebuilt{0};    ///< Unrecorded ones whose members showed in MPI_Comm_rank.
    uint64_t misordered{0}; ///< Reordered ones whose order did not show in full.
};

/// @return the communicators, found by making the logged calls again
Communicators Resolve(const std::vector<CommunicatorLog>& logs, ListPool& pool);

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_COMMUNICATORS_H
