// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TABLE_H
#define PHOTONIC_TABLE_H

#include "ns3/nstime.h"

#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A CSV file that is written as the run goes, so that it takes no memory.
 */
class Table
{
  public:
    /**
     * @param path the file to create
     * @param columns the header, such as "time_s,bytes"
     * @throws InputError if it cannot be written
     */
    Table(std::string path, std::string_view columns);
    ~Table();
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    /// Add a row of integers, doubles (NaN is an empty cell), Times (in seconds) and texts.
    template <typename... Cells>
    void Add(const Cells&... cells)
    {
        (AddCell(cells), ...);
        EndRow();
    }

    /// Write what is left. @throws InputError if any of the table could not be written
    void Close();

  private:
    void AddCell(double number);         ///< @param number the cell
    void AddCell(const Time& time);      ///< @param time the cell
    void AddCell(std::string_view text); ///< @param text the cell
    void AddInteger(int64_t number);     ///< @param number the cell

    /// @param number the cell
    template <std::integral T>
    void AddCell(T number)
    {
        AddInteger(static_cast<int64_t>(number));
    }

    /// End the row, and write the buffer if it is large.
    void EndRow();
    /// Write the buffer.
    void Flush();

    std::string m_path;   ///< The file's name.
    std::FILE* m_file;    ///< The file.
    std::string m_buffer; ///< Rows that are not written yet.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TABLE_H
