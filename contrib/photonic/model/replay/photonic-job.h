// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_H
#define PHOTONIC_JOB_H

#include "photonic-messenger.h"
#include "photonic-pattern.h"

#include "ns3/photonic-collective.h"
#include "ns3/photonic-communicators.h"
#include "ns3/photonic-topology.h"

namespace ns3::photonic
{

namespace detail
{
class JobStream;
class JobWarnings;
} // namespace detail

/**
 * @ingroup photonic
 * A workload with its start, its scales and its place on the network. The attributes are the keys
 * of a scenario's [workload].
 */
class Job : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Run a workload of your own, in place of the trace or the pattern.
    void SetWorkload(std::shared_ptr<const Workload> workload);

    /**
     * Settle the jobs' sizes, and give each rank a host. Jobs get hosts of their own, unless their
     * placement files say otherwise.
     * @param jobs the jobs, whose order fixes their random streams
     * @param shape the network
     * @param results where warnings go
     * @throws InputError
     */
    static void Prepare(const std::vector<Ptr<Job>>& jobs,
                        const Topology::Shape& shape,
                        Results& results);

    /// @return the name given, or else that of the pattern, or "trace"
    std::string GetName() const;
    /// @return whether the workload is the pattern, after Prepare
    bool RunsPattern() const;
    /// @return the priority of its frames, unless that is left to the transport
    std::optional<uint8_t> GetPriority() const;
    /// @return the kind of transport that it asks for, or "auto" for the experiment's
    const std::string& GetTransport() const;
    /// @return when the ranks begin, or under a scheduler with a queue when the job is submitted
    Time GetStart() const;
    /// @return each rank's host, after Prepare
    const std::vector<uint32_t>& GetHosts() const;
    /// @return the workload before scaling, after Prepare
    const Workload& GetWorkload() const;
    /// @return the communicators, after Prepare
    const Communicators& GetCommunicators() const;
    /// @return what a message costs within a host
    LocalCost GetLocalCost() const;

    /// @return a rank's program with the scales applied, whose Next throws if they overflow
    std::unique_ptr<Program> Open(uint32_t rank) const;
    /// @return whether a send waits for its receive
    bool NeedsRendezvous(SendMode mode, uint64_t bytes) const;
    /// Work out a rank's view of a COLLECTIVE, and an empty plan's rounds, which refer to it.
    void PlanCollective(const Operation& operation,
                        uint32_t rank,
                        CollectiveCall& call,
                        RoundPlan& plan) const;

  private:
    friend class detail::JobStream;
    friend class detail::JobWarnings;

    /// Add the attributes that choose the collectives' algorithms.
    static TypeId AddAlgorithmAttributes(TypeId tid);
    /// Open the trace and the placement file. @return the number of ranks, if that is fixed
    std::optional<uint32_t> Load();
    /// Make the workload ready for so many ranks, with the random choices of a job of that number.
    void SetUp(uint32_t ranks, DataRate hostRate, uint32_t number);
    /// @return a loaded job's copy whose pattern, or else one with no messages, computes so long
    Ptr<Job> Copy(Time computation, bool keepsPattern) const;
    /// @return the hosts that so many ranks take, once the job is loaded
    uint32_t CountHosts(uint32_t ranks) const;
    /// Work out how the members of each communicator lie on servers.
    void FindServers(const Topology::Shape& shape);
    /// Give the workload's warnings, with the job's number if there are several.
    void PassOnWarnings(size_t job, size_t jobs, Results& results) const;
    /// Give the ranks hosts, of those that are free, unless a file has.
    void Place(const Topology::Shape& shape,
               std::vector<bool>& isTaken,
               uint32_t number,
               Results& results);

    std::string m_name;                                     ///< Or "".
    Time m_start;                                           ///< See GetStart.
    Ptr<Pattern> m_pattern;                                 ///< Unless there is a trace.
    std::string m_trace;                                    ///< A workload file, or "".
    std::optional<uint32_t> m_ranks;                        ///< As the user asks.
    std::string m_placement;                                ///< A rule or a file.
    uint32_t m_ranksPerHost;                                ///< For a rule.
    std::optional<uint32_t> m_fragmentSize;                 ///< For the fragmented rule.
    double m_computeScale;                                  ///< Multiplies computation.
    double m_sizeScale;                                     ///< Multiplies sizes.
    double m_timeScale;                                     ///< Multiplies the times of flows.
    uint64_t m_eagerLimit;                                  ///< The largest eager message.
    Time m_localDelay;                                      ///< See LocalCost.
    std::optional<DataRate> m_localRate;                    ///< See LocalCost.
    std::array<std::string, COLLECTIVE_KINDS> m_algorithms; ///< As the user asks.
    std::optional<uint8_t> m_priority;                      ///< See GetPriority.
    std::string m_transport;                                ///< See GetTransport.
    std::optional<uint32_t> m_ranksPerServer;               ///< As the user asks.
    double m_share;                                         ///< Its weight in a mix.
    std::optional<Time> m_timeEstimate;                     ///< What its user tells the scheduler.

    bool m_isPinned{false};                  ///< Whether a file gives the hosts.
    std::shared_ptr<const Workload> m_given; ///< See SetWorkload.
    std::shared_ptr<const Workload> m_fixed; ///< That, or the trace, or null for the pattern.
    std::vector<uint32_t> m_hosts;           ///< By rank.
    Communicators m_communicators;           ///< The workload's.
    std::vector<uint32_t> m_perServer;       ///< By communicator; see CollectiveCall.
    bool m_usesRendezvous{false};            ///< The workload's.
    /// By kind; null to go by size.
    std::array<Ptr<CollectiveAlgorithm>, COLLECTIVE_KINDS> m_chosen;
};

/// Run an action, adding to its InputError which job it concerns, if there are several.
void ConcerningJob(size_t job, size_t jobs, const std::function<void()>& action);

} // namespace ns3::photonic

#endif // PHOTONIC_JOB_H
