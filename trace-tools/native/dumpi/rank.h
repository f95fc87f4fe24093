// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_RANK_H
#define PHOTONIC_CONVERT_DUMPI_RANK_H

#include "communicators.h"
#include "datatypes.h"
#include "draft.h"
#include "stopwatch.h"

#include <functional>

namespace ns3::photonic::dumpi
{

/// The user's choices; see ConvertOptions in Python.
struct Options
{
    bool text{false};
    std::string clock;
    uint64_t pollGap{0}; ///< In nanoseconds.
    uint64_t unknownTypeSize{0};
};

/// What reading one rank shows about the trace.
struct RankReport
{
    std::vector<uint32_t> records; ///< By call.
    FileFacts facts;
    Stopwatch::Times computation{};
    Stopwatch::Times elapsed{};
    Stopwatch::Times doubtful{}; ///< See Stopwatch::GetDoubtful.
    uint64_t unknownRequests{0}; ///< Waited for or started, but never made.
    bool finalized{false};
    bool threaded{false};     ///< Whether several threads communicate.
    bool showsOpenMpi{false}; ///< Whether PROC_NULL appears as -2.
    bool showsMpich{false};   ///< Whether PROC_NULL appears as -1.
};

/// Where reading one rank leaves its results.
struct RankOutput
{
    Draft& draft;
    CommunicatorLog& log;
    ListPool& pool;
    TypeKnowledge& types;
    std::function<void(double)> progress; ///< Told the share of the file that is read.
};

/// Turn a rank's records into steps, as far as that is possible without the other ranks.
RankReport ReadRank(RecordReader& reader, const Options& options, const RankOutput& output);

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_RANK_H
