// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_HOST_INTERFACE_H
#define PHOTONIC_HOST_INTERFACE_H

#include "photonic-host-queue.h"

#include <vector>

namespace ns3::photonic
{

/// A connection's sending end, which waits for its turn at a HostInterface.
class FrameSender
{
  public:
    virtual ~FrameSender() = default;
    /// Send now, asking HostInterface::Admit before each frame.
    virtual void TakeTurn() = 0;
};

/// A transport's end at a host, which takes the plain frames that arrive there.
class FrameReceiver
{
  public:
    virtual ~FrameReceiver() = default;
    /// Take a frame.
    virtual void Receive(const EthernetFrame& frame) = 0;
};

/**
 * What all transports of a host send and receive through, on any fabric.
 *
 * It keeps senders from queueing more than a few frames at the device, and lets them take turns,
 * as a network card's arbiter does, or small queues and fair queueing in Linux. Otherwise
 * acknowledgements would wait behind whole windows of data. The backlog is reckoned from the
 * host's rate, so frames that wait for a circuit to one destination do not hold up the others.
 */
class HostInterface
{
  public:
    /// @param device the owner
    explicit HostInterface(EthernetDevice& device);

    /// @return the count of what waits at the device
    HostQueue& GetQueue()
    {
        return m_queue;
    }

    /// Pass the plain frames of an IP protocol to a receiver, or with null to nobody.
    void SetReceiver(uint8_t ipProtocol, FrameReceiver* receiver);
    /// For the device: a plain frame has arrived. @return whether it has a receiver
    bool Receive(const EthernetFrame& frame) const;

    /// Charge and send a plain frame, with an IPv4 packet of this size. @return false if dropped
    bool Send(const Ptr<PlainPacket>& packet, uint32_t ipBytes, const PacketLabel& label);
    /// Add an IPv4 packet that goes to the device by another way to the backlog.
    void Charge(uint32_t ipBytes);

    /**
     * Start to limit the backlog. The device then marks no frame for so short a queue.
     * @param rate the host's, for a device that does not know the rates of its links
     * @param mtu the device's
     * @param framesPerTurn what a sender may send at once; the backlog is twice that
     */
    void LimitBacklog(DataRate rate, uint32_t mtu, uint32_t framesPerTurn = 4);
    /// @return the rate of all the host's links together, once the backlog is limited
    DataRate GetRate() const;
    /// @return the rate of its fastest link, likewise
    DataRate GetLinkRate() const;

    /// Ask to send a frame of data. @return false if the sender has to wait for its TakeTurn
    bool Admit(FrameSender* sender, uint8_t priority = 0);
    /// Forget a sender that may be waiting.
    void Withdraw(const FrameSender* sender);

    /// @return for how long the sender of the last frame should hold back, because that frame went
    /// to one of several links, whose own backlog is over the limit
    Ticks GetHoldBack() const
    {
        return m_lastWait - m_limit;
    }

    /// For a device with several links: the frame that is being sent has to wait this long.
    void NotifyWait(Ticks wait)
    {
        m_lastWait = wait;
    }

    /// For the device: the rate of a link may have changed.
    void NotifyRatesChanged();
    /**
     * For the device: which priorities cannot leave has changed.
     * @param priorities a bit for each that cannot
     * @param backlog the bytes that wait at the device
     */
    void NotifyPaused(uint8_t priorities, uint64_t backlog);

  private:
    /// A sender that waits.
    struct Turn
    {
        FrameSender* sender; ///< Null if it has withdrawn.
        uint8_t priority;    ///< That of its frames.
    };

    /// @return whether the backlog is below its limit
    bool HasRoom() const;
    /// Have Serve called when half the limit is left.
    void ScheduleServe();
    /// Give turns until the backlog is at its limit.
    void Serve();

    EthernetDevice& m_device;             ///< The owner.
    WireClock m_clock;                    ///< The host's rate.
    Ticks m_limit{0};                     ///< The longest backlog; 0 for no limit.
    Ticks m_busyUntil{0};                 ///< When the backlog will have left.
    Ticks m_lastWait{0};                  ///< See NotifyWait.
    const FrameSender* m_served{nullptr}; ///< Whose turn it is.
    uint32_t m_quota{0};                  ///< The frames left in that turn.
    uint8_t m_paused{0};                  ///< A bit for each priority that cannot leave.
    bool m_isServePending{false};         ///< Whether Serve is scheduled or running.
    Ring<Turn> m_waiting;                 ///< In the order of their turns.
    std::vector<std::pair<uint8_t, FrameReceiver*>> m_receivers; ///< By IP protocol.
    std::vector<Turn> m_parked;  ///< Those whose priority is paused.
    DataRate m_rate;             ///< See GetRate.
    DataRate m_linkRate;         ///< See GetLinkRate.
    uint32_t m_framesPerTurn{0}; ///< See LimitBacklog.
    uint32_t m_mtu{0};           ///< The device's; 0 until the backlog is limited.
    HostQueue m_queue;           ///< What really waits.
};

} // namespace ns3::photonic

#endif // PHOTONIC_HOST_INTERFACE_H
