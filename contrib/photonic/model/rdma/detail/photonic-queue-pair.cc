// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-queue-pair.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicQueuePair");

namespace
{

/// Notifications of congestion overtake data, as on NVIDIA's cards.
constexpr uint8_t NOTIFICATION_PRIORITY = 6;

uint32_t
HashQueuePair(uint32_t from, uint32_t to, uint64_t number)
{
    return HashFlow(from,
                    to,
                    RocePacket::IP_PROTOCOL,
                    RocePacket::GetSourcePort(number),
                    RocePacket::UDP_PORT);
}

} // namespace

/// What selective repeat knows of the gaps.
struct RoceRequester::Repair
{
    RangeSet arrived;        ///< What has arrived beyond a gap.
    uint64_t next{0};        ///< The next packet that may need repeating.
    uint64_t lostUpTo{0};    ///< The gaps below this are losses.
    uint64_t suspectUpTo{0}; ///< Those below this will be, when the wait is over.
    Deadline<RoceRequester, &RoceRequester::EndSuspicion> wait; ///< See Suspect.
};

RoceRequester::RoceRequester(RoceConnection& connection,
                             HostInterface& host,
                             std::unique_ptr<RateControl> rate)
    : m_connection(connection),
      m_host(host),
      m_rate(std::move(rate)),
      m_flow(HashQueuePair(connection.source, connection.destination, connection.number))
{
}

RoceRequester::~RoceRequester()
{
    if (m_isWaiting)
    {
        m_host.Withdraw(this);
    }
}

bool
RoceRequester::IsIdle() const
{
    return m_writes.IsEmpty();
}

void
RoceRequester::Post(const Transfer& transfer)
{
    const auto& settings = m_connection.context.settings;
    const uint32_t size = settings.packetSize;
    auto& stream = m_connection.stream;
    stream.Add(transfer, settings.CountPackets(transfer.bytes) * size - transfer.bytes);
    m_writes.Push({stream.GetEnd() / size, transfer.bytes});
    Send();
}

void
RoceRequester::TakeTurn()
{
    m_isWaiting = false;
    Send();
}

RoceRequester::Repair&
RoceRequester::GetRepair()
{
    if (!m_repair)
    {
        m_repair = std::make_unique<Repair>();
    }
    return *m_repair;
}

bool
RoceRequester::HasRepeat()
{
    if (!m_repair || m_repair->next >= m_repair->lostUpTo)
    {
        return false;
    }
    m_repair->next = m_repair->arrived.FindGap(std::max(m_repair->next, m_acknowledged));
    return m_repair->next < m_repair->lostUpTo;
}

bool
RoceRequester::HasNext() const
{
    return !m_writes.IsEmpty() && m_next < m_writes[m_writes.GetSize() - 1].end &&
           m_next - m_acknowledged < m_connection.context.settings.window;
}

void
RoceRequester::Send()
{
    if (m_isWaiting || m_hasFailed || std::exchange(m_isSending, true))
    {
        return;
    }
    const Ticks now = Now().GetTimeStep();
    while (HasRepeat() || HasNext())
    {
        if (now < m_pacedUntil)
        {
            m_pacer.Set(this, m_pacedUntil);
            break;
        }
        if (!m_host.Admit(this, m_connection.priority))
        {
            m_isWaiting = true;
            break;
        }
        SendPacket(HasRepeat() ? m_repair->next++ : m_next++, now);
    }
    m_isSending = false;
}

const RoceRequester::Write&
RoceRequester::FindWrite(uint64_t sequence) const
{
    uint32_t first = 0;
    for (uint32_t last = m_writes.GetSize() - 1; first < last;)
    {
        const uint32_t middle = (first + last) / 2;
        sequence < m_writes[middle].end ? last = middle : first = middle + 1;
    }
    return m_writes[first];
}

void
RoceRequester::SendPacket(uint64_t sequence, Ticks now)
{
    auto& context = m_connection.context;
    const auto& settings = context.settings;
    const auto write = FindWrite(sequence);
    const uint64_t packets = settings.CountPackets(write.bytes);
    const uint64_t index = sequence - (write.end - packets);
    const bool isNew = sequence == m_highest;

    const auto packet = Create<RocePacket>(RocePacket::Kind::DATA, m_connection.number);
    packet->sequence = sequence;
    packet->sentAt = now;
    packet->isFirst = index == 0;
    packet->isLast = index + 1 == packets;
    packet->payload =
        std::min<uint64_t>(write.bytes - index * settings.packetSize, settings.packetSize);
    packet->writeBytes = std::min<uint64_t>(write.bytes, UINT32_MAX);
    packet->wantsAck = std::exchange(m_wantsAck, false) || packet->isLast ||
                       (index + 1) % settings.ackInterval == 0 ||
                       sequence + 1 - m_acknowledged == settings.window ||
                       (settings.isSelective && !isNew);
    if (packet->wantsAck)
    {
        m_askedUpTo = std::max(m_askedUpTo, sequence + 1);
        if (!m_timer.IsSet())
        {
            m_progressAt = now;
            StartTimer();
        }
    }

    const uint32_t wireBytes = EthernetDevice::GetWireBytes(packet->GetIpBytes());
    const auto hostRate = static_cast<double>(m_host.GetRate().GetBitRate());
    const double lineRate =
        settings.usesAllLinks ? hostRate : static_cast<double>(m_host.GetLinkRate().GetBitRate());
    const double rate = m_rate ? std::min(m_rate->GetRate(lineRate), lineRate) : lineRate;
    if (context.rates && std::abs(rate - m_recordedRate) > 0.01 * rate)
    {
        m_recordedRate = static_cast<float>(rate);
        context.rates->Add(TimeStep(now),
                           m_connection.source,
                           m_connection.destination,
                           m_connection.number >> 32,
                           rate);
    }
    // At the host's own rate its interface does the pacing, with one event for several packets.
    if (rate < hostRate)
    {
        m_pacedUntil =
            now + WireClock(DataRate(static_cast<uint64_t>(std::max(rate, 1e3))))(wireBytes);
    }
    if (m_rate)
    {
        m_rate->NotifySent(wireBytes);
    }
    m_highest += isNew ? 1 : 0;
    context.retransmissions += isNew ? 0 : 1;
    m_host.Send(packet,
                packet->GetIpBytes(),
                {m_connection.destination,
                 m_flow,
                 settings.isEcnCapable,
                 packet->payload,
                 m_connection.priority});
    m_pacedUntil = std::max(m_pacedUntil, now + m_host.GetHoldBack());
    if (isNew && packet->isLast)
    {
        m_connection.stream.NotifyWritten(m_highest * settings.packetSize, *context.listener);
    }
}

void
RoceRequester::Receive(const RocePacket& packet)
{
    if (packet.kind == RocePacket::Kind::NOTIFICATION)
    {
        if (m_rate)
        {
            m_rate->NotifyCongestion();
        }
        return;
    }
    if (packet.sequence > m_acknowledged)
    {
        if (m_rate)
        {
            m_rate->NotifyAck(packet.sequence - m_acknowledged, Now() - TimeStep(packet.sentAt));
        }
        Acknowledge(packet.sequence);
    }
    if (packet.kind == RocePacket::Kind::NAK && m_connection.context.settings.isSelective)
    {
        if (packet.runEnd > m_acknowledged)
        {
            GetRepair().arrived.Add(packet.runBegin, packet.runEnd);
            Suspect();
        }
    }
    else if (packet.kind == RocePacket::Kind::NAK && packet.sequence == m_acknowledged)
    {
        m_next = m_acknowledged;
        m_askedUpTo = 0;
        m_wantsAck = true;
        if (m_rate)
        {
            m_rate->NotifyLoss();
        }
    }
    Send();
}

void
RoceRequester::Acknowledge(uint64_t sequence)
{
    m_acknowledged = m_repair ? m_repair->arrived.Advance(sequence) : sequence;
    m_next = std::max(m_next, m_acknowledged);
    while (!m_writes.IsEmpty() && m_writes[0].end <= m_acknowledged)
    {
        m_writes.Pop();
    }
    if (m_writes.IsEmpty())
    {
        // Most of a large network's queue pairs are idle.
        m_writes = {};
        m_repair.reset();
        m_timer.Cancel();
    }
    m_timeouts = 0;
    m_progressAt = Now().GetTimeStep();
    m_askedUpTo > m_acknowledged ? StartTimer() : m_timer.Clear();
}

void
RoceRequester::Suspect()
{
    auto& repair = *m_repair;
    if (repair.wait.IsSet() || repair.arrived.GetEnd() <= repair.lostUpTo)
    {
        return;
    }
    repair.suspectUpTo = repair.arrived.GetEnd();
    const Ticks wait = m_connection.context.settings.reorderWait;
    wait > 0 ? repair.wait.Set(this, Now().GetTimeStep() + wait) : EndSuspicion();
}

void
RoceRequester::EndSuspicion()
{
    auto& repair = *m_repair;
    const uint64_t gap = repair.arrived.FindGap(std::max(repair.lostUpTo, m_acknowledged));
    if (m_rate && gap < repair.suspectUpTo)
    {
        m_rate->NotifyLoss();
    }
    repair.lostUpTo = std::max(repair.lostUpTo, repair.suspectUpTo);
    Suspect();
    Send();
}

void
RoceRequester::StartTimer()
{
    auto& context = m_connection.context;
    auto timeout = static_cast<double>(context.settings.ackTimeout);
    if (const auto first = static_cast<double>(context.settings.firstTimeout); first > 0)
    {
        const int doublings = static_cast<int>(std::min(m_timeouts, 64U));
        timeout = std::min(std::ldexp(first * (1 + context.random.Uniform()), doublings), timeout);
    }
    if (timeout > 0)
    {
        m_timer.Set(this, Now().GetTimeStep() + static_cast<Ticks>(timeout));
    }
}

void
RoceRequester::TimeOut()
{
    auto& context = m_connection.context;
    const auto& settings = context.settings;
    NS_LOG_INFO("The queue pair from host " << m_connection.source << " to host "
                                            << m_connection.destination << " times out at packet "
                                            << m_acknowledged);
    ++context.timeouts;
    if (context.stalls)
    {
        context.stalls->NotifyTimeout(m_connection.source, m_connection.destination);
    }
    // An adaptive timer tries more often, but for no longer than a fixed one.
    if (Now().GetTimeStep() - m_progressAt > settings.ackTimeout * settings.retries)
    {
        m_hasFailed = true;
        context.fail(m_connection.source, m_connection.destination, TimeStep(m_progressAt));
        return;
    }
    ++m_timeouts;
    if (settings.isSelective)
    {
        GetRepair().next = m_acknowledged;
        m_repair->lostUpTo = m_next;
    }
    else
    {
        m_next = m_acknowledged;
        m_askedUpTo = 0;
        m_wantsAck = true;
    }
    if (m_rate)
    {
        m_rate->NotifyLoss();
    }
    StartTimer();
    Send();
}

RoceResponder::RoceResponder(RoceConnection& connection, HostInterface& host)
    : m_connection(connection),
      m_host(host)
{
}

void
RoceResponder::Receive(const RocePacket& packet, bool isMarked)
{
    using enum RocePacket::Kind;
    auto& context = m_connection.context;
    if (isMarked && Now().GetTimeStep() >= m_quietUntil)
    {
        m_quietUntil = Now().GetTimeStep() + context.settings.notificationInterval;
        ++context.notifications;
        Answer(NOTIFICATION, packet);
    }
    if (packet.sequence > m_expected)
    {
        if (context.settings.isSelective)
        {
            Answer(NAK, packet, m_ahead.Add(packet.sequence, packet.sequence + 1));
        }
        else if (!std::exchange(m_hasSentNak, true))
        {
            Answer(NAK, packet);
        }
        return;
    }
    const bool isNew = packet.sequence == m_expected;
    if (isNew)
    {
        m_expected = m_ahead.Advance(m_expected + 1);
        m_hasSentNak = false;
    }
    if (packet.wantsAck || (isNew && m_expected > packet.sequence + 1))
    {
        Answer(ACK, packet);
    }
    if (isNew)
    {
        auto& stream = m_connection.stream;
        stream.ReportWait(context.stalls, m_connection.source, m_connection.destination);
        stream.NotifyRead(m_expected * context.settings.packetSize, *context.listener);
    }
}

void
RoceResponder::Answer(RocePacket::Kind kind, const RocePacket& cause, RangeSet::Range run)
{
    const auto packet = Create<RocePacket>(kind, m_connection.number);
    const bool isNotification = kind == RocePacket::Kind::NOTIFICATION;
    packet->sequence = isNotification ? 0 : m_expected;
    packet->runBegin = run.begin;
    packet->runEnd = run.end;
    packet->sentAt = cause.sentAt;
    m_connection.context.naks += kind == RocePacket::Kind::NAK ? 1 : 0;
    m_host.Send(packet,
                packet->GetIpBytes(),
                {m_connection.source,
                 HashQueuePair(m_connection.destination, m_connection.source, m_connection.number),
                 false,
                 0,
                 isNotification ? NOTIFICATION_PRIORITY : m_connection.priority});
}

} // namespace ns3::photonic
