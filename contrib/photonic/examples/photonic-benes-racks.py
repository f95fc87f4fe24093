"""Two racks, each with a Benes switch and a subnet, behind routers on a point-to-point link."""

from photonic_example_traffic import ExampleTraffic, ns

traffic = ExampleTraffic()
benes = ns.BenesDeviceHelper()
settings = {"Ports": "4", "Switching": "circuit", "LinkDelay": "10ns", "TuningTime": "3ns"}
for name, value in settings.items():
    benes.SetChannelAttribute(name, ns.StringValue(value))

routers = ns.NodeContainer(2)
racks = [ns.NodeContainer(3), ns.NodeContainer(3)]
ns.InternetStackHelper().InstallAll()
addresses = ns.Ipv4AddressHelper("192.168.1.0", "255.255.255.0")
for index, rack in enumerate(racks):
    nodes = ns.NodeContainer(routers.Get(index))
    nodes.Add(rack)
    addresses.Assign(benes.Install(nodes))
    addresses.NewNetwork()
trunk = ns.PointToPointHelper()
trunk.SetDeviceAttribute("DataRate", ns.StringValue("40Gbps"))
trunk.SetChannelAttribute("Delay", ns.StringValue("1us"))
addresses.Assign(trunk.Install(routers))
ns.Ipv4GlobalRoutingHelper.PopulateRoutingTables()

traffic.add_udp(racks[0].Get(0), racks[0].Get(1), "0ms")
traffic.add_udp(racks[1].Get(0), racks[1].Get(1), "0ms")
traffic.add_udp(racks[0].Get(2), racks[1].Get(2), "1ms")
traffic.add_tcp(racks[0].Get(0), racks[1].Get(0), "3ms")
traffic.run()
