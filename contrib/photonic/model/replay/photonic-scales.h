// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCALES_H
#define PHOTONIC_SCALES_H

#include "ns3/photonic-workload.h"

namespace ns3::photonic
{

/// The factors by which a job stretches its workload.
struct Scales
{
    double compute; ///< For computation.
    double size;    ///< For messages. One that is not empty keeps a byte, unless this is 0.
    double time;    ///< For the start times of flows.
};

/// @return the program scaled; its Next throws InputError for a size or time beyond the limits
std::unique_ptr<Program> ApplyScales(std::unique_ptr<Program> program, const Scales& scales);

} // namespace ns3::photonic

#endif // PHOTONIC_SCALES_H
