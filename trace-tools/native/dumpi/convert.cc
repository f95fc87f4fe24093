// SPDX-License-Identifier: GPL-2.0-only

#include "convert.h"

#include "collectives.h"
#include "io.h"
#include "recording.h"

#include "ns3/photonic-collective-rounds.h"

#include <unordered_set>
#include <utility>

namespace ns3::photonic::dumpi
{
namespace
{

/// Goes over the draft to see how the ranks' calls fit together, and again to write the workload.
class Converter
{
  public:
    Converter(const Recording& recording, const std::string& path)
        : m_recording(recording),
          m_partial(recording.IsPartial()),
          m_clock(recording.GetClock()),
          m_matching(recording.GetReports().size()),
          m_table(m_header),
          m_writer(path)
    {
        m_header.ranks = recording.GetReports().size();
        m_header.rendezvous = true;
        m_header.warnings = recording.GetWarnings();
        m_header.source = recording.Describe();
        m_header.callNames.emplace_back();
        for (const Call& call : GetCalls())
        {
            m_header.callNames.push_back(call.name);
        }
    }

    void Run()
    {
        Pass(0, &Converter::Screen);
        if (m_matching.NeedsCount() || m_collectives.NeedsCount())
        {
            Pass(1, &Converter::Count);
        }
        Warn(m_matching.Solve(m_partial));
        // The time before an excerpt is mostly the unrecorded calls, on the old network.
        const bool isExcerpt = m_recording.IsExcerpt();
        for (uint32_t rank = 0; rank < m_header.ranks; ++rank)
        {
            Report(2, rank);
            m_writer.BeginRank(rank);
            m_dropped.clear();
            m_begun = !isExcerpt;
            m_recording.ForEach(rank, [&](Step& step) { Write(rank, step); });
            WriteComputation();
        }
        m_writer.Finish(m_header);
    }

  private:
    void Report(int pass, uint32_t rank) const
    {
        const double share = (pass + static_cast<double>(rank) / m_header.ranks) / 3;
        ReportProgress(READING_SHARE + (1 - READING_SHARE) * share);
    }

    void Pass(int number, void (Converter::*visit)(uint32_t, const Step&))
    {
        for (uint32_t rank = 0; rank < m_header.ranks; ++rank)
        {
            Report(number, rank);
            m_recording.ForEach(rank, [&](const Step& step) { (this->*visit)(rank, step); });
        }
    }

    void Screen(uint32_t rank, const Step& step)
    {
        const Operation& operation = step.operation;
        if (!step.IsMessage() && operation.kind != OperationKind::COLLECTIVE)
        {
            return;
        }
        const Membership& membership = m_recording.GetMembership(rank, step);
        if (!membership.communicator)
        {
            ++m_homeless[m_header.callNames[operation.call]];
        }
        else if (operation.kind == OperationKind::COLLECTIVE)
        {
            if (operation.peer >= std::ssize(membership.GetPeers()) ||
                (operation.peer < 0 && !membership.IsInter()))
            {
                m_recording.Fail(rank, step, "has a root outside its communicator");
            }
            m_collectives.Screen(membership, operation);
        }
        else if (const auto message = m_recording.GetMessage(rank, step))
        {
            m_matching.Screen(*message);
        }
    }

    void Count(uint32_t rank, const Step& step)
    {
        if (const auto message = m_recording.GetMessage(rank, step))
        {
            m_matching.Count(*message);
        }
        else if (const Membership& membership = m_recording.GetMembership(rank, step);
                 step.operation.kind == OperationKind::COLLECTIVE && membership.communicator)
        {
            m_collectives.Count(membership, step.operation);
        }
    }

    void Warn(const Matching::Losses& losses)
    {
        auto& warnings = m_header.warnings;
        if (!m_homeless.empty())
        {
            warnings.push_back("left out the calls on communicators whose members the trace does "
                               "not show, as from MPI_Comm_split_type, which DUMPI does not "
                               "record: " +
                               Listed(m_homeless));
        }
        if (losses.unreceived > 0)
        {
            warnings.push_back("replaying " + Counted(losses.unreceived, "send") +
                               " without a receive, since none is recorded" +
                               (m_partial ? "" : "; DUMPI does not record MPI_Mrecv"));
        }
        if (losses.unsent > 0)
        {
            warnings.push_back((m_partial ? "left out " : "the replay cannot finish: it has ") +
                               Counted(losses.unsent, "receive") +
                               " without a recorded send, such as at " + losses.firstUnsent);
        }
        if (const uint64_t guessed = m_recording.ShowsMpich() ? losses.guessed : losses.toNobody)
        {
            warnings.push_back("took " + Counted(guessed, "receive") +
                               " to be from MPI_PROC_NULL, which MPICH's traces store like "
                               "MPI_ANY_SOURCE, because no send is left for them");
        }
        if (const uint64_t calls = m_collectives.CountDoubtful())
        {
            warnings.push_back(
                "took the sizes of " + Counted(calls, "MPI_Alltoallv call") +
                " from the receivers, as with MPI_IN_PLACE, since the senders' differ");
        }
        if (const uint64_t calls = m_collectives.CountMismatched())
        {
            warnings.push_back((m_partial ? "left out " : "the replay may not finish: it has ") +
                               Counted(calls, "collective call") +
                               " on communicators whose members recorded different ones");
        }
    }

    /// @return whether the step is replayed
    bool Translate(uint32_t rank, Step& step)
    {
        Operation& operation = step.operation;
        if (operation.kind == OperationKind::WAIT)
        {
            std::erase_if(operation.requests,
                          [this](uint64_t r) { return m_dropped.erase(r) > 0; });
            return !operation.requests.empty();
        }
        const Membership& membership = m_recording.GetMembership(rank, step);
        if (operation.kind == OperationKind::COLLECTIVE)
        {
            return membership.communicator &&
                   (!m_partial || m_collectives.AreMatched(membership)) &&
                   m_collectives.Translate(membership, operation, m_table);
        }
        const auto message = m_recording.GetMessage(rank, step);
        if (!message || !m_matching.Decide(*message, operation))
        {
            return false;
        }
        operation.communicator = m_table.Get(membership);
        operation.picoseconds = operation.lane = 0;
        if (operation.kind == OperationKind::SEND && m_recording.GetReports()[rank].threaded)
        {
            operation.mode = SendMode::BUFFERED;
        }
        return true;
    }

    void Write(uint32_t rank, Step& step)
    {
        const Operation& operation = step.operation;
        if (operation.kind == OperationKind::COMPUTE)
        {
            const uint64_t nanoseconds = m_clock == CPU ? operation.picoseconds : operation.bytes;
            m_computation.picoseconds =
                std::min(m_computation.picoseconds / 1000 + nanoseconds, MAX_PICOSECONDS / 1000) *
                1000;
            m_computation.record = operation.record;
        }
        else if (Translate(rank, step))
        {
            const auto isHuge = [](uint64_t bytes) { return bytes > MAX_MESSAGE_BYTES; };
            if (isHuge(operation.bytes) || std::ranges::any_of(operation.counts, isHuge))
            {
                m_recording.Fail(rank, step, "moves more than the limit of 10 TB");
            }
            WriteComputation();
            m_writer.Add(operation);
        }
        else if (operation.request != 0)
        {
            m_dropped.insert(operation.request);
        }
    }

    void WriteComputation()
    {
        if (std::exchange(m_begun, true) && m_computation.picoseconds > 0)
        {
            m_writer.Add(m_computation);
        }
        m_computation.picoseconds = 0;
    }

    const Recording& m_recording;
    bool m_partial;
    Clock m_clock;
    Matching m_matching;
    Collectives m_collectives;
    WorkloadHeader m_header;
    CommunicatorTable m_table;
    WorkloadWriter m_writer;
    std::map<std::string, uint64_t> m_homeless; ///< The calls on unknown communicators.
    std::unordered_set<uint64_t> m_dropped;     ///< The rank's requests that are left out.
    Operation m_computation;
    bool m_begun{false};
};

} // namespace

void
Convert(std::vector<std::string> files,
        const Options& options,
        const std::string& folder,
        const std::string& path)
{
    const Recording recording(std::move(files), options, folder);
    Converter(recording, path).Run();
}

} // namespace ns3::photonic::dumpi
