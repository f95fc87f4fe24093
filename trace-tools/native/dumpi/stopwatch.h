// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_STOPWATCH_H
#define PHOTONIC_CONVERT_DUMPI_STOPWATCH_H

#include "record.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic::dumpi
{

/// Adds up a rank's computation, the gaps between its calls, on both clocks in nanoseconds.
class Stopwatch
{
  public:
    using Times = std::array<uint64_t, 2>; ///< By Clock.

    /// @param pollGap the gap between polls from which it counts as computation
    explicit Stopwatch(uint64_t pollGap)
        : m_pollGap(pollGap)
    {
    }

    /// Count the gap before a call.
    void Pass(const Record& record)
    {
        std::array<int64_t, 2> gaps{NO_TIME, NO_TIME};
        for (Clock clock : {CPU, WALL})
        {
            int64_t& latest = m_latest[clock];
            if (record.entry[clock] != NO_TIME && latest != NO_TIME)
            {
                // The calls of several threads overlap, so a gap can be negative.
                gaps[clock] = std::max<int64_t>(0, Since(latest, record.entry[clock]));
                const int64_t advance = Since(latest, record.exit[clock]);
                latest = advance > 0 ? record.exit[clock] : latest;
                Add(m_total[clock], gaps[clock]);
                Add(m_elapsed[clock], std::max<int64_t>(0, advance));
            }
            else
            {
                latest = record.exit[clock];
            }
        }
        for (Clock clock : {CPU, WALL})
        {
            const int64_t gap = gaps[clock] == NO_TIME ? gaps[1 - clock] : gaps[clock];
            Add((m_polling ? m_sincePoll : m_pending)[clock], std::max<int64_t>(0, gap));
        }
    }

    /// Note that the latest call was a test or a probe that does not block.
    void Poll(bool succeeded)
    {
        for (Clock clock : {CPU, WALL})
        {
            const uint64_t gap = std::exchange(m_sincePoll[clock], 0);
            Add(m_pending[clock], gap < m_pollGap ? 0 : gap);
            Add(m_doubtful[clock], gap < m_pollGap && gap >= m_pollGap / 4 ? gap : 0);
        }
        m_polling = !succeeded;
    }

    /// @return the computation since this was last called
    Times Take()
    {
        const Times times{m_pending[CPU] + m_sincePoll[CPU], m_pending[WALL] + m_sincePoll[WALL]};
        m_pending = m_sincePoll = {};
        m_polling = false;
        return times;
    }

    /// Forget everything before the latest call.
    void Restart()
    {
        Take();
        m_total = m_elapsed = m_doubtful = {};
    }

    /// @return all the gaps; 0 for a clock that was not recorded
    const Times& GetTotal() const
    {
        return m_total;
    }

    /// @return the gaps between polls that were left out, although they are long for a bare loop
    const Times& GetDoubtful() const
    {
        return m_doubtful;
    }

    /// @return the gaps and the calls together
    const Times& GetElapsed() const
    {
        return m_elapsed;
    }

    /// Add without overflow, whatever a damaged file holds.
    static void Add(uint64_t& sum, uint64_t nanoseconds)
    {
        sum = std::min(sum + nanoseconds, uint64_t{1} << 62);
    }

  private:
    /// A record holds only 16 bits of seconds.
    static int64_t Since(int64_t earlier, int64_t later)
    {
        constexpr int64_t WRAP = 65536 * int64_t{1'000'000'000};
        constexpr int64_t MAX_OVERLAP = WRAP / 16;
        const int64_t gap = later - earlier;
        return gap < -MAX_OVERLAP ? gap + WRAP : gap > WRAP - MAX_OVERLAP ? gap - WRAP : gap;
    }

    uint64_t m_pollGap;
    std::array<int64_t, 2> m_latest{NO_TIME, NO_TIME};
    Times m_pending{};
    Times m_sincePoll{};
    Times m_total{};
    Times m_elapsed{};
    Times m_doubtful{};
    bool m_polling{false};
};

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_STOPWATCH_H
