// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fabric-fixtures.h"

#include "ns3/photonic-fibre-helper.h"
#include "ns3/photonic-ocs-device.h"
#include "ns3/photonic-passive-awgr.h"
#include "ns3/photonic-wdm-parts.h"

namespace ns3::photonic
{

namespace
{

/// A full frame at 10 Gb/s, in picoseconds.
constexpr int64_t FRAME = 1'230'400;

template <typename Part>
Ptr<Part>
Make(const Settings& attributes = {})
{
    ObjectFactory factory;
    factory.SetTypeId(Part::GetTypeId());
    for (const auto& [name, value] : attributes)
    {
        factory.Set(name, StringValue(value));
    }
    return factory.Create<Part>();
}

/// Hosts with tunable transceivers, and fibres of 500 ns that lose nothing.
struct Bench
{
    FibreHelper fibres;
    NetDeviceContainer ports;
    std::vector<std::vector<Time>> arrivals;
    std::map<std::string, uint64_t> drops;

    explicit Bench(const std::vector<double>& channels)
        : arrivals(channels.size())
    {
        fibres.SetChannelAttribute("AttenuationDbPerKm", StringValue("0"));
        TransceiverHelper helper;
        helper.SetTransceiverAttribute("Tunable", StringValue("true"));
        helper.SetDeviceAttribute("QueueSize", StringValue("unlimited"));
        ports = helper.Install(NodeContainer(channels.size()));
        for (uint32_t host = 0; host < channels.size(); ++host)
        {
            (*this)[host]->SetAttribute("ItuChannel", StringValue(FormatNumber(channels[host])));
            RecordArrivals(ports.Get(host), arrivals[host]);
            ports.Get(host)->TraceConnectWithoutContext(
                "Drop",
                Callback<void, Ptr<const Packet>, const char*>(
                    [this](auto, const char* cause) { ++drops[cause]; }));
        }
    }

    Ptr<Transceiver> operator[](uint32_t host) const
    {
        return TransceiverHelper::Get(ports.Get(host));
    }

    void Send(uint32_t host, uint32_t frames) const
    {
        for (const auto port = ports.Get(host); frames > 0; --frames)
        {
            port->Send(Create<Packet>(1500), port->GetBroadcast(), TEST_PROTOCOL);
        }
    }

    /// Put host n on input n of a part. @return the part
    Ptr<OpticalPart> Feed(Ptr<OpticalPart> part) const
    {
        for (uint32_t host = 0; host < part->GetInputCount(); ++host)
        {
            fibres.Connect((*this)[host]->Output(), part->Input(host));
        }
        return part;
    }

    /// Put host n on output n of a part. @return the part
    Ptr<OpticalPart> Drain(Ptr<OpticalPart> part) const
    {
        for (uint32_t host = 0; host < part->GetOutputCount(); ++host)
        {
            fibres.Connect(part->Output(host), (*this)[host]->Input());
        }
        return part;
    }
};

void
WavelengthsShareAFibre(Case& test)
{
    Bench bench({31, 32, 33, 34});
    bench[3]->SetAttribute("DataRate", StringValue("40Gbps"));
    const auto amplifier = Make<Amplifier>();
    const auto trunk =
        bench.fibres.Connect(bench.Feed(Make<Multiplexer>())->Output(), amplifier->Input());
    bench.fibres.Connect(amplifier->Output(), bench.Drain(Make<Demultiplexer>())->Input());
    // 10 km, set after the light is on.
    trunk->SetAttribute("Delay", StringValue("48967ns"));
    trunk->SetAttribute("AttenuationDbPerKm", StringValue("0.25"));
    trunk->SetAttribute("LossDb", StringValue("1"));
    for (uint32_t host = 0; host < 4; ++host)
    {
        bench.Send(host, 10);
    }
    Simulator::Run();
    for (uint32_t host = 0; host < 4; ++host)
    {
        const int64_t frame = host == 3 ? FRAME / 4 : FRAME;
        EXPECT_EQ(bench.arrivals[host].at(9), PicoSeconds(10 * frame + 50'467'000));
        EXPECT_NEAR(bench[host]->GetBudget().receivedDbm, -3 - 2.5 - 1 + 10 - 3, 1e-4);
    }
    EXPECT(bench.drops.empty());
}

void
OneWavelengthCollides(Case& test)
{
    Bench bench({31, 31, 32});
    bench[1]->SetLaserOn(false);
    bench.fibres.Connect(bench.Feed(Make<Coupler>({{"Ports", "3"}}))->Output(),
                         bench.Drain(Make<Demultiplexer>({{"Ports", "2"}}))->Input());
    EXPECT_NEAR(bench[0]->GetBudget().receivedDbm, -10 * std::log10(3) - 3, 1e-9);
    for (uint32_t host = 0; host < 3; ++host)
    {
        bench.Send(host, 100);
    }
    Simulator::Schedule(MicroSeconds(10), &Transceiver::SetLaserOn, bench[1], true);
    Simulator::Schedule(MicroSeconds(30), &Transceiver::SetLaserOn, bench[1], false);
    Simulator::Run();
    // Eight frames have left by 10 us, and frame 25 is the first to start after 30 us.
    EXPECT_EQ(bench.arrivals[0].size(), 100 - 17);
    EXPECT_EQ(StaticCast<EthernetPort>(bench.ports.Get(0))->GetDrops()[DropCause::COLLISION], 17);
    EXPECT_EQ(bench.arrivals[1].size(), 100);
    EXPECT_EQ(bench.drops["collision"] + bench.drops["outage"], 17 + 100);
}

void
AReceiverTakesOneSignal(Case& test)
{
    Bench bench({31, 40});
    bench.fibres.Connect(bench.Feed(Make<Coupler>())->Output(), bench[0]->Input());
    bench.Send(0, 5);
    Simulator::Run();
    EXPECT_EQ(bench.drops["collision"], 5);

    bench[1]->SetAttribute("LaunchPowerDbm", StringValue("-20"));
    bench.Send(0, 5);
    bench.Send(1, 5);
    Simulator::Run();
    EXPECT_EQ(bench.arrivals[0].size(), 5);
    EXPECT_EQ(bench.drops["collision"], 10);
    EXPECT_NEAR(bench[0]->GetBudget().penaltyDb, -10 * std::log10(0.99), 1e-9);
}

void
GratingRoutesEveryWavelength(Case& test)
{
    constexpr uint32_t PORTS = 5;
    Bench bench(std::vector<double>(PORTS, 20));
    const auto grating = Make<PassiveAwgr>(
        {{"Ports", "5"}, {"Ranges", "2"}, {"FirstChannel", "20"}, {"SpacingGhz", "50"}});
    bench.Drain(bench.Feed(grating));
    for (uint32_t wavelength = 0; wavelength < 2 * PORTS; ++wavelength)
    {
        for (uint32_t host = 0; host < PORTS; ++host)
        {
            bench[host]->Tune(20 + wavelength / 2.0);
            bench.arrivals[host].clear();
        }
        Simulator::Run();
        for (uint32_t host = 0; host < PORTS; ++host)
        {
            bench.Send(host, 1 + host);
        }
        Simulator::Run();
        for (uint32_t host = 0; host < PORTS; ++host)
        {
            const uint32_t output = (wavelength + PORTS - host) % PORTS;
            EXPECT_EQ(bench.arrivals[output].size(), 1 + host);
            EXPECT_EQ(grating->GetItuChannel(host, output, wavelength / PORTS),
                      20 + wavelength / 2.0);
        }
    }
    EXPECT(bench.drops.empty());
}

void
TuningLosesFrames(Case& test)
{
    for (const bool isGuarded : {false, true})
    {
        Bench hosts({32, 31, 31});
        const auto grating = hosts.Drain(Make<PassiveAwgr>({{"Ports", "3"}}));
        hosts.fibres.Connect(hosts[0]->Output(), grating->Input(0));
        hosts[0]->SetAttribute("TuningTime", StringValue("20us"));
        const auto port = StaticCast<EthernetPort>(hosts.ports.Get(0));
        std::vector<Time> events;
        const Callback<void, double> note([&](double channel) {
            EXPECT_EQ(channel, 33);
            events.push_back(Simulator::Now());
            port->SetHeld(isGuarded && events.size() == 1);
        });
        hosts[0]->TraceConnectWithoutContext("TuningStart", note);
        hosts[0]->TraceConnectWithoutContext("TuningEnd", note);
        hosts.Send(0, 100);
        Simulator::Schedule(MicroSeconds(8), &EthernetPort::SetHeld, port, isGuarded);
        Simulator::Schedule(MicroSeconds(10), &Transceiver::Tune, hosts[0], 33);
        Simulator::Run();
        EXPECT(events == std::vector({MicroSeconds(10), MicroSeconds(30)}));
        EXPECT_EQ(hosts.arrivals[1].size(), isGuarded ? 7 : 8);
        EXPECT_EQ(hosts.drops["tuning"], isGuarded ? 0 : 17);
        EXPECT_EQ(hosts.arrivals[2].size(), isGuarded ? 93 : 75);
        Simulator::Destroy();
    }
}

void
RingsAndOcsGiveTheModelsBudget(Case& test)
{
    const std::vector<double> channels{26, 28, 34, 38};
    const auto model = Make<MicroringOptics>({{"AmplifierGainDb", "0"}, {"OcsDesign", "bus"}});
    std::vector<std::vector<double>> nanometres;
    for (const double channel : channels)
    {
        nanometres.push_back({GetItuNanometres(channel)});
    }
    const double coupling = 10 * std::log10(4);

    Bench ringed(channels);
    const auto ring = Make<Microring>({{"ItuChannel", "26"}, {"DropLossDb", "12.5"}});
    ringed.fibres.Connect(ringed.Feed(Make<Coupler>({{"Ports", "4"}}))->Output(), ring->Input());
    ringed.fibres.Connect(ring->Output(Microring::DROP), ringed[0]->Input());
    EXPECT_NEAR(ringed[0]->GetBudget().extinctionDb, 13.5, 0.05);
    EXPECT_NEAR(ringed[0]->GetBudget().marginDb + coupling,
                model->GetBudget(nanometres, 0, 0).marginDb,
                1e-9);

    Bench bench(channels);
    const auto ocs = CreateObject<OcsDevice>();
    const auto bus = bench.fibres.From(bench.Feed(Make<Coupler>({{"Ports", "4"}}))->Output());
    for (uint32_t port = 0; port < 4; ++port)
    {
        ocs->AddPort(port == 0 ? bus : nullptr, bench.fibres.To(bench[port]->Input()));
        ocs->PresetWavelength(0, channels[port], port);
    }
    std::vector<uint32_t> outputs;
    const Callback<void, uint32_t, uint32_t> note([&](auto, auto to) { outputs.push_back(to); });
    ocs->TraceConnectWithoutContext("CircuitDark", note);
    ocs->TraceConnectWithoutContext("CircuitLit", note);
    for (uint32_t host = 0; host < 4; ++host)
    {
        EXPECT_NEAR(bench[host]->GetBudget().marginDb + coupling,
                    model->GetBudget(nanometres, host, host).marginDb,
                    1e-9);
        bench.Send(host, 100);
    }
    Simulator::Schedule(MicroSeconds(10), [&] {
        ocs->ReconfigureWavelength(0, 26, 3);
        ocs->ReconfigureWavelength(0, 38, 0);
    });
    Simulator::Run();
    // Seven frames of each are past the OCS at 10 us. The other two wavelengths lose nothing.
    EXPECT_EQ(bench.drops["outage"], 2 * 18);
    EXPECT_EQ(bench.arrivals[1].size() + bench.arrivals[2].size(), 200);
    EXPECT(bench[0]->GetPeer() == bench[3]);
    EXPECT(outputs == std::vector<uint32_t>({0, 3, 3, 0}));
}

void
OcsSwitchesWholeFibres(Case& test)
{
    Bench bench({31, 32});
    const auto ocs = CreateObject<OcsDevice>();
    ocs->AddPort(bench.fibres.From(bench.Feed(Make<Multiplexer>({{"Ports", "2"}}))->Output()),
                 nullptr);
    ocs->AddPort(nullptr,
                 bench.fibres.To(bench.Drain(Make<Demultiplexer>({{"Ports", "2"}}))->Input()));
    EXPECT(!bench[0]->GetPeer());
    ocs->Reconfigure({1, 0});
    Simulator::Run();
    EXPECT(bench[0]->GetPeer() == bench[0] && bench[1]->GetPeer() == bench[1]);
    EXPECT_NEAR(bench[1]->GetBudget().receivedDbm, -3 - 12.5 - 3, 1e-9);
}

void
LossAndNoiseGiveErrors(Case& test)
{
    // A Q of 3.719 is a bit error rate of 1e-4.
    Bench bench({31});
    bench[0]->SetAttribute("MinMarginDb", StringValue("-10"));
    bench.fibres.Connect(bench[0]->Output(), bench[0]->Input())
        ->SetAttribute("LossDb", StringValue(FormatNumber(23 - 10 * std::log10(3.719 / 7.0345))));
    EXPECT_NEAR(bench[0]->GetBudget().bitErrorRate, 1e-4, 1e-7);
    bench.Send(0, 3000);
    Simulator::Run();
    EXPECT_NEAR(bench.arrivals[0].size() / 3000.0, std::pow(1 - 1e-4, 8 * 1518), 0.03);
    EXPECT_EQ(bench.drops["corruption"], 3000 - bench.arrivals[0].size());

    // Behind an ideal amplifier, 36 photons a bit give a Q of 6, which is 1e-9.
    Bench weak({31});
    const double watts = 36 * 6.62607e-34 * 193.1e12 * 10e9;
    weak[0]->SetAttribute("LaunchPowerDbm", StringValue(FormatNumber(30 + 10 * std::log10(watts))));
    const auto amplifier = Make<Amplifier>({{"GainDb", "50"}, {"NoiseFigureDb", "3.0103"}});
    weak.Drain(weak.Feed(amplifier));
    EXPECT_NEAR(weak[0]->GetBudget().bitErrorRate, 0.9866e-9, 0.005e-9);
    EXPECT_INPUT_ERROR(weak[0]->Validate(), "no margin");
}

void
BadWiringIsRefused(Case& test)
{
    Bench bench({31, 31, 50, 31, 31, 31});
    const auto multiplexer = bench.Feed(Make<Multiplexer>({{"Ports", "3"}, {"Name", "east"}}));
    EXPECT_INPUT_ERROR(bench[1]->Validate(),
                       "Multiplexer \"east\": input 1 takes channel 32, not 31");
    EXPECT_INPUT_ERROR(bench[2]->Validate(), "\"east\": channel 50 is off its grid");
    EXPECT_INPUT_ERROR(multiplexer->Input(1), "\"east\": input 1 is attached twice");
    EXPECT_INPUT_ERROR(multiplexer->Output(1), "has no output 1");
    EXPECT_INPUT_ERROR(bench[0]->Output(), "of node 0: output 0 is attached twice");
    EXPECT_INPUT_ERROR(bench[0]->Tune(73), "channel 73 is off the ITU grid");
    EXPECT_INPUT_ERROR(Make<Transceiver>()->Tune(30), "has a fixed laser");
    EXPECT_INPUT_ERROR(bench[0]->GetBudget(), "reaches no receiver");
    EXPECT_INPUT_ERROR(TransceiverHelper().Plug(StaticCast<EthernetPort>(bench.ports.Get(0))),
                       "attached twice");

    const auto coupler = Make<Coupler>({{"Name", "in"}});
    const auto ring = Make<Microring>({{"ItuChannel", "35"}});
    bench.fibres.Connect(bench[3]->Output(), coupler->Input(0));
    bench.fibres.Connect(coupler->Output(), ring->Input(Microring::BUS));
    const auto back = bench.fibres.Connect(ring->Output(Microring::THROUGH), coupler->Input(1));
    EXPECT_INPUT_ERROR(bench[3]->Validate(), "Coupler \"in\" to Microring: is in a loop of light");
    EXPECT_INPUT_ERROR(bench[3]->SetInputFibre(0, back), "is attached twice");

    bench.fibres.Connect(bench[4]->Output(), bench[5]->Input())
        ->SetAttribute("LossDb", StringValue("24"));
    EXPECT_INPUT_ERROR(bench[4]->Validate(), "leaves a margin of -1.00 dB");

    MakeHostPort(0)->SetReceiveFibre(bench.fibres.From(bench[5]->Output()));
    EXPECT_INPUT_ERROR(bench[5]->Validate(), "has no Transceiver");
    const auto bare = MakeHostPort(1);
    bare->SetTransmitFibre(bench.fibres.To(Make<Amplifier>()->Input()));
    EXPECT_INPUT_ERROR(SendFrames(bare, 0, 1), "Amplifier: input 0 is fed by a port that has no");

    EXPECT_INPUT_ERROR(Simulator::Run(), "takes channel 32");
}

void
NoFrameVanishes(Case& test)
{
    constexpr uint32_t HOSTS = 4;
    FastRandom random(7);
    std::map<std::string, uint64_t> causes;
    for (int trial = 0; trial < 20; ++trial)
    {
        Bench bench({22, 26, 30, 34});
        std::vector<Ptr<Microring>> rings;
        std::vector<Ptr<WdmChannel>> spans;
        for (uint32_t host = 0; host < HOSTS; ++host)
        {
            rings.push_back(Make<Microring>({{"ItuChannel", std::to_string(22 + 4 * host)}}));
            bench[host]->SetAttribute("MinMarginDb", StringValue("-1000"));
            bench.fibres.Connect(rings[host]->Output(Microring::DROP), bench[host]->Input());
            bench.Send(host, 100);
        }
        auto bus = bench.Feed(Make<Coupler>({{"Ports", "4"}}))->Output();
        for (const auto& ring : rings)
        {
            spans.push_back(bench.fibres.Connect(bus, ring->Input()));
            spans.back()->SetAttribute("Delay", TimeValue(NanoSeconds(random.Below(5000))));
            bus = ring->Output();
        }
        for (int change = 0; change < 12; ++change)
        {
            const uint32_t which = random.Below(HOSTS);
            const double channel = 22 + 4 * random.Below(HOSTS);
            const std::array<std::function<void()>, 4> changes{
                [&, which, channel] { bench[which]->Tune(channel); },
                [&, which, channel] { rings[which]->Tune(channel); },
                [&, which] { bench[which]->SetLaserOn(!bench[which]->IsLaserOn()); },
                [&, which] { spans[which]->SetDark(!spans[which]->IsDark()); }};
            Simulator::Schedule(NanoSeconds(random.Below(120'000)), changes[random.Below(4)]);
        }
        Simulator::Run();

        uint64_t frames = 0;
        for (uint32_t host = 0; host < HOSTS; ++host)
        {
            frames += bench.arrivals[host].size();
            // The light ends at the first ring of its channel, if it gets that far.
            Ptr<Transceiver> peer;
            for (uint32_t at = 0; at < HOSTS && !peer && !spans[at]->IsDark(); ++at)
            {
                const bool drops = rings[at]->GetItuChannel() == bench[host]->GetItuChannel();
                peer = drops && bench[host]->IsLaserOn() ? bench[at] : nullptr;
            }
            EXPECT(bench[host]->GetPeer() == peer);
        }
        for (const auto& [cause, count] : bench.drops)
        {
            frames += count;
            causes[cause] += count;
        }
        EXPECT_EQ(frames, 100 * HOSTS);
        Simulator::Destroy();
    }
    EXPECT(causes["collision"] > 0 && causes["tuning"] > 0 && causes["outage"] > 0);
}

const Suite g_parts("photonic-optics-parts",
                    {{"wavelengths share a fibre", WavelengthsShareAFibre},
                     {"one wavelength collides", OneWavelengthCollides},
                     {"a receiver takes one signal", AReceiverTakesOneSignal},
                     {"a grating routes every wavelength", GratingRoutesEveryWavelength},
                     {"tuning loses frames", TuningLosesFrames},
                     {"rings and an OCS give the model's budget", RingsAndOcsGiveTheModelsBudget},
                     {"an OCS switches whole fibres", OcsSwitchesWholeFibres},
                     {"loss and noise give errors", LossAndNoiseGiveErrors},
                     {"bad wiring is refused", BadWiringIsRefused},
                     {"no frame vanishes", NoFrameVanishes}});

} // namespace

} // namespace ns3::photonic
