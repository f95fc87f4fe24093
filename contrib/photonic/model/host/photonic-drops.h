// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DROPS_H
#define PHOTONIC_DROPS_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace ns3::photonic
{

/// Why a frame was lost.
enum class DropCause : uint8_t
{
    QUEUE,      ///< A queue was full.
    OUTAGE,     ///< Its link was down or dark.
    CORRUPTION, ///< It arrived with a bit error.
    NO_ROUTE,   ///< No host has its address.
    OVERSIZE,   ///< It was longer than the MTU.
    QUEUE_DISC, ///< A queue disc dropped it.
    COLLISION,  ///< Other light of its wavelength was in the same fibre.
    TUNING,     ///< Its laser or receiver was changing wavelength.
    WATCHDOG,   ///< Its queue had been paused for so long that the switch gave it up.
};

/// The name of each cause in the results.
inline constexpr std::array DROP_CAUSE_NAMES{"queue",
                                             "outage",
                                             "corruption",
                                             "no_route",
                                             "oversize",
                                             "queue_disc",
                                             "collision",
                                             "tuning",
                                             "watchdog"};

/// Frames lost, by cause.
struct DropCounts
{
    std::array<uint64_t, DROP_CAUSE_NAMES.size()> counts{}; ///< By cause.

    /// @return the count of one cause
    uint64_t& operator[](DropCause cause)
    {
        return counts[static_cast<std::size_t>(cause)];
    }

    /// @return the count of one cause
    uint64_t operator[](DropCause cause) const
    {
        return counts[static_cast<std::size_t>(cause)];
    }

    /// Add another's counts. @return this
    DropCounts& operator+=(const DropCounts& other)
    {
        for (std::size_t cause = 0; cause < counts.size(); ++cause)
        {
            counts[cause] += other.counts[cause];
        }
        return *this;
    }

    /// @return the count of all causes
    uint64_t GetTotal() const
    {
        uint64_t total = 0;
        for (const auto count : counts)
        {
            total += count;
        }
        return total;
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_DROPS_H
