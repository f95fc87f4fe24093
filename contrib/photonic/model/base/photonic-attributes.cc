// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-attributes.h"

#include "photonic-json.h"

#include <charconv>
#include <cmath>
#include <map>

namespace ns3::photonic
{

namespace
{

/// Reads a number and a unit, and rounds their product to a count of the smallest unit.
std::optional<uint64_t>
ParseQuantity(const std::string& text, const std::map<std::string, long double>& units)
{
    char* unit = nullptr;
    const long double number = std::strtold(text.c_str(), &unit);
    const auto found = units.find(unit + (*unit == ' ' ? 1 : 0));
    if (unit == text.c_str() || found == units.end())
    {
        return std::nullopt;
    }
    const long double count = std::round(number * found->second);
    if (!(count >= 0 && count <= std::numeric_limits<int64_t>::max()))
    {
        return std::nullopt;
    }
    return static_cast<uint64_t>(count);
}

template <typename T>
std::optional<T>
ParsePlainNumber(const std::string& text)
{
    T number{};
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// A UintegerValue that also reads units.
class BytesValue : public UintegerValue
{
  public:
    bool DeserializeFromString(std::string text, Ptr<const AttributeChecker>) override
    {
        const auto bytes = ParseBytes(text);
        Set(bytes.value_or(0));
        return bytes.has_value();
    }
};

class BytesChecker : public KindChecker
{
  public:
    BytesChecker(uint64_t min, uint64_t max)
        : KindChecker("bytes", "ns3::UintegerValue"),
          m_min(min),
          m_max(max)
    {
    }

    bool Check(const AttributeValue& value) const override
    {
        const auto* bytes = dynamic_cast<const UintegerValue*>(&value);
        return bytes && bytes->Get() >= m_min && bytes->Get() <= m_max;
    }

    std::string GetUnderlyingTypeInformation() const override
    {
        return "bytes " + std::to_string(m_min) + ":" + std::to_string(m_max);
    }

    Ptr<AttributeValue> Create() const override
    {
        return ns3::Create<BytesValue>();
    }

  private:
    uint64_t m_min;
    uint64_t m_max;
};

/// Accepts the StringValues that pass a test.
class TextChecker : public KindChecker
{
  public:
    using Test = bool (*)(const std::string&);

    TextChecker(const std::string& kind, Test test, std::string detail = "")
        : KindChecker(kind, "ns3::StringValue"),
          m_test(test),
          m_detail(std::move(detail))
    {
    }

    bool Check(const AttributeValue& value) const override
    {
        const auto* text = dynamic_cast<const StringValue*>(&value);
        return text && m_test(text->Get());
    }

    std::string GetUnderlyingTypeInformation() const override
    {
        return m_detail.empty() ? GetKind() : GetKind() + " " + m_detail;
    }

  private:
    Test m_test;
    std::string m_detail;
};

class FileChecker : public TextChecker
{
  public:
    FileChecker(std::string content, std::string words)
        : TextChecker(
              "path",
              [](const std::string&) { return true; },
              std::move(words)),
          m_content(std::move(content))
    {
    }

    std::string GetContent() const override
    {
        return m_content;
    }

  private:
    std::string m_content;
};

/// How the items of each list are written.
template <typename Item>
struct ItemText;

template <>
struct ItemText<Time>
{
    static constexpr const char* KIND = "time-list";
    static constexpr const char* SEPARATOR = ",";
    static constexpr auto Parse = ParseTime;

    static std::string Format(const Time& time)
    {
        return FormatNumber(ToSeconds(time)) + "s";
    }
};

template <>
struct ItemText<uint32_t>
{
    static constexpr const char* KIND = "int-list";
    static constexpr const char* SEPARATOR = ",";
    static constexpr auto Parse = ParsePlainNumber<uint32_t>;

    static std::string Format(uint32_t number)
    {
        return std::to_string(number);
    }
};

template <>
struct ItemText<std::string>
{
    static constexpr const char* KIND = "string-list";
    static constexpr const char* SEPARATOR = ",";

    static std::optional<std::string> Parse(const std::string& text)
    {
        return text.empty() ? std::nullopt : std::optional(text);
    }

    static std::string Format(const std::string& text)
    {
        return text;
    }
};

template <>
struct ItemText<IntList> : ListText<IntList>
{
    static constexpr const char* KIND = "int-table";
    static constexpr const char* SEPARATOR = ";";
};

template <>
struct ItemText<SizeMix::value_type>
{
    static constexpr const char* KIND = "size-mix";
    static constexpr const char* SEPARATOR = ",";

    static std::optional<SizeMix::value_type> Parse(const std::string& text)
    {
        const auto colon = text.find(':');
        const auto bytes = ParseBytes(text.substr(0, colon));
        const auto share = ParsePlainNumber<double>(text.substr(colon + 1));
        if (colon == std::string::npos || !bytes || !share || !std::isfinite(*share) || *share < 0)
        {
            return std::nullopt;
        }
        return std::pair(*bytes, *share);
    }

    static std::string Format(const SizeMix::value_type& entry)
    {
        return std::to_string(entry.first) + ":" + FormatNumber(entry.second);
    }
};

} // namespace

KindChecker::KindChecker(std::string kind, std::string valueType)
    : m_kind(std::move(kind)),
      m_valueType(std::move(valueType))
{
}

const std::string&
KindChecker::GetKind() const
{
    return m_kind;
}

std::string
KindChecker::GetContent() const
{
    return "";
}

std::string
KindChecker::GetValueTypeName() const
{
    return m_valueType;
}

bool
KindChecker::HasUnderlyingTypeInformation() const
{
    return true;
}

std::string
KindChecker::GetUnderlyingTypeInformation() const
{
    return m_kind;
}

Ptr<AttributeValue>
KindChecker::Create() const
{
    return ns3::Create<StringValue>();
}

bool
KindChecker::Copy(const AttributeValue& source, AttributeValue& destination) const
{
    return destination.DeserializeFromString(source.SerializeToString(this), this);
}

AutoChecker::AutoChecker(Ptr<const AttributeChecker> inner)
    : KindChecker("auto", "ns3::StringValue"),
      m_inner(inner)
{
}

Ptr<const AttributeChecker>
AutoChecker::GetInner() const
{
    return m_inner;
}

bool
AutoChecker::Check(const AttributeValue& value) const
{
    return IsAuto(value) || m_inner->CreateValidValue(value);
}

bool
IsAuto(const AttributeValue& value)
{
    const auto* text = dynamic_cast<const StringValue*>(&value);
    return text && text->Get() == "auto";
}

std::optional<uint64_t>
ParseBytes(const std::string& text)
{
    static const std::map<std::string, long double> units{{"", 1},
                                                          {"B", 1},
                                                          {"kB", 1e3},
                                                          {"KB", 1e3},
                                                          {"MB", 1e6},
                                                          {"GB", 1e9},
                                                          {"TB", 1e12},
                                                          {"KiB", 0x1p10},
                                                          {"MiB", 0x1p20},
                                                          {"GiB", 0x1p30},
                                                          {"TiB", 0x1p40}};
    if (text == "unlimited" || text == std::to_string(UNLIMITED))
    {
        return UNLIMITED;
    }
    return ParseQuantity(text, units);
}

std::optional<Time>
ParseTime(const std::string& text)
{
    const long double second = Seconds(1).GetTimeStep();
    const auto steps = ParseQuantity(text,
                                     {{"s", second},
                                      {"ms", second / 1e3L},
                                      {"us", second / 1e6L},
                                      {"ns", second / 1e9L},
                                      {"ps", second / 1e12L}});
    return steps ? std::optional(TimeStep(*steps)) : std::nullopt;
}

Ptr<const AttributeChecker>
MakeBytesChecker(uint64_t min, uint64_t max)
{
    return Create<BytesChecker>(min, max);
}

Ptr<const AttributeChecker>
MakePathChecker(const std::vector<std::string>& words)
{
    return MakeFileChecker("", words);
}

Ptr<const AttributeChecker>
MakeFileChecker(const std::string& content, const std::vector<std::string>& words)
{
    std::string detail;
    for (const auto& word : words)
    {
        detail += (detail.empty() ? "" : "|") + word;
    }
    return Create<FileChecker>(content, detail);
}

Ptr<const AttributeChecker>
MakeAutoChecker(Ptr<const AttributeChecker> inner)
{
    return Create<AutoChecker>(inner);
}

template <typename List>
std::optional<List>
ListText<List>::Parse(const std::string& text)
{
    using Item = ItemText<typename List::value_type>;
    List list;
    if (text.empty())
    {
        return list;
    }
    for (auto&& piece : SplitString(text, Item::SEPARATOR))
    {
        if constexpr (!std::is_same_v<List, StringList>)
        {
            std::erase(piece, ' ');
        }
        const auto item = Item::Parse(piece);
        if (!item)
        {
            return std::nullopt;
        }
        list.push_back(*item);
    }
    return list;
}

template <typename List>
std::string
ListText<List>::Format(const List& list)
{
    using Item = ItemText<typename List::value_type>;
    std::string text;
    for (const auto& item : list)
    {
        text += (text.empty() ? "" : Item::SEPARATOR) + Item::Format(item);
    }
    return text;
}

template <typename List>
Ptr<const AttributeChecker>
ListText<List>::MakeChecker()
{
    return Create<TextChecker>(ItemText<typename List::value_type>::KIND,
                               [](const std::string& text) { return Parse(text).has_value(); });
}

template struct ListText<TimeList>;
template struct ListText<IntList>;
template struct ListText<StringList>;
template struct ListText<IntTable>;
template struct ListText<SizeMix>;

} // namespace ns3::photonic
