// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-report.h"

#include <cmath>

namespace ns3::photonic
{

namespace
{

/// @return the watts of lasers that are strong enough for the worst path that a switch has lit
double
GetLaserWatts(const BenesInUse& each)
{
    const auto& meter = each.channel->GetMeter();
    const double loss = meter.GetPathCount() > 0 ? meter.GetMaxLoss() : 0;
    return each.channel->GetOptics()->GetLaserPower(loss) * each.channel->GetWavelengths() *
           each.ports;
}

} // namespace

void
MeasureBenesPower(const std::vector<BenesInUse>& switches, Time duration, PowerMeter& meter)
{
    for (const auto& each : switches)
    {
        meter.Add("lasers", {GetLaserWatts(each)});
        meter.Add("transceivers", {each.channel->GetOptics()->GetPortPower() * each.ports});
        meter.Add("circuit_switches", {0, each.channel->GetMeter().GetTuningEnergy(duration)});
    }
}

void
ReportBenes(const std::vector<BenesInUse>& switches, uint64_t bytes, Time duration, Json& summary)
{
    uint64_t paths = 0;
    uint64_t flows = 0;
    double maxLoss = std::nan("");
    double laserWatts = 0;
    double energy = 0;
    for (const auto& each : switches)
    {
        const auto& meter = each.channel->GetMeter();
        paths += meter.GetPathCount();
        flows += each.channel->GetFlowCount();
        maxLoss = std::fmax(maxLoss, meter.GetMaxLoss());
        laserWatts += GetLaserWatts(each);
        energy += meter.GetTuningEnergy(duration);
    }
    const auto getRefusedShare = [&](BenesRefusal cause) {
        double share = 0;
        for (const auto& [channel, ports] : switches)
        {
            const double weight = 1.0 * channel->GetFlowCount() / std::max<uint64_t>(flows, 1);
            share += weight * channel->GetQueues().GetRefusedShare(cause);
        }
        return std::min(share, 1.0);
    };
    const auto getMean = [&](double (BenesMeter::*figure)() const) {
        double mean = paths > 0 ? 0 : std::nan("");
        for (const auto& [channel, ports] : switches)
        {
            const auto& meter = channel->GetMeter();
            const double weight = 1.0 * meter.GetPathCount() / paths;
            mean += weight > 0 ? weight * (meter.*figure)() : 0;
        }
        return mean;
    };
    summary["contended_flow_share"] = getRefusedShare(BenesRefusal::FABRIC);
    summary["output_contended_flow_share"] = getRefusedShare(BenesRefusal::OUTPUT);
    summary["paths_lit"] = paths;
    summary["mean_crossings"] = getMean(&BenesMeter::GetMeanCrossings);
    summary["mean_bar_states"] = getMean(&BenesMeter::GetMeanBarStates);
    summary["mean_insertion_loss_db"] = getMean(&BenesMeter::GetMeanLoss);
    summary["max_insertion_loss_db"] = maxLoss;
    summary["laser_power_w"] = laserWatts;
    summary["switching_energy_j"] = energy;
    summary["switching_energy_per_bit_j"] = energy / (8 * static_cast<double>(bytes));
}

} // namespace ns3::photonic
