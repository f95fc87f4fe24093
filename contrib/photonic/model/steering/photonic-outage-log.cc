// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-outage-log.h"

#include "ns3/simulator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::photonic
{

namespace
{

/// A lost acknowledgement stalls the flow in the other direction, so the pair has no order.
uint64_t
GetPairKey(uint32_t a, uint32_t b)
{
    return uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

double
ToSecondsIfReached(Time time)
{
    return time.IsStrictlyNegative() ? std::nan("") : ToSeconds(time);
}

} // namespace

Reconfiguration&
OutageLog::Open()
{
    if (IsOverLimit())
    {
        const auto& last = m_records.back();
        ++m_forgottenCount;
        m_forgottenCircuits += last.circuits;
        m_forgottenOutage += last.end - last.start;
        m_forgotten.longestStall = Max(m_forgotten.longestStall, last.longestStall);
        for (const auto flow : m_lastHits)
        {
            m_cause[flow] = &m_forgotten;
        }
        m_records.pop_back();
    }
    m_lastHits.clear();
    m_hasFailed = false;
    auto& record = m_records.emplace_back();
    record.start = record.end = Time::Min();
    return record;
}

const std::deque<Reconfiguration>&
OutageLog::GetRecords() const
{
    return m_records;
}

void
OutageLog::SetLimit(uint64_t limit)
{
    m_limit = limit;
}

bool
OutageLog::IsOverLimit() const
{
    return m_records.size() > m_limit;
}

void
OutageLog::NotifyFailure()
{
    m_hasFailed = true;
}

Time
OutageLog::GetMinRto() const
{
    return m_minRto;
}

bool
OutageLog::HasSeenOutage() const
{
    return !m_records.empty();
}

void
OutageLog::NotifyMinRto(Time minRto)
{
    m_minRto = minRto;
}

void
OutageLog::NotifyHit(uint32_t source, uint32_t destination, Effect effect)
{
    // A user may also take a port down by hand.
    if (m_records.empty())
    {
        return;
    }
    auto& record = m_records.back();
    if (m_hasFailed && !record.end.IsStrictlyNegative())
    {
        m_cause.erase(GetPairKey(source, destination));
        return;
    }
    record.framesLost += effect == Effect::LOST ? 1 : 0;
    record.framesOverflowed += effect == Effect::OVERFLOWED ? 1 : 0;
    if (std::exchange(m_cause[GetPairKey(source, destination)], &record) != &record)
    {
        ++record.flowsHit;
        m_lastHits.push_back(GetPairKey(source, destination));
    }
}

Reconfiguration*
OutageLog::FindCause(uint32_t source, uint32_t destination) const
{
    const auto found =
        m_cause.empty() ? m_cause.end() : m_cause.find(GetPairKey(source, destination));
    return found == m_cause.end() ? nullptr : found->second;
}

void
OutageLog::NotifyTimeout(uint32_t source, uint32_t destination)
{
    if (auto* record = FindCause(source, destination))
    {
        ++record->timeouts;
    }
}

void
OutageLog::NotifyProgress(uint32_t source, uint32_t destination, Time waitingSince)
{
    if (auto* record = FindCause(source, destination))
    {
        record->longestStall = Max(record->longestStall, Simulator::Now() - waitingSince);
    }
}

void
OutageLog::Report(Results& results) const
{
    uint64_t circuits = m_forgottenCircuits;
    Time outage = m_forgottenOutage;
    Time longestStall = m_forgotten.longestStall;
    uint64_t number = 0;
    for (const auto& record : m_records)
    {
        circuits += record.circuits;
        outage += (record.end.IsStrictlyNegative() ? Simulator::Now() : record.end) - record.start;
        longestStall = Max(longestStall, record.longestStall);
        if (auto* table = results.GetTable("reconfigurations"); table && number < m_limit)
        {
            table->Add(number++,
                       record.requested,
                       record.start,
                       ToSecondsIfReached(record.end),
                       record.computing,
                       record.control,
                       record.draining,
                       record.switching,
                       record.polling,
                       record.rules,
                       record.stages,
                       record.circuits,
                       record.framesLost,
                       record.framesOverflowed,
                       record.flowsHit,
                       record.timeouts,
                       record.longestStall,
                       record.relocking);
        }
    }
    auto& summary = results.GetSummary();
    summary["reconfigurations"] = m_records.size() + m_forgottenCount;
    summary["circuits_changed"] = circuits;
    summary["outage_time_s"] = outage;
    summary["longest_stall_s"] = longestStall;
}

} // namespace ns3::photonic
