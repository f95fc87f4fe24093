// SPDX-License-Identifier: GPL-2.0-only

#include "rank.h"

#include <optional>
#include <utility>

namespace ns3::photonic::dumpi
{
namespace
{

using enum Argument;

constexpr int32_t FIRST_OWN_REQUEST = 2;
constexpr int32_t OPEN_MPI_PROC_NULL = -2;
constexpr int32_t MPICH_PROC_NULL = -1;

/// The collective of each Role from BARRIER on.
constexpr std::array COLLECTIVES = {CollectiveKind::BARRIER,
                                    CollectiveKind::BROADCAST,
                                    CollectiveKind::REDUCE,
                                    CollectiveKind::ALLREDUCE,
                                    CollectiveKind::SCAN,
                                    CollectiveKind::GATHER,
                                    CollectiveKind::GATHERV,
                                    CollectiveKind::SCATTER,
                                    CollectiveKind::SCATTERV,
                                    CollectiveKind::ALLGATHER,
                                    CollectiveKind::ALLGATHERV,
                                    CollectiveKind::ALLTOALL,
                                    CollectiveKind::ALLTOALLV,
                                    CollectiveKind::REDUCE_SCATTER};

/// One side of a point-to-point call. It is fixed when the request is made, not when it starts.
struct Transfer
{
    OperationKind kind{OperationKind::SEND};
    SendMode mode{SendMode::STANDARD};
    int32_t peer{0};
    int32_t tag{0};
    uint32_t handle{0};
    Datatypes::Type data{};

    /// A source of -1 may be PROC_NULL too, which only a status or the other ranks can tell.
    bool IsToNobody() const
    {
        return peer < (kind == OperationKind::SEND ? 0 : ANY_SOURCE);
    }
};

/// A request that is started and not yet completed.
struct Active
{
    Transfer transfer{};
    uint64_t request{0};       ///< 0 if there is nothing to wait for.
    Outcome* outcome{nullptr}; ///< Null if there is none to settle.
    bool exclusive{false};     ///< Whether no other request can have its id while it lives.
    bool cancelling{false};
};

class RankReader
{
  public:
    RankReader(RecordReader& reader, const Options& options, const RankOutput& output)
        : m_reader(reader),
          m_output(output),
          m_types(output.types, options.unknownTypeSize),
          m_stopwatch(options.pollGap)
    {
        m_report.records.resize(GetCalls().size());
    }

    RankReport Run()
    {
        while (m_reader.Next(m_record))
        {
            ++m_report.records[m_record.call->id];
            if (++m_position % 65536 == 0)
            {
                m_output.progress(m_reader.GetShareRead());
            }
            if (m_record.call->role != Role::ANNOTATION && !m_report.finalized)
            {
                m_stopwatch.Pass(m_record);
                Apply();
                m_output.draft.Settle();
            }
        }
        AddComputation();
        for (auto& [id, active] : m_active)
        {
            Abandon(active);
        }
        m_output.draft.EndRank();
        m_report.facts = m_reader.GetFacts();
        m_report.computation = m_stopwatch.GetTotal();
        m_report.elapsed = m_stopwatch.GetElapsed();
        m_report.doubtful = m_stopwatch.GetDoubtful();
        m_output.log.host = m_report.facts.host;
        return m_report;
    }

  private:
    void Apply()
    {
        const Call& call = *m_record.call;
        if (IsBetween(call.role, Role::SEND, Role::COMM_CONNECT))
        {
            m_report.threaded |= m_thread.value_or(m_record.thread) != m_record.thread;
            m_thread = m_record.thread;
        }
        if (IsBetween(call.role, Role::SEND, Role::PROBE))
        {
            ApplyTransfer();
        }
        else if (IsBetween(call.role, Role::WAIT_ALL, Role::REQUEST_FREE))
        {
            ApplyCompletion();
        }
        else if (IsBetween(call.role, Role::BARRIER, Role::REDUCE_SCATTER))
        {
            ApplyCollective();
        }
        else if (IsBetween(call.role, Role::COMM_DUP, Role::GROUP_EXCLUDE))
        {
            // Making a communicator is collective, but what the library sends is unknown.
            if (const uint32_t handle = m_output.log.Apply(m_record, m_output.pool);
                handle != CommunicatorLog::NONE)
            {
                Begin(OperationKind::COLLECTIVE).communicator = handle;
                m_output.draft.Add(m_operation);
            }
        }
        else if (IsBetween(call.role, Role::TYPE_CONTIGUOUS, Role::TYPE_FREE))
        {
            m_types.Apply(m_record);
        }
        else if (call.role == Role::CART_SHIFT)
        {
            NoteNobody(m_record[SOURCE]);
            NoteNobody(m_record[DEST]);
        }
        else if (call.role == Role::UNREPLAYED && call.Has(REQUEST) &&
                 !call.name.starts_with("MPIO_"))
        {
            Track(m_record[REQUEST], {.exclusive = true});
        }
        else if (call.role == Role::INIT)
        {
            m_stopwatch.Restart();
        }
        m_report.finalized = call.role == Role::FINALIZE;
    }

    void NoteNobody(int32_t peer)
    {
        m_report.showsOpenMpi |= peer == OPEN_MPI_PROC_NULL;
        m_report.showsMpich |= peer == MPICH_PROC_NULL;
    }

    void AddComputation()
    {
        if (const auto times = m_stopwatch.Take(); times[CPU] > 0 || times[WALL] > 0)
        {
            ResetOperation(m_operation);
            m_operation.picoseconds = times[CPU];
            m_operation.bytes = times[WALL];
            m_operation.record = m_position;
            m_output.draft.Add(m_operation);
        }
    }

    Operation& Begin(OperationKind kind)
    {
        AddComputation();
        ResetOperation(m_operation);
        m_operation.kind = kind;
        m_operation.call = m_record.call->id + 1;
        m_operation.record = m_position;
        return m_operation;
    }

    uint64_t Checked(uint64_t bytes) const
    {
        if (bytes > MAX_MESSAGE_BYTES)
        {
            m_reader.Fail(m_record.call->name + " moves more than the limit of 10 TB");
        }
        return bytes;
    }

    Transfer GetSend(Argument count, Argument type, Argument tag)
    {
        const std::string_view name = std::string_view(m_record.call->name).substr(4);
        const SendMode mode = name.starts_with("Bs") || name.starts_with("Ib") ? SendMode::BUFFERED
                              : name.starts_with("Ss") || name.starts_with("Iss")
                                  ? SendMode::SYNCHRONOUS
                                  : SendMode::STANDARD;
        NoteNobody(m_record[DEST]);
        if (m_record[DEST] >= 0 && m_record[tag] < 0)
        {
            m_reader.Fail(m_record.call->name + " has a negative tag");
        }
        return {OperationKind::SEND,
                mode,
                m_record[DEST],
                m_record[tag],
                m_output.log.GetHandle(m_record[COMM]),
                m_types.Get(m_record[type], m_record[DEST] < 0 ? 0 : m_record[count])};
    }

    Transfer GetReceive(OperationKind kind, Argument tag)
    {
        m_report.showsOpenMpi |= m_record[SOURCE] == OPEN_MPI_PROC_NULL;
        return {kind,
                SendMode::STANDARD,
                m_record[SOURCE],
                m_record[tag],
                m_output.log.GetHandle(m_record[COMM])};
    }

    Active Start(const Transfer& transfer, bool blocking)
    {
        if (transfer.IsToNobody())
        {
            return {};
        }
        Operation& operation = Begin(transfer.kind);
        operation.mode = transfer.mode;
        operation.peer = transfer.peer;
        operation.tag = transfer.tag;
        operation.communicator = transfer.handle;
        operation.bytes = Checked(transfer.data.size);
        operation.picoseconds = transfer.data.multiple;
        operation.lane = transfer.data.unknown;
        operation.request = blocking ? 0 : ++m_requests;
        Outcome& outcome = m_output.draft.AddMessage(operation);
        outcome.fate = Outcome::PENDING;
        return {transfer,
                operation.request,
                &outcome,
                transfer.kind == OperationKind::RECEIVE && transfer.peer >= 0};
    }

    /// Libraries give one id to all requests that finish at once, so each id has a queue.
    void Track(int32_t id, Active active)
    {
        if (id < FIRST_OWN_REQUEST)
        {
            Abandon(active);
            return;
        }
        // What cannot share the id was completed by a call without a record.
        for (auto old = m_active.lower_bound(id);
             old != m_active.end() && old->first == id && !m_report.threaded &&
             (active.exclusive || old->second.exclusive);
             old = m_active.erase(old))
        {
            Abandon(old->second);
        }
        m_active.emplace(id, active);
    }

    /// Settle a request whose completion the trace does not show.
    static void Abandon(Active& active)
    {
        if (Outcome* outcome = std::exchange(active.outcome, nullptr))
        {
            const bool sent = active.transfer.kind == OperationKind::SEND && !active.cancelling;
            outcome->fate = sent ? Outcome::DONE : Outcome::UNSURE;
        }
    }

    /// Settle a request with the record's nth status, and note it for the next wait.
    void Complete(Active& active, size_t nth)
    {
        if (active.request != 0)
        {
            m_completed.push_back(std::exchange(active.request, 0));
        }
        Outcome* outcome = std::exchange(active.outcome, nullptr);
        if (!outcome)
        {
            return;
        }
        const Status* status = nth < m_record.statuses.size() ? &m_record.statuses[nth] : nullptr;
        const Transfer& transfer = active.transfer;
        outcome->fate = Outcome::DONE;
        if (active.cancelling && (!status || status->cancelled))
        {
            outcome->fate = status ? Outcome::CANCELLED : Outcome::UNSURE;
        }
        else if (!status || transfer.kind == OperationKind::SEND)
        {
            return;
        }
        else if (status->source < 0 && transfer.peer == ANY_SOURCE)
        {
            outcome->fate = Outcome::TO_NOBODY;
        }
        else if ((transfer.peer == ANY_SOURCE || transfer.peer == status->source) &&
                 (transfer.tag == ANY_TAG || status->tag < 0 || transfer.tag == status->tag))
        {
            outcome->hasStatus = true;
            outcome->status = *status;
        }
    }

    void AddWait()
    {
        if (!m_completed.empty())
        {
            Begin(OperationKind::WAIT).requests.swap(m_completed);
            m_output.draft.Add(m_operation);
        }
    }

    /// @return the record's requests, be it one or an array
    const List& GetRequests()
    {
        if (m_record.call->Has(COUNT))
        {
            return m_record.Array(REQUEST);
        }
        return m_single = {m_record[REQUEST]};
    }

    void ApplyTransfer()
    {
        const Call& call = *m_record.call;
        if (call.role == Role::START)
        {
            for (int32_t id : GetRequests())
            {
                const auto found = m_persistent.find(id);
                m_report.unknownRequests += found == m_persistent.end();
                Active active =
                    found == m_persistent.end() ? Active{} : Start(found->second, false);
                active.exclusive = true;
                Track(id, active);
            }
        }
        else if (call.role == Role::SENDRECV)
        {
            const bool replaces = call.Has(COUNT);
            Active receive = Start(GetReceive(OperationKind::RECEIVE, RECEIVE_TAG), false);
            Active send =
                Start(GetSend(replaces ? COUNT : SEND_COUNT, replaces ? TYPE : SEND_TYPE, SEND_TAG),
                      false);
            Complete(receive, 0);
            Complete(send, 0);
            AddWait();
        }
        else if (call.role != Role::PROBE || !call.Has(FLAG) || Polled(m_record[FLAG] != 0))
        {
            ApplySingle(call.role == Role::SEND
                            ? GetSend(COUNT, TYPE, TAG)
                            : GetReceive(call.role == Role::PROBE ? OperationKind::PROBE
                                                                  : OperationKind::RECEIVE,
                                         TAG));
        }
    }

    void ApplySingle(const Transfer& transfer)
    {
        if (!m_record.call->Has(REQUEST))
        {
            Active active = Start(transfer, true);
            Complete(active, 0);
        }
        else if (m_record.call->name.ends_with("_init"))
        {
            m_persistent[m_record[REQUEST]] = transfer;
        }
        else
        {
            m_persistent.erase(m_record[REQUEST]);
            Track(m_record[REQUEST], Start(transfer, false));
        }
    }

    /// @return `succeeded`
    bool Polled(bool succeeded)
    {
        m_stopwatch.Poll(succeeded);
        return succeeded;
    }

    /// Complete the request at a position of the record's array, with its nth status.
    void CompleteAt(const List& ids, int64_t position, size_t nth)
    {
        if (position < 0 || position >= std::ssize(ids) || ids[position] < FIRST_OWN_REQUEST)
        {
            return;
        }
        const int32_t id = ids[position];
        const auto found = m_active.lower_bound(id);
        if (found == m_active.end() || found->first != id)
        {
            m_report.unknownRequests += !m_persistent.contains(id);
            return;
        }
        const Role role = m_record.call->role;
        if (role == Role::CANCEL)
        {
            found->second.cancelling = true;
            return;
        }
        role == Role::REQUEST_FREE ? Abandon(found->second) : Complete(found->second, nth);
        if (role != Role::GET_STATUS)
        {
            m_active.erase(found);
        }
    }

    void ApplyCompletion()
    {
        const Call& call = *m_record.call;
        const List& ids = GetRequests();
        if (call.Has(FLAG) && !Polled(m_record[FLAG] != 0))
        {
            return;
        }
        if (call.role == Role::WAIT_ANY)
        {
            CompleteAt(ids, m_record[INDEX], 0);
        }
        else if (call.role == Role::WAIT_SOME)
        {
            const List& positions = m_record.Array(INDEX);
            if (call.name == "MPI_Testsome")
            {
                Polled(!positions.empty());
            }
            for (size_t i = 0; i < positions.size(); ++i)
            {
                CompleteAt(ids, positions[i], i);
            }
        }
        else
        {
            for (size_t i = 0; i < ids.size(); ++i)
            {
                CompleteAt(ids, i, i);
            }
        }
        if (call.role == Role::REQUEST_FREE)
        {
            m_persistent.erase(ids[0]);
        }
        AddWait();
    }

    /// Arguments that MPI ignores can be nonsense, so sizes are checked only when they are used.
    uint64_t SizeOf(Argument count, Argument type)
    {
        return m_types.Get(m_record[type], m_record[count]).size;
    }

    void FillSizes(Argument count, Argument type, std::vector<uint64_t>& sizes)
    {
        const List& counts = m_record.Array(count);
        const List& types = m_record.Array(type);
        const bool typeEach = m_record.call->name == "MPI_Alltoallw";
        for (size_t i = 0; i < (typeEach ? std::min(counts.size(), types.size()) : counts.size());
             ++i)
        {
            sizes.push_back(m_types.Get(typeEach ? types[i] : m_record[type], counts[i]).size);
        }
    }

    void ApplyCollective()
    {
        const Call& call = *m_record.call;
        Operation& operation = Begin(OperationKind::COLLECTIVE);
        operation.collective =
            COLLECTIVES[static_cast<size_t>(call.role) - static_cast<size_t>(Role::BARRIER)];
        operation.communicator = m_output.log.GetHandle(m_record[COMM]);
        operation.peer = call.Has(ROOT) ? m_record[ROOT] : 0;
        if (call.Has(COMM_RANK) && operation.communicator > CommunicatorLog::SELF)
        {
            m_output.log.handles[operation.communicator].rank = m_record[COMM_RANK];
        }
        if (call.Has(COUNT))
        {
            operation.bytes = operation.picoseconds = SizeOf(COUNT, TYPE);
        }
        if (call.role == Role::REDUCE || call.role == Role::ALLREDUCE)
        {
            // MPICH never cuts the buffer of an operator that the user has defined.
            constexpr int64_t FIRST_OWN_OPERATOR = 15;
            const uint64_t element = operation.bytes / std::max<int64_t>(1, m_record[COUNT]);
            operation.elementBytes = m_record[OPERATOR] >= FIRST_OWN_OPERATOR
                                         ? UINT32_MAX
                                         : std::min<uint64_t>(element, UINT32_MAX);
        }
        for (const Field& field : call.fields)
        {
            const bool sends = field.argument == SEND_COUNT;
            if (sends || field.argument == RECEIVE_COUNT)
            {
                const Argument type = call.Has(TYPE) ? TYPE : sends ? SEND_TYPE : RECEIVE_TYPE;
                if (field.depth > 0)
                {
                    FillSizes(field.argument,
                              type,
                              sends ? operation.counts : operation.receiveCounts);
                }
                else
                {
                    (sends ? operation.bytes : operation.picoseconds) =
                        SizeOf(field.argument, type);
                }
            }
        }
        m_output.draft.Add(operation);
    }

    RecordReader& m_reader;
    const RankOutput& m_output;
    Datatypes m_types;
    Stopwatch m_stopwatch;
    RankReport m_report;
    Record m_record;
    Operation m_operation;
    uint64_t m_position{0};
    uint64_t m_requests{0};
    std::optional<uint16_t> m_thread;
    std::multimap<int32_t, Active> m_active;
    std::unordered_map<int32_t, Transfer> m_persistent;
    std::vector<uint64_t> m_completed;
    List m_single;
};

} // namespace

RankReport
ReadRank(RecordReader& reader, const Options& options, const RankOutput& output)
{
    return RankReader(reader, options, output).Run();
}

} // namespace ns3::photonic::dumpi
