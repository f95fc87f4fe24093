// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-settings-reader.h"

#include "ns3/photonic-failure.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-link-settings.h"
#include "ns3/photonic-schema.h"
#include "ns3/tcp-congestion-ops.h"

#include <dlfcn.h>

namespace ns3::photonic
{

namespace
{

constexpr uint32_t MAX_LINK_TABLES = 10'000;

[[maybe_unused]] const bool g_areTablesRegistered =
    RegisterSection("link", LinkSettings::GetTypeId()) && RepeatSection("link", MAX_LINK_TABLES) &&
    RegisterSection("failure", Failure::GetTypeId()) && RepeatSection("failure", MAX_LINK_TABLES) &&
    RepeatSection("workload", Experiment::MAX_JOBS);

struct Scenario
{
    std::map<std::string, Settings> sections;
    std::map<std::string, std::vector<Settings>> repeated;
    std::vector<std::string> warnings;
};

Scenario
ReadScenario(std::istream& input)
{
    Scenario scenario;
    auto* const top = &scenario.sections[""];
    auto* settings = top;
    std::string line;
    for (uint64_t number = 1; std::getline(input, line); ++number)
    {
        const auto place = "settings: line " + std::to_string(number);
        const auto equals = line.find('=');
        if (line.starts_with('[') && line.ends_with(']'))
        {
            const auto name = line.substr(1, line.size() - 2);
            settings = IsRepeatedSection(name) ? &scenario.repeated[name].emplace_back()
                                               : &scenario.sections[name];
        }
        else if (line.starts_with("warning=") && settings == top)
        {
            scenario.warnings.push_back(line.substr(equals + 1));
        }
        else if (line.starts_with("plugin=") && settings == top)
        {
            LoadPlugin(line.substr(equals + 1));
        }
        else if (equals == std::string::npos && !line.empty())
        {
            throw InputError(place, "expected key=value or [section]");
        }
        else if (!line.empty() &&
                 !settings->emplace(line.substr(0, equals), line.substr(equals + 1)).second)
        {
            throw InputError(place, line.substr(0, equals), " is set twice");
        }
    }
    return scenario;
}

/// @return an object for each table of [[link]] or [[failure]]
template <typename Choice>
std::vector<Ptr<Choice>>
ReadLinkChoices(Scenario& scenario, const std::string& section)
{
    std::vector<Ptr<Choice>> choices;
    for (const auto& table : scenario.repeated[section])
    {
        Factories own;
        ReadSettings(section, table, own);
        const auto choice = own.Create<Choice>();
        choice->SetPlace(section + "." + std::to_string(choices.size()));
        choices.push_back(choice);
    }
    return choices;
}

} // namespace

Ptr<Experiment>
CreateExperiment(std::istream& settings)
{
    auto scenario = ReadScenario(settings);
    Factories factories;
    for (const auto& [name, table] : scenario.sections)
    {
        if (name.starts_with("tcp:"))
        {
            // ns-3's own sockets make congestion controls too, and know nothing of factories.
            ApplySettings(name, table);
        }
        else
        {
            ReadSettings(name, table, factories);
        }
    }
    const auto experiment = factories.Create<Experiment>();
    for (const auto& warning : scenario.warnings)
    {
        experiment->GetResults()->Warn(warning);
    }
    for (const auto& links : ReadLinkChoices<LinkSettings>(scenario, "link"))
    {
        experiment->GetTopology()->AddLinkSettings(links);
    }
    for (const auto& failure : ReadLinkChoices<Failure>(scenario, "failure"))
    {
        experiment->GetTopology()->AddFailure(failure);
    }
    const auto& jobs = scenario.repeated["workload"];
    for (size_t job = 0; job < jobs.size(); ++job)
    {
        auto own = factories;
        ConcerningJob(job, jobs.size(), [&] { ReadSettings("workload", jobs[job], own); });
        experiment->AddJob(own.Create<Job>());
    }
    return experiment;
}

void
LoadPlugin(const std::string& path)
{
    const auto known = TypeId::GetRegisteredN();
    // Its symbols stay its own, or a later plugin would call them in place of its namesakes.
    if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))
    {
        throw InputError("plugins", dlerror());
    }
    for (auto index = known; index < TypeId::GetRegisteredN(); ++index)
    {
        auto type = TypeId::GetRegistered(index);
        if (type.IsChildOf(TcpCongestionOps::GetTypeId()))
        {
            // Only the attributes of this group are keys.
            RegisterSection("tcp:" + type.GetName(), type.SetGroupName("Photonic"));
        }
    }
}

} // namespace ns3::photonic
