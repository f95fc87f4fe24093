// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_awgrFigures(
    "AWGR networks",
    {
        {"data_utilization", "share", "The time that channels between switches carried data."},
        {"reserved_utilization", "share", "The time that they were reserved."},
        {"buffers", "", "The switches that have a buffer."},
        {"buffer_utilization", "share", "How full the buffers were, on average."},
        {"buffer_peak_bytes", "B", "The most that one held."},
        {"packets_delivered", "", "Packets that reached their host."},
        {"never_stored_share", "share", "Those that passed no buffer."},
        {"times_stored_mean", "", "How often a packet was stored, on average."},
        {"packet_queue_time_mean_s", "s", "A packet's wait at its host before the first attempt."},
        {"packet_network_time_mean_s",
         "s",
         "Its time from then until delivery, less the time in buffers."},
        {"packet_buffer_time_mean_s",
         "s",
         "Its time from being wholly inside a buffer until starting to leave it."},
        {"reordered_share",
         "share",
         "Packets that arrived after a later one of their message, or frames of their flow."},
        {"segments", "", "The reservations that succeeded."},
        {"failed_reservations", "", "Those that did not."},
        {"livelock_backoffs",
         "",
         "Times that a source had to wait longer, because its retries kept failing."},
        {"converter_retunings", "", "Times that a converter changed its wavelength."},
        {"converter_wavelengths", "", "The wavelengths that a converter must reach."},
        {"laser_power_w", "W", "The power of the lasers."},
        {"converter_power_w", "W", "The mean power of the wavelength converters."},
        {"buffer_power_w", "W", "The mean power of the buffers."},
        {"control_power_w", "W", "The power of the switches' control planes."},
        {"transceiver_power_w", "W", "The mean power of sending and receiving."},
    });

static const Declaration g_channelsTable(
    "channels",
    "link of an AWGR network",
    {
        {"link", "", "The link."},
        {"between_switches", "", "Whether neither end is a host."},
        {"data_utilization", "share", "The time that its channels carried data."},
        {"reserved_utilization", "share", "The time that they were reserved."},
    });

static const Declaration g_buffersTable(
    "buffers",
    "buffer of an AWGR network",
    {
        {"node", "", "Its switch."},
        {"utilization", "share", "How full it was, on average."},
        {"mean_entries", "", "Its mean number of entries in use."},
        {"peak_entries", "", "The most."},
        {"packets", "", "The packets that it stored."},
    });

static const Declaration g_storedTable(
    "stored",
    "number of times that a packet can be stored in an AWGR network",
    {
        {"times_stored", "", "That number."},
        {"packets", "", "The packets that were stored so often."},
    });

} // namespace ns3::photonic
