// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-buffered-awgr.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(BufferedAwgr);

TypeId
BufferedAwgr::GetTypeId()
{
    const auto bytes = MakeBytesChecker(0, UNLIMITED);
    static TypeId tid =
        MakeComponentTypeId<BufferedAwgr, Object>("BufferedAwgr")
            .AddAttribute("Name",
                          "What errors call it.",
                          StringValue(""),
                          MakeStringAccessor(&BufferedAwgr::m_name),
                          MakeStringChecker())
            .AddAttribute("Ports",
                          "Its ports, besides the buffer's. Only those in use are simulated.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          UintegerValue(8),
                          MakeUintegerAccessor(&BufferedAwgr::m_ports),
                          MakeUintegerChecker<uint32_t>(1, 2048))
            .AddAttribute("Buffer",
                          "The size of its buffer under segment switching; 0 for none. auto is the "
                          "network's Buffer.",
                          StringValue("auto"),
                          MakeAutoAccessor<UintegerValue>(&BufferedAwgr::m_bufferBytes, bytes),
                          MakeAutoChecker(bytes));
    return tid;
}

std::string
BufferedAwgr::GetName() const
{
    return "BufferedAwgr" + (m_name.empty() ? "" : " \"" + m_name + "\"");
}

AwgrPort
BufferedAwgr::Port(uint32_t number)
{
    if (number >= m_ports)
    {
        throw InputError(GetName(), "has no port ", number, "; the last is ", m_ports - 1);
    }
    if (!m_isTaken.empty() && m_isTaken[number])
    {
        throw InputError(GetName(), "port ", number, " is attached twice");
    }
    return {this, number};
}

const AwgrBuffer*
BufferedAwgr::FindBuffer() const
{
    if (!m_fabric)
    {
        return nullptr;
    }
    const auto& engine = m_fabric->GetEngine();
    for (uint32_t buffer = 0; buffer < engine.GetBuffers().size(); ++buffer)
    {
        if (engine.GetBufferNode(buffer) == m_node)
        {
            return &engine.GetBuffers()[buffer];
        }
    }
    return nullptr;
}

uint64_t
BufferedAwgr::GetBufferedBytes() const
{
    const auto* buffer = FindBuffer();
    return buffer ? buffer->GetUsed() * m_fabric->GetEngine().GetSettings().packetSize : 0;
}

uint64_t
BufferedAwgr::GetPacketsStored() const
{
    const auto* buffer = FindBuffer();
    return buffer ? buffer->GetPackets() : 0;
}

uint32_t
BufferedAwgr::GetNodeNumber() const
{
    if (!m_fabric)
    {
        throw InputError(GetName(), "is in no network that is installed");
    }
    return m_node;
}

} // namespace ns3::photonic
