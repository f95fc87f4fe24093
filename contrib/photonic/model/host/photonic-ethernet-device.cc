// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-ethernet-device.h"

#include "ns3/ethernet-header.h"
#include "ns3/photonic-attributes.h"
#include "ns3/photonic-input-error.h"
#include "ns3/trace-helper.h"

#include <cerrno>
#include <cstring>
#include <fstream>

namespace ns3::photonic
{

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
            .AddTraceSource("PhyRxDrop",
                            "A packet was lost to an outage or a bit error.",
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

void
EthernetDevice::DoDispose()
{
    m_node = nullptr;
    m_receive.Nullify();
    m_promiscReceive.Nullify();
    m_sniffer = {};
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

bool
EthernetDevice::Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol)
{
    ++m_framesSent;
    if (!m_macTx.IsEmpty())
    {
        m_macTx(packet);
    }
    if (packet->GetSize() > m_mtu)
    {
        Drop(packet, DropCause::OVERSIZE);
        return false;
    }
    return Transmit({packet, ReadLabel(*packet, protocol, destination), m_host, protocol});
}

bool
EthernetDevice::SendFrom(Ptr<Packet>, const Address&, const Address&, uint16_t)
{
    return false;
}

bool
EthernetDevice::SupportsSendFrom() const
{
    return false;
}

void
EthernetDevice::Deliver(const EthernetFrame& frame)
{
    ++m_framesDelivered;
    Sniff(frame);
    if (!m_macRx.IsEmpty())
    {
        m_macRx(frame.packet);
    }
    const Address source = GetHostMac(frame.source);
    if (!m_promiscReceive.IsNull())
    {
        m_promiscReceive(this, frame.packet, frame.protocol, source, m_address, PACKET_HOST);
    }
    if (!m_receive.IsNull())
    {
        m_receive(this, frame.packet, frame.protocol, source);
    }
}

void
EthernetDevice::Drop(Ptr<const Packet> packet, DropCause cause)
{
    ++m_drops[cause];
    if (packet)
    {
        const bool wasOnTheWire = cause == DropCause::OUTAGE || cause == DropCause::CORRUPTION;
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

bool
EthernetDevice::IsSniffed() const
{
    return !m_sniffer.IsEmpty();
}

void
EthernetDevice::Sniff(const EthernetFrame& frame)
{
    if (!IsSniffed())
    {
        return;
    }
    EthernetHeader header(false);
    header.SetSource(GetHostMac(frame.source));
    header.SetDestination(frame.label.destination == NO_HOST ? Mac48Address::GetBroadcast()
                                                             : GetHostMac(frame.label.destination));
    header.SetLengthType(frame.protocol);
    const auto framed = frame.packet->Copy();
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
    PcapHelper pcap;
    pcap.HookDefaultSink<EthernetDevice>(
        this,
        "Sniffer",
        pcap.CreateFile(path, std::ios::out, PcapHelper::DLT_EN10MB));
}

void
EthernetDevice::SetLinkState(bool isUp)
{
    if (m_isLinkUp != isUp)
    {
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
    return false;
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
    return false;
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
