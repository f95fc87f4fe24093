// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DUPLEX_H
#define PHOTONIC_DUPLEX_H

#include "ns3/photonic-steering-problem.h"

namespace ns3::photonic
{

/// @throws InputError, naming the key and the row, unless every circuit has a way back
void CheckDuplexSetting(const OcsLayout& layout,
                        const IntList& targets,
                        const std::string& key,
                        size_t row);

/**
 * @param layout a duplex OCS
 * @param turn the round of a round-robin tournament that the pods' first ports play. Their second
 * ports play the next, and so on; it ends as the first round that is not played.
 * @return the setting
 */
IntList SpreadDuplex(const OcsLayout& layout, uint32_t& turn);

/**
 * Algorithm 1 on one duplex OCS: the pods with a free port get the heaviest matching, over and
 * over, where a pair weighs its demand in both directions divided by its links so far plus one.
 * Ports that no demand needs keep their circuits, or else are paired up.
 * @param layout the OCS
 * @param current its setting
 * @param demand between pods
 * @param links between pods; this OCS's are added
 * @return the setting
 */
IntList MatchDuplex(const OcsLayout& layout,
                    const IntList& current,
                    const PodMatrix& demand,
                    PodMatrix& links);

/// Join two islands by moving the duplex circuits that matter least. @return whether it could
bool SwapDuplexAcrossIslands(const SteeringProblem& problem,
                             const IntList& islands,
                             Circuits& circuits);

} // namespace ns3::photonic

#endif // PHOTONIC_DUPLEX_H
