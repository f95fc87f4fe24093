// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-schema.h"

#include "photonic-components.h"
#include "photonic-input-error.h"

#include "ns3/config.h"
#include "ns3/double.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace ns3::photonic
{

namespace
{

/// An attribute as a scenario key.
struct Key
{
    std::string name;
    std::string attribute; ///< The name that Config::SetDefault takes.
    TypeId owner;          ///< The class that declares it.
    TypeId::AttributeInformation info;
};

std::multimap<std::string, TypeId>&
GetSections()
{
    static std::multimap<std::string, TypeId> sections;
    return sections;
}

std::map<std::string, uint32_t>&
GetMostTables()
{
    static std::map<std::string, uint32_t> most;
    return most;
}

std::multimap<std::string, TypeId>&
GetReaders()
{
    static std::multimap<std::string, TypeId> readers;
    return readers;
}

bool
Reads(TypeId type, const std::string& section)
{
    const auto [first, end] = GetReaders().equal_range(section);
    return std::any_of(first, end, [type](const auto& reader) {
        return type == reader.second || type.IsChildOf(reader.second);
    });
}

std::string
ToSnakeCase(const std::string& camelCase)
{
    std::string snakeCase;
    for (const unsigned char c : camelCase)
    {
        if (std::isupper(c) && !snakeCase.empty())
        {
            snakeCase += '_';
        }
        snakeCase += static_cast<char>(std::tolower(c));
    }
    return snakeCase;
}

/// @return the kind of key that an attribute is; empty if a scenario cannot hold its values
std::string
GetKind(Ptr<const AttributeChecker> checker)
{
    static const std::map<std::string, std::string> kinds{{"ns3::UintegerValue", "int"},
                                                          {"ns3::IntegerValue", "int"},
                                                          {"ns3::DoubleValue", "float"},
                                                          {"ns3::TimeValue", "time"},
                                                          {"ns3::BooleanValue", "bool"},
                                                          {"ns3::DataRateValue", "rate"},
                                                          {"ns3::StringValue", "string"},
                                                          {"ns3::EnumValue", "choice"}};
    if (const auto own = DynamicCast<const KindChecker>(checker))
    {
        return own->GetKind();
    }
    const auto type = checker->GetValueTypeName();
    const auto found = kinds.find(type.substr(0, type.find('<')));
    return found == kinds.end() ? "" : found->second;
}

/// Lists the attributes that this module declares, a class's own first.
std::vector<Key>
GetKeys(TypeId type, const std::vector<TypeId>& parts = {})
{
    std::vector<Key> keys;
    auto types = parts;
    types.insert(types.begin(), type);
    for (auto each : types)
    {
        for (; each.GetGroupName() == "Photonic"; each = each.GetParent())
        {
            for (size_t i = 0; i < each.GetAttributeN(); ++i)
            {
                const auto info = each.GetAttribute(i);
                if ((info.flags & TypeId::ATTR_CONSTRUCT) && !GetKind(info.checker).empty())
                {
                    keys.push_back(
                        {ToSnakeCase(info.name), each.GetAttributeFullName(i), each, info});
                }
            }
        }
    }
    return keys;
}

/// @param keys the keys @param tables the most tables of their section, if it repeats
Json DescribeKeys(const std::vector<Key>& keys, uint32_t tables = 0);

void
DescribeLimits(const std::string& range, Json& entry)
{
    const auto limits = SplitString(range.substr(range.find(' ') + 1), ":");
    entry["min"] = limits.at(0);
    entry["max"] = limits.at(1);
}

void
DescribeChoices(const std::string& choices, Json& entry)
{
    for (const auto& choice : SplitString(choices, "|"))
    {
        entry["choices"].Append(choice);
    }
}

/// Only plugins bring these. Of two components with one name or class, only one could be chosen.
void
RefuseNamesakes(const std::vector<Component>& components)
{
    std::set<std::string> names;
    std::set<TypeId> types;
    for (const auto& component : components)
    {
        if (!names.insert(component.name).second)
        {
            throw InputError("plugins", "two components are named \"", component.name, "\"");
        }
        if (!types.insert(component.type).second)
        {
            throw InputError("plugins",
                             "two components have a C++ class of one name, that of ",
                             component.type.GetName(),
                             "; rename one, or put it in a namespace");
        }
    }
}

void
DescribeOptions(TypeId base, Json& options)
{
    const auto components = GetComponents(base);
    RefuseNamesakes(components);
    options = Json::Object();
    for (const auto& component : components)
    {
        auto& option = options[component.name];
        option["class"] = component.type.GetName();
        option["summary"] = component.summary;
        option["keys"] = DescribeKeys(GetKeys(component.type, component.parts));
        option["reads"] = Json::Array();
        for (auto each = GetReaders().begin(); each != GetReaders().end();
             each = GetReaders().upper_bound(each->first))
        {
            if (Reads(component.type, each->first))
            {
                option["reads"].Append(each->first);
            }
        }
    }
}

void
DescribeKind(Ptr<const AttributeChecker> checker, Json& entry)
{
    static const std::set<std::string> ranged{"int", "float", "time", "bytes"};
    const auto kind = GetKind(checker);
    const auto detail = checker->GetUnderlyingTypeInformation();
    entry["kind"] = kind;
    if (const auto optional = DynamicCast<const AutoChecker>(checker))
    {
        DescribeKind(optional->GetInner(), entry);
        entry["auto"] = true;
    }
    else if (const auto choice = DynamicCast<const ComponentChecker>(checker))
    {
        DescribeOptions(choice->GetBase(), entry["options"]);
    }
    else if (ranged.contains(kind))
    {
        DescribeLimits(detail, entry);
    }
    else if (const auto own = DynamicCast<const KindChecker>(checker))
    {
        if (!own->GetContent().empty())
        {
            entry["content"] = own->GetContent();
        }
        if (detail != kind)
        {
            DescribeChoices(detail.substr(kind.size() + 1), entry);
        }
    }
    else if (kind == "choice")
    {
        DescribeChoices(detail, entry);
    }
}

std::string
DescribeDefault(const TypeId::AttributeInformation& info)
{
    // These two serialise themselves to six digits only.
    if (const auto time = DynamicCast<const TimeValue>(info.originalInitialValue))
    {
        return std::to_string(time->Get().GetPicoSeconds()) + "ps";
    }
    if (const auto number = DynamicCast<const DoubleValue>(info.originalInitialValue))
    {
        return FormatNumber(number->Get());
    }
    return info.originalInitialValue->SerializeToString(info.checker);
}

Json
DescribeKeys(const std::vector<Key>& keys, uint32_t tables)
{
    auto entries = Json::Array();
    for (const auto& key : keys)
    {
        Json entry;
        entry["key"] = key.name;
        entry["attribute"] = key.attribute;
        entry["help"] = key.info.help;
        entry["default"] = DescribeDefault(key.info);
        DescribeKind(key.info.checker, entry);
        if (tables > 0)
        {
            entry["tables"] = tables;
        }
        entries.Append(std::move(entry));
    }
    return entries;
}

std::vector<Key>
GetSectionKeys(const std::string& section)
{
    std::vector<Key> keys;
    for (auto [each, end] = GetSections().equal_range(section); each != end; ++each)
    {
        std::ranges::copy(GetKeys(each->second), std::back_inserter(keys));
    }
    return keys;
}

/// @return the value in a text, or null if the key does not allow it
Ptr<AttributeValue>
ParseValue(const Key& key, const std::string& text)
{
    const auto optional = DynamicCast<const AutoChecker>(key.info.checker);
    const auto checker = optional && text != "auto" ? optional->GetInner() : key.info.checker;
    if (checker->GetValueTypeName() == "ns3::TimeValue")
    {
        // Time's own parser aborts on a bad unit and rounds long times.
        const auto time = ParseTime(text);
        return time ? key.info.checker->CreateValidValue(TimeValue(*time)) : nullptr;
    }
    if (checker->GetValueTypeName().starts_with("ns3::EnumValue"))
    {
        // So does EnumValue's on an unknown name.
        const auto choices = SplitString(checker->GetUnderlyingTypeInformation(), "|");
        if (std::ranges::find(choices, text) == choices.end())
        {
            return nullptr;
        }
    }
    return key.info.checker->CreateValidValue(StringValue(text));
}

/// Pass on the value of each key that is set, and the choice of each component.
void
ForEachSetting(const std::string& section,
               const Settings& settings,
               const std::function<void(const Key&, const AttributeValue&)>& use)
{
    const std::string prefix = section.empty() ? "" : section + ".";
    std::set<std::string> used;
    auto keys = GetSectionKeys(section);
    // The list grows as components are chosen.
    for (size_t i = 0; i < keys.size(); ++i)
    {
        const auto key = keys[i];
        used.insert(key.name);
        const auto setting = settings.find(key.name);
        const bool isSet = setting != settings.end();
        const auto choice = DynamicCast<const ComponentChecker>(key.info.checker);
        if (!isSet && !choice)
        {
            continue;
        }
        const auto value = isSet ? Ptr<const AttributeValue>(ParseValue(key, setting->second))
                                 : key.info.initialValue;
        if (!value)
        {
            throw InputError(prefix + key.name, "\"", setting->second, "\" is not allowed here");
        }
        use(key, *value);
        if (const auto component =
                choice ? FindComponent(choice->GetBase(), value->SerializeToString(choice))
                       : std::nullopt)
        {
            std::ranges::copy(GetKeys(component->type, component->parts), std::back_inserter(keys));
        }
    }
    for (const auto& [name, value] : settings)
    {
        if (!used.contains(name))
        {
            throw InputError(prefix + name, "the chosen mode has no such key");
        }
    }
}

bool
HasKeyFor(const std::vector<Key>& keys, const std::string& attribute)
{
    return std::ranges::any_of(keys, [&](const Key& key) {
        const auto choice = DynamicCast<const ComponentChecker>(key.info.checker);
        return key.attribute == attribute ||
               (choice && std::ranges::any_of(GetComponents(choice->GetBase()), [&](auto&& each) {
                    return HasKeyFor(GetKeys(each.type, each.parts), attribute);
                }));
    });
}

} // namespace

bool
RegisterSection(const std::string& name, TypeId type)
{
    GetSections().emplace(name, type);
    return true;
}

bool
RepeatSection(const std::string& name, uint32_t most)
{
    GetMostTables()[name] = most;
    return true;
}

bool
IsRepeatedSection(const std::string& name)
{
    return GetMostTables().contains(name);
}

Json
DescribeSections()
{
    auto sections = Json::Object();
    for (const auto& [name, type] : GetSections())
    {
        sections[name] =
            DescribeKeys(GetSectionKeys(name), IsRepeatedSection(name) ? GetMostTables()[name] : 0);
    }
    return sections;
}

bool
RegisterReader(TypeId type, const std::vector<std::string>& sections)
{
    for (const auto& section : sections)
    {
        GetReaders().emplace(section, type);
    }
    return true;
}

std::vector<TypeId>
GetUnreadSections(const std::vector<TypeId>& readers)
{
    std::vector<TypeId> unread;
    for (const auto& entry : GetSections())
    {
        if (GetReaders().contains(entry.first) &&
            std::ranges::none_of(readers, [&](TypeId type) { return Reads(type, entry.first); }))
        {
            unread.push_back(entry.second);
        }
    }
    return unread;
}

std::string
GetKeyName(const std::string& attribute)
{
    for (const auto& [section, type] : GetSections())
    {
        if (HasKeyFor(GetKeys(type), attribute))
        {
            return (section.empty() ? "" : section + ".") +
                   ToSnakeCase(attribute.substr(attribute.rfind(':') + 1));
        }
    }
    return attribute;
}

void
ReadSettings(const std::string& section, const Settings& settings, Factories& factories)
{
    ForEachSetting(section, settings, [&](const Key& key, const AttributeValue& value) {
        factories.Set(key.owner, key.info.name, value);
    });
}

void
ApplySettings(const std::string& section, const Settings& settings)
{
    ForEachSetting(section, settings, [](const Key& key, const AttributeValue& value) {
        Config::SetDefault(key.attribute, value);
    });
}

} // namespace ns3::photonic
