// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LINK_SETTINGS_H
#define PHOTONIC_LINK_SETTINGS_H

#include "photonic-link-choice.h"

#include "ns3/data-rate.h"
#include "ns3/nstime.h"

#include <optional>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Gives a link, a layer or a node its own rate, delay or buffers. See Topology::AddLinkSettings.
 */
class LinkSettings : public LinkChoice
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @throws InputError, naming the place, unless a link can have this rate
    static void CheckRate(DataRate rate, const std::string& place);

    /// Write the settings into a complete graph. @throws InputError
    void Apply(NetworkGraph& graph) const;

  private:
    std::optional<DataRate> m_rate;         ///< Of the links.
    std::optional<Time> m_delay;            ///< Of the links.
    std::optional<uint64_t> m_queueSize;    ///< At their ports.
    std::optional<uint64_t> m_ecnThreshold; ///< At their ports.
    std::optional<uint32_t> m_credits;      ///< At their ports.
    std::optional<Time> m_switchLatency;    ///< Of the nodes.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LINK_SETTINGS_H
