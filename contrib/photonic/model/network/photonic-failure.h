// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FAILURE_H
#define PHOTONIC_FAILURE_H

#include "photonic-link-choice.h"

#include "ns3/nstime.h"

#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Takes a link, a switch or an OCS down, for a time or for good. See Topology::AddFailure.
 */
class Failure : public LinkChoice
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Check the attributes against a graph. @throws InputError
    void Check(const NetworkGraph& graph) const;
    /// @return when it begins
    Time GetStart() const;
    /// @return when it is repaired, if ever
    std::optional<Time> GetEnd() const;

  private:
    Time m_start;              ///< See GetStart.
    std::optional<Time> m_end; ///< See GetEnd.
};

} // namespace ns3::photonic

#endif // PHOTONIC_FAILURE_H
