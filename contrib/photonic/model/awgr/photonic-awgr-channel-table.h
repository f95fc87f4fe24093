// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_CHANNEL_TABLE_H
#define PHOTONIC_AWGR_CHANNEL_TABLE_H

#include "ns3/photonic-units.h"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The WDM channels of every link. A channel holds the time from which it is free, so a release
 * that is known in advance needs no event.
 */
class AwgrChannelTable
{
  public:
    static constexpr uint32_t NONE = UINT32_MAX; ///< No channel.

    /// @param links how many links @param channels how many channels each has
    AwgrChannelTable(size_t links, uint32_t channels)
        : m_channels(channels),
          m_stride((FIRST_CHANNEL + channels + LINE - 1) / LINE * LINE),
          m_memory(links * m_stride + LINE)
    {
        const size_t offset = reinterpret_cast<uintptr_t>(m_memory.data()) / sizeof(Ticks) % LINE;
        m_cells = std::span(m_memory).subspan(LINE - offset, links * m_stride);
    }

    AwgrChannelTable(const AwgrChannelTable&) = delete;
    AwgrChannelTable& operator=(const AwgrChannelTable&) = delete;

    /// Bring a link's channels into the cache.
    void Prefetch(uint32_t link) const
    {
        __builtin_prefetch(&m_cells[link * m_stride]);
    }

    /// @return the lowest channel of a link that is free, or NONE
    uint32_t FindFree(uint32_t link, Ticks now) const
    {
        const Ticks* freeFrom = &m_cells[link * m_stride + FIRST_CHANNEL];
        uint32_t found = NONE;
        // Looking at them all is faster than a branch that cannot be predicted.
        for (uint32_t channel = m_channels; channel-- > 0;)
        {
            found = freeFrom[channel] <= now ? channel : found;
        }
        return found;
    }

    /// Take a free channel until further notice.
    void Hold(uint32_t link, uint32_t channel, Ticks now)
    {
        Ticks* row = &m_cells[link * m_stride];
        row[RESERVED] -= now;
        row[FIRST_CHANNEL + channel] = HELD;
    }

    /// Say when a held channel becomes free.
    void Release(uint32_t link, uint32_t channel, Ticks time)
    {
        Ticks* row = &m_cells[link * m_stride];
        row[RESERVED] += time;
        row[FIRST_CHANNEL + channel] = time;
    }

    /// Release a channel that will carry data until then.
    void ReleaseAfterData(uint32_t link, uint32_t channel, Ticks time)
    {
        Release(link, channel, time);
        Ticks& until = m_cells[link * m_stride + CARRIES_UNTIL];
        until = std::max(until, time);
    }

    /// @return whether any channel of a link belongs to a reservation that succeeded
    bool IsCarrying(uint32_t link, Ticks now) const
    {
        return m_cells[link * m_stride + CARRIES_UNTIL] > now;
    }

    /// @return the time up to now for which a link's channels were taken, summed over them
    Ticks GetReservedTicks(uint32_t link, Ticks now) const
    {
        const Ticks* row = &m_cells[link * m_stride];
        Ticks total = row[RESERVED];
        for (uint32_t channel = 0; channel < m_channels; ++channel)
        {
            const Ticks freeFrom = row[FIRST_CHANNEL + channel];
            total += freeFrom == HELD ? now : -std::max<Ticks>(freeFrom - now, 0);
        }
        return total;
    }

    /// @return how many channels are taken, on all links
    uint64_t CountTaken(Ticks now) const
    {
        uint64_t taken = 0;
        for (size_t cell = 0; cell < m_cells.size(); ++cell)
        {
            taken += cell % m_stride >= FIRST_CHANNEL && m_cells[cell] > now;
        }
        return taken;
    }

  private:
    static constexpr Ticks HELD = std::numeric_limits<Ticks>::max(); ///< No release is known.

    static constexpr size_t LINE = 8; ///< The cells in a cache line.

    /// The cells of a link's row, which lie together for the cache's sake.
    enum Column : uint32_t
    {
        RESERVED,      ///< The times of all releases less those of all holds.
        CARRIES_UNTIL, ///< The latest release after data.
        FIRST_CHANNEL, ///< From here, when each channel is free.
    };

    uint32_t m_channels;         ///< On a link.
    size_t m_stride;             ///< The cells of a row.
    std::vector<Ticks> m_memory; ///< The cells, and room to start them on a cache line.
    /// By link, then by column.
    std::span<Ticks> m_cells;
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_CHANNEL_TABLE_H
