// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-cost-model.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"

#include <algorithm>
#include <map>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(CostModel, "cost");

namespace
{

const Declaration g_costFigures("Every run",
                                {{"cost_usd", "", "What the parts of `bill.csv` cost together."}});

const Declaration g_billTable(
    "bill",
    "kind of part and rate, with `record.links`",
    {
        {"part", "", "`nic`, `transceiver`, `switch_port` or `ocs_port`."},
        {"rate_bps", "b/s", "Its rate."},
        {"count", "", "How many the network has."},
        {"each_usd", "", "The price of one."},
        {"total_usd", "", "The price of all."},
    });

/// @return the price at a rate: on a straight line between two that are listed, or else the nearest
double
LookUpPrice(const IntTable& prices, uint64_t rate)
{
    const double gbps = static_cast<double>(rate) / 1e9;
    const auto above = std::ranges::find_if(prices, [=](auto& entry) { return entry[0] >= gbps; });
    if (above == prices.begin() || above == prices.end())
    {
        return (above == prices.begin() ? prices.front() : prices.back())[1];
    }
    const auto& below = *(above - 1);
    return std::lerp(below[1], (*above)[1], (gbps - below[0]) / ((*above)[0] - below[0]));
}

} // namespace

TypeId
CostModel::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<CostModel, Object>("CostModel")
            .AddAttribute("NicUsd",
                          "The price of a host's port, as pairs of Gb/s and US dollars. Assumed, "
                          "after TopoOpt and MixNet.",
                          StringValue("100,678;200,1079;400,1499"),
                          MakeListAccessor(&CostModel::m_nic),
                          MakeListChecker<IntTable>())
            .AddAttribute("TransceiverUsd",
                          "That of a transceiver, which each port of a host or packet switch has. "
                          "Sourced from 400 Gb/s: Opus. Assumed below.",
                          StringValue("100,99;200,239;400,879;800,879"),
                          MakeListAccessor(&CostModel::m_transceiver),
                          MakeListChecker<IntTable>())
            .AddAttribute("SwitchPortUsd",
                          "That of a packet switch's port. Sourced from 400 Gb/s: Opus. Assumed "
                          "below.",
                          StringValue("100,187;200,374;400,583;800,1041"),
                          MakeListAccessor(&CostModel::m_switchPort),
                          MakeListChecker<IntTable>())
            .AddAttribute("OcsPortUsd",
                          "That of a port of an OCS. Sourced: Opus. It is also assumed for a port "
                          "of a Benes switch or an AWGR.",
                          StringValue("400,520"),
                          MakeListAccessor(&CostModel::m_ocsPort),
                          MakeListChecker<IntTable>());
    return tid;
}

void
CostModel::Check() const
{
    for (const auto& [key, prices] : {std::pair("cost.nic_usd", m_nic),
                                      std::pair("cost.transceiver_usd", m_transceiver),
                                      std::pair("cost.switch_port_usd", m_switchPort),
                                      std::pair("cost.ocs_port_usd", m_ocsPort)})
    {
        bool isSound = !prices.empty();
        for (size_t i = 0; i < prices.size(); ++i)
        {
            isSound =
                isSound && prices[i].size() == 2 && (i == 0 || prices[i - 1][0] < prices[i][0]);
        }
        if (!isSound)
        {
            throw InputError(key,
                             "needs pairs of Gb/s and dollars, with the rates rising, such as "
                             "[[100, 99], [400, 879]]");
        }
    }
}

void
CostModel::Report(const LinkRecorder& map, Results& results) const
{
    struct Part
    {
        const char* name;
        const char* attribute;
        const IntTable& prices;
        std::map<uint64_t, uint64_t> countByRate{};
    };

    Part nics{"nic", "NicUsd", m_nic};
    Part transceivers{"transceiver", "TransceiverUsd", m_transceiver};
    Part switchPorts{"switch_port", "SwitchPortUsd", m_switchPort};
    Part ocsPorts{"ocs_port", "OcsPortUsd", m_ocsPort};
    map.ForEachLink([&](const auto& from, const auto& to, uint64_t rate, bool crossesOcs) {
        // The scale-up network comes with the server.
        if (from == "nvswitch" || to == "nvswitch")
        {
            return;
        }
        if (from == "benes" || from.ends_with("awgr"))
        {
            ++ocsPorts.countByRate[rate];
            return;
        }
        ++(from == "host" ? nics : switchPorts).countByRate[rate];
        ++transceivers.countByRate[rate];
        if (crossesOcs)
        {
            ++ocsPorts.countByRate[rate];
        }
    });
    double total = 0;
    for (const auto* part : {&nics, &transceivers, &switchPorts, &ocsPorts})
    {
        if (part->countByRate.empty())
        {
            results.WarnIfSet(*this, {part->attribute}, "the network has no such part");
        }
        for (const auto& [rate, count] : part->countByRate)
        {
            const double each = LookUpPrice(part->prices, rate);
            total += each * static_cast<double>(count);
            if (results.GetOptions().links)
            {
                results.GetTable("bill")->Add(part->name,
                                              rate,
                                              count,
                                              each,
                                              each * static_cast<double>(count));
            }
        }
    }
    results.GetSummary()["cost_usd"] = total;
}

} // namespace ns3::photonic
