// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-laser.h"

#include "photonic-part-support.h"
#include "photonic-reception.h"

#include "ns3/log.h"
#include "ns3/object-factory.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <iomanip>
#include <unordered_set>
#include <utility>

NS_LOG_COMPONENT_DEFINE("PhotonicTransceiver");

namespace ns3::photonic
{

namespace
{

Ptr<WdmChannel>
MakeLane()
{
    return CreateObjectWithAttributes<WdmChannel>("Delay",
                                                  TimeValue(Time(0)),
                                                  "Wavelengths",
                                                  UintegerValue(1),
                                                  "LossDb",
                                                  DoubleValue(0));
}

/// Items in the order of their first coming, so that no result depends on an address.
template <typename Item>
struct FirstComers
{
    std::vector<Item*> items;
    std::unordered_set<Item*> known;

    void Add(Item* item)
    {
        if (known.insert(item).second)
        {
            items.push_back(item);
        }
    }
};

} // namespace

Laser::Laser(Transceiver& owner)
    : m_owner(owner),
      m_transmitLane(MakeLane()),
      m_receiveLane(MakeLane())
{
    m_transmitLane->SetSink(nullptr, this, 0);
    m_receiveLane->SetSource(nullptr, this, 0);
}

Laser::~Laser()
{
    // ns-3's list of channels keeps the lanes, also of a transceiver that never had a fibre.
    m_transmitLane->m_sink = nullptr;
    m_receiveLane->m_source = nullptr;
}

void
Laser::Update(const std::vector<Lightpath>& light)
{
    FirstComers<Laser> lasers;
    for (const auto& each : light)
    {
        lasers.Add(each.beam.laser);
    }
    // All move before any is judged, or one would collide with light that has already gone.
    FirstComers<Transceiver> receivers;
    for (auto* laser : lasers.items)
    {
        const auto before = laser->m_receivers;
        laser->Retrace();
        for (const auto& reached : {before, laser->m_receivers})
        {
            std::ranges::for_each(reached, [&](auto* receiver) { receivers.Add(receiver); });
        }
    }
    for (const auto* receiver : receivers.items)
    {
        if (const auto fibre = receiver->GetInputFibre())
        {
            for (const auto& each : fibre->GetLight())
            {
                lasers.Add(each.beam.laser);
            }
        }
    }
    for (auto* laser : lasers.items)
    {
        laser->Judge();
    }
}

void
Laser::Retrace()
{
    for (const auto* fibre : std::exchange(m_fibres, {}))
    {
        std::erase_if(fibre->m_light, [this](const auto& each) { return each.beam.laser == this; });
    }
    const auto oldWay = std::exchange(m_way, {});
    const auto* oldPeer = std::exchange(m_peer, nullptr);
    const double oldChannel = m_end.beam.channel;
    m_receivers.clear();
    m_fault.reset();

    m_end = {};
    m_end.beam = {this, m_owner.GetItuChannel(), m_owner.m_launchPowerDbm};
    m_end.beam.metTuning = m_owner.IsTuning();
    if (m_owner.IsLaserOn() && !m_owner.IsTuning())
    {
        m_owner.Emit(0, 0, m_end);
    }
    if (m_end.receiver)
    {
        const auto* port = m_way.back().fibre->m_sink;
        m_fault.emplace(NameFibreEnd(port), "gets light, but has no Transceiver to receive it");
    }

    m_cutAt = NO_CUT;
    if (!IsSameChannel(oldChannel, m_end.beam.channel))
    {
        m_cutAt = 0;
        return;
    }
    const auto parting = std::ranges::mismatch(oldWay, m_way, {}, &Step::fibre, &Step::fibre).in1;
    if (parting != oldWay.end() || m_peer != oldPeer)
    {
        m_cutAt = parting == oldWay.begin() ? 0 : std::prev(parting)->delay;
    }
}

bool
Laser::Enter(const WdmChannel& fibre, const Lightpath& path)
{
    const bool wasHere = std::ranges::any_of(fibre.m_light, [&](const Lightpath& each) {
        return each.beam.laser == this && (path.beam.isLeak || !each.beam.isLeak);
    });
    if (wasHere)
    {
        Refuse(path.beam,
               InputError(fibre.GetName(),
                          "is in a loop of light; nothing drops channel ",
                          path.beam.channel));
        return false;
    }
    fibre.m_light.push_back(path);
    m_fibres.push_back(&fibre);
    if (!path.beam.isLeak)
    {
        m_way.push_back({&fibre, path.delay, path.beam.powerDbm});
    }
    return true;
}

void
Laser::Reach(Transceiver& receiver, const Lightpath& path)
{
    m_receivers.push_back(&receiver);
    m_peer = path.beam.isLeak ? m_peer : &receiver;
}

void
Laser::Refuse(const Beam& beam, const InputError& error)
{
    if (!beam.isLeak && !beam.metTuning)
    {
        m_fault = error;
    }
}

const std::vector<Lightpath>&
Laser::GetLightAtPeer() const
{
    return m_way.back().fibre->GetLight();
}

Reception
Laser::GetReception() const
{
    Reception reception;
    for (const auto& other : GetLightAtPeer())
    {
        if (other.beam.laser != this)
        {
            const double leak = ToRatio(other.beam.powerDbm - m_end.beam.powerDbm);
            reception.strongestLeak = std::max(reception.strongestLeak, leak);
            reception.allLeaks += leak;
        }
    }
    // The receiver's bandwidth is half the bit rate.
    reception.noise = m_end.beam.noise * static_cast<double>(GetRate().GetBitRate()) / 2;
    reception.sensitivityDbm = m_peer->m_sensitivityDbm;
    reception.minExtinctionDb = m_peer->m_minExtinctionDb;
    return reception;
}

LinkBudget
Laser::Measure() const
{
    LinkBudget budget{};
    budget.wavelengthNm = GetItuNanometres(m_end.beam.channel);
    budget.receivedDbm = m_end.beam.powerDbm;
    GetReception().Complete(budget);
    return budget;
}

void
Laser::Judge()
{
    Verdict verdict{m_peer, m_end.delay};
    Ticks cutAt = std::exchange(m_cutAt, NO_CUT);
    if (!m_peer)
    {
        verdict.lossCause = m_end.beam.metTuning ? DropCause::TUNING : DropCause::OUTAGE;
    }
    else
    {
        verdict.bitErrorRate = Measure().bitErrorRate;
        for (const auto& other : GetLightAtPeer())
        {
            if (other.beam.laser != this && !other.beam.isLeak &&
                (IsSameChannel(other.beam.channel, m_end.beam.channel) ||
                 m_end.beam.powerDbm - other.beam.powerDbm < m_peer->m_minExtinctionDb))
            {
                verdict = {nullptr, m_end.delay, 0, DropCause::COLLISION};
                // What arrives before the other light does is spared.
                cutAt = m_verdict.receiver ? std::max(cutAt, m_end.delay - other.delay) : cutAt;
            }
        }
    }
    if (std::exchange(m_verdict, verdict) != verdict || cutAt != NO_CUT)
    {
        NS_LOG_INFO(m_owner.GetName()
                    << (verdict.receiver ? " reaches " : " loses its frames: ")
                    << (verdict.receiver
                            ? m_peer->GetName()
                            : DROP_CAUSE_NAMES[static_cast<size_t>(verdict.lossCause)]));
        m_transmitLane->NotifyPathChanged(cutAt);
    }
    // The user may be halfway through a change, so a fault counts only if it outlasts this event.
    if ((m_fault || LacksMargin()) && !std::exchange(m_isCheckPlanned, true))
    {
        Simulator::ScheduleNow([this] {
            m_isCheckPlanned = false;
            Check();
        });
    }
}

bool
Laser::LacksMargin() const
{
    if (!m_verdict.receiver ||
        std::ranges::any_of(GetLightAtPeer(), [](const auto& each) { return each.beam.metTuning; }))
    {
        return false;
    }
    const auto budget = Measure();
    return budget.marginDb < m_peer->m_minMarginDb ||
           budget.extinctionDb < m_peer->m_minExtinctionDb;
}

void
Laser::Check() const
{
    if (m_fault)
    {
        throw InputError("the light of " + m_owner.GetName(), m_fault->what());
    }
    if (LacksMargin())
    {
        throw InputError(m_owner.GetName(),
                         "its light reaches ",
                         m_peer->GetName(),
                         " with no margin: ",
                         GetBudget().overview);
    }
}

LinkBudget
Laser::GetBudget() const
{
    if (!m_peer)
    {
        Check();
        throw InputError(m_owner.GetName(), "its light reaches no receiver");
    }
    auto budget = Measure();
    double power = m_owner.m_launchPowerDbm;
    std::ostringstream text;
    text << std::fixed << std::setprecision(2) << "at " << budget.wavelengthNm << " nm, launch "
         << power << " dBm";
    for (const auto& step : m_way)
    {
        const double gain = step.powerDbm - std::exchange(power, step.powerDbm);
        if (gain == 0)
        {
            continue;
        }
        text << (gain > 0 ? " + " : " - ") << std::abs(gain) << " dB ("
             << (&step == m_way.data() ? "" : NameFibreEnd(step.fibre->m_source) + " and ")
             << "fibre)";
    }
    budget.overview = text.str() + GetReception().Explain(budget);
    return budget;
}

Ptr<WdmChannel>
Laser::GetTransmitLane() const
{
    return m_transmitLane;
}

Ptr<WdmChannel>
Laser::GetReceiveLane() const
{
    return m_receiveLane;
}

Ptr<NetDevice>
Laser::GetPort() const
{
    return m_transmitLane->m_sourceDevice;
}

DataRate
Laser::GetRate() const
{
    return m_transmitLane->GetDataRate();
}

Transceiver*
Laser::GetPeer() const
{
    return m_peer;
}

void
Laser::Follow(uint32_t, Lightpath& path)
{
    path.delay += m_verdict.delay;
    path.bitErrorRate = m_verdict.bitErrorRate;
    path.lossCause = m_verdict.lossCause;
    if (m_verdict.receiver)
    {
        m_verdict.receiver->GetReceiveLane()->Follow(path);
    }
}

NetDevice*
Laser::GetFarEnd() const
{
    return m_peer ? m_peer->GetReceiveLane()->m_sinkDevice : nullptr;
}

void
Laser::NotifyPathChanged(uint32_t, Ticks cutAt)
{
    if (const auto fibre = m_owner.GetInputFibre())
    {
        for (const auto& each : fibre->GetLight())
        {
            if (!each.beam.isLeak)
            {
                each.beam.laser->m_transmitLane->NotifyPathChanged(
                    cutAt == NO_CUT ? NO_CUT : cutAt + each.delay);
            }
        }
    }
}

} // namespace ns3::photonic
