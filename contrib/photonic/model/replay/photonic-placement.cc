// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-placement.h"

#include "photonic-pattern.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <numeric>

namespace ns3::photonic
{

namespace
{

std::string
Trim(std::string text)
{
    text.erase(text.find_last_not_of(" \r") + 1);
    return text.erase(0, text.find_first_not_of(' '));
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Placement);

TypeId
Placement::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::Placement").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

std::vector<uint32_t>
Placement::Place(PlacementRequest& request) const
{
    const auto ranks = request.workload.GetRankCount();
    const auto needed = (ranks + request.ranksPerHost - 1) / request.ranksPerHost;
    const auto free = request.freeHosts.size();
    if (needed > free)
    {
        throw InputError("workload.ranks",
                         ranks,
                         " ranks need ",
                         needed,
                         " hosts at ranks_per_host = ",
                         request.ranksPerHost,
                         ", but the network has ",
                         free,
                         free < request.shape.hosts ? " left" : "");
    }
    return DoPlace(request);
}

std::vector<uint32_t>
Placement::Fill(const PlacementRequest& request)
{
    std::vector<uint32_t> hosts(request.workload.GetRankCount());
    for (size_t rank = 0; rank < hosts.size(); ++rank)
    {
        hosts[rank] = request.freeHosts[rank / request.ranksPerHost];
    }
    return hosts;
}

/// Takes the free hosts in order.
class LinearPlacement : public Placement
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<LinearPlacement, Placement>("LinearPlacement");
        return tid;
    }

  private:
    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        return Fill(request);
    }
};

PHOTONIC_REGISTER(LinearPlacement, "linear", "The free hosts in order.");

/// Takes the free hosts in a random order.
class RandomPlacement : public Placement
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<RandomPlacement, Placement>("RandomPlacement");
        return tid;
    }

  private:
    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        ShuffleItems(request.freeHosts, request.random);
        return Fill(request);
    }
};

PHOTONIC_REGISTER(RandomPlacement, "random", "The free hosts in a random order.");

/// Takes blocks of consecutive hosts in a random order, as a busy machine's scheduler leaves them.
class FragmentedPlacement : public Placement
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<FragmentedPlacement, Placement>("FragmentedPlacement");
        return tid;
    }

  private:
    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        std::vector<uint32_t> turns(request.shape.hosts / request.fragmentSize + 1);
        std::iota(turns.begin(), turns.end(), 0);
        ShuffleItems(turns, request.random);
        std::ranges::sort(request.freeHosts, {}, [&](uint32_t host) {
            return std::pair(turns[host / request.fragmentSize], host);
        });
        return Fill(request);
    }
};

PHOTONIC_REGISTER(FragmentedPlacement, "fragmented", "Blocks of hosts in a random order.");

/// Gives each rack and pod of a trace racks and pods of its own.
class RecordedPlacement : public Placement
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<RecordedPlacement, Placement>("RecordedPlacement");
        return tid;
    }

  private:
    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        const auto origins = request.workload.GetOrigins();
        if (origins.size() != request.workload.GetRankCount())
        {
            throw InputError("workload.placement",
                             "\"recorded\" needs a trace that names racks and pods, as raw "
                             "Fbflow samples do");
        }
        const auto rack = request.shape.hostsPerRack;
        auto hosts = Lay(request, origins, rack, request.shape.hostsPerPod);
        if (hosts.empty())
        {
            hosts = Lay(request, origins, rack, rack);
            request.results.Warn(std::string("the network is too small to keep the trace's ") +
                                 (hosts.empty() ? "racks or pods" : "pods") +
                                 " apart, so they are packed in order");
        }
        return hosts.empty() ? Lay(request, origins, 1, 1) : hosts;
    }

    /// Begins each rack and pod in a fresh block of so many hosts. Empty if they do not fit.
    static std::vector<uint32_t> Lay(const PlacementRequest& request,
                                     const std::vector<RankOrigin>& origins,
                                     uint32_t rackBlock,
                                     uint32_t podBlock)
    {
        std::vector<uint32_t> order(origins.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&origins](uint32_t rank) {
            return std::tuple(origins[rank].pod, origins[rank].rack, rank);
        });
        const bool packs = podBlock == 1;
        std::vector<uint32_t> hosts(origins.size());
        auto host = request.freeHosts.begin();
        auto previous = origins[order.front()];
        uint32_t onHost = 0;
        for (const auto rank : order)
        {
            const auto origin = origins[rank];
            const bool moves =
                !packs && (origin.pod != previous.pod || origin.rack != previous.rack);
            if (moves || onHost == request.ranksPerHost)
            {
                const auto block = !moves ? 1 : origin.pod != previous.pod ? podBlock : rackBlock;
                host = std::ranges::lower_bound(request.freeHosts, (*host / block + 1) * block);
                onHost = 0;
            }
            if (host == request.freeHosts.end())
            {
                return {};
            }
            hosts[rank] = *host;
            ++onHost;
            previous = origin;
        }
        return hosts;
    }
};

PHOTONIC_REGISTER(RecordedPlacement, "recorded", "Keeps a trace's racks and pods together.");

std::vector<std::string>
ListPlacements()
{
    std::vector<std::string> names;
    for (const auto& component : GetComponents(Placement::GetTypeId()))
    {
        names.push_back(component.name);
    }
    return names;
}

std::vector<uint32_t>
ReadPlacement(const std::string& path, std::optional<uint32_t> ranks)
{
    constexpr uint32_t UNSET = UINT32_MAX;
    std::ifstream file(path);
    if (!file)
    {
        throw InputError("workload.placement",
                         "\"",
                         path,
                         "\" is neither a rule nor a readable file");
    }
    std::vector<uint32_t> hosts(ranks.value_or(0), UNSET);
    bool hasHeader = false;
    std::string line;
    for (uint64_t number = 1; std::getline(file, line); ++number)
    {
        const auto place = [&] { return path + ": line " + std::to_string(number); };
        line.erase(0, line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        line = Trim(line);
        if (const auto comma = line.find(','); comma != std::string::npos)
        {
            line = Trim(line.substr(0, comma)) + ',' + Trim(line.substr(comma + 1));
        }
        if (line.empty() || (line == "rank,host" && !std::exchange(hasHeader, true)))
        {
            continue;
        }
        if (!hasHeader)
        {
            throw InputError(place(), "the header has to be rank,host");
        }
        uint32_t rank = UNSET;
        uint32_t host = UNSET;
        const char* end = line.data() + line.size();
        const char* comma = std::from_chars(line.data(), end, rank).ptr;
        if (*comma != ',' || std::from_chars(comma + 1, end, host).ptr != end ||
            rank >= MAX_RANKS || host == UNSET)
        {
            throw InputError(place(), "expected a rank below ", MAX_RANKS, " and a host");
        }
        hosts.resize(std::max<size_t>(hosts.size(), rank + 1), UNSET);
        if (std::exchange(hosts[rank], host) != UNSET)
        {
            throw InputError(place(), "rank ", rank, " is placed twice");
        }
    }
    hosts.resize(ranks.value_or(std::max<size_t>(hosts.size(), 1)), UNSET);
    if (const auto gap = std::ranges::find(hosts, UNSET); gap != hosts.end())
    {
        throw InputError("workload.placement",
                         "the file gives no host to rank ",
                         gap - hosts.begin(),
                         " of ",
                         hosts.size());
    }
    return hosts;
}

} // namespace ns3::photonic
