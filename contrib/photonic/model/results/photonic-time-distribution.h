// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TIME_DISTRIBUTION_H
#define PHOTONIC_TIME_DISTRIBUTION_H

#include "ns3/photonic-json.h"
#include "ns3/photonic-units.h"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A distribution of times in bounded memory. The mean, the deviation and the maximum are exact,
 * and quantiles are within 0.4%. All are in seconds, and NaN while there are no times.
 */
class TimeDistribution
{
  public:
    /// Add a time, which is not negative.
    void Add(Ticks time)
    {
        const auto value = static_cast<double>(time);
        const int dropped = std::bit_width(static_cast<uint64_t>(time) >> (PRECISION + 1));
        const size_t bucket = (size_t(dropped) << PRECISION) + (time >> dropped);
        if (bucket - m_firstBucket >= m_buckets.size())
        {
            Reach(bucket);
        }
        ++m_buckets[bucket - m_firstBucket].count;
        m_buckets[bucket - m_firstBucket].sum += value;
        // Sums about the first value keep the variance accurate.
        m_origin = m_count++ == 0 ? value : m_origin;
        m_sum += value - m_origin;
        m_sumOfSquares += (value - m_origin) * (value - m_origin);
        m_max = std::max(m_max, time);
    }

    /// @return how many times there are
    uint64_t GetCount() const;
    /// @return their mean
    double GetMean() const;
    /// @return their standard deviation
    double GetDeviation() const;
    /// @return the least time that this share of them kept within
    double GetQuantile(double share) const;
    /// Write the keys NAME_mean_s, NAME_p50_s, NAME_p99_s and NAME_max_s.
    void Report(Json& summary, const std::string& name) const;

  private:
    static constexpr int PRECISION = 8; ///< A doubling of the time spans 2^PRECISION buckets.

    /// The times that agree in their leading bits.
    struct Bucket
    {
        uint64_t count{0}; ///< How many.
        double sum{0};     ///< Their sum.
    };

    /// Add buckets until this one is among them.
    void Reach(size_t bucket);

    std::vector<Bucket> m_buckets; ///< From the lowest that is used to the highest.
    size_t m_firstBucket{0};       ///< The number of the lowest.
    uint64_t m_count{0};           ///< Of all times.
    double m_origin{0};            ///< The first time.
    double m_sum{0};               ///< Of the times less the first.
    double m_sumOfSquares{0};      ///< Of the same.
    Ticks m_max{0};                ///< The longest.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TIME_DISTRIBUTION_H
