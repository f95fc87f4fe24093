// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SEED_H
#define PHOTONIC_SEED_H

#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <optional>

/**
 * @file
 * How an experiment's seed and ns-3's run number get along. A seed that is set becomes the run
 * number until Simulator::Destroy. Otherwise the run number is the seed.
 */

namespace ns3::photonic::detail
{

/// The seed's default. It reads as 1, but can be told from a 1 that a user has set.
class UnsetSeed : public UintegerValue
{
  public:
    UnsetSeed()
        : UintegerValue(1)
    {
    }

    Ptr<AttributeValue> Copy() const override
    {
        return Create<UnsetSeed>();
    }
};

/// The program's own run number, while a seed stands in its place.
inline std::optional<uint64_t> g_displacedRun;

/// @return the run number that an experiment with this seed uses
inline uint64_t
GetRunNumber(std::optional<uint32_t> seed)
{
    return seed ? *seed : g_displacedRun.value_or(RngSeedManager::GetRun());
}

/// Make it ns-3's run number.
inline void
UseSeed(std::optional<uint32_t> seed)
{
    if (seed && !g_displacedRun)
    {
        g_displacedRun = RngSeedManager::GetRun();
        Simulator::ScheduleDestroy([] {
            RngSeedManager::SetRun(GetRunNumber(std::nullopt));
            g_displacedRun.reset();
        });
    }
    RngSeedManager::SetRun(GetRunNumber(seed));
}

} // namespace ns3::photonic::detail

#endif // PHOTONIC_SEED_H
