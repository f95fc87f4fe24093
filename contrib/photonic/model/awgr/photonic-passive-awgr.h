// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PASSIVE_AWGR_H
#define PHOTONIC_PASSIVE_AWGR_H

#include "ns3/photonic-optical-part.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A passive N x N arrayed waveguide grating router. The grid's wavelength w leads from input i to
 * output (w - i) mod N, so the same wavelength leads back from that port to port i.
 */
class PassiveAwgr : public GridPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /**
     * @param input an input
     * @param output an output
     * @param range which of the `Ranges`
     * @return the ITU channel that leads from the one to the other
     * @throws InputError if it has no such port or range
     */
    double GetItuChannel(uint32_t input, uint32_t output, uint32_t range = 0) const;

    uint32_t GetInputCount() const override;
    uint32_t GetOutputCount() const override;

  private:
    void Pass(uint32_t input, Lightpath& path) override;

    uint32_t m_ranges{1}; ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PASSIVE_AWGR_H
