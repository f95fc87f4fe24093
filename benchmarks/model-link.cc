// SPDX-License-Identifier: GPL-2.0-only

// The profile "linux" on the link of linux-link.c, with that program's arguments and output.
// RCVBUF is here the window itself. A last argument, if given, is the run number.

#include "ns3/core-module.h"
#include "ns3/photonic-module.h"
#include "ns3/tcp-socket-factory.h"

#include <algorithm>
#include <cstdio>

using namespace ns3;
using namespace ns3::photonic;

namespace
{

/// What the link does, in bits, bytes and seconds.
struct Link
{
    double rate;
    double delay;
    double queue;
    bool holds;
    double onset;
    double length;
    uint32_t lateEvery;
    double lateBy;
};

/// One end of the link.
class End : public EthernetDevice
{
  public:
    End(const Link& link, const Topology& network)
        : m_link(link),
          m_network(network)
    {
    }

    Ptr<Channel> GetChannel() const override
    {
        return nullptr;
    }

  private:
    bool Transmit(EthernetFrame frame) override
    {
        const auto& [rate, delay, queue, holds, onset, length, lateEvery, lateBy] = m_link;
        const double time = Now().GetSeconds();
        double start = std::max(m_busyUntil, time);
        double waiting = start - time;
        if (holds && start > onset && time < onset + length)
        {
            start = std::max(start, onset + length);
            waiting = start - (time > onset ? onset + length : time + length);
        }
        if (waiting * rate / 8 > queue)
        {
            DropFrame(frame, DropCause::QUEUE);
            return false;
        }
        m_busyUntil = start + GetWireBytes(frame.GetBytes()) * 8 / rate;
        if (!holds && start >= onset && start < onset + length)
        {
            DropFrame(frame, DropCause::OUTAGE);
            return false;
        }
        const bool isLate = GetHost() == 0 && lateEvery > 0 && ++m_passed % lateEvery == 0;
        const auto peer = m_network.GetHostDevice(1 - GetHost());
        Simulator::ScheduleWithContext(peer->GetNode()->GetId(),
                                       Seconds(m_busyUntil + delay + (isLate ? lateBy : 0) - time),
                                       [peer, frame] { peer->Deliver(frame); });
        return true;
    }

    Link m_link;
    const Topology& m_network;
    double m_busyUntil{0};
    uint32_t m_passed{0};
};

/// Two hosts and the link.
class TwoHosts : public Topology
{
  public:
    explicit TwoHosts(const Link& link)
        : m_link(link)
    {
    }

    Shape GetShape() const override
    {
        return {2,
                2,
                2,
                DataRate(static_cast<uint64_t>(m_link.rate)),
                Seconds(2 * m_link.delay),
                0};
    }

    int64_t AssignStreams(int64_t) override
    {
        return 0;
    }

    Carrier& GetLosslessCarrier(const CreditSettings&) override
    {
        throw InputError("transport.kind", "the link carries frames only");
    }

  private:
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override
    {
        std::vector<Ptr<EthernetDevice>> ends;
        for (uint32_t host = 0; host < 2; ++host)
        {
            hosts.Get(host)->AddDevice(ends.emplace_back(CreateObject<End>(m_link, *this)));
        }
        return ends;
    }

    void ReportFabric(Results&, Time) override
    {
    }

    Link m_link;
};

/// A connection that writes what it is allowed to, and the gaps at its receiver.
struct Flow
{
    void Write()
    {
        while (const auto bytes = std::min<uint64_t>(allowed - sent, client->GetTxAvailable()))
        {
            sent += client->Send(Create<Packet>(bytes));
        }
    }

    void Read(const Ptr<Socket>& socket)
    {
        socket->Recv();
        stall = std::max(stall, Now().GetSeconds() - lastArrival);
        lastArrival = std::max(lastArrival, Now().GetSeconds());
    }

    Ptr<Socket> client;
    uint64_t allowed{0};
    uint64_t sent{0};
    double lastArrival{0};
    double stall{0};
};

} // namespace

int
main(int argc, char** argv)
{
    const std::vector<std::string> words(argv, argv + argc);
    NS_ABORT_MSG_IF(words.size() < 14, "The top of linux-link.c lists the arguments");
    const auto number = [&words](size_t index) { return std::stod(words[index]); };
    const auto count = [&words](size_t index) { return std::stoull(words[index]); };
    const Link link{number(2),
                    number(3),
                    number(4),
                    words[6] == "hold",
                    number(7),
                    number(8),
                    static_cast<uint32_t>(count(12)),
                    number(13)};
    UsePicoseconds();
    UseFastScheduler();
    RngSeedManager::SetRun(words.size() > 14 ? count(14) : 1);

    const auto network = CreateObject<TwoHosts>(link);
    const auto tcp = CreateObject<TcpTransport>();
    tcp->SetAttribute("Profile", StringValue("linux"));
    tcp->SetAttribute("CongestionControl", StringValue(words[1]));
    tcp->SetAttribute("ReceiveBuffer", StringValue(count(5) ? words[5] : "auto"));
    // A TUN device takes every frame at once, so Linux's small queues never hold one back.
    tcp->SetAttribute("SmallQueues", BooleanValue(false));
    tcp->Install(network);

    std::vector<Flow> flows(count(11));
    uint16_t port = 5000;
    for (auto& flow : flows)
    {
        const auto create = [&network](uint32_t host) {
            return Socket::CreateSocket(network->GetHosts().Get(host),
                                        TcpSocketFactory::GetTypeId());
        };
        const InetSocketAddress address(GetHostAddress(1), port++);
        const auto listener = create(1);
        listener->Bind(address);
        listener->Listen();
        listener->SetAcceptCallback({}, [&flow](Ptr<Socket> server, const Address&) {
            server->SetRecvCallback([&flow](Ptr<Socket> socket) { flow.Read(socket); });
        });
        flow = {create(0), count(10), 0, link.onset};
        flow.client->SetSendCallback([&flow](Ptr<Socket>, uint32_t) { flow.Write(); });
        flow.client->Connect(address);
        Simulator::Schedule(Seconds(count(10) ? link.onset + 1e-5 : 0), [&flow, bytes = count(9)] {
            flow.allowed += bytes;
            flow.Write();
        });
    }
    Simulator::Run();
    std::printf("%.6f %.6f %lu\n",
                std::ranges::max(flows, {}, &Flow::stall).stall,
                std::ranges::max(flows, {}, &Flow::lastArrival).lastArrival,
                tcp->GetRetransmissions());
    flows.clear();
    Simulator::Destroy();
}
