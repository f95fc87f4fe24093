// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RANGE_SET_H
#define PHOTONIC_RANGE_SET_H

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

namespace ns3::photonic
{

/// Sequence numbers that have arrived out of order. An empty set takes one pointer.
class RangeSet
{
  public:
    /// The numbers from `begin` to just before `end`.
    struct Range
    {
        uint64_t begin; ///< The first.
        uint64_t end;   ///< One past the last.
    };

    /// @return whether it holds no number
    bool IsEmpty() const
    {
        return !m_ranges;
    }

    /// Add numbers. @return the whole run of numbers that they are now part of
    Range Add(uint64_t begin, uint64_t end)
    {
        if (!m_ranges)
        {
            m_ranges = std::make_unique<Map>();
        }
        auto next = m_ranges->upper_bound(begin);
        const bool extends = next != m_ranges->begin() && std::prev(next)->second >= begin;
        const auto run = extends ? std::prev(next) : m_ranges->emplace_hint(next, begin, end);
        run->second = std::max(run->second, end);
        while (next != m_ranges->end() && next->first <= run->second)
        {
            run->second = std::max(run->second, next->second);
            next = m_ranges->erase(next);
        }
        return {run->first, run->second};
    }

    /// @return the run that holds a number, if one does
    std::optional<Range> Find(uint64_t number) const
    {
        if (m_ranges)
        {
            const auto next = m_ranges->upper_bound(number);
            if (next != m_ranges->begin() && number < std::prev(next)->second)
            {
                return Range{std::prev(next)->first, std::prev(next)->second};
            }
        }
        return std::nullopt;
    }

    /// @return the first number from this one on that it does not hold
    uint64_t FindGap(uint64_t from) const
    {
        const auto run = Find(from);
        return run ? run->end : from;
    }

    /// @return one past the highest number, or 0
    uint64_t GetEnd() const
    {
        return m_ranges ? m_ranges->rbegin()->second : 0;
    }

    /**
     * Take out the runs that are in order once all before a number has arrived.
     * @return the first number that is missing then
     */
    uint64_t Advance(uint64_t next)
    {
        while (m_ranges && m_ranges->begin()->first <= next)
        {
            next = std::max(next, m_ranges->begin()->second);
            m_ranges->erase(m_ranges->begin());
            if (m_ranges->empty())
            {
                m_ranges.reset();
            }
        }
        return next;
    }

  private:
    using Map = std::map<uint64_t, uint64_t>; ///< The runs' ends by their beginnings.

    std::unique_ptr<Map> m_ranges; ///< Null if there are none.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RANGE_SET_H
