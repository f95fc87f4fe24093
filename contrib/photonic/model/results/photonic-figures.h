// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FIGURES_H
#define PHOTONIC_FIGURES_H

#include "ns3/photonic-json.h"

#include <string>
#include <vector>

/**
 * @file
 * @ingroup photonic
 * The figures of the summary and the tables of a run are declared, as attributes are. The reference
 * in the manual and the labels of plots come from these declarations.
 */

namespace ns3::photonic
{

/// A figure of the summary, or a column of a table.
struct Figure
{
    std::string name; ///< As it is written, ending in its unit if it has one.
    std::string unit; ///< "s", "B", "b/s", "W", "J", "dB", "share", or "" for counts and names.
    std::string help; ///< What it means.
};

/// Declares figures or a table, as a static variable beside the code that writes them.
class Declaration
{
  public:
    /// @param group who writes these figures, such as "Every run" @param figures the figures
    Declaration(const std::string& group, const std::vector<Figure>& figures);

    /**
     * @param table the file's name without ".csv"
     * @param row what there is a row for, such as "delivered message"
     * @param columns the columns, in order
     */
    Declaration(const std::string& table,
                const std::string& row,
                const std::vector<Figure>& columns);
};

/// @return a declared table's header, such as "time_s,bytes" @throws InputError for another
const std::string& GetHeader(const std::string& table);

/// @return all declarations
Json DescribeResults();

} // namespace ns3::photonic

#endif // PHOTONIC_FIGURES_H
