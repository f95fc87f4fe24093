// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PAIRING_H
#define PHOTONIC_PAIRING_H

#include "ns3/photonic-steering-problem.h"

namespace ns3::photonic
{

/**
 * Find a heavy matching of a complete undirected graph.
 *
 * The Hungarian method solves the relaxed problem in which a partner need not be mutual. Where
 * its answer has no cycle of odd length, that is the best matching. Otherwise a search leaves out
 * one edge of such a cycle after another. The search has a limit, which it rarely reaches with up
 * to 16 vertices. Even with no search the answer has two thirds of the greatest weight.
 *
 * @param weights symmetric, none negative, and 0 on the diagonal
 * @param current each vertex's partner, or itself; it is kept unless another matching is heavier
 * @return each vertex's partner, or itself. No pair weighs 0.
 */
IntList FindHeavyPairing(const PodMatrix& weights, const IntList& current);

} // namespace ns3::photonic

#endif // PHOTONIC_PAIRING_H
