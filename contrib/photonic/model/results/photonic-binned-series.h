// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BINNED_SERIES_H
#define PHOTONIC_BINNED_SERIES_H

#include "ns3/photonic-units.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Amounts over time for several series, in fixed memory and without events: when a run outgrows
 * the bins, neighbours are merged and their width doubles.
 */
class BinnedSeries
{
  public:
    static constexpr uint32_t BINS = 512; ///< The most bins that a series has.

    /// @param count the number of series
    explicit BinnedSeries(uint32_t count);

    /// Spread an amount evenly over the time from begin to end.
    void Add(uint32_t series, Ticks begin, Ticks end, double amount)
    {
        const auto bin = static_cast<uint64_t>(begin) >> m_shift;
        if (bin < BINS && static_cast<uint64_t>(end) >> m_shift == bin)
        {
            m_amounts[bin * m_count + series] += amount;
            return;
        }
        Spread(series, begin, end, amount);
    }

    /// A stretch of time.
    struct Bin
    {
        uint32_t number; ///< For Get.
        Time start;      ///< Where it begins.
        Time width;      ///< The same for all but the last.
    };

    /// @return the bins up to an end, at which the last one stops
    std::vector<Bin> GetBins(Ticks end);
    /// @return the amount of a series in a bin
    double Get(uint32_t series, uint32_t bin) const;

  private:
    /// Widen the bins until they reach an end.
    void Cover(Ticks end);
    /// Add for an amount that does not fall within one bin.
    void Spread(uint32_t series, Ticks begin, Ticks end, double amount);

    uint32_t m_count;              ///< The number of series.
    uint32_t m_shift{0};           ///< The logarithm of a bin's width.
    std::vector<double> m_amounts; ///< By bin, then by series.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BINNED_SERIES_H
