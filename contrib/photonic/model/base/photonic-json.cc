// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace ns3::photonic
{

namespace
{

std::string
Quote(std::string_view text)
{
    std::string quoted = "\"";
    for (const char c : text)
    {
        if (c == '"' || c == '\\')
        {
            quoted += {'\\', c};
        }
        else if (static_cast<unsigned char>(c) < 0x20)
        {
            std::array<char, 8> escape{};
            std::snprintf(escape.data(), escape.size(), "\\u%04x", c);
            quoted += escape.data();
        }
        else
        {
            quoted += c;
        }
    }
    return quoted + '"';
}

} // namespace

std::string
FormatNumber(double value)
{
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

double
ToSeconds(const Time& time)
{
    return static_cast<double>(time.GetTimeStep()) /
           static_cast<double>(Time::FromInteger(1, Time::S).GetTimeStep());
}

Json::Json(bool value)
    : m_scalar(value ? "true" : "false")
{
}

Json::Json(double value)
    : m_scalar(std::isfinite(value) ? FormatNumber(value) : "null")
{
}

Json::Json(const Time& value)
    : Json(ToSeconds(value))
{
}

Json::Json(const std::string& value)
    : m_scalar(Quote(value))
{
}

Json::Json(const char* value)
    : m_scalar(Quote(value))
{
}

Json
Json::Array()
{
    Json array;
    array.m_kind = Kind::ARRAY;
    return array;
}

Json
Json::Object()
{
    Json object;
    object.m_kind = Kind::OBJECT;
    return object;
}

Json&
Json::operator[](std::string_view key)
{
    m_kind = Kind::OBJECT;
    const auto found = std::find(m_keys.begin(), m_keys.end(), key);
    if (found != m_keys.end())
    {
        return m_children[found - m_keys.begin()];
    }
    m_keys.emplace_back(key);
    return m_children.emplace_back();
}

void
Json::Append(Json element)
{
    m_kind = Kind::ARRAY;
    m_children.push_back(std::move(element));
}

std::string
Json::Dump(uint32_t depth) const
{
    if (m_kind == Kind::SCALAR)
    {
        return m_scalar;
    }
    const bool isObject = m_kind == Kind::OBJECT;
    std::string text = isObject ? "{" : "[";
    for (size_t i = 0; i < m_children.size(); ++i)
    {
        text += i == 0 ? "\n" : ",\n";
        text.append(2 * (depth + 1), ' ');
        if (isObject)
        {
            text += Quote(m_keys[i]) + ": ";
        }
        text += m_children[i].Dump(depth + 1);
    }
    if (!m_children.empty())
    {
        text += '\n';
        text.append(2 * depth, ' ');
    }
    return text + (isObject ? '}' : ']');
}

} // namespace ns3::photonic
