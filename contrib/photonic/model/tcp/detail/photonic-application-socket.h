// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_APPLICATION_SOCKET_H
#define PHOTONIC_APPLICATION_SOCKET_H

#include "photonic-segment-socket.h"

#include <deque>
#include <map>

namespace ns3::photonic
{

/**
 * An application's socket under Linux's recovery. It adds to the two halves of the protocol what
 * only an application needs: real payload, listening, and the states of opening and closing.
 * ns-3's attributes of a socket are read when its connection opens.
 */
class ApplicationSocket : public SegmentSocket
{
  public:
    /// @param prototype has the settings, and may be a listener @param host whose socket it is
    ApplicationSocket(const ProfiledTcpSocket& prototype, const Ptr<HostTcp>& host);
    ~ApplicationSocket() override;

    int Bind() override;
    int Bind(const Address& address) override;
    int Close() override;
    int ShutdownSend() override;
    using Socket::Send;
    int Send(Ptr<Packet> packet, uint32_t flags) override;
    using Socket::Recv;
    Ptr<Packet> Recv(uint32_t maxSize, uint32_t flags) override;

  protected:
    /// Connect calls this for its SYN, and SendRST for a reset.
    void SendEmptyPacket(uint8_t flags) override;
    void SetTcpNoDelay(bool noDelay) override;
    void SetSndBufSize(uint32_t size) override;
    void SetRcvBufSize(uint32_t size) override;

  private:
    struct Connection;

    void Receive(const Arrival& arrival) override;

    /// Have the end point hand its segments to Take. @return the result that it is given
    int Hook(int result);
    /// Make the halves of the protocol, with the socket's present attributes.
    void Begin();
    /// As a listener: make a socket for a SYN.
    void Accept(const Arrival& syn);
    /// Learn the peer's options and first sequence number.
    void Meet(const TcpSegment& syn);
    /// Take a segment during the handshake. @return whether the rest of it is to be looked at
    bool Shake(const TcpSegment& segment);
    /// Pass a segment's payload on to the receive buffer, as far as the stream is in order.
    void Store(const Arrival& arrival, uint64_t begin);
    /// Complete a segment and send it.
    void Emit(TcpSegment& segment, bool isRepeat);
    /// @return the payload of a segment, from the send buffer
    Ptr<Packet> GetPayload(const TcpSegment& segment, bool isRepeat);
    /// Free what is acknowledged, and tell the application.
    void FreeAcked();
    /// Send a FIN after the data.
    void Finish();
    /// Follow the FINs of both directions through the states of closing.
    void FollowFins();
    /// Fire the trace sources, and tell the application what has been sent.
    void Settle();
    /// Give up, since the peer does not answer.
    void Abort();
    /// Stop both halves.
    void Halt();

    std::unique_ptr<Connection> m_connection;            ///< Null until it opens.
    std::deque<std::pair<uint64_t, Ptr<Packet>>> m_sent; ///< Unacknowledged payload, by its end.
    std::multimap<uint64_t, Ptr<Packet>> m_early; ///< Payload that is out of order, by its start.
    uint64_t m_stored{0};           ///< Where the payload ends that the receive buffer has had.
    uint32_t m_untoldBytes{0};      ///< Sent, and yet to be told to the application.
    Ticks m_progressAt{0};          ///< The last acknowledgement of data, or the end of idleness.
    bool m_isReceiving{false};      ///< Whether Receive is under way, which ends by answering.
    bool m_isAccepted{false};       ///< Whether a listener made it.
    bool m_hasOwnSendBuffer{false}; ///< Whether the application has fixed that size.
    bool m_hasOwnReceiveBuffer{false}; ///< Likewise.
};

} // namespace ns3::photonic

#endif // PHOTONIC_APPLICATION_SOCKET_H
