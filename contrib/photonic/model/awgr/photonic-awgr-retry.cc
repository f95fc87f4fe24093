// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-retry.h"

#include "ns3/photonic-components.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(AwgrRetry);
PHOTONIC_REGISTER(AwgrRandomRetry, "random", "Wait a uniformly random time up to retry_delay.");
PHOTONIC_REGISTER(AwgrFixedRetry, "fixed", "Wait for retry_delay exactly.");
PHOTONIC_REGISTER(AwgrExponentialRetry,
                  "exponential",
                  "Wait a random time up to a limit that doubles with each failure, from "
                  "retry_delay to 64 times that.");

TypeId
AwgrRetry::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::AwgrRetry").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

TypeId
AwgrRandomRetry::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<AwgrRandomRetry, AwgrRetry>("AwgrRandomRetry");
    return tid;
}

Ticks
AwgrRandomRetry::GetWait(uint32_t, Ticks scale, FastRandom& random) const
{
    return static_cast<Ticks>(random.Uniform() * static_cast<double>(scale + 1));
}

TypeId
AwgrFixedRetry::GetTypeId()
{
    static TypeId tid = MakeComponentTypeId<AwgrFixedRetry, AwgrRetry>("AwgrFixedRetry");
    return tid;
}

Ticks
AwgrFixedRetry::GetWait(uint32_t, Ticks scale, FastRandom&) const
{
    return scale;
}

TypeId
AwgrExponentialRetry::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<AwgrExponentialRetry, AwgrRetry>("AwgrExponentialRetry");
    return tid;
}

Ticks
AwgrExponentialRetry::GetWait(uint32_t failures, Ticks scale, FastRandom& random) const
{
    const Ticks limit = scale << std::min(failures - 1, 6U);
    return static_cast<Ticks>(random.Uniform() * static_cast<double>(limit + 1));
}

} // namespace ns3::photonic
