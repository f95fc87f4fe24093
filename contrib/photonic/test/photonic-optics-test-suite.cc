// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

namespace ns3::photonic
{

namespace
{

/// Hosts that send into one OCS and receive from it.
struct Star
{
    Ptr<OcsDevice> ocs = CreateObject<OcsDevice>();
    std::vector<Ptr<EthernetPort>> hosts;
    std::vector<std::vector<Time>> arrivals;

    explicit Star(const IntList& ituChannels)
        : arrivals(ituChannels.size())
    {
        CreateObject<Node>()->AddDevice(ocs);
        for (const auto channel : ituChannels)
        {
            const auto port = MakeHostPort(hosts.size());
            const auto in =
                CreateObjectWithAttributes<WdmChannel>("FirstChannel", UintegerValue(channel));
            const auto out = CreateObject<WdmChannel>();
            port->SetTransmitFibre(in);
            port->SetReceiveFibre(out);
            RecordArrivals(port, arrivals[ocs->AddPort(in, out)]);
            hosts.push_back(port);
        }
    }
};

void
GridMatchesTheStandard(Case& test)
{
    EXPECT_NEAR(GetItuTerahertz(ITU_ANCHOR_CHANNEL), 193.1, 1e-9);
    EXPECT_NEAR(GetItuNanometres(26), 1556.55, 0.005);
    EXPECT_NEAR(GetItuNanometres(38), 1546.92, 0.005);
}

void
OnlyChangedCircuitsGoDark(Case& test)
{
    Star star({26, 30, 34});
    for (const auto& host : star.hosts)
    {
        SendFrames(host, 0, 100);
    }
    Simulator::Schedule(MicroSeconds(10), &OcsDevice::Reconfigure, star.ocs, IntList{1, 0, 2});
    Simulator::Run();
    // Light is not stored: one serialisation and two fibres.
    EXPECT_EQ(star.arrivals[2].at(0), PicoSeconds(1'230'400 + 1'000'000));
    EXPECT_EQ(star.arrivals[2].size(), 100);
    // Seven frames are past the OCS at 10 us, and frame 25 is the first to start after 30 us.
    EXPECT_EQ(star.hosts[0]->GetDrops()[DropCause::OUTAGE], 18);
    EXPECT_EQ(star.arrivals[1].at(7), PicoSeconds(26 * 1'230'400 + 1'000'000));
    EXPECT_INPUT_ERROR(star.ocs->Reconfigure({0, 0, 1}), "each of its 3 outputs once");
}

void
RingsSelectByWavelength(Case& test)
{
    const auto optics = CreateObject<MicroringOptics>();
    EXPECT_NEAR(optics->GetDropResponse(0.35), 0.5, 1e-12);
    EXPECT_NEAR(optics->GetDropResponse(13), 1, 1e-12);

    // Channels 26 and 28 are 1.61 nm apart, and 1 + (2 x 1.61 / 0.7)^2 is 13.5 dB.
    const auto testbed = Star({26, 28, 34, 38}).ocs->GetBudget(0);
    EXPECT_NEAR(testbed.extinctionDb, 13.5, 0.05);
    EXPECT_NEAR(testbed.receivedDbm, -2.5, 1e-9);
    EXPECT_EQ(testbed.bitErrorRate, 0);
    EXPECT_NEAR(Star({26, 28}).ocs->GetBudget(1).tuningNm, 13 - 1.61 - 1.27, 0.01);
    EXPECT(!Star({26, 27}).ocs->GetBudget(0).Closes());
    // Sixteen channels are 12.8 nm, where the ring resonates again.
    EXPECT(!Star({26, 42}).ocs->GetBudget(0).Closes());
    for (const uint32_t radix : {1, 2, 4, 5, 16, 1024})
    {
        EXPECT_EQ(optics->GetWorstBudget(radix).bitErrorRate, 0);
    }
}

void
MarginGivesErrors(Case& test)
{
    SetDefault("MicroringOptics::SensitivityDbm", "-2.5");
    EXPECT_NEAR(Star({26}).ocs->GetBudget(0).bitErrorRate, 1e-12, 1e-15);

    // A Q of 3.719 is a bit error rate of 1e-4.
    SetDefault("MicroringOptics::SensitivityDbm",
               std::to_string(-2.5 - 10 * std::log10(3.719 / 7.0345)));
    SetDefault("EthernetPort::QueueSize", "unlimited");
    Star star({26});
    star.hosts[0]->AssignStreams(1);
    SendFrames(star.hosts[0], 0, 5000);
    Simulator::Run();
    EXPECT_NEAR(star.arrivals[0].size() / 5000.0, std::pow(1 - 1e-4, 8 * 1518), 0.025);
    EXPECT_EQ(star.hosts[0]->GetDrops()[DropCause::CORRUPTION], 5000 - star.arrivals[0].size());
}

void
OpenCircuitsAreReported(Case& test)
{
    const Settings steering{{"policy", "fixed"}};
    EXPECT_INPUT_ERROR(MakeFabric("fat-tree", {{"insertion_loss_db", "40"}}, steering)->Install(),
                       "insertion loss 40.00 dB");
    Config::Reset();
    EXPECT_INPUT_ERROR(
        MakeFabric("fat-tree", {{"ocs_design", "bus"}, {"pods", "5"}}, steering)->Install(),
        "network.itu_channels");
}

const Suite g_optics("photonic-optics",
                     {{"the grid matches the standard", GridMatchesTheStandard},
                      {"only changed circuits go dark", OnlyChangedCircuitsGoDark},
                      {"rings select by wavelength", RingsSelectByWavelength},
                      {"the margin gives errors", MarginGivesErrors},
                      {"open circuits are reported", OpenCircuitsAreReported}});

} // namespace

} // namespace ns3::photonic
