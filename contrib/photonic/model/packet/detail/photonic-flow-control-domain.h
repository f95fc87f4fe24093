// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FLOW_CONTROL_DOMAIN_H
#define PHOTONIC_FLOW_CONTROL_DOMAIN_H

#include "photonic-priority-flow-control.h"

#include "ns3/photonic-results.h"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace ns3::photonic
{

/// How priority flow control is set up.
struct FlowControlSettings
{
    double alpha{0.125};              ///< An ingress may hold this multiple of the free buffer.
    std::optional<uint64_t> headroom; ///< For each port and priority; worked out if empty.
    Time watchdog;                    ///< The pause after which a queue is given up; 0 for never.
};

/// Priority flow control across a network: its settings, its records and its deadlocks.
class FlowControlDomain
{
  public:
    /// Takes the ports of a cycle, each of which waits for the next, and their priority.
    using DeadlockHandler = std::function<void(const std::vector<const EthernetPort*>&, uint8_t)>;

    /// Give ports flow control. The domain has to outlive the run.
    FlowControlDomain(const std::vector<Ptr<EthernetPort>>& ports,
                      const FlowControlSettings& settings);

    /// Make a priority lossless. @throws InputError if its headroom does not fit a buffer
    void AddLossless(uint8_t priority);
    /// @param handler called once, if pauses stop each other for good
    void SetDeadlockHandler(DeadlockHandler handler);
    /// Call the handler if there is a deadlock that no watchdog will break.
    void LookForDeadlock();

    /// @return the settings
    const FlowControlSettings& GetSettings() const;
    /// @return a bit for each lossless priority
    uint8_t GetLossless() const;
    /// @return the most headroom that any port needs
    uint64_t GetHeadroomNeeded() const;

    /// A port needs this much headroom.
    void NoteHeadroomNeeded(uint64_t bytes);
    /// A request has been sent, as a frame or out of band.
    void NotePauseFrame(bool isInBand);
    /// A frame between two hosts was delayed by a pause that began at a place it did not cross.
    void NoteVictim(uint32_t source, uint32_t destination);
    /// A lossless frame has been dropped for want of headroom.
    void NoteOverflow();
    /// The watchdog has given up a queue.
    void NoteWatchdog(const EthernetPort& port, uint8_t priority);

    /// Note the watchdog's acts among the events of these results.
    void SetResults(Ptr<Results> results);
    /// Write the figures, pauses.csv and pause_victims.csv.
    void Report(Results& results) const;

  private:
    /// An ingress port and a priority.
    using Ingress = std::pair<uint32_t, uint8_t>;
    /// For each paused ingress, the bytes that it has behind the pause of each other.
    using Waits = std::map<Ingress, std::map<Ingress, uint64_t>>;

    /// @return what the paused ingresses wait for
    Waits FindWaits() const;
    /// Leave only the ingresses that would stay paused if all that can move had moved.
    void KeepStuck(Waits& waits) const;

    FlowControlSettings m_settings;            ///< See GetSettings.
    std::vector<PriorityFlowControl*> m_ports; ///< By number.
    std::vector<PacketSwitch*> m_switches;     ///< Theirs.
    uint8_t m_lossless{0};                     ///< See GetLossless.
    DeadlockHandler m_onDeadlock;              ///< Null once it has been called.
    Ticks m_nextSearch{0};                     ///< The earliest time of the next search.
    Deadline<FlowControlDomain, &FlowControlDomain::LookForDeadlock> m_search; ///< If put off.
    Ptr<Results> m_results;                                      ///< Takes events, or null.
    uint64_t m_headroomNeeded{0};                                ///< See GetHeadroomNeeded.
    uint64_t m_pauseFrames{0};                                   ///< All requests.
    uint64_t m_outOfBand{0};                                     ///< Those that were no frames.
    uint64_t m_overflows{0};                                     ///< See NoteOverflow.
    uint64_t m_watchdogs{0};                                     ///< See NoteWatchdog.
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> m_victims; ///< Frames, by their hosts.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FLOW_CONTROL_DOMAIN_H
