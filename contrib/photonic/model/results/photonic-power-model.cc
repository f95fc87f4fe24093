// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-power-model.h"

#include "photonic-results.h"

#include "ns3/double.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/uinteger.h"

#include <cmath>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(PowerModel, "power");

namespace
{

constexpr double USUAL_SWITCH_WATTS = 136;
constexpr double USUAL_TRANSCEIVER_WATTS = 2.2;
/// The rate of the equipment that those are taken from.
constexpr uint64_t USUAL_RATE = 100'000'000'000;
/// Of a port of an OCS that is not made of microrings.
constexpr double USUAL_OCS_PORT_WATTS = 0.39;

} // namespace

TypeId
PowerModel::GetTypeId()
{
    const auto rate = MakeDataRateChecker();
    const auto watts = MakeDoubleChecker<double>(0, 1e3);
    static TypeId tid =
        TypeId("ns3::photonic::PowerModel")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<PowerModel>()
            .AddAttribute("SwitchW",
                          "The static power of a packet switch with switch_ports ports. Each port "
                          "in use is charged its share. Assumed, after a 36-port EDR switch.",
                          DoubleValue(USUAL_SWITCH_WATTS),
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
                          DoubleValue(USUAL_TRANSCEIVER_WATTS),
                          MakeDoubleAccessor(&PowerModel::m_transceiverWatts),
                          MakeDoubleChecker<double>(0, 1e3))
            .AddAttribute("ReferenceRate",
                          "The rate of a port that switch_w and transceiver_w are for. auto is "
                          "100 Gb/s for their defaults, and link_rate for a value of your own.",
                          StringValue("auto"),
                          MakeAutoAccessor<DataRateValue>(&PowerModel::m_referenceRate, rate),
                          MakeAutoChecker(rate))
            .AddAttribute("RateExponent",
                          "A port's and a transceiver's watts grow with this power of its rate; "
                          "with 0 they are the same at every rate. Assumed.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&PowerModel::m_rateExponent),
                          MakeDoubleChecker<double>(0, 2))
            .AddAttribute("RingMw",
                          "The tuning power of a ring; a circuit passes two, so a 16x16 OCS draws "
                          "96 mW. Sourced: Michelogiannakis et al. 2019.",
                          DoubleValue(3),
                          MakeDoubleAccessor(&PowerModel::m_ringMilliwatts),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute("OcsPortW",
                          "The power of each port of an OCS. auto is two rings if steering.device "
                          "is microring, and otherwise 0.39 W. Assumed, after Opus's OCS.",
                          StringValue("auto"),
                          MakeAutoAccessor<DoubleValue>(&PowerModel::m_ocsPortWatts, watts),
                          MakeAutoChecker(watts));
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
PowerModel::Check(const Equipment& planned, Results& results) const
{
    if (m_referenceRate && m_referenceRate->GetBitRate() == 0)
    {
        throw InputError("power.reference_rate", "must be above zero");
    }
    if (m_rateExponent == 0)
    {
        results.WarnIfSet(*this, {"ReferenceRate"}, "power.rate_exponent is 0");
    }
    else if (!m_referenceRate && planned.nominalRate != USUAL_RATE &&
             (m_switchWatts != USUAL_SWITCH_WATTS || m_transceiverWatts != USUAL_TRANSCEIVER_WATTS))
    {
        results.Warn("your own power.switch_w or power.transceiver_w is taken to be for "
                     "network.link_rate, but their defaults are for 100 Gb/s; set "
                     "power.reference_rate, so that all are for one rate");
    }
    if (planned.ocsPorts == 0)
    {
        results.WarnIfSet(*this, {"RingMw", "OcsPortW"}, "the network has no OCS");
    }
    else if (m_ocsPortWatts || !planned.hasMicrorings)
    {
        results.WarnIfSet(*this,
                          {"RingMw"},
                          m_ocsPortWatts ? "power.ocs_port_w takes its place"
                                         : "steering.device has no rings; see power.ocs_port_w");
    }
}

double
PowerModel::Weigh(const std::map<uint64_t, uint64_t>& byRate,
                  uint64_t count,
                  bool isDefault,
                  uint64_t nominalRate) const
{
    const uint64_t reference =
        m_referenceRate.value_or(isDefault ? USUAL_RATE : nominalRate).GetBitRate();
    double weight = byRate.empty() ? static_cast<double>(count) : 0;
    for (const auto& [rate, ports] : byRate)
    {
        weight +=
            static_cast<double>(ports) *
            std::pow(static_cast<double>(rate) / static_cast<double>(reference), m_rateExponent);
    }
    return weight;
}

void
PowerModel::Measure(const Equipment& equipment, PowerMeter& meter) const
{
    constexpr double ringsPerCircuit = 2;
    const double switchPorts = Weigh(equipment.switchPortsByRate,
                                     equipment.switchPorts,
                                     m_switchWatts == USUAL_SWITCH_WATTS,
                                     equipment.nominalRate);
    const double transceivers = Weigh(equipment.transceiversByRate,
                                      equipment.transceivers,
                                      m_transceiverWatts == USUAL_TRANSCEIVER_WATTS,
                                      equipment.nominalRate);
    meter.Add("packet_switches",
              {switchPorts * m_switchWatts / m_switchPorts,
               equipment.switchedBytes * 8.0 * m_picojoulesPerBit / 1e12});
    meter.Add("transceivers", {transceivers * m_transceiverWatts});
    const auto ocsPorts = static_cast<double>(equipment.ocsPorts);
    meter.Add("circuit_switches",
              {equipment.hasMicrorings && !m_ocsPortWatts
                   ? ocsPorts * ringsPerCircuit * m_ringMilliwatts / 1e3
                   : ocsPorts * m_ocsPortWatts.value_or(USUAL_OCS_PORT_WATTS)});
}

} // namespace ns3::photonic
