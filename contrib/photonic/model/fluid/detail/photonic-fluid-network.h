// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FLUID_NETWORK_H
#define PHOTONIC_FLUID_NETWORK_H

#include "photonic-fluid-paths.h"

#include "ns3/event-id.h"
#include "ns3/photonic-carrier.h"
#include "ns3/photonic-demand.h"
#include "ns3/photonic-slots.h"

#include <memory>

namespace ns3::photonic
{

/**
 * The fluid transport's engine. A transfer flows at its max-min fair rate until its bytes are
 * sent, and arrives its path's latency later. All that happens at one instant is solved together.
 */
class FluidNetwork : public Carrier, public DataPlane
{
  public:
    struct Settings
    {
        Framing framing;    ///< Headers take their share of a link, and switches store a packet.
        Time overhead;      ///< Added to each transfer's latency.
        bool splits;        ///< Whether a flow is spread over all ways, or takes one.
        bool hasSprayDelay; ///< Whether the queues of random spraying add to its latency.
        DemandMeter* meter; ///< Counts the traffic; may be null.
    };

    /// Become the traffic of a fabric, which has to outlive this.
    FluidNetwork(PacketFabric& fabric, const Settings& settings);

    /// Add what the links have carried so far to the fabric's records.
    void Record();

    void Carry(const Transfer& transfer) override;

    OutageMode Prepare(OutageMode mode, OutageObserver& observer) override;
    Time Drain(uint32_t port) override;
    Time Hold(uint32_t port) override;
    void Interrupt(uint32_t port, uint32_t newPeer) override;
    void Resume(uint32_t port) override;
    void ReleaseHeld() override;

  private:
    static constexpr Ticks NEVER = INT64_MAX;

    /// A transfer that is being sent. Bytes are those on the wire, and rates are per tick.
    struct Flow
    {
        double rate{0};         ///< 0 while it is stopped.
        double left{0};         ///< Its bytes to send, as of `since`.
        double payloadShare{0}; ///< Of its bytes.
        Ticks since{0};         ///< When its rate last changed, or its bytes were last counted.
        Ticks end{NEVER};       ///< When it will be sent at this rate.
        FluidPath path;         ///< Without bundles while it is stopped.
        double leftAtEntry{0};  ///< Its bytes to send when its path's were last counted.
        double size{0};         ///< Its bytes in all; 0 in a free slot.
        double byteHops{0};     ///< The sum of bytes times switches, over its earlier paths.
        Ticks start{0};         ///< When it was asked for.
        Ticks stoppedAt{NEVER}; ///< While it is stopped.
        uint32_t hash{0};       ///< What switches choose its way by.
        Transfer transfer{};
    };

    /// What holds until a route or a link changes.
    struct Routes
    {
        Routes(PacketFabric& fabric, const std::vector<bool>& isDark, bool splits);

        MaxMinSolver solver;
        Bundles bundles;
        FluidPaths paths;
    };

    using End = std::pair<Ticks, uint32_t>; ///< A flow's end, and its slot.

    /// Have Update called at a time, unless it will be earlier.
    void ScheduleUpdate(Ticks time);
    /// Route every flow afresh, at the end of this instant.
    void Invalidate();
    /// Handle all that has happened at this instant.
    void Update();
    /// Count what all flows together have sent since the last time.
    void Advance();
    /// End the flows that are sent by now.
    void FinishFlows();
    /// @return the time from a flow's last byte being sent until it arrives
    Time GetLatency(const Flow& flow) const;
    /// Take a flow out of the network, and tell the listener now and after its latency.
    void Finish(uint32_t slot, Time latency);
    /// Start again from the present routes and links.
    void Reroute();
    /// Give a flow a path and its place in the solver, or else stop it.
    void Route(uint32_t slot);
    /// If a flow is stopped, tell the controller's log since when.
    void ReportStall(const Flow& flow) const;
    /// Let a flow go on at another rate.
    void SetRate(uint32_t slot, double rate);
    /// Bring a flow's bytes up to date.
    void Settle(Flow& flow);
    /// Do so, and charge them to its path.
    void ChargePath(Flow& flow);
    /// @return when the next flow ends, or progress has to be reported
    Ticks GetNextUpdate();

    /// Call a function with the slot of each flow.
    template <typename Visit>
    void ForEachFlow(Visit visit)
    {
        for (uint32_t slot = 0; slot < m_flows.GetCount(); ++slot)
        {
            if (m_flows[slot].size > 0)
            {
                visit(slot);
            }
        }
    }

    PacketFabric& m_fabric;
    Settings m_settings;
    OutageObserver* m_observer{nullptr}; ///< Hears of stopped flows.
    std::vector<bool> m_isDark;          ///< By port: whether a reconfiguration stops its link.
    std::unique_ptr<Routes> m_routes;
    bool m_isStale{true};  ///< Whether those have to be made again.
    size_t m_sizeLimit{0}; ///< Beyond this they are, to forget the ways that are out of use.
    Slots<Flow> m_flows;
    std::vector<uint32_t> m_new;           ///< The flows that have not been routed.
    std::vector<End> m_ends;               ///< A heap, in which a flow may have outdated entries.
    std::vector<MaxMinSolver::Use> m_uses; ///< Of the flow that is being routed.
    uint32_t m_flowing{0};                 ///< The flows that have a rate.
    Ticks m_now{0};                        ///< Of the last Advance.
    Ticks m_nextUpdate{NEVER};
    EventId m_update;
    uint64_t m_listedFlows{0};         ///< The transfers so far that are flows of their own.
    double m_payloadRate{0};           ///< Of all flows.
    double m_progress{0};              ///< The payload that is sent but not reported.
    uint64_t m_unreported{0};          ///< The payload that is not reported, sent or not.
    std::vector<double> m_layerRates;  ///< By the recorder's layer.
    std::vector<double> m_bytesOfPort; ///< Carried on earlier routes, and not recorded.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FLUID_NETWORK_H
