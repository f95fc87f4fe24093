// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_ARBITER_H
#define PHOTONIC_BENES_ARBITER_H

#include "photonic-benes-round.h"

#include "ns3/object.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Decides which inputs of a Benes switch send, at each slot or whenever a circuit may begin.
 */
class BenesArbiter : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /**
     * Make this round's grants. Contention is counted as they are tried, so end by calling
     * BenesRound::Serve for every input that is still free.
     * @param round the state of the switch
     * @param inputs the free inputs that have flows, in rising order; they may be reordered
     */
    virtual void Arbitrate(BenesRound& round, std::vector<uint32_t>& inputs) = 0;

    /// Seed the random choices from a stream.
    void SetStream(int64_t stream);

  protected:
    FastRandom m_random; ///< For random choices.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_ARBITER_H
