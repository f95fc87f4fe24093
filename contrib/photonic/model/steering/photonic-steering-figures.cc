// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_reconfigurationCount(
    "Every run",
    {
        {"reconfigurations",
         "",
         "Times that the controller changed circuits while the run was under way."},
    });

static const Declaration g_steeringFigures(
    "Networks of packet switches",
    {
        {"circuits_changed", "", "The circuits that reconfigurations changed."},
        {"outage_time_s", "s", "The length of their outages together."},
        {"longest_stall_s", "s", "The longest wait for data of a flow that an outage hit."},
    });

static const Declaration g_circuitsTable("circuits",
                                         "optical circuit made",
                                         {
                                             {"time_s", "s", "When it was made."},
                                             {"ocs", "", "The OCS."},
                                             {"input", "", "Its input port."},
                                             {"output", "", "Its output port."},
                                             {"src", "", "The node that sends."},
                                             {"dst", "", "The node that receives."},
                                         });

static const Declaration g_reconfigurationsTable(
    "reconfigurations",
    "reconfiguration",
    {
        {"reconfiguration", "", "Its number."},
        {"requested_s", "s", "When it was asked for."},
        {"start_s", "s", "When its outage began."},
        {"end_s", "s", "When its outage ended; empty if the run ended first."},
        {"compute_s", "s", "How long the controller took to decide."},
        {"control_s",
         "s",
         "How long its commands took, summed over the stages as the next four are."},
        {"drain_s", "s", "How long the links were given to empty, guard time included."},
        {"switching_s", "s", "How long the circuits were dark."},
        {"polling_s", "s", "How long switches took to notice the new light."},
        {"rule_update_s", "s", "How long they took to update their rules."},
        {"stages", "", "Its stages."},
        {"circuits_changed", "", "The circuits that it changed."},
        {"frames_lost", "", "Frames sent into the dark."},
        {"frames_overflowed", "", "Frames that found a held queue full."},
        {"flows_hit", "", "Flows that lost or held a frame."},
        {"timeouts", "", "Their timeouts, until a later outage hits them."},
        {"longest_stall_s", "s", "Their longest wait for data in order."},
        {"relock_s", "s", "How long transceivers took to lock to the new light, over all stages."},
    });

} // namespace ns3::photonic
