// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tor-switches.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(TorSwitches);

/// ToRs that are like the other switches.
class PacketTors : public TorSwitches
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<PacketTors, TorSwitches>("PacketTors");
        return tid;
    }
};

PHOTONIC_REGISTER(PacketTors, "packet", "Electronic packet switches, like the others.");

TypeId
TorSwitches::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::TorSwitches").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

bool
TorSwitches::AreOptical() const
{
    return false;
}

void
TorSwitches::Check(const NetworkGraph&, Results&) const
{
}

Time
TorSwitches::GetRoundTrip(DataRate) const
{
    return {};
}

void
TorSwitches::Attach(PacketFabric&, uint64_t)
{
}

int64_t
TorSwitches::AssignStreams(int64_t)
{
    return 0;
}

Carrier&
TorSwitches::Surround(Carrier& packets, Results&)
{
    return packets;
}

void
TorSwitches::MeasurePower(PowerMeter&, Time) const
{
}

void
TorSwitches::Report(Results&, Time) const
{
}

} // namespace ns3::photonic
