// SPDX-License-Identifier: GPL-2.0-only

#include "communicators.h"

#include <algorithm>

namespace ns3::photonic::dumpi
{
namespace
{

constexpr int32_t FIRST_OWN_COMMUNICATOR = 4;

/// @return the rank at the coordinates that MPI_Cart_get returned, or -1
int32_t
RankInGrid(const Record& record)
{
    const List& dims = record.Array(Argument::DIMS);
    const List& coords = record.Array(Argument::COORDS);
    int64_t rank = 0;
    for (size_t d = 0; d < dims.size(); ++d)
    {
        if (d >= coords.size() || coords[d] < 0 || coords[d] >= dims[d])
        {
            return -1;
        }
        rank = std::min<int64_t>(INT32_MAX, rank * dims[d] + coords[d]);
    }
    return dims.empty() ? -1 : rank;
}

} // namespace

uint32_t
CommunicatorLog::GetHandle(int32_t id)
{
    const auto [entry, isNew] = ids.try_emplace(id, handles.size());
    if (isNew)
    {
        handles.push_back({.unrecorded = true});
    }
    return entry->second;
}

uint32_t
CommunicatorLog::Apply(const Record& record, ListPool& pool)
{
    using enum Argument;
    const Call& call = *record.call;
    const auto create = [this](int32_t id) {
        if (id < FIRST_OWN_COMMUNICATOR)
        {
            return NONE;
        }
        handles.emplace_back();
        return ids[id] = handles.size() - 1;
    };

    Event event{.role = call.role};
    switch (call.role)
    {
    case Role::COMM_FREE:
        if (record[COMM] >= FIRST_OWN_COMMUNICATOR)
        {
            ids.erase(record[COMM]);
        }
        return NONE;
    case Role::COMM_SPAWN:
        create(record[call.Has(NEW_COMM) ? NEW_COMM : COMM]);
        return NONE;
    case Role::COMM_SIZE:
    case Role::COMM_RANK:
    case Role::CART_GET: {
        const uint32_t index = GetHandle(record[COMM]);
        Handle& handle = handles[index];
        if (call.role == Role::COMM_SIZE)
        {
            handle.size = record[SIZE];
        }
        else if (call.role == Role::COMM_RANK)
        {
            handle.rank = record[RANK];
        }
        else if (handle.rank < 0)
        {
            handle.rank = RankInGrid(record);
        }
        return NONE;
    }
    case Role::COMM_CREATE:
        event.numbers = {record[GROUP]};
        break;
    case Role::COMM_SPLIT:
        event.numbers = {record[COLOR], record[KEY]};
        break;
    case Role::INTERCOMM_MERGE:
        event.numbers = {record[KEY] != 0};
        break;
    case Role::CART_CREATE:
    case Role::CART_SUB:
        event.list = pool.Keep(record.Array(DIMS));
        break;
    case Role::INTERCOMM_CREATE:
        event.numbers = {record[ROOT], record[REMOTE_LEADER], record[TAG]};
        // Only a leader's is valid, so it must not count as a use of the id.
        if (const auto bridge = ids.find(record[REMOTE_COMM]); bridge != ids.end())
        {
            event.bridge = bridge->second;
        }
        break;
    case Role::COMM_CONNECT: {
        List port = record.Array(PORT);
        port.erase(std::find(port.begin(), port.end(), 0), port.end());
        event.numbers = {record[ROOT], call.name == "MPI_Comm_accept"};
        event.list = pool.Keep(port);
        break;
    }
    case Role::GROUP_INCLUDE:
    case Role::GROUP_EXCLUDE:
        event.ranges = call.Has(RANGES);
        event.list = pool.Keep(record.Array(event.ranges ? RANGES : RANK));
        event.numbers = {record[GROUP]};
        break;
    case Role::GROUP_UNION:
    case Role::GROUP_INTERSECTION:
    case Role::GROUP_DIFFERENCE:
        event.numbers = {record[GROUP], record[OTHER_GROUP]};
        break;
    default:
        break;
    }

    event.parent = call.Has(COMM) ? GetHandle(record[COMM]) : NONE;
    event.result = call.Has(NEW_COMM) ? create(record[NEW_COMM])
                                      : record[call.Has(NEW_GROUP) ? NEW_GROUP : GROUP];
    events.push_back(event);
    const bool joinsTwo = call.role == Role::INTERCOMM_CREATE || call.role == Role::COMM_CONNECT;
    return !call.Has(NEW_COMM) ? NONE : joinsTwo ? event.result : event.parent;
}

} // namespace ns3::photonic::dumpi
