// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROCE_CONGESTION_CONTROL_H
#define PHOTONIC_ROCE_CONGESTION_CONTROL_H

#include "ns3/object.h"
#include "ns3/photonic-ethernet-port.h"
#include "ns3/photonic-results.h"

#include <memory>
#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Sets the rate of one RoCE queue pair. It is asked for each packet, so it needs no events of its
 * own: it can work out from Simulator::Now what its timers would have done.
 */
class RateControl
{
  public:
    virtual ~RateControl() = default;

    /**
     * @param lineRate the most that the queue pair can send, in bits per second
     * @return the rate at which it may send now, on the wire and in bits per second
     */
    virtual double GetRate(double lineRate) = 0;

    /// A packet has been sent that takes this many bytes on the wire.
    virtual void NotifySent(uint32_t wireBytes);
    /// The receiver has seen a marked packet, and its notification has arrived.
    virtual void NotifyCongestion();
    /// An acknowledgement has arrived, for so many more packets, a round trip after its cause.
    virtual void NotifyAck(uint64_t packets, Time roundTrip);
    /// Packets are taken for lost, after a negative acknowledgement or a timeout.
    virtual void NotifyLoss();
};

/**
 * @ingroup photonic
 * A congestion control for RoCE, chosen by `transport.congestion_control`. A transport has one,
 * which holds the parameters and gives each queue pair a RateControl.
 */
class RoceCongestionControl : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Warn of attributes that cannot act at the hosts' rate. @throws InputError
    virtual void Check(DataRate hostRate, Results& results) const;
    /// @return the control of a new queue pair, or null if it is to send at the line rate
    virtual std::unique_ptr<RateControl> CreateRateControl() const = 0;
    /// @return how a port of this rate should mark; if nothing, packets are not ECN-capable
    virtual std::optional<Marking> GetMarking(DataRate portRate) const;
    /// @return the least time between two notifications from one receiver to its sender
    virtual Time GetNotificationInterval() const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROCE_CONGESTION_CONTROL_H
