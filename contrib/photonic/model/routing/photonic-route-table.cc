// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-route-table.h"

#include <algorithm>

namespace ns3::photonic
{

void
RouteTable::Add(uint32_t firstHost,
                uint32_t hosts,
                const std::vector<uint16_t>& shortest,
                const std::vector<uint16_t>& detours)
{
    if (m_ranges.empty() || m_ranges.back().hostsPerEntry != hosts ||
        m_ranges.back().firstHost + m_ranges.back().hosts != firstHost)
    {
        m_ranges.push_back({firstHost, 0, hosts, static_cast<uint32_t>(m_entries.size())});
    }
    m_ranges.back().hosts += hosts;

    auto ports = shortest;
    ports.insert(ports.end(), detours.begin(), detours.end());
    const bool repeatsTheLast = m_ports.size() >= ports.size() &&
                                std::equal(ports.rbegin(), ports.rend(), m_ports.rbegin());
    if (ports.size() > 1 && !repeatsTheLast)
    {
        m_ports.insert(m_ports.end(), ports.begin(), ports.end());
    }
    const size_t equal = shortest.empty() ? ports.size() : shortest.size();
    m_entries.push_back({static_cast<uint32_t>(m_ports.size() - ports.size()),
                         static_cast<uint16_t>(ports.size() == 1 ? ports[0] : equal),
                         static_cast<uint16_t>(ports.size())});
}

void
RouteTable::Clear()
{
    m_ranges.clear();
    m_entries.clear();
    m_ports.clear();
}

PathOptions
RouteTable::Find(const RouteHeader& header)
{
    for (const auto& range : m_ranges)
    {
        const uint32_t offset = header.destination - range.firstHost;
        if (offset >= range.hosts)
        {
            continue;
        }
        const auto& entry = m_entries[range.firstEntry + offset / range.hostsPerEntry];
        if (entry.count <= 1)
        {
            return {{&entry.shortest, entry.count}, entry.count};
        }
        return {{&m_ports[entry.offset], entry.count}, entry.shortest};
    }
    return {};
}

} // namespace ns3::photonic
