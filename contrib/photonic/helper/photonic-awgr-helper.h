// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_HELPER_H
#define PHOTONIC_AWGR_HELPER_H

#include "ns3/photonic-awgr-fabric.h"
#include "ns3/photonic-awgr-power.h"
#include "ns3/photonic-topology.h"

#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Builds a network of AWGR switches (Duro et al. 2021). It has the attributes that do not depend on
 * the shape; a subclass supplies the wiring.
 */
class AwgrHelper : public Topology
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return the network, with its "Segment" trace source; null before Install
    Ptr<AwgrFabric> GetFabric() const;
    /// @return the power model, whose attributes may be set until the report
    Ptr<AwgrPower> GetPowerModel() const;

    Shape GetShape() const override;
    void Check() const override;
    void CheckLossless() const override;
    IdlePath GetIdlePath(uint32_t source, uint32_t destination) const override;
    int64_t AssignStreams(int64_t stream) override;
    Carrier& GetLosslessCarrier(const CreditSettings& settings) override;
    void MeasurePower(PowerMeter& meter, Time duration) const override;

  protected:
    /// The size of a wiring.
    struct Outline
    {
        uint32_t hosts;        ///< In all.
        uint32_t hostsPerRack; ///< On one switch.
        uint32_t hostsPerPod;  ///< In one row or subtree.
        uint64_t links;        ///< At most, the hosts' included.
        uint64_t buffers;      ///< Roughly.
        uint32_t longestPath;  ///< In links.
    };

    /// @return the size of the wiring, without making it @throws InputError
    virtual Outline GetOutline() const = 0;
    /// @return the wiring
    virtual std::unique_ptr<AwgrWiring> MakeWiring() const = 0;

    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;
    void ReportFabric(Results& results, Time duration) override;

  private:
    void ConfigureParts() override;
    /// @return the attributes, checked against each other @throws InputError
    AwgrSettings GetSettings() const;

    AwgrSwitching m_switching;           ///< See the attribute.
    uint32_t m_channels;                 ///< See the attribute.
    DataRate m_channelRate;              ///< See the attribute.
    uint32_t m_packetSize;               ///< See the attribute.
    uint64_t m_buffer;                   ///< See the attribute.
    uint32_t m_bufferChannels;           ///< See the attribute.
    Time m_cycle;                        ///< See the attribute.
    Time m_linkDelay;                    ///< See the attribute.
    Time m_conversionDelay;              ///< See the attribute.
    Time m_tuningDelay;                  ///< See the attribute.
    Time m_bufferDelay;                  ///< See the attribute.
    std::optional<uint32_t> m_transfers; ///< See the attribute.
    uint32_t m_reservations;             ///< See the attribute.
    bool m_oneMessageAtATime;            ///< See the attribute.
    Ptr<AwgrRetry> m_retry;              ///< See the attribute.
    Time m_retryDelay;                   ///< See the attribute.

    Ptr<AwgrPower> m_power{CreateObject<AwgrPower>()}; ///< The power model.
    Ptr<AwgrFabric> m_fabric;                          ///< The network.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_HELPER_H
