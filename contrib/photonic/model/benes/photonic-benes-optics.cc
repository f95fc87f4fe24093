// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-optics.h"

#include "ns3/double.h"

#include <algorithm>
#include <cmath>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesOptics);

TypeId
BenesOptics::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesOptics")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<BenesOptics>()
            .AddAttribute("MziCrossLossDb",
                          "The loss of an MZI in the cross state, in dB. Assumed.",
                          DoubleValue(0.4),
                          MakeDoubleAccessor(&BenesOptics::m_crossLoss),
                          MakeDoubleChecker<double>(0, 20))
            .AddAttribute("MziBarLossDb",
                          "The loss of an MZI in the bar state, in dB. Assumed.",
                          DoubleValue(1.4),
                          MakeDoubleAccessor(&BenesOptics::m_barLoss),
                          MakeDoubleChecker<double>(0, 20))
            .AddAttribute("CrossingLossDb",
                          "The loss of a waveguide crossing, in dB. Assumed.",
                          DoubleValue(0.05),
                          MakeDoubleAccessor(&BenesOptics::m_crossingLoss),
                          MakeDoubleChecker<double>(0, 2))
            .AddAttribute("PropagationLossDb",
                          "The loss of the waveguide of one stage, in dB. Assumed.",
                          DoubleValue(0.44),
                          MakeDoubleAccessor(&BenesOptics::m_propagationLoss),
                          MakeDoubleChecker<double>(0, 20))
            .AddAttribute("CouplingLossDb",
                          "The loss from fibre to chip and back, in dB. It raises the laser power "
                          "and is no part of a path's loss. Kynigos et al. leave it out.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&BenesOptics::m_couplingLoss),
                          MakeDoubleChecker<double>(0, 50))
            .AddAttribute("SensitivityDbm",
                          "The power that a receiver needs on each wavelength, in dBm. Assumed.",
                          DoubleValue(-15),
                          MakeDoubleAccessor(&BenesOptics::m_receiverSensitivity),
                          MakeDoubleChecker<double>(-60, 20))
            .AddAttribute("LaserEfficiency",
                          "The share of a laser's electrical power that becomes light. Assumed.",
                          DoubleValue(0.25),
                          MakeDoubleAccessor(&BenesOptics::m_laserEfficiency),
                          MakeDoubleChecker<double>(0.001, 1))
            .AddAttribute("ThermalTuningMw",
                          "What the heaters of an MZI draw while a path uses it, in mW. Assumed.",
                          DoubleValue(15.7),
                          MakeDoubleAccessor(&BenesOptics::m_thermalPower),
                          MakeDoubleChecker<double>(0, 1e4))
            .AddAttribute("ElectricalTuningMw",
                          "What an MZI draws besides in the bar state, in mW. Assumed.",
                          DoubleValue(5.17),
                          MakeDoubleAccessor(&BenesOptics::m_electricalPower),
                          MakeDoubleChecker<double>(0, 1e4))
            .AddAttribute(
                "PortW",
                "What the modulators, receivers and serialisers of a port draw, in W. Kynigos et "
                "al. leave it out; set it to compare with fabrics whose transceivers are counted.",
                DoubleValue(0),
                MakeDoubleAccessor(&BenesOptics::m_portPower),
                MakeDoubleChecker<double>(0, 1e4));
    return tid;
}

double
BenesOptics::GetLoss(uint32_t stages, double barStates, double crossings) const
{
    return stages * m_propagationLoss + (stages - barStates) * m_crossLoss + barStates * m_barLoss +
           crossings * m_crossingLoss;
}

double
BenesOptics::GetLoss(const BenesPath& path) const
{
    return GetLoss(path.stages, path.barStates, path.crossings);
}

double
BenesOptics::GetLaserPower(double loss) const
{
    const double launchDbm = m_receiverSensitivity + m_couplingLoss + loss;
    return 1e-3 * std::pow(10, launchDbm / 10) / m_laserEfficiency;
}

double
BenesOptics::GetMziPower(bool isBar) const
{
    return 1e-3 * (m_thermalPower + (isBar ? m_electricalPower : 0));
}

double
BenesOptics::GetPortPower() const
{
    return m_portPower;
}

BenesMeter::BenesMeter(const BenesFabric& fabric, const BenesOptics& optics)
    : m_fabric(fabric),
      m_optics(optics),
      m_uses(fabric.GetMziCount())
{
}

void
BenesMeter::Add(const BenesPath& path, Ticks begin, Ticks end)
{
    ++m_paths;
    m_crossings += path.crossings;
    m_barStates += path.barStates;
    m_maxLoss = std::max(m_maxLoss, m_optics.GetLoss(path));
    const uint32_t mzisPerStage = m_fabric.GetPorts() / 2;
    for (uint32_t stage = 0; stage < path.stages; ++stage)
    {
        // Two paths can share an MZI, which is then paid for once.
        auto& use = m_uses[stage * mzisPerStage + path.rows[stage] / 2];
        if (end > use.end)
        {
            const bool isBar = m_fabric.IsBar(path, stage);
            m_mziTime[isBar] += static_cast<double>(end - std::max(begin, use.end));
            use = {end, isBar};
        }
    }
}

uint64_t
BenesMeter::GetPathCount() const
{
    return m_paths;
}

double
BenesMeter::GetMeanCrossings() const
{
    return m_crossings / static_cast<double>(m_paths);
}

double
BenesMeter::GetMeanBarStates() const
{
    return m_barStates / static_cast<double>(m_paths);
}

double
BenesMeter::GetMeanLoss() const
{
    return m_optics.GetLoss(m_fabric.GetStages(), GetMeanBarStates(), GetMeanCrossings());
}

double
BenesMeter::GetMaxLoss() const
{
    return m_paths > 0 ? m_maxLoss : std::nan("");
}

double
BenesMeter::GetTuningEnergy(Time until) const
{
    auto ticks = m_mziTime;
    for (const auto& use : m_uses)
    {
        ticks[use.isBar] -= static_cast<double>(std::max<Ticks>(0, use.end - until.GetTimeStep()));
    }
    return (ticks[0] * m_optics.GetMziPower(false) + ticks[1] * m_optics.GetMziPower(true)) /
           static_cast<double>(Seconds(1).GetTimeStep());
}

} // namespace ns3::photonic
