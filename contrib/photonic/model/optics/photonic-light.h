// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LIGHT_H
#define PHOTONIC_LIGHT_H

#include "ns3/net-device.h"
#include "ns3/photonic-drops.h"
#include "ns3/photonic-units.h"

/**
 * @file
 * @ingroup photonic
 * Light is not followed event by event. A transmitter works out where its light ends, keeps the
 * answer, and is told when anything along the way changes.
 */

namespace ns3::photonic
{

/// The channel at 193.1 THz, from which the ITU grid is counted.
constexpr uint32_t ITU_ANCHOR_CHANNEL = 31;

/// @return the frequency of a channel of the 100 GHz ITU grid, in the trade's numbering (C31 =
/// 193.1)
constexpr double
GetItuTerahertz(double channel)
{
    return 190.0 + 0.1 * channel;
}

/// @return that channel's wavelength in a vacuum
constexpr double
GetItuNanometres(double channel)
{
    return 299792.458 / GetItuTerahertz(channel);
}

class Laser;

/// The light of one Transceiver, at one place on its way.
struct Beam
{
    Laser* laser{nullptr}; ///< Null for a port that sends straight into a fibre.
    double channel{0};     ///< Its wavelength, on the ITU grid.
    double powerDbm{0};    ///< What is left of it.
    double noise{0};       ///< The amplifiers' noise in one hertz, over the signal.
    bool isLeak{false};    ///< Whether it is the small share that a filter sends the wrong way.
    bool metTuning{false}; ///< Whether it has passed a part that is being tuned.
};

/// Where a transmitter's light ends.
struct Lightpath
{
    NetDevice* receiver{nullptr};           ///< Null if the light is lost.
    Ticks delay{0};                         ///< From the transmitter to there.
    double bitErrorRate{0};                 ///< At the receiver.
    DropCause lossCause{DropCause::OUTAGE}; ///< Why the light is lost, if it is.
    Beam beam{};                            ///< The light there.
};

/// A device at the far end of a fibre.
class LightSink
{
  public:
    virtual ~LightSink() = default;
    /// Extend a path by what happens to the light that enters at this input.
    virtual void Follow(uint32_t input, Lightpath& path) = 0;

    /// @return for a sink that is no device itself, the device that it leads to, if there is one
    virtual NetDevice* GetFarEnd() const
    {
        return nullptr;
    }
};

/// A device at the near end of a fibre.
class LightSource
{
  public:
    virtual ~LightSource() = default;
    /**
     * The path of the light that leaves an output has changed.
     * @param output the output
     * @param cutAt how far from the output the path was cut; light that is not yet past this
     * point is lost. NO_CUT if none is.
     */
    virtual void NotifyPathChanged(uint32_t output, Ticks cutAt) = 0;
};

/// A change of path that loses no light that is under way.
constexpr Ticks NO_CUT = INT64_MIN / 2;

} // namespace ns3::photonic

#endif // PHOTONIC_LIGHT_H
