// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_REPORT_H
#define PHOTONIC_BENES_REPORT_H

#include "../photonic-benes-channel.h"

#include "ns3/photonic-power-meter.h"

namespace ns3::photonic
{

/// A Benes switch, and how many of its ports have lasers.
struct BenesInUse
{
    const BenesChannel* channel; ///< The switch.
    uint32_t ports;              ///< Those in use.
};

/// Add what switches drew in a run of this length to a meter.
void MeasureBenesPower(const std::vector<BenesInUse>& switches, Time duration, PowerMeter& meter);

/// Write the figures of switches that together carried so many bytes.
void ReportBenes(const std::vector<BenesInUse>& switches,
                 uint64_t bytes,
                 Time duration,
                 Json& summary);

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_REPORT_H
