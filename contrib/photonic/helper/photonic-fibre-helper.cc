// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-fibre-helper.h"

#include "ns3/arp-cache.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/photonic-input-error.h"

#include <array>

namespace ns3::photonic
{

FibreHelper::FibreHelper()
    : DeviceHelper(EthernetPort::GetTypeId())
{
}

void
FibreHelper::SetChannelAttribute(const std::string& name, const AttributeValue& value)
{
    m_factories.Set(WdmChannel::GetTypeId(), name, value);
}

NetDeviceContainer
FibreHelper::Install(Ptr<Node> a, Ptr<Node> b) const
{
    const std::array ports{StaticCast<EthernetPort>(AddDevice(a)),
                           StaticCast<EthernetPort>(AddDevice(b))};
    NetDeviceContainer devices;
    for (const size_t end : {0, 1})
    {
        const auto fibre = m_factories.Create<WdmChannel>();
        ports[end]->SetTransmitFibre(fibre);
        ports[1 - end]->SetReceiveFibre(fibre);
        ports[end]->SupportQueueDiscs();
        devices.Add(ports[end]);
    }
    return devices;
}

NetDeviceContainer
FibreHelper::Install(const NodeContainer& nodes) const
{
    if (nodes.GetN() != 2)
    {
        throw InputError("FibreHelper", "a link joins 2 nodes, not ", nodes.GetN());
    }
    return Install(nodes.Get(0), nodes.Get(1));
}

Ptr<WdmChannel>
FibreHelper::Connect(const OpticalOutput& from, const OpticalInput& to) const
{
    const auto fibre = To(to);
    from.part->SetOutputFibre(from.number, fibre);
    return fibre;
}

Ptr<WdmChannel>
FibreHelper::From(const OpticalOutput& from) const
{
    const auto fibre = m_factories.Create<WdmChannel>();
    from.part->SetOutputFibre(from.number, fibre);
    return fibre;
}

Ptr<WdmChannel>
FibreHelper::To(const OpticalInput& to) const
{
    const auto fibre = m_factories.Create<WdmChannel>();
    to.part->SetInputFibre(to.number, fibre);
    return fibre;
}

TransceiverHelper::TransceiverHelper()
    : DeviceHelper(EthernetPort::GetTypeId())
{
}

void
TransceiverHelper::SetTransceiverAttribute(const std::string& name, const AttributeValue& value)
{
    m_factories.Set(Transceiver::GetTypeId(), name, value);
}

NetDeviceContainer
TransceiverHelper::Install(const NodeContainer& nodes) const
{
    NetDeviceContainer devices;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        devices.Add(Install(*node));
    }
    return devices;
}

NetDeviceContainer
TransceiverHelper::Install(Ptr<Node> node) const
{
    const auto port = StaticCast<EthernetPort>(AddDevice(node));
    port->SupportQueueDiscs();
    Plug(port);
    return {Ptr<NetDevice>(port)};
}

Ptr<Transceiver>
TransceiverHelper::Plug(Ptr<EthernetPort> port) const
{
    if (port->GetTransmitFibre() || port->GetReceiveFibre())
    {
        throw InputError("TransceiverHelper",
                         "device ",
                         port->GetIfIndex(),
                         " is attached twice; it already has a fibre or a transceiver");
    }
    const auto transceiver = m_factories.Create<Transceiver>();
    port->AggregateObject(transceiver);
    port->SetTransmitFibre(transceiver->GetTransmitLane());
    port->SetReceiveFibre(transceiver->GetReceiveLane());
    return transceiver;
}

Ptr<Transceiver>
TransceiverHelper::Get(Ptr<NetDevice> port)
{
    const auto transceiver = port->GetObject<Transceiver>();
    if (!transceiver)
    {
        throw InputError("TransceiverHelper", "device ", port->GetIfIndex(), " has no transceiver");
    }
    return transceiver;
}

void
TransceiverHelper::FillArpCaches(const Ipv4InterfaceContainer& subnet)
{
    const auto getInterface = [&subnet](uint32_t index) {
        const auto [ipv4, number] = subnet.Get(index);
        return ipv4->GetObject<Ipv4L3Protocol>()->GetInterface(number);
    };
    for (uint32_t own = 0; own < subnet.GetN(); ++own)
    {
        const auto cache = getInterface(own)->GetArpCache();
        for (uint32_t other = 0; cache && other < subnet.GetN(); ++other)
        {
            const auto address = subnet.GetAddress(other);
            auto* entry = cache->Lookup(address) ? cache->Lookup(address) : cache->Add(address);
            entry->SetMacAddress(getInterface(other)->GetDevice()->GetAddress());
            entry->MarkPermanent();
        }
    }
}

} // namespace ns3::photonic
