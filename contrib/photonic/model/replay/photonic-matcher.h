// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MATCHER_H
#define PHOTONIC_MATCHER_H

#include "ns3/photonic-slots.h"
#include "ns3/photonic-workload.h"

#include <array>
#include <compare>
#include <map>
#include <optional>
#include <set>

namespace ns3::photonic
{

/// What a message is matched by. A receive's may hold ANY_SOURCE and ANY_TAG.
struct Envelope
{
    uint32_t context; ///< Keeps communicators apart, and collectives from other messages.
    int32_t source;   ///< A rank of the job.
    int32_t tag;      ///< The tag.

    auto operator<=>(const Envelope&) const = default; ///< @return the order by fields
};

/**
 * For each envelope that a rank's receives ask for: how many more messages fit it, over the whole
 * run, than the receives that can take no others.
 */
using SpareMessages = std::map<Envelope, int64_t>;

/// How often each envelope occurs.
using EnvelopeCounts = std::map<Envelope, int64_t>;

/// @return the spare messages of a rank that is sent these messages and posts these receives
SpareMessages CountSpareMessages(const EnvelopeCounts& messages, const EnvelopeCounts& receives);

/**
 * @ingroup photonic
 * One rank's posted receives and unexpected messages, matched by MPI's rules in logarithmic time.
 * Both are known by the caller's own numbers.
 */
class Matcher
{
  public:
    /// Have wildcards pass over the messages that other receives cannot do without.
    void Reserve(SpareMessages spare);
    /// @return the oldest receive that takes a new message, or NO_SLOT if the message is kept
    uint32_t AddMessage(const Envelope& envelope, uint32_t message);
    /// @return the oldest message that a new receive takes, or NO_SLOT if the receive is kept
    uint32_t AddReceive(const Envelope& envelope, uint32_t receive);
    /// @return whether a message matches a new probe; if not, the probe is kept
    bool AddProbe(const Envelope& envelope, uint32_t probe);
    /// @return a kept probe that a message satisfies, which is dropped, or NO_SLOT
    uint32_t TakeProbe(const Envelope& envelope);
    /// @return whether the receive was still kept, and is now dropped
    bool Cancel(const Envelope& envelope, uint32_t receive);
    /// @return how many messages no receive has taken
    size_t CountUnexpected() const;

    /// @return whether a receive from any source that took another message could have had this one
    bool IsPassedOver(const Envelope& message) const;
    /**
     * Go on as if a receive from any source had taken a message that it passed over, and left the
     * one that it did take to a receive that is waiting for it.
     * @param message the envelope of a kept message
     * @return the oldest such message and the receive that now has it; neither is kept any more
     */
    std::optional<std::pair<uint32_t, uint32_t>> Exchange(const Envelope& message);

  private:
    /// A kept message, receive or probe.
    struct Entry
    {
        uint32_t number;   ///< The caller's.
        Envelope envelope; ///< As it was given.
    };

    /// Entries by envelope, and then by age.
    using Index = std::map<std::pair<Envelope, uint64_t>, Entry>;

    /// The ways to leave source and tag open: a bit each.
    static constexpr uint32_t FORMS = 4;

    /// @return whether some receive or probe has had this form
    bool IsUsed(uint32_t form) const;
    /// @return the index of messages for a receive's form, built when it is first needed
    Index& GetMessages(const Envelope& envelope);
    /// @return whether a receive can take a message and leave enough for the others
    bool MayTake(const Envelope& receive, const Envelope& message) const;
    /// @return the oldest receive or probe that matches a message, which is dropped
    std::optional<Entry> TakeOldest(Index& waiting, const Envelope& envelope) const;
    /// Remember what a receive took, if it was a wildcard.
    void NoteMatch(const Envelope& receive, const Envelope& message);
    /// Give a message to a past wildcard, and pass on what that took, until a kept receive has one.
    /// @return that receive, which is dropped, or NO_SLOT if nothing is changed
    uint32_t Reassign(const Envelope& message, std::set<Envelope>& tried, uint32_t depth);

    Index m_receives;                    ///< Posted and not matched.
    Index m_probes;                      ///< Likewise.
    std::array<Index, FORMS> m_messages; ///< The unexpected messages, under each form in use.
    uint32_t m_usedForms{1};             ///< A bit for each form.
    SpareMessages m_spare;               ///< What is left of them.
    uint64_t m_clock{0};                 ///< Gives the ages.
    /// For each kind of wildcard receive, how many messages of each kind it has taken.
    std::map<Envelope, std::map<Envelope, uint64_t>> m_choices;
};

} // namespace ns3::photonic

#endif // PHOTONIC_MATCHER_H
