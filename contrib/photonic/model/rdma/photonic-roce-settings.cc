// SPDX-License-Identifier: GPL-2.0-only

// RoceTransport's attributes: what they are, what "auto" comes to, and which cannot act.

#include "../network/detail/photonic-connection-sharing.h"
#include "../steering/detail/photonic-plain-queues.h"
#include "detail/photonic-queue-pair.h"
#include "photonic-roce-transport.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

#include <bit>

namespace ns3::photonic
{

PHOTONIC_REGISTER(RoceTransport,
                  "roce",
                  "RDMA over Ethernet (RoCEv2) on any fabric, with priority flow control and DCQCN "
                  "where there are packet switches.");

namespace
{

constexpr uint32_t DEFAULT_MTU = 1500;
constexpr uint32_t LARGEST_STANDARD_PACKET = 4096;
constexpr uint32_t MOST_HEADER_BYTES = RocePacket::HEADER_BYTES + RocePacket::WRITE_BYTES;

} // namespace

TypeId
RoceTransport::GetTypeId()
{
    const auto size = MakeBytesChecker(64, 9156);
    const auto window = MakeBytesChecker(64, UNLIMITED);
    const auto headroom = MakeBytesChecker(0, uint64_t{1} << 40);
    const auto time = MakeTimeChecker(Seconds(0), Hours(3));
    const auto first = MakeTimeChecker(MicroSeconds(1), Hours(3));
    const auto exponent = MakeUintegerChecker<uint32_t>(0, 31);
    const auto flag = MakeBooleanChecker();
    const StringValue automatic("auto");
    static TypeId tid =
        AddConnectionsAttribute(MakeComponentTypeId<RoceTransport, Transport>("RoceTransport"),
                                &RoceTransport::m_connections)
            .AddAttribute("CongestionControl",
                          "What sets the rate of each queue pair.",
                          StringValue("dcqcn"),
                          MakeComponentAccessor(&RoceTransport::m_congestionControl),
                          MakeComponentChecker<RoceCongestionControl>())
            .AddAttribute("PacketSize",
                          "The payload of a full packet, which needs 60 bytes more of the MTU. "
                          "auto is the largest of 256, 512, ... 4,096 that fits.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&RoceTransport::m_packetSize, size),
                          MakeAutoChecker(size))
            .AddAttribute("QueuePairs",
                          "How many queue pairs each message is split over. Each may be hashed "
                          "onto another path.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&RoceTransport::m_queuePairs),
                          MakeUintegerChecker<uint32_t>(1, 128))
            .AddAttribute("Recovery",
                          "Whether a loss repeats everything from there on, as RoCE's standard has "
                          "it, or only what is missing, as IRN does.",
                          EnumValue(0),
                          MakeEnumAccessor<int>(&RoceTransport::m_recovery),
                          MakeEnumChecker(0, "go-back-n", 1, "selective"))
            .AddAttribute("Window",
                          "The most bytes of a queue pair that may be unacknowledged. auto is "
                          "unlimited for go-back-n through packet switches, and otherwise what "
                          "the idle network holds, or four times that if it reorders packets.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&RoceTransport::m_window, window),
                          MakeAutoChecker(window))
            .AddAttribute("ReorderWait",
                          "How long selective repeat waits for a gap to fill before it repeats. "
                          "auto is 0, or four idle round trips if the network reorders packets.",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&RoceTransport::m_reorderWait, time),
                          MakeAutoChecker(time))
            .AddAttribute("AckInterval",
                          "One packet in this many asks for an acknowledgement, as the last of a "
                          "message does. Assumed.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&RoceTransport::m_ackInterval),
                          MakeUintegerChecker<uint32_t>(1, 1 << 16))
            .AddAttribute("AckTimeoutPreset",
                          "Takes the timeout from a version of NCCL: 67 ms up to 2.13, 1.07 s from "
                          "2.14, and 4.29 s from 2.23.",
                          EnumValue(20),
                          MakeEnumAccessor<int>(&RoceTransport::m_presetExponent),
                          MakeEnumChecker(20, "nccl-2.23", 18, "nccl-2.14", 14, "nccl-2.13"))
            .AddAttribute("AckTimeoutExponent",
                          "Gives the timeout as cards and NCCL_IB_TIMEOUT do: 4.096 us times 2 to "
                          "this power, or never for 0. auto is the preset's.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&RoceTransport::m_ackExponent, exponent),
                          MakeAutoChecker(exponent))
            .AddAttribute("AckTimeout",
                          "How long a queue pair waits for an acknowledgement before it repeats; "
                          "0 for ever. auto follows the exponent.",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&RoceTransport::m_ackTimeout, time),
                          MakeAutoChecker(time))
            .AddAttribute("AckTimer",
                          "fixed always waits the timeout. adaptive starts with a short random "
                          "wait and doubles it up to the timeout, as NVIDIA's cards can.",
                          EnumValue(0),
                          MakeEnumAccessor<int>(&RoceTransport::m_ackTimer),
                          MakeEnumChecker(0, "fixed", 1, "adaptive"))
            .AddAttribute("FirstAckTimeout",
                          "The adaptive timer's first wait is from one to two times this. auto is "
                          "16 idle round trips, and at least 256 us. Assumed.",
                          automatic,
                          MakeAutoAccessor<TimeValue>(&RoceTransport::m_firstTimeout, first),
                          MakeAutoChecker(first))
            .AddAttribute("Retries",
                          "A queue pair that has had no acknowledgement for more than this many "
                          "whole timeouts fails, which ends the run. Cards allow up to 7.",
                          UintegerValue(7),
                          MakeUintegerAccessor(&RoceTransport::m_retries),
                          MakeUintegerChecker<uint32_t>(0, 1'000'000))
            .AddAttribute("Pfc",
                          "Whether switches pause their senders rather than drop RoCE's packets. "
                          "auto is true where there are packet switches.",
                          automatic,
                          MakeAutoAccessor<BooleanValue>(&RoceTransport::m_pfc, flag),
                          MakeAutoChecker(flag))
            .AddAttribute("PfcAlpha",
                          "A port pauses its sender when what came by it is more than this "
                          "multiple of the free shared buffer. Sourced: the HPCC simulator.",
                          DoubleValue(0.125),
                          MakeDoubleAccessor(&RoceTransport::m_pfcAlpha),
                          MakeDoubleChecker<double>(1.0 / 65536, 1024))
            .AddAttribute("PfcHeadroom",
                          "The buffer set aside at each port and priority for what arrives after a "
                          "pause is sent. auto is what the link's rate, delay and MTU need.",
                          automatic,
                          MakeAutoAccessor<UintegerValue>(&RoceTransport::m_pfcHeadroom, headroom),
                          MakeAutoChecker(headroom))
            .AddAttribute("PfcWatchdog",
                          "A switch whose queue has been paused for this long drops that queue's "
                          "packets for as long again; 0 for never. Junos takes 200 ms.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&RoceTransport::m_pfcWatchdog),
                          MakeTimeChecker(Seconds(0), Hours(1)));
    return tid;
}

Time
RoceTransport::GetAckTimeout() const
{
    const uint32_t exponent = m_ackExponent.value_or(m_presetExponent);
    return m_ackTimeout.value_or(NanoSeconds(exponent == 0 ? 0 : uint64_t{4096} << exponent));
}

RoceSettings
RoceTransport::Resolve(const Topology::Shape& shape, uint32_t mtu, bool hasSwitches) const
{
    RoceSettings settings{};
    settings.packetSize = m_packetSize.value_or(
        std::min(std::bit_floor(mtu - MOST_HEADER_BYTES), LARGEST_STANDARD_PACKET));
    settings.mtu = std::max(mtu, (settings.packetSize + 3) / 4 * 4 + MOST_HEADER_BYTES);
    if (settings.mtu > mtu && mtu != DEFAULT_MTU)
    {
        throw InputError("transport.packet_size",
                         settings.packetSize,
                         " bytes make a packet of ",
                         settings.mtu,
                         " with RoCE's headers, and network.mtu is ",
                         mtu);
    }
    if (m_window && *m_window < settings.packetSize)
    {
        throw InputError("transport.window",
                         "must hold a packet, which is ",
                         settings.packetSize,
                         " bytes");
    }
    settings.ackInterval = m_ackInterval;
    settings.retries = m_retries;
    settings.isSelective = m_recovery != 0;
    settings.isEcnCapable = m_congestionControl->GetMarking(shape.hostRate).has_value();
    settings.usesAllLinks = shape.reorders;

    const double inFlight =
        ToSeconds(shape.baseRoundTrip) * static_cast<double>(shape.hostRate.GetBitRate()) / 8;
    const uint64_t fitting =
        static_cast<uint64_t>(inFlight * (shape.reorders ? 4 : 1) / settings.packetSize) + 1 +
        m_ackInterval;
    settings.window = m_window                               ? *m_window / settings.packetSize
                      : hasSwitches && !settings.isSelective ? UNLIMITED
                                                             : fitting;

    settings.ackTimeout = GetAckTimeout().GetTimeStep();
    if (settings.ackTimeout > 0 && GetAckTimeout() < MicroSeconds(1))
    {
        throw InputError("transport.ack_timeout", "must be 0, for never, or at least 1 us");
    }
    if (ToSeconds(GetAckTimeout()) * m_retries > ToSeconds(Days(30)))
    {
        throw InputError("transport.retries", "times transport.ack_timeout must be under 30 days");
    }
    const Time firstTimeout =
        m_firstTimeout.value_or(Max(shape.baseRoundTrip * 16, MicroSeconds(256)));
    settings.firstTimeout = m_ackTimer != 0 ? firstTimeout.GetTimeStep() : 0;
    settings.reorderWait =
        m_reorderWait.value_or(shape.reorders ? shape.baseRoundTrip * 4 : Time()).GetTimeStep();
    settings.notificationInterval = m_congestionControl->GetNotificationInterval().GetTimeStep();
    return settings;
}

void
RoceTransport::Check(const Topology& topology) const
{
    const auto shape = topology.GetShape();
    const bool hasSwitches = shape.portMemory > 0;
    const uint32_t mtu = topology.GetFactories().Create<EthernetPort>()->GetMtu();
    const auto settings = Resolve(shape, mtu, hasSwitches);
    auto& results = *topology.GetResults();
    m_congestionControl->Check(shape.hostRate, results);
    WarnOfIdleKeys(topology, hasSwitches);
    if (settings.mtu > mtu)
    {
        results.Warn(
            "network.mtu is raised from 1500 to " + std::to_string(settings.mtu) +
            " bytes to fit transport.packet_size; any other MTU that is too small is refused");
    }
    if (shape.reorders && !settings.isSelective)
    {
        results.Warn("this network reorders packets, which go-back-n takes for losses; "
                     "transport.recovery = \"selective\" does not");
    }
    if (settings.ackTimeout > 0 && settings.ackTimeout < shape.baseRoundTrip.GetTimeStep())
    {
        results.Warn("transport.ack_timeout is shorter than a round trip of the idle network");
    }
}

void
RoceTransport::WarnOfIdleKeys(const Topology& topology, bool hasSwitches) const
{
    auto& results = *topology.GetResults();
    const std::vector<std::string> ofPfc{"PfcAlpha", "PfcHeadroom", "PfcWatchdog"};
    if (!hasSwitches)
    {
        const std::string why = "this network has no packet switches to pause or mark";
        results.WarnIfSet(*this, {"Pfc"}, why);
        results.WarnIfSet(*this, ofPfc, why);
        if (m_congestionControl->GetMarking(topology.GetShape().hostRate))
        {
            results.WarnIfSet(*m_congestionControl, {}, why);
        }
        else if (!m_congestionControl->CreateRateControl())
        {
            results.WarnIfSet(*this, {"CongestionControl"}, why);
        }
    }
    else if (!HasPlainQueues(topology))
    {
        const std::string why = "the queues by destination of a rotor network have no PFC";
        results.WarnIfSet(*this, {"Pfc"}, why);
        results.WarnIfSet(*this, ofPfc, why);
    }
    else if (!m_pfc.value_or(true))
    {
        results.WarnIfSet(*this, ofPfc, "transport.pfc is false");
    }
    if (m_recovery == 0)
    {
        results.WarnIfSet(*this, {"ReorderWait"}, "go-back-n takes every gap for a loss");
    }
    if (m_ackTimer == 0)
    {
        results.WarnIfSet(*this, {"FirstAckTimeout"}, "transport.ack_timer is fixed");
    }
    if (m_ackTimeout)
    {
        results.WarnIfSet(*this,
                          {"AckTimeoutExponent", "AckTimeoutPreset"},
                          "transport.ack_timeout is given");
    }
    else if (m_ackExponent)
    {
        results.WarnIfSet(*this, {"AckTimeoutPreset"}, "transport.ack_timeout_exponent is given");
    }
    if (GetAckTimeout().IsZero())
    {
        results.WarnIfSet(*this,
                          {"Retries", "AckTimer", "FirstAckTimeout"},
                          "the acknowledgement timer is off");
    }
}

TransportTraits
RoceTransport::GetTraits(const Topology& topology) const
{
    TransportTraits traits;
    traits.hasPfc = m_pfc.value_or(true) && HasPlainQueues(topology);
    if (const auto marking = m_congestionControl->GetMarking(topology.GetShape().hostRate))
    {
        traits.marking.emplace(marking->minBytes, marking->maxBytes);
    }
    if (m_ackTimer == 0 && !GetAckTimeout().IsZero())
    {
        traits.leastTimeout = GetAckTimeout();
    }
    return traits;
}

} // namespace ns3::photonic
