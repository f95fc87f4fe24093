// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_IO_H
#define PHOTONIC_CONVERT_IO_H

#include "ns3/photonic-input-error.h"

#include <charconv>
#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::photonic
{

/// Reads lines of bounded length quickly, without their ends or a byte order mark.
class LineReader
{
  public:
    /// @param stream what to read @param name its name in messages
    LineReader(std::istream& stream, std::string name);

    /// @param[out] line valid until the next call @return false at the end
    bool Next(std::string_view& line);
    /// Have the latest line read again.
    void PutBack();
    /// @return the number of the latest line, from 1
    uint64_t GetNumber() const;

    /// @throws InputError that names the latest line
    template <typename... Pieces>
    [[noreturn]] void Fail(const Pieces&... cause) const
    {
        throw InputError(m_name, "line ", m_number, ": ", cause...);
    }

  private:
    std::istream& m_stream;
    std::string m_name;
    std::string m_buffer;
    size_t m_position{0};
    size_t m_lineStart{0};
    uint64_t m_number{0};
};

/// @return the integer that the whole text spells, if it does
template <typename T>
std::optional<T>
ParseInteger(std::string_view text)
{
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

/// @return the text without blanks at its ends
std::string_view Trim(std::string_view text);

/// @return the text up to the separator, which is removed from `text` together with it
std::string_view TakeUntil(std::string_view& text, char separator);

/// @return the text as a JSON string
std::string Quote(std::string_view text);

/// @return the start of the text in quotes, for a message
std::string Excerpt(std::string_view text);

/// @return a JSON object of the counts that are not 0
std::string ToJson(const std::map<std::string, uint64_t>& counts);

/// @return "MPI_Get (2), MPI_Put (1)"
std::string Listed(const std::map<std::string, uint64_t>& counts);

/// @return "1 send" or "2 sends"
std::string Counted(uint64_t count, std::string_view noun);

/// @return a file open for reading @throws InputError
std::ifstream OpenInput(const std::string& path);

/// Flush the stream. @throws InputError unless all was written
void FinishOutput(std::ostream& stream, const std::string& path);

/// Tell the caller what share of the work is done, at most ten times a second.
void ReportProgress(double share);

} // namespace ns3::photonic

#endif // PHOTONIC_CONVERT_IO_H
