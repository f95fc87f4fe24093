// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-stations.h"

namespace ns3::photonic
{

Stations::Stations(const Channel& fabric)
    : m_fabric(fabric)
{
}

bool
Stations::Send(uint32_t input, const EthernetFrame& frame, const Sender& sender)
{
    const auto [source, destination] = frame.GetAddresses();
    const uint32_t ports = m_fabric.GetNDevices();
    if (!destination.IsGroup() && !m_ports.contains(destination))
    {
        for (uint32_t port = 0; port < ports; ++port)
        {
            m_ports[Mac48Address::ConvertFrom(m_fabric.GetDevice(port)->GetAddress())] = port;
        }
    }
    m_ports[source] = input;
    if (const auto known = m_ports.find(destination); known != m_ports.end())
    {
        return sender(known->second, frame);
    }
    bool isQueued = false;
    for (uint32_t port = 0; port < ports; ++port)
    {
        if (port != input)
        {
            auto copy = frame;
            copy.packet = frame.packet->Copy();
            isQueued |= sender(port, copy);
        }
    }
    return isQueued;
}

} // namespace ns3::photonic
