// SPDX-License-Identifier: GPL-2.0-only

#include "commands.h"
#include "dumpi/convert.h"
#include "io.h"

#include <iostream>

using namespace ns3::photonic;

namespace
{

constexpr const char* USAGE = R"(photonic-convert is the native part of `photonic trace`.
  dumpi|dumpi-text OUT FOLDER CLOCK POLL_GAP_NS TYPE_SIZE < paths, each ended by a zero byte
  goal OUT NAME < text
  flows|programs OUT < data
  samples OUT ENDPOINTS < text
  summary|matrix|p2p-matrix|header OUT WORKLOAD
  to-goal OUT WORKLOAD WARNINGS
)";

/// @return false if the arguments are no command
bool
Report(const std::vector<std::string>& arguments, std::ostream& out)
{
    const std::string& command = arguments[0];
    if (command == "samples")
    {
        std::ofstream endpoints(arguments[2], std::ios::binary);
        ParseSamples(std::cin, out, endpoints);
        FinishOutput(endpoints, arguments[2]);
    }
    else if (command == "header")
    {
        WriteHeader(WorkloadFile(arguments[2]).GetHeader(), out);
    }
    else if (command == "summary")
    {
        WriteSummary(WorkloadFile(arguments[2]), out);
    }
    else if (command == "matrix" || command == "p2p-matrix")
    {
        WriteMatrix(WorkloadFile(arguments[2]), command == "matrix", out);
    }
    else if (command == "to-goal" && arguments.size() == 4)
    {
        std::ofstream warnings(arguments[3]);
        WriteGoal(WorkloadFile(arguments[2]), out, warnings);
    }
    else
    {
        return false;
    }
    FinishOutput(out, arguments[1]);
    return true;
}

/// @return false if the arguments are no command
bool
Run(const std::vector<std::string>& arguments)
{
    if (arguments.size() == 6 && arguments[0].starts_with("dumpi"))
    {
        std::vector<std::string> files;
        for (std::string file; std::getline(std::cin, file, '\0');)
        {
            files.push_back(file);
        }
        const dumpi::Options options{arguments[0] == "dumpi-text",
                                     arguments[3],
                                     std::stoull(arguments[4]),
                                     std::stoull(arguments[5])};
        dumpi::Convert(files, options, arguments[2], arguments[1]);
    }
    else if (arguments.size() == 3 && arguments[0] == "goal")
    {
        ConvertGoal(std::cin, arguments[2], arguments[1]);
    }
    else if (arguments.size() == 2 && arguments[0] == "flows")
    {
        ConvertFlows(std::cin, arguments[1]);
    }
    else if (arguments.size() == 2 && arguments[0] == "programs")
    {
        ConvertPrograms(std::cin, arguments[1]);
    }
    else if (arguments.size() >= 3)
    {
        std::ofstream out(arguments[1], std::ios::binary);
        return Report(arguments, out);
    }
    else
    {
        return false;
    }
    return true;
}

} // namespace

int
main(int argc, char** argv)
{
    std::ios::sync_with_stdio(false);
    try
    {
        if (Run({argv + 1, argv + argc}))
        {
            return 0;
        }
        std::cerr << USAGE;
    }
    catch (const InputError& error)
    {
        std::cerr << error.what() << '\n';
    }
    catch (const std::bad_alloc&)
    {
        std::cerr << "trace: there is not enough memory to convert it\n";
    }
    return 2;
}
