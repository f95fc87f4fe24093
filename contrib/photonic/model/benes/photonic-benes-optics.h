// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_OPTICS_H
#define PHOTONIC_BENES_OPTICS_H

#include "photonic-benes-fabric.h"

#include "ns3/object.h"
#include "ns3/photonic-units.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The losses and powers of a Benes switch's devices. They never change what the switch does.
 */
class BenesOptics : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return the on-chip insertion loss in dB of a path with these counts, or of their means
    double GetLoss(uint32_t stages, double barStates, double crossings) const;
    /// @return a path's on-chip insertion loss in dB
    double GetLoss(const BenesPath& path) const;
    /// @return the electrical watts of a laser that gets one wavelength through an on-chip loss
    double GetLaserPower(double loss) const;
    /// @return the watts that hold an MZI in a state
    double GetMziPower(bool isBar) const;
    /// @return the watts of a port's electronics
    double GetPortPower() const;

  private:
    double m_crossLoss;           ///< Of an MZI in the cross state, in dB.
    double m_barLoss;             ///< Of an MZI in the bar state, in dB.
    double m_crossingLoss;        ///< Of a waveguide crossing, in dB.
    double m_propagationLoss;     ///< Of a stage's waveguide, in dB.
    double m_couplingLoss;        ///< Onto the chip and off it, in dB.
    double m_receiverSensitivity; ///< In dBm.
    double m_laserEfficiency;     ///< Light out over electricity in.
    double m_thermalPower;        ///< Of an MZI in use, in mW.
    double m_electricalPower;     ///< Of an MZI in the bar state besides, in mW.
    double m_portPower;           ///< In W.
};

/**
 * @ingroup photonic
 * Sums up the paths that a switch lights: their loss, and the energy of the MZIs under them.
 * As in Kynigos et al., an MZI draws power only while a path uses it.
 */
class BenesMeter
{
  public:
    /// The arguments have to outlive it.
    BenesMeter(const BenesFabric& fabric, const BenesOptics& optics);

    /// Note that a path is held from begin to end. Calls come in the order of their beginnings.
    void Add(const BenesPath& path, Ticks begin, Ticks end);

    /// @return the paths so far
    uint64_t GetPathCount() const;
    /// @return their mean number of crossings; NaN without paths, as for the next three
    double GetMeanCrossings() const;
    /// @return their mean number of bar states
    double GetMeanBarStates() const;
    /// @return their mean loss in dB
    double GetMeanLoss() const;
    /// @return their worst loss in dB
    double GetMaxLoss() const;
    /// @return the joules that the MZIs drew up to a time, which is not before the last begin
    double GetTuningEnergy(Time until) const;

  private:
    /// The last use of an MZI.
    struct Use
    {
        Ticks end{0};      ///< When it ends.
        bool isBar{false}; ///< In which state.
    };

    const BenesFabric& m_fabric;       ///< The layout.
    const BenesOptics& m_optics;       ///< The constants.
    std::vector<Use> m_uses;           ///< By stage, then by MZI.
    std::array<double, 2> m_mziTime{}; ///< The ticks of all MZIs in the cross and the bar state.
    uint64_t m_paths{0};               ///< The paths so far.
    double m_crossings{0};             ///< Their crossings.
    double m_barStates{0};             ///< Their bar states.
    double m_maxLoss{0};               ///< Their worst loss.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_OPTICS_H
