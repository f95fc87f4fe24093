// SPDX-License-Identifier: GPL-2.0-only

// Three hosts on one optical circuit switch, put together by hand. Each sends frames all the
// while. The switch swaps two circuits, which lose frames while they are dark; the third does not.

#include "ns3/command-line.h"
#include "ns3/object-factory.h"
#include "ns3/photonic-ethernet-port.h"
#include "ns3/photonic-ocs-device.h"
#include "ns3/simulator.h"

#include <iostream>

using namespace ns3;
using namespace ns3::photonic;

int
main(int argc, char* argv[])
{
    UsePicoseconds();
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("switchingTime", "ns3::photonic::OcsDevice::SwitchingTime");
    commandLine.Parse(argc, argv);

    const auto ocs = CreateObject<OcsDevice>();
    CreateObject<Node>()->AddDevice(ocs);
    std::vector<Ptr<EthernetPort>> ports;
    for (const uint32_t channel : {26, 30, 34})
    {
        const auto port = CreateObject<EthernetPort>();
        port->SetHost(ports.size());
        CreateObject<Node>()->AddDevice(port);
        const auto up =
            CreateObjectWithAttributes<WdmChannel>("FirstChannel", UintegerValue(channel));
        const auto down = CreateObject<WdmChannel>();
        port->SetTransmitFibre(up);
        port->SetReceiveFibre(down);
        ocs->AddPort(up, down);
        ports.push_back(port);
    }

    constexpr uint16_t EXPERIMENTAL_ETHER_TYPE = 0x88b5;
    for (const auto& port : ports)
    {
        for (int frame = 0; frame < 100; ++frame)
        {
            port->Send(Create<Packet>(1500), port->GetBroadcast(), EXPERIMENTAL_ETHER_TYPE);
        }
    }
    Simulator::Schedule(MicroSeconds(10), &OcsDevice::Reconfigure, ocs, IntList{1, 0, 2});
    Simulator::Run();

    for (const auto& port : ports)
    {
        std::cout << "host " << port->GetHost() << ": " << port->GetDrops()[DropCause::OUTAGE]
                  << " frames lost, with a margin of " << ocs->GetBudget(port->GetHost()).marginDb
                  << " dB\n";
    }
    Simulator::Destroy();
}
