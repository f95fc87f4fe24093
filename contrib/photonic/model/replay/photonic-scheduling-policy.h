// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCHEDULING_POLICY_H
#define PHOTONIC_SCHEDULING_POLICY_H

#include "ns3/nstime.h"
#include "ns3/object.h"

#include <deque>
#include <map>

namespace ns3::photonic
{

/// What a scheduling policy knows of a job.
struct QueuedJob
{
    uint32_t number; ///< As in the results.
    uint32_t hosts;  ///< How many it needs.
    bool isPinned;   ///< Whether a placement file names them.
    Time submit;     ///< When it was submitted.
    Time start;      ///< When it started, if it runs.
    Time shortest;   ///< It is not expected to end sooner than this after its start.
    Time longest;    ///< Nor later than this. Nothing ends a job that takes longer.
};

/// The machine, as a scheduling policy sees it.
class JobQueue
{
  public:
    virtual ~JobQueue() = default;

    /// @return the jobs that wait, in the order of their submission
    virtual const std::deque<QueuedJob>& GetWaiting() const = 0;
    /// @return the jobs that run, by number
    virtual const std::map<uint32_t, QueuedJob>& GetRunning() const = 0;
    /// @return how many hosts run no job
    virtual uint32_t CountFreeHosts() const = 0;
    /// Start the job at a place in the queue, which it leaves. @return false if it has no room
    virtual bool TryStart(size_t place) = 0;
};

/**
 * @ingroup photonic
 * Decides which of the waiting jobs start. A subclass that has a name from PHOTONIC_REGISTER
 * becomes a value of the JobScheduler's Policy.
 */
class SchedulingPolicy : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Start jobs. This is called whenever some were submitted or have ended.
    virtual void Schedule(JobQueue& queue) = 0;
    /// @return whether jobs wait for hosts; if not, all get theirs before the run, and keep them
    virtual bool Queues() const;
    /// @return whether it looks at how long jobs are expected to take
    virtual bool UsesEstimates() const;
};

} // namespace ns3::photonic

#endif // PHOTONIC_SCHEDULING_POLICY_H
