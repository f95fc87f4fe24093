// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_CHANNEL_CORE_H
#define PHOTONIC_BENES_CHANNEL_CORE_H

#include "photonic-benes-channel.h"

#include "ns3/photonic-link-clock.h"

#include <unordered_map>

namespace ns3::photonic
{

class Stations;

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
          slotBytes(channel.GetSlotBytes()),
          tuning(channel.m_tuningTime.GetTimeStep()),
          flight(2 * channel.m_linkDelay.GetTimeStep())
    {
        upperClock.SetRate(channel.GetPortRate());
        slot = channel.m_switching == TDM ? upperClock.Measure(channel.m_segmentSize) : 0;
    }

    Ptr<BenesRouting> routing;                           ///< Kept alive for the round.
    BenesFabric fabric;                                  ///< The waveguides.
    BenesQueues queues;                                  ///< What waits.
    BenesRound round;                                    ///< The ports.
    BenesMeter meter;                                    ///< Loss and energy.
    WireClock clock;                                     ///< A port's rate.
    LinkClock upperClock;                                ///< The same, rounding up.
    double bytesPerTick;                                 ///< Likewise.
    Ticks slot;                                          ///< A slot's length, or 0 with circuits.
    uint64_t slotBytes;                                  ///< What a slot carries.
    Ticks tuning;                                        ///< The tuning time.
    Ticks flight;                                        ///< From host to host.
    uint64_t flows{0};                                   ///< Submitted so far.
    std::unordered_map<uint32_t, uint32_t> portsOfHosts; ///< Empty while host n is on port n.
    std::shared_ptr<Stations> stations;                  ///< Finds the ports of MAC addresses.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_CHANNEL_CORE_H
