// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-device-helper.h"

#include "ns3/photonic-benes-net-device.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

BenesDeviceHelper::BenesDeviceHelper()
    : DeviceHelper(BenesNetDevice::GetTypeId())
{
}

void
BenesDeviceHelper::SetChannelAttribute(const std::string& name, const AttributeValue& value)
{
    m_factories.Set(BenesChannel::GetTypeId(), name, value);
}

NetDeviceContainer
BenesDeviceHelper::Install(const NodeContainer& nodes) const
{
    return Install(nodes, m_factories.Create<BenesChannel>());
}

NetDeviceContainer
BenesDeviceHelper::Install(const NodeContainer& nodes, Ptr<BenesChannel> channel) const
{
    channel->Validate();
    if (const auto free = channel->GetPorts() - channel->GetNDevices(); nodes.GetN() > free)
    {
        throw InputError("BenesChannel",
                         "has ",
                         free,
                         " free ports for ",
                         nodes.GetN(),
                         " nodes; raise its attribute Ports");
    }
    NetDeviceContainer devices;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        const auto device = StaticCast<BenesNetDevice>(AddDevice(*node));
        channel->Attach(device);
        devices.Add(device);
    }
    return devices;
}

} // namespace ns3::photonic
