// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RECONFIGURER_H
#define PHOTONIC_RECONFIGURER_H

#include "photonic-ocs-layer.h"
#include "photonic-outage-log.h"

#include <functional>
#include <map>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Takes the circuits through the phases of one reconfiguration after another.
 *
 * After the computation, each stage has: the control channel's delay; when draining, a rule
 * update at the senders and the time for their links to empty; the guard time, alongside that
 * emptying; then darkness followed by relocking and polling, alongside a rule update for each end
 * of each new circuit. A circuit carries traffic once its port is polled and the switches at both
 * its ends have applied all their rules.
 */
class Reconfigurer
{
  public:
    /// How it goes about it. The controller's attributes say what each member means.
    struct Settings
    {
        OutageMode mode;                   ///< Outage.
        Time compute;                      ///< ComputeTime.
        Time control;                      ///< ControlDelay.
        Time rule;                         ///< RuleUpdateTime.
        Time poll;                         ///< PortPollTime.
        std::optional<uint32_t> stageSize; ///< StageSize.
        Time relock{};                     ///< RelockTime.
        std::optional<Time> guard{Time()}; ///< GuardTime; empty for auto.
    };

    /// Called when the first circuit goes out of use, and when the last is back.
    using Listener = std::function<void(const Reconfiguration&)>;

    /// Called when a stage's commands go out, with the times that it expects to be dark and back.
    using StageListener = std::function<void(const OcsLayer::Changes&, Time darkAt, Time backAt)>;

    /// The layer and the log have to outlive this.
    Reconfigurer(OcsLayer& layer,
                 OutageLog& log,
                 Settings settings,
                 Listener onStart,
                 Listener onEnd);

    /// Begin to go to a setting, unless that is the present one. It must not be busy.
    void Begin(const Circuits& wanted);
    /// Begin to make changes that are planned already. It must not be busy.
    void BeginStages(std::vector<OcsLayer::Changes> stages);
    /// @return whether a reconfiguration is under way
    bool IsBusy() const;
    /// Have one function called ahead of each stage, and one when its last circuit is back.
    void SetStageListeners(StageListener ahead, std::function<void()> over);

  private:
    /// How long a stage takes from the moment that it goes dark.
    struct Schedule
    {
        std::map<Time, OcsLayer::Changes> readyAfter; ///< Its circuits, by the time that they take.
        Time darkness;                                ///< The longest.
        Time rules;                                   ///< The longest.
    };

    /// @return the schedule of the present stage
    Schedule GetSchedule() const;
    /// The commands have arrived, and the guard time begins.
    void Guard();
    /// Send the present stage's commands.
    void Command();
    /// The senders have updated their rules.
    void Withdraw(Time ruleTime);
    /// Darken the stage's circuits.
    void Switch();
    /// Some of the stage's circuits are ready.
    void Restore(const OcsLayer::Changes& changes, bool isLast);
    /// Open the record, if this is the first circuit to go out of use.
    void NoteStart();

    OcsLayer& m_layer;                       ///< The OCSs.
    OutageLog& m_log;                        ///< The records.
    Settings m_settings;                     ///< The times and the mode.
    Listener m_onStart;                      ///< See Listener.
    Listener m_onEnd;                        ///< See Listener.
    StageListener m_onStage;                 ///< See SetStageListeners.
    std::function<void()> m_onStageOver;     ///< See SetStageListeners.
    std::vector<OcsLayer::Changes> m_stages; ///< Of the reconfiguration under way.
    uint32_t m_stage{0};                     ///< The present one.
    Time m_requested;                        ///< When Begin was called.
    Reconfiguration* m_record{nullptr};      ///< Once a circuit is out of use.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RECONFIGURER_H
