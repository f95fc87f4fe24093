"""The stock applications and the FlowMonitor that the hand-built examples share."""

import ns3_photonic

ns = ns3_photonic.load_ns("applications", "flow-monitor", "point-to-point")
ns.UsePicoseconds()


class ExampleTraffic:
    """Flows between nodes that have their addresses, each to the first address of its receiver."""

    def __init__(self):
        """Call it before the nodes get their Internet stacks."""
        self.next_port = 5000
        ns.Config.SetDefault("ns3::TcpSocket::SegmentSize", 1448)
        ns.Config.SetDefault("ns3::TcpSocket::DelAckCount", 1)
        # ns-3 would otherwise delay each ARP request by up to 10 ms.
        no_jitter = "ns3::ConstantRandomVariable[Constant=0]"
        ns.Config.SetDefault("ns3::ArpL3Protocol::RequestJitter", no_jitter)

    def add_udp(self, sender, receiver, start):
        """Send 100 datagrams of 1000 bytes, one every 10 us."""
        helper = ns.UdpClientHelper(self._listen("ns3::UdpSocketFactory", receiver))
        client = helper.Install(sender).Get(0)
        client.SetAttribute("MaxPackets", 100)
        client.SetAttribute("PacketSize", 1000)
        client.SetAttribute("Interval", "10us")
        client.SetAttribute("StartTime", start)

    def add_tcp(self, sender, receiver, start):
        """Send 2 MB over TCP."""
        protocol = "ns3::TcpSocketFactory"
        bulk = ns.BulkSendHelper(protocol, self._listen(protocol, receiver)).Install(sender).Get(0)
        bulk.SetAttribute("MaxBytes", 2_000_000)
        bulk.SetAttribute("SendSize", 14_480)
        bulk.SetAttribute("StartTime", start)

    def run(self):
        """Run, and print a line for each flow. Its rate counts whole IP packets."""
        helper = ns.FlowMonitorHelper()
        monitor = helper.InstallAll()
        ns.Simulator.Stop(ns.Seconds(1))
        ns.Simulator.Run()
        classifier = helper.GetClassifier().__deref__()
        for number, stats in monitor.GetFlowStats():
            flow = classifier.FindFlow(number)
            if flow.destinationPort >= self.next_port:
                continue  # TCP's acknowledgements.
            span = (stats.timeLastRxPacket - stats.timeFirstRxPacket).GetPicoSeconds()
            print(
                f"{'tcp' if flow.protocol == 6 else 'udp'} "
                f"{flow.sourceAddress} > {flow.destinationAddress}: {stats.txPackets} sent, "
                f"{stats.txPackets - stats.rxPackets} lost, "
                f"last delay {stats.lastDelay.GetPicoSeconds() / 1e6:.4f} us, "
                f"{8e3 * stats.rxBytes / span:.4f} Gb/s"
            )
        ns.Simulator.Destroy()

    def _listen(self, protocol, node):
        """The address of a new sink on a node."""
        host = node.GetObject[ns.Ipv4]().GetAddress(1, 0).GetLocal()
        address = ns.InetSocketAddress(host, self.next_port).ConvertTo()
        self.next_port += 1
        ns.PacketSinkHelper(protocol, address).Install(node)
        return address
