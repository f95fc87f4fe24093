// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-routing.h"

#include "ns3/photonic-components.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesRouting);
NS_OBJECT_ENSURE_REGISTERED(BenesRanking);

TypeId
BenesRouting::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesRouting").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

const BenesPath*
BenesRouting::Choose(const BenesFabric&, uint32_t, uint32_t)
{
    NS_FATAL_ERROR(GetInstanceTypeId().GetName() << " has to supply Choose");
}

bool
BenesRouting::Rearranges() const
{
    return false;
}

void
BenesRouting::Arrange(const BenesFabric&, std::vector<BenesGrant>&)
{
    NS_FATAL_ERROR(GetInstanceTypeId().GetName() << " has to supply Arrange");
}

void
BenesRouting::SetStream(int64_t stream)
{
    m_random.SetStream(stream);
}

TypeId
BenesRanking::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesRanking").SetParent<BenesRouting>().SetGroupName("Photonic");
    return tid;
}

const BenesPath*
BenesRanking::Choose(const BenesFabric& fabric, uint32_t input, uint32_t output)
{
    const BenesPath* best = nullptr;
    double bestRank = 0;
    for (const auto& path : fabric.GetPaths(input, output))
    {
        if (fabric.IsFree(path))
        {
            const double rank = Rank(path);
            if (!best || rank < bestRank)
            {
                best = &path;
                bestRank = rank;
            }
        }
    }
    return best;
}

namespace
{

/// More than any path's crossings or bar states, so that one count only breaks the other's ties.
constexpr double FIRST_CRITERION = 1 << 16;

} // namespace

/// The free path with the fewest waveguide crossings.
class BenesFewestCrossings : public BenesRanking
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesFewestCrossings, BenesRanking>("BenesFewestCrossings");
        return tid;
    }

  private:
    double Rank(const BenesPath& path) override
    {
        return path.crossings;
    }
};

PHOTONIC_REGISTER(BenesFewestCrossings,
                  "m_x",
                  "The free path with the fewest waveguide crossings.");

/// The free path with the fewest MZIs in the bar state.
class BenesFewestBars : public BenesRanking
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<BenesFewestBars, BenesRanking>("BenesFewestBars");
        return tid;
    }

  private:
    double Rank(const BenesPath& path) override
    {
        return path.barStates;
    }
};

PHOTONIC_REGISTER(BenesFewestBars, "m_b", "The free path with the fewest MZIs in the bar state.");

/// The fewest crossings, then the fewest bar states.
class BenesCrossingsThenBars : public BenesRanking
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesCrossingsThenBars, BenesRanking>("BenesCrossingsThenBars");
        return tid;
    }

  private:
    double Rank(const BenesPath& path) override
    {
        return path.crossings * FIRST_CRITERION + path.barStates;
    }
};

PHOTONIC_REGISTER(BenesCrossingsThenBars,
                  "m_xb",
                  "The fewest crossings, then the fewest bar states.");

/// The fewest bar states, then the fewest crossings.
class BenesBarsThenCrossings : public BenesRanking
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesBarsThenCrossings, BenesRanking>("BenesBarsThenCrossings");
        return tid;
    }

  private:
    double Rank(const BenesPath& path) override
    {
        return path.barStates * FIRST_CRITERION + path.crossings;
    }
};

PHOTONIC_REGISTER(BenesBarsThenCrossings,
                  "m_bx",
                  "The fewest bar states, then the fewest crossings.");

/// Any free path, at random.
class BenesRandomPath : public BenesRanking
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<BenesRandomPath, BenesRanking>("BenesRandomPath");
        return tid;
    }

  private:
    double Rank(const BenesPath& /* path */) override
    {
        return m_random.Uniform();
    }
};

PHOTONIC_REGISTER(BenesRandomPath, "rnd", "Any free path, at random.");

/// The looping algorithm: never blocks, ignores loss, and needs TDM.
class BenesLooping : public BenesRouting
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<BenesLooping, BenesRouting>("BenesLooping");
        return tid;
    }

    bool Rearranges() const override
    {
        return true;
    }

    void Arrange(const BenesFabric& fabric, std::vector<BenesGrant>& grants) override
    {
        std::vector<uint32_t> subnetworks(grants.size(), 0);
        for (uint32_t level = 0; level < fabric.GetStages() / 2; ++level)
        {
            Split(fabric.GetPorts(), level, grants, subnetworks);
        }
        for (size_t i = 0; i < grants.size(); ++i)
        {
            grants[i].path = &fabric.GetPaths(grants[i].input, grants[i].output)[subnetworks[i]];
        }
    }

  private:
    /**
     * Send each grant to the upper or lower half of its subnetwork. Two grants that meet in an
     * outer MZI have to part; those constraints form chains and even loops, which alternate.
     */
    static void Split(uint32_t ports,
                      uint32_t level,
                      const std::vector<BenesGrant>& grants,
                      std::vector<uint32_t>& subnetworks)
    {
        constexpr uint32_t NONE = UINT32_MAX;
        const auto row = [&](uint32_t grant, uint32_t side) {
            const uint32_t port = side == 0 ? grants[grant].input : grants[grant].output;
            return side * ports + subnetworks[grant] * (ports >> level) + (port >> level);
        };
        std::vector<uint32_t> users(2 * ports, NONE);
        for (uint32_t grant = 0; grant < grants.size(); ++grant)
        {
            users[row(grant, 0)] = users[row(grant, 1)] = grant;
        }
        std::vector<uint32_t> halves(grants.size(), NONE);
        for (uint32_t first = 0; first < grants.size(); ++first)
        {
            if (halves[first] != NONE)
            {
                continue;
            }
            halves[first] = 0;
            for (uint32_t direction = 0; direction < 2; ++direction)
            {
                for (uint32_t grant = first, side = direction;; side ^= 1)
                {
                    const uint32_t neighbour = users[row(grant, side) ^ 1];
                    if (neighbour == NONE || halves[neighbour] != NONE)
                    {
                        break;
                    }
                    halves[neighbour] = halves[grant] ^ 1;
                    grant = neighbour;
                }
            }
        }
        for (uint32_t grant = 0; grant < grants.size(); ++grant)
        {
            subnetworks[grant] = 2 * subnetworks[grant] + halves[grant];
        }
    }
};

PHOTONIC_REGISTER(BenesLooping,
                  "looping",
                  "The looping algorithm: never blocks, ignores loss, and needs TDM.");

} // namespace ns3::photonic
