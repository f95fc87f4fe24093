// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-queues.h"

#include <algorithm>

namespace ns3::photonic
{

BenesQueues::BenesQueues(uint32_t ports)
    : m_ports(ports),
      m_queues(ports * ports),
      m_requests(ports),
      m_inputBacklogs(ports),
      m_outputBacklogs(ports)
{
}

void
BenesQueues::Push(uint32_t input, uint32_t output, BenesFlow flow)
{
    flow.order = m_arrivals++;
    m_inputBacklogs[input] += flow.bytes;
    m_outputBacklogs[output] += flow.bytes;
    auto& flows = m_queues[input * m_ports + output].flows;
    if (flows.empty())
    {
        m_requests[input].push_back({output, flow.order, flow.arrival});
    }
    flows.push_back(std::move(flow));
}

const BenesFlow*
BenesQueues::Peek(uint32_t input, uint32_t output) const
{
    const auto& flows = m_queues[input * m_ports + output].flows;
    return flows.empty() ? nullptr : &flows.front();
}

void
BenesQueues::Take(uint32_t input, uint32_t output, uint64_t bytes)
{
    m_inputBacklogs[input] -= bytes;
    m_outputBacklogs[output] -= bytes;
    auto& queue = m_queues[input * m_ports + output];
    auto& flow = queue.flows.front();
    flow.bytes -= bytes;
    flow.hasBegun = true;
    if (flow.bytes > 0)
    {
        return;
    }
    ++m_departures;
    for (size_t cause = 0; cause < m_refused.size(); ++cause)
    {
        m_refused[cause] += flow.order < queue.refusedBelow[cause];
    }
    queue.flows.pop_front();

    auto& requests = m_requests[input];
    requests.erase(std::ranges::find(requests, output, &BenesRequest::output));
    if (!queue.flows.empty())
    {
        const uint64_t order = queue.flows.front().order;
        requests.insert(std::ranges::lower_bound(requests, order, {}, &BenesRequest::order),
                        {output, order, queue.flows.front().arrival});
    }
}

bool
BenesQueues::IsEmpty() const
{
    return m_arrivals == m_departures;
}

uint64_t
BenesQueues::GetInputBacklog(uint32_t input) const
{
    return m_inputBacklogs[input];
}

uint64_t
BenesQueues::GetOutputBacklog(uint32_t output) const
{
    return m_outputBacklogs[output];
}

void
BenesQueues::Refuse(uint32_t input, uint32_t output, BenesRefusal cause, uint64_t bound)
{
    auto& below = m_queues[input * m_ports + output].refusedBelow[static_cast<size_t>(cause)];
    below = std::max(below, std::min(bound, m_arrivals));
}

double
BenesQueues::GetRefusedShare(BenesRefusal cause) const
{
    const auto index = static_cast<size_t>(cause);
    uint64_t refused = m_refused[index];
    for (const auto& queue : m_queues)
    {
        refused += std::ranges::count_if(queue.flows, [&](const BenesFlow& flow) {
            return flow.order < queue.refusedBelow[index];
        });
    }
    return m_arrivals == 0 ? 0 : static_cast<double>(refused) / static_cast<double>(m_arrivals);
}

} // namespace ns3::photonic
