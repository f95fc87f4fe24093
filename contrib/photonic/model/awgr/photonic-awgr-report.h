// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_REPORT_H
#define PHOTONIC_AWGR_REPORT_H

#include "photonic-awgr-fabric.h"
#include "photonic-awgr-power.h"

#include "ns3/photonic-results.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Write an AWGR network's summary keys, and channels.csv, buffers.csv and stored.csv.
 * @param fabric the network
 * @param power its power model
 * @param links its load
 * @param duration the length of the run
 * @param results where they go
 */
void ReportAwgr(const AwgrFabric& fabric,
                const AwgrPower& power,
                const LinkRecorder& links,
                Time duration,
                Results& results);

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_REPORT_H
