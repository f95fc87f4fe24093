// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-round.h"

#include "photonic-benes-arbiter.h"

#include <algorithm>

namespace ns3::photonic
{

BenesRound::BenesRound(BenesFabric& fabric, BenesQueues& queues, BenesRouting& routing)
    : m_fabric(fabric),
      m_queues(queues),
      m_routing(routing),
      m_rearranges(routing.Rearranges())
{
}

uint32_t
BenesRound::GetPorts() const
{
    return m_fabric.GetPorts();
}

const BenesQueues&
BenesRound::GetQueues() const
{
    return m_queues;
}

bool
BenesRound::IsInputFree(uint32_t input) const
{
    return !m_busyInputs[input];
}

bool
BenesRound::IsOutputFree(uint32_t output) const
{
    return !m_busyOutputs[output];
}

bool
BenesRound::CanConnect(uint32_t input, uint32_t output) const
{
    return !m_busyInputs[input] && !m_busyOutputs[output] &&
           (m_rearranges ||
            std::ranges::any_of(m_fabric.GetPaths(input, output),
                                [this](const BenesPath& path) { return m_fabric.IsFree(path); }));
}

bool
BenesRound::Grant(uint32_t input, uint32_t output)
{
    if (m_busyOutputs[output])
    {
        return false;
    }
    const BenesPath* path = nullptr;
    if (!m_rearranges)
    {
        path = m_routing.Choose(m_fabric, input, output);
        if (!path)
        {
            return false;
        }
        m_fabric.SetLit(*path, true);
    }
    m_busyInputs[input] = true;
    m_busyOutputs[output] = true;
    m_grants.push_back({input, output, path});
    return true;
}

void
BenesRound::Refuse(uint32_t input, uint32_t output, uint64_t bound)
{
    const auto cause = m_busyOutputs[output] ? BenesRefusal::OUTPUT : BenesRefusal::FABRIC;
    m_queues.Refuse(input, output, cause, bound);
}

bool
BenesRound::Connect(uint32_t input, uint32_t output)
{
    const auto* flow = m_queues.Peek(input, output);
    if (!flow || m_busyInputs[input])
    {
        return false;
    }
    const bool isGranted = Grant(input, output);
    if (!isGranted)
    {
        Refuse(input, output, flow->order + 1);
    }
    return isGranted;
}

bool
BenesRound::Serve(uint32_t input)
{
    if (m_busyInputs[input])
    {
        return false;
    }
    const auto& requests = m_queues.GetRequests(input);
    const auto granted = std::ranges::find_if(requests, [&](const BenesRequest& request) {
        return Grant(input, request.output);
    });
    const bool isGranted = granted != requests.end();
    // Every flow older than the granted one has had its turn, not only the heads of the queues.
    for (auto request = requests.begin(); request != granted; ++request)
    {
        Refuse(input, request->output, isGranted ? granted->order : UINT64_MAX);
    }
    return isGranted;
}

const std::vector<BenesGrant>&
BenesRound::Run(BenesArbiter& arbiter)
{
    m_grants.clear();
    m_candidates.clear();
    for (uint32_t input = 0, ports = GetPorts(); input < ports; ++input)
    {
        if (!m_busyInputs[input] && !m_queues.GetRequests(input).empty())
        {
            m_candidates.push_back(input);
        }
    }
    if (m_candidates.empty())
    {
        return m_grants;
    }
    arbiter.Arbitrate(*this, m_candidates);
    if (m_rearranges)
    {
        m_routing.Arrange(m_fabric, m_grants);
        for (const auto& grant : m_grants)
        {
            m_fabric.SetLit(*grant.path, true);
        }
    }
    return m_grants;
}

void
BenesRound::Release(const BenesPath& path)
{
    m_fabric.SetLit(path, false);
    m_busyInputs[path.input] = false;
    m_busyOutputs[path.GetOutput()] = false;
}

} // namespace ns3::photonic
