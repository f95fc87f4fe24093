// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-benes-fabric.h"

#include "ns3/assert.h"
#include "ns3/photonic-input-error.h"

#include <bit>

namespace ns3::photonic
{

namespace
{

/// The first half deals each block's rows out to two half blocks; the second half mirrors it.
uint32_t
Wire(uint32_t ports, uint32_t stages, uint32_t stage, uint32_t row)
{
    const bool isFirstHalf = stage < stages / 2;
    const uint32_t block = ports >> (isFirstHalf ? stage : stages - 2 - stage);
    const uint32_t half = block / 2;
    const uint32_t place = row % block;
    return row - place +
           (isFirstHalf ? place % 2 * half + place / 2 : place % half * 2 + place / half);
}

} // namespace

std::string
BenesPath::FormatSignature() const
{
    return std::bitset<BENES_MAX_STAGES>(signature).to_string().substr(BENES_MAX_STAGES - stages);
}

void
BenesFabric::CheckPorts(uint32_t ports)
{
    if (!std::has_single_bit(ports) || ports < 2 || ports > BENES_MAX_PORTS)
    {
        throw InputError("network.ports",
                         "a Benes fabric needs a power of two from 2 to ",
                         BENES_MAX_PORTS,
                         ", not ",
                         ports);
    }
}

BenesFabric::BenesFabric(uint32_t ports)
    : m_ports(ports),
      m_stages(2 * std::countr_zero(ports) - 1)
{
    CheckPorts(ports);
    m_tables.resize(ports * ports);
    m_waveguides.resize((m_stages - 1) * ports);
    for (uint32_t stage = 0; stage + 1 < m_stages; ++stage)
    {
        auto* column = &m_waveguides[stage * ports];
        for (uint32_t row = 0; row < ports; ++row)
        {
            column[row].nextRow = Wire(ports, m_stages, stage, row);
            for (uint32_t above = 0; above < row; ++above)
            {
                if (column[above].nextRow > column[row].nextRow)
                {
                    ++column[above].crossings;
                    ++column[row].crossings;
                }
            }
        }
    }
}

uint32_t
BenesFabric::GetPorts() const
{
    return m_ports;
}

uint32_t
BenesFabric::GetStages() const
{
    return m_stages;
}

uint32_t
BenesFabric::GetMziCount() const
{
    return m_stages * m_ports / 2;
}

uint32_t
BenesFabric::GetCrossingCount() const
{
    uint32_t ends = 0;
    for (const auto& waveguide : m_waveguides)
    {
        ends += waveguide.crossings;
    }
    return ends / 2;
}

uint32_t
BenesFabric::GetNextRow(uint32_t stage, uint32_t row) const
{
    return m_waveguides[stage * m_ports + row].nextRow;
}

bool
BenesFabric::IsBar(const BenesPath& path, uint32_t stage) const
{
    const uint32_t entry = stage == 0 ? path.input : GetNextRow(stage - 1, path.rows[stage - 1]);
    return entry == path.rows[stage];
}

BenesPath
BenesFabric::Follow(uint32_t input, uint32_t signature) const
{
    BenesPath path{};
    path.signature = signature;
    path.stages = m_stages;
    path.input = input;
    uint32_t entry = input;
    for (uint32_t stage = 0; stage < m_stages; ++stage)
    {
        const uint32_t row = (entry & ~1U) | (signature >> (m_stages - 1 - stage) & 1);
        path.rows[stage] = row;
        path.barStates += row == entry;
        if (stage + 1 < m_stages)
        {
            const auto& waveguide = m_waveguides[stage * m_ports + row];
            path.crossings += waveguide.crossings;
            entry = waveguide.nextRow;
        }
    }
    return path;
}

const std::vector<BenesPath>&
BenesFabric::GetPaths(uint32_t input, uint32_t output) const
{
    auto& table = m_tables[input * m_ports + output];
    if (table.empty())
    {
        table.reserve(m_ports / 2);
        // The leading bits choose the middle MZI. The others are the output's number.
        for (uint32_t middle = 0; middle < m_ports / 2; ++middle)
        {
            table.push_back(Follow(input, middle * m_ports + output));
        }
    }
    return table;
}

void
BenesFabric::SetLit(const BenesPath& path, bool isLit)
{
    for (uint32_t stage = 0; stage < m_stages; ++stage)
    {
        NS_ASSERT_MSG(m_lit[stage][path.rows[stage]] != isLit, "Two paths share a waveguide");
        m_lit[stage][path.rows[stage]] = isLit;
    }
}

} // namespace ns3::photonic
