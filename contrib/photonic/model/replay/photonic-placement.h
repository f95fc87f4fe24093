// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PLACEMENT_H
#define PHOTONIC_PLACEMENT_H

#include "ns3/photonic-topology.h"
#include "ns3/photonic-units.h"
#include "ns3/photonic-workload.h"

namespace ns3::photonic
{

/// What a placement rule has to go by.
struct PlacementRequest
{
    const Topology::Shape& shape;      ///< The network.
    const Workload& workload;          ///< What is to be placed.
    Results& results;                  ///< Where warnings go.
    std::vector<uint32_t> freeHosts{}; ///< In ascending order.
    uint32_t ranksPerHost{1};          ///< The most on one host.
    uint32_t fragmentSize{1};          ///< See the Job's attribute.
    FastRandom random{};               ///< The job's own.
    bool fragmentsAreRacks{false};     ///< Whether the size is left open, and racks may be unequal.
};

/**
 * @ingroup photonic
 * A rule that gives ranks their hosts. A subclass that has a name from PHOTONIC_REGISTER becomes a
 * value of the Job's Placement.
 */
class Placement : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return each rank's host @throws InputError if the free hosts are too few
    std::vector<uint32_t> Place(PlacementRequest& request) const;

  protected:
    /// @return each rank's host; there is room for all
    virtual std::vector<uint32_t> DoPlace(PlacementRequest& request) const = 0;
    /// @return the ranks laid out over the request's free hosts, in the order that those now have
    static std::vector<uint32_t> Fill(const PlacementRequest& request);
};

/// @return the names of the placement rules
std::vector<std::string> ListPlacements();

/**
 * Read a plain CSV file with the header `rank,host`. `photonic run` takes other dialects too.
 * @param path the file
 * @param ranks how many ranks to read the hosts of; all that it lists by default
 * @return each rank's host
 * @throws InputError
 */
std::vector<uint32_t> ReadPlacement(const std::string& path, std::optional<uint32_t> ranks = {});

} // namespace ns3::photonic

#endif // PHOTONIC_PLACEMENT_H
