// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_POWER_H
#define PHOTONIC_AWGR_POWER_H

#include "photonic-awgr-engine.h"

#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The power of an AWGR network, from the hosts' transmitters to their receivers: lasers,
 * converters, buffers, the switches' control planes, and every passage between electronics and
 * light. The gratings are passive. Hosts, amplifiers and cooling are left out. Duro et al. give no
 * values, so every constant is assumed.
 */
class AwgrPower : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// What the parts drew.
    struct Parts
    {
        double laserWatts;        ///< At hosts and buffers.
        double converterWatts;    ///< At every input channel of every grating.
        double bufferWatts;       ///< The memories. An unlimited one counts at its peak.
        double controlWatts;      ///< The switches' electronics.
        double transceiverJoules; ///< Sending and receiving, once for each segment.
        double bufferJoules;      ///< Writing and reading.
        double tuningJoules;      ///< Changing wavelengths.

        /// Add them to a meter.
        void AddTo(PowerMeter& meter) const;
        /// @return their sums
        PowerUse GetTotal() const;
    };

    /// @return what a network has drawn so far
    Parts Measure(const AwgrEngine& engine) const;

  private:
    double m_laserPower;        ///< W per transmitting channel.
    double m_converterPower;    ///< W per converter.
    double m_bufferPower;       ///< W per MiB.
    double m_controlPower;      ///< W per switch.
    double m_transceiverEnergy; ///< pJ per bit and segment.
    double m_bufferEnergy;      ///< pJ per bit stored.
    double m_tuningEnergy;      ///< pJ per change of wavelength.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_POWER_H
