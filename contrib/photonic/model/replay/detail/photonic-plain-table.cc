// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-plain-table.h"

#include "ns3/photonic-input-error.h"
#include "ns3/string.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace ns3::photonic::detail
{

namespace
{

std::vector<std::string>
SplitCells(const std::string& line)
{
    auto cells = SplitString(line, ",");
    for (auto& cell : cells)
    {
        cell.erase(cell.find_last_not_of(" \r") + 1);
        cell.erase(0, cell.find_first_not_of(' '));
    }
    return cells;
}

bool
ParseCells(const std::vector<std::string>& cells, std::vector<double>& numbers)
{
    bool isValid = cells.size() == numbers.size();
    for (size_t i = 0; isValid && i < cells.size(); ++i)
    {
        const auto* last = cells[i].data() + cells[i].size();
        const auto [end, error] = std::from_chars(cells[i].data(), last, numbers[i]);
        isValid = error == std::errc() && end == last && std::isfinite(numbers[i]);
    }
    return isValid;
}

} // namespace

void
ReadPlainTable(std::istream& file,
               const std::string& path,
               const std::string& header,
               const RowReader& read)
{
    const auto columns = SplitCells(header);
    std::vector<double> numbers(columns.size());
    bool hasHeader = false;
    std::string line;
    for (uint64_t number = 1; std::getline(file, line); ++number)
    {
        line.erase(0, line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        if (line.find_first_not_of(" \r") == std::string::npos)
        {
            continue;
        }
        const auto cells = SplitCells(line);
        std::string fault;
        if (!std::exchange(hasHeader, true))
        {
            fault = cells == columns ? "" : "the header has to be " + header;
        }
        else
        {
            fault = ParseCells(cells, numbers) ? read(numbers)
                                               : "expected a number for each of " + header;
        }
        if (!fault.empty())
        {
            throw InputError(path + ": line " + std::to_string(number), fault);
        }
    }
}

} // namespace ns3::photonic::detail
