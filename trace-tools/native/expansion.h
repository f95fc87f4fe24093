// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_EXPANSION_H
#define PHOTONIC_CONVERT_EXPANSION_H

#include "ns3/photonic-collective-rounds.h"
#include "ns3/photonic-workload-file.h"

#include <unordered_map>

namespace ns3::photonic
{

/// Expands collectives to messages as the simulator does when the user chooses no algorithm.
class Expansion
{
  public:
    /// Gets a round whose members are ranks of the job.
    using Visit = std::function<void(const Round&)>;

    /// @param header must outlive it
    explicit Expansion(const WorkloadHeader& header);

    /// Visit the rounds of a rank's part in a collective. @throws InputError
    void ForEachRound(uint32_t rank, const Operation& operation, const Visit& visit);

  private:
    /// @return the rank's number within the communicator
    uint32_t GetMember(uint32_t communicator, uint32_t rank) const;

    const WorkloadHeader& m_header;
    std::vector<std::unordered_map<uint32_t, uint32_t>> m_members;
    Round m_round;
};

} // namespace ns3::photonic

#endif // PHOTONIC_CONVERT_EXPANSION_H
