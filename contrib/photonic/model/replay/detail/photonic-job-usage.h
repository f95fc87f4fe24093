// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_USAGE_H
#define PHOTONIC_JOB_USAGE_H

#include "ns3/photonic-job.h"
#include "ns3/photonic-json.h"

namespace ns3::photonic::detail
{

/// Where a job's time and bytes go: by the names of its communicators, and by kind of collective.
class JobUsage
{
  public:
    explicit JobUsage(const Job& job);

    /// @return whether the workload names its communicators, so that its time is broken down
    bool HasGroups() const;
    /// A rank has sent a message.
    void AddBytes(uint32_t communicator, uint64_t bytes);
    /// A rank has done nothing but wait for the communicator's messages.
    void AddWait(uint32_t communicator, Ticks time);
    /// A rank has been through a collective.
    void AddCollective(const CollectiveCall& call, Ticks time);

    /**
     * @param entry the job's in the summary
     * @param ranks their number
     * @param computing the seconds that they computed, in all
     * @param duration the job's, in seconds
     */
    void Report(Json& entry, double ranks, double computing, double duration) const;

  private:
    /// Sums over all ranks.
    struct Sum
    {
        double bytes{0}; ///< Sent.
        double ticks{0}; ///< Taken.
    };

    std::map<std::string, Sum> m_groups;               ///< By name.
    std::vector<Sum*> m_groupOf;                       ///< By communicator; empty without names.
    std::array<Sum, COLLECTIVE_KINDS> m_collectives{}; ///< With the bytes of bus bandwidth.
};

} // namespace ns3::photonic::detail

#endif // PHOTONIC_JOB_USAGE_H
