// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_FABRIC_H
#define PHOTONIC_ROTOR_FABRIC_H

#include "photonic-rotor-carrier.h"

namespace ns3::photonic
{

/// What a rotor network is built from, besides its graph.
struct RotorSettings
{
    RotorCircuits::Settings circuits;
    Factories factories;
    Ptr<Results> results;
    Ptr<RotorRouting> routing;
    RotorHybrid hybrid;
    DataRate circuitRate;
    Ticks clockError;
    uint64_t bulkThreshold;            ///< 0 where short flows are not told apart.
    std::optional<uint64_t> queueSize; ///< Of a queue by destination.
    uint64_t hostQueueSize;
};

/// A running rotor network: a packet fabric, with a schedule for its OCSs and queues at its ToRs.
class RotorFabric
{
  public:
    /// @throws InputError if the schedule is unusable, or some slot is too short for a frame
    static void CheckFrameFits(const RotorSettings& settings, uint32_t wireBytes);

    /**
     * @param graph hosts, then ToRs with their ports as RotorRack wants them, then any core switch
     * @param hosts a node for each host
     * @param links a map that holds the hosts, and has to outlive this
     * @param settings see there
     * @param listeners who hears of each change; it has to outlive this
     */
    RotorFabric(NetworkGraph graph,
                const NodeContainer& hosts,
                LinkRecorder& links,
                const RotorSettings& settings,
                const std::vector<CircuitListener*>& listeners);

    PacketFabric& GetPackets();
    const CircuitSchedule& GetSchedule() const;
    Carrier& GetLosslessCarrier(const CreditSettings& settings);
    void Report(Results& results);

  private:
    RotorSettings m_settings;
    PacketFabric m_packets;
    RotorCircuits m_circuits;
    RotorNetwork m_network;
    std::optional<RotorCarrier> m_carrier;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_FABRIC_H
