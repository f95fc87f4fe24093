// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-tcp-transport.h"

#include <cstdlib>
#include <random>

namespace ns3::photonic
{

namespace
{

/// Random networks under random reconfigurations.
class Draw
{
  public:
    explicit Draw(uint32_t seed)
        : m_random(seed)
    {
    }

    uint32_t Below(uint32_t count)
    {
        return m_random() % count;
    }

    std::string Number(uint32_t least, uint32_t most)
    {
        return std::to_string(least + Below(most - least + 1));
    }

    std::string Pick(const std::vector<std::string>& words)
    {
        return words[Below(words.size())];
    }

    Ptr<PacketFabricHelper> MakeNetwork(const std::string& mode)
    {
        Config::Reset();
        Settings network{{"routing", Pick({"shortest", "balanced", "k-shortest"})},
                         {"routing_unit", Pick({"auto", "flow", "flowlet", "packet"})},
                         {"link_delay", Pick({"0s", "10ns", "3us"})},
                         {"switch_latency", Pick({"0s", "90ns"})},
                         {"queue_size", Pick({"20KB", "1MB"})}};
        const bool isTree = Below(2) == 0;
        network.merge(isTree ? Settings{{"pods", Number(2, 5)},
                                        {"tors_per_pod", Number(1, 3)},
                                        {"hosts_per_tor", Number(1, 2)},
                                        {"aggs_per_pod", Number(1, 3)},
                                        {"taper", Pick({"1", "9"})},
                                        {"ocs_radix", Number(2, 10)}}
                             : Settings{{"groups", Number(2, 6)},
                                        {"routers_per_group", Number(1, 3)},
                                        {"hosts_per_router", Number(1, 2)},
                                        {"ocs_count", Number(1, 3)},
                                        {"static_links", Pick({"auto", "", "0,1"})}});
        return MakeFabric(
            isTree ? "fat-tree" : "dragonfly",
            network,
            {{"policy", Pick({"max-weight", "per-tor", "rotor", "rotor", "fixed"})},
             {"trigger", "times"},
             {"times", Number(0, 40) + "us," + Number(0, 200) + "us," + Number(0, 400) + "us"},
             {"outage", mode},
             {"demand", Pick({"declared", "measured"})},
             {"window", "20us"},
             {"stage_size", Pick({"auto", "1", "2"})},
             {"control_delay", Pick({"0s", "2us"})},
             {"switching_time", Pick({"0s", "20us"})},
             {"rule_update_time", Pick({"0s", "7us"})},
             {"port_poll_time", Pick({"0s", "100us"})}});
    }

    void Load(PacketFabricHelper& network, Ledger& ledger, uint32_t transfers, uint32_t bytes)
    {
        const uint32_t hosts = network.GetHosts().GetN();
        std::vector<HostDemand> demand;
        for (uint32_t i = 0; i < transfers; ++i)
        {
            const uint32_t source = Below(hosts);
            const uint32_t destination = (source + 1 + Below(hosts - 1)) % hosts;
            const uint32_t size = i == 0 ? 0 : Below(bytes);
            demand.push_back({source, destination, static_cast<double>(size)});
            ledger.Offer(source, destination, size, MicroSeconds(Below(100)));
        }
        network.DeclareJob(0, demand);
    }

  private:
    std::mt19937 m_random;
};

/// PHOTONIC_TEST_EFFORT multiplies the rounds, for a longer search than the usual run's.
uint32_t
CountRounds(uint32_t usual)
{
    const char* effort = std::getenv("PHOTONIC_TEST_EFFORT");
    return usual * (effort ? std::stoul(effort) : 1);
}

/// No path is longer than a walk through every group, and each change of routes can begin a new
/// one.
void
ExpectNoLoop(Case& test, PacketFabricHelper& network)
{
    const auto shape = network.GetShape();
    uint32_t changes = 0;
    for (const auto& record : network.GetController()->GetLog().GetRecords())
    {
        changes += 2 * record.circuits;
    }
    const uint32_t walk = 2 * shape.hosts / shape.hostsPerPod;
    const bool isTree = dynamic_cast<FatTreeHelper*>(&network);
    EXPECT(network.GetPacketStats().GetMaxHops() <=
           (isTree ? 5 : walk * (1 + std::min(changes, 4U))));
}

void
TcpDeliversEveryByteOnce(Case& test)
{
    uint64_t lost = 0;
    for (uint32_t seed = 0; seed < CountRounds(90); ++seed)
    {
        Draw draw(seed);
        const std::string mode = std::array{"drop", "buffer", "drain"}[seed % 3];
        const auto network = draw.MakeNetwork(mode);
        const auto tcp = CreateObject<TcpTransport>();
        tcp->Install(network);
        Ledger ledger(*tcp);
        draw.Load(*network, ledger, 12, 150'000);
        ledger.stopAfter = 0;
        Simulator::Stop(Seconds(100));
        Simulator::Run();

        EXPECT_EQ(ledger.fault, "");
        EXPECT(ledger.IsSettled());
        const auto drops = network->GetDrops();
        int64_t unaccounted = -static_cast<int64_t>(drops.GetTotal());
        for (uint32_t host = 0; host < network->GetHosts().GetN(); ++host)
        {
            const auto device = network->GetHostDevice(host);
            unaccounted += device->GetFramesSent() - device->GetFramesDelivered();
        }
        EXPECT_EQ(unaccounted, 0);
        EXPECT_EQ(drops.GetTotal(), drops[DropCause::QUEUE] + drops[DropCause::OUTAGE]);
        EXPECT(mode != "drain" || drops[DropCause::OUTAGE] == 0);
        ExpectNoLoop(test, *network);
        lost += drops[DropCause::OUTAGE];
        Simulator::Destroy();
    }
    EXPECT(lost > 0);
}

void
LosslessAlwaysFinishes(Case& test)
{
    uint32_t mostChannels = 0;
    for (uint32_t seed = 0; seed < CountRounds(150); ++seed)
    {
        Draw draw(seed);
        const auto network = draw.MakeNetwork("drop");
        const uint32_t credits = 1 + draw.Below(3);
        auto& carrier = network->GetLosslessCarrier({256, draw.Below(2) * 30, credits});
        Ledger ledger(carrier);
        draw.Load(*network, ledger, 100, 20'000);
        Simulator::Run();
        EXPECT(ledger.IsSettled());
        EXPECT_EQ(ledger.arrivedBytes, ledger.offeredBytes);
        EXPECT(carrier.GetPeakOccupancy() <= credits);
        EXPECT_EQ(network->GetDrops().GetTotal(), 0);
        ExpectNoLoop(test, *network);
        mostChannels = std::max(mostChannels, carrier.GetVirtualChannels());
        Simulator::Destroy();
    }
    EXPECT(mostChannels > 2);
}

void
LosslessMatchesTheClosedForm(Case& test)
{
    // Six links and five switches. With one credit a packet leaves for each loop of the credit:
    // two transmissions, the link both ways, and the latency of the one switch in between.
    constexpr int64_t packet = (256 + 14) * 800;
    constexpr int64_t hop = packet + 500'000 + 90'000;
    constexpr int64_t loop = 2 * (packet + 500'000) + 90'000;
    for (const auto& [credits, spacing] : {std::pair(0U, packet), std::pair(1U, loop)})
    {
        const auto tree =
            MakeFabric("fat-tree", {{"switch_latency", "90ns"}, {"routing_unit", "flow"}});
        Ledger ledger(tree->GetLosslessCarrier({256, 14, credits}));
        ledger.Offer(0, 15, 256 * 100);
        Simulator::Run();
        EXPECT_EQ(ledger.last, PicoSeconds(6 * hop - 90'000 + 99 * spacing));
        EXPECT_NEAR(tree->GetPacketStats().GetLatencies().GetQuantile(0.5),
                    (6 * hop - 90'000) * 1e-12,
                    1e-15);
        Simulator::Destroy();
    }
}

void
PacketsHoldTheirPlacesThroughTheLatency(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {{"switch_latency", "100us"}});
    auto& carrier = tree->GetLosslessCarrier({256, 0, 16});
    Ledger ledger(carrier);
    ledger.Offer(0, 1, 256 * 100);
    Simulator::Run();
    EXPECT(ledger.IsSettled());
    EXPECT_EQ(carrier.GetPeakOccupancy(), 16);
}

void
IncastFillsTheLastLink(Case& test)
{
    const auto tree = MakeFabric("fat-tree", {{"link_delay", "10ns"}});
    auto& carrier = tree->GetLosslessCarrier({256, 0, 4});
    Ledger ledger(carrier);
    for (uint32_t host = 1; host < 16; ++host)
    {
        ledger.Offer(host, 0, 256 * 200);
    }
    Simulator::Run();
    EXPECT(ledger.IsSettled());
    EXPECT_EQ(carrier.GetPeakOccupancy(), 4);
    EXPECT_EQ(ledger.last, PicoSeconds((15 * 200 + 1) * 256 * 800 + 20'000));
}

void
StagedDrainLosesNothing(Case& test)
{
    // At radix 16 one OCS has all uplinks of a ToR, and with a taper of 4 only two reach the core.
    for (const auto& [radix, taper] :
         {std::pair("4", "1"), std::pair("16", "1"), std::pair("4", "4")})
    {
        const auto tree =
            MakeFabric("fat-tree",
                       {{"aggs_per_pod", "4"}, {"ocs_radix", radix}, {"taper", taper}},
                       {{"policy", "max-weight"},
                        {"trigger", "times"},
                        {"times", "200us"},
                        {"outage", "drain"},
                        {"stage_size", "2"},
                        {"port_poll_time", "100us"}});
        const auto tcp = CreateObject<TcpTransport>();
        tcp->Install(tree);
        Ledger ledger(*tcp);
        std::vector<HostDemand> demand;
        for (uint32_t host = 0; host < 16; host += 2)
        {
            demand.push_back({host, (host + 8) % 16, 1});
            ledger.Offer(host, (host + 8) % 16, 3'000'000);
        }
        tree->DeclareJob(0, demand);
        Simulator::Run();
        const auto& record = tree->GetController()->GetLog().GetRecords().at(0);
        EXPECT(ledger.IsSettled());
        EXPECT(record.stages > 1);
        EXPECT_EQ(record.flowsHit, 0);
        EXPECT_EQ(tree->GetDrops().GetTotal(), 0);
        EXPECT_EQ(tcp->GetTimeouts(), 0);
        Simulator::Destroy();
    }
}

const Suite g_conservation("photonic-conservation",
                           {{"TCP delivers every byte once", TcpDeliversEveryByteOnce},
                            {"lossless always finishes", LosslessAlwaysFinishes},
                            {"lossless matches the closed form", LosslessMatchesTheClosedForm},
                            {"packets hold their places through the latency",
                             PacketsHoldTheirPlacesThroughTheLatency},
                            {"incast fills the last link", IncastFillsTheLastLink},
                            {"staged drain loses nothing", StagedDrainLosesNothing}});

} // namespace

} // namespace ns3::photonic
