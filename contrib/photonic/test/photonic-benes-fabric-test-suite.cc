// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-test-case.h"

#include "ns3/photonic-benes-optics.h"
#include "ns3/photonic-benes-routing.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-pattern.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace ns3::photonic
{

namespace
{

template <typename Visit>
void
ForEachPath(const BenesFabric& fabric, Visit visit)
{
    for (uint32_t input = 0; input < fabric.GetPorts(); ++input)
    {
        for (uint32_t output = 0; output < fabric.GetPorts(); ++output)
        {
            for (const auto& path : fabric.GetPaths(input, output))
            {
                visit(input, output, path);
            }
        }
    }
}

/// Follows a signature by the network's recursive definition, without the fabric's wiring.
uint32_t
Steer(uint32_t ports, const std::string& signature)
{
    const uint32_t last = signature.back() - '0';
    return ports == 2 ? last
                      : 2 * Steer(ports / 2, signature.substr(1, signature.size() - 2)) + last;
}

/// @return whether the paths can be lit together, and light then reaches their outputs
bool
AreCompatible(const BenesFabric& fabric, const std::vector<BenesGrant>& grants)
{
    std::set<std::pair<uint32_t, uint32_t>> waveguides;
    std::map<std::pair<uint32_t, uint32_t>, bool> isBar;
    for (const auto& [input, output, path] : grants)
    {
        uint32_t row = input;
        for (uint32_t stage = 0; stage < fabric.GetStages(); ++stage)
        {
            row = stage == 0 ? row : fabric.GetNextRow(stage - 1, row);
            const bool wanted = fabric.IsBar(*path, stage);
            if (isBar.try_emplace({stage, row / 2}, wanted).first->second != wanted)
            {
                return false;
            }
            row ^= !wanted;
            if (!waveguides.emplace(stage, row).second)
            {
                return false;
            }
        }
        if (row != output)
        {
            return false;
        }
    }
    return true;
}

std::vector<BenesGrant>
DrawPermutation(uint32_t ports, FastRandom& random)
{
    std::vector<uint32_t> outputs(ports);
    std::iota(outputs.begin(), outputs.end(), 0);
    ShuffleItems(outputs, random);
    std::vector<BenesGrant> grants;
    grants.reserve(ports);
    for (uint32_t input = 0; input < ports; ++input)
    {
        grants.push_back({input, outputs[input], nullptr});
    }
    ShuffleItems(grants, random);
    return grants;
}

void
SignaturesLeadToTheirOutputs(Case& test)
{
    for (uint32_t ports = 2; ports <= 64; ports *= 2)
    {
        const BenesFabric fabric(ports);
        uint32_t right = 0;
        ForEachPath(fabric, [&](uint32_t input, uint32_t output, const BenesPath& path) {
            right += path.input == input && path.GetOutput() == output &&
                     Steer(ports, path.FormatSignature()) == output;
        });
        EXPECT_EQ(right, ports * ports * ports / 2);
    }
}

void
LivePathsNeverMeet(Case& test)
{
    FastRandom random;
    for (const char* name : {"m_x", "m_b", "m_xb", "m_bx", "rnd"})
    {
        const auto routing = CreateComponent<BenesRouting>(name);
        for (uint32_t trial = 0; trial < 64; ++trial)
        {
            BenesFabric fabric(2 << trial % (trial < 8 ? 8 : 5));
            std::vector<BenesGrant> live;
            for (auto grant : DrawPermutation(fabric.GetPorts(), random))
            {
                grant.path = routing->Choose(fabric, grant.input, grant.output);
                if (grant.path)
                {
                    fabric.SetLit(*grant.path, true);
                    live.push_back(grant);
                }
                else if (fabric.GetPorts() <= 16)
                {
                    for (const auto& path : fabric.GetPaths(grant.input, grant.output))
                    {
                        auto more = live;
                        more.push_back({grant.input, grant.output, &path});
                        EXPECT(!AreCompatible(fabric, more));
                    }
                }
                if (!live.empty() && random.Below(8) == 0)
                {
                    fabric.SetLit(*live.front().path, false);
                    live.erase(live.begin());
                }
            }
            EXPECT(AreCompatible(fabric, live));
        }
    }
}

void
LoopingRoutesEveryPermutation(Case& test)
{
    const auto looping = CreateComponent<BenesRouting>("looping");
    const BenesFabric eight(8);
    std::array<uint32_t, 8> outputs{0, 1, 2, 3, 4, 5, 6, 7};
    uint32_t routed = 0;
    do
    {
        std::vector<BenesGrant> grants;
        grants.reserve(8);
        for (uint32_t input = 0; input < 8; ++input)
        {
            grants.push_back({input, outputs[input], nullptr});
        }
        looping->Arrange(eight, grants);
        routed += AreCompatible(eight, grants);
    } while (std::ranges::next_permutation(outputs).found);
    EXPECT_EQ(routed, 40320);

    FastRandom random;
    for (uint32_t ports = 2; ports <= BENES_MAX_PORTS; ports *= 2)
    {
        const BenesFabric fabric(ports);
        for (uint32_t trial = 0; trial < 20; ++trial)
        {
            auto grants = DrawPermutation(ports, random);
            grants.resize(trial % 2 ? ports : random.Below(ports));
            looping->Arrange(fabric, grants);
            EXPECT(AreCompatible(fabric, grants));
        }
    }
}

/// Lu et al. 2016 measured about 6.7 dB with every MZI crossed and 14 dB with every MZI in bar.
void
LossMatchesTheChip(Case& test)
{
    const auto optics = CreateObject<BenesOptics>();
    std::map<uint32_t, double> meanByBars;
    ForEachPath(BenesFabric(16), [&](uint32_t, uint32_t, const BenesPath& path) {
        meanByBars[path.barStates] += optics->GetLoss(path) / 16;
    });
    EXPECT_NEAR(meanByBars[0], 6.7, 1);
    EXPECT_NEAR(meanByBars[7], 14, 1);
    // 15 dB below 0 dBm is the receiver's need, so 15 dB of loss takes 1 mW of light.
    EXPECT_NEAR(optics->GetLaserPower(15), 1e-3 / 0.25, 1e-12);
}

void
SharedMziIsPaidOnce(Case& test)
{
    const BenesFabric fabric(2);
    const auto optics = CreateObject<BenesOptics>();
    BenesMeter meter(fabric, *optics);
    const Ticks second = Seconds(1).GetTimeStep();
    meter.Add(fabric.GetPaths(0, 1)[0], 0, 3 * second);
    meter.Add(fabric.GetPaths(1, 0)[0], second, 2 * second);
    meter.Add(fabric.GetPaths(1, 0)[0], 2 * second, 4 * second);
    meter.Add(fabric.GetPaths(0, 0)[0], 10 * second, 12 * second);
    EXPECT_NEAR(meter.GetTuningEnergy(Seconds(20)), 6 * 15.7e-3 + 2 * 5.17e-3, 1e-12);
    EXPECT_NEAR(meter.GetTuningEnergy(Seconds(11)), 5 * 15.7e-3 + 5.17e-3, 1e-12);
    EXPECT_NEAR(meter.GetMaxLoss(), 1.84, 1e-12);
    EXPECT_NEAR(meter.GetMeanLoss(), (3 * 0.84 + 1.84) / 4, 1e-12);
}

const Suite g_fabric("photonic-benes-fabric",
                     {{"signatures lead to their outputs", SignaturesLeadToTheirOutputs},
                      {"live paths never meet, and no free one is missed", LivePathsNeverMeet},
                      {"looping routes every permutation", LoopingRoutesEveryPermutation},
                      {"loss matches the fabricated chip", LossMatchesTheChip},
                      {"a shared MZI is paid for once", SharedMziIsPaidOnce}});

} // namespace

} // namespace ns3::photonic
