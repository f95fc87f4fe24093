// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-test-case.h"

#include "ns3/inet-socket-address.h"
#include "ns3/photonic-benes-helper.h"
#include "ns3/photonic-benes-net-device.h"
#include "ns3/photonic-components.h"
#include "ns3/socket.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/udp-socket-factory.h"

#include <algorithm>
#include <map>

namespace ns3::photonic
{

namespace
{

constexpr uint16_t ETHER_TYPE = 0x88b5;

using Attributes = std::map<std::string, std::string>;

/// A switch whose ports send a byte a nanosecond, in slots of 1 us, and what it has delivered.
class Bench : public TransferListener
{
  public:
    explicit Bench(const Attributes& attributes = {})
    {
        helper->SetChannelAttribute("Wavelengths", UintegerValue(1));
        helper->SetChannelAttribute("WavelengthRate", StringValue("8Gbps"));
        helper->SetChannelAttribute("SegmentSize", UintegerValue(1000));
        for (const auto& [name, value] : attributes)
        {
            helper->SetChannelAttribute(name, StringValue(value));
        }
        helper->Install();
        helper->GetChannel()->SetListener(this);
        for (uint32_t host = 0; host < helper->GetHosts().GetN(); ++host)
        {
            helper->GetHostDevice(host)->SetReceiveCallback(NetDevice::ReceiveCallback(
                [this, host](Ptr<NetDevice>, Ptr<const Packet>, uint16_t, const Address&) {
                    frames[host].push_back(Simulator::Now().GetNanoSeconds());
                    return true;
                }));
        }
    }

    /// @return the message's id
    uint64_t Carry(uint32_t source, uint32_t destination, uint64_t bytes, int64_t start = 0)
    {
        const Transfer transfer{m_offered++, source, destination, bytes};
        Simulator::Schedule(NanoSeconds(start),
                            [=, this] { helper->GetChannel()->Carry(transfer); });
        return transfer.id;
    }

    /// Send a frame that takes so many bytes on the wire.
    void Send(uint32_t source, uint32_t destination, uint32_t bytes, int64_t start = 0)
    {
        Simulator::Schedule(NanoSeconds(start), [=, this] {
            helper->GetHostDevice(source)->Send(Create<Packet>(bytes - 38),
                                                GetHostMac(destination),
                                                ETHER_TYPE);
        });
    }

    double GetRefusedShare(BenesRefusal cause) const
    {
        return helper->GetChannel()->GetQueues().GetRefusedShare(cause);
    }

    Ptr<BenesHelper> helper{CreateObject<BenesHelper>()};
    std::map<uint64_t, int64_t> sent;                ///< Nanoseconds, by id.
    std::map<uint64_t, int64_t> delivered;           ///< Nanoseconds, by id.
    std::map<uint32_t, std::vector<int64_t>> frames; ///< Nanoseconds, by receiver.
    uint64_t progress{0};
    uint32_t faults{0};
    int64_t last{0};

  private:
    void NotifySent(uint64_t id) override
    {
        faults += !sent.emplace(id, Simulator::Now().GetNanoSeconds()).second;
    }

    void NotifyDelivered(uint64_t id) override
    {
        last = Simulator::Now().GetNanoSeconds();
        faults += !sent.contains(id) || !delivered.emplace(id, last).second;
    }

    void NotifyProgress(uint64_t bytes) override
    {
        progress += bytes;
    }

    void NotifyFailure(const std::string&) override
    {
        ++faults;
    }

    uint64_t m_offered{0};
};

using Times = std::vector<int64_t>;

void
TimesFollowClosedForms(Case& test)
{
    Bench circuit({{"Switching", "circuit"}, {"TuningTime", "100ns"}, {"LinkDelay", "7ns"}});
    Bench slots({{"TuningTime", "100ns"}, {"LinkDelay", "7ns"}});
    for (auto* bench : {&circuit, &slots})
    {
        bench->Carry(0, 5, 2000, 300);
        bench->Carry(0, 5, 50, 300);
        bench->Carry(0, 5, 0, 9500);
    }
    Simulator::Run();
    EXPECT_EQ(circuit.sent[0], 300 + 100 + 2000);
    EXPECT_EQ(circuit.delivered[0], 2400 + 14);
    EXPECT_EQ(circuit.delivered[1], 2400 + 100 + 50 + 14);
    EXPECT_EQ(circuit.delivered[2], 9500 + 100 + 14);
    // It waits for the slot at 1000. Two slots take 900 each, and the third has room to spare.
    EXPECT_EQ(slots.delivered[0], 3000 + 100 + 200 + 14);
    EXPECT_EQ(slots.delivered[1], 3300 + 50 + 14);
    EXPECT_EQ(slots.delivered[2], 10000 + 100 + 14);
}

void
BlockedHeadLetsOthersPass(Case& test)
{
    Bench bench(Attributes{{"Switching", "circuit"}});
    bench.Carry(0, 2, 5000);
    const auto blocked = bench.Carry(1, 2, 1000, 10);
    const auto passing = bench.Carry(1, 3, 1000, 10);
    Simulator::Run();
    EXPECT_EQ(bench.delivered[passing], 1010);
    EXPECT_EQ(bench.delivered[blocked], 6000);
    EXPECT_EQ(bench.GetRefusedShare(BenesRefusal::FABRIC), 0);
    EXPECT_EQ(bench.GetRefusedShare(BenesRefusal::OUTPUT), 1.0 / 3);
}

/// As the paper's figure 2: 0 to 0 takes the upper middle MZI and 3 to 3 the lower one.
void
FabricBlocksFreePorts(Case& test)
{
    Bench bench({{"Ports", "4"}, {"Switching", "circuit"}, {"Routing", "m_x"}});
    bench.Carry(0, 0, 1000);
    bench.Carry(3, 3, 3000);
    const auto blocked = bench.Carry(2, 1, 1000, 10);
    Simulator::Run();
    EXPECT_EQ(bench.delivered[blocked], 2000);
    EXPECT_EQ(bench.GetRefusedShare(BenesRefusal::FABRIC), 1.0 / 3);
    EXPECT_EQ(bench.GetRefusedShare(BenesRefusal::OUTPUT), 0);
}

void
OneInstantIsArbitratedTogether(Case& test)
{
    Bench bench({{"Switching", "circuit"}, {"Arbiter", "round-robin"}});
    const auto second = bench.Carry(1, 2, 1000);
    std::function<void(int)> defer = [&](int depth) {
        depth == 0 ? void(bench.Carry(0, 2, 1000))
                   : void(Simulator::ScheduleNow([&, depth] { defer(depth - 1); }));
    };
    defer(20);
    // One step later is another instant, whichever event comes first then.
    Simulator::Schedule(TimeStep(1), [&] { bench.helper->GetChannel()->Carry({9, 5, 6, 10}); });
    Simulator::Run();
    EXPECT_EQ(bench.delivered[1], 1000);
    EXPECT_EQ(bench.delivered[second], 2000);
    EXPECT_EQ(bench.delivered[9], 10);
}

void
OldestTakesTurns(Case& test)
{
    Bench bench(Attributes{{"Arbiter", "oldest"}});
    for (uint32_t source = 0; source < 3; ++source)
    {
        bench.Carry(source, 9, 4000);
    }
    Simulator::Run();
    for (uint32_t source = 0; source < 3; ++source)
    {
        EXPECT_EQ(bench.delivered[source], 10'000 + 1000 * source);
    }
}

/// By König's theorem, a batch of segments needs as many slots as its busiest port has segments.
void
MatchingMeetsThePortBound(Case& test)
{
    FastRandom random;
    for (uint32_t trial = 0; trial < 60; ++trial)
    {
        const uint32_t ports = 2 << trial % 5;
        Bench bench(
            {{"Ports", std::to_string(ports)}, {"Arbiter", "matching"}, {"Routing", "looping"}});
        std::vector<int64_t> loads(2 * ports);
        for (uint32_t flow = 0; flow < 3 * ports; ++flow)
        {
            const uint32_t source = random.Below(ports);
            const uint32_t destination = random.Below(ports);
            const uint32_t bytes = 1000 * (1 + random.Below(3));
            bench.Carry(source, destination, bytes);
            loads[source] += bytes;
            loads[ports + destination] += bytes;
        }
        Simulator::Run();
        EXPECT_EQ(bench.last, std::ranges::max(loads));
        EXPECT_EQ(bench.GetRefusedShare(BenesRefusal::FABRIC), 0);
        Simulator::Destroy();
    }
}

/// Offers random messages, and checks the paths that are lit against what arrives.
void
CheckRandomTraffic(Case& test, Bench& bench, FastRandom& random)
{
    const auto channel = bench.helper->GetChannel();
    const uint32_t ports = channel->GetPorts();
    std::map<std::pair<uint32_t, uint32_t>, Time> litUntil;
    uint32_t clashes = 0;
    channel->TraceConnectWithoutContext(
        "PathLit",
        Callback<void, const BenesPath&, Time, Time>(
            [&](const BenesPath& path, Time begin, Time end) {
                clashes += std::exchange(litUntil[{path.stages, path.input}], end) > begin;
                for (uint32_t stage = 0; stage < path.stages; ++stage)
                {
                    clashes += std::exchange(litUntil[{stage, path.rows[stage]}], end) > begin;
                }
            }));
    std::vector<int64_t> earliest;
    uint64_t total = 0;
    for (uint32_t flow = 0; flow < 150; ++flow)
    {
        const uint64_t bytes = random.Below(8) == 0 ? 0 : random.Below(5000);
        const int64_t start = random.Below(100) * 250;
        const uint32_t source = random.Below(ports);
        bench.Carry(source, random.Below(ports), bytes, start);
        earliest.push_back(start + bytes);
        total += bytes;
    }
    Simulator::Run();
    EXPECT_EQ(clashes, 0);
    EXPECT_EQ(bench.faults, 0);
    EXPECT_EQ(bench.progress, total);
    EXPECT_EQ(bench.delivered.size(), earliest.size());
    for (const auto& [id, time] : bench.delivered)
    {
        EXPECT(time >= earliest[id]);
    }
    bench.helper->Report(Simulator::Now());
    EXPECT_EQ(bench.helper->GetLinks().GetLayerBytes("host-benes"), total);
    EXPECT_EQ(bench.helper->GetLinks().GetLayerBytes("benes-host"), total);
}

void
EveryModeDeliversEverythingOnce(Case& test)
{
    FastRandom random;
    for (const auto& arbiter : GetComponents(BenesArbiter::GetTypeId()))
    {
        for (const auto& routing : GetComponents(BenesRouting::GetTypeId()))
        {
            for (const std::string switching : {"tdm", "circuit"})
            {
                if (routing.name != "looping" || switching == "tdm")
                {
                    Bench bench({{"Ports", std::to_string(2 << random.Below(5))},
                                 {"Arbiter", arbiter.name},
                                 {"Routing", routing.name},
                                 {"Switching", switching},
                                 {"TuningTime", random.Below(2) ? "0ns" : "33ns"}});
                    CheckRandomTraffic(test, bench, random);
                    Simulator::Destroy();
                }
            }
        }
    }
}

void
IdleFabricSchedulesNothing(Case& test)
{
    Bench bench;
    Simulator::Run();
    EXPECT_EQ(Simulator::Now(), Seconds(0));
    const uint64_t before = Simulator::GetEventCount();
    bench.Carry(0, 1, 1000);
    bench.Carry(0, 1, 1000, 1'000'000'000);
    Simulator::Run();
    EXPECT_EQ(Simulator::Now(), NanoSeconds(1'000'001'000));
    // For each message: its start, a round, its departure and its arrival.
    EXPECT_EQ(Simulator::GetEventCount() - before, 8);
}

void
CutRunCountsOnlyWhatWasSent(Case& test)
{
    Bench bench({{"Ports", "2"}, {"Switching", "circuit"}});
    bench.Carry(0, 1, 1'000'000);
    bench.Carry(1, 0, UINT64_MAX / 2);
    Simulator::Stop(NanoSeconds(250'001));
    Simulator::Run();
    EXPECT_EQ(bench.faults, 1);
    bench.helper->Report(Simulator::Now());
    EXPECT_NEAR(bench.helper->GetLinks().GetBytes(0), 250'001, 1);
    EXPECT_EQ(bench.progress, 200'000);
    const auto power = bench.helper->GetPowerUse(Simulator::Now());
    EXPECT_NEAR(power.dynamicJoules, 15.7e-3 * 250'001e-9, 1e-15);
    EXPECT_NEAR(power.staticWatts, 2 * 1e-3 * std::pow(10, (0.84 - 15) / 10) / 0.25, 1e-12);
}

void
FramesShareSlotsAndCircuits(Case& test)
{
    Bench slots;
    Bench circuits({{"Switching", "circuit"}, {"TuningTime", "50ns"}});
    for (auto* bench : {&slots, &circuits})
    {
        bench->Send(0, 1, 300);
        bench->Send(0, 1, 300);
        bench->Send(0, 2, 100, 100);
        bench->Send(0, 1, 100, 700);
        bench->Send(0, 1, 300, 700);
    }
    Simulator::Run();
    // Latecomers join the open slot. The one that overhangs it is younger than the frame for 2.
    EXPECT((slots.frames[1] == Times{300, 600, 800, 2100}));
    EXPECT((slots.frames[2] == Times{1100}));
    EXPECT((circuits.frames[1] == Times{350, 650, 950, 1250}));
    EXPECT((circuits.frames[2] == Times{800}));
}

void
UnknownAddressesNeedAnUplink(Case& test)
{
    Bench bench;
    bench.Send(0, 99, 100);
    Simulator::Run();
    EXPECT_EQ(bench.helper->GetDrops()[DropCause::NO_ROUTE], 1);
    bench.helper->GetChannel()->SetUplinks({14, 15});
    bench.Send(0, 98, 100);
    bench.Send(0, 99, 100);
    Simulator::Run();
    EXPECT_EQ(bench.frames[14].size(), 1);
    EXPECT_EQ(bench.frames[15].size(), 1);
}

void
FullQueueDropsOrHoldsAQueueDisc(Case& test)
{
    Config::SetDefault("ns3::photonic::BenesNetDevice::HostQueueSize", UintegerValue(10'460));
    Bench bench;
    bench.helper->InstallInternet();
    TrafficControlHelper control;
    control.SetRootQueueDisc("ns3::FifoQueueDisc");
    control.Install(bench.helper->GetHostDevice(2));
    for (const uint32_t host : {0, 2})
    {
        const auto socket =
            Socket::CreateSocket(bench.helper->GetHosts().Get(host), UdpSocketFactory::GetTypeId());
        Simulator::Schedule(MicroSeconds(1), [=] {
            for (uint32_t i = 0; i < 100; ++i)
            {
                socket->SendTo(Create<Packet>(1000),
                               0,
                               InetSocketAddress(GetHostAddress(host + 1), 9));
            }
        });
    }
    Simulator::Run();
    EXPECT_EQ(bench.frames[1].size(), 10);
    EXPECT_EQ(bench.frames[3].size(), 100);
    EXPECT_EQ(bench.helper->GetDrops()[DropCause::QUEUE], 90);
    EXPECT_EQ(bench.helper->GetDrops().GetTotal(), 90);
}

void
RefusesBadSettings(Case& test)
{
    for (const auto& [attributes, text] : std::vector<std::pair<Attributes, const char*>>{
             {{{"Ports", "12"}}, "network.ports: a Benes fabric needs a power of two"},
             {{{"TuningTime", "1us"}}, "network.tuning_time"},
             {{{"TuningTime", "999500ps"}}, "network.tuning_time"},
             {{{"WavelengthRate", "0bps"}}, "network.wavelength_rate"},
             {{{"Routing", "looping"}, {"Switching", "circuit"}}, "network.routing"}})
    {
        const auto& given = attributes;
        EXPECT_INPUT_ERROR(Bench bench(given), text);
    }
    const Bench full({{"TuningTime", "999ns"}, {"Ports", "2"}});
    const auto device = CreateObject<BenesNetDevice>();
    EXPECT_INPUT_ERROR(full.helper->GetChannel()->Attach(device), "needs a node");
    CreateObject<Node>()->AddDevice(device);
    EXPECT_INPUT_ERROR(full.helper->GetChannel()->Attach(device), "taken");
}

const Suite g_switch("photonic-benes-switch",
                     {{"times follow closed forms", TimesFollowClosedForms},
                      {"a blocked head lets others pass", BlockedHeadLetsOthersPass},
                      {"the fabric can block free ports", FabricBlocksFreePorts},
                      {"one instant is arbitrated together", OneInstantIsArbitratedTogether},
                      {"oldest takes turns", OldestTakesTurns},
                      {"matching meets the port bound", MatchingMeetsThePortBound},
                      {"every mode delivers everything once", EveryModeDeliversEverythingOnce},
                      {"an idle fabric schedules nothing", IdleFabricSchedulesNothing},
                      {"a cut run counts only what was sent", CutRunCountsOnlyWhatWasSent},
                      {"frames share slots and circuits", FramesShareSlotsAndCircuits},
                      {"unknown addresses need an uplink", UnknownAddressesNeedAnUplink},
                      {"a full queue drops, or holds a queue disc",
                       FullQueueDropsOrHoldsAQueueDisc},
                      {"refuses bad settings", RefusesBadSettings}});

} // namespace

} // namespace ns3::photonic
