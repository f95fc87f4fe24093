// SPDX-License-Identifier: GPL-2.0-only

#include "unmatched.h"

#include "io.h"

#include "ns3/photonic-workload.h"

#include <algorithm>

namespace ns3::photonic
{

void
Unmatched::Add(bool sends, uint32_t destination, int32_t source, int32_t tag, uint64_t line)
{
    const auto entry = m_open.try_emplace({destination, source, tag}).first;
    Balance& balance = entry->second;
    balance.sends += sends ? 1 : -1;
    if (balance.sends == 0)
    {
        m_open.erase(entry);
    }
    else if (sends == (balance.sends > 0))
    {
        balance.line = line;
    }
}

void
Unmatched::SettleWildcards(Entry first, Entry last)
{
    using Pattern = std::pair<int32_t, int32_t>; // Source and tag.
    std::multimap<Pattern, Balance*> wildcards;
    const bool someWantATag = std::any_of(first, last, [](const auto& entry) {
        return std::get<1>(entry.first) == ANY_SOURCE && std::get<2>(entry.first) != ANY_TAG;
    });
    for (auto entry = first; entry != last; ++entry)
    {
        const auto [destination, source, tag] = entry->first;
        if (source == ANY_SOURCE || tag == ANY_TAG)
        {
            // Where both kinds compete, a greedy choice could strand one that has a partner.
            wildcards.emplace(Pattern{someWantATag ? ANY_SOURCE : source, tag}, &entry->second);
        }
    }
    for (const bool narrow : {true, false})
    {
        for (auto entry = first; entry != last; ++entry)
        {
            const auto [destination, source, tag] = entry->first;
            const Pattern own = someWantATag ? Pattern{ANY_SOURCE, tag} : Pattern{source, ANY_TAG};
            auto [taker, end] = wildcards.equal_range(narrow ? own : Pattern{ANY_SOURCE, ANY_TAG});
            while (entry->second.sends > 0 && taker != end)
            {
                const int64_t taken = std::min(entry->second.sends, -taker->second->sends);
                entry->second.sends -= taken;
                taker->second->sends += taken;
                taker = taker->second->sends == 0 ? wildcards.erase(taker) : taker;
            }
        }
    }
}

std::vector<std::string>
Unmatched::GetWarnings()
{
    for (auto first = m_open.begin(); first != m_open.end();)
    {
        const auto last = m_open.upper_bound({std::get<0>(first->first), INT32_MAX, INT32_MAX});
        SettleWildcards(first, last);
        first = last;
    }
    std::vector<std::string> warnings;
    for (const int64_t sign : {1, -1})
    {
        uint64_t count = 0;
        uint64_t line = UINT64_MAX;
        for (const auto& [envelope, balance] : m_open)
        {
            if (sign * balance.sends > 0)
            {
                count += sign * balance.sends;
                line = std::min(line, balance.line);
            }
        }
        if (count > 0)
        {
            warnings.push_back(
                (sign > 0 ? "the schedule has " + Counted(count, "send") + " without a receive"
                          : "the replay cannot finish: it has " + Counted(count, "receive") +
                                " without a send") +
                ", such as in line " + std::to_string(line));
        }
    }
    return warnings;
}

} // namespace ns3::photonic
