// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-reconfigurer.h"

#include "ns3/simulator.h"

#include <map>

namespace ns3::photonic
{

Reconfigurer::Reconfigurer(OcsLayer& layer,
                           OutageLog& log,
                           Settings settings,
                           Listener onStart,
                           Listener onEnd)
    : m_layer(layer),
      m_log(log),
      m_settings(settings),
      m_onStart(std::move(onStart)),
      m_onEnd(std::move(onEnd))
{
    m_settings.mode = m_layer.GetDataPlane().Prepare(settings.mode, log);
}

bool
Reconfigurer::IsBusy() const
{
    return !m_stages.empty();
}

void
Reconfigurer::Begin(const Circuits& wanted)
{
    NS_ASSERT(!IsBusy());
    m_stages = m_layer.Plan(wanted, m_settings.stageSize);
    m_stage = 0;
    m_requested = Simulator::Now();
    if (IsBusy())
    {
        Simulator::Schedule(m_settings.compute, &Reconfigurer::Command, this);
    }
}

void
Reconfigurer::Command()
{
    if (m_settings.mode != OutageMode::DRAIN)
    {
        Simulator::Schedule(m_settings.control, &Reconfigurer::Switch, this);
        return;
    }
    std::map<uint32_t, uint32_t> rules;
    Time ruleTime;
    for (const auto& change : m_stages[m_stage])
    {
        ruleTime = Max(ruleTime, m_settings.rule * ++rules[m_layer.GetNodes(change).first]);
    }
    Simulator::Schedule(m_settings.control + ruleTime, &Reconfigurer::Withdraw, this, ruleTime);
}

void
Reconfigurer::NoteStart()
{
    if (m_record)
    {
        return;
    }
    m_record = &m_log.Open();
    m_record->requested = m_requested;
    m_record->start = Simulator::Now();
    m_record->computing = m_settings.compute;
    for (const auto& stage : m_stages)
    {
        m_record->circuits += stage.size();
    }
    m_onStart(*m_record);
}

void
Reconfigurer::Withdraw(Time ruleTime)
{
    NoteStart();
    const Time emptying = m_layer.Withdraw(m_stages[m_stage]) - Simulator::Now();
    m_record->draining += ruleTime + emptying;
    Simulator::Schedule(emptying, &Reconfigurer::Switch, this);
}

void
Reconfigurer::Switch()
{
    NoteStart();
    const auto& changes = m_stages[m_stage];
    m_layer.Switch(changes);

    std::map<uint32_t, uint32_t> rules;
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = m_layer.GetNodes(change);
        ++rules[sender];
        ++rules[receiver];
    }
    std::map<Time, OcsLayer::Changes> readyAfter;
    Time longestDarkness;
    Time longestRuleTime;
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = m_layer.GetNodes(change);
        const Time darkness = m_layer.GetDevices()[change.ocs]->GetSwitchingTime();
        const Time ruleTime = m_settings.rule * std::max(rules[sender], rules[receiver]);
        readyAfter[Max(darkness + m_settings.poll, ruleTime)].push_back(change);
        longestDarkness = Max(longestDarkness, darkness);
        longestRuleTime = Max(longestRuleTime, ruleTime);
    }
    for (const auto& [delay, ready] : readyAfter)
    {
        const bool isLast = delay == readyAfter.rbegin()->first;
        Simulator::Schedule(delay, &Reconfigurer::Restore, this, ready, isLast);
    }

    ++m_record->stages;
    m_record->control += m_settings.control;
    m_record->switching += longestDarkness;
    m_record->polling += m_settings.poll;
    m_record->rules += longestRuleTime;
}

void
Reconfigurer::Restore(const OcsLayer::Changes& changes, bool isLast)
{
    m_layer.Restore(changes);
    if (!isLast)
    {
        return;
    }
    if (++m_stage < m_stages.size())
    {
        Command();
        return;
    }
    m_stages.clear();
    m_record->end = Simulator::Now();
    m_onEnd(*std::exchange(m_record, nullptr));
}

} // namespace ns3::photonic
