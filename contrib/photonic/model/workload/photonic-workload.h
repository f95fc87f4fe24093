// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WORKLOAD_H
#define PHOTONIC_WORKLOAD_H

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/**
 * @file
 * @ingroup photonic
 * A workload is a program for each rank. This header uses nothing of ns-3, so that the trace
 * converter can share it.
 */

namespace ns3::photonic
{

constexpr int32_t ANY_SOURCE = -1; ///< A receive that takes a message from any rank.
constexpr int32_t ANY_TAG = -1;    ///< A receive that takes a message with any tag.

constexpr uint32_t MAX_RANKS = 1 << 22;                         ///< The most ranks in a job.
constexpr uint64_t MAX_OPERATIONS = 4'000'000'000;              ///< The most operations in a job.
constexpr uint64_t MAX_MESSAGE_BYTES = 10'000'000'000'000;      ///< The largest message: 10 TB.
constexpr uint64_t MAX_PICOSECONDS = 2'592'000'000'000'000'000; ///< The longest run: 30 days.

/// What an operation does.
enum class OperationKind : uint8_t
{
    COMPUTE,    ///< Keep the processor `lane` busy for `picoseconds`.
    SLEEP,      ///< Wait until `picoseconds` after the job's start.
    SEND,       ///< Send `bytes` to `peer`, to be matched by a receive.
    PUT,        ///< Send `bytes` to `peer` with no receive: a flow. It is complete on arrival.
    RECEIVE,    ///< Take a message from `peer`.
    PROBE,      ///< Wait until a receive would match, and take nothing.
    WAIT,       ///< Wait until `needed` of `requests` are complete.
    CANCEL,     ///< Withdraw the receives in `requests` that are not matched yet.
    COLLECTIVE, ///< Take part in `collective`.
};

/// When a send is complete.
enum class SendMode : uint8_t
{
    STANDARD,    ///< Eager or rendezvous, by its size.
    BUFFERED,    ///< At once; it never waits for the receiver.
    SYNCHRONOUS, ///< Only after the receive is posted.
    SIGNAL,      ///< At once. It only orders two ranks: it takes no time and is not a message.
};

/**
 * The collectives. `bytes` is the whole buffer for BROADCAST, REDUCE, ALLREDUCE and SCAN, and one
 * rank's block for the others. Where the blocks differ, `counts` holds them by member.
 */
enum class CollectiveKind : uint8_t
{
    BARRIER,
    BROADCAST,
    REDUCE,
    ALLREDUCE,
    SCAN, ///< Inclusive or exclusive.
    GATHER,
    GATHERV, ///< `bytes` is this rank's block.
    SCATTER,
    SCATTERV, ///< `counts` at the root.
    ALLGATHER,
    ALLGATHERV, ///< `counts` at every rank.
    ALLTOALL,
    ALLTOALLV,      ///< `counts` to send, and `receiveCounts`; also MPI_Alltoallw.
    REDUCE_SCATTER, ///< `counts` at every rank, or `bytes` for equal blocks.
};

/// One step of a rank's program.
struct Operation
{
    OperationKind kind{OperationKind::COMPUTE};         ///< What it does.
    SendMode mode{SendMode::STANDARD};                  ///< For SEND.
    CollectiveKind collective{CollectiveKind::BARRIER}; ///< For COLLECTIVE.
    /// The other rank or the root, numbered within the job and not within the communicator.
    int32_t peer{0};
    int32_t tag{0};           ///< For SEND, RECEIVE and PROBE.
    uint32_t communicator{0}; ///< 0 is all the job's ranks.
    uint32_t lane{0};         ///< For COMPUTE. Computations on one lane run one after another.
    uint64_t bytes{0};        ///< For SEND, PUT and COLLECTIVE.
    uint64_t picoseconds{0};  ///< For COMPUTE and SLEEP.
    /**
     * 0 if the program waits for the operation to complete. Otherwise the program goes on at once,
     * and this number, which grows along the program, names the operation. It need never be waited
     * for, but a rank has finished only when all its operations are complete.
     */
    uint64_t request{0};
    uint32_t needed{0};                  ///< For WAIT: how many, or 0 for all.
    std::vector<uint64_t> requests;      ///< For WAIT and CANCEL.
    std::vector<uint64_t> after;         ///< Earlier requests that complete before it starts.
    std::vector<uint64_t> afterStart;    ///< Earlier requests that start before it starts.
    std::vector<uint64_t> counts;        ///< For COLLECTIVE, in bytes.
    std::vector<uint64_t> receiveCounts; ///< For ALLTOALLV, in bytes.
    /// The call that it came from, for messages: an index for Workload::GetCallName, 0 for none.
    uint16_t call{0};
    uint64_t record{0}; ///< That call's position in the rank's trace, or its line.
    /**
     * For REDUCE and ALLREDUCE: the size of the elements, between which the buffer may be cut.
     * 0 stands for 4 where that divides `bytes`, and UINT32_MAX for a buffer that cannot be cut.
     */
    uint32_t elementBytes{0};
    /// Whether a SEND, RECEIVE or COMPUTE starts, and a RECEIVE ends, only while `lane` is free.
    bool usesLane{false};

    bool operator==(const Operation&) const = default; ///< @return whether all fields are equal
};

/// One rank's operations, produced one at a time so that a long workload takes no memory.
class Program
{
  public:
    virtual ~Program() = default;
    /// Overwrite the operation with the next one. @return false at the end @throws InputError
    virtual bool Next(Operation& operation) = 0;

    /// @return the share of the program that has been read, if the ranks are alike and it is known
    virtual std::optional<double> GetShareRead() const
    {
        return std::nullopt;
    }
};

/// Where a rank was when its trace was recorded. Numbers count from 0 over the whole trace.
struct RankOrigin
{
    uint32_t rack; ///< Its rack.
    uint32_t pod;  ///< Its pod.
};

/// What a job does, apart from where and when.
class Workload
{
  public:
    virtual ~Workload() = default;

    /// @return the number of ranks
    virtual uint32_t GetRankCount() const = 0;

    /// @return a rank's program from its beginning; the same one on every call
    virtual std::unique_ptr<Program> Open(uint32_t rank) const = 0;

    /// @return the members of each communicator in its own order; an empty list stands for all
    virtual std::vector<std::vector<uint32_t>> GetCommunicators() const
    {
        return {{}};
    }

    /// @return what a communicator is for, such as "tensor", by which results are grouped; or ""
    virtual std::string GetCommunicatorName(uint32_t /* communicator */) const
    {
        return "";
    }

    /// @return whether large sends use a handshake, as in MPI; patterns and flows are always eager
    virtual bool UsesRendezvous() const
    {
        return false;
    }

    /// @return the algorithm of a collective that the user leaves open, or "" to go by its size
    virtual std::string GetAlgorithm(CollectiveKind /* kind */) const
    {
        return "";
    }

    /// @return each rank's rack and pod, or nothing if they are unknown
    virtual std::vector<RankOrigin> GetOrigins() const
    {
        return {};
    }

    /// @return the name behind Operation::call, such as "MPI_Waitall", or ""
    virtual std::string GetCallName(uint16_t /* call */) const
    {
        return "";
    }

    /// @return what was lost or guessed when the workload was made
    virtual std::vector<std::string> GetWarnings() const
    {
        return {};
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_WORKLOAD_H
