// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-arbiter.h"

#include "ns3/photonic-components.h"

#include <algorithm>

namespace ns3::photonic
{

/**
 * Grants a maximum matching of the waiting flows: of all those, one that serves the ports with
 * the largest backlogs, since they decide when the last flow ends. With a routing that never
 * blocks, a batch of whole segments then takes as many slots as its busiest port needs.
 *
 * Boost's matchings cannot prefer vertices, which is the point here.
 */
class BenesMatchingArbiter : public BenesArbiter
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::photonic::BenesMatchingArbiter")
                                .SetParent<BenesArbiter>()
                                .SetGroupName("Photonic")
                                .AddConstructor<BenesMatchingArbiter>();
        return tid;
    }

    void Arbitrate(BenesRound& round, std::vector<uint32_t>& inputs) override
    {
        // A routing may block some of the matched pairs. Their ports are then matched again.
        while (Match(round, inputs) && Connect(round))
        {
        }
        for (const auto input : inputs)
        {
            round.Serve(input);
        }
    }

  private:
    static constexpr uint32_t NONE = UINT32_MAX; ///< The partner of a port that has none.

    /// The inputs or the outputs.
    struct Side
    {
        std::vector<uint32_t> ports;                   ///< Those with an edge, busiest first.
        std::vector<std::vector<uint32_t>> neighbours; ///< By port.
        std::vector<uint64_t> backlogs;                ///< By port.
        std::vector<uint32_t> partners;                ///< By port.

        /// Forget every edge.
        void Reset(uint32_t count)
        {
            for (const auto port : ports)
            {
                neighbours[port].clear();
            }
            ports.clear();
            neighbours.resize(count);
            backlogs.resize(count);
            partners.assign(count, NONE);
        }

        /// Add one end of an edge.
        void Add(uint32_t port, uint32_t neighbour, uint64_t backlog)
        {
            if (neighbours[port].empty())
            {
                ports.push_back(port);
                backlogs[port] = backlog;
            }
            neighbours[port].push_back(neighbour);
        }
    };

    /// Match the free ports over the pairs that have a free path. @return whether there are any
    bool Match(const BenesRound& round, const std::vector<uint32_t>& inputs)
    {
        const auto& queues = round.GetQueues();
        m_inputs.Reset(round.GetPorts());
        m_outputs.Reset(round.GetPorts());
        for (const auto input : inputs)
        {
            for (const auto& request : queues.GetRequests(input))
            {
                if (round.CanConnect(input, request.output))
                {
                    m_inputs.Add(input, request.output, queues.GetInputBacklog(input));
                    m_outputs.Add(request.output, input, queues.GetOutputBacklog(request.output));
                }
            }
        }
        // The first pass makes the matching maximum. The second keeps its inputs, and trades
        // outputs for busier ones.
        Cover(m_inputs, m_outputs);
        Cover(m_outputs, m_inputs);
        return !m_inputs.ports.empty();
    }

    /// Find partners for one side's ports, busiest first.
    void Cover(Side& own, Side& other)
    {
        std::ranges::sort(own.ports, [&](uint32_t a, uint32_t b) {
            return std::pair(own.backlogs[b], a) < std::pair(own.backlogs[a], b);
        });
        for (const auto port : own.ports)
        {
            if (own.partners[port] == NONE)
            {
                m_visited.reset();
                Augment(own, other, port, own.backlogs[port]);
            }
        }
    }

    /// Follow alternating paths to a port that is unmatched, or whose partner has less backlog.
    bool Augment(Side& own, Side& other, uint32_t port, uint64_t backlog)
    {
        const auto& neighbours = own.neighbours[port];
        auto found = std::ranges::find_if(neighbours, [&](uint32_t neighbour) {
            return other.partners[neighbour] == NONE;
        });
        if (found == neighbours.end())
        {
            found = std::ranges::find_if(neighbours, [&](uint32_t neighbour) {
                if (m_visited[neighbour])
                {
                    return false;
                }
                m_visited[neighbour] = true;
                const uint32_t rival = other.partners[neighbour];
                if (own.backlogs[rival] < backlog)
                {
                    own.partners[rival] = NONE;
                    return true;
                }
                return Augment(own, other, rival, backlog);
            });
        }
        if (found == neighbours.end())
        {
            return false;
        }
        own.partners[port] = *found;
        other.partners[*found] = port;
        return true;
    }

    /// Ask for the matched pairs, busiest first. @return whether some but not all were granted
    bool Connect(BenesRound& round)
    {
        m_order.clear();
        for (const auto input : m_inputs.ports)
        {
            if (const uint32_t output = m_inputs.partners[input]; output != NONE)
            {
                const uint64_t backlog =
                    std::max(m_inputs.backlogs[input], m_outputs.backlogs[output]);
                m_order.emplace_back(UINT64_MAX - backlog, input);
            }
        }
        std::ranges::sort(m_order);
        size_t granted = 0;
        for (const auto& [rank, input] : m_order)
        {
            granted += round.Connect(input, m_inputs.partners[input]);
        }
        return granted > 0 && granted < m_order.size();
    }

    Side m_inputs;                                      ///< One side of the graph.
    Side m_outputs;                                     ///< The other.
    std::bitset<BENES_MAX_PORTS> m_visited;             ///< The ports that a search has reached.
    std::vector<std::pair<uint64_t, uint32_t>> m_order; ///< The matched inputs, by rank.
};

PHOTONIC_REGISTER(BenesMatchingArbiter,
                  "matching",
                  "Grants a maximum matching of the waiting flows, the busiest ports first.");

} // namespace ns3::photonic
