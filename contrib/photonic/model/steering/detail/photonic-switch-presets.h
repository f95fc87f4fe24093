// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SWITCH_PRESETS_H
#define PHOTONIC_SWITCH_PRESETS_H

#include "ns3/attribute.h"

#include <cstdint>

namespace ns3::photonic
{

/// A preset, by its place in the table. The first is the testbed's microring switch.
enum class SwitchKind : uint8_t;

/// A real circuit switch, and the transceivers that it was used with or is likely to be.
struct SwitchPreset
{
    const char* name;
    uint32_t ports;   ///< The most that it has.
    double switching; ///< Its own time, in seconds.
    double relock;    ///< The transceivers' time, in seconds.
};

/// @return a preset
const SwitchPreset& GetSwitchPreset(SwitchKind kind);

/// @return a checker for an EnumValue<SwitchKind>, which knows the presets by name
Ptr<const AttributeChecker> MakeSwitchKindChecker();

} // namespace ns3::photonic

#endif // PHOTONIC_SWITCH_PRESETS_H
