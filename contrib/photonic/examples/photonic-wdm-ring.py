"""Four routers on one ring of fibre, with add-drop microrings. photonic-wdm-ring.cc has a map."""

from photonic_example_traffic import ExampleTraffic, ns

traffic = ExampleTraffic()
routers = ns.NodeContainer(4)
ns.InternetStackHelper().Install(routers)
addresses = ns.Ipv4AddressHelper("10.1.0.0", "255.255.255.0")
transceivers, cords, spans = ns.TransceiverHelper(), ns.FibreHelper(), ns.FibreHelper()
cords.SetChannelAttribute("Delay", ns.StringValue("0s"))
spans.SetChannelAttribute("Delay", ns.StringValue("2us"))
rings_of_router = [[] for _ in range(routers.GetN())]


def link(a, b, channel):
    """Give two routers a wavelength and a subnet. Returns the first one's transceiver."""
    transceivers.SetTransceiverAttribute("ItuChannel", ns.DoubleValue(channel))
    ports = transceivers.Install(routers.Get(a))
    ports.Add(transceivers.Install(routers.Get(b)))
    for end, router in enumerate((a, b)):
        transceiver = transceivers.Get(ports.Get(end))
        ring = ns.Make(ns.Microring, ItuChannel=channel)
        cords.Connect(transceiver.Output(), ring.Input(ring.ADD))
        cords.Connect(ring.Output(ring.DROP), transceiver.Input())
        rings_of_router[router].append(ring)
    addresses.Assign(ports)
    addresses.NewNetwork()
    return transceivers.Get(ports.Get(0))


first = link(0, 2, 26)
link(1, 3, 30)
link(0, 1, 34)

previous = rings_of_router[-1][-1]
for rings in rings_of_router:
    for place, ring in enumerate(rings):
        fibres = cords if place else spans
        fibres.Connect(previous.Output(ring.THROUGH), ring.Input(ring.BUS))
        previous = ring
# Only now does the light say who is whose neighbour.
ns.Ipv4GlobalRoutingHelper.PopulateRoutingTables()
print("budget", first.GetBudget().overview)

traffic.add_udp(routers.Get(0), routers.Get(2), "0ms")
traffic.add_udp(routers.Get(2), routers.Get(3), "1ms")  # By way of 0 and 1.
# These two share the fibre from 1 to 2, each at the full rate of its wavelength.
traffic.add_tcp(routers.Get(0), routers.Get(2), "3ms")
traffic.add_tcp(routers.Get(1), routers.Get(3), "3ms")
traffic.run()
