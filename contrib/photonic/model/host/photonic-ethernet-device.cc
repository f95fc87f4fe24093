// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ethernet-device.h"

#include "detail/photonic-host-interface.h"

#include "ns3/boolean.h"
#include "ns3/ethernet-header.h"
#include "ns3/log.h"
#include "ns3/pcap-file-wrapper.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-input-error.h"
#include "ns3/pointer.h"
#include "ns3/trace-helper.h"

#include <cerrno>
#include <cstring>
#include <fstream>

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicEthernetDevice");
NS_OBJECT_ENSURE_REGISTERED(EthernetDevice);

namespace
{

constexpr uint16_t MIN_MTU = 576;
constexpr uint16_t MAX_MTU = 9216;

} // namespace

TypeId
EthernetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::EthernetDevice")
            .SetParent<NetDevice>()
            .SetGroupName("Photonic")
            .AddAttribute("Mtu",
                          "The longest payload of an Ethernet frame, in bytes.",
                          UintegerValue(1500),
                          MakeUintegerAccessor(&EthernetDevice::m_mtu),
                          MakeBytesChecker(MIN_MTU, MAX_MTU))
            .AddAttribute("ReceiveErrorModel",
                          "Decides which of the arriving packets are lost as corrupt.",
                          PointerValue(),
                          MakePointerAccessor(&EthernetDevice::m_errorModel),
                          MakePointerChecker<ErrorModel>())
            .AddTraceSource("MacTx",
                            "The node has handed over a packet.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_macTx),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("MacRx",
                            "A packet is handed to the node.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_macRx),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("MacTxDrop",
                            "A packet was refused before transmission.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_macTxDrop),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource(
                "PhyRxDrop",
                "A packet was lost on its way: to an outage, a collision or a bit error.",
                MakeTraceSourceAccessor(&EthernetDevice::m_phyRxDrop),
                "ns3::Packet::TracedCallback")
            .AddTraceSource("Drop",
                            "A packet was lost, for any cause, with the name of the cause.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_dropTrace),
                            "ns3::photonic::EthernetDevice::DropTracedCallback")
            .AddTraceSource("Sniffer",
                            "A frame, with its Ethernet header, begins to leave or has arrived.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_sniffer),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("PromiscSniffer",
                            "The same as Sniffer.",
                            MakeTraceSourceAccessor(&EthernetDevice::m_sniffer),
                            "ns3::Packet::TracedCallback");
    return tid;
}

EthernetDevice::EthernetDevice() = default;
EthernetDevice::~EthernetDevice() = default;

void
EthernetDevice::DoDispose()
{
    m_node = nullptr;
    m_receive.Nullify();
    m_promiscReceive.Nullify();
    m_sniffer = {};
    m_errorModel = nullptr;
    if (m_interface)
    {
        m_interface->GetQueue().Dispose();
    }
    NetDevice::DoDispose();
}

void
EthernetDevice::SetHost(uint32_t host)
{
    m_host = host;
    m_address = GetHostMac(host);
}

uint32_t
EthernetDevice::GetHost() const
{
    return m_host;
}

void
EthernetDevice::EnableArp()
{
    if (m_address == Mac48Address())
    {
        m_address = Mac48Address::Allocate();
    }
    m_usesArp = true;
    NS_LOG_INFO("Device " << this << " is the station " << m_address);
}

void
EthernetDevice::SetReceiveErrorModel(Ptr<ErrorModel> model)
{
    m_errorModel = model;
}

HostInterface&
EthernetDevice::GetInterface()
{
    if (!m_interface)
    {
        m_interface = std::make_unique<HostInterface>(*this);
    }
    return *m_interface;
}

void
EthernetDevice::SetHostQueueSize(uint64_t bytes)
{
    GetInterface().GetQueue().SetLimit(bytes);
}

uint64_t
EthernetDevice::GetHostQueueSize() const
{
    return m_interface ? m_interface->GetQueue().GetLimit() : UNLIMITED;
}

std::vector<DataRate>
EthernetDevice::GetLinkRates() const
{
    return {};
}

void
EthernetDevice::SpareFromMarks(uint64_t)
{
}

bool
EthernetDevice::CarriesPlainFrames() const
{
    return false;
}

bool
EthernetDevice::IsObserved() const
{
    return IsSniffed() || m_errorModel || !m_macTx.IsEmpty() || !m_macRx.IsEmpty() ||
           !m_macTxDrop.IsEmpty() || !m_phyRxDrop.IsEmpty() || !m_dropTrace.IsEmpty() ||
           !m_promiscReceive.IsNull();
}

bool
EthernetDevice::Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol)
{
    if (m_usesArp)
    {
        return SendFrom(packet, m_address, destination, protocol);
    }
    return SendFrame({packet, ReadLabel(*packet, protocol, destination), m_host, protocol});
}

bool
EthernetDevice::SendFrom(Ptr<Packet> packet,
                         const Address& source,
                         const Address& destination,
                         uint16_t protocol)
{
    if (!m_usesArp)
    {
        Drop(packet, DropCause::NO_ROUTE);
        return false;
    }
    EthernetFrame frame{packet, ReadLabel(*packet, protocol, destination), m_host, protocol};
    frame.SetAddresses({Mac48Address::ConvertFrom(source), Mac48Address::ConvertFrom(destination)});
    return SendFrame(frame);
}

bool
EthernetDevice::SupportsSendFrom() const
{
    return m_usesArp;
}

bool
EthernetDevice::SendFrame(EthernetFrame frame)
{
    ++m_framesSent;
    if (frame.plain && !CarriesPlainFrames())
    {
        frame.packet = frame.GetPacket();
    }
    if (!m_macTx.IsEmpty())
    {
        m_macTx(frame.GetPacket());
    }
    if (frame.GetBytes() > m_mtu)
    {
        DropFrame(frame, DropCause::OVERSIZE);
        return false;
    }
    return Transmit(frame);
}

void
EthernetDevice::Deliver(const EthernetFrame& frame)
{
    if (!DropIfCorrupt(frame))
    {
        HandUp(frame);
    }
}

bool
EthernetDevice::DropIfCorrupt(const EthernetFrame& frame)
{
    const bool isCorrupt = m_errorModel && m_errorModel->IsCorrupt(frame.GetPacket());
    if (isCorrupt)
    {
        DropFrame(frame, DropCause::CORRUPTION);
    }
    return isCorrupt;
}

void
EthernetDevice::HandUp(const EthernetFrame& frame)
{
    ++m_framesDelivered;
    if (frame.isMarked && frame.packet)
    {
        WriteCongestionMark(*frame.packet, frame.protocol);
    }
    Sniff(frame);
    if (!frame.plain)
    {
        PassToNode(frame);
        return;
    }
    if (!m_macRx.IsEmpty())
    {
        m_macRx(frame.GetPacket());
    }
    if (!GetInterface().Receive(frame))
    {
        DropFrame(frame, DropCause::NO_ROUTE);
    }
}

void
EthernetDevice::PassToNode(const EthernetFrame& frame)
{
    MacAddresses addresses{GetHostMac(frame.source), m_address};
    auto type = PACKET_HOST;
    if (m_usesArp)
    {
        addresses = frame.GetAddresses();
        frame.ForgetAddresses();
        type = addresses.destination.IsBroadcast()  ? PACKET_BROADCAST
               : addresses.destination.IsGroup()    ? PACKET_MULTICAST
               : addresses.destination == m_address ? PACKET_HOST
                                                    : PACKET_OTHERHOST;
    }
    if (type != PACKET_OTHERHOST && !m_macRx.IsEmpty())
    {
        m_macRx(frame.packet);
    }
    const Address source = addresses.source;
    if (!m_promiscReceive.IsNull())
    {
        m_promiscReceive(this, frame.packet, frame.protocol, source, addresses.destination, type);
    }
    else if (type == PACKET_OTHERHOST)
    {
        Drop(frame.packet, DropCause::NO_ROUTE);
    }
    if (type != PACKET_OTHERHOST && !m_receive.IsNull())
    {
        m_receive(this, frame.packet, frame.protocol, source);
    }
}

void
EthernetDevice::DropFrame(const EthernetFrame& frame, DropCause cause)
{
    const bool isTraced =
        !m_dropTrace.IsEmpty() || !m_phyRxDrop.IsEmpty() || !m_macTxDrop.IsEmpty();
    Drop(isTraced ? frame.GetPacket() : nullptr, cause);
}

void
EthernetDevice::Drop(Ptr<const Packet> packet, DropCause cause)
{
    NS_LOG_LOGIC("Device " << this
                           << " drops a frame: " << DROP_CAUSE_NAMES[static_cast<size_t>(cause)]);
    ++m_drops[cause];
    if (packet)
    {
        const bool wasOnTheWire = cause == DropCause::OUTAGE || cause == DropCause::CORRUPTION ||
                                  cause == DropCause::COLLISION || cause == DropCause::TUNING;
        (wasOnTheWire ? m_phyRxDrop : m_macTxDrop)(packet);
        m_dropTrace(packet, DROP_CAUSE_NAMES[static_cast<size_t>(cause)]);
    }
}

const DropCounts&
EthernetDevice::GetDrops() const
{
    return m_drops;
}

uint64_t
EthernetDevice::GetFramesSent() const
{
    return m_framesSent;
}

uint64_t
EthernetDevice::GetFramesDelivered() const
{
    return m_framesDelivered;
}

void
EthernetDevice::Sniff(const EthernetFrame& frame)
{
    if (!IsSniffed())
    {
        return;
    }
    EthernetHeader header(false);
    const auto addresses = frame.GetAddresses();
    header.SetSource(addresses.source);
    header.SetDestination(addresses.destination);
    header.SetLengthType(frame.protocol);
    const auto framed = frame.GetPacket()->Copy();
    framed->AddHeader(header);
    m_sniffer(framed);
}

void
EthernetDevice::EnablePcap(const std::string& path)
{
    // PcapHelper would abort, and a large network can run out of file descriptors.
    if (!std::ofstream(path))
    {
        throw InputError(path,
                         "cannot be written: ",
                         std::strerror(errno),
                         errno == EMFILE ? "; raise `ulimit -n` above the number of hosts" : "");
    }
    NS_LOG_INFO("Device " << this << " writes " << path);
    // At 400 Gb/s, 32 full frames would share a stamp in microseconds.
    const auto file =
        CreateObjectWithAttributes<PcapFileWrapper>("NanosecMode", BooleanValue(true));
    file->Open(path, std::ios::out);
    file->Init(PcapHelper::DLT_EN10MB);
    PcapHelper().HookDefaultSink<EthernetDevice>(this, "Sniffer", file);
}

void
EthernetDevice::SetLinkState(bool isUp)
{
    if (m_isLinkUp != isUp)
    {
        NS_LOG_INFO("The link of device " << this << " goes " << (isUp ? "up" : "down"));
        m_isLinkUp = isUp;
        m_linkChange();
    }
}

bool
EthernetDevice::IsLinkUp() const
{
    return m_isLinkUp;
}

void
EthernetDevice::AddLinkChangeCallback(Callback<void> callback)
{
    m_linkChange.ConnectWithoutContext(callback);
}

void
EthernetDevice::SetIfIndex(uint32_t index)
{
    m_ifIndex = index;
}

uint32_t
EthernetDevice::GetIfIndex() const
{
    return m_ifIndex;
}

void
EthernetDevice::SetAddress(Address address)
{
    m_address = Mac48Address::ConvertFrom(address);
    m_host = GetHostNumber(m_address);
}

Address
EthernetDevice::GetAddress() const
{
    return m_address;
}

bool
EthernetDevice::SetMtu(uint16_t mtu)
{
    const bool isAllowed = mtu >= MIN_MTU && mtu <= MAX_MTU;
    m_mtu = isAllowed ? mtu : m_mtu;
    return isAllowed;
}

uint16_t
EthernetDevice::GetMtu() const
{
    return m_mtu;
}

bool
EthernetDevice::IsBroadcast() const
{
    return true;
}

Address
EthernetDevice::GetBroadcast() const
{
    return Mac48Address::GetBroadcast();
}

bool
EthernetDevice::IsMulticast() const
{
    return m_usesArp;
}

Address
EthernetDevice::GetMulticast(Ipv4Address group) const
{
    return Mac48Address::GetMulticast(group);
}

Address
EthernetDevice::GetMulticast(Ipv6Address group) const
{
    return Mac48Address::GetMulticast(group);
}

bool
EthernetDevice::IsBridge() const
{
    return false;
}

bool
EthernetDevice::IsPointToPoint() const
{
    return false;
}

Ptr<Node>
EthernetDevice::GetNode() const
{
    return m_node;
}

void
EthernetDevice::SetNode(Ptr<Node> node)
{
    m_node = node;
}

bool
EthernetDevice::NeedsArp() const
{
    return m_usesArp;
}

void
EthernetDevice::SetReceiveCallback(ReceiveCallback callback)
{
    m_receive = callback;
}

void
EthernetDevice::SetPromiscReceiveCallback(PromiscReceiveCallback callback)
{
    m_promiscReceive = callback;
}

} // namespace ns3::photonic
