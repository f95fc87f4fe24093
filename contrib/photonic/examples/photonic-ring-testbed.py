"""A four-ring switch from single parts, in a fat tree. photonic-ring-testbed.cc has a map."""

from functools import partial

from photonic_example_traffic import ExampleTraffic, ns

TORS, HOSTS_PER_TOR = 4, 4
HOSTS = TORS * HOSTS_PER_TOR


def make_switch():
    node = ns.Make(ns.Node)
    node.AggregateObject(ns.Make(ns.PacketSwitch))
    return node


def add_port(node, first_host, count):
    """A new port of a switch, which leads to some hosts. Earlier routes come first."""
    port = ns.Make(ns.EthernetPort)
    node.AddDevice(port)
    switch = node.GetObject[ns.PacketSwitch]()
    switch.GetRouteTable().Add(first_host, count, [switch.AddPort(port)])
    return port


def join(a, b):
    for sender, receiver in ((a, b), (b, a)):
        fibre = ns.Make(ns.WdmChannel)
        sender.SetTransmitFibre(fibre)
        receiver.SetReceiveFibre(fibre)


traffic = ExampleTraffic()
cords, halves, downlinks = ns.FibreHelper(), ns.FibreHelper(), ns.FibreHelper()
cords.SetChannelAttribute("Delay", ns.StringValue("0s"))
halves.SetChannelAttribute("Delay", ns.StringValue("250ns"))
multiplexer = ns.Make(ns.Multiplexer, FirstChannel=26, SpacingGhz=400)
amplifier = ns.Make(ns.Amplifier)
cords.Connect(multiplexer.Output(), amplifier.Input())
bus = amplifier.Output()

hosts = ns.NodeContainer(HOSTS)
aggs = [make_switch(), make_switch()]
transceivers = ns.TransceiverHelper()
uplinks, rings = [], []
for index in range(TORS):
    tor = make_switch()
    for host in range(index * HOSTS_PER_TOR, (index + 1) * HOSTS_PER_TOR):
        port = ns.Make(ns.EthernetPort)
        hosts.Get(host).AddDevice(port)
        port.SetHost(host)
        ns.InstallHostStack(port)
        join(port, add_port(tor, host, 1))
    channel = multiplexer.GetGridChannel(index)
    transceivers.SetTransceiverAttribute("ItuChannel", ns.DoubleValue(channel))
    lower = transceivers.Plug(add_port(tor, 0, HOSTS))
    upper = transceivers.Plug(add_port(aggs[index // 2], index * HOSTS_PER_TOR, HOSTS_PER_TOR))
    ring = ns.Make(ns.Microring, ItuChannel=channel)
    halves.Connect(lower.Output(), multiplexer.Input(index))
    # With the multiplexer's 3 dB and a ring's 1 dB, coupling to the chip makes 12.5 dB.
    cords.Connect(bus, ring.Input(ring.BUS)).SetAttribute("LossDb", 0 if index else 8.5)
    halves.Connect(ring.Output(ring.DROP), upper.Input())
    downlinks.Connect(upper.Output(), lower.Input())
    bus = ring.Output(ring.THROUGH)
    uplinks.append(lower)
    rings.append(ring)
core = make_switch()
for pod, agg in enumerate(aggs):
    join(add_port(agg, 0, HOSTS), add_port(core, pod * HOSTS // 2, HOSTS // 2))

print(f"margin {uplinks[0].GetBudget().marginDb:.4f} dB")
for ring, other in ((rings[0], rings[2]), (rings[2], rings[0])):
    ns.Simulator.Schedule(ns.MicroSeconds(1500), partial(ring.Tune, other.GetItuChannel()))

traffic.add_udp(hosts.Get(0), hosts.Get(8), "0us")  # Through the core.
traffic.add_udp(hosts.Get(1), hosts.Get(9), "1005us")  # Through the change.
traffic.add_udp(hosts.Get(4), hosts.Get(12), "1005us")  # Its ring stays as it is.
traffic.add_tcp(hosts.Get(0), hosts.Get(8), "3ms")
traffic.add_tcp(hosts.Get(4), hosts.Get(12), "3ms")
traffic.run()
