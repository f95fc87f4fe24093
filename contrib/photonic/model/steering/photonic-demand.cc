// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-demand.h"

#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

Demand::Demand(uint32_t pods, uint32_t racksPerPod, uint32_t hostsPerRack)
    : m_pods(pods),
      m_racksPerPod(racksPerPod),
      m_hostsPerRack(hostsPerRack),
      m_bytes(size_t{pods} * racksPerPod * pods)
{
}

Demand::Demand(uint32_t pods, IntTable podsOfHost)
    : Demand(pods, 1, 1)
{
    m_podsOfHost = std::make_shared<const IntTable>(std::move(podsOfHost));
}

void
Demand::Add(uint32_t source, uint32_t destination, double bytes)
{
    if (m_podsOfHost)
    {
        if (std::max(source, destination) >= m_podsOfHost->size())
        {
            return;
        }
        const auto& senders = (*m_podsOfHost)[source];
        const auto& receivers = (*m_podsOfHost)[destination];
        for (const auto from : senders)
        {
            for (const auto to : receivers)
            {
                m_bytes[size_t{from} * m_pods + to] +=
                    from == to ? 0 : bytes / static_cast<double>(senders.size() * receivers.size());
            }
        }
        return;
    }
    const uint32_t from = source / m_hostsPerRack;
    const uint32_t to = destination / m_hostsPerRack;
    if (from != to && std::max(from, to) < m_pods * m_racksPerPod)
    {
        m_bytes[size_t{from} * m_pods + to / m_racksPerPod] += bytes;
    }
}

Demand&
Demand::operator+=(const Demand& other)
{
    std::ranges::transform(m_bytes, other.m_bytes, m_bytes.begin(), std::plus());
    return *this;
}

std::optional<uint32_t>
Demand::GetPodOf(uint32_t host) const
{
    if (m_podsOfHost)
    {
        const auto& pods = m_podsOfHost->at(host);
        return pods.empty() ? std::nullopt : std::optional(pods[0]);
    }
    return m_pods == 0 ? std::nullopt : std::optional(host / m_hostsPerRack / m_racksPerPod);
}

void
Demand::Clear()
{
    std::ranges::fill(m_bytes, 0);
}

void
Demand::Fill(SteeringProblem& problem) const
{
    problem.demand = problem.MakeMatrix();
    problem.demandByTor.assign(m_racksPerPod, problem.demand);
    for (uint32_t rack = 0; rack < m_pods * m_racksPerPod; ++rack)
    {
        for (uint32_t to = 0; to < m_pods; ++to)
        {
            const double bytes = m_bytes[size_t{rack} * m_pods + to];
            problem.demand[rack / m_racksPerPod][to] += bytes;
            problem.demandByTor[rack % m_racksPerPod][rack / m_racksPerPod][to] = bytes;
        }
    }
}

DemandMeter::DemandMeter(const Demand& empty, Time window)
    : m_counting(empty),
      m_last(empty),
      m_window(std::max<Ticks>(window.GetTimeStep(), 1)),
      m_windowEnd(m_window)
{
}

void
DemandMeter::Count(uint32_t source, uint32_t destination, uint32_t bytes)
{
    NoteTraffic();
    m_counting.Add(source, destination, bytes);
}

void
DemandMeter::CountSince(uint32_t source, uint32_t destination, double bytes, Ticks since)
{
    NoteTraffic();
    const Ticks now = Simulator::Now().GetTimeStep();
    const Ticks opened = m_windowEnd - m_window;
    if (since >= opened)
    {
        m_counting.Add(source, destination, bytes);
        return;
    }
    const double perTick = bytes / static_cast<double>(now - since);
    m_counting.Add(source, destination, perTick * static_cast<double>(now - opened));
    m_last.Add(source,
               destination,
               perTick * static_cast<double>(std::min(opened - since, m_window)));
    m_hadCounted = true;
}

void
DemandMeter::SetFlush(std::function<void()> flush)
{
    m_flush = std::move(flush);
}

void
DemandMeter::SetTrafficCallback(std::function<void()> callback)
{
    m_onTraffic = std::move(callback);
}

std::optional<Time>
DemandMeter::GetNextChange() const
{
    return m_hasCounted || m_hadCounted ? std::optional(TimeStep(m_windowEnd)) : std::nullopt;
}

void
DemandMeter::NoteTraffic()
{
    Advance();
    if (!std::exchange(m_hasCounted, true) && m_onTraffic)
    {
        m_onTraffic();
    }
}

const Demand&
DemandMeter::Read()
{
    if (m_flush)
    {
        m_flush();
    }
    Advance();
    return m_last;
}

void
DemandMeter::Advance()
{
    const Ticks late = Simulator::Now().GetTimeStep() - m_windowEnd;
    if (late < 0)
    {
        return;
    }
    std::swap(m_last, m_counting);
    m_counting.Clear();
    m_hadCounted = std::exchange(m_hasCounted, false) && late < m_window;
    if (late >= m_window)
    {
        m_last.Clear();
    }
    m_windowEnd += (late / m_window + 1) * m_window;
}

} // namespace ns3::photonic
