// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OCS_LAYER_H
#define PHOTONIC_OCS_LAYER_H

#include "photonic-steering-problem.h"

#include "ns3/photonic-data-plane.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-network-graph.h"
#include "ns3/photonic-ocs-device.h"

#include <functional>
#include <map>
#include <memory>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Moves the circuits of a packet fabric: in its OCSs, in its graph, and so in its routes.
 */
class OcsLayer
{
  public:
    /// The site of a link that no ToR or group depends on to stay connected.
    static constexpr uint32_t NO_SITE = UINT32_MAX;

    /// The ports of Wiring at one port of an OCS.
    struct Ends
    {
        uint32_t sender;   ///< At the input.
        uint32_t receiver; ///< At the output.
        uint32_t site;     ///< The ToR or group that is cut off if all its links are down.
    };

    /// A circuit that is to change.
    struct Change
    {
        uint32_t ocs;   ///< Its OCS.
        uint32_t input; ///< Its input.
        uint32_t pod;   ///< The pod that it is to reach.
        /// Its new output. That of a simplex OCS may be left out, as it follows from the pod.
        std::optional<uint32_t> output{};
    };

    using Changes = std::vector<Change>; ///< Changes that leave every OCS a permutation.
    /// Recomputes the routes after the links of these ports have changed.
    using RouteUpdate = std::function<void(const IntList& senders)>;

    /// For a fabric with a graph, which has to outlive this.
    OcsLayer(NetworkGraph& graph, Ptr<Results> results, RouteUpdate update);
    /// For a fabric that was wired by hand. Its parts have to outlive this.
    OcsLayer(Wiring& wiring, LinkRecorder& links, Ptr<Results> results, RouteUpdate update);

    /// Add the graph's next OCS. A device without ports gives its switching time and no more.
    void Add(Ptr<OcsDevice> device, const OcsLayout& layout);
    /// Add an OCS of a wiring. Its fibres are attached, and its input i reaches output i.
    void Add(Ptr<OcsDevice> device, const OcsLayout& layout, std::vector<Ends> ends);
    /// Say which traffic the fabric carries.
    void SetDataPlane(DataPlane* plane);
    /// @return the traffic
    DataPlane& GetDataPlane() const;

    /// @return the OCSs
    const std::vector<Ptr<OcsDevice>>& GetDevices() const;
    /// @return the graph
    NetworkGraph& GetGraph() const;
    /// @return the setting of the OCSs, including the circuits that are still dark
    const Circuits& GetCircuits() const;
    /// @return the output of each input of an OCS, likewise
    IntList GetOutputs(uint32_t ocs) const;
    /// @return the pod that a port of an OCS belongs to
    uint32_t GetPodOf(uint32_t ocs, uint32_t port) const;
    /// @return whether routes may use a port's link
    bool IsInService(uint32_t port) const;

    /**
     * @param wanted a setting
     * @param stageSize the most OCSs that switch at once. With a limit, no stage takes the last
     * link from a site that has several.
     * @return the changes that lead there, in stages
     */
    std::vector<Changes> Plan(const Circuits& wanted, std::optional<uint32_t> stageSize) const;
    /// @return the nodes at the two ends of the circuit that a change makes
    std::pair<uint32_t, uint32_t> GetNodes(const Change& change) const;
    /// @return the ports at those ends
    std::pair<uint32_t, uint32_t> GetPorts(const Change& change) const;

    /// Go to a setting at once, before there is traffic.
    void Preset(const Circuits& wanted);
    /// Make circuits at once, with no dark time.
    void SetAtOnce(const Changes& changes);
    /// Take circuits out of the routes. @return when they will be empty
    Time Withdraw(const Changes& changes);
    /// Start no more frames on circuits, which stay in the routes. @return when they will be empty
    Time Hold(const Changes& changes);
    /// Switch the OCSs. The routes do not learn of it.
    void Switch(const Changes& changes);
    /// Put switched circuits into the routes.
    void Restore(const Changes& changes);

    /// Write the circuits that the traffic began with to circuits.csv, unless that is done.
    void RecordFirstCircuits();
    /// Write no more circuits to that table.
    void StopRecording();

  private:
    /// @return the changes that lead to a setting, in the smallest groups that can go alone
    std::vector<Changes> FindGroups(const Circuits& wanted) const;
    /// @return the output of the circuit that a change makes
    uint32_t GetOutput(const Change& change) const;
    /// Set the OCSs, with or without their dark time.
    void SetDevices(const Changes& changes, void (OcsDevice::*set)(const IntList&));
    /// Tell the switches that the links of these ports have changed.
    void UpdateRoutes(const Changes& changes);
    /// Add a row to circuits.csv.
    void Record(const Change& change, Time time);

    Wiring* m_wiring{nullptr};                ///< If the fabric was wired by hand.
    std::unique_ptr<NetworkGraph> m_ownGraph; ///< The OCSs of that wiring.
    NetworkGraph& m_graph;                    ///< Says where each circuit ends.
    Ptr<Results> m_results;                   ///< Where circuits are recorded.
    RouteUpdate m_update;                     ///< Recomputes the routes.
    DataPlane* m_plane{nullptr};              ///< The traffic.
    std::vector<Ptr<OcsDevice>> m_devices;    ///< By OCS.
    std::vector<OcsLayout> m_layouts;         ///< By OCS.
    IntList m_outputAt;                       ///< By port of the graph: the output that it is at.
    std::map<uint32_t, uint32_t> m_moving;    ///< By sender: the new output of a dark circuit.
    mutable Circuits m_circuits;              ///< What GetCircuits last read from the graph.
    bool m_hasRecordedFirst{false};           ///< Whether RecordFirstCircuits has run.
    bool m_isRecording{false};                ///< Whether new circuits are recorded.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OCS_LAYER_H
