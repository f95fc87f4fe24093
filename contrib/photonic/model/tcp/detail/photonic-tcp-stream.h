// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_STREAM_H
#define PHOTONIC_TCP_STREAM_H

#include "../../network/detail/photonic-message-stream.h"
#include "photonic-tcp-connections.h"
#include "photonic-tcp-receiver.h"
#include "photonic-tcp-sender.h"

namespace ns3::photonic
{

/// A segment of a TcpStream in a plain frame.
class PlainSegment final : public PlainPacket
{
  public:
    /// @see the members
    PlainSegment(ConnectionKey connection, bool answers, const TcpSegment& header);

    Ptr<Packet> ToPacket(const EthernetFrame& frame) const override;

    bool isAnswer;      ///< Whether it goes from the destination to the source.
    ConnectionKey key;  ///< Its connection.
    TcpSegment segment; ///< Its header.
};

/**
 * A connection with Linux's recovery that carries transfers one way: a TcpSender at the source
 * and a TcpReceiver at the destination. Their segments travel either in plain frames or through
 * a socket and IPv4 at each end. The protocol cannot tell which, so the results are the same.
 */
class TcpStream final : public CarryingConnection
{
  public:
    /// Open it. The table has to outlive it.
    TcpStream(TcpConnections& table, ConnectionKey key, uint8_t priority);
    ~TcpStream() override;

    void Carry(const Transfer& transfer) override;
    bool IsBusy() const override;
    void ReportWait() override;

    /// Take a segment at the source, if it is an answer, or else at the destination.
    void Receive(const TcpSegment& segment, bool isAnswer, bool isMarked);

  private:
    class EndSocket;
    struct Sockets;

    /// The end that sends.
    class Source final : public TcpSender
    {
      public:
        /// @param stream the owner @param priority that of its frames
        Source(TcpStream& stream, uint8_t priority);

        /// Take an answer.
        void Take(const TcpSegment& segment);
        /// Fill the send buffer, and tell of the transfers that are then wholly in it.
        void Write();

      private:
        void Emit(TcpSegment& segment, bool isRepeat) override;
        void NotifyAcked() override;
        void NotifySettled() override;
        void NotifyAbort() override;

        /// Acknowledge the destination's SYN or FIN.
        void Confirm();

        TcpStream& m_stream;     ///< The owner.
        uint32_t m_flow;         ///< The hash of its addresses and ports.
        uint32_t m_echo{0};      ///< The destination's last timestamp.
        bool m_isWriting{false}; ///< Whether Write is under way.
        bool m_hasFailed{false}; ///< Whether it has used up its retries.
    };

    /// The end that receives. It keeps no timer for its SYN and FIN, but repeats them on demand.
    class Destination final : public TcpReceiver
    {
      public:
        /// @param stream the owner
        explicit Destination(TcpStream& stream);

        /// Take a segment.
        void Take(const TcpSegment& segment, bool isMarked);

      private:
        void SendAck() override;

        /// Send a segment without payload.
        void Reply(uint8_t flags);

        TcpStream& m_stream;       ///< The owner.
        uint32_t m_flow;           ///< The hash of its addresses and ports.
        bool m_hasAnswered{false}; ///< Whether it has sent its SYN.
    };

    /// Complete a segment of either end, and put it on the wire.
    void Transmit(TcpSegment& segment, bool isAnswer, uint32_t flow, bool isRepeat);
    /// @return the rules of all the transport's connections
    const TcpRules& GetRules() const;
    /// @return the host of an end
    const TcpHost& GetHost(bool isDestination) const;

    TcpConnections& m_table;            ///< The owner.
    ConnectionKey m_key;                ///< Its hosts and port.
    std::unique_ptr<Sockets> m_sockets; ///< Null if it sends plain frames.
    MessageStream m_messages;           ///< The transfers that have not arrived.
    Destination m_destination;          ///< The end that receives.
    Source m_source;                    ///< The end that sends.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_STREAM_H
