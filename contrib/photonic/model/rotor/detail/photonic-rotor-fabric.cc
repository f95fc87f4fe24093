// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-fabric.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

namespace
{

const Declaration g_rotorFigures(
    "Rotor networks",
    {
        {"cycle_time_s", "s", "The time in which the OCSs go once through the last schedule."},
        {"duty_cycle", "share", "The part of it in which they are lit."},
        {"schedules_planned", "", "The schedules that were made from demand."},
        {"direct_circuit_bytes", "B", "Payload sent over a circuit that ends at its own rack."},
        {"detour_circuit_bytes", "B", "Payload sent over a circuit to another, once for each."},
        {"packet_network_bytes", "B", "Payload sent into the packet network of a hybrid."},
        {"destination_queue_bytes", "B", "The size of each of a ToR's queues by destination."},
        {"peak_destination_queue_bytes", "B", "The most that one held, with what was on its way."},
    });

const Declaration g_scheduleTable(
    "schedule",
    "slot of a rotor network's last schedule",
    {
        {"ocs", "", "The OCS."},
        {"slot", "", "Its place in that OCS's cycle."},
        {"length_s", "s", "How long it is lit."},
        {"targets", "", "The rack that each rack reaches; itself if it has no circuit."},
    });

/// @return the least and the greatest time that a slot is lit
std::pair<Ticks, Ticks>
MeasureSlots(const CircuitSchedule& schedule)
{
    std::pair<Ticks, Ticks> range(INT64_MAX, 0);
    for (const auto& cycle : schedule.GetCycles())
    {
        for (const auto& slot : cycle)
        {
            range = {std::min(range.first, slot.length), std::max(range.second, slot.length)};
        }
    }
    return range;
}

} // namespace

void
RotorFabric::CheckFrameFits(const RotorSettings& settings, uint32_t wireBytes)
{
    const Ticks slot = MeasureSlots(RotorCircuits::Plan(settings.circuits, 0)).first;
    const Ticks window = slot - 2 * settings.circuits.guardBand;
    const uint32_t bytes = std::max(wireBytes, EthernetDevice::GetWireBytes(0));
    const Ticks frame = WireClock(settings.circuitRate)(bytes);
    if (window <= 0)
    {
        throw InputError("network.guard_band", "at both ends leaves nothing of the shortest slot");
    }
    if (settings.queueSize.value_or(bytes) < bytes)
    {
        throw InputError("network.destination_queue_size", "holds no frame of ", bytes, " bytes");
    }
    if (frame + 1 >= window)
    {
        throw InputError(settings.circuits.rule->UsesSlot() ? "network.slot" : "network.schedule",
                         "a slot leaves ",
                         FormatNumber(TimeStep(window).ToDouble(Time::NS)),
                         " ns between its guard bands, and has to be longer than a frame, whose ",
                         bytes,
                         " bytes take ",
                         FormatNumber(TimeStep(frame).ToDouble(Time::NS)),
                         " ns");
    }
}

RotorFabric::RotorFabric(NetworkGraph graph,
                         const NodeContainer& hosts,
                         LinkRecorder& links,
                         const RotorSettings& settings,
                         const std::vector<CircuitListener*>& listeners)
    : m_settings(settings),
      m_packets(std::move(graph),
                hosts,
                links,
                {.factories = settings.factories,
                 .results = settings.results,
                 .rule = CreateComponent<RoutingRule>("shortest"),
                 .optics = MicroringOptics::MakeFlawless(),
                 .stats = std::make_shared<PacketStats>(),
                 .paths = 1,
                 .isWeighted = false,
                 .hostQueueSize = settings.hostQueueSize,
                 .nominalRate = settings.circuitRate}),
      m_circuits(m_packets, settings.circuits, listeners),
      m_network{.circuits = m_circuits,
                .routing = settings.routing,
                .hostsPerRack = settings.circuits.hostsPerRack,
                .hybrid = settings.hybrid,
                .bulkThreshold = settings.bulkThreshold,
                .hasClockError = settings.clockError > settings.circuits.guardBand}
{
    m_packets.GetWiring();
    m_packets.Close();
    const auto& switches = m_packets.GetSwitches();
    const auto [shortest, longest] = MeasureSlots(m_circuits.GetSchedule());
    const auto slotBytes = static_cast<uint64_t>(
        ToSeconds(TimeStep(longest)) * static_cast<double>(settings.circuitRate.GetBitRate()) / 8);
    m_network.portQueueSize = switches[0]->GetPort(0)->GetQueueSize();
    m_network.queueSize = settings.queueSize.value_or(std::max(slotBytes, m_network.portQueueSize));
    m_network.shortestWindow = shortest - 2 * settings.circuits.guardBand - 1;

    const auto racks = static_cast<uint16_t>(settings.circuits.request.racks);
    const auto perRack = static_cast<uint16_t>(m_network.hostsPerRack);
    FastRandom random(Mix(settings.circuits.request.seed));
    for (uint16_t rack = 0; rack < racks; ++rack)
    {
        auto& routes = switches[rack]->GetRouteTable();
        for (uint16_t host = 0; host < perRack; ++host)
        {
            routes.Add(rack * perRack + host, 1, {host});
        }
        // Any uplink will do, since the rack's queues take the frame and choose for themselves.
        routes.Add(0, hosts.GetN(), {perRack});
        if (switches.size() > racks)
        {
            switches[racks]->GetRouteTable().Add(rack * perRack, perRack, {rack});
        }
        const auto offset = static_cast<Ticks>((2 * random.Uniform() - 1) *
                                               static_cast<double>(settings.clockError));
        m_network.racks.push_back(
            std::make_unique<RotorRack>(m_network, rack, racks, *switches[rack], offset));
    }
    m_circuits.SetPlanning(
        [this] {
            RotorCircuits::Demand demand;
            for (const auto& rack : m_network.racks)
            {
                demand.push_back(rack->TakeDemand());
            }
            return demand;
        },
        [this] { std::ranges::for_each(m_network.racks, &RotorRack::NotifyPlanned); });
}

PacketFabric&
RotorFabric::GetPackets()
{
    return m_packets;
}

const CircuitSchedule&
RotorFabric::GetSchedule() const
{
    return m_circuits.GetSchedule();
}

Carrier&
RotorFabric::GetLosslessCarrier(const CreditSettings& settings)
{
    constexpr uint32_t LONGEST_PACKET = 9216;
    if (m_carrier)
    {
        return *m_carrier;
    }
    const uint32_t bytes = settings.packetSize + settings.headerSize;
    if (bytes > LONGEST_PACKET)
    {
        throw InputError("transport.packet_size",
                         "with its header can be at most ",
                         LONGEST_PACKET,
                         " bytes on a rotor network");
    }
    CheckFrameFits(m_settings, bytes);
    return m_carrier.emplace(m_network, m_packets.GetHostDevices(), settings);
}

void
RotorFabric::Report(Results& results)
{
    m_packets.Report(results);
    const auto& schedule = GetSchedule();
    auto& summary = results.GetSummary();
    summary["cycle_time_s"] = TimeStep(schedule.GetCycleTime());
    summary["duty_cycle"] = schedule.GetDutyCycle();
    summary["schedules_planned"] = m_circuits.GetPlanCount();
    summary["direct_circuit_bytes"] = m_network.directBytes;
    summary["detour_circuit_bytes"] = m_network.detourBytes;
    summary["packet_network_bytes"] = m_network.packetBytes;
    summary["destination_queue_bytes"] = m_network.queueSize;
    summary["peak_destination_queue_bytes"] = m_network.peakQueueBytes;
    for (size_t ocs = 0; results.GetOptions().links && ocs < schedule.GetCycles().size(); ++ocs)
    {
        size_t number = 0;
        for (const auto& [length, targets] : schedule.GetCycles()[ocs])
        {
            results.GetTable("schedule")
                ->Add(ocs, number++, TimeStep(length), ListText<IntList>::Format(targets));
        }
    }
}

} // namespace ns3::photonic
