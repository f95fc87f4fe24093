// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-switch-presets.h"

#include "ns3/enum.h"

#include <array>

namespace ns3::photonic
{

namespace
{

/// Commodity 100 Gb/s transceivers and NICs behind a Polatis switch: the mean in the MixNet paper.
constexpr double COMMODITY_RELOCK = 5.67;
/// The receivers of a laboratory prototype that switched in 2.8 us.
constexpr double BURST_MODE_RELOCK = 8.7e-6;

// docs/steering.md says which figures are sourced, and from where, and which are assumed.
constexpr std::array<SwitchPreset, 12> SWITCH_PRESETS{{
    {"microring", UINT32_MAX, 20e-6, 0},
    {"telescent", 1008, 120, COMMODITY_RELOCK},
    {"calient", 320, 15e-3, COMMODITY_RELOCK},
    {"palomar", 136, 10e-3, COMMODITY_RELOCK},
    {"polatis", 576, 25e-3, COMMODITY_RELOCK},
    {"coherent", 300, 100e-3, COMMODITY_RELOCK},
    {"rotor", 128, 10e-6, BURST_MODE_RELOCK},
    {"lightmatter", 32, 7e-6, BURST_MODE_RELOCK},
    {"sip-mzi", 32, 30e-6, BURST_MODE_RELOCK},
    {"sip-mems", 240, 0.4e-6, BURST_MODE_RELOCK},
    {"ucsd", UINT32_MAX, 2.8e-6, BURST_MODE_RELOCK},
    {"sirius", 100, 0.912e-9, 2.928e-9},
}};

} // namespace

const SwitchPreset&
GetSwitchPreset(SwitchKind kind)
{
    return SWITCH_PRESETS.at(static_cast<size_t>(kind));
}

Ptr<const AttributeChecker>
MakeSwitchKindChecker()
{
    const auto checker = Create<EnumChecker<SwitchKind>>();
    for (size_t kind = 0; kind < SWITCH_PRESETS.size(); ++kind)
    {
        checker->Add(static_cast<SwitchKind>(kind), SWITCH_PRESETS[kind].name);
    }
    return checker;
}

} // namespace ns3::photonic
