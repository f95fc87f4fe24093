// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BUNDLES_H
#define PHOTONIC_BUNDLES_H

#include "photonic-max-min.h"

#include "ns3/photonic-link-recorder.h"
#include "ns3/photonic-network-graph.h"

#include <unordered_map>

namespace ns3::photonic
{

/**
 * The links that flows are spread over, as resources of a solver.
 *
 * A bundle is the links of one step of a flow's way, each with the share of the flow that it
 * carries. In a large tree that can be thousands of links, but links that all bundles load alike
 * are full at the same time, so they are one resource. A resource is split when a new bundle
 * loads its links unequally.
 */
class Bundles
{
  public:
    /// Links by their ports of the graph, none twice, and their shares.
    using Shares = std::vector<std::pair<uint32_t, double>>;

    struct Bundle
    {
        Shares links;
        Shares layers;                       ///< The same, summed by the recorder's layers.
        std::vector<MaxMinSolver::Use> uses; ///< For rates in bytes per tick.
        double share{0};                     ///< Of all its links; less than 1 if some ways end.
        double delay{0};                     ///< Of the links, in ticks and weighted by share.
        double ticksPerByte{0};              ///< Likewise.
        double squares{0};                   ///< The sum of its shares' squares.
        double bytes{0};                     ///< That flows have sent through it.
    };

    /// All three have to outlive this, and the graph's rates must not change.
    Bundles(const NetworkGraph& graph, const LinkRecorder& recorder, MaxMinSolver& solver);

    /// @return the number of the bundle of these links, which is made if need be
    uint32_t Find(const Shares& links);
    /// @return the number of the bundle in which one port's link carries all
    uint32_t Find(uint32_t port);

    /// @return a bundle
    Bundle& operator[](uint32_t number)
    {
        return m_bundles[number];
    }

    /**
     * Packets that are sprayed at random load the links of a bundle evenly only on average, and a
     * flow ends when the longest of their queues has passed. While the links have room, that queue
     * is the stationary one. When they are full, it grows as a random walk does.
     * @param number a bundle
     * @param packet the bytes of a packet
     * @param duration how long a flow has run, in ticks
     * @return the ticks that its last packet is expected to wait there, at the present loads
     */
    double EstimateSprayDelay(uint32_t number, double packet, double duration) const;

    /// @return the links of all bundles together, as a measure of memory
    size_t GetSize() const;
    /// Move the bundles' bytes into a total for each port.
    void TakeBytes(std::vector<double>& bytesOfPort);

  private:
    static constexpr uint32_t NONE = UINT32_MAX;

    /// Links that all bundles load alike.
    struct Resource
    {
        uint32_t links{0};
        Shares bundles; ///< Those that load it, with their weights.
    };

    /// @return the number of a new bundle
    uint32_t Add(const Shares& links);
    /// @return a resource for so many links of another, or of NONE, which stay behind in no other
    uint32_t SplitOff(uint32_t resource, uint32_t links);

    const NetworkGraph& m_graph;
    const LinkRecorder& m_recorder;
    MaxMinSolver& m_solver;
    std::vector<Bundle> m_bundles;
    std::vector<Resource> m_resources;                   ///< Numbered as the solver's.
    std::vector<uint32_t> m_resourceOf;                  ///< By port, or NONE.
    std::vector<uint32_t> m_aloneIn;                     ///< By port: its own bundle, or NONE.
    std::unordered_multimap<size_t, uint32_t> m_byLinks; ///< The other bundles, by a hash.
    size_t m_size{0};
};

} // namespace ns3::photonic

#endif // PHOTONIC_BUNDLES_H
