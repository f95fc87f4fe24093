// SPDX-License-Identifier: GPL-2.0-only

// What holds under both recoveries, and what ns-3's own has to keep doing.

#include "photonic-tcp-bench.h"

#include <algorithm>
#include <random>

namespace ns3::photonic::tcptest
{

namespace
{

void
FillsTheWire(Case& test)
{
    for (const char* control : {"cubic", "NewReno", "ns3::TcpDctcp", "bbr"})
    {
        for (const double rate : {10e9, 512e9, 1.6e12})
        {
            Bench bench({{"CongestionControl", control}}, 2, DataRate(static_cast<uint64_t>(rate)));
            const double time = bench.Transfer(10'000'000);
            // The handshake and the last frame's flight are three delays. Slow start adds a round
            // trip for each growth by half that the window needs. BBR's pacing starts slower.
            const double wire = 10'000'016 * 8 / rate * 1538 / 1460 + 3 * 2e-6;
            const double slowStart =
                std::max(0.0, std::log(rate / 8 * 4e-6 / 14600) / std::log(1.5));
            EXPECT(time >= wire);
            EXPECT_NEAR(time, wire, (slowStart + 1) * 4e-6 + (control[0] == 'b' ? 30e-6 : 0));
            EXPECT_EQ(bench.tcp->GetRetransmissions(), 0);
        }
    }
}

void
FillsTheWireBothWays(Case& test)
{
    for (const uint32_t hosts : {2, 8})
    {
        Bench bench({}, hosts, DataRate("200Gbps"));
        const uint64_t bytes = 7'000'000 / (hosts - 1);
        for (uint32_t pair = 0; pair < hosts * hosts; ++pair)
        {
            if (pair / hosts != pair % hosts)
            {
                bench.tcp->Carry({pair, pair / hosts, pair % hosts, bytes});
            }
        }
        Simulator::Run();
        // A host also sends an acknowledgement for every two segments.
        const double wire = 7e6 * 8 / 200e9 * (1538 + 42) / 1460;
        EXPECT_NEAR(bench.lastProgress.GetSeconds(), wire + 12e-6, 6e-6);
    }
}

void
BacksOffByTheClosedForm(Case& test)
{
    for (const auto& [rto, outage] :
         {std::pair{1e-3, 0.5e-3}, {1e-3, 0.204}, {0.2, 0.199}, {0.2, 0.201}, {1e-3, 100.0}})
    {
        Bench bench({{"Recovery", "ns3"}, {"MinRto", FormatNumber(rto) + "s"}});
        bench.SetOutage(MicroSeconds(300), Seconds(outage));
        EXPECT(bench.Transfer(1'000'000) > 0);
        double stall = 0;
        uint64_t timeouts = 0;
        for (double wait = rto; stall < outage; wait = std::min(2 * wait, 60.0), ++timeouts)
        {
            stall += wait;
        }
        EXPECT_NEAR(bench.longestStall.GetSeconds(), stall, 20e-6);
        EXPECT_EQ(bench.tcp->GetTimeouts(), timeouts);
    }
}

void
SurvivesALostHandshake(Case& test)
{
    for (const auto& [outage, timeouts] : {std::pair{20e-6, 1}, {0.204, 8}})
    {
        Bench bench;
        bench.SetOutage(Time(0), Seconds(outage));
        EXPECT_NEAR(bench.Transfer(0), ((1 << timeouts) - 1) * 1e-3, 10e-6);
        EXPECT_EQ(bench.tcp->GetTimeouts(), timeouts);
        EXPECT_EQ(bench.tcp->GetRetransmissions(), timeouts);
    }
}

void
ReportsAnAbort(Case& test)
{
    for (const auto& start : {Time(0), MicroSeconds(300)})
    {
        Bench bench({{"Recovery", "ns3"}, {"Retries", "6"}});
        bench.SetOutage(start, Seconds(1));
        EXPECT_EQ(bench.Transfer(1'000'000), -1);
        EXPECT(bench.failure.find("from host 0 to host 1") != std::string::npos);
        EXPECT_NEAR((bench.failedAt - start).GetSeconds(), 0.127, 200e-6);
    }
}

void
JitterBreaksPhaseLock(Case& test)
{
    for (const bool hasJitter : {false, true})
    {
        Bench bench({{"RtoJitter", hasJitter ? "0.5" : "0"}, {"InitialRto", "1ms"}});
        bench.wires->SetMeddler(
            [](EthernetFrame&) { return Now().GetMicroSeconds() % 1000 < 20 ? LOST : Time(0); });
        EXPECT_EQ(bench.Transfer(1000) > 0, hasJitter);
    }
}

void
ShrinksTheWindowWhenIdle(Case& test)
{
    for (const auto& [recovery, shrinks] :
         {std::pair{"ns3", false}, {"ns3", true}, {"linux", false}, {"linux", true}})
    {
        Bench bench({{"Recovery", recovery},
                     {"ReceiveBuffer", "128KiB"},
                     {"SlowStartAfterIdle", shrinks ? "true" : "false"},
                     {"SmallQueues", "false"}});
        bench.Transfer(1'000'000);
        Simulator::Stop(Seconds(1));
        Simulator::Run();
        uint32_t burst = 0;
        bench.wires->SetMeddler([&burst, start = Now()](EthernetFrame&) {
            burst += Now() < start + MicroSeconds(1);
            return Time(0);
        });
        bench.Transfer(1'000'000);
        EXPECT(shrinks ? burst == 10 : burst > 80);
    }
}

void
SendsThroughEndlessMarks(Case& test)
{
    Bench bench(Attributes{{"CongestionControl", "dctcp"}});
    bench.wires->SetMeddler([](EthernetFrame& frame) {
        MarkCongestion(frame);
        return Time(0);
    });
    // Two segments go in each round trip: two delays, their own time and the acknowledgement's.
    EXPECT_NEAR(bench.Transfer(1'000'000), 1e6 / 2920 * (4e-6 + (2 * 1538 + 84) * 0.8e-9), 0.3e-3);
    EXPECT_EQ(bench.tcp->GetTimeouts(), 0);
}

/// Random transfers among four hosts, on wires that lose, reorder and mark frames.
void
RunOnBadWires(Case& test, uint32_t seed)
{
    std::mt19937 random(seed);
    const auto pick = [&random](std::vector<std::string> options) {
        return options[random() % options.size()];
    };
    Bench bench({{"CongestionControl", pick({"cubic", "newreno", "dctcp", "bbr"})},
                 {"Profile", pick({"datacenter", "datacenter", "linux", "ns3"})},
                 {"MinRto", pick({"auto", "1ms"})},
                 {"Recovery", pick({"linux", "linux", "ns3"})},
                 {"Connections", pick({"pair", "pair", "flow"})},
                 {"Retries", "100"},
                 {"SmallQueues", pick({"auto", "true", "false"})},
                 {"Sack", pick({"true", "true", "false"})},
                 {"Ecn", pick({"auto", "true"})},
                 {"DupAckThreshold", pick({"1", "3", "3", "30"})},
                 {"RtoJitter", pick({"0", "0.3"})},
                 {"ReceiveBuffer", pick({"auto", "auto", "4KB", "30KB"})}},
                4);
    const uint32_t lossPerMille = std::array{0, 5, 30, 150}[random() % 4];
    const uint32_t spreadNs = std::array{1, 1, 5'000, 3'000'000}[random() % 4];

    // Count what is sent twice, from the wire alone.
    std::map<uint32_t, SequenceNumber32> highest;
    uint64_t repeats = 0;
    bench.wires->SetMeddler([&](EthernetFrame& frame) {
        const Segment segment(frame);
        const uint32_t length = segment.size + ((segment.header.GetFlags() & TcpHeader::SYN) != 0);
        const auto sequence = segment.header.GetSequenceNumber();
        auto& end = highest[frame.label.flow];
        repeats += length > 0 && sequence < end;
        end = std::max(end, sequence + SequenceNumber32(length));
        if (random() % 20 == 0)
        {
            MarkCongestion(frame);
        }
        const auto delay = NanoSeconds(random() % 10 == 0 ? random() % spreadNs : 0);
        return random() % 1000 < lossPerMille ? LOST : delay;
    });

    constexpr uint64_t TRANSFERS = 40;
    uint64_t bytes = 0;
    for (uint64_t id = 0; id < TRANSFERS; ++id)
    {
        const uint32_t source = random() % 4;
        const auto destination = static_cast<uint32_t>((source + 1 + random() % 2) % 4);
        const uint64_t size = random() % (1 << (random() % 20));
        bytes += size;
        Simulator::Schedule(MicroSeconds(random() % 500), [&bench, id, source, destination, size] {
            bench.tcp->Carry({id, source, destination, size});
        });
    }
    Simulator::Run();
    const auto name = "seed " + std::to_string(seed);
    test.Expect(bench.arrivals.size() == TRANSFERS, "all arrive", name, __FILE__, __LINE__);
    EXPECT_EQ(bench.faults, 0);
    EXPECT_EQ(bench.progress, bytes);
    EXPECT_EQ(bench.tcp->GetRetransmissions(), repeats);
}

void
DeliversOnceOnBadWires(Case& test)
{
    UseFastScheduler();
    for (uint32_t seed = 0; seed < 100; ++seed)
    {
        RunOnBadWires(test, seed);
    }
}

void
HearsMarksAcrossTheWrap(Case& test, const char* recovery)
{
    UseFastScheduler();
    Config::SetDefault("ns3::photonic::EthernetDevice::Mtu", UintegerValue(9216));
    Bench bench({{"Recovery", recovery}, {"CongestionControl", "dctcp"}, {"DelayedAckCount", "4"}});
    constexpr uint64_t GIB = 1 << 30;
    uint64_t nextMark = 5 * GIB / 2;
    Time markedAt = Seconds(-1);
    uint32_t answers = 0;
    bench.wires->SetMeddler([&](EthernetFrame& frame) {
        if (frame.source == 0 && bench.progress >= nextMark)
        {
            MarkCongestion(frame);
            markedAt = Now();
            nextMark += 7 * GIB / 4;
        }
        if (frame.source == 0 && Now() < markedAt + MilliSeconds(1))
        {
            answers += (Segment(frame).header.GetFlags() & TcpHeader::CWR) != 0;
        }
        return Time(0);
    });
    const uint64_t bytes = 13 * GIB / 3;
    EXPECT_NEAR(bench.Transfer(bytes), bytes * 8 / 10e9 * 9254 / 9176, 1e-3);
    EXPECT_EQ(bench.progress, bytes);
    EXPECT_EQ(answers, 2);
}

void
KeepsItsBackOffInAOneWayOutage(Case& test)
{
    Bench bench(Attributes{{"Recovery", "ns3"}});
    uint32_t attempts = 0;
    bench.wires->SetMeddler([&attempts](EthernetFrame& frame) {
        const bool isLost = frame.source == 0 && Now() > MicroSeconds(300);
        attempts += isLost && Now() > MicroSeconds(900) && Segment(frame).size > 0;
        return isLost ? LOST : Time(0);
    });
    StartApplication(*bench.wires, 2'000'000, true);
    Simulator::Stop(MilliSeconds(200));
    Simulator::Run();
    // They come after 1, 3, 7, ... 127 ms.
    EXPECT_EQ(attempts, 7);
}

/// @return the time, sequence number, acknowledgement and length of each frame of a lossy transfer
std::vector<int64_t>
RecordFrames(Wires& wires)
{
    std::vector<int64_t> frames;
    std::mt19937 random(7);
    wires.SetMeddler([&](EthernetFrame& frame) {
        const Segment segment(frame);
        frames.insert(frames.end(),
                      {Now().GetTimeStep(),
                       segment.header.GetSequenceNumber().GetValue(),
                       segment.header.GetAckNumber().GetValue(),
                       segment.size});
        const bool isOut = Now() > MilliSeconds(1) && Now() < MilliSeconds(5);
        return isOut || (segment.size > 0 && random() % 200 == 0) ? LOST : Time(0);
    });
    StartApplication(wires, 3'000'000, false);
    Simulator::Run();
    return frames;
}

void
SendsWhatStockTcpSends(Case& test)
{
    for (const std::string control : {"ns3::TcpCubic", "ns3::TcpNewReno", "ns3::TcpVegas"})
    {
        for (const char* pacing : {"false", "true"})
        {
            Config::Reset();
            for (const auto& [name, value] : Attributes{{"TcpL4Protocol::SocketType", control},
                                                        {"TcpSocket::SegmentSize", "1460"},
                                                        {"TcpSocket::SndBufSize", "262144"},
                                                        {"TcpSocket::DelAckTimeout", "200us"},
                                                        {"TcpSocketBase::MinRto", "1ms"},
                                                        {"TcpSocketBase::ClockGranularity", "1us"},
                                                        {"TcpSocketBase::Timestamp", "false"},
                                                        {"TcpSocketState::EnablePacing", pacing},
                                                        {"TcpSocketState::MaxPacingRate", "10Gbps"},
                                                        {"TcpCubic::HyStart", "false"}})
            {
                Config::SetDefault("ns3::" + name, StringValue(value));
            }
            const auto stock = CreateObject<Wires>(2, DataRate("10Gbps"), MicroSeconds(2));
            stock->InstallInternet();
            const auto wanted = RecordFrames(*stock);
            Simulator::Destroy();
            Config::Reset();

            UseFastScheduler();
            const Bench bench({{"Recovery", "ns3"},
                               {"CongestionControl", control},
                               {"Pacing", pacing},
                               {"SmallQueues", "false"}});
            const auto frames = RecordFrames(*bench.wires);
            EXPECT(bench.tcp->GetTimeouts() > 0);
            EXPECT_EQ(std::ranges::mismatch(frames, wanted).in1 - frames.begin(),
                      std::ssize(wanted));
            EXPECT_EQ(frames.size(), wanted.size());
        }
    }
}

/// Keeps what a fabric would hear.
struct StallLog : StallObserver
{
    void NotifyMinRto(Time rto) override
    {
        minRto = rto;
    }

    void NotifyTimeout(uint32_t source, uint32_t destination) override
    {
        timeouts += source == 0 && destination == 1;
    }

    void NotifyProgress(uint32_t source, uint32_t destination, Time waitingSince) override
    {
        longest = source == 0 && destination == 1 ? Max(longest, Now() - waitingSince) : longest;
    }

    Time minRto;
    uint32_t timeouts{0};
    Time longest;
};

void
TellsTheFabricOfStalls(Case& test)
{
    for (const bool isApplication : {false, true})
    {
        StallLog log;
        Bench bench;
        bench.wires->SetStallObserver(&log);
        bench.tcp->Install(bench.wires);
        // A second of idleness is no stall.
        bench.Transfer(1000);
        Simulator::Stop(Seconds(1));
        Simulator::Run();
        bench.SetOutage(Now() + MicroSeconds(300), MilliSeconds(2));
        isApplication ? StartApplication(*bench.wires, 1'000'000, false)
                      : bench.tcp->Carry({1, 0, 1, 1'000'000});
        Simulator::Run();
        EXPECT_EQ(log.minRto, MilliSeconds(1));
        EXPECT_EQ(log.timeouts, 2);
        // A probe goes before the first timeout.
        EXPECT_NEAR(log.longest.GetSeconds(), 3.3e-3, 300e-6);
    }
}

void
RefusesBadSettings(Case& test)
{
    EXPECT_INPUT_ERROR(Bench(Attributes{{"CongestionControl", "cubik"}}), "cubic, dctcp");
    EXPECT_INPUT_ERROR(Bench(Attributes{{"Mss", "1461"}}), "transport.mss");
    EXPECT_INPUT_ERROR(Bench(Attributes{{"ReceiveBuffer", "2KB"}}), "transport.receive_buffer");
    EXPECT_INPUT_ERROR(Bench({{"CongestionControl", "dctcp"}, {"Ecn", "false"}}), "transport.ecn");
    EXPECT_INPUT_ERROR(Bench({{"CongestionControl", "bbr"}, {"Pacing", "false"}}),
                       "transport.pacing");
}

const Suite g_tcp("photonic-tcp",
                  {{"one flow fills the wire at any rate", FillsTheWire},
                   {"flows in both directions fill it too", FillsTheWireBothWays},
                   {"an outage stalls as the closed form says", BacksOffByTheClosedForm},
                   {"a lost handshake costs its back-off only", SurvivesALostHandshake},
                   {"an abort is reported", ReportsAnAbort},
                   {"jitter breaks phase lock", JitterBreaksPhaseLock},
                   {"the window shrinks when idle", ShrinksTheWindowWhenIdle},
                   {"DCTCP sends through endless marks", SendsThroughEndlessMarks},
                   {"bad wires deliver every transfer once", DeliversOnceOnBadWires},
                   {"ECN works beyond 4 GiB",
                    [](Case& test) { HearsMarksAcrossTheWrap(test, "linux"); }},
                   {"and so does ns-3's", [](Case& test) { HearsMarksAcrossTheWrap(test, "ns3"); }},
                   {"a one-way outage keeps the back-off", KeepsItsBackOffInAOneWayOutage},
                   {"tuned and stock TCP send the same frames", SendsWhatStockTcpSends},
                   {"tells the fabric of stalls", TellsTheFabricOfStalls},
                   {"refuses bad settings", RefusesBadSettings}});

} // namespace

} // namespace ns3::photonic::tcptest
