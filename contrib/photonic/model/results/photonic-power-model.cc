// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-power-model.h"

#include "ns3/double.h"
#include "ns3/photonic-schema.h"
#include "ns3/uinteger.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(PowerModel, "power");

TypeId
PowerModel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::PowerModel")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<PowerModel>()
            .AddAttribute("SwitchW",
                          "The static power of a packet switch with switch_ports ports. Each port "
                          "in use is charged its share. Assumed, after a 36-port EDR switch.",
                          DoubleValue(136),
                          MakeDoubleAccessor(&PowerModel::m_switchWatts),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute("SwitchPorts",
                          "The ports of that switch. Sourced: Michelogiannakis et al. 2019.",
                          UintegerValue(36),
                          MakeUintegerAccessor(&PowerModel::m_switchPorts),
                          MakeUintegerChecker<uint32_t>(1, 65535))
            .AddAttribute("SwitchPjPerBit",
                          "The dynamic energy of a bit through one packet switch. Assumed.",
                          DoubleValue(10),
                          MakeDoubleAccessor(&PowerModel::m_picojoulesPerBit),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute("TransceiverW",
                          "The power of each end of a cable. Assumed, after a 100 Gb/s active "
                          "optical cable whose maximum is 2.5 W.",
                          DoubleValue(2.2),
                          MakeDoubleAccessor(&PowerModel::m_transceiverWatts),
                          MakeDoubleChecker<double>(0, 1e3))
            .AddAttribute("RingMw",
                          "The tuning power of a ring; a circuit passes two, so a 16x16 OCS draws "
                          "96 mW. Sourced: Michelogiannakis et al. 2019.",
                          DoubleValue(3),
                          MakeDoubleAccessor(&PowerModel::m_ringMilliwatts),
                          MakeDoubleChecker<double>(0, 1e6));
    return tid;
}

PowerUse
PowerModel::GetPowerUse(const Equipment& equipment) const
{
    PowerMeter meter;
    Measure(equipment, meter);
    return meter.GetTotal();
}

void
PowerModel::Measure(const Equipment& equipment, PowerMeter& meter) const
{
    constexpr double ringsPerCircuit = 2;
    meter.Add("packet_switches",
              {equipment.switchPorts * m_switchWatts / m_switchPorts,
               equipment.switchedBytes * 8.0 * m_picojoulesPerBit / 1e12});
    meter.Add("transceivers", {equipment.transceivers * m_transceiverWatts});
    meter.Add("circuit_switches", {equipment.ocsPorts * ringsPerCircuit * m_ringMilliwatts / 1e3});
}

} // namespace ns3::photonic
