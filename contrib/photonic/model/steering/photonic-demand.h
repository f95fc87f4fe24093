// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DEMAND_H
#define PHOTONIC_DEMAND_H

#include "photonic-steering-problem.h"

#include "ns3/photonic-units.h"

#include <functional>
#include <memory>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Bytes from each rack to each pod. What stays within a rack is left out. A dragonfly's group
 * counts as one rack, since all its routers share its global links.
 */
class Demand
{
  public:
    Demand() = default;
    /// @param pods their number @param racksPerPod in each @param hostsPerRack in each
    Demand(uint32_t pods, uint32_t racksPerPod, uint32_t hostsPerRack);
    /**
     * A demand on a network of any shape, in which each pod counts as one rack.
     * @param pods their number
     * @param podsOfHost for each host, the pods that its traffic is divided among
     */
    Demand(uint32_t pods, IntTable podsOfHost);

    /// Add bytes between two hosts. An address that is no host's is ignored.
    void Add(uint32_t source, uint32_t destination, double bytes);
    /// Add another demand on the same network. @return this
    Demand& operator+=(const Demand& other);
    /// @return the pod that a host counts for; if it has several, the first
    std::optional<uint32_t> GetPodOf(uint32_t host) const;
    /// Forget all bytes.
    void Clear();
    /// Write the demand and demandByTor of a problem.
    void Fill(SteeringProblem& problem) const;

  private:
    uint32_t m_pods{0};                           ///< Their number.
    uint32_t m_racksPerPod{0};                    ///< In each.
    uint32_t m_hostsPerRack{1};                   ///< In each.
    std::vector<double> m_bytes;                  ///< By rack, then by pod.
    std::shared_ptr<const IntTable> m_podsOfHost; ///< Null if the racks are consecutive blocks.
};

/// Switch counters that are read at the end of each window, so that what is known is stale.
class DemandMeter
{
  public:
    /// @param empty a demand on the network @param window the time between readings
    DemandMeter(const Demand& empty, Time window);

    /// Count bytes that enter the network now.
    void Count(uint32_t source, uint32_t destination, uint32_t bytes);
    /// @return the bytes of the last window that has ended
    const Demand& Read();

    /// Count bytes that have entered the network at an even rate, from a time until now.
    void CountSince(uint32_t source, uint32_t destination, double bytes, Ticks since);
    /// Have a function called before each reading, to count what has not been counted yet.
    void SetFlush(std::function<void()> flush);
    /// Have a function called at the first count in each window.
    void SetTrafficCallback(std::function<void()> callback);
    /// @return when the reading will next change, unless that takes traffic that is yet to come
    std::optional<Time> GetNextChange() const;

  private:
    /// Move on to the window of the present time.
    void Advance();
    /// Advance, and note that the open window has traffic.
    void NoteTraffic();

    Demand m_counting;                 ///< The window that is open.
    Demand m_last;                     ///< The one before it.
    Ticks m_window;                    ///< The length of each.
    Ticks m_windowEnd;                 ///< The end of the open one.
    bool m_hasCounted{false};          ///< Whether the open window has seen traffic.
    bool m_hadCounted{false};          ///< Whether the last one did.
    std::function<void()> m_flush;     ///< See SetFlush.
    std::function<void()> m_onTraffic; ///< See SetTrafficCallback.
};

} // namespace ns3::photonic

#endif // PHOTONIC_DEMAND_H
