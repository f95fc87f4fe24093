// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ticker.h"

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

Ticker::Ticker(const Time& period,
               const Time& jitter,
               FastRandom& random,
               std::function<void()> tick)
    : m_period(period),
      m_jitter(jitter),
      m_random(random),
      m_tick(std::move(tick)),
      m_last(Simulator::Now().GetTimeStep())
{
}

void
Ticker::Wake()
{
    if (m_isStopped || m_next.IsPending())
    {
        return;
    }
    m_alarm.Cancel();
    // After so many random periods their phase is lost, and the rest need not be drawn.
    constexpr Ticks MOST_DRAWS = 100'000;
    const Ticks now = Simulator::Now().GetTimeStep();
    const Ticks period = m_period.GetTimeStep();
    const Ticks jitter = m_jitter.GetTimeStep();
    const Ticks mean = period + jitter / 2;
    const Ticks missed = (now - m_last - 1) / mean;
    m_last += std::max<Ticks>(missed - (jitter == 0 ? 0 : MOST_DRAWS), 0) * mean;
    do
    {
        m_last += period + static_cast<Ticks>(m_random.Uniform() * static_cast<double>(jitter));
    } while (m_last < now);
    m_next = Simulator::Schedule(TimeStep(m_last - now), [this] { m_tick(); });
}

void
Ticker::WakeAt(Time time)
{
    m_alarm.Cancel();
    m_alarm = Simulator::Schedule(Max(time - Simulator::Now(), Time()), &Ticker::Wake, this);
}

bool
Ticker::IsAwake() const
{
    return m_next.IsPending() || m_alarm.IsPending();
}

void
Ticker::Stop()
{
    m_isStopped = true;
    m_next.Cancel();
    m_alarm.Cancel();
}

} // namespace ns3::photonic
