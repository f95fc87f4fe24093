// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_hopFigures(
    "Every run",
    {
        {"mean_switch_hops",
         "",
         "Packet switches crossed, or an AWGR network's switches, averaged over delivered bytes."},
    });

static const Declaration g_packetFabricFigures(
    "Networks of packet switches",
    {
        {"max_switch_hops", "", "The most switches that a delivered packet crossed."},
        {"packets_delivered", "", "Packets with payload that reached their host."},
        {"packet_latency_mean_s",
         "s",
         "Their mean time from the first bit leaving a host to the last arriving."},
        {"packet_latency_sd_s", "s", "Its standard deviation."},
        {"packet_latency_p50_s", "s", "Its median, to within 0.4%."},
        {"packet_latency_p99_s", "s", "Its 99th percentile, to within 0.4%."},
        {"packet_latency_max_s", "s", "Its maximum."},
        {"ecn_marks", "", "Frames that were marked for congestion."},
        {"packet_switches", "", "The network's packet switches."},
        {"circuit_switches", "", "Its OCSs."},
        {"circuit_margin_db",
         "dB",
         "How much more power than the receiver needs the worst circuit delivers."},
        {"circuit_extinction_db", "dB", "How far its signal stands above the strongest other one."},
        {"circuit_bit_error_rate", "", "Its bit error rate."},
        {"credits",
         "",
         "Lossless: the packets that a switch buffers for each link and virtual channel."},
        {"peak_buffer_packets", "", "Lossless: the most packets that such a buffer held."},
        {"virtual_channels", "", "Lossless: the virtual channels that were used."},
        {"core_bytes", "B", "Fat tree: bytes that entered core switches. Null elsewhere."},
        {"core_switches", "", "Fat tree: its core switches."},
        {"upper_to_lower_utilization",
         "",
         "Fat tree: the utilisation of the links into the core, over that of the ToRs' uplinks."},
    });

} // namespace ns3::photonic
