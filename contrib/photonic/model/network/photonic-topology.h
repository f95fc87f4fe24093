// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TOPOLOGY_H
#define PHOTONIC_TOPOLOGY_H

#include "photonic-carrier.h"
#include "photonic-failure.h"
#include "photonic-link-settings.h"
#include "photonic-stall-observer.h"

#include "ns3/data-rate.h"
#include "ns3/net-device-container.h"
#include "ns3/node-container.h"
#include "ns3/object.h"
#include "ns3/photonic-ethernet-device.h"
#include "ns3/photonic-factories.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-power-meter.h"
#include "ns3/photonic-results.h"

#include <vector>

namespace ns3::photonic
{

class CircuitControl;
class PacketFabric;

/// The bytes that one host expects to send to another.
struct HostDemand
{
    uint32_t source;      ///< A host.
    uint32_t destination; ///< Another host.
    double bytes;         ///< Over the whole job.
};

/**
 * @ingroup photonic
 * The base of the helpers that build a whole network. Set the attributes, call Install, and use
 * the hosts as any ns-3 nodes. Transports and replay know a network through this class alone.
 */
class Topology : public Object, public MakesParts
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint32_t MAX_HOSTS = 1 << 18; ///< The largest network that is accepted.

    /// How the hosts are grouped. Unless labels say otherwise, consecutive numbers share a rack.
    struct Shape
    {
        uint32_t hosts;         ///< In all.
        uint32_t hostsPerRack;  ///< On one switch.
        uint32_t hostsPerPod;   ///< In one pod or group.
        DataRate hostRate;      ///< What a host can send; the fastest, if they differ.
        Time baseRoundTrip;     ///< Roughly, across the idle network, for sizing windows.
        uint64_t memory;        ///< Roughly, the bytes that building it takes.
        bool reorders{false};   ///< Whether the frames of one flow often overtake each other.
        uint64_t portMemory{0}; ///< The part of `memory` for ports; 0 without packet switches.
        std::vector<DataRate> hostRates{}; ///< By host; empty if they are all alike.
        std::vector<uint32_t> racks{};     ///< By host; empty for blocks of hostsPerRack.
        std::vector<uint32_t> pods{};      ///< By host; empty for blocks of hostsPerPod.
        std::vector<uint32_t> servers{};   ///< By host; empty unless hosts share servers.
        bool hasOpticalTors{false}; ///< Whether hosts wait for paths of light in their racks.

        /// @return what a host can send, over all its ports
        DataRate GetHostRate(uint32_t host) const
        {
            return hostRates.empty() ? hostRate : hostRates[host];
        }

        /// @return the rack of a host
        uint32_t GetRack(uint32_t host) const
        {
            return racks.empty() ? host / hostsPerRack : racks[host];
        }

        /// @return the pod of a host
        uint32_t GetPod(uint32_t host) const
        {
            return pods.empty() ? host / hostsPerPod : pods[host];
        }
    };

    /// A shortest path through the network as it is built, with no traffic and no circuit set.
    struct IdlePath
    {
        Time latency;              ///< Of its links and switches.
        double bottleneckBps;      ///< The rate of its slowest link.
        double otherSecondsPerBit; ///< The sum of 1 / rate over its other links.
    };

    /**
     * Check the attributes against each other, without building anything.
     * @return the network's shape
     * @throws InputError
     */
    virtual Shape GetShape() const = 0;

    /// Give the warnings that are known before the run. @throws InputError
    virtual void Check() const;

    /// Take part of a packet network down during the run. @throws InputError after Install
    void AddFailure(Ptr<Failure> failure);
    /// Change some links of a packet network; later settings win. @throws InputError after Install
    void AddLinkSettings(Ptr<LinkSettings> settings);

    /// Say where figures and warnings go, before Install. By default they are not stored.
    void SetResults(Ptr<Results> results);
    /// @return where figures and warnings go
    Ptr<Results> GetResults() const;

    /// Create the hosts and the network, unless that is done. @throws InputError
    void Install();
    /// Install, with these nodes as the hosts. @throws InputError
    void Install(const NodeContainer& hosts);
    /// Install, but leave a packet network's ports and fibres until something asks for a device.
    void InstallGraph();
    /// Install, and give the hosts IPv4, TCP, UDP and their addresses, unless that is done.
    void InstallInternet();

    /// @return the hosts, in the order of their numbers
    const NodeContainer& GetHosts() const;
    /// @return the hosts' devices, in the same order
    NetDeviceContainer GetHostDevices() const;
    /// @return one host's device
    Ptr<EthernetDevice> GetHostDevice(uint32_t host) const;

    /**
     * Use fixed random streams. Install does so from 0, so that results follow the seed alone.
     * @param stream the first stream to use
     * @return the number of streams used
     */
    virtual int64_t AssignStreams(int64_t stream) = 0;

    /// @return the running packet network, after InstallGraph; null for a fabric of another kind
    virtual PacketFabric* GetPacketFabric();
    /// @return what steers the circuits, also before Install; null if nothing does
    virtual CircuitControl* GetCircuitControl() const;
    /// @return the path between two different hosts, after InstallGraph
    virtual IdlePath GetIdlePath(uint32_t source, uint32_t destination) const;
    /// @return when the first failure that is never repaired begins, if there is one
    std::optional<Time> GetFirstLastingFailure() const;
    /// @return why nothing can go from one host to another from now on, or "" if something may
    virtual std::string ExplainCut(uint32_t source, uint32_t destination) const;

    /// @throws InputError if the network, which need not be built, could not avoid loss
    virtual void CheckLossless() const;

    /**
     * @param settings how a packet fabric cuts transfers; circuit fabrics have their own attributes
     * @return the fabric's own way to carry transfers without TCP and without loss
     */
    virtual Carrier& GetLosslessCarrier(const CreditSettings& settings) = 0;
    /// @return the same, with any optical ToRs in the way; this is what the lossless transport uses
    virtual Carrier& GetNativeCarrier(const CreditSettings& settings);

    /// @return whether DeclareJob is worth the cost of working out a job's traffic
    virtual bool WantsDemand() const;
    /// Announce a job and its traffic, before the run.
    virtual void DeclareJob(uint32_t job, const std::vector<HostDemand>& demand);
    /// A job begins now.
    virtual void NotifyJobStart(uint32_t job);
    /// A job has ended now.
    virtual void NotifyJobEnd(uint32_t job);

    /// @return who wants to hear of timeouts and stalls, after Install; null if nobody does
    virtual StallObserver* GetStallObserver();

    /// @return the frames lost so far, everywhere
    virtual DropCounts GetDrops() const;
    /// @return the map of the network and its load
    LinkRecorder& GetLinks();
    /// @copydoc GetLinks
    const LinkRecorder& GetLinks() const;
    /// Add what the network's parts drew in a run of this length to a meter. By default nothing.
    virtual void MeasurePower(PowerMeter& meter, Time duration) const;
    /// @return what the network drew in a run of this length: by default, what its parts drew
    virtual PowerUse GetPowerUse(Time duration) const;

    /// Write drops, utilisation and the fabric's own figures into the results.
    void Report(Time duration);

  protected:
    /**
     * Build the network, and add its switches and links to GetLinks().
     * @param hosts the hosts, which are already in GetLinks() under their own numbers
     * @return the device that each host was given
     */
    virtual std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) = 0;

    /// Build all but the devices, if the fabric can; Build adds them. @return whether it did
    virtual bool BuildGraph(const NodeContainer& hosts);

    /// @return what AddFailure was given
    const std::vector<Ptr<Failure>>& GetFailures() const;
    /// @return what AddLinkSettings was given
    const std::vector<Ptr<LinkSettings>>& GetLinkSettings() const;

    /// Write the fabric's own figures.
    virtual void ReportFabric(Results& results, Time duration) = 0;

    /// @return the product of some counts @throws InputError, naming the key, above MAX_HOSTS
    static uint32_t CountHosts(const std::string& key, const std::vector<uint32_t>& factors);

    void DoDispose() override;

  private:
    /// Install all but the devices, with these hosts or else with new ones.
    void InstallGraph(const NodeContainer* hosts);
    /// Call Build, and make its devices the hosts'.
    void BuildDevices();
    /// @return the hosts' devices, which are built if InstallGraph left them out
    const std::vector<Ptr<EthernetDevice>>& GetDevices() const;

    Ptr<Results> m_results{CreateObject<Results>()}; ///< Where figures go.
    NodeContainer m_hosts;                           ///< By number.
    std::vector<Ptr<EthernetDevice>> m_devices;      ///< By host.
    LinkRecorder m_links;                            ///< The map and its load.
    bool m_hasInternet{false};                       ///< Whether InstallInternet has run.
    Shape m_shape{};                                 ///< As it was installed.
    std::vector<Ptr<Failure>> m_failures;            ///< See AddFailure.
    std::vector<Ptr<LinkSettings>> m_linkSettings;   ///< See AddLinkSettings.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TOPOLOGY_H
