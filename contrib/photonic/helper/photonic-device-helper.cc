// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-device-helper.h"

#include "ns3/log.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-units.h"

#include <fstream>
#include <iomanip>

NS_LOG_COMPONENT_DEFINE("PhotonicDeviceHelper");

namespace ns3::photonic
{

DeviceHelper::DeviceHelper(TypeId device)
    : m_device(device)
{
}

void
DeviceHelper::SetDeviceAttribute(const std::string& name, const AttributeValue& value)
{
    m_factories.Set(m_device, name, value);
}

Ptr<EthernetDevice>
DeviceHelper::AddDevice(Ptr<Node> node) const
{
    WarnUnlessPicoseconds();
    const auto device = DynamicCast<EthernetDevice>(m_factories.Create(m_device));
    device->EnableArp();
    node->AddDevice(device);
    NS_LOG_INFO("Node " << node->GetId() << " gets a " << m_device.GetName());
    return device;
}

void
DeviceHelper::EnablePcapInternal(std::string prefix,
                                 Ptr<NetDevice> device,
                                 bool,
                                 bool isExplicitFilename)
{
    // EnablePcapAll offers every device of every node.
    if (const auto ours = DynamicCast<EthernetDevice>(device))
    {
        ours->EnablePcap(isExplicitFilename ? prefix
                                            : PcapHelper().GetFilenameFromDevice(prefix, device));
    }
}

void
DeviceHelper::EnableAsciiInternal(Ptr<OutputStreamWrapper> stream,
                                  std::string prefix,
                                  Ptr<NetDevice> device,
                                  bool isExplicitFilename)
{
    if (!DynamicCast<EthernetDevice>(device))
    {
        return;
    }
    Packet::EnablePrinting();
    if (!stream)
    {
        AsciiTraceHelper ascii;
        const auto path = isExplicitFilename ? prefix : ascii.GetFilenameFromDevice(prefix, device);
        if (!std::ofstream(path))
        {
            throw InputError(path, "cannot be written");
        }
        stream = ascii.CreateFileStream(path);
    }
    *stream->GetStream() << std::fixed << std::setprecision(9);

    const auto type = device->GetInstanceTypeId();
    const auto context = "/NodeList/" + std::to_string(device->GetNode()->GetId()) +
                         "/DeviceList/" + std::to_string(device->GetIfIndex()) + "/$" +
                         type.GetName() + "/";
    const auto hook = [&](const std::string& source, auto sink) {
        return type.LookupTraceSourceByName(source) &&
               device->TraceConnect(source, context + source, MakeBoundCallback(sink, stream));
    };
    // Only an EthernetPort tells when a frame joins and leaves its queue.
    if (!hook("Enqueue", &AsciiTraceHelper::DefaultEnqueueSinkWithContext))
    {
        hook("MacTx", &AsciiTraceHelper::DefaultEnqueueSinkWithContext);
    }
    hook("Dequeue", &AsciiTraceHelper::DefaultDequeueSinkWithContext);
    hook("MacRx", &AsciiTraceHelper::DefaultReceiveSinkWithContext);
    hook("MacTxDrop", &AsciiTraceHelper::DefaultDropSinkWithContext);
    hook("PhyRxDrop", &AsciiTraceHelper::DefaultDropSinkWithContext);
}

} // namespace ns3::photonic
