// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PART_SUPPORT_H
#define PHOTONIC_PART_SUPPORT_H

#include "../photonic-light.h"

#include "ns3/double.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-input-error.h"

#include <cmath>
#include <optional>
#include <string>

namespace ns3::photonic
{

/// The ends of the C band, as channels of the ITU grid.
constexpr double LOWEST_CHANNEL = 1;
constexpr double HIGHEST_CHANNEL = 72;

/// @return whether two channels are one wavelength
inline bool
IsSameChannel(double a, double b)
{
    return std::abs(a - b) < 1e-3;
}

/// @throws InputError, naming a part, for a channel outside the C band
void CheckChannel(const std::string& part, double channel);

/// Evenly spaced wavelengths.
struct WavelengthGrid
{
    double first;      ///< A channel of the ITU grid.
    double spacingGhz; ///< From each to the next.
    uint32_t count;    ///< How many.

    /// @return the channel at a place
    double Get(uint32_t index) const
    {
        return first + index * spacingGhz / 100;
    }

    /// @return the place of a channel, if it has one
    std::optional<uint32_t> Find(double channel) const;
    /// @return why a channel has no place
    std::string Explain(double channel) const;
};

/// @return what a part or a device at one end of a fibre is called in messages
std::string NameFibreEnd(const LightSource* end);
/// @copydoc NameFibreEnd(const LightSource*)
std::string NameFibreEnd(const LightSink* end);

/// Clears a flag when a scope ends, also by an exception.
struct ClearOnExit
{
    bool& flag; ///< The flag.

    ~ClearOnExit()
    {
        flag = false;
    }
};

/// An accessor for a number on which light depends. Setting it calls the owner's NotifyChanged.
template <typename Owner>
Ptr<const AttributeAccessor>
MakeOpticalAccessor(double Owner::* member)
{
    return Create<FunctionAccessor<Owner>>(
        [member](Owner& owner, const AttributeValue& value) {
            owner.*member = dynamic_cast<const DoubleValue&>(value).Get();
            owner.NotifyChanged();
            return true;
        },
        [member](const Owner& owner, AttributeValue& value) {
            auto* number = dynamic_cast<DoubleValue*>(&value);
            if (number)
            {
                number->Set(owner.*member);
            }
            return number != nullptr;
        });
}

} // namespace ns3::photonic

#endif // PHOTONIC_PART_SUPPORT_H
