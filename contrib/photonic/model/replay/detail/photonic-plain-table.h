// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PLAIN_TABLE_H
#define PHOTONIC_PLAIN_TABLE_H

#include <functional>
#include <istream>
#include <span>
#include <string>

namespace ns3::photonic::detail
{

/// Takes a row's numbers. @return what is wrong with them, or ""
using RowReader = std::function<std::string(std::span<const double> cells)>;

/**
 * Read a CSV file of a fixed header and nothing but numbers. The Python package brings users'
 * files into that form.
 * @throws InputError with the path and the line
 */
void ReadPlainTable(std::istream& file,
                    const std::string& path,
                    const std::string& header,
                    const RowReader& read);

} // namespace ns3::photonic::detail

#endif // PHOTONIC_PLAIN_TABLE_H
