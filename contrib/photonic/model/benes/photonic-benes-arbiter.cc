// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-arbiter.h"

#include "ns3/photonic-components.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BenesArbiter);

TypeId
BenesArbiter::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::BenesArbiter").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

void
BenesArbiter::SetStream(int64_t stream)
{
    m_random.SetStream(stream);
}

/// Serves the inputs in a fresh random order each round.
class BenesRandomArbiter : public BenesArbiter
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesRandomArbiter, BenesArbiter>("BenesRandomArbiter");
        return tid;
    }

    void Arbitrate(BenesRound& round, std::vector<uint32_t>& inputs) override
    {
        for (size_t left = inputs.size(); left > 0; --left)
        {
            std::swap(inputs[m_random.Below(left)], inputs[left - 1]);
            round.Serve(inputs[left - 1]);
        }
    }
};

PHOTONIC_REGISTER(BenesRandomArbiter,
                  "random",
                  "Serves the inputs in a fresh random order each round.");

/// Serves the inputs in port order, from one port further each round.
class BenesRoundRobinArbiter : public BenesArbiter
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesRoundRobinArbiter, BenesArbiter>("BenesRoundRobinArbiter");
        return tid;
    }

    void Arbitrate(BenesRound& round, std::vector<uint32_t>& inputs) override
    {
        const uint32_t first = m_first ? *m_first : m_random.Below(round.GetPorts());
        std::ranges::rotate(inputs, std::ranges::lower_bound(inputs, first));
        for (const auto input : inputs)
        {
            round.Serve(input);
        }
        m_first = (first + 1) % round.GetPorts();
    }

  private:
    /// The port that comes first in the next round. It starts at random, as on a switch that has
    /// been running: from port 0, the order would suit the fabric unusually well.
    std::optional<uint32_t> m_first;
};

PHOTONIC_REGISTER(BenesRoundRobinArbiter,
                  "round-robin",
                  "Serves the inputs in port order, from one port further each round.");

/// Serves first the input whose last grant is oldest; ties go by port.
class BenesOldestArbiter : public BenesArbiter
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId()
    {
        static TypeId tid =
            MakeComponentTypeId<BenesOldestArbiter, BenesArbiter>("BenesOldestArbiter");
        return tid;
    }

    void Arbitrate(BenesRound& round, std::vector<uint32_t>& inputs) override
    {
        ++m_rounds;
        m_lastServed.resize(round.GetPorts());
        std::ranges::sort(inputs, {}, [this](uint32_t input) {
            return std::pair(m_lastServed[input], input);
        });
        for (const auto input : inputs)
        {
            if (round.Serve(input))
            {
                m_lastServed[input] = m_rounds;
            }
        }
    }

  private:
    uint64_t m_rounds{0};               ///< The rounds so far.
    std::vector<uint64_t> m_lastServed; ///< By input, the round of its last grant.
};

PHOTONIC_REGISTER(BenesOldestArbiter,
                  "oldest",
                  "Serves first the input whose last grant is oldest; ties go by port.");

} // namespace ns3::photonic
