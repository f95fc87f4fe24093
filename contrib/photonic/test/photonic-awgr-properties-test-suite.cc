// SPDX-License-Identifier: GPL-2.0-only

// What has to hold on any AWGR network, checked from its segments alone on random ones.

#include "photonic-awgr-test-network.h"

#include <algorithm>
#include <set>

namespace ns3::photonic
{

namespace
{

using Network = AwgrTestNetwork;

const char*
Pick(FastRandom& random, std::initializer_list<const char*> values)
{
    return values.begin()[random.Below(values.size())];
}

std::unique_ptr<Network>
MakeRandomRun(uint32_t seed)
{
    FastRandom random;
    random.SetStream(100 + seed);
    const auto pick = [&](std::initializer_list<const char*> values) {
        return Pick(random, values);
    };
    Network::Attributes attributes{
        {"Switching", pick({"circuit", "packet", "segment", "segment", "segment"})},
        {"Channels", pick({"1", "2", "5"})},
        {"Buffer", pick({"4KiB", "10KB", "32KiB", "unlimited"})},
        {"BufferChannels", pick({"1", "2", "7"})},
        {"Cycle", pick({"0ns", "1ns", "1ns", "20ns"})},
        {"LinkDelay", pick({"0ns", "0ns", "3333ps"})},
        {"ConversionDelay", pick({"0ns", "50ps"})},
        {"TuningDelay", pick({"0ns", "30ns"})},
        {"BufferDelay", pick({"0ns", "1ns"})},
        {"Transfers", pick({"auto", "1", "8"})},
        {"Reservations", pick({"1", "5"})},
        {"OneMessageAtATime", pick({"false", "true"})},
        {"Retry", pick({"random", "fixed", "exponential"})},
        {"RetryDelay", pick({"0ns", "20ns", "20us"})}};
    const bool isTorus = seed % 2 == 0;
    attributes.merge(isTorus
                         ? Network::Attributes{{"Dimensions", pick({"7", "4,4", "2,3,2", "3,1,4"})},
                                               {"Wrap", pick({"true", "false"})},
                                               {"BufferEvery", pick({"1", "2", "3"})}}
                         : Network::Attributes{{"Arity", pick({"2", "3"})},
                                               {"Levels", pick({"2", "3"})},
                                               {"BufferLevels", pick({"0", "1", "2"})}});
    auto network = std::make_unique<Network>(isTorus ? "awgr-torus" : "awgr-tree", attributes);
    network->RecordSegments();
    const uint32_t hosts = network->helper->GetHosts().GetN();
    for (int count = 0; count < 80; ++count)
    {
        const uint32_t destination = random.Below(3) == 0 ? 0 : random.Below(hosts);
        const uint32_t source = (destination + 1 + random.Below(hosts - 1)) % hosts;
        const uint64_t bytes = random.Below(4) == 0 ? random.Below(3) * 4096 : random.Below(30'000);
        network->Send(source,
                      destination,
                      bytes,
                      PicoSeconds(random.Below(2) * random.Below(2'000'000)));
    }
    return network;
}

/// Things that are taken and given back: +1 and -1 at times, by what is taken.
template <typename Key>
struct Ledger
{
    std::map<Key, std::map<Time, int64_t>> changes;

    void Add(const Key& key, Time from, Time to)
    {
        ++changes[key][from];
        --changes[key][to];
    }

    /// The most that any one key had at once.
    uint64_t GetPeak() const
    {
        int64_t peak = 0;
        for (const auto& [key, byTime] : changes)
        {
            int64_t level = 0;
            for (const auto& [time, change] : byTime)
            {
                peak = std::max(peak, level += change);
            }
        }
        return peak;
    }
};

void
CheckResources(Case& test, const Network& network)
{
    const auto& settings = network.GetEngine().GetSettings();
    const uint32_t hosts = network.helper->GetHosts().GetN();
    const Time step = settings.cycle + settings.linkDelay;
    Ledger<std::pair<uint32_t, uint32_t>> channels;
    Ledger<std::pair<uint32_t, uint32_t>> wavelengths;
    Ledger<uint32_t> entries;
    Ledger<uint32_t> entering;
    Ledger<uint32_t> leaving;
    Ledger<uint32_t> transfers;
    std::map<std::pair<uint64_t, uint64_t>, Time> reservedAt;
    for (const auto& segment : network.segments)
    {
        const auto& hops = segment.hops;
        for (size_t i = 0; i < hops.size(); ++i)
        {
            EXPECT(hops[i].channel < settings.channels);
            channels.Add({hops[i].link, hops[i].channel},
                         segment.attempt + step * i,
                         segment.end + settings.linkDelay * i);
            if (i > 0)
            {
                wavelengths.Add({hops[i].link, hops[i - 1].wavelength}, segment.begin, segment.end);
            }
        }
        const std::pair packet{segment.tag, segment.packet};
        if (segment.origin < hosts)
        {
            transfers.Add(segment.origin, segment.attempt, segment.end);
        }
        else
        {
            leaving.Add(segment.origin, segment.attempt, segment.end);
            entries.Add(segment.origin, reservedAt.at(packet), segment.end);
        }
        if (hops.back().target >= hosts)
        {
            reservedAt[packet] = segment.begin - step * hops.size();
            entering.Add(hops.back().target, segment.begin, segment.arrival);
        }
    }
    EXPECT_EQ(channels.GetPeak(), 1);
    EXPECT_EQ(wavelengths.GetPeak(), 1);
    EXPECT(entries.GetPeak() <= settings.bufferEntries);
    EXPECT(entering.GetPeak() <= settings.bufferChannels);
    EXPECT(leaving.GetPeak() <= settings.bufferChannels);
    EXPECT(transfers.GetPeak() <= settings.transfers);
}

/// The fewest links from a host to each node, by breadth-first search.
std::map<uint32_t, uint32_t>
GetDistances(const AwgrWiring& wiring, uint32_t host)
{
    std::map<uint32_t, uint32_t> distances{{host, 0}};
    std::vector<uint32_t> queue{host};
    for (size_t next = 0; next < queue.size(); ++next)
    {
        for (const auto& [source, target] : wiring.GetLinks())
        {
            if (source == queue[next] && distances.emplace(target, distances[source] + 1).second)
            {
                queue.push_back(target);
            }
        }
    }
    return distances;
}

void
CheckJourneys(Case& test, const Network& network)
{
    struct Journey
    {
        uint32_t node;
        uint32_t links;
        uint64_t bytes;
        Time arrival;
    };

    const auto& wiring = network.GetEngine().GetWiring();
    std::map<uint64_t, std::map<uint64_t, Journey>> journeys;
    std::vector<uint64_t> linkBytes(wiring.GetLinks().size());
    for (const auto& segment : network.segments)
    {
        const Journey start{network.transfers[segment.tag].source, 0, segment.bytes, Time()};
        auto& journey = journeys[segment.tag].try_emplace(segment.packet, start).first->second;
        EXPECT(segment.attempt >= journey.arrival);
        for (const auto& hop : segment.hops)
        {
            EXPECT_EQ(wiring.GetLinks()[hop.link].source, journey.node);
            journey.node = wiring.GetLinks()[hop.link].target;
            ++journey.links;
            linkBytes[hop.link] += segment.bytes;
        }
        journey.arrival = segment.arrival;
    }
    std::map<uint32_t, std::map<uint32_t, uint32_t>> distances;
    uint64_t total = 0;
    for (const auto& transfer : network.transfers)
    {
        if (!distances.contains(transfer.source))
        {
            distances[transfer.source] = GetDistances(wiring, transfer.source);
        }
        uint64_t bytes = 0;
        Time last;
        for (const auto& [packet, journey] : journeys[transfer.id])
        {
            EXPECT_EQ(journey.node, transfer.destination);
            EXPECT_EQ(journey.links, distances[transfer.source][transfer.destination]);
            bytes += journey.bytes;
            last = std::max(last, journey.arrival);
        }
        EXPECT_EQ(bytes, transfer.bytes);
        EXPECT_EQ(network.delivered.at(transfer.id), last.GetPicoSeconds());
        total += bytes;
    }
    EXPECT_EQ(network.progress, total);
    for (uint32_t link = 0; link < linkBytes.size(); ++link)
    {
        EXPECT_EQ(network.helper->GetLinks().GetBytes(link), linkBytes[link]);
    }
}

void
RandomNetworksKeepTheRules(Case& test)
{
    uint64_t storedBytes = 0;
    for (uint32_t seed = 0; seed < 60; ++seed)
    {
        const auto network = MakeRandomRun(seed);
        Network::Run();
        EXPECT_EQ(network->faults, 0);
        EXPECT(network->GetEngine().IsIdle());
        const auto last = std::ranges::max_element(network->delivered, {}, [](const auto& each) {
            return each.second;
        });
        EXPECT_EQ(Simulator::Now().GetPicoSeconds(), last->second);
        CheckResources(test, *network);
        CheckJourneys(test, *network);
        storedBytes += network->GetEngine().GetCounters().storedBytes;
    }
    EXPECT(storedBytes > 1'000'000);
}

/// The calendar lags behind ns-3, so looking at it often must not change what happens.
void
LaggingChangesNothing(Case& test)
{
    for (uint32_t seed = 0; seed < 16; ++seed)
    {
        std::map<uint64_t, int64_t> lazy;
        for (const bool isWatched : {false, true})
        {
            const auto network = MakeRandomRun(seed);
            network->onDelivered = [&](uint64_t id) {
                if (const auto done = network->transfers[id]; done.bytes > 100)
                {
                    network->Send(done.destination, done.source, done.bytes / 50);
                }
            };
            for (int64_t time = 0; isWatched && time < 3'000'000; time += 997)
            {
                Simulator::Schedule(PicoSeconds(time), [&] { network->GetEngine(); });
            }
            Network::Run();
            EXPECT(!isWatched || network->delivered == lazy);
            lazy = network->delivered;
        }
    }
}

void
CalendarSorts(Case& test)
{
    FastRandom random;
    AwgrCalendar calendar(1 << 15);
    // The model: by time, other events before steps, then in the order added.
    std::set<std::tuple<Ticks, bool, uint32_t>> model;
    uint32_t added = 0;
    const auto add = [&](Ticks now) {
        const bool isStep = random.Below(2);
        const Ticks time = now + (isStep ? 1024 : Ticks{random.Below(5)} << random.Below(32));
        isStep ? calendar.AddStep(time, added) : calendar.Add(time, added);
        model.emplace(time, isStep, added++);
    };
    for (Ticks now = 0; added < 30'000 || !model.empty();)
    {
        now += Ticks{random.Below(3)} << random.Below(28);
        calendar.RunUntil(
            now,
            [&](Ticks time, uint64_t word) {
                EXPECT(time <= now && time == std::get<0>(*model.begin()));
                EXPECT_EQ(word, std::get<2>(*model.begin()));
                model.erase(model.begin());
                if (random.Below(10) < 9)
                {
                    add(time);
                }
            },
            [](uint64_t) {});
        const Ticks first = model.empty() ? AwgrCalendar::NEVER : std::get<0>(*model.begin());
        EXPECT(now < first && calendar.GetBound() <= first && first - calendar.GetBound() < 4096);
        if (added < 30'000)
        {
            add(now);
        }
    }
}

const Suite g_properties("photonic-awgr-properties",
                         {{"random networks keep the rules", RandomNetworksKeepTheRules},
                          {"the calendar's lag changes nothing", LaggingChangesNothing},
                          {"the calendar sorts", CalendarSorts}});

} // namespace

} // namespace ns3::photonic
