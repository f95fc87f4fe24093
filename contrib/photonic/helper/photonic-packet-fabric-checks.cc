// SPDX-License-Identifier: GPL-2.0-only

// What a PacketFabricHelper works out and checks before anything is built.

#include "../model/graph/detail/photonic-reach.h"
#include "detail/photonic-tor-switches.h"
#include "photonic-packet-fabric-helper.h"

#include "ns3/double.h"
#include "ns3/photonic-input-error.h"

#include <numeric>
#include <set>

namespace ns3::photonic
{

namespace
{

/// With more errors than this, not one full frame in 100,000 arrives.
constexpr double HOPELESS_BIT_ERROR_RATE = 1e-3;
constexpr double MAX_PORTS = 1 << 22;
/// Of a port with its fibre, and of its entries in the graph and the map alone.
constexpr double BYTES_PER_PORT = 2500;
constexpr double BYTES_PER_DRAWN_PORT = 500;

/// @return for each host, its group under a label, counted from 0. A rack stands in for no label.
IntList
NumberGroups(const NetworkGraph& graph, int32_t NetworkGraph::Node::* label)
{
    std::map<int32_t, uint32_t> numbers;
    IntList groups;
    for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
    {
        const auto& node = graph.GetNodes()[host];
        const int32_t given = node.*label < 0 ? -1 - node.rack : node.*label;
        groups.push_back(numbers.try_emplace(given, numbers.size()).first->second);
    }
    return groups;
}

/// List the hosts' groups, unless they are equal blocks. @return the size that their runs share
uint32_t
GroupHosts(const NetworkGraph& graph, int32_t NetworkGraph::Node::* label, IntList& groups)
{
    groups = NumberGroups(graph, label);
    uint32_t block = groups.size();
    for (uint32_t host = 1; host < groups.size(); ++host)
    {
        block = groups[host] == groups[host - 1] ? block : std::gcd(block, host);
    }
    if ((std::ranges::max(groups) + 1) * block == groups.size())
    {
        groups.clear();
    }
    return block;
}

/// Refuse a graph that cannot be built.
void
CheckParts(const NetworkGraph& graph)
{
    if (graph.GetHostCount() == 0)
    {
        throw InputError(graph.GetPlace(), "has no hosts");
    }
    std::set<std::string_view> names;
    const auto checkPart = [&](const auto& part) {
        if (!names.insert(part.name).second || part.ports.empty())
        {
            throw InputError(graph.GetPlace(part.line),
                             part.name,
                             part.ports.empty() ? " has no link" : " is the name of two nodes");
        }
    };
    std::ranges::for_each(graph.GetNodes(), checkPart);
    std::ranges::for_each(graph.GetOcses(), checkPart);
    for (const auto& port : graph.GetPorts())
    {
        const auto& node = graph.GetNodes()[port.node];
        if (port.peer == NetworkGraph::NONE || port.upstream == NetworkGraph::NONE)
        {
            throw InputError(graph.GetPlace(node.line),
                             "port ",
                             port.index,
                             " of ",
                             node.name,
                             " lacks a fibre in or out");
        }
        if (!NetworkGraph::IsRate(port.rate))
        {
            LinkSettings::CheckRate(port.rate,
                                    graph.GetPlace(node.line) + ": the rate of " + node.name);
        }
    }
}

/// @return whether a graph has only the network's own rate, delay and latency
bool
IsUniform(const NetworkGraph& graph, DataRate rate, Time delay)
{
    const auto isUsual = [&, bps = rate.GetBitRate(), ticks = delay.GetTimeStep()](uint32_t port) {
        return graph.GetRate(port) == bps && graph.GetDelay(port) == ticks;
    };
    return std::ranges::all_of(graph.GetLinks(), isUsual) &&
           std::ranges::none_of(graph.GetNodes(), [](auto& node) { return bool(node.latency); });
}

/// Warn of the optics' attributes that microring OCSs with these numbers of ports do not read.
void
WarnOfIdleOptics(const MicroringOptics& optics, const std::set<uint32_t>& radixes, Results& results)
{
    if (radixes.empty())
    {
        results.WarnIfSet(optics, {}, "the network has no microring OCS");
        return;
    }
    results.WarnIfSet(optics,
                      {"RingSpacingNm"},
                      "it sets only the tuning that a program can read from a link budget");
    const auto isBus = std::bind_front(&MicroringOptics::UsesBus, &optics);
    if (std::ranges::all_of(radixes, isBus))
    {
        results.WarnIfSet(optics, {"IsolationDb"}, "every OCS is a bus (network.ocs_design)");
    }
    else if (std::ranges::none_of(radixes, isBus))
    {
        results.WarnIfSet(optics,
                          {"ItuChannels", "RingFsrNm", "RingBandwidthNm"},
                          "no OCS is a bus, which needs a channel for each of its ports "
                          "(network.ocs_design)");
    }
}

} // namespace

Topology::Shape
PacketFabricHelper::GetShape() const
{
    const auto graph = GetGraph();
    Shape shape{};
    shape.hosts = CountHosts(graph->GetPlace(), {graph->GetHostCount()});
    CheckPortCount(static_cast<double>(graph->GetPorts().size()));
    if (!m_fabric)
    {
        CheckParts(*graph);
        CheckReach(*graph);
    }
    shape.hostsPerRack = GroupHosts(*graph, &NetworkGraph::Node::rack, shape.racks);
    shape.hostsPerPod = GroupHosts(*graph, &NetworkGraph::Node::pod, shape.pods);
    const auto hasServer = [](const NetworkGraph::Node& node) { return node.server >= 0; };
    if (std::all_of(graph->GetNodes().begin(), graph->GetNodes().begin() + shape.hosts, hasServer))
    {
        shape.servers = NumberGroups(*graph, &NetworkGraph::Node::server);
    }
    // Each node that forwards may come to hold an entry and a distance for each target.
    const uint64_t forwarders =
        std::ranges::count(graph->GetNodes(), true, &NetworkGraph::Node::forwards);
    uint64_t targets = 0;
    for (uint32_t host = 0; host < shape.hosts; ++host)
    {
        const uint32_t own = graph->GetOnlySwitch(host);
        targets +=
            host == 0 || own == NetworkGraph::NONE || own != graph->GetOnlySwitch(host - 1) ? 1 : 0;
    }
    shape.memory = 6 * targets * forwarders;
    return CompleteShape(shape, static_cast<double>(graph->GetPorts().size()), 0);
}

void
PacketFabricHelper::CheckPortCount(double ports)
{
    if (ports > MAX_PORTS)
    {
        throw InputError("network",
                         "has ",
                         static_cast<uint64_t>(ports),
                         " ports, which would take about ",
                         std::lround(ports * BYTES_PER_PORT / 1e9),
                         " GB; the limit is ",
                         static_cast<uint64_t>(MAX_PORTS));
    }
}

bool
PacketFabricHelper::IsConnected(const NetworkGraph& graph) const
{
    return !Reach(graph, m_controller->Steers()).FindPartedHosts();
}

void
PacketFabricHelper::CheckReach(const NetworkGraph& graph) const
{
    const auto parted = Reach(graph, m_controller->Steers()).FindPartedHosts();
    if (!parted)
    {
        return;
    }
    // The later one is more likely to be the odd one out.
    const auto& source = graph.GetNodes()[std::min(parted->first, parted->second)];
    const auto& host = graph.GetNodes()[std::max(parted->first, parted->second)];
    const bool needsCircuits = !Reach(graph, true).FindPartedHosts();
    throw InputError(graph.GetPlace(host.line),
                     "no path joins host ",
                     host.name,
                     " and host ",
                     source.name,
                     needsCircuits ? " without circuits, and steering.policy is \"none\"" : "");
}

Topology::Shape
PacketFabricHelper::CompleteShape(Shape shape, double ports, uint32_t hops) const
{
    LinkSettings::CheckRate(m_linkRate, "network.link_rate");
    LinkSettings::CheckRate(m_hostRate.value_or(m_linkRate), "network.host_rate");
    CheckPortCount(ports);
    const auto problem = DescribeOcs();
    m_controller->Check(problem);
    if (const auto budget = GetWorstBudget(problem);
        budget && budget->bitErrorRate > HOPELESS_BIT_ERROR_RATE)
    {
        throw InputError("network", "a circuit cannot close: ", budget->overview);
    }
    const Ticks frameTime = WireClock(m_linkRate)(GetFactories().Create<EthernetPort>()->GetMtu());
    const auto sample = GetFactories().Create<PacketSwitch>();
    shape.reorders = sample->GetUnit() == PacketSwitch::PACKET;
    shape.hostRate = m_linkRate;
    shape.baseRoundTrip = (2 * (m_linkDelay + sample->GetLatency()) + TimeStep(frameTime)) * hops;
    shape.memory += ports * BYTES_PER_PORT;
    shape.portMemory = ports * (BYTES_PER_PORT - BYTES_PER_DRAWN_PORT);
    if (hops == 0 || ((m_fabric || m_hostRate || !GetLinkSettings().empty()) &&
                      !IsUniform(*GetGraph(), m_linkRate, m_linkDelay)))
    {
        FitShape(shape);
    }
    shape.baseRoundTrip += m_tors->GetRoundTrip(shape.hostRate);
    shape.hasOpticalTors = m_tors->AreOptical();
    return shape;
}

void
PacketFabricHelper::FitShape(Shape& shape) const
{
    const auto graph = GetGraph();
    const auto& ports = graph->GetPorts();
    shape.hostRates.clear();
    for (uint32_t host = 0; host < graph->GetHostCount(); ++host)
    {
        uint64_t rate = 0;
        for (const auto port : graph->GetNodes()[host].ports)
        {
            rate += ports[port].rate;
        }
        shape.hostRates.emplace_back(rate);
    }
    const auto [slowest, fastest] = std::ranges::minmax(shape.hostRates, {}, &DataRate::GetBitRate);
    shape.hostRate = fastest;
    if (slowest == fastest)
    {
        shape.hostRates.clear();
    }

    const uint32_t mtu = GetFactories().Create<EthernetPort>()->GetMtu();
    const Ticks latency = GetFactories().Create<PacketSwitch>()->GetLatency().GetTimeStep();
    const double frameBitTicks = 8.0 * mtu * static_cast<double>(Seconds(1).GetTimeStep());
    const auto getRoundTrip = [&](uint32_t port) {
        const auto& next = graph->GetNodes()[graph->GetTarget(port)];
        return 2 * (graph->GetDelay(port) + next.latency.value_or(latency)) +
               std::llround(frameBitTicks / static_cast<double>(graph->GetRate(port)));
    };
    // Fixed links may lead the long way round, and some hosts may have circuits alone.
    Ticks longest = Reach(*graph, false).EstimateLongest(getRoundTrip);
    if (!graph->GetOcses().empty())
    {
        longest = std::max(longest, Reach(*graph, true).EstimateLongest(getRoundTrip));
    }
    shape.baseRoundTrip = TimeStep(longest);
}

Ptr<MicroringOptics>
PacketFabricHelper::MakeOptics() const
{
    if (m_controller->UsesMicrorings())
    {
        return GetFactories().Create<MicroringOptics>();
    }
    return MicroringOptics::MakeFlawless();
}

std::optional<LinkBudget>
PacketFabricHelper::GetWorstBudget(const SteeringProblem& problem) const
{
    if (problem.current.empty() || !m_controller->UsesMicrorings())
    {
        return std::nullopt;
    }
    const auto optics = MakeOptics();
    std::optional<LinkBudget> worst;
    std::set<size_t> radixes;
    for (const auto& ocs : problem.current)
    {
        if (radixes.insert(ocs.size()).second)
        {
            const auto budget = optics->GetWorstBudget(ocs.size());
            worst = !worst || budget.IsWorseThan(*worst) ? budget : worst;
        }
    }
    return worst;
}

void
PacketFabricHelper::Check() const
{
    const auto graph = GetFailures().empty() ? nullptr : GetGraph();
    // A network that is wired by hand has no names until it is built.
    for (size_t each = 0; graph && graph->GetHostCount() > 0 && each < GetFailures().size(); ++each)
    {
        GetFailures()[each]->Check(*graph);
    }
    const auto problem = DescribeOcs();
    if (const auto budget = GetWorstBudget(problem); budget && !budget->Closes())
    {
        GetResults()->Warn("a circuit does not close: " + budget->overview);
    }
    if (m_tors->AreOptical())
    {
        m_tors->Check(*GetGraph(), *GetResults());
    }
    WarnOfIdleSettings(problem);
}

void
PacketFabricHelper::WarnOfIdleSettings(const SteeringProblem& problem) const
{
    auto& results = *GetResults();
    const auto sample = GetFactories().Create<PacketSwitch>();
    if (sample->GetUnit() != PacketSwitch::FLOWLET)
    {
        results.WarnIfSet(*sample, {"FlowletGap"}, "routing_unit is not \"flowlet\"");
    }
    if (GetFailures().empty())
    {
        results.WarnIfSet(*this, {"RerouteTime"}, "nothing fails");
    }
    Equipment planned{};
    planned.nominalRate = m_linkRate.GetBitRate();
    planned.hasMicrorings = m_controller->UsesMicrorings();
    std::set<uint32_t> radixes;
    for (const auto& ocs : problem.current)
    {
        planned.ocsPorts += ocs.size();
        radixes.insert(ocs.size());
    }
    GetFactories().Create<PowerModel>()->Check(planned, results);
    WarnOfIdleOptics(*GetFactories().Create<MicroringOptics>(),
                     planned.hasMicrorings ? radixes : decltype(radixes)(),
                     results);
}

void
PacketFabricHelper::CheckLossless() const
{
    if (const auto budget = GetWorstBudget(DescribeOcs()); budget && !budget->Closes())
    {
        throw InputError("transport.kind",
                         "the lossless transport cannot recover from bit errors, nor can the "
                         "fluid one, and a circuit does not close: ",
                         budget->overview);
    }
    const std::string why = "this transport sends no Ethernet frames";
    auto& results = *GetResults();
    results.WarnIfSet(*GetFactories().Create<EthernetPort>(), {}, why);
    results.WarnIfSet(*GetFactories().Create<PacketSwitch>(),
                      {"SharedBuffer", "SharedBufferAlpha", "PriorityWeights"},
                      why);
    results.WarnIfSet(*this, {"HostQueueSize"}, why);
    results.WarnIfSet(results, {"Pcap", "Queues", "Tcp"}, why);
    if (const auto graph = GetLinkSettings().empty() ? m_drawn.lock() : GetGraph();
        graph &&
        (graph->HasOwn(&PortBuffers::queueSize) || graph->HasOwn(&PortBuffers::ecnThreshold)))
    {
        results.Warn("a link's queue_size or ecn_threshold has no effect: " + why);
    }
}

} // namespace ns3::photonic
