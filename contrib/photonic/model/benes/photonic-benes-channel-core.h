// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_CHANNEL_CORE_H
#define PHOTONIC_BENES_CHANNEL_CORE_H

#include "photonic-benes-channel.h"

namespace ns3::photonic
{

/// The parts whose size the attributes decide, and the attributes as the fast path needs them.
struct BenesChannel::Core
{
    /// @param channel a channel whose attributes are checked
    explicit Core(const BenesChannel& channel)
        : routing(channel.m_routing),
          fabric(channel.m_ports),
          queues(channel.m_ports),
          round(fabric, queues, *routing),
          meter(fabric, *channel.m_optics),
          clock(channel.GetPortRate()),
          bytesPerTick(channel.GetBytesPerTick()),
          slot(channel.m_switching == TDM ? clock(channel.m_segmentSize) : 0),
          slotBytes(channel.GetSlotBytes()),
          tuning(channel.m_tuningTime.GetTimeStep()),
          flight(2 * channel.m_linkDelay.GetTimeStep())
    {
    }

    Ptr<BenesRouting> routing; ///< Kept alive for the round.
    BenesFabric fabric;        ///< The waveguides.
    BenesQueues queues;        ///< What waits.
    BenesRound round;          ///< The ports.
    BenesMeter meter;          ///< Loss and energy.
    WireClock clock;           ///< A port's rate.
    double bytesPerTick;       ///< Likewise.
    Ticks slot;                ///< A slot's length, or 0 with circuits.
    uint64_t slotBytes;        ///< What a slot carries.
    Ticks tuning;              ///< The tuning time.
    Ticks flight;              ///< From host to host.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_CHANNEL_CORE_H
