// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_GRAPH_HELPER_H
#define PHOTONIC_AWGR_GRAPH_HELPER_H

#include "photonic-awgr-helper.h"

#include "ns3/photonic-buffered-awgr.h"

#include <map>

namespace ns3::photonic
{

struct AwgrPlan;
class AwgrGraphWiring;

/**
 * @ingroup photonic
 * Builds a network from BufferedAwgrs that are joined by hand, into any graph. Once they are, it
 * is a Topology like the torus and the tree, and runs on the same engine.
 */
class AwgrGraphHelper : public AwgrHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    static constexpr uint32_t MAX_SWITCHES = 8192; ///< Routes take two bytes for each pair.

    /// How a switch chooses among the ports that lead nearer to a host.
    enum Routing
    {
        ORDERED,  ///< By number.
        ADAPTIVE, ///< By which has a free channel.
    };

    AwgrGraphHelper();
    ~AwgrGraphHelper() override;

    /// Lay a link each way between two ports. @throws InputError
    void Connect(const AwgrPort& a, const AwgrPort& b);
    /// Give a port to the next host. @return the host's number @throws InputError
    uint32_t AttachHost(const AwgrPort& port);

  private:
    Outline GetOutline() const override;
    std::unique_ptr<AwgrWiring> MakeWiring() const override;
    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override;

    /// @throws InputError unless a port may be taken
    void CheckFree(const AwgrPort& port) const;
    /// Take a port, and its switch if that is new. @return the switch's index
    uint32_t Take(const AwgrPort& port);
    /// @return the wiring, with the switches' attributes as they now are @throws InputError
    std::unique_ptr<AwgrGraphWiring> Wire() const;

    Routing m_routing{ORDERED};                        ///< See the attribute.
    std::vector<Ptr<BufferedAwgr>> m_switches;         ///< In the order of their first use.
    std::map<const BufferedAwgr*, uint32_t> m_indexes; ///< Their places there.
    std::unique_ptr<AwgrPlan> m_plan;                  ///< The hosts and links.
    mutable uint32_t m_longestPath{0};                 ///< In links; 0 until it is known.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_GRAPH_HELPER_H
