// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-replay-application.h"

#include "detail/photonic-job-usage.h"

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

using enum OperationKind;

NS_OBJECT_ENSURE_REGISTERED(ReplayApplication);

TypeId
ReplayApplication::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::ReplayApplication")
            .SetParent<Application>()
            .SetGroupName("Photonic")
            .AddConstructor<ReplayApplication>()
            .AddTraceSource("Started",
                            "The rank is about to run its first operation.",
                            MakeTraceSourceAccessor(&ReplayApplication::m_startedTrace),
                            "ns3::photonic::ReplayApplication::RankCallback")
            .AddTraceSource("Finished",
                            "All the rank's operations are complete.",
                            MakeTraceSourceAccessor(&ReplayApplication::m_finishedTrace),
                            "ns3::photonic::ReplayApplication::RankCallback");
    return tid;
}

ReplayApplication::Detail&
ReplayApplication::Task::GetDetail()
{
    if (!detail)
    {
        detail = std::make_unique<Detail>();
    }
    return *detail;
}

Envelope
ReplayApplication::Task::GetEnvelope() const
{
    return {2 * channel + (parent == NO_SLOT ? 0 : 1), peer, tag};
}

void
ReplayApplication::Join(const Team& team, uint32_t number)
{
    m_team = &team;
    job = listedJob = team.number;
    rank = number;
    host = team.job->GetHosts()[rank];
    localCost = team.job->GetLocalCost();
    priority = team.job->GetPriority();
    sendsFlows = !team.job->RunsPattern();
    SetStartTime(team.job->GetStart());
    team.messenger->ExpectStart(*this);
}

void
ReplayApplication::StartApplication()
{
    m_begin = Simulator::Now().GetTimeStep();
    m_timeline.Begin(*m_begin, m_team->timelineSpans);
    m_program = m_team->job->Open(rank);
    m_startedTrace(rank);
    m_team->messenger->Start(*this);
}

void
ReplayApplication::DoDispose()
{
    m_program.reset();
    Application::DoDispose();
}

void
ReplayApplication::NotifyComplete(uint32_t token)
{
    m_due.push_back(token);
}

void
ReplayApplication::ChargeWait()
{
    // What the program itself waits for comes before what goes on in the background.
    const bool isDirect = m_blocker != NO_SLOT && m_tasks[m_blocker].kind != WAIT;
    const auto slot = isDirect ? m_blocker : m_due.front();
    const auto& task = m_tasks[slot];
    // Until its message is sent, a receive waits for the other rank and not for the network.
    const bool awaitsRank = task.kind == RECEIVE && task.parent == NO_SLOT;
    if (awaitsRank && std::ranges::count(m_due, slot) == 0)
    {
        return;
    }
    const auto since = std::max(*m_waitingSince, awaitsRank ? latestSend : 0);
    m_team->usage->AddWait(task.channel, m_team->messenger->GetLastActivity() - since);
    m_waitingSince.reset();
}

void
ReplayApplication::Resume()
{
    if (m_waitingSince && !m_due.empty())
    {
        ChargeWait();
    }
    // A rank that never blocks takes turns with the others, lest its local messages pile up.
    constexpr uint32_t TURN = 256;
    for (uint32_t issued = 0;; ++issued)
    {
        // The list grows on the way.
        for (size_t next = 0; next < m_due.size(); ++next)
        {
            const auto slot = m_due[next];
            m_tasks[slot].hasStarted ? Finish(slot) : Start(slot);
        }
        m_due.clear();
        if (!m_program || m_blocker != NO_SLOT)
        {
            break;
        }
        if (issued == TURN)
        {
            m_team->messenger->Wake(*this);
            return;
        }
        Issue();
    }

    const auto now = m_team->messenger->GetLastActivity();
    if (m_program || !m_tasks.IsEmpty())
    {
        const bool sleeps = m_blocker != NO_SLOT && m_tasks[m_blocker].kind == SLEEP;
        const auto other = sleeps ? RankState::IDLE : RankState::WAIT;
        m_timeline.Enter(m_computing > 0 ? RankState::COMPUTE : other, now);
        if (m_team->usage && m_team->usage->HasGroups())
        {
            const bool waits = m_computing == 0 && !sleeps;
            m_waitingSince = waits ? std::optional(m_waitingSince.value_or(now)) : std::nullopt;
        }
    }
    else if (!m_end)
    {
        m_end = now;
        m_timeline.Close(now);
        m_finishedTrace(rank);
    }
}

ReplayApplication::Task*
ReplayApplication::Find(uint64_t request)
{
    const auto found = m_requests.find(request);
    return found == m_requests.end() ? nullptr : &m_tasks[found->second];
}

void
ReplayApplication::Issue()
{
    auto& operation = m_operation;
    if (!m_program->Next(operation))
    {
        m_program.reset();
        return;
    }
    const auto slot = m_tasks.Take();
    auto& task = m_tasks[slot];
    task.kind = operation.kind;
    task.mode = operation.mode;
    task.request = operation.request;
    task.peer = operation.peer;
    task.tag = operation.tag;
    task.call = operation.call;
    task.record = operation.record;
    task.channel = operation.communicator;
    task.lane = operation.lane;
    task.usesLane = operation.usesLane;
    task.followsStart = !operation.afterStart.empty();
    task.amount =
        task.kind == COMPUTE || task.kind == SLEEP ? operation.picoseconds : operation.bytes;
    if (task.kind == WAIT || task.kind == CANCEL)
    {
        task.amount = operation.needed;
        task.GetDetail().requests = operation.requests;
    }
    else if (task.kind == COLLECTIVE)
    {
        // With the kind in the tag, members that disagree on it stop rather than match wrongly.
        const auto count = m_collectives[task.channel]++;
        task.tag =
            (count * COLLECTIVE_KINDS + static_cast<size_t>(operation.collective)) & INT32_MAX;
        auto& detail = task.GetDetail();
        m_team->job->PlanCollective(operation, rank, detail.call, detail.plan);
    }

    for (const auto request : operation.after)
    {
        if (auto* earlier = Find(request))
        {
            earlier->waiters.push_back(slot);
            ++task.pending;
        }
    }
    for (const auto request : operation.afterStart)
    {
        if (auto* earlier = Find(request); earlier && !earlier->hasStarted)
        {
            earlier->GetDetail().startWaiters.push_back(slot);
            ++task.pending;
        }
    }
    (task.request == 0 ? m_blocker : m_requests[task.request]) = slot;
    if (task.pending == 0)
    {
        Start(slot);
    }
}

bool
ReplayApplication::QueueForLane(uint32_t slot)
{
    auto& task = m_tasks[slot];
    auto& lane = m_lanes[task.lane];
    const auto now = m_team->messenger->GetLastActivity();
    // Of operations that become ready together, messages go before computations.
    if (lane.end <= now || (task.kind != COMPUTE && lane.begin == now && !task.followsStart))
    {
        return false;
    }
    task.isQueued = true;
    m_team->messenger->SetTimer(*this, lane.end, slot);
    lane.end += task.kind == COMPUTE ? PicoSeconds(task.amount).GetTimeStep() : 0;
    return true;
}

void
ReplayApplication::Start(uint32_t slot)
{
    auto& task = m_tasks[slot];
    auto& messenger = *m_team->messenger;
    const bool wasQueued = std::exchange(task.isQueued, false);
    if (task.usesLane && !wasQueued && QueueForLane(slot))
    {
        return;
    }
    task.hasStarted = true;
    task.followsStart = false;
    if (task.detail)
    {
        std::ranges::for_each(task.detail->startWaiters, [this](auto each) { Satisfy(each); });
    }
    switch (task.kind)
    {
    case COMPUTE: {
        const auto now = messenger.GetLastActivity();
        auto end = now + PicoSeconds(task.amount).GetTimeStep();
        if (auto& lane = m_lanes[task.lane]; !wasQueued)
        {
            lane = lane.end > now ? Lane{lane.begin, lane.end + end - now} : Lane{now, end};
            end = lane.end;
        }
        ++m_computing;
        messenger.SetTimer(*this, end, slot);
        break;
    }
    case SLEEP:
        messenger.SetTimer(*this, *m_begin + PicoSeconds(task.amount).GetTimeStep(), slot);
        break;
    case SEND:
    case PUT:
        StartSend(slot);
        break;
    case RECEIVE:
        task.isCancelled ? NotifyComplete(slot)
                         : messenger.Receive(*this, task.GetEnvelope(), slot);
        break;
    case PROBE:
        messenger.Probe(*this, task.GetEnvelope(), slot);
        break;
    case WAIT:
        StartWait(slot);
        break;
    case CANCEL:
        StartCancel(slot);
        break;
    case COLLECTIVE:
        task.detail->begin = messenger.GetLastActivity();
        StartRound(slot);
        break;
    }
}

void
ReplayApplication::StartSend(uint32_t slot)
{
    const auto& task = m_tasks[slot];
    Message message{this, PeekPointer(m_team->ranks[task.peer]), task.amount, "p2p"};
    message.context = task.GetEnvelope().context;
    message.tag = task.tag;
    if (task.parent != NO_SLOT)
    {
        message.kind = GetCollectiveName(m_tasks[task.parent].detail->call.kind);
    }
    if (task.kind == PUT)
    {
        message.kind = "flow";
        message.protocol = MessageProtocol::FLOW;
    }
    else if (task.mode == SendMode::SIGNAL)
    {
        message.protocol = MessageProtocol::SIGNAL;
    }
    else if (task.mode == SendMode::BUFFERED)
    {
        NotifyComplete(slot);
        slot = NO_SLOT;
    }
    else if (m_team->job->NeedsRendezvous(task.mode, task.amount))
    {
        message.protocol = MessageProtocol::RENDEZVOUS;
    }
    if (m_team->usage && m_team->usage->HasGroups())
    {
        m_team->usage->AddBytes(task.channel, task.amount);
    }
    m_team->messenger->Send(message, slot);
}

void
ReplayApplication::StartWait(uint32_t slot)
{
    auto& task = m_tasks[slot];
    const auto& requests = task.detail->requests;
    const auto spare =
        task.amount == 0 ? 0 : requests.size() - std::min(task.amount, requests.size());
    const size_t open = std::ranges::count_if(requests, [this](auto each) { return Find(each); });
    if (open <= spare)
    {
        NotifyComplete(slot);
        return;
    }
    task.pending = open - spare;
    for (const auto request : requests)
    {
        if (auto* other = Find(request))
        {
            other->waiters.push_back(slot);
        }
    }
}

void
ReplayApplication::StartCancel(uint32_t slot)
{
    for (const auto request : m_tasks[slot].detail->requests)
    {
        if (auto* other = Find(request); other && other->kind == RECEIVE)
        {
            other->isCancelled = true;
            m_team->messenger->Cancel(*this, other->GetEnvelope(), m_requests[request]);
        }
    }
    NotifyComplete(slot);
}

void
ReplayApplication::StartRound(uint32_t slot)
{
    auto& collective = m_tasks[slot];
    if (!collective.detail->plan.Next(m_round))
    {
        if (const auto& detail = *collective.detail; m_team->usage)
        {
            m_team->usage->AddCollective(detail.call,
                                         m_team->messenger->GetLastActivity() - detail.begin);
        }
        NotifyComplete(slot);
        return;
    }
    collective.pending = m_round.receives.size() + m_round.sends.size();
    const auto start = [&](OperationKind kind, uint32_t member, uint64_t bytes) {
        const auto childSlot = m_tasks.Take();
        auto& child = m_tasks[childSlot];
        child.kind = kind;
        child.parent = slot;
        child.channel = collective.channel;
        child.tag = collective.tag;
        child.peer = m_team->job->GetCommunicators().GetRank(collective.channel, member);
        child.amount = bytes;
        Start(childSlot);
    };
    for (const auto member : m_round.receives)
    {
        start(RECEIVE, member, 0);
    }
    for (const auto& send : m_round.sends)
    {
        start(SEND, send.member, send.bytes);
    }
}

void
ReplayApplication::Satisfy(uint32_t slot)
{
    auto& task = m_tasks[slot];
    // A wait for some of its requests can hear of more than it needs.
    if (task.pending == 0)
    {
        return;
    }
    if (--task.pending == 0)
    {
        task.hasStarted&& task.kind == COLLECTIVE ? StartRound(slot) : m_due.push_back(slot);
    }
}

void
ReplayApplication::Finish(uint32_t slot)
{
    auto& task = m_tasks[slot];
    if (task.usesLane && task.kind == RECEIVE && !task.isQueued && QueueForLane(slot))
    {
        return;
    }
    m_computing -= task.kind == COMPUTE ? 1 : 0;
    if (task.kind == WAIT && task.amount > 0)
    {
        for (const auto request : task.detail->requests)
        {
            if (auto* other = Find(request))
            {
                std::erase(other->waiters, slot);
            }
        }
    }
    std::ranges::for_each(task.waiters, [this](auto each) { Satisfy(each); });
    if (slot == m_blocker)
    {
        m_blocker = NO_SLOT;
    }
    else if (task.request != 0)
    {
        m_requests.erase(task.request);
    }
    const auto parent = task.parent;
    m_tasks.Release(slot);
    if (parent != NO_SLOT)
    {
        Satisfy(parent);
    }
}

std::optional<Ticks>
ReplayApplication::GetBegin() const
{
    return m_begin;
}

std::optional<Ticks>
ReplayApplication::GetEnd() const
{
    return m_end;
}

const Timeline&
ReplayApplication::CloseTimeline(Ticks now)
{
    if (m_begin && !m_end)
    {
        m_timeline.Close(now);
    }
    return m_timeline;
}

std::string
ReplayApplication::DescribeNeed(const Task& task) const
{
    const auto peer = task.peer == ANY_SOURCE ? "any rank" : "rank " + std::to_string(task.peer);
    std::string envelope;
    if (task.parent == NO_SLOT)
    {
        envelope = task.tag == ANY_TAG ? " with any tag" : " with tag " + std::to_string(task.tag);
    }
    if (task.channel != 0)
    {
        envelope += " on communicator " + std::to_string(task.channel);
    }
    const auto bytes = std::to_string(task.amount) + " bytes";
    switch (task.kind)
    {
    case COMPUTE:
        return "its computation to end";
    case SLEEP:
        return "the time of its next flow";
    case PUT:
        return bytes + " to reach " + peer;
    case SEND:
        return m_team->job->NeedsRendezvous(task.mode, task.amount)
                   ? peer + " to receive " + bytes + envelope
                   : bytes + " to leave for " + peer + envelope;
    default:
        return "a message from " + peer + envelope;
    }
}

std::string
ReplayApplication::Describe() const
{
    if (!m_begin)
    {
        return "has not started";
    }
    const auto nameOf = [this](const Task& task) {
        auto name = m_team->job->GetWorkload().GetCallName(task.call);
        if (name.empty() && task.kind == COLLECTIVE)
        {
            name = GetCollectiveName(task.detail->call.kind);
        }
        if (task.call != 0 || task.record != 0)
        {
            name +=
                (name.empty() ? "a call" : "") + (" (record " + std::to_string(task.record) + ")");
        }
        return name;
    };
    const auto originOf = [this](const Task* task) {
        return task->parent == NO_SLOT ? task : &m_tasks[task->parent];
    };

    // Of the messages and timers under way, name the earliest that the program itself waits for.
    const auto* blocker = m_blocker == NO_SLOT ? nullptr : &m_tasks[m_blocker];
    std::vector<const Task*> needs;
    std::vector<const Task*> others;
    for (uint32_t slot = 0; slot < m_tasks.GetCount(); ++slot)
    {
        const auto& task = m_tasks[slot];
        if (task.hasStarted && task.kind != WAIT && task.kind != COLLECTIVE)
        {
            const auto* origin = originOf(&task);
            const bool blocks =
                origin == blocker || std::ranges::count(origin->waiters, m_blocker) > 0;
            (blocks ? needs : others).push_back(&task);
        }
    }
    const auto& chosen = needs.empty() ? others : needs;
    const auto& first =
        *std::ranges::min(chosen, {}, [&](auto* task) { return originOf(task)->request; });
    const auto call = blocker ? nameOf(*blocker) : "";
    const auto cause = nameOf(*originOf(&first));
    return "waits " + (call.empty() ? "" : "in " + call + " ") + "for " + DescribeNeed(first) +
           (cause.empty() || cause == call ? "" : ", since " + cause) +
           (chosen.size() > 1 ? ", and for " + std::to_string(chosen.size() - 1) + " more" : "");
}

bool
ReplayApplication::WaitsForEagerLimit() const
{
    for (uint32_t slot = 0; slot < m_tasks.GetCount(); ++slot)
    {
        const auto& task = m_tasks[slot];
        if (task.hasStarted && task.kind == SEND && task.mode == SendMode::STANDARD)
        {
            return true;
        }
    }
    return false;
}

} // namespace ns3::photonic
