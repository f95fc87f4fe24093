// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-routing-rule.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(RoutingRule);

TypeId
RoutingRule::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::RoutingRule").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

bool
RoutingRule::TakesDetours() const
{
    return true;
}

bool
RoutingRule::IsAdaptive() const
{
    return true;
}

namespace
{

uint32_t
Scale(uint32_t random, uint64_t count)
{
    return random * count >> 32;
}

class ShortestRouting : public RoutingRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<ShortestRouting, RoutingRule>("ShortestRouting");
        return tid;
    }

    uint32_t Choose(const PathOptions& options, uint32_t random, const QueueProbe&) const override
    {
        return Scale(random, options.shortest);
    }

    bool TakesDetours() const override
    {
        return false;
    }

    bool IsAdaptive() const override
    {
        return false;
    }
};

class KShortestRouting : public RoutingRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<KShortestRouting, RoutingRule>("KShortestRouting");
        return tid;
    }

    uint32_t Choose(const PathOptions& options, uint32_t random, const QueueProbe&) const override
    {
        return Scale(random, options.ports.size());
    }

    bool IsAdaptive() const override
    {
        return false;
    }
};

class BalancedRouting : public RoutingRule
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<BalancedRouting, RoutingRule>("BalancedRouting");
        return tid;
    }

    uint32_t Choose(const PathOptions& options,
                    uint32_t random,
                    const QueueProbe& queues) const override
    {
        // Where no way is shorter than another it stays oblivious, as the paper's plain tree is.
        if (options.shortest < options.ports.size())
        {
            const uint32_t first = random % options.shortest;
            for (uint32_t step = 0; step < options.shortest; ++step)
            {
                const uint32_t option = (first + step) % options.shortest;
                if (!queues.HasBacklog(options.ports[option]))
                {
                    return option;
                }
            }
        }
        return Scale(random, options.ports.size());
    }
};

PHOTONIC_REGISTER(ShortestRouting,
                  "shortest",
                  "Spread evenly over the shortest paths: the steered ones in a fat tree, and "
                  "those with the fewest global links in a dragonfly.");
PHOTONIC_REGISTER(KShortestRouting,
                  "k-shortest",
                  "Spread evenly over a dragonfly's `paths` shortest paths, or over a fat tree's "
                  "steered and unsteered paths alike.");
PHOTONIC_REGISTER(BalancedRouting,
                  "balanced",
                  "A shortest path if nothing is queued for it, else any of k-shortest's at random "
                  "(Michelogiannakis et al. 2019, section 4.4).");

} // namespace

} // namespace ns3::photonic
