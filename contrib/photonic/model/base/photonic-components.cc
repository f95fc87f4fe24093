// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-components.h"

#include "photonic-input-error.h"

#include "ns3/object-factory.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

std::vector<Component>&
GetRegistry()
{
    static std::vector<Component> registry;
    return registry;
}

} // namespace

bool
RegisterComponent(Component component)
{
    GetRegistry().push_back(std::move(component));
    return true;
}

std::vector<Component>
GetComponents(TypeId base)
{
    std::vector<Component> found;
    std::ranges::copy_if(GetRegistry(), std::back_inserter(found), [base](const auto& component) {
        return component.type.IsChildOf(base);
    });
    std::ranges::sort(found, {}, &Component::name);
    return found;
}

std::optional<Component>
FindComponent(TypeId base, const std::string& name)
{
    TypeId type;
    const bool isTypeName = TypeId::LookupByNameFailSafe(name, &type);
    for (const auto& component : GetRegistry())
    {
        if ((isTypeName ? component.type == type : component.name == name) &&
            component.type.IsChildOf(base))
        {
            return component;
        }
    }
    if (isTypeName && type.IsChildOf(base) && type.HasConstructor())
    {
        return Component{type, name, "", {}};
    }
    return std::nullopt;
}

Ptr<Object>
CreateComponent(TypeId base, const std::string& name)
{
    const auto component = FindComponent(base, name);
    if (!component)
    {
        std::string names;
        for (const auto& known : GetComponents(base))
        {
            names += (names.empty() ? "" : ", ") + known.name;
        }
        throw InputError(base.GetName(), "\"", name, "\" is not one of ", names);
    }
    ObjectFactory factory;
    factory.SetTypeId(component->type);
    return factory.Create();
}

ComponentChecker::ComponentChecker(TypeId base)
    : KindChecker("component", "ns3::StringValue"),
      m_base(base)
{
}

TypeId
ComponentChecker::GetBase() const
{
    return m_base;
}

bool
ComponentChecker::Check(const AttributeValue& value) const
{
    if (const auto* pointer = dynamic_cast<const PointerValue*>(&value))
    {
        const auto object = pointer->GetObject();
        return object && (object->GetInstanceTypeId() == m_base ||
                          object->GetInstanceTypeId().IsChildOf(m_base));
    }
    const bool isName =
        dynamic_cast<const StringValue*>(&value) || dynamic_cast<const TypeIdValue*>(&value);
    return isName && FindComponent(m_base, value.SerializeToString(this));
}

Ptr<Object>
ResolveComponent(TypeId base, const AttributeValue& value)
{
    const auto* pointer = dynamic_cast<const PointerValue*>(&value);
    return pointer ? pointer->GetObject() : CreateComponent(base, value.SerializeToString(nullptr));
}

bool
StoreComponent(TypeId base, Ptr<Object> component, AttributeValue& value)
{
    if (auto* pointer = dynamic_cast<PointerValue*>(&value))
    {
        pointer->SetObject(component);
        return true;
    }
    const auto typeName = component->GetInstanceTypeId().GetName();
    const auto known = FindComponent(base, typeName);
    return value.DeserializeFromString(known ? known->name : typeName, nullptr);
}

} // namespace ns3::photonic
