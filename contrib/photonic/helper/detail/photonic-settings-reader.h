// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SETTINGS_READER_H
#define PHOTONIC_SETTINGS_READER_H

#include "ns3/photonic-experiment.h"

#include <istream>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Make the experiment that a scenario describes. It changes no attribute's default, but for those
 * of a plugin's congestion control.
 *
 * @param settings `key=value` lines: the top level first, and then under `[section]` lines, of
 * which some repeat, as `[workload]` does for each job. Values are written as attributes read them.
 * A line `warning=TEXT` at the top level becomes a warning of the run, and `plugin=PATH` loads one.
 * @return the experiment, not yet installed
 * @throws InputError
 */
Ptr<Experiment> CreateExperiment(std::istream& settings);

/**
 * Load a shared library, whose components then have keys as ours do. The attributes of a TCP
 * congestion control in it become the keys of a section named "tcp:" and its class.
 * @throws InputError
 */
void LoadPlugin(const std::string& path);

} // namespace ns3::photonic

#endif // PHOTONIC_SETTINGS_READER_H
