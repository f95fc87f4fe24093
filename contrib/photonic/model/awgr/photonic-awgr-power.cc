// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-power.h"

#include "ns3/double.h"
#include "ns3/photonic-attributes.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrPower);

TypeId
AwgrPower::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::AwgrPower")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<AwgrPower>()
            .AddAttribute("LaserW",
                          "What the laser of one channel of a host or buffer draws, in W. Assumed.",
                          DoubleValue(0.5),
                          MakeDoubleAccessor(&AwgrPower::m_laserPower),
                          MakeDoubleChecker<double>(0, 1000))
            .AddAttribute("ConverterW",
                          "What a tunable wavelength converter draws, in W. Each input channel of "
                          "a switch has one. Assumed.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&AwgrPower::m_converterPower),
                          MakeDoubleChecker<double>(0, 1000))
            .AddAttribute(
                "BufferWPerMib",
                "What a buffer draws, in W per MiB. An unlimited one counts at its peak. Assumed.",
                DoubleValue(0.1),
                MakeDoubleAccessor(&AwgrPower::m_bufferPower),
                MakeDoubleChecker<double>(0, 1000))
            .AddAttribute("ControlW",
                          "What the control plane of a switch draws, in W. Assumed.",
                          DoubleValue(5),
                          MakeDoubleAccessor(&AwgrPower::m_controlPower),
                          MakeDoubleChecker<double>(0, 10000))
            .AddAttribute("TransceiverPjPerBit",
                          "The energy to send and receive a bit over one segment, in pJ. Assumed.",
                          DoubleValue(5),
                          MakeDoubleAccessor(&AwgrPower::m_transceiverEnergy),
                          MakeDoubleChecker<double>(0, 10000))
            .AddAttribute("BufferPjPerBit",
                          "The energy to write a bit into a buffer and read it, in pJ. Assumed.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&AwgrPower::m_bufferEnergy),
                          MakeDoubleChecker<double>(0, 10000))
            .AddAttribute("TuningPj",
                          "The energy for a converter to change its wavelength, in pJ. Assumed.",
                          DoubleValue(100),
                          MakeDoubleAccessor(&AwgrPower::m_tuningEnergy),
                          MakeDoubleChecker<double>(0, 1e9));
    return tid;
}

void
AwgrPower::Parts::AddTo(PowerMeter& meter) const
{
    meter.Add("lasers", {laserWatts});
    meter.Add("transceivers", {0, transceiverJoules});
    meter.Add("converters", {converterWatts});
    meter.Add("buffers", {bufferWatts, bufferJoules});
    meter.Add("control", {controlWatts});
    meter.Add("tuning", {0, tuningJoules});
}

PowerUse
AwgrPower::Parts::GetTotal() const
{
    PowerMeter meter;
    AddTo(meter);
    return meter.GetTotal();
}

AwgrPower::Parts
AwgrPower::Measure(const AwgrEngine& engine) const
{
    constexpr double PICO = 1e-12;
    constexpr double MEBIBYTE = 1 << 20;
    const auto& settings = engine.GetSettings();
    const auto& wiring = engine.GetWiring();
    const auto& counters = engine.GetCounters();

    const double hostChannels = 1.0 * wiring.GetHosts() * settings.channels;
    const double linkChannels = 1.0 * wiring.GetLinks().size() * settings.channels;
    const double bufferChannels = 1.0 * engine.GetBuffers().size() * settings.bufferChannels;
    double entries = 0;
    for (const auto& buffer : engine.GetBuffers())
    {
        entries += buffer.GetCapacity() == UNLIMITED ? buffer.GetPeak() : buffer.GetCapacity();
    }
    return {m_laserPower * (hostChannels + bufferChannels),
            m_converterPower * (linkChannels - hostChannels + bufferChannels),
            m_bufferPower * entries * settings.packetSize / MEBIBYTE,
            m_controlPower * wiring.GetSwitches().size(),
            m_transceiverEnergy * PICO * 8 * (counters.bytes + counters.storedBytes),
            m_bufferEnergy * PICO * 8 * counters.storedBytes,
            m_tuningEnergy * PICO * counters.retunings};
}

} // namespace ns3::photonic
