// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COMMUNICATORS_H
#define PHOTONIC_COMMUNICATORS_H

#include <cstdint>
#include <optional>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Translates between a job's ranks and the members of its communicators.
 */
class Communicators
{
  public:
    Communicators() = default;
    /// @param members see Workload::GetCommunicators @param ranks the job's size
    Communicators(std::vector<std::vector<uint32_t>> members, uint32_t ranks);

    /// @return the number of communicators
    uint32_t GetCount() const;
    /// @return the number of a communicator's members
    uint32_t GetSize(uint32_t communicator) const;
    /// @return the rank that a member is
    uint32_t GetRank(uint32_t communicator, uint32_t member) const;
    /// @return the member that a rank is, if it is one
    std::optional<uint32_t> FindMember(uint32_t communicator, uint32_t rank) const;

  private:
    uint32_t m_ranks{0};                          ///< The job's size.
    std::vector<std::vector<uint32_t>> m_members; ///< Their ranks; empty for all.
    std::vector<std::vector<uint32_t>> m_sorted;  ///< The members in the order of their ranks.
};

} // namespace ns3::photonic

#endif // PHOTONIC_COMMUNICATORS_H
