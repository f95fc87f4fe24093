// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_POWER_MODEL_H
#define PHOTONIC_POWER_MODEL_H

#include "photonic-power-meter.h"

#include "ns3/object.h"

namespace ns3::photonic
{

/// What a packet fabric is made of, and what it did.
struct Equipment
{
    uint64_t switchPorts;   ///< Ports of packet switches.
    uint64_t transceivers;  ///< One at each port, the hosts' included.
    uint64_t ocsPorts;      ///< Circuits through OCSs.
    uint64_t switchedBytes; ///< Bytes that left packet switches.
};

/**
 * @ingroup photonic
 * The power of a packet fabric. It only observes: nothing here affects a run.
 */
class PowerModel : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return what the equipment drew
    PowerUse GetPowerUse(const Equipment& equipment) const;
    /// Add what the equipment drew to a meter.
    void Measure(const Equipment& equipment, PowerMeter& meter) const;

  private:
    double m_switchWatts;      ///< Of a whole switch.
    uint32_t m_switchPorts;    ///< Of that switch.
    double m_transceiverWatts; ///< Of each.
    double m_ringMilliwatts;   ///< Of each.
    double m_picojoulesPerBit; ///< In each packet switch.
};

} // namespace ns3::photonic

#endif // PHOTONIC_POWER_MODEL_H
