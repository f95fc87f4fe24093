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
     {"bytes", "B", "The most that waited in the stretch. It holds until the link's next row."},
     {"mean_bytes", "B", "The mean over the stretch, likewise."}});

} // namespace

double
QueueRecorder::Stretch::GetArea(Ticks time) const
{
    return area + static_cast<double>(last) * static_cast<double>(time - changedAt);
}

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
    if (stretches.empty() || stretches.back().number != stretch.number)
    {
        const uint64_t before = stretches.empty() ? 0 : stretches.back().last;
        stretches.emplace_back().peak = before;
    }
    const uint64_t peak = std::max(stretches.back().peak, stretch.peak);
    stretches.back() = stretch;
    stretches.back().peak = peak;
}

void
QueueRecorder::Add(uint32_t link, Ticks time, uint64_t bytes)
{
    while (static_cast<uint64_t>(time) >> m_shift >= MOST_STRETCHES)
    {
        ++m_shift;
        for (auto& stretches : m_links)
        {
            for (auto stretch : std::exchange(stretches, {}))
            {
                stretch.number /= 2;
                Append(stretches, stretch);
            }
        }
    }
    auto& stretches = m_links[link];
    const double area = stretches.empty() ? 0 : stretches.back().GetArea(time);
    Append(stretches, {static_cast<uint64_t>(time) >> m_shift, bytes, bytes, time, area});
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
    std::vector<std::tuple<uint64_t, uint32_t, uint64_t, double>> rows;
    const Ticks width = Ticks{1} << m_shift;
    for (uint32_t link = 0; link < m_links.size(); ++link)
    {
        const auto& stretches = m_links[link];
        std::pair<uint64_t, double> shown(0, 0);
        const auto show = [&](uint64_t number, uint64_t bytes, double mean) {
            if (const std::pair row(bytes, mean); std::exchange(shown, row) != row)
            {
                rows.emplace_back(number, link, bytes, mean);
            }
        };
        for (size_t i = 0; i < stretches.size(); ++i)
        {
            const Ticks start = static_cast<Ticks>(stretches[i].number) * width;
            const double area = stretches[i].GetArea(start + width) -
                                (i == 0 ? 0 : stretches[i - 1].GetArea(start));
            show(stretches[i].number, stretches[i].peak, area / static_cast<double>(width));
            if (i + 1 == stretches.size() || stretches[i + 1].number > stretches[i].number + 1)
            {
                show(stretches[i].number + 1,
                     stretches[i].last,
                     static_cast<double>(stretches[i].last));
            }
        }
    }
    std::ranges::sort(rows);
    auto* const table = results.GetTable("queues");
    for (const auto& [number, link, bytes, mean] : rows)
    {
        table->Add(TimeStep(number << m_shift), link, bytes, mean);
    }
}

} // namespace ns3::photonic
