// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_ROUND_TRIP_H
#define PHOTONIC_TCP_ROUND_TRIP_H

#include "ns3/photonic-units.h"

#include <algorithm>
#include <cstdlib>

namespace ns3::photonic
{

/**
 * A sender's estimate of the round-trip time (RFC 6298), as Linux applies it: the least timeout
 * bounds the margin over the round trip and not the sum, and the margin falls once per round trip.
 */
class RoundTrip
{
  public:
    /// Use a guess until the first sample.
    void Guess(Ticks time)
    {
        m_smoothed = m_last = time;
    }

    /// Take a sample. @param time the sample @param endsRound whether a round trip is complete
    void Add(Ticks time, bool endsRound)
    {
        m_last = time = std::max<Ticks>(time, 1);
        if (m_least == 0)
        {
            m_smoothed = m_least = time;
            m_deviation = time / 2;
            m_margin = m_peak = 2 * time;
            return;
        }
        m_least = std::min(m_least, time);
        const Ticks error = time - m_smoothed;
        const Ticks excess = std::abs(error) - m_deviation;
        m_smoothed += error / 8;
        // A round trip that gets shorter is little reason for a longer timeout.
        m_deviation += excess / (error < 0 && excess > 0 ? 32 : 4);
        m_peak = std::max(m_peak, 4 * m_deviation);
        m_margin = std::max(m_margin, m_peak);
        if (endsRound)
        {
            m_margin -= (m_margin - m_peak) / 4;
            m_peak = 0;
        }
    }

    /// @return the smoothed time; 0 if there is neither sample nor guess
    Ticks GetSmoothed() const
    {
        return m_smoothed;
    }

    /// @return the latest sample, likewise
    Ticks GetLast() const
    {
        return m_last;
    }

    /// @return the least sample, or 0
    Ticks GetLeast() const
    {
        return m_least;
    }

    /// @return the retransmission timeout before any back-off
    Ticks GetTimeout(Ticks minRto) const
    {
        return m_smoothed + std::max(m_margin, minRto);
    }

  private:
    Ticks m_smoothed{0};  ///< See GetSmoothed.
    Ticks m_last{0};      ///< See GetLast.
    Ticks m_least{0};     ///< See GetLeast.
    Ticks m_deviation{0}; ///< The smoothed distance of a sample from m_smoothed.
    Ticks m_peak{0};      ///< The most that four deviations have been in this round trip.
    Ticks m_margin{0};    ///< Follows m_peak up at once, and down slowly.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_ROUND_TRIP_H
