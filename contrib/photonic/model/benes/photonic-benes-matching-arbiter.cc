// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-arbiter.h"

#include "ns3/photonic-components.h"

#include <algorithm>

namespace ns3::photonic
{

/**
 * Grants a maximum matching of the waiting flows: of all those, one that serves the most urgent
 * inputs, and the outputs that are the switch's bottleneck. With a routing that never blocks, whole
 * segments that arrive together then take as many slots as their busiest port needs.
 *
 * An input's urgency is the time that its backlog takes plus the time that its oldest flow has
 * waited. Without the wait, new flows push aside the stragglers that other ranks depend on. So
 * does favouring every busy output, which takes inputs off their oldest flows.
 *
 * Boost's matchings cannot prefer vertices, which is the point here.
 */
class BenesMatchingArbiter : public BenesArbiter
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesMatchingArbiter, BenesArbiter>("BenesMatchingArbiter");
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
        std::vector<uint32_t> ports;                   ///< Those with an edge, most urgent first.
        std::vector<std::vector<uint32_t>> neighbours; ///< By port.
        std::vector<double> urgencies;                 ///< By port.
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
            urgencies.resize(count);
            partners.assign(count, NONE);
        }

        /// Add one end of an edge.
        void Add(uint32_t port, uint32_t neighbour, double urgency)
        {
            if (neighbours[port].empty())
            {
                ports.push_back(port);
                urgencies[port] = urgency;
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
        uint64_t bottleneck = 0;
        for (uint32_t port = 0; port < round.GetPorts(); ++port)
        {
            bottleneck =
                std::max({bottleneck, queues.GetInputBacklog(port), queues.GetOutputBacklog(port)});
        }
        for (const auto input : inputs)
        {
            const auto& requests = queues.GetRequests(input);
            // Urgencies are only compared, so the present time need not be added.
            const double urgency = queues.GetInputBacklog(input) - requests.front().arrival;
            for (const auto& request : requests)
            {
                const uint32_t output = request.output;
                if (round.CanConnect(input, output))
                {
                    m_inputs.Add(input, output, urgency);
                    m_outputs.Add(output, input, queues.GetOutputBacklog(output) == bottleneck);
                }
            }
        }
        // The first pass makes the matching maximum. The second keeps its inputs, and trades
        // outputs for more urgent ones.
        Cover(m_inputs, m_outputs);
        Cover(m_outputs, m_inputs);
        return !m_inputs.ports.empty();
    }

    /// Find partners for one side's ports, most urgent first.
    void Cover(Side& own, Side& other)
    {
        std::ranges::sort(own.ports, [&](uint32_t a, uint32_t b) {
            return std::pair(own.urgencies[b], a) < std::pair(own.urgencies[a], b);
        });
        for (const auto port : own.ports)
        {
            if (own.partners[port] == NONE)
            {
                m_visited.reset();
                Augment(own, other, port, own.urgencies[port]);
            }
        }
    }

    /// Follow alternating paths to a port that is unmatched, or whose partner is less urgent.
    bool Augment(Side& own, Side& other, uint32_t port, double urgency)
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
                if (own.urgencies[rival] < urgency)
                {
                    own.partners[rival] = NONE;
                    return true;
                }
                return Augment(own, other, rival, urgency);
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

    /// Ask for the pairs, the bottleneck's first. @return whether some but not all were granted
    bool Connect(BenesRound& round)
    {
        uint32_t matched = 0;
        uint32_t granted = 0;
        for (const bool isBottleneck : {true, false})
        {
            for (const auto input : m_inputs.ports)
            {
                const uint32_t output = m_inputs.partners[input];
                if (output != NONE && (m_outputs.urgencies[output] > 0) == isBottleneck)
                {
                    ++matched;
                    granted += round.Connect(input, output);
                }
            }
        }
        return granted > 0 && granted < matched;
    }

    Side m_inputs;                          ///< One side of the graph.
    Side m_outputs;                         ///< The other.
    std::bitset<BENES_MAX_PORTS> m_visited; ///< The ports that a search has reached.
};

PHOTONIC_REGISTER(BenesMatchingArbiter,
                  "matching",
                  "Grants a maximum matching of the waiting flows, the most urgent ports first.");

} // namespace ns3::photonic
