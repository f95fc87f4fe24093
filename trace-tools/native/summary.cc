// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "expansion.h"
#include "io.h"

#include <array>
#include <bit>
#include <iomanip>
#include <utility>

namespace ns3::photonic
{
namespace
{

struct Volume
{
    uint64_t messages{0};
    uint64_t bytes{0};

    void Add(uint64_t size)
    {
        ++messages;
        if (__builtin_add_overflow(bytes, size, &bytes))
        {
            throw InputError("workload", "its bytes add up to more than 64 bits can count");
        }
    }
};

/// Calls `send(destination, bytes, isCollective)` for a rank's messages, and `other` for the rest.
template <typename Send, typename Other>
void
Scan(const WorkloadFile& workload, uint32_t rank, Expansion* expansion, Send send, Other other)
{
    ReportProgress(static_cast<double>(rank) / workload.GetRankCount());
    const auto program = workload.Open(rank);
    for (Operation operation; program->Next(operation);)
    {
        if ((operation.kind == OperationKind::SEND && operation.mode != SendMode::SIGNAL) ||
            operation.kind == OperationKind::PUT)
        {
            send(operation.peer, operation.bytes, false);
        }
        else if (operation.kind != OperationKind::COLLECTIVE)
        {
            other(operation);
        }
        else if (expansion)
        {
            expansion->ForEachRound(rank, operation, [&](const Round& round) {
                for (const Round::Send& message : round.sends)
                {
                    send(message.member, message.bytes, true);
                }
            });
        }
    }
}

} // namespace

void
WriteMatrix(const WorkloadFile& workload, bool withCollectives, std::ostream& csv)
{
    Expansion expansion(workload.GetHeader());
    csv << "src,dst,messages,bytes\n";
    for (uint32_t rank = 0; rank < workload.GetRankCount(); ++rank)
    {
        std::map<uint32_t, Volume> row;
        Scan(
            workload,
            rank,
            withCollectives ? &expansion : nullptr,
            [&](uint32_t destination, uint64_t bytes, bool) { row[destination].Add(bytes); },
            [](const Operation&) {});
        for (const auto& [destination, volume] : row)
        {
            csv << rank << ',' << destination << ',' << volume.messages << ',' << volume.bytes
                << '\n';
        }
    }
}

void
WriteSummary(const WorkloadFile& workload, std::ostream& json)
{
    const WorkloadHeader& header = workload.GetHeader();
    Expansion expansion(header);
    std::array<Volume, 2> totals;
    std::map<int, Volume> sizes; // By the number of bits.
    std::vector<uint32_t> latestSender(header.ranks, UINT32_MAX);
    uint64_t pairs = 0;
    uint64_t busiest = 0;
    double computation = 0;
    for (uint32_t rank = 0; rank < header.ranks; ++rank)
    {
        Volume sent;
        double picoseconds = 0;
        Scan(
            workload,
            rank,
            &expansion,
            [&](uint32_t destination, uint64_t bytes, bool isCollective) {
                sent.Add(bytes);
                totals[isCollective].Add(bytes);
                sizes[std::bit_width(bytes)].Add(bytes);
                pairs += std::exchange(latestSender[destination], rank) != rank;
            },
            [&](const Operation& operation) {
                picoseconds += operation.kind == OperationKind::COMPUTE ? operation.picoseconds : 0;
            });
        busiest = std::max(busiest, sent.bytes);
        computation = std::max(computation, picoseconds / 1e12);
    }

    json << std::setprecision(15) << R"({"pairs": )" << pairs << R"(, "p2p_messages": )"
         << totals[0].messages << R"(, "p2p_bytes": )" << totals[0].bytes
         << R"(, "collective_messages": )" << totals[1].messages << R"(, "collective_bytes": )"
         << totals[1].bytes << R"(, "busiest_sender_bytes": )" << busiest << R"(, "compute_s": )"
         << computation << R"(, "sizes": [)";
    const char* separator = "";
    for (const auto& [bits, volume] : sizes)
    {
        json << std::exchange(separator, ", ") << '[' << bits << ", " << volume.messages << ", "
             << volume.bytes << ']';
    }
    json << "]}\n";
}

void
WriteHeader(const WorkloadHeader& header, std::ostream& json)
{
    json << R"({"ranks": )" << header.ranks << R"(, "source": )" << Quote(header.source)
         << R"(, "warnings": [)";
    const char* separator = "";
    for (const std::string& warning : header.warnings)
    {
        json << std::exchange(separator, ", ") << Quote(warning);
    }
    json << "]}\n";
}

} // namespace ns3::photonic
