// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COMPONENTS_H
#define PHOTONIC_COMPONENTS_H

#include "photonic-attributes.h"

#include "ns3/object.h"
#include "ns3/pointer.h"

#include <string>
#include <vector>

/**
 * @file
 * @ingroup photonic
 * Components are the classes that a user chooses by name: topologies, transports, policies,
 * patterns and so on. Their attributes become scenario keys, "TorsPerPod" as `tors_per_pod`.
 */

/**
 * Register a class with ns-3 and give it a short name, in place of NS_OBJECT_ENSURE_REGISTERED.
 * The optional arguments are the TypeIds of its parts: classes that it creates by itself, whose
 * attributes are keys of the same scenario section.
 */
#define PHOTONIC_REGISTER(type, name, summary, ...)                                                \
    NS_OBJECT_ENSURE_REGISTERED(type);                                                             \
    [[maybe_unused]] static const bool g_##type##IsComponent =                                     \
        ns3::photonic::RegisterComponent({type::GetTypeId(), name, summary, {__VA_ARGS__}})

namespace ns3::photonic
{

/// A class that can be chosen by name.
struct Component
{
    TypeId type;         ///< The class.
    std::string name;    ///< Its short name, unique among the subclasses of its base.
    std::string summary; ///< One sentence for the manual.
    std::vector<TypeId>
        parts; ///< Classes that it creates, whose attributes are keys beside its own.
};

/// @return the TypeId of a class of this module, to which attributes may be added
template <typename Derived, typename Parent>
TypeId
MakeComponentTypeId(const std::string& className)
{
    return TypeId("ns3::photonic::" + className)
        .SetParent<Parent>()
        .SetGroupName("Photonic")
        .template AddConstructor<Derived>();
}

/// Add a component. @return true, so that the call can initialise a static variable
bool RegisterComponent(Component component);

/// @return the components that derive from a base, sorted by name
std::vector<Component> GetComponents(TypeId base);

/// @return the subclass of a base that has this short name or TypeId name, if there is one
std::optional<Component> FindComponent(TypeId base, const std::string& name);

/**
 * @return a new object of the subclass that has this short name or TypeId name
 * @throws InputError if there is none
 */
Ptr<Object> CreateComponent(TypeId base, const std::string& name);

/// @copydoc CreateComponent(TypeId,const std::string&)
template <typename Base>
Ptr<Base>
CreateComponent(const std::string& name)
{
    return DynamicCast<Base>(CreateComponent(Base::GetTypeId(), name));
}

/// Accepts a component's name (StringValue), its class (TypeIdValue) or an object (PointerValue).
class ComponentChecker : public KindChecker
{
  public:
    /// @param base the class that the component must derive from
    explicit ComponentChecker(TypeId base);
    /// @return the class that the component must derive from
    TypeId GetBase() const;
    bool Check(const AttributeValue& value) const override;

  private:
    TypeId m_base; ///< The class that the component must derive from.
};

/// A checker for an attribute that holds a component.
template <typename Base>
Ptr<const AttributeChecker>
MakeComponentChecker()
{
    return Create<ComponentChecker>(Base::GetTypeId());
}

/// @return the object that a value accepted by a ComponentChecker holds or names
Ptr<Object> ResolveComponent(TypeId base, const AttributeValue& value);

/// Store a component in a PointerValue, or its name in another value. @return success
bool StoreComponent(TypeId base, Ptr<Object> component, AttributeValue& value);

/// An accessor for a member that holds a component. Each owner gets an object of its own.
template <typename Owner, typename Base>
Ptr<const AttributeAccessor>
MakeComponentAccessor(Ptr<Base> Owner::* member)
{
    return Create<FunctionAccessor<Owner>>(
        [member](Owner& owner, const AttributeValue& value) {
            owner.*member = DynamicCast<Base>(ResolveComponent(Base::GetTypeId(), value));
            return true;
        },
        [member](const Owner& owner, AttributeValue& value) {
            return StoreComponent(Base::GetTypeId(), owner.*member, value);
        });
}

} // namespace ns3::photonic

#endif // PHOTONIC_COMPONENTS_H
