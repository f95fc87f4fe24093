// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FABRIC_FIXTURES_H
#define PHOTONIC_FABRIC_FIXTURES_H

#include "photonic-test-case.h"

#include "ns3/object-factory.h"
#include "ns3/photonic-dragonfly-helper.h"
#include "ns3/photonic-fat-tree-helper.h"
#include "ns3/photonic-schema.h"

#include <map>
#include <set>

namespace ns3::photonic
{

/// An EtherType for experiments, which keeps IP out of a test.
constexpr uint16_t TEST_PROTOCOL = 0x88b5;

/// Set an attribute from text, as a scenario does.
inline void
SetDefault(const std::string& attribute, const std::string& value)
{
    Config::SetDefault("ns3::photonic::" + attribute, StringValue(value));
}

/// @return a network that is not installed yet, made from the keys of a scenario
inline Ptr<PacketFabricHelper>
MakeFabric(const std::string& topology, Settings network, const Settings& steering = {})
{
    network["topology"] = topology;
    ApplySettings("network", network);
    ApplySettings("steering", steering);
    if (topology == "dragonfly")
    {
        return CreateObject<DragonflyHelper>();
    }
    return CreateObject<FatTreeHelper>();
}

/// Send frames with this much payload from a device to a host, now.
inline void
SendFrames(Ptr<NetDevice> device, uint32_t host, uint32_t count, uint32_t payload = 1500)
{
    for (uint32_t i = 0; i < count; ++i)
    {
        device->Send(Create<Packet>(payload), GetHostMac(host), TEST_PROTOCOL);
    }
}

/// Append the time of each frame that a device hands to its node to a list.
inline void
RecordArrivals(Ptr<NetDevice> device, std::vector<Time>& arrivals)
{
    device->TraceConnectWithoutContext("MacRx",
                                       Callback<void, Ptr<const Packet>>([&arrivals](auto) {
                                           arrivals.push_back(Simulator::Now());
                                       }));
}

/// @return a port on a node of its own, as a host's
inline Ptr<EthernetPort>
MakeHostPort(uint32_t host)
{
    const auto port = CreateObject<EthernetPort>();
    port->SetHost(host);
    CreateObject<Node>()->AddDevice(port);
    return port;
}

/// Gives transfers to a carrier, and checks what it says of them.
struct Ledger : TransferListener
{
    Carrier& carrier;                   ///< Under test.
    uint64_t offered{0};                ///< Transfers.
    uint64_t offeredBytes{0};           ///< Their bytes.
    uint64_t arrivedBytes{0};           ///< As progress was reported.
    std::set<uint64_t> sent;            ///< Their ids.
    std::map<uint64_t, Time> delivered; ///< When, by id.
    std::string fault;                  ///< The last breach of the contract.
    Time last;                          ///< The last delivery.
    uint64_t stopAfter{0};              ///< Stop the simulator after so many deliveries.

    /// @param under the carrier
    explicit Ledger(Carrier& under)
        : carrier(under)
    {
        carrier.SetListener(this);
    }

    /// Start a transfer after a delay.
    void Offer(uint32_t source, uint32_t destination, uint64_t bytes, Time delay = Seconds(0))
    {
        offeredBytes += bytes;
        stopAfter = ++offered;
        Simulator::Schedule(delay,
                            &Carrier::Carry,
                            &carrier,
                            Transfer{offered, source, destination, bytes});
    }

    /// @return whether every byte has arrived once
    bool IsSettled() const
    {
        return fault.empty() && delivered.size() == offered && arrivedBytes >= offeredBytes;
    }

    void NotifySent(uint64_t id) override
    {
        fault = sent.insert(id).second ? fault : "sent twice";
    }

    void NotifyDelivered(uint64_t id) override
    {
        last = Simulator::Now();
        fault = sent.contains(id) && delivered.emplace(id, last).second ? fault : "bad delivery";
        if (delivered.size() == stopAfter)
        {
            Simulator::Stop();
        }
    }

    void NotifyProgress(uint64_t bytes) override
    {
        arrivedBytes += bytes;
    }

    void NotifyFailure(const std::string& reason) override
    {
        fault = reason;
        Simulator::Stop();
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_FABRIC_FIXTURES_H
