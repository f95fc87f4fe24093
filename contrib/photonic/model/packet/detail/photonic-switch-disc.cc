// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-switch-disc.h"

#include "ns3/traffic-control-layer.h"

namespace ns3::photonic
{

namespace
{

/// A frame as a queue disc sees it.
class TransitItem : public QueueDiscItem
{
  public:
    explicit TransitItem(Transit&& given)
        : QueueDiscItem(given.ToFrame().GetPacket(), Address(), given.protocol),
          frame(std::move(given))
    {
    }

    void AddHeader() override
    {
    }

    bool Mark() override
    {
        frame.isMarked = frame.isMarked || frame.isEcnCapable;
        return frame.isEcnCapable;
    }

    uint32_t Hash(uint32_t perturbation) const override
    {
        return Mix(uint64_t{perturbation} << 32 | frame.header.flow);
    }

    Transit frame;
};

} // namespace

SwitchDisc::SwitchDisc(EthernetPort& port)
    : m_port(port),
      m_disc(port.GetNode()->GetObject<TrafficControlLayer>()->GetRootQueueDiscOnDevice(&port))
{
    const auto drop = [&port](Ptr<const QueueDiscItem> item) {
        port.Discard(static_cast<const TransitItem&>(*item).frame, DropCause::QUEUE_DISC);
    };
    m_disc->TraceConnectWithoutContext("Drop", Callback<void, Ptr<const QueueDiscItem>>(drop));
}

bool
SwitchDisc::Enqueue(Transit&& frame)
{
    // The traffic-control layer sets its own callback after the port has been initialised.
    if (!std::exchange(m_isDiverted, true))
    {
        m_disc->SetSendCallback([this](Ptr<QueueDiscItem> item) {
            m_port.Accept(std::move(static_cast<TransitItem&>(*item).frame));
        });
    }
    const bool isQueued = m_disc->Enqueue(Create<TransitItem>(std::move(frame)));
    m_disc->Run();
    return isQueued;
}

void
SwitchDisc::Take(std::vector<Transit>& frames)
{
    while (const auto item = m_disc->Dequeue())
    {
        frames.push_back(std::move(static_cast<TransitItem&>(*item).frame));
    }
}

uint64_t
SwitchDisc::GetWireBytes() const
{
    constexpr uint64_t FRAMING = EthernetDevice::GetWireBytes(1000) - 1000;
    return m_disc->GetNBytes() + FRAMING * m_disc->GetNPackets();
}

} // namespace ns3::photonic
