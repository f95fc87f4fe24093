// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MAX_MIN_H
#define PHOTONIC_MAX_MIN_H

#include <cstdint>
#include <limits>
#include <queue>
#include <span>
#include <vector>

namespace ns3::photonic
{

/**
 * Keeps the rates of flows max-min fair as flows come and go.
 *
 * Rates are max-min fair when every flow has a bottleneck: a full resource on which no flow is
 * faster. They are found by raising all rates together and fixing the flows of each resource as it
 * fills. After a change, only the flows whose bottleneck is in doubt take part. The others keep
 * their rates until the rising ones crowd them out, or their bottleneck turns out not to be full.
 */
class MaxMinSolver
{
  public:
    /// Rates that differ by less than this share count as equal.
    static constexpr double TOLERANCE = 1e-9;

    /// What a flow takes of a resource.
    struct Use
    {
        uint32_t resource; ///< From AddResource.
        double weight;     ///< The share of it that each unit of rate takes.
    };

    /// @return the number of a new resource, counted from 0
    uint32_t AddResource();
    /// @return the number of a new resource that has the flows and weights of another
    uint32_t CopyResource(uint32_t original);

    /// Add a flow under a small number that is not in use. It needs at least one resource.
    void Add(uint32_t flow, std::span<const Use> uses);
    /// Remove a flow that has been given a rate.
    void Remove(uint32_t flow);

    /// Make the rates fair. @return the flows whose rate has changed, valid until the next call
    const std::vector<uint32_t>& Solve();

    /// @return a flow's rate, as of the last Solve
    double GetRate(uint32_t flow) const
    {
        return m_flows[flow].rate;
    }

    /// @return the share of a resource that its flows take
    double GetLoad(uint32_t resource) const
    {
        return m_resources[resource].load;
    }

  private:
    static constexpr double NEVER = std::numeric_limits<double>::infinity();

    /// A use, as its flow or its resource lists it.
    struct Entry
    {
        uint32_t other; ///< The resource or the flow.
        uint32_t place; ///< Where that one lists it.
        double weight;  ///< See Use.
    };

    struct Flow
    {
        std::vector<Entry> uses;
        double rate{0};         ///< While it rises, its old one.
        uint64_t lastSolve{0};  ///< The last in which it rose.
        uint32_t bottleneck{0}; ///< The resource that fixed its rate.
        bool isRising{false};
    };

    struct Resource
    {
        std::vector<Entry> users;
        double load{0};         ///< The share that the flows take which are not rising.
        double risingWeight{0}; ///< Of the others.
        double level{NEVER};    ///< The rate of the flows whose bottleneck it is.
        double queuedAt{NEVER}; ///< Its valid entry in m_queue.
        uint32_t rising{0};     ///< The users that are rising.
        bool isInDoubt{false};  ///< Whether it may not be full any more at its level.
        bool isTouched{false};  ///< Whether it is in m_touched.

        /// @return the rate at which the rising flows fill it, if the others keep theirs
        double GetFillingRate() const;
        /// @return the rate at which it has to be looked at
        double GetDueRate() const;
    };

    /// Note that a resource's users have changed.
    void Touch(uint32_t resource);
    /// Queue a resource, unless it is queued early enough.
    void Enqueue(uint32_t resource);
    /// Let a flow's rate rise with the others.
    void Release(uint32_t flow);
    /// Fix a rising flow at its bottleneck's level.
    void Fix(uint32_t flow, uint32_t bottleneck);
    /// The rising flows fill a resource: slow down the faster users, or if there is none, fix them.
    void HandleFull(uint32_t resource);
    /// The rates have reached a resource's old level without filling it: release its flows.
    void HandleDoubt(uint32_t resource);

    using Due = std::pair<double, uint32_t>; ///< A rate and a resource.

    std::vector<Flow> m_flows;
    std::vector<Resource> m_resources;
    std::vector<uint32_t> m_added;   ///< Flows that have no rate yet.
    std::vector<uint32_t> m_touched; ///< Resources that are to be queued.
    std::vector<uint32_t> m_changed; ///< What Solve returns.
    std::priority_queue<Due, std::vector<Due>, std::greater<>> m_queue;
    uint64_t m_solves{0};
};

} // namespace ns3::photonic

#endif // PHOTONIC_MAX_MIN_H
