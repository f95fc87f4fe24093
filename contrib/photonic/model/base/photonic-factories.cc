// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-factories.h"

#include "photonic-components.h"
#include "photonic-input-error.h"

#include "ns3/double.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

/// @return the class that a value names, if its attribute holds a component
std::optional<TypeId>
FindChosenClass(const TypeId::AttributeInformation& attribute, const AttributeValue& value)
{
    const auto choice = DynamicCast<const ComponentChecker>(attribute.checker);
    if (!choice || dynamic_cast<const PointerValue*>(&value))
    {
        return std::nullopt;
    }
    const auto component = FindComponent(choice->GetBase(), value.SerializeToString(choice));
    return component ? std::optional(component->type) : std::nullopt;
}

template <typename Value>
bool
Differ(const AttributeValue& a, const AttributeValue& b)
{
    const auto* first = dynamic_cast<const Value*>(&a);
    const auto* second = dynamic_cast<const Value*>(&b);
    return first && second && first->Get() != second->Get();
}

} // namespace

bool
IsDefault(const TypeId::AttributeInformation& attribute, const AttributeValue& value)
{
    if (const auto chosen = FindChosenClass(attribute, value))
    {
        return chosen == FindChosenClass(attribute, *attribute.originalInitialValue);
    }
    const auto checker = attribute.checker;
    const auto given = checker->CreateValidValue(value);
    const auto declared = checker->CreateValidValue(*attribute.originalInitialValue);
    // Times and numbers are written with six digits only.
    return given && declared && !Differ<TimeValue>(*given, *declared) &&
           !Differ<DoubleValue>(*given, *declared) &&
           given->SerializeToString(checker) == declared->SerializeToString(checker);
}

void
Factories::Set(TypeId type, const std::string& name, const AttributeValue& value)
{
    Entry entry{type, {}, nullptr};
    if (!type.LookupAttributeByName(name, &entry.info))
    {
        throw InputError(type.GetName(), "has no attribute ", name);
    }
    entry.value = entry.info.checker->CreateValidValue(value);
    if (!entry.value)
    {
        throw InputError(type.GetName() + "::" + name, "that value is not allowed");
    }
    std::erase_if(m_entries,
                  [&](const auto& old) { return old->type == type && old->info.name == name; });
    m_entries.push_back(std::make_shared<Entry>(std::move(entry)));
}

template <typename Setter>
void
Factories::ForEachValue(TypeId type, Setter set) const
{
    std::vector<TypeId> lineage{type};
    while (lineage.back().HasParent())
    {
        lineage.push_back(lineage.back().GetParent());
    }
    for (const auto& entry : m_entries)
    {
        if (std::ranges::find(lineage, entry->type) == lineage.end())
        {
            continue;
        }
        entry->isUsed = true;
        if (const auto chosen = FindChosenClass(entry->info, *entry->value))
        {
            set(entry->info.name, PointerValue(Create(*chosen)));
        }
        else
        {
            set(entry->info.name, *entry->value);
        }
    }
}

ObjectFactory
Factories::Get(TypeId type) const
{
    ObjectFactory factory;
    factory.SetTypeId(type);
    ForEachValue(type, [&](const auto& name, const auto& value) { factory.Set(name, value); });
    return factory;
}

Ptr<Object>
Factories::Create(TypeId type) const
{
    const auto object = Get(type).Create();
    if (auto* maker = dynamic_cast<MakesParts*>(PeekPointer(object)))
    {
        maker->SetFactories(*this);
    }
    return object;
}

void
Factories::Configure(Object& object) const
{
    ForEachValue(object.GetInstanceTypeId(),
                 [&](const auto& name, const auto& value) { object.SetAttribute(name, value); });
    if (auto* maker = dynamic_cast<MakesParts*>(&object))
    {
        maker->SetFactories(*this);
    }
}

std::vector<std::string>
Factories::GetUnused() const
{
    std::vector<std::string> unused;
    for (const auto& entry : m_entries)
    {
        if (!entry->isUsed && !IsDefault(entry->info, *entry->value))
        {
            unused.push_back(entry->type.GetName() + "::" + entry->info.name);
        }
    }
    return unused;
}

void
MakesParts::SetFactories(const Factories& factories)
{
    m_factories = factories;
    ConfigureParts();
}

const Factories&
MakesParts::GetFactories() const
{
    return m_factories;
}

void
MakesParts::ConfigureParts()
{
}

} // namespace ns3::photonic
