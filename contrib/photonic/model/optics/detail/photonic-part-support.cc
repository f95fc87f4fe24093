// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-part-support.h"

#include "../photonic-optical-part.h"

#include "ns3/node.h"

namespace ns3::photonic
{

namespace
{

std::string
NameObject(const ObjectBase* end)
{
    if (const auto* part = dynamic_cast<const OpticalPart*>(end))
    {
        return part->GetName();
    }
    const auto* device = dynamic_cast<const NetDevice*>(end);
    if (!device)
    {
        return "nothing";
    }
    const auto type = device->GetInstanceTypeId().GetName();
    const auto node = device->GetNode();
    return type.substr(type.rfind(':') + 1) + (node
                                                   ? " " + std::to_string(device->GetIfIndex()) +
                                                         " of node " + std::to_string(node->GetId())
                                                   : "");
}

} // namespace

void
CheckChannel(const std::string& part, double channel)
{
    if (std::isnan(channel) || channel < LOWEST_CHANNEL || channel > HIGHEST_CHANNEL)
    {
        throw InputError(part,
                         "channel ",
                         channel,
                         " is off the ITU grid, which runs from ",
                         LOWEST_CHANNEL,
                         " to ",
                         HIGHEST_CHANNEL);
    }
}

std::optional<uint32_t>
WavelengthGrid::Find(double channel) const
{
    const double index = std::round((channel - first) * 100 / spacingGhz);
    if (index < 0 || index >= count || !IsSameChannel(channel, Get(index)))
    {
        return std::nullopt;
    }
    return index;
}

std::string
WavelengthGrid::Explain(double channel) const
{
    std::ostringstream text;
    text << "channel " << channel << " is off its grid, which runs from " << first << " to "
         << Get(count - 1) << " in steps of " << spacingGhz / 100;
    return text.str();
}

std::string
NameFibreEnd(const LightSource* end)
{
    return NameObject(dynamic_cast<const ObjectBase*>(end));
}

std::string
NameFibreEnd(const LightSink* end)
{
    return NameObject(dynamic_cast<const ObjectBase*>(end));
}

} // namespace ns3::photonic
