// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-phase-steering.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPhaseSteering");

static const Declaration g_phaseFigures(
    "Steering by phase",
    {
        {"exposed_reconfiguration_s",
         "s",
         "The time in which a transfer from or to a host waited for a circuit, as a mean over the "
         "hosts on OCSs."},
        {"hidden_reconfiguration_s",
         "s",
         "The time in which one of a host's circuits was being made and nothing waited, likewise."},
    });

PhaseSteering::PhaseSteering(Carrier& transport, OcsLayer& layer, OutageLog& log, Settings settings)
    : m_transport(transport),
      m_layer(layer),
      m_log(log),
      m_settings(std::move(settings)),
      m_hosts(layer.GetGraph().GetHostCount())
{
    const auto& graph = layer.GetGraph();
    for (uint32_t ocs = 0; ocs < graph.GetOcses().size(); ++ocs)
    {
        auto& ports = m_ports.emplace_back();
        for (const auto& end : graph.GetOcses()[ocs].ports)
        {
            const uint32_t host = graph.GetPorts()[end.sender].node;
            m_hosts.at(host).ocs = ocs;
            m_hosts[host].ports.push_back(ports.size());
            m_onServer[{ocs, graph.GetNodes()[host].server}] = host;
            ports.push_back({host, static_cast<uint32_t>(ports.size())});
        }
    }
    transport.SetListener(this);
}

PhaseSteering::Pair&
PhaseSteering::GetPair(uint32_t a, uint32_t b)
{
    auto*& pair = m_hosts[a].pairs[b];
    if (!pair)
    {
        pair = m_hosts[b].pairs[a] = &m_pairs.emplace_back();
        pair->hosts = {a, b};
    }
    return *pair;
}

PhaseSteering::Pair*
PhaseSteering::FindPair(uint32_t source, uint32_t destination)
{
    const auto& nodes = m_layer.GetGraph().GetNodes();
    const int32_t server = nodes[destination].server;
    const uint32_t ocs = m_hosts[source].ocs;
    if (ocs == NONE || source == destination || (server >= 0 && server == nodes[source].server))
    {
        return nullptr;
    }
    if (ocs == m_hosts[destination].ocs)
    {
        return &GetPair(source, destination);
    }
    // To another rail, the way is over the source's own, and on within the far server.
    const auto neighbour = m_onServer.find({ocs, server});
    return server < 0 || m_hosts[destination].ocs == NONE || neighbour == m_onServer.end()
               ? nullptr
               : &GetPair(source, neighbour->second);
}

PhaseSteering::Pair*
PhaseSteering::FindOwner(uint32_t ocs, uint32_t port)
{
    const auto& own = m_ports[ocs][port];
    return own.partner == port ? nullptr : &GetPair(own.host, m_ports[ocs][own.partner].host);
}

void
PhaseSteering::Expect(uint32_t host,
                      uint64_t place,
                      const std::map<uint32_t, uint32_t>& messages,
                      bool isBackground,
                      Results& results)
{
    size_t circuits = 0;
    for (const auto& [peer, count] : messages)
    {
        if (auto* pair = m_hosts[host].ocs == m_hosts[peer].ocs ? FindPair(host, peer) : nullptr)
        {
            auto& use = pair->uses[host == pair->hosts[1]][place];
            use = {use.messages + count, isBackground};
            ++circuits;
        }
    }
    if (circuits > m_hosts[host].ports.size() && !std::exchange(m_hasWarned, true))
    {
        results.Warn(
            "a phase of host " + std::to_string(host) + " needs " + std::to_string(circuits) +
            " circuits, and it has " + std::to_string(m_hosts[host].ports.size()) +
            " ports, so its peers take turns, each after an outage; give it more ports, or "
            "use the start trigger, under which hosts forward");
    }
}

uint64_t
PhaseSteering::GetNextUse(const Pair& pair, uint32_t host)
{
    const auto& uses = pair.uses[host == pair.hosts[1]];
    return uses.empty() ? UINT64_MAX : uses.begin()->first;
}

bool
PhaseSteering::Yields(const Pair& pair, const Pair& other, uint32_t host) const
{
    const auto canWait = [&](uint32_t end) {
        const auto& uses = pair.uses[end == pair.hosts[1]];
        return !uses.empty() && uses.begin()->second.isBackground &&
               std::ranges::any_of(m_hosts[end].pairs, [&](const auto& each) {
                   return GetNextUse(*each.second, end) < uses.begin()->first;
               });
    };
    // With one port the two cannot overlap, and take turns.
    return m_hosts[host].ports.size() > 1 && GetNextUse(other, host) < GetNextUse(pair, host) &&
           std::ranges::all_of(pair.hosts, canWait);
}

uint32_t
PhaseSteering::GetShare(const Pair& pair, uint32_t host) const
{
    const std::pair own(GetNextUse(pair, host), pair.hosts[0] ^ pair.hosts[1] ^ host);
    uint32_t earlier = 0;
    uint32_t peers = 0;
    for (const auto& [peer, other] : m_hosts[host].pairs)
    {
        const uint64_t next = GetNextUse(*other, host);
        peers += next == UINT64_MAX ? 0 : 1;
        earlier += std::pair(next, peer) < own ? 1 : 0;
    }
    const uint32_t ports = m_hosts[host].ports.size();
    return own.first == UINT64_MAX || earlier >= ports ? 0 : std::max(ports / peers, 1U);
}

bool
PhaseSteering::GoesAhead(const Pair& pair) const
{
    // A background collective starts at an unknown time. If it then finds a host's only port
    // given to a peer that has not asked for it yet, that costs two more outages.
    const auto mayBeAskedFirst = [&](uint32_t host) {
        return m_hosts[host].ports.size() == 1 &&
               std::ranges::any_of(m_hosts[host].pairs, [&](const auto& each) {
                   const auto& uses = each.second->uses[host == each.second->hosts[1]];
                   return each.second != &pair && !uses.empty() &&
                          uses.begin()->second.isBackground;
               });
    };
    return m_settings.isAhead && std::ranges::none_of(pair.hosts, mayBeAskedFirst);
}

bool
PhaseSteering::IsOpen(const Pair& pair) const
{
    const auto& host = m_hosts[pair.hosts[0]];
    const auto& ports = m_ports[host.ocs];
    return pair.lit > 0 && std::ranges::none_of(host.ports, [&](uint32_t port) {
               const auto& far = ports[ports[port].partner];
               return far.host == pair.hosts[1] && (far.isClaimed || ports[port].isClaimed);
           });
}

void
PhaseSteering::Start()
{
    FindWorker();
    auto idle = m_layer.GetCircuits();
    for (uint32_t ocs = 0; ocs < idle.size(); ++ocs)
    {
        for (uint32_t port = 0; port < idle[ocs].size(); ++port)
        {
            idle[ocs][port] = m_layer.GetPodOf(ocs, port);
        }
    }
    m_layer.Preset(idle);
    OcsLayer::Changes first;
    for (auto& pair : m_pairs)
    {
        const uint32_t ocs = m_hosts[pair.hosts[0]].ocs;
        for (Claim(pair, true); pair.claimed[0] != NONE; Claim(pair, true))
        {
            const auto [a, b] = std::exchange(pair.claimed, {NONE, NONE});
            m_ports[ocs][a] = {pair.hosts[0], b};
            m_ports[ocs][b] = {pair.hosts[1], a};
            first.insert(first.end(), {{ocs, a, 0, b}, {ocs, b, 0, a}});
            ++pair.lit;
        }
    }
    m_layer.SetAtOnce(first);
    m_layer.RecordFirstCircuits();
}

Framing
PhaseSteering::GetJobFraming(uint32_t job) const
{
    return m_transport.GetJobFraming(job);
}

void
PhaseSteering::Carry(const Transfer& transfer)
{
    auto* pair = FindPair(transfer.source, transfer.destination);
    if (!pair)
    {
        m_transport.Carry(transfer);
        return;
    }
    if (pair->waiting.empty())
    {
        pair->waitingSince = Now().GetTimeStep();
        Count(*pair, &Host::waitingPairs, 1);
    }
    pair->waiting.push_back(transfer);
    Admit(*pair);
    if (pair->waiting.size() == 1)
    {
        Review(pair->hosts[0]);
        Review(pair->hosts[0], m_settings.patience);
        Review(pair->hosts[0], m_settings.patience * BACKGROUND_PATIENCE);
    }
}

void
PhaseSteering::Admit(Pair& pair)
{
    if (pair.waiting.empty() || !IsOpen(pair))
    {
        return;
    }
    Count(pair, &Host::waitingPairs, -1);
    pair.inFlight += pair.waiting.size();
    for (const auto& transfer : std::exchange(pair.waiting, {}))
    {
        m_inFlight[transfer.id] = {&pair,
                                   m_hosts[transfer.source].ocs ==
                                       m_hosts[transfer.destination].ocs};
        m_transport.Carry(transfer);
    }
}

void
PhaseSteering::NotifySent(uint64_t id)
{
    m_listener->NotifySent(id);
}

void
PhaseSteering::NotifyDelivered(uint64_t id)
{
    if (const auto entry = m_inFlight.extract(id))
    {
        auto [pair, isOwn] = entry.mapped();
        pair->idleFrom = Now().GetTimeStep() + m_settings.linger;
        bool hasChanged = --pair->inFlight == 0;
        for (auto& uses : pair->uses)
        {
            if (isOwn && !uses.empty() && --uses.begin()->second.messages == 0)
            {
                uses.erase(uses.begin());
                hasChanged = true;
            }
        }
        for (size_t side = 0; hasChanged && side < 2; ++side)
        {
            Review(pair->hosts[side], m_settings.linger);
        }
    }
    m_listener->NotifyDelivered(id);
}

void
PhaseSteering::NotifyProgress(uint64_t bytes)
{
    m_listener->NotifyProgress(bytes);
}

void
PhaseSteering::NotifyFailure(const std::string& reason)
{
    m_listener->NotifyFailure(reason);
}

void
PhaseSteering::Review(uint32_t host, Ticks delay)
{
    if (delay > 0)
    {
        Simulator::Schedule(TimeStep(delay), [this, host] { Review(host); });
        return;
    }
    if (m_toReview.empty())
    {
        Simulator::ScheduleNow(&PhaseSteering::Plan, this);
    }
    m_toReview.insert(host);
}

uint32_t
PhaseSteering::FindPort(const Pair& pair, uint32_t host, bool isUrgent)
{
    // A free port is best, then one that can be spared, and of two alike the one needed later.
    std::tuple<int, uint64_t, uint32_t> best(0, 0, NONE);
    const uint32_t ocs = m_hosts[host].ocs;
    for (const uint32_t port : m_hosts[host].ports)
    {
        const auto* owner = FindOwner(ocs, port);
        if (m_ports[ocs][port].isClaimed || owner == &pair)
        {
            continue;
        }
        const uint64_t next = owner ? GetNextUse(*owner, host) : 0;
        // Only a waiting transfer cuts off a far host that has one port and still wants it.
        const uint32_t far = m_ports[ocs][m_ports[ocs][port].partner].host;
        const bool isSpare =
            owner && owner->inFlight == 0 && owner->waiting.empty() &&
            (isUrgent || m_hosts[far].ports.size() > 1 || GetShare(*owner, far) == 0) &&
            (owner->lit > GetShare(*owner, host) || (isUrgent && next > GetNextUse(pair, host)));
        // Waiting as long as an outage before causing two costs at most twice the better choice.
        const Ticks waited = Now().GetTimeStep() - pair.waitingSince;
        const bool mayDisplace =
            isUrgent && owner &&
            (Yields(*owner, pair, host) ||
             waited >=
                 m_settings.patience * (Yields(pair, *owner, host) ? BACKGROUND_PATIENCE : 1));
        if (!owner || isSpare || mayDisplace)
        {
            best = std::max(best, {!owner ? 3 : (isSpare ? 2 : 1), next, port});
        }
    }
    return std::get<2>(best);
}

void
PhaseSteering::Claim(Pair& pair, bool isAhead)
{
    const auto [a, b] = pair.hosts;
    const uint32_t circuits = pair.lit + pair.coming;
    const bool isUrgent = circuits == 0 && !pair.waiting.empty();
    const bool isDue = isAhead || pair.inFlight > 0 || !pair.waiting.empty();
    if (!isUrgent && !(isDue && circuits < GetShare(pair, a) && circuits < GetShare(pair, b)))
    {
        return;
    }
    const std::array ports{FindPort(pair, a, isUrgent), FindPort(pair, b, isUrgent)};
    if (ports[0] != NONE && ports[1] != NONE)
    {
        pair.claimed = ports;
        for (const uint32_t port : ports)
        {
            m_ports[m_hosts[a].ocs][port].isClaimed = true;
        }
    }
}

bool
PhaseSteering::IsClear(const Pair& pair)
{
    return pair.claimed[0] != NONE && std::ranges::all_of(pair.claimed, [&](uint32_t port) {
               const auto* owner = FindOwner(m_hosts[pair.hosts[0]].ocs, port);
               return !owner || (owner->inFlight == 0 && owner->idleFrom <= Now().GetTimeStep());
           });
}

void
PhaseSteering::Empty(const std::vector<Pair*>& pairs)
{
    OcsLayer::Changes leaving;
    for (const auto* pair : pairs)
    {
        const uint32_t ocs = m_hosts[pair->hosts[0]].ocs;
        for (const uint32_t port : pair->claimed)
        {
            if (const uint32_t partner = m_ports[ocs][port].partner; partner != port)
            {
                leaving.insert(leaving.end(), {{ocs, port, 0, port}, {ocs, partner, 0, partner}});
            }
        }
    }
    const Time emptyAt = leaving.empty() ? Now() : m_layer.Withdraw(leaving);
    for (auto* pair : pairs)
    {
        pair->emptyAt = emptyAt.GetTimeStep();
        Review(pair->hosts[0], (emptyAt - Now()).GetTimeStep());
    }
}

void
PhaseSteering::Release(const Pair& pair, OcsLayer::Changes& released)
{
    const uint32_t ocs = m_hosts[pair.hosts[0]].ocs;
    for (const uint32_t port : pair.claimed)
    {
        if (auto* owner = FindOwner(ocs, port))
        {
            --owner->lit;
            for (const uint32_t end : {m_ports[ocs][port].partner, port})
            {
                m_ports[ocs][end].partner = end;
                released.push_back({ocs, end, 0, end});
                Review(m_ports[ocs][end].host);
            }
        }
    }
}

void
PhaseSteering::Plan()
{
    OcsLayer::Changes released;
    std::vector<Pair*> emptying;
    std::map<uint32_t, decltype(Worker::circuits)> made;
    const auto hosts = std::exchange(m_toReview, {});
    for (const uint32_t host : hosts)
    {
        for (const auto& [peer, pair] : m_hosts[host].pairs)
        {
            if (pair->claimed[0] == NONE)
            {
                Claim(*pair, GoesAhead(*pair));
            }
            if (!IsClear(*pair))
            {
                continue;
            }
            // Routes also send the frames of other pairs over a circuit, if that is as short a way.
            if (m_settings.losesFrames && !pair->emptyAt)
            {
                pair->emptyAt = INT64_MAX;
                emptying.push_back(pair);
            }
            if (pair->emptyAt.value_or(0) <= Now().GetTimeStep())
            {
                pair->emptyAt.reset();
                Release(*pair, released);
                made[m_hosts[host].ocs].emplace_back(pair,
                                                     std::exchange(pair->claimed, {NONE, NONE}));
                ++pair->coming;
                Count(*pair, &Host::darkPorts, 1);
                Review(host);
            }
        }
    }
    if (!released.empty())
    {
        m_layer.Withdraw(released);
        m_layer.SetAtOnce(released);
    }
    Empty(emptying);
    for (auto& [ocs, circuits] : made)
    {
        NS_LOG_INFO("OCS " << ocs << " makes " << circuits.size() << " circuits");
        OcsLayer::Changes changes;
        for (const auto& [pair, ports] : circuits)
        {
            const auto [a, b] = ports;
            changes.push_back({ocs, a, m_layer.GetPodOf(ocs, b), b});
            changes.push_back({ocs, b, m_layer.GetPodOf(ocs, a), a});
        }
        auto& worker = FindWorker();
        worker.circuits = std::move(circuits);
        worker.reconfigurer->BeginStages({changes});
    }
    // A pair that has lost one of several circuits goes on with the others.
    for (const uint32_t host : hosts)
    {
        for (const auto& [peer, pair] : m_hosts[host].pairs)
        {
            Admit(*pair);
        }
    }
}

PhaseSteering::Worker&
PhaseSteering::FindWorker()
{
    const auto idle =
        std::ranges::find_if(m_workers, [](auto& each) { return each.circuits.empty(); });
    if (idle != m_workers.end())
    {
        return *idle;
    }
    auto& worker = m_workers.emplace_back();
    worker.reconfigurer.emplace(m_layer,
                                m_log,
                                m_settings.phases,
                                m_settings.onStart,
                                [this, &worker](const Reconfiguration& record) {
                                    m_settings.onEnd(record);
                                    Finish(worker);
                                });
    return worker;
}

void
PhaseSteering::Finish(Worker& worker)
{
    for (const auto& [pair, ports] : std::exchange(worker.circuits, {}))
    {
        for (size_t side = 0; side < 2; ++side)
        {
            const uint32_t host = pair->hosts[side];
            m_ports[m_hosts[host].ocs][ports[side]] = {host, ports[1 - side]};
            Review(host);
        }
        --pair->coming;
        ++pair->lit;
        Count(*pair, &Host::darkPorts, -1);
        Admit(*pair);
    }
}

void
PhaseSteering::Count(const Pair& pair, uint32_t Host::* count, int change)
{
    for (const uint32_t host : pair.hosts)
    {
        Charge(m_hosts[host]);
        m_hosts[host].*count += change;
    }
}

void
PhaseSteering::Charge(Host& host)
{
    const Ticks now = Now().GetTimeStep();
    const auto ticks = static_cast<double>(now - std::exchange(host.countedUntil, now));
    m_exposedTicks += host.waitingPairs > 0 ? ticks : 0;
    m_hiddenTicks += host.waitingPairs == 0 && host.darkPorts > 0 ? ticks : 0;
}

void
PhaseSteering::Report(Results& results)
{
    double hosts = 0;
    for (auto& host : m_hosts)
    {
        Charge(host);
        hosts += host.ocs == NONE ? 0 : 1;
    }
    const double seconds = ToSeconds(TimeStep(1)) / hosts;
    results.GetSummary()["exposed_reconfiguration_s"] = m_exposedTicks * seconds;
    results.GetSummary()["hidden_reconfiguration_s"] = m_hiddenTicks * seconds;
}

} // namespace ns3::photonic
