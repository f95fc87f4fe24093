// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-scheduler.h"

#include "photonic-event-queue.h"

#include "ns3/abort.h"
#include "ns3/global-value.h"
#include "ns3/simulator-impl.h"
#include "ns3/simulator.h"
#include "ns3/string.h"

#include <algorithm>
#include <limits>

namespace ns3::photonic
{

namespace
{

/// See UseFastScheduler.
class FastSimulatorImpl final : public SimulatorImpl
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::photonic::FastSimulatorImpl")
                                .SetParent<SimulatorImpl>()
                                .SetGroupName("Photonic")
                                .AddConstructor<FastSimulatorImpl>();
        return tid;
    }

    void Run() override
    {
        m_isStopped = false;
        while (!IsFinished())
        {
            const auto event = m_queue.RemoveNext();
            if (m_cancelled > 0 && event.impl->IsCancelled())
            {
                --m_cancelled;
            }
            else
            {
                m_current = event.key;
                ++m_eventCount;
                event.impl->Invoke();
            }
            event.impl->Unref();
        }
        if (m_queue.GetSize() == 0)
        {
            m_queue.Rewind(m_current.m_ts);
        }
    }

    bool IsFinished() const override
    {
        return m_isStopped || m_queue.GetSize() == 0;
    }

    void Stop() override
    {
        m_isStopped = true;
    }

    EventId Stop(const Time& delay) override
    {
        return Simulator::Schedule(delay, [this] { Stop(); });
    }

    EventId Schedule(const Time& delay, EventImpl* event) override
    {
        const auto key = Insert(m_current.m_context, delay.GetTimeStep(), event);
        return {event, key.m_ts, key.m_context, key.m_uid};
    }

    void ScheduleWithContext(uint32_t context, const Time& delay, EventImpl* event) override
    {
        Insert(context, delay.GetTimeStep(), event);
    }

    EventId ScheduleNow(EventImpl* event) override
    {
        const auto key = Insert(m_current.m_context, 0, event);
        return {event, key.m_ts, key.m_context, key.m_uid};
    }

    EventId ScheduleDestroy(EventImpl* event) override
    {
        return m_atDestroy.emplace_back(Ptr<EventImpl>(event, false),
                                        m_current.m_ts,
                                        Simulator::NO_CONTEXT,
                                        EventId::UID::DESTROY);
    }

    void Destroy() override
    {
        while (!m_atDestroy.empty())
        {
            const auto event = m_atDestroy.front();
            m_atDestroy.pop_front();
            event.PeekEventImpl()->Invoke();
        }
    }

    void Remove(const EventId& id) override
    {
        Cancel(id);
    }

    void Cancel(const EventId& id) override
    {
        if (!IsExpired(id))
        {
            id.PeekEventImpl()->Cancel();
            m_cancelled += id.GetUid() != EventId::UID::DESTROY;
        }
    }

    bool IsExpired(const EventId& id) const override
    {
        auto* const event = id.PeekEventImpl();
        if (!event || event->IsCancelled())
        {
            return true;
        }
        const uint32_t uid = id.GetUid();
        if (uid == EventId::UID::DESTROY)
        {
            return std::ranges::find(m_atDestroy, id) == m_atDestroy.end();
        }
        // A long run wraps the 32-bit identifiers.
        const uint64_t time = id.GetTs();
        return time < m_current.m_ts ||
               (time == m_current.m_ts && static_cast<int32_t>(uid - m_current.m_uid) <= 0);
    }

    Time Now() const override
    {
        return TimeStep(m_current.m_ts);
    }

    Time GetDelayLeft(const EventId& id) const override
    {
        return TimeStep(IsExpired(id) ? 0 : id.GetTs() - m_current.m_ts);
    }

    Time GetMaximumSimulationTime() const override
    {
        return TimeStep(std::numeric_limits<int64_t>::max());
    }

    /// Every scheduler gives the same order, so the choice is ignored.
    void SetScheduler(ObjectFactory) override
    {
    }

    uint32_t GetSystemId() const override
    {
        return 0;
    }

    uint32_t GetContext() const override
    {
        return m_current.m_context;
    }

    uint64_t GetEventCount() const override
    {
        return m_eventCount;
    }

  private:
    void DoDispose() override
    {
        while (m_queue.GetSize() > 0)
        {
            m_queue.RemoveNext().impl->Unref();
        }
        SimulatorImpl::DoDispose();
    }

    Scheduler::EventKey Insert(uint32_t context, int64_t delay, EventImpl* event)
    {
        NS_ABORT_MSG_IF(delay < 0, "An event was scheduled in the past");
        if (m_cancelled >= FEWEST_TO_SWEEP && 2 * m_cancelled > m_queue.GetSize())
        {
            Sweep();
        }
        m_lastUid = std::max<uint32_t>(m_lastUid + 1, EventId::UID::VALID);
        const Scheduler::EventKey key{m_current.m_ts + delay, m_lastUid, context};
        m_queue.Insert({event, key});
        return key;
    }

    void Sweep()
    {
        // Releasing an event can run destructors that use the simulator, so it waits until the end.
        std::vector<EventImpl*> swept;
        m_queue.RemoveIf([&swept](const Scheduler::Event& event) {
            const bool isCancelled = event.impl->IsCancelled();
            if (isCancelled)
            {
                swept.push_back(event.impl);
            }
            return isCancelled;
        });
        m_cancelled = 0;
        for (auto* const event : swept)
        {
            event->Unref();
        }
    }

    static constexpr size_t FEWEST_TO_SWEEP = 4096;

    Scheduler::EventKey m_current{0, EventId::UID::INVALID, Simulator::NO_CONTEXT};
    uint32_t m_lastUid{0};
    bool m_isStopped{false};
    size_t m_cancelled{0}; ///< Cancelled events in the queue, or a few less after a sweep.
    uint64_t m_eventCount{0};
    EventQueue m_queue;
    std::deque<EventId> m_atDestroy;
};

NS_OBJECT_ENSURE_REGISTERED(FastSimulatorImpl);

} // namespace

void
UseFastScheduler()
{
    GlobalValue::Bind("SimulatorImplementationType",
                      StringValue(FastSimulatorImpl::GetTypeId().GetName()));
}

} // namespace ns3::photonic
