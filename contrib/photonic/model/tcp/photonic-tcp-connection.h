// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_CONNECTION_H
#define PHOTONIC_TCP_CONNECTION_H

#include "photonic-tcp-socket.h"

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-ring.h"

namespace ns3::photonic
{

class MessageStream;

/**
 * @ingroup photonic
 * Both ends of the TCP connection that carries one host's transfers to another, in order,
 * with ns-3's recovery.
 * Segments hold no real bytes: the receiver finds where a transfer ends by counting.
 */
class TcpConnection
{
  public:
    /// The port of every receiving end. It lies below those that applications are given.
    static constexpr uint16_t RECEIVING_PORT = 49000;
    /// That of the sending end of a pair's connection, at the lowest priority.
    static constexpr uint16_t SENDING_PORT = 49001;

    /// What the connections of a transport share.
    struct Owner
    {
        TcpSettings settings;       ///< The profile.
        TransferListener* listener; ///< Who is told of the transfers.
        StallObserver* stalls;      ///< Who is told of progress, or null.

        /// Tell the listener that a connection has used up its retries.
        void ReportAbort(uint32_t source, uint32_t destination) const;
    };

    /// Open the connection between two hosts, on sockets that are not yet in use.
    TcpConnection(const Owner& owner,
                  uint32_t source,
                  uint32_t destination,
                  Ptr<ProfiledTcpSocket> sender,
                  Ptr<ProfiledTcpSocket> receiver,
                  uint16_t sendingPort = SENDING_PORT);
    ~TcpConnection();
    TcpConnection(const TcpConnection&) = delete;
    TcpConnection& operator=(const TcpConnection&) = delete;

    /// Send a transfer after those before it.
    void Carry(const Transfer& transfer);
    /// Tell the stall observer of the wait for data that ends now, or that the run ends in.
    void ReportWait();
    /// @return whether a transfer has yet to arrive
    bool IsBusy() const;
    /// Call a function once, when all transfers have arrived and are acknowledged.
    void SetIdleCallback(std::function<void()> callback);

  private:
    /// Fill the send buffer, and tell of the transfers that are now wholly in it.
    void Write();
    /// Empty the receive buffer, and tell of the transfers that have arrived.
    void Read();
    /// Note that a socket has given up, and tell of it if a transfer is lost thereby.
    void Fail();

    const Owner& m_owner;                      ///< Settings and the listener.
    uint32_t m_source;                         ///< The sending host.
    uint32_t m_destination;                    ///< The receiving host.
    Ptr<ProfiledTcpSocket> m_sender;           ///< The source's end.
    Ptr<ProfiledTcpSocket> m_receiver;         ///< The destination's end.
    std::unique_ptr<MessageStream> m_messages; ///< The transfers that have not arrived.
    uint64_t m_written{0};          ///< How much of their stream the sender's socket has had.
    uint64_t m_read{0};             ///< How much of it has arrived.
    std::function<void()> m_onIdle; ///< See SetIdleCallback.
    bool m_isWriting{false};        ///< Whether Write is under way.
    bool m_hasFailed{false};        ///< Whether a socket has given up.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_CONNECTION_H
