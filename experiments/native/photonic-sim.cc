// SPDX-License-Identifier: GPL-2.0-only

// Runs one experiment for the Python package.
//
//     photonic-sim [--plugin LIBRARY]... --describe | --describe-results
//     photonic-sim [--out DIR] [--check] [--progress] < SETTINGS
//     photonic-sim --serve < REQUESTS
//
// CreateExperiment says how the settings are written.

#include "../../contrib/photonic/helper/detail/photonic-settings-reader.h"
#include "fork-server.h"
#include "pool-allocator.h"

#include "ns3/photonic-input-error.h"
#include "ns3/photonic-scheduler.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"

#include <csignal>
#include <fstream>
#include <iostream>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

using namespace ns3;
using namespace ns3::photonic;

namespace
{

constexpr int BAD_INPUT = 2;
constexpr int UNDELIVERED = 3;
constexpr int THROWN = 4;

struct Options
{
    std::string folder;
    bool describe{false};
    bool describeResults{false};
    bool check{false};
    bool progress{false};
};

Options
ReadOptions(const std::vector<std::string>& words)
{
    Options options;
    const std::map<std::string, bool*> flags{{"--describe", &options.describe},
                                             {"--describe-results", &options.describeResults},
                                             {"--check", &options.check},
                                             {"--progress", &options.progress}};
    for (size_t i = 0; i < words.size(); ++i)
    {
        if (flags.contains(words[i]))
        {
            *flags.at(words[i]) = true;
        }
        else if (words[i] == "--out" && i + 1 < words.size())
        {
            options.folder = words[++i];
        }
        else if (words[i] == "--plugin" && i + 1 < words.size())
        {
            LoadPlugin(words[++i]);
        }
        else
        {
            throw InputError(words[i],
                             "usage: photonic-sim --describe | [--out DIR] [--check] [--progress]");
        }
    }
    return options;
}

Json
Check(Experiment& experiment)
{
    const auto memory = experiment.Check();
    const auto shape = experiment.GetTopology()->GetShape();
    Json facts;
    facts["hosts"] = shape.hosts;
    facts["host_rate_bps"] = shape.hostRate.GetBitRate();
    facts["hosts_per_rack"] = shape.hostsPerRack;
    facts["hosts_per_pod"] = shape.hostsPerPod;
    facts["memory_bytes"] = memory;
    facts["warnings"] = Json::Array();
    facts["idle_attributes"] = Json::Array();
    for (const auto& warning : experiment.GetResults()->GetWarnings())
    {
        facts["warnings"].Append(warning);
    }
    for (const auto& attribute : experiment.GetResults()->GetIdleAttributes())
    {
        facts["idle_attributes"].Append(attribute);
    }
    return facts;
}

/// The parent cannot measure this: on Linux a child's peak starts from the parent's.
void
PrintPeakMemory()
{
    std::ifstream status("/proc/self/status");
    uint64_t kibibytes = 0;
    for (std::string word; status >> word;)
    {
        if (word == "VmHWM:" && status >> kibibytes)
        {
            std::cout << "memory " << kibibytes * 1024 << '\n';
        }
    }
}

/// Leaves without destructors, which take seconds on a large network.
[[noreturn]] void
Exit(int status)
{
    std::cout.flush();
    std::_Exit(status);
}

[[noreturn]] void
Fail(int status, const std::string& message)
{
    std::cerr << "error: " + message + "\n";
    Exit(status);
}

[[noreturn]] void
Run(const Options& options)
{
    if (options.describe || options.describeResults)
    {
        std::cout << (options.describe ? DescribeSections() : DescribeResults()).Dump() << '\n';
        Exit(0);
    }
    const auto experiment = CreateExperiment(std::cin);
    experiment->GetResults()->SetUnwatched(true);
    if (options.check)
    {
        std::cout << Check(*experiment).Dump() << '\n';
        Exit(0);
    }
    if (!options.folder.empty())
    {
        experiment->GetResults()->SetFolder(options.folder);
    }
    if (options.progress)
    {
        experiment->SetProgressCallback([](double share, Time now) {
            std::cout << "progress " << share << ' ' << ToSeconds(now) << std::endl;
        });
    }
    const auto outcome = experiment->Run();
    PrintPeakMemory();
    std::cout << "events " << Simulator::GetEventCount() << '\n';
    if (experiment->GetResults()->GetOptions().pcap)
    {
        // Capture files are flushed only when their devices go.
        Simulator::Destroy();
    }
    if (!outcome.completed)
    {
        Fail(UNDELIVERED, "workload: " + outcome.reason);
    }
    Exit(0);
}

void
DieWithParent()
{
#ifdef __linux__
    const auto parent = getppid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
    {
        std::_Exit(1);
    }
#endif
}

} // namespace

int
main(int argc, char** argv)
{
    DieWithParent();
    UsePicoseconds();
    UseFastScheduler();
    std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() == 1 && arguments[0] == "--serve")
    {
        arguments = ForkForEachRequest();
        DieWithParent();
    }
    try
    {
        Run(ReadOptions(arguments));
    }
    catch (const InputError& error)
    {
        Fail(BAD_INPUT, error.what());
    }
    catch (const std::bad_alloc&)
    {
        std::fputs("error: workload: the run needs more memory than this machine allows\n", stderr);
        Exit(BAD_INPUT);
    }
    catch (const std::exception& error)
    {
        Fail(THROWN, error.what());
    }
}
