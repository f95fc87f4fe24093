// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-graph-helper.h"
#include "ns3/photonic-tcp-transport.h"

#include <random>

namespace ns3::photonic
{

namespace
{

using Attributes = std::map<std::string, std::string>;

template <typename T>
Ptr<T>
MakeWith(const Attributes& attributes)
{
    const auto object = CreateObject<T>();
    for (const auto& [name, value] : attributes)
    {
        object->SetAttribute(name, StringValue(value));
    }
    return object;
}

Ptr<GraphHelper>
MakeNetworkOf(const NetworkGraph& graph, const Attributes& attributes = {})
{
    const auto network = MakeWith<GraphHelper>(attributes);
    network->SetGraph(graph);
    return network;
}

LinkSpec
AtGbps(uint64_t rate, int64_t nanoseconds = 100)
{
    return {DataRate(rate * 1'000'000'000), NanoSeconds(nanoseconds)};
}

/// Two hosts on two leaves, with a spine for each rate. The links to the second leaf have it.
NetworkGraph
DrawDiamond(const std::vector<uint64_t>& rates)
{
    NetworkGraph graph;
    graph.AddHosts(2);
    graph.Connect(0, graph.AddSwitch("leaf"), AtGbps(400));
    graph.Connect(1, graph.AddSwitch("leaf"), AtGbps(400));
    for (const auto rate : rates)
    {
        const uint32_t spine = graph.AddSwitch("spine");
        graph.Connect(2, spine, AtGbps(400));
        graph.Connect(spine, 3, AtGbps(rate));
    }
    return graph;
}

/// A connected graph with mixed rates and delays, parallel links, and hosts with several ports.
NetworkGraph
DrawAtRandom(std::mt19937& random, bool hasOcs)
{
    const auto link = [&] {
        return AtGbps(std::array{10, 25, 56, 100}[random() % 4],
                      std::array{0, 50, 900}[random() % 3]);
    };
    NetworkGraph graph;
    const uint32_t hosts = 2 + random() % 7;
    const uint32_t switches = 1 + random() % 7;
    graph.AddHosts(hosts);
    for (uint32_t each = 0; each < switches; ++each)
    {
        const uint32_t node = graph.AddSwitch("s");
        for (uint32_t links = each == 0 ? 0 : 1 + random() % 3; links > 0; --links)
        {
            graph.Connect(node, hosts + random() % each, link());
        }
    }
    for (uint32_t host = 0; host < hosts; ++host)
    {
        graph.Connect(host, hosts + random() % switches, link());
        if (const uint32_t other = random() % (hosts + switches);
            other != host && random() % 3 == 0)
        {
            graph.Connect(host, other, link());
            graph.GetNode(host).forwards = random() % 2 == 0;
        }
    }
    if (hasOcs)
    {
        const uint32_t ocs = graph.AddOcs();
        for (uint32_t ports = 2 + random() % 5; ports > 0; --ports)
        {
            graph.Attach(random() % (hosts + switches), ocs, link());
        }
    }
    return graph;
}

/// The lengths of all loop-free paths from a node to a host, parallel links counted once.
void
ListPathLengths(const NetworkGraph& graph,
                std::vector<uint32_t>& path,
                uint32_t host,
                std::vector<size_t>& lengths)
{
    std::set<uint32_t> neighbours;
    for (const auto port : graph.GetNodes()[path.back()].ports)
    {
        neighbours.insert(graph.GetTarget(port));
    }
    for (const auto next : neighbours)
    {
        if (next == host)
        {
            lengths.push_back(path.size());
        }
        else if (graph.GetNodes()[next].forwards && std::ranges::count(path, next) == 0)
        {
            path.push_back(next);
            ListPathLengths(graph, path, host, lengths);
            path.pop_back();
        }
    }
}

/// Every sequence of nodes that the routers can lead a packet through.
void
ListRoutedPaths(PacketFabric& fabric,
                std::vector<uint32_t> path,
                RouteHeader header,
                std::set<std::vector<uint32_t>>& paths)
{
    const auto& graph = fabric.GetGraph();
    if (path.back() == header.destination || path.size() > graph.GetNodes().size())
    {
        paths.insert(path);
        return;
    }
    auto* router = fabric.GetRouter(path.back());
    const auto found = router->Find(header).ports;
    const std::vector<uint16_t> ways(found.begin(), found.end());
    for (uint32_t way = 0; way < ways.size(); ++way)
    {
        auto taken = header;
        router->Take(taken, way);
        auto longer = path;
        longer.push_back(graph.GetTarget(graph.GetNodes()[path.back()].ports[ways[way]]));
        ListRoutedPaths(fabric, longer, taken, paths);
    }
}

void
RoutesAreTheShortestOfAllPaths(Case& test)
{
    constexpr size_t K = 5;
    size_t detours = 0;
    for (uint32_t seed = 0; seed < 60; ++seed)
    {
        std::mt19937 random(seed);
        const bool takesDetours = seed % 2 == 1;
        const auto network = MakeNetworkOf(DrawAtRandom(random, false),
                                           {{"Routing", takesDetours ? "k-shortest" : "shortest"},
                                            {"Paths", takesDetours ? std::to_string(K) : "4"}});
        auto& fabric = *network->GetPacketFabric();
        const auto& graph = fabric.GetGraph();
        EXPECT(!fabric.HasPorts());
        for (uint32_t from = graph.GetHostCount(); from < graph.GetNodes().size(); ++from)
        {
            for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
            {
                std::vector<uint32_t> start{from};
                std::vector<size_t> all;
                ListPathLengths(graph, start, host, all);
                std::ranges::sort(all);
                std::set<std::vector<uint32_t>> routed;
                ListRoutedPaths(fabric, start, {host, 0}, routed);
                std::vector<size_t> lengths;
                for (const auto& path : routed)
                {
                    lengths.push_back(path.size() - 1);
                    EXPECT_EQ(std::set(path.begin(), path.end()).size(), path.size());
                }
                std::ranges::sort(lengths);
                const size_t shortest = std::ranges::count(all, all[0]);
                // A path ends at the first switch of a host that has several.
                const bool hasOneEnd = graph.GetOnlySwitch(host) != NetworkGraph::NONE;
                const bool isWhole = !takesDetours || hasOneEnd;
                all.resize(takesDetours && isWhole ? std::max(shortest, std::min(K, all.size()))
                                                   : shortest);
                lengths.resize(isWhole ? lengths.size() : shortest);
                EXPECT(lengths == all);
                detours += all.size() - shortest;
            }
        }
        Simulator::Destroy();
    }
    EXPECT(detours > 100);
}

void
MixedRatesMatchTheClosedForm(Case& test)
{
    // Each link stores a packet whole, and the slowest paces the rest.
    const auto network = MakeNetworkOf(DrawDiamond({25}));
    network->AddLinkSettings(MakeWith<LinkSettings>({{"Link", "leaf0,spine0"}, {"Delay", "2us"}}));
    network->AddLinkSettings(MakeWith<LinkSettings>({{"Node", "leaf*"}, {"SwitchLatency", "7ns"}}));
    Ledger ledger(network->GetLosslessCarrier({1000, 0, 0}));
    ledger.Offer(0, 1, 100 * 1000);
    Simulator::Run();
    EXPECT_EQ(ledger.last, NanoSeconds(3 * 20 + 100 * 320 + 2300 + 2 * 7));
    const auto idle = network->GetIdlePath(0, 1);
    EXPECT_EQ(idle.latency, NanoSeconds(2300 + 2 * 7));
    EXPECT_NEAR(idle.bottleneckBps, 25e9, 1);
    EXPECT_NEAR(idle.otherSecondsPerBit, 3 / 400e9, 1e-20);
}

void
ACreditReturnsOverItsOwnLink(Case& test)
{
    // The spine's one place is free again after two transmissions and its input link both ways.
    const auto network = MakeNetworkOf(DrawDiamond({400}));
    network->AddLinkSettings(MakeWith<LinkSettings>({{"Link", "leaf0,spine0"}, {"Delay", "2us"}}));
    network->AddLinkSettings(MakeWith<LinkSettings>({{"Node", "spine0"}, {"Credits", "1"}}));
    Ledger ledger(network->GetLosslessCarrier({1000, 0, 0}));
    ledger.Offer(0, 1, 10 * 1000);
    Simulator::Run();
    EXPECT_EQ(ledger.last, NanoSeconds(4 * 20 + 2300 + 9 * (2 * 20 + 4000)));
}

void
WeightsFollowTheCapacityDownstream(Case& test)
{
    for (const auto& [weights, gbps] : {std::pair("equal", 2 * 50), std::pair("capacity", 250)})
    {
        const auto network = MakeNetworkOf(DrawDiamond({50, 200}), {{"PathWeights", weights}});
        Ledger ledger(network->GetLosslessCarrier({1000, 0, 200}));
        ledger.Offer(0, 1, 20'000'000);
        Simulator::Run();
        EXPECT_NEAR(8 * 20e6 / ledger.last.GetSeconds() / 1e9, gbps, 0.05 * gbps);
        Simulator::Destroy();
    }
}

void
AProgramsChangesActUnderEveryTransport(Case& test)
{
    using Change = std::function<void(EthernetPort&, bool)>;
    const Change takeDown = [](auto& port, bool on) { port.SetLinkUp(!on); };
    const Change darken = [](auto& port, bool on) { port.GetTransmitFibre()->SetDark(on); };
    const Change slow = [](auto& port, bool on) {
        port.GetTransmitFibre()->SetAttribute("WavelengthRate",
                                              StringValue(on ? "1Mbps" : "10Gbps"));
    };
    for (const bool isTcp : {false, true})
    {
        for (const auto& change : {takeDown, darken, slow})
        {
            const auto network = MakeNetworkOf(DrawDiamond({10}));
            const auto tcp = CreateObject<TcpTransport>();
            if (isTcp)
            {
                tcp->Install(network);
            }
            Ledger ledger(isTcp ? static_cast<Carrier&>(*tcp)
                                : network->GetLosslessCarrier({10, 0, 0}));
            const auto port = network->GetSwitches()[2]->GetPort(1);
            Simulator::Schedule(MicroSeconds(20), [&] { change(*port, true); });
            Simulator::Schedule(MicroSeconds(1020), [&] { change(*port, false); });
            ledger.Offer(0, 1, 100'000);
            Simulator::Run();
            EXPECT(ledger.IsSettled());
            EXPECT(ledger.last > MicroSeconds(1079));
            EXPECT(isTcp || ledger.last < MicroSeconds(1170));
            Simulator::Destroy();
        }
    }
}

void
ResultsFollowAChangedRate(Case& test)
{
    // Half the bytes go at 10 Gb/s and half at 40, and the link is full throughout.
    NetworkGraph graph;
    graph.AddHosts(2);
    graph.Connect(0, 1, {DataRate("10Gbps"), Seconds(0), "pair"});
    const auto network = MakeNetworkOf(graph);
    Ledger ledger(network->GetLosslessCarrier({1000, 0, 0}));
    Simulator::Schedule(MicroSeconds(80) - PicoSeconds(1), [&] {
        for (const auto& port : network->GetWiring().ports)
        {
            port.device->GetTransmitFibre()->SetAttribute("WavelengthRate", StringValue("40Gbps"));
        }
    });
    ledger.Offer(0, 1, 200'000);
    ledger.Offer(1, 0, 200'000);
    Simulator::Run();
    EXPECT_EQ(ledger.last, MicroSeconds(100));
    EXPECT_NEAR(network->GetLinks().GetUtilization("pair", ledger.last), 1, 1e-9);
    EXPECT_EQ(network->GetShape().hostRate, DataRate("40Gbps"));
}

void
AHostUsesAllItsPorts(Case& test)
{
    NetworkGraph graph;
    graph.AddHosts(2);
    for (const auto rate : {100, 25})
    {
        const uint32_t plane = graph.AddSwitch("plane");
        graph.Connect(0, plane, AtGbps(rate));
        graph.Connect(1, plane, AtGbps(rate));
    }
    const auto network = MakeNetworkOf(graph);
    EXPECT_EQ(network->GetShape().hostRate, DataRate("125Gbps"));
    Ledger ledger(network->GetLosslessCarrier({1000, 0, 0}));
    ledger.Offer(0, 1, 1'250'000);
    Simulator::Run();
    EXPECT_NEAR(ledger.last.GetSeconds(), 80e-6, 1e-6);
}

void
RandomNetworksDeliverOrSayWhyNot(Case& test)
{
    const char* effort = std::getenv("PHOTONIC_TEST_EFFORT");
    uint32_t parted = 0;
    uint64_t resent = 0;
    for (uint32_t seed = 0; seed < 300 * (effort ? std::stoul(effort) : 1); ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&](const std::vector<std::string>& words) {
            return words[random() % words.size()];
        };
        const auto someTime = [&](uint32_t from) {
            return std::to_string(from + random() % 30) + "us";
        };
        Config::Reset();
        SetDefault("PacketSwitch::RoutingUnit", pick({"auto", "flow", "packet"}));
        SetDefault("PacketSwitch::SwitchLatency", pick({"0s", "70ns"}));
        const bool isSteered = random() % 2 == 0;
        ApplySettings("steering",
                      {{"policy", isSteered ? pick({"max-weight", "rotor"}) : "none"},
                       {"trigger", "times"},
                       {"times", someTime(0) + "," + someTime(30)},
                       {"outage", pick({"drop", "buffer", "drain"})},
                       {"outage_time", pick({"0s", "5us"})}});
        const auto graph = DrawAtRandom(random, isSteered);
        const auto network =
            MakeNetworkOf(graph,
                          {{"Routing", pick({"shortest", "k-shortest", "balanced"})},
                           {"PathWeights", pick({"equal", "capacity"})},
                           {"RerouteTime", pick({"0s", "3us", "50us"})}});
        for (uint32_t failures = random() % 4; failures > 0; --failures)
        {
            const uint32_t port = random() % graph.GetPorts().size();
            const auto& near = graph.GetNodes()[graph.GetPorts()[port].node].name;
            const bool isCircuit = graph.GetPorts()[port].ocs != NetworkGraph::NONE;
            const auto far = isCircuit ? "ocs0" : graph.GetNodes()[graph.GetTarget(port)].name;
            Attributes failure{{"At", someTime(0)}, {"Until", pick({"auto", someTime(30)})}};
            random() % 3 == 0 ? failure["Node"] = far : failure["Link"] = near + "," + far;
            network->AddFailure(MakeWith<Failure>(failure));
        }

        const bool isTcp = seed % 5 == 0;
        const auto tcp = CreateObject<TcpTransport>();
        const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
        const CreditSettings credits{256, 0, 1 + below(4), below(3) == 0, 1 + below(3)};
        auto* lossless = isTcp ? nullptr : &network->GetLosslessCarrier(credits);
        if (isTcp)
        {
            tcp->Install(network);
        }
        Ledger ledger(isTcp ? static_cast<Carrier&>(*tcp) : *lossless);
        std::vector<HostDemand> demand;
        for (uint32_t transfer = 0; transfer < 20; ++transfer)
        {
            const uint32_t source = below(graph.GetHostCount());
            const uint32_t destination =
                (source + 1 + below(graph.GetHostCount() - 1)) % graph.GetHostCount();
            const uint32_t bytes = transfer == 0 ? 0 : below(30'000);
            demand.push_back({source, destination, static_cast<double>(bytes)});
            ledger.Offer(source, destination, bytes, MicroSeconds(below(40)));
        }
        network->DeclareJob(0, demand);
        Simulator::Stop(Seconds(30));
        Simulator::Run();

        bool isExplained = false;
        for (uint32_t id = 1; id <= demand.size(); ++id)
        {
            const auto& [source, destination, bytes] = demand[id - 1];
            isExplained = isExplained || (!ledger.delivered.contains(id) &&
                                          !network->ExplainCut(source, destination).empty());
        }
        test.Expect(ledger.IsSettled() || isExplained,
                    "delivered or explained",
                    "seed " + std::to_string(seed) + " " + ledger.fault,
                    __FILE__,
                    __LINE__);
        EXPECT(isTcp || isExplained || ledger.arrivedBytes == ledger.offeredBytes);
        EXPECT(isTcp || (ledger.fault.empty() && lossless->GetPeakOccupancy() <= credits.credits));
        parted += isExplained ? 1 : 0;
        resent += isTcp ? 0 : lossless->GetResentPackets();
        Simulator::Destroy();
    }
    EXPECT(parted > 10);
    EXPECT(resent > 0);
}

/// @return the share of its links' rate that a saturated switch delivers of uniform traffic
double
SaturateSwitch(uint32_t ports, const CreditSettings& settings)
{
    constexpr uint32_t SLOTS = 2000;
    NetworkGraph graph;
    graph.AddHosts(ports);
    graph.AddSwitch("hub");
    for (uint32_t host = 0; host < ports; ++host)
    {
        graph.Connect(host, ports, AtGbps(8, 0));
    }
    Ledger ledger(MakeNetworkOf(graph)->GetLosslessCarrier(settings));
    std::mt19937 random(ports);
    for (uint32_t packet = 0; packet < SLOTS * ports; ++packet)
    {
        // The theory's packets may be for their own port too.
        ledger.Offer(packet % ports, random() % ports, 1000);
    }
    Simulator::Stop(MicroSeconds(SLOTS));
    Simulator::Run();
    Simulator::Destroy();
    return static_cast<double>(ledger.delivered.size()) / SLOTS / ports;
}

void
InputQueuesBlockAsTheoryHasIt(Case& test)
{
    // Karol, Hluchyj and Morgan 1987: 0.75 for two ports, falling to 2 - sqrt(2) = 0.586.
    EXPECT_NEAR(SaturateSwitch(2, {1000, 0, 8, true, 1}), 0.75, 0.015);
    EXPECT_NEAR(SaturateSwitch(8, {1000, 0, 8, true, 1}), 0.6184, 0.01);
    EXPECT_NEAR(SaturateSwitch(128, {1000, 0, 8, true, 1}), 2 - std::sqrt(2), 0.005);
    const double withChannels = SaturateSwitch(16, {1000, 0, 2, true, 4});
    EXPECT(withChannels > 0.7);
    EXPECT(SaturateSwitch(16, {1000, 0, 8}) > withChannels);
}

void
AWiringAloneStillCarriesCredits(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {});
    tree->Install();
    PacketStats stats;
    CreditNetwork carrier({tree->GetWiring(),
                           DataRate("1Gbps"),
                           MicroSeconds(1),
                           tree->GetLinks(),
                           stats,
                           nullptr,
                           {}},
                          {125, 0, 0});
    Ledger ledger(carrier);
    ledger.Offer(0, 15, 125);
    Simulator::Run();
    EXPECT_EQ(ledger.last, MicroSeconds(12));
}

void
MistakesInAGraphAreNamed(Case& test)
{
    auto graph = DrawDiamond({10});
    EXPECT_INPUT_ERROR(graph.Connect(0, 99), "no node 99");
    EXPECT_INPUT_ERROR(graph.AddHosts(1), "before its switches");
    EXPECT_INPUT_ERROR(graph.Join(0, 2), "attached twice");
    graph = DrawDiamond({});
    EXPECT_INPUT_ERROR(MakeNetworkOf(graph)->Install(), "no path joins host h1 and host h0");
    graph = DrawDiamond({10});
    const auto network = MakeNetworkOf(graph);
    EXPECT_INPUT_ERROR(network->Install(NodeContainer(3)), "has 2 hosts, but was given 3");
    network->Install();
    EXPECT_INPUT_ERROR(network->AddFailure(CreateObject<Failure>()), "before the network");
    graph.AddPort(2);
    EXPECT_INPUT_ERROR(MakeNetworkOf(graph)->Install(), "port 2 of leaf0 lacks a fibre");
}

const Suite g_graph("photonic-graph",
                    {{"routes are the shortest of all paths", RoutesAreTheShortestOfAllPaths},
                     {"mixed rates match the closed form", MixedRatesMatchTheClosedForm},
                     {"a credit returns over its own link", ACreditReturnsOverItsOwnLink},
                     {"weights follow the capacity downstream", WeightsFollowTheCapacityDownstream},
                     {"a program's changes act under every transport",
                      AProgramsChangesActUnderEveryTransport},
                     {"results follow a changed rate", ResultsFollowAChangedRate},
                     {"a host uses all its ports", AHostUsesAllItsPorts},
                     {"random networks deliver or say why not", RandomNetworksDeliverOrSayWhyNot},
                     {"input queues block as theory has it", InputQueuesBlockAsTheoryHasIt},
                     {"a wiring alone still carries credits", AWiringAloneStillCarriesCredits},
                     {"mistakes in a graph are named", MistakesInAGraphAreNamed}});

} // namespace

} // namespace ns3::photonic
