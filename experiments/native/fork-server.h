// SPDX-License-Identifier: GPL-2.0-only

#ifndef FORK_SERVER_H
#define FORK_SERVER_H

#include "ns3/rng-stream.h"

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace ns3::photonic
{

/**
 * Fork a process for each request on standard input, one at a time. Loading ns-3 takes 20 ms,
 * which is most of a small run, and so a sweep pays it only once.
 *
 * A request is a program's arguments, an empty one to close them, and then its standard input,
 * each ended by a zero byte. The child's output is followed by the line
 * "ended WAIT_STATUS CPU_SECONDS". The server exits at the end of its input.
 *
 * @return only in a child: its arguments, with std::cin holding its input
 */
inline std::vector<std::string>
ForkForEachRequest()
{
    // The first stream computes ns-3's tables of jumps, which take 7 ms and depend on no seed.
    [[maybe_unused]] const RngStream first(1, 1, 1);
    while (true)
    {
        std::vector<std::string> arguments;
        std::string text;
        while (std::getline(std::cin, text, '\0') && !text.empty())
        {
            arguments.push_back(text);
        }
        if (!std::getline(std::cin, text, '\0') || std::cin.eof())
        {
            std::_Exit(0);
        }
        const pid_t child = fork();
        if (child == 0)
        {
            static std::stringbuf input(text);
            std::cin.rdbuf(&input);
            return arguments;
        }
        int status = 0;
        rusage usage{};
        if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        {
            std::perror("photonic-sim cannot fork");
            std::_Exit(1);
        }
        const auto seconds = [](const timeval& time) {
            return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
        };
        std::cout << "\nended " << status << ' '
                  << seconds(usage.ru_utime) + seconds(usage.ru_stime) << std::endl;
    }
}

} // namespace ns3::photonic

#endif // FORK_SERVER_H
