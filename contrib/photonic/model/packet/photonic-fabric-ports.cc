// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-fabric-ports.h"

namespace ns3::photonic
{

FabricPorts::FabricPorts(Context context)
    : m_context(context),
      m_graph(context.fabric.GetGraph()),
      m_portFactory(context.settings.factories.Get(EthernetPort::GetTypeId())),
      m_sharedDevices(context.wiring.hostSwitches.size())
{
    m_fibreFactory.SetTypeId(WdmChannel::GetTypeId());
    m_fibreFactory.Set("Wavelengths", UintegerValue(1));
    m_context.wiring.ports.reserve(m_graph.GetPorts().size());
    Extend();
    for (uint32_t host = 0; host < m_sharedDevices.size(); ++host)
    {
        if (const auto& own = m_context.wiring.hostSwitches[host])
        {
            m_sharedDevices[host] = own->MakeHostDevice(host);
        }
    }
    m_graph.AddListener([this](uint32_t port) { FollowGraph(port); });
}

void
FabricPorts::Extend()
{
    m_isWriting = true;
    m_context.wiring.portsOfNode.resize(m_graph.GetNodes().size());
    while (m_context.wiring.ports.size() < m_graph.GetPorts().size())
    {
        AddPort();
    }
    while (m_links < m_graph.GetLinks().size())
    {
        AddLink(m_graph.GetLinks()[m_links++]);
    }
    while (m_ocses < m_graph.GetOcses().size())
    {
        AddOcs(m_ocses++);
    }
    m_isWriting = false;
}

void
FabricPorts::AddPort()
{
    auto& wiring = m_context.wiring;
    const uint32_t number = wiring.ports.size();
    const uint32_t node = m_graph.GetPorts()[number].node;
    const auto device = m_portFactory.Create<EthernetPort>();
    m_context.nodes.Get(node)->AddDevice(device);
    auto buffers = m_graph.GetBuffers(number);
    if (node < wiring.hosts)
    {
        buffers.queueSize = buffers.queueSize.value_or(m_context.settings.hostQueueSize);
        device->SetStats(&m_context.fabric.GetStats());
    }
    if (buffers.queueSize)
    {
        device->SetAttribute("QueueSize", UintegerValue(*buffers.queueSize));
    }
    if (buffers.ecnThreshold)
    {
        device->SetAttribute("EcnThreshold", UintegerValue(*buffers.ecnThreshold));
    }
    if (auto* owner = wiring.FindSwitch(node))
    {
        owner->AddPort(device);
    }
    else
    {
        device->SupportQueueDiscs();
    }
    wiring.portsOfNode[node].push_back(number);
    wiring.ports.push_back({device, node, 0, 0, 0});
}

Ptr<WdmChannel>
FabricPorts::MakeFibre(uint64_t rate, Ticks delay, uint32_t ituChannel, bool isDark)
{
    m_fibreFactory.Set("Delay", TimeValue(TimeStep(delay)));
    m_fibreFactory.Set("WavelengthRate", DataRateValue(rate));
    m_fibreFactory.Set("FirstChannel", UintegerValue(ituChannel));
    const auto fibre = m_fibreFactory.Create<WdmChannel>();
    if (isDark)
    {
        fibre->SetDark(true);
    }
    return fibre;
}

void
FabricPorts::AddLink(uint32_t port)
{
    const auto& drawn = m_graph.GetPorts()[port];
    auto& wired = m_context.wiring.ports[port];
    wired.peer = drawn.peer;
    wired.link = drawn.link;
    wired.rank = drawn.rank;
    wired.device->SetRecorder(&m_context.fabric.GetLinks(), drawn.link);
    wired.device->SetLinkObserver(this);
    if (drawn.ocs == NetworkGraph::NONE)
    {
        const auto fibre =
            MakeFibre(drawn.rate, drawn.delay, ITU_ANCHOR_CHANNEL, !m_graph.IsUp(port));
        wired.device->SetTransmitFibre(fibre);
        m_context.wiring.ports[drawn.peer].device->SetReceiveFibre(fibre);
    }
}

void
FabricPorts::AddOcs(uint32_t number)
{
    const auto& ends = m_graph.GetOcses()[number].ports;
    const auto& device = m_context.fabric.GetOcsDevices()[number];
    const auto channels = m_context.settings.optics->AssignChannels(ends.size());
    std::map<uint32_t, uint32_t> outputOf;
    for (size_t port = 0; port < ends.size(); ++port)
    {
        const auto& sender = m_graph.GetPorts()[ends[port].sender];
        const auto& receiver = m_graph.GetPorts()[ends[port].receiver];
        const uint64_t rate = m_graph.GetRate(ends[port].sender);
        const auto input = MakeFibre(rate,
                                     sender.delay,
                                     channels[port],
                                     (sender.conditions & NetworkGraph::SEND_DOWN) != 0);
        const auto output = MakeFibre(rate,
                                      receiver.receiveDelay,
                                      channels[port],
                                      (receiver.conditions & NetworkGraph::RECEIVE_DOWN) != 0);
        m_context.wiring.ports[ends[port].sender].device->SetTransmitFibre(input);
        m_context.wiring.ports[ends[port].receiver].device->SetReceiveFibre(output);
        device->AddPort(input, output);
        outputOf[ends[port].receiver] = port;
    }
    IntList outputs;
    for (const auto& each : ends)
    {
        outputs.push_back(outputOf[m_graph.GetPorts()[each.sender].peer]);
    }
    device->Preset(outputs);
}

std::vector<Ptr<EthernetDevice>>
FabricPorts::GetHostDevices() const
{
    const auto& wiring = m_context.wiring;
    auto devices = m_sharedDevices;
    devices.resize(wiring.hosts);
    for (uint32_t host = 0; host < wiring.hosts; ++host)
    {
        if (!devices[host])
        {
            devices[host] = wiring.ports[wiring.portsOfNode[host].at(0)].device;
        }
    }
    return devices;
}

void
FabricPorts::AssignStreams(int64_t stream)
{
    for (const auto& port : m_context.wiring.ports)
    {
        stream += port.device->AssignStreams(stream);
    }
}

void
FabricPorts::StartRecording()
{
    std::vector<Ptr<EthernetPort>> devices;
    devices.reserve(m_graph.GetLinks().size());
    for (const auto port : m_graph.GetLinks())
    {
        devices.push_back(m_context.wiring.ports[port].device);
    }
    m_queues.Start(devices, *m_context.settings.results);
}

void
FabricPorts::Report(Results& results)
{
    m_queues.Report(results);
}

void
FabricPorts::SetDark(uint32_t port, NetworkGraph::Condition fibre, bool isDark)
{
    const auto& device = m_context.wiring.ports[port].device;
    if (fibre == NetworkGraph::SEND_DOWN)
    {
        device->GetTransmitFibre()->SetDark(isDark);
        return;
    }
    device->GetReceiveFibre()->SetDark(isDark);
    ReadReceiver(port);
}

void
FabricPorts::FollowGraph(uint32_t port)
{
    const auto& drawn = m_graph.GetPorts()[port];
    auto& wired = m_context.wiring.ports[port];
    wired.peer = drawn.peer;
    if (std::exchange(m_isWriting, true))
    {
        return;
    }
    const auto setDelay = [](WdmChannel& fibre, Ticks delay) {
        if (fibre.GetDelay().GetTimeStep() != delay)
        {
            fibre.SetAttribute("Delay", TimeValue(TimeStep(delay)));
        }
    };
    auto& fibre = *wired.device->GetTransmitFibre();
    if (fibre.GetDataRate().GetBitRate() != m_graph.GetRate(port))
    {
        fibre.SetAttribute("WavelengthRate", DataRateValue(m_graph.GetRate(port)));
    }
    setDelay(fibre, drawn.delay);
    if (drawn.ocs != NetworkGraph::NONE)
    {
        setDelay(*m_context.wiring.ports[drawn.peer].device->GetReceiveFibre(),
                 m_graph.GetPorts()[drawn.peer].receiveDelay);
    }
    m_isWriting = false;
}

void
FabricPorts::NotifyLinkChanged(EthernetPort& device)
{
    if (std::exchange(m_isWriting, true))
    {
        return;
    }
    const uint32_t port = m_graph.GetLinks()[device.GetLink()];
    const auto& drawn = m_graph.GetPorts()[port];
    const auto& fibre = *device.GetTransmitFibre();
    const bool hasNewRate = fibre.GetDataRate().GetBitRate() != m_graph.GetRate(port);
    if (hasNewRate)
    {
        m_graph.SetRate(port, fibre.GetDataRate());
    }
    if (fibre.GetDelay().GetTimeStep() != drawn.delay)
    {
        m_graph.SetDelay(port, fibre.GetDelay().GetTimeStep());
    }
    m_graph.SetCondition(port, NetworkGraph::SEND_DOWN, !device.IsLinkUp() || fibre.IsDark());
    ReadReceiver(port);
    ReadReceiver(drawn.peer);
    m_isWriting = false;
    if (hasNewRate)
    {
        // A circuit runs no faster than its far end can receive.
        FollowGraph(port);
    }
}

void
FabricPorts::ReadReceiver(uint32_t port)
{
    const auto& drawn = m_graph.GetPorts()[port];
    if (drawn.upstream == NetworkGraph::NONE)
    {
        return;
    }
    const auto& device = *m_context.wiring.ports[port].device;
    const auto& fibre = *device.GetReceiveFibre();
    // A fibre that comes straight from another port is that port's to report.
    const bool isFromOcs = m_graph.GetPorts()[drawn.upstream].ocs != NetworkGraph::NONE;
    if (isFromOcs && fibre.GetDelay().GetTimeStep() != drawn.receiveDelay)
    {
        m_graph.SetReceiveDelay(port, fibre.GetDelay().GetTimeStep());
    }
    m_graph.SetCondition(port,
                         NetworkGraph::RECEIVE_DOWN,
                         !device.IsLinkUp() || (isFromOcs && fibre.IsDark()));
}

} // namespace ns3::photonic
