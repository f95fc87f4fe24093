// SPDX-License-Identifier: GPL-2.0-only

// The parts that a port or switch can take on, on networks that are wired by hand.

#include "../model/packet/detail/photonic-flow-control-domain.h"
#include "photonic-fabric-fixtures.h"

#include "ns3/inet-socket-address.h"
#include "ns3/inet6-socket-address.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-global-routing-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/photonic-packet-switch.h"
#include "ns3/pointer.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/udp-socket-factory.h"

#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace ns3::photonic
{

namespace
{

constexpr uint64_t FULL_FRAME = 1518;
constexpr int64_t FULL_FRAME_PS = 1'230'400;

void
JoinPorts(const Ptr<EthernetPort>& a, const Ptr<EthernetPort>& b)
{
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)})
    {
        const auto fibre = CreateObject<WdmChannel>();
        from->SetTransmitFibre(fibre);
        to->SetReceiveFibre(fibre);
    }
}

Ptr<PacketSwitch>
MakeSwitch()
{
    const auto made = CreateObject<PacketSwitch>();
    CreateObject<Node>()->AggregateObject(made);
    return made;
}

Ptr<EthernetPort>
AddSwitchPort(const Ptr<PacketSwitch>& owner)
{
    const auto port = CreateObject<EthernetPort>();
    owner->GetObject<Node>()->AddDevice(port);
    owner->AddPort(port);
    return port;
}

/// @return a new host on a switch, whose own queue takes whatever it is given
Ptr<EthernetPort>
AddHost(const Ptr<PacketSwitch>& owner, uint32_t host)
{
    const auto port = MakeHostPort(host);
    port->SetAttribute("QueueSize", UintegerValue(UNLIMITED));
    port->SpareFromMarks(UNLIMITED);
    JoinPorts(port, AddSwitchPort(owner));
    owner->GetRouteTable().Add(host, 1, {static_cast<uint16_t>(owner->GetPortCount() - 1)});
    return port;
}

/// Hosts on one switch, host n on its port n.
struct Star
{
    Ptr<PacketSwitch> hub = MakeSwitch();
    std::vector<Ptr<EthernetPort>> hosts;

    explicit Star(uint32_t count)
    {
        for (uint32_t host = 0; host < count; ++host)
        {
            hosts.push_back(AddHost(hub, host));
        }
    }
};

/// Send frames whose packets are 1,500 bytes less their priority.
void
SendAt(const Ptr<EthernetPort>& port, uint32_t host, uint8_t priority, uint32_t count)
{
    for (uint32_t i = 0; i < count; ++i)
    {
        port->SendFrame({Create<Packet>(1500 - priority),
                         {host, 0, false, 1, priority},
                         port->GetHost(),
                         TEST_PROTOCOL});
    }
}

/// Count the packets that a trace source shows.
void
CountPackets(const Ptr<Object>& source, const std::string& name, uint64_t& count)
{
    source->TraceConnectWithoutContext(name, Callback<void, Ptr<const Packet>>([&count](auto) {
                                           ++count;
                                       }));
}

/// @return the priorities of the first frames that two senders get through to a third host
std::vector<uint32_t>
Compete(uint8_t first, uint8_t second, uint32_t frames)
{
    const Star star(3);
    star.hub->UsePriorities();
    std::vector<uint32_t> order;
    star.hosts[0]->TraceConnectWithoutContext("MacRx",
                                              Callback<void, Ptr<const Packet>>([&](auto packet) {
                                                  order.push_back(1500 - packet->GetSize());
                                              }));
    SendAt(star.hosts[1], 0, first, frames);
    SendAt(star.hosts[2], 0, second, frames);
    Simulator::Run();
    order.resize(frames);
    return order;
}

void
HigherPrioritiesGoFirst(Case& test)
{
    // A low frame gets through only when the port is idle as it arrives.
    EXPECT(std::ranges::count(Compete(1, 5, 400), 5) >= 397);
}

/// As CreateObject, which would leak an object whose attributes are refused.
template <typename T>
void
TryToCreate()
{
    const Ptr<T> object(new T, false);
    CompleteConstruct(PeekPointer(object))->Ref();
}

void
WeightsShareAPort(Case& test)
{
    SetDefault("PacketSwitch::PriorityWeights", "1,3,1,1,1,1,1,1");
    EXPECT_NEAR(std::ranges::count(Compete(1, 5, 400), 1), 300, 3);
    SetDefault("PacketSwitch::PriorityWeights", "1,2");
    EXPECT_INPUT_ERROR(TryToCreate<PacketSwitch>(), "eight numbers");
}

void
TheRampMarksInProportion(Case& test)
{
    SetDefault("EthernetPort::QueueSize", "unlimited");
    const auto a = MakeHostPort(0);
    JoinPorts(a, MakeHostPort(1));
    a->AssignStreams(1);
    a->SuggestMarking({1000 * FULL_FRAME, 9000 * FULL_FRAME, 0.5});
    std::vector<uint64_t> marksByThousand;
    uint64_t traced = 0;
    CountPackets(a, "Mark", traced);
    for (uint32_t frame = 1; frame <= 10'000; ++frame)
    {
        a->SendFrame({Create<Packet>(1500), {1, 0, true}, 0, TEST_PROTOCOL});
        if (frame % 1000 == 0)
        {
            marksByThousand.push_back(a->GetMarks());
        }
    }
    EXPECT_EQ(marksByThousand[0], 0);
    EXPECT_NEAR(marksByThousand[4], 4000 * 0.125, 60);
    EXPECT_NEAR(marksByThousand[8], 8000 * 0.25, 120);
    EXPECT_NEAR(marksByThousand[9] - marksByThousand[8], 1000, 2);
    EXPECT_EQ(traced, a->GetMarks());

    // What the user has set wins over a suggestion.
    a->SetAttribute("EcnThreshold", UintegerValue(30'000));
    EXPECT_EQ(a->GetMarking().minBytes, 30'000);
    EXPECT_EQ(a->GetMarking().maxBytes, 9000 * FULL_FRAME);
    SetDefault("EthernetPort::EcnThreshold", "2000");
    SetDefault("EthernetPort::EcnMaxThreshold", "1000");
    EXPECT_INPUT_ERROR(TryToCreate<EthernetPort>(), "is below network.ecn_threshold");
}

void
QueuesShareABufferByDynamicThresholds(Case& test)
{
    // Each of N full queues holds alpha B / (1 + N alpha).
    SetDefault("PacketSwitch::SharedBuffer", "1MB");
    SetDefault("PacketSwitch::SharedBufferAlpha", "2");
    const Star star(6);
    for (const uint32_t sender : {2, 3, 4, 5})
    {
        SendAt(star.hosts[sender], sender % 2, 0, 1000);
    }
    Simulator::Run();
    for (const uint32_t port : {0, 1})
    {
        EXPECT_NEAR(star.hub->GetPort(port)->GetPeakQueuedBytes(), 2e6 / 5, 2 * FULL_FRAME);
        EXPECT_EQ(star.hub->GetPort(port)->GetDrops()[DropCause::QUEUE] +
                      star.hosts[port]->GetFramesDelivered(),
                  2000);
    }
}

/// Flow control on all that some host is joined to, with priority 3 lossless.
std::unique_ptr<FlowControlDomain>
UseFlowControl(const Ptr<EthernetPort>& host, const FlowControlSettings& settings = {})
{
    auto domain =
        std::make_unique<FlowControlDomain>(EthernetPort::FindAll(host->GetNode()), settings);
    domain->AddLossless(3);
    return domain;
}

void
PausesHoldEachIngressAtItsThreshold(Case& test)
{
    SetDefault("PacketSwitch::SharedBuffer", "1MB");
    const Star star(5);
    const auto domain = UseFlowControl(star.hosts[0]);
    std::vector<uint8_t> states;
    star.hosts[1]->TraceConnectWithoutContext("Pause", Callback<void, uint8_t>([&](uint8_t paused) {
                                                  states.push_back(paused);
                                              }));
    for (const uint32_t sender : {1, 2, 3, 4})
    {
        SendAt(star.hosts[sender], 0, 3, 500);
    }
    Simulator::Run();
    const auto headroom = static_cast<double>(domain->GetHeadroomNeeded());
    const double share = (1e6 - 5 * headroom) / 8 / (1 + 4.0 / 8);
    const auto peak = static_cast<double>(star.hub->GetPort(0)->GetPeakQueuedBytes());
    EXPECT(peak > 4 * (share - FULL_FRAME) && peak < 4 * (share + headroom));
    EXPECT_EQ(star.hosts[0]->GetFramesDelivered(), 2000);
    EXPECT(states.size() > 2 && states.front() == 1 << 3 && states.back() == 0);
}

void
APauseLastsOnlyWhileItIsRenewed(Case& test)
{
    SetDefault("PacketSwitch::SharedBuffer", "100KB");
    const Star star(2);
    const auto domain = UseFlowControl(star.hosts[0]);
    std::vector<Time> changes;
    star.hosts[1]->TraceConnectWithoutContext("Pause", Callback<void, uint8_t>([&](uint8_t) {
                                                  changes.push_back(Now());
                                              }));
    Time lastRenewal;
    star.hosts[1]->TraceConnectWithoutContext(
        "PhyRxEnd",
        Callback<void, Ptr<const Packet>>([&](auto) { lastRenewal = Now(); }));
    star.hub->GetPort(0)->SetHeld(true);
    SendAt(star.hosts[1], 0, 3, 100);
    Simulator::Schedule(MilliSeconds(20), [&] {
        star.hosts[1]->SetReceiveErrorModel(
            CreateObjectWithAttributes<RateErrorModel>("ErrorRate", StringValue("1")));
    });
    Simulator::Stop(MilliSeconds(30));
    Simulator::Run();
    EXPECT_EQ(changes.size(), 2);
    EXPECT(lastRenewal > MilliSeconds(18));
    // 65,535 quanta of 512 bits at 10 Gb/s.
    EXPECT_EQ(changes.back() - lastRenewal, PicoSeconds(65535LL * 512 * 100));
    EXPECT(star.hub->GetPort(0)->GetDrops()[DropCause::QUEUE] > 0);
}

/// Three switches in a ring, each with a host that sends two links clockwise.
struct PausedRing
{
    std::vector<Ptr<PacketSwitch>> switches;
    std::vector<Ptr<EthernetPort>> hosts;
    std::unique_ptr<FlowControlDomain> domain;
    std::vector<const EthernetPort*> cycle;

    explicit PausedRing(Time watchdog)
    {
        SetDefault("PacketSwitch::SharedBuffer", "200KB");
        for (uint32_t at = 0; at < 3; ++at)
        {
            switches.push_back(MakeSwitch());
            hosts.push_back(AddHost(switches[at], at));
            AddSwitchPort(switches[at]);
            AddSwitchPort(switches[at]);
            switches[at]->GetRouteTable().Add(0, 3, {1});
        }
        for (uint32_t at = 0; at < 3; ++at)
        {
            JoinPorts(switches[at]->GetPort(1), switches[(at + 1) % 3]->GetPort(2));
        }
        domain = UseFlowControl(hosts[0], {0.125, std::nullopt, watchdog});
        domain->SetDeadlockHandler([this](const auto& found, uint8_t) {
            cycle = found;
            Simulator::Stop();
        });
        for (uint32_t at = 0; at < 3; ++at)
        {
            SendAt(hosts[at], (at + 2) % 3, 3, 300);
        }
        Simulator::Stop(Seconds(1));
        Simulator::Run();
    }
};

void
ADeadlockIsFoundWithItsCycle(Case& test)
{
    const PausedRing ring({});
    EXPECT_EQ(ring.cycle.size(), 3);
    for (size_t step = 0; step < ring.cycle.size(); ++step)
    {
        EXPECT(ring.cycle[step]->GetPeer()->GetSwitch() == ring.cycle[(step + 1) % 3]->GetSwitch());
    }
    EXPECT(Now() < MilliSeconds(5));
}

void
TheWatchdogBreaksADeadlock(Case& test)
{
    const PausedRing ring(MilliSeconds(10));
    DropCounts drops;
    uint64_t delivered = 0;
    for (const auto& port : EthernetPort::FindAll(ring.hosts[0]->GetNode()))
    {
        drops += port->GetDrops();
        delivered += port->GetFramesDelivered();
    }
    EXPECT(ring.cycle.empty());
    EXPECT(drops[DropCause::WATCHDOG] > 0);
    EXPECT_EQ(drops[DropCause::WATCHDOG] + delivered, 900);
}

void
AQueueDiscHoldsASwitchsQueue(Case& test)
{
    const Star star(3);
    const auto port = star.hub->GetPort(0);
    port->SupportQueueDiscs();
    TrafficControlHelper control;
    control.SetRootQueueDisc("ns3::FifoQueueDisc", "MaxSize", StringValue("10p"));
    const auto disc = control.Install(port).Get(0);
    std::vector<Time> arrivals;
    RecordArrivals(star.hosts[0], arrivals);
    uint64_t traced = 0;
    CountPackets(port, "MacTxDrop", traced);
    SendAt(star.hosts[1], 0, 0, 100);
    SendAt(star.hosts[2], 0, 0, 100);
    Simulator::Run();
    // The port is never idle, and when the senders stop ten frames wait in the disc and one behind
    // it.
    EXPECT_NEAR(arrivals.size(), 111, 1);
    EXPECT_EQ(arrivals.back() - arrivals.front(),
              PicoSeconds(FULL_FRAME_PS * (arrivals.size() - 1)));
    EXPECT_EQ(disc->GetStats().nTotalDroppedPackets, 200 - arrivals.size());
    EXPECT_EQ(port->GetDrops()[DropCause::QUEUE_DISC], 200 - arrivals.size());
    EXPECT_EQ(traced, 200 - arrivals.size());
}

void
TracesShowEveryFrameAndChangeNothing(Case& test)
{
    SetDefault("EthernetPort::QueueSize", std::to_string(20 * FULL_FRAME));
    std::map<std::string, uint64_t> counts;
    std::vector<uint32_t> lengths{0};
    const auto run = [&](bool isTraced) {
        const Star star(3);
        const auto port = star.hub->GetPort(0);
        const auto errors = CreateObject<ReceiveListErrorModel>();
        errors->SetList({3, 4});
        star.hub->GetPort(1)->SetAttribute("ReceiveErrorModel", PointerValue(errors));
        if (isTraced)
        {
            for (const auto* name : {"Enqueue",
                                     "Dequeue",
                                     "PhyTxBegin",
                                     "PhyTxEnd",
                                     "MacTxDrop",
                                     "Sniffer",
                                     "PromiscSniffer"})
            {
                CountPackets(port, name, counts[name]);
            }
            CountPackets(star.hosts[1], "MacTx", counts["MacTx"]);
            CountPackets(star.hub->GetPort(1), "PhyRxEnd", counts["PhyRxEnd"]);
            CountPackets(star.hub->GetPort(1), "PhyRxDrop", counts["PhyRxDrop"]);
            star.hub->GetPort(2)->TraceConnectWithoutContext(
                "Drop",
                Callback<void, Ptr<const Packet>, const char*>(
                    [&](auto, auto cause) { ++counts[cause]; }));
            port->TraceConnectWithoutContext(
                "BytesInQueue",
                Callback<void, uint32_t, uint32_t>([&](uint32_t from, uint32_t to) {
                    EXPECT_EQ(from, lengths.back());
                    lengths.push_back(to);
                }));
        }
        std::vector<Time> arrivals;
        RecordArrivals(star.hosts[0], arrivals);
        SendAt(star.hosts[1], 0, 0, 50);
        SendAt(star.hosts[2], 0, 0, 50);
        SendAt(star.hosts[2], 99, 0, 1);
        Simulator::Run();
        Simulator::Destroy();
        return arrivals;
    };
    const auto arrivals = run(true);
    EXPECT(arrivals == run(false));
    for (const auto* name :
         {"Enqueue", "Dequeue", "PhyTxBegin", "PhyTxEnd", "Sniffer", "PromiscSniffer"})
    {
        EXPECT_EQ(counts[name], arrivals.size());
    }
    EXPECT_EQ(counts["MacTx"], 50);
    EXPECT_EQ(counts["PhyRxEnd"], 48);
    EXPECT_EQ(counts["PhyRxDrop"], 2);
    EXPECT_EQ(counts["no_route"], 1);
    EXPECT_EQ(counts["MacTxDrop"], 98 - arrivals.size());
    EXPECT_EQ(std::ranges::max(lengths), 20 * FULL_FRAME);
    EXPECT_EQ(lengths.back(), 0);
}

void
CapturesHaveNanosecondStamps(Case& test)
{
    const auto path =
        std::filesystem::temp_directory_path() / ("photonic-" + std::to_string(getpid()) + ".pcap");
    {
        const Star star(2);
        star.hosts[1]->EnablePcap(path);
        SendAt(star.hosts[1], 0, 0, 2);
        Simulator::Run();
        Simulator::Destroy();
    }
    std::ifstream file(path, std::ios::binary);
    const auto read = [&file](std::streamoff offset) {
        uint32_t word = 0;
        file.seekg(offset).read(reinterpret_cast<char*>(&word), sizeof(word));
        return word;
    };
    EXPECT_EQ(read(0), 0xa1b23c4d);
    EXPECT_EQ(read(24 + 16 + 1514 + 4), FULL_FRAME_PS / 1000);
    std::filesystem::remove(path);
}

Ptr<EthernetPort>
AddStation(const Ptr<Node>& node)
{
    const auto port = CreateObject<EthernetPort>();
    port->EnableArp();
    node->AddDevice(port);
    return port;
}

void
StationsHaveAnyAddressesAndRouters(Case& test)
{
    // Nodes 0 and 1 share a switch with the router, node 2, which has a fibre to node 3.
    const NodeContainer nodes(4);
    const auto hub = MakeSwitch();
    NetDeviceContainer switched;
    for (uint32_t node = 0; node < 3; ++node)
    {
        const auto station = AddStation(nodes.Get(node));
        JoinPorts(station, AddSwitchPort(hub));
        switched.Add(station);
    }
    const auto near = AddStation(nodes.Get(2));
    const auto far = AddStation(nodes.Get(3));
    JoinPorts(near, far);
    InternetStackHelper().Install(nodes);
    Ipv4AddressHelper("192.168.7.0", "255.255.255.0").Assign(switched);
    const auto beyond =
        Ipv4AddressHelper("172.16.0.0", "255.255.255.252")
            .Assign(NetDeviceContainer(NetDeviceContainer(near), NetDeviceContainer(far)));
    const auto six = Ipv6AddressHelper("2001:db8::", Ipv6Prefix(64)).Assign(switched);
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();

    uint32_t received = 0;
    const auto exchange = [&](uint32_t node, const Address& local, const Address& remote) {
        const auto sink = Socket::CreateSocket(nodes.Get(node), UdpSocketFactory::GetTypeId());
        sink->Bind(local);
        sink->SetRecvCallback(Callback<void, Ptr<Socket>>(
            [&](auto socket) { received += socket->Recv()->GetSize(); }));
        const auto source = Socket::CreateSocket(nodes.Get(0), UdpSocketFactory::GetTypeId());
        Simulator::Schedule(Seconds(2),
                            [=] { source->SendTo(Create<Packet>(100 * node), 0, remote); });
    };
    exchange(3,
             InetSocketAddress(Ipv4Address::GetAny(), 9),
             InetSocketAddress(beyond.GetAddress(1), 9));
    exchange(1,
             Inet6SocketAddress(Ipv6Address::GetAny(), 9),
             Inet6SocketAddress(six.GetAddress(1, 1), 9));
    Simulator::Stop(Seconds(3));
    Simulator::Run();
    EXPECT_EQ(received, 400);
}

const Suite g_port(
    "photonic-port",
    {{"higher priorities go first", HigherPrioritiesGoFirst},
     {"weights share a port", WeightsShareAPort},
     {"the ramp marks in proportion", TheRampMarksInProportion},
     {"queues share a buffer by dynamic thresholds", QueuesShareABufferByDynamicThresholds},
     {"pauses hold each ingress at its threshold", PausesHoldEachIngressAtItsThreshold},
     {"a pause lasts only while it is renewed", APauseLastsOnlyWhileItIsRenewed},
     {"a deadlock is found with its cycle", ADeadlockIsFoundWithItsCycle},
     {"the watchdog breaks a deadlock", TheWatchdogBreaksADeadlock},
     {"a queue disc holds a switch's queue", AQueueDiscHoldsASwitchsQueue},
     {"traces show every frame and change nothing", TracesShowEveryFrameAndChangeNothing},
     {"captures have nanosecond stamps", CapturesHaveNanosecondStamps},
     {"stations have any addresses and routers", StationsHaveAnyAddressesAndRouters}});

} // namespace

} // namespace ns3::photonic
