// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-wdm-channel.h"

#include "detail/photonic-laser.h"
#include "detail/photonic-part-support.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/uinteger.h"

#include <utility>

NS_LOG_COMPONENT_DEFINE("PhotonicWdmChannel");

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(WdmChannel);

namespace
{

/// Light's speed in single-mode fibre, whose group index is 1.468.
constexpr double KILOMETRES_PER_SECOND = 299'792.458 / 1.468;
constexpr uint64_t DEFAULT_WAVELENGTH_RATE = 10'000'000'000;

} // namespace

TypeId
WdmChannel::GetTypeId()
{
    constexpr uint32_t atConstruction = TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT;
    static TypeId tid =
        TypeId("ns3::photonic::WdmChannel")
            .SetParent<Channel>()
            .SetGroupName("Photonic")
            .AddConstructor<WdmChannel>()
            .AddAttribute("Delay",
                          "The propagation delay.",
                          TimeValue(NanoSeconds(500)),
                          MakeTimeAccessor(&WdmChannel::SetDelay, &WdmChannel::GetDelay),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("WavelengthRate",
                          "The rate of each wavelength.",
                          DataRateValue(DataRate(DEFAULT_WAVELENGTH_RATE)),
                          MakeDataRateAccessor(&WdmChannel::SetWavelengthRate,
                                               &WdmChannel::GetWavelengthRate),
                          MakeDataRateChecker())
            .AddAttribute("Wavelengths",
                          "The number of wavelengths. With more than one, a transceiver's light "
                          "has to be on one of them.",
                          atConstruction,
                          UintegerValue(1),
                          MakeUintegerAccessor(&WdmChannel::m_wavelengths),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("FirstChannel",
                          "The first wavelength, as a channel of the 100 GHz ITU grid: channel c "
                          "is at 190 + 0.1 c THz.",
                          atConstruction,
                          UintegerValue(ITU_ANCHOR_CHANNEL),
                          MakeUintegerAccessor(&WdmChannel::m_firstChannel),
                          MakeUintegerChecker<uint32_t>(1, 72))
            .AddAttribute("SpacingGhz",
                          "The step from each wavelength to the next.",
                          atConstruction,
                          DoubleValue(100),
                          MakeDoubleAccessor(&WdmChannel::m_spacingGhz),
                          MakeDoubleChecker<double>(12.5, 3200))
            .AddAttribute("LossDb",
                          "The loss of its connectors and splices, between transceivers.",
                          DoubleValue(0),
                          MakeOpticalAccessor(&WdmChannel::m_lossDb),
                          MakeDoubleChecker<double>(0, 200))
            .AddAttribute("AttenuationDbPerKm",
                          "The loss of the glass, between transceivers. The length follows from "
                          "the delay, at 4.9 ns a metre. Assumed.",
                          DoubleValue(0.2),
                          MakeOpticalAccessor(&WdmChannel::m_attenuationDbPerKm),
                          MakeDoubleChecker<double>(0, 1e6));
    return tid;
}

void
WdmChannel::DoDispose()
{
    m_sourceDevice = m_sinkDevice = nullptr;
    m_source = nullptr;
    m_sink = nullptr;
    m_light.clear();
    Channel::DoDispose();
}

void
WdmChannel::SetSource(NetDevice* device, LightSource* source, uint32_t output)
{
    if (m_source)
    {
        throw InputError(GetName(), "is attached twice; a fibre is simplex, and has one source");
    }
    m_sourceDevice = device;
    m_source = source;
    m_output = output;
    NotifyPathChanged(NO_CUT);
}

void
WdmChannel::SetSink(NetDevice* device, LightSink* sink, uint32_t input)
{
    if (m_sink)
    {
        throw InputError(GetName(), "is attached twice; a fibre is simplex, and has one sink");
    }
    m_sinkDevice = device;
    m_sink = sink;
    m_input = input;
    NotifyPathChanged(NO_CUT);
}

std::string
WdmChannel::GetName() const
{
    return "the fibre from " + NameFibreEnd(m_source) + " to " + NameFibreEnd(m_sink);
}

DataRate
WdmChannel::GetDataRate() const
{
    return {m_wavelengthRate.GetBitRate() * m_wavelengths};
}

void
WdmChannel::SetWavelengthRate(DataRate rate)
{
    NS_ABORT_MSG_IF(rate.GetBitRate() == 0, "A wavelength's rate must be above zero");
    m_wavelengthRate = rate;
    NotifyPathChanged(NO_CUT);
}

DataRate
WdmChannel::GetWavelengthRate() const
{
    return m_wavelengthRate;
}

void
WdmChannel::SetDelay(Time delay)
{
    m_delay = delay;
    NotifyPathChanged(NO_CUT);
}

Time
WdmChannel::GetDelay() const
{
    return m_delay;
}

std::vector<double>
WdmChannel::GetWavelengths() const
{
    std::vector<double> nanometres(m_wavelengths);
    for (uint32_t i = 0; i < m_wavelengths; ++i)
    {
        nanometres[i] = GetItuNanometres(m_firstChannel + i * m_spacingGhz / 100);
    }
    return nanometres;
}

void
WdmChannel::SetDark(bool isDark)
{
    NS_LOG_INFO(GetName() << (isDark ? " goes dark" : " is lit"));
    m_isDark = isDark;
    NotifyPathChanged(isDark ? 0 : NO_CUT);
}

bool
WdmChannel::IsDark() const
{
    return m_isDark;
}

const std::vector<Lightpath>&
WdmChannel::GetLight() const
{
    return m_light;
}

bool
WdmChannel::Carry(Lightpath& path) const
{
    auto& beam = path.beam;
    const WavelengthGrid grid{static_cast<double>(m_firstChannel), m_spacingGhz, m_wavelengths};
    if (m_wavelengths > 1 && !grid.Find(beam.channel))
    {
        beam.laser->Refuse(beam, InputError(GetName(), grid.Explain(beam.channel)));
        return false;
    }
    if (m_wavelengthRate.GetBitRate() != DEFAULT_WAVELENGTH_RATE &&
        m_wavelengthRate != beam.laser->GetRate())
    {
        beam.laser->Refuse(beam,
                           InputError(GetName(),
                                      "has a WavelengthRate of ",
                                      m_wavelengthRate,
                                      ", but a transceiver sends at its own DataRate, here ",
                                      beam.laser->GetRate()));
        return false;
    }
    beam.powerDbm -= m_lossDb + m_attenuationDbPerKm * m_delay.GetSeconds() * KILOMETRES_PER_SECOND;
    return beam.laser->Enter(*this, path);
}

void
WdmChannel::Follow(Lightpath& path) const
{
    path.delay += m_delay.GetTimeStep();
    if (path.beam.laser && !Carry(path))
    {
        return;
    }
    if (!path.beam.laser && m_lossDb > 0)
    {
        throw InputError(GetName(), "has a LossDb, which needs a Transceiver at either end");
    }
    if (m_sink && !m_isDark)
    {
        m_sink->Follow(m_input, path);
    }
}

void
WdmChannel::NotifyPathChanged(Ticks cutAt) const
{
    if (!m_light.empty())
    {
        // Each laser sees for itself whether, and where, its own light is cut.
        Laser::Update(m_light);
    }
    else if (m_source && !std::exchange(m_isNotifying, true))
    {
        const ClearOnExit notifying{m_isNotifying};
        m_source->NotifyPathChanged(m_output,
                                    cutAt == NO_CUT ? NO_CUT : cutAt + m_delay.GetTimeStep());
    }
}

void
WdmChannel::NotifyChanged() const
{
    NotifyPathChanged(NO_CUT);
}

std::size_t
WdmChannel::GetNDevices() const
{
    return (m_sourceDevice ? 1 : 0) + (GetSinkDevice() ? 1 : 0);
}

Ptr<NetDevice>
WdmChannel::GetDevice(std::size_t index) const
{
    return index == 0 && m_sourceDevice ? m_sourceDevice : GetSinkDevice();
}

NetDevice*
WdmChannel::GetSinkDevice() const
{
    return m_sinkDevice || !m_sink ? m_sinkDevice : m_sink->GetFarEnd();
}

} // namespace ns3::photonic
