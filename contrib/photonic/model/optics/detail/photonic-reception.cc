// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-reception.h"

#include <algorithm>
#include <iomanip>
#include <numbers>
#include <sstream>

namespace ns3::photonic
{

void
Reception::Complete(LinkBudget& budget) const
{
    // The Q factor at which a receiver makes one error in 1e12 bits.
    constexpr double NEEDED_Q = 7.034484;
    budget.extinctionDb = ToDecibels(signal / strongestLeak);
    // The other signals close the eye by their summed power.
    budget.penaltyDb = -ToDecibels(std::max(1 - allLeaks / signal, 1e-10));
    budget.marginDb = budget.receivedDbm - budget.penaltyDb - sensitivityDbm;
    // Against the receiver's thermal noise, Q grows in proportion to the power.
    double q = NEEDED_Q * ToRatio(budget.marginDb);
    if (noise > 0)
    {
        q = 1 / std::sqrt(1 / (q * q) + noise);
        const double cost = -ToDecibels(std::max(1 - NEEDED_Q * NEEDED_Q * noise, 1e-20)) / 2;
        budget.penaltyDb += cost;
        budget.marginDb -= cost;
    }
    budget.bitErrorRate =
        budget.extinctionDb < minExtinctionDb ? 0.5 : std::erfc(q / std::numbers::sqrt2) / 2;
}

std::string
Reception::Explain(const LinkBudget& budget) const
{
    std::ostringstream text;
    text << std::fixed << std::setprecision(2) << " - crosstalk " << (noise > 0 ? "and noise " : "")
         << std::abs(budget.penaltyDb) << " dB against a sensitivity of " << sensitivityDbm
         << " dBm leaves a margin of " << budget.marginDb << " dB; extinction "
         << budget.extinctionDb << " dB against a minimum of " << minExtinctionDb
         << " dB; bit error rate " << std::scientific << budget.bitErrorRate;
    return text.str();
}

} // namespace ns3::photonic
