// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "io.h"

#include <array>
#include <unordered_map>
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

template <typename T>
bool
Read(std::istream& data, T& value)
{
    return static_cast<bool>(data.read(reinterpret_cast<char*>(&value), sizeof value));
}

} // namespace

void
ConvertFlows(std::istream& data, const std::string& path)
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
    std::unordered_map<std::string, uint32_t> numbers;
    std::string key;
    std::array<std::string_view, FIELDS> fields;
    const auto endpoint = [&](size_t side) {
        key.assign(fields[ADDRESS + side]).append(1, '\t').append(fields[RACK + side]);
        key.append(1, '\t').append(fields[POD + side]);
        const auto [entry, isNew] = numbers.try_emplace(key, numbers.size());
        if (isNew)
        {
            endpoints << key << '\n';
        }
        return entry->second;
    };

    for (std::string_view line; lines.Next(line);)
    {
        if (line.empty())
        {
            continue;
        }
        for (std::string_view& field : fields)
        {
            field = Trim(TakeUntil(line, '\t'));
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
}

} // namespace ns3::photonic
