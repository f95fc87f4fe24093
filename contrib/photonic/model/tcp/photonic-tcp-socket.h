// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SOCKET_H
#define PHOTONIC_TCP_SOCKET_H

#include "photonic-tcp-settings.h"

#include "ns3/inet-socket-address.h"
#include "ns3/ipv4-end-point.h"
#include "ns3/object-factory.h"
#include "ns3/photonic-stall-observer.h"
#include "ns3/photonic-table.h"
#include "ns3/photonic-units.h"
#include "ns3/tcp-socket-base.h"

#include <functional>
#include <memory>

namespace ns3::photonic
{

class FrameSender;
class HostTcp;
class ProfiledTcpSocket;
class TcpSequenceLog;
class TcpStack;

/// Start to bring an object into the processor's cache.
template <typename T>
void
Prefetch(const T* object, size_t bytes = sizeof(T))
{
    constexpr size_t LINE = 64;
    for (size_t offset = 0; object && offset < bytes + LINE - 16; offset += LINE)
    {
        __builtin_prefetch(reinterpret_cast<const char*>(object) + offset);
    }
}

/// What all the sockets of a network share: their settings, and where their figures go.
struct TcpContext
{
    TcpSettings settings;            ///< The profile.
    ObjectFactory congestionControl; ///< Makes a socket's congestion control.
    int64_t nextStream{0};           ///< For congestion controls that draw random numbers.
    FastRandom jitter;               ///< Lengthens timeouts.
    Table* samples{nullptr};         ///< Where windows and round trips go, or null.
    StallObserver* stalls{nullptr};  ///< Who hears of timeouts and progress, or null.
    uint64_t retransmissions{0};     ///< Segments sent again, handshakes included.
    uint64_t timeouts{0};            ///< Expiries of the retransmission timer, likewise.
    uint64_t probes{0};              ///< Tail-loss probes.
    uint64_t repeatedProbes{0};      ///< Those that count as retransmissions too.
    uint64_t acks{0};                ///< Acknowledgements of new data.
    uint64_t acksAtFullBuffer{0};    ///< Those after which only a buffer held the sender back.
    bool listsSockets{true}; ///< Whether configuration paths lead to the transport's own sockets.
    /// Gives the receive and the send buffer that the settings choose for a host's rate.
    std::function<std::pair<uint32_t, uint32_t>(DataRate)> fitBuffers{};
    std::shared_ptr<TcpStack> stack{}; ///< What Linux's recovery needs besides; null with ns-3's.
    std::shared_ptr<TcpSequenceLog> sequences{}; ///< Who writes sequence.csv, or null.

    /// @return a congestion control for a new connection
    Ptr<TcpCongestionOps> MakeControl();
};

/**
 * @ingroup photonic
 * ns-3's TCP socket with a profile. It counts retransmissions and timeouts, and steers
 * TcpSocketBase around the faults that outages, reordering and long transfers bring out in it.
 * Under Linux's recovery, sockets are of subclasses that run that protocol in place of ns-3's.
 */
class ProfiledTcpSocket : public TcpSocketBase
{
  public:
    /// @return a socket of no host, which has the context's settings and serves to be copied
    static Ptr<ProfiledTcpSocket> CreatePrototype(std::shared_ptr<TcpContext> context);

    ProfiledTcpSocket() = default;
    /// @param other the prototype, or a socket that listens
    ProfiledTcpSocket(const ProfiledTcpSocket& other);
    ~ProfiledTcpSocket() override;

    /// @return a socket of a host, like this prototype; copying is far quicker than attributes
    Ptr<ProfiledTcpSocket> CopyTo(Ptr<HostTcp> host) const;

    /**
     * Take these addresses without entering ns-3's list of end points, which is searched from end
     * to end for every new port. Follow it with Connect or AwaitPeer. Unless the context lists
     * such sockets, it drops the trace sources of its window, which are half its memory.
     */
    void Attach(const InetSocketAddress& local, const InetSocketAddress& peer);
    /// Answer the handshake of the peer that was given to Attach, and send it no data.
    void AwaitPeer();

    /**
     * Take a segment that has this socket's addresses and ports.
     * @return false if the socket has closed
     */
    virtual bool Take(const Ptr<Packet>& segment,
                      const Ipv4Header& header,
                      bool isSyn,
                      const Ptr<Ipv4Interface>& interface);

    /// Start to bring what a segment will need, besides the socket itself, into the cache.
    virtual void PrefetchParts() const;

    /// @return the bytes in the send buffer that have never been sent
    uint32_t GetUnsentBytes() const;

    /// Send, after waiting in the host's SmallQueue.
    void TakeTurn();
    /// @return what calls TakeTurn for the host's pacer
    FrameSender& GetTurn();
    /// @param rate the most that pacing may allow
    void SetMaxPacingRate(DataRate rate);

    /// Stop the timers and drop every callback, at the end of a simulation.
    void Abandon();

    using Socket::Send;
    int Send(Ptr<Packet> packet, uint32_t flags) override;

  protected:
    Ptr<TcpSocketBase> Fork() override;
    void DoForwardUp(Ptr<Packet> packet, const Address& from, const Address& to) override;
    void ReceivedAck(Ptr<Packet> packet, const TcpHeader& header) override;
    void ProcessAck(const SequenceNumber32& ack,
                    bool isScoreboardUpdated,
                    uint32_t delivered,
                    const SequenceNumber32& oldHead,
                    bool hasData) override;
    uint32_t SendDataPacket(SequenceNumber32 sequence, uint32_t maxSize, bool withAck) override;
    void SendEmptyPacket(uint8_t flags) override;
    void ReTxTimeout() override;
    uint32_t AvailableWindow() const override;

    /// Become a socket of a host.
    void JoinHost(const Ptr<HostTcp>& host);
    /// Have the host find this socket by hashing.
    void Register();

    std::shared_ptr<TcpContext> m_context; ///< Settings and counters.
    HostTcp* m_host{nullptr};              ///< The same as m_tcp.

  private:
    /// Send a SYN, with a back-off that is capped as that of data is.
    void SendSyn(uint8_t flags);
    /// Act on a retransmission timeout, after its jitter.
    void Expire();
    /// Count a timeout.
    void CountTimeout();
    /// @return a random addition to a timeout
    Time DrawJitter(const Time& timeout);
    /// Do what SendPendingData does, without its search for lost segments when none is lost.
    void SendWhatFits();
    /// @return whether a segment of new data may go to the device now
    bool AskForRoom();
    /// @return the length of the IPv4 and TCP headers, without selective acknowledgements
    uint32_t GetHeaderBytes() const;
    /// Keep the congestion window where the connection can work with it.
    void BoundWindow();
    /// Shrink the window as RFC 2861 does, if nothing has been sent for a timeout or more.
    void RestartIfIdle();
    /// Tell the stall observer that new data has been acknowledged.
    void ReportProgress();
    /// Write the window and the round-trip time.
    void Sample();

    std::shared_ptr<FrameSender> m_turn;        ///< See GetTurn.
    std::unique_ptr<Ipv4EndPoint> m_ownAddress; ///< The end point that Attach made.
    uint64_t m_key{0};                          ///< What the host finds it by, or 0.
    Ticks m_lastSend{0};                        ///< When data last left.
    Ticks m_waitingSince{0};                    ///< The last progress, or the end of idleness.
    Ticks m_nextSample{0};                      ///< When a sample is due.
    uint32_t m_synTimeouts{0};                  ///< Expiries during the handshake.
    bool m_hasSentSyn{false};                   ///< Whether the next SYN is a retransmission.
    bool m_isReceiveOnly{false}; ///< Whether acknowledgements can mean nothing to it.
    bool m_awaitsTurn{false};    ///< Whether it waits in the SmallQueue.
    bool m_isHoldingBack{false}; ///< Whether SendWhatFits is about to be called.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SOCKET_H
