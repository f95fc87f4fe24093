// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LEAF_SPINE_HELPER_H
#define PHOTONIC_LEAF_SPINE_HELPER_H

#include "photonic-packet-fabric-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Two levels of packet switches, with every leaf linked to every spine, and to every OCS if any.
 */
class LeafSpineHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  private:
    void Draw(NetworkGraph& graph) const override;

    uint32_t m_leaves;       ///< Their number.
    uint32_t m_spines;       ///< Their number.
    uint32_t m_hostsPerLeaf; ///< On each.
    uint32_t m_ocsCount;     ///< The number of OCSs.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LEAF_SPINE_HELPER_H
