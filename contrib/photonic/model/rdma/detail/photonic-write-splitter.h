// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WRITE_SPLITTER_H
#define PHOTONIC_WRITE_SPLITTER_H

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-slots.h"

namespace ns3::photonic
{

/// Makes one transfer of the writes that it was split into, for a pair with several queue pairs.
class WriteSplitter : public TransferListener
{
  public:
    /// @param listener who hears of whole transfers
    void SetListener(TransferListener* listener)
    {
        m_listener = listener;
    }

    /// @return the id that all of a transfer's writes are to have
    uint64_t Split(uint64_t id, uint32_t writes)
    {
        const uint32_t slot = m_transfers.Take();
        m_transfers[slot] = {id, writes, writes};
        return slot;
    }

    void NotifySent(uint64_t slot) override
    {
        if (--m_transfers[slot].unsent == 0)
        {
            m_listener->NotifySent(m_transfers[slot].id);
        }
    }

    void NotifyDelivered(uint64_t slot) override
    {
        if (--m_transfers[slot].undelivered == 0)
        {
            const uint64_t id = m_transfers[slot].id;
            m_transfers.Release(slot);
            m_listener->NotifyDelivered(id);
        }
    }

    void NotifyProgress(uint64_t bytes) override
    {
        m_listener->NotifyProgress(bytes);
    }

    void NotifyFailure(const std::string& reason) override
    {
        m_listener->NotifyFailure(reason);
    }

  private:
    /// A transfer under way.
    struct Whole
    {
        uint64_t id{0};          ///< The listener's name for it.
        uint32_t unsent{0};      ///< Of its writes.
        uint32_t undelivered{0}; ///< Likewise.
    };

    TransferListener* m_listener{nullptr}; ///< Hears of whole transfers.
    Slots<Whole> m_transfers;              ///< By the id of their writes.
};

} // namespace ns3::photonic

#endif // PHOTONIC_WRITE_SPLITTER_H
