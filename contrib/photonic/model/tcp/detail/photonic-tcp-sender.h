// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SENDER_H
#define PHOTONIC_TCP_SENDER_H

#include "../../network/detail/photonic-deadline.h"
#include "photonic-tcp-round-trip.h"
#include "photonic-tcp-rules.h"
#include "photonic-tcp-scoreboard.h"

#include "ns3/tcp-congestion-ops.h"

namespace ns3::photonic
{

/**
 * The half of TCP that sends a stream and repairs its losses as Linux does: RACK and tail-loss
 * probes (RFC 8985), proportional rate reduction (RFC 6937), and undoing a needless repair on the
 * evidence of timestamps (RFC 3522), duplicates (RFC 3708) or F-RTO (RFC 5682).
 *
 * It holds no bytes. Its SYN has the sequence number 0, and numbers have 64 bits except on the
 * wire. A subclass puts its segments there. photonic-tcp-sender.cc has what leaves and when, and
 * photonic-tcp-recovery.cc what acknowledgements and timeouts do.
 */
class TcpSender : private FrameSender
{
  public:
    /// The ends of a connection.
    struct Route
    {
        uint32_t source;      ///< The host that sends.
        uint32_t destination; ///< The host that receives.
        uint8_t priority;     ///< That of its frames.
    };

    /// The rules and the host have to outlive it.
    TcpSender(const TcpRules& rules,
              const TcpHost& host,
              Route route,
              Ptr<TcpCongestionOps> control);
    ~TcpSender() override;

    /// Send a SYN, until it is acknowledged.
    void Open();
    /// Send it again now, since the peer has repeated its own.
    void RepeatSyn();
    /// Take the segment that acknowledges the SYN. Send is next.
    void Establish(const TcpSegment& segment);
    /// Begin without a handshake. @param roundTrip a guess
    void EstablishAtOnce(Ticks roundTrip);
    /// Add to the stream. @param isMoreComing whether only the send buffer holds the rest back
    void Append(uint64_t bytes, bool isMoreComing);
    /// End the stream with a FIN.
    void Close();
    /// Send what the windows and the host allow.
    void Send();
    /// Send, once the application has had a moment to write more.
    void SendSoon();
    /// Take an acknowledgement.
    void Receive(const TcpSegment& segment);
    /// Do nothing more.
    void Stop();

    /// Circuits on its path are back. @param repairs whether to look for losses at once
    void NotifyLinkUp(bool repairs);
    /// Multiply the congestion window.
    void ScaleWindow(double factor);

    /// Write its window, sequence numbers and round trips into ns-3's form of them.
    void Show(TcpSocketState& state) const;
    /// @return the retransmission timeout, with its back-off
    Ticks GetTimeout() const;
    /// @return the size that the send buffer has grown to
    uint32_t GetBuffer() const;

    /// @return the ends of the connection
    const Route& GetRoute() const
    {
        return m_route;
    }

    /// @return its congestion control
    const Ptr<TcpCongestionOps>& GetControl() const
    {
        return m_control;
    }

    /// @return whether the SYN is acknowledged
    bool IsEstablished() const
    {
        return m_acked > 0;
    }

    /// @return the first sequence number that is not acknowledged
    uint64_t GetAcked() const
    {
        return m_acked;
    }

    /// @return the first that has never been sent
    uint64_t GetNext() const
    {
        return m_next;
    }

    /// @return the one after the stream so far
    uint64_t GetEnd() const
    {
        return m_end;
    }

    /// @return whether Close has been called
    bool IsClosing() const
    {
        return m_isClosing;
    }

    /// @return whether the FIN is acknowledged
    bool IsFinished() const
    {
        return m_isClosing && m_acked == m_end;
    }

  protected:
    /// Complete a segment with the other half's acknowledgement, and send it.
    virtual void Emit(TcpSegment& segment, bool isRepeat) = 0;
    /// Data has been acknowledged, so there is room to Append.
    virtual void NotifyAcked() = 0;
    /// It has done all that an event called for, and may be deleted.
    virtual void NotifySettled() = 0;
    /// It has used up its retries and stopped, and may be deleted.
    virtual void NotifyAbort() = 0;

  private:
    using State = TcpSocketState::TcpCongState_t; ///< How it stands towards losses.

    /// What the timer is for.
    enum class Alarm : uint8_t
    {
        NONE,       ///< Nothing.
        TIMEOUT,    ///< The retransmission timeout.
        PROBE,      ///< A tail-loss probe.
        REORDERING, ///< The end of the wait for a segment that was overtaken.
        PERSIST     ///< Asking for a window that is closed.
    };

    /// The time of what is not planned.
    static constexpr Ticks NEVER = std::numeric_limits<Ticks>::max();

    void TakeTurn() override;

    /// Set up the windows. @param peerWindow the receiver's, in bytes
    void Start(uint32_t peerWindow);
    /// Send the SYN and set the timer.
    void SendSyn(bool isRepeat);
    /// @return the sequence numbers that the next new segment would take; 0 if none may go
    uint32_t GetNextLength() const;
    /// @return the segments to send as one offload; 0 to wait until more can go
    uint32_t ChooseBurst(Ticks now) const;
    /// @return whether neither pacing nor the host holds the next segment back
    bool MayLeave(Ticks now);
    /// @return whether it has to wait for circuits, which is then noted
    bool Pauses(Ticks horizon);
    /// Send new data. @param endsBurst whether to have it acknowledged at once
    void SendNew(uint32_t length, bool endsBurst, Ticks now);
    /// Send the first segment that is lost.
    void SendLost(Ticks now);
    /// Send new data, or the newest again, to draw an acknowledgement.
    void SendProbe(Ticks now);
    /// Send some sequence numbers.
    void Transmit(uint64_t end, uint32_t length, uint8_t flags, bool isRepeat, Ticks now);
    /// Data is about to leave, and none is out.
    void Restart(Ticks now);
    /// Note how much of the window is in use. @param isFull whether it held data back
    void NoteUse(bool isFull);
    /// @return the bytes that are thought to be in the network
    uint32_t GetInFlight() const;
    /// @return the ticks that a byte takes at the pacing rate
    double GetPace() const;

    /// Have the retransmission timeout count from now.
    void RestartTimeout(Ticks now);
    /// @return how long to wait before a probe
    Ticks GetProbeTimeout() const;
    /// Choose what the timer is for, unless it is for reordering.
    void ChooseAlarm(Ticks now);
    /// Set the deadline to the earlier of the alarm and the time to send.
    void SetTimer();
    /// The deadline has come.
    void Expire();
    /// Act on a retransmission timeout. @return false if the retries are used up
    bool TimeOut(Ticks now);

    /// @return whether the first block tells of a duplicate, which is then acted on
    bool ReadDuplicate(const TcpSegment& segment, uint64_t ack);
    /// Measure the round trip.
    void Measure(const TcpSegment& segment, const Scoreboard::Delivery& delivery);
    /// Without selective acknowledgements: count duplicate ones, and find losses from them.
    void CountDuplicates(bool isDuplicate, bool hasAdvanced, Scoreboard::Delivery& delivery);
    /// Find out whether the last probe has repaired a loss.
    void JudgeProbe(bool isDuplicate);
    /// After a timeout: find out whether it was needless.
    void JudgeTimeout(bool hasAdvanced, const Scoreboard::Delivery& delivery);
    /// Let RACK look for losses, and start to recover if there are any.
    void DetectLosses(Ticks now);
    /// @return how long RACK waits for a segment that was overtaken
    Ticks GetReorderWindow() const;
    /// Remember the windows, in case the coming repair is needless.
    void PrepareUndo();
    /// Go back to those windows.
    void Undo();
    /// Lower the slow-start threshold, and start to bring the window down to it.
    void Reduce(bool isLoss);
    /// Leave a state of reduction or repair.
    void EndReduction();
    /// Let the window follow what has been delivered, during a reduction.
    void ReduceInProportion(uint32_t delivered, bool isSafe);
    /// Tell the congestion control of an acknowledgement, and let it set the window.
    void UpdateWindow(const Scoreboard::Delivery& delivery,
                      bool mayGrow,
                      uint32_t flightBefore,
                      uint32_t lost);
    /// Change the state, and tell the congestion control.
    void SetState(State state);
    /// Let a function call the congestion control with the shared state, and take its changes.
    template <typename Call>
    void Consult(Call call);
    /// Tell the congestion control of an event.
    void Tell(TcpSocketState::TcpCAEvent_t event);
    /// Write a row of tcp.csv.
    void Sample(Ticks now);

    const TcpRules& m_rules;         ///< The settings.
    const TcpHost& m_host;           ///< Where it runs.
    Ptr<TcpCongestionOps> m_control; ///< Sets the window.
    uint64_t m_acked{0};             ///< See GetAcked.
    uint64_t m_next{0};              ///< See GetNext.
    uint64_t m_end{1};               ///< See GetEnd.
    uint64_t m_windowEnd{0};         ///< Where the receiver's window ends.
    uint32_t m_window{0};            ///< The congestion window.
    uint32_t m_threshold{0};         ///< Where slow start ends.
    Route m_route;                   ///< See GetRoute.
    uint32_t m_mostUsed{0};          ///< The most bytes that were out in the last round trip.
    uint64_t m_useEnd{0};            ///< What is acknowledged when that is out of date.
    uint32_t m_largestWindow{0};     ///< The most that m_window has been.
    uint32_t m_duplicates{0};        ///< Without SACK: the duplicate acknowledgements.
    uint64_t m_pacingRate{0};        ///< In bit/s, as the congestion control has set it.
    Scoreboard m_board;              ///< What is out.
    RoundTrip m_roundTrip;           ///< The estimate.
    uint64_t m_roundEnd{0};          ///< What is acknowledged when its next round is over.

    Deadline<TcpSender, &TcpSender::Expire> m_timer; ///< For m_alarmAt and m_sendAt.
    Ticks m_timeoutAt{NEVER};                        ///< When the retransmission timeout comes.
    Ticks m_alarmAt{NEVER};                          ///< When m_alarm is due.
    Ticks m_sendAt{NEVER};                           ///< When to call Send.
    Ticks m_pacedUntil{0};                           ///< When pacing lets the next segment go.
    Ticks m_lastSend{0};                             ///< When the last one left.
    Ticks m_nextSample{0};                           ///< When a row of tcp.csv is due.

    uint64_t m_recoveryEnd{0};     ///< What is acknowledged when the reduction or repair ends.
    uint64_t m_probeEnd{0};        ///< The end of a probe that repeated data, or 0.
    uint64_t m_undoFrom{0};        ///< Where the repair began, or 0 if it cannot be undone.
    uint64_t m_widenAfter{0};      ///< What is acknowledged when m_reorderSteps may rise again.
    uint32_t m_windowBefore{0};    ///< The window before the reduction.
    uint32_t m_thresholdBefore{0}; ///< The threshold likewise.
    uint32_t m_deliveredSince{0};  ///< The bytes that have arrived during the reduction.
    uint32_t m_sentSince{0};       ///< Those that have left.
    uint32_t m_unprovenRepeats{0}; ///< Repeats of this repair that are not known as needless.
    uint32_t m_repairStamp{0};     ///< The timestamp of the first, until it is answered; or 0.
    uint16_t m_timeouts{0};        ///< In a row.
    uint8_t m_backOff{0};          ///< How often the timeout is doubled.
    uint8_t m_reorderSteps{1};     ///< The reordering window, in quarters of a round trip.
    uint8_t m_reorderLife{0};      ///< The recoveries after which that is 1 again.
    State m_state : 8 {TcpSocketState::CA_OPEN}; ///< How it stands towards losses.
    Alarm m_alarm{Alarm::NONE};                  ///< What the timer is for.
    bool m_isClosing : 1 {false};                ///< See IsClosing.
    bool m_isStopped : 1 {false};                ///< See Stop.
    bool m_isMoreComing : 1 {false};             ///< See Append.
    bool m_isReceiving : 1 {false};   ///< Whether Receive is under way, which ends by sending.
    bool m_awaitsTurn : 1 {false};    ///< Whether it waits at the host's interface.
    bool m_isPaused : 1 {false};      ///< Whether it waits for circuits.
    bool m_isWindowFull : 1 {false};  ///< Whether the window held data back in the last round trip.
    bool m_isBufferFull : 1 {false};  ///< Whether a buffer did, when it last tried to send.
    bool m_hasProbed : 1 {false};     ///< Whether a probe has left and nothing has arrived since.
    bool m_doubtsTimeout : 1 {false}; ///< Whether F-RTO is finding out if a timeout was needless.
    bool m_prefersNew : 1 {false};    ///< Whether, for that, new data goes before what is lost.
    bool m_blamesOutage : 1 {false};  ///< Whether the next loss is known not to be congestion.
    bool m_owesCwr : 1 {false};       ///< Whether the receiver has yet to hear of a reduction.
    bool m_hearsMark : 1 {false};     ///< Whether the last acknowledgement told of congestion.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SENDER_H
