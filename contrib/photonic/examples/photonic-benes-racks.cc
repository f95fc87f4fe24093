// SPDX-License-Identifier: GPL-2.0-only

// Two racks, each with a Benes switch and a subnet of its own. In each, a router on the first port
// is the uplink, and a stock point-to-point link joins the two routers.
//
//     hosts 192.168.1.2 to 4 == Benes == router --- router == Benes == hosts 192.168.2.2 to 4

#include "photonic-example-traffic.h"

#include "ns3/command-line.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-global-routing-helper.h"
#include "ns3/photonic-benes-device-helper.h"
#include "ns3/point-to-point-helper.h"

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    ExampleTraffic traffic;
    std::string switching = "circuit";
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("switching", "circuit or tdm", switching);
    commandLine.Parse(argc, argv);

    BenesDeviceHelper benes;
    benes.SetChannelAttribute("Ports", UintegerValue(4));
    benes.SetChannelAttribute("Switching", StringValue(switching));
    benes.SetChannelAttribute("LinkDelay", TimeValue(NanoSeconds(10)));
    benes.SetChannelAttribute("TuningTime", TimeValue(NanoSeconds(3)));

    const NodeContainer routers(2);
    const std::array racks{NodeContainer(3), NodeContainer(3)};
    InternetStackHelper().InstallAll();
    Ipv4AddressHelper addresses("192.168.1.0", "255.255.255.0");
    for (const uint32_t rack : {0, 1})
    {
        addresses.Assign(benes.Install(NodeContainer(routers.Get(rack), racks[rack])));
        addresses.NewNetwork();
    }
    PointToPointHelper trunk;
    trunk.SetDeviceAttribute("DataRate", StringValue("40Gbps"));
    trunk.SetChannelAttribute("Delay", TimeValue(MicroSeconds(1)));
    addresses.Assign(trunk.Install(routers));
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();

    traffic.AddUdp(racks[0].Get(0), racks[0].Get(1), MilliSeconds(0));
    traffic.AddUdp(racks[1].Get(0), racks[1].Get(1), MilliSeconds(0));
    traffic.AddUdp(racks[0].Get(2), racks[1].Get(2), MilliSeconds(1));
    traffic.AddTcp(racks[0].Get(0), racks[1].Get(0), MilliSeconds(3));
    traffic.Run();
}
