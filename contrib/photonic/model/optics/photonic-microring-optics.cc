// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-microring-optics.h"

#include "detail/photonic-reception.h"
#include "photonic-light.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/object-factory.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>

NS_LOG_COMPONENT_DEFINE("PhotonicMicroringOptics");

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(MicroringOptics);

TypeId
MicroringOptics::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::MicroringOptics")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<MicroringOptics>()
            .AddAttribute(
                "OcsDesign",
                "bus: the inputs share a waveguide and rings select by wavelength. "
                "switch-and-select: a waveguide for each input. auto: a bus if each input has an "
                "ITU channel of its own.",
                EnumValue(AUTO),
                MakeEnumAccessor<Design>(&MicroringOptics::m_design),
                MakeEnumChecker(AUTO, "auto", BUS, "bus", SWITCH_AND_SELECT, "switch-and-select"))
            .AddAttribute("ItuChannels",
                          "The 100 GHz ITU channels of a bus's inputs. Sourced: Michelogiannakis "
                          "et al. 2019; Shen et al. 2019 use 26, 28, 34 and 38.",
                          StringValue("26,30,34,38"),
                          MakeListAccessor(&MicroringOptics::m_ituChannels),
                          MakeListChecker<IntList>())
            .AddAttribute("RingSpacingNm",
                          "The distance between the resonances of a bus's rings at rest, which "
                          "decides how far they are tuned. Sourced: Shen et al. 2019.",
                          DoubleValue(1.27),
                          MakeDoubleAccessor(&MicroringOptics::m_ringSpacingNm),
                          MakeDoubleChecker<double>(0, 100))
            .AddAttribute("RingFsrNm",
                          "A ring's free spectral range. Sourced: Shen et al. 2019.",
                          DoubleValue(RING_FSR_NM),
                          MakeDoubleAccessor(&MicroringOptics::m_ringFsrNm),
                          MakeDoubleChecker<double>(0.1, 1000))
            .AddAttribute("RingBandwidthNm",
                          "A ring's 3 dB bandwidth. Sourced: Shen et al. 2019.",
                          DoubleValue(RING_BANDWIDTH_NM),
                          MakeDoubleAccessor(&MicroringOptics::m_ringBandwidthNm),
                          MakeDoubleChecker<double>(0.001, 100))
            .AddAttribute("IsolationDb",
                          "How much weaker than the signal each other input arrives in a "
                          "switch-and-select. Assumed.",
                          DoubleValue(45),
                          MakeDoubleAccessor(&MicroringOptics::m_isolationDb),
                          MakeDoubleChecker<double>(0, 200))
            .AddAttribute("LaunchPowerDbm",
                          "A transmitter's power on each wavelength. Assumed.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&MicroringOptics::m_launchPowerDbm),
                          MakeDoubleChecker<double>(-100, 50))
            .AddAttribute("AmplifierGainDb",
                          "The gain of the amplifier before an OCS, taken as noiseless. Assumed.",
                          DoubleValue(10),
                          MakeDoubleAccessor(&MicroringOptics::m_amplifierGainDb),
                          MakeDoubleChecker<double>(0, 60))
            .AddAttribute("InsertionLossDb",
                          "An OCS's loss from fibre to fibre. Sourced: the middle of the 10 to "
                          "15 dB of Shen et al. 2019.",
                          DoubleValue(12.5),
                          MakeDoubleAccessor(&MicroringOptics::m_insertionLossDb),
                          MakeDoubleChecker<double>(0, 200))
            .AddAttribute("SensitivityDbm",
                          "The power at which a receiver makes one error in 1e12 bits. Assumed.",
                          DoubleValue(SENSITIVITY_DBM),
                          MakeDoubleAccessor(&MicroringOptics::m_sensitivityDbm),
                          MakeDoubleChecker<double>(-100, 50))
            .AddAttribute("MinExtinctionDb",
                          "How far the signal must stand above the strongest other one to be "
                          "received at all. Sourced: Shen et al. 2019.",
                          DoubleValue(MIN_EXTINCTION_DB),
                          MakeDoubleAccessor(&MicroringOptics::m_minExtinctionDb),
                          MakeDoubleChecker<double>(0, 100));
    return tid;
}

Ptr<MicroringOptics>
MicroringOptics::MakeFlawless()
{
    return CreateObjectWithAttributes<MicroringOptics>("OcsDesign",
                                                       StringValue("switch-and-select"),
                                                       "IsolationDb",
                                                       DoubleValue(100));
}

std::vector<uint32_t>
MicroringOptics::AssignChannels(uint32_t radix) const
{
    if (m_ituChannels.empty() || std::ranges::min(m_ituChannels) < 1 ||
        std::ranges::max(m_ituChannels) > 72)
    {
        throw InputError("network.itu_channels", "must list channels from 1 to 72");
    }
    if (m_design == BUS && m_ituChannels.size() < radix)
    {
        throw InputError("network.itu_channels",
                         "a bus with ",
                         radix,
                         " inputs needs as many channels, not ",
                         m_ituChannels.size());
    }
    std::vector<uint32_t> channels(radix);
    for (uint32_t input = 0; input < radix; ++input)
    {
        channels[input] = m_ituChannels[input % m_ituChannels.size()];
    }
    return channels;
}

bool
MicroringOptics::IsBus(const std::vector<std::vector<double>>& inputs) const
{
    if (m_design != AUTO)
    {
        return m_design == BUS;
    }
    std::set<double> seen;
    return std::ranges::all_of(inputs, [&seen](const auto& input) {
        return input.empty() || (input.size() == 1 && seen.insert(input[0]).second);
    });
}

double
MicroringOptics::GetDropResponse(double detuningNm) const
{
    return GetRingResponse(detuningNm, m_ringBandwidthNm, m_ringFsrNm);
}

double
MicroringOptics::GetInsertionLossDb() const
{
    return m_insertionLossDb;
}

LinkBudget
MicroringOptics::GetBudget(const std::vector<std::vector<double>>& inputs,
                           uint32_t input,
                           uint32_t output) const
{
    const bool isBus = IsBus(inputs);
    const double resonance = inputs.at(input).at(0);
    LinkBudget budget{};
    budget.wavelengthNm = resonance;

    double signal = 1;
    double strongestLeak = 0;
    double allLeaks = 0;
    const double isolation = ToRatio(-m_isolationDb);
    for (uint32_t other = 0; other < inputs.size(); ++other)
    {
        for (const double wavelength : inputs[other])
        {
            const double dropped = isBus ? GetDropResponse(wavelength - resonance) : 1;
            if (other != input)
            {
                const double leak = isBus ? dropped : isolation / inputs[other].size();
                strongestLeak = std::max(strongestLeak, leak);
                allLeaks += leak;
            }
            else if (dropped < signal)
            {
                signal = dropped;
                budget.wavelengthNm = wavelength;
            }
        }
    }
    if (isBus)
    {
        // Heat only lengthens a resonance. The first ring is taken to rest on the first channel.
        const double rest = GetItuNanometres(AssignChannels(1)[0]) + output * m_ringSpacingNm;
        const double turns = (resonance - rest) / m_ringFsrNm;
        budget.tuningNm = (turns - std::floor(turns)) * m_ringFsrNm;
    }
    budget.receivedDbm =
        m_launchPowerDbm + m_amplifierGainDb - m_insertionLossDb + ToDecibels(signal);
    const Reception reception{signal,
                              strongestLeak,
                              allLeaks,
                              0,
                              m_sensitivityDbm,
                              m_minExtinctionDb};
    reception.Complete(budget);
    NS_LOG_LOGIC("Input " << input << " has a margin of " << budget.marginDb << " dB");

    if (!budget.Closes())
    {
        std::ostringstream text;
        text << std::fixed << std::setprecision(2) << "at " << budget.wavelengthNm << " nm, launch "
             << m_launchPowerDbm << " dBm + amplifier " << m_amplifierGainDb
             << " dB - insertion loss " << m_insertionLossDb - ToDecibels(signal) << " dB"
             << reception.Explain(budget);
        budget.overview = text.str();
    }
    return budget;
}

std::vector<std::vector<double>>
MicroringOptics::AssignWavelengths(uint32_t radix) const
{
    std::vector<std::vector<double>> inputs;
    for (const auto channel : AssignChannels(radix))
    {
        inputs.push_back({GetItuNanometres(channel)});
    }
    return inputs;
}

bool
MicroringOptics::UsesBus(uint32_t radix) const
{
    return IsBus(AssignWavelengths(radix));
}

LinkBudget
MicroringOptics::GetWorstBudget(uint32_t radix) const
{
    const auto inputs = AssignWavelengths(radix);
    auto worst = GetBudget(inputs, 0, 0);
    for (uint32_t input = 1; input < radix && IsBus(inputs); ++input)
    {
        const auto budget = GetBudget(inputs, input, input);
        if (budget.IsWorseThan(worst))
        {
            worst = budget;
        }
    }
    return worst;
}

} // namespace ns3::photonic
