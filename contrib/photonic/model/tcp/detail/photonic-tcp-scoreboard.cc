// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-scoreboard.h"

#include <algorithm>
#include <ranges>

namespace ns3::photonic
{

using enum Scoreboard::Record::State;

void
Scoreboard::SampleRates()
{
    m_sampler = std::make_unique<RateSampler>();
}

void
Scoreboard::Add(uint64_t end, uint32_t length, Ticks now)
{
    if (m_sampler)
    {
        m_sampler->NotifySent(GetSize(), now, GetSize() == 0);
    }
    m_records.Push({end, now, 0, static_cast<uint16_t>(length), IN_FLIGHT, false});
    m_inFlight += length;
}

Scoreboard::Repairs&
Scoreboard::GetRepairs()
{
    if (!m_repairs)
    {
        m_repairs = std::make_unique<Repairs>();
    }
    return *m_repairs;
}

Scoreboard::Record*
Scoreboard::Find(uint64_t number) const
{
    return number < m_first ? nullptr : &m_records[number - m_first];
}

const Scoreboard::Record&
Scoreboard::GetFirstLost()
{
    for (auto& lost = m_repairs->lost;; lost.pop())
    {
        if (const auto* record = Find(lost.top()); record && record->state == LOST)
        {
            return *record;
        }
    }
}

void
Scoreboard::ResendFirstLost(Ticks now)
{
    GetFirstLost();
    Resend(m_repairs->lost.top() - m_first, now);
}

const Scoreboard::Record&
Scoreboard::ResendNewest(Ticks now)
{
    uint32_t place = GetSize() - 1;
    while (place > 0 && m_records[place].state == SACKED)
    {
        --place;
    }
    Resend(place, now);
    return m_records[place];
}

void
Scoreboard::Resend(uint32_t place, Ticks now)
{
    auto& record = m_records[place];
    if (record.state == SACKED)
    {
        return;
    }
    if (record.state == LOST)
    {
        m_lost -= record.length;
        m_inFlight += record.length;
    }
    record.state = IN_FLIGHT;
    record.isResent = true;
    record.sentAt = now;
    GetRepairs().repeats.Push({m_first + place, now});
    if (m_sampler)
    {
        m_sampler->NotifySent(place, now, false);
    }
}

void
Scoreboard::Deliver(uint32_t place, bool isAmbiguous, Delivery& delivery)
{
    const auto& record = m_records[place];
    (record.state == LOST ? m_lost : m_inFlight) -= record.length;
    delivery.bytes += record.length;
    ++delivery.segments;
    if (m_sampler)
    {
        m_sampler->NotifyDelivered(place, record.length, record.sentAt, delivery.now);
    }
    if (!record.isResent)
    {
        delivery.firstSentAt = delivery.firstSentAt < 0 ? record.sentAt : delivery.firstSentAt;
        delivery.firstOriginalEnd = std::min(delivery.firstOriginalEnd, record.end);
        m_hasSeenReordering = m_hasSeenReordering || record.end < m_highestEnd;
    }
    const Ticks roundTrip = delivery.now - record.sentAt;
    if (record.isResent && (isAmbiguous || roundTrip < delivery.leastRoundTrip))
    {
        return;
    }
    if (!IsOvertaken(record))
    {
        m_newestSentAt = record.sentAt;
        m_newestEnd = record.end;
    }
    // As in Linux, what arrives in order has the last word, though its answer may have been lost.
    if (!delivery.hasAdvanced)
    {
        m_lastRoundTrip = roundTrip;
    }
}

void
Scoreboard::Acknowledge(uint64_t ack, Delivery& delivery)
{
    while (!m_records.IsEmpty() && m_records[0].end <= ack)
    {
        delivery.passesResent = delivery.passesResent || m_records[0].isResent;
        if (m_records[0].state == SACKED)
        {
            --m_sacked;
        }
        else
        {
            Deliver(0, delivery.mayAnswerOriginal, delivery);
        }
        m_records.Pop();
        ++m_first;
        m_judged -= m_judged > 0;
        if (m_sampler)
        {
            m_sampler->ForgetOldest();
        }
    }
    delivery.hasAdvanced = delivery.segments > 0;
    m_highestEnd = std::max(m_highestEnd, ack);
    // A peer whose buffer was full may have taken a part of a segment.
    if (!m_records.IsEmpty() && m_records[0].end - m_records[0].length < ack &&
        m_records[0].state != SACKED)
    {
        auto& record = m_records[0];
        const auto taken = static_cast<uint16_t>(ack - (record.end - record.length));
        (record.state == LOST ? m_lost : m_inFlight) -= taken;
        record.length -= taken;
        delivery.bytes += taken;
    }
}

void
Scoreboard::Sack(uint64_t begin, uint64_t end, Delivery& delivery)
{
    const auto places = std::views::iota(0U, GetSize());
    const auto isBefore = [&](uint32_t at) {
        return m_records[at].end - m_records[at].length < begin;
    };
    const auto first =
        static_cast<uint32_t>(std::ranges::partition_point(places, isBefore) - places.begin());
    uint32_t place = first;
    while (place < GetSize() && m_records[place].end <= end)
    {
        auto& record = m_records[place];
        if (record.state != SACKED)
        {
            Deliver(place, false, delivery);
            m_highestEnd = std::max(m_highestEnd, record.end);
            record.state = SACKED;
            record.run = 1;
            ++m_sacked;
        }
        place += record.run;
    }
    if (place > first)
    {
        m_records[first].run = place - first;
    }
}

bool
Scoreboard::IsOvertaken(const Record& record) const
{
    return std::pair(record.sentAt, record.end) < std::pair(m_newestSentAt, m_newestEnd);
}

void
Scoreboard::Lose(uint32_t place)
{
    auto& record = m_records[place];
    record.state = LOST;
    m_inFlight -= record.length;
    m_lost += record.length;
    GetRepairs().lost.push(m_first + place);
}

Ticks
Scoreboard::DetectLosses(Ticks now, Ticks reorderWindow)
{
    Ticks wait = 0;
    // Returns whether the segment is dealt with. If not, neither is any that left after it.
    const auto judge = [&](uint32_t place) {
        const auto& record = m_records[place];
        if (!IsOvertaken(record))
        {
            return false;
        }
        const Ticks left = record.sentAt + m_lastRoundTrip + reorderWindow - now;
        if (left > 0)
        {
            wait = std::max(wait, left);
            return false;
        }
        Lose(place);
        return true;
    };
    while (m_judged < GetSize() && (m_records[m_judged].state != IN_FLIGHT ||
                                    m_records[m_judged].isResent || judge(m_judged)))
    {
        ++m_judged;
    }
    if (!m_repairs)
    {
        return wait;
    }
    for (auto& repeats = m_repairs->repeats; !repeats.IsEmpty(); repeats.Pop())
    {
        const auto [number, sentAt] = repeats[0];
        const auto* record = Find(number);
        if (record && record->state == IN_FLIGHT && record->sentAt == sentAt &&
            !judge(number - m_first))
        {
            return wait;
        }
    }
    if (m_lost == 0)
    {
        m_repairs.reset();
    }
    return wait;
}

void
Scoreboard::LoseOldest()
{
    if (!m_records.IsEmpty() && m_records[0].state == IN_FLIGHT && !m_records[0].isResent)
    {
        Lose(0);
    }
}

void
Scoreboard::LoseOverdue(Ticks now, Ticks reorderWindow)
{
    // A peer that has acknowledged the oldest segment only selectively has thrown data away.
    const bool hasReneged = m_records[0].state == SACKED;
    for (uint32_t place = 0; place < GetSize(); ++place)
    {
        auto& record = m_records[place];
        if (hasReneged && record.state == SACKED)
        {
            record.state = IN_FLIGHT;
            m_inFlight += record.length;
            --m_sacked;
        }
        if (record.state == IN_FLIGHT &&
            (place == 0 || hasReneged || record.sentAt + m_lastRoundTrip + reorderWindow <= now))
        {
            Lose(place);
        }
    }
}

void
Scoreboard::UnmarkLost()
{
    if (m_lost == 0)
    {
        return;
    }
    std::vector<Repeat> repeats;
    for (uint32_t place = 0; place < GetSize(); ++place)
    {
        auto& record = m_records[place];
        record.state = record.state == LOST ? IN_FLIGHT : record.state;
        if (record.state == IN_FLIGHT && record.isResent)
        {
            repeats.push_back({m_first + place, record.sentAt});
        }
    }
    m_inFlight += std::exchange(m_lost, 0);
    m_judged = 0;
    *m_repairs = {};
    std::ranges::stable_sort(repeats, {}, &Repeat::sentAt);
    for (const auto& repeat : repeats)
    {
        m_repairs->repeats.Push(Repeat(repeat));
    }
}

void
Scoreboard::Release()
{
    m_records = {};
    m_repairs.reset();
}

} // namespace ns3::photonic
