// SPDX-License-Identifier: GPL-2.0-only

#include "matching.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ns3::photonic::dumpi
{
namespace
{

Channel
With(Channel channel, int32_t source, int32_t tag)
{
    channel.source = source;
    channel.tag = tag;
    return channel;
}

/// Shares sends out among kinds of receive. A later kind may move an earlier one to other sends,
/// but never leaves it with fewer.
class Allotment
{
  public:
    /// @return the number of a new supply of sends
    size_t AddSupply(uint64_t sends)
    {
        m_supplies.push_back({sends, {}});
        return m_supplies.size() - 1;
    }

    /// @return how many of the receives stay without a send
    uint64_t Serve(uint64_t receives, std::vector<size_t> supplies)
    {
        m_demands.push_back({std::move(supplies)});
        while (receives > 0)
        {
            const uint64_t served = Take(m_demands.size() - 1, receives, 0);
            if (served == 0)
            {
                break;
            }
            receives -= served;
            // After a failure the marks stay, since nothing has changed.
            ++m_search;
        }
        return receives;
    }

    uint64_t GetLeft(size_t supply) const
    {
        return m_supplies[supply].left;
    }

  private:
    static constexpr int MAX_DEPTH = 4096;

    struct Supply
    {
        uint64_t left;
        std::map<size_t, uint64_t> taken; ///< By demand.
    };

    struct Demand
    {
        std::vector<size_t> supplies;
        size_t exhausted{0}; ///< So many of its first supplies have nothing left.
        uint64_t search{0};  ///< The latest that visited it.
    };

    uint64_t Take(size_t index, uint64_t wanted, int depth)
    {
        Demand& demand = m_demands[index];
        if (std::exchange(demand.search, m_search) == m_search || depth > MAX_DEPTH)
        {
            return 0;
        }
        for (; demand.exhausted < demand.supplies.size(); ++demand.exhausted)
        {
            Supply& supply = m_supplies[demand.supplies[demand.exhausted]];
            if (const uint64_t amount = std::min(wanted, supply.left); amount > 0)
            {
                supply.left -= amount;
                supply.taken[index] += amount;
                return amount;
            }
        }
        for (size_t number : demand.supplies)
        {
            for (auto& [other, taken] : m_supplies[number].taken)
            {
                if (const uint64_t moved =
                        taken ? Take(other, std::min(wanted, taken), depth + 1) : 0)
                {
                    taken -= moved;
                    m_supplies[number].taken[index] += moved;
                    return moved;
                }
            }
        }
        return 0;
    }

    std::vector<Supply> m_supplies;
    std::vector<Demand> m_demands;
    uint64_t m_search{1};
};

int
CountWildcards(const Channel& channel)
{
    return (channel.source == ANY_SOURCE) + (channel.tag == ANY_TAG);
}

/// @return the four kinds of receive that can take a channel's messages
std::array<Channel, 4>
Takers(const Channel& channel)
{
    return {channel,
            With(channel, ANY_SOURCE, channel.tag),
            With(channel, channel.source, ANY_TAG),
            With(channel, ANY_SOURCE, ANY_TAG)};
}

} // namespace

Matching::Matching(size_t ranks)
    : m_balances(ranks),
      m_doubtful(ranks)
{
}

void
Matching::Screen(const Message& message)
{
    const auto& [destination, communicator, source, tag] = message.channel;
    if (message.kind == OperationKind::PROBE)
    {
        return;
    }
    const uint64_t hash = Mix(Mix(Mix(communicator) + source) + tag);
    m_balances[destination] += message.kind == OperationKind::SEND ? hash : -hash;
    if (message.certainty != Certainty::SURE || CountWildcards(message.channel) > 0)
    {
        m_doubtful[destination] = true;
    }
}

bool
Matching::IsPlain(int32_t rank) const
{
    return m_balances[rank] == 0 && !m_doubtful[rank];
}

bool
Matching::NeedsCount() const
{
    for (size_t rank = 0; rank < m_balances.size(); ++rank)
    {
        if (!IsPlain(rank))
        {
            return true;
        }
    }
    return false;
}

void
Matching::Count(const Message& message)
{
    if (message.kind != OperationKind::PROBE && !IsPlain(message.channel.destination))
    {
        Tally& tally = m_tallies[message.channel];
        auto& counts = message.kind == OperationKind::SEND ? tally.sends : tally.receives;
        ++counts[static_cast<size_t>(message.certainty)];
    }
}

Matching::Losses
Matching::Solve(bool dropUnsent)
{
    for (auto begin = m_tallies.begin(); begin != m_tallies.end();)
    {
        const auto end = m_tallies.upper_bound(With(begin->first, INT32_MAX, INT32_MAX));
        SolveRange(begin, end, dropUnsent);
        begin = end;
    }
    return m_losses;
}

void
Matching::SolveRange(Tallies::iterator begin, Tallies::iterator end, bool dropUnsent)
{
    Allotment allotment;
    std::vector<Tallies::iterator> supplies;
    std::map<Channel, std::vector<size_t>> reach;
    for (auto entry = begin; entry != end; ++entry)
    {
        const Tally& tally = entry->second;
        const uint64_t sends = std::accumulate(tally.sends.begin(), tally.sends.end(), uint64_t{0});
        if (sends == 0)
        {
            continue;
        }
        supplies.push_back(entry);
        const size_t supply = allotment.AddSupply(sends);
        for (const Channel& taker : Takers(entry->first))
        {
            // What its own receives use up is out of a wildcard's reach.
            if (taker == entry->first || (sends > tally.receives[0] && m_tallies.contains(taker)))
            {
                reach[taker].push_back(supply);
            }
        }
    }

    const auto serve = [&](const Channel& channel, Tally& tally, Certainty certainty) {
        const auto level = static_cast<size_t>(certainty);
        const uint64_t unmet = allotment.Serve(tally.receives[level], reach[channel]);
        if (channel.source == ANY_SOURCE && unmet < tally.receives[level])
        {
            const auto& from = reach[channel];
            const int32_t source = supplies[from.front()]->first.source;
            if (source == supplies[from.back()]->first.source)
            {
                tally.onlySource = source;
            }
            else
            {
                m_open.insert(channel);
            }
        }
        if (unmet == 0)
        {
            return;
        }
        if (certainty == Certainty::SURE && m_losses.unsent == 0)
        {
            m_losses.firstUnsent =
                "rank " + std::to_string(channel.destination) + " from " +
                (channel.source < 0 ? "any rank" : "rank " + std::to_string(channel.source)) +
                (channel.tag < 0 ? " with any tag" : " with tag " + std::to_string(channel.tag));
        }
        m_losses.unsent += certainty == Certainty::SURE ? unmet : 0;
        if (certainty == Certainty::MAYBE_NOBODY)
        {
            m_losses.toNobody += unmet;
            m_losses.guessed += unmet < tally.receives[level] ? unmet : 0;
        }
        if (certainty != Certainty::SURE || dropUnsent)
        {
            tally.receivesToDrop[level] = unmet;
            m_changed.insert(channel);
        }
        if (unmet < tally.receives[level])
        {
            for (size_t supply : reach[channel])
            {
                supplies[supply]->second.buffered = true;
            }
        }
    };
    for (size_t level = 0; level < CERTAINTIES; ++level)
    {
        for (int wildcards = 0; wildcards <= 2; ++wildcards)
        {
            for (auto entry = begin; entry != end; ++entry)
            {
                if (entry->second.receives[level] > 0 && CountWildcards(entry->first) == wildcards)
                {
                    serve(entry->first, entry->second, static_cast<Certainty>(level));
                }
            }
        }
    }

    for (size_t supply = 0; supply < supplies.size(); ++supply)
    {
        auto& [channel, tally] = *supplies[supply];
        const uint64_t left = allotment.GetLeft(supply);
        tally.sendsToDrop = std::min(left, tally.sends.back());
        tally.sendsToMatch = tally.sends.front() + tally.sends.back() - left;
        m_losses.unreceived += left - tally.sendsToDrop;
        if (left > 0)
        {
            tally.buffered = true;
            const auto takers = Takers(channel);
            m_changed.insert(takers.begin(), takers.end());
        }
    }
}

bool
Matching::Decide(const Message& message, Operation& operation)
{
    const Channel& channel = message.channel;
    const bool sends = message.kind == OperationKind::SEND;
    operation.peer = sends ? channel.destination : channel.source;
    operation.tag = channel.tag;
    const bool anyOpen = m_open.contains(With(channel, ANY_SOURCE, ANY_TAG));
    const bool open = anyOpen || m_open.contains(With(channel, ANY_SOURCE, channel.tag));
    if (message.kind == OperationKind::PROBE)
    {
        // Its message may now go to another receive. The receive that follows waits in its stead.
        return message.certainty == Certainty::SURE && !open && !m_changed.contains(channel);
    }
    if (IsPlain(channel.destination))
    {
        return true;
    }

    Tally& tally = m_tallies.at(channel);
    if (sends)
    {
        if (message.certainty != Certainty::SURE && tally.sendsToDrop > 0)
        {
            --tally.sendsToDrop;
            return false;
        }
        if (tally.sendsToMatch == 0)
        {
            operation.kind = OperationKind::PUT;
            return true;
        }
        --tally.sendsToMatch;
        operation.mode = tally.buffered ? SendMode::BUFFERED : operation.mode;
        return true;
    }
    // Leaving out the first ones gives the others earlier messages, which cannot deadlock.
    if (uint64_t& toDrop = tally.receivesToDrop[static_cast<size_t>(message.certainty)]; toDrop > 0)
    {
        --toDrop;
        return false;
    }
    if (open && message.posted.source == ANY_SOURCE)
    {
        // An open wildcard may take the message that this one had, so it has to stay open too.
        operation.peer = ANY_SOURCE;
        operation.tag = anyOpen ? message.posted.tag : channel.tag;
    }
    else if (channel.source == ANY_SOURCE)
    {
        operation.peer = tally.onlySource;
    }
    return true;
}

} // namespace ns3::photonic::dumpi
