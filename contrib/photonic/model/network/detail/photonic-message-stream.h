// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MESSAGE_STREAM_H
#define PHOTONIC_MESSAGE_STREAM_H

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-ring.h"
#include "ns3/photonic-stall-observer.h"
#include "ns3/photonic-units.h"

namespace ns3::photonic
{

/**
 * Transfers laid end to end in a connection's stream of bytes. The stream holds no real bytes:
 * where a transfer ends is found by counting. A listener may Add from within any call.
 */
class MessageStream
{
  public:
    /// Append a transfer, behind an envelope of some bytes.
    void Add(const Transfer& transfer, uint32_t envelopeBytes);

    /// @return the length of the stream so far
    uint64_t GetEnd() const
    {
        return m_end;
    }

    /// @return whether every transfer has arrived
    bool IsEmpty() const
    {
        return m_messages.IsEmpty();
    }

    /// The stream is out of the sender's hands up to an offset. Tell of the transfers before it.
    void NotifyWritten(uint64_t offset, TransferListener& listener);
    /// The stream has arrived up to an offset. Tell of the payload and the transfers before it.
    void NotifyRead(uint64_t offset, TransferListener& listener);
    /// Tell an observer, unless null, of the wait for data that ends now or that the run ends in.
    void ReportWait(StallObserver* stalls, uint32_t source, uint32_t destination);

  private:
    /// A transfer that has not arrived.
    struct Message
    {
        uint64_t id;    ///< The transfer's.
        uint64_t start; ///< Where the part of its payload that has not arrived begins.
        uint64_t end;   ///< Where it ends.
    };

    Ring<Message> m_messages; ///< Oldest first.
    uint32_t m_written{0};    ///< How many of them are out of the sender's hands.
    uint64_t m_end{0};        ///< See GetEnd.
    Ticks m_waitingSince{0};  ///< The last progress, or the end of idleness.
};

} // namespace ns3::photonic

#endif // PHOTONIC_MESSAGE_STREAM_H
