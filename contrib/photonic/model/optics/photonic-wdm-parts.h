// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WDM_PARTS_H
#define PHOTONIC_WDM_PARTS_H

#include "photonic-optical-part.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Joins `Ports` fibres into one. Input n takes the grid's wavelength n, and no other.
 */
class Multiplexer : public GridPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    uint32_t GetInputCount() const override;

  private:
    void Pass(uint32_t input, Lightpath& path) override;
};

/**
 * @ingroup photonic
 * Parts the light of one fibre. The grid's wavelength n leaves by output n.
 */
class Demultiplexer : public GridPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    uint32_t GetOutputCount() const override;

  private:
    void Pass(uint32_t input, Lightpath& path) override;
};

/**
 * @ingroup photonic
 * Joins `Ports` fibres into one, whatever their wavelengths. It passes 1 / `Ports` of the power.
 */
class Coupler : public OpticalPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    uint32_t GetInputCount() const override;

  private:
    void Pass(uint32_t input, Lightpath& path) override;

    uint32_t m_ports{0};      ///< See the attribute.
    double m_excessLossDb{0}; ///< See the attribute.
};

/**
 * @ingroup photonic
 * Makes every wavelength stronger by one gain, and adds noise. It does not saturate.
 */
class Amplifier : public OpticalPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

  private:
    void Pass(uint32_t input, Lightpath& path) override;

    double m_gainDb{0};        ///< See the attribute.
    double m_noiseFigureDb{0}; ///< See the attribute.
};

/**
 * @ingroup photonic
 * A microring add-drop filter. Light at its resonance goes from BUS to DROP and from ADD to
 * THROUGH. Other light stays on its waveguide: BUS to THROUGH, ADD to DROP. Near a resonance some
 * of it leaks the other way. While the ring is being tuned, all light stays on its waveguide.
 */
class Microring : public TunablePart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint32_t BUS = 0;     ///< The input from the bus.
    static constexpr uint32_t ADD = 1;     ///< The input from a transmitter.
    static constexpr uint32_t THROUGH = 0; ///< The output to the bus.
    static constexpr uint32_t DROP = 1;    ///< The output to a receiver.

    uint32_t GetInputCount() const override;
    uint32_t GetOutputCount() const override;

  private:
    void Pass(uint32_t input, Lightpath& path) override;

    double m_bandwidthNm{0};   ///< See the attribute.
    double m_fsrNm{0};         ///< See the attribute.
    double m_dropLossDb{0};    ///< See the attribute.
    double m_throughLossDb{0}; ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_WDM_PARTS_H
