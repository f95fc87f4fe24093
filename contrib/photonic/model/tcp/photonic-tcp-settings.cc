// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-settings.h"

#include "ns3/photonic-input-error.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-linux-reno.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace ns3::photonic
{

namespace
{

std::string
ToShortName(std::string name)
{
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
    for (const std::string prefix : {"ns3::", "tcp"})
    {
        name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
    }
    return name;
}

} // namespace

Time
GetMaxRto()
{
    return Seconds(60);
}

TypeId
FindCongestionControl(const std::string& name)
{
    std::map<std::string, TypeId> known;
    for (uint16_t i = 0; i < TypeId::GetRegisteredN(); ++i)
    {
        const auto type = TypeId::GetRegistered(i);
        if (type.HasConstructor() && type.IsChildOf(TcpCongestionOps::GetTypeId()))
        {
            known[ToShortName(type.GetName())] = type;
        }
    }
    known.try_emplace("reno", TcpLinuxReno::GetTypeId());
    if (const auto found = known.find(ToShortName(name)); found != known.end())
    {
        return found->second;
    }
    std::string names;
    for (const auto& [shortName, type] : known)
    {
        names += (names.empty() ? "" : ", ") + shortName;
    }
    throw InputError("transport.congestion_control", "\"", name, "\" is not one of ", names);
}

bool
TcpSettings::HeedsCircuits() const
{
    return hasLinuxRecovery &&
           (pausesForCircuits || retransmitsOnLinkUp || circuitWindowScale != 1);
}

Json
TcpSettings::ToJson() const
{
    Json values;
    values["profile"] = profile;
    values["congestion_control"] = congestionControl.GetName();
    values["min_rto_s"] = minRto;
    values["initial_rto_s"] = initialRto;
    values["clock_granularity_s"] = clockGranularity;
    values["rto_jitter"] = rtoJitter;
    values["retries"] = retries;
    values["delayed_ack_timeout_s"] = delayedAckTimeout;
    values["delayed_ack_count"] = delayedAckCount;
    values["mss"] = mss;
    values["initial_window"] = initialWindow;
    values["receive_buffer"] = receiveBuffer;
    values["send_buffer"] = sendBuffer;
    values["dup_ack_threshold"] = dupAckThreshold;
    values["envelope_size"] = envelopeSize;
    values["sack"] = sack;
    values["timestamps"] = timestamps;
    values["ecn"] = ecn;
    values["pacing"] = pacing;
    values["small_queues"] = smallQueues;
    values["hystart"] = hystart;
    values["slow_start_after_idle"] = slowStartAfterIdle;
    values["max_pacing_rate_bps"] = maxPacingRate.GetBitRate();
    values["recovery"] = hasLinuxRecovery ? "linux" : "ns3";
    if (hasLinuxRecovery)
    {
        values["timer_tick_s"] = timerTick;
        values["max_receive_buffer"] = maxReceiveBuffer;
        values["max_send_buffer"] = maxSendBuffer;
        values["segmentation_offload"] = segmentationOffload;
    }
    return values;
}

} // namespace ns3::photonic
