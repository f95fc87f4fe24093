// SPDX-License-Identifier: GPL-2.0-only

#include "recording.h"

#include "io.h"

#include <iomanip>
#include <utility>

namespace ns3::photonic::dumpi
{
namespace
{

uint64_t
At(const std::vector<uint32_t>& counts, size_t id)
{
    return id < counts.size() ? counts[id] : 0;
}

bool
IsPoll(const Call& call)
{
    return IsBetween(call.role, Role::PROBE, Role::GET_STATUS) &&
           (call.Has(Argument::FLAG) || call.name == "MPI_Testsome");
}

/// @return whether other ranks' calls, or the sizes of messages, depend on the call
bool
Matters(const Call& call)
{
    return !IsPoll(call) && (IsBetween(call.role, Role::SEND, Role::COMM_SPAWN) ||
                             IsBetween(call.role, Role::COMM_GROUP, Role::TYPE_DARRAY));
}

} // namespace

Recording::Recording(std::vector<std::string> files,
                     const Options& options,
                     const std::string& folder)
    : m_files(std::move(files)),
      m_options(options),
      m_folder(folder),
      m_types(m_files.size())
{
    Read();
    // dumpi2ascii prints the table of sizes last, if at all.
    bool tablesCameLate = false;
    for (size_t rank = 0; rank < m_files.size(); ++rank)
    {
        if (m_types[rank].table != m_reports[rank].facts.typeSizes)
        {
            m_types[rank] = {m_reports[rank].facts.typeSizes, {}};
            tablesCameLate = true;
        }
    }
    if (tablesCameLate)
    {
        Read();
    }
    const auto anyType = [this](auto predicate) {
        return std::ranges::any_of(m_types, [&](const TypeKnowledge& types) {
            return std::ranges::any_of(types.unknown, predicate);
        });
    };
    if (anyType([](const UnknownType& type) { return type.assumed; }))
    {
        LearnTypes();
        if (ShareTypes() ||
            anyType([](const UnknownType& type) { return type.assumed && type.learnt; }))
        {
            Read();
        }
    }
}

void
Recording::Read()
{
    m_draft.emplace(m_folder);
    m_logs.assign(m_files.size(), {});
    m_reports.clear();
    for (size_t rank = 0; rank < m_files.size(); ++rank)
    {
        const auto progress = [&](double share) {
            ReportProgress(READING_SHARE * (rank + share) / m_files.size());
        };
        progress(0);
        const auto reader = m_options.text ? OpenText(m_files[rank]) : OpenBinary(m_files[rank]);
        if (!m_options.text)
        {
            m_types[rank].table = reader->GetFacts().typeSizes;
        }
        m_reports.push_back(ReadRank(*reader,
                                     m_options,
                                     {*m_draft, m_logs[rank], m_pool, m_types[rank], progress}));
    }
    m_draft->Close();
    Check();
    m_openMpi = std::ranges::any_of(m_reports, &RankReport::showsOpenMpi);
    m_communicators = Resolve(m_logs, m_pool);
}

void
Recording::Check() const
{
    const bool anyFinalized = std::ranges::any_of(m_reports, &RankReport::finalized);
    for (size_t rank = 0; rank < m_files.size(); ++rank)
    {
        const auto& world = m_logs[rank].handles[CommunicatorLog::WORLD];
        if (world.size >= 0 && world.size != std::ssize(m_files))
        {
            throw InputError(m_files[rank],
                             "MPI_Comm_size says that the job had ",
                             Counted(world.size, "rank"),
                             ", but the trace has the files of ",
                             m_files.size());
        }
        if (world.rank >= 0 && static_cast<size_t>(world.rank) != rank)
        {
            throw InputError(m_files[rank],
                             "MPI_Comm_rank says that this is rank ",
                             world.rank,
                             ", but the file is numbered ",
                             rank);
        }
        if (anyFinalized && !m_reports[rank].finalized && m_reports[rank].facts.made.empty())
        {
            throw InputError(
                m_files[rank],
                "the file is truncated: it ends without the MPI_Finalize of the others");
        }
    }
}

const Membership&
Recording::GetMembership(uint32_t rank, const Step& step) const
{
    return m_communicators.memberships[rank][step.operation.communicator];
}

void
Recording::Fail(uint32_t rank, const Step& step, const std::string& cause) const
{
    const Operation& operation = step.operation;
    throw InputError(m_files[rank],
                     "record ",
                     operation.record,
                     ": ",
                     GetCalls()[operation.call - 1].name,
                     " ",
                     cause);
}

std::optional<Message>
Recording::GetMessage(uint32_t rank, const Step& step) const
{
    const auto& [operation, outcome] = step;
    if (!step.IsMessage() || outcome.fate == Outcome::CANCELLED ||
        outcome.fate == Outcome::TO_NOBODY || !GetMembership(rank, step).communicator)
    {
        return std::nullopt;
    }
    const Membership& membership = GetMembership(rank, step);
    const List& peers = membership.GetPeers();
    if (operation.peer >= std::ssize(peers))
    {
        Fail(rank,
             step,
             "names rank " + std::to_string(operation.peer) + " in a communicator of " +
                 Counted(peers.size(), "rank"));
    }
    const int32_t peer = operation.peer < 0 ? ANY_SOURCE : peers[operation.peer];
    const auto self = static_cast<int32_t>(rank);
    const bool sends = operation.kind == OperationKind::SEND;
    const Channel posted{sends ? peer : self, membership.id, sends ? self : peer, operation.tag};
    Message message{operation.kind, posted, posted};

    // Some MPICH releases leave the status of a receive from PROC_NULL all zero.
    const Status& status = outcome.status;
    const bool maybeNobody = peer == ANY_SOURCE && !m_openMpi;
    if (outcome.hasStatus && status.source < std::ssize(peers) &&
        !(maybeNobody && status.bytes == 0 && status.source == 0 && status.tag == 0))
    {
        message.channel.source = peers[status.source];
        message.channel.tag = status.tag < 0 ? posted.tag : status.tag;
    }
    else if (outcome.fate == Outcome::UNSURE)
    {
        message.certainty = Certainty::MAYBE_WITHDRAWN;
    }
    else if (maybeNobody)
    {
        message.certainty = Certainty::MAYBE_NOBODY;
    }
    return message;
}

void
Recording::LearnTypes()
{
    constexpr size_t TRIES = 4;

    struct Sent
    {
        UnknownType* type;
        uint64_t elements;
        int32_t bytes{0};
    };

    struct Traffic
    {
        std::array<uint64_t, 2> counts{}; ///< Of sends and of receives.
        std::map<uint64_t, Sent> sent;    ///< By turn.
    };

    std::map<Channel, Traffic> channels;
    std::map<std::pair<Channel, UnknownType*>, size_t> tries;
    for (OperationKind kind : {OperationKind::SEND, OperationKind::RECEIVE})
    {
        for (uint32_t rank = 0; rank < m_files.size(); ++rank)
        {
            ForEach(rank, [&](const Step& step) {
                const auto message = GetMessage(rank, step);
                if (!message || message->kind != kind)
                {
                    return;
                }
                Traffic& traffic = channels[message->channel];
                const uint64_t turn = traffic.counts[kind == OperationKind::RECEIVE]++;
                if (const uint64_t elements = step.operation.picoseconds; elements > 0)
                {
                    UnknownType* type = &m_types[rank].unknown[step.operation.lane];
                    if (!type->learnt && tries[{message->channel, type}]++ < TRIES)
                    {
                        traffic.sent.emplace(turn, Sent{type, elements});
                    }
                }
                else if (step.outcome.hasStatus && traffic.sent.contains(turn))
                {
                    traffic.sent.at(turn).bytes = step.outcome.status.bytes;
                }
            });
        }
    }
    for (const auto& [channel, traffic] : channels)
    {
        for (const auto& [turn, sent] : traffic.sent)
        {
            // Only then is the nth receive known to have taken the nth send.
            if (traffic.counts[0] == traffic.counts[1] && sent.bytes > 0 &&
                sent.bytes % sent.elements == 0)
            {
                sent.type->size = sent.bytes / sent.elements;
                sent.type->learnt = true;
            }
        }
    }
}

bool
Recording::ShareTypes()
{
    bool changed = false;
    std::map<int32_t, uint64_t> sizes;
    for (const bool learnt : {true, false})
    {
        for (TypeKnowledge& types : m_types)
        {
            for (UnknownType& type : types.unknown)
            {
                if (learnt && type.learnt)
                {
                    sizes.emplace(type.id, type.size);
                }
                else if (!learnt && !type.learnt && sizes.contains(type.id))
                {
                    changed |= std::exchange(type.size, sizes[type.id]) != sizes[type.id];
                }
            }
        }
    }
    return changed;
}

Stopwatch::Times
Recording::SumComputation() const
{
    Stopwatch::Times sums{};
    for (const RankReport& report : m_reports)
    {
        Stopwatch::Add(sums[CPU], report.computation[CPU]);
        Stopwatch::Add(sums[WALL], report.computation[WALL]);
    }
    return sums;
}

Clock
Recording::GetClock() const
{
    // A CPU clock that outruns the wall clock is the sum of several threads.
    constexpr double MAX_LEAD = 1.25;
    const auto [cpu, wall] = SumComputation();
    if (cpu == 0 || wall == 0)
    {
        return cpu == 0 ? WALL : CPU;
    }
    const bool threads = m_options.clock == "auto" && cpu > MAX_LEAD * wall;
    return m_options.clock == "wall" || threads ? WALL : CPU;
}

std::map<std::string, uint64_t>
Recording::CountCalls(const std::function<uint64_t(const RankReport&, const Call&)>& count) const
{
    std::map<std::string, uint64_t> counts;
    for (const Call& call : GetCalls())
    {
        for (const RankReport& report : m_reports)
        {
            if (const uint64_t calls = call.name.empty() ? 0 : count(report, call))
            {
                counts[call.name] += calls;
            }
        }
    }
    return counts;
}

bool
Recording::IsExcerpt() const
{
    return !std::ranges::all_of(m_reports, &RankReport::finalized) ||
           !CountCalls([](const RankReport& report, const Call& call) {
                return Matters(call) && report.records[call.id] > 0
                           ? At(report.facts.unrecorded, call.id)
                           : 0;
            }).empty();
}

bool
Recording::IsPartial() const
{
    return IsExcerpt() || !CountCalls([](const RankReport& report, const Call& call) {
                               return Matters(call) ? At(report.facts.unrecorded, call.id) : 0;
                           }).empty();
}

bool
Recording::ShowsMpich() const
{
    return std::ranges::any_of(m_reports, &RankReport::showsMpich);
}

const std::vector<RankReport>&
Recording::GetReports() const
{
    return m_reports;
}

std::vector<std::string>
Recording::GetWarnings() const
{
    std::vector<std::string> warnings;
    const auto warnIf = [&](bool condition, const std::string& text) {
        if (condition)
        {
            warnings.push_back(text);
        }
    };
    const auto warnOfCalls = [&](const std::string& text, const auto& count) {
        const auto counts = CountCalls(count);
        warnIf(!counts.empty(), text + ": " + Listed(counts));
    };

    warnIf(IsExcerpt(),
           "the trace is partial: recording was off for some of the run, so each rank starts "
           "with its first recorded message");
    warnIf(IsPartial() && !IsExcerpt(),
           "the trace is partial: some kinds of call are not recorded");
    warnOfCalls("calls were made but not recorded; between recorded ones they count as computation",
                [](const RankReport& report, const Call& call) {
                    return Matters(call) || IsPoll(call) || call.role == Role::UNREPLAYED
                               ? At(report.facts.unrecorded, call.id)
                               : 0;
                });
    warnOfCalls("one-sided, file and process calls are not replayed, nor is the time in them",
                [](const RankReport& report, const Call& call) {
                    const bool spawns =
                        call.role == Role::COMM_SPAWN && call.name != "MPI_Comm_get_parent";
                    return call.role == Role::UNREPLAYED || spawns ? report.records[call.id] : 0;
                });
    warnOfCalls("the numbers of records differ from the footers', so a file may be damaged",
                [](const RankReport& report, const Call& call) {
                    const auto& [host, sizes, made, unrecorded] = report.facts;
                    const int64_t expected = At(made, call.id) - At(unrecorded, call.id);
                    return call.id < made.size() && Matters(call)
                               ? std::abs(expected - report.records[call.id])
                               : 0;
                });

    uint64_t requests = 0;
    uint64_t types = 0;
    for (size_t rank = 0; rank < m_files.size(); ++rank)
    {
        requests += m_reports[rank].unknownRequests;
        types += std::ranges::count_if(m_types[rank].unknown, &UnknownType::assumed);
    }
    warnIf(requests > 0,
           "left out " + Counted(requests, "use") +
               " of a request that no record made: DUMPI does not record MPI-3 calls such as "
               "non-blocking collectives");
    warnIf(types > 0,
           "the trace does not show the size of " + Counted(types, "datatype") +
               ", counted over all ranks: assumed the size that the id has elsewhere, or else "
               "unknown_type_size" +
               (m_options.text ? "; the binary files and dumpi2ascii -SX list more sizes" : ""));
    warnIf(m_communicators.rebuilt > 0,
           "took the members of " + Counted(m_communicators.rebuilt, "communicator") +
               " that no record made from MPI_Comm_rank and MPI_Comm_size");
    warnIf(m_communicators.misordered > 0,
           "MPI reordered the ranks of " + Counted(m_communicators.misordered, "communicator") +
               ", and the places of ranks that never asked for theirs are guessed");
    warnIf(std::ranges::any_of(m_reports, &RankReport::threaded),
           "several threads of a rank communicate: their calls are replayed one after another, "
           "and their sends do not wait for the receiver");

    const auto [cpu, wall] = SumComputation();
    const std::string clock = GetClock() == CPU ? "cpu" : "wall";
    warnIf(std::ranges::all_of(m_reports,
                               [](const RankReport& r) { return r.elapsed == Stopwatch::Times{}; }),
           "the trace has no times, so it is replayed without computation");
    warnIf(cpu + wall > 0 && m_options.clock != "auto" && m_options.clock != clock,
           "the trace has no " + m_options.clock + " clock, so computation is taken from the " +
               clock + " clock");
    uint64_t doubtful = 0;
    const Clock chosen = GetClock();
    for (const RankReport& report : m_reports)
    {
        Stopwatch::Add(doubtful, report.doubtful[chosen]);
    }
    const uint64_t percent = doubtful / (1 + (chosen == CPU ? cpu : wall) / 100);
    warnIf(percent >= 10 && doubtful > 1'000'000,
           "left out " + std::to_string(percent) +
               "% of the computation as waiting, since it lies between polls less than poll_gap "
               "apart; lower poll_gap if the program works between its polls");
    return warnings;
}

std::string
Recording::Describe() const
{
    uint64_t elapsed = 0;
    for (const RankReport& report : m_reports)
    {
        elapsed = std::max(elapsed, report.elapsed[report.elapsed[WALL] > 0 ? WALL : CPU]);
    }
    std::ostringstream json;
    json << std::setprecision(15) << R"({"format": )"
         << Quote(m_options.text ? "dumpi-text" : "dumpi") << R"(, "clock": )"
         << Quote(GetClock() == CPU ? "cpu" : "wall") << R"(, "duration_s": )" << elapsed / 1e9
         << R"(, "calls": )" << ToJson(CountCalls([](const RankReport& report, const Call& call) {
                return report.records[call.id];
            }))
         << "}";
    return json.str();
}

} // namespace ns3::photonic::dumpi
