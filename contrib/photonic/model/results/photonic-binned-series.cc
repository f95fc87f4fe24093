// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-binned-series.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

BinnedSeries::BinnedSeries(uint32_t count)
    : m_count(count),
      m_amounts(size_t{BINS} * count)
{
}

std::vector<BinnedSeries::Bin>
BinnedSeries::GetBins(Ticks end)
{
    Cover(end);
    const Ticks width = Ticks{1} << m_shift;
    std::vector<Bin> bins;
    for (uint32_t bin = 0; bin * width < end; ++bin)
    {
        bins.push_back({bin, TimeStep(bin * width), TimeStep(std::min(width, end - bin * width))});
    }
    return bins;
}

void
BinnedSeries::Cover(Ticks end)
{
    uint32_t doublings = 0;
    while (end >> (m_shift + doublings) >= BINS)
    {
        ++doublings;
    }
    for (size_t bin = 1; doublings > 0 && bin < BINS; ++bin)
    {
        for (uint32_t series = 0; series < m_count; ++series)
        {
            m_amounts[(bin >> doublings) * m_count + series] +=
                std::exchange(m_amounts[bin * m_count + series], 0);
        }
    }
    m_shift += doublings;
}

double
BinnedSeries::Get(uint32_t series, uint32_t bin) const
{
    // Taking an amount back can leave a rounding error.
    return std::max(m_amounts[size_t{bin} * m_count + series], 0.0);
}

void
BinnedSeries::Spread(uint32_t series, Ticks begin, Ticks end, double amount)
{
    Cover(end);
    if (begin == end)
    {
        m_amounts[(begin >> m_shift) * m_count + series] += amount;
        return;
    }
    const double perTick = amount / static_cast<double>(end - begin);
    for (Ticks bin = begin >> m_shift; bin << m_shift < end; ++bin)
    {
        const Ticks overlap = std::min(end, (bin + 1) << m_shift) - std::max(begin, bin << m_shift);
        m_amounts[bin * m_count + series] += perTick * static_cast<double>(overlap);
    }
}

} // namespace ns3::photonic
