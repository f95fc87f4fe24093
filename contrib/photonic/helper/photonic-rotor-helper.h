// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_HELPER_H
#define PHOTONIC_ROTOR_HELPER_H

#include "ns3/photonic-circuit-control.h"
#include "ns3/photonic-rotor-routing.h"
#include "ns3/photonic-schedule-rule.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/photonic-topology.h"

#include <memory>

namespace ns3::photonic
{

class RotorFabric;
struct RotorSettings;
enum class RotorHybrid : uint8_t;

/**
 * @ingroup photonic
 * Racks whose uplinks go to OCSs that follow a schedule, with or without a packet network beside
 * them: RotorNet, Opera, and hybrids such as reTCP's testbed. Frames wait at the ToRs, in queues by
 * destination, and are sent only while a circuit is lit.
 */
class RotorHelper : public Topology, private CircuitControl
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    RotorHelper();
    ~RotorHelper() override;

    /**
     * @return a controller that never runs. Its OutageTime, Device and RelockTime set the dark
     * between slots, and its NoticeDelay when hosts hear of it. Set them before Install.
     */
    Ptr<SteeringController> GetController() const;
    /// @return the present schedule @throws InputError before Install
    const CircuitSchedule& GetSchedule() const;

    Shape GetShape() const override;
    void Check() const override;
    int64_t AssignStreams(int64_t stream) override;
    CircuitControl* GetCircuitControl() const override;
    IdlePath GetIdlePath(uint32_t source, uint32_t destination) const override;
    void CheckLossless() const override;
    Carrier& GetLosslessCarrier(const CreditSettings& settings) override;
    DropCounts GetDrops() const override;
    void MeasurePower(PowerMeter& meter, Time duration) const override;

  private:
    void ConfigureParts() override;
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;
    void ReportFabric(Results& results, Time duration) override;
    void DoDispose() override;

    bool RunsLive() const override;
    void Subscribe(CircuitListener* listener) override;
    void CheckSettings(const TransportTraits& transport, Results& results) override;
    void SetWatch(Watch watch) override;

    /// @return the attributes, checked against each other, with each auto resolved
    RotorSettings GetSettings() const;
    /// @return the racks, their OCSs, and the packet network if there is one
    NetworkGraph Draw() const;

    uint32_t m_racks;                    ///< Each has one ToR.
    uint32_t m_hostsPerRack;             ///< On each ToR.
    uint32_t m_rotors;                   ///< The OCSs.
    DataRate m_linkRate;                 ///< Of a circuit.
    std::optional<DataRate> m_hostRate;  ///< Of a host's link.
    Time m_linkDelay;                    ///< Of every link.
    uint64_t m_hostQueueSize;            ///< At each host's port.
    Ptr<RotorRouting> m_routing;         ///< Of every ToR.
    Ptr<ScheduleRule> m_schedule;        ///< Of the OCSs.
    Time m_slot;                         ///< How long a matching is lit.
    Time m_guardBand;                    ///< Unused at each end of a slot.
    Time m_clockError;                   ///< The most that a ToR's clock is off.
    std::optional<bool> m_isStaggered;   ///< Whether the OCSs switch in turn.
    std::optional<uint64_t> m_queueSize; ///< Of a queue by destination.
    uint64_t m_bulkThreshold;            ///< Where short flows end.
    RotorHybrid m_hybrid;                ///< What the packet network carries.
    DataRate m_packetRate;               ///< Of its links.

    Ptr<SteeringController> m_controller{CreateObject<SteeringController>()}; ///< See there.
    std::vector<CircuitListener*> m_listeners; ///< Hear of each change of slots.
    std::unique_ptr<RotorFabric> m_fabric;     ///< After Install.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_HELPER_H
