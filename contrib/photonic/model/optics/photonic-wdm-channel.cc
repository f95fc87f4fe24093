// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-wdm-channel.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(WdmChannel);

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
                          DataRateValue(DataRate("10Gbps")),
                          MakeDataRateAccessor(&WdmChannel::SetWavelengthRate,
                                               &WdmChannel::GetWavelengthRate),
                          MakeDataRateChecker())
            .AddAttribute("Wavelengths",
                          "The number of wavelengths.",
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
                          MakeDoubleChecker<double>(12.5, 3200));
    return tid;
}

void
WdmChannel::DoDispose()
{
    m_sourceDevice = m_sinkDevice = nullptr;
    m_source = nullptr;
    m_sink = nullptr;
    Channel::DoDispose();
}

void
WdmChannel::SetSource(NetDevice* device, LightSource* source, uint32_t output)
{
    NS_ABORT_MSG_IF(m_source, "A fibre is simplex: it has one source");
    m_sourceDevice = device;
    m_source = source;
    m_output = output;
    NotifyPathChanged(NO_CUT);
}

void
WdmChannel::SetSink(NetDevice* device, LightSink* sink, uint32_t input)
{
    NS_ABORT_MSG_IF(m_sink, "A fibre is simplex: it has one sink");
    m_sinkDevice = device;
    m_sink = sink;
    m_input = input;
    NotifyPathChanged(NO_CUT);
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
    m_isDark = isDark;
    NotifyPathChanged(isDark ? 0 : NO_CUT);
}

bool
WdmChannel::IsDark() const
{
    return m_isDark;
}

void
WdmChannel::Follow(Lightpath& path) const
{
    path.delay += m_delay.GetTimeStep();
    if (m_sink && !m_isDark)
    {
        m_sink->Follow(m_input, path);
    }
}

void
WdmChannel::NotifyPathChanged(Ticks cutAt) const
{
    if (m_source)
    {
        m_source->NotifyPathChanged(m_output,
                                    cutAt == NO_CUT ? NO_CUT : cutAt + m_delay.GetTimeStep());
    }
}

std::size_t
WdmChannel::GetNDevices() const
{
    return (m_sourceDevice ? 1 : 0) + (m_sinkDevice ? 1 : 0);
}

Ptr<NetDevice>
WdmChannel::GetDevice(std::size_t index) const
{
    return index == 0 && m_sourceDevice ? m_sourceDevice : m_sinkDevice;
}

} // namespace ns3::photonic
