// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-report.h"

#include "photonic-awgr-net-device.h"

#include "ns3/photonic-attributes.h"
#include "ns3/simulator.h"

#include <algorithm>

// A ratio of nothing to nothing is NaN, which the results write as null or as an empty cell.

namespace ns3::photonic
{

namespace
{

void
ReportChannels(const AwgrEngine& engine, const LinkRecorder& links, Time duration, Results& results)
{
    const auto& settings = engine.GetSettings();
    const auto& wiring = engine.GetWiring();
    const double ticks = 1.0 * settings.channels * duration.GetTimeStep();
    const double bytes =
        ToSeconds(duration) * settings.channels * settings.channelRate.GetBitRate() / 8;
    auto* table = results.GetOptions().links ? results.GetTable("channels") : nullptr;
    const Ticks now = Simulator::Now().GetTimeStep();
    double count = 0;
    double dataSum = 0;
    double reservedSum = 0;
    for (uint32_t link = 0; link < wiring.GetLinks().size(); ++link)
    {
        const auto [source, target] = wiring.GetLinks()[link];
        const bool isInner = std::min(source, target) >= wiring.GetHosts();
        const double data = links.GetBytes(link) / bytes;
        const double reserved = engine.GetChannels().GetReservedTicks(link, now) / ticks;
        if (isInner)
        {
            ++count;
            dataSum += data;
            reservedSum += reserved;
        }
        if (table)
        {
            table->Add(link, isInner, data, reserved);
        }
    }
    results.GetSummary()["data_utilization"] = dataSum / count;
    results.GetSummary()["reserved_utilization"] = reservedSum / count;
}

void
ReportBuffers(const AwgrEngine& engine, Time duration, Results& results)
{
    const auto& settings = engine.GetSettings();
    const auto& buffers = engine.GetBuffers();
    auto* table =
        results.GetOptions().links && !buffers.empty() ? results.GetTable("buffers") : nullptr;
    double entrySum = 0;
    double capacitySum = 0;
    uint64_t peak = 0;
    for (uint32_t index = 0; index < buffers.size(); ++index)
    {
        const auto& buffer = buffers[index];
        const double entries =
            buffer.GetEntryTicks(Simulator::Now().GetTimeStep()) / duration.GetTimeStep();
        const double capacity =
            buffer.GetCapacity() == UNLIMITED ? std::nan("") : buffer.GetCapacity();
        entrySum += entries;
        capacitySum += capacity;
        peak = std::max(peak, buffer.GetPeak());
        if (table)
        {
            table->Add(engine.GetBufferNode(index),
                       entries / capacity,
                       entries,
                       buffer.GetPeak(),
                       buffer.GetPackets());
        }
    }
    auto& summary = results.GetSummary();
    summary["buffers"] = buffers.size();
    summary["buffer_utilization"] = entrySum / buffers.size() / (capacitySum / buffers.size());
    summary["buffer_peak_bytes"] = peak * settings.packetSize;
}

void
ReportPackets(const AwgrCounters& counters, uint64_t framesReordered, Results& results)
{
    const auto packets = static_cast<double>(counters.packets);
    auto* table = results.GetTable("stored");
    double stores = 0;
    for (size_t times = 0; times < counters.timesStored.size(); ++times)
    {
        stores += 1.0 * times * counters.timesStored[times];
        if (table)
        {
            table->Add(times, counters.timesStored[times]);
        }
    }
    const double tick = ToSeconds(TimeStep(1));
    auto& summary = results.GetSummary();
    summary["mean_switch_hops"] = counters.switchBytes / counters.bytes;
    summary["packets_delivered"] = counters.packets;
    summary["never_stored_share"] = (packets > 0 ? counters.timesStored[0] : 0) / packets;
    summary["times_stored_mean"] = stores / packets;
    summary["packet_queue_time_mean_s"] = counters.queueTicks * tick / packets;
    summary["packet_network_time_mean_s"] = counters.networkTicks * tick / packets;
    summary["packet_buffer_time_mean_s"] = counters.bufferTicks * tick / packets;
    summary["reordered_share"] = (counters.reordered + framesReordered) / packets;
    summary["segments"] = counters.segments;
    summary["failed_reservations"] = counters.failures;
    summary["livelock_backoffs"] = counters.backoffs;
    summary["converter_retunings"] = counters.retunings;
}

void
ReportPower(const AwgrPower::Parts& parts, Time duration, Json& summary)
{
    const double seconds = ToSeconds(duration);
    summary["laser_power_w"] = parts.laserWatts;
    summary["converter_power_w"] = parts.converterWatts + parts.tuningJoules / seconds;
    summary["buffer_power_w"] = parts.bufferWatts + parts.bufferJoules / seconds;
    summary["control_power_w"] = parts.controlWatts;
    summary["transceiver_power_w"] = parts.transceiverJoules / seconds;
}

} // namespace

void
ReportAwgr(const AwgrFabric& fabric,
           const AwgrPower& power,
           const LinkRecorder& links,
           Time duration,
           Results& results)
{
    const auto& engine = fabric.GetEngine();
    uint64_t reordered = 0;
    uint32_t longest = 0;
    for (const auto& device : fabric.GetHostDevices())
    {
        reordered += device->GetFramesReordered();
        longest = std::max(longest, device->GetLongestFrame());
    }
    if (std::ranges::any_of(engine.GetBuffers(), [&](const AwgrBuffer& buffer) {
            return engine.CountEntries(longest) > buffer.GetCapacity();
        }))
    {
        results.Warn("network.buffer is too small for frames of " + std::to_string(longest) +
                     " bytes, so those were never stored");
    }
    const Time busy = duration - links.GetFirstStart();
    ReportChannels(engine, links, busy, results);
    ReportBuffers(engine, busy, results);
    ReportPackets(engine.GetCounters(), reordered, results);
    results.GetSummary()["converter_wavelengths"] = engine.GetWavelengths();
    ReportPower(power.Measure(engine), busy, results.GetSummary());
}

} // namespace ns3::photonic
