// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_RECORD_H
#define PHOTONIC_CONVERT_DUMPI_RECORD_H

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::photonic::dumpi
{

/// What a call means for a replay. Calls with the same arguments and meaning share a role.
enum class Role : uint8_t
{
    LOCAL,      ///< Nothing.
    ANNOTATION, ///< Not an MPI call at all.
    UNREPLAYED, ///< Traffic that the workload cannot hold.
    INIT,
    FINALIZE,
    CART_SHIFT,

    SEND,
    RECEIVE,
    SENDRECV,
    START,
    PROBE,
    WAIT_ALL,
    WAIT_ANY,
    WAIT_SOME,
    GET_STATUS,
    CANCEL,
    REQUEST_FREE,

    BARRIER,
    BROADCAST,
    REDUCE,
    ALLREDUCE,
    SCAN,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    REDUCE_SCATTER,

    COMM_DUP,
    COMM_CREATE,
    COMM_SPLIT,
    CART_CREATE,
    GRAPH_CREATE,
    CART_SUB,
    INTERCOMM_CREATE,
    INTERCOMM_MERGE,
    COMM_CONNECT,
    COMM_SPAWN,
    COMM_FREE,
    COMM_RANK,
    COMM_SIZE,
    CART_GET,
    COMM_GROUP,
    COMM_REMOTE_GROUP,
    GROUP_UNION,
    GROUP_INTERSECTION,
    GROUP_DIFFERENCE,
    GROUP_INCLUDE,
    GROUP_EXCLUDE,

    TYPE_CONTIGUOUS,
    TYPE_VECTOR,
    TYPE_INDEXED,
    TYPE_STRUCT,
    TYPE_COPY,
    TYPE_SUBARRAY,
    TYPE_DARRAY,
    TYPE_SIZE,
    TYPE_GET_COUNT,
    TYPE_FREE,
};

/// @return whether the role lies between two others, which are included
constexpr bool
IsBetween(Role role, Role first, Role last)
{
    return role >= first && role <= last;
}

/// The arguments that a replay needs. Each can be a number or an array.
enum class Argument : uint8_t
{
    UNUSED,
    COUNT,
    TYPE,
    DEST,
    SOURCE,
    TAG,
    SEND_TAG,
    RECEIVE_TAG,
    COMM,
    NEW_COMM,
    REQUEST,
    INDEX,
    FLAG,
    SEND_COUNT,
    SEND_TYPE,
    RECEIVE_COUNT,
    RECEIVE_TYPE,
    BLOCK,
    NEW_TYPE,
    ROOT,
    COMM_RANK,
    RANK,
    RANGES,
    SIZE,
    GROUP,
    OTHER_GROUP,
    NEW_GROUP,
    COLOR,
    KEY,
    REMOTE_LEADER,
    REMOTE_COMM,
    PORT,
    DIMS,
    REORDER,
    COORDS,
    DISTRIBUTIONS,
    DISTRIBUTION_BLOCKS,
    GRID,
    OPERATOR,
    STATUS,
};

/// The header's three numbers as one that compares.
constexpr uint32_t
Version(uint32_t first, uint32_t second, uint32_t third)
{
    return first << 16 | second << 8 | third;
}

/// One argument of a record.
struct Field
{
    std::string name;
    Argument argument{Argument::UNUSED};
    uint8_t bytes{0};                ///< Of an element.
    uint8_t depth{0};                ///< Of its arrays. A string is an array of bytes.
    bool onlyAtRoot{false};          ///< Whether other ranks leave it out.
    uint32_t firstVersion{0};        ///< The first version that has it.
    uint32_t endVersion{UINT32_MAX}; ///< The first version that lacks it.
};

/// A kind of record.
struct Call
{
    uint16_t id{0};
    std::string name; ///< Empty if the id starts no record.
    Role role{Role::LOCAL};
    std::vector<Field> fields;
    uint64_t arguments{0}; ///< A bit for each Argument among them.

    /// @return whether the call has the argument
    bool Has(Argument argument) const
    {
        return (arguments >> static_cast<int>(argument) & 1) != 0;
    }
};

/// @return every kind of record, by its id
const std::vector<Call>& GetCalls();

/// @return the kind of record of that name, or null
const Call* FindCall(std::string_view name);

/// What MPI reported about a message.
struct Status
{
    int32_t bytes{0};
    int32_t source{0};
    int32_t tag{0}; ///< Negative if the file has none.
    bool cancelled{false};
};

/// The clocks, as indices.
enum Clock : uint8_t
{
    CPU,
    WALL
};

constexpr int64_t NO_TIME = -1; ///< A clock that was not recorded.

/// One recorded call. Only the arguments of its own kind are valid.
struct Record
{
    static constexpr size_t ARGUMENTS = static_cast<size_t>(Argument::STATUS);

    const Call* call{nullptr};
    uint16_t thread{0};
    std::array<int64_t, 2> entry{}; ///< Nanoseconds, by Clock.
    std::array<int64_t, 2> exit{};  ///< Nanoseconds, by Clock.
    std::array<int32_t, ARGUMENTS> numbers{};
    std::array<std::vector<int32_t>, ARGUMENTS> arrays; ///< Nested ones are flattened.
    std::vector<Status> statuses;

    /// @return a number
    int32_t operator[](Argument argument) const
    {
        return numbers[static_cast<size_t>(argument)];
    }

    /// @return an array
    const std::vector<int32_t>& Array(Argument argument) const
    {
        return arrays[static_cast<size_t>(argument)];
    }
};

/// What a rank's file holds besides its records.
struct FileFacts
{
    std::string host;                 ///< The node that the rank ran on.
    std::vector<int32_t> typeSizes;   ///< By datatype id: the first size that it had.
    std::vector<uint32_t> made;       ///< Calls by id. Empty without a footer.
    std::vector<uint32_t> unrecorded; ///< Those of them that have no record.
};

/// The records of one rank. Every method can throw InputError.
class RecordReader
{
  public:
    virtual ~RecordReader() = default;
    /// Overwrite the record with the next one. @return false at the end
    virtual bool Next(Record& record) = 0;
    /// @return the facts; those of a text are complete only at its end
    virtual const FileFacts& GetFacts() const = 0;
    /// @return the share of the file that is read
    virtual double GetShareRead() = 0;
    /// @throws InputError that names the place of the latest record
    [[noreturn]] virtual void Fail(const std::string& cause) const = 0;
};

/// @return a reader of a .bin file
std::unique_ptr<RecordReader> OpenBinary(const std::string& path);
/// @return a reader of what dumpi2ascii prints
std::unique_ptr<RecordReader> OpenText(const std::string& path);

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_RECORD_H
