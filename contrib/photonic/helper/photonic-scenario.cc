// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-scenario.h"

#include "detail/photonic-connection.h"
#include "detail/photonic-seed.h"
#include "detail/photonic-settings-reader.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-units.h"
#include "ns3/simulator.h"

#include <array>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <memory>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ; // NOLINT(readability-redundant-declaration): not every unistd.h has it

namespace ns3::photonic
{

namespace
{

std::string
FindCommand()
{
    // A wheel puts this library in PREFIX/lib/python3.X/site-packages/ns3_photonic/native/lib.
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&LoadScenario), &library);
    const auto command = (std::filesystem::path(library.dli_fname ? library.dli_fname : "") /
                          "../../../../../../../bin/photonic")
                             .lexically_normal();
    return command.is_absolute() && access(command.c_str(), X_OK) == 0 ? command.string()
                                                                       : "photonic";
}

/// The process that reads a scenario and keeps its folder: ns3_photonic/running/_program.py.
class ScenarioReader
{
  public:
    ScenarioReader()
    {
        auto [requests, theirRequests] = detail::Connection::MakePair();
        auto [policies, theirPolicies] = detail::Connection::MakePair();
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, theirRequests.GetDescriptor(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, theirPolicies.GetDescriptor(), POLICIES_FILENO);
        auto command = FindCommand();
        std::string subcommand = "_program";
        const std::array<char*, 3> words{command.data(), subcommand.data(), nullptr};
        const int error =
            posix_spawnp(&m_process, words[0], &actions, nullptr, words.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0)
        {
            throw InputError(command,
                             std::strerror(error),
                             "; scenarios are read by the Python package ns3-photonic");
        }
        m_requests.emplace(std::move(requests));
        m_policies.emplace(std::move(policies));
    }

    ScenarioReader(const ScenarioReader&) = delete;

    ~ScenarioReader()
    {
        Close();
    }

    /// @return the settings, and the hidden folder that the run is to write to
    std::vector<std::string> Read(const std::string& scenario,
                                  const std::string& folder,
                                  const std::vector<std::string>& changes,
                                  bool force)
    {
        std::string joined;
        for (const auto& change : changes)
        {
            joined += change + '\0';
        }
        const auto socket = std::to_string(m_policies->GetDescriptor());
        const auto run = std::to_string(detail::GetRunNumber(std::nullopt));
        return Ask({scenario, folder, joined, force ? "force" : "", socket, run}, 2);
    }

    /// Have the hidden folder completed and put in its place.
    void Finish()
    {
        Ask({std::to_string(Simulator::GetEventCount())}, 0);
        Close();
    }

    /// End the process, which removes a folder that is unfinished.
    void Close()
    {
        if (m_requests)
        {
            m_requests.reset();
            m_policies.reset();
            waitpid(m_process, nullptr, 0);
        }
    }

  private:
    static constexpr int POLICIES_FILENO = 3;

    std::vector<std::string> Ask(const std::vector<std::string_view>& request, size_t count)
    {
        const auto answer = m_requests ? m_requests->Ask("", request, count) : std::nullopt;
        if (!answer)
        {
            throw InputError("scenario", "the process that read it has ended; load it again");
        }
        return *answer;
    }

    pid_t m_process{0};
    std::optional<detail::Connection> m_requests;
    std::optional<detail::Connection> m_policies;
};

} // namespace

Ptr<Experiment>
LoadScenario(const std::string& scenario,
             const std::string& folder,
             const std::vector<std::string>& changes,
             bool force)
{
    UsePicoseconds();
    const auto reader = std::make_shared<ScenarioReader>();
    const auto answer = reader->Read(scenario, folder, changes, force);
    std::istringstream settings(answer[0]);
    const auto experiment = CreateExperiment(settings);
    experiment->GetResults()->SetFolder(answer[1]);
    experiment->TraceConnectWithoutContext(
        "Finished",
        Callback<void, const Outcome&>([reader](const Outcome&) { reader->Finish(); }));
    Simulator::ScheduleDestroy([reader] { reader->Close(); });
    return experiment;
}

} // namespace ns3::photonic
