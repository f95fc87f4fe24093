// SPDX-License-Identifier: GPL-2.0-only

// The input-queued switches of a CreditNetwork. Only the packet at the front of each input queue is
// routed, and joins its output's lane as a request. An input feeds one output at a time.

#include "photonic-credit-network.h"

namespace ns3::photonic
{

uint32_t
CreditNetwork::FindRoomiest(uint32_t port, uint32_t first)
{
    // A sink's channels always tie, but it has no queues to spread packets over.
    uint32_t best = first;
    for (uint32_t channel = first + 1; channel < first + m_settings.virtualChannels; ++channel)
    {
        best = GetLane(port, channel).credits > GetLane(port, best).credits ? channel : best;
    }
    return best;
}

void
CreditNetwork::ServeInputs(uint32_t port)
{
    auto& state = m_ports[port];
    const uint32_t abreast = m_settings.virtualChannels;
    uint32_t first = state.turn;
    for (uint32_t tried = 0; tried < m_channels; tried += abreast)
    {
        first = (first + abreast) % m_channels;
        const uint32_t channel = FindRoomiest(state.peer, first);
        auto& lane = GetLane(port, first);
        uint32_t before = NONE;
        uint32_t index = GetLane(state.peer, channel).credits > 0 ? lane.head : NONE;
        while (index != NONE && m_ports[m_cells[index].input].isFeeding)
        {
            before = std::exchange(index, m_cells[index].next);
        }
        if (index != NONE)
        {
            lane.tail = lane.tail == index ? before : lane.tail;
            const Cell cell = Unlink(before == NONE ? lane.head : m_cells[before].next);
            --state.waiting;
            state.turn = first;
            m_ports[cell.input].isFeeding = true;
            Send(port, channel, cell, NONE);
            return;
        }
    }
}

void
CreditNetwork::AdvanceInput(uint32_t input, uint32_t channel)
{
    // The other channels have waited for the input, and go first.
    for (uint32_t step = 1; step < m_channels && !m_ports[input].isFeeding; ++step)
    {
        const auto& other = m_inputs[(channel + step) % m_channels * m_ports.size() + input];
        if (other.output != NONE)
        {
            Serve(other.output);
        }
    }
    auto& lane = m_inputs[channel * m_ports.size() + input];
    lane.output = NONE;
    lane.isTaken = lane.head != NONE;
    if (lane.isTaken)
    {
        Forward(Unlink(lane.head));
    }
}

} // namespace ns3::photonic
