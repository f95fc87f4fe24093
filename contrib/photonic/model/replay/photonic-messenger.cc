// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-messenger.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicMessenger");

Messenger::Messenger(Carrier& carrier, MessageObserver& observer)
    : m_carrier(carrier),
      m_observer(observer)
{
    carrier.SetListener(this);
}

template <typename Action>
void
Messenger::Handle(const Endpoint* concerned, const Action& action)
{
    if (m_isHandling)
    {
        action();
        return;
    }
    m_isHandling = true;
    m_now = Simulator::Now().GetTimeStep();
    // No single step is longer than this either, so the clock cannot overflow unnoticed.
    if (static_cast<uint64_t>(m_now) > MAX_PICOSECONDS)
    {
        m_observer.NotifyFailure("the run passed the limit of 30 days of simulated time");
    }
    action();
    const auto* job = concerned ? concerned->m_activity : nullptr;
    while (!m_awake.empty() || (job && job->pending == 0 && job->journeys > 0 && Mend(*job)))
    {
        if (m_awake.empty())
        {
            continue;
        }
        auto* endpoint = m_awake.front();
        m_awake.pop_front();
        endpoint->m_isAwake = false;
        endpoint->Resume();
    }
    m_isHandling = false;
    if (IsStill())
    {
        m_observer.NotifyStill();
    }
}

Endpoint::Activity&
Messenger::GetActivity(Endpoint& endpoint)
{
    if (!endpoint.m_activity)
    {
        endpoint.m_activity = &m_activities[endpoint.job];
    }
    return *endpoint.m_activity;
}

template <typename Action>
void
Messenger::Schedule(Endpoint& endpoint, Ticks delay, const Action& action)
{
    ++m_timers;
    ++GetActivity(endpoint).pending;
    Simulator::Schedule(TimeStep(delay), [this, &endpoint, action] {
        --m_timers;
        --endpoint.m_activity->pending;
        Handle(&endpoint, action);
    });
}

void
Messenger::Defer(Time delay, std::function<void()> action)
{
    ++m_timers;
    Simulator::Schedule(delay, [this, action = std::move(action)] {
        --m_timers;
        Handle(nullptr, action);
    });
}

void
Messenger::Release(uint32_t slot)
{
    --m_journeys[slot].message.source->m_activity->journeys;
    m_journeys.Release(slot);
}

uint64_t
Messenger::Forget(uint32_t job)
{
    uint64_t unreceived = 0;
    const auto& activity = m_activities[job];
    for (uint32_t slot = 0; activity.journeys > 0; ++slot)
    {
        if (const auto& message = m_journeys[slot].message;
            message.source && message.source->m_activity == &activity)
        {
            unreceived += message.protocol == MessageProtocol::SIGNAL ? 0 : 1;
            Release(slot);
        }
    }
    m_activities.erase(job);
    return unreceived;
}

void
Messenger::Wake(Endpoint& endpoint)
{
    if (!endpoint.m_isAwake)
    {
        endpoint.m_isAwake = true;
        m_awake.push_back(&endpoint);
    }
}

void
Messenger::Complete(Endpoint& endpoint, uint32_t token)
{
    if (token != NO_SLOT)
    {
        endpoint.NotifyComplete(token);
        Wake(endpoint);
    }
}

void
Messenger::ExpectStart()
{
    ++m_timers;
}

void
Messenger::ExpectStart(Endpoint& endpoint)
{
    ExpectStart();
    ++GetActivity(endpoint).pending;
    endpoint.m_isExpected = true;
}

void
Messenger::Start(Endpoint& endpoint)
{
    --m_timers;
    GetActivity(endpoint).pending -= std::exchange(endpoint.m_isExpected, false) ? 1 : 0;
    Handle(&endpoint, [&] { Wake(endpoint); });
}

void
Messenger::SetTimer(Endpoint& endpoint, Ticks time, uint32_t token)
{
    if (time <= m_now)
    {
        Complete(endpoint, token);
        return;
    }
    Schedule(endpoint, time - m_now, [this, &endpoint, token] { Complete(endpoint, token); });
}

void
Messenger::Send(const Message& message, uint32_t token)
{
    const auto slot = m_journeys.Take();
    auto& journey = m_journeys[slot];
    journey.message = message;
    journey.message.start = m_now;
    journey.sendToken = token;
    ++GetActivity(*message.source).journeys;
    if (message.protocol != MessageProtocol::SIGNAL)
    {
        message.source->bytesSent += message.bytes;
        m_observer.NotifyOffered(journey.message);
    }
    if (message.protocol != MessageProtocol::FLOW)
    {
        const auto [coming, isFirst] =
            message.destination->m_coming.try_emplace(message.source->rank, slot, slot);
        if (!isFirst)
        {
            m_journeys[coming->second.second].next = slot;
            coming->second.second = slot;
        }
    }
    Launch(slot, message.protocol == MessageProtocol::RENDEZVOUS ? Stage::ASKING : Stage::MOVING);
}

void
Messenger::Receive(Endpoint& endpoint, const Envelope& envelope, uint32_t token)
{
    const auto slot = endpoint.matcher.AddReceive(envelope, token);
    if (slot != NO_SLOT)
    {
        m_journeys[slot].receiveToken = token;
        Proceed(slot);
    }
}

void
Messenger::Probe(Endpoint& endpoint, const Envelope& envelope, uint32_t token)
{
    if (endpoint.matcher.AddProbe(envelope, token))
    {
        Complete(endpoint, token);
    }
}

void
Messenger::Cancel(Endpoint& endpoint, const Envelope& envelope, uint32_t token)
{
    if (endpoint.matcher.Cancel(envelope, token))
    {
        Complete(endpoint, token);
    }
}

void
Messenger::Launch(uint32_t slot, Stage stage)
{
    m_journeys[slot].stage = stage;
    const auto& message = m_journeys[slot].message;
    const auto bytes = stage == Stage::MOVING ? message.bytes : 0;
    auto from = message.source->host;
    auto to = message.destination->host;
    const bool isSignal = message.protocol == MessageProtocol::SIGNAL;
    if (from != to && !isSignal)
    {
        if (stage == Stage::ANSWERING)
        {
            std::swap(from, to);
        }
        m_waitingSince = m_transfers++ == 0 ? m_now : m_waitingSince;
        ++message.source->m_activity->pending;
        const auto& sender = *message.source;
        const bool isFlow = sender.sendsFlows && message.protocol == MessageProtocol::FLOW;
        m_carrier.Carry(
            {++m_serial << 32 | slot, from, to, bytes, sender.priority, sender.listedJob, isFlow});
        return;
    }
    const auto copy = [this, slot] {
        Leave(slot);
        Land(slot);
    };
    const auto& cost = message.source->localCost;
    if (const auto delay = cost.delay + cost.clock(bytes); delay > 0 && !isSignal)
    {
        Schedule(*message.source, delay, copy);
        return;
    }
    copy();
}

void
Messenger::Leave(uint32_t slot)
{
    const auto& journey = m_journeys[slot];
    if (journey.stage == Stage::MOVING && journey.message.protocol != MessageProtocol::FLOW)
    {
        Complete(*journey.message.source, journey.sendToken);
    }
}

void
Messenger::Land(uint32_t slot)
{
    auto& journey = m_journeys[slot];
    const auto& message = journey.message;
    if (journey.stage == Stage::ANSWERING)
    {
        Launch(slot, Stage::MOVING);
        return;
    }
    journey.stage = journey.stage == Stage::ASKING ? Stage::ASKED : Stage::ARRIVED;
    if (journey.stage == Stage::ARRIVED && message.protocol != MessageProtocol::SIGNAL)
    {
        message.destination->bytesReceived += message.bytes;
        m_observer.NotifyArrived(message);
    }
    if (message.protocol == MessageProtocol::FLOW)
    {
        Complete(*message.source, journey.sendToken);
        Release(slot);
        return;
    }
    Announce(slot);
    Proceed(slot);
}

void
Messenger::Announce(uint32_t slot)
{
    const auto& last = m_journeys[slot];
    if (last.isAnnounced)
    {
        return;
    }
    auto& receiver = *last.message.destination;
    const auto source = last.message.source->rank;
    const auto coming = receiver.m_coming.find(source);
    auto& first = coming->second.first;
    while (!last.isAnnounced)
    {
        auto& journey = m_journeys[first];
        const auto envelope = journey.GetEnvelope();
        journey.isAnnounced = true;
        journey.receiveToken = receiver.matcher.AddMessage(envelope, first);
        while (journey.receiveToken == NO_SLOT)
        {
            const auto probe = receiver.matcher.TakeProbe(envelope);
            if (probe == NO_SLOT)
            {
                break;
            }
            Complete(receiver, probe);
        }
        first = journey.next;
    }
    if (first == NO_SLOT)
    {
        receiver.m_coming.erase(coming);
    }
}

void
Messenger::Proceed(uint32_t slot)
{
    const auto& journey = m_journeys[slot];
    const auto& receiver = *journey.message.destination;
    const bool isMatched = journey.receiveToken != NO_SLOT;
    if (journey.stage == Stage::ASKED &&
        (isMatched ||
         (receiver.m_answersEarly && receiver.matcher.IsPassedOver(journey.GetEnvelope()))))
    {
        Launch(slot, Stage::ANSWERING);
    }
    else if (journey.stage == Stage::ARRIVED && isMatched)
    {
        journey.message.destination->latestSend = journey.message.start;
        Complete(*journey.message.destination, journey.receiveToken);
        Release(slot);
    }
}

Envelope
Messenger::Journey::GetEnvelope() const
{
    return {message.context, static_cast<int32_t>(message.source->rank), message.tag};
}

bool
Messenger::IsStill() const
{
    return m_transfers == 0 && m_timers == 0;
}

bool
Messenger::Mend(const Endpoint::Activity& job)
{
    bool mended = false;
    for (uint32_t slot = 0; slot < m_journeys.GetCount(); ++slot)
    {
        const auto& journey = m_journeys[slot];
        if (!journey.isAnnounced || journey.receiveToken != NO_SLOT ||
            journey.message.source->m_activity != &job)
        {
            continue;
        }
        auto& receiver = *journey.message.destination;
        if (const auto match = receiver.matcher.Exchange(journey.GetEnvelope()))
        {
            m_journeys[match->first].receiveToken = match->second;
            Proceed(match->first);
            mended = true;
        }
        else if (journey.stage == Stage::ASKED &&
                 receiver.matcher.IsPassedOver(journey.GetEnvelope()))
        {
            // For good, or a master would stop all its workers again at each task.
            receiver.m_answersEarly = true;
            Proceed(slot);
            mended = true;
        }
    }
    NS_LOG_INFO("a job stands still, which is " << (mended ? "mended" : "not a wildcard's doing"));
    m_hasMended |= mended;
    return mended;
}

bool
Messenger::HasMended() const
{
    return m_hasMended;
}

std::optional<Ticks>
Messenger::GetWaitingSince() const
{
    return m_transfers > 0 ? std::optional(m_waitingSince) : std::nullopt;
}

std::string
Messenger::AskOfTransfers(const std::function<std::string(uint32_t, uint32_t)>& ask) const
{
    std::string answer;
    for (uint32_t slot = 0; slot < m_journeys.GetCount() && answer.empty(); ++slot)
    {
        const auto& message = m_journeys[slot].message;
        const auto stage = m_journeys[slot].stage;
        if (message.source && message.source->host != message.destination->host &&
            stage != Stage::ASKED && stage != Stage::ARRIVED)
        {
            const auto from = message.source->host;
            const auto to = message.destination->host;
            answer = stage == Stage::ANSWERING ? ask(to, from) : ask(from, to);
        }
    }
    return answer;
}

uint64_t
Messenger::CountTransfers() const
{
    return m_transfers;
}

Ticks
Messenger::GetLastActivity() const
{
    return m_now;
}

void
Messenger::NotifySent(uint64_t id)
{
    Handle(nullptr, [&] { Leave(static_cast<uint32_t>(id)); });
}

void
Messenger::NotifyDelivered(uint64_t id)
{
    const auto slot = static_cast<uint32_t>(id);
    const auto* sender = m_journeys[slot].message.source;
    --m_transfers;
    --sender->m_activity->pending;
    Handle(sender, [&] {
        m_waitingSince = m_now;
        Land(slot);
    });
}

void
Messenger::NotifyProgress(uint64_t bytes)
{
    m_observer.NotifyProgress(bytes);
}

void
Messenger::NotifyFailure(const std::string& reason)
{
    m_observer.NotifyFailure(reason);
}

} // namespace ns3::photonic
