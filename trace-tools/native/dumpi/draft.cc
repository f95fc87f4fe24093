// SPDX-License-Identifier: GPL-2.0-only

#include "draft.h"

namespace ns3::photonic::dumpi
{

Draft::Draft(const std::string& folder)
    : m_paths{folder + "/operations", folder + "/outcomes"},
      m_operations(m_paths[0]),
      m_outcomes(m_paths[1])
{
}

void
Draft::Add(const Operation& operation)
{
    m_operations.Write(operation);
}

Outcome&
Draft::AddMessage(const Operation& operation)
{
    m_operations.Write(operation);
    return m_unwritten.emplace_back();
}

void
Draft::Settle()
{
    for (; !m_unwritten.empty() && m_unwritten.front().fate != Outcome::PENDING;
         m_unwritten.pop_front())
    {
        const Outcome& outcome = m_unwritten.front();
        m_outcomes.Byte(outcome.fate << 1 | outcome.hasStatus);
        if (outcome.hasStatus)
        {
            for (int32_t value : {outcome.status.bytes, outcome.status.source, outcome.status.tag})
            {
                m_outcomes.Number(static_cast<uint32_t>(value));
            }
        }
    }
}

Outcome
Draft::ReadOutcome(WorkloadDecoder& decoder)
{
    const uint8_t head = decoder.Byte();
    Outcome outcome{static_cast<Outcome::Fate>(head >> 1), (head & 1) != 0, {}};
    if (outcome.hasStatus)
    {
        for (int32_t* value : {&outcome.status.bytes, &outcome.status.source, &outcome.status.tag})
        {
            *value = decoder.Number();
        }
    }
    return outcome;
}

void
Draft::EndRank()
{
    Settle();
    m_ends.push_back({m_operations.GetPosition(), m_outcomes.GetPosition()});
    m_operations.BeginProgram();
}

void
Draft::Close()
{
    m_operations.Close();
    m_outcomes.Close();
    m_files = {std::make_shared<BlockFile>(m_paths[0]), std::make_shared<BlockFile>(m_paths[1])};
}

} // namespace ns3::photonic::dumpi
