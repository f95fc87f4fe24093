// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TOR_SWITCHES_H
#define PHOTONIC_TOR_SWITCHES_H

#include "ns3/photonic-packet-fabric.h"

namespace ns3::photonic
{

/**
 * What a packet network's top-of-rack switches (ToRs) are made of. Those are the switches that have
 * hosts. This class leaves them as they are; a subclass adds to what PacketFabricHelper does.
 */
class TorSwitches : public Object, public MakesParts
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return whether light crosses them, so that a host's link ends in no electronics
    virtual bool AreOptical() const;
    /// For optical ones: warn of idle settings. @throws InputError if they do not fit the graph
    virtual void Check(const NetworkGraph& graph, Results& results) const;
    /// @return what they add to a round trip between hosts of a rate
    virtual Time GetRoundTrip(DataRate hostRate) const;
    /// Take their places in a network, which has to last as long as the run.
    virtual void Attach(PacketFabric& fabric, uint64_t hostQueueSize);
    /// Use fixed random streams. @return how many
    virtual int64_t AssignStreams(int64_t stream);
    /// @return what carries transfers without loss through them and through the packet network
    virtual Carrier& Surround(Carrier& packets, Results& results);
    /// Add what they drew in a run of this length to a meter.
    virtual void MeasurePower(PowerMeter& meter, Time duration) const;
    /// Write their figures.
    virtual void Report(Results& results, Time duration) const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_TOR_SWITCHES_H
