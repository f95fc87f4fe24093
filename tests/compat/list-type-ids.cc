// SPDX-License-Identifier: GPL-2.0-only

// Prints the module's TypeIds, each with its ancestors, attributes and trace sources.

#include "ns3/type-id.h"

#include <iostream>

int
main()
{
    for (uint16_t index = 0; index < ns3::TypeId::GetRegisteredN(); ++index)
    {
        const auto name = ns3::TypeId::GetRegistered(index).GetName();
        if (!name.starts_with("ns3::photonic::"))
        {
            continue;
        }
        for (auto type = ns3::TypeId::GetRegistered(index); type.HasParent();
             type = type.GetParent())
        {
            std::cout << name << " is " << type.GetName() << '\n';
            // Config::SetDefault needs the very class that declares an attribute.
            const auto* verb = type.GetName() == name ? " declares " : " inherits ";
            for (size_t i = 0; i < type.GetAttributeN(); ++i)
            {
                if (type.GetName().starts_with("ns3::photonic::"))
                {
                    std::cout << name << verb << type.GetAttribute(i).name << '\n';
                }
            }
            for (size_t i = 0; i < type.GetTraceSourceN(); ++i)
            {
                const auto source = type.GetTraceSource(i);
                if (type.GetName().starts_with("ns3::photonic::"))
                {
                    std::cout << name << " traces " << source.name << '\n';
                }
            }
        }
    }
}
