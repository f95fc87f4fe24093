// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-awgr-torus-helper.h"

#include "ns3/boolean.h"
#include "ns3/photonic-awgr-net-device.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

PHOTONIC_REGISTER(AwgrTorusHelper,
                  "awgr-torus",
                  "A torus or mesh of AWGR switches with dimension-order routing, under circuit, "
                  "packet or segment switching.",
                  AwgrNetDevice::GetTypeId(),
                  AwgrPower::GetTypeId());

namespace
{

/// A message has one random bit for the tie in each.
constexpr size_t MAX_DIMENSIONS = 32;

} // namespace

TypeId
AwgrTorusHelper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::AwgrTorusHelper")
            .SetParent<AwgrHelper>()
            .SetGroupName("Photonic")
            .AddConstructor<AwgrTorusHelper>()
            .AddAttribute("Dimensions",
                          "The switches along each dimension, in the order of routing. Each switch "
                          "has one host.",
                          StringValue("4,4,4"),
                          MakeListAccessor(&AwgrTorusHelper::m_dimensions),
                          MakeListChecker<IntList>())
            .AddAttribute("Wrap",
                          "Whether each dimension closes into a ring. false gives a mesh.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&AwgrTorusHelper::m_wrap),
                          MakeBooleanChecker())
            .AddAttribute("BufferEvery",
                          "Under segment switching, one switch in so many along each dimension has "
                          "a buffer.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&AwgrTorusHelper::m_bufferEvery),
                          MakeUintegerChecker<uint32_t>(1, MAX_HOSTS))
            .AddAttribute("BufferOffset",
                          "Which those are: the sum of their coordinates, modulo buffer_every.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&AwgrTorusHelper::m_bufferOffset),
                          MakeUintegerChecker<uint32_t>(0, MAX_HOSTS - 1));
    return tid;
}

AwgrHelper::Outline
AwgrTorusHelper::GetOutline() const
{
    const std::string key = "network.dimensions";
    if (m_dimensions.empty() || m_dimensions.size() > MAX_DIMENSIONS)
    {
        throw InputError(key,
                         "has ",
                         m_dimensions.size(),
                         " sizes; it needs from 1 to ",
                         MAX_DIMENSIONS);
    }
    uint32_t longestPath = 2;
    for (size_t dimension = 0; dimension < m_dimensions.size(); ++dimension)
    {
        const uint32_t size = m_dimensions[dimension];
        if (size == 0)
        {
            throw InputError(key,
                             "dimension ",
                             dimension + 1,
                             " is empty; each needs at least 1 switch");
        }
        longestPath += m_wrap ? size / 2 : size - 1;
    }
    const uint32_t hosts = CountHosts(key, m_dimensions);
    if (hosts < 2)
    {
        throw InputError(key, "gives 1 host; a network needs at least 2");
    }
    if (m_bufferOffset >= m_bufferEvery)
    {
        throw InputError("network.buffer_offset",
                         "is ",
                         m_bufferOffset,
                         "; it must be less than buffer_every, which is ",
                         m_bufferEvery);
    }
    const uint64_t links = 2 * (m_dimensions.size() + 1) * hosts;
    return {hosts, 1, m_dimensions[0], links, std::max(hosts / m_bufferEvery, 1U), longestPath};
}

std::unique_ptr<AwgrWiring>
AwgrTorusHelper::MakeWiring() const
{
    return std::make_unique<AwgrTorusWiring>(m_dimensions, m_wrap, m_bufferEvery, m_bufferOffset);
}

} // namespace ns3::photonic
