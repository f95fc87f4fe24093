// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-wdm-parts.h"

#include "detail/photonic-part-support.h"
#include "detail/photonic-reception.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-json.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Multiplexer);
NS_OBJECT_ENSURE_REGISTERED(Demultiplexer);
NS_OBJECT_ENSURE_REGISTERED(Coupler);
NS_OBJECT_ENSURE_REGISTERED(Amplifier);
NS_OBJECT_ENSURE_REGISTERED(Microring);

TypeId
Multiplexer::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<Multiplexer, GridPart>("Multiplexer");
    return tid;
}

uint32_t
Multiplexer::GetInputCount() const
{
    return m_ports;
}

void
Multiplexer::Pass(uint32_t input, Lightpath& path)
{
    const auto index = FindOnGrid(path, m_ports);
    if (index == input)
    {
        Emit(0, m_lossDb, path);
    }
    else if (index)
    {
        Refuse(path,
               "input " + std::to_string(input) + " takes channel " +
                   FormatNumber(GetGridChannel(input)) + ", not " +
                   FormatNumber(path.beam.channel) + "; a Coupler takes any");
    }
}

TypeId
Demultiplexer::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<Demultiplexer, GridPart>("Demultiplexer");
    return tid;
}

uint32_t
Demultiplexer::GetOutputCount() const
{
    return m_ports;
}

void
Demultiplexer::Pass(uint32_t, Lightpath& path)
{
    if (const auto index = FindOnGrid(path, m_ports))
    {
        Emit(*index, m_lossDb, path);
    }
}

TypeId
Coupler::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<Coupler, OpticalPart>("Coupler")
                            .AddAttribute("Ports",
                                          "The fibres that it joins.",
                                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                                          UintegerValue(2),
                                          MakeUintegerAccessor(&Coupler::m_ports),
                                          MakeUintegerChecker<uint32_t>(1, 1024))
                            .AddAttribute("ExcessLossDb",
                                          "Its loss beyond the share of each port.",
                                          DoubleValue(0),
                                          MakeOpticalAccessor(&Coupler::m_excessLossDb),
                                          MakeDoubleChecker<double>(0, 200));
    return tid;
}

uint32_t
Coupler::GetInputCount() const
{
    return m_ports;
}

void
Coupler::Pass(uint32_t, Lightpath& path)
{
    Emit(0, ToDecibels(m_ports) + m_excessLossDb, path);
}

TypeId
Amplifier::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<Amplifier, OpticalPart>("Amplifier")
            .AddAttribute("GainDb",
                          "Its gain. Assumed.",
                          DoubleValue(10),
                          MakeOpticalAccessor(&Amplifier::m_gainDb),
                          MakeDoubleChecker<double>(0, 60))
            .AddAttribute("NoiseFigureDb",
                          "Its noise figure; 3 is the least that physics allows. Assumed.",
                          DoubleValue(5),
                          MakeOpticalAccessor(&Amplifier::m_noiseFigureDb),
                          MakeDoubleChecker<double>(0, 30));
    return tid;
}

void
Amplifier::Pass(uint32_t, Lightpath& path)
{
    constexpr double PLANCK = 6.62607015e-34;
    auto& beam = path.beam;
    const double photonJoules = PLANCK * GetItuTerahertz(beam.channel) * 1e12;
    beam.noise += ToRatio(m_noiseFigureDb) * photonJoules / ToRatio(beam.powerDbm - 30);
    Emit(0, -m_gainDb, path);
}

TypeId
Microring::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<Microring, TunablePart>("Microring")
            .AddAttribute("TuningTime",
                          "How long it takes to move its resonance. Sourced: Michelogiannakis et "
                          "al. 2019.",
                          TimeValue(MicroSeconds(20)),
                          MakeTimeAccessor(&Microring::m_tuningTime),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddAttribute("BandwidthNm",
                          "The width of a resonance at half its power. Sourced: Shen et al. 2019.",
                          DoubleValue(RING_BANDWIDTH_NM),
                          MakeOpticalAccessor(&Microring::m_bandwidthNm),
                          MakeDoubleChecker<double>(0.001, 100))
            .AddAttribute("FsrNm",
                          "From each resonance to the next. Sourced: Shen et al. 2019.",
                          DoubleValue(RING_FSR_NM),
                          MakeOpticalAccessor(&Microring::m_fsrNm),
                          MakeDoubleChecker<double>(0.1, 1000))
            .AddAttribute("DropLossDb",
                          "The loss of light that is added or dropped. Assumed.",
                          DoubleValue(1),
                          MakeOpticalAccessor(&Microring::m_dropLossDb),
                          MakeDoubleChecker<double>(0, 200))
            .AddAttribute("ThroughLossDb",
                          "The loss of light that stays on its waveguide. Assumed.",
                          DoubleValue(0.1),
                          MakeOpticalAccessor(&Microring::m_throughLossDb),
                          MakeDoubleChecker<double>(0, 200));
    return tid;
}

uint32_t
Microring::GetInputCount() const
{
    return 2;
}

uint32_t
Microring::GetOutputCount() const
{
    return 2;
}

void
Microring::Pass(uint32_t input, Lightpath& path)
{
    path.beam.metTuning |= IsTuning();
    const double detuning = GetItuNanometres(path.beam.channel) - GetItuNanometres(GetItuChannel());
    const double share = IsTuning() ? 0 : GetRingResponse(detuning, m_bandwidthNm, m_fsrNm);
    const uint32_t across = input == BUS ? DROP : THROUGH;
    const uint32_t along = input == BUS ? THROUGH : DROP;
    const double acrossDb = m_dropLossDb - ToDecibels(share);
    const double alongDb = m_throughLossDb - ToDecibels(1 - share);
    if (share > 0.5)
    {
        Leak(along, alongDb, path);
        Emit(across, acrossDb, path);
    }
    else
    {
        Leak(across, acrossDb, path);
        Emit(along, alongDb, path);
    }
}

} // namespace ns3::photonic
