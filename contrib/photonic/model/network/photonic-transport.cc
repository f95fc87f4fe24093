// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-transport.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(Transport);

TypeId
Transport::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::Transport").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

void
Transport::Check(const Topology&) const
{
}

uint64_t
Transport::EstimateMemory(uint64_t, uint64_t) const
{
    return 0;
}

TransportTraits
Transport::GetTraits(const Topology&) const
{
    return {};
}

} // namespace ns3::photonic
