// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-optical-part.h"

#include "detail/photonic-laser.h"
#include "detail/photonic-part-support.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <utility>

NS_LOG_COMPONENT_DEFINE("PhotonicOpticalPart");

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(OpticalPart);
NS_OBJECT_ENSURE_REGISTERED(TunablePart);
NS_OBJECT_ENSURE_REGISTERED(GridPart);

TypeId
OpticalPart::GetTypeId()
{
    static TypeId tid = TypeId("ns3::photonic::OpticalPart")
                            .SetParent<Object>()
                            .SetGroupName("Photonic")
                            .AddAttribute("Name",
                                          "What errors and the log call it.",
                                          StringValue(""),
                                          MakeStringAccessor(&OpticalPart::m_name),
                                          MakeStringChecker());
    return tid;
}

void
OpticalPart::DoDispose()
{
    m_inputs.clear();
    m_outputs.clear();
    Object::DoDispose();
}

std::string
OpticalPart::GetName() const
{
    const auto type = GetInstanceTypeId().GetName();
    return type.substr(type.rfind(':') + 1) + (m_name.empty() ? "" : " \"" + m_name + "\"");
}

uint32_t
OpticalPart::GetInputCount() const
{
    return 1;
}

uint32_t
OpticalPart::GetOutputCount() const
{
    return 1;
}

void
OpticalPart::CheckFree(const char* side, uint32_t number, uint32_t count, bool isTaken) const
{
    if (number >= count)
    {
        throw InputError(GetName(), "has no ", side, " ", number, "; the last is ", count - 1);
    }
    if (isTaken)
    {
        throw InputError(GetName(), side, " ", number, " is attached twice");
    }
}

OpticalInput
OpticalPart::Input(uint32_t number)
{
    CheckFree("input", number, GetInputCount(), bool(GetInputFibre(number)));
    return {this, number};
}

OpticalOutput
OpticalPart::Output(uint32_t number)
{
    CheckFree("output", number, GetOutputCount(), bool(GetOutputFibre(number)));
    return {this, number};
}

void
OpticalPart::Hold(std::vector<Ptr<WdmChannel>>& side, uint32_t number, Ptr<WdmChannel> fibre)
{
    if (m_inputs.empty() && m_outputs.empty())
    {
        // Fibres point here without owning the part.
        Simulator::ScheduleDestroy([self = Ptr(this)] {});
    }
    side.resize(std::max<size_t>(side.size(), number + 1));
    side[number] = fibre;
    NotifyChanged();
}

void
OpticalPart::SetInputFibre(uint32_t number, Ptr<WdmChannel> fibre)
{
    NS_LOG_INFO(GetName() << " gets a fibre at input " << number);
    fibre->SetSink(nullptr, this, Input(number).number);
    Hold(m_inputs, number, fibre);
}

void
OpticalPart::SetOutputFibre(uint32_t number, Ptr<WdmChannel> fibre)
{
    NS_LOG_INFO(GetName() << " gets a fibre at output " << number);
    fibre->SetSource(nullptr, this, Output(number).number);
    Hold(m_outputs, number, fibre);
}

Ptr<WdmChannel>
OpticalPart::GetInputFibre(uint32_t number) const
{
    return number < m_inputs.size() ? m_inputs[number] : nullptr;
}

Ptr<WdmChannel>
OpticalPart::GetOutputFibre(uint32_t number) const
{
    return number < m_outputs.size() ? m_outputs[number] : nullptr;
}

void
OpticalPart::NotifyChanged()
{
    std::vector<Lightpath> light;
    for (const auto& fibre : m_inputs)
    {
        if (fibre)
        {
            light.insert(light.end(), fibre->GetLight().begin(), fibre->GetLight().end());
        }
    }
    Laser::Update(light);
}

void
OpticalPart::Follow(uint32_t input, Lightpath& path)
{
    if (!path.beam.laser)
    {
        throw InputError(GetName(), "input ", input, " is fed by a port that has no Transceiver");
    }
    Pass(input, path);
}

void
OpticalPart::NotifyPathChanged(uint32_t, Ticks)
{
    // The fibre tells the lasers whose light is in it.
}

void
OpticalPart::Emit(uint32_t output, double lossDb, Lightpath& path) const
{
    path.beam.powerDbm -= lossDb;
    if (const auto fibre = GetOutputFibre(output))
    {
        fibre->Follow(path);
    }
}

void
OpticalPart::Leak(uint32_t output, double lossDb, Lightpath path) const
{
    // A leak of a leak is too weak to matter, and their number would double at each ring.
    if (!std::exchange(path.beam.isLeak, true) && std::isfinite(lossDb))
    {
        Emit(output, lossDb, path);
    }
}

void
OpticalPart::Refuse(const Lightpath& path, const std::string& cause) const
{
    path.beam.laser->Refuse(path.beam, InputError(GetName(), cause));
}

TypeId
TunablePart::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::TunablePart")
            .SetParent<OpticalPart>()
            .SetGroupName("Photonic")
            .AddAttribute("ItuChannel",
                          "Its wavelength: channel c is at 190 + 0.1 c THz, and may have a "
                          "fraction. Setting it takes no tuning time.",
                          DoubleValue(ITU_ANCHOR_CHANNEL),
                          MakeOpticalAccessor(&TunablePart::m_ituChannel),
                          MakeDoubleChecker<double>(LOWEST_CHANNEL, HIGHEST_CHANNEL))
            .AddTraceSource("TuningStart",
                            "A laser or a ring has left its wavelength for the one that is given.",
                            MakeTraceSourceAccessor(&TunablePart::m_onTuningStart),
                            "ns3::photonic::TunablePart::TuningTracedCallback")
            .AddTraceSource("TuningEnd",
                            "A laser or a ring has reached the wavelength that is given.",
                            MakeTraceSourceAccessor(&TunablePart::m_onTuningEnd),
                            "ns3::photonic::TunablePart::TuningTracedCallback");
    return tid;
}

void
TunablePart::DoDispose()
{
    m_tuned.Cancel();
    m_onTuningStart = m_onTuningEnd = {};
    OpticalPart::DoDispose();
}

void
TunablePart::Tune(double ituChannel)
{
    CheckChannel(GetName(), ituChannel);
    if (IsSameChannel(ituChannel, m_ituChannel))
    {
        return;
    }
    NS_LOG_INFO(GetName() << " tunes from channel " << m_ituChannel << " to " << ituChannel);
    m_ituChannel = ituChannel;
    m_isTuning = true;
    m_tuned.Cancel();
    // An event even without a tuning time: parts that are tuned together all let go first.
    m_tuned = Simulator::Schedule(m_tuningTime, &TunablePart::FinishTuning, this);
    NotifyChanged();
    m_onTuningStart(ituChannel);
}

void
TunablePart::FinishTuning()
{
    m_isTuning = false;
    NotifyChanged();
    m_onTuningEnd(m_ituChannel);
}

double
TunablePart::GetItuChannel() const
{
    return m_ituChannel;
}

bool
TunablePart::IsTuning() const
{
    return m_isTuning;
}

TypeId
GridPart::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::GridPart")
            .SetParent<OpticalPart>()
            .SetGroupName("Photonic")
            .AddAttribute("Ports",
                          "The ports among which it sorts wavelengths.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          UintegerValue(4),
                          MakeUintegerAccessor(&GridPart::m_ports),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("FirstChannel",
                          "The first wavelength of its grid, as an ITU channel.",
                          DoubleValue(ITU_ANCHOR_CHANNEL),
                          MakeOpticalAccessor(&GridPart::m_firstChannel),
                          MakeDoubleChecker<double>(LOWEST_CHANNEL, HIGHEST_CHANNEL))
            .AddAttribute("SpacingGhz",
                          "The step from each wavelength to the next. 100 is one ITU channel.",
                          DoubleValue(100),
                          MakeOpticalAccessor(&GridPart::m_spacingGhz),
                          MakeDoubleChecker<double>(6.25, 3200))
            .AddAttribute("LossDb",
                          "Its loss from fibre to fibre. Assumed.",
                          DoubleValue(3),
                          MakeOpticalAccessor(&GridPart::m_lossDb),
                          MakeDoubleChecker<double>(0, 200));
    return tid;
}

double
GridPart::GetGridChannel(uint32_t index) const
{
    return WavelengthGrid{m_firstChannel, m_spacingGhz, m_ports}.Get(index);
}

std::optional<uint32_t>
GridPart::FindOnGrid(const Lightpath& path, uint32_t size) const
{
    const WavelengthGrid grid{m_firstChannel, m_spacingGhz, size};
    const auto index = grid.Find(path.beam.channel);
    if (!index)
    {
        Refuse(path, grid.Explain(path.beam.channel));
    }
    return index;
}

} // namespace ns3::photonic
