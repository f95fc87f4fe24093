// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_DRAFT_H
#define PHOTONIC_CONVERT_DUMPI_DRAFT_H

#include "record.h"

#include "ns3/photonic-workload-codec.h"

#include <deque>

namespace ns3::photonic::dumpi
{

/// What later records showed about a send, a receive or a probe.
struct Outcome
{
    enum Fate : uint8_t
    {
        PENDING,
        DONE,
        CANCELLED,
        UNSURE, ///< Cancelled without a status, or a receive that nothing completed.
        TO_NOBODY,
    };

    Fate fate{DONE};
    bool hasStatus{false};
    Status status;
};

/**
 * An operation in one rank's own terms: `communicator` is a handle, and `peer` a rank within it.
 *
 * A COMPUTE has nanoseconds of the CPU clock in `picoseconds` and of the wall clock in `bytes`.
 * A COLLECTIVE has its send side in `bytes` and its receive side in `picoseconds`. A SEND of an
 * UnknownType has that type's index in `lane` and the number of its elements in `picoseconds`.
 */
struct Step
{
    Operation operation;
    Outcome outcome; ///< If IsMessage.

    /// @return whether it is a send, a receive or a probe
    bool IsMessage() const
    {
        return operation.kind == OperationKind::SEND || operation.kind == OperationKind::RECEIVE ||
               operation.kind == OperationKind::PROBE;
    }
};

/**
 * All ranks' steps, on disk, so that a trace is parsed once and never held in memory. Outcomes
 * have a file of their own, since they are known later than the operations that they belong to.
 */
class Draft
{
  public:
    /// @param folder where to keep the files
    explicit Draft(const std::string& folder);

    /// Append an operation that is not a message to the present rank.
    void Add(const Operation& operation);
    /// Append a message. @return its outcome, valid until Settle is called after it is not PENDING
    Outcome& AddMessage(const Operation& operation);
    /// Write the outcomes that are known.
    void Settle();
    /// End the present rank, none of whose outcomes is PENDING.
    void EndRank();
    /// End the writing.
    void Close();

    /// Call `visit(step)` for each of a rank's steps. It may change the step.
    template <typename Visit>
    void ForEach(uint32_t rank, Visit visit) const
    {
        WorkloadDecoder operations(m_files[0], m_ends[rank][0], m_ends[rank + 1][0]);
        WorkloadDecoder outcomes(m_files[1], m_ends[rank][1], m_ends[rank + 1][1]);
        for (Step step; !operations.AtEnd();)
        {
            operations.Read(step.operation);
            step.outcome = step.IsMessage() ? ReadOutcome(outcomes) : Outcome{};
            visit(step);
        }
    }

  private:
    static Outcome ReadOutcome(WorkloadDecoder& decoder);

    std::array<std::string, 2> m_paths;
    WorkloadEncoder m_operations;
    WorkloadEncoder m_outcomes;
    std::deque<Outcome> m_unwritten;
    std::vector<std::array<uint64_t, 2>> m_ends{{0, 0}};
    std::array<std::shared_ptr<const BlockFile>, 2> m_files;
};

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_DRAFT_H
