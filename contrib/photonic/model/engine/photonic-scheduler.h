// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCHEDULER_H
#define PHOTONIC_SCHEDULER_H

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Run later simulations on "ns3::photonic::FastSimulatorImpl". Call it at the top of main(),
 * before any node is created or event scheduled.
 *
 * Events run in exactly the order of ns-3's default simulator. They wait in an EventQueue, and
 * cancelled ones are swept out rather than kept until their time, which an ns3::Scheduler is not
 * allowed to do; TCP cancels two timers for every acknowledgement. So cancelled events are not
 * counted and do not move the clock. Other threads must not schedule events.
 */
void UseFastScheduler();

} // namespace ns3::photonic

#endif // PHOTONIC_SCHEDULER_H
