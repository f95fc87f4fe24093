// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WORKLOAD_FILE_H
#define PHOTONIC_WORKLOAD_FILE_H

#include "photonic-workload-codec.h"

namespace ns3::photonic
{

/// What a workload file holds besides its programs.
struct WorkloadHeader
{
    uint32_t ranks{0};      ///< The number of programs.
    bool rendezvous{false}; ///< See Workload::UsesRendezvous.
    /// See Workload::GetCommunicators. The first is empty.
    std::vector<std::vector<uint32_t>> communicators{{}};
    std::vector<RankOrigin> origins;    ///< One for each rank, or none.
    std::vector<std::string> callNames; ///< By Operation::call.
    std::vector<std::string> warnings;  ///< What was lost or guessed.
    std::string source;                 ///< A JSON object about the trace, or nothing.
    std::string algorithm{}; ///< That of all collectives, such as "nccl"; "" to go as MPICH does.
    std::vector<std::string> communicatorNames{}; ///< By communicator; it may be shorter.
};

/**
 * @ingroup photonic
 * A workload in the file that `photonic trace convert` writes.
 *
 * It keeps one descriptor open, and a kilobyte for each open program. A program may outlive it.
 * Damage shows as an InputError from the constructor or from Program::Next.
 */
class WorkloadFile : public Workload
{
  public:
    /// @param path the file @throws InputError
    explicit WorkloadFile(const std::string& path);

    uint32_t GetRankCount() const override;
    std::unique_ptr<Program> Open(uint32_t rank) const override;
    std::vector<std::vector<uint32_t>> GetCommunicators() const override;
    std::string GetCommunicatorName(uint32_t communicator) const override;
    bool UsesRendezvous() const override;
    std::string GetAlgorithm(CollectiveKind kind) const override;
    std::vector<RankOrigin> GetOrigins() const override;
    std::string GetCallName(uint16_t call) const override;
    std::vector<std::string> GetWarnings() const override;

    /// @return everything but the programs
    const WorkloadHeader& GetHeader() const;

  private:
    std::shared_ptr<const BlockFile> m_file;               ///< The bytes.
    std::shared_ptr<WorkloadHeader> m_header;              ///< Shared with the programs.
    std::vector<std::pair<uint64_t, uint64_t>> m_programs; ///< Where each begins and ends.
};

/**
 * @ingroup photonic
 * Writes a workload file, one rank after another. The file is valid only after Finish.
 */
class WorkloadWriter
{
  public:
    /// @param path the file to create @throws InputError
    explicit WorkloadWriter(const std::string& path);

    /// Begin a rank's program. Ranks come in any order, once each; one left out does nothing.
    void BeginRank(uint32_t rank);
    /// Append to the present rank's program.
    void Add(const Operation& operation);
    /// Write the rest and close the file. @throws InputError
    void Finish(const WorkloadHeader& header);

  private:
    WorkloadEncoder m_encoder;                             ///< The bytes.
    std::vector<std::pair<uint64_t, uint64_t>> m_programs; ///< Where each begins and ends.
    uint32_t m_rank{0};                                    ///< The present rank.
};

} // namespace ns3::photonic

#endif // PHOTONIC_WORKLOAD_FILE_H
