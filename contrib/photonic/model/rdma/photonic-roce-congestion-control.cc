// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-roce-congestion-control.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(RoceCongestionControl);

void
RateControl::NotifySent(uint32_t)
{
}

void
RateControl::NotifyCongestion()
{
}

void
RateControl::NotifyAck(uint64_t, Time)
{
}

void
RateControl::NotifyLoss()
{
}

TypeId
RoceCongestionControl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::RoceCongestionControl").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

void
RoceCongestionControl::Check(DataRate, Results&) const
{
}

std::optional<Marking>
RoceCongestionControl::GetMarking(DataRate) const
{
    return std::nullopt;
}

Time
RoceCongestionControl::GetNotificationInterval() const
{
    return {};
}

namespace
{

class NoRoceCongestionControl : public RoceCongestionControl
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<NoRoceCongestionControl, RoceCongestionControl>(
            "NoRoceCongestionControl");
        return tid;
    }

    std::unique_ptr<RateControl> CreateRateControl() const override
    {
        return nullptr;
    }
};

PHOTONIC_REGISTER(NoRoceCongestionControl, "none", "Every queue pair sends at the line rate.");

} // namespace

} // namespace ns3::photonic
