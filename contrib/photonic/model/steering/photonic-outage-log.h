// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OUTAGE_LOG_H
#define PHOTONIC_OUTAGE_LOG_H

#include "ns3/photonic-results.h"
#include "ns3/photonic-stall-observer.h"
#include "ns3/photonic-transit.h"

#include <deque>
#include <unordered_map>
#include <vector>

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
    Time relocking;               ///< Transceivers locking to the new light, before the polling.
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
    /// @return the records, up to the limit, and beyond that the latest
    const std::deque<Reconfiguration>& GetRecords() const;
    /// Keep only so many records. The totals count all.
    void SetLimit(uint64_t limit);
    /// @return whether the latest record is beyond the limit
    bool IsOverLimit() const;
    /// Say that a failure has begun, whose losses a reconfiguration that is over has no part in.
    void NotifyFailure();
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
    uint64_t m_limit{UINT64_MAX};                           ///< See SetLimit.
    bool m_hasFailed{false};          ///< Whether there was a failure since the latest began.
    std::vector<uint64_t> m_lastHits; ///< The flows that the latest has hit.
    Reconfiguration m_forgotten;      ///< Stands for the records that were let go, as a cause.
    uint64_t m_forgottenCount{0};     ///< Their number.
    uint64_t m_forgottenCircuits{0};  ///< The circuits that they changed.
    Time m_forgottenOutage;           ///< Their length.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OUTAGE_LOG_H
