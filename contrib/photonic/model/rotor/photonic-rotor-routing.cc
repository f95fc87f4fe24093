// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-rotor-routing.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(RotorRouting);

TypeId
RotorRouting::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::RotorRouting").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

bool
RotorRouting::UsesExpander() const
{
    return false;
}

class DirectRouting : public RotorRouting
{
  public:
    using Queue = RotorQueues::Queue;

    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<DirectRouting, RotorRouting>("DirectRouting");
        return tid;
    }

    std::optional<Queue> Choose(RotorQueues& queues, uint32_t uplink, uint32_t peer) const override
    {
        for (const auto lane : {RotorQueues::RELAYED, RotorQueues::OWN})
        {
            if (queues.CanSend({lane, peer}, uplink))
            {
                return Queue{lane, peer};
            }
        }
        return std::nullopt;
    }
};

class VlbRouting : public DirectRouting
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<VlbRouting, DirectRouting>("VlbRouting");
        return tid;
    }

    std::optional<Queue> Choose(RotorQueues& queues, uint32_t uplink, uint32_t peer) const override
    {
        if (const auto direct = DirectRouting::Choose(queues, uplink, peer))
        {
            return direct;
        }
        for (const uint32_t rack : queues.ListWaiting(RotorQueues::OWN))
        {
            // As in RotorLB, the peer takes only what it can pass on when it next meets that rack.
            const uint64_t ahead = queues.GetBytesAt(peer, {RotorQueues::OWN, rack}) +
                                   queues.GetBytesAt(peer, {RotorQueues::RELAYED, rack});
            if (ahead < queues.GetSlotBytes(uplink) &&
                queues.CanSend({RotorQueues::OWN, rack}, uplink))
            {
                return Queue{RotorQueues::OWN, rack};
            }
        }
        return std::nullopt;
    }
};

class OperaRouting : public DirectRouting
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<OperaRouting, DirectRouting>("OperaRouting");
        return tid;
    }

    bool UsesExpander() const override
    {
        return true;
    }

    std::optional<Queue> Choose(RotorQueues& queues, uint32_t uplink, uint32_t peer) const override
    {
        for (const uint32_t rack : queues.ListWaiting(RotorQueues::EXPRESS))
        {
            if (const Queue queue{RotorQueues::EXPRESS, rack};
                queues.FindShortestUplink(queue) == uplink && queues.CanSend(queue, uplink))
            {
                return queue;
            }
        }
        return DirectRouting::Choose(queues, uplink, peer);
    }
};

PHOTONIC_REGISTER(DirectRouting, "direct", "Frames wait for the circuit to their rack.");
PHOTONIC_REGISTER(VlbRouting,
                  "vlb",
                  "A circuit's spare time carries frames for other racks, which its far end passes "
                  "on, as in RotorLB.");
PHOTONIC_REGISTER(OperaRouting,
                  "opera",
                  "Short flows go at once, over the circuits that are lit; bulk flows go direct.");

} // namespace ns3::photonic
