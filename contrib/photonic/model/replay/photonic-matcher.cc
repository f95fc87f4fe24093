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

auto
FindOldest(auto& index, const Envelope& envelope)
{
    const auto found = index.lower_bound({envelope, 0});
    return found != index.end() && found->first.first == envelope ? found : index.end();
}

} // namespace

bool
Matcher::IsUsed(uint32_t form) const
{
    return (m_usedForms >> form & 1) != 0;
}

Matcher::Index&
Matcher::GetMessages(const Envelope& envelope)
{
    const auto form = (envelope.source == ANY_SOURCE ? OPEN_SOURCE : 0) |
                      (envelope.tag == ANY_TAG ? OPEN_TAG : 0);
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

uint32_t
Matcher::TakeOldest(Index& waiting, const Envelope& envelope) const
{
    auto oldest = waiting.end();
    for (uint32_t form = 0; form < FORMS && !waiting.empty(); ++form)
    {
        const auto found =
            IsUsed(form) ? FindOldest(waiting, InForm(envelope, form)) : waiting.end();
        if (found != waiting.end() &&
            (oldest == waiting.end() || found->first.second < oldest->first.second))
        {
            oldest = found;
        }
    }
    return oldest == waiting.end() ? NO_SLOT : waiting.extract(oldest).mapped().number;
}

uint32_t
Matcher::AddMessage(const Envelope& envelope, uint32_t message)
{
    const auto receive = TakeOldest(m_receives, envelope);
    ++m_clock;
    for (uint32_t form = 0; form < FORMS && receive == NO_SLOT; ++form)
    {
        if (IsUsed(form))
        {
            m_messages[form].insert({{InForm(envelope, form), m_clock}, {message, envelope}});
        }
    }
    return receive;
}

uint32_t
Matcher::AddReceive(const Envelope& envelope, uint32_t receive)
{
    auto& messages = GetMessages(envelope);
    const auto found = FindOldest(messages, envelope);
    if (found == messages.end())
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
    return TakeOldest(m_probes, envelope);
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

} // namespace ns3::photonic
