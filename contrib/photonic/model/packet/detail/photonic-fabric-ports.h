// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FABRIC_PORTS_H
#define PHOTONIC_FABRIC_PORTS_H

#include "photonic-queue-recorder.h"

#include "ns3/photonic-packet-fabric.h"

namespace ns3::photonic
{

/// Builds the ports and fibres of a fabric, and keeps them and its graph in step.
class FabricPorts : private LinkObserver
{
  public:
    /// The fabric's parts, which have to outlive this.
    struct Context
    {
        PacketFabric& fabric;                   ///< The whole.
        const PacketFabric::Settings& settings; ///< What it is built from.
        const NodeContainer& nodes;             ///< Hosts, then switches.
        Wiring& wiring;                         ///< Where the ports are listed.
    };

    /// Build all that the graph has.
    explicit FabricPorts(Context context);

    /// Build what has been added to the graph since.
    void Extend();
    /// @return the device of each host
    std::vector<Ptr<EthernetDevice>> GetHostDevices() const;
    /// Give each port a random stream, from this one on.
    void AssignStreams(int64_t stream);
    /// Record the queues of all ports, if the results ask for it.
    void StartRecording();
    /// Write what was recorded.
    void Report(Results& results);
    /// As PacketFabric::SetDark.
    void SetDark(uint32_t port, NetworkGraph::Condition fibre, bool isDark);

  private:
    /// Build the next port.
    void AddPort();
    /// Lay the fibre of a port's link, unless that crosses an OCS.
    void AddLink(uint32_t port);
    /// Lay the fibres of an OCS, and set it as the graph says.
    void AddOcs(uint32_t number);
    /// @return a fibre of one wavelength
    Ptr<WdmChannel> MakeFibre(uint64_t rate, Ticks delay, uint32_t ituChannel, bool isDark);
    /// Write what the graph says of a port's link into its devices.
    void FollowGraph(uint32_t port);
    /// Write what a program has done to a port's link into the graph.
    void NotifyLinkChanged(EthernetPort& device) override;
    /// Write whether light can reach a port into the graph.
    void ReadReceiver(uint32_t port);

    Context m_context;            ///< The fabric's parts.
    NetworkGraph& m_graph;        ///< The fabric's.
    ObjectFactory m_portFactory;  ///< Makes ports.
    ObjectFactory m_fibreFactory; ///< Makes fibres.
    QueueRecorder m_queues;       ///< The queues over time.
    size_t m_links{0};            ///< How many are built.
    uint32_t m_ocses{0};          ///< How many are built.
    bool m_isWriting{false};      ///< Whether a change comes from here, and must not echo.
    std::vector<Ptr<EthernetDevice>> m_sharedDevices; ///< By host, for those with a switch.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FABRIC_PORTS_H
