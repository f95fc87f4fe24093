// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-table.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-json.h"

#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

namespace ns3::photonic
{

Table::Table(std::string path, std::string_view columns)
    : m_path(std::move(path)),
      m_file(std::fopen(m_path.c_str(), "w")),
      m_buffer(columns)
{
    if (!m_file)
    {
        throw InputError(m_path, "cannot be written: ", std::strerror(errno));
    }
    m_buffer += '\n';
}

Table::~Table()
{
    if (m_file)
    {
        std::fwrite(m_buffer.data(), 1, m_buffer.size(), m_file);
        std::fclose(m_file);
    }
}

void
Table::Close()
{
    if (!m_file)
    {
        return;
    }
    Flush();
    if (std::fclose(std::exchange(m_file, nullptr)) != 0)
    {
        throw InputError(m_path, "cannot be written: ", std::strerror(errno));
    }
}

void
Table::AddCell(double number)
{
    if (!std::isnan(number))
    {
        std::array<char, 32> text{};
        m_buffer.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
    }
    m_buffer += ',';
}

void
Table::AddCell(const Time& time)
{
    AddCell(ToSeconds(time));
}

void
Table::AddInteger(int64_t number)
{
    std::array<char, 24> text{};
    m_buffer.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
    m_buffer += ',';
}

void
Table::AddCell(std::string_view text)
{
    const bool needsQuotes = text.find_first_of(",\"\r\n") != std::string_view::npos;
    m_buffer.append(needsQuotes, '"');
    // A spreadsheet would run such a cell as a formula.
    m_buffer.append(text.find_first_of("=+-@\t\r") == 0, '\'');
    for (const char c : text)
    {
        m_buffer.append(c == '"' ? 2 : 1, c);
    }
    m_buffer.append(needsQuotes, '"');
    m_buffer += ',';
}

void
Table::EndRow()
{
    m_buffer.back() = '\n';
    if (m_buffer.size() >= 1 << 16)
    {
        Flush();
    }
}

void
Table::Flush()
{
    if (m_file && std::fwrite(m_buffer.data(), 1, m_buffer.size(), m_file) != m_buffer.size())
    {
        throw InputError(m_path, "cannot be written: ", std::strerror(errno));
    }
    m_buffer.clear();
}

} // namespace ns3::photonic
