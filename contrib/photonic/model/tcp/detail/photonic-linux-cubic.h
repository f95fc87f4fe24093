// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LINUX_CUBIC_H
#define PHOTONIC_LINUX_CUBIC_H

#include "ns3/photonic-units.h"
#include "ns3/tcp-congestion-ops.h"

#include <memory>

namespace ns3::photonic
{

/**
 * CUBIC (RFC 9438) with HyStart as Linux applies it. It stands in for ns3::TcpCubic, whose
 * attributes it takes, because that leaves slow start within a few round trips of microseconds,
 * goes on growing while idle and keeps its plateau through a timeout.
 */
class LinuxCubic : public TcpCongestionOps
{
  public:
    /// @param model an ns3::TcpCubic, whose attributes are read
    explicit LinuxCubic(const Object& model);

    std::string GetName() const override;
    Ptr<TcpCongestionOps> Fork() override;
    uint32_t GetSsThresh(Ptr<const TcpSocketState> state, uint32_t bytesInFlight) override;
    void IncreaseWindow(Ptr<TcpSocketState> state, uint32_t segmentsAcked) override;
    void PktsAcked(Ptr<TcpSocketState> state, uint32_t segmentsAcked, const Time& rtt) override;
    void CongestionStateSet(Ptr<TcpSocketState> state,
                            TcpSocketState::TcpCongState_t next) override;
    void CwndEvent(Ptr<TcpSocketState> state, TcpSocketState::TcpCAEvent_t event) override;

  private:
    /// The attributes of ns3::TcpCubic, which all copies share.
    struct Constants : SimpleRefCount<Constants>
    {
        double beta;          ///< What is left of the window after a loss.
        double c;             ///< The cubic's scale, in segments per second cubed.
        bool convergesFast;   ///< Whether a plateau below the last one is lowered further.
        bool isFriendly;      ///< Whether it grows at least as Reno does.
        bool watchesTrain;    ///< Whether a long train of acknowledgements ends slow start.
        bool watchesDelay;    ///< Whether a longer round trip does.
        uint32_t lowWindow;   ///< The segments below which neither does.
        uint32_t samples;     ///< The round trips that make a measure of the delay.
        Ticks trainGap;       ///< The longest gap within a train.
        Ticks leastDelayRise; ///< Bounds the rise that ends slow start.
        Ticks mostDelayRise;  ///< Likewise.
        Ticks second;         ///< That many ticks.
    };

    /// @return whether slow start has filled the path
    bool IsPathFull(const TcpSocketState& state, Ticks roundTrip, Ticks now);

    Ptr<const Constants> m_constants; ///< The attributes.
    Ticks m_epochStart{-1};           ///< When congestion avoidance began, or -1.
    Ticks m_lastAck{0};               ///< When data was last acknowledged.
    double m_plateau{0};              ///< The window before the last loss, in segments; or 0.
    double m_renoWindow{0};           ///< What Reno's would be.
    float m_origin{0};                ///< The window where this epoch's cubic is flat.
    float m_timeToOrigin{0};          ///< The seconds that it takes to get there.
    double m_credit{0};               ///< The part of a segment that the window has earned.
    Ticks m_roundStart{-1};           ///< When this round of slow start began, or -1.
    Ticks m_trainEnd{0};              ///< The last acknowledgement of its train.
    Ticks m_roundTrip{0};             ///< Its least round trip.
    SequenceNumber32 m_roundEnd;      ///< What is acknowledged when it ends.
    uint32_t m_samples{0};            ///< The round trips measured in it.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LINUX_CUBIC_H
