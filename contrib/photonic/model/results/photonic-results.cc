// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-results.h"

#include "ns3/boolean.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace ns3::photonic
{

PHOTONIC_REGISTER_SECTION(Results, "record");

TypeId
Results::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::Results")
            .SetParent<Object>()
            .SetGroupName("Photonic")
            .AddConstructor<Results>()
            .AddAttribute("Messages",
                          "Write a row per message to messages.csv.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Results::m_messages),
                          MakeBooleanChecker())
            .AddAttribute("Timeline",
                          "Write when each rank computed and waited to timeline.csv.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Results::m_timeline),
                          MakeBooleanChecker())
            .AddAttribute("Links",
                          "Write the network and its load to nodes.csv, links.csv and "
                          "throughput.csv.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Results::m_links),
                          MakeBooleanChecker())
            .AddAttribute("LinkSeries",
                          "Write each link's load over time to link_series.csv.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Results::m_linkSeries),
                          MakeBooleanChecker())
            .AddAttribute("Tcp",
                          "Write each connection's congestion window and round-trip time to "
                          "tcp.csv, and what it sent and had acknowledged to sequence.csv.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Results::m_tcp),
                          MakeBooleanChecker())
            .AddAttribute("Pcap",
                          "Capture the frames of each host in host-N.pcap.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Results::m_pcap),
                          MakeBooleanChecker())
            .AddAttribute(
                "Queues",
                "Write the bytes that waited at each switch port, over time, to queues.csv.",
                BooleanValue(false),
                MakeBooleanAccessor(&Results::m_queues),
                MakeBooleanChecker())
            .AddAttribute("WarmUp",
                          "Messages that are sent within this time of the first start are left out "
                          "of the summary's message times and slowdowns.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&Results::m_warmUp),
                          MakeTimeChecker(Seconds(0), Days(30)));
    return tid;
}

void
Results::SetFolder(const std::string& folder)
{
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
    {
        throw InputError(folder, "cannot be created: ", error.message());
    }
    m_folder = folder;
}

const std::string&
Results::GetFolder() const
{
    return m_folder;
}

Results::Options
Results::GetOptions() const
{
    return m_folder.empty()
               ? Options{}
               : Options{m_messages, m_timeline, m_links, m_linkSeries, m_tcp, m_pcap, m_queues};
}

void
Results::SetUnwatched(bool isUnwatched)
{
    m_isUnwatched = isUnwatched;
}

bool
Results::IsUnwatched() const
{
    return m_isUnwatched;
}

Time
Results::GetWarmUp() const
{
    return m_warmUp;
}

Json&
Results::GetSummary()
{
    return m_summary;
}

Table*
Results::GetTable(const std::string& name, std::string_view columns)
{
    if (m_folder.empty())
    {
        return nullptr;
    }
    if (!m_tables.contains(name))
    {
        m_tables.emplace(name, std::make_unique<Table>(m_folder + "/" + name + ".csv", columns));
    }
    return m_tables.at(name).get();
}

Table*
Results::GetTable(const std::string& name)
{
    return GetTable(name, GetHeader(name));
}

void
Results::AddEvent(std::string_view event, std::string_view detail)
{
    if (auto* table = GetTable("events"))
    {
        table->Add(Simulator::Now(), event, detail);
    }
}

void
Results::Warn(const std::string& warning)
{
    if (std::ranges::find(m_warnings, warning) == m_warnings.end())
    {
        m_warnings.push_back(warning);
        std::cerr << "warning: " + warning + "\n";
    }
}

const std::vector<std::string>&
Results::GetWarnings() const
{
    return m_warnings;
}

void
Results::WarnIfSet(const Object& part,
                   const std::vector<std::string>& attributes,
                   const std::string& why)
{
    size_t found = 0;
    for (auto type = part.GetInstanceTypeId(); type.HasParent(); type = type.GetParent())
    {
        for (size_t i = 0; i < type.GetAttributeN(); ++i)
        {
            const auto info = type.GetAttribute(i);
            if (attributes.empty() ? type.GetGroupName() != "Photonic"
                                   : std::ranges::count(attributes, info.name) == 0)
            {
                continue;
            }
            ++found;
            const auto name = type.GetAttributeFullName(i);
            m_idle.insert(name);
            const auto value = info.checker->Create();
            if ((info.flags & TypeId::ATTR_CONSTRUCT) && info.accessor->HasGetter() &&
                info.accessor->Get(&part, *value) && !IsDefault(info, *value))
            {
                WarnOfIdle(name, why);
            }
            if (PointerValue chosen; DynamicCast<const ComponentChecker>(info.checker) &&
                                     info.accessor->Get(&part, chosen) && chosen.GetObject())
            {
                WarnIfSet(*chosen.GetObject(), {}, why);
            }
        }
    }
    NS_ABORT_MSG_IF(found < attributes.size(), "An attribute is misspelt where " << why);
}

void
Results::WarnOfIdle(const std::string& attribute, const std::string& why)
{
    m_idle.insert(attribute);
    if (m_idleAndSet.insert(attribute).second)
    {
        Warn(GetKeyName(attribute) + " has no effect: " + why);
    }
}

const std::set<std::string>&
Results::GetIdleAttributes() const
{
    return m_idle;
}

void
Results::Write()
{
    auto& warnings = m_summary["warnings"] = Json::Array();
    for (const auto& warning : m_warnings)
    {
        warnings.Append(warning);
    }
    if (m_folder.empty())
    {
        return;
    }
    for (const auto& [name, table] : m_tables)
    {
        table->Close();
    }
    const auto path = m_folder + "/summary.json";
    const auto partial = path + ".partial";
    std::ofstream file(partial);
    file << m_summary.Dump() << '\n';
    file.close();
    if (!file || std::rename(partial.c_str(), path.c_str()) != 0)
    {
        throw InputError(path, "cannot be written: ", std::strerror(errno));
    }
}

} // namespace ns3::photonic
