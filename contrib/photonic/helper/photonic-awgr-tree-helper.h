// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_TREE_HELPER_H
#define PHOTONIC_AWGR_TREE_HELPER_H

#include "photonic-awgr-helper.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Builds a k-ary n-tree of AWGR switches.
 */
class AwgrTreeHelper : public AwgrHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  private:
    Outline GetOutline() const override;
    std::unique_ptr<AwgrWiring> MakeWiring() const override;

    uint32_t m_arity;        ///< See the attribute.
    uint32_t m_levels;       ///< See the attribute.
    uint32_t m_bufferLevels; ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_TREE_HELPER_H
