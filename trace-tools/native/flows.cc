// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "io.h"

#include "ns3/photonic-collective-rounds.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ns3::photonic
{
namespace
{

struct Flow
{
    uint32_t source;
    uint32_t destination;
    uint64_t bytes;
    uint64_t start;
    uint64_t line;
};

struct Sample
{
    uint32_t second;
    uint32_t bytes;
    uint32_t source;
    uint32_t destination;
    uint32_t leavesCluster;
};

/// The fields of an Fbflow line. Each source is followed by its destination.
enum SampleField : uint8_t
{
    TIME = 0,
    LENGTH = 1,
    ADDRESS = 2,
    RACK = 9,
    POD = 11,
    INTER_CLUSTER = 13,
    INTER_DATACENTER = 14,
    FIELDS = 15
};

/// Numbers texts in order of appearance. A flat table misses the cache less than a map of strings.
class Numbering
{
  public:
    /// @return the number of a text that ends with its only line feed
    uint32_t Get(std::string_view line)
    {
        Slot& slot = Find(line);
        if (slot.offset != 0)
        {
            return slot.number;
        }
        slot = {m_lines.size(), m_count++};
        m_lines += line;
        if (2 * m_count > m_slots.size())
        {
            for (const Slot& old : std::exchange(m_slots, std::vector<Slot>(2 * m_slots.size())))
            {
                if (old.offset != 0)
                {
                    const std::string_view rest = std::string_view(m_lines).substr(old.offset);
                    Find(rest.substr(0, rest.find('\n') + 1)) = old;
                }
            }
        }
        return m_count - 1;
    }

    std::string_view GetLines() const
    {
        return std::string_view(m_lines).substr(1);
    }

  private:
    struct Slot
    {
        size_t offset{0}; ///< In m_lines; 0 if the slot is free.
        uint32_t number{0};
    };

    Slot& Find(std::string_view line)
    {
        for (size_t index = std::hash<std::string_view>()(line);; ++index)
        {
            Slot& slot = m_slots[index & (m_slots.size() - 1)];
            if (slot.offset == 0 || std::string_view(m_lines).substr(slot.offset).starts_with(line))
            {
                return slot;
            }
        }
    }

    std::vector<Slot> m_slots{4};
    std::string m_lines{"\n"};
    uint32_t m_count{0};
};

template <typename T>
bool
Read(std::istream& data, T& value)
{
    return static_cast<bool>(data.read(reinterpret_cast<char*>(&value), sizeof value));
}

WorkloadHeader
ReadHeader(std::istream& data)
{
    WorkloadHeader header;
    header.callNames = {"", "flow"};
    std::array<uint32_t, 3> counts{};
    Read(data, counts);
    header.ranks = counts[0];
    header.origins.resize(counts[1]);
    header.warnings.resize(counts[2]);
    for (RankOrigin& origin : header.origins)
    {
        Read(data, origin);
    }
    for (std::string& warning : header.warnings)
    {
        std::getline(data, warning, '\0');
    }
    std::getline(data, header.source, '\0');
    return header;
}

int64_t
ReadWord(std::istream& data)
{
    int64_t word = 0;
    if (!Read(data, word))
    {
        throw InputError("programs", "they end too soon");
    }
    return word;
}

/// @return an operation whose `communicator` is a place in its rank's list
Operation
ReadOperation(std::istream& data)
{
    std::array<int64_t, 9> words{};
    Read(data, words);
    const auto [kind, mode, collective, peer, tag, amount, channel, record, request] = words;
    Operation operation;
    operation.kind = static_cast<OperationKind>(kind);
    operation.mode = static_cast<SendMode>(mode);
    operation.collective = static_cast<CollectiveKind>(collective);
    operation.peer = peer;
    operation.tag = tag;
    const bool isTimed =
        operation.kind == OperationKind::COMPUTE || operation.kind == OperationKind::SLEEP;
    (isTimed ? operation.picoseconds : operation.bytes) = amount;
    (isTimed ? operation.lane : operation.communicator) = channel;
    operation.record = record;
    operation.request = request;
    operation.after.resize(ReadWord(data));
    std::ranges::generate(operation.after, [&] { return ReadWord(data); });
    return operation;
}

} // namespace

void
ConvertPrograms(std::istream& data, const std::string& path)
{
    WorkloadWriter writer(path);
    std::vector<Operation> program;
    Operation collective;
    for (int64_t rank = 0; (rank = ReadWord(data)) >= 0;)
    {
        std::vector<std::array<int64_t, 2>> groups(ReadWord(data)); // Communicator and root.
        std::ranges::for_each(groups, [&](auto& group) { Read(data, group); });
        if (const int64_t count = ReadWord(data); count >= 0)
        {
            program.resize(count);
            std::ranges::generate(program, [&] { return ReadOperation(data); });
        }
        writer.BeginRank(rank);
        for (const Operation& operation : program)
        {
            if (operation.kind != OperationKind::COLLECTIVE)
            {
                writer.Add(operation);
                continue;
            }
            const auto [communicator, root] = groups.at(operation.communicator);
            collective = operation;
            collective.communicator = communicator;
            collective.peer = IsRooted(operation.collective) ? root : 0;
            writer.Add(collective);
        }
    }
    WorkloadHeader header = ReadHeader(data);
    std::getline(data, header.algorithm, '\0');
    header.communicatorNames.emplace_back();
    for (uint32_t size = 0; Read(data, size);)
    {
        std::ranges::for_each(header.communicators.emplace_back(size),
                              [&](uint32_t& member) { Read(data, member); });
        std::getline(data, header.communicatorNames.emplace_back(), '\0');
    }
    writer.Finish(header);
}

void
ConvertFlows(std::istream& data, const std::string& path)
{
    const WorkloadHeader header = ReadHeader(data);
    WorkloadWriter writer(path);
    Operation sleep;
    sleep.kind = OperationKind::SLEEP;
    Operation put;
    put.kind = OperationKind::PUT;
    put.call = 1;
    uint32_t rank = UINT32_MAX;
    for (Flow flow{}; Read(data, flow);)
    {
        if (std::exchange(rank, flow.source) != flow.source)
        {
            writer.BeginRank(rank);
            sleep.picoseconds = put.request = 0;
        }
        sleep.record = put.record = flow.line;
        if (std::exchange(sleep.picoseconds, flow.start) != flow.start)
        {
            writer.Add(sleep);
        }
        put.peer = flow.destination;
        put.bytes = flow.bytes;
        ++put.request;
        writer.Add(put);
    }
    writer.Finish(header);
}

void
ParseSamples(std::istream& text, std::ostream& samples, std::ostream& endpoints)
{
    LineReader lines(text, "samples");
    Numbering numbers;
    std::string key;
    std::array<std::string_view, FIELDS> fields;
    const auto endpoint = [&](size_t side) {
        key.clear();
        for (size_t field : {ADDRESS, RACK, POD})
        {
            key += Trim(fields[field + side]);
            key += field == POD ? '\n' : '\t';
        }
        return numbers.Get(key);
    };

    for (std::string_view line; lines.Next(line);)
    {
        if (line.empty())
        {
            continue;
        }
        for (std::string_view& field : fields)
        {
            field = line.substr(0, line.find('\t'));
            line.remove_prefix(std::min(line.size(), field.size() + 1));
        }
        const auto second = ParseInteger<uint32_t>(fields[TIME]);
        const auto bytes = ParseInteger<uint32_t>(fields[LENGTH]);
        const auto isFlag = [](std::string_view f) { return f == "0" || f == "1" || f == "\\N"; };
        if (!second || !bytes || !isFlag(fields[INTER_CLUSTER]) ||
            !isFlag(fields[INTER_DATACENTER]) || !line.empty() || fields[ADDRESS].starts_with('"'))
        {
            lines.Fail("not the 15 fields of an Fbflow sample");
        }
        const Sample sample{*second,
                            *bytes,
                            endpoint(0),
                            endpoint(1),
                            fields[INTER_CLUSTER] != "0" || fields[INTER_DATACENTER] != "0"};
        samples.write(reinterpret_cast<const char*>(&sample), sizeof sample);
    }
    endpoints << numbers.GetLines();
}

} // namespace ns3::photonic
