// SPDX-License-Identifier: GPL-2.0-only

#include "record.h"

#include "io.h"

#include <unordered_map>

namespace ns3::photonic::dumpi
{
namespace
{

/// Rows of id, name and fields. A field is name:type, with ?condition if it can be absent.
constexpr std::string_view RECORDS =
#include "records.inc"
    ;

constexpr std::pair<Role, std::string_view> ROLES[] = {
    {Role::INIT, "Init Init_thread"},
    {Role::FINALIZE, "Finalize"},
    {Role::CART_SHIFT, "Cart_shift"},
    {Role::UNREPLAYED, "Put Get Accumulate Abort Grequest_start"},
    {Role::SEND,
     "Send Bsend Ssend Rsend Isend Ibsend Issend Irsend Send_init Bsend_init Ssend_init "
     "Rsend_init"},
    {Role::RECEIVE, "Recv Irecv Recv_init"},
    {Role::SENDRECV, "Sendrecv Sendrecv_replace"},
    {Role::START, "Start Startall"},
    {Role::PROBE, "Probe Iprobe"},
    {Role::WAIT_ALL, "Wait Test Waitall Testall"},
    {Role::WAIT_ANY, "Waitany Testany"},
    {Role::WAIT_SOME, "Waitsome Testsome"},
    {Role::GET_STATUS, "Request_get_status"},
    {Role::CANCEL, "Cancel"},
    {Role::REQUEST_FREE, "Request_free"},
    {Role::BARRIER, "Barrier"},
    {Role::BROADCAST, "Bcast"},
    {Role::REDUCE, "Reduce"},
    {Role::ALLREDUCE, "Allreduce"},
    {Role::SCAN, "Scan Exscan"},
    {Role::GATHER, "Gather"},
    {Role::GATHERV, "Gatherv"},
    {Role::SCATTER, "Scatter"},
    {Role::SCATTERV, "Scatterv"},
    {Role::ALLGATHER, "Allgather"},
    {Role::ALLGATHERV, "Allgatherv"},
    {Role::ALLTOALL, "Alltoall"},
    {Role::ALLTOALLV, "Alltoallv Alltoallw"},
    {Role::REDUCE_SCATTER, "Reduce_scatter"},
    {Role::COMM_DUP, "Comm_dup"},
    {Role::COMM_CREATE, "Comm_create"},
    {Role::COMM_SPLIT, "Comm_split"},
    {Role::CART_CREATE, "Cart_create"},
    {Role::GRAPH_CREATE, "Graph_create"},
    {Role::CART_SUB, "Cart_sub"},
    {Role::INTERCOMM_CREATE, "Intercomm_create"},
    {Role::INTERCOMM_MERGE, "Intercomm_merge"},
    {Role::COMM_CONNECT, "Comm_accept Comm_connect"},
    {Role::COMM_SPAWN, "Comm_spawn Comm_spawn_multiple Comm_join Comm_get_parent"},
    {Role::COMM_FREE, "Comm_free Comm_disconnect"},
    {Role::COMM_RANK, "Comm_rank"},
    {Role::COMM_SIZE, "Comm_size"},
    {Role::CART_GET, "Cart_get"},
    {Role::COMM_GROUP, "Comm_group"},
    {Role::COMM_REMOTE_GROUP, "Comm_remote_group"},
    {Role::GROUP_UNION, "Group_union"},
    {Role::GROUP_INTERSECTION, "Group_intersection"},
    {Role::GROUP_DIFFERENCE, "Group_difference"},
    {Role::GROUP_INCLUDE, "Group_incl Group_range_incl"},
    {Role::GROUP_EXCLUDE, "Group_excl Group_range_excl"},
    {Role::TYPE_CONTIGUOUS, "Type_contiguous"},
    {Role::TYPE_VECTOR, "Type_vector Type_hvector Type_create_hvector Type_create_indexed_block"},
    {Role::TYPE_INDEXED, "Type_indexed Type_hindexed Type_create_hindexed"},
    {Role::TYPE_STRUCT, "Type_struct Type_create_struct"},
    {Role::TYPE_COPY, "Type_dup Type_create_resized"},
    {Role::TYPE_SUBARRAY, "Type_create_subarray"},
    {Role::TYPE_DARRAY, "Type_create_darray"},
    {Role::TYPE_SIZE, "Type_size Type_match_size"},
    {Role::TYPE_GET_COUNT, "Get_count"},
    {Role::TYPE_FREE, "Type_free"},
};

constexpr std::pair<Argument, std::string_view> ARGUMENTS[] = {
    {Argument::COUNT, "count"},
    {Argument::TYPE, "datatype oldtype oldtypes"},
    {Argument::DEST, "dest"},
    {Argument::SOURCE, "source"},
    {Argument::TAG, "tag"},
    {Argument::SEND_TAG, "sendtag"},
    {Argument::RECEIVE_TAG, "recvtag"},
    {Argument::COMM, "comm oldcomm localcomm parent"},
    {Argument::NEW_COMM, "newcomm"},
    {Argument::REQUEST, "request requests"},
    {Argument::INDEX, "index indices"},
    {Argument::FLAG, "flag"},
    {Argument::SEND_COUNT, "sendcount sendcounts"},
    {Argument::SEND_TYPE, "sendtype sendtypes"},
    {Argument::RECEIVE_COUNT, "recvcount recvcounts"},
    {Argument::RECEIVE_TYPE, "recvtype recvtypes"},
    {Argument::BLOCK, "blocklength blocklengths lengths"},
    {Argument::NEW_TYPE, "newtype"},
    {Argument::ROOT, "root localleader"},
    {Argument::COMM_RANK, "commrank oldcommrank"},
    {Argument::RANK, "rank ranks"},
    {Argument::RANGES, "ranges"},
    {Argument::SIZE, "size"},
    {Argument::GROUP, "group group1"},
    {Argument::OTHER_GROUP, "group2"},
    {Argument::NEW_GROUP, "newgroup"},
    {Argument::COLOR, "color"},
    {Argument::KEY, "key high"},
    {Argument::REMOTE_LEADER, "remoteleader"},
    {Argument::REMOTE_COMM, "remotecomm"},
    {Argument::PORT, "portname"},
    {Argument::DIMS, "dims remain_dims subsizes gsizes"},
    {Argument::REORDER, "reorder"},
    {Argument::COORDS, "coords"},
    {Argument::DISTRIBUTIONS, "distribs"},
    {Argument::DISTRIBUTION_BLOCKS, "dargs"},
    {Argument::GRID, "psizes"},
    {Argument::OPERATOR, "op"},
    {Argument::STATUS, "status statuses"},
};

constexpr std::pair<uint8_t, std::string_view> WIDTHS[] = {
    {1, "u8 op str"},
    {2, "u16 comm dtype group"},
    {4, "i32 req"},
    {8, "i64"},
};

/// @return the value whose list of words has this one, or the zero value
template <typename T, size_t N>
T
Lookup(const std::pair<T, std::string_view> (&table)[N], std::string_view word)
{
    for (auto [value, words] : table)
    {
        while (!words.empty())
        {
            if (TakeUntil(words, ' ') == word)
            {
                return value;
            }
        }
    }
    return T{};
}

Role
RoleOf(std::string_view name)
{
    if (name.starts_with("MPI_File_") || name.starts_with("MPI_Win_") || name.starts_with("MPIO_"))
    {
        return Role::UNREPLAYED;
    }
    return name.starts_with("MPI_") ? Lookup(ROLES, name.substr(4)) : Role::ANNOTATION;
}

uint32_t
ParseVersion(std::string_view text)
{
    uint32_t version = 0;
    while (!text.empty())
    {
        version = version << 8 | ParseInteger<uint32_t>(TakeUntil(text, '.')).value();
    }
    return version;
}

Field
ParseField(std::string_view text)
{
    Field field;
    field.name = TakeUntil(text, ':');
    field.argument = Lookup(ARGUMENTS, field.name);
    std::string_view type = TakeUntil(text, '?');
    for (; type.ends_with("[]"); type.remove_suffix(2))
    {
        ++field.depth;
    }
    field.depth += type == "str";
    field.bytes = Lookup(WIDTHS, type);
    if (text.starts_with("v>="))
    {
        field.firstVersion = ParseVersion(text.substr(3));
    }
    else if (text.starts_with("v<"))
    {
        field.endVersion = ParseVersion(text.substr(2));
    }
    else
    {
        field.onlyAtRoot = !text.empty();
    }
    return field;
}

std::vector<Call>
ParseCalls()
{
    std::vector<Call> calls;
    std::string_view rows = RECORDS;
    TakeUntil(rows, '\n');
    while (!rows.empty())
    {
        std::string_view row = TakeUntil(rows, '\n');
        Call& call = calls.emplace_back();
        call.id = ParseInteger<uint16_t>(TakeUntil(row, '\t')).value();
        const std::string_view name = TakeUntil(row, '\t');
        if (row == "!")
        {
            continue;
        }
        call.name = name;
        call.role = RoleOf(name);
        while (!row.empty() && row != "-")
        {
            call.fields.push_back(ParseField(TakeUntil(row, ' ')));
            call.arguments |= uint64_t{1} << static_cast<int>(call.fields.back().argument);
        }
    }
    return calls;
}

} // namespace

const std::vector<Call>&
GetCalls()
{
    static const std::vector<Call> calls = ParseCalls();
    return calls;
}

const Call*
FindCall(std::string_view name)
{
    static const auto byName = [] {
        std::unordered_map<std::string_view, const Call*> calls;
        for (const Call& call : GetCalls())
        {
            calls[call.name] = &call;
        }
        calls.erase("");
        return calls;
    }();
    const auto found = byName.find(name);
    return found == byName.end() ? nullptr : found->second;
}

} // namespace ns3::photonic::dumpi
