// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OUTAGE_LOG_H
#define PHOTONIC_OUTAGE_LOG_H

#include "ns3/photonic-results.h"
#include "ns3/photonic-stall-observer.h"
#include "ns3/photonic-transit.h"

#include <deque>
#include <unordered_map>

namespace ns3::photonic
{

/// One reconfiguration under traffic. The lengths of its phases are summed over its stages.
struct Reconfiguration
{
    Time requested;         ///< When the controller began to work on it.
    Time start;             ///< When its first circuit went out of use; negative until then.
    Time end;               ///< When its last circuit carried traffic again; negative until then.
    Time computing;         ///< Running the policy.
    Time control;           ///< Commands on their way to the switches.
    Time draining;          ///< Moving traffic off the circuits.
    Time switching;         ///< Darkness.
    Time polling;           ///< Ports not noticing the new light.
    Time rules;             ///< The slowest switch updating its rules, alongside the last two.
    uint32_t stages{0};     ///< Those begun.
    uint32_t circuits{0};   ///< Those changed.
    uint64_t framesLost{0}; ///< Sent into the dark.
    uint64_t framesOverflowed{0}; ///< Dropped by a full queue while they were being held.
    uint64_t flowsHit{0};         ///< Pairs of hosts that had a frame lost or held.
    uint64_t timeouts{0};         ///< Of those flows, until a later outage hit them.
    Time longestStall;            ///< The longest that one of them waited for progress, likewise.
};

/**
 * @ingroup photonic
 * What each reconfiguration cost.
 */
class OutageLog : public OutageObserver, public StallObserver
{
  public:
    /// @return a new record, which what happens from now on is charged to
    Reconfiguration& Open();
    /// @return all records
    const std::deque<Reconfiguration>& GetRecords() const;
    /// @return the transport's shortest retransmission timeout, or 0 if it has no fixed one
    Time GetMinRto() const;

    /// Write reconfigurations.csv and the totals.
    void Report(Results& results) const;

    void NotifyHit(uint32_t source, uint32_t destination, Effect effect) override;
    void NotifyMinRto(Time minRto) override;
    void NotifyTimeout(uint32_t source, uint32_t destination) override;
    void NotifyProgress(uint32_t source, uint32_t destination, Time waitingSince) override;
    bool HasSeenOutage() const override;

  private:
    /// @return the last reconfiguration that hit a flow, or null
    Reconfiguration* FindCause(uint32_t source, uint32_t destination) const;

    std::deque<Reconfiguration> m_records;                  ///< In order.
    std::unordered_map<uint64_t, Reconfiguration*> m_cause; ///< By pair of hosts.
    Time m_minRto;                                          ///< See GetMinRto.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OUTAGE_LOG_H
