// SPDX-License-Identifier: GPL-2.0-only

// The ns3 wheel ships no test runner.

#include "ns3/test.h"

int
main(int argc, char** argv)
{
    return ns3::TestRunner::Run(argc, argv);
}
