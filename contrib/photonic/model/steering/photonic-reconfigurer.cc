// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-reconfigurer.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicReconfigurer");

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
    BeginStages(m_layer.Plan(wanted, m_settings.stageSize));
}

void
Reconfigurer::BeginStages(std::vector<OcsLayer::Changes> stages)
{
    NS_ASSERT(!IsBusy());
    m_stages = std::move(stages);
    m_stage = 0;
    m_requested = Simulator::Now();
    if (IsBusy())
    {
        Simulator::Schedule(m_settings.compute, &Reconfigurer::Command, this);
    }
}

void
Reconfigurer::SetStageListeners(StageListener ahead, std::function<void()> over)
{
    m_onStage = std::move(ahead);
    m_onStageOver = std::move(over);
}

void
Reconfigurer::Command()
{
    NS_LOG_INFO("Commanding stage " << m_stage + 1 << " of " << m_stages.size());
    Time ruleTime;
    if (m_settings.mode == OutageMode::DRAIN)
    {
        std::map<uint32_t, uint32_t> rules;
        uint32_t mostRules = 0;
        for (const auto& change : m_stages[m_stage])
        {
            mostRules = std::max(mostRules, ++rules[m_layer.GetNodes(change).first]);
        }
        ruleTime = m_settings.rule * mostRules;
        Simulator::Schedule(m_settings.control + ruleTime, &Reconfigurer::Withdraw, this, ruleTime);
    }
    else
    {
        Simulator::Schedule(m_settings.control, &Reconfigurer::Guard, this);
    }
    if (m_onStage)
    {
        const Time darkAt =
            Simulator::Now() + m_settings.control + ruleTime + m_settings.guard.value_or(Time());
        m_onStage(m_stages[m_stage], darkAt, darkAt + GetSchedule().readyAfter.rbegin()->first);
    }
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
    const Time emptying = Max(m_layer.Withdraw(m_stages[m_stage]) - Simulator::Now(),
                              m_settings.guard.value_or(Time()));
    m_record->draining += ruleTime + emptying;
    Simulator::Schedule(emptying, &Reconfigurer::Switch, this);
}

void
Reconfigurer::Guard()
{
    const bool holds = m_settings.mode == OutageMode::BUFFER;
    if (m_settings.guard ? m_settings.guard->IsZero() : !holds)
    {
        Switch();
        return;
    }
    Time emptying;
    if (holds)
    {
        NoteStart();
        emptying = m_layer.Hold(m_stages[m_stage]) - Simulator::Now();
    }
    const Time guard = m_settings.guard.value_or(emptying);
    Simulator::Schedule(guard, [this, guard] {
        Switch();
        m_record->draining += guard;
    });
}

Reconfigurer::Schedule
Reconfigurer::GetSchedule() const
{
    const auto& changes = m_stages[m_stage];
    std::map<uint32_t, uint32_t> rules;
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = m_layer.GetNodes(change);
        ++rules[sender];
        ++rules[receiver];
    }
    Schedule schedule;
    for (const auto& change : changes)
    {
        const auto [sender, receiver] = m_layer.GetNodes(change);
        const Time darkness = m_layer.GetDevices()[change.ocs]->GetSwitchingTime();
        const Time ruleTime = m_settings.rule * std::max(rules[sender], rules[receiver]);
        schedule.readyAfter[Max(darkness + m_settings.relock + m_settings.poll, ruleTime)]
            .push_back(change);
        schedule.darkness = Max(schedule.darkness, darkness);
        schedule.rules = Max(schedule.rules, ruleTime);
    }
    return schedule;
}

void
Reconfigurer::Switch()
{
    NoteStart();
    m_layer.Switch(m_stages[m_stage]);
    const auto schedule = GetSchedule();
    for (const auto& [delay, ready] : schedule.readyAfter)
    {
        const bool isLast = delay == schedule.readyAfter.rbegin()->first;
        Simulator::Schedule(delay, &Reconfigurer::Restore, this, ready, isLast);
    }

    ++m_record->stages;
    m_record->control += m_settings.control;
    m_record->switching += schedule.darkness;
    m_record->relocking += m_settings.relock;
    m_record->polling += m_settings.poll;
    m_record->rules += schedule.rules;
}

void
Reconfigurer::Restore(const OcsLayer::Changes& changes, bool isLast)
{
    m_layer.Restore(changes);
    if (!isLast)
    {
        return;
    }
    if (m_onStageOver)
    {
        m_onStageOver();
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
