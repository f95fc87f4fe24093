// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ocs-device.h"

#include "detail/photonic-part-support.h"
#include "detail/photonic-reception.h"

#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

NS_LOG_COMPONENT_DEFINE("PhotonicOcsDevice");

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(OcsDevice, "steering");

TypeId
OcsDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::OcsDevice")
            .SetParent<NetDevice>()
            .SetGroupName("Photonic")
            .AddConstructor<OcsDevice>()
            .AddAttribute("SwitchingTime",
                          "How long a circuit that changes is dark. Sourced: Michelogiannakis et "
                          "al. 2019.",
                          TimeValue(MicroSeconds(20)),
                          MakeTimeAccessor(&OcsDevice::m_switchingTime),
                          MakeTimeChecker(Seconds(0), Hours(1)))
            .AddTraceSource("CircuitDark",
                            "A circuit, given by its input and its old output, has gone dark.",
                            MakeTraceSourceAccessor(&OcsDevice::m_onDark),
                            "ns3::photonic::OcsDevice::CircuitTracedCallback")
            .AddTraceSource("CircuitLit",
                            "A circuit, given by its input and its new output, passes light.",
                            MakeTraceSourceAccessor(&OcsDevice::m_onLit),
                            "ns3::photonic::OcsDevice::CircuitTracedCallback");
    return tid;
}

void
OcsDevice::DoDispose()
{
    m_node = nullptr;
    m_ports.clear();
    NetDevice::DoDispose();
}

uint32_t
OcsDevice::AddPort(Ptr<WdmChannel> input, Ptr<WdmChannel> output)
{
    const uint32_t number = m_ports.size();
    m_ports.push_back({input, output, number, true, {}, {}, {}});
    m_outputs.push_back(number);
    if (input)
    {
        input->SetSink(this, this, number);
    }
    if (output)
    {
        output->SetSource(this, this, number);
    }
    return number;
}

uint32_t
OcsDevice::GetRadix() const
{
    return m_ports.size();
}

void
OcsDevice::Reconfigure(const IntList& outputs)
{
    Switch(outputs, m_switchingTime);
}

void
OcsDevice::Preset(const IntList& outputs)
{
    Switch(outputs, Seconds(0));
}

void
OcsDevice::Switch(const IntList& outputs, Time darkness)
{
    auto wanted = outputs;
    auto present = m_outputs;
    std::ranges::sort(wanted);
    std::ranges::sort(present);
    if (wanted != present)
    {
        throw InputError("OcsDevice",
                         "[",
                         ListText<IntList>::Format(outputs),
                         "] does not name each of its ",
                         GetRadix(),
                         " outputs once");
    }
    NS_LOG_INFO(NameFibreEnd(static_cast<LightSink*>(this))
                << " switches to " << ListText<IntList>::Format(outputs));
    IntList changed;
    for (uint32_t input = 0; input < GetRadix(); ++input)
    {
        auto& port = m_ports[input];
        if (outputs[input] == m_outputs[input])
        {
            continue;
        }
        port.isLit = false;
        port.lighting.Cancel();
        NotifyInput(input, 0);
        m_onDark(input, m_outputs[input]);
        m_outputs[input] = outputs[input];
        m_ports[outputs[input]].source = input;
        changed.push_back(input);
    }
    // Only now, or a new circuit would meet an old one at its output.
    for (const auto input : changed)
    {
        if (darkness.IsZero())
        {
            Light(input);
        }
        else
        {
            m_ports[input].lighting = Simulator::Schedule(darkness, &OcsDevice::Light, this, input);
        }
    }
}

void
OcsDevice::Light(uint32_t input)
{
    m_ports[input].isLit = true;
    NotifyInput(input, NO_CUT);
    m_onLit(input, m_outputs[input]);
}

void
OcsDevice::ReconfigureWavelength(uint32_t input, double ituChannel, uint32_t output)
{
    Select(input, ituChannel, output, m_switchingTime);
}

void
OcsDevice::PresetWavelength(uint32_t input, double ituChannel, uint32_t output)
{
    Select(input, ituChannel, output, Seconds(0));
}

void
OcsDevice::Select(uint32_t input, double channel, uint32_t output, Time darkness)
{
    const auto name = NameFibreEnd(static_cast<LightSink*>(this));
    CheckChannel(name, channel);
    if (std::max(input, output) >= GetRadix())
    {
        throw InputError(name, "has no port ", std::max(input, output), "; it has ", GetRadix());
    }
    auto& selections = m_ports[input].selections;
    const size_t index =
        std::ranges::find_if(selections,
                             [&](auto& each) { return IsSameChannel(each.channel, channel); }) -
        selections.begin();
    if (index == selections.size())
    {
        selections.push_back({channel, m_outputs[input], false, {}});
    }
    else if (selections[index].output == output)
    {
        return;
    }
    NS_LOG_INFO(name << " switches channel " << channel << " of input " << input << " to output "
                     << output);
    auto& selection = selections[index];
    selection.isLit = false;
    selection.lighting.Cancel();
    const uint32_t before = std::exchange(selection.output, output);
    if (!darkness.IsZero())
    {
        selection.lighting =
            Simulator::Schedule(darkness, &OcsDevice::LightSelection, this, input, index);
    }
    NotifyInput(input, 0);
    m_onDark(input, before);
    if (darkness.IsZero())
    {
        LightSelection(input, index);
    }
}

void
OcsDevice::LightSelection(uint32_t input, size_t index)
{
    auto& selection = m_ports[input].selections[index];
    selection.isLit = true;
    NotifyInput(input, NO_CUT);
    m_onLit(input, selection.output);
}

void
OcsDevice::NotifyInput(uint32_t input, Ticks cutAt) const
{
    if (const auto& fibre = m_ports[input].input)
    {
        fibre->NotifyPathChanged(cutAt);
    }
}

const IntList&
OcsDevice::GetCircuits() const
{
    return m_outputs;
}

bool
OcsDevice::IsLit(uint32_t input) const
{
    return m_ports.at(input).isLit;
}

Time
OcsDevice::GetSwitchingTime() const
{
    return m_switchingTime;
}

void
OcsDevice::SetOptics(Ptr<MicroringOptics> optics)
{
    m_optics = optics;
    for (uint32_t input = 0; input < GetRadix(); ++input)
    {
        m_ports[input].bitErrorRate.reset();
        NotifyInput(input, NO_CUT);
    }
}

const MicroringOptics&
OcsDevice::GetOptics()
{
    if (!m_optics)
    {
        m_optics = CreateObject<MicroringOptics>();
    }
    return *m_optics;
}

LinkBudget
OcsDevice::GetBudget(uint32_t input)
{
    std::vector<std::vector<double>> wavelengths;
    wavelengths.reserve(m_ports.size());
    for (const auto& port : m_ports)
    {
        wavelengths.push_back(port.input ? port.input->GetWavelengths() : std::vector<double>());
    }
    return GetOptics().GetBudget(wavelengths, input, m_outputs.at(input));
}

void
OcsDevice::Follow(uint32_t input, Lightpath& path)
{
    if (path.beam.laser)
    {
        Pass(input, path);
        return;
    }
    auto& port = m_ports[input];
    if (!port.selections.empty())
    {
        throw InputError(NameFibreEnd(static_cast<LightSink*>(this)),
                         "switches single wavelengths of input ",
                         input,
                         ", which is fed by a port that has no Transceiver");
    }
    if (!port.isLit)
    {
        return;
    }
    if (!port.bitErrorRate)
    {
        port.bitErrorRate = GetBudget(input).bitErrorRate;
    }
    path.bitErrorRate = std::min(path.bitErrorRate + *port.bitErrorRate, 0.5);
    Emit(m_outputs[input], path);
}

void
OcsDevice::Pass(uint32_t input, Lightpath& path)
{
    const auto& port = m_ports[input];
    path.beam.powerDbm -= GetOptics().GetInsertionLossDb();
    uint32_t output = m_outputs[input];
    bool isLit = port.isLit;
    for (const auto& selection : port.selections)
    {
        if (IsSameChannel(selection.channel, path.beam.channel))
        {
            output = selection.output;
            isLit = selection.isLit;
        }
        else if (selection.isLit && !path.beam.isLeak)
        {
            auto leak = path;
            leak.beam.isLeak = true;
            leak.beam.powerDbm += ToDecibels(GetOptics().GetDropResponse(
                GetItuNanometres(path.beam.channel) - GetItuNanometres(selection.channel)));
            Emit(selection.output, leak);
        }
    }
    if (isLit)
    {
        Emit(output, path);
    }
}

void
OcsDevice::Emit(uint32_t output, Lightpath& path) const
{
    if (const auto& fibre = m_ports[output].output)
    {
        fibre->Follow(path);
    }
}

void
OcsDevice::NotifyPathChanged(uint32_t output, Ticks cutAt)
{
    NotifyInput(m_ports[output].source, cutAt);
}

} // namespace ns3::photonic
