// SPDX-License-Identifier: GPL-2.0-only

#include "communicators.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

namespace ns3::photonic::dumpi
{
namespace
{

using Event = CommunicatorLog::Event;
constexpr uint32_t NONE = CommunicatorLog::NONE;
constexpr int32_t EMPTY_GROUP = 2;

/// @return the group's members at the listed positions, or nothing if one lies outside it
std::optional<List>
Pick(const List& group, const List& positions, bool ranges)
{
    List picked;
    const size_t width = ranges ? 3 : 1;
    for (size_t i = 0; i + width <= positions.size(); i += width)
    {
        const int64_t last = positions[ranges ? i + 1 : i];
        const int64_t stride = ranges ? positions[i + 2] : 1;
        for (int64_t at = positions[i]; stride > 0 ? at <= last : at >= last; at += stride)
        {
            if (at < 0 || at >= std::ssize(group) || picked.size() == group.size())
            {
                return std::nullopt;
            }
            picked.push_back(group[at]);
        }
    }
    return picked;
}

/// @return the members of `group` that are, or are not, in `other`
List
Filter(const List& group, List other, bool inside)
{
    std::sort(other.begin(), other.end());
    List kept;
    std::copy_if(group.begin(), group.end(), std::back_inserter(kept), [&](int32_t rank) {
        return std::binary_search(other.begin(), other.end(), rank) == inside;
    });
    return kept;
}

/// Runs all ranks' logs together. A rank stops at a collective call until every member is there.
class Resolver
{
  public:
    Resolver(const std::vector<CommunicatorLog>& logs, ListPool& pool)
        : m_logs(logs),
          m_pool(pool),
          m_ranks(logs.size())
    {
    }

    Communicators Run()
    {
        List world(m_logs.size());
        std::iota(world.begin(), world.end(), 0);
        for (int32_t rank : world)
        {
            m_result.memberships.emplace_back(m_logs[rank].handles.size());
            m_ranks[rank].groups[EMPTY_GROUP] = m_pool.Keep({});
        }
        Create({world}, [](int32_t) { return CommunicatorLog::WORLD; });
        for (int32_t rank : world)
        {
            Create({List{rank}}, [](int32_t) { return CommunicatorLog::SELF; });
        }
        RebuildUnrecorded();

        m_ready.assign(world.begin(), world.end());
        while (!m_ready.empty() || GiveUpOne())
        {
            const int32_t rank = m_ready.front();
            m_ready.pop_front();
            Advance(rank);
        }
        return std::move(m_result);
    }

  private:
    struct RankState
    {
        size_t next{0};
        std::unordered_map<int32_t, const List*> groups; ///< Null if unknown.
    };

    /// Two leaders and their tag, or a port.
    using Rendezvous = std::tuple<int32_t, int32_t, int32_t, const List*>;

    const Event& EventOf(int32_t rank) const
    {
        return m_logs[rank].events[m_ranks[rank].next];
    }

    const Membership& ParentOf(int32_t rank) const
    {
        return m_result.memberships[rank][EventOf(rank).parent];
    }

    template <typename HandleOf>
    void Create(const std::array<List, 2>& groups, HandleOf handleOf, const List* dims = nullptr)
    {
        const auto id = static_cast<uint32_t>(m_result.all.size());
        const Communicator& made = m_result.all.emplace_back(Communicator{
            {m_pool.Keep(groups[0]), groups[1].empty() ? nullptr : m_pool.Keep(groups[1])},
            dims});
        for (uint32_t side = 0; side < 2; ++side)
        {
            for (uint32_t i = 0; i < groups[side].size(); ++i)
            {
                if (const uint32_t handle = handleOf(groups[side][i]); handle != NONE)
                {
                    m_result.memberships[groups[side][i]][handle] = {&made, id, side, i};
                }
            }
        }
    }

    void CreateResult(const std::array<List, 2>& groups, const List* dims = nullptr)
    {
        Create(groups, [this](int32_t rank) { return EventOf(rank).result; }, dims);
    }

    /// Ranks that asked for their place in their nth unrecorded communicator may give it away.
    void RebuildUnrecorded()
    {
        using Handles = std::map<int32_t, uint32_t>;
        std::vector<Handles> byTurn;
        for (size_t rank = 0; rank < m_logs.size(); ++rank)
        {
            size_t turn = 0;
            for (uint32_t handle = 0; handle < m_logs[rank].handles.size(); ++handle)
            {
                if (m_logs[rank].handles[handle].unrecorded)
                {
                    byTurn.resize(std::max(byTurn.size(), turn + 1));
                    byTurn[turn++][rank] = handle;
                }
            }
        }
        for (const Handles& handles : byTurn)
        {
            if (!Rebuild(handles))
            {
                std::map<std::string, Handles> byHost;
                for (const auto& [rank, handle] : handles)
                {
                    byHost[m_logs[rank].host][rank] = handle;
                }
                for (const auto& [host, neighbours] : byHost)
                {
                    Rebuild(neighbours);
                }
            }
        }
    }

    bool Rebuild(const std::map<int32_t, uint32_t>& handles)
    {
        List members(handles.size(), -1);
        for (const auto& [rank, handle] : handles)
        {
            const auto& seen = m_logs[rank].handles[handle];
            const int64_t size = seen.size < 0 ? std::ssize(m_logs) : seen.size;
            if (size != std::ssize(members) || seen.rank < 0 || seen.rank >= size ||
                members[seen.rank] >= 0)
            {
                return false;
            }
            members[seen.rank] = rank;
        }
        Create({members}, [&](int32_t rank) { return handles.at(rank); });
        ++m_result.rebuilt;
        return true;
    }

    void Advance(int32_t rank)
    {
        for (RankState& state = m_ranks[rank]; state.next < m_logs[rank].events.size();
             ++state.next)
        {
            const Event& event = EventOf(rank);
            if (event.role >= Role::COMM_GROUP)
            {
                const List* group = MakeGroup(rank, event);
                state.groups[event.result] = group;
            }
            else if (const Membership parent = ParentOf(rank); parent.communicator)
            {
                List& present = m_meetings[parent.id];
                present.push_back(rank);
                if (present.size() ==
                    parent.GetLocal().size() + (parent.IsInter() ? parent.GetPeers().size() : 0))
                {
                    Meet(*parent.communicator, m_meetings.extract(parent.id).mapped());
                }
                return;
            }
        }
    }

    void Release(const List& ranks)
    {
        for (int32_t rank : ranks)
        {
            ++m_ranks[rank].next;
            m_ready.push_back(rank);
        }
    }

    /// Some members never make the call, so its result stays unknown. @return false if none waits
    bool GiveUpOne()
    {
        if (!m_halves.empty())
        {
            Release(m_halves.extract(m_halves.begin()).mapped());
        }
        else if (!m_meetings.empty())
        {
            Release(m_meetings.extract(m_meetings.begin()).mapped());
        }
        return !m_ready.empty();
    }

    const List* MakeGroup(int32_t rank, const Event& event)
    {
        if (event.parent != NONE)
        {
            const Membership& parent = ParentOf(rank);
            return !parent.communicator             ? nullptr
                   : event.role == Role::COMM_GROUP ? &parent.GetLocal()
                                                    : &parent.GetPeers();
        }
        auto& groups = m_ranks[rank].groups;
        const List* first = groups[event.numbers[0]];
        const List* second = event.list ? event.list : groups[event.numbers[1]];
        if (!first || !second)
        {
            return nullptr;
        }
        const auto [entry, isNew] = m_groups.try_emplace({event.role, event.ranges, first, second});
        if (isNew)
        {
            entry->second = Combine(event, *first, *second);
        }
        return entry->second;
    }

    const List* Combine(const Event& event, const List& first, const List& second)
    {
        if (event.list)
        {
            const auto picked = Pick(first, second, event.ranges);
            if (!picked || Filter(first, *picked, true).size() != picked->size())
            {
                return nullptr;
            }
            return m_pool.Keep(event.role == Role::GROUP_INCLUDE ? *picked
                                                                 : Filter(first, *picked, false));
        }
        if (event.role != Role::GROUP_UNION)
        {
            return m_pool.Keep(Filter(first, second, event.role == Role::GROUP_INTERSECTION));
        }
        List both = Filter(second, first, false);
        both.insert(both.begin(), first.begin(), first.end());
        return m_pool.Keep(both);
    }

    void Meet(const Communicator& parent, const List& present)
    {
        const Role role = EventOf(present[0]).role;
        const bool agreed = std::all_of(present.begin(), present.end(), [&](int32_t rank) {
            return EventOf(rank).role == role;
        });
        if (agreed && (role == Role::INTERCOMM_CREATE || role == Role::COMM_CONNECT))
        {
            if (!parent.groups[1] && WaitForOtherHalf(*parent.groups[0]))
            {
                return;
            }
        }
        else if (agreed && role == Role::INTERCOMM_MERGE)
        {
            Merge(parent);
        }
        else if (agreed && role == Role::COMM_CREATE)
        {
            CreateFromGroups(parent);
        }
        else if (agreed)
        {
            Split(parent, role);
        }
        Release(present);
    }

    /// @return whether the group has to wait; if not, the intercommunicator is made if it can be
    bool WaitForOtherHalf(const List& group)
    {
        const int32_t position = EventOf(group[0]).numbers[0];
        if (position < 0 || position >= std::ssize(group))
        {
            return false;
        }
        const int32_t leader = group[position];
        const Event& event = EventOf(leader);
        const int32_t accepts = event.numbers[1];
        Rendezvous mine{accepts, 0, 0, event.list};
        Rendezvous theirs{1 - int64_t{accepts}, 0, 0, event.list};
        if (event.role == Role::INTERCOMM_CREATE)
        {
            const Membership bridge =
                event.bridge == NONE ? Membership{} : m_result.memberships[leader][event.bridge];
            const int32_t remote = event.numbers[1];
            if (!bridge.communicator || remote < 0 || remote >= std::ssize(bridge.GetPeers()))
            {
                return false;
            }
            mine = {leader, bridge.GetPeers()[remote], event.numbers[2], nullptr};
            theirs = {bridge.GetPeers()[remote], leader, event.numbers[2], nullptr};
        }
        const auto other = m_halves.lower_bound(theirs);
        if (other == m_halves.end() || other->first != theirs)
        {
            m_halves.emplace(mine, group);
            return true;
        }
        const List half = m_halves.extract(other).mapped();
        CreateResult({std::min(half, group), std::max(half, group)});
        Release(half);
        return false;
    }

    void Merge(const Communicator& parent)
    {
        if (!parent.groups[1])
        {
            return;
        }
        const auto order = [this](const List* group) {
            return std::pair{EventOf(group->front()).numbers[0], group->front()};
        };
        const bool swapped = order(parent.groups[1]) < order(parent.groups[0]);
        List members = *parent.groups[swapped];
        members.insert(members.end(),
                       parent.groups[!swapped]->begin(),
                       parent.groups[!swapped]->end());
        CreateResult({InObservedOrder(members)});
    }

    void CreateFromGroups(const Communicator& parent)
    {
        std::array<std::vector<const List*>, 2> named;
        for (size_t side = 0; side < 2 && parent.groups[side]; ++side)
        {
            // MPI lets the members name different groups, as long as they are disjoint.
            std::map<const List*, List> namers;
            for (int32_t rank : *parent.groups[side])
            {
                if (const List* group = m_ranks[rank].groups[EventOf(rank).numbers[0]];
                    group && EventOf(rank).result != NONE)
                {
                    if (namers[group].empty())
                    {
                        named[side].push_back(group);
                    }
                    namers[group].push_back(rank);
                }
            }
            std::erase_if(named[side], [&](const List* group) {
                return group->empty() || !Filter(*group, namers[group], false).empty();
            });
        }
        for (const List* group : named[0])
        {
            if (!parent.groups[1] || named[1].size() == 1)
            {
                CreateResult({*group, parent.groups[1] ? *named[1][0] : List{}});
            }
        }
    }

    /// @return what the ranks of one subgrid share: the coordinates that it drops
    static int64_t DroppedCoordinates(int64_t rank, const List& dims, const List& remain)
    {
        int64_t color = 0;
        for (size_t d = std::min(dims.size(), remain.size()); d-- > 0;)
        {
            const int64_t size = std::max(1, dims[d]);
            color = remain[d] ? color : (color * size + rank % size) % INT32_MAX;
            rank /= size;
        }
        return color;
    }

    const List* GridOf(const Communicator& parent, const Event& event)
    {
        if (event.role != Role::CART_SUB || !parent.dims)
        {
            return event.role == Role::COMM_DUP      ? parent.dims
                   : event.role == Role::CART_CREATE ? event.list
                                                     : nullptr;
        }
        List dims;
        for (size_t d = 0; d < std::min(parent.dims->size(), event.list->size()); ++d)
        {
            if ((*event.list)[d])
            {
                dims.push_back((*parent.dims)[d]);
            }
        }
        return m_pool.Keep(dims);
    }

    /// The other calls all sort the ranks that got a communicator by a colour and a key.
    void Split(const Communicator& parent, Role role)
    {
        if (role == Role::CART_SUB && !parent.dims)
        {
            return;
        }
        std::map<int64_t, std::array<List, 2>> colors;
        for (size_t side = 0; side < 2 && parent.groups[side]; ++side)
        {
            for (int32_t rank : *parent.groups[side])
            {
                if (const Event& event = EventOf(rank); event.result != NONE)
                {
                    const int64_t color =
                        role == Role::CART_SUB
                            ? DroppedCoordinates(ParentOf(rank).rank, *parent.dims, *event.list)
                            : event.numbers[0];
                    colors[color][side].push_back(rank);
                }
            }
        }
        for (auto& [color, groups] : colors)
        {
            if (groups[0].empty() || (parent.groups[1] && groups[1].empty()))
            {
                continue;
            }
            for (List& group : groups)
            {
                std::stable_sort(group.begin(), group.end(), [this](int32_t a, int32_t b) {
                    return EventOf(a).numbers[1] < EventOf(b).numbers[1];
                });
            }
            if (role == Role::CART_CREATE || role == Role::GRAPH_CREATE)
            {
                groups[0] = InObservedOrder(groups[0]);
            }
            CreateResult(groups, GridOf(parent, EventOf(groups[0][0])));
        }
    }

    /// Where MPI is free to choose the order, only the ranks' own questions reveal it.
    List InObservedOrder(const List& members)
    {
        List ordered(members.size(), -1);
        List silent;
        for (int32_t member : members)
        {
            const uint32_t handle = EventOf(member).result;
            const int32_t seen = handle == NONE ? -1 : m_logs[member].handles[handle].rank;
            if (seen >= 0 && seen < std::ssize(ordered) && ordered[seen] < 0)
            {
                ordered[seen] = member;
            }
            else
            {
                silent.push_back(member);
            }
        }
        auto next = silent.begin();
        for (int32_t& member : ordered)
        {
            member = member < 0 ? *next++ : member;
        }
        m_result.misordered += silent.size() > 1 && ordered != members;
        return ordered;
    }

    const std::vector<CommunicatorLog>& m_logs;
    ListPool& m_pool;
    Communicators m_result;
    std::vector<RankState> m_ranks;
    std::deque<int32_t> m_ready;
    std::map<uint32_t, List> m_meetings;      ///< The ranks that wait, by communicator.
    std::multimap<Rendezvous, List> m_halves; ///< The groups that wait for another.
    std::map<std::tuple<Role, bool, const List*, const List*>, const List*> m_groups;
};

} // namespace

Communicators
Resolve(const std::vector<CommunicatorLog>& logs, ListPool& pool)
{
    return Resolver(logs, pool).Run();
}

} // namespace ns3::photonic::dumpi
