// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-demand.h"

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

Demand::Demand(uint32_t pods, uint32_t racksPerPod, uint32_t hostsPerRack)
    : m_pods(pods),
      m_racksPerPod(racksPerPod),
      m_hostsPerRack(hostsPerRack),
      m_bytes(size_t{pods} * racksPerPod * pods)
{
}

void
Demand::Add(uint32_t source, uint32_t destination, double bytes)
{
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
    Advance();
    m_counting.Add(source, destination, bytes);
}

const Demand&
DemandMeter::Read()
{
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
    if (late >= m_window)
    {
        m_last.Clear();
    }
    m_windowEnd += (late / m_window + 1) * m_window;
}

} // namespace ns3::photonic
