// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCENARIO_H
#define PHOTONIC_SCENARIO_H

#include "photonic-experiment.h"

#include <string>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Make the experiment that a scenario file describes, to be changed or watched and then run.
 *
 * @code
 * auto experiment = LoadScenario("outage.toml", "out", {"steering.outage=buffer"});
 * experiment->Install();
 * // Connect trace sinks, add applications, schedule events.
 * experiment->Run();
 * Simulator::Destroy();
 * @endcode
 *
 * The `photonic` command reads the file and its traces. It is the one that was installed with this
 * library, or else the one on the PATH. When Run returns, the folder holds what `photonic run`
 * would have left there. The clock is set to picoseconds, so call this before anything is
 * scheduled. Plugins and policies that the scenario names are run.
 *
 * @param scenario the path of the file
 * @param folder where the results go
 * @param changes `KEY=VALUE` texts, as `--set` takes them
 * @param force whether to replace a run that the folder holds
 * @return the experiment, not yet installed
 * @throws InputError
 */
Ptr<Experiment> LoadScenario(const std::string& scenario,
                             const std::string& folder,
                             const std::vector<std::string>& changes = {},
                             bool force = false);

} // namespace ns3::photonic

#endif // PHOTONIC_SCENARIO_H
