// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_benesFigures(
    "Benes switch",
    {
        {"contended_flow_share",
         "share",
         "The flows that were ever refused while both their ports were free. Null elsewhere."},
        {"output_contended_flow_share",
         "share",
         "Those that were ever refused because another input had their output."},
        {"paths_lit", "", "The paths that were lit."},
        {"mean_crossings", "", "Their mean number of waveguide crossings."},
        {"mean_bar_states", "", "Their mean number of MZIs in the bar state."},
        {"mean_insertion_loss_db", "dB", "Their mean loss on the chip, without coupling."},
        {"max_insertion_loss_db", "dB", "The loss of the worst."},
        {"laser_power_w", "W", "The electrical power of all lasers."},
        {"switching_energy_j", "J", "The energy that tuning the MZIs took."},
        {"switching_energy_per_bit_j", "J", "The same for each bit sent into the switch."},
    });

static const Declaration g_litPathsTable(
    "lit_paths",
    "path through a Benes switch, up to `recorded_paths`",
    {
        {"start_s", "s", "When it was lit."},
        {"end_s", "s", "When it went dark."},
        {"input", "", "Its input port."},
        {"output", "", "Its output port."},
        {"signature", "", "Its turn at each stage, as the bits of a number."},
        {"crossings", "", "Its waveguide crossings."},
        {"bar_states", "", "Its MZIs in the bar state."},
        {"loss_db", "dB", "Its loss on the chip."},
    });

} // namespace ns3::photonic
