// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-tree-helper.h"

#include "ns3/photonic-awgr-net-device.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER(AwgrTreeHelper,
                  "awgr-tree",
                  "A k-ary n-tree of AWGR switches with adaptive upward routing, under circuit, "
                  "packet or segment switching.",
                  AwgrNetDevice::GetTypeId(),
                  AwgrPower::GetTypeId());

TypeId
AwgrTreeHelper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::AwgrTreeHelper")
            .SetParent<AwgrHelper>()
            .SetGroupName("Photonic")
            .AddConstructor<AwgrTreeHelper>()
            .AddAttribute("Arity",
                          "k: the links that lead down from a switch, and up. There are k to the "
                          "power of n hosts.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&AwgrTreeHelper::m_arity),
                          MakeUintegerChecker<uint32_t>(2, 1024))
            .AddAttribute("Levels",
                          "n: the levels of switches.",
                          UintegerValue(3),
                          MakeUintegerAccessor(&AwgrTreeHelper::m_levels),
                          MakeUintegerChecker<uint32_t>(1, 18))
            .AddAttribute("BufferLevels",
                          "Under segment switching, the switches of so many levels have buffers, "
                          "from the top.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&AwgrTreeHelper::m_bufferLevels),
                          MakeUintegerChecker<uint32_t>(0, 18));
    return tid;
}

AwgrHelper::Outline
AwgrTreeHelper::GetOutline() const
{
    if (m_bufferLevels > m_levels)
    {
        throw InputError("network.buffer_levels",
                         "is ",
                         m_bufferLevels,
                         ", more than the tree's ",
                         m_levels,
                         " levels");
    }
    const uint32_t hosts = CountHosts("network.arity", std::vector(m_levels, m_arity));
    const uint32_t width = hosts / m_arity;
    return {hosts,
            m_arity,
            std::max(width, m_arity),
            uint64_t{2} * m_levels * hosts,
            uint64_t{m_bufferLevels} * width,
            2 * m_levels};
}

std::unique_ptr<AwgrWiring>
AwgrTreeHelper::MakeWiring() const
{
    return std::make_unique<AwgrTreeWiring>(m_arity, m_levels, m_bufferLevels);
}

} // namespace ns3::photonic
