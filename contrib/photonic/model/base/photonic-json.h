// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JSON_H
#define PHOTONIC_JSON_H

#include "ns3/nstime.h"

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A JSON value for writing. Members keep their order, so equal runs give equal bytes.
 */
class Json
{
  public:
    /// Null.
    Json() = default;
    Json(bool value);               ///< @param value the truth value
    Json(double value);             ///< @param value the number; null if it is not finite
    Json(const Time& value);        ///< @param value a time, written in seconds
    Json(const std::string& value); ///< @param value the text
    Json(const char* value);        ///< @param value the text

    /// @param value the integer
    template <std::integral T>
    Json(T value)
        : m_scalar(std::to_string(value))
    {
    }

    /// @return an empty array
    static Json Array();
    /// @return an empty object
    static Json Object();

    /// @return the member of that name, added as null if it is new
    Json& operator[](std::string_view key);
    /// Add an element to an array.
    void Append(Json element);
    /// @return the value as indented text
    std::string Dump(uint32_t depth = 0) const;

  private:
    /// What the value is.
    enum class Kind
    {
        SCALAR,
        ARRAY,
        OBJECT
    };

    Kind m_kind{Kind::SCALAR};       ///< What the value is.
    std::string m_scalar{"null"};    ///< A scalar as JSON text.
    std::vector<std::string> m_keys; ///< An object's member names.
    std::vector<Json> m_children;    ///< An object's members or an array's elements.
};

/// @return the shortest text that reads back as the same number
std::string FormatNumber(double value);

/// @return the time in seconds, rounded once, which Time::GetSeconds does not promise
double ToSeconds(const Time& time);

} // namespace ns3::photonic

#endif // PHOTONIC_JSON_H
