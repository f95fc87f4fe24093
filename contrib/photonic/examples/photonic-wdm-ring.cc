// SPDX-License-Identifier: GPL-2.0-only

// Four routers on one ring of fibre. Each pair that is linked has a wavelength of its own, which a
// microring adds at one router and another drops at the other. Both directions go round the same
// way.
//
//     +--> 0 ----> 1 ----> 2 ----> 3 --+      0 and 2: channel 26     0 and 1: channel 34
//     +--------------------------------+      1 and 3: channel 30

#include "photonic-example-traffic.h"

#include "ns3/command-line.h"
#include "ns3/double.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-global-routing-helper.h"
#include "ns3/photonic-fibre-helper.h"
#include "ns3/photonic-wdm-parts.h"

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    ExampleTraffic traffic;
    bool traces = false;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("traces", "Write pcap and ASCII traces", traces);
    commandLine.Parse(argc, argv);

    const NodeContainer routers(4);
    InternetStackHelper().Install(routers);
    Ipv4AddressHelper addresses("10.1.0.0", "255.255.255.0");
    TransceiverHelper transceivers;
    FibreHelper cords;
    cords.SetChannelAttribute("Delay", TimeValue(Seconds(0)));
    FibreHelper spans;
    spans.SetChannelAttribute("Delay", TimeValue(MicroSeconds(2)));

    std::vector<std::vector<Ptr<Microring>>> ringsOfRouter(routers.GetN());
    const auto link = [&](uint32_t a, uint32_t b, double channel) {
        transceivers.SetTransceiverAttribute("ItuChannel", DoubleValue(channel));
        NetDeviceContainer ports;
        for (const auto router : {a, b})
        {
            const auto port = transceivers.Install(routers.Get(router)).Get(0);
            const auto ring =
                CreateObjectWithAttributes<Microring>("ItuChannel", DoubleValue(channel));
            cords.Connect(TransceiverHelper::Get(port)->Output(), ring->Input(Microring::ADD));
            cords.Connect(ring->Output(Microring::DROP), TransceiverHelper::Get(port)->Input());
            ringsOfRouter[router].push_back(ring);
            ports.Add(port);
        }
        addresses.Assign(ports);
        addresses.NewNetwork();
        return TransceiverHelper::Get(ports.Get(0));
    };
    const auto first = link(0, 2, 26);
    link(1, 3, 30);
    link(0, 1, 34);

    auto previous = ringsOfRouter.back().back();
    for (const auto& rings : ringsOfRouter)
    {
        for (const auto& ring : rings)
        {
            (ring == rings.front() ? spans : cords)
                .Connect(previous->Output(Microring::THROUGH), ring->Input(Microring::BUS));
            previous = ring;
        }
    }
    // Only now does the light say who is whose neighbour.
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();
    std::cout << "budget " << first->GetBudget().overview << '\n';

    if (traces)
    {
        transceivers.EnablePcapAll("wdm-ring");
        transceivers.EnableAsciiAll(AsciiTraceHelper().CreateFileStream("wdm-ring.tr"));
    }
    traffic.AddUdp(routers.Get(0), routers.Get(2), MilliSeconds(0));
    traffic.AddUdp(routers.Get(2), routers.Get(3), MilliSeconds(1)); // By way of 0 and 1.
    // These two share the fibre from 1 to 2, each at the full rate of its wavelength.
    traffic.AddTcp(routers.Get(0), routers.Get(2), MilliSeconds(3));
    traffic.AddTcp(routers.Get(1), routers.Get(3), MilliSeconds(3));
    traffic.Run();
}
