// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CARRIER_H
#define PHOTONIC_CARRIER_H

#include <cstdint>
#include <optional>
#include <string>

namespace ns3::photonic
{

/// A run of bytes that goes from one host to another as a whole.
struct Transfer
{
    uint64_t id;                       ///< The sender's name for it, unique among those under way.
    uint32_t source;                   ///< A host.
    uint32_t destination;              ///< Another host.
    uint64_t bytes;                    ///< Its payload, which may be 0.
    std::optional<uint8_t> priority{}; ///< From 0 to 7; if empty, the transport chooses.
    uint32_t job{0};                   ///< Its job, counted in the order that the jobs were added.
    bool isFlow{false}; ///< Whether it is a flow of a list or distribution, not an MPI message.
};

/// How a carrier cuts transfers into packets.
struct Framing
{
    uint32_t payload;  ///< That of a full packet; 0 if transfers are not cut.
    uint32_t overhead; ///< The bytes that each packet takes on the wire besides.
};

/// Hears what becomes of transfers. It may start new ones from within any of these calls.
class TransferListener
{
  public:
    virtual ~TransferListener() = default;
    /// The last byte is out of the sender's hands. This may come from within Carry.
    virtual void NotifySent(uint64_t id) = 0;
    /// The last byte has arrived. This comes once, after NotifySent, and never from within Carry.
    virtual void NotifyDelivered(uint64_t id) = 0;
    /// Payload has arrived, each byte once, whether or not it ends a transfer. It serves goodput.
    virtual void NotifyProgress(uint64_t bytes) = 0;
    /// Some transfer will never arrive, for the reason given.
    virtual void NotifyFailure(const std::string& reason) = 0;
};

/**
 * @ingroup photonic
 * Whatever moves transfers between hosts. Transfers may overtake each other.
 */
class Carrier
{
  public:
    virtual ~Carrier() = default;

    /// Start a transfer now. There is no limit to how many may wait.
    virtual void Carry(const Transfer& transfer) = 0;

    /// @return how it cuts transfers, once it is installed
    virtual Framing GetFraming() const
    {
        return {0, 0};
    }

    /// @return the same for one job's transfers, where jobs have different transports
    virtual Framing GetJobFraming(uint32_t /* job */) const
    {
        return GetFraming();
    }

    /// Say who is told of the transfers. It has to outlive the run.
    virtual void SetListener(TransferListener* listener)
    {
        m_listener = listener;
    }

  protected:
    TransferListener* m_listener{nullptr}; ///< Who is told of the transfers.
};

/// How the lossless transport cuts and holds packets on a packet fabric.
struct CreditSettings
{
    uint32_t packetSize; ///< The payload of a packet.
    uint32_t headerSize; ///< What a packet takes on the wire besides.
    uint32_t credits;    ///< Packets that a link's receiver holds, per virtual channel; 0 for auto.
    bool isInputQueued{false};   ///< Whether packets wait at switches' inputs, not their outputs.
    uint32_t virtualChannels{1}; ///< Queues side by side at each such input.
};

} // namespace ns3::photonic

#endif // PHOTONIC_CARRIER_H
