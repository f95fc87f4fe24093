// SPDX-License-Identifier: GPL-2.0-only

// Cases of the AWGR network whose answers can be worked out by hand.

#include "photonic-awgr-test-network.h"

#include "ns3/inet-socket-address.h"
#include "ns3/photonic-awgr-net-device.h"
#include "ns3/socket.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/udp-socket-factory.h"

#include <set>

namespace ns3::photonic
{

namespace
{

using Network = AwgrTestNetwork;
using Nodes = std::vector<uint32_t>;

constexpr int64_t NS = 1000;
constexpr int64_t BYTE = 25; // at 320 Gb/s
constexpr int64_t PACKET = 4096 * BYTE;

/// The switches of a mesh or torus that a segment enters, by the numbers of their hosts.
Nodes
GetSwitches(const AwgrSegment& segment, uint32_t hosts)
{
    Nodes switches;
    for (const auto& hop : segment.hops)
    {
        if (hop.target >= hosts)
        {
            switches.push_back(hop.target - hosts);
        }
    }
    return switches;
}

std::vector<AwgrSegment>
GetSegments(const Network& network, uint64_t id)
{
    auto segments = network.segments;
    std::erase_if(segments, [id](const auto& segment) { return segment.tag != id; });
    return segments;
}

void
GratingIsCyclic(Case& test)
{
    const Awgr grating(7);
    for (uint32_t output = 0; output < 7; ++output)
    {
        std::set<uint32_t> wavelengths;
        for (uint32_t input = 0; input < 7; ++input)
        {
            for (uint32_t channel = 0; channel < 5; ++channel)
            {
                const uint32_t wavelength = grating.GetWavelength(input, output, channel);
                EXPECT_EQ(grating.GetOutput(input, wavelength), output);
                EXPECT_EQ(grating.GetOutput(input, wavelength + 1), (output + 1) % 7);
                wavelengths.insert(wavelength);
            }
        }
        EXPECT_EQ(wavelengths.size(), 35);
    }
}

void
UncontendedTime(Case& test)
{
    struct Trip
    {
        const char* topology;
        Network::Attributes attributes;
        uint32_t destination;
        int64_t links;
    };

    for (auto [topology, attributes, destination, links] :
         {Trip{"awgr-torus", {{"Dimensions", "12,12,12"}}, 6 + 12 * 11 + 144 * 3, 2 + 6 + 1 + 3},
          Trip{"awgr-torus", {{"Dimensions", "5,1,3"}, {"Wrap", "false"}}, 14, 2 + 4 + 2},
          Trip{"awgr-torus", {{"Dimensions", "2"}}, 1, 3},
          Trip{"awgr-tree", {}, 3, 2},
          Trip{"awgr-tree", {}, 15, 4},
          Trip{"awgr-tree", {}, 16, 6}})
    {
        for (const auto& [switching, bytes] :
             {std::pair{"circuit", 524'288}, {"packet", 4096}, {"segment", 100}, {"segment", 0}})
        {
            attributes["Switching"] = switching;
            attributes["Cycle"] = "3ns";
            Network network(topology, attributes);
            network.Send(0, destination, bytes, PicoSeconds(777));
            Network::Run();
            EXPECT_EQ(network.delivered.at(0), 777 + 2 * links * 3 * NS + bytes * BYTE);
            EXPECT_EQ(Simulator::Now().GetPicoSeconds(), network.delivered.at(0));
            EXPECT_EQ(network.progress, bytes);
        }
    }
}

void
DelaysAddUp(Case& test)
{
    Network network("awgr-tree",
                    {{"Levels", "2"},
                     {"Arity", "2"},
                     {"LinkDelay", "10ns"},
                     {"ConversionDelay", "7ps"},
                     {"TuningDelay", "500ns"}});
    network.Send(0, 1, 4096);
    network.Send(0, 1, 4096, MicroSeconds(10));
    Network::Run();
    const int64_t setUp = 2 * 2 * 11 * NS;
    const int64_t flight = 2 * 10 * NS + 7;
    // The converter starts to tune 11 ns before the host hears, and the light takes 10 ns to it.
    EXPECT_EQ(network.sent.at(0), setUp + (500 - 21) * NS + PACKET);
    EXPECT_EQ(network.delivered.at(0), network.sent.at(0) + flight);
    // The second packet finds it on the right wavelength.
    EXPECT_EQ(network.delivered.at(1), 10'000 * NS + setUp + PACKET + flight);
    EXPECT_EQ(network.GetFigure("converter_retunings"), 1);
}

void
HostRules(Case& test)
{
    const int64_t setUp = 4 * NS;
    const auto timeOf = [](const Network::Attributes& attributes) {
        Network network("awgr-tree", attributes);
        network.Send(0, 1, 3 * 4096);
        network.Send(0, 2, 4096);
        Network::Run();
        return network.delivered.at(1);
    };
    EXPECT_EQ(timeOf({}), 4 * setUp + PACKET);
    EXPECT_EQ(timeOf({{"Reservations", "5"}}), setUp + PACKET);
    EXPECT_EQ(timeOf({{"Transfers", "1"}}), 4 * (setUp + PACKET));
    EXPECT_EQ(timeOf({{"Reservations", "5"}, {"OneMessageAtATime", "true"}}), 2 * (setUp + PACKET));
    EXPECT_EQ(timeOf({{"Switching", "circuit"}, {"OneMessageAtATime", "true"}}),
              2 * setUp + 4 * PACKET);
}

/// Figure 1 of the paper: a circuit from 0 to 15 takes the channels that others have left free.
void
Figure1(Case& test)
{
    for (const uint32_t taken : {4, 5})
    {
        Network network("awgr-torus",
                        {{"Dimensions", "4,4"},
                         {"Wrap", "false"},
                         {"Switching", "circuit"},
                         {"Reservations", "5"}});
        network.RecordSegments();
        for (uint32_t count = 0; count < taken; ++count)
        {
            network.Send(7, 11, 100'000);
        }
        network.Send(1, 2, 100'000);
        const auto id = network.Send(0, 15, 4096, NanoSeconds(100));
        Network::Run();
        const auto segments = GetSegments(network, id);
        EXPECT_EQ(segments.size(), 1);
        EXPECT((GetSwitches(segments[0], 16) == Nodes{0, 1, 2, 3, 7, 11, 15}));
        if (taken == 4)
        {
            Nodes channels;
            for (const auto& hop : segments[0].hops)
            {
                channels.push_back(hop.channel);
            }
            EXPECT((channels == Nodes{0, 0, 1, 0, 0, 4, 0, 0}));
            EXPECT_EQ(network.delivered.at(id), (100 + 2 * 8) * NS + PACKET);
            EXPECT_EQ(network.GetFigure("failed_reservations"), 0);
        }
        else
        {
            // One full link stops it. An attempt takes 10 ns to fail and waits up to 20 ns.
            const int64_t late = network.delivered.at(id) - network.delivered.at(0) - PACKET;
            EXPECT(late >= 11 * NS && late <= 41 * NS);
            EXPECT_NEAR(network.GetFigure("failed_reservations"), 2400 / 20.0, 12);
        }
    }
}

/// Figure 3: the link from 11 and the buffer there are full, so the segment ends at 3.
void
Figure3(Case& test)
{
    Network network("awgr-torus",
                    {{"Dimensions", "4,4"},
                     {"Wrap", "false"},
                     {"BufferEvery", "2"},
                     {"BufferOffset", "1"},
                     {"PacketSize", "100KB"},
                     {"Buffer", "100KB"},
                     {"Reservations", "5"}});
    network.RecordSegments();
    network.Send(11, 15, 500'000);
    const auto filler = network.Send(10, 15, 100'000, NanoSeconds(10));
    const auto id = network.Send(0, 15, 4096, NanoSeconds(100));

    // The refusal frees a link as it leaves 11 at 106 ns, and another as it leaves 7.
    std::vector<uint64_t> taken;
    for (const int64_t time : {105, 106, 107})
    {
        Simulator::Schedule(NanoSeconds(time), [&] {
            taken.push_back(
                network.GetEngine().GetChannels().CountTaken(Simulator::Now().GetTimeStep()));
        });
    }
    Network::Run();
    const uint64_t others = 5 * 3 + 2;
    EXPECT((taken == std::vector<uint64_t>{others + 6, others + 5, others + 4}));
    EXPECT((GetSwitches(GetSegments(network, filler)[0], 16) == Nodes{10, 11}));

    const auto segments = GetSegments(network, id);
    EXPECT_EQ(segments.size(), 2);
    EXPECT((GetSwitches(segments[0], 16) == Nodes{0, 1, 2, 3}));
    EXPECT_EQ(segments[0].begin, NanoSeconds(100 + 2 * 6));
    EXPECT_EQ(network.sent.at(id), (100 + 2 * 6) * NS + PACKET);
    EXPECT_EQ(segments[1].origin, 16 + 3);
    EXPECT((GetSwitches(segments[1], 16) == Nodes{7, 11, 15}));
    EXPECT_EQ(segments[1].arrival.GetPicoSeconds(), network.delivered.at(id));
}

/// One packet is stored once, on a line of three switches with one channel.
void
FiguresOfOneStore(Case& test)
{
    Network network("awgr-torus",
                    {{"Dimensions", "3"},
                     {"Wrap", "false"},
                     {"Channels", "1"},
                     {"BufferEvery", "3"},
                     {"BufferOffset", "1"},
                     {"Buffer", "8KiB"},
                     {"BufferChannels", "1"},
                     {"BufferDelay", "2ns"}});
    network.Send(1, 2, 4096);
    network.Send(0, 2, 4096);
    Network::Run();
    // The second is refused at 2 ns, and has sat out the buffer's 2 ns just as the first frees the
    // link.
    const double first = 6 * NS + PACKET;
    const double end = first + 4 * NS + PACKET;
    EXPECT_EQ(network.delivered.at(0), first);
    EXPECT_EQ(network.delivered.at(1), end);
    const auto expectFigure = [&](const char* key, double value) {
        test.ExpectNear(network.GetFigure(key), value, 1e-9 * value, key, __FILE__, __LINE__);
    };
    expectFigure("data_utilization", 3 * PACKET / (4 * end));
    expectFigure("reserved_utilization", ((end - NS) + (3 * NS + PACKET)) / (4 * end));
    expectFigure("buffer_utilization", (end - 2 * NS) / (2 * end));
    expectFigure("never_stored_share", 0.5);
    expectFigure("times_stored_mean", 0.5);
    expectFigure("mean_switch_hops", 2.5);
    expectFigure("packet_buffer_time_mean_s", 6e-9 / 2);
    expectFigure("packet_network_time_mean_s", (first + end - 6 * NS) * 1e-12 / 2);
    expectFigure("segments", 3);

    // Four lasers; seven inputs from links and one from the buffer; three control planes.
    const auto power = network.helper->GetPowerUse(Simulator::Now());
    EXPECT_NEAR(power.staticWatts, 4 * 0.5 + 8 * 1.0 + 0.1 / 128 + 3 * 5.0, 1e-9);
    // Three segments, one store, and five converters tuned: the one at switch 2 serves twice.
    EXPECT_NEAR(power.dynamicJoules * 1e12, 32768 * (3 * 5 + 1) + 5 * 100, 1e-3);
}

void
DeliveryStartsTheNext(Case& test)
{
    Network network("awgr-torus", {});
    network.onDelivered = [&](uint64_t id) {
        if (id < 99)
        {
            network.Send(network.transfers[id].destination, network.transfers[id].source, 64);
        }
    };
    network.Send(0, 21, 64);
    Network::Run();
    EXPECT_EQ(network.delivered.at(99), 100 * (2 * 5 * NS + 64 * BYTE));
}

void
HopsCostNoEvents(Case& test)
{
    Network network("awgr-torus", {{"Switching", "packet"}});
    for (uint32_t host = 1; host < 64; ++host)
    {
        network.Send(host, 0, 20 * 4096);
    }
    Network::Run();
    EXPECT(network.GetFigure("failed_reservations") > 20'000);
    EXPECT(Simulator::GetEventCount() < 1000);
}

/// Neighbours on a ring each hold the link that the one before needs, and retry in step.
void
SymmetryIsBroken(Case& test)
{
    for (const char* cycle : {"1ns", "0ns"})
    {
        Network network("awgr-torus",
                        {{"Dimensions", "5"},
                         {"Channels", "1"},
                         {"Switching", "packet"},
                         {"Cycle", cycle},
                         {"Retry", "fixed"},
                         {"RetryDelay", "0ns"}});
        for (uint32_t host = 0; host < 5; ++host)
        {
            network.Send(host, (host + 2) % 5, 4096);
        }
        Simulator::Stop(MicroSeconds(2));
        Network::Run();
        EXPECT_EQ(network.delivered.size(), 5);
        EXPECT(cycle[0] == '0' || network.GetFigure("livelock_backoffs") > 0);
    }
}

void
RetryRules(Case& test)
{
    FastRandom random;
    const auto meanWait = [&](const char* name, uint32_t failures) {
        const auto rule = CreateComponent<AwgrRetry>(name);
        double sum = 0;
        for (int count = 0; count < 10'000; ++count)
        {
            sum += rule->GetWait(failures, 1000, random);
        }
        return sum / 10'000;
    };
    EXPECT_EQ(meanWait("fixed", 9), 1000);
    EXPECT_NEAR(meanWait("random", 9), 500, 15);
    EXPECT_NEAR(meanWait("exponential", 3), 2000, 60);
    EXPECT_NEAR(meanWait("exponential", 99), 32'000, 1000);
}

void
FramesOvertake(Case& test)
{
    Network network("awgr-torus", {});
    const auto sender = network.helper->GetHostDevice(0);
    std::vector<std::pair<uint32_t, int64_t>> arrivals;
    network.helper->GetHostDevice(1)->TraceConnectWithoutContext(
        "MacRx",
        Callback<void, Ptr<const Packet>>([&](Ptr<const Packet> packet) {
            arrivals.emplace_back(packet->GetSize(), Simulator::Now().GetPicoSeconds());
        }));
    std::vector<int64_t> starts;
    sender->TraceConnectWithoutContext("Sniffer",
                                       Callback<void, Ptr<const Packet>>([&](Ptr<const Packet>) {
                                           starts.push_back(Simulator::Now().GetPicoSeconds());
                                       }));
    constexpr uint16_t EXPERIMENTAL = 0x88b5;
    EXPECT(sender->Send(Create<Packet>(1500), GetHostMac(1), EXPERIMENTAL));
    EXPECT(sender->Send(Create<Packet>(10), GetHostMac(1), EXPERIMENTAL));
    EXPECT(!sender->Send(Create<Packet>(10), GetHostMac(64), EXPERIMENTAL));
    Network::Run();
    EXPECT((starts == std::vector{6 * NS, 12 * NS}));
    EXPECT(
        (arrivals == decltype(arrivals){{10, 12 * NS + 84 * BYTE}, {1500, 6 * NS + 1538 * BYTE}}));
    EXPECT_EQ(network.GetFigure("reordered_share"), 0.5);
    EXPECT_EQ(network.helper->GetDrops()[DropCause::NO_ROUTE], 1);
    EXPECT_EQ(network.progress, 0);
}

void
FullQueueDropsOrHoldsBack(Case& test)
{
    for (const bool hasQueueDisc : {false, true})
    {
        Config::SetDefault("ns3::photonic::AwgrNetDevice::HostQueueSize", StringValue("10KB"));
        Network network("awgr-tree", {{"Arity", "2"}});
        network.helper->InstallInternet();
        if (hasQueueDisc)
        {
            TrafficControlHelper control;
            control.SetRootQueueDisc("ns3::FifoQueueDisc");
            control.Install(network.helper->GetHostDevice(0));
        }
        const auto& hosts = network.helper->GetHosts();
        const auto sink = Socket::CreateSocket(hosts.Get(7), UdpSocketFactory::GetTypeId());
        sink->Bind(InetSocketAddress(Ipv4Address::GetAny(), 9));
        const auto socket = Socket::CreateSocket(hosts.Get(0), UdpSocketFactory::GetTypeId());
        Simulator::ScheduleWithContext(hosts.Get(0)->GetId(), NanoSeconds(1), [&] {
            for (int count = 0; count < 30; ++count)
            {
                socket->SendTo(Create<Packet>(954), 0, InetSocketAddress(GetHostAddress(7), 9));
            }
        });
        Network::Run();
        EXPECT_EQ(sink->GetRxAvailable(), (hasQueueDisc ? 30 : 10) * 954);
        EXPECT_EQ(network.helper->GetDrops()[DropCause::QUEUE], hasQueueDisc ? 0 : 20);
    }
}

void
RefusesBadInput(Case& test)
{
    const auto check = [](const char* topology, const Network::Attributes& attributes) {
        Network::Configure(topology, attributes)->GetShape();
    };
    EXPECT_INPUT_ERROR(check("awgr-tree", {{"Buffer", "4KB"}}),
                       "network.buffer: 4000 bytes is smaller");
    EXPECT_INPUT_ERROR(check("awgr-tree", {{"BufferLevels", "4"}}), "network.buffer_levels");
    EXPECT_INPUT_ERROR(check("awgr-tree", {{"Arity", "1000"}}), "the limit is");
    EXPECT_INPUT_ERROR(check("awgr-tree", {{"ChannelRate", "0bps"}}), "network.channel_rate");
    EXPECT_INPUT_ERROR(check("awgr-torus", {{"Dimensions", "4,0,4"}}), "dimension 2 is empty");
    EXPECT_INPUT_ERROR(check("awgr-torus", {{"Dimensions", ""}}), "has 0 sizes");
    EXPECT_INPUT_ERROR(check("awgr-torus", {{"Dimensions", "1,1"}}), "at least 2");
    EXPECT_INPUT_ERROR(check("awgr-torus", {{"BufferOffset", "4"}}), "network.buffer_offset");
    check("awgr-tree", {{"Buffer", "0"}, {"Switching", "packet"}});

    Network network("awgr-tree", {{"Switching", "circuit"}});
    network.Send(0, 1, uint64_t{1} << 62);
    EXPECT_EQ(network.faults, 1);
}

const Suite g_awgr("photonic-awgr",
                   {{"the grating is cyclic", GratingIsCyclic},
                    {"an uncontended transfer takes its closed form", UncontendedTime},
                    {"link, conversion and tuning delays add up", DelaysAddUp},
                    {"hosts keep their limits", HostRules},
                    {"figure 1 of the paper", Figure1},
                    {"figure 3 of the paper", Figure3},
                    {"the figures of one stored packet", FiguresOfOneStore},
                    {"a delivery starts the next transfer at once", DeliveryStartsTheNext},
                    {"hops and retries are no ns-3 events", HopsCostNoEvents},
                    {"a symmetric livelock is broken", SymmetryIsBroken},
                    {"retry rules wait as they say", RetryRules},
                    {"frames overtake, and that is counted", FramesOvertake},
                    {"a full queue drops or holds back", FullQueueDropsOrHoldsBack},
                    {"refuses bad input", RefusesBadInput}});

} // namespace

} // namespace ns3::photonic
