// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROCE_TRANSPORT_H
#define PHOTONIC_ROCE_TRANSPORT_H

#include "photonic-roce-congestion-control.h"

#include "ns3/photonic-transport.h"

#include <memory>
#include <optional>

namespace ns3::photonic
{

enum class Connections;
struct RoceSettings;

/**
 * @ingroup photonic
 * Carries transfers as RDMA writes over RoCEv2's reliable connections, on any fabric. On a network
 * of packet switches it also turns on priorities, marking and priority flow control.
 */
class RoceTransport : public Transport
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint8_t DEFAULT_PRIORITY = 3; ///< That of a transfer that names none.

    RoceTransport();
    ~RoceTransport() override;

    /// Before Install: transfers will have this priority, so PFC needs headroom for it.
    void ExpectPriority(uint8_t priority);

    /// @return the packets sent again so far
    uint64_t GetRetransmissions() const;
    /// @return how often an acknowledgement timer has expired so far
    uint64_t GetTimeouts() const;

    void Check(const Topology& topology) const override;
    uint64_t EstimateMemory(uint64_t hosts, uint64_t pairs) const override;
    TransportTraits GetTraits(const Topology& topology) const override;
    void Install(Ptr<Topology> topology) override;
    void SetListener(TransferListener* listener) override;
    Framing GetFraming() const override;
    void Carry(const Transfer& transfer) override;
    void Report(Results& results) override;

  protected:
    void DoDispose() override;

  private:
    class Network;

    /// @return the time of the fixed timer, or the longest of the adaptive one; 0 for never
    Time GetAckTimeout() const;
    /// @return the attributes with "auto" resolved for a network @throws InputError
    RoceSettings Resolve(const Topology::Shape& shape, uint32_t mtu, bool hasSwitches) const;
    /// Warn of the attributes that cannot act on a network.
    void WarnOfIdleKeys(const Topology& topology, bool hasSwitches) const;

    Ptr<RoceCongestionControl> m_congestionControl; ///< Sets the queue pairs' rates.
    std::optional<uint32_t> m_packetSize;           ///< The payload of a full packet.
    Connections m_connections;                      ///< Which transfers share queue pairs.
    uint32_t m_queuePairs;                          ///< How many those are.
    int m_recovery;                                 ///< 1 for selective repeat, 0 for go-back-N.
    std::optional<uint64_t> m_window;               ///< The most bytes that may be unacknowledged.
    std::optional<Time> m_reorderWait;     ///< How long a gap may last before it is a loss.
    uint32_t m_ackInterval;                ///< The packets that share an acknowledgement.
    int m_presetExponent;                  ///< The timeout's exponent in the chosen preset.
    std::optional<uint32_t> m_ackExponent; ///< The user's.
    std::optional<Time> m_ackTimeout;      ///< The user's timeout.
    int m_ackTimer;                        ///< 1 if it adapts, 0 if it is fixed.
    std::optional<Time> m_firstTimeout;    ///< Where the adaptive one starts.
    uint32_t m_retries;                    ///< The timeouts in a row that a queue pair survives.
    std::optional<bool> m_pfc;             ///< Whether switches pause rather than drop.
    double m_pfcAlpha;                     ///< The multiple of free buffer that an ingress gets.
    std::optional<uint64_t> m_pfcHeadroom; ///< For each port and priority.
    Time m_pfcWatchdog;                    ///< The pause after which a queue is given up.
    std::vector<uint8_t> m_priorities;     ///< See ExpectPriority.
    std::unique_ptr<Network> m_network;    ///< The queue pairs and hosts, after Install.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROCE_TRANSPORT_H
