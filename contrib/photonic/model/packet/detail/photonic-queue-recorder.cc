// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-queue-recorder.h"

#include "ns3/photonic-packet-switch.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint64_t MOST_STRETCHES = 4096;

const Declaration g_queueFigures(
    "Networks of packet switches",
    {{"peak_queue_bytes",
      "B",
      "The most bytes of Ethernet frames that waited at one switch port."}});

const Declaration g_queueTable(
    "queues",
    "change of a port's queue, with `record.queues`",
    {{"time_s", "s", "The start of a stretch; the run is cut into 2,048 to 4,096 of them."},
     {"link", "", "The link that the port sends into."},
     {"bytes", "B", "The most that waited in the stretch. It holds until the link's next row."}});

} // namespace

void
QueueRecorder::Start(const std::vector<Ptr<EthernetPort>>& ports, const Results& results)
{
    m_ports = ports;
    for (const auto& port : ports)
    {
        if (results.GetOptions().queues)
        {
            m_links.resize(std::max<size_t>(m_links.size(), port->GetLink() + 1));
            port->SetQueueRecorder(this);
        }
    }
}

void
QueueRecorder::Append(std::vector<Stretch>& stretches, const Stretch& stretch)
{
    if (!stretches.empty() && stretches.back().number == stretch.number)
    {
        stretches.back().peak = std::max(stretches.back().peak, stretch.peak);
        stretches.back().last = stretch.last;
        return;
    }
    const uint64_t before = stretches.empty() ? 0 : stretches.back().last;
    stretches.push_back({stretch.number, std::max(stretch.peak, before), stretch.last});
}

void
QueueRecorder::Add(uint32_t link, Ticks time, uint64_t bytes)
{
    while (static_cast<uint64_t>(time) >> m_shift >= MOST_STRETCHES)
    {
        ++m_shift;
        for (auto& stretches : m_links)
        {
            for (const auto& stretch : std::exchange(stretches, {}))
            {
                Append(stretches, {stretch.number / 2, stretch.peak, stretch.last});
            }
        }
    }
    Append(m_links[link], {static_cast<uint64_t>(time) >> m_shift, bytes, bytes});
}

void
QueueRecorder::Report(Results& results)
{
    uint64_t peak = 0;
    for (const auto& port : m_ports)
    {
        port->GetQueuedBytes();
        const bool isOfSwitch = port->GetSwitch() && !port->GetSwitch()->GetHostDevice();
        peak = std::max(peak, isOfSwitch ? port->GetPeakQueuedBytes() : 0);
    }
    results.GetSummary()["peak_queue_bytes"] = peak;
    if (m_links.empty())
    {
        return;
    }
    // A value holds until the link's next row.
    std::vector<std::tuple<uint64_t, uint32_t, uint64_t>> rows;
    for (uint32_t link = 0; link < m_links.size(); ++link)
    {
        const auto& stretches = m_links[link];
        uint64_t shown = 0;
        const auto show = [&](uint64_t number, uint64_t bytes) {
            if (std::exchange(shown, bytes) != bytes)
            {
                rows.emplace_back(number, link, bytes);
            }
        };
        for (size_t i = 0; i < stretches.size(); ++i)
        {
            show(stretches[i].number, stretches[i].peak);
            if (i + 1 == stretches.size() || stretches[i + 1].number > stretches[i].number + 1)
            {
                show(stretches[i].number + 1, stretches[i].last);
            }
        }
    }
    std::ranges::sort(rows);
    auto* const table = results.GetTable("queues");
    for (const auto& [number, link, bytes] : rows)
    {
        table->Add(TimeStep(number << m_shift), link, bytes);
    }
}

} // namespace ns3::photonic
