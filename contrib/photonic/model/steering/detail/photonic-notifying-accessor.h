// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_NOTIFYING_ACCESSOR_H
#define PHOTONIC_NOTIFYING_ACCESSOR_H

#include "ns3/photonic-attributes.h"

namespace ns3::photonic
{

/// @return an accessor that does what another does, and calls a member after each change
template <typename Owner>
Ptr<const AttributeAccessor>
MakeNotifyingAccessor(Ptr<const AttributeAccessor> inner, void (Owner::*notify)())
{
    return Create<FunctionAccessor<Owner>>(
        [inner, notify](Owner& owner, const AttributeValue& value) {
            const bool isStored = inner->Set(&owner, value);
            (owner.*notify)();
            return isStored;
        },
        [inner](const Owner& owner, AttributeValue& value) { return inner->Get(&owner, value); });
}

} // namespace ns3::photonic

#endif // PHOTONIC_NOTIFYING_ACCESSOR_H
