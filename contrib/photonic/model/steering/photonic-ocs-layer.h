// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OCS_LAYER_H
#define PHOTONIC_OCS_LAYER_H

#include "photonic-steering-problem.h"

#include "ns3/photonic-data-plane.h"
#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-ocs-device.h"

#include <functional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * The OCSs of a packet fabric, the ports on either side of them, and the routes' view of them.
 */
class OcsLayer
{
  public:
    /// The site of a link that keeps nobody in touch: it is not needed for that, or not enough.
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
    };

    using Changes = std::vector<Change>; ///< Changes that leave every OCS a permutation.
    /// Recomputes the routes after the links of these ports have changed.
    using RouteUpdate = std::function<void(const IntList& senders)>;

    /// The fabric's parts, which have to outlive this.
    OcsLayer(Wiring& wiring, LinkRecorder& links, Ptr<Results> results, RouteUpdate update);

    /// Add an OCS whose fibres are attached, and whose input i reaches output i.
    void Add(Ptr<OcsDevice> device, const OcsLayout& layout, std::vector<Ends> ends);
    /// Say which traffic the fabric carries.
    void SetDataPlane(DataPlane* plane);
    /// @return the traffic
    DataPlane& GetDataPlane() const;

    /// @return the OCSs
    const std::vector<Ptr<OcsDevice>>& GetDevices() const;
    /// @return the setting of the OCSs
    const Circuits& GetCircuits() const;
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

    /// Go to a setting at once, before there is traffic.
    void Preset(const Circuits& wanted);
    /// Take circuits out of the routes. @return when they will be empty
    Time Withdraw(const Changes& changes);
    /// Switch the OCSs. The routes do not learn of it.
    void Switch(const Changes& changes);
    /// Put switched circuits into the routes.
    void Restore(const Changes& changes);

    /// Write the circuits that the traffic began with to circuits.csv, unless that is done.
    void RecordFirstCircuits();

  private:
    /// @return the output of the circuit that a change makes
    uint32_t GetOutput(const Change& change) const;
    /// Set the OCSs, with or without their dark time.
    void SetDevices(const Changes& changes, void (OcsDevice::*set)(const IntList&));
    /// Tell the switches that the links of these ports have changed.
    void UpdateRoutes(const Changes& changes);
    /// Add a row to circuits.csv.
    void Record(const Change& change, Time time);

    Wiring& m_wiring;                      ///< The fabric.
    LinkRecorder& m_links;                 ///< Its map.
    Ptr<Results> m_results;                ///< Where circuits are recorded.
    RouteUpdate m_update;                  ///< Recomputes the routes.
    DataPlane* m_plane{nullptr};           ///< The traffic.
    std::vector<Ptr<OcsDevice>> m_devices; ///< By OCS.
    std::vector<OcsLayout> m_layouts;      ///< By OCS.
    std::vector<std::vector<Ends>> m_ends; ///< By OCS, then by port.
    Circuits m_circuits;                   ///< The setting.
    std::vector<bool> m_isWithdrawn;       ///< By port of Wiring.
    bool m_isRecording{false};             ///< Whether RecordFirstCircuits has run.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OCS_LAYER_H
