// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SCHEMA_H
#define PHOTONIC_SCHEMA_H

#include "photonic-factories.h"
#include "photonic-json.h"

#include "ns3/type-id.h"

#include <map>
#include <string>

/**
 * @file
 * @ingroup photonic
 * The bridge between scenario files and attributes. A section of a scenario is a class, and its
 * keys are the attributes of that class, of the components that they choose, and of their parts.
 */

/// Register a class with ns-3 and make its attributes the keys of a scenario section.
#define PHOTONIC_REGISTER_SECTION(type, name)                                                      \
    NS_OBJECT_ENSURE_REGISTERED(type);                                                             \
    [[maybe_unused]] static const bool g_##type##IsSection =                                       \
        ns3::photonic::RegisterSection(name, type::GetTypeId())

/**
 * Say that a topology or transport, and its subclasses, read these sections, which the others
 * ignore. A section that nothing is declared to read applies to every run.
 */
#define PHOTONIC_READS_SECTIONS(type, ...)                                                         \
    [[maybe_unused]] static const bool g_##type##ReadsSections =                                   \
        ns3::photonic::RegisterReader(type::GetTypeId(), {__VA_ARGS__})

namespace ns3::photonic
{

/// The keys of one section, with values written as ns-3's attributes read them.
using Settings = std::map<std::string, std::string>;

/**
 * Add a class to a section; "" is the top level.
 * @return true, so that the call can initialise a static variable
 */
bool RegisterSection(const std::string& name, TypeId type);

/// Let a scenario have up to so many tables of a section, written [[name]]. @return true
bool RepeatSection(const std::string& name, uint32_t most);

/// @return whether RepeatSection was called for a section
bool IsRepeatedSection(const std::string& name);

/// Do what PHOTONIC_READS_SECTIONS says. @return true
bool RegisterReader(TypeId type, const std::vector<std::string>& sections);

/// @return the classes of the sections that some classes read, but none of these
std::vector<TypeId> GetUnreadSections(const std::vector<TypeId>& readers);

/// @return the key, such as "network.pods", of an attribute's full name; that name if it has none
std::string GetKeyName(const std::string& attribute);

/// @return every section with its keys, their kinds, limits, defaults and help
Json DescribeSections();

/**
 * Put a section's settings into factories, for the attributes that they stand for.
 * @throws InputError for a key that the chosen components lack, or a value that is refused
 */
void ReadSettings(const std::string& section, const Settings& settings, Factories& factories);

/**
 * Make a section's settings the defaults of the attributes that they stand for. Objects that are
 * created afterwards have them.
 * @throws InputError for a key that the chosen components lack, or a value that is refused
 */
void ApplySettings(const std::string& section, const Settings& settings);

} // namespace ns3::photonic

#endif // PHOTONIC_SCHEMA_H
