// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ASSIGNMENT_H
#define PHOTONIC_ASSIGNMENT_H

#include "photonic-steering-problem.h"

namespace ns3::photonic
{

/**
 * Find a perfect matching of the greatest weight, by the Hungarian method in O(n^3).
 * @param weights from each row to each column, none negative; they count to 1e-12 of the largest
 * @param current a column for each row; among equal matchings, the one closest to this is taken
 * @return the column of each row
 */
IntList FindHeaviestMatching(const PodMatrix& weights, const IntList& current);

} // namespace ns3::photonic

#endif // PHOTONIC_ASSIGNMENT_H
