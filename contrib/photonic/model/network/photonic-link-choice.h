// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LINK_CHOICE_H
#define PHOTONIC_LINK_CHOICE_H

#include "ns3/object.h"

#include <string>
#include <vector>

namespace ns3::photonic
{

class NetworkGraph;

/**
 * @ingroup photonic
 * Some links of a packet network, named by their ends, by a node or by a layer. The base of
 * Failure and LinkSettings.
 */
class LinkChoice : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// What the names stand for in a graph. Links are taken in both directions.
    struct Chosen
    {
        std::vector<uint32_t> nodes;     ///< The hosts and switches that Node names.
        std::vector<uint32_t> senders;   ///< The ports that send into a chosen fibre.
        std::vector<uint32_t> receivers; ///< The ports that a chosen fibre reaches from an OCS.
        bool namesOcs{false};            ///< Whether an OCS is named, so that a fibre ends there.
    };

    /// @return what is chosen in a graph @throws InputError if that is nothing
    Chosen Find(const NetworkGraph& graph) const;
    /// @return what is chosen, in words
    std::string Describe() const;

    /// Say where the user wrote this, such as a file and line, for messages.
    void SetPlace(const std::string& place);
    /// @return that place; empty if it was not set
    const std::string& GetPlace() const;

  private:
    std::vector<std::string> m_link; ///< Two names, or none.
    std::string m_node;              ///< A name, or empty.
    std::string m_layer;             ///< A name, or empty.
    std::string m_place;             ///< See SetPlace.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LINK_CHOICE_H
