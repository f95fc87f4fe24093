// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_GRAPH_WIRING_H
#define PHOTONIC_AWGR_GRAPH_WIRING_H

#include "../photonic-awgr-wiring.h"

#include <string>

namespace ns3::photonic
{

/// Switches and links as a user has joined them. Switches are counted from 0.
struct AwgrPlan
{
    /// One port of one switch.
    struct End
    {
        uint32_t index; ///< The switch.
        uint32_t port;  ///< Its port.
    };

    std::vector<AwgrWiring::Switch> switches; ///< By index.
    std::vector<std::string> names;           ///< Of the switches, for messages.
    std::vector<uint32_t> hosts;              ///< The switch of each host.
    std::vector<std::pair<End, End>> links;   ///< Each is full duplex.
};

/// Any graph of switches, routed along shortest paths. AwgrGraphHelper's `Routing` says which.
class AwgrGraphWiring : public AwgrWiring
{
  public:
    /**
     * @param plan the network
     * @param isAdaptive whether any link that leads nearer will do
     * @throws InputError if a host cannot reach another
     */
    AwgrGraphWiring(const AwgrPlan& plan, bool isAdaptive);

    Choice Route(uint32_t node, uint32_t destination, uint32_t ties) const override;
    /// @return the most links between two hosts
    uint32_t GetLongestPath() const;

  private:
    bool m_isAdaptive;                              ///< See the constructor.
    uint32_t m_longestPath{0};                      ///< See GetLongestPath.
    std::vector<uint32_t> m_firstLinks;             ///< By switch, and the end of the last one's.
    std::vector<uint32_t> m_ports;                  ///< By link, the port that it leaves by.
    std::vector<std::vector<uint16_t>> m_distances; ///< To each switch with a host, from each.
    mutable std::vector<uint32_t> m_nearer;         ///< Room for Route's answer.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_GRAPH_WIRING_H
