// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "expansion.h"
#include "io.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ns3::photonic
{
namespace
{

/// GOAL has neither communicators nor collectives nor flows, so each gets tags of its own.
enum class Context : uint8_t
{
    MESSAGE,
    COLLECTIVE,
    FLOW
};

using Tag = std::tuple<Context, uint32_t, int32_t>; ///< With a communicator and a tag in it.

class GoalWriter
{
  public:
    GoalWriter(const WorkloadFile& workload, std::ostream& text)
        : m_workload(workload),
          m_expansion(workload.GetHeader()),
          m_text(text),
          m_inboxes(workload.GetRankCount())
    {
    }

    void Run(std::ostream& warnings)
    {
        ForEachOperation(0, [this](const Operation& operation) { Post(operation); }, [] {});
        NumberTags();
        m_text << "num_ranks " << m_workload.GetRankCount() << "\n\nrank 0 {\n";
        ForEachOperation(
            1,
            [this](const Operation& operation) { Write(operation); },
            [this] { EndRank(); });
        if (m_anyTags > 0 && m_renumbered)
        {
            warnings << "GOAL has no communicators, so " << Counted(m_anyTags, "receive")
                     << " of any tag can take the messages of collectives or other communicators\n";
        }
        if (m_synchronous > 0)
        {
            warnings << "GOAL has no synchronous mode: wrote " << Counted(m_synchronous, "send")
                     << " as standard\n";
        }
        if (m_signals > 0)
        {
            warnings << "GOAL has no triggers: wrote " << Counted(m_signals, "empty message")
                     << " in their place\n";
        }
    }

  private:
    /// A label, and whether what follows needs only its start.
    using Dependency = std::pair<std::string, bool>;

    /// The messages from one rank with one tag. LogGOPSim needs their sizes on the receives too.
    struct Queue
    {
        std::vector<uint64_t> sizes;
        size_t next{0};
        size_t claimed{0}; ///< By receives without wildcards, and by wildcards written so far.
    };

    template <typename Visit, typename End>
    void ForEachOperation(int pass, Visit visit, End end)
    {
        for (m_rank = 0; m_rank < m_workload.GetRankCount(); ++m_rank)
        {
            ReportProgress((pass + static_cast<double>(m_rank) / m_workload.GetRankCount()) / 2);
            m_inBackground.clear();
            const auto program = m_workload.Open(m_rank);
            for (Operation operation; program->Next(operation);)
            {
                visit(operation);
            }
            end();
        }
    }

    /// Each pass asks once for each operation.
    Tag TakeTag(const Operation& operation)
    {
        switch (operation.kind)
        {
        case OperationKind::PUT:
            return {Context::FLOW, 0, 0};
        case OperationKind::COLLECTIVE:
            // Those in the background may overlap, and must not take each other's messages.
            return {Context::COLLECTIVE,
                    operation.communicator,
                    operation.request == 0 ? 0 : ++m_inBackground[operation.communicator]};
        default:
            return {Context::MESSAGE, operation.communicator, operation.tag};
        }
    }

    void Post(const Operation& operation)
    {
        const Tag tag = TakeTag(operation);
        m_spareCpu = std::max(m_spareCpu, operation.lane + 1);
        const auto post = [&](uint32_t destination, uint64_t bytes) {
            m_tags.try_emplace(tag);
            m_inboxes[destination][{tag, m_rank}].sizes.push_back(bytes);
        };
        if (operation.kind == OperationKind::SEND || operation.kind == OperationKind::PUT)
        {
            post(operation.peer, operation.bytes);
        }
        else if (operation.kind == OperationKind::COLLECTIVE)
        {
            m_expansion.ForEachRound(m_rank, operation, [&](const Round& round) {
                m_tags.try_emplace(tag);
                for (const Round::Send& send : round.sends)
                {
                    post(send.member, send.bytes);
                }
            });
        }
        else if (operation.kind == OperationKind::RECEIVE && operation.tag != ANY_TAG)
        {
            m_tags.try_emplace(tag);
            if (operation.peer != ANY_SOURCE)
            {
                ++m_inboxes[m_rank][{tag, operation.peer}].claimed;
            }
        }
    }

    /// The world's tags stay as they are, and the others take the numbers that are free.
    void NumberTags()
    {
        uint32_t free = 0;
        for (auto& [tag, number] : m_tags)
        {
            const auto& [context, communicator, value] = tag;
            if (context == Context::MESSAGE && communicator == 0)
            {
                number = value;
                continue;
            }
            while (m_tags.contains({Context::MESSAGE, 0, free}))
            {
                ++free;
            }
            number = free++;
            m_renumbered = true;
        }
    }

    /// @return the size of the message that a receive takes; for a wildcard, of one that it could
    uint64_t TakeSize(const Tag& tag, int32_t source)
    {
        auto& inbox = m_inboxes[m_rank];
        const auto [context, communicator, value] = tag;
        const bool anyTag = context == Context::MESSAGE && value == ANY_TAG;
        const bool exact = !anyTag && source != ANY_SOURCE;
        for (auto entry = inbox.lower_bound({{context, communicator, anyTag ? INT32_MIN : value},
                                             exact ? source : ANY_SOURCE});
             entry != inbox.end();
             ++entry)
        {
            const auto& [itsTag, itsSource] = entry->first;
            Queue& queue = entry->second;
            if (itsTag != Tag{context, communicator, anyTag ? std::get<2>(itsTag) : value})
            {
                break;
            }
            if ((source == ANY_SOURCE || source == itsSource) && queue.next < queue.sizes.size() &&
                (exact || queue.claimed < queue.sizes.size()))
            {
                queue.claimed += !exact;
                return queue.sizes[queue.next++];
            }
        }
        return 0;
    }

    std::string NewLabel()
    {
        return "l" + std::to_string(++m_labels);
    }

    static std::string LabelOf(uint64_t request)
    {
        return "r" + std::to_string(request);
    }

    void Require(const std::string& label, const std::vector<Dependency>& dependencies)
    {
        for (const auto& [earlier, onStart] : dependencies)
        {
            m_text << label << (onStart ? " irequires " : " requires ") << earlier << '\n';
        }
    }

    void EndStatement()
    {
        m_text << (m_cpu > 0 ? " cpu " + std::to_string(m_cpu) : "") << '\n';
    }

    void WriteCalc(const std::string& label, uint64_t nanoseconds)
    {
        m_text << label << ": calc " << nanoseconds;
        EndStatement();
    }

    void WriteSend(const std::string& label, const Tag& tag, uint32_t peer, uint64_t bytes)
    {
        m_text << label << ": send " << bytes << "b to " << peer << " tag " << m_tags.at(tag);
        EndStatement();
    }

    void WriteReceive(const std::string& label, const Tag& tag, int32_t peer)
    {
        const auto number = m_tags.find(tag);
        m_anyTags += number == m_tags.end();
        m_text << label << ": recv " << TakeSize(tag, peer) << "b from " << peer << " tag "
               << (number == m_tags.end() ? ANY_TAG : int64_t{number->second});
        EndStatement();
    }

    /// Replace many dependencies by one, so that many successors do not multiply them.
    void Join(std::vector<Dependency>& dependencies)
    {
        if (dependencies.size() > 1)
        {
            const std::string label = NewLabel();
            WriteCalc(label, 0);
            Require(label, dependencies);
            dependencies = {{label, false}};
        }
    }

    /// @return what is complete when the collective is
    std::vector<Dependency> WriteRounds(const Operation& operation,
                                        const Tag& tag,
                                        std::vector<Dependency> before)
    {
        m_expansion.ForEachRound(m_rank, operation, [&](const Round& round) {
            if (round.sends.size() + round.receives.size() > 2)
            {
                Join(before);
            }
            std::vector<Dependency> labels;
            for (uint32_t source : round.receives)
            {
                WriteReceive(labels.emplace_back(NewLabel(), false).first, tag, source);
            }
            for (const Round::Send& send : round.sends)
            {
                const std::string& label = labels.emplace_back(NewLabel(), false).first;
                WriteSend(label, tag, send.member, send.bytes);
            }
            for (const auto& [label, onStart] : labels)
            {
                Require(label, before);
            }
            before = labels;
        });
        return before;
    }

    /// @return whole nanoseconds whose sum stays within half of one of the sum of the picoseconds
    uint64_t Nanoseconds(uint64_t picoseconds)
    {
        m_remainder += picoseconds % 1000;
        const uint64_t carry = m_remainder / 1000;
        m_remainder %= 1000;
        return picoseconds / 1000 + carry;
    }

    void Write(const Operation& operation)
    {
        using enum OperationKind;
        std::vector<Dependency> before = m_frontier;
        for (const auto* requests : {&operation.after, &operation.afterStart, &operation.requests})
        {
            for (uint64_t request : *requests)
            {
                before.emplace_back(LabelOf(request), requests == &operation.afterStart);
            }
        }
        std::sort(before.begin(), before.end());
        before.erase(std::unique(before.begin(), before.end()), before.end());
        const std::string label = operation.request ? LabelOf(operation.request) : NewLabel();
        const Tag tag = TakeTag(operation);
        // A calc holds up the messages of its cpu, so what runs beside the rank needs another.
        // All of a training job's messages do that.
        const bool isTraining = !m_workload.GetHeader().algorithm.empty();
        const bool runsBeside =
            operation.request != 0 && operation.kind != COMPUTE &&
            (isTraining || operation.kind == COLLECTIVE || operation.kind == SLEEP);
        m_cpu = runsBeside ? m_spareCpu : operation.lane;
        switch (operation.kind)
        {
        case COMPUTE:
            WriteCalc(label, Nanoseconds(operation.picoseconds));
            break;
        case SLEEP:
            WriteCalc(
                label,
                Nanoseconds(operation.picoseconds - std::min(m_slept, operation.picoseconds)));
            m_slept = std::max(m_slept, operation.picoseconds);
            break;
        case RECEIVE:
            WriteReceive(label, tag, operation.peer);
            break;
        case SEND:
        case PUT:
            m_signals += operation.mode == SendMode::SIGNAL;
            m_synchronous += operation.mode == SendMode::SYNCHRONOUS;
            if (operation.mode == SendMode::BUFFERED)
            {
                const std::string send = NewLabel();
                WriteSend(send, tag, operation.peer, operation.bytes);
                Require(send, std::exchange(before, {{send, true}}));
                WriteCalc(label, 0);
                break;
            }
            WriteSend(label, tag, operation.peer, operation.bytes);
            break;
        default:
            // A probe says nothing that its receive does not.
            before = operation.kind == COLLECTIVE ? WriteRounds(operation, tag, before) : before;
            if (operation.request == 0)
            {
                m_frontier = before;
                return;
            }
            WriteCalc(label, 0);
        }
        Require(label, before);
        // MPI's order of messages needs each to start after the one before.
        const bool ordered = operation.kind != COMPUTE && operation.kind != COLLECTIVE &&
                             operation.after.empty() && operation.afterStart.empty();
        if (operation.request == 0 || ordered)
        {
            m_frontier = {{label, operation.request != 0}};
        }
    }

    void EndRank()
    {
        m_cpu = 0;
        for (const auto& [key, queue] : m_inboxes[m_rank])
        {
            while (std::get<Context>(key.first) == Context::FLOW && queue.next < queue.sizes.size())
            {
                WriteReceive(NewLabel(), key.first, key.second);
            }
        }
        m_text << "}\n";
        if (m_rank + 1 < m_workload.GetRankCount())
        {
            m_text << "\nrank " << m_rank + 1 << " {\n";
        }
        m_inboxes[m_rank].clear();
        m_frontier.clear();
        m_labels = m_slept = 0;
        m_remainder = HALF_NANOSECOND;
    }

    static constexpr uint64_t HALF_NANOSECOND = 500;

    const WorkloadFile& m_workload;
    Expansion m_expansion;
    std::ostream& m_text;
    std::vector<std::map<std::pair<Tag, int32_t>, Queue>> m_inboxes;
    std::map<Tag, uint32_t> m_tags;
    std::vector<Dependency> m_frontier; ///< What the rank's next operation follows.
    uint32_t m_rank{0};
    std::map<uint32_t, int32_t> m_inBackground; ///< The rank's collectives so far, by communicator.
    uint32_t m_cpu{0};                          ///< Of the statements being written.
    uint32_t m_spareCpu{1};                     ///< On which nothing computes.
    uint64_t m_labels{0};
    uint64_t m_slept{0};
    uint64_t m_remainder{HALF_NANOSECOND};
    uint64_t m_anyTags{0};
    uint64_t m_synchronous{0};
    uint64_t m_signals{0};
    bool m_renumbered{false};
};

} // namespace

void
WriteGoal(const WorkloadFile& workload, std::ostream& text, std::ostream& warnings)
{
    GoalWriter(workload, text).Run(warnings);
}

} // namespace ns3::photonic
