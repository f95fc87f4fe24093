// SPDX-License-Identifier: GPL-2.0-only

// Linux's recovery, against what its RFCs lead one to expect on the wire.

#include "../model/tcp/detail/photonic-linux-cubic.h"
#include "../model/tcp/detail/photonic-tcp-stream.h"
#include "photonic-tcp-bench.h"

#include <random>
#include <ranges>

namespace ns3::photonic::tcptest
{

namespace
{

constexpr uint32_t MSS = 1460;

/// Lose the first so many copies of some segments from host 0, by their numbers.
void
LoseSegments(Bench& bench, std::map<uint32_t, uint32_t> copies)
{
    bench.wires->SetMeddler([copies](EthernetFrame& frame) mutable {
        const Segment segment(frame);
        auto& left = copies[segment.header.GetSequenceNumber().GetValue() / MSS];
        const bool isLost = segment.size > 0 && left > 0;
        left -= isLost;
        return isLost ? LOST : Time(0);
    });
}

/// Connect to a trace source of the transport's sending socket, a moment after it is made.
template <typename T>
void
Follow(const std::string& source, std::vector<T>& values)
{
    Simulator::Schedule(NanoSeconds(1), [source, &values] {
        Config::ConnectWithoutContext(
            "/NodeList/0/$ns3::TcpL4Protocol/SocketList/*/" + source,
            Callback<void, T, T>([&values](T, T value) { values.push_back(value); }));
    });
}

void
RepairsWithoutATimeout(Case& test)
{
    // A hole, several holes, a lost retransmission, and one that is lost three times.
    for (const auto& losses :
         std::vector<std::map<uint32_t, uint32_t>>{{{50, 1}},
                                                   {{50, 1}, {52, 1}, {53, 1}, {58, 1}},
                                                   {{50, 2}},
                                                   {{50, 4}, {51, 2}}})
    {
        Bench bench;
        LoseSegments(bench, losses);
        const double time = bench.Transfer(1'000'000);
        uint64_t lost = 0;
        for (const auto& [number, copies] : losses)
        {
            lost += copies;
        }
        EXPECT_EQ(bench.tcp->GetTimeouts(), 0);
        EXPECT_EQ(bench.tcp->GetRetransmissions(), lost);
        EXPECT_NEAR(time, (1e6 / MSS + lost) * 1538 * 0.8e-9, 20e-6);
    }
}

void
ProbesForALostTail(Case& test)
{
    // The probe waits two round trips and 200 us, or 1 ms more for a lone segment.
    for (const auto& [first, wait] : {std::pair{5U, 200e-6}, {9U, 1e-3}})
    {
        Bench bench(Attributes{{"MinRto", "5ms"}});
        std::map<uint32_t, uint32_t> losses;
        for (uint32_t number = first; number < 10; ++number)
        {
            losses[number] = 1;
        }
        LoseSegments(bench, losses);
        EXPECT_NEAR(bench.Transfer(10 * MSS - 16), wait + 45e-6, 25e-6);
        EXPECT_EQ(bench.tcp->GetTimeouts(), 0);
        EXPECT_EQ(bench.tcp->GetRetransmissions(), losses.size());
    }
}

void
ProbesForALostRepeat(Case& test)
{
    for (const auto& [profile, timeouts] : {std::pair{"datacenter", 0U}, {"linux", 1U}})
    {
        Bench bench({{"Profile", profile},
                     {"MinRto", "5ms"},
                     {"Timestamps", "false"},
                     {"DelayedAckTimeout", "200us"}});
        LoseSegments(bench, {{3, 2}});
        EXPECT(bench.Transfer(10 * MSS - 16) > 0);
        EXPECT_EQ(bench.tcp->GetTimeouts(), timeouts);
    }
}

void
BacksOffFromTheProbe(Case& test)
{
    for (const auto& [outage, timeouts] : {std::pair{0.5e-3, 1U}, {0.204, 8U}})
    {
        Bench bench;
        bench.SetOutage(MicroSeconds(300), Seconds(outage));
        EXPECT(bench.Transfer(1'000'000) > 0);
        EXPECT_EQ(bench.tcp->GetTimeouts(), timeouts);
        // The timeout is 1 ms and a round trip of 5 to 20 us.
        const double doublings = (1 << timeouts) - 1;
        EXPECT_NEAR(bench.longestStall.GetSeconds(),
                    230e-6 + doublings * 1.0125e-3,
                    30e-6 + doublings * 7.5e-6);
    }
    Bench bench(Attributes{{"Retries", "6"}});
    bench.SetOutage(MicroSeconds(300), Seconds(1));
    EXPECT_EQ(bench.Transfer(1'000'000), -1);
    EXPECT_NEAR(bench.failedAt.GetSeconds(), 0.129, 0.0015);
}

void
FiresTimersOnTicks(Case& test)
{
    Bench bench({{"Profile", "linux"}, {"MinRto", "200ms"}});
    std::vector<int64_t> times;
    bench.wires->SetMeddler([&times](EthernetFrame& frame) {
        const bool isData = Segment(frame).size > 0;
        times.insert(times.end(), isData, Now().GetMicroSeconds());
        return isData && times.size() < 5 ? LOST : Time(0);
    });
    EXPECT(bench.Transfer(100) > 0);
    // A probe and a timeout of 51 ticks, then timers of 102 and 204 ticks in a coarser wheel.
    EXPECT_EQ(times.size(), 5);
    EXPECT_NEAR(times.at(1) - times.at(0), 206'000, 2'000);
    EXPECT_EQ(times.at(2) - times.at(1), 208'000);
    EXPECT_NEAR(times.at(3) - times.at(2), 426'000, 14'000);
    EXPECT_EQ(times.at(4) - times.at(3), 832'000);
}

void
ReducesInProportion(Case& test)
{
    Bench bench({{"CongestionControl", "reno"},
                 {"InitialWindow", "400"},
                 {"SmallQueues", "false"},
                 {"ReceiveBuffer", "4MB"},
                 {"Handshake", "false"}});
    std::vector<uint32_t> thresholds;
    Follow("SlowStartThreshold", thresholds);
    // Between the repeat of the first segment and its acknowledgement, count what is sent.
    uint32_t copies = 0;
    uint32_t sent = 0;
    uint32_t burst = 0;
    uint32_t longestBurst = 0;
    Time last;
    Time repairedAt = Time::Max();
    bench.wires->SetMeddler([&](EthernetFrame& frame) {
        const Segment segment(frame);
        if (segment.size == 0)
        {
            repairedAt =
                segment.header.GetAckNumber().GetValue() > 1 ? Min(repairedAt, Now()) : repairedAt;
            return std::optional(Time(0));
        }
        copies += segment.header.GetSequenceNumber().GetValue() == 1;
        if (copies == 2 && Now() < repairedAt)
        {
            ++sent;
            burst = std::exchange(last, Now()) == Now() ? burst + 1 : 1;
            longestBurst = std::max(longestBurst, burst);
        }
        return copies == 1 && segment.header.GetSequenceNumber().GetValue() == 1 ? LOST : Time(0);
    });
    bench.Transfer(3'000'000);
    EXPECT_EQ(thresholds.back(), 200 * MSS);
    EXPECT_NEAR(sent, 200, 4);
    EXPECT(longestBurst <= 2);
}

void
UndoesANeedlessTimeout(Case& test)
{
    for (const char* timestamps : {"true", "false"})
    {
        Bench bench(Attributes{{"Timestamps", timestamps}});
        std::vector<uint32_t> thresholds;
        Follow("SlowStartThreshold", thresholds);
        // Frames are held for 5 ms, and then leave in their order.
        Time free = MicroSeconds(5300);
        bench.wires->SetMeddler([&](EthernetFrame& frame) {
            const Time departure = bench.wires->GetDeparture();
            if (frame.source == 1 || departure < MicroSeconds(300))
            {
                return Time(0);
            }
            free = Max(free + NanoSeconds(1230), departure);
            return free - departure;
        });
        EXPECT_NEAR(bench.Transfer(1'000'000), 5.86e-3, 30e-6);
        EXPECT_EQ(bench.tcp->GetTimeouts(), 2);
        EXPECT_EQ(bench.tcp->GetRetransmissions(), 2);
        EXPECT(thresholds.back() > 1'000'000);
    }
}

void
LearnsOfReordering(Case& test)
{
    Bench bench;
    std::vector<uint32_t> thresholds;
    Follow("SlowStartThreshold", thresholds);
    uint32_t frames = 0;
    bench.wires->SetMeddler([&frames](EthernetFrame& frame) {
        return MicroSeconds(frame.source == 0 && ++frames % 40 == 0 ? 6 : 0);
    });
    const double time = bench.Transfer(10'000'000);
    // Of 170 late frames, only the first few are taken for lost, and the window is restored.
    EXPECT_NEAR(bench.tcp->GetRetransmissions(), 5, 4);
    EXPECT(thresholds.back() > 1'000'000);
    EXPECT_NEAR(time, 1e7 / MSS * 1538 * 0.8e-9, 50e-6);
}

void
HalvesDctcpOnALoss(Case& test)
{
    Bench bench(Attributes{{"CongestionControl", "dctcp"}});
    std::vector<uint32_t> thresholds;
    std::vector<uint32_t> windows;
    Follow("SlowStartThreshold", thresholds);
    Follow("CongestionWindow", windows);
    LoseSegments(bench, {{3000, 1}});
    bench.Transfer(5'000'000);
    EXPECT_EQ(thresholds.back(), std::ranges::max(windows) / 2);
}

void
FollowsTheCubic(Case& test)
{
    // RFC 9438: after a loss at W, the window is back at W after cbrt(0.3 W / 0.4) seconds.
    Bench bench({{"InitialWindow", "300"},
                 {"ReceiveBuffer", "4MB"},
                 {"Handshake", "false"},
                 {"MinRto", "1s"},
                 {"Packets", "true"}});
    std::vector<uint32_t> windows;
    Follow("CongestionWindow", windows);
    bool hasLost = false;
    bench.wires->SetMeddler([&hasLost](EthernetFrame& frame) {
        return std::exchange(hasLost, true) ? MilliSeconds(frame.source == 0 ? 200 : 0) : LOST;
    });
    const double plateauAt = 0.4 + std::cbrt(0.3 * 300 / 0.4);
    bench.tcp->Carry({0, 0, 1, 1'000'000'000});
    for (const auto& [time, wanted] :
         {std::pair{plateauAt, 300.0}, {plateauAt + 4, 300 + 0.4 * 64}})
    {
        Simulator::Stop(Seconds(time) - Now());
        Simulator::Run();
        EXPECT_NEAR(windows.back() / static_cast<double>(MSS), wanted, 5);
    }
}

void
GrowsItsBuffers(Case& test)
{
    // The network says that it needs 128 KiB, but its round trip holds 2.5 MB.
    std::map<std::string, double> times;
    for (const char* buffer : {"auto", "128KiB"})
    {
        Bench bench({{"ReceiveBuffer", buffer}, {"MinRto", "20ms"}, {"Packets", "false"}});
        bench.wires->SetMeddler([](EthernetFrame&) { return MilliSeconds(1); });
        times[buffer] = bench.Transfer(20'000'000);
    }
    EXPECT_NEAR(times["128KiB"], 2e7 / 131072 * 2e-3, 0.03);
    EXPECT(times["auto"] < 0.045);
}

void
SkipsOrPaysForTheHandshake(Case& test)
{
    for (const bool shakes : {false, true})
    {
        Bench bench({{"Connections", "flow"}, {"Handshake", shakes ? "true" : "false"}});
        std::vector<uint8_t> flags;
        bench.wires->SetMeddler([&flags](EthernetFrame& frame) {
            flags.push_back(Segment(frame).header.GetFlags() & ~TcpHeader::PSH);
            return Time(0);
        });
        EXPECT_NEAR(bench.Transfer(100), shakes ? 6.4e-6 : 2.2e-6, 0.1e-6);
        using enum TcpHeader::Flags_t;
        const std::vector<uint8_t> all{SYN, SYN | ACK, ACK, FIN | ACK, FIN | ACK, ACK};
        EXPECT(std::ranges::equal(flags, all | std::views::drop(shakes ? 0 : 3)));
        EXPECT_EQ(Config::LookupMatches("/NodeList/*/$ns3::TcpL4Protocol/SocketList/*").GetN(), 0);
    }
}

void
ListsItsSockets(Case& test)
{
    for (const char* recovery : {"linux", "ns3"})
    {
        Bench bench(Attributes{{"Recovery", recovery}});
        std::vector<uint32_t> windows;
        Follow("CongestionWindow", windows);
        bench.Transfer(100'000);
        EXPECT_EQ(Config::LookupMatches("/NodeList/*/$ns3::TcpL4Protocol/SocketList/*").GetN(), 2);
        EXPECT(windows.size() > 3 && windows.back() > 10 * MSS);
    }
}

/// @return all that can be seen of random transfers on wires that lose, reorder, mark and go out
std::vector<int64_t>
RecordBadWires(Case& test, uint32_t seed, const char* packets)
{
    std::mt19937 random(seed);
    const auto pick = [&random](std::vector<std::string> options) {
        return options[random() % options.size()];
    };
    Bench bench(
        {{"Packets", packets},
         {"CongestionControl", pick({"cubic", "cubic", "reno", "dctcp", "bbr", "vegas", "ledbat"})},
         {"Profile", pick({"datacenter", "linux"})},
         {"Connections", pick({"pair", "flow"})},
         {"Handshake", pick({"true", "false"})},
         {"Sack", pick({"true", "true", "true", "false"})},
         {"Ecn", pick({"auto", "true"})},
         {"RtoJitter", pick({"0", "0.3"})},
         {"Retries", "100"},
         {"SendBuffer", pick({"auto", "auto", "5KB"})},
         {"ReceiveBuffer", pick({"auto", "auto", "30KB"})}},
        3);
    const uint32_t lossPerMille = std::array{0, 10, 100}[random() % 3];
    const uint32_t spreadNs = std::array{1, 20'000, 2'000'000}[random() % 3];
    const Time darkAt = MicroSeconds(random() % 400);
    const Time backAt = darkAt + MicroSeconds(1 << (random() % 14));
    std::vector<int64_t> seen;
    bench.wires->SetMeddler([&](EthernetFrame& frame) {
        const Segment segment(frame);
        seen.insert(seen.end(),
                    {Now().GetTimeStep(),
                     frame.label.flow,
                     frame.label.isEcnCapable,
                     frame.label.payload,
                     frame.GetBytes(),
                     segment.header.GetSequenceNumber().GetValue(),
                     segment.header.GetAckNumber().GetValue(),
                     segment.header.GetFlags(),
                     segment.header.GetWindowSize()});
        if (random() % 20 == 0)
        {
            MarkCongestion(frame);
        }
        const auto delay = NanoSeconds(random() % 10 == 0 ? random() % spreadNs : 0);
        return random() % 1000 < lossPerMille || (Now() > darkAt && Now() < backAt) ? LOST : delay;
    });
    constexpr uint64_t TRANSFERS = 12;
    for (uint64_t id = 0; id < TRANSFERS; ++id)
    {
        const uint32_t source = random() % 3;
        const Transfer transfer{id, source, (source + 1) % 3, random() % (1 << (random() % 20))};
        Simulator::Schedule(MicroSeconds(random() % 300),
                            [&bench, transfer] { bench.tcp->Carry(transfer); });
    }
    Simulator::Run();
    EXPECT_EQ(bench.arrivals.size(), TRANSFERS);
    for (const auto& [id, time] : bench.arrivals)
    {
        seen.push_back(time.GetTimeStep());
    }
    return seen;
}

void
SendsTheSameOnBothPaths(Case& test)
{
    UseFastScheduler();
    for (uint32_t seed = 0; seed < 80; ++seed)
    {
        const bool isSame =
            RecordBadWires(test, seed, "true") == RecordBadWires(test, seed, "false");
        test.Expect(isSame, "both paths agree", "seed " + std::to_string(seed), __FILE__, __LINE__);
    }
}

void
KeepsAnIdleConnectionSmall(Case& test)
{
    constexpr size_t TABLE_AND_ALLOCATOR = 96;
    EXPECT(sizeof(TcpStream) + sizeof(LinuxCubic) + TABLE_AND_ALLOCATOR < 1000);
}

const Suite g_tcpRecovery("photonic-tcp-recovery",
                          {{"holes and lost repeats need no timeout", RepairsWithoutATimeout},
                           {"a probe finds a lost tail", ProbesForALostTail},
                           {"and, in a datacenter, a lost repeat", ProbesForALostRepeat},
                           {"the back-off counts from the probe", BacksOffFromTheProbe},
                           {"timers fire on the kernel's ticks", FiresTimersOnTicks},
                           {"the window falls in proportion", ReducesInProportion},
                           {"a needless timeout is undone", UndoesANeedlessTimeout},
                           {"reordering is learnt", LearnsOfReordering},
                           {"DCTCP halves on a loss", HalvesDctcpOnALoss},
                           {"the window follows the cubic", FollowsTheCubic},
                           {"buffers grow", GrowsItsBuffers},
                           {"a flow opens and closes", SkipsOrPaysForTheHandshake},
                           {"configuration paths find its sockets", ListsItsSockets},
                           {"plain frames and packets agree", SendsTheSameOnBothPaths},
                           {"an idle connection is small", KeepsAnIdleConnectionSmall}});

} // namespace

} // namespace ns3::photonic::tcptest
