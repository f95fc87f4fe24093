// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_TRANSPORT_H
#define PHOTONIC_TCP_TRANSPORT_H

#include "photonic-tcp-settings.h"

#include "ns3/photonic-transport.h"

#include <memory>
#include <optional>

namespace ns3::photonic
{

enum class Connections;

/**
 * @ingroup photonic
 * Carries transfers over TCP, on one connection for each flow or for each ordered pair of hosts.
 * Losses are repaired as in Linux, or as in ns-3.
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

    /// Whose loss recovery runs.
    enum class Recovery
    {
        AUTO,  ///< ns-3's with its profile, and else Linux's.
        LINUX, ///< RACK, tail-loss probes and undo.
        NS3    ///< That of TcpSocketBase.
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
    TransportTraits GetTraits(const Topology& topology) const override;
    Framing GetFraming() const override;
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
    /// @return the same, before the network is built @throws InputError
    TcpSettings Resolve(const Topology& topology) const;
    /// @return the receive and the send buffer to begin with, for a host of some rate
    std::pair<uint32_t, uint32_t> FitBuffers(const TcpSettings& settings, DataRate rate) const;
    /// Warn of the attributes that can do nothing, or will mislead.
    void CheckSettings(const TcpSettings& settings, const Topology& topology) const;
    /// @return whether the transport's own connections send real packets through sockets
    bool UsesPackets(const TcpSettings& settings, const Results& results) const;
    /// Warn of what the counters show to have shaped the result.
    void WarnOfCauses(Results& results) const;

    // The attributes, which GetTypeId explains. Those that are empty are left at "auto".
    Profile m_profile;
    Recovery m_recovery;
    Connections m_connections;
    std::string m_congestionControl;
    std::optional<Time> m_minRto;
    std::optional<Time> m_initialRto;
    std::optional<Time> m_timerTick;
    double m_rtoJitter;
    std::optional<uint32_t> m_retries;
    std::optional<Time> m_delayedAckTimeout;
    uint32_t m_delayedAckCount;
    std::optional<uint32_t> m_mss;
    uint32_t m_initialWindow;
    std::optional<uint32_t> m_receiveBuffer;
    std::optional<uint32_t> m_sendBuffer;
    std::optional<uint32_t> m_maxBuffer;
    std::optional<uint32_t> m_dupAckThreshold;
    uint32_t m_envelopeSize;
    bool m_sack;
    bool m_handshake;
    std::optional<bool> m_timestamps;
    std::optional<bool> m_ecn;
    std::optional<bool> m_pacing;
    std::optional<bool> m_smallQueues;
    std::optional<bool> m_segmentationOffload;
    std::optional<bool> m_hystart;
    std::optional<bool> m_slowStartAfterIdle;
    std::optional<bool> m_packets;
    bool m_pauseForCircuits;
    bool m_retransmitOnLinkUp;
    double m_circuitWindowScale;

    std::unique_ptr<State> m_state; ///< The hosts and their connections.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_TRANSPORT_H
