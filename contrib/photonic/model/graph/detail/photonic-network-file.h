// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_NETWORK_FILE_H
#define PHOTONIC_NETWORK_FILE_H

#include "ns3/photonic-network-graph.h"

namespace ns3::photonic
{

/// What a network file holds.
struct NetworkFile
{
    NetworkGraph graph;                ///< Not yet complete.
    std::vector<std::string> warnings; ///< Of the program that converted it.
};

/**
 * Read the plain form that docs/topologies.md describes. Users' own files are converted to it, and
 * its messages name their lines.
 * @param path the file
 * @param mostHosts the limit
 * @return its contents
 * @throws InputError
 */
NetworkFile ReadNetworkFile(const std::string& path, uint32_t mostHosts);

} // namespace ns3::photonic

#endif // PHOTONIC_NETWORK_FILE_H
