// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_HELPER_H
#define PHOTONIC_BENES_HELPER_H

#include "ns3/photonic-benes-channel.h"
#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * One MZI Benes switch with a host on every port. The switch's settings are attributes of its
 * BenesChannel.
 */
class BenesHelper : public Topology
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Set an attribute of the BenesChannel, before Install.
    void SetChannelAttribute(const std::string& name, const AttributeValue& value);
    /// @return the switch, which exists before Install
    Ptr<BenesChannel> GetChannel() const;

    Shape GetShape() const override;
    void Check() const override;
    void CheckLossless() const override;
    IdlePath GetIdlePath(uint32_t source, uint32_t destination) const override;
    int64_t AssignStreams(int64_t stream) override;
    Carrier& GetLosslessCarrier(const CreditSettings& settings) override;

    /**
     * Static power is every port's lasers, always on and strong enough for the worst path that the
     * run lit, and BenesOptics' PortW. Dynamic energy is the tuning of the MZIs in use. The
     * controller and the hosts' buffers are left out.
     * @param meter where that is added
     * @param duration the run's length
     */
    void MeasurePower(PowerMeter& meter, Time duration) const override;

  private:
    void ConfigureParts() override;
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;
    void ReportFabric(Results& results, Time duration) override;

    /// Add a row to lit_paths.csv, while there is room.
    void RecordPath(const BenesPath& path, Time begin, Time end);
    /// Add bytes to an input's and an output's fibre.
    void RecordLoad(uint32_t input, uint32_t output, Ticks begin, Ticks end, uint64_t bytes);

    Ptr<BenesChannel> m_channel{CreateObject<BenesChannel>()}; ///< The switch.
    uint64_t m_pathLimit;                                      ///< The rows of lit_paths.csv.
    uint64_t m_pathsRecorded{0};                               ///< Those so far.
    Time m_lastRecorded;                                       ///< When the last one began.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_HELPER_H
