// SPDX-License-Identifier: GPL-2.0-only

// Four hosts with tunable lasers on one passive grating. The wavelength alone decides who reaches
// whom. Host 0 talks to host 1, and after 1 ms all lasers are tuned so that it talks to host 3.

#include "photonic-example-traffic.h"

#include "ns3/boolean.h"
#include "ns3/command-line.h"
#include "ns3/double.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/photonic-fibre-helper.h"
#include "ns3/photonic-passive-awgr.h"

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    ExampleTraffic traffic;
    Time tuningTime = MicroSeconds(45);
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("tuningTime", "How long a laser is dark", tuningTime);
    commandLine.Parse(argc, argv);

    const NodeContainer hosts(4);
    const auto grating = CreateObjectWithAttributes<PassiveAwgr>("Ports", UintegerValue(4));
    TransceiverHelper transceivers;
    transceivers.SetTransceiverAttribute("Tunable", BooleanValue(true));
    transceivers.SetTransceiverAttribute("TuningTime", TimeValue(tuningTime));
    transceivers.SetTransceiverAttribute("ItuChannel", DoubleValue(grating->GetItuChannel(0, 1)));
    const auto ports = transceivers.Install(hosts);

    const FibreHelper fibres;
    for (uint32_t host = 0; host < hosts.GetN(); ++host)
    {
        const auto transceiver = TransceiverHelper::Get(ports.Get(host));
        fibres.Connect(transceiver->Output(), grating->Input(host));
        fibres.Connect(grating->Output(host), transceiver->Input());
        Simulator::Schedule(MilliSeconds(1),
                            &Transceiver::Tune,
                            transceiver,
                            grating->GetItuChannel(host, 3 - host));
    }
    std::cout << "budget " << TransceiverHelper::Get(ports.Get(0))->GetBudget().overview << '\n';

    InternetStackHelper().Install(hosts);
    TransceiverHelper::FillArpCaches(Ipv4AddressHelper("10.1.0.0", "255.255.255.0").Assign(ports));

    traffic.AddUdp(hosts.Get(0), hosts.Get(1), MilliSeconds(0));
    traffic.AddUdp(hosts.Get(0), hosts.Get(3), MilliSeconds(1)); // It begins in the dark.
    traffic.AddTcp(hosts.Get(0), hosts.Get(3), MilliSeconds(3));
    traffic.AddTcp(hosts.Get(1), hosts.Get(2), MilliSeconds(3));
    traffic.Run();
}
