// SPDX-License-Identifier: GPL-2.0-only

// Applications' sockets under Linux's recovery.

#include "photonic-tcp-bench.h"

#include "ns3/photonic-host-tcp.h"
#include "ns3/tcp-socket-base.h"

#include <random>

namespace ns3::photonic::tcptest
{

namespace
{

/// An end of a connection that writes some real bytes, closes, and keeps what it reads.
struct Talker
{
    void Use(const Ptr<Socket>& own)
    {
        socket = own;
        socket->SetSendCallback([this](Ptr<Socket>, uint32_t) { Write(); });
        socket->SetRecvCallback([this](Ptr<Socket>) { Read(); });
        socket->SetDataSentCallback([this](Ptr<Socket>, uint32_t bytes) { toldSent += bytes; });
        socket->SetCloseCallbacks([this](Ptr<Socket>) { ++closes; },
                                  [this](Ptr<Socket>) { ++errors; });
        socket->TraceConnectWithoutContext(
            "State",
            Callback<void, TcpSocket::TcpStates_t, TcpSocket::TcpStates_t>(
                [this](auto, auto state) { states.push_back(state); }));
    }

    void Write()
    {
        while (const auto size =
                   std::min<size_t>({text.size() - written, socket->GetTxAvailable(), 777}))
        {
            written += socket->Send(&text[written], size, 0);
        }
        if (written == text.size() && std::exchange(shutsDown, false))
        {
            socket->ShutdownSend();
        }
    }

    void Read()
    {
        for (Ptr<Packet> packet; !isAsleep && (packet = socket->Recv()) && packet->GetSize() > 0;)
        {
            heard.resize(heard.size() + packet->GetSize());
            packet->CopyData(&heard[heard.size() - packet->GetSize()], packet->GetSize());
        }
    }

    std::vector<uint8_t> text;
    std::vector<uint8_t> heard;
    std::vector<TcpSocket::TcpStates_t> states;
    Ptr<Socket> socket;
    size_t written{0};
    size_t toldSent{0};
    uint32_t closes{0};
    uint32_t errors{0};
    bool shutsDown{true};
    bool isAsleep{false};
};

/// A client on host 0 and a server on host 1, either of which may have ns-3's plain socket.
struct Conversation
{
    Conversation(const Bench& bench, size_t asked, size_t answered, int stockHost = -1)
    {
        std::mt19937 random(asked);
        std::generate_n(std::back_inserter(client.text), asked, random);
        std::generate_n(std::back_inserter(server.text), answered, random);
        const auto create = [&](int host) {
            const auto tcp = bench.wires->GetHosts().Get(host)->GetObject<HostTcp>();
            return host == stockHost ? tcp->CreateSocket() : tcp->CreateApplicationSocket();
        };
        listener = create(1);
        listener->Bind(InetSocketAddress(Ipv4Address::GetAny(), 80));
        listener->Listen();
        listener->SetAcceptCallback({},
                                    [this](Ptr<Socket> own, const Address&) { server.Use(own); });
        client.Use(create(0));
        Simulator::ScheduleNow(
            [this] { client.socket->Connect(InetSocketAddress(GetHostAddress(1), 80)); });
    }

    Talker client;
    Talker server;
    Ptr<Socket> listener;
};

void
CarriesRealBytesOnBadWires(Case& test)
{
    UseFastScheduler();
    for (uint32_t seed = 0; seed < 24; ++seed)
    {
        std::mt19937 random(seed);
        Bench bench({{"CongestionControl", std::array{"cubic", "dctcp", "bbr"}[seed % 3]},
                     {"Profile", seed % 2 ? "linux" : "datacenter"},
                     {"Sack", seed % 5 ? "true" : "false"},
                     {"ReceiveBuffer", seed % 4 ? "auto" : "10KB"}});
        bench.wires->SetMeddler([&random](EthernetFrame& frame) {
            if (random() % 20 == 0)
            {
                MarkCongestion(frame);
            }
            return random() % 15 == 0 ? LOST : MicroSeconds(random() % 8 == 0 ? random() % 50 : 0);
        });
        Conversation talk(bench, 1 + random() % 300'000, 1 + random() % 300'000);
        Simulator::Run();
        for (const auto& [own, other] :
             {std::pair{&talk.client, &talk.server}, {&talk.server, &talk.client}})
        {
            EXPECT(own->heard == other->text);
            EXPECT_EQ(own->toldSent, own->text.size());
            EXPECT_EQ(own->closes, 1);
            EXPECT_EQ(own->errors, 0);
            EXPECT_EQ(own->states.back(), TcpSocket::CLOSED);
        }
    }
}

void
TalksToStockSockets(Case& test)
{
    for (const int stockHost : {0, 1})
    {
        Bench bench(Attributes{{"Profile", "linux"}});
        uint32_t frames = 0;
        bench.wires->SetMeddler(
            [&](EthernetFrame&) { return ++frames % 41 == 0 ? LOST : Time(0); });
        Conversation talk(bench, 200'000, 100'000, stockHost);
        talk.client.shutsDown = talk.server.shutsDown = false;
        Simulator::Run();
        EXPECT(talk.server.heard == talk.client.text);
        EXPECT(talk.client.heard == talk.server.text);
    }
}

void
PassesThroughTheStatesOfClosing(Case& test)
{
    Bench bench;
    Conversation talk(bench, 5000, 0);
    talk.server.shutsDown = false;
    Simulator::Schedule(MilliSeconds(1), [&talk] { talk.server.socket->Close(); });
    Simulator::Run();
    using enum TcpSocket::TcpStates_t;
    EXPECT((talk.client.states ==
            std::vector{SYN_SENT, ESTABLISHED, FIN_WAIT_1, FIN_WAIT_2, TIME_WAIT, CLOSED}));
    EXPECT((talk.server.states == std::vector{CLOSE_WAIT, LAST_ACK, CLOSED}));
}

void
WaitsForASlowReader(Case& test)
{
    // The update of the window arrives, or is lost and has to be asked for.
    for (const bool isLost : {false, true})
    {
        Bench bench(Attributes{{"ReceiveBuffer", "20KB"}});
        Conversation talk(bench, 100'000, 0);
        talk.server.isAsleep = true;
        bench.SetOutage(MilliSeconds(4), MicroSeconds(isLost ? 100 : 0));
        Simulator::Schedule(MilliSeconds(4), [&] {
            EXPECT_EQ(talk.server.socket->GetRxAvailable(), 20'000);
            talk.server.isAsleep = false;
            talk.server.Read();
        });
        Simulator::Stop(MicroSeconds(4500));
        Simulator::Run();
        EXPECT_EQ(talk.server.heard == talk.client.text, !isLost);
        Simulator::Run();
        EXPECT(talk.server.heard == talk.client.text);
        EXPECT_EQ(bench.tcp->GetRetransmissions(), 0);
    }
}

void
TellsOfFailures(Case& test)
{
    for (const bool hasListener : {false, true})
    {
        Bench bench(Attributes{{"Retries", "3"}});
        Conversation talk(bench, 1'000'000, 0);
        bool hasFailed = false;
        talk.client.socket->SetConnectCallback({}, [&hasFailed](Ptr<Socket>) { hasFailed = true; });
        if (!hasListener)
        {
            talk.listener->Close();
        }
        bench.SetOutage(MicroSeconds(100), Seconds(1));
        Simulator::Run();
        EXPECT_EQ(hasFailed, !hasListener);
        EXPECT_EQ(talk.client.errors, hasListener);
        EXPECT_EQ(talk.client.socket->Send(Create<Packet>(1)), -1);
    }
}

template <typename... Values>
void
Count(const Ptr<Socket>& socket,
      std::map<std::string, uint32_t>& counts,
      std::initializer_list<const char*> names)
{
    for (const char* name : names)
    {
        socket->TraceConnectWithoutContext(
            name,
            Callback<void, Values...>([&count = counts[name]](Values...) { ++count; }));
    }
}

void
FiresEveryTraceSource(Case& test)
{
    Bench bench({{"CongestionControl", "dctcp"}, {"Pacing", "true"}});
    uint32_t frames = 0;
    bench.wires->SetMeddler([&frames](EthernetFrame& frame) {
        if (++frames % 23 == 0)
        {
            MarkCongestion(frame);
        }
        return frames % 51 == 0 ? LOST : Time(0);
    });
    Conversation talk(bench, 300'000, 300'000);
    const auto socket = talk.client.socket;
    std::map<std::string, uint32_t> counts;
    using Own = Ptr<const TcpSocketBase>;
    Count<uint32_t, uint32_t>(socket,
                              counts,
                              {"CongestionWindow",
                               "CongestionWindowInflated",
                               "SlowStartThreshold",
                               "BytesInFlight",
                               "RWND",
                               "AdvWND"});
    Count<Time, Time>(socket, counts, {"RTO", "RTT", "LastRTT"});
    Count<SequenceNumber32, SequenceNumber32>(socket,
                                              counts,
                                              {"NextTxSequence",
                                               "HighestSequence",
                                               "HighestRxSequence",
                                               "HighestRxAck",
                                               "EcnEchoSeq",
                                               "EcnCeSeq",
                                               "EcnCwrSeq"});
    Count<TcpSocketState::TcpCongState_t, TcpSocketState::TcpCongState_t>(socket,
                                                                          counts,
                                                                          {"CongState"});
    Count<TcpSocketState::EcnState_t, TcpSocketState::EcnState_t>(socket, counts, {"EcnState"});
    Count<DataRate, DataRate>(socket, counts, {"PacingRate"});
    Count<Ptr<const Packet>, const TcpHeader&, Own>(socket, counts, {"Tx", "Rx"});
    Count<Ptr<const Packet>, const TcpHeader&, const Address&, const Address&, Own>(
        socket,
        counts,
        {"Retransmission"});
    Simulator::Run();
    for (const auto& [name, count] : counts)
    {
        test.Expect(count > 0, "it fires", name, __FILE__, __LINE__);
    }
}

void
TakesTheAttributesOfItsSocket(Case& test)
{
    Bench bench;
    Conversation talk(bench, 100'000, 0);
    talk.client.socket->SetAttribute("SegmentSize", UintegerValue(500));
    talk.client.socket->SetAttribute("InitialCwnd", UintegerValue(3));
    std::vector<uint32_t> firstFlight;
    bench.wires->SetMeddler([&firstFlight](EthernetFrame& frame) {
        const uint32_t size = Segment(frame).size;
        firstFlight.insert(firstFlight.end(), size > 0 && Now() < MicroSeconds(8), size);
        return Time(0);
    });
    Simulator::Run();
    EXPECT((firstFlight == std::vector<uint32_t>{500, 500, 500}));
    EXPECT(talk.server.heard == talk.client.text);
}

const Suite g_tcpSocket("photonic-tcp-socket",
                        {{"real bytes cross bad wires both ways", CarriesRealBytesOnBadWires},
                         {"it talks to ns-3's own sockets", TalksToStockSockets},
                         {"it passes through the states of closing",
                          PassesThroughTheStatesOfClosing},
                         {"a slow reader holds the writer back", WaitsForASlowReader},
                         {"a refusal and an abort are told", TellsOfFailures},
                         {"every trace source fires", FiresEveryTraceSource},
                         {"a socket's attributes take effect", TakesTheAttributesOfItsSocket}});

} // namespace

} // namespace ns3::photonic::tcptest
