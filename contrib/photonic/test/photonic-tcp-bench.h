// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_BENCH_H
#define PHOTONIC_TCP_BENCH_H

#include "photonic-test-case.h"
#include "photonic-test-wires.h"

#include "ns3/boolean.h"
#include "ns3/ipv4-header.h"
#include "ns3/photonic-scheduler.h"
#include "ns3/photonic-tcp-transport.h"
#include "ns3/string.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-socket-factory.h"
#include "ns3/tcp-socket.h"
#include "ns3/uinteger.h"

#include <map>
#include <set>

namespace ns3::photonic::tcptest
{

using Attributes = std::map<std::string, std::string>;
inline const std::optional<Time> LOST;

/// A frame's TCP header and the length of its payload.
struct Segment
{
    explicit Segment(const EthernetFrame& frame)
    {
        const auto copy = frame.packet->Copy();
        Ipv4Header ip;
        copy->RemoveHeader(ip);
        copy->RemoveHeader(header);
        size = copy->GetSize();
    }

    TcpHeader header;
    uint32_t size;
};

/// Mark a frame, as a queue would.
inline void
MarkCongestion(EthernetFrame& frame)
{
    frame.isMarked = frame.label.isEcnCapable && frame.plain;
    if (frame.label.isEcnCapable)
    {
        Ipv4Header ip;
        frame.packet->RemoveHeader(ip);
        ip.SetEcn(Ipv4Header::ECN_CE);
        frame.packet->AddHeader(ip);
    }
}

/// Hosts on bare wires with the TCP transport and a timeout of 1 ms, and all that it reports.
struct Bench : TransferListener
{
    explicit Bench(const Attributes& attributes = {},
                   uint32_t hosts = 2,
                   DataRate rate = DataRate("10Gbps"))
        : wires(CreateObject<Wires>(hosts, rate, MicroSeconds(2)))
    {
        tcp->SetAttribute("MinRto", StringValue("1ms"));
        for (const auto& [name, value] : attributes)
        {
            tcp->SetAttribute(name, StringValue(value));
        }
        tcp->SetListener(this);
        tcp->Check(*wires);
        tcp->Install(wires);
    }

    ~Bench() override
    {
        Simulator::Destroy();
    }

    /// Lose the frames that leave their hosts in a period.
    void SetOutage(Time start, Time length) const
    {
        wires->SetMeddler([this, start, length](EthernetFrame&) {
            const Time time = wires->GetDeparture();
            return time >= start && time < start + length ? LOST : Time(0);
        });
    }

    /// @return when a transfer from host 0 to host 1 arrives, in seconds, or -1
    double Transfer(uint64_t bytes)
    {
        const uint64_t id = sent.size();
        tcp->Carry({id, 0, 1, bytes});
        Simulator::Run();
        return arrivals.contains(id) ? arrivals[id].GetSeconds() : -1;
    }

    void NotifySent(uint64_t id) override
    {
        faults += !sent.insert(id).second;
    }

    void NotifyDelivered(uint64_t id) override
    {
        faults += !sent.contains(id) || !arrivals.emplace(id, Now()).second;
    }

    void NotifyProgress(uint64_t bytes) override
    {
        longestStall = Max(longestStall, Now() - lastProgress);
        lastProgress = Now();
        progress += bytes;
    }

    void NotifyFailure(const std::string& reason) override
    {
        failure = reason;
        failedAt = Now();
    }

    Ptr<Wires> wires;
    Ptr<TcpTransport> tcp{CreateObject<TcpTransport>()};
    std::set<uint64_t> sent;
    std::map<uint64_t, Time> arrivals;
    uint32_t faults{0};
    uint64_t progress{0};
    Time lastProgress;
    Time longestStall;
    std::string failure;
    Time failedAt;
};

/// Open a connection as any application does. Host 0 sends some bytes, and host 1 too if asked.
inline void
StartApplication(const Wires& wires, uint32_t bytes, bool isTwoWay)
{
    const auto create = [&wires](uint32_t host) {
        return Socket::CreateSocket(wires.GetHosts().Get(host), TcpSocketFactory::GetTypeId());
    };
    const auto serve = [bytes](Ptr<Socket> socket, bool sends) {
        const auto left = std::make_shared<uint32_t>(sends ? bytes : 0);
        socket->SetRecvCallback(Callback<void, Ptr<Socket>>([](Ptr<Socket> end) { end->Recv(); }));
        socket->SetSendCallback(
            Callback<void, Ptr<Socket>, uint32_t>([left](Ptr<Socket> end, uint32_t) {
                for (; *left > 0 && end->GetTxAvailable() >= 1000; *left -= 1000)
                {
                    end->Send(Create<Packet>(1000));
                }
            }));
    };
    const auto server = create(1);
    server->Bind(InetSocketAddress(Ipv4Address::GetAny(), 80));
    server->Listen();
    server->SetAcceptCallback({},
                              Callback<void, Ptr<Socket>, const Address&>(
                                  [=](Ptr<Socket> end, const Address&) { serve(end, isTwoWay); }));
    const auto client = create(0);
    serve(client, true);
    client->Connect(InetSocketAddress(GetHostAddress(1), 80));
}

} // namespace ns3::photonic::tcptest

#endif // PHOTONIC_TCP_BENCH_H
