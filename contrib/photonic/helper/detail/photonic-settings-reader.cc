// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-settings-reader.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"

namespace ns3::photonic
{

namespace
{

struct Scenario
{
    std::map<std::string, Settings> sections;
    std::vector<Settings> jobs;
    std::vector<std::string> warnings;
};

Scenario
ReadScenario(std::istream& input)
{
    Scenario scenario;
    auto* settings = &scenario.sections[""];
    std::string line;
    for (uint64_t number = 1; std::getline(input, line); ++number)
    {
        const auto place = "settings: line " + std::to_string(number);
        const auto equals = line.find('=');
        if (line == "[workload]")
        {
            settings = &scenario.jobs.emplace_back();
        }
        else if (line.starts_with('[') && line.ends_with(']'))
        {
            settings = &scenario.sections[line.substr(1, line.size() - 2)];
        }
        else if (line.starts_with("warning=") && settings == &scenario.sections[""])
        {
            scenario.warnings.push_back(line.substr(equals + 1));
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

} // namespace

Ptr<Experiment>
CreateExperiment(std::istream& settings)
{
    const auto scenario = ReadScenario(settings);
    Factories factories;
    for (const auto& [name, table] : scenario.sections)
    {
        ReadSettings(name, table, factories);
    }
    const auto experiment = factories.Create<Experiment>();
    for (const auto& warning : scenario.warnings)
    {
        experiment->GetResults()->Warn(warning);
    }
    for (size_t job = 0; job < scenario.jobs.size(); ++job)
    {
        auto own = factories;
        ConcerningJob(job, scenario.jobs.size(), [&] {
            ReadSettings("workload", scenario.jobs[job], own);
        });
        experiment->AddJob(own.Create<Job>());
    }
    return experiment;
}

} // namespace ns3::photonic
