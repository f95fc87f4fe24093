// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ATTRIBUTES_H
#define PHOTONIC_ATTRIBUTES_H

#include "ns3/attribute.h"
#include "ns3/nstime.h"
#include "ns3/object-base.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

/**
 * @file
 * @ingroup photonic
 * The kinds of attribute that ns-3 lacks: byte sizes, lists, and values that may be "auto".
 * Their checkers say which kind they are, so that scenario keys can be derived from them.
 */

namespace ns3::photonic
{

/// The size that "unlimited" stands for.
constexpr uint64_t UNLIMITED = std::numeric_limits<uint64_t>::max();

/// The base of this module's checkers.
class KindChecker : public AttributeChecker
{
  public:
    /// @param kind the name under which the schema lists the attribute's type
    /// @param valueType the name of the AttributeValue class that holds it
    KindChecker(std::string kind, std::string valueType);

    /// @return the name under which the schema lists the attribute's type
    const std::string& GetKind() const;

    /// @return what the file holds, if the attribute names one and says so; else ""
    virtual std::string GetContent() const;

    std::string GetValueTypeName() const override;
    bool HasUnderlyingTypeInformation() const override;
    std::string GetUnderlyingTypeInformation() const override;
    Ptr<AttributeValue> Create() const override;
    bool Copy(const AttributeValue& source, AttributeValue& destination) const override;

  private:
    std::string m_kind;      ///< The schema's name for the type.
    std::string m_valueType; ///< The AttributeValue class.
};

/// Accepts "auto" and whatever another checker accepts.
class AutoChecker : public KindChecker
{
  public:
    /// @param inner the checker of a value that is given
    explicit AutoChecker(Ptr<const AttributeChecker> inner);
    /// @return the checker of a value that is given
    Ptr<const AttributeChecker> GetInner() const;
    bool Check(const AttributeValue& value) const override;

  private:
    Ptr<const AttributeChecker> m_inner; ///< The checker of a value that is given.
};

/// An accessor made of two functions.
template <typename Owner>
class FunctionAccessor : public AttributeAccessor
{
  public:
    using Setter = std::function<bool(Owner&, const AttributeValue&)>; ///< Stores a value.
    using Getter = std::function<bool(const Owner&, AttributeValue&)>; ///< Fetches it.

    /// @param setter stores a value @param getter fetches it
    FunctionAccessor(Setter setter, Getter getter)
        : m_setter(std::move(setter)),
          m_getter(std::move(getter))
    {
    }

    bool Set(ObjectBase* object, const AttributeValue& value) const override
    {
        auto* owner = dynamic_cast<Owner*>(object);
        return owner && m_setter(*owner, value);
    }

    bool Get(const ObjectBase* object, AttributeValue& value) const override
    {
        const auto* owner = dynamic_cast<const Owner*>(object);
        return owner && m_getter(*owner, value);
    }

    bool HasGetter() const override
    {
        return true;
    }

    bool HasSetter() const override
    {
        return true;
    }

  private:
    Setter m_setter; ///< Stores a value.
    Getter m_getter; ///< Fetches it.
};

/// @return the bytes in a text such as "1500", "100KB", "4KiB" or "unlimited", if it is one
std::optional<uint64_t> ParseBytes(const std::string& text);

/// @return the time in a text such as "20us", if it is one; Time's own parser aborts instead
std::optional<Time> ParseTime(const std::string& text);

/**
 * A checker for a size, to go with MakeUintegerAccessor. It takes a UintegerValue, or a
 * StringValue as ParseBytes does. "unlimited" is allowed if the maximum is UNLIMITED.
 */
Ptr<const AttributeChecker> MakeBytesChecker(uint64_t min, uint64_t max);

/**
 * A checker for a StringValue that holds a file's path, which a scenario gives relative to itself.
 * @param words values that are not paths, such as "linear"
 */
Ptr<const AttributeChecker> MakePathChecker(const std::vector<std::string>& words = {});

/**
 * As MakePathChecker, for a file that a scenario converts before the module reads it.
 * @param content what it holds, which chooses the reader: "trace", "placement", "topology", ...
 * @param words values that are not paths
 */
Ptr<const AttributeChecker> MakeFileChecker(const std::string& content,
                                            const std::vector<std::string>& words = {});

/// A checker for "auto" or what `inner` accepts, to go with MakeAutoAccessor.
Ptr<const AttributeChecker> MakeAutoChecker(Ptr<const AttributeChecker> inner);

/// @return whether the value is the text "auto"
bool IsAuto(const AttributeValue& value);

/**
 * An accessor for a member that "auto" leaves empty.
 * @tparam Value the AttributeValue of a value that is given, such as TimeValue
 * @param member the member
 * @param inner the checker that was also passed to MakeAutoChecker
 */
template <typename Value, typename Owner, typename T>
Ptr<const AttributeAccessor>
MakeAutoAccessor(std::optional<T> Owner::* member, Ptr<const AttributeChecker> inner)
{
    return Create<FunctionAccessor<Owner>>(
        [member, inner](Owner& owner, const AttributeValue& value) {
            if (IsAuto(value))
            {
                (owner.*member).reset();
                return true;
            }
            const auto given = DynamicCast<Value>(inner->CreateValidValue(value));
            if (given)
            {
                owner.*member = static_cast<T>(given->Get());
            }
            return bool(given);
        },
        [member, inner](const Owner& owner, AttributeValue& value) {
            const auto& held = owner.*member;
            return value.DeserializeFromString(held ? Value(*held).SerializeToString(inner)
                                                    : "auto",
                                               inner);
        });
}

using TimeList = std::vector<Time>;                       ///< Written "2ms,4ms".
using IntList = std::vector<uint32_t>;                    ///< Written "12,12,12".
using StringList = std::vector<std::string>;              ///< Written "leaf0,spine1".
using IntTable = std::vector<IntList>;                    ///< Written "1,0;0,1".
using SizeMix = std::vector<std::pair<uint64_t, double>>; ///< Written "4KiB:0.8,512KiB:0.2".

/// How a list is written in a StringValue. Defined for the lists above.
template <typename List>
struct ListText
{
    /// @return the list, if the text is one
    static std::optional<List> Parse(const std::string& text);
    /// @return the text
    static std::string Format(const List& list);
    /// @return the checker
    static Ptr<const AttributeChecker> MakeChecker();
};

/// A checker for a StringValue that holds a list.
template <typename List>
Ptr<const AttributeChecker>
MakeListChecker()
{
    return ListText<List>::MakeChecker();
}

/// An accessor between a list member and a StringValue.
template <typename Owner, typename List>
Ptr<const AttributeAccessor>
MakeListAccessor(List Owner::* member)
{
    return Create<FunctionAccessor<Owner>>(
        [member](Owner& owner, const AttributeValue& value) {
            const auto list = ListText<List>::Parse(value.SerializeToString(nullptr));
            if (list)
            {
                owner.*member = *list;
            }
            return list.has_value();
        },
        [member](const Owner& owner, AttributeValue& value) {
            return value.DeserializeFromString(ListText<List>::Format(owner.*member), nullptr);
        });
}

} // namespace ns3::photonic

#endif // PHOTONIC_ATTRIBUTES_H
