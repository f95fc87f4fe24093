// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SHARED_BUFFER_H
#define PHOTONIC_SHARED_BUFFER_H

#include "photonic-priority-flow-control.h"

#include "ns3/photonic-packet-switch.h"

#include <array>
#include <vector>

namespace ns3::photonic
{

/**
 * The memory that a switch's ports share, with dynamic thresholds (Choudhury and Hahne 1998): no
 * queue may hold more than a multiple of what is free.
 *
 * A lossy frame counts against its egress queue, and is dropped above the threshold. A lossless
 * one counts against its ingress port and priority; above the threshold the sender is paused, and
 * what is still on its way goes into headroom that was set aside.
 *
 * Ports start frames late, so the counts may be too high. They are brought up to date before any
 * frame is refused, and kept so for as long as a sender is paused.
 */
class SharedBuffer
{
  public:
    /// What an ingress port holds at one priority.
    struct Account
    {
        uint64_t shared{0};   ///< In the shared part.
        uint64_t headroom{0}; ///< In its headroom.
        bool isPaused{false}; ///< Whether its sender has been asked to stop.
    };

    /// @param owner the switch @param bytes its memory @param alpha for lossy queues
    SharedBuffer(PacketSwitch& owner, uint64_t bytes, double alpha);

    /**
     * Make priorities lossless. The ports need their flow control first.
     * @param priorities a bit for each
     * @param alpha the multiple of the free memory that an ingress may hold before it pauses
     * @param isFixed whether the memory is what the user chose; if not, it grows to fit headroom
     * @throws InputError if the headroom does not fit
     */
    void SetLossless(uint8_t priorities, double alpha, bool isFixed);

    /// @return whether a priority is lossless
    bool IsLossless(uint8_t priority) const
    {
        return (m_lossless >> priority & 1) != 0;
    }

    /// A port's watchdog has given up a queue.
    void NoteDiscarding()
    {
        m_hasDiscarded = true;
    }

    /// @return whether one ever has
    bool HasDiscarded() const
    {
        return m_hasDiscarded;
    }

    /// Charge a frame that has to wait at a port, or with null for a route. @return if it fits
    bool Admit(Transit& frame, EthernetPort* egress);
    /// Give back the room of a frame that was charged.
    void Release(const Transit& frame);
    /// Resume an ingress at those priorities that have room again.
    void ResumeIfRoom(uint32_t ingress);

    /// @return whether an ingress that holds so much is resumed, while the switch holds `used`
    bool WouldResume(const Account& account, uint64_t used) const;
    /// @return what an ingress holds at a priority
    const Account& GetAccount(uint32_t ingress, uint8_t priority) const;

  private:
    /// @return the shared bytes that are free, while the switch holds `used` of them
    double GetFree(uint64_t used) const;
    /// @return whether a frame is within the threshold that applies to it
    bool IsWithinThreshold(const Transit& frame, const EthernetPort* egress) const;
    /// Put a lossless frame into headroom, and pause its sender. @return whether it fits
    bool AdmitToHeadroom(const Transit& frame, const EthernetPort* egress);
    /// @return what makes an ingress pause, whose latest frame waits at a port or for a route
    PauseCause FindCause(const Transit& frame, const EthernetPort* egress) const;
    /// Have the ports start every frame on time, or let them be late again.
    void SetAwaited(bool isAwaited);

    PacketSwitch& m_owner;      ///< The switch.
    uint64_t m_size;            ///< All of the memory.
    uint64_t m_shared;          ///< What headroom leaves of it.
    uint64_t m_used{0};         ///< Of that.
    double m_lossyAlpha;        ///< For egress queues.
    double m_pauseAlpha{0};     ///< For ingress ports.
    uint8_t m_lossless{0};      ///< A bit for each lossless priority.
    bool m_hasDiscarded{false}; ///< See HasDiscarded.
    uint32_t m_pausing{0};      ///< How many accounts have their sender paused.
    Ticks m_exactAt{-1};        ///< When the counts were last brought up to date.
    std::vector<std::array<Account, PRIORITIES>> m_accounts; ///< By ingress port.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SHARED_BUFFER_H
