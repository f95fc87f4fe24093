// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_TRANSPORT_H
#define PHOTONIC_TCP_TRANSPORT_H

#include "photonic-tcp-settings.h"

#include "ns3/photonic-transport.h"

#include <memory>
#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Carries transfers over ns-3's own TCP, on one connection for each ordered pair of hosts, which
 * opens when it is first needed and stays open.
 *
 * Install also gives the profile to every TCP socket that applications create on the hosts
 * afterwards, and their retransmissions and timeouts are counted too. A program that only runs
 * stock applications therefore needs one line: `CreateObject<TcpTransport>()->Install(topology)`.
 */
class TcpTransport : public Transport
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Where the values come from that are left at "auto".
    enum class Profile
    {
        DATACENTER, ///< Tuned for round trips of microseconds.
        LINUX,      ///< The timers of an untuned Linux host.
        NS3         ///< ns-3's defaults.
    };

    TcpTransport();
    ~TcpTransport() override;

    /// @return the values in effect, after Install
    const TcpSettings& GetSettings() const;
    /// @return the segments sent again so far, handshakes included
    uint64_t GetRetransmissions() const;
    /// @return how often a retransmission timer has expired so far
    uint64_t GetTimeouts() const;

    void Check(const Topology& topology) const override;
    uint64_t EstimateMemory(uint64_t hosts, uint64_t pairs) const override;
    void Install(Ptr<Topology> topology) override;
    void SetListener(TransferListener* listener) override;
    void Carry(const Transfer& transfer) override;
    void Report(Results& results) override;

  protected:
    void DoDispose() override;

  private:
    struct State;

    /// @return the profile with the attributes applied, for a network @throws InputError
    TcpSettings Resolve(const Topology::Shape& shape, uint32_t mtu) const;

    Profile m_profile;                         ///< An attribute.
    std::string m_congestionControl;           ///< An attribute.
    std::optional<Time> m_minRto;              ///< An attribute.
    std::optional<Time> m_initialRto;          ///< An attribute.
    double m_rtoJitter;                        ///< An attribute.
    std::optional<uint32_t> m_retries;         ///< An attribute.
    std::optional<Time> m_delayedAckTimeout;   ///< An attribute.
    uint32_t m_delayedAckCount;                ///< An attribute.
    std::optional<uint32_t> m_mss;             ///< An attribute.
    uint32_t m_initialWindow;                  ///< An attribute.
    std::optional<uint32_t> m_receiveBuffer;   ///< An attribute.
    std::optional<uint32_t> m_sendBuffer;      ///< An attribute.
    std::optional<uint32_t> m_dupAckThreshold; ///< An attribute.
    uint32_t m_envelopeSize;                   ///< An attribute.
    bool m_sack;                               ///< An attribute.
    std::optional<bool> m_timestamps;          ///< An attribute.
    std::optional<bool> m_ecn;                 ///< An attribute.
    std::optional<bool> m_pacing;              ///< An attribute.
    std::optional<bool> m_smallQueues;         ///< An attribute.
    std::optional<bool> m_hystart;             ///< An attribute.
    std::optional<bool> m_slowStartAfterIdle;  ///< An attribute.
    std::unique_ptr<State> m_state;            ///< The hosts and their connections.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_TRANSPORT_H
