// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_RECEIVER_H
#define PHOTONIC_TCP_RECEIVER_H

#include "../../network/detail/photonic-deadline.h"
#include "../../network/detail/photonic-range-set.h"
#include "photonic-tcp-rules.h"

namespace ns3::photonic
{

/**
 * The half of TCP that takes a stream in and acknowledges it: selectively (RFC 2018), with
 * duplicates (RFC 2883), timestamps (RFC 7323) and congestion marks (RFC 3168, RFC 8257).
 * It holds no bytes. A subclass puts its acknowledgements on the wire.
 */
class TcpReceiver
{
  public:
    /// Both have to outlive it.
    TcpReceiver(const TcpRules& rules, const TcpHost& host);
    virtual ~TcpReceiver() = default;

    /// Expect the stream that follows a SYN.
    void Open(const TcpSegment& syn);
    /**
     * Take a segment. Read what it brings, then call Answer.
     * @return whether it has payload that is new and fits the buffer
     */
    bool Receive(const TcpSegment& segment, bool isMarked);
    /// Send the acknowledgement that is due, if one is and no segment has carried it.
    void Answer();
    /// The application has taken so many bytes. Call Answer, as that may have opened the window.
    void NotifyRead(uint32_t bytes);
    /// Write the acknowledgement into a segment that is about to leave.
    void Acknowledge(TcpSegment& segment);
    /// Stop the timer.
    void Stop();

    /// @return the next sequence number that it expects
    uint64_t GetNext() const
    {
        return m_next;
    }

    /// @return the bytes that have arrived in order and are not yet read
    uint32_t GetUnread() const
    {
        return m_unread;
    }

    /// @return the size that the buffer has grown to
    uint32_t GetBuffer() const
    {
        return m_buffer;
    }

    /// @return whether the whole stream and its FIN have arrived
    bool IsFinished() const
    {
        return m_next == m_finEnd;
    }

  protected:
    /// Send a segment without payload, once Acknowledge has been called on it.
    virtual void SendAck() = 0;

  private:
    /// Note whether a segment has a congestion mark.
    void ReadMark(const TcpSegment& segment, bool isMarked);
    /// Note a segment that has come before its turn. @return whether any of it is new
    bool KeepAside(uint64_t begin, uint64_t end);
    /// Write the selective acknowledgements.
    void AddBlocks(TcpSegment& segment);
    /// No second segment has come.
    void AckLate();

    const TcpRules& m_rules; ///< The settings.
    const TcpHost& m_host;   ///< Whose timers it uses.
    uint64_t m_next{1};      ///< See GetNext.
    uint64_t m_finEnd{0};    ///< One past the FIN, once that has been seen.
    Ticks m_lastArrival{0};  ///< Of data.
    RangeSet m_aside;        ///< What has arrived out of order.
    Deadline<TcpReceiver, &TcpReceiver::AckLate> m_timer; ///< Of the delayed acknowledgement.
    std::array<uint32_t, 4> m_latest{}; ///< A number in each of the runs that grew last.
    TcpSegment::Block m_duplicate{};    ///< What has just arrived for the second time, or empty.
    uint32_t m_buffer;                  ///< See GetBuffer.
    uint32_t m_unread{0};               ///< See GetUnread.
    uint32_t m_readSinceGrowth{0};      ///< The bytes read since the buffer last grew.
    uint32_t m_offeredEnd{0};           ///< Where the window ends that the peer has been told of.
    uint32_t m_echo{0};                 ///< The timestamp to answer.
    uint8_t m_waiting{0};               ///< Segments that are not yet acknowledged.
    uint8_t m_quickAcks;                ///< Acknowledgements left that are not delayed.
    bool m_isDue{false};                ///< Whether one has to leave now.
    bool m_echoesMark{false};           ///< Whether they tell of congestion.
    bool m_isInteractive{false};        ///< Whether data is answered by data, which can carry them.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_RECEIVER_H
