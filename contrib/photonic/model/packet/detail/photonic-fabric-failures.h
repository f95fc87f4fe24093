// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FABRIC_FAILURES_H
#define PHOTONIC_FABRIC_FAILURES_H

#include "../../graph/detail/photonic-reach.h"

#include "ns3/photonic-packet-fabric.h"

namespace ns3::photonic
{

/// Darkens a fabric's fibres as its failures say, and has its routes learn of that later.
class FabricFailures
{
  public:
    /**
     * @param fabric the network, which has to outlive this
     * @param failures what fails when
     * @param rerouteTime how long routes take to learn of a failure or a repair
     * @param results where the events go
     * @param reroute called when they have
     */
    FabricFailures(PacketFabric& fabric,
                   const std::vector<Ptr<Failure>>& failures,
                   Time rerouteTime,
                   Ptr<Results> results,
                   std::function<void()> reroute);

    /// @return whether routes have yet to learn of some failure or repair
    bool HasMore() const;
    /// At the end of the run, warn of the failures that it did not last until.
    void WarnOfLateOnes() const;
    /// As PacketFabric::ExplainCut.
    std::string ExplainCut(uint32_t source, uint32_t destination, bool circuitsMove);

  private:
    /// A failure, with its fibres.
    struct Entry
    {
        Ptr<Failure> failure;      ///< What the user asked for.
        LinkChoice::Chosen fibres; ///< What that is in the graph.
    };

    /// A failure begins (+1) or ends (-1).
    void Happen(size_t entry, int change);
    /// The routes learn of that.
    void Learn(size_t entry, int change);
    /// Count a failure on some ports, which may have others. Call a function for those that change.
    void Count(const std::vector<uint32_t>& ports,
               NetworkGraph::Condition condition,
               int change,
               const std::function<void(uint32_t, NetworkGraph::Condition, bool)>& apply);

    PacketFabric& m_fabric;                               ///< The network.
    std::vector<Entry> m_entries;                         ///< The failures.
    Time m_rerouteTime;                                   ///< Until routes learn of a change.
    Ptr<Results> m_results;                               ///< Where the events go.
    std::function<void()> m_reroute;                      ///< Called when they have.
    std::map<std::pair<uint32_t, uint8_t>, int> m_counts; ///< Failures, by port and condition.
    std::vector<uint8_t> m_lost;   ///< By port, the conditions that hold for good.
    std::vector<size_t> m_lasting; ///< The entries that caused them.
    std::optional<Reach> m_reach;  ///< Without those fibres, once asked for.
    bool m_circuitsMove{false};    ///< What that assumes.
    size_t m_unlearnt{0};          ///< The failures and repairs that routes have yet to learn of.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FABRIC_FAILURES_H
