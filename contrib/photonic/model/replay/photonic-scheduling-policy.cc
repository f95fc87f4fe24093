// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-scheduling-policy.h"

#include "ns3/photonic-components.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(SchedulingPolicy);

TypeId
SchedulingPolicy::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::SchedulingPolicy").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

bool
SchedulingPolicy::Queues() const
{
    return true;
}

bool
SchedulingPolicy::UsesEstimates() const
{
    return Queues();
}

/// Has no queue.
class StaticScheduling : public SchedulingPolicy
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<StaticScheduling, SchedulingPolicy>("StaticScheduling");
        return tid;
    }

    void Schedule(JobQueue&) override
    {
    }

    bool Queues() const override
    {
        return false;
    }
};

PHOTONIC_REGISTER(StaticScheduling,
                  "static",
                  "Every job has its hosts for the whole run, and begins at its start.");

/// First come, first served.
class FcfsScheduling : public SchedulingPolicy
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<FcfsScheduling, SchedulingPolicy>("FcfsScheduling");
        return tid;
    }

    void Schedule(JobQueue& queue) override
    {
        while (!queue.GetWaiting().empty() && queue.TryStart(0))
        {
        }
    }

    bool UsesEstimates() const override
    {
        return false;
    }
};

PHOTONIC_REGISTER(FcfsScheduling,
                  "fcfs",
                  "Jobs start in the order of their submission, as hosts become free.");

/// EASY backfilling: the first waiting job has a reservation, round which later ones may start.
class EasyScheduling : public FcfsScheduling
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<EasyScheduling, FcfsScheduling>("EasyScheduling");
        return tid;
    }

    void Schedule(JobQueue& queue) override
    {
        FcfsScheduling::Schedule(queue);
        const auto& waiting = queue.GetWaiting();
        // A count of hosts says nothing of when particular ones are free.
        if (waiting.empty() || waiting.front().isPinned)
        {
            return;
        }
        auto [wait, spare] = Reserve(queue);
        for (size_t place = 1; place < waiting.size() && queue.CountFreeHosts() > 0;)
        {
            const auto job = waiting[place];
            const auto heldThen = job.longest > wait ? job.hosts : 0;
            if (heldThen <= spare && queue.TryStart(place))
            {
                spare -= heldThen;
            }
            else
            {
                ++place;
            }
        }
    }

    bool UsesEstimates() const override
    {
        return true;
    }

  private:
    /// @return how long the first job is expected to wait, and the hosts that it will leave free
    static std::pair<Time, uint32_t> Reserve(const JobQueue& queue)
    {
        std::vector<std::pair<Time, uint32_t>> ends;
        for (const auto& [number, job] : queue.GetRunning())
        {
            ends.emplace_back(Max(job.start + job.shortest - Now(), Time()), job.hosts);
        }
        std::ranges::sort(ends);
        const auto needed = queue.GetWaiting().front().hosts;
        auto free = queue.CountFreeHosts();
        Time wait;
        for (auto end = ends.begin(); free < needed; ++end)
        {
            wait = end->first;
            free += end->second;
        }
        return {wait, free - needed};
    }
};

PHOTONIC_REGISTER(EasyScheduling,
                  "easy",
                  "As fcfs, but later jobs may start first if by their estimates that does not "
                  "delay the first that waits.");

} // namespace ns3::photonic
