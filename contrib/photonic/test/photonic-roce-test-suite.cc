// SPDX-License-Identifier: GPL-2.0-only

#include "../model/rdma/detail/photonic-queue-pair.h"
#include "photonic-fabric-fixtures.h"
#include "photonic-test-wires.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-roce-transport.h"

#include <random>

namespace ns3::photonic
{

namespace
{

constexpr double LINE_RATE = 40e9;

/// @return a transport with some attributes set from text
Ptr<RoceTransport>
MakeRoce(const std::map<std::string, std::string>& attributes)
{
    const auto roce = CreateObject<RoceTransport>();
    for (const auto& [name, value] : attributes)
    {
        roce->SetAttribute(name, StringValue(value));
    }
    return roce;
}

/// @return the rate that a control gives after waiting for some microseconds
double
GetRateAfter(RateControl& control, double microseconds)
{
    Simulator::Stop(Seconds(microseconds * 1e-6));
    Simulator::Run();
    return control.GetRate(LINE_RATE);
}

void
DcqcnRecoversAsPublished(Case& test)
{
    const auto dcqcn = CreateComponent<RoceCongestionControl>("dcqcn");
    const auto control = dcqcn->CreateRateControl();
    EXPECT_EQ(GetRateAfter(*control, 1000), LINE_RATE);
    control->NotifyCongestion();
    EXPECT_EQ(GetRateAfter(*control, 1), LINE_RATE / 2);
    for (int step = 1; step <= 5; ++step)
    {
        EXPECT_NEAR(GetRateAfter(*control, 55), LINE_RATE * (1 - std::ldexp(1, -step - 1)), 1);
    }

    // After 300 quiet periods, the cut is by half of (255/256)^300.
    EXPECT_EQ(GetRateAfter(*control, 295 * 55), LINE_RATE);
    control->NotifyCongestion();
    const double cut = LINE_RATE * (1 - std::pow(255.0 / 256, 300) / 2);
    EXPECT_NEAR(GetRateAfter(*control, 0), cut, 1e3);

    // Once it has recovered from another, it gains the additive step in each period.
    control->NotifyCongestion();
    const double recovered = GetRateAfter(*control, 30 * 55);
    EXPECT_NEAR(recovered, cut + 25 * 40e6, 1e3);
    EXPECT_NEAR(GetRateAfter(*control, 55) - recovered, 40e6, 1e3);
}

void
HpccCutsOnItsOwnTimer(Case& test)
{
    const auto dcqcn = CreateComponent<RoceCongestionControl>("dcqcn");
    dcqcn->SetAttribute("DcqcnPreset", StringValue("hpcc"));
    const auto control = dcqcn->CreateRateControl();
    control->GetRate(LINE_RATE);
    control->NotifyCongestion();
    control->NotifyCongestion();
    EXPECT_EQ(GetRateAfter(*control, 3), LINE_RATE);
    // Two notifications make one cut. The second keeps alpha at 1 for one of the four periods.
    const double cut = LINE_RATE * (1 - std::pow(255.0 / 256, 3) / 2);
    EXPECT_NEAR(GetRateAfter(*control, 2), cut, 1e3);
    EXPECT_NEAR(GetRateAfter(*control, 300), (cut + LINE_RATE) / 2, 1e3);
    EXPECT_EQ(dcqcn->GetMarking(DataRate("100Gbps"))->maxBytes, 1'600'000);
}

/// Two hosts on wires that lose the first copy of some packets, and keep a list of the data sent.
struct LossyWrite
{
    std::vector<uint64_t> sent;
    Time end;

    LossyWrite(const std::string& recovery, std::set<uint64_t> lost)
    {
        const auto wires = CreateObject<Wires>(2, DataRate("10Gbps"), MicroSeconds(1));
        wires->SetMeddler([&](EthernetFrame& frame) -> std::optional<Time> {
            const auto& packet = static_cast<RocePacket&>(*frame.plain);
            if (packet.kind != RocePacket::Kind::DATA)
            {
                return Time();
            }
            sent.push_back(packet.sequence);
            return lost.erase(packet.sequence) > 0 ? std::nullopt : std::optional(Time());
        });
        const auto roce =
            MakeRoce({{"Recovery", recovery}, {"AckTimeout", "1ms"}, {"Window", "unlimited"}});
        roce->Install(wires);
        Ledger ledger(*roce);
        ledger.Offer(0, 1, 6 * 1024);
        Simulator::Run();
        end = ledger.delivered.at(1);
        Simulator::Destroy();
    }
};

void
RecoveryRepeatsWhatItShould(Case& test)
{
    using List = std::vector<uint64_t>;
    EXPECT((LossyWrite("go-back-n", {2}).sent == List{0, 1, 2, 3, 4, 5, 2, 3, 4, 5}));
    EXPECT((LossyWrite("selective", {1, 3}).sent == List{0, 1, 2, 3, 4, 5, 1, 3}));
    EXPECT(LossyWrite("go-back-n", {2}).end < MicroSeconds(20));
    // Nothing follows a lost tail to show the gap.
    for (const auto* recovery : {"go-back-n", "selective"})
    {
        EXPECT_NEAR(ToSeconds(LossyWrite(recovery, {5}).end), 1e-3, 10e-6);
    }
}

void
EveryByteArrivesOnceThroughLossAndReordering(Case& test)
{
    for (uint32_t seed = 0; seed < 120; ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&](std::vector<const char*> options) {
            return options[random() % options.size()];
        };
        const uint32_t lossPercent = random() % 3 * 8;
        const uint32_t jitterNs = random() % 2 * 5000 + 1;
        const auto wires = CreateObject<Wires>(3, DataRate("10Gbps"), MicroSeconds(1));
        wires->SetMeddler([&](EthernetFrame& frame) -> std::optional<Time> {
            frame.isMarked = frame.label.isEcnCapable && random() % 200 == 0;
            return random() % 100 < lossPercent ? std::nullopt
                                                : std::optional(NanoSeconds(random() % jitterNs));
        });
        const auto roce = MakeRoce({{"Recovery", pick({"go-back-n", "selective"})},
                                    {"Connections", pick({"pair", "flow"})},
                                    {"QueuePairs", pick({"1", "3"})},
                                    {"Window", pick({"auto", "1024", "unlimited"})},
                                    {"AckInterval", pick({"1", "8", "1000"})},
                                    {"AckTimer", pick({"fixed", "adaptive"})},
                                    {"ReorderWait", pick({"0s", "10us"})},
                                    {"AckTimeout", "1ms"},
                                    {"Retries", "100"}});
        roce->Install(wires);
        Ledger ledger(*roce);
        for (uint32_t message = 0; message < 20; ++message)
        {
            const uint32_t source = random() % 3;
            const uint32_t destination = (source + 1 + random() % 2) % 3;
            const uint64_t bytes = random() % 4 == 0 ? random() % 3 * 1024 : random() % 30'000;
            ledger.Offer(source, destination, bytes, MicroSeconds(random() % 300));
        }
        Simulator::Run();
        test.Expect(ledger.IsSettled() && ledger.arrivedBytes == ledger.offeredBytes,
                    "all arrives once",
                    "seed " + std::to_string(seed),
                    __FILE__,
                    __LINE__);
        EXPECT(lossPercent > 0 || jitterNs > 1 || roce->GetRetransmissions() == 0);
        Simulator::Destroy();
    }
}

const Suite g_roce("photonic-roce",
                   {{"DCQCN recovers as published", DcqcnRecoversAsPublished},
                    {"HPCC's DCQCN cuts on its own timer", HpccCutsOnItsOwnTimer},
                    {"recovery repeats what it should", RecoveryRepeatsWhatItShould},
                    {"every byte arrives once through loss and reordering",
                     EveryByteArrivesOnceThroughLossAndReordering}});

} // namespace

} // namespace ns3::photonic
