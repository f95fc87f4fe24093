// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RECEPTION_H
#define PHOTONIC_RECEPTION_H

#include "../photonic-microring-optics.h"

#include <cmath>

namespace ns3::photonic
{

/// The rings and receivers of the testbeds. MicroringOptics' attributes name the sources.
constexpr double RING_BANDWIDTH_NM = 0.7;
constexpr double RING_FSR_NM = 13;
constexpr double SENSITIVITY_DBM = -23;
constexpr double MIN_EXTINCTION_DB = 10;

/// @return a ratio of powers in decibels
inline double
ToDecibels(double ratio)
{
    return 10 * std::log10(ratio);
}

/// @return decibels as a ratio of powers
inline double
ToRatio(double decibels)
{
    return std::pow(10, decibels / 10);
}

/// @return the share of the power that a ring drops at this distance from a resonance
inline double
GetRingResponse(double detuningNm, double bandwidthNm, double fsrNm)
{
    const double offset = 2 * std::remainder(detuningNm, fsrNm) / bandwidthNm;
    return 1 / (1 + offset * offset);
}

/// What a receiver gets and what it needs. The three powers are in any one unit.
struct Reception
{
    double signal{1};          ///< The light that it is meant to get.
    double strongestLeak{0};   ///< The strongest other light.
    double allLeaks{0};        ///< All other light.
    double noise{0};           ///< The amplifiers' noise, as 1 / Q^2.
    double sensitivityDbm{0};  ///< For a bit error rate of 1e-12.
    double minExtinctionDb{0}; ///< Below which nothing is received.

    /// Fill in a budget, of which receivedDbm is known.
    void Complete(LinkBudget& budget) const;
    /// @return the end of a budget's overview, from the penalty on
    std::string Explain(const LinkBudget& budget) const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_RECEPTION_H
