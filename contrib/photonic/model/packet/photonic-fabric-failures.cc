// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-fabric-failures.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicFabricFailures");

FabricFailures::FabricFailures(PacketFabric& fabric,
                               const std::vector<Ptr<Failure>>& failures,
                               Time rerouteTime,
                               Ptr<Results> results,
                               std::function<void()> reroute)
    : m_fabric(fabric),
      m_rerouteTime(rerouteTime),
      m_results(results),
      m_reroute(std::move(reroute))
{
    const auto schedule = [this](Time time, size_t entry, int change) {
        ++m_unlearnt;
        const Time delay = Max(time - Simulator::Now(), Time());
        Simulator::Schedule(delay, &FabricFailures::Happen, this, entry, change);
    };
    for (const auto& failure : failures)
    {
        failure->Check(fabric.GetGraph());
        schedule(failure->GetStart(), m_entries.size(), 1);
        m_entries.push_back({failure, failure->Find(fabric.GetGraph())});
    }
    // Repairs come second, so that a link stays down where one failure ends as another begins.
    for (size_t entry = 0; entry < failures.size(); ++entry)
    {
        if (const auto end = failures[entry]->GetEnd())
        {
            schedule(*end, entry, -1);
        }
    }
    fabric.GetGraph().AddListener([this](uint32_t) { m_reach.reset(); });
}

void
FabricFailures::Count(const std::vector<uint32_t>& ports,
                      NetworkGraph::Condition condition,
                      int change,
                      const std::function<void(uint32_t, NetworkGraph::Condition, bool)>& apply)
{
    for (const auto port : ports)
    {
        auto& count = m_counts[{port, condition}];
        count += change;
        if (count == std::max(change, 0))
        {
            apply(port, condition, change > 0);
        }
    }
}

void
FabricFailures::Happen(size_t entry, int change)
{
    const auto& [failure, fibres] = m_entries[entry];
    NS_LOG_INFO(failure->Describe() << (change > 0 ? " fails" : " is repaired"));
    m_results->AddEvent(change > 0 ? "down" : "up", failure->Describe());
    const auto darken = std::bind_front(&PacketFabric::SetDark, &m_fabric);
    Count(fibres.senders, NetworkGraph::SEND_DOWN, change, darken);
    Count(fibres.receivers, NetworkGraph::RECEIVE_DOWN, change, darken);
    if (!failure->GetEnd())
    {
        m_lasting.push_back(entry);
        m_lost.resize(m_fabric.GetGraph().GetPorts().size());
        for (const auto port : fibres.senders)
        {
            m_lost[port] |= NetworkGraph::SEND_DOWN;
        }
        for (const auto port : fibres.receivers)
        {
            m_lost[port] |= NetworkGraph::RECEIVE_DOWN;
        }
        m_reach.reset();
    }
    Simulator::Schedule(m_rerouteTime, &FabricFailures::Learn, this, entry, change);
}

void
FabricFailures::Learn(size_t entry, int change)
{
    const auto& [failure, fibres] = m_entries[entry];
    --m_unlearnt;
    m_results->AddEvent("rerouted", failure->Describe());
    const auto avoid = std::bind_front(&NetworkGraph::SetCondition, &m_fabric.GetGraph());
    Count(fibres.senders, NetworkGraph::SEND_AVOIDED, change, avoid);
    Count(fibres.receivers, NetworkGraph::RECEIVE_AVOIDED, change, avoid);
    m_reroute();
}

bool
FabricFailures::HasMore() const
{
    return m_unlearnt > 0;
}

void
FabricFailures::WarnOfLateOnes() const
{
    const auto isLate = [](const Entry& each) { return each.failure->GetStart() > Now(); };
    if (const auto late = std::ranges::find_if(m_entries, isLate); late != m_entries.end())
    {
        const auto others = std::count_if(late + 1, m_entries.end(), isLate);
        m_results->Warn("the failure of " + late->failure->Describe() + " at " +
                        FormatNumber(ToSeconds(late->failure->GetStart())) +
                        " s has no effect: the run ended before it" +
                        (others > 0 ? ", and before " + std::to_string(others) + " more" : ""));
    }
}

std::string
FabricFailures::ExplainCut(uint32_t source, uint32_t destination, bool circuitsMove)
{
    constexpr size_t SHOWN = 3;
    if ((m_lasting.empty() && circuitsMove) || source == destination)
    {
        return {};
    }
    const auto& graph = m_fabric.GetGraph();
    if (!m_reach || circuitsMove != m_circuitsMove)
    {
        m_circuitsMove = circuitsMove;
        m_reach.emplace(graph, circuitsMove, m_lost);
    }
    // Acknowledgements need the way back.
    if (m_reach->Joins(source, destination) && m_reach->Joins(destination, source))
    {
        return {};
    }
    const auto name = [&](uint32_t host) {
        const auto& own = graph.GetNodes()[host].name;
        const auto usual = "h" + std::to_string(host);
        return own == usual ? own : usual + " (" + own + ")";
    };
    if (!circuitsMove && Reach(graph, true, m_lost).Joins(source, destination))
    {
        return "no circuits join hosts " + name(source) + " and " + name(destination) +
               ", and the controller will set no others";
    }
    std::string text = "hosts " + name(source) + " and " + name(destination) +
                       " are parted for good by the failure of ";
    for (size_t each = 0; each < std::min(m_lasting.size(), SHOWN); ++each)
    {
        const auto& failure = *m_entries[m_lasting[each]].failure;
        text += (each == 0 ? "" : ", ") + failure.Describe() + " at " +
                FormatNumber(ToSeconds(failure.GetStart())) + " s";
    }
    if (m_lasting.size() > SHOWN)
    {
        text += " and " + std::to_string(m_lasting.size() - SHOWN) + " more";
    }
    return text;
}

} // namespace ns3::photonic
