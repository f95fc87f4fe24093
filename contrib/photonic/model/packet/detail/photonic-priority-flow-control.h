// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PRIORITY_FLOW_CONTROL_H
#define PHOTONIC_PRIORITY_FLOW_CONTROL_H

#include "../../network/detail/photonic-deadline.h"

#include "ns3/photonic-ethernet-port.h"

#include <array>

namespace ns3::photonic
{

class FlowControlDomain;

constexpr uint16_t ETHER_TYPE_MAC_CONTROL = 0x8808; ///< That of pause frames.
constexpr uint16_t OUTAGE_ROOT = 1;                 ///< The root of pauses that an outage began.

/// @return the present time
inline Ticks
NowInTicks()
{
    return Simulator::Now().GetTimeStep();
}

/// Why a sender is paused.
struct PauseCause
{
    uint16_t root{0};  ///< The port whose full queue began it, or OUTAGE_ROOT.
    uint16_t depth{0}; ///< How many links it has spread over, this one included.
};

/**
 * Priority flow control (IEEE 802.1Qbb) at one port. As a receiver it asks the port that sends to
 * it to pause, and repeats that before the pause runs out. As a sender it obeys the port that it
 * sends to.
 *
 * Where the two are the same port, the request is a frame on the fibre. A circuit can make them
 * differ; the request then goes back out of band, with the delay of the light that it stops.
 */
class PriorityFlowControl
{
  public:
    /// What a sender has suffered at one priority.
    struct Record
    {
        uint64_t pauses{0};   ///< How often it was stopped.
        Ticks total{0};       ///< For how long, apart from a pause that lasts.
        uint16_t depth{0};    ///< The most links that one of those pauses had spread over.
        bool byOutage{false}; ///< Whether an outage began any of them.
    };

    /// @param port the owner @param domain its network's @param number its place there
    PriorityFlowControl(EthernetPort& port, FlowControlDomain& domain, uint32_t number);
    ~PriorityFlowControl();

    /// @return the flow control of a port, which is given it now
    static PriorityFlowControl& Install(EthernetPort& port,
                                        FlowControlDomain& domain,
                                        uint32_t number);

    /// Make sure of enough headroom for the port that sends to this one.
    void FitHeadroom(const EthernetPort& sender);
    /// @return the bytes set aside for each lossless priority
    uint64_t GetHeadroom() const;

    /// Have the sender stop a priority.
    void AskToPause(uint8_t priority, PauseCause cause);
    /// Have it go on.
    void AskToResume(uint8_t priority);

    /// @return a bit for each priority that the sender is to stop
    uint8_t GetAsked() const
    {
        return m_asked;
    }

    /// @return whether the sender is to stop a priority
    bool IsAsking(uint8_t priority) const
    {
        return (m_asked >> priority & 1) != 0;
    }

    /// A pause frame has arrived.
    void Receive(const Transit& frame);

    /// @return whether the watchdog has given up a priority of this port for now
    bool IsDiscarding(uint8_t priority) const
    {
        return NowInTicks() < m_classes[priority].discardsUntil;
    }

    /// The port's light takes another path, or it has gone up or down.
    void NotifyLinkChanged();
    /// The port has found out where its light ends.
    void NotifyPathResolved();

    /// @return the cause to give for a pause that this port's queue makes necessary
    PauseCause Explain(uint8_t priority) const;
    /// Note in a frame that is about to leave whether a pause has kept it waiting.
    void NoteDelay(Transit& frame) const;
    /// @return whether this port is a place where the pauses with this root began
    bool IsRoot(uint16_t root) const;
    /// A frame has reached its host that was delayed for a place that it did not cross.
    void NoteVictim(const Transit& frame) const;
    /// A frame has found the headroom full.
    void NoteOverflow() const;

    /// @return what the port has suffered at a priority, up to now
    Record GetRecord(uint8_t priority) const;

  private:
    friend class FlowControlDomain;

    /// The sender's state at one priority.
    struct Class
    {
        PauseCause cause;       ///< Of the present or the last pause.
        Ticks pausedAt{0};      ///< When that began.
        Ticks resumedAt{0};     ///< When the last one ended.
        Ticks discardsUntil{0}; ///< When the watchdog lets frames through again.
        Record record;          ///< So far.
    };

    /// @return the time of the longest pause at a port's rate
    static Ticks GetPauseTime(const EthernetPort& sender);
    /// @return the flow control of the port that sends to this one, or null
    PriorityFlowControl* FindSender() const;
    /// Tell the sender what is asked, once the present event is over.
    void PlanAnnouncement();
    /// Tell it now.
    void Announce();
    /// Half of a pause has passed.
    void Refresh();
    /// Take a request, if it is from the port that this one sends to.
    void Obey(uint32_t from, uint8_t priorities);
    /// Stop just these priorities, for the longest pause.
    void SetPaused(uint8_t priorities);
    /// No request has renewed the pause.
    void Expire();
    /// Give up the queues that have been paused for too long.
    void Watch();
    /// @return a bit for each priority that is paused
    uint8_t GetPaused() const;
    /// Meet the port that this one sends to, once all have their flow control.
    void Start();
    /// @return the port's number in its switch
    uint32_t GetIngress() const;
    /// @return the shared bytes that the frames which came by this port take at a priority
    uint64_t GetSharedBytes(uint8_t priority) const;
    /// Call a function with each frame that waits at the port.
    void VisitQueue(const std::function<void(const Transit&)>& visit) const;

    EthernetPort& m_port;                        ///< The owner.
    FlowControlDomain& m_domain;                 ///< Settings and records.
    uint32_t m_number;                           ///< Its place in the domain.
    uint16_t m_root;                             ///< Its name as a PauseCause::root.
    uint8_t m_asked{0};                          ///< See GetAsked.
    uint8_t m_announced{0};                      ///< What it last told a sender.
    bool m_hasAsked{false};                      ///< Whether it ever has.
    bool m_crossesCircuit{false};                ///< Whether optics lie between it and its peer.
    uint32_t m_refreshes{0};                     ///< Since the sender was last resumed.
    uint64_t m_headroom{0};                      ///< See GetHeadroom.
    PriorityFlowControl* m_sender{nullptr};      ///< The last that sent to this port.
    PriorityFlowControl* m_receiver{nullptr};    ///< The one that it sends to.
    std::array<PauseCause, PRIORITIES> m_causes; ///< Of what it asks.
    std::array<Class, PRIORITIES> m_classes;     ///< By priority.
    Deadline<PriorityFlowControl, &PriorityFlowControl::Announce> m_announcement; ///< If due.
    Deadline<PriorityFlowControl, &PriorityFlowControl::Refresh> m_refresh; ///< While it asks.
    Deadline<PriorityFlowControl, &PriorityFlowControl::Expire> m_expiry;   ///< While paused.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PRIORITY_FLOW_CONTROL_H
