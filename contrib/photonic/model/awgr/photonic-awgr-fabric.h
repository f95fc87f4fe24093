// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_FABRIC_H
#define PHOTONIC_AWGR_FABRIC_H

#include "photonic-awgr-engine.h"

#include "ns3/channel.h"
#include "ns3/node-container.h"
#include "ns3/photonic-carrier.h"
#include "ns3/photonic-factories.h"

namespace ns3::photonic
{

class AwgrNetDevice;
class Stations;

/**
 * @ingroup photonic
 * A whole network of AWGR switches, as the one channel that its hosts' devices share. As a
 * Carrier it moves transfers without Ethernet: whole, or cut into packets.
 */
class AwgrFabric : public Channel, public Carrier, private AwgrClient, public MakesParts
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    AwgrFabric();
    ~AwgrFabric() override;

    /**
     * Build the network and give each host a device. Call it once.
     * @param settings the parameters
     * @param wiring the switches and links
     * @param hosts as many as the wiring has
     * @param recorder holds only the hosts so far, and must outlive the run
     */
    void Build(const AwgrSettings& settings,
               std::unique_ptr<const AwgrWiring> wiring,
               const NodeContainer& hosts,
               LinkRecorder& recorder);

    /// @return the engine, brought up to the present
    AwgrEngine& GetEngine() const;
    /// @return the hosts' devices
    const std::vector<Ptr<AwgrNetDevice>>& GetHostDevices() const;

    /// For a device: @return what finds the ports of MAC addresses
    Stations& GetStations();

    void Carry(const Transfer& transfer) override;
    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t i) const override;

  private:
    void NotifyDeparted(uint64_t tag) override;
    void NotifyArrived(uint64_t tag) override;
    /// Pass on payload that has arrived.
    void NotifyProgress(uint64_t bytes);
    void DoDispose() override;

    std::unique_ptr<AwgrEngine> m_engine;              ///< The switches at work.
    std::vector<Ptr<AwgrNetDevice>> m_devices;         ///< By host.
    std::unique_ptr<Stations> m_stations;              ///< See GetStations.
    TracedCallback<const AwgrSegment&> m_segmentTrace; ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_FABRIC_H
