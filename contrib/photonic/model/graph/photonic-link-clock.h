// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LINK_CLOCK_H
#define PHOTONIC_LINK_CLOCK_H

#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/**
 * The time that one packet after another takes on a link. Each is rounded to the simulator's
 * step, and what was rounded is carried to the next, so that the link never beats its rate.
 */
class LinkClock
{
  public:
    /// @param rate the link's rate from now on, above zero
    void SetRate(DataRate rate)
    {
        m_ticksPerByte = 8.0 * static_cast<double>(Seconds(1).GetTimeStep()) /
                         static_cast<double>(rate.GetBitRate());
    }

    /// @return the time of the next packet
    Ticks Send(uint64_t bytes)
    {
        const double exact = static_cast<double>(bytes) * m_ticksPerByte + m_carry;
        const auto ticks = static_cast<Ticks>(exact);
        m_carry = exact - static_cast<double>(ticks);
        return ticks;
    }

    /// @return the longest that the next packet of so many bytes can take
    Ticks Measure(uint64_t bytes) const
    {
        return static_cast<Ticks>(static_cast<double>(bytes) * m_ticksPerByte + NEARLY_ONE);
    }

  private:
    /// Rounds up, but leaves alone a whole number with a floating-point error.
    static constexpr double NEARLY_ONE = 1 - 0x1p-10;

    double m_ticksPerByte{0};   ///< The time of one byte.
    double m_carry{NEARLY_ONE}; ///< The part of a step that has been sent and not charged.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LINK_CLOCK_H
