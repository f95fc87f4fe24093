// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-matcher.h"

namespace ns3::photonic
{

namespace
{

constexpr uint32_t OPEN_SOURCE = 1;
constexpr uint32_t OPEN_TAG = 2;

Envelope
InForm(const Envelope& envelope, uint32_t form)
{
    return {envelope.context,
            (form & OPEN_SOURCE) != 0 ? ANY_SOURCE : envelope.source,
            (form & OPEN_TAG) != 0 ? ANY_TAG : envelope.tag};
}

uint32_t
GetForm(const Envelope& envelope)
{
    return (envelope.source == ANY_SOURCE ? OPEN_SOURCE : 0) |
           (envelope.tag == ANY_TAG ? OPEN_TAG : 0);
}

/// Visit the counts that fall when a receive takes a message: those of the envelopes that fit the
/// message but leave less open than the receive does.
void
ForEachClaim(auto& spare, const Envelope& receive, const Envelope& message, const auto& visit)
{
    for (const auto form : {0U, OPEN_SOURCE, OPEN_TAG})
    {
        const bool isNarrower = !spare.empty() && (GetForm(receive) & ~form) != 0;
        if (const auto found = isNarrower ? spare.find(InForm(message, form)) : spare.end();
            found != spare.end())
        {
            visit(found->second);
        }
    }
}

auto
FindOldest(auto& index, const Envelope& envelope)
{
    const auto found = index.lower_bound({envelope, 0});
    return found != index.end() && found->first.first == envelope ? found : index.end();
}

} // namespace

SpareMessages
CountSpareMessages(const EnvelopeCounts& messages, const EnvelopeCounts& receives)
{
    SpareMessages spare;
    for (const auto& [envelope, count] : receives)
    {
        if (GetForm(envelope) != (OPEN_SOURCE | OPEN_TAG))
        {
            spare[envelope] = 0;
        }
    }
    for (const auto& [counts, sign] : {std::pair(&messages, 1), std::pair(&receives, -1)})
    {
        for (const auto& [envelope, count] : *counts)
        {
            for (const auto form : {0U, OPEN_SOURCE, OPEN_TAG})
            {
                const auto found = spare.find(InForm(envelope, form));
                if ((GetForm(envelope) & ~form) == 0 && found != spare.end())
                {
                    found->second += sign * count;
                }
            }
        }
    }
    // Receives that must go short whatever the wildcards do are no reason to hold those up.
    std::erase_if(spare, [](const auto& entry) { return entry.second < 0; });
    return spare;
}

void
Matcher::Reserve(SpareMessages spare)
{
    m_spare = std::move(spare);
}

bool
Matcher::MayTake(const Envelope& receive, const Envelope& message) const
{
    bool mayTake = true;
    ForEachClaim(m_spare, receive, message, [&](int64_t spare) { mayTake &= spare > 0; });
    return mayTake;
}

bool
Matcher::IsUsed(uint32_t form) const
{
    return (m_usedForms >> form & 1) != 0;
}

Matcher::Index&
Matcher::GetMessages(const Envelope& envelope)
{
    const auto form = GetForm(envelope);
    if (!IsUsed(form))
    {
        m_usedForms |= 1U << form;
        for (const auto& [key, entry] : m_messages[0])
        {
            m_messages[form].insert({{InForm(key.first, form), key.second}, entry});
        }
    }
    return m_messages[form];
}

std::optional<Matcher::Entry>
Matcher::TakeOldest(Index& waiting, const Envelope& envelope) const
{
    auto oldest = waiting.end();
    for (uint32_t form = 0; form < FORMS && !waiting.empty(); ++form)
    {
        const auto found =
            IsUsed(form) ? FindOldest(waiting, InForm(envelope, form)) : waiting.end();
        if (found != waiting.end() &&
            (&waiting == &m_probes || MayTake(found->second.envelope, envelope)) &&
            (oldest == waiting.end() || found->first.second < oldest->first.second))
        {
            oldest = found;
        }
    }
    return oldest == waiting.end() ? std::nullopt : std::optional(waiting.extract(oldest).mapped());
}

void
Matcher::NoteMatch(const Envelope& receive, const Envelope& message)
{
    if (receive.source == ANY_SOURCE || receive.tag == ANY_TAG)
    {
        ++m_choices[receive][message];
        ForEachClaim(m_spare, receive, message, [](int64_t& spare) { --spare; });
    }
}

uint32_t
Matcher::AddMessage(const Envelope& envelope, uint32_t message)
{
    if (const auto receive = TakeOldest(m_receives, envelope))
    {
        NoteMatch(receive->envelope, envelope);
        return receive->number;
    }
    ++m_clock;
    for (uint32_t form = 0; form < FORMS; ++form)
    {
        if (IsUsed(form))
        {
            m_messages[form].insert({{InForm(envelope, form), m_clock}, {message, envelope}});
        }
    }
    return NO_SLOT;
}

uint32_t
Matcher::AddReceive(const Envelope& envelope, uint32_t receive)
{
    auto& messages = GetMessages(envelope);
    auto found = FindOldest(messages, envelope);
    const auto fits = [&] { return found != messages.end() && found->first.first == envelope; };
    while (fits() && !MayTake(envelope, found->second.envelope))
    {
        ++found;
    }
    if (!fits())
    {
        m_receives.insert({{envelope, ++m_clock}, {receive, envelope}});
        return NO_SLOT;
    }
    const auto age = found->first.second;
    const auto message = found->second;
    for (uint32_t form = 0; form < FORMS; ++form)
    {
        m_messages[form].erase({InForm(message.envelope, form), age});
    }
    NoteMatch(envelope, message.envelope);
    return message.number;
}

bool
Matcher::AddProbe(const Envelope& envelope, uint32_t probe)
{
    auto& messages = GetMessages(envelope);
    if (FindOldest(messages, envelope) != messages.end())
    {
        return true;
    }
    m_probes.insert({{envelope, ++m_clock}, {probe, envelope}});
    return false;
}

uint32_t
Matcher::TakeProbe(const Envelope& envelope)
{
    const auto probe = TakeOldest(m_probes, envelope);
    return probe ? probe->number : NO_SLOT;
}

bool
Matcher::Cancel(const Envelope& envelope, uint32_t receive)
{
    for (auto each = FindOldest(m_receives, envelope);
         each != m_receives.end() && each->first.first == envelope;
         ++each)
    {
        if (each->second.number == receive)
        {
            m_receives.erase(each);
            return true;
        }
    }
    return false;
}

size_t
Matcher::CountUnexpected() const
{
    return m_messages[0].size();
}

bool
Matcher::IsPassedOver(const Envelope& message) const
{
    const auto first = m_choices.lower_bound({message.context, ANY_SOURCE, INT32_MIN});
    const bool hasChosenSource = first != m_choices.end() &&
                                 first->first.context == message.context &&
                                 first->first.source == ANY_SOURCE;
    return hasChosenSource && (m_choices.contains(InForm(message, OPEN_SOURCE)) ||
                               m_choices.contains(InForm(message, OPEN_TAG)) ||
                               m_choices.contains(InForm(message, OPEN_SOURCE | OPEN_TAG)));
}

uint32_t
Matcher::Reassign(const Envelope& message, std::set<Envelope>& tried, uint32_t depth)
{
    constexpr uint32_t MAX_DEPTH = 64;
    for (const auto form : {OPEN_SOURCE, OPEN_SOURCE | OPEN_TAG, OPEN_TAG})
    {
        const auto wildcard = InForm(message, form);
        const auto choices = m_choices.find(wildcard);
        // A receive from one source has no choice of its own, but is misled by those of others.
        if (choices == m_choices.end() || (form == OPEN_TAG && depth == 0) || depth > MAX_DEPTH ||
            !tried.insert(wildcard).second)
        {
            continue;
        }
        for (auto& [taken, count] : choices->second)
        {
            if (count == 0)
            {
                continue;
            }
            const auto waiting = TakeOldest(m_receives, taken);
            if (waiting)
            {
                NoteMatch(waiting->envelope, taken);
            }
            const auto receive = waiting ? waiting->number : Reassign(taken, tried, depth + 1);
            if (receive != NO_SLOT)
            {
                --count;
                NoteMatch(wildcard, message);
                return receive;
            }
        }
    }
    return NO_SLOT;
}

std::optional<std::pair<uint32_t, uint32_t>>
Matcher::Exchange(const Envelope& message)
{
    // The counts hold no longer once a choice is undone, so a message that they kept back is free.
    m_spare.clear();
    std::set<Envelope> tried;
    const auto waiting = TakeOldest(m_receives, message);
    const auto receive = waiting ? waiting->number : Reassign(message, tried, 0);
    if (receive == NO_SLOT)
    {
        return std::nullopt;
    }
    return std::pair(AddReceive(message, receive), receive);
}

} // namespace ns3::photonic
