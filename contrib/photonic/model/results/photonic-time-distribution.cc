// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-time-distribution.h"

#include <cmath>

namespace ns3::photonic
{

namespace
{

double
InSeconds(double ticks)
{
    return ticks / static_cast<double>(Seconds(1).GetTimeStep());
}

} // namespace

void
TimeDistribution::Reach(size_t bucket)
{
    const size_t first = m_buckets.empty() ? bucket : m_firstBucket;
    m_firstBucket = std::min(first, bucket);
    m_buckets.insert(m_buckets.begin(), first - m_firstBucket, {});
    m_buckets.resize(std::max(m_buckets.size(), bucket - m_firstBucket + 1));
}

uint64_t
TimeDistribution::GetCount() const
{
    return m_count;
}

double
TimeDistribution::GetMean() const
{
    return InSeconds(m_origin + m_sum / m_count);
}

double
TimeDistribution::GetDeviation() const
{
    const double mean = m_sum / m_count;
    return InSeconds(std::sqrt(std::abs(m_sumOfSquares / m_count - mean * mean)));
}

double
TimeDistribution::GetQuantile(double share) const
{
    double left = share * static_cast<double>(m_count);
    for (const auto& [count, sum] : m_buckets)
    {
        left -= static_cast<double>(count);
        if (count > 0 && left <= 0)
        {
            return InSeconds(sum / static_cast<double>(count));
        }
    }
    return std::nan("");
}

void
TimeDistribution::Report(Json& summary, const std::string& name) const
{
    summary[name + "_mean_s"] = GetMean();
    summary[name + "_p50_s"] = GetQuantile(0.5);
    summary[name + "_p99_s"] = GetQuantile(0.99);
    summary[name + "_max_s"] = m_count == 0 ? Json() : Json(TimeStep(m_max));
}

} // namespace ns3::photonic
