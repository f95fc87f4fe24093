// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MICRORING_OPTICS_H
#define PHOTONIC_MICRORING_OPTICS_H

#include "ns3/object.h"
#include "ns3/photonic-attributes.h"

#include <string>
#include <vector>

namespace ns3::photonic
{

/// The optical budget of one circuit, at its worst wavelength.
struct LinkBudget
{
    double wavelengthNm;  ///< That wavelength.
    double tuningNm;      ///< How far the output's ring is heated from rest.
    double receivedDbm;   ///< The signal at the receiver.
    double extinctionDb;  ///< The signal above the strongest other one.
    double penaltyDb;     ///< What the other signals and any amplifiers' noise cost.
    double marginDb;      ///< What is left above the receiver's sensitivity.
    double bitErrorRate;  ///< From the margin; 0.5 if the extinction is too low.
    std::string overview; ///< All terms as text, if it does not close.

    /// @return whether it meets the sensitivity and the minimum extinction
    bool Closes() const
    {
        return marginDb >= 0 && bitErrorRate < 0.5;
    }

    /// @return whether it has more errors than another, or else less margin
    bool IsWorseThan(const LinkBudget& other) const
    {
        return std::pair(bitErrorRate, -marginDb) > std::pair(other.bitErrorRate, -other.marginDb);
    }
};

/**
 * @ingroup photonic
 * The physics of a microring circuit switch and of the transceivers on either side.
 *
 * In the bus design of the testbeds, all inputs share one waveguide, each on a wavelength of its
 * own, and an output's ring drops the one that it is tuned to. A ring's free spectral range holds
 * only a few channels, so large switches give each input a waveguide (switch-and-select).
 */
class MicroringOptics : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();
    /// @return optics with no crosstalk to speak of, for an OCS that is not made of microrings
    static Ptr<MicroringOptics> MakeFlawless();

    /// How inputs reach outputs.
    enum Design
    {
        AUTO,
        BUS,
        SWITCH_AND_SELECT
    };

    /// @return the ITU channel of each input @throws InputError if a bus has too few
    std::vector<uint32_t> AssignChannels(uint32_t radix) const;

    /**
     * @param inputs the wavelengths on each input, in nanometres; none on one that is unused
     * @param input the circuit's input
     * @param output its output
     * @return its budget
     */
    LinkBudget GetBudget(const std::vector<std::vector<double>>& inputs,
                         uint32_t input,
                         uint32_t output) const;

    /// @return whether a switch whose channels are assigned as above is a bus
    bool UsesBus(uint32_t radix) const;
    /// @return the budget of the worst circuit in a switch whose channels are assigned as above
    LinkBudget GetWorstBudget(uint32_t radix) const;

    /// @return the share of the power that a ring drops at this distance from its resonance
    double GetDropResponse(double detuningNm) const;
    /// @return the switch's loss from fibre to fibre
    double GetInsertionLossDb() const;

  private:
    /// @return the wavelength of each input, as AssignChannels has it
    std::vector<std::vector<double>> AssignWavelengths(uint32_t radix) const;
    /// @return whether inputs with these wavelengths share a bus
    bool IsBus(const std::vector<std::vector<double>>& inputs) const;

    Design m_design;          ///< How inputs reach outputs.
    IntList m_ituChannels;    ///< Of a bus's inputs.
    double m_ringSpacingNm;   ///< Between the rings' resonances at rest.
    double m_ringFsrNm;       ///< Between one ring's resonances.
    double m_ringBandwidthNm; ///< The full width at half maximum.
    double m_isolationDb;     ///< Between the paths of a switch-and-select.
    double m_launchPowerDbm;  ///< Of each wavelength.
    double m_amplifierGainDb; ///< Before the switch.
    double m_insertionLossDb; ///< Of the switch, fibre to fibre.
    double m_sensitivityDbm;  ///< Of the receiver, at a bit error rate of 1e-12.
    double m_minExtinctionDb; ///< Below which nothing is received.
};

} // namespace ns3::photonic

#endif // PHOTONIC_MICRORING_OPTICS_H
