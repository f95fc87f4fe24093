// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-failure.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Failure);

TypeId
Failure::GetTypeId()
{
    const auto end = MakeTimeChecker(Seconds(0), Days(30));
    static TypeId tid = MakeComponentTypeId<Failure, LinkChoice>("Failure")
                            .AddAttribute("At",
                                          "When it fails.",
                                          TimeValue(Seconds(0)),
                                          MakeTimeAccessor(&Failure::m_start),
                                          MakeTimeChecker(Seconds(0), Days(30)))
                            .AddAttribute("Until",
                                          "When it works again. auto is never.",
                                          StringValue("auto"),
                                          MakeAutoAccessor<TimeValue>(&Failure::m_end, end),
                                          MakeAutoChecker(end));
    return tid;
}

void
Failure::Check(const NetworkGraph& graph) const
{
    if (m_end && *m_end <= m_start)
    {
        throw InputError(GetPlace(), "until must be later than at");
    }
    Find(graph);
}

Time
Failure::GetStart() const
{
    return m_start;
}

std::optional<Time>
Failure::GetEnd() const
{
    return m_end;
}

} // namespace ns3::photonic
