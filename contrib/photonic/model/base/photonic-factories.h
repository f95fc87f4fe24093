// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_FACTORIES_H
#define PHOTONIC_FACTORIES_H

#include "ns3/object-factory.h"

#include <memory>
#include <string>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Attribute values for objects that are yet to be created: an ObjectFactory for each class.
 *
 * A scenario's settings are handed down in one of these, from the experiment to the network and on
 * to its ports. A copy may be changed for one layer or one job without touching the original.
 * What is not set here comes from Config::SetDefault, as ever.
 */
class Factories
{
  public:
    /**
     * Give an attribute a value in all objects of a class and of its subclasses.
     * @throws InputError if the class has no such attribute, or the value is not allowed
     */
    void Set(TypeId type, const std::string& name, const AttributeValue& value);

    /// @return a factory of the class. The components that its attributes name are created now.
    ObjectFactory Get(TypeId type) const;

    /// @return a new object of the class, which gets these factories if it MakesParts
    Ptr<Object> Create(TypeId type) const;

    /// @copydoc Create(TypeId)const
    template <typename T>
    Ptr<T> Create() const
    {
        return DynamicCast<T>(Create(T::GetTypeId()));
    }

    /// Do to an object that exists what Create does to a new one.
    void Configure(Object& object) const;

    /// @return the attributes that were given another value than their default, in no object
    std::vector<std::string> GetUnused() const;

  private:
    /// A value for an attribute.
    struct Entry
    {
        TypeId type;                       ///< The class that it is for.
        TypeId::AttributeInformation info; ///< The attribute.
        Ptr<const AttributeValue> value;   ///< The value, which its checker accepts.
        bool isUsed{false};                ///< Whether an object has got it.
    };

    /// Call `set(name, value)` for each value of a class, the latest last.
    template <typename Setter>
    void ForEachValue(TypeId type, Setter set) const;

    std::vector<std::shared_ptr<Entry>> m_entries; ///< Copies share them, to note their use.
};

/**
 * @ingroup photonic
 * A class that creates other objects, which a scenario has settings for.
 */
class MakesParts
{
  public:
    virtual ~MakesParts() = default;

    /// Make parts from these, and configure the parts that exist already.
    void SetFactories(const Factories& factories);
    /// @return what parts are made from
    const Factories& GetFactories() const;

  private:
    /// Pass each part that the constructor has made to GetFactories().Configure.
    virtual void ConfigureParts();

    Factories m_factories; ///< What parts are made from.
};

/// @return whether a value is the one that its attribute was declared with
bool IsDefault(const TypeId::AttributeInformation& attribute, const AttributeValue& value);

} // namespace ns3::photonic

#endif // PHOTONIC_FACTORIES_H
