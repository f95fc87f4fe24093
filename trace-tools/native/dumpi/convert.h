// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_CONVERT_H
#define PHOTONIC_CONVERT_DUMPI_CONVERT_H

#include "rank.h"

namespace ns3::photonic::dumpi
{

/**
 * Convert a DUMPI trace to a workload file.
 *
 * @param files one for each rank
 * @param options the user's choices
 * @param folder where temporary files may go
 * @param path the file to write
 */
void Convert(std::vector<std::string> files,
             const Options& options,
             const std::string& folder,
             const std::string& path);

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_CONVERT_H
