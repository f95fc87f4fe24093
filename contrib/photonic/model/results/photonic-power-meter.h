// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_POWER_METER_H
#define PHOTONIC_POWER_METER_H

#include "ns3/photonic-json.h"

#include <string>
#include <utility>
#include <vector>

namespace ns3::photonic
{

/// What a network, or a part of it, drew during a run.
struct PowerUse
{
    double staticWatts{0};   ///< Whatever the traffic.
    double dynamicJoules{0}; ///< For the traffic.
};

/**
 * @ingroup photonic
 * Adds up what the parts of a network drew, by kind of part.
 */
class PowerMeter
{
  public:
    /// @param part a kind of part, such as "lasers" @param use what one or more of them drew
    void Add(const std::string& part, PowerUse use);
    /// @return what all parts drew
    PowerUse GetTotal() const;
    /// @return the mean watts of each kind of part, over a run of this length
    Json GetMeanWatts(Time duration) const;

  private:
    std::vector<std::pair<std::string, PowerUse>> m_parts; ///< In the order of their first use.
};

} // namespace ns3::photonic

#endif // PHOTONIC_POWER_METER_H
