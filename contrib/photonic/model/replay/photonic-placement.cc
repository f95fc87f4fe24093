// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-placement.h"

#include "detail/photonic-plain-table.h"
#include "photonic-pattern.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>

namespace ns3::photonic
{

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
        const auto& shape = request.shape;
        const bool isLabelled = request.fragmentsAreRacks && !shape.racks.empty();
        // A block is known by its first host.
        std::map<uint32_t, uint32_t> firstOfRack;
        for (uint32_t host = 0; isLabelled && host < shape.hosts; ++host)
        {
            firstOfRack.emplace(shape.racks[host], host);
        }
        std::vector<uint32_t> turns(isLabelled ? shape.hosts
                                               : shape.hosts / request.fragmentSize + 1);
        std::iota(turns.begin(), turns.end(), 0);
        ShuffleItems(turns, request.random);
        std::ranges::sort(request.freeHosts, {}, [&](uint32_t host) {
            const auto block =
                isLabelled ? firstOfRack[shape.racks[host]] : host / request.fragmentSize;
            return std::pair(turns[block], host);
        });
        return Fill(request);
    }
};

PHOTONIC_REGISTER(FragmentedPlacement, "fragmented", "Blocks of hosts in a random order.");

/// Spans as few pods as it can, and ends in the fullest pod that has room for the rest.
class PackedPlacement : public Placement
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<PackedPlacement, Placement>("PackedPlacement");
        return tid;
    }

  private:
    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        std::map<uint32_t, std::vector<uint32_t>> freeByPod;
        for (const auto host : std::exchange(request.freeHosts, {}))
        {
            freeByPod[request.shape.GetPod(host)].push_back(host);
        }
        std::multimap<size_t, uint32_t> podsByRoom;
        for (const auto& [pod, hosts] : freeByPod)
        {
            podsByRoom.emplace(hosts.size(), pod);
        }
        const auto needed = (request.workload.GetRankCount() - 1) / request.ranksPerHost + 1;
        auto& taken = request.freeHosts;
        while (taken.size() < needed)
        {
            const auto wanted = std::min(needed - taken.size(), podsByRoom.rbegin()->first);
            const auto& hosts =
                freeByPod[podsByRoom.extract(podsByRoom.lower_bound(wanted)).mapped()];
            taken.insert(taken.end(), hosts.begin(), hosts.end());
        }
        return Fill(request);
    }
};

PHOTONIC_REGISTER(PackedPlacement, "packed", "As few pods as the free hosts allow.");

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
    /// A part of the network.
    enum class Unit
    {
        HOST,
        RACK,
        POD
    };

    std::vector<uint32_t> DoPlace(PlacementRequest& request) const override
    {
        const auto origins = request.workload.GetOrigins();
        if (origins.size() != request.workload.GetRankCount())
        {
            throw InputError("workload.placement",
                             "\"recorded\" needs a trace that names racks and pods, as raw "
                             "Fbflow samples do");
        }
        const auto& shape = request.shape;
        std::ranges::sort(request.freeHosts, {}, [&shape](uint32_t host) {
            return std::tuple(shape.GetPod(host), shape.GetRack(host), host);
        });
        auto hosts = Lay(request, origins, Unit::RACK, Unit::POD);
        if (hosts.empty())
        {
            hosts = Lay(request, origins, Unit::RACK, Unit::RACK);
            request.results.Warn(std::string("the network is too small to keep the trace's ") +
                                 (hosts.empty() ? "racks or pods" : "pods") +
                                 " apart, so they are packed in order");
        }
        return hosts.empty() ? Lay(request, origins, Unit::HOST, Unit::HOST) : hosts;
    }

    /// Begins each rack and pod in a fresh unit of the network. Empty if they do not fit.
    static std::vector<uint32_t> Lay(const PlacementRequest& request,
                                     const std::vector<RankOrigin>& origins,
                                     Unit forRack,
                                     Unit forPod)
    {
        std::vector<uint32_t> order(origins.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&origins](uint32_t rank) {
            return std::tuple(origins[rank].pod, origins[rank].rack, rank);
        });
        const auto unitOf = [&shape = request.shape](Unit unit, uint32_t host) {
            return unit == Unit::HOST   ? host
                   : unit == Unit::RACK ? shape.GetRack(host)
                                        : shape.GetPod(host);
        };
        const bool packs = forPod == Unit::HOST;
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
                const auto unit = !moves                       ? Unit::HOST
                                  : origin.pod != previous.pod ? forPod
                                                               : forRack;
                host = std::find_if(host, request.freeHosts.end(), [&](uint32_t next) {
                    return unitOf(unit, next) != unitOf(unit, *host);
                });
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
    detail::ReadPlainTable(file, path, "rank,host", [&](auto cells) -> std::string {
        const auto isBelow = [](double cell, double end) {
            return cell >= 0 && cell < end && cell == std::floor(cell);
        };
        if (!isBelow(cells[0], MAX_RANKS) || !isBelow(cells[1], UNSET))
        {
            return "expected a rank below " + std::to_string(MAX_RANKS) + " and a host";
        }
        const auto rank = static_cast<size_t>(cells[0]);
        hosts.resize(std::max(hosts.size(), rank + 1), UNSET);
        const bool isNew = std::exchange(hosts[rank], static_cast<uint32_t>(cells[1])) == UNSET;
        return isNew ? "" : "rank " + std::to_string(rank) + " is placed twice";
    });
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
