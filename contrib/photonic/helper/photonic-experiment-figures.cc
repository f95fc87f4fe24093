// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_experimentFigures(
    "Every run",
    {
        {"schema_version", "", "The version of the results' format."},
        {"seed", "", "The seed, which is ns-3's run number."},
        {"completed", "", "Whether every rank finished and every message arrived."},
        {"completion_time_s",
         "s",
         "The simulated time at which that happened; null if it did not."},
        {"reason", "", "Why the run did not complete, with who waits for what."},
        {"end_time_s", "s", "When the run ended, complete or not."},
        {"topology", "", "The kind of network."},
        {"transport", "", "The kind of transport."},
        {"hosts", "", "The network's hosts."},
        {"retransmissions", "", "Packets that the transport sent again."},
        {"timeouts", "", "Expiries of the transport's retransmission timer."},
        {"frames_dropped", "", "Frames lost, anywhere."},
        {"drops", "", "The same by cause, such as `queue` or `outage`."},
        {"static_power_w", "W", "What the network draws whatever the traffic."},
        {"dynamic_power_w", "W", "What it drew for the traffic, on average."},
        {"static_energy_per_bit_j", "J", "The static energy for each bit of `network_bytes`."},
        {"dynamic_energy_per_bit_j", "J", "The dynamic energy for each such bit."},
        {"power_w", "W", "The mean power of each kind of part, static and dynamic together."},
        {"warnings", "", "Whatever may make these figures mislead. They are also printed."},
    });

} // namespace ns3::photonic
