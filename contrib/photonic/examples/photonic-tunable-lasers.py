"""Four hosts with tunable lasers on one passive grating, which are all tuned after 1 ms."""

from functools import partial

from photonic_example_traffic import ExampleTraffic, ns

traffic = ExampleTraffic()
hosts = ns.NodeContainer(4)
grating = ns.Make(ns.PassiveAwgr, Ports=4)
transceivers = ns.TransceiverHelper()
transceivers.SetTransceiverAttribute("Tunable", ns.BooleanValue(True))
transceivers.SetTransceiverAttribute("TuningTime", ns.StringValue("45us"))
transceivers.SetTransceiverAttribute("ItuChannel", ns.DoubleValue(grating.GetItuChannel(0, 1)))
ports = transceivers.Install(hosts)

fibres = ns.FibreHelper()
for host in range(hosts.GetN()):
    transceiver = transceivers.Get(ports.Get(host))
    fibres.Connect(transceiver.Output(), grating.Input(host))
    fibres.Connect(grating.Output(host), transceiver.Input())
    tune = partial(transceiver.Tune, grating.GetItuChannel(host, 3 - host))
    ns.Simulator.Schedule(ns.MilliSeconds(1), tune)
print("budget", transceivers.Get(ports.Get(0)).GetBudget().overview)

ns.InternetStackHelper().Install(hosts)
transceivers.FillArpCaches(ns.Ipv4AddressHelper("10.1.0.0", "255.255.255.0").Assign(ports))

traffic.add_udp(hosts.Get(0), hosts.Get(1), "0ms")
traffic.add_udp(hosts.Get(0), hosts.Get(3), "1ms")  # It begins in the dark.
traffic.add_tcp(hosts.Get(0), hosts.Get(3), "3ms")
traffic.add_tcp(hosts.Get(1), hosts.Get(2), "3ms")
traffic.run()
