// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_POWER_MODEL_H
#define PHOTONIC_POWER_MODEL_H

#include "photonic-power-meter.h"

#include "ns3/data-rate.h"
#include "ns3/object.h"

#include <map>
#include <optional>

namespace ns3::photonic
{

class Results;

/// What a packet fabric is made of, and what it did.
struct Equipment
{
    uint64_t switchPorts;                              ///< Ports of packet switches.
    uint64_t transceivers;                             ///< One at each port, the hosts' included.
    uint64_t ocsPorts;                                 ///< Circuits through OCSs.
    uint64_t switchedBytes;                            ///< Bytes that left packet switches.
    std::map<uint64_t, uint64_t> switchPortsByRate{};  ///< By bits per second; may be left empty.
    std::map<uint64_t, uint64_t> transceiversByRate{}; ///< Likewise.
    uint64_t nominalRate{0};  ///< The rate that a user's own figures are taken to be for.
    bool hasMicrorings{true}; ///< Whether its OCSs are made of them.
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
    /**
     * Warn of attributes that can have no effect, or will mislead.
     * @param planned its OCS ports, their kind and its nominal rate
     * @param results takes the warnings
     * @throws InputError
     */
    void Check(const Equipment& planned, Results& results) const;
    /// Add what the equipment drew to a meter.
    void Measure(const Equipment& equipment, PowerMeter& meter) const;

  private:
    /// @return what ports of several rates draw, as a multiple of a constant in watts
    double Weigh(const std::map<uint64_t, uint64_t>& byRate,
                 uint64_t count,
                 bool isDefault,
                 uint64_t nominalRate) const;

    std::optional<DataRate> m_referenceRate; ///< The rate that the watts are for.
    double m_rateExponent;                   ///< How watts grow with the rate.
    double m_switchWatts;                    ///< Of a whole switch.
    uint32_t m_switchPorts;                  ///< Of that switch.
    double m_transceiverWatts;               ///< Of each.
    double m_ringMilliwatts;                 ///< Of each.
    std::optional<double> m_ocsPortWatts;    ///< Of each, in place of its rings.
    double m_picojoulesPerBit;               ///< In each packet switch.
};

} // namespace ns3::photonic

#endif // PHOTONIC_POWER_MODEL_H
