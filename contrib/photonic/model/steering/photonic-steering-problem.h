// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_STEERING_PROBLEM_H
#define PHOTONIC_STEERING_PROBLEM_H

#include "ns3/photonic-attributes.h"

#include <string>
#include <vector>

namespace ns3::photonic
{

/// A square table with a row for each pod that sends. In a dragonfly, the groups are the pods.
using PodMatrix = std::vector<std::vector<double>>;

/// For each OCS, the pod that each of its ports reaches.
using Circuits = IntTable;

/**
 * What one OCS is wired to. It has the same number of ports, its slots, in each pod that it
 * serves; port `p * slots + s` is slot s of its pod number p. Each slot is a matching of its own.
 *
 * A duplex OCS has one slot, and `pods` lists the pod of each port, in any order and with repeats.
 * As many of its ports must lead from a to b as from b to a. A port that names its own pod is idle.
 */
struct OcsLayout
{
    IntList pods; ///< The pods that it serves, which are consecutive.
    IntList tors; ///< For each slot, the index within its pod of the ToR that sends into it.
    bool isDuplex{false};  ///< Whether each circuit carries both directions.
    IntList outputs{};     ///< If it is duplex, the port that each port reaches at present.
    IntList deadInputs{};  ///< The ports into which a failure lets nothing be sent, ascending.
    IntList deadOutputs{}; ///< Those from which it lets nothing be received, ascending.

    /// @return the ports that it has in each pod
    uint32_t GetSlots() const;
    /// @return the pod that a port belongs to
    uint32_t GetPodOf(uint32_t port) const;
    /// @return the setting in which each port of pods[p] reaches pods[(p + shift) mod size]
    IntList GetShifted(uint32_t shift) const;
    /// @return the output of each input in a setting. Duplex circuits stay where they can.
    IntList FindOutputs(const IntList& targets) const;
    /// @return whether no failure lies on the way from an input to an output
    bool Works(uint32_t input, uint32_t output) const;
};

/// All that a policy knows.
struct SteeringProblem
{
    uint32_t pods{0};                ///< The number of pods.
    std::vector<OcsLayout> switches; ///< The OCSs, those of one ToR index together.
    Circuits current;                ///< Their present setting.
    /// Bytes between pods. The diagonal holds what needs a circuit within a pod: the traffic
    /// between its ToRs in a fat tree, and nothing in a dragonfly.
    PodMatrix demand;
    std::vector<PodMatrix> demandByTor; ///< The same, split by the index of the ToR that sends.
    PodMatrix staticLinks;              ///< Links between pods that cross no OCS.
    /// Whether a core joins all pods whatever the circuits. If not, the links have to.
    bool hasCore{true};
    bool isLive{false}; ///< Whether traffic is flowing, so that a change costs an outage.
    /// In a network of any shape, the nodes of the graph that make up each pod.
    IntTable nodes{};
    /// For each pod, the lowest that it reaches without circuits. If empty, staticLinks tell.
    IntList fixedIslands{};
    bool mayPart{false}; ///< Whether pods may be left apart, since no setting joins them all.

    /// @return a matrix of zeros
    PodMatrix MakeMatrix() const;
    /// @return the working links between pods, the static ones included, under a setting
    PodMatrix CountLinks(const Circuits& circuits) const;
    /// @return for each pod, the lowest pod that links join it to
    IntList FindIslands(const Circuits& circuits) const;

    /// @throws InputError, naming the key, unless each slot of each OCS is a perfect matching
    void CheckMatchings(const Circuits& circuits, const std::string& key) const;
    /// @throws InputError, naming the key, if the setting leaves a pod out of reach
    void CheckConnected(const Circuits& circuits, const std::string& key) const;
    /**
     * Swap the circuits that matter least until every pod is within reach, or no swap helps.
     * @return the swaps
     */
    uint32_t Reconnect(Circuits& circuits) const;
};

/**
 * Wire the uplinks of a fat tree to OCSs. With a radix below the pod count, consecutive pods
 * form groups of that size. With a multiple of it, an OCS takes several uplinks of each pod.
 * @param pods the number of pods
 * @param radix the most ports of an OCS
 * @param uplinks those of each pod
 * @param uplinksPerTor those of each ToR
 * @return the OCSs, by uplink and then by group
 */
std::vector<OcsLayout> LayOutUplinks(uint32_t pods,
                                     uint32_t radix,
                                     uint32_t uplinks,
                                     uint32_t uplinksPerTor);

} // namespace ns3::photonic

#endif // PHOTONIC_STEERING_PROBLEM_H
