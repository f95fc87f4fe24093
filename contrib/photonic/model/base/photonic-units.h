// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_UNITS_H
#define PHOTONIC_UNITS_H

#include "ns3/data-rate.h"
#include "ns3/nstime.h"

#include <cmath>
#include <cstdint>

namespace ns3::photonic
{

/// A time as a count of the simulator's steps, for code that runs for every frame.
using Ticks = int64_t;

/**
 * Make the simulator count picoseconds. Call it first in main(): ns-3 does not convert events
 * that are already scheduled, and aborts if a simulation has run. A second call does nothing.
 */
void UsePicoseconds();

/// Say once, on standard error, what a clock coarser than picoseconds costs.
void WarnUnlessPicoseconds();

/// Turns bytes into time at a rate. DataRate::CalculateBytesTxTime is slow and overflows at 512
/// MiB.
class WireClock
{
  public:
    WireClock() = default;

    /// @param rate the rate, above zero
    explicit WireClock(DataRate rate)
        : m_ticksPerByte(8.0 * static_cast<double>(Seconds(1).GetTimeStep()) /
                         static_cast<double>(rate.GetBitRate()))
    {
    }

    /// @return the time that the bytes take, to the nearest step
    Ticks operator()(uint64_t bytes) const
    {
        return static_cast<Ticks>(static_cast<double>(bytes) * m_ticksPerByte + 0.5);
    }

  private:
    double m_ticksPerByte{0}; ///< The time of one byte.
};

/// @return a well-mixed hash of a number (the finaliser of SplitMix64)
constexpr uint64_t
Mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/// A generator for choices made per packet, where an ns-3 stream would cost too much.
class FastRandom
{
  public:
    FastRandom() = default;

    /// @param seed where it starts
    explicit FastRandom(uint64_t seed)
        : m_state(seed)
    {
    }

    /// Seed it from one of ns-3's streams, so that it follows the seed and run number.
    void SetStream(int64_t stream);

    /// @return 64 random bits
    uint64_t Next()
    {
        return Mix(m_state += 0x9e3779b97f4a7c15);
    }

    /// @return a number from 0 to count - 1
    uint32_t Below(uint32_t count)
    {
        return (Next() >> 32) * count >> 32;
    }

    /// @return a number in [0, 1)
    double Uniform()
    {
        return static_cast<double>(Next() >> 11) * 0x1p-53;
    }

  private:
    uint64_t m_state{0}; ///< The counter that is hashed.
};

} // namespace ns3::photonic

#endif // PHOTONIC_UNITS_H
