// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-units.h"

#include "ns3/random-variable-stream.h"

#include <iostream>
#include <utility>

namespace ns3::photonic
{

void
UsePicoseconds()
{
    if (Time::GetResolution() != Time::PS)
    {
        Time::SetResolution(Time::PS);
    }
}

void
WarnUnlessPicoseconds()
{
    static bool warned = false;
    if (Seconds(1).GetTimeStep() < 1'000'000'000'000 && !std::exchange(warned, true))
    {
        std::cerr << "warning: the clock is coarser than picoseconds, so each frame's time is "
                     "rounded (by up to 4% for 1,500 bytes at 1 Tb/s and 1 ns steps). Call "
                     "photonic::UsePicoseconds() first in main().\n";
    }
}

void
FastRandom::SetStream(int64_t stream)
{
    const auto source = CreateObject<UniformRandomVariable>();
    source->SetStream(stream);
    const uint64_t high = source->GetInteger(0, UINT32_MAX - 1);
    m_state = high << 32 | source->GetInteger(0, UINT32_MAX - 1);
}

} // namespace ns3::photonic
