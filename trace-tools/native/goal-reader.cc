// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "io.h"
#include "unmatched.h"

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

namespace ns3::photonic
{
namespace
{

/// The words of one statement: identifiers, numbers and single signs.
class Words
{
  public:
    explicit Words(LineReader& lines)
        : m_lines(lines)
    {
    }

    /// @return false at the end of the file
    bool NextLine()
    {
        return m_lines.Next(m_rest);
    }

    /// @return the next word, which is empty at the end of the line
    std::string_view Peek()
    {
        SkipComments();
        const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
        const auto isLetter = [](char c) { return std::isalpha(static_cast<uint8_t>(c)) != 0; };
        size_t length = std::min<size_t>(1, m_rest.size());
        if (length > 0 && (isLetter(m_rest[0]) || isDigit(m_rest[0]) || m_rest[0] == '-'))
        {
            const bool name = isLetter(m_rest[0]);
            while (length < m_rest.size() &&
                   (isDigit(m_rest[length]) ||
                    (name && (isLetter(m_rest[length]) || m_rest[length] == '_'))))
            {
                ++length;
            }
        }
        return m_rest.substr(0, length);
    }

    std::string_view Take()
    {
        const std::string_view word = Peek();
        m_rest.remove_prefix(word.size());
        return word;
    }

    /// @return whether the next word is this one, and so was taken
    bool Accept(std::string_view word)
    {
        return Peek() == word && !Take().empty();
    }

    void Expect(std::string_view word)
    {
        if (!Accept(word))
        {
            Fail(Excerpt(word));
        }
    }

    uint64_t Number(uint64_t limit, const char* what)
    {
        const auto value = ParseInteger<uint64_t>(Peek());
        if (!value || *value > limit)
        {
            Fail(std::string(what) + " from 0 to " + std::to_string(limit));
        }
        Take();
        return *value;
    }

    [[noreturn]] void Fail(const std::string& expected)
    {
        m_lines.Fail("expected ",
                     expected,
                     ", not ",
                     Peek().empty() ? "the end of the line" : Excerpt(m_rest));
    }

  private:
    void SkipComments()
    {
        for (m_rest = Trim(m_rest); !m_rest.empty(); m_rest = Trim(m_rest))
        {
            if (m_inComment)
            {
                const size_t end = m_rest.find("*/");
                m_inComment = end == std::string_view::npos;
                m_rest.remove_prefix(m_inComment ? m_rest.size() : end + 2);
            }
            else if (m_rest.starts_with("/*"))
            {
                m_inComment = true;
                m_rest.remove_prefix(2);
            }
            else if (m_rest.starts_with("//") || m_rest.starts_with('#'))
            {
                m_rest = {};
            }
            else
            {
                return;
            }
        }
    }

    LineReader& m_lines;
    std::string_view m_rest;
    bool m_inComment{false};
};

/// One rank's operations and their dependencies.
class Graph
{
  public:
    struct Node
    {
        OperationKind kind{OperationKind::COMPUTE};
        int32_t peer{0};
        int32_t tag{0};
        uint32_t lane{0};
        uint64_t amount{0}; ///< Bytes or picoseconds.
        uint64_t line{0};
    };

    struct Edge
    {
        uint32_t later;
        uint32_t earlier;
        bool onStart; ///< Whether it is an irequires.
        uint64_t line;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;

    /// Write the operations in an order in which each follows all that it depends on.
    /// @return the line of an operation that waits on a cycle, or 0
    uint64_t Write(WorkloadWriter& writer)
    {
        std::vector<uint32_t> unmet(nodes.size());
        for (const Edge& edge : edges)
        {
            ++unmet[edge.later];
        }
        std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
        for (uint32_t node = 0; node < nodes.size(); ++node)
        {
            if (unmet[node] == 0)
            {
                ready.push(node);
            }
        }
        std::vector<Edge> byEarlier = edges;
        std::ranges::stable_sort(byEarlier, {}, &Edge::earlier);
        std::ranges::stable_sort(edges, {}, &Edge::later);
        std::vector<uint64_t> requests(nodes.size());
        Operation operation;
        for (uint64_t request = 1; !ready.empty(); ++request)
        {
            const uint32_t node = ready.top();
            ready.pop();
            Describe(node, requests, operation);
            operation.request = requests[node] = request;
            writer.Add(operation);

            // If all the rest follows it, a wait says the same and spares the simulator's memory.
            bool allFollow = ready.empty();
            for (const Edge& edge : std::ranges::equal_range(byEarlier, node, {}, &Edge::earlier))
            {
                allFollow &= !edge.onStart;
                if (--unmet[edge.later] == 0)
                {
                    ready.push(edge.later);
                }
            }
            if (allFollow && !ready.empty())
            {
                Operation wait;
                wait.kind = OperationKind::WAIT;
                wait.requests = {request};
                wait.call = operation.call;
                wait.record = operation.record;
                writer.Add(wait);
            }
        }
        const auto stuck = std::ranges::find(requests, 0);
        return stuck == requests.end() ? 0 : nodes[stuck - requests.begin()].line;
    }

  private:
    void Describe(uint32_t index, const std::vector<uint64_t>& requests, Operation& operation) const
    {
        const Node& node = nodes[index];
        const bool computes = node.kind == OperationKind::COMPUTE;
        ResetOperation(operation);
        operation.kind = node.kind;
        operation.peer = node.peer;
        operation.tag = node.tag;
        operation.lane = node.lane;
        operation.usesLane = true;
        (computes ? operation.picoseconds : operation.bytes) = node.amount;
        operation.call = computes ? 1 : node.kind == OperationKind::SEND ? 2 : 3;
        operation.record = node.line;
        for (const Edge& edge : std::ranges::equal_range(edges, index, {}, &Edge::later))
        {
            (edge.onStart ? operation.afterStart : operation.after)
                .push_back(requests[edge.earlier]);
        }
    }
};

class GoalReader
{
  public:
    GoalReader(std::istream& text, const std::string& name, const std::string& path)
        : m_name(name),
          m_lines(text, name),
          m_words(m_lines),
          m_writer(path)
    {
        m_header.rendezvous = true;
        m_header.callNames = {"", "calc", "send", "recv"};
    }

    void Run()
    {
        while (m_words.NextLine())
        {
            while (!m_words.Peek().empty())
            {
                m_inRank ? ReadStatement() : ReadHeading();
            }
        }
        if (m_inRank || m_header.ranks == 0)
        {
            m_lines.Fail(m_inRank ? "the file ends before the rank's }" : "no num_ranks");
        }
        m_header.warnings = m_unmatched.GetWarnings();
        if (const auto missing = std::ranges::count(m_seen, false))
        {
            m_header.warnings.push_back("the schedule has no block for " +
                                        Counted(missing, "rank") + ", so it may be truncated");
        }
        if (m_usesNics)
        {
            m_header.warnings.emplace_back("the schedule uses several NICs, but a host has one");
        }
        m_header.source = R"({"format": "goal", "calls": )" + ToJson(m_calls) + "}";
        m_writer.Finish(m_header);
    }

  private:
    static constexpr uint32_t UNDEFINED = UINT32_MAX;

    void ReadHeading()
    {
        if (m_header.ranks == 0)
        {
            m_words.Expect("num_ranks");
            m_header.ranks = m_words.Number(MAX_RANKS, "a number of ranks");
            m_seen.resize(m_header.ranks);
            return;
        }
        m_words.Expect("rank");
        const uint64_t rank = m_words.Number(m_header.ranks - 1, "a rank");
        if (m_seen[rank])
        {
            m_lines.Fail("rank ", rank, " has a second block");
        }
        while (m_words.Peek().empty() && m_words.NextLine())
        {
        }
        m_words.Expect("{");
        m_seen[rank] = m_inRank = true;
        m_rank = rank;
        m_writer.BeginRank(rank);
    }

    /// @return the number of a label, whose operation may come later
    uint32_t TakeLabel()
    {
        if (m_words.Peek().empty() || !std::isalpha(static_cast<uint8_t>(m_words.Peek()[0])))
        {
            m_words.Fail("a label, calc, send or recv");
        }
        const auto entry = m_labels.try_emplace(std::string(m_words.Take()), m_labels.size()).first;
        m_nodes.resize(m_labels.size(), UNDEFINED);
        return entry->second;
    }

    void ReadStatement()
    {
        if (m_words.Accept("}"))
        {
            EndRank();
            return;
        }
        const std::string_view first = m_words.Peek();
        if (first == "calc" || first == "send" || first == "recv")
        {
            ReadOperation();
        }
        else if (const uint32_t label = TakeLabel(); m_words.Accept(":"))
        {
            if (std::exchange(m_nodes[label], m_graph.nodes.size()) != UNDEFINED)
            {
                m_lines.Fail("the label ", first, " is defined twice");
            }
            ReadOperation();
        }
        else
        {
            const bool onStart = m_words.Accept("irequires");
            if (!onStart && !m_words.Accept("requires"))
            {
                m_words.Fail("a colon, requires or irequires");
            }
            m_graph.edges.push_back({label, TakeLabel(), onStart, m_lines.GetNumber()});
        }
        if (!m_words.Peek().empty() && m_words.Peek() != "}")
        {
            m_words.Fail("the end of the line");
        }
    }

    /// ATLAHS's tags can have more than 32 bits, so the large ones get negative numbers.
    int32_t ReadTag(bool sends)
    {
        // Schedules written by C programs spell the wildcard as an unsigned number too.
        if (!sends && (m_words.Accept("-1") || m_words.Accept("4294967295")))
        {
            return ANY_TAG;
        }
        const uint64_t tag = m_words.Number(UINT64_MAX, "a tag");
        return tag <= INT32_MAX
                   ? static_cast<int32_t>(tag)
                   : m_largeTags.try_emplace(tag, ANY_TAG - 1 - std::ssize(m_largeTags))
                         .first->second;
    }

    void ReadOperation()
    {
        Graph::Node& node = m_graph.nodes.emplace_back();
        node.line = m_lines.GetNumber();
        const std::string_view name = m_words.Peek();
        if (m_words.Accept("calc"))
        {
            node.amount = 1000 * m_words.Number(MAX_PICOSECONDS / 1000, "nanoseconds");
        }
        else if (m_words.Accept("send") || m_words.Accept("recv"))
        {
            const bool sends = name == "send";
            node.kind = sends ? OperationKind::SEND : OperationKind::RECEIVE;
            node.amount = m_words.Number(MAX_MESSAGE_BYTES, "a size");
            m_words.Expect("b");
            m_words.Expect(sends ? "to" : "from");
            node.peer = !sends && m_words.Accept("-1")
                            ? ANY_SOURCE
                            : m_words.Number(m_header.ranks - 1, "a rank");
            if (m_words.Accept("tag"))
            {
                node.tag = ReadTag(sends);
            }
            m_unmatched.Add(sends,
                            sends ? node.peer : m_rank,
                            sends ? m_rank : node.peer,
                            node.tag,
                            node.line);
        }
        else
        {
            m_words.Fail("calc, send or recv");
        }
        ++m_calls[std::string(name)];
        for (bool cpu = false; (cpu = m_words.Accept("cpu")) || m_words.Accept("nic");)
        {
            const uint64_t number = m_words.Number(UINT16_MAX, "a number");
            node.lane = cpu ? number : node.lane;
            m_usesNics |= !cpu && number > 0;
        }
    }

    void EndRank()
    {
        for (Graph::Edge& edge : m_graph.edges)
        {
            for (uint32_t* end : {&edge.later, &edge.earlier})
            {
                if (m_nodes[*end] == UNDEFINED)
                {
                    const auto label = std::ranges::find_if(m_labels, [&](const auto& entry) {
                        return entry.second == *end;
                    });
                    throw InputError(m_name,
                                     "line ",
                                     edge.line,
                                     ": no operation has the label ",
                                     label->first);
                }
                *end = m_nodes[*end];
            }
        }
        if (const uint64_t line = m_graph.Write(m_writer))
        {
            throw InputError(m_name, "line ", line, ": it waits on a cycle of dependencies");
        }
        m_graph = {};
        m_labels = {};
        m_nodes.clear();
        m_inRank = false;
    }

    std::string m_name;
    LineReader m_lines;
    Words m_words;
    WorkloadWriter m_writer;
    WorkloadHeader m_header;
    Graph m_graph;
    std::unordered_map<std::string, uint32_t> m_labels;
    std::vector<uint32_t> m_nodes; ///< By label.
    std::vector<bool> m_seen;      ///< By rank.
    std::map<std::string, uint64_t> m_calls;
    std::unordered_map<uint64_t, int32_t> m_largeTags;
    Unmatched m_unmatched;
    int32_t m_rank{0};
    bool m_inRank{false};
    bool m_usesNics{false};
};

} // namespace

void
ConvertGoal(std::istream& text, const std::string& name, const std::string& path)
{
    GoalReader(text, name, path).Run();
}

} // namespace ns3::photonic
