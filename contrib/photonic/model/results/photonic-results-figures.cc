// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_linkFigures(
    "Every run",
    {
        {"utilization",
         "share",
         "For each layer of links, the share of its capacity that was used."},
    });

static const Declaration g_eventsTable("events",
                                       "event, such as a phase of a reconfiguration",
                                       {
                                           {"time_s", "s", "When it happened."},
                                           {"event", "", "Its kind."},
                                           {"detail", "", "What happened."},
                                       });

static const Declaration g_nodesTable(
    "nodes",
    "host and switch",
    {
        {"node", "", "Its number; hosts come first."},
        {"kind", "", "Such as `host` or `tor`."},
        {"level", "", "Its height above the hosts."},
        {"group", "", "Its pod or group, or -1."},
        {"name", "", "Its name, as `[[failure]]` and `[[link]]` take it."},
    });

static const Declaration g_linksTable(
    "links",
    "simplex link",
    {
        {"link", "", "Its number."},
        {"layer", "", "Its class, such as `tor-agg`."},
        {"src", "", "The node that sends."},
        {"dst", "", "The node that receives, at the end of the run."},
        {"ocs", "", "The OCS that it crosses, if any."},
        {"rate_bps", "b/s", "Its rate, at the end of the run."},
        {"bytes", "B", "What it carried, headers included."},
        {"utilization", "share", "The share of its capacity that was used."},
    });

static const Declaration g_throughputTable("throughput",
                                           "bin of time and layer",
                                           {
                                               {"time_s", "s", "When the bin of time begins."},
                                               {"width_s", "s", "Its length."},
                                               {"layer", "", "The class of links."},
                                               {"bytes", "B", "What they carried."},
                                           });

static const Declaration g_linkSeriesTable("link_series",
                                           "bin of time and busy link, with `record.link_series`",
                                           {
                                               {"time_s", "s", "When the bin of time begins."},
                                               {"width_s", "s", "Its length."},
                                               {"link", "", "The link."},
                                               {"bytes", "B", "What it carried."},
                                           });

} // namespace ns3::photonic
