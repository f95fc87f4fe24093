// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MESSAGE_TIMES_H
#define PHOTONIC_MESSAGE_TIMES_H

#include "ns3/photonic-json.h"
#include "ns3/photonic-units.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The distribution of messages' times in fixed memory. The mean and the maximum are exact, and
 * quantiles are within 0.4%.
 */
class MessageTimes
{
  public:
    /// Add a message's time.
    void Add(Ticks time);
    /// @return the least time, in seconds, that this share of the messages kept within; or NaN
    double GetQuantile(double share) const;
    /// Write the keys message_time_mean_s, _p50_s, _p99_s and _max_s.
    void Report(Json& summary) const;

  private:
    /// The times that agree in their leading bits.
    struct Bucket
    {
        uint64_t count{0}; ///< How many.
        double sum{0};     ///< Their sum.
    };

    /// By the number of bits that are dropped, and then by the leading bits.
    std::vector<std::vector<Bucket>> m_octaves;
    Bucket m_all;   ///< Every time.
    Ticks m_max{0}; ///< The longest.
};

} // namespace ns3::photonic

#endif // PHOTONIC_MESSAGE_TIMES_H
