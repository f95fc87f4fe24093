// SPDX-License-Identifier: GPL-2.0-only

#include "../../model/benes/detail/photonic-benes-report.h"
#include "../../model/benes/detail/photonic-rack-carrier.h"
#include "photonic-tor-switches.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <bit>
#include <set>

namespace ns3::photonic
{

/// ToRs that are Benes switches, as in figure 1 of Kynigos et al. 2021.
class BenesTors : public TorSwitches
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    bool AreOptical() const override;
    void Check(const NetworkGraph& graph, Results& results) const override;
    Time GetRoundTrip(DataRate hostRate) const override;
    void Attach(PacketFabric& fabric, uint64_t hostQueueSize) override;
    int64_t AssignStreams(int64_t stream) override;
    Carrier& Surround(Carrier& packets, Results& results) override;
    void MeasurePower(PowerMeter& meter, Time duration) const override;
    void Report(Results& results, Time duration) const override;

  private:
    /// Give a class an attribute of BenesChannel or BenesOptics, with "Tor" before its name.
    static void Adopt(TypeId& own, TypeId part, const TypeId::AttributeInformation& info);
    /// @return the rate of each ToR's hosts, by its node @throws InputError
    static std::map<uint32_t, DataRate> FindTors(const NetworkGraph& graph);

    /// @return a checked switch with enough ports of a rate @throws InputError
    Ptr<BenesChannel> MakeChannel(size_t ports, DataRate rate) const;
    /// @return the switches, for their figures
    std::vector<BenesInUse> ListSwitches() const;

    /// What was given to the adopted attributes, by the class and name that they have there.
    std::map<std::pair<TypeId, std::string>, Ptr<AttributeValue>> m_values;
    const NetworkGraph* m_graph{nullptr};   ///< The network, once attached.
    BenesRacks m_racks;                     ///< Its ToRs.
    std::unique_ptr<RackCarrier> m_carrier; ///< For the lossless transport.
};

PHOTONIC_REGISTER(
    BenesTors,
    "benes",
    "Bufferless Benes switches (Kynigos et al. 2021), each with a port for every host "
    "and uplink, at the rate of its hosts.");

void
BenesTors::Adopt(TypeId& own, TypeId part, const TypeId::AttributeInformation& info)
{
    const std::pair key(part, info.name);
    const auto choice = DynamicCast<const ComponentChecker>(info.checker);
    const auto set = [key, choice](BenesTors& owner, const AttributeValue& value) {
        // Each switch needs a routing and an arbiter of its own, so only the name is kept.
        auto kept = choice ? Ptr<AttributeValue>(Create<StringValue>()) : value.Copy();
        owner.m_values[key] = kept;
        return !choice ||
               StoreComponent(choice->GetBase(), ResolveComponent(choice->GetBase(), value), *kept);
    };
    const auto get = [key, choice, checker = info.checker](const BenesTors& owner,
                                                           AttributeValue& value) {
        const auto& held = *owner.m_values.at(key);
        if (choice)
        {
            return StoreComponent(choice->GetBase(),
                                  ResolveComponent(choice->GetBase(), held),
                                  value);
        }
        return checker->Copy(held, value) ||
               value.DeserializeFromString(held.SerializeToString(checker), checker);
    };
    own.AddAttribute("Tor" + info.name,
                     info.help,
                     *info.originalInitialValue,
                     Create<FunctionAccessor<BenesTors>>(set, get),
                     info.checker);
}

TypeId
BenesTors::GetTypeId()
{
    static TypeId tid = [] {
        auto own = MakeComponentTypeId<BenesTors, TorSwitches>("BenesTors");
        for (const auto& part : {BenesChannel::GetTypeId(), BenesOptics::GetTypeId()})
        {
            for (size_t index = 0; index < part.GetAttributeN(); ++index)
            {
                // These three follow from the network.
                if (const auto info = part.GetAttribute(index); info.name != "Ports" &&
                                                                info.name != "WavelengthRate" &&
                                                                info.name != "LinkDelay")
                {
                    Adopt(own, part, info);
                }
            }
        }
        return own;
    }();
    return tid;
}

bool
BenesTors::AreOptical() const
{
    return true;
}

std::map<uint32_t, DataRate>
BenesTors::FindTors(const NetworkGraph& graph)
{
    std::map<uint32_t, DataRate> tors;
    for (uint32_t host = 0; host < graph.GetHostCount(); ++host)
    {
        const auto& node = graph.GetNodes()[host];
        const uint32_t tor = graph.GetOnlySwitch(host);
        if (tor == NetworkGraph::NONE)
        {
            throw InputError("network.tor",
                             "\"benes\" needs every host on one fixed link to a switch, and ",
                             node.name,
                             " is not");
        }
        const DataRate rate(graph.GetRate(node.ports[0]));
        if (tors.try_emplace(tor, rate).first->second != rate)
        {
            throw InputError("network.tor",
                             "the ports of a Benes switch have one rate, but ",
                             node.name,
                             " has another than the first host of ",
                             graph.GetNodes()[tor].name);
        }
        if (const auto ports = graph.GetNodes()[tor].ports.size(); ports > BENES_MAX_PORTS)
        {
            throw InputError("network.tor",
                             graph.GetNodes()[tor].name,
                             " has ",
                             ports,
                             " ports; a Benes switch has at most ",
                             BENES_MAX_PORTS);
        }
    }
    return tors;
}

Ptr<BenesChannel>
BenesTors::MakeChannel(size_t ports, DataRate rate) const
{
    auto factories = GetFactories();
    for (const auto& [key, value] : m_values)
    {
        factories.Set(key.first, key.second, *value);
    }
    const auto channel = factories.Create<BenesChannel>();
    factories.Configure(*channel->GetOptics());
    channel->SetAttribute("Ports", UintegerValue(std::bit_ceil(std::max<size_t>(ports, 2))));
    channel->SetAttribute("LinkDelay", TimeValue(Time()));
    channel->SetAttribute("WavelengthRate",
                          DataRateValue(rate.GetBitRate() / channel->GetWavelengths()));
    try
    {
        channel->Validate();
    }
    catch (const InputError& error)
    {
        // The channel names its keys as they are called when it is the whole network.
        const std::string text = error.what();
        const size_t dot = text.find('.');
        const size_t colon = text.find(": ");
        const auto key = text.substr(dot + 1, colon - dot - 1);
        throw key == "wavelength_rate"
            ? InputError("network.tor_wavelengths", "the rate of each ", text.substr(colon + 2))
            : InputError("network.tor_" + key, text.substr(colon + 2));
    }
    return channel;
}

void
BenesTors::Check(const NetworkGraph& graph, Results& results) const
{
    std::set<uint64_t> checked;
    for (const auto& [tor, rate] : FindTors(graph))
    {
        const auto& ports = graph.GetNodes()[tor].ports;
        if (checked.insert(rate.GetBitRate()).second &&
            MakeChannel(ports.size(), rate)->GetSwitching() == BenesChannel::CIRCUIT)
        {
            results.WarnIfSet(*this, {"TorSegmentSize"}, "circuits have no slots");
        }
        const uint64_t bps = rate.GetBitRate();
        if (std::ranges::any_of(ports, [&](auto port) { return graph.GetRate(port) > bps; }))
        {
            results.Warn("network.tor: uplinks that are faster than the hosts' links carry no more "
                         "than those, since the ports of a Benes switch have one rate");
        }
    }
}

Time
BenesTors::GetRoundTrip(DataRate hostRate) const
{
    return 2 * MakeChannel(2, hostRate)->GetRoundTrip();
}

void
BenesTors::Attach(PacketFabric& fabric, uint64_t hostQueueSize)
{
    m_graph = &fabric.GetGraph();
    for (const auto& [tor, rate] : FindTors(*m_graph))
    {
        m_racks.try_emplace(tor,
                            MakeChannel(m_graph->GetNodes()[tor].ports.size(), rate),
                            *m_graph,
                            tor,
                            *fabric.GetSwitch(tor),
                            hostQueueSize);
    }
}

int64_t
BenesTors::AssignStreams(int64_t stream)
{
    int64_t used = 0;
    for (const auto& [node, rack] : m_racks)
    {
        used += rack.GetChannel().AssignStreams(stream + used);
    }
    return used;
}

Carrier&
BenesTors::Surround(Carrier& packets, Results& results)
{
    if (!m_carrier)
    {
        m_carrier = std::make_unique<RackCarrier>(packets, *m_graph, m_racks);
    }
    const auto joinsTors = [this](uint32_t port) {
        return m_racks.contains(m_graph->GetPorts()[port].node) &&
               m_racks.contains(m_graph->GetTarget(port));
    };
    if (m_racks.size() > 2 && std::ranges::any_of(m_graph->GetLinks(), joinsTors))
    {
        results.Warn("network.tor: under the lossless transport, a message waits for a Benes path "
                     "only in its first and last rack, and not in those that it passes through");
    }
    return *m_carrier;
}

std::vector<BenesInUse>
BenesTors::ListSwitches() const
{
    std::vector<BenesInUse> switches;
    for (const auto& [node, rack] : m_racks)
    {
        switches.push_back({&rack.GetChannel(), rack.GetPortCount()});
    }
    return switches;
}

void
BenesTors::MeasurePower(PowerMeter& meter, Time duration) const
{
    MeasureBenesPower(ListSwitches(), duration, meter);
}

void
BenesTors::Report(Results& results, Time duration) const
{
    uint64_t bytes = 0;
    for (const auto& [node, rack] : m_racks)
    {
        bytes += rack.GetBytes();
    }
    ReportBenes(ListSwitches(), bytes, duration, results.GetSummary());
}

} // namespace ns3::photonic
