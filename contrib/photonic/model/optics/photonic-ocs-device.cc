// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ocs-device.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <algorithm>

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
    m_ports.push_back({input, output, number, true, {}, {}});
    m_outputs.push_back(number);
    input->SetSink(this, this, number);
    output->SetSource(this, this, number);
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
    for (uint32_t input = 0; input < GetRadix(); ++input)
    {
        auto& port = m_ports[input];
        if (outputs[input] == m_outputs[input])
        {
            continue;
        }
        port.isLit = false;
        port.lighting.Cancel();
        port.input->NotifyPathChanged(0);
        m_onDark(input, m_outputs[input]);
        m_outputs[input] = outputs[input];
        m_ports[outputs[input]].source = input;
        if (darkness.IsZero())
        {
            Light(input);
        }
        else
        {
            port.lighting = Simulator::Schedule(darkness, &OcsDevice::Light, this, input);
        }
    }
}

void
OcsDevice::Light(uint32_t input)
{
    m_ports[input].isLit = true;
    m_ports[input].input->NotifyPathChanged(NO_CUT);
    m_onLit(input, m_outputs[input]);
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
}

LinkBudget
OcsDevice::GetBudget(uint32_t input)
{
    if (!m_optics)
    {
        m_optics = CreateObject<MicroringOptics>();
    }
    std::vector<std::vector<double>> wavelengths;
    wavelengths.reserve(m_ports.size());
    for (const auto& port : m_ports)
    {
        wavelengths.push_back(port.input->GetWavelengths());
    }
    return m_optics->GetBudget(wavelengths, input, m_outputs.at(input));
}

void
OcsDevice::Follow(uint32_t input, Lightpath& path)
{
    auto& port = m_ports[input];
    if (!port.isLit)
    {
        return;
    }
    if (!port.bitErrorRate)
    {
        port.bitErrorRate = GetBudget(input).bitErrorRate;
    }
    path.bitErrorRate = std::min(path.bitErrorRate + *port.bitErrorRate, 0.5);
    m_ports[m_outputs[input]].output->Follow(path);
}

void
OcsDevice::NotifyPathChanged(uint32_t output, Ticks cutAt)
{
    m_ports[m_ports[output].source].input->NotifyPathChanged(cutAt);
}

} // namespace ns3::photonic
