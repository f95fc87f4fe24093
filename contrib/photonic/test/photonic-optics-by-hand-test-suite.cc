// SPDX-License-Identifier: GPL-2.0-only

// Devices on a user's own nodes, and AWGR networks that are joined by hand.

#include "photonic-awgr-test-network.h"

#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/photonic-awgr-device-helper.h"
#include "ns3/photonic-awgr-graph-helper.h"
#include "ns3/photonic-benes-device-helper.h"
#include "ns3/photonic-benes-net-device.h"
#include "ns3/photonic-fibre-helper.h"
#include "ns3/udp-socket-factory.h"

namespace ns3::photonic
{

namespace
{

constexpr uint16_t UDP_PORT = 9;

/// @return how many of five datagrams, one every 100 ms, get from one node to an address of another
uint32_t
CountDatagrams(Ptr<Node> from, Ptr<Node> to, const Address& address)
{
    const auto sender = Socket::CreateSocket(from, UdpSocketFactory::GetTypeId());
    const auto receiver = Socket::CreateSocket(to, UdpSocketFactory::GetTypeId());
    receiver->Bind(address);
    for (int count = 0; count < 5; ++count)
    {
        // IPv6 first makes sure that its addresses are unique.
        Simulator::Schedule(MilliSeconds(3000 + 100 * count),
                            [=] { sender->SendTo(Create<Packet>(100), 0, address); });
    }
    Simulator::Stop(Seconds(4));
    Simulator::Run();
    const uint32_t arrived = receiver->GetRxAvailable() / 100;
    receiver->Close();
    return arrived;
}

void
HelpersTakeAnyAddresses(Case& test)
{
    const auto torus = [] {
        return AwgrTestNetwork::Configure("awgr-torus", {{"Dimensions", "2,2"}});
    };
    using Installer = std::function<NetDeviceContainer(const NodeContainer&)>;
    for (const Installer& install : std::vector<Installer>{
             [](auto& nodes) { return FibreHelper().Install(nodes.Get(0), nodes.Get(3)); },
             [](auto& nodes) { return BenesDeviceHelper().Install(nodes); },
             [&](auto& nodes) { return AwgrDeviceHelper(torus()).Install(nodes); }})
    {
        const NodeContainer nodes(4);
        InternetStackHelper().Install(nodes);
        const auto devices = install(nodes);
        const uint32_t last = devices.GetN() - 1;
        const InetSocketAddress four(
            Ipv4AddressHelper("172.16.5.0", "255.255.255.0").Assign(devices).GetAddress(last),
            UDP_PORT);
        const Inet6SocketAddress six(
            Ipv6AddressHelper("2001:db8::", Ipv6Prefix(64)).Assign(devices).GetAddress(last, 1),
            UDP_PORT);
        EXPECT_EQ(CountDatagrams(nodes.Get(0), nodes.Get(3), four), 5);
        EXPECT_EQ(CountDatagrams(nodes.Get(0), nodes.Get(3), six), 5);

        const auto errors =
            CreateObjectWithAttributes<RateErrorModel>("ErrorRate", StringValue("1"));
        devices.Get(last)->SetAttribute("ReceiveErrorModel", PointerValue(errors));
        EXPECT_EQ(CountDatagrams(nodes.Get(0), nodes.Get(3), four), 0);
        EXPECT(StaticCast<EthernetDevice>(devices.Get(last))->GetDrops()[DropCause::CORRUPTION] >=
               5);
        Simulator::Destroy();
    }
    EXPECT_INPUT_ERROR(FibreHelper().Install(NodeContainer(3)), "joins 2 nodes, not 3");
    EXPECT_INPUT_ERROR(FibreHelper().SetChannelAttribute("Dealy", StringValue("1us")), "Dealy");
    EXPECT_INPUT_ERROR(BenesDeviceHelper().Install(NodeContainer(17)), "16 free ports for 17");
    EXPECT_INPUT_ERROR(AwgrDeviceHelper(torus()).Install(NodeContainer(3)), "4");
}

void
AttachFollowsTheAddresses(Case& test)
{
    for (const auto& [subnet, hasUplink] :
         {std::pair{"10.0.1.0", false}, {"192.168.7.0", false}, {"10.0.2.0", true}})
    {
        const NodeContainer nodes(4);
        InternetStackHelper().Install(nodes);
        const auto channel = CreateObject<BenesChannel>();
        NetDeviceContainer devices;
        for (uint32_t port = 0; port < nodes.GetN(); ++port)
        {
            const auto device = CreateObject<BenesNetDevice>();
            nodes.Get(port)->AddDevice(device);
            channel->Attach(device);
            devices.Add(device);
            EXPECT_INPUT_ERROR(channel->Attach(device), "attached twice");
        }
        channel->SetUplinks(hasUplink ? std::vector{3U} : std::vector<uint32_t>());
        const auto interfaces = Ipv4AddressHelper(subnet, "255.255.255.0").Assign(devices);
        const InetSocketAddress address(interfaces.GetAddress(2), UDP_PORT);
        EXPECT_EQ(CountDatagrams(nodes.Get(0), nodes.Get(2), address), 5);
        Simulator::Destroy();
    }
}

/// @return switches that are not joined yet
std::vector<Ptr<BufferedAwgr>>
MakeSwitches(uint32_t count, const std::function<bool(uint32_t)>& hasBuffer)
{
    std::vector<Ptr<BufferedAwgr>> switches;
    for (uint32_t index = 0; index < count; ++index)
    {
        const StringValue buffer(hasBuffer(index) ? "auto" : "0");
        switches.push_back(CreateObjectWithAttributes<BufferedAwgr>("Buffer", buffer));
    }
    return switches;
}

/// Send random messages, with few channels and converters that take time. @return when each arrived
std::map<uint64_t, int64_t>
RunRandomMessages(Ptr<AwgrHelper> helper, const std::function<void()>& atTheEnd = [] {})
{
    helper->SetAttribute("Channels", StringValue("2"));
    helper->SetAttribute("TuningDelay", StringValue("10ns"));
    AwgrTestNetwork network(helper);
    const uint32_t hosts = helper->GetHosts().GetN();
    FastRandom random(5);
    for (uint32_t message = 0; message < 300; ++message)
    {
        const uint32_t source = random.Below(hosts);
        network.Send(source, (source + 1 + random.Below(hosts - 1)) % hosts, random.Below(40'000));
    }
    AwgrTestNetwork::Run();
    atTheEnd();
    return network.delivered;
}

void
TorusByHandIsTheHelpers(Case& test)
{
    const auto network = CreateObject<AwgrGraphHelper>();
    const auto switches = MakeSwitches(4 * 3 * 2, [](uint32_t index) {
        return (index % 4 + index / 4 % 3 + index / 12) % 2 == 0;
    });
    for (const auto& each : switches)
    {
        network->AttachHost(each->Port(6));
    }
    for (uint32_t index = 0; index < switches.size(); ++index)
    {
        uint32_t stride = 1;
        uint32_t port = 0;
        for (const uint32_t size : {4, 3, 2})
        {
            const uint32_t place = index / stride % size;
            const uint32_t next = index - place * stride + (place + 1) % size * stride;
            network->Connect(switches[index]->Port(port), switches[next]->Port(port + 1));
            stride *= size;
            port += 2;
        }
    }
    const auto byHand = RunRandomMessages(network, [&] {
        EXPECT(switches[0]->GetPacketsStored() > 0 && switches[1]->GetPacketsStored() == 0);
        EXPECT_EQ(switches[0]->GetBufferedBytes(), 0);
        EXPECT_EQ(switches[5]->GetNodeNumber(), 24 + 5);
    });
    EXPECT_EQ(byHand.size(), 300);
    EXPECT(byHand == RunRandomMessages(AwgrTestNetwork::Configure(
                         "awgr-torus",
                         {{"Dimensions", "4,3,2"}, {"BufferEvery", "2"}})));
}

void
TreeByHandIsTheHelpers(Case& test)
{
    const auto network =
        CreateObjectWithAttributes<AwgrGraphHelper>("Routing", StringValue("adaptive"));
    const auto switches = MakeSwitches(8, [](uint32_t index) { return index >= 4; });
    for (uint32_t host = 0; host < 16; ++host)
    {
        network->AttachHost(switches[host / 4]->Port(host % 4));
    }
    for (uint32_t link = 0; link < 16; ++link)
    {
        network->Connect(switches[link / 4]->Port(4 + link % 4),
                         switches[4 + link % 4]->Port(link / 4));
    }
    EXPECT(RunRandomMessages(network) ==
           RunRandomMessages(AwgrTestNetwork::Configure("awgr-tree", {{"Levels", "2"}})));
}

void
AnyGraphDeliversEverything(Case& test)
{
    FastRandom random(3);
    for (int trial = 0; trial < 10; ++trial)
    {
        const auto network = CreateObjectWithAttributes<AwgrGraphHelper>(
            "Routing",
            StringValue(trial % 2 ? "adaptive" : "ordered"));
        std::vector<Ptr<BufferedAwgr>> switches;
        std::vector<uint32_t> used(12);
        const auto nextPort = [&](uint32_t index) { return switches[index]->Port(used[index]++); };
        for (uint32_t index = 0; index < used.size(); ++index)
        {
            const UintegerValue buffer(4096 * random.Below(4));
            switches.push_back(CreateObjectWithAttributes<BufferedAwgr>("Ports",
                                                                        UintegerValue(40),
                                                                        "Buffer",
                                                                        buffer));
            for (uint32_t links = index > 0 ? 1 + random.Below(2) : 0; links > 0; --links)
            {
                const auto other = nextPort(random.Below(index));
                network->Connect(nextPort(index), other);
            }
        }
        for (int host = 0; host < 9; ++host)
        {
            network->AttachHost(nextPort(random.Below(used.size())));
        }
        const auto isIdle = [&] { EXPECT(network->GetFabric()->GetEngine().IsIdle()); };
        EXPECT_EQ(RunRandomMessages(network, isIdle).size(), 300);
    }
}

void
BadGraphsAreRefused(Case& test)
{
    const auto network = CreateObject<AwgrGraphHelper>();
    const auto a = CreateObjectWithAttributes<BufferedAwgr>("Name", StringValue("a"));
    const auto b = CreateObjectWithAttributes<BufferedAwgr>("Name", StringValue("b"));
    network->AttachHost(a->Port(0));
    EXPECT_INPUT_ERROR(network->Install(), "at least 2 hosts");
    EXPECT_INPUT_ERROR(a->Port(0), "\"a\": port 0 is attached twice");
    EXPECT_INPUT_ERROR(a->Port(8), "has no port 8");
    EXPECT_INPUT_ERROR(network->Connect(a->Port(1), a->Port(2)), "loop of light");
    EXPECT_INPUT_ERROR(CreateObject<AwgrGraphHelper>()->AttachHost(a->Port(1)), "another network");
    network->AttachHost(b->Port(0));
    EXPECT_INPUT_ERROR(network->Install(), "\"b\": has no way to host 0");
    network->Connect(a->Port(1), b->Port(1));
    b->SetAttribute("Buffer", StringValue("100"));
    EXPECT_INPUT_ERROR(network->Install(), "\"b\": its Buffer of 100 bytes is smaller");
    b->SetAttribute("Buffer", StringValue("8KiB"));
    network->Install();
    EXPECT_INPUT_ERROR(network->AttachHost(b->Port(2)), "is installed");
}

const Suite g_byHand("photonic-by-hand",
                     {{"helpers take any addresses", HelpersTakeAnyAddresses},
                      {"Attach follows the addresses", AttachFollowsTheAddresses},
                      {"a torus by hand is the helper's", TorusByHandIsTheHelpers},
                      {"a tree by hand is the helper's", TreeByHandIsTheHelpers},
                      {"any graph delivers everything", AnyGraphDeliversEverything},
                      {"bad graphs are refused", BadGraphsAreRefused}});

} // namespace

} // namespace ns3::photonic
