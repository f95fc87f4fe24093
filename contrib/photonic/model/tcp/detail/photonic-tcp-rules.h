// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_RULES_H
#define PHOTONIC_TCP_RULES_H

#include "../../host/detail/photonic-host-interface.h"
#include "photonic-tcp-segment.h"

#include "ns3/photonic-tcp-settings.h"
#include "ns3/tcp-socket-state.h"

namespace ns3::photonic
{

class TcpCircuits;
struct TcpContext;

/// What one segmentation offload takes: the most that leaves a sender back to back.
constexpr uint32_t OFFLOAD_BYTES = 64 << 10;

/// A host, as its TCP sees it.
struct TcpHost
{
    /// @return what it can send over its fastest link now; 0 if its device does not say
    DataRate GetLinkRate() const;

    Ptr<EthernetDevice> device; ///< Its device.
    HostInterface* interface;   ///< That device's.
    Ticks clockOffset;          ///< How far its kernel's clock is ahead of the simulator's.
};

/**
 * The values that a connection runs with, in the form that the protocol uses. The transport's
 * connections share one; an application's socket has its own, with what its peer agreed to.
 */
struct TcpRules
{
    /// Take the values from a context's settings, and use its counters.
    explicit TcpRules(TcpContext& context);

    /// Size the window scale for the largest receive buffer, and expect the same of the peer.
    void ChooseWindowShift();
    /// Write the options that offer or confirm these rules into a SYN.
    void AddSynOptions(TcpSegment& syn) const;
    /// Give up what the peer's SYN does not offer.
    void AgreeWith(const TcpSegment& syn);
    /// Make this the state that congestion controls work on, and write the constants into it.
    void UseState(const Ptr<TcpSocketState>& state);

    /// @return when a host's timer fires that is set now for a delay
    Ticks GetExpiry(const TcpHost& host, Ticks now, Ticks delay) const
    {
        return tick == 0 ? now + delay
                         : RoundToWheel(now + host.clockOffset, delay) - host.clockOffset;
    }

    /// @return what the timestamp option says at a time
    uint32_t GetStamp(Ticks time) const
    {
        return static_cast<uint32_t>(time / millisecond) + 1;
    }

    TcpContext* context;                   ///< Counters and observers.
    TcpCircuits* circuits{nullptr};        ///< Tells of circuit changes, or null.
    Ptr<TcpSocketState> state;             ///< What a sender fills in before it asks its control.
    Ticks millisecond;                     ///< That many ticks.
    Ticks minRto;                          ///< The least margin of the timeout over the round trip.
    Ticks initialRto;                      ///< The timeout until a round trip has been measured.
    Ticks maxRto;                          ///< Where backing off ends.
    Ticks tick;                            ///< The step of the timers; 0 if they are exact.
    Ticks delayedAckTimeout;               ///< How long an acknowledgement may wait.
    double rtoJitter;                      ///< The largest random share that is added to a timeout.
    uint32_t mss;                          ///< The payload of a full segment.
    uint32_t initialWindow;                ///< In segments.
    uint32_t initialThreshold{UINT32_MAX}; ///< Where the first slow start ends, in bytes.
    uint32_t delayedAckCount;              ///< Segments per acknowledgement.
    uint32_t dupAckThreshold;              ///< Segments that have to overtake one to show it lost.
    uint32_t retries;                      ///< Timeouts in a row that a connection survives.
    uint32_t evenSynTimeouts;   ///< Timeouts of a handshake after which it does not back off.
    uint32_t receiveBuffer;     ///< At first.
    uint32_t maxReceiveBuffer;  ///< The most that it grows to.
    uint32_t sendBuffer;        ///< At first.
    uint32_t maxSendBuffer;     ///< The most that it grows to.
    uint8_t windowShift{0};     ///< Of the windows that are sent.
    uint8_t peerWindowShift{0}; ///< Of those that arrive.
    bool scalesWindow{true};    ///< The window scale option.
    bool sack;                  ///< Selective acknowledgements.
    bool timestamps;            ///< The timestamp option.
    bool ecn;                   ///< Explicit congestion notification.
    bool isDctcp{false};        ///< Whether each mark is echoed, and every segment can get one.
    bool pacing;                ///< Whether segments are spread over the round trip.
    bool offload;               ///< Whether new data is gathered into bursts.
    bool nagle{false};          ///< Whether a short segment waits for those before it.
    bool probesInRecovery;      ///< Whether lost repeats are probed for, which Linux does not do.
    bool slowStartAfterIdle;    ///< Whether the window shrinks while nothing is sent.

  private:
    /// @return the expiry on a host's own clock
    Ticks RoundToWheel(Ticks now, Ticks delay) const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_RULES_H
