// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fluid-network.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicFluidNetwork");

FluidNetwork::Routes::Routes(PacketFabric& fabric, const std::vector<bool>& isDark, bool splits)
    : bundles(fabric.GetGraph(), fabric.GetLinks(), solver),
      paths(fabric, bundles, isDark, splits)
{
}

FluidNetwork::FluidNetwork(PacketFabric& fabric, const Settings& settings)
    : m_fabric(fabric),
      m_settings(settings),
      m_isDark(fabric.GetGraph().GetPorts().size()),
      m_bytesOfPort(m_isDark.size())
{
    for (uint32_t link = 0; link < fabric.GetGraph().GetLinks().size(); ++link)
    {
        m_layerRates.resize(
            std::max<size_t>(m_layerRates.size(), fabric.GetLinks().GetLayer(link) + 1));
    }
    fabric.SetDataPlane(this);
    fabric.GetGraph().AddListener([this](uint32_t) { Invalidate(); });
    if (m_settings.meter)
    {
        m_settings.meter->SetFlush(
            [this] { ForEachFlow([this](uint32_t slot) { Settle(m_flows[slot]); }); });
    }
}

void
FluidNetwork::Carry(const Transfer& transfer)
{
    const auto [payload, header] = m_settings.framing;
    const uint64_t packets = std::max<uint64_t>((transfer.bytes + payload - 1) / payload, 1);
    const uint32_t slot = m_new.emplace_back(m_flows.Take());
    auto& flow = m_flows[slot];
    flow.transfer = transfer;
    flow.size =
        std::max(static_cast<double>(transfer.bytes) + static_cast<double>(packets) * header, 1.0);
    flow.left = flow.leftAtEntry = flow.size;
    flow.payloadShare = static_cast<double>(transfer.bytes) / flow.size;
    flow.start = flow.since = Simulator::Now().GetTimeStep();
    // A pair's messages keep to one way, as on one connection.
    flow.hash = Mix((uint64_t{transfer.source} << 32 | transfer.destination) +
                    (transfer.isFlow ? Mix(++m_listedFlows) : 0));
    m_unreported += transfer.bytes;
    ScheduleUpdate(flow.start);
}

void
FluidNetwork::ScheduleUpdate(Ticks time)
{
    if (time < m_nextUpdate)
    {
        m_nextUpdate = time;
        m_update.Cancel();
        m_update =
            Simulator::Schedule(TimeStep(time) - Simulator::Now(), &FluidNetwork::Update, this);
    }
}

void
FluidNetwork::Invalidate()
{
    if (!std::exchange(m_isStale, true) && !m_flows.IsEmpty())
    {
        ScheduleUpdate(Simulator::Now().GetTimeStep());
    }
}

void
FluidNetwork::Update()
{
    Advance();
    FinishFlows();
    const uint64_t progress = m_flows.IsEmpty()
                                  ? m_unreported
                                  : std::min(static_cast<uint64_t>(m_progress), m_unreported);
    m_progress = m_flows.IsEmpty() ? 0 : m_progress - static_cast<double>(progress);
    m_unreported -= progress;
    if (progress > 0)
    {
        m_listener->NotifyProgress(progress);
    }

    if (m_isStale || m_routes->paths.GetSize() > m_sizeLimit)
    {
        Reroute();
    }
    for (const auto slot : m_new)
    {
        Route(slot);
    }
    m_new.clear();
    for (const auto slot : m_routes->solver.Solve())
    {
        SetRate(slot, m_routes->solver.GetRate(slot));
    }
    m_nextUpdate = NEVER;
    ScheduleUpdate(GetNextUpdate());
}

void
FluidNetwork::Advance()
{
    const Ticks last = std::exchange(m_now, Simulator::Now().GetTimeStep());
    if (m_flowing == 0)
    {
        // Rounding leaves these sums not quite at zero.
        m_payloadRate = 0;
        std::ranges::fill(m_layerRates, 0);
        return;
    }
    const auto ticks = static_cast<double>(m_now - last);
    m_progress += std::max(m_payloadRate, 0.0) * ticks;
    for (uint32_t layer = 0; layer < m_layerRates.size(); ++layer)
    {
        m_fabric.GetLinks().AddToLayerSeries(layer, last, m_now, m_layerRates[layer] * ticks);
    }
}

void
FluidNetwork::FinishFlows()
{
    // All latencies are taken first, at the loads that the flows have run under.
    std::vector<std::pair<uint32_t, Time>> finished;
    while (!m_ends.empty())
    {
        const auto [end, slot] = m_ends.front();
        const bool isCurrent = m_flows[slot].end == end;
        // Flows that would end together but for rounding do, so that one solution serves them.
        if (isCurrent &&
            static_cast<double>(end - m_now) >
                MaxMinSolver::TOLERANCE * static_cast<double>(end - m_flows[slot].start))
        {
            break;
        }
        std::ranges::pop_heap(m_ends, std::greater());
        m_ends.pop_back();
        if (isCurrent)
        {
            m_flows[slot].end = NEVER;
            finished.emplace_back(slot, GetLatency(m_flows[slot]));
        }
    }
    for (const auto& [slot, latency] : finished)
    {
        Finish(slot, latency);
    }
}

Time
FluidNetwork::GetLatency(const Flow& flow) const
{
    const auto [payload, header] = m_settings.framing;
    const double packet = std::min<double>(flow.size, payload + header);
    // The chance queues of successive steps are taken as independent, so their squares add.
    double squares = 0;
    for (size_t step = 0; m_settings.hasSprayDelay && step < flow.path.bundles.size(); ++step)
    {
        const double duration =
            std::min(flow.size / flow.rate, static_cast<double>(m_now - flow.start));
        squares += std::pow(
            m_routes->bundles.EstimateSprayDelay(flow.path.bundles[step], packet, duration),
            2);
    }
    return TimeStep(std::llround(flow.path.latency + packet * flow.path.ticksPerByte +
                                 std::sqrt(squares))) +
           m_settings.overhead;
}

void
FluidNetwork::Finish(uint32_t slot, Time latency)
{
    auto& flow = m_flows[slot];
    SetRate(slot, 0);
    flow.left = 0;
    ChargePath(flow);
    m_routes->solver.Remove(slot);

    Simulator::Schedule(latency,
                        [this,
                         id = flow.transfer.id,
                         bytes = flow.transfer.bytes,
                         hops = flow.byteHops / flow.size,
                         mostHops = flow.path.bundles.size() - 1] {
                            m_fabric.GetStats().AddFlow(bytes, hops, mostHops);
                            m_listener->NotifyDelivered(id);
                        });
    const uint64_t id = flow.transfer.id;
    m_flows.Release(slot);
    m_listener->NotifySent(id);
}

void
FluidNetwork::Reroute()
{
    ForEachFlow([this](uint32_t slot) {
        SetRate(slot, 0);
        ChargePath(m_flows[slot]);
    });
    m_ends.clear();
    if (m_routes)
    {
        m_routes->bundles.TakeBytes(m_bytesOfPort);
        m_routes.reset();
    }
    m_routes = std::make_unique<Routes>(m_fabric, m_isDark, m_settings.splits);
    ForEachFlow([this](uint32_t slot) { Route(slot); });
    m_new.clear();
    m_isStale = false;
    constexpr size_t ALWAYS_AFFORDABLE = 4'000'000;
    m_sizeLimit = 4 * m_routes->paths.GetSize() + ALWAYS_AFFORDABLE;
    NS_LOG_INFO("Routed all flows afresh, over " << m_routes->bundles.GetSize()
                                                 << " links of bundles");
}

void
FluidNetwork::Route(uint32_t slot)
{
    auto& flow = m_flows[slot];
    const uint32_t source = flow.transfer.source;
    const uint32_t destination = flow.transfer.destination;
    const bool flows = m_routes->paths.Find(source, {destination, flow.hash}, flow.path);
    if (m_settings.meter && flow.start == m_now && flow.stoppedAt == NEVER)
    {
        // A flow that cannot start shows as one packet, and any wakes a controller that sleeps.
        m_settings.meter->Count(source, destination, flows ? 0 : m_settings.framing.payload);
    }
    if (!flows)
    {
        flow.stoppedAt = std::min(flow.stoppedAt, m_now);
        if (m_observer)
        {
            m_observer->NotifyHit(source, destination, OutageObserver::Effect::HELD);
        }
        return;
    }
    ReportStall(flow);
    flow.stoppedAt = NEVER;
    m_uses.clear();
    for (const auto bundle : flow.path.bundles)
    {
        const auto& uses = m_routes->bundles[bundle].uses;
        m_uses.insert(m_uses.end(), uses.begin(), uses.end());
    }
    m_routes->solver.Add(slot, m_uses);
}

void
FluidNetwork::ReportStall(const Flow& flow) const
{
    if (auto* stalls = m_fabric.GetStallObserver(); stalls && flow.stoppedAt != NEVER)
    {
        stalls->NotifyProgress(flow.transfer.source,
                               flow.transfer.destination,
                               TimeStep(flow.stoppedAt));
    }
}

void
FluidNetwork::SetRate(uint32_t slot, double rate)
{
    auto& flow = m_flows[slot];
    Settle(flow);
    const double change = rate - flow.rate;
    m_flowing += (rate > 0 ? 1 : 0) - (flow.rate > 0 ? 1 : 0);
    flow.rate = rate;
    m_payloadRate += change * flow.payloadShare;
    for (const auto bundle : flow.path.bundles)
    {
        for (const auto& [layer, share] : m_routes->bundles[bundle].layers)
        {
            m_layerRates[layer] += change * share;
        }
    }
    // The factor keeps an error in the last digit from being rounded up to a whole tick.
    const double ticks = std::ceil(flow.left / rate * (1 - 1e-14));
    flow.end = rate > 0 && ticks < 0.999 * static_cast<double>(NEVER - m_now)
                   ? m_now + static_cast<Ticks>(ticks)
                   : NEVER;
    if (flow.end != NEVER)
    {
        m_ends.emplace_back(flow.end, slot);
        std::ranges::push_heap(m_ends, std::greater());
    }
}

void
FluidNetwork::Settle(Flow& flow)
{
    const Ticks now = Simulator::Now().GetTimeStep();
    const Ticks since = std::exchange(flow.since, now);
    const double sent = std::min(flow.left, flow.rate * static_cast<double>(now - since));
    flow.left -= sent;
    if (m_settings.meter && flow.rate > 0)
    {
        m_settings.meter->CountSince(flow.transfer.source,
                                     flow.transfer.destination,
                                     sent * flow.payloadShare,
                                     since);
    }
    auto& recorder = m_fabric.GetLinks();
    if (sent == 0 || !recorder.RecordsLinkSeries())
    {
        return;
    }
    for (const auto bundle : flow.path.bundles)
    {
        for (const auto& [port, share] : m_routes->bundles[bundle].links)
        {
            recorder.AddToLinkSeries(m_fabric.GetGraph().GetPorts()[port].link,
                                     since,
                                     now,
                                     sent * share);
        }
    }
}

void
FluidNetwork::ChargePath(Flow& flow)
{
    Settle(flow);
    const double sent = std::exchange(flow.leftAtEntry, flow.left) - flow.left;
    flow.byteHops += sent * flow.path.hops;
    for (const auto bundle : flow.path.bundles)
    {
        m_routes->bundles[bundle].bytes += sent;
    }
}

Ticks
FluidNetwork::GetNextUpdate()
{
    if (m_flowing == 0)
    {
        m_ends.clear();
        return NEVER;
    }
    const auto isOutdated = [this](const End& end) { return m_flows[end.second].end != end.first; };
    if (m_ends.size() > 3 * size_t{m_flowing})
    {
        std::erase_if(m_ends, isOutdated);
        std::ranges::make_heap(m_ends, std::greater());
    }
    while (!m_ends.empty() && isOutdated(m_ends.front()))
    {
        std::ranges::pop_heap(m_ends, std::greater());
        m_ends.pop_back();
    }
    if (m_ends.empty())
    {
        m_listener->NotifyFailure("the transfers would end later than the clock can count");
        return NEVER;
    }
    // Progress is reported at the edges of all bins that a series of the run can come to have.
    const auto step =
        static_cast<Ticks>(std::bit_floor(std::max<uint64_t>(m_now / BinnedSeries::BINS, 1024)));
    return std::min(m_ends.front().first, (m_now / step + 1) * step);
}

void
FluidNetwork::Record()
{
    Advance();
    ForEachFlow([this](uint32_t slot) {
        ChargePath(m_flows[slot]);
        ReportStall(m_flows[slot]);
    });
    if (m_routes)
    {
        m_routes->bundles.TakeBytes(m_bytesOfPort);
    }
    // Each link gets whole bytes, and hands what is left over to the next of its layer.
    auto& recorder = m_fabric.GetLinks();
    std::vector<double> leftOver(m_layerRates.size());
    for (const auto port : m_fabric.GetGraph().GetLinks())
    {
        const uint32_t link = m_fabric.GetGraph().GetPorts()[port].link;
        auto& bytes = leftOver[recorder.GetLayer(link)];
        bytes += std::exchange(m_bytesOfPort[port], 0);
        const double whole = std::floor(bytes + 0.5);
        recorder.AddBytes(link, static_cast<uint64_t>(whole));
        bytes -= whole;
    }
}

OutageMode
FluidNetwork::Prepare(OutageMode mode, OutageObserver& observer)
{
    m_observer = &observer;
    return mode == OutageMode::BUFFER ? mode : OutageMode::DRAIN;
}

Time
FluidNetwork::Drain(uint32_t port)
{
    return Simulator::Now() + TimeStep(m_fabric.GetGraph().GetDelay(port));
}

Time
FluidNetwork::Hold(uint32_t port)
{
    Interrupt(port, port);
    return Drain(port);
}

void
FluidNetwork::Interrupt(uint32_t port, uint32_t)
{
    // A circuit that was drained or held carries no flow.
    if (!m_isDark[port] && m_fabric.GetGraph().IsInService(port))
    {
        Invalidate();
    }
    m_isDark[port] = true;
}

void
FluidNetwork::Resume(uint32_t port)
{
    m_isDark[port] = false;
}

void
FluidNetwork::ReleaseHeld()
{
    Invalidate();
}

} // namespace ns3::photonic
