// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_tcpFigures(
    "TCP",
    {
        {"connections", "", "The connections that were opened."},
        {"loss_probes", "", "The tail-loss probes that were sent."},
        {"buffer_limited_share",
         "",
         "The share of acknowledgements after which a buffer, not the congestion window, held the "
         "sender back."},
        {"tcp", "", "The settings that were used, with every `auto` resolved."},
    });

static const Declaration g_tcpTable("tcp",
                                    "sample of a connection, with `record.tcp`",
                                    {
                                        {"time_s", "s", "When it was taken."},
                                        {"src_host", "", "The host that sends."},
                                        {"dst_host", "", "The host that receives."},
                                        {"cwnd_bytes", "B", "The congestion window."},
                                        {"rtt_s", "s", "The smoothed round-trip time."},
                                    });

static const Declaration g_sequenceTable(
    "sequence",
    "retransmission or timeout of data, and about every eighth send and acknowledgement, with "
    "`record.tcp`",
    {
        {"time_s", "s", "When it happened at the sender."},
        {"src_host", "", "The host that sends."},
        {"dst_host", "", "The host that receives."},
        {"connection", "", "A number for each direction of a connection."},
        {"event", "", "send, retransmit, ack or timeout."},
        {"sequence",
         "B",
         "The segment's first byte, or the first that is not acknowledged, from 0."},
    });

} // namespace ns3::photonic
