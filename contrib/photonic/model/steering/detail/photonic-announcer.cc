// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-announcer.h"

#include "ns3/simulator.h"

#include <map>
#include <set>

namespace ns3::photonic
{

namespace
{

class AnnouncedChange : public CircuitChange
{
  public:
    AnnouncedChange(const Announcer::Context& context, const OcsLayer::Changes& changes)
        : m_context(context)
    {
        auto setting = context.layer.GetCircuits();
        m_linksBefore = context.network.CountLinks(setting);
        for (const auto& change : changes)
        {
            const auto [sender, receiver] = context.layer.GetPorts(change);
            circuits.push_back({sender, context.ways.graph.GetPorts()[sender].peer, receiver});
            m_senders.insert(sender);
            setting[change.ocs][change.input] = change.pod;
        }
        m_linksAfter = context.network.CountLinks(setting);
    }

    bool Affects(uint32_t source, uint32_t destination) const override
    {
        if (!m_context.ways.getRouter)
        {
            return true;
        }
        const uint32_t onlySwitch = m_context.ways.graph.GetOnlySwitch(source);
        const uint32_t first = onlySwitch == NetworkGraph::NONE ? source : onlySwitch;
        const auto [answer, isNew] = m_answers.try_emplace({first, destination});
        if (isNew)
        {
            answer->second = Search(first, destination);
        }
        return answer->second;
    }

    std::pair<uint32_t, uint32_t> CountDirectLinks(uint32_t source,
                                                   uint32_t destination) const override
    {
        const auto from = m_context.pods.GetPodOf(source);
        const auto to = m_context.pods.GetPodOf(destination);
        if (!from || !to)
        {
            return {0, 0};
        }
        return {m_linksBefore[*from][*to], m_linksAfter[*from][*to]};
    }

  private:
    /// @return whether a way from a node to a host crosses one of the circuits, or ends nowhere
    bool Search(uint32_t first, uint32_t destination) const
    {
        using Place = std::pair<uint32_t, uint32_t>; // A node, and the path that packets are on.
        const auto& ways = m_context.ways;
        std::set<Place> seen{{first, 0}};
        std::vector<Place> pending{{first, 0}};
        bool isHit = false;
        const auto follow = [&](uint32_t port, uint32_t path, double) {
            isHit = isHit || m_senders.contains(port);
            if (const Place next(ways.graph.GetTarget(port), path); seen.insert(next).second)
            {
                pending.push_back(next);
            }
        };
        while (!pending.empty() && !isHit)
        {
            const auto [node, path] = pending.back();
            pending.pop_back();
            if (node != destination && !ways.ForEach(node, {destination, 0, path}, follow))
            {
                return true;
            }
        }
        return isHit;
    }

    const Announcer::Context& m_context;
    PodMatrix m_linksBefore;
    PodMatrix m_linksAfter;
    std::set<uint32_t> m_senders;
    mutable std::map<std::pair<uint32_t, uint32_t>, bool> m_answers; ///< Of Search.
};

} // namespace

Announcer::Announcer(Context context, Reconfigurer& reconfigurer)
    : m_context(std::move(context))
{
    reconfigurer.SetStageListeners(
        [this](const OcsLayer::Changes& changes, Time darkAt, Time backAt) {
            m_change = std::make_shared<AnnouncedChange>(m_context, changes);
            m_change->number = m_changes++;
            m_change->darkAt = darkAt;
            m_change->backAt = backAt;
            m_told = m_context.listeners;
            Tell(&CircuitListener::NotifyChangeAhead);
        },
        [this] { Tell(&CircuitListener::NotifyChangeOver); });
}

void
Announcer::Tell(void (CircuitListener::*notify)(const CircuitChange&)) const
{
    const auto tell = [notify, listeners = m_told, change = m_change] {
        for (auto* listener : listeners)
        {
            (listener->*notify)(*change);
        }
    };
    // Without a delay, hosts hear of a change before anything of it happens.
    if (m_context.delay.IsZero())
    {
        tell();
        return;
    }
    Simulator::Schedule(m_context.delay, tell);
}

} // namespace ns3::photonic
