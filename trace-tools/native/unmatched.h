// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_UNMATCHED_H
#define PHOTONIC_CONVERT_UNMATCHED_H

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace ns3::photonic
{

/// Counts the sends and receives that can have no partner, in whatever order they run.
class Unmatched
{
  public:
    /// Note a send, or a receive, whose source and tag may be wildcards.
    void Add(bool sends, uint32_t destination, int32_t source, int32_t tag, uint64_t line);

    /// @return a warning for the sends that are left over, and one for the receives
    std::vector<std::string> GetWarnings();

  private:
    using Envelope = std::tuple<uint32_t, int32_t, int32_t>; ///< Destination, source and tag.

    struct Balance
    {
        int64_t sends{0}; ///< Less the receives.
        uint64_t line{0}; ///< Of the last that is left over.
    };

    using Entry = std::map<Envelope, Balance>::iterator;

    /// Let the wildcards among one destination's entries take the sends that are left.
    static void SettleWildcards(Entry first, Entry last);

    std::map<Envelope, Balance> m_open; ///< Envelopes go when their sends and receives are even.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CONVERT_UNMATCHED_H
