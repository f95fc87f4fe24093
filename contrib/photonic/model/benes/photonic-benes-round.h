// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_ROUND_H
#define PHOTONIC_BENES_ROUND_H

#include "photonic-benes-queues.h"
#include "photonic-benes-routing.h"

#include <bitset>
#include <vector>

namespace ns3::photonic
{

class BenesArbiter;

/**
 * @ingroup photonic
 * What an arbiter sees and does in one round: the waiting flows, the free ports, and grants.
 * It keeps the fabric consistent and counts contention, whatever the arbiter asks for.
 */
class BenesRound
{
  public:
    /// The arguments have to outlive it.
    BenesRound(BenesFabric& fabric, BenesQueues& queues, BenesRouting& routing);

    /// @return the radix
    uint32_t GetPorts() const;
    /// @return what waits
    const BenesQueues& GetQueues() const;
    /// @return whether an input has no path
    bool IsInputFree(uint32_t input) const;
    /// @return whether an output has no path
    bool IsOutputFree(uint32_t output) const;
    /// @return whether both ports are free and a path between them is
    bool CanConnect(uint32_t input, uint32_t output) const;

    /// Grant an input an output that it has flows for, if that is possible. @return whether it was
    bool Connect(uint32_t input, uint32_t output);
    /// Try an input's flows, oldest first, until one is granted. @return whether one was
    bool Serve(uint32_t input);

    /// For the switch: let an arbiter decide. @return the new grants, with their paths lit
    const std::vector<BenesGrant>& Run(BenesArbiter& arbiter);
    /// For the switch: free a path and its ports.
    void Release(const BenesPath& path);

  private:
    /// Connect a free input, without counting a refusal.
    bool Grant(uint32_t input, uint32_t output);
    /// Count a refusal of a pair's flows below an order, with the cause that holds now.
    void Refuse(uint32_t input, uint32_t output, uint64_t bound);

    BenesFabric& m_fabric;                      ///< The waveguides.
    BenesQueues& m_queues;                      ///< What waits.
    BenesRouting& m_routing;                    ///< Who chooses paths.
    bool m_rearranges;                          ///< Whether it chooses them at the round's end.
    std::bitset<BENES_MAX_PORTS> m_busyInputs;  ///< Those with a path.
    std::bitset<BENES_MAX_PORTS> m_busyOutputs; ///< Those with a path.
    std::vector<uint32_t> m_candidates;         ///< The free inputs that have flows.
    std::vector<BenesGrant> m_grants;           ///< This round's.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_ROUND_H
