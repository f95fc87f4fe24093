// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-device-helper.h"

#include "ns3/photonic-awgr-net-device.h"

namespace ns3::photonic
{

AwgrDeviceHelper::AwgrDeviceHelper(Ptr<AwgrHelper> network)
    : DeviceHelper(AwgrNetDevice::GetTypeId()),
      m_network(network)
{
}

void
AwgrDeviceHelper::SetChannelAttribute(const std::string& name, const AttributeValue& value)
{
    m_factories.Set(m_network->GetInstanceTypeId(), name, value);
}

NetDeviceContainer
AwgrDeviceHelper::Install(const NodeContainer& nodes) const
{
    m_factories.Configure(*m_network);
    m_network->Install(nodes);
    for (const auto& device : m_network->GetFabric()->GetHostDevices())
    {
        device->SetAddress(Mac48Address::Allocate());
        device->EnableArp();
    }
    return m_network->GetHostDevices();
}

} // namespace ns3::photonic
