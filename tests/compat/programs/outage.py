"""A stock TCP application goes through an outage, and its congestion window is traced.

python scratch/outage.py --outage buffer --poll 1ms --plot window.pdf
"""

import argparse

import ns3_photonic

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--outage", choices=["drop", "buffer", "drain"], default="drop")
parser.add_argument("--poll", default="204ms", help="how long a switch takes to notice a port")
parser.add_argument("--min-rto", default="200ms", help="TCP's least retransmission timeout")
parser.add_argument("--bytes", type=int, default=5_000_000, help="the size of the transfer")
parser.add_argument("--plot", metavar="FILE", help="draw the window, as PDF, SVG or PNG")
options = parser.parse_args()

ns = ns3_photonic.load_ns("applications")
ns.UsePicoseconds()
ns.Config.SetDefault("ns3::TcpSocket::SegmentSize", 1448)
ns.Config.SetDefault("ns3::TcpSocket::DelAckCount", 1)
ns.Config.SetDefault("ns3::TcpSocketBase::Timestamp", False)
ns.Config.SetDefault("ns3::TcpSocketBase::MinRto", options.min_rto)
# With a short timeout, ns-3's six retries end before the outage does, and it gives up in silence.
ns.Config.SetDefault("ns3::TcpSocket::DataRetries", 30)

# Two pods of one host each, whose two uplinks cross one optical switch.
network = ns.Make(
    ns.FatTreeHelper,
    Pods=2,
    TorsPerPod=1,
    HostsPerTor=1,
    AggsPerPod=1,
    OcsRadix=2,
    LinkRate="10Gbps",
)
controller = network.GetController()
controller.SetAttribute("Policy", lambda problem: [[1, 0]])  # Each uplink to the other pod.
controller.SetAttribute("Trigger", "times")
controller.SetAttribute("Times", ["2ms"])
controller.SetAttribute("Outage", options.outage)
controller.SetAttribute("PortPollTime", options.poll)
network.InstallInternet()

hosts = network.GetHosts()
address = ns.InetSocketAddress(ns.GetHostAddress(1), 5000).ConvertTo()
sender = ns.BulkSendHelper("ns3::TcpSocketFactory", address).Install(hosts.Get(0)).Get(0)
sender.SetAttribute("MaxBytes", options.bytes)
sender.SetAttribute("SendSize", 14_480)
sink = ns.PacketSinkHelper("ns3::TcpSocketFactory", address).Install(hosts.Get(1)).Get(0)

windows, outages, arrivals = [], [], []


def trace_window():
    sender.GetSocket().TraceConnectWithoutContext(
        "CongestionWindow", lambda old, new: windows.append((ns.Now().GetSeconds(), new))
    )


ns.Simulator.Schedule(ns.NanoSeconds(1), trace_window)  # The socket exists once the sender starts.
sink.TraceConnectWithoutContext("Rx", lambda packet, _: arrivals.append(ns.Now().GetSeconds()))
controller.TraceConnectWithoutContext("OutageEnd", outages.append)
ns.Simulator.Stop(ns.Seconds(100))
ns.Simulator.Run()

spans = [(outage.start.GetSeconds(), outage.end.GetSeconds()) for outage in outages]
for (start, end), outage in zip(spans, outages, strict=True):
    print(f"outage from {start:.6f} s to {end:.6f} s, {outage.framesLost} frames lost")
sizes = [size for _, size in windows]
print(f"window from {min(sizes)} to {max(sizes)} bytes, in {len(sizes)} changes")
print(f"{sink.GetTotalRx()} bytes arrived by {arrivals[-1]:.6f} s")
ns.Simulator.Destroy()

if options.plot:
    import matplotlib.pyplot as plt

    figure, ax = plt.subplots(figsize=(5, 3), layout="constrained")
    ax.step([time for time, _ in windows], [size / 1000 for size in sizes], where="post")
    for span in spans:
        ax.axvspan(*span, color="lightgrey")
    ax.set(xlabel="Time (s)", ylabel="Congestion window (kB)")
    figure.savefig(options.plot)
