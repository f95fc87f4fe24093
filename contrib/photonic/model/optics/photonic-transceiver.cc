// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-transceiver.h"

#include "detail/photonic-laser.h"
#include "detail/photonic-part-support.h"
#include "detail/photonic-reception.h"

#include "ns3/boolean.h"
#include "ns3/node.h"
#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Transceiver);

TypeId
Transceiver::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<Transceiver, TunablePart>("Transceiver")
            .AddAttribute(
                "DataRate",
                "The rate at which it sends.",
                DataRateValue(DataRate("10Gbps")),
                MakeDataRateAccessor(&Transceiver::SetDataRate, &Transceiver::GetDataRate),
                MakeDataRateChecker())
            .AddAttribute("Tunable",
                          "Whether Tune may move the laser to another wavelength.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Transceiver::m_isTunable),
                          MakeBooleanChecker())
            .AddAttribute("TuningTime",
                          "How long the laser is dark when it is tuned. Assumed.",
                          TimeValue(NanoSeconds(100)),
                          MakeTimeAccessor(&Transceiver::m_tuningTime),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("LaserOn",
                          "Whether the laser shines.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Transceiver::SetLaserOn, &Transceiver::IsLaserOn),
                          MakeBooleanChecker())
            .AddAttribute("LaunchPowerDbm",
                          "The laser's power in the fibre. Assumed.",
                          DoubleValue(0),
                          MakeOpticalAccessor(&Transceiver::m_launchPowerDbm),
                          MakeDoubleChecker<double>(-100, 50))
            .AddAttribute("SensitivityDbm",
                          "The power at which the receiver makes one error in 1e12 bits. Assumed.",
                          DoubleValue(SENSITIVITY_DBM),
                          MakeOpticalAccessor(&Transceiver::m_sensitivityDbm),
                          MakeDoubleChecker<double>(-100, 50))
            .AddAttribute("MinExtinctionDb",
                          "How far a signal must stand above the strongest other one to be "
                          "received at all. Sourced: Shen et al. 2019.",
                          DoubleValue(MIN_EXTINCTION_DB),
                          MakeOpticalAccessor(&Transceiver::m_minExtinctionDb),
                          MakeDoubleChecker<double>(0, 100))
            .AddAttribute("MinMarginDb",
                          "Light that reaches this receiver with less margin is an error. Lower it "
                          "to study bit errors.",
                          DoubleValue(0),
                          MakeOpticalAccessor(&Transceiver::m_minMarginDb),
                          MakeDoubleChecker<double>(-1000, 100));
    return tid;
}

Transceiver::Transceiver()
    : m_laser(std::make_unique<Laser>(*this))
{
}

Transceiver::~Transceiver() = default;

std::string
Transceiver::GetName() const
{
    const auto port = m_laser->GetPort();
    const auto node = port ? port->GetNode() : nullptr;
    return TunablePart::GetName() + (node ? " on device " + std::to_string(port->GetIfIndex()) +
                                                " of node " + std::to_string(node->GetId())
                                          : "");
}

Ptr<WdmChannel>
Transceiver::GetTransmitLane() const
{
    return m_laser->GetTransmitLane();
}

Ptr<WdmChannel>
Transceiver::GetReceiveLane() const
{
    return m_laser->GetReceiveLane();
}

void
Transceiver::SetDataRate(DataRate rate)
{
    if (rate.GetBitRate() == 0)
    {
        throw InputError("Transceiver", "its DataRate must be above zero");
    }
    GetTransmitLane()->SetAttribute("WavelengthRate", DataRateValue(rate));
    NotifyChanged();
}

DataRate
Transceiver::GetDataRate() const
{
    return m_laser->GetRate();
}

void
Transceiver::SetLaserOn(bool isOn)
{
    m_isLaserOn = isOn;
    NotifyChanged();
}

bool
Transceiver::IsLaserOn() const
{
    return m_isLaserOn;
}

Ptr<Transceiver>
Transceiver::GetPeer() const
{
    return m_laser->GetPeer();
}

LinkBudget
Transceiver::GetBudget() const
{
    return m_laser->GetBudget();
}

void
Transceiver::Validate() const
{
    m_laser->Check();
}

void
Transceiver::Tune(double ituChannel)
{
    if (!m_isTunable)
    {
        throw InputError(GetName(), "has a fixed laser; set its attribute Tunable");
    }
    TunablePart::Tune(ituChannel);
}

void
Transceiver::NotifyChanged()
{
    const auto fibre = GetInputFibre();
    auto light = fibre ? fibre->GetLight() : std::vector<Lightpath>();
    light.emplace_back().beam.laser = m_laser.get();
    Laser::Update(light);
}

void
Transceiver::Pass(uint32_t, Lightpath& path)
{
    path.beam.laser->Reach(*this, path);
}

} // namespace ns3::photonic
