// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TICKER_H
#define PHOTONIC_TICKER_H

#include "ns3/event-id.h"
#include "ns3/photonic-units.h"

#include <functional>
#include <optional>

namespace ns3::photonic
{

/**
 * The ticks of the periodic trigger. After a tick it sleeps, at no cost, until it is told that
 * another can be of use. That one comes when it would have come had none been left out.
 */
class Ticker
{
  public:
    /**
     * @param period between ticks; read at each, so it has to outlive this, as the next two have
     * @param jitter each period is longer by a random time up to this
     * @param random draws that time
     * @param tick what a tick calls
     */
    Ticker(const Time& period, const Time& jitter, FastRandom& random, std::function<void()> tick);

    /// Have the next tick come.
    void Wake();
    /// Have the first tick come that is not before a time, unless an earlier one will.
    void WakeAt(Time time);
    /// @return whether a tick will come without another call of Wake
    bool IsAwake() const;
    /// Cancel all ticks for good.
    void Stop();

  private:
    const Time& m_period;
    const Time& m_jitter;
    FastRandom& m_random;
    std::function<void()> m_tick;
    Ticks m_last;    ///< The latest tick, or the start.
    EventId m_next;  ///< The next tick, while it is awake.
    EventId m_alarm; ///< See WakeAt.
    bool m_isStopped{false};
};

} // namespace ns3::photonic

#endif // PHOTONIC_TICKER_H
