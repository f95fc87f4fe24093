// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

#include "ns3/bulk-send-helper.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/inet-socket-address.h"
#include "ns3/ipv4-header.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/photonic-tcp-transport.h"
#include "ns3/ping-helper.h"
#include "ns3/ping.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/udp-header.h"

#include <random>

namespace ns3::photonic
{

namespace
{

/// 1,500 bytes with header, FCS, preamble and gap are 1,538, which at 10 Gb/s take this long.
constexpr int64_t FRAME_PS = 1'230'400;
constexpr int64_t DELAY_PS = 500'000;

/// Two hosts on one full-duplex link.
struct Cable
{
    Ptr<EthernetPort> a = MakeHostPort(0);
    Ptr<EthernetPort> b = MakeHostPort(1);
    std::vector<Time> atA;
    std::vector<Time> atB;

    Cable()
    {
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)})
        {
            const auto fibre = CreateObject<WdmChannel>();
            from->SetTransmitFibre(fibre);
            to->SetReceiveFibre(fibre);
        }
        RecordArrivals(a, atA);
        RecordArrivals(b, atB);
    }
};

void
SendUdp(Ptr<EthernetDevice> device, uint32_t host, uint16_t port, Ipv4Header::EcnType ecn)
{
    const auto packet = Create<Packet>(1472);
    UdpHeader udp;
    udp.SetSourcePort(port);
    packet->AddHeader(udp);
    Ipv4Header ip;
    ip.SetSource(GetHostAddress(device->GetHost()));
    ip.SetDestination(GetHostAddress(host));
    ip.SetProtocol(17);
    ip.SetPayloadSize(packet->GetSize());
    ip.SetEcn(ecn);
    packet->AddHeader(ip);
    device->Send(packet, device->GetBroadcast(), 0x0800);
}

void
BothDirectionsReachLineRate(Case& test)
{
    Cable cable;
    SendFrames(cable.a, 1, 500);
    SendFrames(cable.b, 0, 500);
    Simulator::Run();
    EXPECT_EQ(cable.atB.size(), 500);
    EXPECT_EQ(cable.atB.front(), PicoSeconds(FRAME_PS + DELAY_PS));
    EXPECT_EQ(cable.atB.back(), PicoSeconds(500 * FRAME_PS + DELAY_PS));
    EXPECT(cable.atA == cable.atB);
}

void
FramesHaveALeastAndAGreatestSize(Case& test)
{
    Cable cable;
    SendFrames(cable.a, 1, 1, 1);
    SendFrames(cable.a, 1, 1, 9000);
    EXPECT(cable.a->SetMtu(9000));
    EXPECT(!cable.a->SetMtu(20000));
    SendFrames(cable.a, 1, 1, 9000);
    Simulator::Run();
    EXPECT((cable.atB == std::vector{PicoSeconds(84 * 800 + DELAY_PS),
                                     PicoSeconds((84 + 9038) * 800 + DELAY_PS)}));
    EXPECT_EQ(cable.a->GetDrops()[DropCause::OVERSIZE], 1);
}

void
WavelengthsAddUp(Case& test)
{
    SetDefault("WdmChannel::Wavelengths", "4");
    Cable cable;
    SendFrames(cable.a, 1, 1);
    Simulator::Run();
    EXPECT_EQ(cable.atB.at(0), PicoSeconds(FRAME_PS / 4 + DELAY_PS));
    EXPECT_NEAR(cable.a->GetTransmitFibre()->GetWavelengths().at(3), 1550.12, 0.005);
}

void
QueueDropsAndMarks(Case& test)
{
    SetDefault("EthernetPort::QueueSize", std::to_string(10 * 1518));
    SetDefault("EthernetPort::EcnThreshold", std::to_string(3 * 1518));
    Cable cable;
    uint32_t marked = 0;
    cable.b->TraceConnectWithoutContext("MacRx",
                                        Callback<void, Ptr<const Packet>>([&](auto packet) {
                                            Ipv4Header ip;
                                            packet->PeekHeader(ip);
                                            marked += ip.GetEcn() == Ipv4Header::ECN_CE ? 1 : 0;
                                        }));
    for (int i = 0; i < 20; ++i)
    {
        SendUdp(cable.a, 1, 1, i == 10 ? Ipv4Header::ECN_NotECT : Ipv4Header::ECN_ECT0);
    }
    Simulator::Run();
    // One is sent at once and ten wait. Frames 5 to 10 find over three waiting; 10 is not capable.
    EXPECT_EQ(cable.atB.size(), 11);
    EXPECT_EQ(cable.a->GetDrops()[DropCause::QUEUE], 9);
    EXPECT_EQ(marked, 5);
}

void
DarknessLosesWhatIsInTheFibre(Case& test)
{
    Cable cable;
    SendFrames(cable.a, 1, 10);
    const auto fibre = cable.a->GetTransmitFibre();
    // Frame 1 has left but not arrived, frame 2 is leaving, and frames 3 to 5 start in the dark.
    Simulator::Schedule(PicoSeconds(2 * FRAME_PS + 1), &WdmChannel::SetDark, fibre, true);
    Simulator::Schedule(PicoSeconds(5 * FRAME_PS + 1), &WdmChannel::SetDark, fibre, false);
    Simulator::Run();
    EXPECT_EQ(cable.a->GetDrops()[DropCause::OUTAGE], 5);
    EXPECT_EQ(cable.atB.size(), 5);
    EXPECT_EQ(cable.atB.at(1), PicoSeconds(7 * FRAME_PS + DELAY_PS));
}

void
LinkGoesDownAndUp(Case& test)
{
    Cable cable;
    uint32_t changes = 0;
    cable.a->AddLinkChangeCallback(Callback<void>([&] { ++changes; }));
    SendFrames(cable.a, 1, 3);
    cable.a->SetLinkUp(false);
    EXPECT(!cable.a->IsLinkUp());
    SendFrames(cable.a, 1, 1);
    SendFrames(cable.b, 0, 1);
    Simulator::Schedule(MilliSeconds(1), [&] {
        cable.a->SetLinkUp(true);
        SendFrames(cable.a, 1, 1);
    });
    Simulator::Run();
    EXPECT_EQ(changes, 2);
    EXPECT_EQ(cable.a->GetDrops()[DropCause::OUTAGE], 5);
    EXPECT(cable.atA.empty());
    EXPECT((cable.atB == std::vector{MilliSeconds(1) + PicoSeconds(FRAME_PS + DELAY_PS)}));
}

void
StartsInRetrospectMatchAQueueModel(Case& test)
{
    for (const bool isWatched : {false, true})
    {
        SetDefault("EthernetPort::QueueSize", "6000");
        Cable cable;
        std::vector<Time> seenStarts;
        if (isWatched)
        {
            cable.a->TraceConnectWithoutContext("PhyTxBegin",
                                                Callback<void, Ptr<const Packet>>([&](auto) {
                                                    seenStarts.push_back(Simulator::Now());
                                                }));
        }
        std::mt19937 random(1);
        std::vector<std::pair<Time, uint32_t>> started;
        std::vector<Time> starts;
        std::vector<Time> arrivals;
        Time now;
        Time free;
        for (int i = 0; i < 2000; ++i)
        {
            now += PicoSeconds(1 + random() % 1'200'000);
            const uint32_t payload = 46 + random() % 1455;
            Simulator::Schedule(now, SendFrames, cable.a, 1, 1, payload);
            uint32_t waiting = payload + 18;
            for (auto each = started.rbegin(); each != started.rend() && each->first > now; ++each)
            {
                waiting += each->second;
            }
            if (waiting <= 6000)
            {
                starts.push_back(Max(now, free));
                started.emplace_back(starts.back(), payload + 18);
                free = starts.back() + PicoSeconds((payload + 38) * 800);
                arrivals.push_back(free + PicoSeconds(DELAY_PS));
            }
        }
        Simulator::Run();
        EXPECT(arrivals.size() < 2000);
        EXPECT(cable.atB == arrivals);
        EXPECT(!isWatched || seenStarts == starts);
        Simulator::Destroy();
    }
}

void
AHopCostsOneEvent(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {{"switch_latency", "90ns"}}, {{"policy", "fixed"}});
    tree->Install();
    Simulator::Run();
    const uint64_t before = Simulator::GetEventCount();
    std::vector<Time> arrivals;
    RecordArrivals(tree->GetHostDevice(15), arrivals);
    SendFrames(tree->GetHostDevice(0), 15, 100);
    Simulator::Run();
    // ToR 0 reaches pods 0 and 1, so the frames cross an OCS and five switches.
    EXPECT_EQ(Simulator::GetEventCount() - before, 600);
    EXPECT_EQ(arrivals.at(99), PicoSeconds(105 * FRAME_PS + 6 * DELAY_PS + 5 * 90'000));
    EXPECT_EQ(tree->GetPacketStats().GetMeanHops(), 5);
    EXPECT_NEAR(tree->GetPacketStats().GetLatencies().GetMean(),
                6e-12 * (FRAME_PS + DELAY_PS) + 450e-9,
                1e-15);
}

void
OneTcpFlowMatchesTheClosedForm(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {});
    const auto tcp = CreateObject<TcpTransport>();
    tcp->Install(tree);
    Ledger ledger(*tcp);
    ledger.Offer(0, 15, 1460 * 3000);
    Simulator::Run();
    // A handshake of two small frames, then full frames back to back and five more hops.
    const double ideal = 12 * (90 * 800 + DELAY_PS) + 3005 * FRAME_PS + 6 * DELAY_PS;
    EXPECT(ledger.IsSettled());
    EXPECT(ledger.last.GetPicoSeconds() >= ideal);
    EXPECT_NEAR(ledger.last.GetPicoSeconds() / ideal, 1, 0.005);
}

std::vector<uint64_t>
LoadCoreLinks(uint64_t seed)
{
    RngSeedManager::SetRun(seed);
    const auto tree = MakeFabric(
        "fat-tree",
        {{"pods", "8"}, {"tors_per_pod", "4"}, {"hosts_per_tor", "4"}, {"aggs_per_pod", "4"}});
    tree->Install();
    for (uint32_t flow = 0; flow < 128 * 400; ++flow)
    {
        Simulator::Schedule(MicroSeconds(flow / 64),
                            SendUdp,
                            tree->GetHostDevice(flow % 128),
                            (flow + 64) % 128,
                            flow / 128,
                            Ipv4Header::ECN_NotECT);
    }
    Simulator::Run();
    std::vector<uint64_t> frames;
    for (const auto& port : tree->GetWiring().ports)
    {
        if (port.rank == 2 || port.rank == 3)
        {
            frames.push_back(tree->GetLinks().GetBytes(port.link) / 1538);
        }
    }
    Simulator::Destroy();
    return frames;
}

void
EcmpLoadsEveryCoreLinkEvenly(Case& test)
{
    const auto frames = LoadCoreLinks(1);
    EXPECT_EQ(frames.size(), 256);
    // Each link expects 400 flows, with a standard deviation of 19.
    EXPECT_NEAR(std::ranges::min(frames), 400, 80);
    EXPECT_NEAR(std::ranges::max(frames), 400, 80);
    EXPECT(frames != LoadCoreLinks(2));
}

void
RoutingUnitsKeepOrSpreadAFlow(Case& test)
{
    for (const auto& [unit, gapMicroseconds, paths] : {std::tuple("flow", 100, 1),
                                                       std::tuple("flowlet", 10, 1),
                                                       std::tuple("flowlet", 100, 4),
                                                       std::tuple("packet", 10, 4)})
    {
        const auto tree = MakeFabric("fat-tree", {{"routing_unit", unit}});
        tree->Install();
        for (int i = 0; i < 100; ++i)
        {
            Simulator::Schedule(MicroSeconds(i * gapMicroseconds),
                                SendFrames,
                                tree->GetHostDevice(0),
                                15,
                                1,
                                100);
        }
        Simulator::Run();
        EXPECT_EQ(std::ranges::count_if(tree->GetWiring().ports,
                                        [&](const auto& port) {
                                            return port.rank == 2 &&
                                                   tree->GetLinks().GetBytes(port.link) > 0;
                                        }),
                  paths);
        Simulator::Destroy();
    }
}

void
StockToolsWork(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {}, {{"policy", "fixed"}});
    CreateObjectWithAttributes<TcpTransport>("SmallQueues", StringValue("false"))->Install(tree);
    const auto& hosts = tree->GetHosts();

    TrafficControlHelper control;
    control.SetRootQueueDisc("ns3::FifoQueueDisc", "MaxSize", StringValue("8p"));
    const auto disc = control.Install(tree->GetHostDevice(0)).Get(0);
    const InetSocketAddress server(GetHostAddress(15), 5000);
    BulkSendHelper bulk("ns3::TcpSocketFactory", server);
    bulk.SetAttribute("MaxBytes", UintegerValue(500'000));
    bulk.Install(hosts.Get(0));
    const auto sink =
        PacketSinkHelper("ns3::TcpSocketFactory", server).Install(hosts.Get(15)).Get(0);

    PingHelper ping(GetHostAddress(3));
    ping.SetAttribute("Count", UintegerValue(3));
    ping.SetAttribute("Interval", TimeValue(MilliSeconds(1)));
    ping.SetAttribute("VerboseMode", StringValue("Silent"));
    std::vector<Time> roundTrips;
    ping.Install(hosts.Get(2))
        .Get(0)
        ->TraceConnectWithoutContext("Rtt",
                                     Callback<void, uint16_t, Time>(
                                         [&](uint16_t, Time time) { roundTrips.push_back(time); }));

    FlowMonitorHelper monitors;
    const auto monitor = monitors.InstallAll();
    Simulator::Stop(Seconds(1));
    Simulator::Run();

    EXPECT_EQ(DynamicCast<PacketSink>(sink)->GetTotalRx(), 500'000);
    EXPECT(monitor->GetFlowStats().at(1).rxBytes > 500'000);
    // Ping waits whole milliseconds for its last reply, which here is none.
    EXPECT(roundTrips.size() >= 2);
    EXPECT_EQ(roundTrips.at(0), PicoSeconds(4 * ((84 + 38) * 800 + DELAY_PS)));
    EXPECT(disc->GetStats().nTotalDroppedPackets > 0);
    EXPECT_EQ(tree->GetDrops()[DropCause::QUEUE_DISC], disc->GetStats().nTotalDroppedPackets);
    EXPECT_EQ(tree->GetDrops().GetTotal(), disc->GetStats().nTotalDroppedPackets);
}

void
UnknownHostsHaveNoRoute(Case& test)
{
    for (const char* topology : {"fat-tree", "dragonfly"})
    {
        const auto network = MakeFabric(topology, {});
        network->Install();
        SendFrames(network->GetHostDevice(0), 1000, 1);
        network->GetHostDevice(0)->Send(Create<Packet>(9),
                                        Mac48Address::GetBroadcast(),
                                        TEST_PROTOCOL);
        Simulator::Run();
        EXPECT_EQ(network->GetDrops()[DropCause::NO_ROUTE], 2);
        Simulator::Destroy();
    }
}

void
PowerCountsWhatIsBuilt(Case& test)
{
    const Settings shape{{"pods", "16"}, {"tors_per_pod", "2"}, {"aggs_per_pod", "2"}};
    const auto getWatts = [&shape](const char* taper, const char* policy) {
        auto network = shape;
        network["taper"] = taper;
        network["link_rate"] = "100Gbps"; // The rate that the constants are for.
        const auto tree = MakeFabric("fat-tree", network, {{"policy", policy}});
        tree->Install();
        return tree->GetPowerUse(Seconds(1)).staticWatts;
    };
    // There are 64 links in each layer, and four OCSs of 16 ports.
    const double port = 136.0 / 36 + 2.2;
    EXPECT_NEAR(getWatts("1", "none"), 5 * 64 * port + 64 * 2.2, 1e-9);
    EXPECT_NEAR(getWatts("1", "fixed") - getWatts("1", "none"), 4 * 0.096, 1e-9);
    EXPECT_NEAR(getWatts("1", "none") - getWatts("4", "none"), 2 * 48 * port, 1e-9);
}

const Suite g_ethernet(
    "photonic-ethernet",
    {{"both directions reach line rate", BothDirectionsReachLineRate},
     {"frames have a least and a greatest size", FramesHaveALeastAndAGreatestSize},
     {"wavelengths add up", WavelengthsAddUp},
     {"the queue drops and marks", QueueDropsAndMarks},
     {"darkness loses what is in the fibre", DarknessLosesWhatIsInTheFibre},
     {"a link goes down and up", LinkGoesDownAndUp},
     {"starts in retrospect match a queue model", StartsInRetrospectMatchAQueueModel},
     {"a hop costs one event", AHopCostsOneEvent},
     {"one TCP flow matches the closed form", OneTcpFlowMatchesTheClosedForm},
     {"ECMP loads every core link evenly", EcmpLoadsEveryCoreLinkEvenly},
     {"routing units keep or spread a flow", RoutingUnitsKeepOrSpreadAFlow},
     {"stock tools work", StockToolsWork},
     {"unknown hosts have no route", UnknownHostsHaveNoRoute},
     {"power counts what is built", PowerCountsWhatIsBuilt}});

} // namespace

} // namespace ns3::photonic
