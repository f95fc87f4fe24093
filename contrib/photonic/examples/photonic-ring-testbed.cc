// SPDX-License-Identifier: GPL-2.0-only

// One four-ring switch of the testbed of Michelogiannakis et al. 2019 from single parts, in a fat
// tree of two pods. Each ToR's uplink has a wavelength, and each ring feeds an aggregation port.
//
//     ToR 0 to 3 --> multiplexer --> amplifier --> ring 0 --> ring 1 --> ring 2 --> ring 3
//                                                    '-- agg 0 --'          '-- agg 1 --'
//
// After 1.5 ms rings 0 and 2 swap wavelengths, so that ToR 0 reaches the other pod without the
// core. With --helper, FatTreeHelper and its controller build and do the same.

#include "photonic-example-traffic.h"

#include "ns3/command-line.h"
#include "ns3/double.h"
#include "ns3/photonic-fat-tree-helper.h"
#include "ns3/photonic-fibre-helper.h"
#include "ns3/photonic-host-stack.h"
#include "ns3/photonic-wdm-parts.h"
#include "ns3/pointer.h"

using namespace ns3;
using namespace ns3::photonic;

namespace
{

constexpr uint32_t TORS = 4;
constexpr uint32_t HOSTS_PER_TOR = 4;
constexpr uint32_t HOSTS = TORS * HOSTS_PER_TOR;

/// @return a node that is a packet switch
Ptr<Node>
MakeSwitch()
{
    const auto node = CreateObject<Node>();
    node->AggregateObject(CreateObject<PacketSwitch>());
    return node;
}

/// @return a new port of a switch, which leads to some hosts. Earlier routes come first.
Ptr<EthernetPort>
AddPort(Ptr<Node> node, uint32_t firstHost, uint32_t hosts)
{
    const auto port = CreateObject<EthernetPort>();
    node->AddDevice(port);
    const auto owner = node->GetObject<PacketSwitch>();
    owner->GetRouteTable().Add(firstHost, hosts, {static_cast<uint16_t>(owner->AddPort(port))});
    return port;
}

/// Lay a fibre each way between two ports.
void
Join(Ptr<EthernetPort> a, Ptr<EthernetPort> b)
{
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)})
    {
        const auto fibre = CreateObject<WdmChannel>();
        from->SetTransmitFibre(fibre);
        to->SetReceiveFibre(fibre);
    }
}

NodeContainer
BuildFromParts(Time swap)
{
    FibreHelper cords;
    cords.SetChannelAttribute("Delay", TimeValue(Seconds(0)));
    FibreHelper halves;
    halves.SetChannelAttribute("Delay", TimeValue(NanoSeconds(250)));
    const FibreHelper downlinks;
    const auto multiplexer = CreateObjectWithAttributes<Multiplexer>("FirstChannel",
                                                                     DoubleValue(26),
                                                                     "SpacingGhz",
                                                                     DoubleValue(400));
    const auto amplifier = CreateObject<Amplifier>();
    cords.Connect(multiplexer->Output(), amplifier->Input());
    auto bus = amplifier->Output();

    const NodeContainer hosts(HOSTS);
    const std::array aggs{MakeSwitch(), MakeSwitch()};
    std::vector<Ptr<Transceiver>> uplinks;
    std::vector<Ptr<Microring>> rings;
    for (uint32_t index = 0; index < TORS; ++index)
    {
        const auto tor = MakeSwitch();
        for (uint32_t host = index * HOSTS_PER_TOR; host < (index + 1) * HOSTS_PER_TOR; ++host)
        {
            const auto port = CreateObject<EthernetPort>();
            hosts.Get(host)->AddDevice(port);
            port->SetHost(host);
            InstallHostStack(port);
            Join(port, AddPort(tor, host, 1));
        }
        const DoubleValue channel(multiplexer->GetGridChannel(index));
        TransceiverHelper transceivers;
        transceivers.SetTransceiverAttribute("ItuChannel", channel);
        const auto lower = transceivers.Plug(AddPort(tor, 0, HOSTS));
        const auto upper =
            transceivers.Plug(AddPort(aggs[index / 2], index * HOSTS_PER_TOR, HOSTS_PER_TOR));
        const auto ring = CreateObjectWithAttributes<Microring>("ItuChannel", channel);
        halves.Connect(lower->Output(), multiplexer->Input(index));
        // With the multiplexer's 3 dB and a ring's 1 dB, coupling to the chip makes 12.5 dB.
        cords.Connect(bus, ring->Input(Microring::BUS))
            ->SetAttribute("LossDb", DoubleValue(index == 0 ? 8.5 : 0));
        halves.Connect(ring->Output(Microring::DROP), upper->Input());
        downlinks.Connect(upper->Output(), lower->Input());
        bus = ring->Output(Microring::THROUGH);
        uplinks.push_back(lower);
        rings.push_back(ring);
    }
    const auto core = MakeSwitch();
    for (const uint32_t pod : {0, 1})
    {
        Join(AddPort(aggs[pod], 0, HOSTS), AddPort(core, pod * HOSTS / 2, HOSTS / 2));
    }

    std::cout << "margin " << uplinks[0]->GetBudget().marginDb << " dB\n";
    Simulator::Schedule(swap, &Microring::Tune, rings[0], rings[2]->GetItuChannel());
    Simulator::Schedule(swap, &Microring::Tune, rings[2], rings[0]->GetItuChannel());
    return hosts;
}

NodeContainer
BuildWithHelper(Time swap)
{
    const auto network = CreateObject<FatTreeHelper>();
    for (const auto& [name, value] :
         {std::pair{"Pods", 2}, {"TorsPerPod", 2}, {"AggsPerPod", 1}, {"OcsRadix", 4}})
    {
        network->SetAttribute(name, UintegerValue(value));
    }
    network->SetAttribute("HostsPerTor", UintegerValue(HOSTS_PER_TOR));
    network->SetAttribute("Taper", DoubleValue(2));
    const auto controller = network->GetController();
    controller->SetAttribute("Policy", PointerValue(CreateObject<FunctionPolicy>([](auto&) {
                                 return Circuits{{1, 0, 0, 1}};
                             })));
    controller->SetAttribute("Trigger", StringValue("times"));
    controller->SetAttribute("Times", StringValue(ListText<TimeList>::Format({swap})));
    controller->SetAttribute("Outage", StringValue("drop"));
    controller->SetAttribute("OutageTime", StringValue("20us"));
    network->InstallInternet();
    std::cout << "margin " << network->GetOcsLayer().GetDevices()[0]->GetBudget(0).marginDb
              << " dB\n";
    return network->GetHosts();
}

} // namespace

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    ExampleTraffic traffic;
    bool helper = false;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("helper", "Let FatTreeHelper build the network", helper);
    commandLine.Parse(argc, argv);

    const auto hosts = (helper ? BuildWithHelper : BuildFromParts)(MicroSeconds(1500));
    traffic.AddUdp(hosts.Get(0), hosts.Get(8), MicroSeconds(0));     // Through the core.
    traffic.AddUdp(hosts.Get(1), hosts.Get(9), MicroSeconds(1005));  // Through the change.
    traffic.AddUdp(hosts.Get(4), hosts.Get(12), MicroSeconds(1005)); // Its ring stays as it is.
    traffic.AddTcp(hosts.Get(0), hosts.Get(8), MilliSeconds(3));
    traffic.AddTcp(hosts.Get(4), hosts.Get(12), MilliSeconds(3));
    traffic.Run();
}
