// SPDX-License-Identifier: GPL-2.0-only

#include "io.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>

namespace ns3::photonic
{

LineReader::LineReader(std::istream& stream, std::string name)
    : m_stream(stream),
      m_name(std::move(name))
{
}

bool
LineReader::Next(std::string_view& line)
{
    constexpr size_t CHUNK = 1 << 18;
    constexpr size_t MAX_LINE = 1 << 24;
    size_t end = m_buffer.find('\n', m_position);
    while (end == std::string::npos && m_stream)
    {
        m_buffer.erase(0, m_position);
        m_position = 0;
        const size_t kept = m_buffer.size();
        if (kept > MAX_LINE)
        {
            ++m_number;
            Fail("longer than 16 MiB");
        }
        m_buffer.resize(kept + CHUNK);
        m_stream.read(&m_buffer[kept], CHUNK);
        m_buffer.resize(kept + m_stream.gcount());
        end = m_buffer.find('\n', kept);
    }
    if (m_stream.bad())
    {
        Fail("the file could not be read");
    }
    if (m_position >= m_buffer.size())
    {
        return false;
    }
    end = std::min(end, m_buffer.size());
    line = std::string_view(m_buffer).substr(m_position, end - m_position);
    m_lineStart = m_position;
    m_position = end + 1;
    if (++m_number == 1 && line.starts_with("\xEF\xBB\xBF"))
    {
        line.remove_prefix(3);
    }
    line = Trim(line);
    return true;
}

void
LineReader::PutBack()
{
    m_position = m_lineStart;
    --m_number;
}

uint64_t
LineReader::GetNumber() const
{
    return m_number;
}

std::string_view
Trim(std::string_view text)
{
    const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
    while (!text.empty() && blank(text.front()))
    {
        text.remove_prefix(1);
    }
    while (!text.empty() && blank(text.back()))
    {
        text.remove_suffix(1);
    }
    return text;
}

std::string_view
TakeUntil(std::string_view& text, char separator)
{
    const std::string_view start = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), start.size() + 1));
    return start;
}

std::string
Quote(std::string_view text)
{
    std::string quoted = "\"";
    for (char character : text)
    {
        if (character == '"' || character == '\\' || static_cast<uint8_t>(character) < ' ')
        {
            std::array<char, 8> escape{};
            std::snprintf(escape.data(), escape.size(), "\\u%04x", character);
            quoted += escape.data();
        }
        else
        {
            quoted += character;
        }
    }
    return quoted + '"';
}

std::string
Excerpt(std::string_view text)
{
    constexpr size_t LENGTH = 60;
    std::string excerpt = "\"";
    for (char character : text.substr(0, LENGTH))
    {
        excerpt += static_cast<uint8_t>(character) < ' ' ? ' ' : character;
    }
    return excerpt + (text.size() > LENGTH ? "...\"" : "\"");
}

std::string
ToJson(const std::map<std::string, uint64_t>& counts)
{
    std::string members;
    for (const auto& [name, count] : counts)
    {
        if (count > 0)
        {
            members += (members.empty() ? "" : ", ") + Quote(name) + ": " + std::to_string(count);
        }
    }
    return "{" + members + "}";
}

std::string
Listed(const std::map<std::string, uint64_t>& counts)
{
    std::string text;
    for (const auto& [name, count] : counts)
    {
        text += (text.empty() ? "" : ", ") + name + " (" + std::to_string(count) + ")";
    }
    return text;
}

std::string
Counted(uint64_t count, std::string_view noun)
{
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::ifstream
OpenInput(const std::string& path)
{
    std::ifstream stream(path, std::ios::binary);
    if (!stream)
    {
        throw InputError(path, std::strerror(errno));
    }
    return stream;
}

void
FinishOutput(std::ostream& stream, const std::string& path)
{
    if (!stream.flush())
    {
        throw InputError(path, std::strerror(errno));
    }
}

void
ReportProgress(double share)
{
    using Clock = std::chrono::steady_clock;
    static Clock::time_point due;
    if (const auto now = Clock::now(); now >= due)
    {
        due = now + std::chrono::milliseconds(100);
        std::fprintf(stderr, "progress %.4f\n", share);
    }
}

} // namespace ns3::photonic
