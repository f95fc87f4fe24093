// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-test-case.h"

#include "ns3/photonic-scheduler.h"

#include <memory>
#include <random>

namespace ns3::photonic
{

namespace
{

/// Events that schedule, cancel and inspect each other at random, and log all that they can see.
class RandomProgram
{
  public:
    std::vector<int64_t> Run(uint32_t seed)
    {
        m_random.seed(seed);
        for (int i = 0; i < 200; ++i)
        {
            Spawn();
        }
        Simulator::ScheduleDestroy([this] { m_log.push_back(-1); });
        Simulator::ScheduleDestroy([this] { m_log.push_back(-2); }).Cancel();
        // A stopped run takes new events and goes on.
        Simulator::Stop(MicroSeconds(3));
        Simulator::Run();
        m_log.push_back(Now().GetTimeStep());
        Spawn();
        Simulator::Run();
        Simulator::Destroy();
        return m_log;
    }

  private:
    void Spawn()
    {
        const int64_t name = m_spawned++;
        const auto act = [this, name] { Act(name); };
        // Delays of every magnitude, and coarse ones so that many events fall together.
        const uint64_t shift = m_random() % 40;
        const auto delay = TimeStep((m_random() % 4) << shift);
        if (m_random() % 4 == 0)
        {
            Simulator::ScheduleWithContext(m_random() % 8, delay, act);
        }
        else
        {
            m_events.push_back(Simulator::Schedule(delay, act));
        }
    }

    void Act(int64_t name)
    {
        auto& other = m_events[m_events.size() - 1 - m_random() % 100];
        m_log.insert(m_log.end(),
                     {name,
                      Now().GetTimeStep(),
                      Simulator::GetContext(),
                      other.IsExpired(),
                      Simulator::GetDelayLeft(other).GetTimeStep()});
        if (m_random() % 3 == 0)
        {
            m_random() % 2 ? other.Cancel() : other.Remove();
        }
        // A timer that is pushed back again and again fills the queue with cancelled events.
        m_timer.Cancel();
        m_timer = Simulator::Schedule(Hours(1), [this] { m_log.push_back(Now().GetTimeStep()); });
        for (int i = 0; i < 2 && m_spawned < 30'000; ++i)
        {
            Spawn();
        }
    }

    std::mt19937_64 m_random;
    int64_t m_spawned{0};
    std::vector<EventId> m_events;
    EventId m_timer;
    std::vector<int64_t> m_log;
};

void
KeepsTheDefaultOrder(Case& test)
{
    for (const uint32_t seed : {1, 2, 3})
    {
        Config::Reset();
        const auto wanted = RandomProgram().Run(seed);
        UseFastScheduler();
        EXPECT(wanted.size() > 50'000);
        EXPECT(RandomProgram().Run(seed) == wanted);
    }
}

void
ReleasesCancelledEvents(Case& test)
{
    UseFastScheduler();
    const auto held = std::make_shared<int>();
    for (int i = 0; i < 50'000; ++i)
    {
        Simulator::Schedule(Seconds(1), [held] {}).Cancel();
    }
    EXPECT(held.use_count() < 5000);
    Simulator::Run();
    EXPECT_EQ(held.use_count(), 1);
    EXPECT_EQ(Now(), Time(0));

    // The cancelled events lay ahead of these.
    std::vector<int> order;
    Simulator::Schedule(Seconds(2), [&] { order.push_back(2); });
    Simulator::Schedule(MicroSeconds(1), [&] { order.push_back(1); });
    Simulator::Run();
    EXPECT((order == std::vector{1, 2}));
}

const Suite g_scheduler("photonic-scheduler",
                        {{"runs events as ns-3's default simulator does", KeepsTheDefaultOrder},
                         {"releases cancelled events early", ReleasesCancelledEvents}});

} // namespace

} // namespace ns3::photonic
