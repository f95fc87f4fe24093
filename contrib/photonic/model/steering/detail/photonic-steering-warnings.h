// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STEERING_WARNINGS_H
#define PHOTONIC_STEERING_WARNINGS_H

namespace ns3::photonic
{

// Warnings that are given before the run where that is possible, and else during it. The same text
// is shown once.

constexpr const char* REWRITTEN_WARNING =
    "some settings of steering.policy would leave groups without a path between them, so the "
    "controller moves circuits to keep them joined, and the schedule is not the policy's own; "
    "add fixed links or OCSs";

constexpr const char* OUTLASTS_WARNING =
    "a reconfiguration outlasts steering.period, so ticks are skipped";

constexpr const char* NO_WINDOW_WARNING =
    "the policy is only asked before the first steering.window ends, so it has no measured demand "
    "and nothing is steered; shorten the window";

constexpr const char* PHASES_NEED_HOSTS =
    "\"phases\" needs OCSs that join the hosts themselves, each host on one, as circuit rails do";

} // namespace ns3::photonic

#endif // PHOTONIC_STEERING_WARNINGS_H
