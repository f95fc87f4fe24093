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
    TypeId::AttributeInformation info;
};

std::multimap<std::string, TypeId>&
GetSections()
{
    static std::multimap<std::string, TypeId> sections;
    return sections;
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
                const bool isObject = info.checker->GetValueTypeName() == "ns3::PointerValue";
                if ((info.flags & TypeId::ATTR_CONSTRUCT) && !isObject)
                {
                    keys.push_back({ToSnakeCase(info.name), each.GetAttributeFullName(i), info});
                }
            }
        }
    }
    return keys;
}

Json DescribeKeys(const std::vector<Key>& keys);

void
DescribeLimits(const std::string& kind, const std::string& range, Json& entry)
{
    const auto limits = SplitString(range.substr(range.find(' ') + 1), ":");
    entry["kind"] = kind;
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

void
DescribeKind(Ptr<const AttributeChecker> checker, Json& entry)
{
    static const std::map<std::string, std::string> ranged{{"ns3::UintegerValue", "int"},
                                                           {"ns3::IntegerValue", "int"},
                                                           {"ns3::DoubleValue", "float"},
                                                           {"ns3::TimeValue", "time"}};
    static const std::map<std::string, std::string> plain{{"ns3::BooleanValue", "bool"},
                                                          {"ns3::DataRateValue", "rate"},
                                                          {"ns3::StringValue", "string"}};
    const auto valueType = checker->GetValueTypeName();
    const auto detail = checker->GetUnderlyingTypeInformation();
    const auto own = DynamicCast<const KindChecker>(checker);

    if (const auto optional = DynamicCast<const AutoChecker>(checker))
    {
        DescribeKind(optional->GetInner(), entry);
        entry["auto"] = true;
    }
    else if (const auto choice = DynamicCast<const ComponentChecker>(checker))
    {
        entry["kind"] = own->GetKind();
        entry["options"] = Json::Object();
        for (const auto& component : GetComponents(choice->GetBase()))
        {
            auto& option = entry["options"][component.name];
            option["class"] = component.type.GetName();
            option["summary"] = component.summary;
            option["keys"] = DescribeKeys(GetKeys(component.type, component.parts));
        }
    }
    else if (ranged.contains(valueType))
    {
        DescribeLimits(own ? own->GetKind() : ranged.at(valueType), detail, entry);
    }
    else if (own)
    {
        entry["kind"] = own->GetKind();
        if (detail != own->GetKind())
        {
            DescribeChoices(detail.substr(own->GetKind().size() + 1), entry);
        }
    }
    else if (plain.contains(valueType))
    {
        entry["kind"] = plain.at(valueType);
    }
    else
    {
        NS_ABORT_MSG_UNLESS(valueType.starts_with("ns3::EnumValue"),
                            "A scenario key cannot hold a " << valueType);
        entry["kind"] = "choice";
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
DescribeKeys(const std::vector<Key>& keys)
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

bool
SetKeyDefault(const Key& key, const std::string& text)
{
    const auto optional = DynamicCast<const AutoChecker>(key.info.checker);
    const auto checker = optional && text != "auto" ? optional->GetInner() : key.info.checker;
    if (checker->GetValueTypeName() == "ns3::TimeValue")
    {
        // Time's own parser aborts on a bad unit and rounds long times.
        const auto time = ParseTime(text);
        return time && Config::SetDefaultFailSafe(key.attribute, TimeValue(*time));
    }
    if (checker->GetValueTypeName().starts_with("ns3::EnumValue"))
    {
        // So does EnumValue's on an unknown name.
        const auto choices = SplitString(checker->GetUnderlyingTypeInformation(), "|");
        if (std::ranges::find(choices, text) == choices.end())
        {
            return false;
        }
    }
    return Config::SetDefaultFailSafe(key.attribute, StringValue(text));
}

} // namespace

bool
RegisterSection(const std::string& name, TypeId type)
{
    GetSections().emplace(name, type);
    return true;
}

Json
DescribeSections()
{
    auto sections = Json::Object();
    for (const auto& [name, type] : GetSections())
    {
        sections[name] = DescribeKeys(GetSectionKeys(name));
    }
    return sections;
}

void
ApplySettings(const std::string& section, const Settings& settings)
{
    const std::string prefix = section.empty() ? "" : section + ".";
    std::set<std::string> used;
    auto keys = GetSectionKeys(section);
    // The list grows as components are chosen.
    for (size_t i = 0; i < keys.size(); ++i)
    {
        const auto key = keys[i];
        const auto setting = settings.find(key.name);
        const bool isSet = setting != settings.end();
        if (isSet && !SetKeyDefault(key, setting->second))
        {
            throw InputError(prefix + key.name, "\"", setting->second, "\" is not allowed here");
        }
        used.insert(key.name);
        if (const auto choice = DynamicCast<const ComponentChecker>(key.info.checker))
        {
            const auto name =
                isSet ? setting->second : key.info.initialValue->SerializeToString(choice);
            if (const auto component = FindComponent(choice->GetBase(), name))
            {
                std::ranges::copy(GetKeys(component->type, component->parts),
                                  std::back_inserter(keys));
            }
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

} // namespace ns3::photonic
