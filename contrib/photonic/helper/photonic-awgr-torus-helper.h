// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_TORUS_HELPER_H
#define PHOTONIC_AWGR_TORUS_HELPER_H

#include "photonic-awgr-helper.h"

#include "ns3/photonic-attributes.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Builds a torus or mesh of AWGR switches, with a host on each.
 */
class AwgrTorusHelper : public AwgrHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  private:
    Outline GetOutline() const override;
    std::unique_ptr<AwgrWiring> MakeWiring() const override;

    IntList m_dimensions;    ///< See the attribute.
    bool m_wrap;             ///< See the attribute.
    uint32_t m_bufferEvery;  ///< See the attribute.
    uint32_t m_bufferOffset; ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_TORUS_HELPER_H
