// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_RECORDING_H
#define PHOTONIC_CONVERT_DUMPI_RECORDING_H

#include "matching.h"
#include "rank.h"

namespace ns3::photonic::dumpi
{

/// A whole trace after its files are read: the draft, and what is needed to make sense of it.
class Recording
{
  public:
    /// @param files by rank @param options the user's @param folder for the draft
    Recording(std::vector<std::string> files, const Options& options, const std::string& folder);

    /// Call `visit(step)` for each of a rank's steps.
    template <typename Visit>
    void ForEach(uint32_t rank, Visit visit) const
    {
        m_draft->ForEach(rank, visit);
    }

    /// @return the communicator of a message or a collective, which may be unknown
    const Membership& GetMembership(uint32_t rank, const Step& step) const;
    /// @return a step's message, or nothing if it has none or its communicator is unknown
    std::optional<Message> GetMessage(uint32_t rank, const Step& step) const;
    /// @throws InputError that names the step's file and record
    [[noreturn]] void Fail(uint32_t rank, const Step& step, const std::string& cause) const;

    /// @return the clock to take computation from
    Clock GetClock() const;
    /// @return whether recording was switched off for some of the run
    bool IsExcerpt() const;
    /// @return whether DUMPI was told to leave out calls that others depend on
    bool IsPartial() const;
    /// @return whether PROC_NULL appears as MPICH's
    bool ShowsMpich() const;
    /// @return a report for each rank
    const std::vector<RankReport>& GetReports() const;
    /// @return what is lost or guessed so far
    std::vector<std::string> GetWarnings() const;
    /// @return WorkloadHeader::source
    std::string Describe() const;

  private:
    /// Read all files, with the sizes of datatypes as they are known now.
    void Read();
    /// Refuse files that do not make up one whole trace.
    void Check() const;
    /// Find sizes of unknown datatypes in the statuses of the ranks that received them.
    void LearnTypes();
    /// Assume for an unknown datatype what its id is on other ranks. @return whether that is new
    bool ShareTypes();
    /// @return the calls that a predicate picks, with their sums over all ranks
    std::map<std::string, uint64_t> CountCalls(
        const std::function<uint64_t(const RankReport&, const Call&)>& count) const;
    /// @return each clock's computation, over all ranks
    Stopwatch::Times SumComputation() const;

    std::vector<std::string> m_files;
    Options m_options;
    std::string m_folder;
    std::optional<Draft> m_draft;
    ListPool m_pool;
    std::vector<CommunicatorLog> m_logs;
    std::vector<TypeKnowledge> m_types;
    std::vector<RankReport> m_reports;
    Communicators m_communicators;
    bool m_openMpi{false};
};

constexpr double READING_SHARE = 0.6; ///< Of a conversion's time.

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_RECORDING_H
